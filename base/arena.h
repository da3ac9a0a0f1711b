/* arena.h: memory that is freed all at once. Allocation never returns NULL: when memory runs out it
 * fails through the arena's diag with DIAG_NO_MEMORY. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/diag.h"

/* Under AddressSanitizer only what has been allocated can be touched, and a gap follows each. */
#ifdef HEDDLE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define ARENA_GAP_BYTES 16
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#define ARENA_GAP_BYTES 0
#endif

/* An empty arena is `{ .diag = diag }`. Allocations are aligned to 8 bytes. */
struct arena {
    struct diag *diag;
    struct arena_chunk *chunk;
    char *next;
    size_t room;
};

/* Frees everything, leaving the arena empty. */
void arena_free(struct arena *arena);
/* Forgets every allocation, but keeps the newest chunk for reuse. */
void arena_reset(struct arena *arena);
__attribute__((returns_nonnull)) void *arena_alloc_in_new_chunk(struct arena *arena, size_t size);

static inline size_t arena_footprint(size_t size)
{
    return (size + ARENA_GAP_BYTES + 7) & ~(size_t)7;
}

__attribute__((returns_nonnull)) static inline void *arena_alloc(struct arena *arena, size_t size)
{
    if (size >= arena->room || size + ARENA_GAP_BYTES >= arena->room)
        return arena_alloc_in_new_chunk(arena, size);
    void *memory = arena->next;
    arena->next += arena_footprint(size);
    arena->room -= arena_footprint(size);
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* Saturates, so that an overflowing request fails as too large. */
static inline size_t arena_array_size(size_t item_size, size_t count)
{
    size_t size;
    return __builtin_mul_overflow(item_size, count, &size) ? SIZE_MAX : size;
}

static inline void *arena_alloc_zeroed(struct arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

#define arena_new(arena, type, count)                                                              \
    ((type *)arena_alloc(arena, arena_array_size(sizeof(type), count)))
#define arena_new_zeroed(arena, type, count)                                                       \
    ((type *)arena_alloc_zeroed(arena, arena_array_size(sizeof(type), count)))

void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
__attribute__((format(printf, 2, 0))) char *arena_vprintf(struct arena *arena, const char *format,
                                                          va_list args);
__attribute__((format(printf, 2, 3))) char *arena_printf(struct arena *arena, const char *format,
                                                         ...);
