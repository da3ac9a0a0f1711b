/* measure.c: the work of one task. */
#include <stdlib.h>
#include <string.h>

#include "cli/recording/recording.h"
#include "cli/support/report.h"
#include "cli/sweep/runners.h"

static json_t *verdict_json(const char *checked_by, const char *wrong)
{
    return json_pack("{s:s, s:o*, s:s}", "status", wrong ? "wrong" : "ok", "cause",
                     wrong ? json_text(wrong) : NULL, "checked_by", checked_by);
}

static json_t *comparison_verdict(const struct comparison *comparison, const char *reference)
{
    return verdict_json(reference, comparison->wrong ? format("%s values differ from %s's; %s",
                                                              with_commas(comparison->wrong),
                                                              reference, comparison->first_wrong)
                                                     : NULL);
}

static bool has_machine_code(const struct job *job)
{
    for (size_t i = 0; i < job->pipelines.count; i++)
        FOR_EACH_STAGE (stage, job->pipelines.items[i])
            if (shader_is_machine_code(stage->shader))
                return true;
    return false;
}

/* A script that says what is right is taken at its word. */
static json_t *judge(const struct kernel *kernel, const struct outcome *outcome,
                     const struct point *point, struct allowance allowance)
{
    const struct failed_expectation *failure = outcome->failures.items;
    if (outcome->expectations)
        return verdict_json("EXPECT",
                            failure ? format("%sEXPECT failed: %s",
                                             place_prefix(failure->command->place), failure->text)
                                    : NULL);
    struct device_options other = { other_driver(REFERENCE_DRIVER) };
    bool needs_heddle = has_machine_code(kernel->job);
    if (needs_heddle) {
        other = point->device;
        other.device = "emu";
    }
    const struct job *job = kernel->reference_job ? kernel->reference_job : kernel->job;
    struct outcome reference = execute(job, gpu_open(&other, job->requirements));
    struct comparison comparison =
        compare_buffers(kernel->job, outcome->contents, reference.contents, allowance);
    return comparison_verdict(&comparison, needs_heddle ? "emu" : "lavapipe");
}

static uint64_t instructions_of(const struct recording *recording, uint32_t program)
{
    return program ? program_numbered(recording, program)->facts.instruction_count : 0;
}

static json_t *launch_json(const struct recording *recording, const struct recorded_work *work)
{
    uint64_t size = 0;
    for (size_t i = 0; i < COUNT_OF(work->work.programs); i++)
        size += instructions_of(recording, work->work.programs[i]);
    return json_pack("{s:s, s:o, s:I, s:I, s:I}", "kind", work_kind(work), "name",
                     json_text(work_name(recording, work)), "runs",
                     (json_int_t)work->run_ticks.count, "cycles", (json_int_t)work->ticks,
                     "instructions", (json_int_t)size);
}

/* Adds to the verdict, and gives it back. */
static json_t *add_figures(json_t *verdict, const struct recording *recording)
{
    json_t *launches = json_array(), *counters = json_object();
    uint64_t instructions = 0;
    for (size_t i = 0; i < recording->works.count; i++)
        json_array_append_new(launches, launch_json(recording, recording->works.items[i]));
    for (size_t i = 0; i < recording->programs.count; i++) {
        const struct heddle_program_record *program = &recording->programs.items[i]->facts;
        instructions += program->pipeline ? program->instruction_count : 0;
    }
    for (uint32_t i = 0; i < recording->device.counter_count; i++)
        json_object_set_new(counters, recording->device.counters[i].name,
                            json_integer((json_int_t)recording->total.counters[i]));
    json_object_update_new(verdict,
                           json_pack("{s:I, s:I, s:o, s:o}", "cycles", (json_int_t)recording->ticks,
                                     "instructions", (json_int_t)instructions, "counters", counters,
                                     "launches", launches));
    return verdict;
}

static json_t *measure_job(const struct kernel *kernel, const struct point *point,
                           struct allowance allowance)
{
    struct gpu *gpu = gpu_open(&point->device, kernel->job->requirements);
    FILE *records = record_file_create((struct record_request){ HEDDLE_GRAIN_SUBMIT });
    record_gpu(gpu, records);
    struct outcome outcome = execute(kernel->job, gpu);
    gpu_close(gpu);
    allowance.outliers = kernel->outliers;
    return add_figures(judge(kernel, &outcome, point, allowance),
                       record_file_read(records, &outcome));
}

static json_t *measure_command(string_list command, const struct point *point)
{
    const struct recording *recording =
        record_command(command, &point->device, (struct record_request){ HEDDLE_GRAIN_PASS }, true);
    if (recording->exit_status)
        fail("%s ended with status %d", command.items[0], recording->exit_status);
    if (!recording->works.count)
        fail("%s ran no dispatch or draw on Heddle", command.items[0]);
    if (config_digest(&recording->device.config, false) != config_digest(&point->config, false))
        fail("%s chose a config of its own", command.items[0]);
    return add_figures(verdict_json("exit status", NULL), recording);
}

/* A kernel that is a program with a window gives the cycles of one frame. */
static json_t *measure_frames(struct kernel kernel, const struct point *point)
{
    const char *overrides = "";
    FOR_EACH (override, point->device.overrides)
        overrides = join(overrides, *override);
    setenv("HEDDLE_SET", overrides, true);
    struct device_options device = { point->device.device, point->device.config };
    const char *obstacle =
        kernel_obstacle(&kernel, gpu_find(&device, (requirement_list){ 0 }), &device);
    if (obstacle)
        fail("%s", obstacle);
    measure_program(&kernel, &device);
    json_t *result = comparison_verdict(&kernel.comparison, "lavapipe");
    json_object_update_new(result,
                           json_pack("{s:I, s:o}", "cycles", (json_int_t)kernel.outcome.ticks,
                                     "counters", counters_json(&kernel.outcome)));
    return result;
}

static json_t *measure_run(const struct task *task, const struct sweep_flags *flags)
{
    const struct workload *workload = task->workload;
    if (workload->is_command)
        return measure_command(flags->command, task->point);
    return workload->kernel.job ? measure_job(&workload->kernel, task->point, flags->allowance)
                                : measure_frames(workload->kernel, task->point);
}

/* Of a report of `heddle synth`, what does not depend on the cache. */
static json_t *synthesis_figures(json_t *report)
{
    static const char *const dropped[] = { "ok", "cached", "bitstream", "error", "lanes" };
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        json_object_del(report, dropped[i]);
    json_t *figures = json_pack("{s:s}", "status", "ok");
    json_object_update_new(figures, report);
    return figures;
}

static json_t *measure_area(const struct point *point)
{
    struct heddle_synth_report report;
    struct heddle_job *job = new_job();
    require(heddle_synth_area(&point->config, &report, job), job);
    return synthesis_figures(synth_json(&point->config, &report));
}

/* With the board's own seed. A clock that is missed is still a figure. */
static json_t *measure_clock(const struct heddle_board *board)
{
    struct heddle_bitstream_report *report = NEW(struct heddle_bitstream_report);
    struct heddle_job *job = new_job();
    require(heddle_synth_bitstream(board, 1, report, job), job);
    json_t *figures = synthesis_figures(bitstream_json(board, report));
    json_object_del(figures, "units");
    return figures;
}

static json_t *measure(const struct task *task, const struct sweep_flags *flags)
{
    switch (task->kind) {
    case TASK_RUN: return measure_run(task, flags);
    case TASK_AREA: return measure_area(task->point);
    case TASK_ROUTE: return measure_clock(point_board(task->point, flags));
    case TASK_MODEL: gpu_open(&task->point->device, (requirement_list){ 0 }); break;
    }
    return json_pack("{s:s}", "status", "ok");
}

/* Figures must never be kept under the key of inputs that they did not come from. */
static void check_inputs(const struct task *task, const struct task_order *order,
                         const struct sweep_flags *flags)
{
    if (task->point->refusal ||
        strcmp(digest_text(task_inputs(task, flags, heddle_digest())), order->inputs) != 0)
        fail("the workload, the config, the RTL or Heddle itself changed during the sweep");
}

json_t *measure_task(const struct task_order *order, const struct sweep_flags *flags)
{
    struct space space = space_create(flags);
    struct point point = space_point(&space, order->point_index, flags);
    struct workload workload = { 0 };
    if (order->kind == TASK_RUN)
        workload = workload_load(flags, order->origin);
    struct task task = { order->kind, order->point_index, &point, &workload };
    check_inputs(&task, order, flags);
    json_t *result = measure(&task, flags);
    point = space_point(&space, order->point_index, flags);
    if (workload.is_command) /* which reads its files as it goes */
        workload = workload_load(flags, order->origin);
    check_inputs(&task, order, flags);
    return result;
}
