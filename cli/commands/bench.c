/* bench.c: `heddle bench`. */
#include <stdlib.h>
#include <string.h>

#include "cli/bench/on_board.h"
#include "cli/commands/commands.h"
#include "cli/support/report.h"

enum { KEY_COUNTERS = FIRST_OWN_KEY, KEY_ONLY, KEY_ROUTE, KEY_TARGETS };

enum part {
    PART_RUN,
    PART_BOARD,
    PART_COMPILE,
    PART_SCALING,
    PART_INTERFACES,
    PART_BUILD,
    PART_CLOCK,
    PART_SCREEN,
    PART_LINK,
    PART_COUNT
};
static const char *const part_names[PART_COUNT] = { "run",     BENCH_BOARD,  "compile",
                                                    "scaling", "interfaces", "build",
                                                    "clock",   "screen",     "link" };

struct bench_flags {
    struct shared_flags shared;
    bool counters, route, has_only, parts[PART_COUNT];
    const char *targets;
};

static const struct argp_option options[] = {
    { "counters", KEY_COUNTERS, NULL, 0, "Show where each kernel's cycles went" },
    { "only", KEY_ONLY, "PART,...", 0,
      "run (the kernels), " BENCH_BOARD " (also on that board's memory), compile, scaling (long "
      "generated shaders), interfaces (host time and memory), build (a Verilator model), clock, "
      "screen (vkcube on the virtual board), "
      "link (its serial line)" },
    { "route", KEY_ROUTE, NULL, 0,
      "Build the bitstream that gives the clock, if the cache has none of the present RTL (slow)" },
    { "targets", KEY_TARGETS, "FILE", 0,
      "Kernels and cycle counts of your own, in the form of tests/bench/targets.json" },
    { 0 },
};

static const char help[] =
    "Runs the benchmark kernels from cold, checks each result against lavapipe, and times pipeline "
    "creation beside Mesa's RADV/ACO. With no names, it measures all else that has a target too, "
    "and ends with the table of targets. A shader or script given by path has its compilation "
    "timed, and runs too if it has a header like the kernels'.\v"
    "A group is a folder of tests/bench, such as kernels, drawing, types or tuned.\n"
    "\n"
    "Examples:\n"
    "  heddle bench\n"
    "  heddle bench sgemm_tiled conv3 --counters --only run\n"
    "  heddle bench kernels --device check\n"
    "  heddle bench --only compile shaders/*.comp scripts/*.amber\n"
    "\n"
    "Exit status 1 means a wrong result, or more cycles than a first step allows.";

static void add_part(struct bench_flags *flags, const char *name)
{
    const char *known = "";
    for (enum part part = 0; part < PART_COUNT; part++) {
        if (!strcmp(name, part_names[part])) {
            flags->has_only = flags->parts[part] = true;
            return;
        }
        known = join(known, part_names[part]);
    }
    fail("--only takes %s, not '%s'", known, name);
}

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct bench_flags *flags = state->input;
    switch (key) {
    case KEY_COUNTERS: flags->counters = true; break;
    case KEY_ROUTE: flags->route = true; break;
    case KEY_TARGETS: flags->targets = argument; break;
    case KEY_ONLY:
        for (char *rest = format("%s", argument), *name; (name = strsep(&rest, ","));)
            add_part(flags, name);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* The targets are for the config `default`, on the RTL in simulation. */
static void choose_parts(struct bench_flags *flags, bool targets_apply)
{
    bool *parts = flags->parts, whole = !flags->shared.files.count;
    if (!flags->has_only) {
        parts[PART_RUN] = parts[PART_COMPILE] = true;
        parts[PART_SCALING] = whole;
        parts[PART_INTERFACES] = whole && targets_apply && !flags->targets;
        parts[PART_BOARD] = targets_apply;
        parts[PART_BUILD] = parts[PART_CLOCK] = parts[PART_SCREEN] = parts[PART_LINK] =
            whole && targets_apply && !flags->targets;
    }
    parts[PART_RUN] |= parts[PART_BOARD];
    parts[PART_CLOCK] |= flags->route || parts[PART_SCREEN];
    for (enum part part = 0; part < PART_COUNT && !targets_apply; part++)
        if (parts[part] && (part == PART_BOARD || part >= PART_BUILD))
            fail("the part '%s' needs the device rtl and the config default, with no --set",
                 part_names[part]);
}

static kernel_list choose_kernels(const struct bench_flags *flags, const struct gpu *gpu)
{
    const struct shared_flags *shared = &flags->shared;
    if (!flags->parts[PART_RUN] && !flags->parts[PART_COMPILE])
        return (kernel_list){ 0 };
    kernel_list kernels = load_kernels(shared->files, flags->targets, &shared->source);
    FOR_EACH (kernel, kernels) {
        kernel->runs &= flags->parts[PART_RUN];
        const char *reason = kernel->runs ? kernel_obstacle(kernel, gpu, &shared->device) : NULL;
        if (reason && shared->files.count)
            fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run %s: %s", kernel->name, reason);
        if (reason)
            warn_at(NOWHERE, "skipping %s: %s", kernel->name, reason);
        kernel->runs &= !reason;
    }
    return kernels;
}

static void measure(struct bench_report *report, const struct bench_flags *flags)
{
    const struct device_options *device = &flags->shared.device;
    const bool *parts = flags->parts;
    /* First, while the process is small and has one thread. */
    if (parts[PART_SCALING])
        report->scaling = measure_scaling(&report->gpu->heddle.config, device->debug);
    if (parts[PART_INTERFACES])
        report->interfaces = measure_interfaces(device);
    if (parts[PART_BUILD])
        report->model_build_seconds = time_model_build(device);
    if (parts[PART_CLOCK])
        report->clock = find_routed_clock(flags->route);
    report->kernels = choose_kernels(flags, report->gpu);
    run_kernels(report, device, parts[PART_BOARD]);
    if (parts[PART_COMPILE])
        time_compilation(report->kernels, device);
    uint32_t clock_mhz = 0; /* the board's own, at which its bitstream is routed */
    if (parts[PART_SCREEN] && screen_obstacle())
        warn_at(NOWHERE, "skipping the screen: %s", screen_obstacle());
    else if (parts[PART_SCREEN])
        report->screen = measure_screen(clock_mhz);
    if (parts[PART_LINK])
        report->link = measure_link(clock_mhz);
    progress_clear();
}

static bool report_problems(const struct bench_report *report)
{
    bool ok = true;
    FOR_EACH (kernel, report->kernels) {
        if (kernel->comparison.wrong)
            fprintf(stderr, "%s: %s values differ from lavapipe's; %s\n", kernel->name,
                    with_commas(kernel->comparison.wrong), kernel->comparison.first_wrong);
        else if (misses_first_step(report, kernel))
            fprintf(stderr, "%s: %s cycles miss the first step of %s\n", kernel->name,
                    with_commas(kernel->outcome.ticks), with_commas(kernel->first_step));
        else
            continue;
        ok = false;
    }
    if ((report->screen && report->screen->wrong_pixels) ||
        (report->link && report->link->is_wrong)) {
        fputs("the virtual board gave a wrong picture or wrong data\n", stderr);
        ok = false;
    }
    return ok;
}

enum status command_bench(int argc, char **argv)
{
    struct bench_flags flags = { 0 };
    struct shared_flags *shared = &flags.shared;
    parse_flags(argc, argv, (struct argp){ options, parse_flag, "[KERNEL|GROUP|FILE...]", help },
                FLAGS_DEVICE | FLAGS_CONFIG | FLAGS_SOURCE | FLAGS_COMPILER, shared);
    if (shared->entry_point || shared->constants.count)
        fail("--entry and --spec do not apply to benchmarks");
    struct gpu *gpu = gpu_find(&shared->device, (requirement_list){ 0 });
    if (!gpu->is_heddle)
        fail("benchmarks run on Heddle's own devices, not on %s", gpu_name(gpu));
    const char *settings = getenv("HEDDLE_SET");
    bool is_default = !strcmp(gpu->heddle.config_name, "default") &&
                      !shared->device.overrides.count && !(settings && *settings);
    bool targets_apply = is_default && !strcmp(gpu_name(gpu), "rtl");
    choose_parts(&flags, targets_apply);
    struct bench_report report = {
        .gpu = gpu,
        .has_targets = gpu->heddle.counts_cycles && (is_default || flags.targets),
        .has_all_kernels = !shared->files.count && !flags.targets,
        .show_counters = flags.counters,
        .show_goals = (targets_apply && !shared->files.count && !flags.targets) ||
                      flags.parts[PART_BUILD] || flags.parts[PART_CLOCK] || flags.parts[PART_LINK],
    };
    measure(&report, &flags);

    if (!shared->json)
        print_bench_report(&report);
    fflush(stdout);
    bool ok = report_problems(&report);
    if (shared->json) {
        json_t *json = json_pack("{s:b}", "ok", ok);
        json_object_update_new(json, bench_report_json(&report));
        print_json(json);
    }
    gpu_close(gpu);
    return ok ? STATUS_OK : STATUS_WRONG_RESULT;
}
