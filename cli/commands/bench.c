/* bench.c: `heddle bench`. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/bench/bench.h"
#include "cli/commands/commands.h"
#include "cli/support/report.h"
#include "cli/vulkan/pipeline.h"

#define PEER_DRIVER "radv"

enum { KEY_COUNTERS = FIRST_OWN_KEY, KEY_ONLY, KEY_TARGETS };
/* Host timings keep the best of several tries, which is the one least disturbed. */
enum { EMULATOR_TRIES = 3, COMPILE_TRIES = 15 };

struct bench_flags {
    struct shared_flags shared;
    bool counters;
    const char *only, *targets;
};

static bool wants(const struct bench_flags *flags, const char *part)
{
    return !flags->only || !strcmp(flags->only, part);
}

static const struct argp_option options[] = {
    { "counters", KEY_COUNTERS, NULL, 0, "Show where each kernel's cycles went" },
    { "only", KEY_ONLY, "run|compile|scaling", 0,
      "Only run the kernels, time their compilation, or compile long generated shaders" },
    { "targets", KEY_TARGETS, "FILE", 0,
      "Kernels and cycle counts of your own, in the form of tests/bench/targets.json" },
    { 0 },
};

static const char help[] =
    "Runs the benchmark kernels from cold, checks each result against lavapipe, and times pipeline "
    "creation beside Mesa's RADV/ACO. A shader or script given by path has its compilation timed, "
    "and runs too if it has a header like the kernels'. With no names, it also measures how the "
    "compiler's time and memory grow from 10,000 to 100,000 instructions.\v"
    "Examples:\n"
    "  heddle bench\n"
    "  heddle bench sgemm_tiled conv3 --counters --only run\n"
    "  heddle bench --device check\n"
    "  heddle bench --only compile shaders/*.comp scripts/*.amber\n"
    "\n"
    "Exit status 1 means a wrong result, or more cycles than a first step allows.";

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct bench_flags *flags = state->input;
    switch (key) {
    case KEY_COUNTERS: flags->counters = true; break;
    case KEY_TARGETS: flags->targets = argument; break;
    case KEY_ONLY:
        flags->only = argument;
        if (!wants(flags, "run") && !wants(flags, "compile") && !wants(flags, "scaling"))
            fail("--only takes run, compile or scaling, not '%s'", argument);
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* A new device has nothing in any cache. */
static struct outcome run_cold(const struct job *job, const struct device_options *device)
{
    struct gpu *gpu = gpu_open(device, job->requirements);
    struct outcome outcome = execute(job, gpu);
    gpu_close(gpu);
    return outcome;
}

/* Scalar instructions are left out; memory ones count with the vector ones' share of lanes. */
static double emulator_lane_rate(const struct job *job, const struct device_options *emulator)
{
    double best = 0;
    for (int i = 0; i < EMULATOR_TRIES; i++) {
        struct outcome outcome = run_cold(job, emulator);
        uint64_t issued =
            outcome_counter(&outcome, "issued_vector") + outcome_counter(&outcome, "issued_memory");
        double lanes = (double)issued * HEDDLE_SUBGROUP_SIZE * outcome_lanes_active(&outcome);
        best = fmax(best, lanes * 1e9 / (double)outcome.statistics.simulation_ns);
    }
    return best;
}

static void run_kernels(kernel_list kernels, const struct device_options *device,
                        const struct device_options *emulator)
{
    struct gpu *reference = NULL;
    FOR_EACH (kernel, kernels) {
        if (!kernel->runs)
            continue;
        progress_show(format("Running %s", kernel->name));
        if (!kernel->job) {
            measure_program(kernel, device);
            continue;
        }
        if (!reference)
            reference = gpu_open(&(struct device_options){ other_driver(REFERENCE_DRIVER) },
                                 (requirement_list){ 0 });
        kernel->outcome = run_cold(kernel->job, device);
        struct allowance allowance = DEFAULT_ALLOWANCE;
        allowance.outliers = kernel->outliers;
        kernel->comparison = compare_buffers(
            kernel->job, kernel->outcome.contents,
            execute(kernel->reference_job ? kernel->reference_job : kernel->job, reference)
                .contents,
            allowance);
        kernel->emulator_lane_rate = emulator_lane_rate(kernel->job, emulator);
    }
    if (reference)
        gpu_close(reference);
    FOR_EACH (kernel, kernels)
        FOR_EACH (other, kernels)
            if (kernel->target_kernel && !strcmp(kernel->target_kernel, other->name))
                kernel->target = other->outcome.ticks;
}

static double creation_seconds(const struct job *job, const struct device_options *device)
{
    struct gpu *gpu = gpu_open(device, job->requirements);
    double *seconds = allocate(job->pipelines.count, sizeof(double)), total = 0;
    FOR_EACH (launch, job->launches) {
        double *best = &seconds[launch->pipeline->index];
        if (*best || (launch->pipeline->graphics && !launch->draw))
            continue;
        *best = INFINITY;
        for (int i = 0; i < COMPILE_TRIES; i++) {
            struct gpu_pipeline made = gpu_pipeline_create(gpu, launch);
            *best = fmin(*best, made.creation_seconds);
            gpu_pipeline_destroy(gpu, &made);
        }
        total += *best;
    }
    gpu_close(gpu);
    return total;
}

static void time_compilation(kernel_list kernels, const struct device_options *emulator)
{
    /* RADV then compiles for a Radeon RX 6800 that need not be there, and remembers nothing. */
    setenv("RADV_FORCE_FAMILY", "navi21", true);
    setenv("RADV_DEBUG", "nocache", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    struct device_options peer = { other_driver(PEER_DRIVER) };
    struct gpu *keeps_peer_loaded = gpu_find_if_present(&peer, (requirement_list){ 0 });
    if (!keeps_peer_loaded)
        warn_at(NOWHERE, "Mesa's RADV driver is not installed, so compile times stand alone");
    FOR_EACH (kernel, kernels) {
        if (!kernel->times_compiler)
            continue;
        progress_show(format("Compiling %s", kernel->name));
        kernel->compile_seconds = creation_seconds(kernel->job, emulator);
        if (keeps_peer_loaded)
            kernel->peer_seconds = creation_seconds(kernel->job, &peer);
    }
    if (keeps_peer_loaded)
        gpu_close(keeps_peer_loaded);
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
    return ok;
}

/* Why the kernel cannot run on this device, or NULL. */
static const char *obstacle(const struct kernel *kernel, const struct gpu *gpu,
                            const struct device_options *device)
{
    bool draws = !kernel->job, samples = false;
    for (size_t i = 0; kernel->job && i < kernel->job->pipelines.count; i++) {
        const struct pipeline *pipeline = kernel->job->pipelines.items[i];
        draws |= pipeline->graphics != NULL;
        FOR_EACH (binding, pipeline->bindings)
            samples |= binding->type <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    }
    if (draws && !gpu->heddle.config.graphics)
        return "the core has no rasterizer";
    if (samples && !gpu->heddle.config.texture)
        return "the core has no texture unit";
    if (!kernel->job && gpu->heddle.clock_hz)
        return "a board shows its frames on its own screen";
    return kernel->job ? NULL : program_obstacle(kernel, device);
}

enum status command_bench(int argc, char **argv)
{
    struct bench_flags flags = { 0 };
    struct shared_flags *shared = &flags.shared;
    parse_flags(argc, argv, (struct argp){ options, parse_flag, "[KERNEL|FILE...]", help },
                FLAGS_DEVICE | FLAGS_CONFIG | FLAGS_SOURCE | FLAGS_COMPILER, shared);
    if (shared->entry_point || shared->constants.count)
        fail("--entry and --spec do not apply to benchmarks");
    struct gpu *gpu = gpu_find(&shared->device, (requirement_list){ 0 });
    if (!gpu->is_heddle)
        fail("benchmarks run on Heddle's own devices, not on %s", gpu_name(gpu));
    bool is_default =
        !strcmp(gpu->heddle.config_name, "default") && !shared->device.overrides.count;
    struct bench_report report = {
        .kernels = load_kernels(shared->files, flags.targets, &shared->source),
        .gpu = gpu,
        .has_targets = gpu->heddle.counts_cycles && (is_default || flags.targets),
        .show_counters = flags.counters,
    };
    FOR_EACH (kernel, report.kernels) {
        const char *reason =
            kernel->runs && wants(&flags, "run") ? obstacle(kernel, gpu, &shared->device) : NULL;
        if (reason && shared->files.count)
            fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run %s: %s", kernel->name, reason);
        if (reason)
            warn_at(NOWHERE, "skipping %s: %s", kernel->name, reason);
        kernel->runs &= wants(&flags, "run") && !reason;
    }

    /* First, while the process is small and has one thread. */
    if (wants(&flags, "scaling") && (flags.only || !shared->files.count))
        report.scaling = measure_scaling(&gpu->heddle.config, shared->device.debug);

    struct device_options emulator = shared->device;
    emulator.device = "emu";
    run_kernels(report.kernels, &shared->device, &emulator);
    if (wants(&flags, "compile"))
        time_compilation(report.kernels, &emulator);
    progress_clear();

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
