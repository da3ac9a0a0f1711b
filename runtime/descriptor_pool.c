/* A pool is one range of device memory, which its sets divide. */
#include <string.h>

#include "runtime/descriptor.h"

struct descriptor_pool {
    struct object base;
    struct heap_range range;
    struct heap heap;
    uint32_t free_sets, free_bytes;
    LIST_HEAD(, descriptor_set) sets;
};
DEFINE_HANDLE(descriptor_pool, VkDescriptorPool, DESCRIPTOR_POOL)

static uint64_t pool_bytes(const VkDescriptorPoolCreateInfo *info)
{
    const VkDescriptorPoolInlineUniformBlockCreateInfo *blocks = find_in_chain(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO);
    /* Each block may also leave part of its last record unused. */
    uint64_t records =
        blocks ? (uint64_t)blocks->maxInlineUniformBlockBindings * (INLINE_HEAD_RECORDS + 1) : 0;
    for (uint32_t i = 0; i < info->poolSizeCount; i++) {
        uint64_t count = info->pPoolSizes[i].descriptorCount;
        VkDescriptorType type = info->pPoolSizes[i].type;
        records +=
            is_inline(type) ? howmany(count, DEVICE_RECORD_BYTES) : count * plane_count(type);
    }
    return records * DEVICE_RECORD_BYTES;
}

VkResult heddle_CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkDescriptorPool *out)
{
    struct gpu *gpu = gpu_from(device);
    struct descriptor_pool *pool =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_DESCRIPTOR_POOL, sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    uint64_t bytes = pool_bytes(info);
    if (!gpu_allocate(gpu, &pool->range, bytes)) {
        object_destroy(pool);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    heap_init(&pool->heap, pool->range.address, bytes, DEVICE_RECORD_BYTES);
    pool->free_sets = info->maxSets;
    pool->free_bytes = bytes;
    *out = descriptor_pool_handle(pool);
    return VK_SUCCESS;
}

static void free_set(struct descriptor_pool *pool, struct descriptor_set *set)
{
    if (!set)
        return;
    pool->free_sets++;
    pool->free_bytes += set->range.bytes;
    heap_free(&pool->heap, &set->range);
    LIST_REMOVE(set, pool_link);
    object_destroy(set);
}

VkResult heddle_ResetDescriptorPool(VkDevice device, VkDescriptorPool handle,
                                    VkDescriptorPoolResetFlags flags)
{
    struct descriptor_pool *pool = descriptor_pool_from(handle);
    while (!LIST_EMPTY(&pool->sets))
        free_set(pool, LIST_FIRST(&pool->sets));
    return VK_SUCCESS;
}

void heddle_DestroyDescriptorPool(VkDevice device, VkDescriptorPool handle,
                                  const VkAllocationCallbacks *allocator)
{
    struct descriptor_pool *pool = descriptor_pool_from(handle);
    if (!pool)
        return;
    heddle_ResetDescriptorPool(device, handle, 0);
    gpu_free(gpu_from(device), &pool->range);
    object_destroy(pool);
}

/* Null descriptors, so that one never written reads zero and writes nothing. */
static void fill_new_set(struct device_record *records, const struct descriptor_set *set)
{
    const struct binding_table *table = &set->table;
    memset(records, 0, table->record_count * sizeof *records);
    for (uint32_t i = 0; i < table->binding_count; i++) {
        const struct binding *binding = &table->bindings[i];
        if (is_inline(binding->type) && binding->count)
            records[binding->first] =
                buffer_descriptor(inline_data_address(set, binding), binding->count);
        if (binding->immutable_samplers)
            memcpy(records + first_sampler(binding), binding->immutable_samplers,
                   binding->count * sizeof *records);
    }
}

static VkResult allocate_set(struct gpu *gpu, struct descriptor_pool *pool,
                             const struct set_layout *layout, uint32_t variable_count,
                             VkDescriptorSet *out)
{
    size_t table_bytes = layout->table.binding_count * sizeof(struct binding);
    struct descriptor_set *set =
        object_create(&pool->base, NULL, VK_OBJECT_TYPE_DESCRIPTOR_SET, sizeof *set + table_bytes);
    if (!set)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    set->table = layout->table;
    set->table.bindings = memcpy(set + 1, layout->table.bindings, table_bytes);
    if (layout->variable_count) {
        struct binding *last = &set->table.bindings[set->table.binding_count - 1];
        last->count = variable_count;
        set->table.record_count = last->first + record_count(last);
    }

    uint32_t bytes = set->table.record_count * DEVICE_RECORD_BYTES;
    bool has_room = pool->free_sets && bytes <= pool->free_bytes;
    if (!has_room || !heap_allocate(&pool->heap, &set->range, bytes)) {
        object_destroy(set);
        return has_room ? VK_ERROR_FRAGMENTED_POOL : VK_ERROR_OUT_OF_POOL_MEMORY;
    }
    fill_new_set(gpu_pointer(gpu, set->range.address), set);
    pool->free_sets--;
    pool->free_bytes -= bytes;
    LIST_INSERT_HEAD(&pool->sets, set, pool_link);
    *out = descriptor_set_handle(set);
    return VK_SUCCESS;
}

VkResult heddle_AllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                       VkDescriptorSet *sets)
{
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *variable = find_in_chain(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        bool has_count = variable && variable->descriptorSetCount;
        VkResult result = allocate_set(gpu_from(device), descriptor_pool_from(info->descriptorPool),
                                       set_layout_from(info->pSetLayouts[i]),
                                       has_count ? variable->pDescriptorCounts[i] : 0, &sets[i]);
        if (result != VK_SUCCESS) {
            heddle_FreeDescriptorSets(device, info->descriptorPool, i, sets);
            memset(sets, 0, info->descriptorSetCount * sizeof *sets);
            return result;
        }
    }
    return VK_SUCCESS;
}

VkResult heddle_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                                   const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < count; i++)
        free_set(descriptor_pool_from(pool), descriptor_set_from(sets[i]));
    return VK_SUCCESS;
}
