/* bitstream.c: places, routes and packs a board's netlist. Each seed's outcome is cached, a miss
 * too, and only a design that meets its clocks is ever packed. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boards/flow/floorplan.h"
#include "boards/flow/label.h"
#include "boards/flow/netlist.h"
#include "boards/flow/placement.h"
#include "boards/flow/timing.h"
#include "boards/route/database.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MAX_ARGUMENTS 24

struct build {
    const struct heddle_board *board;
    struct netlist netlist;
    struct tool router;
    char *pins, *floorplan; /* the files' text; the floorplan's may be NULL */
    char bitstream[32];     /* the file's name */
    uint32_t seed;
    double best_margin; /* of the seeds so far */
    struct heddle_job *job;
};

struct command {
    const char *arguments[MAX_ARGUMENTS + 1]; /* the program first */
    char text[MAX_ARGUMENTS][128];
    size_t count;
};

__attribute__((format(printf, 2, 3))) static void add(struct command *command, const char *format,
                                                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command->text[command->count], sizeof *command->text, format, arguments);
    va_end(arguments);
    command->arguments[command->count] = command->text[command->count];
    command->count++;
}

static void start_command(struct command *command, const char *program, const char *const *patterns,
                          const struct build *build)
{
    const struct {
        const char *name, *value;
    } values[] = {
        { "", "" },
        { "{chip}", build->board->chip },
        { "{die}", build->netlist.chip->die },
        { "{package}", build->board->package },
        { "{speed}", build->board->speed },
        { "{pins}", FLOW_PINS },
        { "{bitstream}", build->bitstream },
    };
    *command = (struct command){ { build->router.python }, .count = *build->router.python != 0 };
    command->arguments[command->count++] = program;
    for (; *patterns; patterns++) {
        int length = (int)strcspn(*patterns, "{");
        for (size_t i = 0; i < LENGTH(values); i++) {
            if (!strcmp(*patterns + length, values[i].name))
                add(command, "%.*s%s", length, *patterns, values[i].value);
        }
    }
}

static bool places_itself(const struct build *build)
{
    return !strcmp(build->board->placer, "heddle");
}

static bool routes_itself(const struct build *build)
{
    return !strcmp(build->board->router, "heddle");
}

static void start_nextpnr_command(struct command *command, const struct build *build)
{
    start_command(command, build->router.program, build->netlist.chip->family->route_arguments,
                  build);
    add(command, "--json=" FLOW_NETLIST);
    add(command, "--freq=%.3f", build->board->clock_hz / 1e6);
    add(command, "--timing-allow-fail");
    add(command, "--seed=%u", build->seed);
    /* Urgent wires still go first, but cannot push others aside almost for free, which keeps a
     * full chip from settling. */
    if (places_itself(build))
        add(command, "--no-tmdriv");
}

/* After Heddle's placer, nextpnr's has nothing to move, but it checks every site. Likewise its
 * router follows each connection that Heddle's has made. */
static void make_route_command(struct command *command, const struct build *build)
{
    start_nextpnr_command(command, build);
    add(command, "%s=" FLOW_ROUTED, build->netlist.chip->family->routed_option);
    add(command, "--report=" TIMING_FILE);
    add(command, "--placer=%s", places_itself(build) ? "heap" : build->board->placer);
    add(command, "--router=%s", routes_itself(build) ? "router1" : build->board->router);
    if (places_itself(build))
        add(command, "--no-pack");
}

static bool place_cells(const struct build *build, const char *folder)
{
    struct command command;
    start_nextpnr_command(&command, build);
    add(&command, "--pack-only");
    add(&command, "--write=" PLACEMENT_PACKED);
    char path[PATH_MAX], *database = NULL;
    size_t size;
    if (routes_itself(build)) {
        if (!tool_find_ecp5_database(path, build->netlist.chip->die, build->job))
            return false;
        if (!(database = file_read(path, &size)))
            return job_fail_on_file(build->job, "read", path);
    }
    struct placement_order order = { command.arguments, build->netlist.chip, build->seed, database,
                                     *build->board->speed - '0' };
    bool made = !database || database_is_whole(database, size)
                    ? placement_make(&order, folder, build->job)
                    : job_fail(build->job, "%s is cut short; remove its yowasp- folder", path);
    free(database);
    return made;
}

static bool write_inputs(const struct build *build, const char *folder)
{
    char path[PATH_MAX];
    json_t *cells, *design = netlist_load(build->netlist.product.folder, &cells, build->job);
    bool written = design &&
                   (!build->floorplan || floorplan_apply(build->floorplan, build->board->floorplan,
                                                         cells, build->job)) &&
                   ((path_format(path, "%s/" FLOW_NETLIST, folder) &&
                     !json_dump_file(design, path, JSON_COMPACT)) ||
                    job_fail_on_file(build->job, "write", path));
    json_decref(design);
    return written && job_write(build->job, folder, FLOW_PINS, build->pins, strlen(build->pins));
}

/* The router's log holds the details of its timing, so the packer's must not replace it. */
static bool pack(const struct build *build, const char *folder)
{
    const struct family *family = build->netlist.chip->family;
    char log[PATH_MAX], kept[PATH_MAX], path[PATH_MAX];
    path_format(log, "%s/" JOB_LOG, folder);
    path_format(kept, "%s/nextpnr.log", folder);
    path_format(path, "%s/%s", folder, build->bitstream);
    struct command command;
    start_command(&command, build->router.packer, family->pack_arguments, build);
    job_step(build->job, "Packing the bitstream");
    return (!rename(log, kept) || job_fail_on_file(build->job, "write", kept)) &&
           job_run(build->job, command.arguments, folder, "packing failed") &&
           label_add(path, build->board, family, build->job);
}

static void remove_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (path_format(path, "%s/%s", folder, name))
        unlink(path);
}

static bool route_and_pack(void *context, const char *folder)
{
    const struct build *build = context;
    struct command command;
    struct timing timing;
    make_route_command(&command, build);
    job_step(build->job, "Placing and routing %u LUTs with seed %u",
             build->netlist.report.total.luts, build->seed);
    if (!write_inputs(build, folder) || (places_itself(build) && !place_cells(build, folder)) ||
        !job_run(build->job, command.arguments, folder, "nextpnr failed") ||
        !timing_read(folder, build->board, &timing, build->job) ||
        (timing.margin >= 1 && !pack(build, folder)))
        return false;
    remove_file(folder, FLOW_NETLIST);
    remove_file(folder, FLOW_ROUTED);
    return true;
}

static uint64_t route_key(const struct build *build)
{
    struct command route, packing;
    make_route_command(&route, build);
    start_command(&packing, "", build->netlist.chip->family->pack_arguments, build);
    uint64_t key = build->netlist.product.key;
    cache_key_add(&key, &build->router.key, sizeof build->router.key);
    cache_key_add(&key, route.text, sizeof route.text);
    cache_key_add(&key, packing.text, sizeof packing.text);
    cache_key_add_text(&key, build->board->name); /* which is in the label */
    cache_key_add_text(&key, routes_itself(build) ? nextpnr_ecp5_kind.packages[0] : "");
    cache_key_add_text(&key, build->pins);
    cache_key_add_text(&key, places_itself(build) ? placer_version : "");
    cache_key_add_text(&key, build->floorplan ? build->floorplan : "");
    return key;
}

/* Puts the outcome in the report if it is the best so far. */
static bool try_seed(struct build *build, struct heddle_bitstream_report *report)
{
    struct product product = { route_key(build) };
    struct timing timing;
    if (!job_produce(build->job, &product, route_and_pack, build) ||
        !timing_read(product.folder, build->board, &timing, build->job))
        return false;
    report->synthesis.cached &= product.cached;
    if (timing.margin > build->best_margin) {
        build->best_margin = timing.margin;
        report->fmax_mhz = timing.fmax_mhz;
        memcpy(report->video_clocks, timing.video_clocks, sizeof timing.video_clocks);
        report->seed = build->seed;
        report->critical_path = timing.path;
    }
    if (timing.margin >= 1)
        path_format(report->bitstream, "%s/%s", product.folder, build->bitstream);
    else if (timing.fmax_mhz * 1e6 >= build->board->clock_hz)
        job_step(build->job, "Seed %u misses a video clock", build->seed);
    else
        job_step(build->job, "Seed %u reaches only %.1f MHz", build->seed, timing.fmax_mhz);
    return true;
}

static bool check_fit(const struct build *build)
{
    struct heddle_area used = build->netlist.report.total, chip = build->netlist.chip->available;
    const struct {
        const char *name;
        uint32_t used, available;
    } resources[] = {
        { "LUTs", used.luts, chip.luts },
        { "flops", used.flops, chip.flops },
        { "block RAMs", used.block_rams, chip.block_rams },
        { "DSPs", used.dsps, chip.dsps },
    };
    for (size_t i = 0; i < LENGTH(resources); i++) {
        if (resources[i].used > resources[i].available)
            return job_fail(build->job,
                            "the design needs %u %s, and the %s has %u: make the core smaller, as "
                            "with --set lanes=N or --set registers=N",
                            resources[i].used, resources[i].name, build->board->chip,
                            resources[i].available);
    }
    return true;
}

static bool read_text(struct build *build, const char *path, char **text)
{
    size_t size;
    *text = file_read(path, &size);
    if (!*text)
        return job_fail_on_file(build->job, "read", path);
    return strlen(*text) == size || job_fail(build->job, "%s: not UTF-8 text", path);
}

static bool prepare(struct build *build)
{
    const struct heddle_board *board = build->board;
    if (!read_text(build, board->pins, &build->pins) ||
        (*board->floorplan && !read_text(build, board->floorplan, &build->floorplan)) ||
        !netlist_synthesize(board, &build->netlist, build->job) || !check_fit(build))
        return false;
    const struct family *family = build->netlist.chip->family;
    if (places_itself(build) && !build->netlist.chip->fabric.last_x)
        return job_fail(build->job, "placer=heddle does not know the %s", board->chip);
    snprintf(build->bitstream, sizeof build->bitstream, "heddle%s", family->extension);
    return tool_find(&build->router, family->router, build->job);
}

bool heddle_synth_bitstream(const struct heddle_board *board, uint32_t tries,
                            struct heddle_bitstream_report *report, struct heddle_job *job)
{
    struct build build = { board, .seed = board->seed, .job = job };
    bool good = prepare(&build);
    *report = (struct heddle_bitstream_report){ build.netlist.report };
    snprintf(report->router, sizeof report->router, "%s", build.router.title);
    for (; good && tries && !*report->bitstream; tries--, build.seed++)
        good = try_seed(&build, report);
    free(build.pins);
    free(build.floorplan);
    return good;
}
