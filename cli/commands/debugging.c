#include "cli/commands/debugging.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/report.h"

enum {
    KEY_LINT = 0x300,
    KEY_MAX_CYCLES,
    KEY_PRINTF_BYTES,
    KEY_TRACE,
    KEY_TRACE_ONLY,
    KEY_WAVE,
    KEY_CYCLES,
};

static const struct argp_option options[] = {
    { .doc = "Debugging:", .group = 4 },
    { "lint", KEY_LINT, NULL, 0,
      "Fail on an access out of range, a read of unwritten shared memory, a barrier in divergent "
      "flow, or a descriptor index that differs between lanes with no NonUniform mark" },
    { "max-cycles", KEY_MAX_CYCLES, "N", 0,
      "Stop a dispatch or draw that runs longer, and list its warps (on emu, N counts "
      "instructions)" },
    { "printf-bytes", KEY_PRINTF_BYTES, "N", 0,
      "The room for one dispatch's or draw's printf messages (default 1048576)" },
    { "trace", KEY_TRACE, "FILE", 0,
      "Write a line for each instruction, to standard output if FILE is -; as JSON with --json, or "
      "if the name ends in .jsonl" },
    { "trace-only", KEY_TRACE_ONLY, "KEY=VALUE", 0,
      "Narrow the trace by core, warp, workgroup, subgroup, lane, pc or line, each N or "
      "FIRST:LAST, "
      "or by shader" },
    { "wave", KEY_WAVE, "FILE.fst", 0, "Write the core's signals, for GTKWave" },
    { "cycles", KEY_CYCLES, "FIRST:LAST", 0, "Of the trace and the waveform (default all)" },
    { 0 },
};

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct device_options *device = &((struct shared_flags *)state->input)->device;
    struct heddle_debugging *debugging = &device->debugging;
    switch (key) {
    case KEY_LINT: device->lint = true; break;
    case KEY_MAX_CYCLES:
        device->cycle_limit = parse_count(argument, 1, INT64_MAX, "--max-cycles", NOWHERE);
        break;
    case KEY_PRINTF_BYTES:
        debugging->printf_bytes =
            (uint32_t)parse_count(argument, 1, UINT32_MAX, "--printf-bytes", NOWHERE);
        break;
    case KEY_TRACE: debugging->trace = argument; break;
    case KEY_TRACE_ONLY:
        debugging->trace_only =
            format("%s %s", debugging->trace_only ? debugging->trace_only : "", argument);
        break;
    case KEY_WAVE: debugging->wave = argument; break;
    case KEY_CYCLES: debugging->cycles = argument; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp debugging_flags = { options, parse_flag };

/* With --json, the part of the report that has come so far. */
static json_t *heard;

static volatile sig_atomic_t was_interrupted;
static bool writes_waveform; /* which is whole only once the device is lost or closed */
static PFN_vkStopHEDDLE stop_device;
static const struct gpu *running_gpu;

static json_t *place_json(const struct heddle_place *place)
{
    return json_pack("{s:s, s:o*, s:o*}", "shader", place->name, "file",
                     place->line ? json_text(place->file) : NULL, "line",
                     place->line ? json_integer(place->line) : NULL);
}

static json_t *warp_json(const struct heddle_warp *warp)
{
    json_t *object = json_pack("{s:i, s:i, s:[i,i,i], s:i, s:I, s:b, s:i, s:o}", "core", warp->core,
                               "warp", warp->warp, "workgroup", warp->workgroup[0],
                               warp->workgroup[1], warp->workgroup[2], "subgroup", warp->subgroup,
                               "mask", (json_int_t)warp->mask, "at_barrier", warp->at_barrier, "pc",
                               warp->place.pc, "instruction", json_text(warp->place.instruction));
    json_object_update_new(object, place_json(&warp->place));
    return object;
}

static void add_to_list(const char *name, json_t *item)
{
    if (!json_object_get(heard, name))
        json_object_set_new(heard, name, json_array());
    json_array_append_new(json_object_get(heard, name), item);
}

static void hear_printf(const struct heddle_report *report)
{
    if (!heard) {
        progress_clear();
        puts(report->text);
        return;
    }
    json_t *message = place_json(report->place);
    json_object_set_new(message, "message", json_text(report->text));
    add_to_list("printf", message);
}

static struct place place_of(const struct lint_finding *found)
{
    struct place shader =
        found->pipeline ? pipeline_last_stage(found->pipeline)->shader->place : NOWHERE;
    const struct heddle_place *place = &found->finding->warp.place;
    if (!place->line)
        return shader;
    return (struct place){ *place->file ? place->file : shader.file, place->line };
}

void print_findings(const struct outcome *outcome)
{
    FOR_EACH (found, outcome->findings)
        fprintf(stderr, "%s%s\n", place_prefix(place_of(found)), found->finding->text);
}

static json_t *finding_json(const struct lint_finding *found)
{
    /* With what its position is called, if it has a size too. */
    static const char *const kinds[][2] = {
        [HEDDLE_LINT_NON_UNIFORM] = { "non_uniform" },
        [HEDDLE_LINT_DESCRIPTOR] = { "descriptor", "index" },
        [HEDDLE_LINT_BUFFER] = { "buffer", "offset" },
        [HEDDLE_LINT_ARRAY] = { "array", "index" },
        [HEDDLE_LINT_IMAGE] = { "image", "index" },
        [HEDDLE_LINT_MEMORY] = { "memory", "offset" },
        [HEDDLE_LINT_UNWRITTEN] = { "unwritten", "offset" },
        [HEDDLE_LINT_BARRIER] = { "barrier" },
    };
    const struct heddle_lint_finding *finding = found->finding;
    const char *const *kind = kinds[finding->kind];
    json_t *entry = message_json(place_of(found), finding->text);
    json_object_update_new(entry, json_pack("{s:s, s:o, s:i}", "kind", kind[0], "warp",
                                            warp_json(&finding->warp), "lane", finding->lane));
    if (finding->has_binding)
        json_object_update_new(entry, json_pack("{s:I, s:I}", "set", (json_int_t)finding->set,
                                                "binding", (json_int_t)finding->binding));
    if (kind[1])
        json_object_update_new(entry,
                               json_pack("{s:I, s:I}", kind[1], (json_int_t)finding->position,
                                         "size", (json_int_t)finding->size));
    return entry;
}

/* The command is about to fail, and a finding may tell why the shader hung. */
static void show_last_findings(void)
{
    struct outcome outcome = { 0 };
    for (const struct heddle_lint_finding *finding; (finding = gpu_take_finding(running_gpu));)
        APPEND(outcome.findings, (struct lint_finding){ NULL, finding });
    progress_clear();
    fflush(stdout);
    print_findings(&outcome);
    FOR_EACH (found, outcome.findings)
        if (heard)
            add_to_list("lint", finding_json(found));
}

/* The handler has reset itself, so the command ends as if it had never had one. */
static void end_if_interrupted(const char *last_words)
{
    if (!was_interrupted)
        return;
    progress_clear();
    fflush(stdout);
    if (last_words)
        fprintf(stderr, "heddle: %s\n", last_words);
    raise(SIGINT);
}

static bool hear(const struct heddle_report *report)
{
    if (report->kind == HEDDLE_REPORT_PRINTF) {
        hear_printf(report);
        return true;
    }
    if (heard && report->kind == HEDDLE_REPORT_PRINTF_DROPPED) {
        json_int_t earlier = json_integer_value(json_object_get(heard, "printf_dropped"));
        json_object_set_new(heard, "printf_dropped", json_integer(earlier + report->count));
    }
    for (uint32_t i = 0; heard && report->warps && i < report->count; i++)
        add_to_list("warps", warp_json(&report->warps[i]));
    if (report->kind == HEDDLE_REPORT_DEVICE_LOST && running_gpu) {
        show_last_findings();
        end_if_interrupted(report->text);
    }
    return false;
}

static void check_file(const char *path, const struct job *job)
{
    static const char *const inputs[] = { ".amber",  ".comp", ".vert", ".tesc", ".tese",
                                          ".geom",   ".frag", ".glsl", ".hlsl", ".spv",
                                          ".spvasm", ".hasm", ".hbin", ".npy",  ".png" };
    if (!path)
        return;
    /* As in `run --trace a.vert a.frag`. */
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (has_extension(path, inputs[i]))
            fail("%s is named like an input: --trace and --wave take the file to write", path);
    check_output_path(path, job->path);
    FOR_EACH (input, job->inputs)
        check_output_path(path, *input);
}

void debugging_prepare(struct shared_flags *flags, const struct job *job)
{
    struct heddle_debugging *debugging = &flags->device.debugging;
    bool traces = debugging->trace || getenv("HEDDLE_TRACE");
    if (debugging->trace_only && !traces)
        fail("--trace-only narrows a --trace");
    if (debugging->cycles && !traces && !debugging->wave && !getenv("HEDDLE_WAVE"))
        fail("--cycles narrows a --trace or a --wave; to stop a run, use --max-cycles");
    if (flags->json && debugging->trace && !strcmp(debugging->trace, "-"))
        fail("with --json, --trace needs a file: standard output takes the report");
    check_file(debugging->trace, job);
    check_file(debugging->wave, job);

    debugging->trace_as_json = flags->json;
    flags->device.hear = hear;
    if (flags->json) {
        heard = json_object();
        failure_also_print(heard);
    }
}

static void on_interrupt(int signal_number)
{
    was_interrupted = true;
    if (running_gpu && !stop_device(running_gpu->device) && !writes_waveform)
        raise(signal_number);
}

/* A core clears its caches after reset, and images are uploaded, so shaders do not start at 0. */
static const char *span_text(const struct outcome *outcome, const struct gpu *gpu)
{
    return format("%s %" PRIu64 ":%" PRIu64, gpu_tick_unit(gpu), outcome->first_tick,
                  outcome->last_tick);
}

struct outcome debugging_execute(const struct job *job, const struct gpu *gpu,
                                 const struct shared_flags *flags)
{
    if (!gpu->is_heddle)
        return execute(job, gpu);
    running_gpu = gpu;
    writes_waveform = flags->device.debugging.wave || getenv("HEDDLE_WAVE");
    stop_device = (PFN_vkStopHEDDLE)vkGetDeviceProcAddr(gpu->device, "vkStopHEDDLE");
    struct sigaction before,
        action = { .sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART };
    sigaction(SIGINT, NULL, &before);
    if (before.sa_handler == SIG_DFL)
        sigaction(SIGINT, &action, NULL);
    struct outcome outcome = execute(job, gpu);
    if (!writes_waveform) {
        sigaction(SIGINT, &before, NULL);
        end_if_interrupted(NULL);
    }

    const char *cycles = flags->device.debugging.cycles;
    const char *last = cycles ? strchr(cycles, ':') : NULL;
    if (last && (strtoull(cycles, NULL, 10) >= outcome.last_tick ||
                 (last[1] && strtoull(last + 1, NULL, 10) < outcome.first_tick)))
        warn_at(NOWHERE, "--cycles %s misses the shaders, which ran in %s", cycles,
                span_text(&outcome, gpu));
    return outcome;
}

void debugging_close(struct gpu *gpu)
{
    running_gpu = NULL;
    gpu_close(gpu);
    end_if_interrupted(NULL);
}

void print_debugging_files(const struct shared_flags *flags, const struct outcome *outcome,
                           const struct gpu *gpu)
{
    const char *paths[] = { flags->device.debugging.trace, flags->device.debugging.wave };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && strcmp(paths[i], "-") != 0)
            printf("Wrote %s; the shaders ran in %s\n", paths[i], span_text(outcome, gpu));
}

void debugging_add_json(json_t *report, const struct shared_flags *flags,
                        const struct outcome *outcome)
{
    json_object_update(report, heard);
    if (flags->device.debugging.trace || flags->device.debugging.wave)
        json_object_set_new(
            report, "span",
            json_pack("[I,I]", (json_int_t)outcome->first_tick, (json_int_t)outcome->last_tick));
    if (!flags->device.lint)
        return;
    json_t *findings = json_array();
    FOR_EACH (found, outcome->findings)
        json_array_append_new(findings, finding_json(found));
    json_object_set_new(report, "lint", findings);
}
