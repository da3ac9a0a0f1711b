/* Device memory, and buffers in it. */
#ifndef HEDDLE_RUNTIME_MEMORY_H
#define HEDDLE_RUNTIME_MEMORY_H

#include "runtime/device.h"

struct memory {
    struct object base;
    struct heap_range range;
    bool host_visible;
};
DEFINE_HANDLE(memory, VkDeviceMemory, DEVICE_MEMORY)

/* Buffers and images need the same of memory. */
VkMemoryRequirements memory_requirements(const struct gpu *gpu, VkDeviceSize bytes);
/* Padding that keeps what follows a large array out of the same cache sets. */
VkDeviceSize stagger_bytes(const struct heddle_config *config, VkDeviceSize bytes);
void decline_dedicated_memory(VkMemoryRequirements2 *requirements);

struct buffer {
    struct object base;
    uint32_t address, bytes;
};
DEFINE_HANDLE(buffer, VkBuffer, BUFFER)

/* Resolves VK_WHOLE_SIZE, and keeps any other size within the buffer. */
static inline uint32_t buffer_range_bytes(const struct buffer *buffer, VkDeviceSize offset,
                                          VkDeviceSize size)
{
    return offset < buffer->bytes ? MIN(size, buffer->bytes - offset) : 0;
}

/* Bytes of device memory, at any alignment. */
struct span {
    uint32_t address, bytes;
};

/* Empty for a null handle. */
static inline struct span span_of(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size)
{
    const struct buffer *buffer = buffer_from(handle);
    if (!buffer)
        return (struct span){ 0 };
    return (struct span){ buffer->address + offset, buffer_range_bytes(buffer, offset, size) };
}

#endif
