/* expand.h: operations that the IR lacks, built from those that it has. Each meets Vulkan's
 * precision, given special functions that do. */
#pragma once

#include "ir/expand.h"

static inline struct ir_instr *expand_divide(struct ir_builder *b, struct ir_instr *x,
                                             struct ir_instr *y)
{
    return x->bits == 64 ? OP(FDIV, x, y) : OP(FMUL, x, OP(FRCP, y));
}

static inline struct ir_instr *expand_reciprocal(struct ir_builder *b, struct ir_instr *x)
{
    return x->bits == 64 ? OP(FDIV, FLOAT_LIKE(x, 1), x) : OP(FRCP, x);
}

/* The index of the highest or lowest set bit, or -1. */
static inline struct ir_instr *expand_highest_bit(struct ir_builder *b, struct ir_instr *x)
{
    return OP(ISUB, INT_LIKE(x, x->bits - 1), OP(CLZ, x));
}

static inline struct ir_instr *expand_lowest_bit(struct ir_builder *b, struct ir_instr *x)
{
    return expand_highest_bit(b, OP(IAND, x, OP(INEG, x)));
}

/* conversions.c: the same bits, in order, as scalars of another width. */
void expand_regroup(struct ir_builder *b, struct ir_instr *const *from, uint32_t count,
                    struct ir_instr **to, unsigned bits);

/* matrix.c */
struct ir_instr *expand_dot(struct ir_builder *b, struct ir_instr *const *x,
                            struct ir_instr *const *y, uint32_t count);
/* The matrices are square, and stored by columns. */
struct ir_instr *expand_determinant(struct ir_builder *b, struct ir_instr *const *matrix,
                                    uint32_t size);
void expand_inverse(struct ir_builder *b, struct ir_instr *const *matrix, uint32_t size,
                    struct ir_instr **inverse);

/* transcendental.c: `function` is a GLSLstd450 from Tan to Log. Only Atan2 and Pow use `y`. */
struct ir_instr *expand_transcendental(struct ir_builder *b, uint32_t function, struct ir_instr *x,
                                       struct ir_instr *y);

/* float_bits.c */
struct ir_instr *expand_quantize_to_half(struct ir_builder *b, struct ir_instr *x);
struct ir_instr *expand_ldexp(struct ir_builder *b, struct ir_instr *x, struct ir_instr *exponent);
struct ir_instr *expand_frexp(struct ir_builder *b, struct ir_instr *x, struct ir_instr **exponent);
