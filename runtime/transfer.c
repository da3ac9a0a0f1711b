/* Copies, fills and updates of buffers, which run on the device as library shaders. */
#include "runtime/library.h"
#include "runtime/memory.h"

void record_buffer_copy(struct command_buffer *commands, struct span source, struct span target)
{
    struct library_copy copy = { span_offset(source), span_offset(target), target.bytes };
    record_library_dispatch(commands, LIBRARY_COPY, (struct span[]){ source, target }, 2, &copy,
                            sizeof copy, howmany(target.bytes, sizeof(uint32_t)));
}

void heddle_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target, uint32_t count,
                          const VkBufferCopy *regions)
{
    for (const VkBufferCopy *region = regions; region < regions + count; region++)
        record_buffer_copy(command_buffer_from(handle),
                           span_of(source, region->srcOffset, region->size),
                           span_of(target, region->dstOffset, region->size));
}

void heddle_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkBufferCopy2 *region = &info->pRegions[i];
        heddle_CmdCopyBuffer(handle, info->srcBuffer, info->dstBuffer, 1,
                             &(VkBufferCopy){ region->srcOffset, region->dstOffset, region->size });
    }
}

void heddle_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                            VkDeviceSize size, const void *data)
{
    struct command_buffer *commands = command_buffer_from(handle);
    record_buffer_copy(commands, record_copy_of(commands, data, size),
                       span_of(target, offset, size));
}

void record_fill(struct command_buffer *commands, struct span target, uint32_t value)
{
    uint32_t first = span_offset(target) / sizeof value, words = target.bytes / sizeof value;
    struct library_fill fill = { first, first + words, value };
    record_library_dispatch(commands, LIBRARY_FILL, &target, 1, &fill, sizeof fill, words);
}

void heddle_CmdFillBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                          VkDeviceSize size, uint32_t value)
{
    record_fill(command_buffer_from(handle), span_of(buffer, offset, size), value);
}
