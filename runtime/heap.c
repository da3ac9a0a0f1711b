#include "runtime/heap.h"

#include <stddef.h>
#include <sys/param.h>

static int bin_of(uint32_t bytes)
{
    return 31 - __builtin_clz(bytes);
}

static void set_gap(struct heap *heap, struct heap_range *range, uint32_t bytes)
{
    if (range->gap_bytes)
        LIST_REMOVE(range, bin_link);
    range->gap_bytes = bytes;
    if (bytes)
        LIST_INSERT_HEAD(&heap->bins[bin_of(bytes)], range, bin_link);
}

void heap_init(struct heap *heap, uint32_t address, uint32_t bytes, uint32_t alignment)
{
    *heap = (struct heap){ .alignment = alignment, .bottom.address = address };
    set_gap(heap, &heap->bottom, bytes);
}

static struct heap_range *find_gap(struct heap *heap, uint32_t bytes)
{
    int bin = bin_of(bytes);
    struct heap_range *similar = LIST_FIRST(&heap->bins[bin]);
    if (similar && similar->gap_bytes >= bytes)
        return similar;
    while (++bin < 32) {
        if (!LIST_EMPTY(&heap->bins[bin]))
            return LIST_FIRST(&heap->bins[bin]);
    }
    while (similar && similar->gap_bytes < bytes)
        similar = LIST_NEXT(similar, bin_link);
    return similar;
}

bool heap_allocate_aligned(struct heap *heap, struct heap_range *range, uint64_t bytes,
                           uint32_t alignment)
{
    *range = (struct heap_range){ 0 };
    if (bytes == 0)
        return true;
    if (bytes > UINT32_MAX - 2 * alignment)
        return false;
    uint32_t aligned = roundup(bytes, alignment);
    struct heap_range *below = find_gap(heap, aligned + alignment - heap->alignment);
    if (!below)
        return false;

    uint32_t start = below->address + below->bytes, skipped = roundup(start, alignment) - start;
    range->address = start + skipped;
    range->bytes = aligned;
    range->below = below;
    range->above = below->above;
    if (below->above)
        below->above->below = range;
    below->above = range;
    set_gap(heap, range, below->gap_bytes - skipped - aligned);
    set_gap(heap, below, skipped);
    return true;
}

bool heap_allocate(struct heap *heap, struct heap_range *range, uint64_t bytes)
{
    return heap_allocate_aligned(heap, range, bytes, heap->alignment);
}

void heap_free(struct heap *heap, struct heap_range *range)
{
    if (!range->bytes)
        return;
    struct heap_range *below = range->below;
    below->above = range->above;
    if (range->above)
        range->above->below = below;
    set_gap(heap, below, below->gap_bytes + range->bytes + range->gap_bytes);
    set_gap(heap, range, 0);
    range->bytes = 0;
}
