#include "runtime/batch_memory.h"

#include "compiler/library/chain_layouts.h"
#include "compiler/library/layer_layouts.h"
#include "compiler/library/stage_layouts.h"

#define SHARE_OF_MEMORY 8
#define MAX_BYTES (32 << 20)
#define BYTES_PER_SLICE 4096 /* of the whole, so that the slices' own arrays stay a small part */
#define WORD_PRIMITIVES SETUP_GROUP_SIZE
#define BIN_ALIGNMENT_WORDS 4

struct span take_span(struct span *rest, uint64_t bytes)
{
    struct span taken = { rest->address,
                          MIN(roundup(bytes, DEVICE_BUFFER_ALIGNMENT), rest->bytes) };
    rest->address += taken.bytes;
    rest->bytes -= taken.bytes;
    return taken;
}

static void take_slice_arrays(struct span *rest, struct batch_memory *memory)
{
    size_t slices = memory->max_slices = MIN(BATCH_MAX_SLICES, rest->bytes / BYTES_PER_SLICE);
    memory->progress = take_span(rest, offsetof(struct batch_progress, runs) +
                                           (slices + 1) * sizeof(struct batch_run));
    memory->chain = take_span(rest, sizeof(struct chain_progress));
    memory->vertex_slices = take_span(rest, slices * sizeof(struct vertex_slice));
    memory->setup_slices = take_span(rest, slices * sizeof(struct setup_slice));
    memory->geometry_list_bytes = (slices * GEOMETRY_COMMANDS + 1) * DEVICE_RECORD_BYTES;
    memory->geometry_lists = take_span(rest, GEOMETRY_STEPS * memory->geometry_list_bytes);
}

/* Every slice may be a run that touches every tile. */
static void take_tile_lists(struct span *rest, uint32_t bytes, uint32_t tile_count,
                            struct batch_memory *memory)
{
    memory->tile_lists = take_span(rest, bytes);
    uint32_t commands = MAX(bytes / DEVICE_RECORD_BYTES / tile_count, TILE_COMMANDS);
    memory->max_slices = MIN(memory->max_slices, (commands - TILE_COMMANDS) / TILE_RUN_COMMANDS);
}

static void take_primitive_arrays(struct span *rest, struct batch_needs needs,
                                  struct batch_memory *memory)
{
    size_t bin_sets = needs.setup_flags & SETUP_LAYERS ? 2 : 1;
    size_t plane_bytes = needs.plane_words * sizeof(uint32_t);
    size_t bin_bytes = needs.tile_count * sizeof(uint32_t);
    size_t padding = 2 * bin_sets * (BIN_ALIGNMENT_WORDS * bin_bytes + DEVICE_BUFFER_ALIGNMENT);
    size_t word_bytes =
        WORD_PRIMITIVES * (DEVICE_EDGE_RECORD_BYTES + plane_bytes + sizeof(struct strip_place)) +
        bin_sets * bin_bytes;
    memory->max_words =
        MIN((rest->bytes - MIN(padding, rest->bytes)) / word_bytes, DEVICE_BIN_WORDS - 1);
    /* An odd spacing spreads the bins over the cache. */
    memory->bin_words = roundup(memory->max_words, BIN_ALIGNMENT_WORDS) | BIN_ALIGNMENT_WORDS;

    size_t primitives = memory->max_words * WORD_PRIMITIVES;
    memory->edges = take_span(rest, primitives * DEVICE_EDGE_RECORD_BYTES);
    memory->planes = take_span(rest, primitives * plane_bytes);
    memory->strips = take_span(rest, (primitives + 1) * sizeof(struct strip_place));
    memory->bins = take_span(rest, memory->bin_words * bin_bytes);
    memory->layer_bins = take_span(rest, (bin_sets - 1) * memory->bin_words * bin_bytes);
    if (needs.setup_flags & SETUP_SPREAD)
        memory->max_words /= SETUP_PARTS;
}

VkResult divide_batch_memory(struct gpu *gpu, struct batch_needs needs, struct batch_memory *memory)
{
    uint32_t bytes = MIN(gpu->device->config.memory_bytes / SHARE_OF_MEMORY, MAX_BYTES);
    pthread_mutex_lock(&gpu->heap_mutex);
    bool ready = gpu->batch_range.bytes || gpu_claim(gpu, &gpu->batch_range, bytes);
    struct span rest = { gpu->batch_range.address, bytes };
    pthread_mutex_unlock(&gpu->heap_mutex);
    if (!ready)
        return report_error(gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "drawing needs %u KiB of device memory for its batches", bytes >> 10);

    take_slice_arrays(&rest, memory);
    memory->vertex_records = take_span(&rest, bytes / (needs.has_chains ? 2 : 4));
    take_tile_lists(&rest, bytes / (needs.has_chains ? 8 : 4), needs.tile_count, memory);
    if (needs.setup_flags & SETUP_LAYERS || needs.has_views)
        memory->layers = take_span(&rest, sizeof(struct layer_progress));
    take_primitive_arrays(&rest, needs, memory);
    if (!memory->max_slices || !memory->max_words)
        return report_error(gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "the config's memory_bytes is too small to draw to %u tiles",
                            needs.tile_count);
    return VK_SUCCESS;
}
