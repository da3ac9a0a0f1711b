/* flags.c: the flags of `heddle sweep`. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/tool.h"
#include "cli/sweep/sweep.h"

enum {
    KEY_POINT = FIRST_OWN_KEY,
    KEY_INPUT,
    KEY_NO_AREA,
    KEY_ROUTE,
    KEY_BOARD_SET,
    KEY_CHECK,
    KEY_TOLERANCE,
    KEY_MAX_CYCLES,
    KEY_TIMEOUT,
    KEY_FORCE,
    KEY_FRESH,
    KEY_SLURM,
    KEY_SBATCH,
};

static const struct argp_option options[] = {
    { .doc = "What to measure:", .group = 1 },
    { "point", KEY_POINT, "KEY=VALUE,...", 0,
      "One of several alternatives, for keys that move together" },
    { "no-area", KEY_NO_AREA, NULL, 0, "Do not synthesize the cores" },
    { "route", KEY_ROUTE, "BOARD", 0, "Also route each core on this board, for its clock" },
    { "board-set", KEY_BOARD_SET, "KEY=VALUE", 0, "Change a key of that board, such as seed=2" },
    { "check", KEY_CHECK, NULL, 0, "Run the emulator in lock step with the RTL" },
    { "tolerance", KEY_TOLERANCE, "ERROR", 0,
      "How far a float may be from lavapipe's, relative to its size (0.0001)" },
    { "max-cycles", KEY_MAX_CYCLES, "N", 0,
      "Fail a kernel or script whose dispatch or draw runs longer" },
    { "timeout", KEY_TIMEOUT, "SECONDS", 0, "Fail a run that takes longer" },
    { .doc = "Results:", .group = 2 },
    { "output", 'o', "FOLDER", 0, "Where to write them (sweep-1, or the next that is free)" },
    { "force", KEY_FORCE, NULL, 0, "Replace another sweep's results there" },
    { "fresh", KEY_FRESH, NULL, 0, "Take no figures from earlier sweeps" },
    { "input", KEY_INPUT, "FILE", 0,
      "A file that COMMAND reads. Name them all, and its figures are cached too" },
    { .doc = "Where to run:", .group = 3 },
    { "jobs", 'j', "N", 0, "At most so many jobs at once (here, one for each processor)" },
    { "slurm", KEY_SLURM, NULL, 0, "Run the jobs as a Slurm array" },
    { "sbatch", KEY_SBATCH, "OPTION", 0, "Pass an option to sbatch, as in --sbatch=--time=30" },
    { 0 },
};

static const char help[] =
    "Runs the workloads on every combination of the values that --set lists, checks the results, "
    "and writes cycles, code size and area as JSON, as CSV and as a page with the Pareto front. A "
    "workload is a kernel of `heddle bench`, a shader with a header like theirs, an AmberScript "
    "file, or any Vulkan program. Figures are cached, so the same command resumes a sweep that was "
    "stopped.\v"
    "Examples:\n"
    "  heddle sweep sgemm_tiled conv3 --set lanes=2,4,8 \\\n"
    "      --set cache_bytes=4096,16384\n"
    "  heddle sweep my.amber --set memory_latency=8,32,128 --no-area -o latency\n"
    "  heddle sweep nbody --point lanes=4,warps=8 --point lanes=8,warps=16\n"
    "  heddle sweep --set cores=1,2,4 --slurm --sbatch=--partition=long -- ./app\n"
    "\n"
    "Exit status 1 means that some point was refused, failed or gave a wrong result.";

static double parse_tolerance(const char *text)
{
    double value = (double)expect_number(text, IN_FILE("--tolerance"));
    if (!isfinite(value) || value < 0)
        fail("--tolerance must be zero or more, not '%s'", text);
    return value;
}

static error_t parse_flag(int key, char *argument, struct argp_state *state)
{
    struct sweep_flags *flags = state->input;
    struct device_options *device = &flags->shared.device;
    switch (key) {
    case KEY_POINT: APPEND(flags->alternatives, argument); break;
    case KEY_INPUT: APPEND(flags->command_inputs, argument); break;
    case KEY_NO_AREA: flags->no_area = true; break;
    case KEY_ROUTE: flags->board = argument; break;
    case KEY_BOARD_SET: APPEND(flags->board_overrides, argument); break;
    case KEY_CHECK: device->device = "check"; break;
    case KEY_TOLERANCE: flags->allowance.floats = parse_tolerance(argument); break;
    case KEY_MAX_CYCLES:
        device->cycle_limit = parse_count(argument, 1, INT64_MAX, "--max-cycles", NOWHERE);
        break;
    case KEY_TIMEOUT:
        flags->timeout_seconds = parse_count(argument, 1, INT32_MAX, "--timeout", NOWHERE);
        break;
    case 'o': flags->output = argument; break;
    case KEY_FORCE: flags->force = true; break;
    case KEY_FRESH: flags->fresh = true; break;
    case 'j': flags->parallel = parse_count(argument, 1, MAX_RUNS, "--jobs", NOWHERE); break;
    case KEY_SLURM: flags->slurm = true; break;
    case KEY_SBATCH: APPEND(flags->sbatch_options, argument); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void check_flags(const struct sweep_flags *flags)
{
    if (!flags->shared.files.count && !flags->command.count)
        fail("name a workload: a kernel, a shader, a script or -- COMMAND (--help shows examples)");
    if (flags->shared.entry_point || flags->shared.constants.count)
        fail("--entry and --spec do not apply to a sweep: a script can set both");
    if (flags->command_inputs.count && !flags->command.count)
        fail("--input applies only to -- COMMAND");
    if (flags->board_overrides.count && !flags->board)
        fail("--board-set needs --route BOARD");
    if (flags->sbatch_options.count && !flags->slurm)
        fail("--sbatch needs --slurm");
    FOR_EACH (option, flags->sbatch_options)
        if (**option != '-')
            fail("--sbatch takes one whole option, such as --sbatch=--time=30, not '%s'", *option);
    if (flags->output && (!*flags->output || !strcmp(flags->output, "-")))
        fail("-o names a folder; --json prints the results");
}

static bool sets_same_key(string_list overrides, const char *setting)
{
    size_t length = strcspn(setting, "=");
    FOR_EACH (other, overrides)
        if (strcspn(*other, " =") == length && !strncmp(*other, setting, length))
            return true;
    return false;
}

/* A point is what the arguments say, wherever and whenever it runs. */
static void spell_out_environment(struct sweep_flags *flags)
{
    struct device_options *device = &flags->shared.device;
    const char *config = getenv("HEDDLE_CONFIG"), *settings = getenv("HEDDLE_SET");
    if (!device->config && config && *config)
        APPEND_WORDS(flags->arguments, "--config", device->config = format("%s", config));
    string_list overrides = { 0 };
    for (char *rest = format("%s", settings ? settings : ""), *item;
         (item = strsep(&rest, ", \t\n"));)
        if (*item && !sets_same_key(device->overrides, item)) {
            APPEND(overrides, item);
            APPEND_WORDS(flags->arguments, "--set", item);
        }
    FOR_EACH (own, device->overrides)
        APPEND(overrides, *own);
    device->overrides = overrides;
}

/* No key covers these. Lint and printf's buffer change cycles, and all jobs would share a trace. */
static void clear_environment(void)
{
    static const char *const names[] = { "HEDDLE_CONFIG",       "HEDDLE_SET",   "HEDDLE_LINT",
                                         "HEDDLE_PRINTF_BYTES", "HEDDLE_TRACE", "HEDDLE_WAVE" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
}

struct sweep_flags *sweep_parse_flags(string_list arguments)
{
    struct sweep_flags *flags = NEW(struct sweep_flags);
    *flags = (struct sweep_flags){ .shared.device = { "rtl" }, .allowance = DEFAULT_ALLOWANCE };
    string_list own = { 0 };
    bool in_command = false;
    APPEND(own, "heddle sweep");
    FOR_EACH (word, arguments)
        if (in_command)
            APPEND(flags->command, *word);
        else if (!(in_command = !strcmp(*word, "--")))
            APPEND(own, *word);
    APPEND(own, NULL);
    parse_flags((int)own.count - 1, (char **)own.items,
                (struct argp){ options, parse_flag, "[KERNEL|FILE...] [-- COMMAND...]", help },
                FLAGS_CONFIG | FLAGS_SOURCE, &flags->shared);
    check_flags(flags);

    spell_out_environment(flags);
    clear_environment();
    FOR_EACH (word, arguments)
        APPEND(flags->arguments, *word);
    return flags;
}
