#include "base/arena.h"

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Chunks double, so that small shaders touch little memory and large ones rarely call malloc. */
enum {
    FIRST_CHUNK_BYTES = 16 << 10,
    FIRST_MAPPED_CHUNK_BYTES = 256 << 10,
    LARGEST_DOUBLED_CHUNK_BYTES = 3 << 20,
    HUGE_PAGE_BYTES = 2 << 20
};

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    char bytes[];
};

static bool is_mapped(size_t size)
{
    return size >= FIRST_MAPPED_CHUNK_BYTES;
}

static void free_chunks(struct arena_chunk *chunk)
{
    while (chunk) {
        struct arena_chunk *older = chunk->older;
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->size);
        if (is_mapped(chunk->size))
            munmap(chunk, sizeof *chunk + chunk->size);
        else
            free(chunk);
        chunk = older;
    }
}

void arena_free(struct arena *arena)
{
    free_chunks(arena->chunk);
    *arena = (struct arena){ .diag = arena->diag };
}

void arena_reset(struct arena *arena)
{
    struct arena_chunk *chunk = arena->chunk;
    if (!chunk)
        return;
    free_chunks(chunk->older);
    chunk->older = NULL;
    arena->next = chunk->bytes;
    arena->room = chunk->size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

/* Passes chase pointers all over a large shader, which huge pages make much cheaper. They are
 * mapped here, because malloc seldom reuses so strictly aligned a block, and its heap would grow
 * with each shader. */
static struct arena_chunk *allocate_chunk(size_t *size)
{
    size_t total = sizeof(struct arena_chunk) + *size;
    if (!is_mapped(*size))
        return malloc(total);
    total = (total + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    *size = total - sizeof(struct arena_chunk);
    char *start = mmap(NULL, total + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + total, HUGE_PAGE_BYTES - lead);
    madvise(start + lead, total, MADV_HUGEPAGE);
    return (struct arena_chunk *)(start + lead);
}

void *arena_alloc_in_new_chunk(struct arena *arena, size_t size)
{
    size_t chunk_size = arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK_BYTES;
    if (chunk_size > LARGEST_DOUBLED_CHUNK_BYTES)
        chunk_size = LARGEST_DOUBLED_CHUNK_BYTES;

    struct arena_chunk *chunk = NULL;
    if (size < SIZE_MAX / 4) {
        if (chunk_size < arena_footprint(size))
            chunk_size = arena_footprint(size);
        chunk = allocate_chunk(&chunk_size);
    }
    if (!chunk)
        diag_fail(arena->diag, DIAG_NO_MEMORY, DIAG_NO_OFFSET, "out of memory");

    *chunk = (struct arena_chunk){ .older = arena->chunk, .size = chunk_size };
    arena->chunk = chunk;
    arena->next = chunk->bytes + arena_footprint(size);
    arena->room = chunk_size - arena_footprint(size);
    ASAN_POISON_MEMORY_REGION(chunk->bytes + size, chunk_size - size);
    return chunk->bytes;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    length = strnlen(text, length);
    char *copy = memcpy(arena_alloc(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    assert(format); /* or UBSan's own check makes GCC warn of a null one */
    va_list measured;
    va_copy(measured, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}
