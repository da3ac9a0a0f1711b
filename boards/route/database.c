#include "boards/route/database.h"

#define SLOWEST_GRADE 6
#define FASTEST_GRADE 8

struct db_grade {
    struct db_list cells, pips;
};

struct db_chip {
    int32_t width, height, unused[2];
    struct db_list tile_types, type_of_tile, others[5], grades;
};

bool database_is_whole(const void *file, size_t size)
{
    return size >= sizeof(struct db_chip) &&
           *(const uint32_t *)file <= size - sizeof(struct db_chip);
}

bool database_open(struct database *database, const void *file, int speed_grade)
{
    if (speed_grade < SLOWEST_GRADE || speed_grade > FASTEST_GRADE)
        return false;
    const struct db_chip *chip = DB_AT(struct db_chip, *(const int32_t *)file);
    const struct db_grade *grade =
        DB_ITEMS(struct db_grade, chip->grades) + speed_grade - SLOWEST_GRADE;
    database->width = chip->width;
    database->height = chip->height;
    database->timings = DB_ITEMS(struct db_timing, grade->pips);
    database->timing_count = grade->pips.count;
    database->wire_count = 0;
    for (int y = 0; y < chip->height; y++) {
        for (int x = 0; x < chip->width; x++) {
            int type = DB_ITEMS(int32_t, chip->type_of_tile)[y * chip->width + x];
            database->tiles[y][x] = DB_ITEMS(struct db_tile, chip->tile_types) + type;
            database->first_wire[y][x] = database->wire_count;
            database->wire_count += database->tiles[y][x]->wires.count;
        }
    }
    return true;
}

int database_find_wire(const struct database *database, int x, int y, const char *name)
{
    for (int index = database->tiles[y][x]->wires.count; index--;) {
        if (!strcmp(database_name(database, (struct db_place){ x, y, index }), name))
            return index;
    }
    return NONE;
}

const struct db_site *database_find_site(const struct database *database, int x, int y,
                                         const char *name)
{
    const struct db_tile *tile = database->tiles[y][x];
    for (int i = 0; i < tile->sites.count; i++) {
        const struct db_site *site = DB_ITEMS(struct db_site, tile->sites) + i;
        if (!strcmp(DB_AT(char, site->name), name))
            return site;
    }
    return NULL;
}
