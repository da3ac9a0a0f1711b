#include "cli/support/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/failure.h"

/* Chained, so that a leak checker reports only what Vulkan and the libraries were not given back.
 */
struct block {
    struct block *previous;
    max_align_t bytes[];
};

static struct block *newest;

void *allocate(size_t count, size_t size)
{
    struct block *block = NULL;
    if (size == 0 || count <= SIZE_MAX / 2 / size)
        block = calloc(1, sizeof(*block) + count * size);
    if (!block)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    block->previous = newest;
    newest = block;
    return block->bytes;
}

void release_all(void)
{
    while (newest) {
        struct block *block = newest;
        newest = block->previous;
        free(block);
    }
}

void *duplicate(const void *bytes, size_t size)
{
    void *copy = allocate(size + 1, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *adopt(void *bytes, size_t size)
{
    if (!bytes)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    void *copy = duplicate(bytes, size);
    free(bytes);
    return copy;
}

char *adopt_text(char *text)
{
    return adopt(text, text ? strlen(text) : 0);
}

const void *keep(const void *object)
{
    return *NEW(const void *) = object;
}

char *format_list(const char *pattern, va_list arguments)
{
    char *text;
    return adopt_text(vasprintf(&text, pattern, arguments) < 0 ? NULL : text);
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

char *join(const char *list, const char *item)
{
    return format("%s%s%s", list, *list ? ", " : "", item);
}

/* The capacity is not stored: it is the count rounded up to a power of two. */
void *list_grow(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    void *larger = allocate(count ? 2 * count : 1, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}
