/* The device memory in which a batch's geometry lives. Batches run one at a time, so all command
 * buffers share it. The host never touches it, so none of it crosses a board's link. */
#ifndef HEDDLE_RUNTIME_BATCH_MEMORY_H
#define HEDDLE_RUNTIME_BATCH_MEMORY_H

#include "runtime/memory.h"

/* All are aligned for buffers. */
struct batch_memory {
    struct span progress, chain, vertex_slices, setup_slices, geometry_lists, vertex_records,
        tile_lists;
    struct span edges, planes, strips, bins;
    struct span layers, layer_bins; /* empty unless they are needed */
    uint32_t max_slices, max_words, bin_words;
    uint32_t geometry_list_bytes;
};

struct batch_needs {
    uint32_t tile_count, plane_words;
    uint32_t setup_flags; /* SETUP_LAYERS and SETUP_SPREAD */
    bool has_chains, has_views;
};

/* Shares the memory out. The first call allocates it. The place of `progress` never changes. */
VkResult divide_batch_memory(struct gpu *gpu, struct batch_needs needs,
                             struct batch_memory *memory);

/* Cuts an aligned piece off the start of `rest`; a shorter one if that is all there is. */
struct span take_span(struct span *rest, uint64_t bytes);

#endif
