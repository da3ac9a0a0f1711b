/* folder.h: a sweep's files. Until it ends, its folder holds a work folder with these for each
 * task:
 *
 *   KEY.task    what to do
 *   KEY.json    the figures, which also go in the user's cache
 *   KEY.failed  why there are none; the next sweep tries again
 *
 * Each appears whole or not at all, so a sweep can be killed at any moment. */
#ifndef CLI_SWEEP_FOLDER_H
#define CLI_SWEEP_FOLDER_H

#include "cli/sweep/sweep.h"

#define RESULTS_JSON "results.json"
#define RESULTS_CSV "results.csv"
#define LAUNCHES_CSV "launches.csv"
#define RESULTS_PAGE "results.html"

/* Chooses the folder, makes it and locks it. Fails if results there would be lost. */
void folder_claim(struct sweep *sweep);
/* Gives the tasks the figures that they have already, and lists those still to run. */
task_list folder_find_pending(struct sweep *sweep);
/* Gives every task a result, if only a failure. */
void folder_collect(struct sweep *sweep);
/* Fails if the same sweep's earlier results have more figures than these. */
void folder_check_replacement(const struct sweep *sweep, const json_t *results);
void folder_remove_work(const struct sweep *sweep);

/* What KEY.task says. */
struct task_order {
    const char *directory, *cache; /* the cache is "" if the figures are not to go there */
    enum task_kind kind;
    size_t point_index;
    const char *origin;                  /* the workload's */
    const char *inputs, *argument_files; /* the digests that the plan saw */
    string_list arguments;
};

void task_order_write(const struct sweep *sweep, const struct task *task);
struct task_order task_order_read(const char *work, const char *key);

/* NULL if the task has no figures in that folder. */
json_t *figures_load(const char *folder, const char *key);
void result_save(const char *folder, const char *key, const json_t *result);
json_t *failure_json(const char *cause);
bool is_failure(const json_t *result);

#endif
