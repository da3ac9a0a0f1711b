/* evaluate.h: the arithmetic of 8-, 16- and 64-bit values, on raw bits. Halves and doubles follow
 * IEEE 754, denormals included, and every NaN result is the quiet one with no sign or payload. */
#pragma once

#include "ir/ir.h"

#define IR_HALF_NAN 0x7e00U
#define IR_DOUBLE_NAN 0x7ff8000000000000U

static inline uint64_t ir_all_ones(unsigned bits)
{
    return UINT64_MAX >> (64 - bits);
}

static inline int64_t ir_sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t ir_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

uint16_t ir_half_from_double(double value, bool toward_zero);
/* The number that a float of 16, 32 or 64 bits stands for, as an operand. */
double ir_float_value(uint64_t value, unsigned bits);

/* An exact ALU operation. `from` is the width of its first source, and `to` its own. The sources
 * have zeros above their widths, and so has the result. Doubles are the host's. */
uint64_t ir_evaluate_at(enum ir_op op, unsigned from, unsigned to, const uint64_t srcs[4]);

/* For ir_fold, whose sources are constants here. */
struct ir_instr *ir_fold_other_widths(struct ir_shader *shader, enum ir_op op, unsigned bits,
                                      struct ir_instr *const *srcs);
