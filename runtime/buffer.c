#include "ir/ir.h"
#include "runtime/memory.h"

VkResult heddle_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    struct gpu *gpu = gpu_from(device);
    if (info->size > gpu->device->config.memory_bytes)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    struct buffer *buffer =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_BUFFER, sizeof *buffer);
    if (!buffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    buffer->bytes = info->size;
    *out = buffer_handle(buffer);
    return VK_SUCCESS;
}

void heddle_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    object_destroy(buffer_from(buffer));
}

static VkMemoryRequirements buffer_requirements(const struct gpu *gpu, VkDeviceSize size)
{
    /* A copy rewrites the whole of a buffer's last word. */
    VkDeviceSize bytes = roundup(size, sizeof(uint32_t));
    /* So that buffers which share an allocation are staggered too. maintenance4 forbids this. */
    if (!gpu->has_maintenance4 && bytes < gpu->device->config.memory_bytes / 2)
        bytes += stagger_bytes(&gpu->device->config, bytes);
    return memory_requirements(gpu, bytes);
}

void heddle_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                        VkMemoryRequirements *requirements)
{
    *requirements = buffer_requirements(gpu_from(device), buffer_from(buffer)->bytes);
}

void heddle_GetDeviceBufferMemoryRequirements(VkDevice device,
                                              const VkDeviceBufferMemoryRequirements *info,
                                              VkMemoryRequirements2 *requirements)
{
    requirements->memoryRequirements =
        buffer_requirements(gpu_from(device), info->pCreateInfo->size);
    decline_dedicated_memory(requirements);
}

void heddle_GetBufferMemoryRequirements2(VkDevice device,
                                         const VkBufferMemoryRequirementsInfo2 *info,
                                         VkMemoryRequirements2 *requirements)
{
    heddle_GetBufferMemoryRequirements(device, info->buffer, &requirements->memoryRequirements);
    decline_dedicated_memory(requirements);
}

VkResult heddle_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                 VkDeviceSize offset)
{
    buffer_from(buffer)->address = memory_from(memory)->range.address + offset;
    return VK_SUCCESS;
}

VkResult heddle_BindBufferMemory2(VkDevice device, uint32_t count,
                                  const VkBindBufferMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        heddle_BindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return VK_SUCCESS;
}

/* Shaders take the bias off again, which leaves null and small numbers outside device memory. */
VkDeviceAddress heddle_GetBufferDeviceAddress(VkDevice device,
                                              const VkBufferDeviceAddressInfo *info)
{
    return (VkDeviceAddress)IR_POINTER_BIAS + buffer_from(info->buffer)->address;
}

/* Addresses cannot be captured for replay, and 0 says so. */

uint64_t heddle_GetBufferOpaqueCaptureAddress(VkDevice device,
                                              const VkBufferDeviceAddressInfo *info)
{
    return 0;
}

uint64_t
heddle_GetDeviceMemoryOpaqueCaptureAddress(VkDevice device,
                                           const VkDeviceMemoryOpaqueCaptureAddressInfo *info)
{
    return 0;
}
