/* search.c: finds a cheap way from a net's tree to one more sink, by A*. */
#include <stdlib.h>

#include "boards/route/router.h"

/* Overrating what is left makes the search head for the sink, and settle for nearly the best. */
#define GREED 1.25f
/* Branches that start this much worse than the best one are left out. */
#define HOPELESS 3.0f

struct search {
    struct router *router;
    int x, y; /* of the sink */
    float haste, thrift;
    float crowding; /* what the sink's surroundings cost beyond the estimates */
    float best;
    uint32_t last; /* the best way's wire from which it follows the approaches */
};

static float cost_of(const struct search *s, const struct wire *wire, int timing)
{
    return s->haste * s->router->pip_delays[timing] +
           s->thrift * wire->price * (1 + s->router->sharing_toll * wire->users);
}

/* Brings an offset within the horizon by whole runs, and returns their number. */
static int take_runs(int *offset)
{
    if (abs(*offset) <= HORIZON)
        return 0;
    int runs = (abs(*offset) - HORIZON + LONGEST_RUN - 1) / LONGEST_RUN;
    *offset -= (*offset < 0 ? -runs : runs) * LONGEST_RUN;
    return runs;
}

static float estimate(const struct search *s, const struct wire *wire)
{
    int east = s->x - wire->x, south = s->y - wire->y;
    int across = take_runs(&east), down = take_runs(&south);
    const struct estimate *run = s->router->per_run;
    const struct estimate *near =
        &s->router->estimates[HORIZON + south][HORIZON + east][wire->kind];
    return s->haste * (near->delay + across * run[0].delay + down * run[1].delay) +
           s->thrift * (near->price + across * run[0].price + down * run[1].price);
}

static bool is_in_tree(const struct router *router, const struct wire *wire)
{
    return wire->search == router->search && wire->from == IN_TREE;
}

static struct approach *approach_of(const struct router *router, uint32_t number)
{
    uint32_t index = router->wires[number].approach;
    return index < router->approaches.count && router->approaches.items[index].wire == number
               ? &router->approaches.items[index]
               : NULL;
}

static void add_approach(struct search *s, struct approach approach)
{
    struct router *router = s->router;
    struct wire *wire = &router->wires[approach.wire];
    struct approach *known = approach_of(router, approach.wire);
    if (known && known->cost <= approach.cost)
        return;
    if (!known) {
        wire->approach = router->approaches.count;
        known = vec_add(&router->layout->arena, &router->approaches);
    }
    *known = approach;
    if (wire->onward || is_in_tree(router, wire))
        return;
    struct db_place place = place_of(router, approach.wire);
    for (int i = database_wire(&router->database, place)->inputs.count; i--;) {
        struct db_hop hop = database_hop(&router->database, place, true, i);
        if (pip_is_allowed(router, &hop))
            add_approach(s, (struct approach){ database_number(&router->database, hop.other),
                                               wire->approach, hop.pip->timing,
                                               approach.cost + cost_of(s, wire, hop.pip->timing) });
    }
}

/* Without this, a sink whose pins are all in demand would send the search over the whole chip. */
static float least_crowding(const struct search *s)
{
    float least = INFINITY;
    vec_for_each (approach, &s->router->approaches) {
        const struct wire *wire = &s->router->wires[approach->wire];
        if (wire->kind && approach->cost - estimate(s, wire) < least)
            least = approach->cost - estimate(s, wire);
    }
    return least > 0 && least < INFINITY ? least : 0;
}

static void try_finishing(struct search *s, uint32_t number, float cost)
{
    const struct approach *approach = approach_of(s->router, number);
    if (approach && cost + approach->cost < s->best) {
        s->best = cost + approach->cost;
        s->last = number;
    }
}

static void start_from_tree(struct search *s, const struct tree *tree)
{
    struct router *router = s->router;
    float least = INFINITY;
    router->queue.count = 0;
    for (int i = tree->branches.count; i--;) {
        uint32_t number = tree->branches.items[i].wire;
        const struct wire *wire = &router->wires[number];
        try_finishing(s, number, wire->cost);
        float rank = wire->edge_count ? wire->cost + GREED * estimate(s, wire) : INFINITY;
        if (rank < least + HOPELESS)
            queue_push(router, (struct queued){ rank, wire->cost, number });
        least = rank < least ? rank : least;
    }
}

static void expand(struct search *s, uint32_t number)
{
    struct router *router = s->router;
    const struct wire *from = &router->wires[number];
    const uint32_t *edges = router->edges + from->first_edge;
    for (int i = 0; i < from->edge_count; i++)
        __builtin_prefetch(&router->wires[edges[i] & ((1 << WIRE_BITS) - 1)]);
    for (int i = 0; i < from->edge_count; i++) {
        uint32_t to = edges[i] & ((1 << WIRE_BITS) - 1), timing = edges[i] >> WIRE_BITS;
        struct wire *wire = &router->wires[to];
        float cost = from->cost + cost_of(s, wire, timing);
        if (wire->search == router->search && (wire->from == IN_TREE || wire->cost <= cost))
            continue;
        wire->search = router->search;
        wire->cost = cost;
        wire->from = number;
        wire->timing = timing;
        try_finishing(s, to, cost);
        float rank = cost + GREED * estimate(s, wire);
        if (rank + s->crowding < s->best)
            queue_push(router, (struct queued){ rank, cost, to });
    }
}

static int add_branch(struct router *router, struct tree *tree, int parent, uint32_t wire,
                      int timing)
{
    router->wires[wire].users++;
    vec_push(&router->layout->arena, &tree->branches,
             (struct branch){ wire, parent, timing,
                              .delay = tree->branches.items[parent].delay +
                                       router->pip_delays[timing] });
    return tree->branches.count - 1;
}

/* Returns the branch of the wire. */
static int add_way_to(struct router *router, struct tree *tree, uint32_t number)
{
    const struct wire *wire = &router->wires[number];
    if (wire->from != IN_TREE)
        return add_branch(router, tree, add_way_to(router, tree, wire->from), number, wire->timing);
    int branch = tree->branches.count - 1;
    while (tree->branches.items[branch].wire != number)
        branch--;
    return branch;
}

void connect_sink(struct router *router, struct tree *tree, struct sink *sink)
{
    const struct wire *goal = &router->wires[sink->wire];
    struct search s = { router, goal->x, goal->y, sink->haste, 1 - sink->haste, .best = INFINITY };
    router->search++;
    vec_for_each (branch, &tree->branches) {
        struct wire *wire = &router->wires[branch->wire];
        wire->search = router->search;
        wire->from = IN_TREE;
        wire->cost = s.haste * branch->delay;
    }
    router->approaches.count = 0;
    add_approach(&s, (struct approach){ sink->wire, NONE });
    s.crowding = least_crowding(&s);
    start_from_tree(&s, tree);
    while (router->queue.count && router->queue.items[0].rank + s.crowding < s.best) {
        struct queued next = queue_pop(router);
        if (next.cost <= router->wires[next.wire].cost)
            expand(&s, next.wire);
    }
    if (s.best == INFINITY)
        layout_fail(router->layout, "no wire leads to X%d/Y%d/%s", goal->x, goal->y,
                    database_name(&router->database, place_of(router, sink->wire)));

    sink->branch = add_way_to(router, tree, s.last);
    const struct approach *approaches = router->approaches.items;
    for (const struct approach *at = approach_of(router, s.last); at->next != NONE;
         at = &approaches[at->next])
        sink->branch =
            add_branch(router, tree, sink->branch, approaches[at->next].wire, at->timing);
}
