#include "ir/expand.h"

#include <math.h>

/* Of a half, and of the unsigned floats. */
enum {
    SMALL_EXPONENT_BITS = 5,
    SMALL_BIAS = 15,
    REBIAS = (FLOAT_BIAS - SMALL_BIAS) << FLOAT_FRACTION_BITS,
};

struct ir_instr *expand_field(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                              unsigned width)
{
    word = ir_op_imm(b, IR_OP_USHR, word, shift);
    return shift + width == 32 ? word : OP(IAND, word, U32(expand_ones(width)));
}

struct ir_instr *expand_signed_field(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                                     unsigned width)
{
    return ir_op_imm(b, IR_OP_ISHR, ir_op_imm(b, IR_OP_ISHL, word, 32 - shift - width), 32 - width);
}

/* The field is converted where it lies, and the scale does the shifting. */
struct ir_instr *expand_from_unorm(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                                   unsigned width)
{
    struct ir_instr *code = OP(U2F, OP(IAND, word, U32(expand_ones(width) << shift)));
    if (width <= 16)
        return OP(FMUL, code, F32(ldexpf(1.0F / (float)expand_ones(width), -(int)shift)));
    /* One float cannot hold the reciprocal well enough for such a code to come back unchanged. */
    struct ir_instr *first_term = OP(FMUL, code, F32(ldexpf(1, -(int)(shift + width))));
    return OP(FADD, OP(FMUL, first_term, F32(ldexpf(1, -(int)width))), first_term);
}

struct ir_instr *expand_from_snorm(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                                   unsigned width)
{
    struct ir_instr *code = OP(I2F, expand_signed_field(b, word, shift, width));
    return OP(FMAX, OP(FMUL, code, F32(1.0F / (float)expand_ones(width - 1))), F32(-1));
}

static struct ir_instr *round_scaled(struct ir_builder *b, struct ir_instr *x, uint32_t scale)
{
    return OP(FADD, OP(FMUL, x, F32((float)scale)), U32(EXPAND_ROUNDER));
}

struct ir_instr *expand_to_unorm(struct ir_builder *b, struct ir_instr *x, unsigned width)
{
    return round_scaled(b, expand_clamp(b, x, 0, 1), expand_ones(width));
}

struct ir_instr *expand_to_snorm(struct ir_builder *b, struct ir_instr *x, unsigned width)
{
    struct ir_instr *code = round_scaled(b, expand_clamp(b, x, -1, 1), expand_ones(width - 1));
    return OP(IAND, code, U32(expand_ones(width)));
}

static uint32_t small_infinity(unsigned width)
{
    return expand_ones(SMALL_EXPONENT_BITS) << (width - SMALL_EXPONENT_BITS);
}

/* Adds a power of two so large that the sum's last digit is the small float's. The sum's low bits
 * then count such digits, and that power's exponent says how many codes came before. */
struct ir_instr *expand_small_float(struct ir_builder *b, struct ir_instr *magnitude,
                                    unsigned width, uint32_t largest)
{
    unsigned fraction_bits = width - SMALL_EXPONENT_BITS,
             dropped = FLOAT_FRACTION_BITS - fraction_bits;
    uint16_t rebias = -((FLOAT_BIAS - SMALL_BIAS + 1U) << fraction_bits);
    magnitude = OP(FMIN, magnitude, U32((largest << dropped) + REBIAS));
    struct ir_instr *power = OP(UMAX, OP(IAND, magnitude, U32(FLOAT_INFINITY)), F32(0x1p-14F));
    struct ir_instr *factor = U32((FLOAT_BIAS + dropped) << FLOAT_FRACTION_BITS | rebias);
    struct ir_instr *sum = OP(FADD, OP(FMUL, power, factor), magnitude);
    return OP(IADD, sum, OP(USHR, power, U32(dropped)));
}

static struct ir_instr *narrow(struct ir_builder *b, struct ir_instr *magnitude, unsigned width,
                               uint32_t largest)
{
    return expand_field(b, expand_small_float(b, magnitude, width, largest), 0, width);
}

static struct ir_instr *keep_nan(struct ir_builder *b, struct ir_instr *x, struct ir_instr *code,
                                 unsigned width)
{
    uint32_t quiet = 1U << (width - SMALL_EXPONENT_BITS - 1);
    return OP(SELECT, OP(FNEU, x, x), U32(small_infinity(width) | quiet), code);
}

struct ir_instr *expand_to_half(struct ir_builder *b, struct ir_instr *x)
{
    const unsigned width = HALF_MAGNITUDE_BITS;
    struct ir_instr *half = narrow(b, OP(FABS, x), width, small_infinity(width));
    return OP(IOR, keep_nan(b, x, half, width), OP(ISHL, OP(USHR, x, U32(31)), U32(width)));
}

struct ir_instr *expand_to_ufloat(struct ir_builder *b, struct ir_instr *x, unsigned width)
{
    struct ir_instr *finite = narrow(b, OP(IMAX, x, U32(0)), width, small_infinity(width) - 1);
    struct ir_instr *infinite = OP(IEQ, x, U32(FLOAT_INFINITY));
    return keep_nan(b, x, OP(SELECT, infinite, U32(small_infinity(width)), finite), width);
}

struct ir_instr *expand_from_ufloat(struct ir_builder *b, struct ir_instr *code, unsigned width)
{
    int fraction_bits = (int)width - SMALL_EXPONENT_BITS;
    struct ir_instr *finite = OP(ULT, code, U32(small_infinity(width)));
    struct ir_instr *normal = OP(IADD, OP(ISHL, code, U32(FLOAT_FRACTION_BITS - fraction_bits)),
                                 OP(SELECT, finite, U32(REBIAS), U32(2 * REBIAS)));
    struct ir_instr *denormal =
        OP(FMUL, OP(U2F, code), F32(ldexpf(1, 1 - SMALL_BIAS - fraction_bits)));
    return OP(SELECT, OP(ULT, code, U32(1U << fraction_bits)), denormal, normal);
}

/* The half's fields in a float's, with ones above the exponent. That is 2^112 times a normal half,
 * and right as it stands for an infinity or a NaN. */
static struct ir_instr *scaled_half(struct ir_builder *b, struct ir_instr *half)
{
    return OP(IOR, OP(ISHR, OP(ISHL, half, U32(16)), U32(3)), U32(2 * REBIAS));
}

/* A denormal has been given a leading 1: it is twice that less 2^-14, which for any other is more.
 * The top two bits alone are a 2 with the half's sign. */
static struct ir_instr *unscale_half(struct ir_builder *b, struct ir_instr *scaled)
{
    struct ir_instr *size = OP(FABS, scaled), *normal = OP(FMUL, size, F32(0x1p-113F));
    struct ir_instr *halved =
        OP(FMIN, normal, OP(FADD, OP(FMUL, size, F32(0x1p-112F)), F32(-0x1p-15F)));
    return OP(FMUL, halved, OP(IAND, scaled, F32(-2)));
}

struct ir_instr *expand_half_value(struct ir_builder *b, struct ir_instr *half)
{
    return unscale_half(b, scaled_half(b, half));
}

struct ir_instr *expand_from_half(struct ir_builder *b, struct ir_instr *half)
{
    struct ir_instr *scaled = scaled_half(b, half), *number = unscale_half(b, scaled);
    return OP(SELECT, OP(FNEU, scaled, scaled), scaled, number);
}
