/* What a device keeps for debugging, and the points at which the driver turns to it. */
#ifndef HEDDLE_RUNTIME_DEBUGGER_H
#define HEDDLE_RUNTIME_DEBUGGER_H

#include <stdatomic.h>

#include "runtime/device.h"
#include "sim/watch.h"

/* The queue's thread may not call the application's allocator, so all that grows here is malloc's.
 */
struct debugger {
    pthread_mutex_t mutex; /* guards the next three */
    STAILQ_HEAD(, letter) letters;
    STAILQ_HEAD(, finding) findings;
    struct heap_range prints; /* made for the first program that prints */

    atomic_bool is_running, must_stop;
    atomic_bool lost_reports; /* for want of host memory, since the last delivery */

    /* Only for the queue's thread. */
    struct sim_watch watch;
    void *faulty_instructions, *reported_lines; /* trees of <search.h> */
    FILE *trace;                                /* or NULL */
};

/* Also sets what a device on the host must do for it. debugger_destroy follows even on failure. */
VkResult debugger_create(struct gpu *gpu, struct sim_options *options);
/* Delivers the last reports. */
void debugger_destroy(struct gpu *gpu);

/* On the queue's thread. */
void debugger_start_submit(struct gpu *gpu);
/* After each wait. If the submit cannot go on, it says why, resets the device and returns true. */
bool debugger_check_for_loss(struct gpu *gpu, enum device_status status);
/* For a submit that was not lost. */
void debugger_finish_submit(struct gpu *gpu);

VkBool32 heddle_StopHEDDLE(VkDevice device);

/* hang.c: posts the loss, with the warps listed. */
void report_hang(struct gpu *gpu, const char *cause, const struct device_warp *warps, size_t count);
/* trace.c: for the watch, whose `user` is the gpu. */
void trace_step(void *user, const struct sim_step *step);

#endif
