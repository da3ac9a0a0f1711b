/* runners.h: running a sweep's tasks. A runner returns when every task has ended. On SIGINT or
 * SIGTERM it stops them all, and the command ends by that signal. */
#ifndef CLI_SWEEP_RUNNERS_H
#define CLI_SWEEP_RUNNERS_H

#include "cli/sweep/folder.h"

#define TASK_FLAG "--task" /* heddle sweep --task WORK_FOLDER KEY */

void run_with_ninja(const struct sweep *sweep, task_list tasks);
void run_with_slurm(const struct sweep *sweep, task_list tasks);
/* Waits for the jobs that a killed run of the same sweep left in Slurm's queue. */
void await_earlier_slurm_jobs(const struct sweep *sweep);

/* Measures in a process of its own, and leaves a result even if that crashes. */
enum status supervise_task(const char *work, const char *key);
/* Fails the command if there are no figures. */
json_t *measure_task(const struct task_order *order, const struct sweep_flags *flags);

#endif
