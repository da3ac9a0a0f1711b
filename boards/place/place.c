#include <math.h>
#include <stdio.h>

#include "boards/place/layout.h"
#include "placer_version.h"

#define ATTEMPTS 2

const char placer_version[] = PLACER_VERSION;

struct run {
    struct layout layout;
    json_t *cells;
    const struct placement_request *request;
    struct placement_report *report;
};

static void keep_message(void *user, enum diag_level level, size_t offset, const char *message)
{
    struct placement_report *report = user;
    (void)level, (void)offset;
    snprintf(report->error, sizeof report->error, "%s", message);
}

/* Which way round the big units end up is luck, and changes the wire by up to a third. */
static void spread_several_ways(struct layout *layout, struct delays *delays)
{
    size_t bytes = layout->blocks.count * sizeof(struct block);
    struct block *fresh = arena_copy(&layout->arena, layout->blocks.items, bytes);
    struct block *best = arena_alloc(&layout->arena, bytes);
    float least = INFINITY;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        memcpy(layout->blocks.items, fresh, bytes);
        delays_forget(delays);
        spread(layout, delays);
        struct wire_demand demand;
        wires_estimate(layout, &demand);
        float cost = demand.length * (1 + demand.worst);
        if (!attempt || cost < least) {
            least = cost;
            memcpy(best, layout->blocks.items, bytes);
        }
    }
    layout->blocks.items = best;
    delays_forget(delays);
    delays_update(delays, 0.5f);
}

static void run_steps(void *context)
{
    struct run *run = context;
    struct layout *layout = &run->layout;
    netlist_read(layout, run->cells, run->request);
    struct delays *delays = delays_create(layout);
    spread_several_ways(layout, delays);
    struct tiles *tiles = legalize(layout);
    refine(layout, tiles, delays);
    netlist_write_sites(layout);

    struct wire_demand demand;
    wires_estimate(layout, &demand);
    run->report->wire_length = demand.length;
    run->report->congestion = demand.worst;
    if (run->request->database)
        route(layout, delays, run->request);
    run->report->lateness = delays_update(delays, 1);
}

bool place(json_t *cells, const struct placement_request *request, struct placement_report *report)
{
    struct diag diag = { keep_message, report };
    struct run run = {
        { { &diag }, { &diag }, request->fabric, request->seed, .control_sets = json_object() },
        cells,
        request,
        report,
    };
    bool placed = diag_guard(&diag, run_steps, &run) == DIAG_OK;
    json_decref(run.layout.control_sets);
    arena_free(&run.layout.scratch);
    arena_free(&run.layout.arena);
    return placed;
}
