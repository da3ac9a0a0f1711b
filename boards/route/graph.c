/* graph.c: copies the chip's general routing into arrays that a search can run through quickly. */
#include "boards/route/router.h"

#define SWAPS_INPUTS 0x4000
/* By what they take of the chip's tracks. */
#define PRICE_OF_PIN 0.08f
#define PRICE_OF_ONE 0.16f
#define PRICE_OF_TWO 0.20f
#define PRICE_OF_SIX 0.42f

/* In tiles, for names such as H06E0003; 0 for the rest. */
static int length_of(const char *name)
{
    bool runs = (name[0] == 'H' || name[0] == 'V') && name[1] == '0';
    return runs ? name[2] - '0' : 0;
}

/* The clock network is nextpnr's to route. */
static bool is_global(const char *name)
{
    return strchr("GLR", name[0]) && name[1] == '_';
}

bool pip_is_allowed(const struct router *router, const struct db_hop *hop)
{
    int swap = hop->pip->swap;
    if (!(swap & SWAPS_INPUTS))
        return true;
    enum swaps rule = router->swaps[hop->y][hop->x][swap >> 5 & 3];
    return rule == ANY_SWAP || (rule == SWAP_IN_PAIRS && (swap >> 3 & 1) == (swap >> 1 & 1));
}

static void describe_wire(struct router *router, struct db_place place, json_t *kinds)
{
    const char *name = database_name(&router->database, place);
    int length = length_of(name);
    if (length && !json_object_get(kinds, name) &&
        json_object_set_new(kinds, name, json_integer(json_object_size(kinds) + 1)))
        layout_fail(router->layout, "out of memory");
    router->wires[database_number(&router->database, place)] = (struct wire){
        .x = place.x,
        .y = place.y,
        .kind = length ? json_integer_value(json_object_get(kinds, name)) : 0,
        .onward = length,
        .price = length == 6   ? PRICE_OF_SIX
                 : length == 2 ? PRICE_OF_TWO
                 : length      ? PRICE_OF_ONE
                               : PRICE_OF_PIN,
    };
}

static void mark_inputs_onward(struct router *router, struct db_place place)
{
    const struct database *database = &router->database;
    for (int i = database_wire(database, place)->inputs.count; i--;) {
        struct db_place from = database_hop(database, place, true, i).other;
        struct wire *wire = &router->wires[database_number(database, from)];
        if (!wire->onward && !is_global(database_name(database, from))) {
            wire->onward = true;
            mark_inputs_onward(router, from);
        }
    }
}

/* Returns their number, and stores them unless `edges` is NULL. */
static int list_edges(struct router *router, uint32_t number, uint32_t *edges)
{
    const struct database *database = &router->database;
    struct db_place place = place_of(router, number);
    int count = 0;
    for (int i = 0; i < database_wire(database, place)->outputs.count && count < UINT8_MAX; i++) {
        struct db_hop hop = database_hop(database, place, false, i);
        uint32_t to = database_number(database, hop.other);
        if (router->wires[to].onward && edges)
            edges[count] = to | (uint32_t)hop.pip->timing << WIRE_BITS;
        count += router->wires[to].onward;
    }
    return count;
}

static void describe_wires(struct router *router)
{
    const struct database *database = &router->database;
    json_t *kinds = router->layout->control_sets;
    json_object_clear(kinds);
    router->wires = arena_new(&router->layout->arena, struct wire, database->wire_count);
    for (struct db_place at = { 0 }; at.y < database->height; at.y++) {
        for (at.x = 0; at.x < database->width; at.x++) {
            for (at.index = 0; at.index < database->tiles[at.y][at.x]->wires.count; at.index++)
                describe_wire(router, at, kinds);
        }
    }
    if (json_object_size(kinds) >= KINDS || database->wire_count >> WIRE_BITS ||
        database->timing_count >> (32 - WIRE_BITS))
        layout_fail(router->layout, "the chip is too large for the router");
}

void graph_build(struct router *router)
{
    const struct database *database = &router->database;
    struct arena *arena = &router->layout->arena;
    describe_wires(router);
    for (uint32_t i = 0; i < database->wire_count; i++) {
        if (router->wires[i].kind)
            mark_inputs_onward(router, place_of(router, i));
    }

    uint32_t edges = 0;
    for (uint32_t i = 0; i < database->wire_count; i++) {
        struct wire *wire = &router->wires[i];
        wire->first_edge = edges;
        edges += wire->edge_count = wire->onward ? list_edges(router, i, NULL) : 0;
    }
    router->edges = arena_new(arena, uint32_t, edges);
    for (uint32_t i = 0; i < database->wire_count; i++) {
        if (router->wires[i].edge_count)
            list_edges(router, i, router->edges + router->wires[i].first_edge);
    }

    router->pip_delays = arena_new(arena, float, database->timing_count);
    for (int i = 0; i < database->timing_count; i++)
        router->pip_delays[i] =
            1e-3f * (database->timings[i].most + database->timings[i].most_load);
}
