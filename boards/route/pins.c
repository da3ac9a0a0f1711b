/* pins.c: finds the wire at each pin of a placed cell. The database numbers its ports in a way
 * that only nextpnr knows, so this goes by the wires' names. */
#include <stdio.h>

#include "boards/route/router.h"

/* The tile's wire at a port of a LUT, a flop or a LUT RAM's writer. */
static void name_logic_wire(char *name, size_t size, const char *port, enum cell_kind kind,
                            int slot)
{
    char slice = 'A' + slot / 2;
    bool odd = slot % 2;
    if (kind == RAM_WRITER && port[0] == 'W')
        snprintf(name, size, "%sC_SLICE", port);
    else if (kind == RAM_WRITER)
        snprintf(name, size, "%c%d_SLICE", port[0], 4 + port[1] - '0');
    else if (!strcmp(port, "CE") || !strcmp(port, "LSR") || !strcmp(port, "WRE"))
        snprintf(name, size, "%s%d_SLICE", port, slot / 2);
    else if (!strcmp(port, "OFX"))
        snprintf(name, size, "F%c%c_SLICE", odd ? 'X' : '5', slice);
    else if (!strcmp(port, "F1"))
        snprintf(name, size, "F%d_SLICE", slot + 1);
    else if (!strcmp(port, odd ? "FCI" : "FCO"))
        snprintf(name, size, "FCI%c1_SLICE", slice);
    else if (!strncmp(port, "FC", 2) && (slot == 0 || slot == SLOTS - 1))
        snprintf(name, size, "%s_SLICE", port);
    else if (!strcmp(port, "WD"))
        snprintf(name, size, "WD%d%c_SLICE", odd, slice);
    else if (strlen(port) > 2)
        snprintf(name, size, "%s%c_SLICE", port, slice);
    else
        snprintf(name, size, "%s%d_SLICE", port, slot);
}

/* Of a pad, its flops or a PLL: an optional J, the port, an optional letter, and an underscore. */
static bool names_port(const char *wire, const char *port)
{
    const char *full = !strcmp(port, "I")   ? "PADDO"
                       : !strcmp(port, "O") ? "PADDI"
                       : !strcmp(port, "T") ? "PADDT"
                                            : port;
    size_t length = strlen(full);
    wire += *wire == 'J';
    return !strncmp(wire, full, length) &&
           (wire[length] == '_' || (wire[length] >= 'A' && wire[length + 1] == '_'));
}

static int wire_of_fixed_cell(const struct router *router, const struct pin *pin)
{
    const struct database *database = &router->database;
    const char *name = strrchr(router->layout->cells.items[pin->cell].fixed_site, '/');
    int x = cell_x(router->layout, pin->cell), y = cell_y(router->layout, pin->cell);
    const struct db_site *site = name ? database_find_site(database, x, y, name + 1) : NULL;
    for (int i = 0; site && i < site->pins.count; i++) {
        const struct db_link *link = &DB_ITEMS(struct db_pin, site->pins)[i].wire;
        struct db_place wire = { x + link->east, y + link->south, link->index };
        if (names_port(database_name(database, wire), pin->port))
            return database_number(database, wire);
    }
    return NONE;
}

int pin_wire(const struct router *router, const struct pin *pin)
{
    struct layout *layout = router->layout;
    const struct cell *cell = &layout->cells.items[pin->cell];
    if (cell->kind == OTHER)
        return wire_of_fixed_cell(router, pin);
    struct db_place place = { cell_x(layout, pin->cell), cell_y(layout, pin->cell) };
    char name[48];
    if (cell->kind == BLOCK_RAM || cell->kind == DSP)
        snprintf(name, sizeof name, "J%s_%s", pin->port, cell->kind == DSP ? "MULT18" : "EBR");
    else
        name_logic_wire(name, sizeof name, pin->port, cell->kind, cell_slot(layout, pin->cell));
    place.index = database_find_wire(&router->database, place.x, place.y, name);
    if (place.index == NONE)
        layout_fail(layout, "the chip has no wire X%d/Y%d/%s", place.x, place.y, name);
    return database_number(&router->database, place);
}
