#include "runtime/memory.h"

VkMemoryRequirements memory_requirements(const struct gpu *gpu, VkDeviceSize bytes)
{
    return (VkMemoryRequirements){ bytes, DEVICE_BUFFER_ALIGNMENT,
                                   (1U << memory_type_count(gpu->physical)) - 1 };
}

void decline_dedicated_memory(VkMemoryRequirements2 *requirements)
{
    VkMemoryDedicatedRequirements *dedicated =
        find_in_chain(requirements->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS);
    if (dedicated)
        dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

/* Arrays whose sizes are powers of two would all start in one cache set, and evict each other as a
 * shader walks them in step. Padding moves the next allocation three eighths of a way further on.
 * Small ones get none, so that it wastes under a tenth of memory. */
VkDeviceSize stagger_bytes(const struct heddle_config *config, VkDeviceSize bytes)
{
    uint32_t way_bytes = config->cache_bytes / config->cache_ways;
    return bytes >= 4 * way_bytes && bytes % way_bytes == 0 ? way_bytes / 8 * 3 : 0;
}

VkResult heddle_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    struct gpu *gpu = gpu_from(device);
    struct memory *memory =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_DEVICE_MEMORY, sizeof *memory);
    if (!memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkDeviceSize bytes = info->allocationSize;
    VkDeviceSize padded = MAX(bytes, bytes + stagger_bytes(&gpu->device->config, bytes));
    memory->host_visible = info->memoryTypeIndex == memory_type_count(gpu->physical) - 1;
    bool (*allocate)(struct gpu *, struct heap_range *, uint64_t) =
        memory->host_visible ? gpu_allocate : gpu_allocate_unmapped;
    if (!allocate(gpu, &memory->range, padded) && !allocate(gpu, &memory->range, bytes)) {
        object_destroy(memory);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    *out = memory_handle(memory);
    return VK_SUCCESS;
}

void heddle_FreeMemory(VkDevice device, VkDeviceMemory handle,
                       const VkAllocationCallbacks *allocator)
{
    struct memory *memory = memory_from(handle);
    if (memory)
        gpu_free(gpu_from(device), &memory->range);
    object_destroy(memory);
}

VkResult heddle_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                          VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    if (!memory_from(memory)->host_visible)
        return VK_ERROR_MEMORY_MAP_FAILED;
    *data = gpu_pointer(gpu_from(device), memory_from(memory)->range.address + offset);
    return VK_SUCCESS;
}

/* Host-visible memory is always mapped, and coherent. */

void heddle_UnmapMemory(VkDevice device, VkDeviceMemory memory)
{
}

VkResult heddle_FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                        const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

VkResult heddle_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                             const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

void heddle_GetDeviceMemoryCommitment(VkDevice device, VkDeviceMemory memory, VkDeviceSize *bytes)
{
    *bytes = memory_from(memory)->range.bytes;
}
