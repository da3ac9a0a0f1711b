/* Both forms of vkQueueSubmit. Each of their batches becomes a job, and all are queued or none. */
#include "runtime/command_buffer.h"
#include "runtime/queue.h"

static struct job *add_job(struct queue *queue, struct job_list *jobs, size_t command_count,
                           size_t point_count)
{
    size_t points_offset = roundup(sizeof(struct job) + command_count * sizeof(void *),
                                   _Alignof(struct timeline_point));
    struct job *job = object_reallocate(
        &queue->base, NULL, points_offset + point_count * sizeof(struct timeline_point));
    if (job) {
        *job = (struct job){ .run = execute_job, .points = (void *)((char *)job + points_offset) };
        STAILQ_INSERT_TAIL(jobs, job, link);
    }
    return job;
}

static void add_point(struct job *job, VkSemaphore handle, uint64_t value, bool signals)
{
    struct semaphore *semaphore = semaphore_from(handle);
    if (semaphore->is_timeline)
        job->points[job->point_count++] = (struct timeline_point){ semaphore, value, signals };
}

static struct job *add_batch(struct queue *queue, struct job_list *jobs, const void *batch)
{
    const VkSubmitInfo *info = batch;
    struct job *job = add_job(queue, jobs, info->commandBufferCount,
                              info->waitSemaphoreCount + info->signalSemaphoreCount);
    if (!job)
        return NULL;
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        job->commands[job->count++] = command_buffer_from(info->pCommandBuffers[i]);

    const VkTimelineSemaphoreSubmitInfo *values =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    if (!values)
        return job;
    for (uint32_t i = 0; i < MIN(info->waitSemaphoreCount, values->waitSemaphoreValueCount); i++)
        add_point(job, info->pWaitSemaphores[i],
                  values->pWaitSemaphoreValues ? values->pWaitSemaphoreValues[i] : 0, false);
    for (uint32_t i = 0; i < MIN(info->signalSemaphoreCount, values->signalSemaphoreValueCount);
         i++)
        add_point(job, info->pSignalSemaphores[i],
                  values->pSignalSemaphoreValues ? values->pSignalSemaphoreValues[i] : 0, true);
    return job;
}

static struct job *add_batch2(struct queue *queue, struct job_list *jobs, const void *batch)
{
    const VkSubmitInfo2 *info = batch;
    struct job *job = add_job(queue, jobs, info->commandBufferInfoCount,
                              info->waitSemaphoreInfoCount + info->signalSemaphoreInfoCount);
    if (!job)
        return NULL;
    for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
        job->commands[job->count++] =
            command_buffer_from(info->pCommandBufferInfos[i].commandBuffer);
    const VkSemaphoreSubmitInfo *waits = info->pWaitSemaphoreInfos;
    for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++)
        add_point(job, waits[i].semaphore, waits[i].value, false);
    const VkSemaphoreSubmitInfo *signals = info->pSignalSemaphoreInfos;
    for (uint32_t i = 0; i < info->signalSemaphoreInfoCount; i++)
        add_point(job, signals[i].semaphore, signals[i].value, true);
    return job;
}

static VkResult submit(struct queue *queue, const char *batches, size_t batch_bytes, uint32_t count,
                       struct job *(*add)(struct queue *, struct job_list *, const void *),
                       VkFence fence)
{
    struct job_list jobs = STAILQ_HEAD_INITIALIZER(jobs);
    /* With no batch, the fence must still wait its turn. */
    struct job *last = count ? add(queue, &jobs, batches) : add_job(queue, &jobs, 0, 0);
    for (uint32_t i = 1; i < count && last; i++)
        last = add(queue, &jobs, batches + i * batch_bytes);
    if (!last) {
        queue_free_jobs(queue, &jobs);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    last->fence = fence_from(fence);
    return queue_add_all(queue, &jobs);
}

VkResult heddle_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                            VkFence fence)
{
    return submit(queue_from(queue), (const char *)batches, sizeof *batches, count, add_batch,
                  fence);
}

VkResult heddle_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                             VkFence fence)
{
    return submit(queue_from(queue), (const char *)batches, sizeof *batches, count, add_batch2,
                  fence);
}
