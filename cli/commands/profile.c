/* profile.c: `heddle profile`. */
#include <signal.h>
#include <string.h>

#include "cli/commands/run.h"
#include "cli/profile/profile.h"
#include "cli/support/report.h"

enum {
    KEY_HTML = FIRST_OWN_KEY + 0x100,
    KEY_TOP,
    KEY_INSTRUCTIONS,
    KEY_TIMELINE,
    KEY_TIMELINE_CYCLES,
    KEY_TIMELINE_SLICES,
    KEY_BATCHED,
};

enum { DEFAULT_TOP = 15, DEFAULT_SLICES = 200000, LEAST_SLICES = 100, MOST_SLICES = 5000000 };

struct profile_command {
    struct run_flags run; /* first, as the parsers of its flags expect */
    struct run_watcher watcher;
    string_list command; /* after `--` */
    const char *page_path, *timeline_path;
    const char *timeline_flag; /* the last that needs --timeline */
    struct heddle_timeline_window timeline;
    size_t top;
    bool lists_instructions, batched;
    FILE *records;
};

static const struct argp_option options[] = {
    { .doc = "Profile:", .group = 9 },
    { "html", KEY_HTML, "FILE", 0, "Also write a page with charts and the annotated source" },
    { "top", KEY_TOP, "N", 0, "Rows to print in each table (default 15; 0 for all)" },
    { "instructions", KEY_INSTRUCTIONS, NULL, 0, "Print each line's instructions under it" },
    { "timeline", KEY_TIMELINE, "FILE", 0,
      "Write each warp's life and waits as JSON for ui.perfetto.dev" },
    { "timeline-cycles", KEY_TIMELINE_CYCLES, "FIRST:LAST", 0, "Keep only those cycles in it" },
    { "timeline-slices", KEY_TIMELINE_SLICES, "N", 0, "The most that it holds (default 200000)" },
    { "batched", KEY_BATCHED, NULL, 0,
      "Leave a COMMAND's draws together, for true totals in place of each draw's own cycles" },
    { 0 },
};

static const char help[] =
    "Shows where the cycles go: by cause, by dispatch and draw, and by source line. It takes "
    "whatever `heddle run` takes, or after -- any Vulkan program.\v"
    "Examples:\n"
    "  heddle profile examples/mandelbrot.amber --html profile.html\n"
    "  heddle profile examples/saxpy.comp --groups 64 --push a=2 \\\n"
    "      --buffer x=random:4096 --buffer y=random:4096 --instructions\n"
    "  heddle profile examples/weave.frag --size 64x64 --timeline warps.json\n"
    "  heddle profile -- xvfb-run -a vkcube --c 3 --width 128 --height 128\n"
    "\n"
    "Exit status: as for `heddle run`, and 1 if COMMAND fails.";

static void parse_window(const char *text, struct heddle_timeline_window *window)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        fail("--timeline-cycles takes FIRST:LAST, such as 1000:5000, not '%s'", text);
    const char *first = duplicate(text, (size_t)(colon - text)), *last = colon + 1;
    if (*first)
        window->start = parse_count(first, 0, INT64_MAX, "FIRST of --timeline-cycles", NOWHERE);
    if (*last)
        window->end =
            1 + parse_count(last, window->start, INT64_MAX, "LAST of --timeline-cycles", NOWHERE);
}

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct profile_command *command = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        if (state->child_inputs)
            state->child_inputs[0] = &command->run;
        break;
    case KEY_HTML: command->page_path = argument; break;
    case KEY_TOP:
        command->top = parse_count(argument, 0, UINT32_MAX, "--top", NOWHERE);
        command->top = command->top ? command->top : SIZE_MAX;
        break;
    case KEY_INSTRUCTIONS: command->lists_instructions = true; break;
    case KEY_TIMELINE: command->timeline_path = argument; break;
    case KEY_TIMELINE_CYCLES:
        parse_window(argument, &command->timeline);
        command->timeline_flag = "--timeline-cycles";
        break;
    case KEY_TIMELINE_SLICES:
        command->timeline_flag = "--timeline-slices";
        command->timeline.limit = (uint32_t)parse_count(argument, LEAST_SLICES, MOST_SLICES,
                                                        command->timeline_flag, NOWHERE);
        break;
    case KEY_BATCHED: command->batched = true; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void check_outputs(const struct profile_command *command)
{
    const char *paths[] = { command->page_path, command->timeline_path };
    if (command->timeline_flag && !command->timeline_path)
        fail("%s needs --timeline FILE", command->timeline_flag);
    if (paths[0] && paths[1] && !strcmp(paths[0], paths[1]))
        fail("the page and the timeline would both be saved as %s", paths[0]);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        if (!strcmp(paths[i], "-"))
            fail("--html and --timeline need a file: standard output takes the report");
        check_output_path(paths[i], command->command.count ? command->command.items[0] : "");
        FOR_EACH (input, command->run.shared.files)
            check_output_path(paths[i], *input);
    }
}

static void check_device(const struct profile_command *command, const struct gpu *gpu)
{
    if (!gpu->is_heddle)
        fail("only Heddle's own devices can be profiled: use rtl, emu, check or serial:PORT");
    if (command->timeline_path && (!gpu->heddle.counts_cycles || gpu->heddle.clock_hz))
        fail("--timeline needs the device rtl or check, since %s cannot tell when warps wait",
             gpu->heddle.counts_cycles ? "a board" : "emu");
}

static struct record_request request_for(const struct profile_command *command,
                                         enum heddle_grain grain)
{
    struct record_request request = { grain, true };
    if (command->timeline_path)
        request.timeline = command->timeline;
    return request;
}

static json_t *report(const struct profile_command *command, const struct profile *profile)
{
    if (command->page_path)
        write_profile_page(profile, command->page_path);
    if (command->timeline_path)
        write_timeline(profile, command->timeline_path);
    if (command->run.shared.json)
        return profile_json(profile);
    print_profile(profile, command->top, command->lists_instructions);
    if (command->page_path)
        printf("Wrote %s\n", command->page_path);
    if (command->timeline_path)
        printf("Wrote %s\n", command->timeline_path);
    return NULL;
}

static struct profile_command *command_of(struct run_watcher *watcher)
{
    return (struct profile_command *)((char *)watcher - offsetof(struct profile_command, watcher));
}

/* Each launch of a job is a submit, so the device need do nothing that `heddle run` would not. */
static void start_recording(struct run_watcher *watcher, const struct gpu *gpu)
{
    struct profile_command *command = command_of(watcher);
    check_device(command, gpu);
    command->records = record_file_create(request_for(command, HEDDLE_GRAIN_SUBMIT));
    record_gpu(gpu, command->records);
}

static json_t *report_on_job(struct run_watcher *watcher, const struct outcome *outcome)
{
    const struct profile_command *command = command_of(watcher);
    const char *title = "";
    bool is_source = true;
    FOR_EACH (path, command->run.shared.files) {
        title = join(title, *path);
        is_source = is_source && !has_extension(*path, ".spv") && !has_extension(*path, ".spvasm");
    }
    return report(command,
                  profile_create(title, record_file_read(command->records, outcome), is_source));
}

static void note_parted_draws(struct profile *profile)
{
    size_t draws = 0;
    FOR_EACH (work, profile->works)
        draws += (*work)->work.draws;
    if (draws > 1)
        APPEND(profile->notes,
               "Each draw was sent alone to give it its own cycles, so each pays the driver for a "
               "batch and for its tiles, which the draws of a pass would share. --batched gives "
               "the true totals.");
}

static enum status profile_program(const struct profile_command *command)
{
    const struct shared_flags *shared = &command->run.shared;
    const char *name = command->command.items[0], *title = NULL;
    FOR_EACH (word, command->command)
        title = title ? format("%s %s", title, *word) : *word;
    struct gpu *gpu = gpu_find(&shared->device, (requirement_list){ 0 });
    check_device(command, gpu);
    gpu_close(gpu);

    enum heddle_grain grain = command->batched ? HEDDLE_GRAIN_PASS : HEDDLE_GRAIN_DRAW;
    const struct recording *recording = record_command(command->command, &shared->device,
                                                       request_for(command, grain), shared->json);
    int status = recording->exit_status;
    bool ok = status == 0 || status == 128 + SIGINT;
    if (!recording->works.count)
        fail_with(ok ? STATUS_CANNOT_RUN : STATUS_WRONG_RESULT, NOWHERE,
                  "%s ended with status %d, and had %s", name, status,
                  recording->device_count ? "finished no work on the device"
                                          : "opened no Vulkan device");

    struct profile *profile = profile_create(title, recording, false);
    if (!command->batched)
        note_parted_draws(profile);
    json_t *json = report(command, profile);
    if (json) {
        json_object_update_new(json, json_pack("{s:b, s:i}", "ok", ok, "exit_status", status));
        print_json(json);
    }
    fflush(stdout);
    if (!ok)
        warn_at(NOWHERE, "%s ended with status %d: the profile has the submits that it finished",
                name, status);
    return ok ? STATUS_OK : STATUS_WRONG_RESULT;
}

enum status command_profile(int argc, char **argv)
{
    struct profile_command command = { .watcher = { start_recording, report_on_job },
                                       .timeline = { 0, UINT64_MAX, DEFAULT_SLICES },
                                       .top = DEFAULT_TOP };
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    for (int i = own + 1; i < argc; i++)
        APPEND(command.command, argv[i]);
    struct argp parser = { options, parse_flag, "FILE\nVERTEX FRAGMENT\n-- COMMAND", help };
    struct shared_flags *shared = &command.run.shared;
    if (own == argc) {
        parse_run_flags_under(argc, argv, parser, &command.run);
        if (command.batched)
            fail("--batched is for -- COMMAND: each draw of a file is a pass of its own");
        check_outputs(&command);
        shared->source.keep_lines = true;
        return run_watched(&command.run, &command.watcher);
    }
    parse_flags(own, argv, parser, FLAGS_DEVICE | FLAGS_CONFIG, shared);
    if (shared->files.count)
        fail("give either a file or -- COMMAND, but '%s' comes before the --",
             shared->files.items[0]);
    if (!command.command.count)
        fail("name a program after the --");
    check_outputs(&command);
    return profile_program(&command);
}
