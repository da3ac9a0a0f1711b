#include "ir/widths/halves.h"

#include <float.h>
#include <math.h>

#include "ir/widths/evaluate.h"

/* Scales a half's last digit to 1, and leaves the rounding to an operation on whole numbers. Gives
 * 2^10 times the result. */
static struct ir_instr *round_scaled(struct ir_builder *b, enum ir_op rounding, struct ir_instr *x)
{
    struct ir_instr *power = OP(UMAX, OP(IAND, x, U32(FLOAT_INFINITY)), F32(0x1p-14F));
    struct ir_instr *scale =
        OP(ISUB, U32((2U * FLOAT_BIAS + HALF_FRACTION_BITS) << FLOAT_FRACTION_BITS), power);
    return OP(FMUL, ir_op(b, rounding, OP(FMUL, x, scale)), power);
}

/* Times 2^112, what is too large for a half is too large for a float. */
static struct ir_instr *overflow(struct ir_builder *b, struct ir_instr *x, float scale)
{
    return OP(FMUL, OP(FMUL, x, F32(scale * 0x1p112F)), F32(0x1p-112F));
}

struct ir_instr *half_round(struct ir_builder *b, struct ir_instr *x)
{
    return overflow(b, round_scaled(b, IR_OP_FROUND_EVEN, x), 0x1p-10F);
}

struct ir_instr *half_round_toward_zero(struct ir_builder *b, struct ir_instr *x)
{
    const float largest = 65504;
    struct ir_instr *finite = OP(FLT, OP(FABS, x), F32(INFINITY));
    x = OP(SELECT, finite, expand_clamp(b, x, -largest, largest), x);
    return OP(FMUL, round_scaled(b, IR_OP_FTRUNC, x), F32(0x1p-10F));
}

/* Veltkamp's splitting, which rounds ties to even. An infinity makes the excess a NaN, which the
 * minimum drops. */
struct ir_instr *half_round_sum(struct ir_builder *b, struct ir_instr *x)
{
    struct ir_instr *splitter = F32(0x1p13F + 1);
    struct ir_instr *excess = OP(FMIN, OP(FMAD, x, splitter, OP(FNEG, x)), F32(FLT_MAX));
    return overflow(b, OP(FMAD, x, splitter, OP(FNEG, excess)), 1);
}

struct ir_instr *half_from_float(struct ir_builder *b, struct ir_instr *x)
{
    struct ir_instr *magnitude =
        expand_small_float(b, OP(FABS, x), HALF_MAGNITUDE_BITS, HALF_INFINITY);
    struct ir_instr *half =
        OP(IADD, OP(ISHL, OP(USHR, x, U32(31)), U32(HALF_MAGNITUDE_BITS)), magnitude);
    return OP(SELECT, OP(FNEU, x, x), U32(IR_HALF_NAN), half);
}

/* Times 2^112, a float's low exponent bits are the half's. A denormal is first moved to where the
 * exponent 0 would put it if it had a leading 1. */
struct ir_instr *half_from_exact(struct ir_builder *b, struct ir_instr *x)
{
    struct ir_instr *size = OP(FABS, x);
    struct ir_instr *moved =
        OP(FMAX, OP(FMUL, size, F32(0x1p112F)), OP(FMAD, size, F32(0x1p111F), F32(0x1p97F)));
    struct ir_instr *fields = OP(ISHL, OP(SELECT, OP(FNEU, x, x), x, moved), U32(3));
    return OP(USHR, OP(IAND, fields, OP(IOR, x, U32(FLOAT_MAGNITUDE))), U32(16));
}
