/* convert_ifs.c: an if whose arms hold only a little arithmetic runs both, and its phis become
 * selects. That is cheaper than changing the execution mask twice. Of loads, only those of push
 * constants and constant data may run early: a buffer's could be out of bounds, which is counted.
 */
#include "ir/widths/cost.h"

enum { MAX_COST = 10, MAX_COST_WITH_HINT = 64, SLOW_COST = 4, DIVISION_COST = 20, NEVER = 1000 };
enum { MAX_NEEDLESS = 2 };

static unsigned cost_of(const struct ir_instr *instr)
{
    if (ir_is(instr, IR_IS_ALU) && ir_cost_of_width(instr))
        return ir_cost_of_width(instr);
    if (ir_is_division(instr))
        return ir_is_const(instr->src[1]) ? SLOW_COST : DIVISION_COST;
    switch (instr->op) {
    case IR_OP_ELSE:
    case IR_OP_END_IF:
    case IR_OP_MOV: return 0;
    case IR_OP_PHI:
    case IR_OP_LOAD_BUILTIN: return 1;
    case IR_OP_LOAD:
        return instr->mode == IR_MODE_PUSH || instr->mode == IR_MODE_CONSTANT ? SLOW_COST : NEVER;
    default:
        return !ir_is(instr, IR_IS_ALU) ? NEVER : ir_is(instr, IR_IS_APPROXIMATE) ? SLOW_COST : 1;
    }
}

/* Behind a branch, an arm writes its result in place, so a select would be one more instruction for
 * the lanes. The branch's own are scalar, and issue in the lanes' shadow. */
static unsigned count_needless_selects(struct ir_instr *if_instr)
{
    struct ir_instr *end_if = if_instr->pair->pair;
    unsigned count = 0;
    for (struct ir_instr *instr = if_instr; instr != end_if; instr = instr->next)
        instr->link = ir_is(instr, IR_IS_ALU) ? if_instr : NULL;
    ir_for_each_phi (phi, end_if) {
        const struct ir_instr *x = ir_resolve(phi->src[0]), *y = ir_resolve(phi->src[1]);
        count += phi->bits == 32 && !ir_is(x, IR_IS_LEAF) && !ir_is(y, IR_IS_LEAF) &&
                 (x->link == if_instr || y->link == if_instr);
    }
    return count;
}

static bool is_cheap(const struct ir_instr *if_instr, const struct ir_instr *end)
{
    unsigned limit = if_instr->flags & IR_HINT_FLATTEN ? MAX_COST_WITH_HINT : MAX_COST, cost = 0;
    for (const struct ir_instr *instr = if_instr->next; instr != end && cost <= limit;
         instr = instr->next)
        cost += cost_of(instr);
    return cost <= limit && !(if_instr->flags & IR_HINT_KEEP);
}

bool ir_convert_ifs(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_IF])
        return false;

    struct ir_func *func = pass->shader->entry;
    bool progress = false;

    for (struct ir_instr *instr = func->end->next; instr != func->end; instr = instr->next) {
        if (instr->op != IR_OP_END_IF)
            continue;
        struct ir_instr *if_instr = instr->pair;
        struct ir_builder b = { pass->shader, ir_after_phis(instr), if_instr->loc };
        if (!is_cheap(if_instr, b.cursor) || (!(if_instr->flags & IR_HINT_FLATTEN) &&
                                              count_needless_selects(if_instr) > MAX_NEEDLESS))
            continue;
        b.cursor = instr;
        ir_for_each_phi (phi, instr)
            ir_replace(phi, ir_op(&b, IR_OP_SELECT, if_instr->src[0], phi->src[0], phi->src[1]));
        ir_remove_if_markers(if_instr);
        progress = true;
    }
    return progress;
}
