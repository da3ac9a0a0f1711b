/* timeline.c: the warps' slices in Chrome's JSON trace format, which Perfetto opens. A core is a
 * process there, a warp is a thread, and a cycle is a microsecond. */
#include <inttypes.h>
#include <string.h>

#include "cli/profile/profile.h"
#include "cli/support/plain_text.h"
#include "cli/support/report.h"

/* Each device has a process for its dispatches, and then one for each core. */
enum { PROCESSES_A_DEVICE = 10, THREADS_A_PROCESS = 100 };

struct trace {
    FILE *out;
    const struct profile *profile;
    const char **names;       /* of programs, by number */
    const struct row ***rows; /* by program number and pc */
};

static void add_event(const struct trace *trace, json_t *event)
{
    fputs(",\n", trace->out);
    json_dumpf(event, trace->out, JSON_COMPACT);
    json_decref(event);
}

/* Perfetto takes a thread's id to be unique among all processes. */
static int thread_id(int process, int thread)
{
    return THREADS_A_PROCESS * process + thread;
}

static void name_track(const struct trace *trace, const char *what, int process, int thread,
                       const char *name)
{
    add_event(trace, json_pack("{s:s, s:s, s:i, s:i, s:{s:s}}", "ph", "M", "name", what, "pid",
                               process, "tid", thread_id(process, thread), "args", "name", name));
}

static void name_tracks(const struct trace *trace, uint32_t device)
{
    const struct recording *recording = trace->profile->recording;
    const char *owner = recording->device_count > 1 ? format("Device %u: ", device) : "";
    int first = 1 + PROCESSES_A_DEVICE * (int)device;
    name_track(trace, "process_name", first, 0, format("%sCommands", owner));
    name_track(trace, "thread_name", first, 0, "Dispatches");
    for (int core = 0; core < (int)recording->device.config.cores; core++) {
        name_track(trace, "process_name", first + 1 + core, 0, format("%sCore %d", owner, core));
        for (int warp = 0; warp < (int)recording->device.config.warps; warp++)
            name_track(trace, "thread_name", first + 1 + core, warp, format("Warp %02d", warp));
    }
}

static void index_programs(struct trace *trace)
{
    const struct recording *recording = trace->profile->recording;
    trace->names = allocate(recording->programs.count + 1, sizeof *trace->names);
    trace->rows = allocate(recording->programs.count + 1, sizeof *trace->rows);
    trace->names[0] = "unknown program";
    FOR_EACH (program, recording->programs) {
        trace->names[(*program)->number] = program_name(*program);
        trace->rows[(*program)->number] = allocate((*program)->instructions.count, sizeof(void *));
    }
    FOR_EACH (row, trace->profile->rows)
        FOR_EACH (instruction, (*row)->instructions)
            trace->rows[(*row)->program->number][instruction_pc(*row, *instruction)] = *row;
}

/* Gives the event's name. */
static const char *describe_wait(const struct trace *trace, const struct heddle_slice *slice,
                                 json_t *arguments)
{
    static const char *const names[] = { [HEDDLE_SLICE_MEMORY] = "memory wait",
                                         [HEDDLE_SLICE_QUEUE] = "memory queue",
                                         [HEDDLE_SLICE_FETCH] = "code fetch",
                                         [HEDDLE_SLICE_BARRIER] = "barrier" };
    const struct recorded_program *program =
        program_numbered(trace->profile->recording, slice->program);
    if (!program || slice->pc >= program->instructions.count ||
        !trace->rows[slice->program][slice->pc])
        return names[slice->kind];
    const struct row *row = trace->rows[slice->program][slice->pc];
    json_object_set_new(arguments, "pc", json_integer(slice->pc));
    json_object_set_new(arguments, "instruction",
                        json_text(program->instructions.items[slice->pc].text));
    if (row->kind != ROW_LINE)
        return names[slice->kind];
    json_object_set_new(arguments, "source", json_text(plain_text(row_text(row), 100)));
    return format("%s: %s", names[slice->kind], row_place(row));
}

static void add_slice(const struct trace *trace, const struct recorded_slice *recorded)
{
    const struct heddle_slice *slice = &recorded->slice;
    const char *name = trace->names[slice->program], *category = "dispatch";
    int process = 1 + PROCESSES_A_DEVICE * (int)recorded->device;
    if (slice->kind >= HEDDLE_SLICE_END_OF_WAITS) {
        name = slice->kind == HEDDLE_SLICE_END_OF_ALL ? "The timeline is full"
                                                      : "No more waits are shown";
        add_event(trace, json_pack("{s:s, s:s, s:s, s:i, s:i, s:I}", "ph", "i", "s", "g", "name",
                                   name, "pid", process, "tid", thread_id(process, 0), "ts",
                                   (json_int_t)slice->start));
        return;
    }
    json_t *arguments = json_object();
    if (slice->kind != HEDDLE_SLICE_DISPATCH) {
        process += 1 + slice->core;
        category = slice->kind == HEDDLE_SLICE_WARP ? "warp" : "wait";
    }
    if (slice->kind == HEDDLE_SLICE_WARP)
        json_object_set_new(
            arguments, "workgroup",
            json_sprintf("%u,%u,%u", slice->group[0], slice->group[1], slice->group[2]));
    if (slice->kind < HEDDLE_SLICE_WARP)
        name = describe_wait(trace, slice, arguments);
    add_event(trace, json_pack("{s:s, s:s, s:o, s:i, s:i, s:I, s:I, s:o}", "ph", "X", "cat",
                               category, "name", json_text(name), "pid", process, "tid",
                               thread_id(process, slice->warp), "ts", (json_int_t)slice->start,
                               "dur", (json_int_t)(slice->end - slice->start), "args", arguments));
}

static void warn_of_cuts(const struct recording *recording)
{
    const char *cuts = "";
    FOR_EACH (recorded, recording->slices)
        if (recorded->slice.kind >= HEDDLE_SLICE_END_OF_WAITS)
            cuts = join(cuts,
                        format("%s up to cycle %" PRIu64,
                               recorded->slice.kind == HEDDLE_SLICE_END_OF_ALL ? "warps" : "waits",
                               recorded->slice.start));
    if (*cuts)
        warn_at(NOWHERE, "the timeline has only %s: see --timeline-cycles and --timeline-slices",
                cuts);
    if (!recording->slices.count)
        warn_at(NOWHERE, "the timeline is empty: no shader ran in its cycles");
}

void write_timeline(const struct profile *profile, const char *path)
{
    const struct recording *recording = profile->recording;
    char *text = NULL;
    size_t size = 0;
    struct trace trace = { open_memstream(&text, &size), profile };
    if (!trace.out)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    index_programs(&trace);
    /* Every other event comes after a comma. */
    fputs("{\"traceEvents\": [\n"
          "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,\"args\":{\"sort_index\":0}}",
          trace.out);
    for (uint32_t device = 0; device < recording->device_count; device++)
        name_tracks(&trace, device);
    FOR_EACH (slice, recording->slices)
        add_slice(&trace, slice);
    fputs("\n]}\n", trace.out);
    bool complete = fclose(trace.out) == 0;
    write_file(path, adopt(complete ? text : NULL, size), size);
    warn_of_cuts(recording);
}
