/* Only a timeline semaphore has state. A binary one's signal must be submitted before its wait, and
 * the one queue finishes each submit before it starts the next. */
#include "runtime/queue.h"

VkResult heddle_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkSemaphore *out)
{
    struct semaphore *semaphore = object_create(&gpu_from(device)->base, allocator,
                                                VK_OBJECT_TYPE_SEMAPHORE, sizeof *semaphore);
    if (!semaphore)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkSemaphoreTypeCreateInfo *type =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    semaphore->is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    semaphore->value = type ? type->initialValue : 0;
    *out = semaphore_handle(semaphore);
    return VK_SUCCESS;
}

void heddle_DestroySemaphore(VkDevice device, VkSemaphore semaphore,
                             const VkAllocationCallbacks *allocator)
{
    object_destroy(semaphore_from(semaphore));
}

VkResult heddle_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    struct queue *queue = gpu_from(device)->queue;
    pthread_mutex_lock(&queue->mutex);
    *value = semaphore_from(semaphore)->value;
    return queue_unlock(queue, VK_SUCCESS);
}

VkResult heddle_SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    struct queue *queue = gpu_from(device)->queue;
    pthread_mutex_lock(&queue->mutex);
    semaphore_from(info->semaphore)->value = info->value;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
    return VK_SUCCESS;
}

static bool enough_reached(const void *argument)
{
    const VkSemaphoreWaitInfo *info = argument;
    uint32_t reached = 0;
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        reached += semaphore_from(info->pSemaphores[i])->value >= info->pValues[i];
    return reached >= (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT ? 1 : info->semaphoreCount);
}

VkResult heddle_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                               uint64_t timeout_ns)
{
    return queue_wait(gpu_from(device)->queue, enough_reached, info, timeout_ns);
}
