/* layout.h: the design as the placer's steps share it. Distances are in tiles, and delays in ns. */
#ifndef HEDDLE_BOARDS_PLACE_LAYOUT_H
#define HEDDLE_BOARDS_PLACE_LAYOUT_H

#include <math.h>

#include "base/vec.h"
#include "boards/place/place.h"
#include "boards/virtual/random.h"

#define GRID 128 /* more than any chip's tiles along an axis */
#define SLOTS 8  /* of a tile, each with a LUT and a flop; a slice is two */
#define NONE (-1)

typedef float map[GRID][GRID]; /* by y, then x */

enum cell_kind { LUT, FLOP, RAM_WRITER, BLOCK_RAM, DSP, OTHER };

struct cell {
    json_t *json;
    const char *fixed_site; /* or empty */
    enum cell_kind kind;
    int block;
    int position; /* in slots from the start of its block, going east */
    int first_pin, pin_end;
    bool uses_m; /* a slot's flop and wide multiplexer share this input */
    bool is_ram; /* a LUT that holds RAM */
    bool is_carry;
    /* Flops with different keys cannot share a slice, or a tile. LUT RAM needs `inverted` false. */
    int slice_key, tile_key;
    bool inverted;
    float period; /* of its clock, or 0 */
};

/* Cells that move as one: a LUT and its flop, a wide multiplexer, a LUT RAM or a carry chain. */
struct block {
    int first_cell, cell_end; /* in `members` */
    enum cell_kind kind;      /* LUT for all logic */
    int slots, alignment;
    bool fixed;
    float size, area; /* in slots: by itself, and with the room that its wires need */
    float x, y;       /* of its first tile */
    int slot;
};

/* How a pin takes part in timing. */
enum pin_role { DATA, CARRY, MULTIPLEXER, SETUP };

struct pin {
    int cell, net;
    bool drives;
    bool resets;    /* a flop, or enables a LUT RAM's write */
    bool dedicated; /* its wire is not part of the general routing */
    enum pin_role role;
    const char *port;
    float routed_delay; /* of its wire, once the layout is routed */
    float urgency;      /* what a ns less on its wire is worth, in tiles of wire */
};

struct net {
    int first_pin, pin_end; /* in `net_pins`: the driver, then the sinks on general routing */
    int driver;             /* a pin, or NONE */
};

/* A straight run of wire between two cells. */
struct span {
    int from, to;
};

struct layout {
    struct arena arena;
    struct arena scratch; /* emptied by wires_estimate() */
    const struct fabric *fabric;
    uint64_t random;
    bool routed;
    float tile_room; /* the area that a tile may hold */
    VEC(struct cell) cells;
    VEC(struct pin) pins;
    VEC(struct net) nets;
    VEC(struct block) blocks;
    int *members, *net_pins;
    json_t *control_sets;   /* numbers the keys of flops */
    VEC(struct span) spans; /* each net's spanning tree, from wires_estimate() */
};

#define layout_fail(layout, ...)                                                                   \
    diag_fail((layout)->arena.diag, DIAG_UNSUPPORTED, DIAG_NO_OFFSET, __VA_ARGS__)

static inline struct block *block_of(const struct layout *layout, int cell)
{
    return &layout->blocks.items[layout->cells.items[cell].block];
}

static inline int tiles_east(const struct layout *layout, int cell)
{
    return layout->cells.items[cell].position / SLOTS;
}

static inline float cell_x(const struct layout *layout, int cell)
{
    return block_of(layout, cell)->x + tiles_east(layout, cell);
}

static inline float cell_y(const struct layout *layout, int cell)
{
    return block_of(layout, cell)->y;
}

static inline int cell_slot(const struct layout *layout, int cell)
{
    return (block_of(layout, cell)->slot + layout->cells.items[cell].position) % SLOTS;
}

static inline int nearest_tile(float at)
{
    return floorf(at + 0.5f);
}

static inline int block_width(const struct block *block)
{
    return (block->slots + SLOTS - 1) / SLOTS;
}

/* From 0 up to 1. */
static inline float random_fraction(struct layout *layout)
{
    return (random_next(&layout->random) >> 8) * 0x1p-24f;
}

/* netlist.c */
void netlist_read(struct layout *layout, json_t *cells, const struct placement_request *request);
void netlist_write_sites(struct layout *layout);

/* sites.c */
bool has_logic(const struct fabric *fabric, int x, int y);
/* Which of its group's four a block RAM's column is, or how far east in its group a DSP's is. */
int site_number(const struct fabric *fabric, enum cell_kind kind, int x);
/* Gives each free block of a kind the site that makes all squared distances least in sum.
 * `sites` is by block. */
void sites_assign(struct layout *layout, enum cell_kind kind, float (*sites)[2]);

/* wires.c */
/* Wires come in fixed lengths, so a span that leaves its tile wastes about this much. */
#define SPAN_OVERHEAD 1.0f
struct wire_demand {
    map share; /* of a tile's tracks */
    float length, worst;
};
void wires_estimate(struct layout *layout, struct wire_demand *demand);

/* delays.c */
struct delays *delays_create(struct layout *layout);
/* For a new placement: no pin is urgent. */
void delays_forget(struct delays *delays);
float wire_delay(float distance);
/* Times the design, and moves the pins' urgencies toward their present values by `rate`. Returns
 * the longest path, in periods. */
float delays_update(struct delays *delays, float rate);
/* Times the design, and gives by pin how much later it could be without slowing the clock. */
const float *delays_slacks(struct delays *delays);

/* The steps */
void spread(struct layout *layout, struct delays *delays);
struct tiles *legalize(struct layout *layout);
void refine(struct layout *layout, struct tiles *tiles, struct delays *delays);
void route(struct layout *layout, struct delays *delays, const struct placement_request *request);

#endif
