/* lower_for_target.c: offers each instruction to the target's hook. lower_long_scans offers only
 * the reductions and scans of 64 bits, which must become shuffles while their values are whole. */
#include "ir/pass.h"

static bool offer(const struct ir_pass *pass, bool only_long_scans)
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
        if (only_long_scans &&
            (instr->bits != 64 || instr->op < IR_OP_REDUCE || instr->op > IR_OP_EXCLUSIVE_SCAN))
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

bool ir_lower_for_target(const struct ir_pass *pass)
{
    return offer(pass, false);
}

bool ir_lower_long_scans(const struct ir_pass *pass)
{
    return pass->shader->widths & 64 && offer(pass, true);
}
