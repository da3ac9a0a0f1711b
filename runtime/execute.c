/* Runs one job, on the queue's thread. Its commands go to the device in batches: a batch ends when
 * the queue's area is full, or where the host has a step to take. */
#include <string.h>
#include <time.h>

#include "runtime/command_buffer.h"
#include "runtime/debugger.h"
#include "runtime/queue.h"

/* How often a running submit shows its progress and checks whether it must stop. */
#define SLICE_NS 20000000

/* The start of the queue's area. */
struct queue_area {
    struct device_record null_descriptor; /* shader code that looks descriptors up relies on it */
    uint64_t counters_before[COUNTER_COUNT], counters_after[COUNTER_COUNT];
    _Alignas(DEVICE_CODE_ALIGNMENT) struct device_record commands[];
};

static_assert(sizeof(struct queue_area) <= 512, "the smallest memory has an area of 1 KiB");

struct run {
    struct queue *queue;
    struct device *device;
    struct queue_area *area;
    size_t count, capacity;   /* of the batch */
    bool counts, has_counted; /* it reads the counters, and has since its last other command */
    bool stopped;             /* nothing more may happen */
};

static uint64_t thread_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void run_batch(struct run *run)
{
    struct queue *queue = run->queue;
    struct device *device = run->device;
    run->area->commands[run->count] = command_end();
    bool is_empty = run->count == 0;
    run->count = 0;
    if (is_empty || run->stopped)
        return;

    bool submitted = device->ops->submit(device, offsetof(struct queue_area, commands));
    enum device_status status;
    do {
        uint64_t start_ns = thread_time_ns();
        status = submitted ? device->ops->wait(device, SLICE_NS) : DEVICE_LOST;
        uint64_t ticks = device->ops->progress(device), spent_ns = thread_time_ns() - start_ns;
        bool lost = debugger_check_for_loss(queue->gpu, status);

        pthread_mutex_lock(&queue->mutex);
        queue->ticks = ticks;
        queue->simulation_ns += spent_ns;
        queue->lost |= lost;
        run->stopped = queue->lost || queue->stopping;
        pthread_mutex_unlock(&queue->mutex);
    } while (status == DEVICE_BUSY && !run->stopped);
    if (run->stopped && !queue->lost)
        device->ops->reset(device);
}

static void add(struct run *run, struct device_record command)
{
    if (run->count == run->capacity)
        run_batch(run);
    run->area->commands[run->count++] = command;
    run->has_counted = false;
}

static void add_last_counters(struct run *run)
{
    if (run->counts && !run->has_counted)
        add(run, command_counters(offsetof(struct queue_area, counters_after)));
    run->has_counted = true;
}

/* Under the mutex. */
static void take_step(struct run *run, const struct host_step *step)
{
    struct queue *queue = run->queue;
    switch (step->kind) {
    case STEP_SET_EVENT:
    case STEP_RESET_EVENT: step->event->set = step->kind == STEP_SET_EVENT; break;
    case STEP_WAIT_EVENT:
        pthread_cond_broadcast(&queue->changed);
        while (!step->event->set && !queue->stopping)
            pthread_cond_wait(&queue->changed, &queue->mutex);
        run->stopped = queue->stopping;
        break;
    case STEP_READ_QUERIES: {
        const uint64_t *values = gpu_pointer(queue->gpu, step->pool->range.address);
        size_t words = step->pool->words, first = step->first_query * words;
        memcpy(step->pool->values + first, values + first,
               step->query_count * words * sizeof *values);
        break;
    }
    }
}

/* Lets the device catch up, then takes the steps in [first, end). */
static void take_steps(struct run *run, const struct host_step *steps, size_t first, size_t end)
{
    run_batch(run);
    pthread_mutex_lock(&run->queue->mutex);
    for (size_t i = first; i < end && !run->stopped; i++)
        take_step(run, &steps[i]);
    pthread_cond_broadcast(&run->queue->changed);
    pthread_mutex_unlock(&run->queue->mutex);
}

static void add_command_buffer(struct run *run, const struct command_buffer *commands,
                               bool ends_job)
{
    const struct device_record *records = commands->records.items;
    const struct host_step *steps = commands->steps.items;
    size_t position = 0, taken = 0;
    for (size_t i = 0; i < commands->steps.count && !run->stopped; i++) {
        /* Reading queries waits for the next pause, so that it adds no cycles between them. */
        bool is_last = i + 1 == commands->steps.count;
        if (steps[i].kind == STEP_READ_QUERIES && !is_last)
            continue;
        while (position < steps[i].position)
            add(run, records[position++]);
        /* If the job ends here, this saves it a batch. */
        if (is_last && ends_job && position == commands->records.count)
            add_last_counters(run);
        take_steps(run, steps, taken, i + 1);
        taken = i + 1;
    }
    while (position < commands->records.count && !run->stopped)
        add(run, records[position++]);
}

static void copy_descriptors(const struct gpu *gpu, const struct command_buffer *commands)
{
    const struct submit_copy *copies = commands->copies.items;
    for (size_t i = 0; i < commands->copies.count; i++)
        memcpy(gpu_pointer(gpu, copies[i].to), gpu_pointer(gpu, copies[i].from), copies[i].bytes);
}

bool execute_job(struct queue *queue, const struct job *job)
{
    if (!job->count)
        return true;
    struct device *device = queue->gpu->device;
    size_t command_bytes = queue_area_bytes(&device->config) - sizeof(struct queue_area);
    struct run run = {
        .queue = queue,
        .device = device,
        .area = gpu_pointer(queue->gpu, 0),
        .capacity = command_bytes / sizeof(struct device_record) - 1, /* less the `end` */
    };
    debugger_start_submit(queue->gpu);
    for (uint32_t i = 0; i < job->count; i++)
        copy_descriptors(queue->gpu, job->commands[i]);

    /* Reading the counters back would cost a board a round trip and some milliseconds. */
    pthread_mutex_lock(&queue->mutex);
    run.counts =
        queue->counters_wanted || queue->gpu->profile.options.record || !device->ops->share;
    pthread_mutex_unlock(&queue->mutex);

    add(&run, command_invalidate());
    if (run.counts)
        add(&run, command_counters(offsetof(struct queue_area, counters_before)));
    for (uint32_t i = 0; i < job->count; i++) {
        add_command_buffer(&run, job->commands[i], i + 1 == job->count);
        if (!profile_has_readings(job->commands[i]))
            continue;
        run_batch(&run);
        if (!run.stopped)
            profile_take_readings(queue->gpu, job->commands[i]);
    }
    add_last_counters(&run);
    run_batch(&run);
    if (!run.stopped)
        debugger_finish_submit(queue->gpu);
    if (run.stopped || !run.counts)
        return !run.stopped;

    profile_end_job(queue->gpu, job, run.area->counters_before, run.area->counters_after);
    pthread_mutex_lock(&queue->mutex);
    for (int i = 0; i < COUNTER_COUNT; i++) {
        uint64_t change = run.area->counters_after[i] - run.area->counters_before[i];
        queue->counters[i] += change % (UINT64_C(1) << DEVICE_COUNTER_BITS);
    }
    pthread_mutex_unlock(&queue->mutex);
    return true;
}
