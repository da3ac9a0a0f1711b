/* Every instruction, on one warp, against answers that were worked out apart from the emulator. */
#include <math.h>
#include <stdio.h>

#include "ir/arith.h"
#include "tests/sim/directed.h"

#define ALL 0xffffffffU
#define NAN_BITS 0x7fc00000

static struct rig rig;

/* The body starts with v0 = 0, v1 = lane and v2 = 4 * lane, and leaves its answer in v0. Word i of
 * the 64 in `data` starts as 100 + i. */
static const uint32_t *run_body(const char *body)
{
    uint32_t *out = rig_bind_buffer(&rig, 0, 128), *data = rig_bind_buffer(&rig, 1, 256);
    for (uint32_t i = 0; i < 64; i++)
        data[i] = 100 + i;
    rig_load(&rig,
             ".workgroup_size 32\n .storage out, 0, 0\n .storage data, 0, 1\n .shared 256\n"
             ".scratch 12\n v_mov v0, 0\n v_mov v1, lane\n v_shl v2, lane, 2\n %s\n"
             "s_mov exec, -1\n store v0, out[v2]\n end",
             body);
    dispatch(&rig, 1);
    return out;
}

#define EXPECT(body, expected)                                                                     \
    do {                                                                                           \
        const uint32_t *out = run_body(body);                                                      \
        EXPECT_WORDS(out, 32, lane, expected)                                                      \
    } while (0)

struct known_answer {
    const char *name, *operands[3];
    uint32_t result;
};

/* Puts the operands in registers 3 to 5 of the file, and runs the instruction on them. */
static void check_answer(const struct known_answer *answer, const char *prefix, char file,
                         const char *dst, const char *ending)
{
    char body[256];
    FILE *text = fmemopen(body, sizeof body, "w");
    for (int i = 0; i < 3 && answer->operands[i]; i++)
        fprintf(text, "%c_mov %c%d, %s\n", file, file, 3 + i, answer->operands[i]);
    fprintf(text, "%s%s %s", prefix, answer->name, dst);
    for (int i = 0; i < 3 && answer->operands[i]; i++)
        fprintf(text, "%s%c%d", i || *dst ? ", " : "", file, 3 + i);
    fputs(ending, text);
    fclose(text);

    const uint32_t *out = run_body(body);
    for (int lane = 0; lane < 32; lane++) {
        if (out[lane] != answer->result)
            fail_msg("%s\ngave 0x%x in lane %d, not 0x%x", body, out[lane], lane, answer->result);
    }
}

static void integer_arithmetic(void **state)
{
    (void)state;
    static const struct known_answer answers[] = {
        { "iadd", { "0xfffffffe", "5" }, 3 },
        { "isub", { "3", "5" }, 0xfffffffe },
        { "imul", { "0x10001", "0xffff0003" }, 0x20003 },
        { "and", { "0xff00ff00", "0x0ff00ff0" }, 0x0f000f00 },
        { "or", { "0xff00ff00", "0x0ff00ff0" }, 0xfff0fff0 },
        { "xor", { "0xff00ff00", "0x0ff00ff0" }, 0xf0f0f0f0 },
        { "andn", { "0xff00ff00", "0x0ff00ff0" }, 0xf000f000 },
        { "shl", { "0x80000003", "36" }, 0x30 },
        { "shr", { "0x80000030", "36" }, 0x08000003 },
        { "sar", { "0x80000030", "36" }, 0xf8000003 },
        { "sar", { "0x80000030", "32" }, 0x80000030 },
    };
    for (size_t i = 0; i < LENGTH(answers); i++) {
        check_answer(&answers[i], "v_", 'v', "v0", "");
        check_answer(&answers[i], "v_", 's', "v0", "");
        check_answer(&answers[i], "s_", 's', "s0", "\n v_mov v0, s0");
    }
}

static void integer_comparisons(void **state)
{
    (void)state;
    static const struct known_answer answers[] = {
        { "ieq", { "7", "7" }, ALL },  { "ieq", { "7", "8" }, 0 },  { "ine", { "7", "7" }, 0 },
        { "ine", { "7", "8" }, ALL },  { "ilt", { "7", "7" }, 0 },  { "ilt", { "-1", "1" }, ALL },
        { "ile", { "7", "7" }, ALL },  { "ile", { "1", "-1" }, 0 }, { "ult", { "7", "7" }, 0 },
        { "ult", { "1", "-1" }, ALL }, { "ule", { "-1", "1" }, 0 }, { "ule", { "7", "7" }, ALL },
    };
    for (size_t i = 0; i < LENGTH(answers); i++) {
        check_answer(&answers[i], "v_", 'v', "s0", "\n v_mov v0, s0");
        check_answer(&answers[i], "s_", 's', "s0", "\n v_mov v0, s0");
        check_answer(&answers[i], "b_", 's', "", ", yes\n jump no\n yes: v_mov v0, -1\n no:");
    }
}

static void vector_arithmetic(void **state)
{
    (void)state;
    static const struct known_answer answers[] = {
        { "v_fadd", { "1.5", "2.25" }, 0x40700000 },
        { "v_fadd", { "16777216.0", "1.0" }, 0x4b800000 }, /* a tie goes to even */
        { "v_fadd", { "inf", "-inf" }, NAN_BITS },
        { "v_fadd", { "0xff000000", "0xff000000" }, 0xff800000 }, /* the sum overflows */
        { "v_fadd", { "0x80c00000", "0x00800000" }, 0x80000000 }, /* or is flushed */
        { "v_fmul", { "-1.5", "4.0" }, 0xc0c00000 },
        { "v_fmul", { "0x00800000", "-0.5" }, 0x80000000 }, /* a denormal is flushed */
        { "v_fmul", { "0x7f000000", "-2.0" }, 0xff800000 }, /* overflow */
        { "v_fmad", { "2.0", "3.0", "1.0" }, 0x40e00000 },
        { "v_fmad", { "4097.0", "4097.0", "-16785408.0" }, 0 }, /* fused, it would be 1 */
        { "v_fmin", { "2.0", "-1.0" }, 0xbf800000 },
        { "v_fmin", { "nan", "1.0" }, 0x3f800000 },
        { "v_fmax", { "2.0", "-1.0" }, 0x40000000 },
        { "v_ffloor", { "-1.5" }, 0xc0000000 },
        { "v_fceil", { "1.25" }, 0x40000000 },
        { "v_ftrunc", { "-1.75" }, 0xbf800000 },
        { "v_frint", { "2.5" }, 0x40000000 },
        { "v_f2i", { "-7.9" }, -7 },
        { "v_f2i", { "3e9" }, 0x7fffffff },
        { "v_f2u", { "3e9" }, 3000000000 },
        { "v_f2u", { "-2.0" }, 0 },
        { "v_i2f", { "-2" }, 0xc0000000 },
        { "v_u2f", { "0xffffffff" }, 0x4f800000 },
        { "v_imin", { "-1", "1" }, ALL },
        { "v_imax", { "-1", "1" }, 1 },
        { "v_umin", { "-1", "1" }, 1 },
        { "v_umax", { "-1", "1" }, ALL },
        { "v_imad", { "-3", "5", "20" }, 5 },
        { "v_umulhi", { "-2", "3" }, 2 },
        { "v_imulhi", { "-2", "3" }, ALL },
        { "clz", { "0x00012345" }, 15 },
        { "clz", { "0" }, 32 },
        { "popcount", { "0xf0000101" }, 6 },
        { "bitrev", { "0x80000006" }, 0x60000001 },
    };
    for (size_t i = 0; i < LENGTH(answers); i++)
        check_answer(&answers[i], "", 'v', "v0", "");
}

static void float_comparisons(void **state)
{
    (void)state;
    static const struct known_answer answers[] = {
        { "feq", { "0.0", "-0.0" }, ALL },  { "feq", { "nan", "nan" }, 0 },
        { "fne", { "1.0", "1.0" }, 0 },     { "fne", { "nan", "1.0" }, ALL },
        { "flt", { "-2.0", "-1.0" }, ALL }, { "flt", { "nan", "1.0" }, 0 },
        { "fle", { "1.0", "1.0" }, ALL },   { "fle", { "1.0", "nan" }, 0 },
        { "fltu", { "1.0", "1.0" }, 0 },    { "fltu", { "nan", "1.0" }, ALL },
        { "fleu", { "2.0", "1.0" }, 0 },    { "fleu", { "1.0", "nan" }, ALL },
    };
    for (size_t i = 0; i < LENGTH(answers); i++)
        check_answer(&answers[i], "v_", 'v', "s0", "\n v_mov v0, s0");
}

static void special_functions(void **state)
{
    (void)state;
    for (int function = 0; function < 7; function++) {
        static const char *const names[] = { "rcp", "rsq", "sqrt", "exp2", "log2", "sin", "cos" };
        char body[128];
        snprintf(body, sizeof body, "v_u2f v3, lane\n v_fmad v3, v3, 0.125, 0.125\n %s v0, v3",
                 names[function]);
        const uint32_t *out = run_body(body);
        for (int lane = 0; lane < 32; lane++) {
            double x = (lane + 1) * 0.125, angle = 2 * M_PI * x;
            double exact[] = {
                1 / x, 1 / sqrt(x), sqrt(x), exp2(x), log2(x), sin(angle), cos(angle)
            };
            assert_float_equal(arith_as_float(out[lane]), exact[function], 1e-4);
        }
    }
}

static void operands_and_modifiers(void **state)
{
    (void)state;
    EXPECT("v_iadd v0, v1, -8192", lane - 8192);
    EXPECT("v_isub v0, 0x40000, lane", 0x40000 - lane);
    EXPECT("v_xor v0, v1, 0x12345678", lane ^ 0x12345678);
    EXPECT("v_imad v0, lane, 3, 3", lane * 3 + 3);
    EXPECT("s_mov exec, 0xf0\n v_mov v0, exec", lane / 4 == 1 ? 0xf0 : 0);
    EXPECT("v_mov v3, -2.0\n v_fmad v0, |v3|, -v3, -|v3|", 0x40000000);
    EXPECT("s_mov s0, -2.0\n v_fmul v0, -s0, 1.1", 0x400ccccd);
    EXPECT("v_mov v0, -v1", lane | 0x80000000);
    EXPECT("s_mov s0, 0x5\n v_sel v0, 1.0, -(1.0), s0", lane & ~2U ? 0xbf800000 : 0x3f800000);
    EXPECT("s_mov exec, 0xff0\n v_ult s0, lane, 8\n s_mov exec, -1\n v_mov v0, s0", 0xf0);
}

static void scalar_instructions(void **state)
{
    (void)state;
    EXPECT("s_mov s1, 2\n s_sel s0, 7, s1, s1\n nop\n v_mov v0, s0", 7);
    EXPECT("s_mov s1, 2\n s_sel s0, 7, s1, zero\n fence\n v_mov v0, s0", 2);
    EXPECT("s_mov s1, 0x1234\n s_mov s2, 0xabcd\n s_blend s0, s1, s2, 0xff0\n v_mov v0, s0",
           0xa23d);
    EXPECT("s_find_lsb s0, 0x50\n v_mov v0, s0", 4);
    EXPECT("s_find_lsb s0, zero\n v_mov v0, s0", 0);
    EXPECT("s_mov exec, 0\n s_mov s0, 9\n s_mov exec, -1\n v_mov v0, s0", 9);
    EXPECT("s_mov s55, 5\n s_mov s23, 6\n v_imul v0, s55, s23", 30);
    EXPECT("s_get s0, clock\n nop\n s_get s1, clock\n v_isub v3, s1, s0\n v_umin v0, v3, 2", 2);
}

static void control_flow(void **state)
{
    (void)state;
    EXPECT("v_ult s0, lane, 10\n if s1, s0, other\n v_mov v0, 1\n other: else s1, s1, done\n"
           "v_mov v0, 2\n done: s_or exec, exec, s1\n v_iadd v0, v0, 10",
           lane < 10 ? 11 : 12);
    EXPECT("s_mov s2, 0\n if s1, zero, other\n s_mov s2, 1\n other: else s1, s1, done\n"
           "v_iadd v0, s2, 5\n done:",
           5);
    EXPECT("again: v_iadd v0, v0, 3\n v_ult s0, v0, lane\n loop s0, again",
           lane ? (lane + 2) / 3 * 3 : 3);
    EXPECT("s_mov s1, 0\n again: v_ule s0, lane, v0\n break s1, s0, s1, done\n v_iadd v0, v0, 1\n"
           "jump again\n done: s_mov exec, s1\n v_iadd v0, v0, 100",
           lane + 100);
    EXPECT("s_mov s0, 0\n again: v_iadd v0, v0, v1\n s_iadd s0, s0, 1\n b_ult s0, 127, again",
           127 * lane);
    EXPECT("call s5, add\n call s5, add\n jump done\n add: load v3, data[v2]\n v_iadd v0, v0, v3\n"
           "return s5\n done:",
           2 * (100 + lane));
}

static void loads_and_stores(void **state)
{
    (void)state;
    EXPECT("s_mov s0, 8\n load v0, data[v2 + s0 + 4]", 103 + lane);
    EXPECT("v_iadd v3, v2, 3\n load v0, data[v3]", 100 + lane);
    EXPECT("v_isub v3, v2, 32764\n load v0, data[v3 + 32764]", 100 + lane);
    EXPECT("s_mov exec, 0\n load s0, data[20]\n s_mov exec, -1\n v_mov v0, s0", 105);
    EXPECT("s_mov exec, 0xff\n load v0, data[v2]", lane < 8 ? 100 + lane : 0);
    EXPECT("s_mov exec, 0xf\n store v1, data[v2]\n s_mov exec, -1\n load v0, data[v2]",
           lane < 4 ? lane : 100 + lane);
    EXPECT("store v1, data[8]\n load v0, data[8]", 31);
    EXPECT("size v0, data", 256);
    EXPECT("size s0, data[1]\n v_iadd v0, s0, 1", 1);
    EXPECT("store v1, shared[v2]\n barrier\n v_xor v3, v2, 124\n load v0, shared[v3]", 31 - lane);
    EXPECT("v_shl v3, lane, 6\n store v2, shared[v3]\n load v0, shared[v3]",
           lane < 4 ? 4 * lane : 0);
    EXPECT("store v2, scratch[4]\n store v1, scratch[8]\n load v0, scratch[4]", 4 * lane);
    EXPECT("store v2, scratch[v2]\n load v0, scratch[v2]", lane < 4 ? 4 * lane : 0);
    EXPECT("v_iadd v3, lane, 7\n store v3, scratch[4]\n load s0, scratch[4]\n v_mov v0, s0", 7);
}

static void atomics(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int32_t operand, result; /* on a word that holds 100 */
    } answers[] = {
        { "add", -1, 68 },   { "and", 0x46, 0x44 }, { "or", 3, 103 },   { "imin", -5, -5 },
        { "imax", -5, 100 }, { "umin", -5, 100 },   { "umax", -5, -5 }, { "swap", 9, 9 },
    };
    for (size_t i = 0; i < 2 * LENGTH(answers); i++) {
        const char *slot = i % 2 ? "shared" : "data";
        char body[160];
        snprintf(body, sizeof body,
                 "v_mov v3, 100\n store v3, %s[4]\n v_mov v3, %d\n atomic_%s zero, %s[4], v3\n"
                 "load v0, %s[4]",
                 slot, answers[i / 2].operand, answers[i / 2].name, slot, slot);
        EXPECT(body, answers[i / 2].result);
    }
    EXPECT("atomic_xor zero, data[v2], v1\n load v0, data[v2]", (100 + lane) ^ lane);
    EXPECT("atomic_add v0, data[0], v1", 100 + lane * (lane - 1) / 2);
    EXPECT("store_coherent v1, data[v2]\n load_coherent v0, data[v2 + 4]",
           lane < 31 ? lane + 1 : 132);
    EXPECT("v_mov v0, 105\n atomic_cmpswap v0, data[v2], v1", 100 + lane);
    EXPECT("v_mov v3, 105\n atomic_cmpswap v3, data[v2], v1\n load v0, data[v2]",
           lane == 5 ? 5 : 100 + lane);
    EXPECT("v_mov v0, 7\n atomic_add v0, data[v2 + 192], v1", lane < 16 ? 148 + lane : 0);
}

static void shuffles(void **state)
{
    (void)state;
    EXPECT("shuffle v0, v2, v1 + 5", (lane + 5) % 32 * 4);
    EXPECT("shuffle_xor v0, v2, 17", (lane ^ 17) * 4);
    EXPECT("v_mov v0, 16\n shuffle_xor v0, v2, v0", (lane ^ 16) * 4);
    EXPECT("s_mov exec, 1\n shuffle v0, v2, 30", lane ? 0 : 120);
    EXPECT("s_mov s1, 60\n read_lane s0, v2, s1 + 1\n v_mov v0, s0", 116);
}

static void the_tests_above_cover_every_opcode(void **state)
{
    (void)state;
    for (int opcode = 0; opcode < ISA_OP_COUNT; opcode++) {
        unsigned form = isa_info[opcode].form; /* two have tests of their own, on other cores */
        if (!rig.loaded[opcode] && form != ISA_FORM_TEXTURE && form != ISA_FORM_BINDING)
            fail_msg("no test uses %s", isa_info[opcode].name);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_arithmetic),
        cmocka_unit_test(integer_comparisons),
        cmocka_unit_test(vector_arithmetic),
        cmocka_unit_test(float_comparisons),
        cmocka_unit_test(special_functions),
        cmocka_unit_test(operands_and_modifiers),
        cmocka_unit_test(scalar_instructions),
        cmocka_unit_test(control_flow),
        cmocka_unit_test(loads_and_stores),
        cmocka_unit_test(atomics),
        cmocka_unit_test(shuffles),
        cmocka_unit_test(the_tests_above_cover_every_opcode),
    };
    struct sim_options options = directed_options(argc, argv);
    rig_open(&rig, &options);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failures;
}
