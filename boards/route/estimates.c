/* estimates.c: measures the cheapest and the fastest way from each kind of wire to a LUT at each
 * offset, by searching backward from one tile of an empty chip. That steers every later search. */
#include <stdlib.h>

#include "boards/route/router.h"

/* The search goes this far past the horizon, since a best way may overshoot. */
#define MARGIN 4
#define UNKNOWN 1e3f

static float *part_of(struct estimate *estimate, bool timed)
{
    return timed ? &estimate->delay : &estimate->price;
}

static void reach(struct router *router, uint32_t number, float cost)
{
    struct wire *wire = &router->wires[number];
    if (wire->search == router->search && wire->cost <= cost)
        return;
    wire->search = router->search;
    wire->cost = cost;
    queue_push(router, (struct queued){ cost, cost, number });
}

static void record(struct router *router, const struct wire *wire, int east, int south, bool timed)
{
    if (!wire->kind || abs(east) > HORIZON || abs(south) > HORIZON)
        return;
    /* Kind 0 stands for a driver's wire, which may go on by any other. */
    struct estimate *kinds = router->estimates[HORIZON + south][HORIZON + east];
    *part_of(&kinds[0], timed) = fminf(*part_of(&kinds[0], timed), wire->cost);
    *part_of(&kinds[wire->kind], timed) = wire->cost;
}

static void search_back(struct router *router, int x, int y, bool timed)
{
    const struct database *database = &router->database;
    router->search++;
    for (int slot = 0; slot < SLOTS; slot++) {
        char name[] = "D0_SLICE";
        name[1] += slot;
        struct db_place pin = { x, y, database_find_wire(database, x, y, name) };
        reach(router, database_number(database, pin), 0);
    }
    while (router->queue.count) {
        struct queued next = queue_pop(router);
        const struct wire *wire = &router->wires[next.wire];
        int east = x - wire->x, south = y - wire->y;
        if (next.cost > wire->cost || abs(east) > HORIZON + MARGIN || abs(south) > HORIZON + MARGIN)
            continue;
        record(router, wire, east, south, timed);
        struct db_place place = place_of(router, next.wire);
        for (int i = database_wire(database, place)->inputs.count; i--;) {
            struct db_hop hop = database_hop(database, place, true, i);
            uint32_t from = database_number(database, hop.other);
            if (router->wires[from].kind || !wire->kind)
                reach(router, from,
                      next.cost + (timed ? router->pip_delays[hop.pip->timing] : wire->price));
        }
    }
}

void estimates_build(struct router *router)
{
    const struct fabric *fabric = router->layout->fabric;
    int x = fabric->last_x / 2, y = fabric->last_y / 2;
    while (!has_logic(fabric, x, y))
        y++;
    struct estimate *all = &router->estimates[0][0][0];
    size_t count = sizeof router->estimates / sizeof *all;
    for (size_t i = 0; i < count; i++)
        all[i] = (struct estimate){ UNKNOWN, UNKNOWN };
    for (int timed = 0; timed < 2; timed++) {
        search_back(router, x, y, timed);
        /* Some kinds exist only at the chip's edge. */
        for (size_t i = 0; i < count; i++) {
            if (*part_of(&all[i], timed) == UNKNOWN)
                *part_of(&all[i], timed) = *part_of(&all[i - i % KINDS], timed);
        }
        int last = 2 * HORIZON, before = last - LONGEST_RUN;
        *part_of(&router->per_run[0], timed) = *part_of(router->estimates[HORIZON][last], timed) -
                                               *part_of(router->estimates[HORIZON][before], timed);
        *part_of(&router->per_run[1], timed) = *part_of(router->estimates[last][HORIZON], timed) -
                                               *part_of(router->estimates[before][HORIZON], timed);
    }
}
