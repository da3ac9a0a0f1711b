#include "boards/flow/placement.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CLOCKS 16
#define GLOBAL_PREFIX "$glbnet$"

struct clocks {
    int count;
    json_int_t nets[MAX_CLOCKS];
    double mhz[MAX_CLOCKS];
};

static json_int_t number_of(const json_t *net)
{
    return json_integer_value(json_array_get(json_object_get(net, "bits"), 0));
}

/* A clock with no known rate gets no weight. */
static double period_of(const void *context, json_int_t net)
{
    const struct clocks *clocks = context;
    for (int i = 0; i < clocks->count; i++) {
        if (clocks->nets[i] == net)
            return 1000 / clocks->mhz[i];
    }
    return 0;
}

/* nextpnr works the clocks' rates out from the PLLs as it packs, and keeps them only in its log.
 * They go back to it as constraints, on each net and on its copy in the global network. */
static void read_clocks(const char *log, const json_t *module, struct clocks *clocks, FILE *pins)
{
    static const char before[] = "Derived frequency constraint of ", between[] = " MHz for net ";
    for (const char *at = log; (at = strstr(at, before));) {
        char *rest, name[256];
        double mhz = strtod(at + strlen(before), &rest);
        at = rest;
        if (strncmp(rest, between, strlen(between)) != 0)
            continue;
        rest += strlen(between);
        for (int global = 0; global < 2 && clocks->count < MAX_CLOCKS; global++) {
            snprintf(name, sizeof name, "%s%.*s", global ? GLOBAL_PREFIX : "",
                     (int)strcspn(rest, "\r\n"), rest);
            json_t *net = json_object_get(json_object_get(module, "netnames"), name);
            if (!net)
                continue;
            fprintf(pins, "FREQUENCY NET \"%s\" %.1f MHZ;\n", name, mhz);
            clocks->nets[clocks->count] = number_of(net);
            clocks->mhz[clocks->count++] = mhz;
        }
    }
}

/* nextpnr drops a port whose list of nets is empty, but it needs the open ports of block RAMs and
 * DSPs to tie them off. Its saved settings would override the next command line. */
static bool prepare_for_reading(json_t *module)
{
    const char *name, *port;
    json_t *cell, *nets, *settings = json_object_get(module, "settings");
    json_object_del(settings, "placer");
    json_object_del(settings, "router");
    json_object_foreach (json_object_get(module, "cells"), name, cell) {
        json_object_foreach (json_object_get(cell, "connections"), port, nets) {
            if (!json_array_size(nets) && json_array_append_new(nets, json_string("x")))
                return false;
        }
    }
    return true;
}

/* nextpnr names every net that it writes, and takes the wires from any of its names. */
static bool add_routes(json_t *module, json_t *routes)
{
    const char *name;
    json_t *net;
    json_object_foreach (json_object_get(module, "netnames"), name, net) {
        json_t *wires = json_array_get(routes, number_of(net));
        if (json_is_string(wires) &&
            json_object_set(json_object_get(net, "attributes"), "ROUTING", wires))
            return false;
    }
    return true;
}

static bool place_module(json_t *module, const char *log, const struct placement_order *order,
                         const char *folder, struct heddle_job *job)
{
    char path[PATH_MAX];
    FILE *pins = path_format(path, "%s/" FLOW_PINS, folder) ? fopen(path, "we") : NULL;
    struct clocks clocks = { 0 };
    if (pins)
        read_clocks(log, module, &clocks, pins);
    if (!pins || fclose(pins))
        return job_fail_on_file(job, "write", path);

    struct placement_request request = {
        &order->chip->fabric, order->seed,        period_of,    &clocks,
        order->database,      order->speed_grade, json_array(),
    };
    struct placement_report report;
    bool placed = place(json_object_get(module, "cells"), &request, &report) ||
                  job_fail(job, "placing and routing failed: %s", report.error);
    placed = placed && ((add_routes(module, request.routes) && prepare_for_reading(module)) ||
                        job_fail(job, "out of memory"));
    json_decref(request.routes);
    if (placed)
        job_step(job, "%s %.0f tiles of wire, on up to %.0f%% of the tracks",
                 order->database ? "Checking and timing" : "Routing", report.wire_length,
                 100 * report.congestion);
    return placed;
}

bool placement_make(const struct placement_order *order, const char *folder, struct heddle_job *job)
{
    char path[PATH_MAX], *log;
    if (!job_capture(job, order->pack, folder, &log)) {
        job_fail_in_tool(job, "nextpnr failed", log, folder);
        free(log);
        return false;
    }
    path_format(path, "%s/" PLACEMENT_PACKED, folder);
    json_t *design = json_load_file(path, 0, NULL);
    json_t *module = json_object_iter_value(json_object_iter(json_object_get(design, "modules")));
    bool made = (module || job_fail(job, "no packed design in %s", path)) && !remove(path) &&
                place_module(module, log, order, folder, job) &&
                ((path_format(path, "%s/" FLOW_NETLIST, folder) &&
                  !json_dump_file(design, path, JSON_COMPACT)) ||
                 job_fail_on_file(job, "write", path));
    json_decref(design);
    free(log);
    return made;
}
