/* hoist_invariants.c: moves out of a loop what it does not change. Each value moved holds a
 * register for the whole loop, so each loop has a budget, and a smaller one for conditional code.
 *
 * A load moves if it may be reordered, or if the loop neither writes its memory nor has a barrier.
 * A buffer's load must not run unless the loop would have run it, since it could be out of bounds,
 * which is counted: so it moves under a copy of the loop's first test. */
#include "ir/alias.h"

enum { MAX_HOISTED = 64, MAX_HOISTED_CONDITIONAL = 16, MAX_LOADS = 16, MAX_LEVELS = 8 };

/* A value's mark is the number of loops around it. A LOOP's is the memories that it changes. */
struct open_loop {
    struct ir_instr *loop, *first_break;
    uint32_t open_ifs, breaks, hoisted, loads;
    bool runs_once;
};

struct hoister {
    struct ir_shader *shader;
    VEC(struct open_loop) loops;
};

static bool mark_changed_memories(const struct ir_pass *pass)
{
    VEC(uint64_t) outer = { 0 };
    uint64_t changed = 0;
    ir_for_each_instr (instr, pass->shader->entry) {
        if (instr->op == IR_OP_LOOP) {
            vec_push(pass->scratch, &outer, changed);
            changed = 0;
        } else if (instr->op == IR_OP_END_LOOP) {
            instr->pair->mark = changed;
            changed |= vec_pop(&outer);
        } else {
            changed |= ir_memories_changed(instr);
        }
    }
    return outer.capacity;
}

static bool may_leave(const struct ir_instr *instr, const struct open_loop *loop, bool conditional)
{
    if (instr->op != IR_OP_LOAD)
        return loop->hoisted < (conditional ? MAX_HOISTED_CONDITIONAL : MAX_HOISTED);
    return !conditional && loop->loads < MAX_LOADS &&
           !(instr->flags & (IR_COHERENT | IR_VOLATILE)) &&
           (instr->flags & IR_CAN_REORDER || !(loop->loop->mark & 1u << ir_memory_of(instr->mode)));
}

/* What a comparison at the top of the innermost loop gives on entry, or NULL. */
static struct ir_instr *value_on_entry(struct hoister *h, struct ir_builder *b,
                                       struct ir_instr *value, bool may_compute)
{
    if (value->mark < h->loops.count)
        return value;
    ir_for_each_phi (phi, vec_last(&h->loops).loop)
        if (phi == value)
            return phi->src[0];
    if (!may_compute || !ir_is(value, IR_IS_ALU) || value->src_count != 2)
        return NULL;
    struct ir_instr *x = value_on_entry(h, b, value->src[0], false);
    struct ir_instr *y = value_on_entry(h, b, value->src[1], false);
    return x && y ? ir_op(b, value->op, x, y) : NULL;
}

static bool hoist_buffer_load(struct hoister *h, struct ir_instr *load)
{
    struct open_loop *loop = &vec_last(&h->loops);
    struct ir_builder b = ir_builder_before(h->shader, loop->loop);
    if (loop->runs_once || !may_leave(load, loop, loop->open_ifs) ||
        (loop->breaks && (loop->breaks > 1 || !loop->first_break)))
        return false;
    struct ir_instr *skipped =
        loop->breaks ? value_on_entry(h, &b, loop->first_break->src[0], true) : ir_bool(&b, false);
    if (!skipped)
        return false;

    loop->loads++;
    load->mark = h->loops.count - 1;
    if (ir_is_value(skipped, false)) {
        ir_move_before(loop->loop, load);
        return true;
    }
    struct ir_instr *guard = ir_begin_if(&b, ir_invert(&b, skipped));
    struct ir_instr *copy = ir_insert_copy(&b, load);
    ir_end_if(&b, guard);
    ir_replace(load, ir_phi(&b, copy, ir_undef(h->shader, load->bits)));
    ir_move_before(loop->loop, load);
    return true;
}

static bool hoist(struct hoister *h, struct ir_instr *instr)
{
    uint32_t depth = h->loops.count, needed = 0;
    for (unsigned i = 0; i < instr->src_count; i++)
        if (needed < instr->src[i]->mark)
            needed = instr->src[i]->mark;
    if (needed >= depth)
        return false;
    if (instr->op == IR_OP_LOAD && ir_mode_is_resource(instr->mode))
        return hoist_buffer_load(h, instr);

    struct open_loop *target = NULL;
    bool conditional = false;
    for (uint32_t level = depth; level > needed && depth - level < MAX_LEVELS; level--) {
        struct open_loop *loop = &h->loops.items[level - 1];
        conditional |= loop->open_ifs || loop->runs_once;
        if (!may_leave(instr, loop, conditional))
            break;
        if (!loop->runs_once)
            target = loop;
    }
    if (!target)
        return false;
    target->hoisted += instr->op != IR_OP_RESOURCE_INDEX && instr->op != IR_OP_BUFFER_RANGE;
    target->loads += instr->op == IR_OP_LOAD;
    instr->mark = target - h->loops.items;
    ir_move_before(target->loop, instr);
    return true;
}

bool ir_hoist_invariants(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_LOOP])
        return false;

    struct hoister h = { .shader = pass->shader };
    bool progress = false;
    if (!mark_changed_memories(pass))
        return false;

    ir_for_each_instr (instr, pass->shader->entry) {
        if (instr->op == IR_OP_LOOP) {
            vec_push(pass->scratch, &h.loops,
                     (struct open_loop){ instr, .runs_once = ir_always_breaks(instr->pair->prev) });
            continue;
        }
        instr->mark = h.loops.count;
        if (!h.loops.count)
            continue;

        struct open_loop *loop = &vec_last(&h.loops);
        loop->open_ifs += (instr->op == IR_OP_IF) - (instr->op == IR_OP_END_IF);
        if (instr->op == IR_OP_END_LOOP)
            h.loops.count--;
        else if (instr->op == IR_OP_BREAK && loop->breaks++ == 0 && !loop->open_ifs)
            loop->first_break = instr;
        else if (instr->op == IR_OP_LOAD ||
                 (ir_is(instr, IR_IS_PURE) && !ir_is(instr, IR_IS_DEREF) &&
                  !ir_promises_uniform_index(instr)))
            progress |= hoist(&h, instr);
    }
    return progress;
}
