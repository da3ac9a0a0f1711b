/* measure.c: running kernels and checking their results, and timing their compilation. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/bench/bench.h"
#include "cli/support/report.h"
#include "cli/vulkan/pipeline.h"

#define PEER_DRIVER "radv"

/* Host timings keep the best of several tries, which is the one least disturbed. */
enum { EMULATOR_TRIES = 3, COMPILE_TRIES = 15 };

const char *kernel_obstacle(const struct kernel *kernel, const struct gpu *gpu,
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

/* A new device has nothing in any cache. */
static struct outcome run_cold(const struct job *job, const struct device_options *device,
                               double *seconds)
{
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    struct gpu *gpu = gpu_open(device, job->requirements);
    struct outcome outcome = execute(job, gpu);
    gpu_close(gpu);
    *seconds = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
    return outcome;
}

static struct device_options on_emulator(struct device_options device)
{
    device.device = "emu";
    return device;
}

/* The reference's contents are NULL for a program, which is compared as it runs. */
static void run_kernel(struct kernel *kernel, const struct device_options *device,
                       char *const *reference)
{
    if (!kernel->job) {
        measure_program(kernel, device);
        return;
    }
    struct allowance allowance = DEFAULT_ALLOWANCE;
    allowance.outliers = kernel->outliers;
    kernel->outcome = run_cold(kernel->job, device, &kernel->run_seconds);
    kernel->comparison =
        compare_buffers(kernel->job, kernel->outcome.contents, reference, allowance);
}

/* A wrong result on the other device makes the kernel wrong too. */
static struct outcome run_elsewhere(struct kernel *kernel, const struct device_options *device,
                                    const char *name, char *const *reference)
{
    struct kernel copy = *kernel;
    run_kernel(&copy, device, reference);
    if (copy.comparison.wrong && !kernel->comparison.wrong) {
        kernel->comparison = copy.comparison;
        kernel->comparison.first_wrong = format("on %s, %s", name, copy.comparison.first_wrong);
    }
    return copy.outcome;
}

static void run_on_board_memory(struct kernel *kernel, struct device_options device,
                                char *const *reference)
{
    device.config = BENCH_BOARD;
    kernel->board_cycles = run_elsewhere(kernel, &device, BENCH_BOARD, reference).ticks;
}

/* Scalar instructions are left out; memory ones count with the vector ones' share of lanes. */
static void time_emulator(struct kernel *kernel, struct device_options device,
                          char *const *reference)
{
    device = on_emulator(device);
    for (int i = 0; i < EMULATOR_TRIES; i++) {
        struct outcome outcome = run_elsewhere(kernel, &device, device.device, reference);
        uint64_t issued =
            outcome_counter(&outcome, "issued_vector") + outcome_counter(&outcome, "issued_memory");
        double lanes = (double)issued * outcome.subgroup_size * outcome_lanes_active(&outcome);
        kernel->emulator_lane_rate = fmax(kernel->emulator_lane_rate,
                                          lanes * 1e9 / (double)outcome.statistics.simulation_ns);
    }
}

void run_kernels(const struct bench_report *report, const struct device_options *device,
                 bool on_board_too)
{
    struct gpu *reference = NULL;
    FOR_EACH (kernel, report->kernels) {
        if (!kernel->runs)
            continue;
        progress_show(format("Running %s", kernel->name));
        const struct job *job = kernel->reference_job ? kernel->reference_job : kernel->job;
        if (job && !reference)
            reference = gpu_open(&(struct device_options){ other_driver(REFERENCE_DRIVER) },
                                 (requirement_list){ 0 });
        char *const *expected = job ? execute(job, reference).contents : NULL;
        run_kernel(kernel, device, expected);
        kernel->outcome.subgroup_size = report->gpu->heddle.config.subgroup_size;
        if (on_board_too)
            run_on_board_memory(kernel, *device, expected);
        if (job && kernel->times_compiler)
            time_emulator(kernel, *device, expected);
    }
    if (reference)
        gpu_close(reference);
    FOR_EACH (kernel, report->kernels) {
        const struct kernel *rival =
            kernel->target_kernel ? find_kernel(report->kernels, kernel->target_kernel) : NULL;
        if (rival)
            kernel->target = rival->outcome.ticks;
    }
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

void time_compilation(kernel_list kernels, const struct device_options *device)
{
    /* RADV then compiles for a Radeon RX 6800 that need not be there, and remembers nothing. */
    setenv("RADV_FORCE_FAMILY", "navi21", true);
    setenv("RADV_DEBUG", "nocache", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    struct device_options emulator = on_emulator(*device), peer = { other_driver(PEER_DRIVER) };
    struct gpu *keeps_peer_loaded = gpu_find_if_present(&peer, (requirement_list){ 0 });
    if (!keeps_peer_loaded)
        warn_at(NOWHERE, "Mesa's RADV driver is not installed, so compile times stand alone");
    FOR_EACH (kernel, kernels) {
        if (!kernel->times_compiler)
            continue;
        progress_show(format("Compiling %s", kernel->name));
        kernel->compile_seconds = creation_seconds(kernel->job, &emulator);
        if (keeps_peer_loaded)
            kernel->peer_seconds = creation_seconds(kernel->job, &peer);
    }
    if (keeps_peer_loaded)
        gpu_close(keeps_peer_loaded);
}
