/* lower_for_target.c: offers each instruction to the target's hook. */
#include "ir/pass.h"

bool ir_lower_for_target(const struct ir_pass *pass)
{
    const struct ir_target *target = pass->target;
    bool progress = false;
    if (!target->lower)
        return false;

    ir_analyze_divergence(pass);
    uint32_t partings = 0;
    ir_for_each_instr (instr, pass->shader->entry) {
        partings += ir_parting_change(instr);
        if (ir_is(instr, IR_IS_CONTROL) || instr->op == IR_OP_PHI || instr->op == IR_OP_MOV)
            continue;
        ir_resolve_srcs(instr);
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        instr->flags |= partings ? 0 : IR_UNPARTED;
        struct ir_instr *value = target->lower(target->data, &b, instr);
        instr->flags &= ~IR_UNPARTED;
        if (!value)
            continue;
        progress = true;
        if (value == instr)
            continue;
        if (!ir_is(value, IR_IS_LEAF))
            value->flags |= instr->flags & IR_DIVERGENT;
        if (instr->bits)
            ir_replace(instr, value);
        else
            ir_remove(instr);
    }
    return progress;
}
