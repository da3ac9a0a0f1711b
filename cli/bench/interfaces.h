/* interfaces.h: what the host spends on the things that users ask for, at several sizes. */
#ifndef CLI_INTERFACES_H
#define CLI_INTERFACES_H

#include "cli/vulkan/gpu.h"

enum { INTERFACE_SIZES = 3 };

/* Of a whole process, start-up included. The time includes glslang's. */
struct expense {
    double cpu_seconds, wall_seconds, peak_bytes;
};

struct interface_row {
    const char *name, *unit;
    uint32_t sizes[INTERFACE_SIZES];
    bool is_untouched; /* so its memory should not grow at all */
    struct expense expenses[INTERFACE_SIZES];
};

struct interfaces {
    struct expense trivial_run;
    struct expense launcher; /* `./heddle --version`; zero unless that runs this command */
    LIST(struct interface_row) rows;
};

/* Fails on a wrong result. */
const struct interfaces *measure_interfaces(const struct device_options *device);
/* The most that a row's time or memory grows between its two largest sizes, over the growth of the
 * work: 1 is in step. */
double worst_growth(const struct interfaces *interfaces);
/* The most bytes that the host spends on a megabyte of untouched device memory. */
double untouched_cost(const struct interfaces *interfaces);

void print_interfaces(const struct interfaces *interfaces);
json_t *interfaces_json(const struct interfaces *interfaces);

/* loads.c: each takes a process of its own, and ends that with a bad status on a wrong result. */
typedef void interface_load(const struct device_options *device, uint32_t size);
interface_load run_trivial_script, submit_dispatches, create_pipelines, allocate_untouched,
    run_on_untouched_buffer, run_on_buffer, run_on_image;

#endif
