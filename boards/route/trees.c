/* trees.c: the nets as trees of wires: how they start and shrink, their delays, and their text. */
#include "boards/route/router.h"

/* Or nextpnr, to route the clocks' last few nets, would set off an avalanche of rip-ups. */
#define STRENGTH_LOCKED 5

static void restrict_swaps(struct router *router)
{
    const struct layout *layout = router->layout;
    for (int i = 0; i < (int)layout->cells.count; i++) {
        const struct cell *cell = &layout->cells.items[i];
        if (cell->is_ram || cell->is_carry || cell->kind == RAM_WRITER)
            router
                ->swaps[(int)cell_y(layout, i)][(int)cell_x(layout, i)][cell_slot(layout, i) / 2] =
                cell->is_carry ? SWAP_IN_PAIRS : NO_SWAP;
    }
}

void trees_create(struct router *router)
{
    struct layout *layout = router->layout;
    int *tree_of = arena_new(&layout->arena, int, layout->nets.count);
    restrict_swaps(router);
    for (int net = 0; net < (int)layout->nets.count; net++) {
        int driver = layout->nets.items[net].driver;
        int wire = driver == NONE ? NONE : pin_wire(router, &layout->pins.items[driver]);
        tree_of[net] = wire == NONE ? NONE : (int)router->trees.count;
        if (tree_of[net] == NONE)
            continue;
        struct tree tree = { net };
        vec_push(&layout->arena, &tree.branches, (struct branch){ wire, NONE });
        vec_push(&layout->arena, &router->trees, tree);
        router->wires[wire].users++;
    }
    for (int i = 0; i < (int)layout->pins.count; i++) {
        const struct pin *pin = &layout->pins.items[i];
        int wire = pin->drives || tree_of[pin->net] == NONE ? NONE : pin_wire(router, pin);
        if (wire != NONE)
            vec_push(&layout->arena, &router->trees.items[tree_of[pin->net]].sinks,
                     (struct sink){ i, NONE, wire });
    }
}

void tree_prune(struct router *router, struct tree *tree)
{
    enum { SHARED = -2, UNUSED = -1, NEEDED };
    struct branch *branches = tree->branches.items;
    int count = tree->branches.count, kept = 1;
    arena_reset(&router->layout->scratch);
    int *fates = arena_new(&router->layout->scratch, int, count); /* in the end, new indices */
    fates[0] = NEEDED;
    for (int i = 1; i < count; i++)
        fates[i] = fates[branches[i].parent] == SHARED || router->wires[branches[i].wire].users > 1
                       ? SHARED
                       : UNUSED;
    vec_for_each (sink, &tree->sinks) {
        if (sink->branch != NONE && fates[sink->branch] == SHARED)
            sink->branch = NONE;
        for (int i = sink->branch; i != NONE && fates[i] == UNUSED; i = branches[i].parent)
            fates[i] = NEEDED;
    }
    for (int i = 1; i < count; i++) {
        if (fates[i] != NEEDED) {
            router->wires[branches[i].wire].users--;
            continue;
        }
        branches[i].parent = fates[branches[i].parent];
        fates[i] = kept;
        branches[kept++] = branches[i];
    }
    tree->branches.count = kept;
    vec_for_each (sink, &tree->sinks)
        sink->branch = sink->branch == NONE ? NONE : fates[sink->branch];
}

void tree_time(struct router *router, struct tree *tree)
{
    struct branch *branches = tree->branches.items;
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        branches[i].children = 0;
        if (i)
            branches[branches[i].parent].children++;
    }
    for (uint32_t i = 1; i < tree->branches.count; i++) {
        const struct branch *parent = &branches[branches[i].parent];
        const struct db_timing *timing = &router->database.timings[branches[i].timing];
        branches[i].delay =
            parent->delay + 1e-3f * (timing->most + parent->children * timing->most_load);
    }
    vec_for_each (sink, &tree->sinks)
        router->layout->pins.items[sink->pin].routed_delay = branches[sink->branch].delay;
}

static struct db_hop pip_into(const struct router *router, const struct branch *branch,
                              uint32_t from)
{
    for (int i = 0;; i++) {
        struct db_hop hop =
            database_hop(&router->database, place_of(router, branch->wire), true, i);
        if (database_number(&router->database, hop.other) == from &&
            hop.pip->timing == branch->timing)
            return hop;
    }
}

json_t *tree_text(struct router *router, const struct tree *tree)
{
    const struct branch *branches = tree->branches.items;
    const struct database *database = &router->database;
    arena_reset(&router->layout->scratch);
    struct text text = { &router->layout->scratch };
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        struct db_place wire = place_of(router, branches[i].wire);
        const char *name = database_name(database, wire);
        text_append(&text, "%sX%d/Y%d/%s;", i ? ";" : "", wire.x, wire.y, name);
        if (i) {
            struct db_hop hop = pip_into(router, &branches[i], branches[branches[i].parent].wire);
            text_append(&text, "X%d/Y%d/%d_%d_%s->%d_%d_%s", hop.x, hop.y, hop.pip->from_east,
                        hop.pip->from_south, database_name(database, hop.other), hop.pip->to_east,
                        hop.pip->to_south, name);
        }
        text_append(&text, ";%d", STRENGTH_LOCKED);
    }
    return json_string(text.chars);
}
