/* float_bits.c: operations that take a float's fields apart. All are exact. */
#include "frontend/expand.h"

enum { FLOAT_MAX_FIELD = 255 };

#define FLOAT_SIGN_AND_FRACTION (~FLOAT_INFINITY)

struct ir_instr *expand_quantize_to_half(struct ir_builder *b, struct ir_instr *x)
{
    struct ir_instr *half = expand_to_half(b, x);
    struct ir_instr *denormal = OP(IEQ, OP(IAND, half, U32(HALF_INFINITY)), U32(0));
    return OP(SELECT, denormal, OP(IAND, x, U32(FLOAT_SIGN)), expand_from_half(b, half));
}

static struct ir_instr *exponent_field(struct ir_builder *b, struct ir_instr *x)
{
    return OP(IAND, OP(USHR, x, U32(FLOAT_FRACTION_BITS)), U32(FLOAT_MAX_FIELD));
}

/* Whether the field is that of a normal number: not zero, a denormal, an infinity or a NaN. */
static struct ir_instr *is_normal_field(struct ir_builder *b, struct ir_instr *field)
{
    return OP(ULT, OP(ISUB, field, U32(1)), U32(FLOAT_MAX_FIELD - 1));
}

/* A double's fields, as they lie in its high word. */
enum { DOUBLE_FRACTION_BITS = 20, DOUBLE_MAX_FIELD = 2047, DOUBLE_BIAS = 1023 };

static struct ir_instr *double_field(struct ir_builder *b, struct ir_instr *x)
{
    return expand_field(b, OP(HIGH, x), DOUBLE_FRACTION_BITS, 11);
}

/* The field is then also that of a denormal, which is below 1. Gives whether it is a number that
 * has one: not a zero, an infinity or a NaN. */
static struct ir_instr *normalize_double(struct ir_builder *b, struct ir_instr **x,
                                         struct ir_instr **field)
{
    enum { LIFT = 54 };
    struct ir_instr *old_field = double_field(b, *x);
    struct ir_instr *denormal = OP(IEQ, old_field, U32(0));
    *x = OP(FMUL, *x, OP(SELECT, denormal, FLOAT_LIKE(*x, 1ULL << LIFT), FLOAT_LIKE(*x, 1)));
    struct ir_instr *new_field = double_field(b, *x);
    *field = OP(ISUB, new_field, OP(SELECT, denormal, U32(LIFT), U32(0)));
    return OP(ULT, OP(ISUB, new_field, U32(1)), U32(DOUBLE_MAX_FIELD - 1));
}

static struct ir_instr *with_double_field(struct ir_builder *b, struct ir_instr *x,
                                          struct ir_instr *field)
{
    struct ir_instr *high = OP(IAND, OP(HIGH, x), U32(~(DOUBLE_MAX_FIELD << DOUBLE_FRACTION_BITS)));
    high = OP(IOR, high, OP(ISHL, field, U32(DOUBLE_FRACTION_BITS)));
    return OP(PACK, ir_convert(b, IR_OP_U2U, x, 32), high);
}

static struct ir_instr *clamp_word(struct ir_builder *b, struct ir_instr *x, int low, int high)
{
    return OP(IMIN, OP(IMAX, x, U32(low)), U32(high));
}

/* What does not fit in the field is left to a multiplication, which rounds once. */
static struct ir_instr *ldexp_double(struct ir_builder *b, struct ir_instr *x,
                                     struct ir_instr *exponent)
{
    struct ir_instr *field, *has_field = normalize_double(b, &x, &field);
    field = OP(IADD, field, clamp_word(b, exponent, -2 * DOUBLE_MAX_FIELD, 2 * DOUBLE_MAX_FIELD));
    struct ir_instr *kept = clamp_word(b, field, 1, DOUBLE_MAX_FIELD - 1);
    struct ir_instr *rest = OP(ISUB, clamp_word(b, field, -64, DOUBLE_MAX_FIELD), kept);
    x = OP(SELECT, has_field, with_double_field(b, x, kept), x);
    return OP(FMUL, x, with_double_field(b, FLOAT_LIKE(x, 1), OP(IADD, rest, U32(DOUBLE_BIAS))));
}

static struct ir_instr *frexp_double(struct ir_builder *b, struct ir_instr *x,
                                     struct ir_instr **exponent)
{
    struct ir_instr *field, *has_field = normalize_double(b, &x, &field);
    *exponent = OP(SELECT, has_field, OP(ISUB, field, U32(DOUBLE_BIAS - 1)), U32(0));
    return OP(SELECT, has_field, with_double_field(b, x, U32(DOUBLE_BIAS - 1)), x);
}

struct ir_instr *expand_ldexp(struct ir_builder *b, struct ir_instr *x, struct ir_instr *exponent)
{
    if (x->bits == 64)
        return ldexp_double(b, x, exponent);
    struct ir_instr *old_field = exponent_field(b, x);
    struct ir_instr *sum = OP(IADD, old_field, OP(IMIN, exponent, U32(FLOAT_MAX_FIELD)));
    struct ir_instr *field = OP(IMIN, OP(IMAX, sum, U32(0)), U32(FLOAT_MAX_FIELD));
    struct ir_instr *kept =
        OP(SELECT, is_normal_field(b, field), U32(FLOAT_SIGN_AND_FRACTION), U32(FLOAT_SIGN));
    struct ir_instr *scaled = OP(IOR, OP(IAND, x, kept), OP(ISHL, field, U32(FLOAT_FRACTION_BITS)));
    struct ir_instr *flushed =
        OP(SELECT, OP(IEQ, old_field, U32(0)), OP(IAND, x, U32(FLOAT_SIGN)), x);
    return OP(SELECT, is_normal_field(b, old_field), scaled, flushed);
}

struct ir_instr *expand_frexp(struct ir_builder *b, struct ir_instr *x, struct ir_instr **exponent)
{
    if (x->bits == 64)
        return frexp_double(b, x, exponent);
    struct ir_instr *field = exponent_field(b, x);
    struct ir_instr *zero = OP(IEQ, field, U32(0));
    *exponent = OP(SELECT, zero, U32(0), OP(ISUB, field, U32(FLOAT_BIAS - 1)));
    struct ir_instr *significand = OP(IOR, OP(IAND, x, U32(FLOAT_SIGN_AND_FRACTION)), F32(0.5F));
    return OP(SELECT, zero, OP(IAND, x, U32(FLOAT_SIGN)), significand);
}
