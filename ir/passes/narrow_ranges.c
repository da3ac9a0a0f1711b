/* narrow_ranges.c: works out the range of each integer, from built-ins, loop counters and the
 * branches that lead to it. A comparison, minimum, maximum or mask whose outcome then is known goes
 * away, and a signed division of numbers that are not negative becomes unsigned. So code behind a
 * bounds check is not clamped or checked again. */
#include "ir/range.h"

enum { MAX_CONDITION_DEPTH = 4, MAX_STEPS_TO_BREAK = 8 };

struct knowledge {
    struct ir_range range;
    const struct ir_instr *above; /* a value that is greater, or NULL */
    bool above_as_unsigned;
};

struct narrower {
    const struct ir_pass *pass;
    struct knowledge *known; /* by index, for the values whose mark is set */
    /* What to restore when an arm or loop ends; each starts with an entry that has no value. */
    VEC(struct earlier {
        const struct ir_instr *value;
        struct knowledge knowledge;
    })
    undo;
};

/* low < high, or with `or_equal`, low <= high. */
struct order {
    const struct ir_instr *low, *high;
    bool or_equal, is_unsigned;
};

static struct ir_range range_of(const struct narrower *n, const struct ir_instr *value)
{
    if (ir_is_const(value) && value->bits == 32)
        return (struct ir_range){ (int32_t)value->value, (int32_t)value->value };
    return !ir_is(value, IR_IS_LEAF) && value->mark ? n->known[value->index].range : IR_ANY_RANGE;
}

static struct order opposite(struct order order)
{
    return (struct order){ order.high, order.low, !order.or_equal, order.is_unsigned };
}

/* What it means that the condition is true. Its `low` is NULL for any other condition. */
static struct order order_of(const struct ir_instr *test)
{
    bool less = test->op == IR_OP_ILT || test->op == IR_OP_ULT;
    if ((!less && test->op != IR_OP_IGE && test->op != IR_OP_UGE) || test->src[0]->bits != 32)
        return (struct order){ 0 };
    struct order order = { ir_resolve(test->src[0]), ir_resolve(test->src[1]), false,
                           test->op == IR_OP_ULT || test->op == IR_OP_UGE };
    return less ? order : opposite(order);
}

static bool holds(const struct narrower *n, struct order order)
{
    struct ir_range low = range_of(n, order.low), high = range_of(n, order.high);
    if ((!order.is_unsigned || low.low >= 0) && low.high < high.low + order.or_equal)
        return true;
    const struct knowledge *known = &n->known[order.low->index];
    if (ir_is(order.low, IR_IS_LEAF) || !known->above ||
        (known->above_as_unsigned != order.is_unsigned &&
         (low.low < 0 || range_of(n, known->above).low < 0)))
        return false;
    return order.high == known->above ||
           (order.or_equal && order.high->op == IR_OP_IADD && order.high->src[0] == known->above &&
            ir_is_value(order.high->src[1], UINT32_MAX));
}

/* NULL for a constant, and where the bounds contradict each other, in code that never runs. */
static struct knowledge *confine(struct narrower *n, const struct ir_instr *value, int64_t low,
                                 int64_t high)
{
    struct ir_range range = range_of(n, value);
    range = (struct ir_range){ low > range.low ? low : range.low,
                               high < range.high ? high : range.high };
    if (ir_is(value, IR_IS_LEAF) || range.low > range.high)
        return NULL;
    struct knowledge *known = &n->known[value->index];
    vec_push(n->pass->scratch, &n->undo, (struct earlier){ value, *known });
    known->range = range;
    return known;
}

static void assume(struct narrower *n, const struct ir_instr *test, bool truth, unsigned depth)
{
    if (depth && (test->op == IR_OP_INOT || test->op == (truth ? IR_OP_IAND : IR_OP_IOR)))
        for (unsigned i = 0; i < test->src_count; i++)
            assume(n, test->src[i], truth != (test->op == IR_OP_INOT), depth - 1);
    struct order order = order_of(test);
    if (!order.low)
        return;
    order = truth ? order : opposite(order);
    struct ir_range high = range_of(n, order.high);
    int64_t gap = !order.or_equal;
    bool is_bounded = !order.is_unsigned || high.low >= 0;
    struct knowledge *low = confine(n, order.low, is_bounded && order.is_unsigned ? 0 : INT32_MIN,
                                    is_bounded ? high.high - gap : INT32_MAX);
    if (is_bounded)
        confine(n, order.high, range_of(n, order.low).low + gap, INT32_MAX);
    if (low && gap) {
        low->above = order.high;
        low->above_as_unsigned = order.is_unsigned;
    }
}

static void open_scope(struct narrower *n)
{
    vec_push(n->pass->scratch, &n->undo, (struct earlier){ 0 });
}

static void close_scope(struct narrower *n)
{
    for (struct earlier last; n->undo.count && (last = vec_pop(&n->undo)).value;)
        n->known[last.value->index] = last.knowledge;
}

/* A counter that only grows stays above its start, if the loop's first test keeps it from wrapping.
 */
static struct ir_range counter_range(const struct narrower *n, const struct ir_instr *phi,
                                     const struct ir_instr *first_break)
{
    const struct ir_instr *next = phi->src[1];
    struct order leaves = first_break ? order_of(first_break->src[0]) : (struct order){ 0 };
    if (leaves.high != phi || next->op != IR_OP_IADD || next->src[0] != phi ||
        !ir_is_const(next->src[1]))
        return IR_ANY_RANGE;
    struct ir_range start = range_of(n, phi->src[0]), bound = range_of(n, leaves.low);
    int64_t last = bound.high - leaves.or_equal + (int64_t)next->src[1]->value;
    if (last > INT32_MAX || (leaves.is_unsigned && (start.low < 0 || bound.low < 0)))
        return IR_ANY_RANGE;
    return (struct ir_range){ start.low, last > start.high ? last : start.high };
}

static void learn(struct narrower *n, struct ir_instr *value, struct ir_range range)
{
    n->known[value->index] = (struct knowledge){ range };
    value->mark = true;
}

static void enter_loop(struct narrower *n, struct ir_instr *loop)
{
    const struct ir_instr *first = ir_after_phis(loop);
    for (unsigned i = 0; i < MAX_STEPS_TO_BREAK && !ir_is(first, IR_IS_CONTROL); i++)
        first = first->next;
    ir_for_each_phi (phi, loop)
        learn(n, phi, counter_range(n, phi, first->op == IR_OP_BREAK ? first : NULL));
    open_scope(n);
}

static void follow_control(struct narrower *n, struct ir_instr *instr)
{
    if (instr->op == IR_OP_ELSE || instr->op == IR_OP_END_IF || instr->op == IR_OP_END_LOOP)
        close_scope(n);
    if (instr->op == IR_OP_IF || instr->op == IR_OP_ELSE) {
        bool then = instr->op == IR_OP_IF;
        open_scope(n);
        assume(n, (then ? instr : instr->pair->pair)->src[0], then, MAX_CONDITION_DEPTH);
    } else if (instr->op == IR_OP_BREAK) {
        assume(n, instr->src[0], false, MAX_CONDITION_DEPTH);
    } else if (instr->op == IR_OP_LOOP) {
        enter_loop(n, instr);
    }
}

static struct ir_range find_range(const struct narrower *n, const struct ir_instr *instr)
{
    struct ir_range srcs[IR_RANGE_SRCS] = { IR_ANY_RANGE, IR_ANY_RANGE, IR_ANY_RANGE };
    if (instr->op == IR_OP_PHI) {
        for (unsigned i = 0; i < instr->src_count; i++) {
            struct ir_range range = range_of(n, instr->src[i]);
            srcs[0] = i ? ir_range_union(srcs[0], range) : range;
        }
        return srcs[0];
    }
    for (unsigned i = 0; i < instr->src_count && i < IR_RANGE_SRCS; i++)
        srcs[i] = range_of(n, instr->src[i]);
    return ir_range_from_srcs(n->pass, instr, srcs);
}

static struct ir_instr *known_extreme(const struct narrower *n, const struct ir_instr *instr)
{
    bool is_max = instr->op == IR_OP_IMAX || instr->op == IR_OP_UMAX;
    bool is_unsigned = instr->op == IR_OP_UMIN || instr->op == IR_OP_UMAX;
    for (unsigned i = 0; i < 2; i++)
        if (holds(n, (struct order){ instr->src[i], instr->src[!i], true, is_unsigned }))
            return instr->src[i ^ is_max];
    return NULL;
}

/* The value that can replace the instruction, or NULL. */
static struct ir_instr *known_result(const struct narrower *n, const struct ir_instr *instr)
{
    struct ir_shader *shader = n->pass->shader;
    struct order order = order_of(instr);
    if (order.low)
        return holds(n, order)             ? ir_const(shader, 1, true)
               : holds(n, opposite(order)) ? ir_const(shader, 1, false)
                                           : NULL;
    if (instr->bits != 32)
        return NULL;
    if (instr->op >= IR_OP_IMIN && instr->op <= IR_OP_UMAX)
        return known_extreme(n, instr);
    if (instr->op != IR_OP_IAND || !ir_is_const(instr->src[1]))
        return NULL;
    struct ir_range range = range_of(n, instr->src[0]);
    int64_t mask = (int64_t)instr->src[1]->value;
    return range.low >= 0 && range.high <= mask && !(mask & (mask + 1)) ? instr->src[0] : NULL;
}

static bool make_unsigned(const struct narrower *n, struct ir_instr *instr)
{
    if (instr->op < IR_OP_IDIV || instr->op > IR_OP_IMOD || range_of(n, instr->src[0]).low < 0 ||
        range_of(n, instr->src[1]).low <= 0)
        return false;
    instr->op = instr->op == IR_OP_IDIV ? IR_OP_UDIV : IR_OP_UMOD;
    return true;
}

static bool could_gain(const struct ir_shader *shader)
{
    static const uint8_t narrowed[] = { IR_OP_ILT,  IR_OP_IGE,  IR_OP_ULT,  IR_OP_UGE,
                                        IR_OP_IMIN, IR_OP_IMAX, IR_OP_UMIN, IR_OP_UMAX,
                                        IR_OP_IAND, IR_OP_IDIV, IR_OP_IREM, IR_OP_IMOD };
    for (size_t i = 0; i < ARRAY_COUNT(narrowed); i++)
        if (shader->ever_had[narrowed[i]])
            return true;
    return false;
}

bool ir_narrow_ranges(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    if (!could_gain(shader))
        return false;

    struct narrower n = { pass, arena_new(pass->scratch, struct knowledge, shader->value_count) };
    bool progress = false;
    ir_for_each_instr (instr, shader->entry)
        instr->mark = false;
    ir_for_each_instr (instr, shader->entry) {
        ir_resolve_srcs(instr);
        if (ir_is(instr, IR_IS_CONTROL)) {
            follow_control(&n, instr);
        } else if (instr->bits && !instr->mark) {
            struct ir_instr *result = known_result(&n, instr);
            if (result)
                ir_replace(instr, result);
            progress |= result || make_unsigned(&n, instr);
            learn(&n, instr, find_range(&n, instr));
        }
    }
    return progress;
}
