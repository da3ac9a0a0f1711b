#include "runtime/queue.h"

#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "runtime/command_buffer.h"
#include "runtime/mailbox.h"

#define NS_PER_SECOND 1000000000

static void *queue_thread(void *argument)
{
    struct queue *queue = argument;
    /* The emulator's arithmetic must not inherit the application's rounding mode. */
    fesetenv(FE_DFL_ENV);

    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        struct job *job = STAILQ_FIRST(&queue->pending);
        if (!job || queue->lost) {
            pthread_cond_wait(&queue->changed, &queue->mutex);
            continue;
        }
        pthread_mutex_unlock(&queue->mutex);
        bool done = job->run(queue, job);
        pthread_mutex_lock(&queue->mutex);
        if (done && job->fence)
            job->fence->signaled = true;
        STAILQ_REMOVE_HEAD(&queue->pending, link);
        STAILQ_INSERT_TAIL(&queue->finished, job, link);
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

static void free_finished_jobs(struct queue *queue)
{
    while (!STAILQ_EMPTY(&queue->finished)) {
        struct job *job = STAILQ_FIRST(&queue->finished);
        STAILQ_REMOVE_HEAD(&queue->finished, link);
        object_free(&queue->base, job);
    }
}

static void free_queue(struct queue *queue)
{
    STAILQ_CONCAT(&queue->finished, &queue->pending);
    free_finished_jobs(queue);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->mutex);
    object_destroy(queue);
}

VkResult queue_create(struct gpu *gpu, struct queue **out)
{
    struct queue *queue = object_create(&gpu->base, NULL, VK_OBJECT_TYPE_QUEUE, sizeof *queue);
    if (!queue)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    queue->gpu = gpu;
    STAILQ_INIT(&queue->pending);
    STAILQ_INIT(&queue->finished);
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->changed, NULL);

    /* The application's signal handlers are for its own threads. */
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int error = pthread_create(&queue->thread, NULL, queue_thread, queue);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (error) {
        free_queue(queue);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    *out = queue;
    return VK_SUCCESS;
}

void queue_destroy(struct queue *queue)
{
    if (!queue)
        return;
    queue_set_flag(queue, &queue->stopping, true);
    pthread_join(queue->thread, NULL);
    free_queue(queue);
}

void queue_set_flag(struct queue *queue, bool *flag, bool value)
{
    pthread_mutex_lock(&queue->mutex);
    *flag = value;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
}

/* Unlocks the mutex, and passes on what the queue's thread has to say. */
static VkResult unlock_with(struct queue *queue, VkResult result)
{
    bool lost = queue->lost;
    pthread_mutex_unlock(&queue->mutex);
    mailbox_deliver(queue->gpu);
    return lost ? VK_ERROR_DEVICE_LOST : result;
}

VkResult queue_wait(struct queue *queue, bool (*condition)(const void *), const void *argument,
                    uint64_t timeout_ns)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    uint64_t ns = deadline.tv_nsec + timeout_ns % NS_PER_SECOND;
    deadline.tv_sec += MIN(timeout_ns / NS_PER_SECOND, INT32_MAX / 2) + ns / NS_PER_SECOND;
    deadline.tv_nsec = ns % NS_PER_SECOND;

    pthread_mutex_lock(&queue->mutex);
    bool expired = timeout_ns == 0;
    while (!expired && !queue->lost && !condition(argument))
        expired = pthread_cond_clockwait(&queue->changed, &queue->mutex, CLOCK_MONOTONIC,
                                         &deadline) == ETIMEDOUT;
    return unlock_with(queue, condition(argument) ? VK_SUCCESS : VK_TIMEOUT);
}

VkResult queue_add(struct queue *queue, struct job *job)
{
    pthread_mutex_lock(&queue->mutex);
    free_finished_jobs(queue);
    STAILQ_INSERT_TAIL(&queue->pending, job, link);
    pthread_cond_broadcast(&queue->changed);
    return unlock_with(queue, VK_SUCCESS);
}

VkResult heddle_QueueSubmit(VkQueue handle, uint32_t submit_count, const VkSubmitInfo *submits,
                            VkFence fence)
{
    struct queue *queue = queue_from(handle);
    size_t count = 0;
    for (uint32_t i = 0; i < submit_count; i++)
        count += submits[i].commandBufferCount;
    struct job *job =
        object_reallocate(&queue->base, NULL, sizeof *job + count * sizeof *job->commands);
    if (!job)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *job = (struct job){ .run = execute_job, .fence = fence_from(fence) };
    for (uint32_t i = 0; i < submit_count; i++) {
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            job->commands[job->count++] = command_buffer_from(submits[i].pCommandBuffers[j]);
    }
    return queue_add(queue, job);
}

static bool is_idle(const void *queue)
{
    return STAILQ_EMPTY(&((const struct queue *)queue)->pending);
}

VkResult heddle_QueueWaitIdle(VkQueue handle)
{
    struct queue *queue = queue_from(handle);
    return queue_wait(queue, is_idle, queue, UINT64_MAX);
}

VkResult heddle_QueueBindSparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
                                VkFence fence)
{
    refuse_call(gpu_handle(queue_from(handle)->gpu), "vkQueueBindSparse");
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

void heddle_GetRunStatisticsHEDDLE(VkDevice device, struct heddle_run_statistics *statistics)
{
    static_assert(COUNTER_COUNT <= HEDDLE_MAX_COUNTERS, "the extension must hold every counter");
    struct queue *queue = gpu_from(device)->queue;
    pthread_mutex_lock(&queue->mutex);
    queue->counters_wanted = true;
    *statistics =
        (struct heddle_run_statistics){ queue->ticks, queue->simulation_ns, COUNTER_COUNT };
    for (int i = 0; i < COUNTER_COUNT; i++) {
        const struct device_counter_info *info = &device_counter_info[i];
        statistics->counters[i] =
            (struct heddle_counter){ info->name, info->description, queue->counters[i] };
    }
    pthread_mutex_unlock(&queue->mutex);
}
