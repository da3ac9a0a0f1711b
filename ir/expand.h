/* expand.h: short names for building formulas, and conversions between floats and the narrower
 * numbers that memory holds. The conversions use only what a lane can do, so they need no lowering.
 */
#pragma once

#include "ir/builder.h"

/* These use the `struct ir_builder *b` in scope. */
#define OP(name, ...) ir_op(b, IR_OP_##name, __VA_ARGS__)
#define F32(value) ir_f32(b, value)
#define U32(value) ir_u32(b, value)
/* Constants as wide as `x`. */
#define FLOAT_LIKE(x, value) ir_float(b, (x)->bits, value)
#define INT_LIKE(x, value) ir_const(b->shader, (x)->bits, value)

#define FLOAT_SIGN 0x80000000U
#define FLOAT_MAGNITUDE 0x7fffffffU
#define FLOAT_INFINITY 0x7f800000U
#define FLOAT_FRACTION_BITS 23
#define FLOAT_BIAS 127

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_FRACTION_BITS = 10,
    HALF_MAGNITUDE_BITS = 15
};

/* The bits of the float 2^23 + 2^22. Added to a small number, it leaves the nearest integer (ties
 * to even) in its own low bits. */
#define EXPAND_ROUNDER 0x4b400000U

static inline uint32_t expand_ones(unsigned width)
{
    return UINT32_MAX >> (32 - width);
}

/* `magnitude` must have a clear sign bit. */
static inline struct ir_instr *expand_copy_sign(struct ir_builder *b, struct ir_instr *magnitude,
                                                struct ir_instr *sign)
{
    return OP(IOR, magnitude, OP(IAND, sign, INT_LIKE(sign, (uint64_t)1 << (sign->bits - 1))));
}

/* A NaN gives `low`. */
static inline struct ir_instr *expand_clamp(struct ir_builder *b, struct ir_instr *x, float low,
                                            float high)
{
    return OP(FMIN, OP(FMAX, x, FLOAT_LIKE(x, low)), FLOAT_LIKE(x, high));
}

/* These four read `width` bits of the word, from bit `shift`. */
struct ir_instr *expand_field(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                              unsigned width);
struct ir_instr *expand_signed_field(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                                     unsigned width);
struct ir_instr *expand_from_unorm(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                                   unsigned width);
struct ir_instr *expand_from_snorm(struct ir_builder *b, struct ir_instr *word, unsigned shift,
                                   unsigned width);

/* The nearest code, of up to 16 bits, plus EXPAND_ROUNDER: a caller that packs several takes it off
 * them all at once. */
struct ir_instr *expand_to_unorm(struct ir_builder *b, struct ir_instr *x, unsigned width);
/* The nearest code, of up to 16 bits, with zeros above it. */
struct ir_instr *expand_to_snorm(struct ir_builder *b, struct ir_instr *x, unsigned width);

/* The nearest float of `width` bits with a half's exponent and no sign, but at most the code
 * `largest`. Anything may lie above its 16 bits. */
struct ir_instr *expand_small_float(struct ir_builder *b, struct ir_instr *magnitude,
                                    unsigned width, uint32_t largest);

/* A half is in the low 16 bits; the last two ignore the rest. The last is shorter, and keeps
 * nothing of a NaN. */
struct ir_instr *expand_to_half(struct ir_builder *b, struct ir_instr *x);
struct ir_instr *expand_from_half(struct ir_builder *b, struct ir_instr *half);
struct ir_instr *expand_half_value(struct ir_builder *b, struct ir_instr *half);

/* A float of `width` bits with a half's exponent and no sign, with zeros above it. A negative
 * number becomes 0, and a finite one stays finite. */
struct ir_instr *expand_to_ufloat(struct ir_builder *b, struct ir_instr *x, unsigned width);
struct ir_instr *expand_from_ufloat(struct ir_builder *b, struct ir_instr *code, unsigned width);
