/* transcendental.c: GLSL.std.450's elementary functions, from exp2, log2, sin, cos and sqrt. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "frontend/expand.h"
#include "ir/arith.h"

/* A minimax fit of (atan(t) / t - 1) / t^2 as a polynomial in t^2, highest power first. On [0, 1]
 * it gives atan within 1.1e-7, relatively. */
static const float atan_coefficients[] = {
    -0.00482252772F, 0.0247340423F, -0.0602031038F, 0.0996847148F,
    -0.140413273F,   0.19974214F,   -0.333323916F,
};

static struct ir_instr *atan_of_fraction(struct ir_builder *b, struct ir_instr *t)
{
    struct ir_instr *square = OP(FMUL, t, t), *sum = F32(atan_coefficients[0]);
    for (size_t i = 1; i < ARRAY_COUNT(atan_coefficients); i++)
        sum = OP(FADD, OP(FMUL, sum, square), F32(atan_coefficients[i]));
    return OP(FADD, OP(FMUL, OP(FMUL, sum, square), t), t);
}

/* The angle of a point whose coordinates are not negative. */
static struct ir_instr *first_quadrant_angle(struct ir_builder *b, struct ir_instr *y,
                                             struct ir_instr *x, struct ir_instr *ratio)
{
    struct ir_instr *angle = atan_of_fraction(b, ratio);
    return OP(SELECT, OP(FLT, x, y), OP(FSUB, F32(M_PI_2), angle), angle);
}

/* For a point that is not far from the unit circle. */
static struct ir_instr *moderate_angle(struct ir_builder *b, struct ir_instr *y, struct ir_instr *x)
{
    return first_quadrant_angle(b, y, x, expand_divide(b, OP(FMIN, x, y), OP(FMAX, x, y)));
}

static struct ir_instr *mirror_if_negative(struct ir_builder *b, struct ir_instr *angle,
                                           struct ir_instr *x)
{
    return OP(SELECT, OP(ILT, x, U32(0)), OP(FSUB, F32(M_PI), angle), angle);
}

static struct ir_instr *atan2_anywhere(struct ir_builder *b, struct ir_instr *y, struct ir_instr *x)
{
    struct ir_instr *abs_x = OP(FABS, x), *abs_y = OP(FABS, y);
    struct ir_instr *low = OP(FMIN, abs_x, abs_y), *high = OP(FMAX, abs_x, abs_y);
    /* The reciprocal of a huge number would flush to zero. The origin gets the angle 0. */
    struct ir_instr *scale = OP(SELECT, OP(FLT, high, F32(0x1p100F)), F32(1), F32(0.25F));
    struct ir_instr *divisor = OP(FMAX, OP(FMUL, high, scale), F32(0x1p-126F));
    /* Two infinities give a NaN, which loses to the 1. */
    struct ir_instr *ratio = OP(FMIN, expand_divide(b, OP(FMUL, low, scale), divisor), F32(1));
    struct ir_instr *angle = first_quadrant_angle(b, abs_y, abs_x, ratio);
    return expand_copy_sign(b, mirror_if_negative(b, angle, x), y);
}

/* sqrt(1 - x^2), factored so that nothing cancels near 1. */
static struct ir_instr *other_leg(struct ir_builder *b, struct ir_instr *x)
{
    return OP(FSQRT, OP(FMUL, OP(FSUB, F32(1), x), OP(FADD, F32(1), x)));
}

static struct ir_instr *exponential(struct ir_builder *b, struct ir_instr *x)
{
    return OP(FEXP2, OP(FMUL, x, F32(M_LOG2E)));
}

static struct ir_instr *logarithm(struct ir_builder *b, struct ir_instr *x)
{
    return OP(FMUL, OP(FLOG2, x), F32(M_LN2));
}

/* The odd hyperbolic functions are differences of nearly equal numbers around zero. There, the
 * first two terms of the series, x + cubic * x^3, are closer. */
static struct ir_instr *with_series(struct ir_builder *b, struct ir_instr *x, float cubic,
                                    struct ir_instr *elsewhere)
{
    struct ir_instr *square = OP(FMUL, x, x);
    struct ir_instr *series = OP(FMUL, x, OP(FADD, OP(FMUL, square, F32(cubic)), F32(1)));
    return OP(SELECT, OP(FLT, square, F32(0x1p-8F)), series, elsewhere);
}

/* (e^x + sign * e^-x) / 2, halved last as in Vulkan's formula, so it overflows where that does. */
static struct ir_instr *half_exponentials(struct ir_builder *b, enum ir_op sign, struct ir_instr *x)
{
    struct ir_instr *power = OP(FMUL, x, F32(M_LOG2E));
    return OP(FMUL, ir_op(b, sign, OP(FEXP2, power), OP(FEXP2, OP(FNEG, power))), F32(0.5F));
}

static struct ir_instr *hyperbolic_tangent(struct ir_builder *b, struct ir_instr *x)
{
    /* With a negative exponent nothing overflows, and large inputs give exactly 1. */
    struct ir_instr *e = OP(FEXP2, OP(FMUL, OP(FABS, x), F32(-2 * M_LOG2E)));
    struct ir_instr *ratio = expand_divide(b, OP(FSUB, F32(1), e), OP(FADD, F32(1), e));
    return with_series(b, x, -1.0F / 3, expand_copy_sign(b, ratio, x));
}

/* log(x + sqrt(radicand)), where the radicand is x^2 + 1 or x^2 - 1 and may have overflowed. */
static struct ir_instr *area(struct ir_builder *b, struct ir_instr *x, struct ir_instr *radicand)
{
    struct ir_instr *root = OP(SELECT, OP(FLT, x, F32(0x1p60F)), OP(FSQRT, radicand), x);
    return logarithm(b, OP(FADD, x, root));
}

static struct ir_instr *whole_power(struct ir_builder *b, struct ir_instr *x, unsigned exponent)
{
    if (exponent == 1)
        return x;
    struct ir_instr *even = whole_power(b, OP(FMUL, x, x), exponent / 2);
    return exponent % 2 ? OP(FMUL, even, x) : even;
}

/* Vulkan leaves the power of a negative number undefined, but many shaders square one this way. */
static struct ir_instr *power(struct ir_builder *b, struct ir_instr *x, struct ir_instr *y)
{
    enum { MOST_MULTIPLIED = 8 };
    for (unsigned exponent = 1; ir_is_const(y) && exponent <= MOST_MULTIPLIED; exponent++)
        if (y->value == arith_as_bits((float)exponent))
            return whole_power(b, x, exponent);
    return OP(FEXP2, OP(FMUL, OP(FLOG2, x), y));
}

struct ir_instr *expand_transcendental(struct ir_builder *b, uint32_t function, struct ir_instr *x,
                                       struct ir_instr *y)
{
    switch (function) {
    case GLSLstd450Tan: return expand_divide(b, OP(FSIN, x), OP(FCOS, x));
    case GLSLstd450Asin:
        return expand_copy_sign(b, moderate_angle(b, OP(FABS, x), other_leg(b, x)), x);
    case GLSLstd450Acos:
        return mirror_if_negative(b, moderate_angle(b, other_leg(b, x), OP(FABS, x)), x);
    case GLSLstd450Atan: {
        struct ir_instr *magnitude = OP(FABS, x);
        struct ir_instr *ratio = OP(FMIN, magnitude, OP(FRCP, magnitude));
        return expand_copy_sign(b, first_quadrant_angle(b, magnitude, F32(1), ratio), x);
    }
    case GLSLstd450Atan2: return atan2_anywhere(b, x, y);
    case GLSLstd450Sinh: return with_series(b, x, 1.0F / 6, half_exponentials(b, IR_OP_FSUB, x));
    case GLSLstd450Cosh: return half_exponentials(b, IR_OP_FADD, x);
    case GLSLstd450Tanh: return hyperbolic_tangent(b, x);
    case GLSLstd450Asinh: {
        struct ir_instr *magnitude = area(b, OP(FABS, x), OP(FADD, OP(FMUL, x, x), F32(1)));
        return with_series(b, x, -1.0F / 6, expand_copy_sign(b, magnitude, x));
    }
    case GLSLstd450Acosh: return area(b, x, OP(FMUL, OP(FSUB, x, F32(1)), OP(FADD, x, F32(1))));
    case GLSLstd450Atanh: {
        struct ir_instr *ratio = expand_divide(b, OP(FADD, F32(1), x), OP(FSUB, F32(1), x));
        return with_series(b, x, 1.0F / 3, OP(FMUL, OP(FLOG2, ratio), F32(M_LN2 / 2)));
    }
    case GLSLstd450Pow: return power(b, x, y);
    case GLSLstd450Exp: return exponential(b, x);
    default: return logarithm(b, x);
    }
}
