/* route.c: routes by negotiation (PathFinder; McMurchie and Ebeling, 1995). Nets may share a wire
 * at first, but pay more for that in each round, and a wire that they fight over grows dearer.
 * Connections on slow paths look at delay more than at price, so the others give way to them. */
#include <stdlib.h>

#include "boards/route/router.h"

#define MAX_ROUNDS 1000
#define OPEN_ROUNDS 3   /* in which every net is routed afresh */
#define TIMED_ROUNDS 60 /* in which slow paths are, whether or not they share a wire */
#define FIRST_TOLL 0.3f
#define TOLL_GROWTH 1.12f
#define MAX_TOLL 40.0f
#define PRICE_STEP 0.05f
/* Delay counts this much more than price with no slack, and e times less for each SLACK_SCALE. */
#define ODDS_AT_GOAL 8.0f
#define SLACK_SCALE 0.7f
#define LEAST_SLACK (-2.0f)
#define HASTE_MEMORY 0.97f
#define TIGHT 0.1f /* a connection with less slack is on a slow path */

static int hastiest_first(const void *left, const void *right)
{
    const struct sink *a = left, *b = right;
    return a->haste != b->haste ? (a->haste < b->haste) - (a->haste > b->haste) : a->pin - b->pin;
}

static void update_haste(struct router *router, const float *slacks)
{
    vec_for_each (tree, &router->trees) {
        vec_for_each (sink, &tree->sinks) {
            float odds = ODDS_AT_GOAL * expf(-fmaxf(slacks[sink->pin], LEAST_SLACK) / SLACK_SCALE);
            sink->haste = fmaxf(HASTE_MEMORY * sink->haste, odds / (1 + odds));
        }
    }
}

static bool shares_a_wire(const struct router *router, const struct tree *tree)
{
    vec_for_each (branch, &tree->branches) {
        if (router->wires[branch->wire].users > 1)
            return true;
    }
    return false;
}

/* Sinks with less than `least_slack` are routed again, as are those that share a wire. */
static void reroute(struct router *router, struct tree *tree, const float *slacks,
                    float least_slack)
{
    bool changes = false;
    vec_for_each (sink, &tree->sinks) {
        if (slacks[sink->pin] <= least_slack)
            sink->branch = NONE, changes = true;
    }
    if (!changes && !shares_a_wire(router, tree))
        return;
    tree_prune(router, tree);
    qsort(tree->sinks.items, tree->sinks.count, sizeof *tree->sinks.items, hastiest_first);
    vec_for_each (sink, &tree->sinks) {
        if (sink->branch == NONE)
            connect_sink(router, tree, sink);
    }
    tree_time(router, tree);
}

/* Returns the number of shared wires. */
static int raise_prices(struct router *router)
{
    int shared = 0;
    for (uint32_t i = 0; i < router->database.wire_count; i++) {
        struct wire *wire = &router->wires[i];
        if (wire->users > 1) {
            wire->price += PRICE_STEP * (wire->users - 1);
            shared++;
        }
    }
    router->sharing_toll = fminf(router->sharing_toll * TOLL_GROWTH, MAX_TOLL);
    return shared;
}

static void negotiate(struct router *router, struct delays *delays, uint32_t seed)
{
    struct layout *layout = router->layout;
    router->sharing_toll = FIRST_TOLL;
    for (int round = 0, shared = 1; shared || round <= TIMED_ROUNDS; round++) {
        if (round == MAX_ROUNDS)
            layout_fail(layout,
                        "%d wires are each wanted by several nets: try another seed, as with "
                        "--set seed=%u, or a smaller core",
                        shared, seed + 1);
        const float *slacks = delays_slacks(delays);
        update_haste(router, slacks);
        float least_slack = round < OPEN_ROUNDS    ? INFINITY
                            : round < TIMED_ROUNDS ? TIGHT
                                                   : -INFINITY;
        vec_for_each (tree, &router->trees)
            reroute(router, tree, slacks, least_slack);
        layout->routed = true;
        shared = raise_prices(router);
    }
}

void route(struct layout *layout, struct delays *delays, const struct placement_request *request)
{
    struct router *router = arena_new_zeroed(&layout->arena, struct router, 1);
    router->layout = layout;
    if (!database_open(&router->database, request->database, request->speed_grade))
        layout_fail(layout, "the ECP5 has no speed grade %d", request->speed_grade);
    graph_build(router);
    estimates_build(router);
    trees_create(router);
    negotiate(router, delays, request->seed);
    vec_for_each (tree, &router->trees) {
        while ((int)json_array_size(request->routes) <= tree->net) {
            bool is_next = (int)json_array_size(request->routes) == tree->net && tree->sinks.count;
            if (json_array_append_new(request->routes,
                                      is_next ? tree_text(router, tree) : json_null()))
                layout_fail(layout, "out of memory");
        }
    }
}
