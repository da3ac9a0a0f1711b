/* unroll_loops.c: replaces a short counted loop with copies of its body, innermost first. The count
 * comes from running the counter: it may follow any arithmetic on constants. A loop that indexes a
 * local array gets the most room, since the array can then live in registers. */
#include "ir/fold.h"
#include "ir/loop.h"

enum {
    MAX_TRIPS = 32,
    MAX_STRAIGHT_TRIPS = 64, /* for a body with no branches */
    MAX_WANTED_TRIPS = 256,  /* with a hint or a local array */
    MAX_COST = 500,
    MAX_HINTED_COST = 2000,
    ALWAYS_WORTH_COST = 64,
    SHADER_BUDGET = 960, /* just under the instruction cache */
    MAX_EXPRESSION_DEPTH = 4,
};

struct counter {
    const struct ir_loop *info;
    const struct ir_instr *phi; /* the first header phi met; no other may take part */
    uint32_t value;
};

static bool evaluate(struct counter *counter, struct ir_instr *instr, unsigned depth,
                     uint32_t *result)
{
    instr = ir_resolve(instr);
    if (!counter->phi && instr->op == IR_OP_PHI && ir_is_header_phi(counter->info, instr) &&
        ir_is_const(ir_resolve(instr->src[0]))) {
        counter->phi = instr;
        counter->value = ir_resolve(instr->src[0])->value;
    }
    if (instr->bits != 32 && instr->bits != 1)
        return false;
    if (instr == counter->phi || ir_is_const(instr)) {
        *result = ir_is_const(instr) ? instr->value : counter->value;
        return true;
    }
    if (!ir_is(instr, IR_IS_ALU) || ir_is(instr, IR_IS_APPROXIMATE) ||
        depth == MAX_EXPRESSION_DEPTH)
        return false;

    uint32_t srcs[4] = { 0 };
    for (unsigned i = 0; i < instr->src_count; i++)
        if (!evaluate(counter, instr->src[i], depth + 1, &srcs[i]))
            return false;
    *result = ir_evaluate(instr->op, srcs) & (instr->bits == 1 ? 1 : UINT32_MAX);
    return true;
}

static bool count_trips(const struct ir_loop *info, const struct ir_instr *jump, uint32_t limit,
                        uint32_t *trips)
{
    struct counter counter = { .info = info };
    for (*trips = 0; *trips <= limit; ++*trips) {
        uint32_t taken;
        if (!evaluate(&counter, jump->src[0], 0, &taken))
            return false;
        if (taken)
            return *trips > 0 || counter.phi || info->breaks.count == 1;
        if (!counter.phi || !evaluate(&counter, counter.phi->src[1], 0, &counter.value))
            return false;
    }
    return false;
}

static uint32_t trip_limit(const struct ir_pass *pass, const struct ir_loop *info,
                           uint32_t shader_size)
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
    return trips > 1 && (wanted || !info->has_loop) ? trips : 1;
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
            if (count_trips(&info, *jump, trip_limit(pass, &info, shader_size), &trips)) {
                ir_unroll_fully(pass, &info, *jump, trips);
                shader_size += trips ? (trips - 1) * info.cost : 0;
                progress = true;
                break;
            }
        }
    }
    return progress;
}
