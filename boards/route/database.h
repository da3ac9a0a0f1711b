/* database.h: reads the description of an ECP5 that nextpnr's PyPI package holds: its wires, the
 * switches (pips) between them and their delays, as Project Trellis found them. */
#ifndef HEDDLE_BOARDS_ROUTE_DATABASE_H
#define HEDDLE_BOARDS_ROUTE_DATABASE_H

#include "boards/place/layout.h"

/* A pointer in the file counts bytes from itself. */
struct db_list {
    int32_t offset, count;
};

#define DB_AT(type, pointer) ((const type *)((const char *)&(pointer) + (pointer)))
#define DB_ITEMS(type, list) DB_AT(type, (list).offset)

/* A wire or a pip, in a tile this far off. */
struct db_link {
    int16_t east, south;
    int32_t index;
};

struct db_pip {
    int16_t from_east, from_south, to_east, to_south, from, to;
    int16_t timing, unused;
    int16_t swap, padding; /* swap says if the pip permutes a LUT's inputs, and how */
};

struct db_wire {
    int32_t name, unused;
    struct db_list inputs, outputs, pins; /* of db_link, for pips */
};

struct db_pin {
    struct db_link wire;
    int32_t unused[2];
};

struct db_site {
    int32_t name, unused[2];
    struct db_list pins;
};

struct db_tile {
    struct db_list sites, wires, pips;
};

/* In ps. Each pip that a wire feeds adds `load` to them all. */
struct db_timing {
    int32_t least, most, least_load, most_load;
};

/* Wires are numbered through the chip, tile by tile. */
struct database {
    int width, height;
    const struct db_tile *tiles[GRID][GRID];
    uint32_t first_wire[GRID][GRID], wire_count;
    const struct db_timing *timings;
    int timing_count;
};

struct db_place {
    int x, y, index;
};

/* A pip, with the wire at its other end. */
struct db_hop {
    const struct db_pip *pip;
    int x, y; /* of the pip */
    struct db_place other;
};

/* Whether the file reaches past its header, which lies near the end. */
bool database_is_whole(const void *file, size_t size);
/* False unless the speed grade is 6, 7 or 8. */
bool database_open(struct database *database, const void *file, int speed_grade);
/* NONE if the tile has no such wire. */
int database_find_wire(const struct database *database, int x, int y, const char *name);
/* NULL if it has no such site. */
const struct db_site *database_find_site(const struct database *database, int x, int y,
                                         const char *name);

static inline uint32_t database_number(const struct database *database, struct db_place wire)
{
    return database->first_wire[wire.y][wire.x] + wire.index;
}

static inline const struct db_wire *database_wire(const struct database *database,
                                                  struct db_place wire)
{
    return DB_ITEMS(struct db_wire, database->tiles[wire.y][wire.x]->wires) + wire.index;
}

static inline const char *database_name(const struct database *database, struct db_place wire)
{
    return DB_AT(char, database_wire(database, wire)->name);
}

/* Pip `i` of those that feed a wire, or of those that it feeds. */
static inline struct db_hop database_hop(const struct database *database, struct db_place wire,
                                         bool input, int i)
{
    const struct db_wire *info = database_wire(database, wire);
    const struct db_link *link = input ? DB_ITEMS(struct db_link, info->inputs) + i
                                       : DB_ITEMS(struct db_link, info->outputs) + i;
    int x = wire.x + link->east, y = wire.y + link->south;
    const struct db_pip *pip = DB_ITEMS(struct db_pip, database->tiles[y][x]->pips) + link->index;
    return (struct db_hop){
        pip, x, y,
        input ? (struct db_place){ x + pip->from_east, y + pip->from_south, pip->from }
              : (struct db_place){ x + pip->to_east, y + pip->to_south, pip->to }
    };
}

#endif
