/* halves.h: rounding floats to halves, for lower_halves.c. Denormal halves, infinities and the sign
 * of zero are all kept. The builder must be exact. */
#pragma once

#include "ir/expand.h"

/* These give the float that equals the rounded half. */
struct ir_instr *half_round(struct ir_builder *b, struct ir_instr *x);
struct ir_instr *half_round_toward_zero(struct ir_builder *b, struct ir_instr *x);
/* Shorter, for a multiple of the smallest half that is below 2^100 or not finite. */
struct ir_instr *half_round_sum(struct ir_builder *b, struct ir_instr *x);

/* These give a half's 16 bits, with anything above them. The first rounds, and gives one NaN for
 * all. The second takes a float that equals a half, and undoes expand_from_half bit for bit. */
struct ir_instr *half_from_float(struct ir_builder *b, struct ir_instr *x);
struct ir_instr *half_from_exact(struct ir_builder *b, struct ir_instr *x);
