/* defer_exits.c: in `if (hit) { shade; break; }` the warp shades once for each trip in which some
 * lane leaves. This moves the arm behind the loop, where it runs once for all of them. Only an arm
 * that computes values moves: a store, such as the release of a lock, may be what lets the other
 * lanes leave. */
#include "ir/loop.h"

/* Each value that the arm takes from the loop may cost a move as the lanes leave. */
enum { MIN_COST = 6, SLOW_COST = 4, MAX_CARRIED = 16, MAX_BREAKS = 4 };

/* Marks are stamps, so that those of earlier loops need no clearing. */
struct deferral {
    const struct ir_pass *pass;
    uint64_t in_loop, in_arm;
    struct ir_instr *carried[MAX_CARRIED];
    uint32_t carried_count;
};

/* The marker that starts the arm that the break ends, or NULL. */
static struct ir_instr *arm_of(const struct ir_instr *jump)
{
    bool ends_arm = jump->next->op == IR_OP_ELSE || jump->next->op == IR_OP_END_IF;
    return ends_arm && ir_always_breaks(jump) ? jump->next->pair->pair : NULL;
}

static bool may_move(const struct ir_instr *instr)
{
    if (ir_is(instr, IR_IS_WRITES | IR_IS_EFFECT | IR_IS_CONVERGENT | IR_IS_DEREF) ||
        ir_promises_uniform_index(instr))
        return false;
    return !ir_is(instr, IR_IS_READS) || instr->flags & IR_CAN_REORDER;
}

static uint32_t place_of(const struct deferral *d, const struct ir_instr *value)
{
    uint32_t i = 0;
    while (i < d->carried_count && d->carried[i] != value)
        i++;
    return i;
}

/* Returns false if no phi can take the value out of the loop. */
static bool carry(struct deferral *d, struct ir_instr *value)
{
    if (ir_is(value, IR_IS_LEAF) || value->mark != d->in_loop ||
        place_of(d, value) < d->carried_count)
        return true;
    if (d->carried_count == MAX_CARRIED || value->op == IR_OP_RESOURCE_INDEX ||
        ir_is(value, IR_IS_TUPLE | IR_IS_DEREF))
        return false;
    d->carried[d->carried_count++] = value;
    return true;
}

static bool is_worth_moving(struct deferral *d, struct ir_instr *loop, struct ir_instr *first,
                            const struct ir_instr *jump)
{
    d->in_loop += 2;
    d->in_arm = d->in_loop + 1;
    d->carried_count = 0;
    for (struct ir_instr *instr = loop; instr != loop->pair; instr = instr->next)
        instr->mark = d->in_loop;
    for (struct ir_instr *instr = first; instr != jump; instr = instr->next)
        instr->mark = d->in_arm;

    uint32_t cost = 0, inner_loops = 0;
    for (struct ir_instr *instr = first; instr != jump; instr = instr->next) {
        ir_resolve_srcs(instr);
        inner_loops += (instr->op == IR_OP_LOOP) - (instr->op == IR_OP_END_LOOP);
        if (!may_move(instr) || (instr->op == IR_OP_BREAK && !inner_loops))
            return false;
        for (unsigned i = 0; i < instr->src_count; i++)
            if (!carry(d, instr->src[i]))
                return false;
        cost += ir_is(instr, IR_IS_APPROXIMATE | IR_IS_READS) ? SLOW_COST : 1;
    }
    return cost >= MIN_COST + d->carried_count;
}

/* A phi of the loop's exit that has `value` from one break and `other` from the rest. */
static struct ir_instr *exit_phi(struct ir_builder *b, const struct ir_loop *info, uint32_t edge,
                                 struct ir_instr *value, struct ir_instr *other)
{
    struct ir_instr *srcs[MAX_BREAKS];
    for (uint32_t i = 0; i < info->breaks.count; i++)
        srcs[i] = i == edge ? value : other;
    return ir_build(b, IR_OP_PHI, value->bits, info->breaks.count, srcs);
}

static void move_arm(struct deferral *d, const struct ir_loop *info, uint32_t edge,
                     struct ir_instr *first)
{
    struct ir_shader *shader = d->pass->shader;
    struct ir_instr *jump = info->breaks.items[edge], *end = info->loop->pair;
    struct ir_builder b = { shader, ir_after_phis(end), jump->loc };
    struct ir_instr *phis[MAX_CARRIED];
    for (uint32_t i = 0; i < d->carried_count; i++)
        phis[i] = exit_phi(&b, info, edge, d->carried[i], ir_undef(shader, d->carried[i]->bits));
    for (struct ir_instr *instr = first; instr != jump; instr = instr->next)
        for (unsigned i = 0; i < instr->src_count; i++)
            if (place_of(d, instr->src[i]) < d->carried_count)
                instr->src[i] = phis[place_of(d, instr->src[i])];

    struct ir_instr *took_arm =
        ir_begin_if(&b, exit_phi(&b, info, edge, ir_bool(&b, true), ir_bool(&b, false)));
    ir_move_range_before(b.cursor, first, jump);
    ir_end_if(&b, took_arm);
    struct ir_instr *after = b.cursor;

    /* Each result of the arm passes through a new phi, which the old one then stands for. */
    ir_for_each_phi (phi, end) {
        ir_resolve_srcs(phi);
        struct ir_instr *result = phi->src[edge];
        if (ir_is(result, IR_IS_LEAF) || result->mark != d->in_arm)
            continue;
        phi->src[edge] = ir_undef(shader, phi->bits);
        b.cursor = phi;
        struct ir_instr *from_others = ir_insert_copy(&b, phi);
        b.cursor = took_arm->pair->pair->next;
        ir_replace(phi, ir_phi(&b, result, from_others));
        ir_move_before(after, phi);
    }
}

bool ir_defer_exits(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_LOOP] || !pass->shader->ever_had[IR_OP_IF])
        return false;

    VEC(struct ir_instr *) loops = { 0 };
    bool has_arm = false, progress = false;
    ir_for_each_instr (instr, pass->shader->entry) {
        has_arm |= instr->op == IR_OP_BREAK && arm_of(instr);
        if (has_arm && instr->op == IR_OP_END_LOOP && !ir_always_breaks(instr->prev))
            vec_push(pass->scratch, &loops, instr->pair);
    }
    if (loops.count)
        ir_analyze_divergence(pass);

    struct deferral d = { pass, .in_loop = UINT32_MAX };
    vec_for_each (loop, &loops) {
        struct ir_loop info;
        if (!ir_is_divergent(*loop) || !ir_measure_loop(pass, *loop, &info) ||
            info.breaks.count > MAX_BREAKS)
            continue;
        for (uint32_t edge = 0; edge < info.breaks.count; edge++) {
            struct ir_instr *jump = info.breaks.items[edge], *arm = arm_of(jump);
            if (arm && ir_is_divergent(jump) && is_worth_moving(&d, *loop, arm->next, jump)) {
                move_arm(&d, &info, edge, arm->next);
                progress = true;
            }
        }
    }
    return progress;
}
