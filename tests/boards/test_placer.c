/* The placer on made-up designs, and the router too if the argument names nextpnr's description of
 * the 25F. The suite `synthesis` does that, and has nextpnr judge a real design. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "boards/place/place.h"
#include "sim/tools.h"

#define CLOCK 1
#define SIDE 12

/* Twenty columns of logic, and eight block RAMs and DSPs. */
static const struct fabric fabric = { 22, 14, 100, { 5 }, { 10 } };

struct site {
    int x, y, slot;
};

static double period_of(const void *context, json_int_t net)
{
    (void)context;
    return net == CLOCK ? 20 : 0;
}

/* The arguments are pairs of a port and a net, up to a NULL. A net below 0 is driven. */
static void add(json_t *cells, const char *type, const char *mode, int number, ...)
{
    json_t *nets = json_object(), *directions = json_object();
    va_list ports;
    va_start(ports, number);
    for (const char *port; (port = va_arg(ports, const char *));) {
        int net = va_arg(ports, int);
        json_object_set_new(nets, port, net ? json_pack("[i]", abs(net)) : json_array());
        json_object_set_new(directions, port, json_string(net < 0 ? "output" : "input"));
    }
    va_end(ports);
    char name[64];
    snprintf(name, sizeof name, "%s %d", type, number);
    json_object_set_new(cells, name,
                        json_pack("{ss s{ss} s{} so so}", "type", type, "parameters", "MODE", mode,
                                  "attributes", "connections", nets, "port_directions",
                                  directions));
}

static const char *site_name(json_t *cells, const char *type, int number)
{
    char name[64];
    snprintf(name, sizeof name, "%s %d", type, number);
    json_t *attributes = json_object_get(json_object_get(cells, name), "attributes");
    const char *site = json_string_value(json_object_get(attributes, "BEL"));
    assert_non_null(site);
    return site;
}

static struct site site_of(json_t *cells, const char *type, int number)
{
    char *rest;
    struct site site = { strtol(site_name(cells, type, number) + 1, &rest, 10) };
    site.y = strtol(rest + 2, &rest, 10);
    site.slot = 2 * (rest[strlen("/SLICE")] - 'A') + rest[strlen(rest) - 1] - '0';
    return site;
}

#define LUT "TRELLIS_COMB"
#define FLOP "TRELLIS_FF"

/* In slots, which run on eastward from tile to tile. */
static int distance(struct site from, struct site to)
{
    assert_int_equal(from.y, to.y);
    return 8 * (to.x - from.x) + to.slot - from.slot;
}

static struct placement_report placed(json_t *cells, uint32_t seed)
{
    struct placement_report report;
    assert_true(place(cells, &(struct placement_request){ &fabric, seed, period_of }, &report));
    json_t *taken = json_object(), *cell;
    const char *name;
    json_object_foreach (cells, name, cell) {
        json_t *site = json_object_get(json_object_get(cell, "attributes"), "BEL");
        json_object_set(taken, json_string_value(site), cell);
    }
    assert_int_equal(json_object_size(taken), json_object_size(cells));
    json_decref(taken);
    return report;
}

/* Each LUT reads the flops to its west and north. Columns have enables, and rows resets. */
static json_t *mesh(void)
{
    json_t *cells = json_object();
    for (int i = 0; i < SIDE * SIDE; i++) {
        add(cells, LUT, "LOGIC", i, "A", i % SIDE ? 999 + i : 0, "B",
            i >= SIDE ? 1000 + i - SIDE : 0, "F", -2000 - i, NULL);
        add(cells, FLOP, "", i, "DI", 2000 + i, "CLK", CLOCK, "CE", 10 + i % SIDE / 2, "LSR",
            50 + i / SIDE / 3, "Q", -1000 - i, NULL);
    }
    return cells;
}

static void a_mesh_stays_short_and_keeps_the_rules_on_flops(void **state)
{
    (void)state;
    json_t *cells = mesh(), *again = mesh();
    /* At random, each of its 144 nets would be some 15 tiles long. */
    assert_in_range(placed(cells, 1).wire_length, 1, 2 * SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        struct site flop = site_of(cells, FLOP, i);
        assert_int_equal(distance(site_of(cells, LUT, i), flop), 0);
        assert_true(flop.y != 5 && flop.y != 10);
        for (int j = 0; j < i; j++) {
            struct site other = site_of(cells, FLOP, j);
            bool same_tile = other.x == flop.x && other.y == flop.y;
            assert_true(!same_tile || i / SIDE / 3 == j / SIDE / 3);
            assert_true(!same_tile || flop.slot / 2 != other.slot / 2 ||
                        i % SIDE / 2 == j % SIDE / 2);
        }
    }
    placed(again, 1);
    assert_true(json_equal(cells, again));
    json_decref(cells);
    json_decref(again);
}

static void dedicated_wires_tie_cells_together(void **state)
{
    (void)state;
    json_t *cells = json_object();
    for (int i = 0; i < 20; i++)
        add(cells, LUT, "CCU2", i, "FCI", i ? 99 + i : 0, "FCO", -100 - i, NULL);
    /* Eight ways: two slices, each with its own multiplexer, and one more between them. */
    add(cells, LUT, "LOGIC", 20, "F1", 201, "M", 2, "OFX", -210, NULL);
    add(cells, LUT, "LOGIC", 21, "F", -201, "FXA", 211, "FXB", 210, "M", 3, "OFX", -212, NULL);
    add(cells, LUT, "LOGIC", 22, "F1", 202, "M", 2, "OFX", -211, NULL);
    add(cells, LUT, "LOGIC", 23, "F", -202, NULL);
    add(cells, "TRELLIS_RAMW", "", 0, "WDO0", -300, "WDO1", -301, "WDO2", -302, "WDO3", -303, NULL);
    for (int i = 0; i < 6; i++)
        add(cells, LUT, i < 4 ? "DPRAM" : "RAMW_BLOCK", 30 + i, "WD", i < 4 ? 300 + i : 0, NULL);
    placed(cells, 2);

    static const int first[] = { 0, 20, 30 }, count[] = { 20, 4, 6 }, alignment[] = { 8, 4, 8 };
    for (int group = 0; group < 3; group++) {
        struct site start = site_of(cells, LUT, first[group]);
        assert_int_equal(start.slot % alignment[group], 0);
        for (int i = 0; i < count[group]; i++)
            assert_int_equal(distance(start, site_of(cells, LUT, first[group] + i)), i);
    }
    assert_int_equal(site_of(cells, "TRELLIS_RAMW", 0).x, site_of(cells, LUT, 30).x);
    json_decref(cells);
}

static void blocks_take_the_sites_that_are_free(void **state)
{
    (void)state;
    json_t *cells = mesh();
    for (int i = 0; i < 8; i++) {
        add(cells, "DP16KD", "", i, "DIA0", 1000 + 17 * i, "CLKA", CLOCK, NULL);
        add(cells, "MULT18X18D", "", i, "A0", 1000 + 17 * i, NULL);
    }
    json_object_set_new(json_object_get(json_object_get(cells, "DP16KD 3"), "attributes"), "BEL",
                        json_string("X19/Y5/EBR3"));
    placed(cells, 3);
    assert_string_equal(site_name(cells, "DP16KD", 3), "X19/Y5/EBR3");
    for (int i = 0; i < 8; i++) {
        assert_non_null(strstr("X4/Y5/EBR0 X6/Y5/EBR1 X8/Y5/EBR2 X10/Y5/EBR3 X13/Y5/EBR0 "
                               "X15/Y5/EBR1 X17/Y5/EBR2 X19/Y5/EBR3",
                               site_name(cells, "DP16KD", i)));
        assert_int_equal(site_of(cells, "MULT18X18D", i).y, 10);
    }
    json_decref(cells);
}

static void a_design_that_cannot_fit_is_refused(void **state)
{
    (void)state;
    static const struct {
        const char *type, *says;
        int count;
    } cases[] = { { "DP16KD", "too few block RAMs", 9 }, { FLOP, "does not fit", 21 * 11 + 1 } };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        json_t *cells = json_object();
        for (int i = 0; i < cases[c].count; i++)
            add(cells, cases[c].type, "", i, "LSR", 10 + i, NULL);
        struct placement_report report;
        assert_false(place(cells, &(struct placement_request){ &fabric, 1, period_of }, &report));
        assert_non_null(strstr(report.error, cases[c].says));
        json_decref(cells);
    }
}

/* nextpnr checks all else, but would take any order of a LUT's inputs. */
static void only_plain_luts_have_any_inputs_swapped(void **state)
{
    json_t *cells = mesh();
    for (int i = 0; i < 70; i++) {
        int a = 1000 + i, carry = 3000 + i;
        if (i < 64)
            add(cells, LUT, "CCU2", 200 + i, "A", a, "B", a + 20, "C", a + 40, "D", a + 60, "FCI",
                i ? carry - 1 : 0, "FCO", -carry, NULL);
        else if (i < 68)
            add(cells, LUT, "DPRAM", 200 + i, "A", a, "B", a + 20, "C", a + 40, "WD", carry, NULL);
        else
            add(cells, LUT, "RAMW_BLOCK", 200 + i, NULL);
    }
    add(cells, "TRELLIS_RAMW", "", 0, "WDO0", -3064, "WDO1", -3065, "WDO2", -3066, "WDO3", -3067,
        NULL);
    struct placement_request request = { &(struct fabric){ 70, 48, 33, { 25, 37 }, { 13 } },
                                         1,
                                         period_of,
                                         NULL,
                                         *state,
                                         6,
                                         json_array() };
    struct placement_report report;
    assert_true(place(cells, &request, &report));
    char *routes = json_dumps(request.routes, 0);

    int in_pairs[3] = { 0 }, across[3] = { 0 }; /* plain, carry, RAM */
    for (int number = 0; number < 268; number += number == SIDE * SIDE - 1 ? 200 - number : 1) {
        struct site site = site_of(cells, LUT, number);
        int kind = (number >= 200) + (number >= 264);
        for (int from = 0; from < 4; from++) {
            for (int to = 0; to < 4; to++) {
                char pip[64];
                snprintf(pip, sizeof pip, "X%d/Y%d/0_0_%c%d->0_0_%c%d_SLICE", site.x, site.y,
                         'A' + from, site.slot, 'A' + to, site.slot);
                if (from != to && strstr(routes, pip))
                    (from / 2 == to / 2 ? in_pairs : across)[kind]++;
            }
        }
    }
    assert_true(across[0] && in_pairs[1]);
    assert_int_equal(across[1] + across[2] + in_pairs[2], 0);
    free(routes);
    json_decref(request.routes);
    json_decref(cells);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        size_t size;
        char *database = file_read(argv[1], &size);
        const struct CMUnitTest routing[] = {
            cmocka_unit_test_prestate(only_plain_luts_have_any_inputs_swapped, database),
        };
        int status = !database || cmocka_run_group_tests(routing, NULL, NULL);
        free(database);
        return status;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_stays_short_and_keeps_the_rules_on_flops),
        cmocka_unit_test(dedicated_wires_tie_cells_together),
        cmocka_unit_test(blocks_take_the_sites_that_are_free),
        cmocka_unit_test(a_design_that_cannot_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
