/* memory.h: memory that lives until the command ends. Running out of it fails the command. */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(type) ((type *)allocate(1, sizeof(type)))

/* Frees it all, for a test that reads many inputs in one process. */
void release_all(void);

/* The copy is followed by a zero byte, so it also serves for text. */
void *duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* Takes over what a library gave from malloc; NULL means that it ran out of memory. */
void *adopt(void *bytes, size_t size) __attribute__((returns_nonnull));
char *adopt_text(char *text) __attribute__((returns_nonnull));
/* Marks a library's object as meant to live until the command ends. */
const void *keep(const void *object);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *format_list(const char *pattern, va_list arguments) __attribute__((returns_nonnull));
/* Adds an item to a comma-separated list, which starts as "". */
char *join(const char *list, const char *item);

/* A growing array, empty when zeroed. Appending may move its items. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
    }
#define APPEND(list, ...)                                                                          \
    ((list).items = list_grow((list).items, (list).count, sizeof(*(list).items)),                  \
     (list).items[(list).count++] = __VA_ARGS__)
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

void *list_grow(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

typedef LIST(const char *) string_list;

#endif
