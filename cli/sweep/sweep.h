/* sweep.h: a sweep is points times workloads. It becomes tasks, each named by a key of all its
 * inputs, which Ninja or Slurm runs as `heddle sweep --task`. Each leaves a file, and the reports
 * are made from those files alone. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "cli/bench/bench.h"
#include "cli/commands/synthesis.h"

enum { MAX_POINTS = 10000, MAX_RUNS = 100000 };

struct sweep_flags {
    struct shared_flags shared;
    string_list arguments; /* that repeat the sweep, with what the environment chose spelled out */
    string_list alternatives; /* of --point */
    string_list command, command_inputs;
    string_list board_overrides, sbatch_options;
    const char *output, *board;
    struct allowance allowance;
    unsigned parallel, timeout_seconds; /* 0 if not given */
    bool no_area, slurm, force, fresh;
};

/* Takes the words after `heddle sweep`. */
struct sweep_flags *sweep_parse_flags(string_list arguments);

struct setting {
    const char *key, *value;
};

typedef LIST(struct setting) setting_list;
typedef LIST(setting_list) choice_list;

/* The points are every choice of one item from each axis. */
struct space {
    LIST(choice_list) axes;
    string_list varied_keys;
    size_t point_count;
};

struct point {
    setting_list varied;
    const char *label; /* the varied settings, as text */
    struct device_options device;
    struct heddle_config config;
    const char *refusal; /* NULL if the config is valid */

    const struct task *area, *route; /* NULL if not wanted */
    const struct task **runs;        /* indexed like the workloads */
};

struct space space_create(const struct sweep_flags *flags);
struct point space_point(const struct space *space, size_t index, const struct sweep_flags *flags);
/* Of every key, or only of those that shape the core. */
uint64_t config_digest(const struct heddle_config *config, bool core_only);
/* The board of --route, with the point's core. */
const struct heddle_board *point_board(const struct point *point, const struct sweep_flags *flags);

struct workload {
    const char *name, *origin;
    struct kernel kernel; /* zero for the command */
    bool is_command;
    bool has_unknown_inputs; /* so that its results serve only to resume one sweep */
    uint64_t digest;
};

typedef LIST(struct workload) workload_list;

workload_list workloads_load(const struct sweep_flags *flags);
/* The origin is a path, a kernel's name, or "" for the command. */
struct workload workload_load(const struct sweep_flags *flags, const char *origin);

void digest_add(uint64_t *digest, const void *bytes, size_t size);
void digest_add_text(uint64_t *digest, const char *text);
void digest_add_texts(uint64_t *digest, string_list texts);
void digest_add_file(uint64_t *digest, const char *path);
const char *digest_text(uint64_t digest);

enum task_kind { TASK_MODEL, TASK_ROUTE, TASK_AREA, TASK_RUN };

struct task {
    enum task_kind kind;
    size_t point_index; /* of the first point that needs it */
    const struct point *point;
    const struct workload *workload; /* of a run */
    const struct task *model;        /* that a run waits for */
    uint64_t inputs;                 /* all but the outside tools */
    const char *key, *title;
    json_t *result; /* NULL until it has one */
};

typedef LIST(struct task *) task_list;

/* Of the command, the driver and the RTL, as they are now. */
uint64_t heddle_digest(void);
/* No part of a task's inputs, as a command may write to such a file and must not fail for it. */
uint64_t argument_files_digest(string_list command);
uint64_t task_inputs(const struct task *task, const struct sweep_flags *flags, uint64_t heddle);

struct sweep {
    const struct sweep_flags *flags;
    struct space space;
    LIST(struct point) points;
    workload_list workloads;
    task_list tasks; /* in the order to start them */
    uint64_t heddle, argument_files;
    json_t *tools;
    const char *id;           /* of all the points and tasks */
    const char *folder;       /* of the reports */
    const char *work, *cache; /* absolute: of the tasks' files, and of results that outlive them */
};

/* Does all that can refuse a sweep, short of looking at its folder. */
struct sweep *sweep_plan(const struct sweep_flags *flags);

#endif
