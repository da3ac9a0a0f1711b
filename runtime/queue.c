#include "runtime/queue.h"

#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "runtime/mailbox.h"

#define NS_PER_SECOND 1000000000

static bool may_start(const struct job *job)
{
    for (uint32_t i = 0; i < job->point_count; i++) {
        const struct timeline_point *point = &job->points[i];
        if (!point->signals && point->semaphore->value < point->value)
            return false;
    }
    return true;
}

static void signal_done(const struct job *job)
{
    for (uint32_t i = 0; i < job->point_count; i++) {
        const struct timeline_point *point = &job->points[i];
        if (point->signals)
            point->semaphore->value = MAX(point->semaphore->value, point->value);
    }
    if (job->fence)
        job->fence->signaled = true;
}

static void *queue_thread(void *argument)
{
    struct queue *queue = argument;
    /* The emulator's arithmetic must not inherit the application's rounding mode. */
    fesetenv(FE_DFL_ENV);

    pthread_mutex_lock(&queue->mutex);
    while (!queue->stopping) {
        struct job *job = STAILQ_FIRST(&queue->pending);
        if (!job || queue->lost || !may_start(job)) {
            pthread_cond_wait(&queue->changed, &queue->mutex);
            continue;
        }
        pthread_mutex_unlock(&queue->mutex);
        bool done = job->run(queue, job);
        pthread_mutex_lock(&queue->mutex);
        if (done)
            signal_done(job);
        STAILQ_REMOVE_HEAD(&queue->pending, link);
        STAILQ_INSERT_TAIL(&queue->finished, job, link);
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

void queue_free_jobs(struct queue *queue, struct job_list *jobs)
{
    while (!STAILQ_EMPTY(jobs)) {
        struct job *job = STAILQ_FIRST(jobs);
        STAILQ_REMOVE_HEAD(jobs, link);
        object_free(&queue->base, job);
    }
}

static void free_queue(struct queue *queue)
{
    STAILQ_CONCAT(&queue->finished, &queue->pending);
    queue_free_jobs(queue, &queue->finished);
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

VkResult queue_unlock(struct queue *queue, VkResult result)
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
    return queue_unlock(queue, condition(argument) ? VK_SUCCESS : VK_TIMEOUT);
}

VkResult queue_add_all(struct queue *queue, struct job_list *jobs)
{
    pthread_mutex_lock(&queue->mutex);
    queue_free_jobs(queue, &queue->finished);
    STAILQ_CONCAT(&queue->pending, jobs);
    pthread_cond_broadcast(&queue->changed);
    return queue_unlock(queue, VK_SUCCESS);
}

VkResult queue_add(struct queue *queue, struct job *job)
{
    struct job_list jobs = STAILQ_HEAD_INITIALIZER(jobs);
    STAILQ_INSERT_TAIL(&jobs, job, link);
    return queue_add_all(queue, &jobs);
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
    return report_error(queue_from(handle)->gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                        "Heddle lacks the feature sparseBinding");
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
