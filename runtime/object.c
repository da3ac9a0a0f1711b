#include "runtime/object.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static VkSystemAllocationScope scope_of(VkObjectType type)
{
    switch (type) {
    case VK_OBJECT_TYPE_INSTANCE:
    case VK_OBJECT_TYPE_PHYSICAL_DEVICE: return VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE;
    case VK_OBJECT_TYPE_DEVICE:
    case VK_OBJECT_TYPE_QUEUE: return VK_SYSTEM_ALLOCATION_SCOPE_DEVICE;
    default: return VK_SYSTEM_ALLOCATION_SCOPE_OBJECT;
    }
}

void *object_reallocate(const struct object *owner, void *memory, size_t bytes)
{
    const VkAllocationCallbacks *allocator = &owner->allocator;
    if (!allocator->pfnAllocation)
        return realloc(memory, bytes);
    VkSystemAllocationScope scope = scope_of(owner->type);
    if (!memory)
        return allocator->pfnAllocation(allocator->pUserData, bytes, alignof(max_align_t), scope);
    return allocator->pfnReallocation(allocator->pUserData, memory, bytes, alignof(max_align_t),
                                      scope);
}

void object_free(const struct object *owner, void *memory)
{
    if (owner->allocator.pfnFree)
        owner->allocator.pfnFree(owner->allocator.pUserData, memory);
    else
        free(memory);
}

void *object_create(const struct object *parent, const VkAllocationCallbacks *allocator,
                    VkObjectType type, size_t bytes)
{
    struct object header = { .loader_data.loaderMagic = ICD_LOADER_MAGIC, .type = type };
    if (allocator)
        header.allocator = *allocator;
    else if (parent)
        header.allocator = parent->allocator;

    struct object *object = object_reallocate(&header, NULL, bytes);
    if (object) {
        memset(object, 0, bytes);
        *object = header;
    }
    return object;
}

void object_destroy(void *object)
{
    struct object *header = object;
    if (!header)
        return;
    while (header->private_values) {
        struct private_value *value = header->private_values;
        header->private_values = value->next;
        object_free(header, value);
    }
    object_free(header, header);
}

void *array_extend(struct array *array, const struct object *owner, size_t item_bytes, size_t count)
{
    if (!array->items || array->count + count > array->capacity) {
        size_t capacity = 2 * (array->count + count) + 8;
        void *items = object_reallocate(owner, array->items, capacity * item_bytes);
        if (!items)
            return NULL;
        array->items = items;
        array->capacity = capacity;
    }
    array->count += count;
    return (char *)array->items + (array->count - count) * item_bytes;
}

void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

VkResult enumerate_count(uint32_t available, uint32_t *count, const void *items)
{
    if (items && *count < available)
        return VK_INCOMPLETE;
    *count = available;
    return VK_SUCCESS;
}

VkResult enumerate(const void *source, size_t item_bytes, uint32_t available, uint32_t *count,
                   void *items)
{
    VkResult result = enumerate_count(available, count, items);
    if (items)
        memcpy(items, source, *count * item_bytes);
    return result;
}
