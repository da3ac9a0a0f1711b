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
    uint32_t max_slices, max_words, bin_words;
    uint32_t geometry_list_bytes;
};

/* Shares the memory out among so many tiles, and primitives with such plane records. The first
 * call allocates it. The place of `progress` never changes. */
VkResult divide_batch_memory(struct gpu *gpu, uint32_t tile_count, uint32_t plane_words,
                             bool has_chains, struct batch_memory *memory);

/* Cuts an aligned piece off the start of `rest`; a shorter one if that is all there is. */
struct span take_span(struct span *rest, uint64_t bytes);

#endif
