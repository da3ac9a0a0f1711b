/* The linker's waits are as loose as the rules allow. Random programs under `check` show that they
 * are tight enough for the RTL. */
#include <stdio.h>

#include "tests/isa/programs.h"

/* Each line is an instruction and, after `=>`, the waits that it must have: a, m and the count for
 * the two units, and r for wait_address. `nop` and `end` follow them. */
static void expect_waits(const char *const *lines, size_t count)
{
    char text[1024];
    FILE *out = fmemopen(text, sizeof text, "w");
    fputs(".sampled_image t[], 0, 0\n.sampler s[], 0, 1\n", out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%.*s\n", (int)strcspn(lines[i], "="), lines[i]);
    fputs("nop\nend", out);
    fclose(out);

    struct heddle_program *program = assemble(text);
    for (size_t i = 0; i < count; i++) {
        struct isa_waits waits = isa_decode_waits(program->code[i]);
        char got[16] = "", *end = got;
        if (waits.alu != ISA_NO_WAIT_ALU)
            end += sprintf(end, " a%u", waits.alu);
        if (waits.memory != ISA_NO_WAIT_MEMORY)
            end += sprintf(end, " m%u", waits.memory);
        if (waits.address)
            sprintf(end, " r");
        const char *arrow = strstr(lines[i], "=>");
        if (strcmp(got, arrow ? arrow + 2 : "") != 0)
            fail_msg("'%s' waits for '%s'", lines[i], got);
    }
    free(program);
}

#define EXPECT_WAITS(...)                                                                          \
    expect_waits((const char *[]){ __VA_ARGS__ }, LENGTH(((const char *[]){ __VA_ARGS__ })))

static void a_read_waits_for_its_writer_alone(void **state)
{
    (void)state;
    EXPECT_WAITS("v_mov v0, 1", "v_mov v1, 1", "v_mov v2, 1 => a2", "v_mov v3, v0 => a1",
                 "v_mov v4, v2", "v_mov v5, v1 => a0", "rcp v6, v5");
    EXPECT_WAITS("load v0, shared[0]", "load s1, shared[4] => m1", "v_mov v2, v0 => m0",
                 "s_mov s2, s1", "v_mov v3, s2");
    EXPECT_WAITS("v_mov v0, 1", "v_mov v1, 1", "v_mov v1, 1", "v_mov v1, 1", "nop => a2",
                 "v_mov v2, v0");
}

static void constants_are_not_registers(void **state)
{
    (void)state;
    EXPECT_WAITS("v_mov v0, 1", "v_iadd v1, lane, 0x10000000", "v_iadd v2, lane, 0x40004000",
                 "load v3, shared[1][0]", "shuffle v4, v9, 0");
}

static void writes_wait_only_for_other_units(void **state)
{
    (void)state;
    EXPECT_WAITS("v_mov v0, 1", "v_mov v0, 2 => a0", "load v0, shared[0]",
                 "load v0, shared[0] => m0", "v_mov v0, 3");
    EXPECT_WAITS("v_ieq s0, lane, 1 => a0", "s_mov s0, 0");
}

static void the_memory_unit_reads_late(void **state)
{
    (void)state;
    EXPECT_WAITS("store v0, shared[v1 + s0]", "s_mov s0, 0 => r", "v_mov v1, 0",
                 "v_mov v1, 1 => m0", "v_mov v0, 0");
    EXPECT_WAITS("load v0, shared[v1] => m0", "v_mov v1, v0");
    EXPECT_WAITS("load v0, shared[0] => m0", "atomic_cmpswap v0, shared[4], v1");
}

static void texture_instructions_use_whole_runs(void **state)
{
    (void)state;
    EXPECT_WAITS("v_mov v2, 0", "v_mov v3, 0 => a1", "sample v4.rb, t[v8][v9], v0.uvl",
                 "v_mov v7, v6 => r", "v_mov v9, 0 => m0", "v_mov v7, v5");
    /* Another sample keeps its place in line, but a load would overtake both. */
    EXPECT_WAITS("sample v4.r, t, v0.u", "fetch v5.r, t, v0.u => m0", "load v6, shared[0]",
                 "sample v7.r, t, v0.u");
}

static void hazards_follow_branches_and_loops(void **state)
{
    (void)state;
    EXPECT_WAITS("load v0, shared[0]", "b_ieq s0, 0, skip => m0", "nop", "skip: v_mov v1, v0");
    EXPECT_WAITS("load v0, shared[0]", "b_ieq s0, 0, skip", "load v1, shared[4]", "skip: nop => m0",
                 "v_mov v2, v0");
    EXPECT_WAITS("again: nop => m1", "v_mov v1, v0", "nop => a0", "load v0, shared[v1]",
                 "load v2, shared[4]", "b_ieq s0, 0, again");
}

static void calls_returns_and_the_end_drain_both_units(void **state)
{
    (void)state;
    EXPECT_WAITS("call s0, function => a0 m0", "nop => a0 m0", "end", "function: v_mov v0, 1",
                 "return s0 => a0 m0");
}

static void next_unit_is_the_likelier_successors(void **state)
{
    (void)state;
    struct heddle_program *program =
        assemble("top: v_mov v0, 1\n b_ieq s0, 0, last\n rcp v1, v1\n"
                 "loop s0, top\n jump last\n nop\n last: rcp v0, v0\n end");
    const uint8_t units[] = { ISA_UNIT_SCALAR, ISA_UNIT_MEMORY, ISA_UNIT_SCALAR, ISA_UNIT_VECTOR,
                              ISA_UNIT_MEMORY };
    for (size_t i = 0; i < LENGTH(units); i++)
        assert_int_equal(isa_decode_waits(program->code[i]).next_unit, units[i]);
    free(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_waits_for_its_writer_alone),
        cmocka_unit_test(constants_are_not_registers),
        cmocka_unit_test(writes_wait_only_for_other_units),
        cmocka_unit_test(the_memory_unit_reads_late),
        cmocka_unit_test(texture_instructions_use_whole_runs),
        cmocka_unit_test(hazards_follow_branches_and_loops),
        cmocka_unit_test(calls_returns_and_the_end_drain_both_units),
        cmocka_unit_test(next_unit_is_the_likelier_successors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
