/* cost.h: what an operation on 8, 16 or 64 bits comes to, for passes that weigh code before it is
 * lowered. */
#pragma once

#include "ir/pass.h"

/* Roughly, in operations on words. 0 for an operation that has only words and bools. */
static inline unsigned ir_cost_of_width(const struct ir_instr *instr)
{
    if (instr->op == IR_OP_STORE)
        return ir_access_bits(instr) == 32 ? 0 : 3;
    unsigned widths = ir_is(instr, IR_IS_ALU) ? instr->bits | instr->src[0]->bits : 0;
    if (!(widths & IR_OTHER_WIDTHS))
        return 0;
    if (ir_is(instr, IR_IS_FLOAT))
        return 8;
    if (ir_is_division(instr))
        return (widths & 64 ? 5 : 1) * (ir_is_const(instr->src[1]) ? 4 : 16);
    return widths & 64 && !ir_is(instr, IR_IS_CONVERTS) ? 4 : 1;
}
