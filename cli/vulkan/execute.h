/* execute.h: running a job on a device. */
#ifndef CLI_EXECUTE_H
#define CLI_EXECUTE_H

#include "cli/vulkan/gpu.h"

/* Totals, since a launch may be inside a REPEAT. */
struct launch_record {
    uint64_t runs, ticks; /* timestamp ticks: on Heddle cycles, or on the emulator instructions */
};

struct failed_expectation {
    const struct command *command;
    const char *text;
};

struct lint_finding {
    const struct pipeline *pipeline;
    const struct heddle_lint_finding *finding;
};

struct outcome {
    char **contents;                /* at the end, indexed like the job's buffers */
    struct launch_record *launches; /* indexed like the job's */
    uint64_t ticks, expectations;
    uint64_t first_tick, last_tick; /* the timestamps around all launches */
    LIST(uint64_t) run_ticks;       /* of each run of a launch, in order */
    uint32_t subgroup_size;
    LIST(struct failed_expectation) failures;
    LIST(struct lint_finding) findings;
    struct heddle_run_statistics statistics; /* of the launches alone */
};

struct outcome execute(const struct job *job, const struct gpu *gpu);

/* 0 for a counter that the device does not have. */
uint64_t outcome_counter(const struct outcome *outcome, const char *name);
/* Of the lanes that vector instructions could have used. */
double outcome_lanes_active(const struct outcome *outcome);

#endif
