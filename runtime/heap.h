/* An allocator of address ranges: device memory, and the sets within a descriptor pool.
 *
 * Each range also accounts for the free gap that follows it, so the heap needs no memory of its own
 * and freeing cannot fail. Neither a heap nor a range in use may move. */
#ifndef HEDDLE_RUNTIME_HEAP_H
#define HEDDLE_RUNTIME_HEAP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

struct heap_range {
    uint32_t address, bytes; /* bytes is 0 unless allocated */
    uint32_t gap_bytes;
    struct heap_range *below, *above;
    LIST_ENTRY(heap_range) bin_link;
};

struct heap {
    uint32_t alignment;
    struct heap_range bottom;
    LIST_HEAD(, heap_range) bins[32]; /* ranges with a gap, by its highest set bit */
};

/* The address and size are multiples of the alignment. */
void heap_init(struct heap *heap, uint32_t address, uint32_t bytes, uint32_t alignment);
/* Takes constant time unless the heap is nearly full. Zero bytes always succeeds. */
bool heap_allocate(struct heap *heap, struct heap_range *range, uint64_t bytes);
/* The same, with an address and a size that are multiples of a multiple of the alignment. */
bool heap_allocate_aligned(struct heap *heap, struct heap_range *range, uint64_t bytes,
                           uint32_t alignment);
/* Accepts a range that is not allocated. */
void heap_free(struct heap *heap, struct heap_range *range);

#endif
