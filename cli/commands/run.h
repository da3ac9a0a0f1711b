/* run.h: `heddle run`, for a command that watches it. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/commands/run_flags.h"

/* It reports on time in place of the run, which then saves no picture unless it is asked to. */
struct run_watcher {
    void (*opened)(struct run_watcher *watcher, const struct gpu *gpu);
    /* Prints its report, or with --json returns it. */
    json_t *(*report)(struct run_watcher *watcher, const struct outcome *outcome);
};

enum status run_watched(const struct run_flags *flags, struct run_watcher *watcher);

#endif
