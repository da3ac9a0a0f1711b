/* The linker's --wrap sends the driver's calls here. meson.build lists the same names. */
#include "tests/runtime/shortage.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

#include "backend-rtl/device/layouts.h"
#include "runtime/heap.h"

__attribute__((visibility("default"))) struct shortage driver_shortage;

#define WRAP(Result, name, ...)                                                                    \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                      \
    Result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                      \
    Result wrap_##name(__VA_ARGS__)
#define HOST_RUNS_OUT runs_out(&driver_shortage, FROM_C_LIBRARY)

WRAP(void *, malloc, size_t bytes)
{
    return HOST_RUNS_OUT ? NULL : real_malloc(bytes);
}

WRAP(void *, calloc, size_t count, size_t bytes)
{
    return HOST_RUNS_OUT ? NULL : real_calloc(count, bytes);
}

WRAP(void *, realloc, void *memory, size_t bytes)
{
    return HOST_RUNS_OUT ? NULL : real_realloc(memory, bytes);
}

WRAP(void *, tsearch, const void *key, void **tree, int (*compare)(const void *, const void *))
{
    return HOST_RUNS_OUT ? NULL : real_tsearch(key, tree, compare);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t bytes)
{
    return HOST_RUNS_OUT ? NULL : real_aligned_alloc(alignment, bytes);
}

WRAP(char *, strdup, const char *text)
{
    return HOST_RUNS_OUT ? NULL : real_strdup(text);
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments)
{
    return HOST_RUNS_OUT ? -1 : real_vasprintf(text, format, arguments);
}

WRAP(FILE *, open_memstream, char **text, size_t *bytes)
{
    return HOST_RUNS_OUT ? NULL : real_open_memstream(text, bytes);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*start)(void *), void *argument)
{
    return HOST_RUNS_OUT ? EAGAIN : real_pthread_create(thread, attributes, start, argument);
}

/* By this name since the build asks for 64-bit file offsets. */
WRAP(void *, mmap64, void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    if (HOST_RUNS_OUT)
        return MAP_FAILED;
    driver_shortage.mapped_bytes += (long)bytes;
    return real_mmap64(at, bytes, protection, flags, file, offset);
}

WRAP(int, munmap, void *at, size_t bytes)
{
    driver_shortage.mapped_bytes -= (long)bytes;
    return real_munmap(at, bytes);
}

/* A descriptor pool has a heap too, with a finer alignment. */
WRAP(bool, heap_allocate, struct heap *heap, struct heap_range *range, uint64_t bytes)
{
    bool is_device = heap->alignment == DEVICE_CODE_ALIGNMENT;
    return !(is_device && runs_out(&driver_shortage, FROM_DEVICE)) &&
           real_heap_allocate(heap, range, bytes);
}
