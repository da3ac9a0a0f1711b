/* divide.h: division by a constant, as a multiplication. */
#pragma once

#include "ir/builder.h"

/* `op` is from UDIV to IMOD, `x` has 32 or 64 bits, and the divisor is not 0. */
struct ir_instr *ir_divide_by_constant(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                       uint64_t divisor);
