/* bench.h: benchmark kernels, and what is measured of them. */
#ifndef CLI_BENCH_H
#define CLI_BENCH_H

#include "cli/bench/interfaces.h"
#include "cli/bench/scaling.h"
#include "cli/job/verify.h"
#include "cli/vulkan/execute.h"

#define BUILT_IN_TARGETS "tests/bench/targets.json" /* for own_data */

/* Every kernel also runs on this board's config, and its bitstream gives the routed clock. */
#define BENCH_BOARD "ulx3s"

struct kernel {
    const char *name;
    const char *group;               /* its row's folder; NULL if it was given by path */
    const struct job *job;           /* NULL if it is a program */
    const struct job *reference_job; /* the same work, if lavapipe needs it written another way */
    string_list program;             /* a command that presents frames */
    bool times_compiler;
    const char *target_kernel; /* whose cycles are the target; or NULL */
    bool runs;                 /* otherwise it has no inputs, and is only compiled */
    double work;
    const char *work_unit;
    uint64_t vortex, first_step, target; /* cycles on the default config; 0 where there is none */
    uint64_t limit;                      /* the same, if one resource were always busy */
    const char *limited_by;
    bool vortex_is_published; /* and not measured by this project */
    double outliers; /* the share of pixels that may lie on the other side of a sharp edge */

    struct outcome outcome;
    struct comparison comparison;
    uint64_t board_cycles;                /* with BENCH_BOARD's memory; 0 if not measured */
    double run_seconds;                   /* of CPU, from opening the device to closing it */
    double emulator_lane_rate;            /* lane-instructions per CPU second */
    double compile_seconds, peer_seconds; /* to create its pipelines; 0 if not measured */
};

typedef LIST(struct kernel) kernel_list;

/* Each name is a built-in kernel's or group's, or the path of a shader or script. None means all
 * that the targets list, which are the built-in ones if their path is NULL.
 * A shader runs if its comments give its dispatch and its storage buffers in binding order:
 *
 *   // groups: 64 1 1
 *   // buffers: f1024 u4096:7 8*f64 z4096     floats, integers up to 7, an array of 8, zeros
 *   // images: table=random:8x8               as --image takes them
 *   // push: width=64                         as --push takes them
 *   // work: 65536 loads
 *   // limit: 4096 memory
 *
 * A script runs if it gives its work, after a #. */
kernel_list load_kernels(string_list names, const char *targets_path,
                         const struct source_options *options);

/* NULL if there is none of that name. */
const struct kernel *find_kernel(kernel_list kernels, const char *name);

/* Why a kernel cannot run on this device, or NULL. */
const char *kernel_obstacle(const struct kernel *kernel, const struct gpu *gpu,
                            const struct device_options *device);
/* Why a program cannot be measured here, or NULL. */
const char *program_obstacle(const struct kernel *kernel, const struct device_options *device);
/* The outcome is one frame's, and the comparison is of the last frame with lavapipe's. */
void measure_program(struct kernel *kernel, const struct device_options *device);
/* The meter would make each frame wait for the last. */
void run_unmetered(const struct kernel *kernel, const char *device);
/* The last frame's pixels, as blue, green, red and alpha. */
const uint8_t *last_window(const struct kernel *kernel, const char *device);

struct routed_clock {
    uint32_t lanes;
    double clock_mhz;
    double fmax_mhz; /* 0 if the present RTL has not been routed */
    bool has_bitstream;
};

/* In CPU seconds, with an empty cache. */
double time_model_build(const struct device_options *device);
const struct routed_clock *find_routed_clock(bool may_build);

struct bench_report {
    kernel_list kernels;
    const struct gpu *gpu; /* a device like the ones that the kernels ran on */
    bool has_targets;      /* it counts the cycles of the config that the targets are for */
    bool has_all_kernels;  /* the built-in ones, and no others */
    bool show_counters, show_goals;

    /* These are NULL or 0 if they were not measured. */
    const struct scaling *scaling;
    const struct interfaces *interfaces;
    const struct routed_clock *clock;
    const struct screen_figures *screen;
    const struct link_figures *link;
    double model_build_seconds;
};

/* Each runs on a new device, and is compared with lavapipe. */
void run_kernels(const struct bench_report *report, const struct device_options *device,
                 bool on_board_too);
void time_compilation(kernel_list kernels, const struct device_options *device);

/* Of simulation: 0 if the device counts no cycles, or is a board. */
double cycle_rate(const struct bench_report *report, const struct kernel *kernel);
/* How many times faster pipelines are created than on the peer, by geometric mean; 0 if unknown. */
double mean_speedup(kernel_list kernels, const struct kernel **slowest);

/* The project's targets, each beside its peer's figure and what was measured. */
void print_goals(const struct bench_report *report);
json_t *goals_json(const struct bench_report *report);

bool misses_first_step(const struct bench_report *report, const struct kernel *kernel);
void print_bench_report(const struct bench_report *report);
json_t *bench_report_json(const struct bench_report *report);

#endif
