/* place.h: a placer and router for large designs on the ECP5.
 * It takes the cells that nextpnr has packed, and names a site for each and the wires between them:
 *
 *   read - spread (global placement) - legalize - refine (annealing) - route (boards/route/)
 *
 * Unlike nextpnr's placers, it gives room to logic that needs much wire, and places block RAMs and
 * DSPs together with the logic round them. nextpnr checks the outcome, routes the clocks, and gives
 * the timing that counts. */
#ifndef HEDDLE_BOARDS_PLACE_H
#define HEDDLE_BOARDS_PLACE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Block RAMs and DSPs stand in rows of their own, in groups of four that are nine columns apart. */
struct fabric {
    int last_x, last_y; /* logic starts at 2 on both axes */
    int spine_x;        /* the groups that start here or later are two columns further on */
    int ram_rows[5], dsp_rows[4]; /* each ends in 0 */
};

struct placement_request {
    const struct fabric *fabric;
    uint32_t seed;
    /* The period, in ns, of the clock on a net. Nets go by their numbers in the netlist. */
    double (*period_of)(const void *context, json_int_t net);
    const void *context;
    /* Unless NULL, nextpnr's description of the chip, and the design is routed too. */
    const void *database;
    int speed_grade;
    json_t *routes; /* an array that gets, by net, nextpnr's attribute ROUTING or null */
};

struct placement_report {
    double wire_length; /* in tiles */
    double congestion;  /* in the worst hundredth of the chip: the share of tracks needed */
    double lateness;    /* the longest path's delay, in periods of its clock */
    char error[256];
};

/* A hash of the placer's and the router's sources, for the keys of caches. */
extern const char placer_version[];

/* Gives each cell of a packed netlist that has no site a BEL attribute. */
bool place(json_t *cells, const struct placement_request *request, struct placement_report *report);

#endif
