/* router.h: what the router's parts share. Delays and prices are in ns. */
#ifndef HEDDLE_BOARDS_ROUTE_ROUTER_H
#define HEDDLE_BOARDS_ROUTE_ROUTER_H

#include "boards/route/database.h"

#define WIRE_BITS 22  /* an edge holds its wire's number, and its pip's timing above that */
#define KINDS 128     /* more than the names of wires that run between tiles */
#define HORIZON 18    /* of the table of estimates */
#define LONGEST_RUN 6 /* of a wire, in tiles */
#define IN_TREE UINT32_MAX

/* A wire is `onward` if a signal on it can still leave its tile. The others lead only to pins, and
 * are searched backward from the one pin that is wanted. */
struct wire {
    uint32_t first_edge; /* its edges lead to the onward wires that it feeds */
    uint8_t edge_count, x, y;
    uint8_t kind : 7; /* numbers its name if it runs between tiles, or 0 */
    bool onward : 1;
    uint16_t users;  /* nets */
    uint16_t timing; /* of the pip by which the search came */
    float price;     /* grows while nets fight over it */
    float cost;
    uint32_t from, search; /* `cost` and `from` are of this search */
    uint32_t approach;     /* its place in `approaches`, if that entry names it */
};

/* The least that is left to pay, and to wait, from a wire to a LUT. */
struct estimate {
    float price, delay;
};

/* A wire of a net. Each comes after its parent. */
struct branch {
    uint32_t wire;
    int parent;
    uint16_t timing, children;
    float delay; /* from the driver */
};

struct sink {
    int pin, branch; /* the branch is NONE until it is routed */
    uint32_t wire;
    float haste; /* from 0 to 1: how far its delay counts in place of the wires' prices */
};

struct tree {
    int net;
    VEC(struct branch) branches; /* the first is the driver's */
    VEC(struct sink) sinks;
};

/* The cheapest way on from a wire to the sink that is being routed. */
struct approach {
    uint32_t wire;
    int next;
    uint16_t timing; /* of the pip to the next */
    float cost;
};

struct queued {
    float rank, cost;
    uint32_t wire;
};

/* Which of a LUT's inputs may change places. */
enum swaps { ANY_SWAP, SWAP_IN_PAIRS, NO_SWAP };

struct router {
    struct layout *layout;
    struct database database;
    struct wire *wires;
    uint32_t *edges;
    float *pip_delays; /* by timing, with one load */
    struct estimate estimates[2 * HORIZON + 1][2 * HORIZON + 1][KINDS];
    struct estimate per_run[2]; /* beyond the horizon, along each axis */
    uint8_t swaps[GRID][GRID][SLOTS / 2];
    VEC(struct tree) trees;
    float sharing_toll; /* multiplies a wire's price for each other net on it */
    uint32_t search;
    VEC(struct approach) approaches;
    VEC(struct queued) queue;
};

static inline struct db_place place_of(const struct router *router, uint32_t number)
{
    const struct wire *wire = &router->wires[number];
    return (struct db_place){ wire->x, wire->y,
                              number - router->database.first_wire[wire->y][wire->x] };
}

static inline void queue_push(struct router *router, struct queued item)
{
    uint32_t at = router->queue.count;
    (void)vec_add(&router->layout->arena, &router->queue);
    for (; at && router->queue.items[(at - 1) / 2].rank > item.rank; at = (at - 1) / 2)
        router->queue.items[at] = router->queue.items[(at - 1) / 2];
    router->queue.items[at] = item;
}

static inline struct queued queue_pop(struct router *router)
{
    struct queued *items = router->queue.items, last = vec_pop(&router->queue), least = items[0];
    uint32_t at = 0;
    for (uint32_t child = 1; child < router->queue.count; at = child, child = 2 * child + 1) {
        child += items[child + 1].rank < items[child].rank;
        if (items[child].rank >= last.rank)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return least;
}

/* graph.c */
void graph_build(struct router *router);
bool pip_is_allowed(const struct router *router, const struct db_hop *hop);

/* estimates.c */
void estimates_build(struct router *router);

/* pins.c */
/* NONE for a pin that is left to nextpnr. */
int pin_wire(const struct router *router, const struct pin *pin);

/* trees.c */
/* Gives each net a tree that holds only its driver. */
void trees_create(struct router *router);
/* Gives up the sinks whose way crosses a shared wire, and the wires that no routed sink needs. */
void tree_prune(struct router *router, struct tree *tree);
/* Works out the delays of the branches, and of the sinks' pins. */
void tree_time(struct router *router, struct tree *tree);
/* As nextpnr's attribute ROUTING. */
json_t *tree_text(struct router *router, const struct tree *tree);

/* search.c */
void connect_sink(struct router *router, struct tree *tree, struct sink *sink);

#endif
