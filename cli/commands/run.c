/* run.c: `heddle run`. */
#include "cli/commands/run.h"

#include <string.h>

#include "cli/amber/amber.h"
#include "cli/commands/debugging.h"
#include "cli/commands/outputs.h"
#include "cli/job/bare_images.h"
#include "cli/job/image.h"
#include "cli/shader/tools.h"
#include "cli/support/report.h"

enum { MAX_FAILURES_SHOWN = 10 };

struct run {
    struct run_flags flags;
    struct run_watcher *watcher; /* may be NULL */
    const struct job *job;
    const struct bare_job *bare; /* NULL for a script */
    LIST(struct output) outputs;
    LIST(struct view) printed;

    struct gpu *gpu, *reference_gpu;
    struct outcome outcome;
    struct comparison comparison;
};

static struct stage load_stage(const struct run_flags *flags, const char *path,
                               struct bytes contents)
{
    struct shader *shader = shader_from_file(path, contents);
    if (flags->reference && shader_is_machine_code(shader))
        fail_at(shader->place,
                "--compare needs a shader that another driver can run, not machine code");
    shader->cube_channels = cube_channels(&flags->inputs);
    struct stage stage = stage_from_shader(shader, flags->shared.entry_point, (string_list){ 0 },
                                           &flags->shared.source);
    bool computes = stage.reflection->entry_point.stage == HEDDLE_STAGE_COMPUTE;
    const char *misplaced = computes ? flags->drawing_flag : flags->compute_flag;
    if (misplaced)
        fail_at(shader->place, "--%s is %s a compute shader", misplaced,
                computes ? "not for" : "only for");
    return stage;
}

static void load_job(struct run *run)
{
    const struct run_flags *flags = &run->flags;
    string_list files = flags->shared.files;
    stage_list stages = { 0 };
    if (!files.count)
        only_file(&flags->shared);
    FOR_EACH (path, files) {
        struct bytes contents = read_source_file(*path);
        if (has_extension(*path, ".obj") || has_extension(*path, ".png"))
            fail_at(IN_FILE(*path), "this is not a shader: give it with --mesh, --image or -o");
        if (!is_amber_script(*path, contents)) {
            APPEND(stages, load_stage(flags, *path, contents));
            continue;
        }
        if (flags->bare_flag)
            fail_at(IN_FILE(*path), "a script gives its own inputs: --%s is for a bare shader",
                    flags->bare_flag);
        run->job = amber_load(only_file(&flags->shared), contents, flags->shared.source);
        return;
    }
    stages_set_constants(stages.items, stages.count, flags->shared.constants);
    run->bare = bare_job_create(stages, &flags->inputs);
    run->job = &run->bare->job;
}

static struct view find_view(const struct run *run, const char *name)
{
    if (run->bare)
        return bare_job_view(run->bare, name);
    const struct buffer *buffer = job_find_buffer(run->job, name);
    if (!buffer)
        fail_at(IN_FILE(run->job->path), "there is no buffer '%s'", name);
    return whole_view(buffer);
}

/* The number goes in place of a %d or %04d, or else before the extension. */
static const char *frame_path(const char *path, size_t frame, size_t count)
{
    regmatch_t parts[2];
    if (find_pattern("%0?([0-9]?)d", path, 2, parts))
        return format("%.*s%0*zu%s", (int)parts[0].rm_so, path,
                      parts[1].rm_so < parts[1].rm_eo ? path[parts[1].rm_so] - '0' : 0, frame,
                      path + parts[0].rm_eo);
    const char *extension = strrchr(path, '.');
    if (!extension || strchr(extension, '/'))
        extension = "";
    return count == 1 ? path
                      : format("%.*s_%04zu%s", (int)(strlen(path) - strlen(extension)), path, frame,
                               extension);
}

static void add_output(struct run *run, struct output output)
{
    if (!strcmp(output.path, "-"))
        fail("--save and -o need a file: standard output takes the report (see --print)");
    FOR_EACH (earlier, run->outputs)
        if (!strcmp(earlier->path, output.path))
            fail("two buffers would be saved as %s", output.path);
    output_check(&output, run->job->path);
    APPEND(run->outputs, output);
}

static void plan_outputs(struct run *run)
{
    const struct job *job = run->job;
    const char *picture_path = run->flags.picture_path;
    bool by_default = job->always_saves && !picture_path && !run->watcher;
    FOR_EACH (save, run->flags.inputs.saves) {
        const char *name, *path = split_assignment(*save, "--save", &name);
        struct view view = find_view(run, name);
        add_output(run, (struct output){ view, path });
        by_default =
            by_default && (job->pictures.count > 1 || view.buffer != job->pictures.items[0]);
    }
    if (picture_path && !job->pictures.count)
        fail("-o saves a picture, but nothing draws one or writes an image: use --save");
    if (by_default)
        picture_path = format("%s.png", stem_of(job->path));
    for (size_t i = 0; picture_path && i < job->pictures.count; i++) {
        const char *path = by_default && job->pictures.count == 1
                               ? picture_path
                               : frame_path(picture_path, i, job->pictures.count);
        FOR_EACH (input, job->inputs)
            check_output_path(path, *input);
        add_output(run, (struct output){ whole_view(job->pictures.items[i]), path });
    }
    FOR_EACH (name, run->flags.prints)
        APPEND(run->printed, find_view(run, *name));
}

/* An image comes with its top row first. */
static const char *contents_of(const struct run *run, const struct view *view)
{
    const struct buffer *buffer = view->buffer;
    const char *contents = run->outcome.contents[buffer->index];
    if (buffer->image && buffer->image->bottom_up)
        return picture_upside_down(image_picture(buffer, contents)).pixels;
    return contents;
}

static const char *time_text(const struct gpu *gpu, uint64_t ticks)
{
    if (gpu->is_heddle)
        return format("%s %s", with_commas(ticks), gpu_tick_unit(gpu));
    return format("%.3f ms", (double)ticks * gpu->properties.limits.timestampPeriod * 1e-6);
}

static void set_time(json_t *object, const struct gpu *gpu, uint64_t ticks)
{
    if (gpu->is_heddle)
        json_object_set_new(object, gpu_tick_unit(gpu), json_integer((json_int_t)ticks));
    else
        json_object_set_new(
            object, "seconds",
            json_real((double)ticks * gpu->properties.limits.timestampPeriod * 1e-9));
}

static void print_comparison(const struct run *run)
{
    const struct comparison *result = &run->comparison;
    printf("%s %s", result->wrong ? "Differs from" : "Matches", gpu_name(run->reference_gpu));
    if (result->integers)
        printf("; %s integers compared exactly", with_commas(result->integers));
    if (result->floats)
        printf("; %s floats, tolerance %g, worst error %.2g%s", with_commas(result->floats),
               run->flags.allowance.floats, result->worst_error,
               result->worst_at ? format(" at %s", result->worst_at) : "");
    if (result->pixels)
        printf("; %s pixels, %s of them past the tolerance of %.3g/255, worst error %.3g/255",
               with_commas(result->pixels), with_commas(result->outliers),
               255 * run->flags.allowance.channels, 255 * result->worst_channel_error);
    putchar('\n');
}

static void print_times(const struct run *run)
{
    const struct job *job = run->job;
    const struct outcome *outcome = &run->outcome;
    for (size_t i = 0; job->launches.count > 1 && i < job->launches.count; i++) {
        const struct launch *launch = &job->launches.items[i];
        const struct launch_record *record = &outcome->launches[i];
        printf("%s (line %u): %s%s\n", launch->pipeline->name, launch->place.line,
               time_text(run->gpu, record->ticks),
               record->runs > 1 ? format(" in %s runs", with_commas(record->runs)) : "");
    }
    printf("%s on %s", time_text(run->gpu, outcome->ticks), gpu_name(run->gpu));
    if (outcome_lanes_active(outcome))
        printf(", %.0f%% of lanes active", 100 * outcome_lanes_active(outcome));
    putchar('\n');
}

static void print_report(const struct run *run)
{
    const struct job *job = run->job;
    const struct outcome *outcome = &run->outcome;
    FOR_EACH (view, run->printed)
        print_values(view, contents_of(run, view));
    if (run->watcher)
        run->watcher->report(run->watcher, outcome);
    else
        print_times(run);
    if (run->flags.counters)
        print_counters(outcome, run->gpu);
    if (outcome->expectations)
        printf("%s of %s expectations hold\n",
               with_commas(outcome->expectations - outcome->failures.count),
               with_commas(outcome->expectations));
    if (run->reference_gpu)
        print_comparison(run);
    if (run->flags.shared.device.lint && !outcome->findings.count)
        puts("Lint found nothing");
    print_debugging_files(&run->flags.shared, outcome, run->gpu);
    size_t frames = job->pictures.count > 1 ? job->pictures.count : 0; /* which come last */
    for (size_t i = 0; i + frames < run->outputs.count; i++)
        printf("Wrote %s\n", run->outputs.items[i].path);
    if (frames && frames <= run->outputs.count)
        printf("Wrote %s to %s\n", run->outputs.items[run->outputs.count - frames].path,
               run->outputs.items[run->outputs.count - 1].path);
}

static json_t *comparison_json(const struct run *run)
{
    const struct comparison *result = &run->comparison;
    const struct heddle_type *real = scalar_type(HEDDLE_TYPE_FLOAT, 8);
    return json_pack("{s:I, s:I, s:o, s:o, s:I, s:I, s:I, s:f, s:o, s:o?, s:o?}", "pixels",
                     (json_int_t)result->pixels, "outliers", (json_int_t)result->outliers,
                     "worst_channel_error", scalar_json(real, result->worst_channel_error),
                     "reference", json_text(gpu_name(run->reference_gpu)), "integers",
                     (json_int_t)result->integers, "floats", (json_int_t)result->floats, "wrong",
                     (json_int_t)result->wrong, "tolerance", run->flags.allowance.floats,
                     "worst_error", scalar_json(real, result->worst_error), "worst_at",
                     result->worst_at ? json_text(result->worst_at) : NULL, "first_wrong",
                     result->first_wrong ? json_text(result->first_wrong) : NULL);
}

static json_t *report_json(const struct run *run, bool ok)
{
    const struct outcome *outcome = &run->outcome;
    json_t *dispatches = json_array(), *failures = json_array(), *saved = json_array();
    json_t *buffers = json_object();
    for (size_t i = 0; i < run->job->launches.count; i++) {
        const struct launch *launch = &run->job->launches.items[i];
        json_t *entry = json_pack("{s:o, s:I}", "pipeline", json_text(launch->pipeline->name),
                                  "runs", (json_int_t)outcome->launches[i].runs);
        if (launch->pipeline->graphics)
            json_object_set_new(entry, "vertices",
                                json_integer(launch->draw ? launch->draw->count : 0));
        else
            json_object_set_new(entry, "groups",
                                json_pack("[I,I,I]", (json_int_t)launch->groups[0],
                                          (json_int_t)launch->groups[1],
                                          (json_int_t)launch->groups[2]));
        set_time(entry, run->gpu, outcome->launches[i].ticks);
        json_array_append_new(dispatches, entry);
    }
    FOR_EACH (failure, outcome->failures)
        json_array_append_new(failures, message_json(failure->command->place, failure->text));
    FOR_EACH (output, run->outputs)
        json_array_append_new(saved, json_text(output->path));
    FOR_EACH (view, run->printed)
        json_object_set_new(buffers, view->name, values_json(view, contents_of(run, view)));

    json_t *report = json_pack("{s:b, s:o}", "ok", ok, "device", json_text(gpu_name(run->gpu)));
    set_time(report, run->gpu, outcome->ticks);
    json_object_update_new(
        report, json_pack("{s:o, s:o*, s:I, s:o, s:o*, s:o, s:o}", "dispatches", dispatches,
                          "counters", run->gpu->is_heddle ? counters_json(outcome) : NULL,
                          "expectations", (json_int_t)outcome->expectations, "failures", failures,
                          "comparison", run->reference_gpu ? comparison_json(run) : NULL, "saved",
                          saved, "buffers", buffers));
    debugging_add_json(report, &run->flags.shared, outcome);
    if (!run->watcher)
        return report;
    json_t *watched = run->watcher->report(run->watcher, outcome);
    json_object_update_new(watched, json_pack("{s:b, s:o}", "ok", ok, "run", report));
    return watched;
}

static void print_problems(const struct run *run)
{
    const struct outcome *outcome = &run->outcome;
    struct place file = IN_FILE(run->job->path);
    fflush(stdout);
    for (size_t i = 0; i < outcome->failures.count && i < MAX_FAILURES_SHOWN; i++)
        fprintf(stderr, "%sEXPECT failed: %s\n",
                place_prefix(outcome->failures.items[i].command->place),
                outcome->failures.items[i].text);
    if (run->comparison.wrong)
        fprintf(stderr, "%s%s value%s: %s\n", place_prefix(file),
                with_commas(run->comparison.wrong),
                run->comparison.wrong == 1 ? " differs" : "s differ, the first",
                run->comparison.first_wrong);
    print_findings(outcome);
    if (outcome_counter(outcome, "out_of_bounds") && !run->job->overhangs &&
        !outcome->findings.count)
        warn_at(file, "some accesses were out of bounds, so they read zero or wrote nothing: is a "
                      "buffer or an image too small for the dispatch? --lint tells where");
}

enum status run_watched(const struct run_flags *flags, struct run_watcher *watcher)
{
    struct run run = { *flags, watcher };
    struct shared_flags *shared = &run.flags.shared;
    load_job(&run);
    plan_outputs(&run);
    debugging_prepare(shared, run.job);

    const struct job *job = run.job;
    if (run.flags.reference)
        run.reference_gpu = gpu_open(&(struct device_options){ other_driver(run.flags.reference) },
                                     job->requirements);
    run.gpu = gpu_open(&shared->device, job->requirements);
    if (watcher)
        watcher->opened(watcher, run.gpu);
    run.outcome = debugging_execute(job, run.gpu, shared);
    if (run.reference_gpu)
        run.comparison =
            compare_buffers(job, run.outcome.contents, execute(job, run.reference_gpu).contents,
                            run.flags.allowance);
    FOR_EACH (output, run.outputs)
        output_save(output, contents_of(&run, &output->view));

    bool ok = !run.outcome.failures.count && !run.comparison.wrong && !run.outcome.findings.count;
    if (shared->json)
        print_json(report_json(&run, ok));
    else
        print_report(&run);
    print_problems(&run);
    if (run.reference_gpu)
        gpu_close(run.reference_gpu);
    debugging_close(run.gpu);
    return ok ? STATUS_OK : STATUS_WRONG_RESULT;
}

enum status command_run(int argc, char **argv)
{
    struct run_flags flags;
    parse_run_flags(argc, argv, &flags);
    return run_watched(&flags, NULL);
}
