/* unroll_partially.c: puts before a small loop that counts up to a bound a second one, which does
 * several iterations a trip for as long as all of them would run. Their loads can then be in flight
 * together. The first loop stays to finish the rest, unless their number is known. The bound and
 * the step must have been hoisted. */
#include "ir/loop.h"

enum { MAX_COST = 160, MAX_FACTOR = 8, MAX_FACTOR_UNKNOWN_COUNT = 4 };

/* for (counter = ...; counter < bound; counter += step) */
struct count {
    struct ir_instr *counter, *bound, *step;
    bool is_signed, inclusive;
};

/* Indices are positions; new instructions are in no loop that is still to be visited. */
static bool is_inside(const struct ir_loop *info, const struct ir_instr *value)
{
    return value->index > info->loop->index && value->index < info->loop->pair->index;
}

static bool find_count(const struct ir_loop *info, struct count *count)
{
    const struct ir_instr *test = ir_resolve(info->breaks.items[0]->src[0]);
    count->inclusive = test->op == IR_OP_ILT || test->op == IR_OP_ULT;
    count->is_signed = test->op == IR_OP_ILT || test->op == IR_OP_IGE;
    if (!count->inclusive && test->op != IR_OP_IGE && test->op != IR_OP_UGE)
        return false;

    count->counter = test->src[count->inclusive];
    if (!ir_is_header_phi(info, count->counter) || count->counter->bits != 32)
        return false;
    const struct ir_instr *next = count->counter->src[1];
    if (next->op != IR_OP_IADD ||
        (next->src[0] != count->counter && next->src[1] != count->counter))
        return false;

    count->step = ir_resolve(next->src[next->src[0] == count->counter]);
    count->bound = ir_resolve(test->src[!count->inclusive]);
    return !is_inside(info, count->step) && !is_inside(info, count->bound) &&
           !(ir_is_const(count->step) && count->step->value >> 31);
}

/* Returns the number of iterations, or -1 if it is not known. */
static int64_t known_trips(const struct count *count)
{
    const struct ir_instr *start = ir_resolve(count->counter->src[0]);
    if (!ir_is_const(start) || !ir_is_const(count->bound) || !ir_is_const(count->step) ||
        !count->step->value)
        return -1;
    uint32_t bias = count->is_signed ? 1u << 31 : 0;
    int64_t first = (uint32_t)start->value ^ bias, step = count->step->value;
    int64_t end = ((uint32_t)count->bound->value ^ bias) + (int64_t)count->inclusive;
    int64_t trips = end > first ? (end - first + step - 1) / step : 0;
    return first + trips * step <= UINT32_MAX ? trips : -1;
}

/* While the counter is below this, `factor` more iterations will run, and it will not wrap. */
static struct ir_instr *safe_bound(struct ir_builder *b, const struct count *count, uint32_t factor)
{
    uint32_t lowest = count->is_signed ? 1u << 31 : 0;
    /* The span saturates, so a huge or negative step gives the lowest bound, and no trips. */
    struct ir_instr *step = ir_op_imm(b, IR_OP_UMIN, count->step, UINT32_MAX / (factor - 1));
    struct ir_instr *span = ir_op_imm(b, IR_OP_IMUL, step, factor - 1);
    struct ir_instr *floor = ir_op_imm(b, IR_OP_IADD, span, lowest);
    enum ir_op max = count->is_signed ? IR_OP_IMAX : IR_OP_UMAX;
    return ir_op(b, IR_OP_ISUB, ir_op(b, max, count->bound, floor), span);
}

static void build_fast_loop(const struct ir_pass *pass, struct ir_builder *b,
                            const struct ir_loop *info, const struct count *count,
                            struct ir_instr *bound, uint32_t factor)
{
    struct ir_instr **values = arena_new(pass->scratch, struct ir_instr *, info->phi_count);
    struct ir_instr *fast = ir_begin_loop(b), *counter = NULL;
    uint32_t i = 0;

    ir_for_each_phi (phi, info->loop) {
        values[i++] = ir_phi(b, phi->src[0], phi->src[0]);
        if (phi == count->counter)
            counter = values[i - 1];
    }
    ir_break_if(b, ir_op(b, count->is_signed ? IR_OP_IGE : IR_OP_UGE, counter, bound));
    for (uint32_t copy = 0; copy < factor; copy++)
        ir_copy_iteration(b, info, info->breaks.items[0], values);
    /* In one step, as addresses often leave the steps between unused. */
    struct ir_instr *next =
        ir_op(b, IR_OP_IADD, counter, ir_op_imm(b, IR_OP_IMUL, count->step, factor));

    ir_end_loop(b, fast);
    struct ir_instr *fast_phi = fast->next;
    ir_for_each_phi (phi, info->loop) {
        fast_phi->src[1] = fast_phi == counter ? next : *values;
        values++;
        phi->src[0] = ir_build(b, IR_OP_PHI, phi->bits, 1, &fast_phi);
        fast_phi = fast_phi->next;
    }
}

static bool unroll(const struct ir_pass *pass, struct ir_instr *loop)
{
    struct ir_builder b = ir_builder_before(pass->shader, loop);
    struct ir_loop info;
    struct count count;
    uint32_t max_cost = pass->unroll.cost ? pass->unroll.cost : MAX_COST;
    if (!ir_measure_loop(pass, loop, &info) || info.has_loop || info.has_if ||
        info.breaks.count != 1 || 2 * info.cost > max_cost || !find_count(&info, &count))
        return false;

    /* With an unknown count, lanes may move to the second loop at different times. */
    int64_t trips = known_trips(&count);
    if (trips < 0 && (info.needs_convergence || !info.has_load))
        return false;
    uint32_t factor = trips < 0 ? MAX_FACTOR_UNKNOWN_COUNT : MAX_FACTOR;
    if (pass->unroll.factor)
        factor = pass->unroll.factor;
    while (factor * info.cost > max_cost || (trips >= 0 && 2 * factor > trips && factor > 1))
        factor /= 2;
    if (factor < 2)
        return false;

    struct ir_instr *bound = trips < 0
                                 ? safe_bound(&b, &count, factor)
                                 : ir_u32(&b, ir_resolve(count.counter->src[0])->value +
                                                  (trips - trips % factor) * count.step->value);
    build_fast_loop(pass, &b, &info, &count, bound, factor);
    if (trips >= 0) {
        count.counter->src[0] = bound;
        ir_unroll_fully(pass, &info, info.breaks.items[0], trips % factor);
    }
    return true;
}

bool ir_unroll_partially(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_LOOP])
        return false;

    VEC(struct ir_instr *) loops = { 0 };
    bool progress = false;

    ir_for_each_instr (instr, pass->shader->entry) {
        instr->link = NULL;
        if (instr->op == IR_OP_LOOP && !(instr->flags & IR_HINT_KEEP))
            vec_push(pass->scratch, &loops, instr);
    }
    if (loops.count)
        ir_renumber(pass->shader);
    vec_for_each (loop, &loops)
        progress |= unroll(pass, *loop);
    return progress;
}
