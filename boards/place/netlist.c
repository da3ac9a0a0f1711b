/* netlist.c: reads nextpnr's packed cells, and finds which of them its dedicated wires tie into
 * blocks. */
#include <stdio.h>
#include <stdlib.h>

#include "boards/place/layout.h"

/* Two cells of a block: the sink's position is the driver's plus `step`. */
struct tie {
    int sink, driver, step;
};

struct reader {
    struct layout *layout;
    json_t *keys; /* numbers each set of control signals */
    VEC(struct tie) ties;
    VEC(int) ram_writers, ram_padding;
};

static const char *text_of(const json_t *cell, const char *group, const char *name)
{
    const char *text = json_string_value(json_object_get(json_object_get(cell, group), name));
    return text ? text : "";
}

/* Net numbers start above 0, which stands for none. */
static int net_at(const json_t *cell, const char *port)
{
    return json_integer_value(
        json_array_get(json_object_get(json_object_get(cell, "connections"), port), 0));
}

static bool is_one_of(const char *name, const char *words)
{
    size_t length = strlen(name);
    for (const char *at = words; length && (at = strstr(at, name)); at += length) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    }
    return false;
}

static int key_of(struct reader *reader, const json_t *cell, const char *const names[5])
{
    char text[160];
    snprintf(text, sizeof text, "%d %d %.20s %.20s %.20s", net_at(cell, names[0]),
             net_at(cell, names[1]), text_of(cell, "parameters", names[2]),
             text_of(cell, "parameters", names[3]), text_of(cell, "parameters", names[4]));
    if (!json_object_get(reader->keys, text) &&
        json_object_set_new(reader->keys, text, json_integer(json_object_size(reader->keys))))
        layout_fail(reader->layout, "out of memory");
    return json_integer_value(json_object_get(reader->keys, text));
}

static enum cell_kind kind_of(const json_t *cell)
{
    static const char *const types[OTHER] = { "TRELLIS_COMB", "TRELLIS_FF", "TRELLIS_RAMW",
                                              "DP16KD", "MULT18X18D" };
    const char *type = json_string_value(json_object_get(cell, "type"));
    enum cell_kind kind = LUT;
    while (kind < OTHER && (!type || strcmp(type, types[kind]) != 0))
        kind++;
    return kind;
}

static enum pin_role role_of(enum cell_kind kind, const char *port)
{
    if (kind == LUT && is_one_of(port, "FCI FCO"))
        return CARRY;
    if (kind == LUT && is_one_of(port, "M F1 FXA FXB OFX"))
        return MULTIPLEXER;
    return kind == DSP || (kind == LUT && *port != 'W') ? DATA : SETUP;
}

static void read_pins(struct reader *reader, struct cell *cell,
                      const struct placement_request *request)
{
    struct layout *layout = reader->layout;
    const char *port;
    json_t *bits;
    cell->first_pin = layout->pins.count;
    json_object_foreach (json_object_get(cell->json, "connections"), port, bits) {
        int net = json_integer_value(json_array_get(bits, 0));
        if (net <= 0)
            continue;
        /* Clocks have a network of their own. */
        if (strstr(port, "CLK") || !strcmp(port, "WCK")) {
            if (cell->kind != OTHER || !strcmp(port, "CLK"))
                cell->period = request->period_of(request->context, net);
            continue;
        }
        bool drives = !strcmp(text_of(cell->json, "port_directions", port), "output");
        while ((int)layout->nets.count <= net)
            vec_push(&layout->arena, &layout->nets, (struct net){ .driver = NONE });
        if (drives)
            layout->nets.items[net].driver = layout->pins.count;
        vec_push(&layout->arena, &layout->pins,
                 (struct pin){ layout->cells.count, net, drives, is_one_of(port, "LSR WRE"),
                               .role = role_of(cell->kind, port), port });
    }
    cell->pin_end = layout->pins.count;
}

static void read_cell(struct reader *reader, json_t *json, const struct placement_request *request)
{
    struct layout *layout = reader->layout;
    const char *mode = text_of(json, "parameters", "MODE");
    const char *site = text_of(json, "attributes", "NEXTPNR_BEL");
    site = *site ? site : text_of(json, "attributes", "BEL");
    struct cell cell = { json, site, kind_of(json), NONE, .uses_m = net_at(json, "M") };
    read_pins(reader, &cell, request);
    cell.is_ram = cell.kind == LUT && !strcmp(mode, "DPRAM");
    cell.is_carry = cell.kind == LUT && !strcmp(mode, "CCU2");
    if (cell.kind == FLOP) {
        cell.slice_key = key_of(reader, json, (const char *[]){ "CE", "", "CEMUX", "GSR", "" });
        cell.tile_key =
            key_of(reader, json, (const char *[]){ "CLK", "LSR", "CLKMUX", "LSRMUX", "SRMODE" });
        cell.inverted = is_one_of(text_of(json, "parameters", "CLKMUX"), "INV 0") ||
                        is_one_of(text_of(json, "parameters", "LSRMUX"), "INV");
    } else if (cell.kind == RAM_WRITER) {
        vec_push(&layout->arena, &reader->ram_writers, layout->cells.count);
    } else if (!strcmp(mode, "RAMW_BLOCK")) {
        vec_push(&layout->arena, &reader->ram_padding, layout->cells.count);
    }
    vec_push(&layout->arena, &layout->cells, cell);
}

/* Whether a sink's wire is a dedicated one, and if so how far along it is from its driver. */
static bool is_tied(const struct reader *reader, int sink, int driver, int *step)
{
    const struct layout *layout = reader->layout;
    const struct cell *cell = &layout->cells.items[layout->pins.items[sink].cell];
    const struct cell *source = &layout->cells.items[layout->pins.items[driver].cell];
    const char *port = layout->pins.items[sink].port;
    if (cell->kind == FLOP) {
        *step = 0;
        return !strcmp(port, "DI");
    }
    if (cell->kind != LUT)
        return false;
    if (!strcmp(port, "WD")) /* from WDO0 to WDO3, on the third slice */
        *step = layout->pins.items[driver].port[3] - '0' - 4;
    else if (is_one_of(port, "FXA FXB"))
        *step = (port[2] == 'A' ? -1 : 1) * (net_at(source->json, "F1") ? 1 : 2);
    else
        *step = !strcmp(port, "FCI") ? 1 : -1;
    return is_one_of(port, "WD FXA FXB FCI F1");
}

static void find_ties(struct reader *reader)
{
    struct layout *layout = reader->layout;
    for (int index = 0; index < (int)layout->pins.count; index++) {
        struct pin *pin = &layout->pins.items[index];
        int driver = layout->nets.items[pin->net].driver, step;
        if (pin->drives || driver == NONE)
            continue;
        int source = layout->pins.items[driver].cell;
        bool tied = is_tied(reader, index, driver, &step);
        pin->dedicated = tied || layout->cells.items[source].kind == RAM_WRITER;
        if (tied)
            vec_push(&layout->arena, &reader->ties, (struct tie){ pin->cell, source, step });
    }
    /* Two unconnected LUTs stand for each writer's slice, and any two will do. */
    for (uint32_t i = 0; i < reader->ram_padding.count && i / 2 < reader->ram_writers.count; i++)
        vec_push(
            &layout->arena, &reader->ties,
            (struct tie){ reader->ram_padding.items[i], reader->ram_writers.items[i / 2], i % 2 });
}

/* Union-find, in which `position` counts from the cell that `block` names. */
static int find_root(struct cell *cells, int index)
{
    int parent = cells[index].block;
    if (parent == NONE)
        return index;
    int root = find_root(cells, parent);
    cells[index].position += parent == root ? 0 : cells[parent].position;
    cells[index].block = root;
    return root;
}

static void shape_block(struct layout *layout, struct block *block)
{
    struct cell *cells = layout->cells.items;
    int least = 0, most = 0, luts = 0, flops = 0;
    bool whole_tile = false;
    for (const int *i = layout->members + block->first_cell; i < layout->members + block->cell_end;
         i++) {
        least = cells[*i].position < least ? cells[*i].position : least;
        most = cells[*i].position > most ? cells[*i].position : most;
        luts += cells[*i].kind == LUT;
        flops += cells[*i].kind == FLOP;
        whole_tile |= cells[*i].is_ram || cells[*i].is_carry;
    }
    for (int i = block->first_cell; i < block->cell_end; i++)
        cells[layout->members[i]].position -= least;

    const struct cell *first = &cells[layout->members[block->first_cell]];
    const char *site = first->fixed_site;
    block->kind = first->kind <= RAM_WRITER ? LUT : first->kind;
    block->slots = most - least + 1;
    block->alignment = whole_tile ? SLOTS : block->slots;
    block->area = block->size = luts ? luts + 0.15f * flops : 0.6f * flops;
    block->fixed = *site || block->kind == OTHER;
    if (block->kind == LUT && *site)
        layout_fail(layout, "the placer cannot keep a LUT or flop on %.40s; use placer=heap", site);
    if (*site) {
        char *rest;
        block->x = strtol(site + 1, &rest, 10);
        block->y = *rest ? strtol(rest + 2, NULL, 10) : 0;
    }
}

static void form_blocks(struct reader *reader)
{
    struct layout *layout = reader->layout;
    struct cell *cells = layout->cells.items;
    int count = layout->cells.count;
    vec_for_each (tie, &reader->ties) {
        int sink = find_root(cells, tie->sink), driver = find_root(cells, tie->driver);
        if (sink == driver)
            continue;
        cells[sink].position = cells[tie->driver].position + tie->step - cells[tie->sink].position;
        cells[sink].block = driver;
    }

    int *roots = arena_new(&layout->arena, int, count);
    int *sizes = arena_new_zeroed(&layout->arena, int, count);
    for (int i = 0; i < count; i++)
        sizes[roots[i] = find_root(cells, i)]++;
    for (int i = 0, next = 0; i < count; next += sizes[i++]) {
        if (roots[i] != i)
            continue;
        cells[i].block = layout->blocks.count;
        vec_push(&layout->arena, &layout->blocks, (struct block){ next, next });
    }
    layout->members = arena_new(&layout->arena, int, count);
    for (int i = 0; i < count; i++) {
        cells[i].block = cells[roots[i]].block;
        layout->members[block_of(layout, i)->cell_end++] = i;
    }
    vec_for_each (block, &layout->blocks)
        shape_block(layout, block);
}

static bool is_routed(const struct layout *layout, const struct pin *pin)
{
    return !pin->dedicated && layout->nets.items[pin->net].driver != NONE;
}

static void list_net_pins(struct layout *layout)
{
    vec_for_each (pin, &layout->pins)
        layout->nets.items[pin->net].pin_end += is_routed(layout, pin);
    int next = 0;
    layout->net_pins = arena_new(&layout->arena, int, layout->pins.count);
    vec_for_each (net, &layout->nets) {
        net->first_pin = next;
        next += net->pin_end;
        net->pin_end = net->first_pin;
        if (net->driver != NONE)
            layout->net_pins[net->pin_end++] = net->driver;
    }
    vec_for_each (pin, &layout->pins) {
        if (is_routed(layout, pin) && !pin->drives)
            layout->net_pins[layout->nets.items[pin->net].pin_end++] = pin - layout->pins.items;
    }
}

void netlist_read(struct layout *layout, json_t *cells, const struct placement_request *request)
{
    struct reader reader = { layout, layout->control_sets };
    const char *name;
    json_t *cell;
    json_object_foreach (cells, name, cell)
        read_cell(&reader, cell, request);
    find_ties(&reader);
    form_blocks(&reader);
    list_net_pins(layout);
}

static json_t *site_name(const struct layout *layout, int index)
{
    const struct cell *cell = &layout->cells.items[index];
    int x = cell_x(layout, index), y = cell_y(layout, index);
    int slot = cell_slot(layout, index);
    switch (cell->kind) {
    case BLOCK_RAM:
        return json_sprintf("X%d/Y%d/EBR%d", x, y, site_number(layout->fabric, BLOCK_RAM, x));
    case DSP: return json_sprintf("X%d/Y%d/MULT18_%d", x, y, site_number(layout->fabric, DSP, x));
    case RAM_WRITER: return json_sprintf("X%d/Y%d/SLICEC.RAMW", x, y);
    default:
        return json_sprintf("X%d/Y%d/SLICE%c.%s%d", x, y, 'A' + slot / 2,
                            cell->kind == LUT ? "K" : "FF", slot % 2);
    }
}

void netlist_write_sites(struct layout *layout)
{
    for (int i = 0; i < (int)layout->cells.count; i++) {
        json_t *attributes = json_object_get(layout->cells.items[i].json, "attributes");
        if (!block_of(layout, i)->fixed &&
            json_object_set_new(attributes, "BEL", site_name(layout, i)))
            layout_fail(layout, "out of memory");
    }
}
