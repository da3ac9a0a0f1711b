/* The queue: a thread that feeds submits to the device in order, and what it signals. */
#ifndef HEDDLE_RUNTIME_QUEUE_H
#define HEDDLE_RUNTIME_QUEUE_H

#include "runtime/device.h"

struct fence {
    struct object base;
    bool signaled;
};
DEFINE_HANDLE(fence, VkFence, FENCE)

struct event {
    struct object base;
    bool set;
};
DEFINE_HANDLE(event, VkEvent, EVENT)

struct semaphore {
    struct object base;
    bool is_timeline;
    uint64_t value;
};
DEFINE_HANDLE(semaphore, VkSemaphore, SEMAPHORE)

/* A value that a job waits for before it starts, or signals once it is done. */
struct timeline_point {
    struct semaphore *semaphore;
    uint64_t value;
    bool signals;
};

/* A query is some 64-bit words, of which the last holds this until it is available. That word is a
 * timestamp's value, which has only 48 bits. Other queries have their counts before it. */
#define QUERY_UNAVAILABLE UINT64_MAX

struct query_pool {
    struct object base;
    VkQueryType type;
    uint32_t results, words; /* of each query */
    struct heap_range range;
    uint64_t values[]; /* the host's copy of the range, which is never caught half written */
};
DEFINE_HANDLE(query_pool, VkQueryPool, QUERY_POOL)

/* One batch of a vkQueueSubmit, or one image to present. */
struct job {
    STAILQ_ENTRY(job) link;
    bool (*run)(struct queue *queue, const struct job *job); /* like execute_job */
    void *context;
    struct fence *fence;
    struct timeline_point *points;
    uint32_t point_count, count;
    const struct command_buffer *commands[];
};
STAILQ_HEAD(job_list, job);

struct queue {
    struct object base;
    struct gpu *gpu;
    pthread_t thread;

    /* Guards the rest, and the state of all fences, semaphores, events and query pools. */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct job_list pending; /* the first is running */
    /* Vulkan allows calls to the application's allocator and messengers only on its own threads,
     * so these wait for one, as reports do in the mailbox. */
    struct job_list finished;
    bool lost, stopping;
    bool counters_wanted; /* someone has asked for statistics */
    uint64_t ticks, simulation_ns, counters[COUNTER_COUNT];
};
DEFINE_HANDLE(queue, VkQueue, QUEUE)

/* Device memory starts with this much for the queue's own use, so no other address is 0. */
static inline uint32_t queue_area_bytes(const struct heddle_config *config)
{
    return MIN(65536, config->memory_bytes / 16);
}

VkResult queue_create(struct gpu *gpu, struct queue **out);
/* Abandons any work. Accepts NULL. */
void queue_destroy(struct queue *queue);

/* Takes over a job from the queue's allocator. Returns VK_SUCCESS or VK_ERROR_DEVICE_LOST. */
VkResult queue_add(struct queue *queue, struct job *job);
VkResult queue_add_all(struct queue *queue, struct job_list *jobs);
void queue_free_jobs(struct queue *queue, struct job_list *jobs);

/* Unlocks the mutex, and passes on what the queue's thread has to say. Returns `result`, unless the
 * device is lost. */
VkResult queue_unlock(struct queue *queue, VkResult result);

/* Waits until the condition holds, which it tests under the mutex. Returns VK_SUCCESS, VK_TIMEOUT
 * or VK_ERROR_DEVICE_LOST. */
VkResult queue_wait(struct queue *queue, bool (*condition)(const void *), const void *argument,
                    uint64_t timeout_ns);
/* Changes a fence or an event, and wakes whoever waits. */
void queue_set_flag(struct queue *queue, bool *flag, bool value);

/* On the queue's thread. False if the device is lost or the queue is stopping. */
bool execute_job(struct queue *queue, const struct job *job);

#endif
