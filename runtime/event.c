/* Events live on the host, where the queue's thread sets and awaits them between batches. */
#include "runtime/command_buffer.h"
#include "runtime/queue.h"

VkResult heddle_CreateEvent(VkDevice device, const VkEventCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkEvent *out)
{
    struct event *event =
        object_create(&gpu_from(device)->base, allocator, VK_OBJECT_TYPE_EVENT, sizeof *event);
    *out = event_handle(event);
    return event ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void heddle_DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks *allocator)
{
    object_destroy(event_from(event));
}

static bool is_set(const void *event)
{
    return ((const struct event *)event)->set;
}

VkResult heddle_GetEventStatus(VkDevice device, VkEvent event)
{
    VkResult result = queue_wait(gpu_from(device)->queue, is_set, event_from(event), 0);
    return result == VK_SUCCESS ? VK_EVENT_SET : result == VK_TIMEOUT ? VK_EVENT_RESET : result;
}

VkResult heddle_SetEvent(VkDevice device, VkEvent event)
{
    queue_set_flag(gpu_from(device)->queue, &event_from(event)->set, true);
    return VK_SUCCESS;
}

VkResult heddle_ResetEvent(VkDevice device, VkEvent event)
{
    queue_set_flag(gpu_from(device)->queue, &event_from(event)->set, false);
    return VK_SUCCESS;
}

void heddle_CmdSetEvent2(VkCommandBuffer handle, VkEvent event, const VkDependencyInfo *dependency)
{
    record_step(command_buffer_from(handle),
                (struct host_step){ STEP_SET_EVENT, .event = event_from(event) });
}

void heddle_CmdResetEvent2(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags2 stages)
{
    record_step(command_buffer_from(handle),
                (struct host_step){ STEP_RESET_EVENT, .event = event_from(event) });
}

void heddle_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                           const VkDependencyInfo *dependencies)
{
    struct command_buffer *commands = command_buffer_from(handle);
    for (uint32_t i = 0; i < count; i++)
        record_step(commands,
                    (struct host_step){ STEP_WAIT_EVENT, .event = event_from(events[i]) });
    /* The host may have written to memory before it set the event. */
    record(commands, command_invalidate());
}

void heddle_CmdSetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    heddle_CmdSetEvent2(handle, event, NULL);
}

void heddle_CmdResetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    heddle_CmdResetEvent2(handle, event, stages);
}

void heddle_CmdWaitEvents(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                          VkPipelineStageFlags source_stages,
                          VkPipelineStageFlags destination_stages, uint32_t memory_count,
                          const VkMemoryBarrier *memory_barriers, uint32_t buffer_count,
                          const VkBufferMemoryBarrier *buffer_barriers, uint32_t image_count,
                          const VkImageMemoryBarrier *image_barriers)
{
    heddle_CmdWaitEvents2(handle, count, events, NULL);
}
