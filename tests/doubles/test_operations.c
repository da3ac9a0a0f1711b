/* Every operation on doubles against the host's, bit for bit: all pairs of the edge values, and
 * then random operands. The arguments are the first and the end of the range of cases. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ir/widths/evaluate.h"
#include "tests/runtime/image_harness.h"

enum { BATCH = 4096, GROUP = 64 };

#define SAME(text) CASE(text, text)

static const char *const operations[] = {
#define CASE(glsl, host) #glsl,
#include "tests/doubles/operations.def"
#undef CASE
};

static const char source[] =
    "#version 450\n"
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "layout(local_size_x = 64) in;"
    "struct Operands { double x, y, z; int k; };"
    "layout(binding = 0) readonly buffer In { Operands operands[]; };"
    "layout(binding = 1) writeonly buffer Out { uint64_t results[]; };"
    "uint at;"
    "void put(uint64_t value) { results[at] = value; at += 4096u; }"
    "void put(double value) { put(doubleBitsToUint64(value)); }"
    "void put(int64_t value) { put(uint64_t(value)); }"
    "void put(int value) { put(uint64_t(int64_t(value))); }"
    "void put(uint value) { put(uint64_t(value)); }"
    "void put(bool value) { put(uint(value)); }"
    "void main() {"
    "    at = gl_GlobalInvocationID.x;"
    "    double x = operands[at].x, y = operands[at].y, z = operands[at].z, whole;"
    "    int k = operands[at].k, exponent;"
    "    uint64_t n = doubleBitsToUint64(x);"
#define CASE(glsl, host) "put(" #glsl ");"
#include "tests/doubles/operations.def"
#undef CASE
    "}";

struct operands {
    double x, y, z;
    int k;
};

/* The host's side. */

static double from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t double_result(double value)
{
    return isnan(value) ? IR_DOUBLE_NAN : ir_double_bits(value);
}

static uint64_t integer_result(uint64_t value)
{
    return value;
}

static double lesser(double x, double y)
{
    return isnan(y) || x < y || (x == y && signbit(x)) ? x : y;
}

static int exponent_of(double x)
{
    int exponent;
    frexp(x, &exponent);
    return isfinite(x) ? exponent : 0;
}

/* The core flushes a float that is below 2^-126 once it is rounded to 24 bits. */
static uint32_t single_bits(double x)
{
    float single = fabs(x) < 0x1.ffffffp-127 ? (float)copysign(0, x) : (float)x;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return isnan(x) ? 0x7fc00000 : bits;
}

static double from_single(uint32_t bits)
{
    float single;
    memcpy(&single, &bits, sizeof single);
    return fabsf(single) < FLT_MIN ? copysign(0, single) : single;
}

static double nearest_half(double x)
{
    int last_place = MAX(exponent_of(x), -13) - 11;
    double rounded = ldexp(rint(ldexp(x, -last_place)), last_place);
    return fabs(rounded) > 65504 ? copysign(INFINITY, x) : rounded;
}

static double saturated(double x, double least, double most)
{
    return isnan(x) ? 0 : fmin(fmax(x, least), most);
}

static void compute(const struct operands *operands, uint64_t *results)
{
    double x = operands->x, y = operands->y, z = operands->z;
    int k = operands->k;
    uint64_t n = ir_double_bits(x);
#define CASE(glsl, host)                                                                           \
    *results++ = _Generic((host), double : double_result, default : integer_result)(host);
#include "tests/doubles/operations.def"
#undef CASE
}

/* Operands. */

/* Each stands with both signs, and with its two neighbours. */
static const double edges[] = {
    0,
    0x1p-1073,
    0x1p-1043,
    0x1p-1042,
    DBL_MIN,
    0x1p-1015,
    0x1p-959,
    0x1p-951,
    0x1p-537,
    0x1p-511,
    0x1.ffffffp-127,
    0x1p-126,
    0x1p-54,
    0x1p-53,
    0x1p-32,
    0x1p-25,
    0.5,
    1,
    1.5,
    2.5,
    3,
    0x1.002p0,
    65520,
    0x1p20,
    0x1p21,
    0x1p31,
    0x1p32,
    0x1.0000000000001p51,
    0x1p52,
    0x1p53,
    0x1p63,
    0x1p64,
    0x1.ffffffp127,
    0x1p512,
    0x1p970,
    0x1p1017,
    0x1p1023,
    DBL_MAX,
    INFINITY,
    NAN,
};

enum { EDGES = 6 * LENGTH(edges) };

static double edge(uint64_t number)
{
    uint64_t bits = ir_double_bits(edges[number / 6 % LENGTH(edges)]);
    return from_bits((bits + number % 3 - 1) ^ number << 63);
}

static uint64_t random_bits(void)
{
    uint64_t high = random_word();
    return high << 32 | random_word();
}

/* Often short, or with long runs of one digit, which reach the carries and the ties. */
static uint64_t random_fraction(void)
{
    uint64_t bits = 0;
    switch (random_between(0, 3)) {
    case 0: return random_bits() << random_between(0, 52);
    case 1:
        for (uint32_t runs = random_between(1, 5); runs; runs--)
            bits ^= UINT64_MAX << random_between(0, 52);
        return bits;
    default: return random_bits();
    }
}

static int random_near(int middle, int reach)
{
    return middle - reach + (int)random_between(0, 2 * reach);
}

static double random_double(int power, int reach)
{
    int field = random_near(power + 1023, reach);
    uint64_t fraction = random_fraction() & ir_all_ones(52);
    if (field < 0)
        fraction >>= -field % 52;
    uint64_t sign = (uint64_t)random_between(0, 1) << 63;
    return from_bits(sign | (uint64_t)MAX(0, MIN(field, 2046)) << 52 | fraction);
}

static double nudged(double x)
{
    uint64_t step = random_bits() >> 12;
    return from_bits(ir_double_bits(x) + (step >> random_between(0, 52)) - random_between(0, 2));
}

static struct operands random_operands(uint32_t kind)
{
    int power = kind & 8 ? random_near(0, 1100) : random_near(20, 50);
    int end = kind & 16 ? -1040 : 1023;
    struct operands o = { .x = random_double(power, 0) };
    o.y = random_double(power, kind & 16 ? 2 : 70);
    o.k = random_near(0, 2200);
    switch (kind % 8) {
    case 0: o.y = random_double(0, 1100); break;
    case 1: o.y = nudged(random_between(0, 1) ? o.x : -o.x); break;
    case 2: o.y = random_double(end - power, 40); break; /* the product is at an end of the range */
    case 3: o.y = random_double(power - end, 40); break; /* and here, the quotient */
    case 4: o.x = nudged(o.x * o.y); break;
    case 5: o.x = nudged(o.x * o.x); break;
    default: break;
    }
    switch (random_between(0, 7)) {
    case 0: o.z = edge(random_word()); break;
    case 1: o.z = -o.x * o.y; break;
    case 2: o.z = nudged(-o.x * o.y); break;
    default: o.z = random_double(exponent_of(o.x * o.y), kind & 32 ? 3 : 130); break;
    }
    return o;
}

/* Half of the subgroups have one kind of case, so that a branch is also taken by all or by none. */
static struct operands operands_of(uint64_t number)
{
    if (number >= (uint64_t)EDGES * EDGES)
        return random_operands(number & 32 ? random_word() : number / 64);
    return (struct operands){ edge(number), edge(number / EDGES), edge(random_word()),
                              random_near(0, 2200) };
}

static uint64_t first_case, end_case;

static void check_case(const struct operands *o, const uint64_t *results)
{
    uint64_t expected[LENGTH(operations)];
    compute(o, expected);
    for (size_t i = 0; i < LENGTH(operations); i++) {
        /* Only these pass a NaN on, or build on one. */
        bool any_nan = strstr(operations[i], "modf") && isnan(o->x);
        uint64_t found = results[i * BATCH];
        if (found != expected[i] && !(any_nan && isnan(from_bits(found))))
            fail_msg("%s of x = %a, y = %a, z = %a, k = %d is %016" PRIx64 ", not %016" PRIx64,
                     operations[i], o->x, o->y, o->z, o->k, found, expected[i]);
    }
}

TEST(operations_match_the_host)
{
    struct buffer input = make_buffer(BATCH * sizeof(struct operands));
    struct buffer output = make_buffer(BATCH * LENGTH(operations) * sizeof(uint64_t));
    struct operands *operands = (struct operands *)input.bytes;
    VkPipeline pipeline = make_glsl_pipeline(source, vk.pair_layout);
    VkDescriptorSet set = make_pair_set(input, output);
    seed_random((uint32_t)first_case + 1);
    for (uint64_t first = first_case; first < end_case; first += BATCH) {
        uint32_t count = MIN(end_case - first, BATCH);
        for (uint32_t i = 0; i < count; i++)
            operands[i] = operands_of(first + i);
        VkCommandBuffer commands = begin();
        bind_pair(commands, pipeline, set);
        dispatch(commands, (count + GROUP - 1) / GROUP);
        end_and_run(commands);
        for (uint32_t i = 0; i < count; i++)
            check_case(&operands[i], (const uint64_t *)output.bytes + i);
    }
}

int main(int argument_count, char **arguments)
{
    assert_int_equal(argument_count, 3);
    first_case = strtoull(arguments[1], NULL, 10);
    end_case = strtoull(arguments[2], NULL, 10);
    const struct CMUnitTest tests[] = { DEVICE_TEST(operations_match_the_host) };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
