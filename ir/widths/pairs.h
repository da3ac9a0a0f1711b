/* pairs.h: arithmetic on 64-bit integers that are held as two words, for lower_pairs.c. Nothing
 * here branches, so later passes can share and hoist all of it, and drop what a zero word makes
 * needless. */
#pragma once

#include "ir/expand.h"

struct pair {
    struct ir_instr *low, *high;
};

struct pair pair_extend(struct ir_builder *b, struct ir_instr *word, bool is_signed);
struct pair pair_select(struct ir_builder *b, struct ir_instr *condition, struct pair x,
                        struct pair y);
struct ir_instr *pair_less(struct ir_builder *b, struct pair x, struct pair y, bool is_signed);

struct pair pair_add(struct ir_builder *b, struct pair x, struct pair y);
struct pair pair_subtract(struct ir_builder *b, struct pair x, struct pair y);
/* Negates `x` if the word `sign` is negative. */
struct pair pair_apply_sign(struct ir_builder *b, struct pair x, struct ir_instr *sign);
struct pair pair_magnitude(struct ir_builder *b, struct pair x);
struct pair pair_multiply(struct ir_builder *b, struct pair x, struct pair y);
/* These two are unsigned. */
struct pair pair_multiply_high(struct ir_builder *b, struct pair x, struct pair y);
struct pair pair_divide(struct ir_builder *b, struct pair x, struct pair y, struct pair *remainder);
/* `op` is ISHL, ISHR or USHR. */
struct pair pair_shift(struct ir_builder *b, enum ir_op op, struct pair x, struct ir_instr *count);

/* To and from 32-bit floats, as ops.def says. */
struct ir_instr *pair_to_float(struct ir_builder *b, struct pair x, bool is_signed);
struct pair pair_from_float(struct ir_builder *b, struct ir_instr *x, bool is_signed);
