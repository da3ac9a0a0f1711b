/* runs.c: consecutive registers for texture instructions and calls.
 *
 * Before a block is allocated, each of its runs reserves registers, for the whole life of every
 * value that can be made right in its place. Other values then keep off those while they can. The
 * plan is only advice: when the instruction is reached, moves fetch the sources that lie elsewhere,
 * and a value that is in the way steps aside and comes back. That always works, since the demand
 * counts the width of the runs on top of the values that outlive them. */
#include "backend-rtl/codegen/runs.h"

#define FOREVER UINT32_MAX

/* What a choice costs. A value that steps aside comes back only once the instruction is done. */
enum { TIE_COST = 1, COSTLY_REGISTER_COST = 8, MOVE_COST = 16, DISPLACE_COST = 8 * MOVE_COST };

/* Positions count a block's instructions from 1. A value holds its register from `start`, and
 * another may be written there at `end`. */
struct life {
    uint32_t start, end;
    int reg; /* the one that it has or is meant to have, or -1 */
};

struct reservation {
    uint32_t start, end;
    uint32_t next; /* of the same register, or 0 */
};

struct run_plan {
    struct mir_program *program;
    run_wish *wish;
    const void *allocator;
    struct life *lives; /* by value; valid for those that the block mentions */
    uint64_t avoided;
    VEC(struct reservation) reservations;
    uint32_t first[ISA_VECTOR_REGISTERS], last[ISA_VECTOR_REGISTERS];
    uint32_t busy_until[ISA_VECTOR_REGISTERS];
};

struct run_plan *runs_create(struct mir_program *program, run_wish *wish, const void *allocator)
{
    struct run_plan *plan = arena_new(program->arena, struct run_plan, 1);
    *plan = (struct run_plan){ program, wish, allocator,
                               arena_new(program->arena, struct life, program->values.count) };
    program->first_register_name = program->values.count;
    for (unsigned reg = 0; reg < program->budget[MIR_VECTOR]; reg++)
        mir_value(program, mir_new_value(program, MIR_VECTOR))->reg = ISA_V0 + reg;
    return plan;
}

static unsigned register_of(const struct run_plan *plan, uint32_t id)
{
    return mir_value(plan->program, id)->reg - ISA_V0;
}

static uint64_t span(unsigned first, unsigned count)
{
    return ((1ULL << count) - 1) << first;
}

/* The cheapest first register for a run of `count`, and among equals the lowest. */
static unsigned cheapest(const struct run_plan *plan, const unsigned *costs, unsigned count)
{
    unsigned best = 0;
    for (unsigned first = 1; first + count <= plan->program->budget[MIR_VECTOR]; first++)
        best = costs[first] < costs[best] ? first : best;
    return best;
}

/* Planning. */

static void find_lives(struct run_plan *plan, const struct mir_block *block)
{
    uint32_t position = 0;
    vec_for_each (instr, &block->instrs) {
        position++;
        for (unsigned i = 0; i < mir_read_count(instr); i++) {
            if (instr->kills >> i & 1)
                plan->lives[instr->operands[i]].end = position;
        }
        mir_for_each_source (i, instr) {
            if (instr->run->kills >> i & 1)
                plan->lives[instr->run->sources[i]].end = position;
        }
        plan->lives[mir_defined(instr)] =
            (struct life){ position - mir_writes_early(instr), FOREVER, -1 };
        mir_for_each_result (i, instr)
            plan->lives[instr->run->results[i]] = (struct life){ position, FOREVER, -1 };
    }
}

static void reserve(struct run_plan *plan, unsigned reg, uint32_t start, uint32_t end)
{
    uint32_t added = plan->reservations.count;
    vec_push(plan->program->arena, &plan->reservations, { start, end });
    *(plan->first[reg] ? &plan->reservations.items[plan->last[reg]].next : &plan->first[reg]) =
        added;
    plan->last[reg] = added;
    if (plan->busy_until[reg] < end)
        plan->busy_until[reg] = end;
}

static bool can_be_made_in(const struct run_plan *plan, const struct life *life, unsigned reg)
{
    return life->reg < 0 && plan->busy_until[reg] <= life->start;
}

static unsigned crowding_cost(const struct run_plan *plan, unsigned reg, uint32_t position)
{
    if (plan->busy_until[reg] > position)
        return DISPLACE_COST;
    return (plan->program->costly_registers >> reg & 1) * COSTLY_REGISTER_COST +
           (plan->avoided >> reg & 1) * TIE_COST;
}

static void plan_sources(struct run_plan *plan, struct mir_run *run, uint32_t position)
{
    unsigned costs[ISA_VECTOR_REGISTERS] = { 0 };
    for (unsigned i = 0; i < run->source_count; i++) {
        const struct life *life = &plan->lives[run->sources[i]];
        for (unsigned reg = i; reg < plan->program->budget[MIR_VECTOR]; reg++) {
            if (life->reg != (int)reg)
                costs[reg - i] += crowding_cost(plan, reg, position) +
                                  (can_be_made_in(plan, life, reg) ? 0 : MOVE_COST);
        }
    }
    run->first_source = cheapest(plan, costs, run->source_count);
    for (unsigned i = 0, reg = run->first_source; i < run->source_count; i++, reg++) {
        struct life *life = &plan->lives[run->sources[i]];
        if (can_be_made_in(plan, life, reg)) {
            life->reg = (int)reg;
            reserve(plan, reg, life->start, life->end);
        } else if (plan->busy_until[reg] < position) {
            reserve(plan, reg, position - 1, position);
        }
    }
}

static void plan_results(struct run_plan *plan, struct mir_run *run, uint32_t position)
{
    unsigned costs[ISA_VECTOR_REGISTERS] = { 0 };
    for (unsigned i = 0; i < run->result_count; i++) {
        int wish = plan->wish(plan->allocator, run->results[i]);
        for (unsigned reg = i; reg < plan->program->budget[MIR_VECTOR]; reg++)
            costs[reg - i] += crowding_cost(plan, reg, position) + (wish != (int)reg) * MOVE_COST;
    }
    run->first_result = cheapest(plan, costs, run->result_count);
    for (unsigned i = 0, reg = run->first_result; i < run->result_count; i++, reg++) {
        struct life *life = &plan->lives[run->results[i]];
        life->reg = (int)reg;
        reserve(plan, reg, position, mir_is_value(run->results[i]) ? life->end : position + 1);
    }
}

/* A call's arguments are made in place if they end there, and its results stay in place if they end
 * by the next call. Anything else would have to step aside at every call. */
static void plan_pinned(struct run_plan *plan, const struct mir_run *run, uint32_t position,
                        uint32_t next_call)
{
    for (unsigned reg = 0; reg < mir_run_width(run); reg++) {
        struct life *source = reg < run->source_count ? &plan->lives[run->sources[reg]] : NULL;
        if (source && source->end == position && can_be_made_in(plan, source, reg)) {
            source->reg = (int)reg;
            reserve(plan, reg, source->start, position);
        } else if (plan->busy_until[reg] < position) {
            reserve(plan, reg, position - 1, position);
        }
        struct life *result = reg < run->result_count ? &plan->lives[run->results[reg]] : NULL;
        if (result && mir_is_value(run->results[reg]) && result->end <= next_call) {
            result->reg = (int)reg;
            reserve(plan, reg, position, result->end);
        }
    }
}

/* The position of the first call after this one. The block's end counts as one, since others may
 * follow there. */
static uint32_t next_call(const struct run_plan *plan, const struct mir_block *block,
                          uint32_t position)
{
    if (plan->program->is_routine)
        return FOREVER;
    while (position < block->instrs.count && !mir_is_pinned(&block->instrs.items[position]))
        position++;
    return position + 1;
}

void runs_plan_block(struct run_plan *plan, const struct mir_block *block, uint64_t avoided)
{
    mir_value_list present = { 0 };
    vec_for_each (id, &block->live_in[MIR_VECTOR])
        vec_push(plan->program->arena, &present, *id);
    vec_for_each (phi, &block->phis) {
        if (mir_value(plan->program, *phi)->file == MIR_VECTOR)
            vec_push(plan->program->arena, &present, *phi);
    }
    vec_for_each (id, &present)
        plan->lives[*id] = (struct life){ 0, FOREVER, (int)register_of(plan, *id) };
    find_lives(plan, block);

    plan->avoided = avoided;
    plan->reservations.count = 0;
    vec_push(plan->program->arena, &plan->reservations, { FOREVER, FOREVER });
    memset(plan->first, 0, sizeof plan->first);
    memset(plan->busy_until, 0, sizeof plan->busy_until);
    vec_for_each (id, &present)
        plan->busy_until[plan->lives[*id].reg] = plan->lives[*id].end;

    for (uint32_t index = 0; index < block->instrs.count; index++) {
        struct mir_run *run = mir_run(&block->instrs.items[index]);
        if (run && run->is_pinned) {
            plan_pinned(plan, run, index + 1, next_call(plan, block, index + 1));
        } else if (run) {
            plan_sources(plan, run, index + 1);
            plan_results(plan, run, index + 1);
        }
    }
}

/* Following the plan. */

/* When the register is next wanted, after `now`. */
static uint32_t reserved_from(struct run_plan *plan, unsigned reg, uint32_t now)
{
    const struct reservation *all = plan->reservations.items;
    while (all[plan->first[reg]].end <= now)
        plan->first[reg] = all[plan->first[reg]].next;
    return all[plan->first[reg]].start;
}

uint64_t runs_narrow_choice(struct run_plan *plan, uint32_t id, uint64_t free)
{
    /* So many registers with no reservation are kept for values that fit in no gap. */
    enum { SPARE_REGISTERS = 3 };
    const struct life *life = &plan->lives[id];
    if (life->reg >= 0 && free >> life->reg & 1)
        return 1ULL << life->reg;

    uint64_t gaps = 0, unreserved = 0, wanted_last = 0;
    uint32_t latest = 0;
    for (uint64_t rest = free; rest; rest &= rest - 1) {
        uint64_t bit = rest & -rest;
        uint32_t from = reserved_from(plan, __builtin_ctzll(bit), life->start);
        if (from == FOREVER) {
            unreserved |= bit;
        } else if (from >= life->end) {
            gaps |= bit;
        } else if (from >= latest) {
            latest = from;
            wanted_last = bit;
        }
    }
    if (gaps &&
        __builtin_popcountll(unreserved & ~plan->program->costly_registers) <= SPARE_REGISTERS)
        return gaps;
    return gaps | unreserved ? gaps | unreserved : wanted_last;
}

/* The registers of a run of sources that do not yet hold their value. */
static uint64_t misplaced(const struct run_plan *plan, const struct mir_run *run, unsigned first)
{
    uint64_t regs = 0;
    for (unsigned i = 0; i < run->source_count; i++)
        regs |= (uint64_t)(register_of(plan, run->sources[i]) != first + i) << (first + i);
    return regs;
}

static uint64_t written_by(const struct mir_run *run)
{
    return span(run->first_result, run->result_count) | span(0, run->overwritten);
}

static uint64_t in_the_way(const struct run_plan *plan, const struct mir_run *run, uint64_t free)
{
    return (misplaced(plan, run, run->first_source) | written_by(run)) & ~free;
}

static uint64_t refuges(const struct mir_run *run, uint64_t free)
{
    return free & ~span(run->first_source, run->source_count) & ~written_by(run);
}

static void settle(const struct run_plan *plan, struct mir_run *run, uint64_t free)
{
    uint32_t budget = plan->program->budget[MIR_VECTOR];
    unsigned sources[ISA_VECTOR_REGISTERS] = { 0 }, results[ISA_VECTOR_REGISTERS] = { 0 };
    for (unsigned first = 0; first + run->source_count <= budget; first++) {
        uint64_t written = misplaced(plan, run, first);
        sources[first] = __builtin_popcountll(written) * MOVE_COST +
                         __builtin_popcountll(written & ~free) * DISPLACE_COST +
                         (first != run->first_source) * TIE_COST;
    }
    for (unsigned first = 0; first + run->result_count <= budget; first++)
        results[first] =
            __builtin_popcountll(span(first, run->result_count) & ~free) * DISPLACE_COST +
            (first != run->first_result) * TIE_COST;
    run->first_source = cheapest(plan, sources, run->source_count);
    run->first_result = cheapest(plan, results, run->result_count);
    if (__builtin_popcountll(in_the_way(plan, run, free)) <=
        __builtin_popcountll(refuges(run, free)))
        return;

    /* There is sure to be room only if the two runs start together. */
    for (unsigned first = 0; first < budget; first++)
        sources[first] += results[first];
    run->first_source = run->first_result = cheapest(plan, sources, mir_run_width(run));
}

static void add_move(const struct run_plan *plan, mir_move_list *moves, unsigned to, unsigned from)
{
    vec_push(plan->program->arena, moves,
             { mir_register(plan->program, to), mir_register(plan->program, from) });
}

uint64_t runs_place(const struct run_plan *plan, struct mir_run *run, uint64_t free)
{
    if (!run->is_pinned && (misplaced(plan, run, run->first_source) || in_the_way(plan, run, free)))
        settle(plan, run, free);
    for (uint64_t rest = misplaced(plan, run, run->first_source); rest; rest &= rest - 1) {
        unsigned reg = __builtin_ctzll(rest);
        add_move(plan, &run->before, reg, register_of(plan, run->sources[reg - run->first_source]));
    }
    uint64_t displaced = in_the_way(plan, run, free), shelter = refuges(run, free);
    for (uint64_t rest = displaced; rest; rest &= rest - 1, shelter &= shelter - 1) {
        add_move(plan, &run->before, __builtin_ctzll(shelter), __builtin_ctzll(rest));
        add_move(plan, &run->after, __builtin_ctzll(rest), __builtin_ctzll(shelter));
    }
    for (unsigned i = 0; run->is_pinned && i < run->result_count; i++)
        displaced |= (uint64_t)(plan->lives[run->results[i]].reg < 0) << i;
    return displaced;
}
