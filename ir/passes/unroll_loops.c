/* unroll_loops.c: replaces a short counted loop with copies of its body, innermost first. The count
 * comes from running the counter: it may follow any arithmetic on constants. A loop that indexes a
 * local array gets the most room, since the array can then live in registers. A loop
 * around others is unrolled if that makes their counts known, and the whole nest fits. */
#include "ir/fold.h"
#include "ir/loop.h"
#include "ir/range.h"
#include "ir/widths/evaluate.h"

enum {
    MAX_TRIPS = 32,
    MAX_STRAIGHT_TRIPS = 64, /* for a body with no branches */
    MAX_WANTED_TRIPS = 256,  /* with a hint or a local array */
    MAX_COST = 500,
    MAX_HINTED_COST = 2000,
    ALWAYS_WORTH_COST = 64,
    SHADER_BUDGET = 960, /* just under the instruction cache */
    MAX_EXPRESSION_DEPTH = 4,
    MAX_INNER_LOOPS = 2,
};

struct counter {
    const struct ir_pass *pass;
    const struct ir_loop *info;
    struct counter *outer;      /* of the loop around it, at one of its trips; or NULL */
    const struct ir_instr *phi; /* the first header phi met; no other may take part */
    uint64_t value;
    uint32_t spread; /* how much more it may be, if only the range of its start is known */
};

static bool evaluate(struct counter *counter, struct ir_instr *instr, unsigned depth,
                     uint64_t *result);

static void start_counting(struct counter *counter, const struct ir_instr *phi)
{
    struct ir_instr *start = ir_resolve(phi->src[0]);
    counter->value = start->value;
    if (ir_is_const(start) ||
        (counter->outer && evaluate(counter->outer, start, 0, &counter->value))) {
        counter->phi = phi;
        return;
    }
    struct ir_range range = ir_range_of(counter->pass, start, MAX_EXPRESSION_DEPTH);
    if (range.low >= 0 && range.high <= UINT16_MAX) {
        counter->phi = phi;
        counter->value = (uint32_t)range.low;
        counter->spread = (uint32_t)(range.high - range.low);
    }
}

static bool evaluate(struct counter *counter, struct ir_instr *instr, unsigned depth,
                     uint64_t *result)
{
    instr = ir_resolve(instr);
    if (counter->outer && instr == counter->outer->phi)
        return evaluate(counter->outer, instr, depth, result);
    if (!counter->phi && instr->op == IR_OP_PHI && ir_is_header_phi(counter->info, instr))
        start_counting(counter, instr);
    if (instr->op == IR_OP_LOAD_BUILTIN) {
        struct ir_range range = ir_range_of(counter->pass, instr, 0);
        *result = (uint32_t)range.low;
        return range.low == range.high;
    }
    if (instr == counter->phi || ir_is_const(instr)) {
        *result = ir_is_const(instr) ? instr->value : counter->value;
        return true;
    }
    if (!ir_is(instr, IR_IS_ALU) || ir_is(instr, IR_IS_APPROXIMATE) ||
        depth == MAX_EXPRESSION_DEPTH)
        return false;

    uint64_t srcs[4] = { 0 };
    for (unsigned i = 0; i < instr->src_count; i++)
        if (!evaluate(counter, instr->src[i], depth + 1, &srcs[i]))
            return false;
    if ((instr->bits | instr->src[0]->bits) & IR_OTHER_WIDTHS) {
        *result = ir_evaluate_at(instr->op, instr->src[0]->bits, instr->bits, srcs);
        return !ir_is(instr, IR_IS_FLOAT) ||
               instr->src[0]->bits != 64; /* see ir_fold_other_widths */
    }
    *result = ir_evaluate(instr->op, (uint32_t[4]){ srcs[0], srcs[1], srcs[2], srcs[3] }) &
              ir_all_ones(instr->bits);
    return true;
}

/* `for (i = id; i < N; i += size)` takes as many trips from any start, if it does from the lowest
 * and the highest. So far only the lowest has been run. */
static bool all_starts_agree(struct counter counter, struct ir_instr *test)
{
    const struct ir_instr *phi = counter.phi, *next = ir_resolve(phi->src[1]);
    test = ir_resolve(test);
    if ((test->op != IR_OP_IGE && test->op != IR_OP_UGE) || test->src[0] != phi ||
        !ir_is_const(test->src[1]) || next->op != IR_OP_IADD || next->src[0] != phi ||
        !ir_is_const(next->src[1]) || next->src[1]->value > UINT16_MAX)
        return false;
    int64_t last = (int64_t)counter.value - (int64_t)next->src[1]->value;
    return last + counter.spread < (int32_t)test->src[1]->value;
}

static bool count_trips(struct counter counter, const struct ir_instr *jump, uint32_t limit,
                        uint32_t *trips)
{
    for (*trips = 0; *trips <= limit; ++*trips) {
        uint64_t taken;
        if (!evaluate(&counter, jump->src[0], 0, &taken))
            return false;
        if (taken && counter.spread)
            return all_starts_agree(counter, jump->src[0]);
        if (taken)
            return *trips > 0 || counter.phi || counter.info->breaks.count == 1;
        if (!counter.phi || !evaluate(&counter, counter.phi->src[1], 0, &counter.value))
            return false;
    }
    return false;
}

/* Of the loop and those in it, all unrolled. UINT32_MAX if a count is not known or passes `limit`.
 */
static uint32_t nest_cost(struct counter counter, const struct ir_instr *jump, uint32_t limit)
{
    const struct ir_loop *info = counter.info;
    struct ir_loop inner[MAX_INNER_LOOPS];
    uint32_t count = 0, own_cost = info->cost, total = 0, trips;
    uint64_t taken;
    for (struct ir_instr *instr = info->body; instr != info->loop->pair; instr = instr->next) {
        if (instr->op != IR_OP_LOOP)
            continue;
        if (count == MAX_INNER_LOOPS || instr->flags & IR_HINT_KEEP ||
            !ir_measure_loop(counter.pass, instr, &inner[count]) || inner[count].has_loop ||
            !inner[count].top_breaks.count)
            return UINT32_MAX;
        own_cost -= inner[count].cost < own_cost ? inner[count].cost : own_cost - 1;
        count++;
    }
    while (total <= limit && evaluate(&counter, jump->src[0], 0, &taken) && counter.phi &&
           !counter.spread) {
        if (taken)
            return total;
        total += own_cost;
        for (uint32_t i = 0; i < count; i++) {
            if (!count_trips((struct counter){ counter.pass, &inner[i], &counter },
                             inner[i].top_breaks.items[0], MAX_TRIPS, &trips))
                return UINT32_MAX;
            total += trips * inner[i].cost;
        }
        if (!evaluate(&counter, counter.phi->src[1], 0, &counter.value))
            break;
    }
    return UINT32_MAX;
}

static uint32_t trip_limit(const struct ir_pass *pass, const struct ir_loop *info,
                           const struct ir_instr *jump, uint32_t shader_size)
{
    bool hinted = info->loop->flags & IR_HINT_FLATTEN, wanted = hinted || info->indexes_local_array;
    uint32_t trips = wanted ? MAX_WANTED_TRIPS : info->has_if ? MAX_TRIPS : MAX_STRAIGHT_TRIPS;
    uint32_t cost = hinted ? MAX_HINTED_COST : MAX_COST;

    if (!wanted && shader_size + cost > SHADER_BUDGET)
        cost = shader_size + ALWAYS_WORTH_COST < SHADER_BUDGET ? SHADER_BUDGET - shader_size
                                                               : ALWAYS_WORTH_COST;
    if (pass->unroll.trips)
        trips = pass->unroll.trips;
    if (pass->unroll.cost)
        cost = pass->unroll.cost;
    if (cost / info->cost < trips)
        trips = cost / info->cost;
    if (trips < 2 || wanted || !info->has_loop)
        return trips < 2 ? 1 : trips;
    if (!pass->unroll.cost)
        cost = shader_size < SHADER_BUDGET ? SHADER_BUDGET - shader_size : 0;
    return nest_cost((struct counter){ pass, info }, jump, cost) <= cost ? trips : 1;
}

bool ir_unroll_loops(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_LOOP])
        return false;

    uint32_t shader_size = 0;
    VEC(struct ir_instr *) loops = { 0 };
    bool progress = false;

    ir_for_each_instr (instr, pass->shader->entry) {
        instr->link = NULL;
        shader_size++;
        if (instr->op == IR_OP_END_LOOP && !(instr->pair->flags & IR_HINT_KEEP))
            vec_push(pass->scratch, &loops, instr->pair);
    }
    vec_for_each (loop, &loops) {
        struct ir_loop info;
        uint32_t trips;
        if (!ir_measure_loop(pass, *loop, &info))
            continue;
        vec_for_each (jump, &info.top_breaks) {
            if (count_trips((struct counter){ pass, &info }, *jump,
                            trip_limit(pass, &info, *jump, shader_size), &trips)) {
                ir_unroll_fully(pass, &info, *jump, trips);
                shader_size += trips ? (trips - 1) * info.cost : 0;
                progress = true;
                break;
            }
        }
    }
    return progress;
}
