/* fold.h: evaluates ALU operations to the bits that the hardware gives. */
#pragma once

#include "ir/ir.h"

/* `op` is an ALU operation that is not APPROXIMATE, on 32-bit values or bools. A bool result is in
 * the lowest bit. */
uint32_t ir_evaluate(enum ir_op op, const uint32_t srcs[4]);

/* The constant that an exact ALU operation of any width gives, or NULL if it is another or a source
 * is not one. */
struct ir_instr *ir_fold(struct ir_shader *shader, enum ir_op op, unsigned bits,
                         struct ir_instr *const *srcs);
