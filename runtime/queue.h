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

/* One vkQueueSubmit, or one image to present. */
struct job {
    STAILQ_ENTRY(job) link;
    bool (*run)(struct queue *queue, const struct job *job); /* like execute_job */
    void *context;
    struct fence *fence;
    uint32_t count;
    const struct command_buffer *commands[];
};

struct queue {
    struct object base;
    struct gpu *gpu;
    pthread_t thread;

    /* Guards the rest, and the state of all fences, events and query pools. */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    STAILQ_HEAD(, job) pending; /* the first is running */
    /* Vulkan allows calls to the application's allocator and messengers only on its own threads,
     * so these wait for one, as reports do in the mailbox. */
    STAILQ_HEAD(, job) finished;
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

/* Waits until the condition holds, which it tests under the mutex. Returns VK_SUCCESS, VK_TIMEOUT
 * or VK_ERROR_DEVICE_LOST. */
VkResult queue_wait(struct queue *queue, bool (*condition)(const void *), const void *argument,
                    uint64_t timeout_ns);
/* Changes a fence or an event, and wakes whoever waits. */
void queue_set_flag(struct queue *queue, bool *flag, bool value);

/* On the queue's thread. False if the device is lost or the queue is stopping. */
bool execute_job(struct queue *queue, const struct job *job);

#endif
