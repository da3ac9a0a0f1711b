/* What all Vulkan objects share: a header, checked handle casts and the caller's allocator. */
#ifndef HEDDLE_RUNTIME_OBJECT_H
#define HEDDLE_RUNTIME_OBJECT_H

#include <assert.h>
#include <stdbool.h>
#include <sys/param.h>
#include <vulkan/vk_icd.h>

#include "runtime/tables.h"

struct private_value {
    struct private_value *next;
    uint64_t slot_number, data;
};

struct object {
    VK_LOADER_DATA loader_data; /* must come first in a dispatchable object */
    VkObjectType type;
    uint32_t variety; /* tells apart the structs that share a type of handle */
    VkAllocationCallbacks allocator;
    struct private_value *private_values;
};

/* Defines NAME_from(handle) and NAME_handle(pointer) for a struct that starts with its header. */
#define DEFINE_HANDLE(name, Handle, TYPE)                                                          \
    static inline struct name *name##_from(Handle handle)                                          \
    {                                                                                              \
        struct object *object = (struct object *)(uintptr_t)handle;                                \
        assert(!object || object->type == VK_OBJECT_TYPE_##TYPE);                                  \
        return (struct name *)object;                                                              \
    }                                                                                              \
    static inline Handle name##_handle(struct name *pointer)                                       \
    {                                                                                              \
        return (Handle)(uintptr_t)pointer;                                                         \
    }

/* Zeroed. Without an allocator it takes its parent's, and without a parent the C library's. */
void *object_create(const struct object *parent, const VkAllocationCallbacks *allocator,
                    VkObjectType type, size_t bytes);
/* Accepts NULL. */
void object_destroy(void *object);

/* Memory that an object owns. `memory` may be NULL. */
void *object_reallocate(const struct object *owner, void *memory, size_t bytes);
void object_free(const struct object *owner, void *memory);

struct array {
    void *items;
    size_t count, capacity;
};

/* Returns the new items, or NULL when memory runs out. */
void *array_extend(struct array *array, const struct object *owner, size_t item_bytes,
                   size_t count);

/* The first struct of that type in a pNext chain, or NULL. */
void *find_in_chain(const void *chain, VkStructureType type);

/* Vulkan's two-call idiom: sets *count to the number of items that the caller has room for, or to
 * `available` if `items` is NULL. The second form also copies them. */
VkResult enumerate_count(uint32_t available, uint32_t *count, const void *items);
VkResult enumerate(const void *source, size_t item_bytes, uint32_t available, uint32_t *count,
                   void *items);

#endif
