/* allocate.c: gives each value one register for its whole life. Blocks are in dominance order, so
 * the values live at a definition already have theirs, and while the demand is within the budget
 * one is always free. What is left to choose is which: one that spares a move to a phi, or else
 * one that no recent memory instruction may still have to read. runs.c reserves
 * consecutive registers ahead of that. */
#include "backend-rtl/codegen/runs.h"

/* Instructions after which a memory instruction is taken to have read its operands. */
enum { MEMORY_READ_DISTANCE = 24 };

struct affinity {
    uint32_t origin;     /* the phi whose register this value could inherit, through last uses */
    uint32_t target;     /* the phi whose register it should have */
    uint32_t last_block; /* of a phi: the last block that moves to it */
    uint8_t wish;        /* of a phi: 1 + the register that one of its sources has */
};

struct allocator {
    struct mir_program *program;
    struct affinity *affinity;
    uint64_t free[MIR_FILES];
    /* Registers that wait for a phi's next source. Other values take them last. */
    uint64_t promised[MIR_FILES];
    uint32_t promised_until[MIR_FILES][ISA_VECTOR_REGISTERS];
    uint32_t read_until[ISA_VECTOR_REGISTERS];
    uint32_t position;
    struct run_plan *plan; /* in a block that has runs */
};

static unsigned register_of(const struct allocator *a, uint32_t id)
{
    const struct mir_value *value = mir_value(a->program, id);
    return value->reg - mir_first_register(value->file);
}

static bool has_register(const struct allocator *a, uint32_t id)
{
    return mir_value(a->program, id)->reg != ISA_ZERO;
}

static bool may_pass_register(const struct allocator *a, const struct mir_instr *instr, unsigned i)
{
    return instr->kills >> i & 1 && mir_value(a->program, instr->operands[i])->file ==
                                        mir_value(a->program, mir_defined(instr))->file;
}

/* A sum that is built up in steps should stay in one register, from a phi to the move back. */
static void trace_origins(struct allocator *a, const struct mir_block *block)
{
    vec_for_each (phi, &block->phis)
        a->affinity[*phi].origin = *phi;
    vec_for_each (instr, &block->instrs) {
        for (unsigned i = 0; mir_defined(instr) && i < MIR_DST; i++) {
            if (may_pass_register(a, instr, i) && a->affinity[instr->operands[i]].origin)
                a->affinity[mir_defined(instr)].origin = a->affinity[instr->operands[i]].origin;
        }
    }
}

static void trace_targets(struct allocator *a, const struct mir_block *block)
{
    vec_for_each (move, &block->moves) {
        struct affinity *phi = &a->affinity[move->phi], *source = &a->affinity[move->source];
        if (!phi->last_block)
            phi->last_block = block->index;
        /* Blocks come last first. A phi in a loop's header matters more than one after it. */
        if (mir_is_value(move->source) && move->source != move->phi &&
            (!source->target || block->successors[MIR_SCALAR][MIR_NEXT]->index <= block->index))
            source->target = move->phi;
    }
    for (uint32_t index = block->instrs.count; index-- > 0;) {
        const struct mir_instr *instr = &block->instrs.items[index];
        const struct affinity *result = &a->affinity[mir_defined(instr)];
        for (unsigned i = MIR_DST; result->target && result->origin && i-- > 0;) {
            struct affinity *source = &a->affinity[instr->operands[i]];
            if (may_pass_register(a, instr, i) && source->origin == result->origin) {
                if (!source->target && source->origin != instr->operands[i])
                    source->target = result->target;
                break;
            }
        }
    }
}

/* A free register that would spare a move, or -1. */
static int preferred_register(const struct allocator *a, uint32_t id, uint64_t free)
{
    /* A phi's own target may be known when it is not, as for an if at the end of a loop. */
    enum { LOOKAHEAD = 4 };
    for (unsigned step = 0; id && step < LOOKAHEAD; step++, id = a->affinity[id].target) {
        int reg = has_register(a, id) ? (int)register_of(a, id) : a->affinity[id].wish - 1;
        if (reg >= 0 && free >> reg & 1)
            return reg;
    }
    return -1;
}

static unsigned quietest_register(const struct allocator *a, uint64_t candidates)
{
    unsigned best = __builtin_ctzll(candidates);
    for (; candidates && a->read_until[best] > a->position; candidates &= candidates - 1) {
        unsigned reg = __builtin_ctzll(candidates);
        if (a->read_until[reg] < a->read_until[best])
            best = reg;
    }
    return best;
}

static void promise(struct allocator *a, enum mir_file file, unsigned reg, uint32_t phi)
{
    a->promised[file] |= 1ULL << reg;
    if (a->promised_until[file][reg] < a->affinity[phi].last_block)
        a->promised_until[file][reg] = a->affinity[phi].last_block;
}

static void take_register(struct allocator *a, uint32_t id, unsigned reg)
{
    struct mir_value *value = mir_value(a->program, id);
    value->reg = mir_first_register(value->file) + reg;
    a->free[value->file] &= ~(1ULL << reg);
    if (value->is_phi)
        promise(a, value->file, reg, id);
    uint32_t target = a->affinity[id].target;
    if (target && !has_register(a, target) && !a->affinity[target].wish)
        a->affinity[target].wish = reg + 1;
}

static uint64_t avoiding(uint64_t registers, uint64_t unwanted)
{
    return registers & ~unwanted ? registers & ~unwanted : registers;
}

static uint64_t safe_from_calls(const struct allocator *a, uint64_t registers)
{
    return avoiding(registers, (1ULL << a->program->call_registers) - 1);
}

static void assign(struct allocator *a, uint32_t id, bool by_vector_unit)
{
    enum mir_file file = mir_value(a->program, id)->file;
    uint64_t free = a->free[file];
    if (!free)
        diag_fail(a->program->arena->diag, DIAG_INTERNAL, DIAG_NO_OFFSET,
                  "more values are live than the register budget allows");
    if (file == MIR_VECTOR && mir_value(a->program, id)->is_global)
        free = safe_from_calls(a, free);
    if (a->plan && file == MIR_VECTOR)
        free = runs_narrow_choice(a->plan, id, free);
    int reg = preferred_register(a, id, free);
    if (reg < 0) {
        uint64_t costly = file == MIR_VECTOR ? a->program->costly_registers : 0;
        uint64_t candidates = avoiding(avoiding(free, costly), a->promised[file]);
        reg = by_vector_unit && file == MIR_VECTOR ? (int)quietest_register(a, candidates)
                                                   : __builtin_ctzll(candidates);
    }
    take_register(a, id, reg);
}

static void enter_block(struct allocator *a, const struct mir_block *block)
{
    for (enum mir_file file = 0; file < MIR_FILES; file++) {
        a->free[file] = UINT64_MAX >> (64 - a->program->budget[file]);
        vec_for_each (value, &block->live_in[file])
            a->free[file] &= ~(1ULL << register_of(a, *value));
        for (uint64_t rest = a->promised[file]; rest; rest &= rest - 1) {
            unsigned reg = __builtin_ctzll(rest);
            if (a->promised_until[file][reg] < block->index)
                a->promised[file] &= ~(1ULL << reg);
        }
    }
    /* Phis that can have their wish go first, so that the others do not take it. */
    vec_for_each (phi, &block->phis) {
        enum mir_file file = mir_value(a->program, *phi)->file;
        int reg = preferred_register(
            a, *phi, file == MIR_VECTOR ? safe_from_calls(a, a->free[file]) : a->free[file]);
        if (reg >= 0)
            take_register(a, *phi, reg);
    }
    vec_for_each (phi, &block->phis) {
        if (!has_register(a, *phi))
            assign(a, *phi, false);
    }
}

static int wished_register(const void *allocator, uint32_t id)
{
    return preferred_register(allocator, id, UINT64_MAX);
}

static void allocate_run(struct allocator *a, struct mir_run *run)
{
    for (unsigned i = 0; i < run->source_count; i++)
        a->free[MIR_VECTOR] |= (uint64_t)(run->kills >> i & 1) << register_of(a, run->sources[i]);
    uint64_t displaced = runs_place(a->plan, run, a->free[MIR_VECTOR]);
    for (unsigned i = 0; i < run->source_count; i++)
        a->read_until[run->first_source + i] = a->position + MEMORY_READ_DISTANCE;
    for (unsigned i = 0; i < run->result_count; i++) {
        if (mir_is_value(run->results[i]) && !(displaced >> (run->first_result + i) & 1))
            take_register(a, run->results[i], run->first_result + i);
    }
    /* A displaced value comes back to its register, so the result there has to move on. */
    for (unsigned i = 0; i < run->result_count; i++) {
        uint32_t id = run->results[i];
        if (!mir_is_value(id) || has_register(a, id))
            continue;
        assign(a, id, true);
        vec_push(a->program->arena, &run->after,
                 { mir_register(a->program, register_of(a, id)),
                   mir_register(a->program, run->first_result + i) });
    }
}

static void allocate_block(struct allocator *a, const struct mir_block *block,
                           struct run_plan *plan)
{
    a->plan = NULL;
    enter_block(a, block);
    if (block->has_runs) {
        runs_plan_block(plan, block, a->promised[MIR_VECTOR]);
        a->plan = plan;
    }
    vec_for_each (instr, &block->instrs) {
        unsigned unit = isa_info[instr->opcode].unit;
        a->position++;
        if (mir_writes_early(instr))
            assign(a, mir_defined(instr), false);
        for (unsigned i = 0; i < mir_read_count(instr); i++) {
            uint32_t id = instr->operands[i];
            if (!mir_is_value(id))
                continue;
            enum mir_file file = mir_value(a->program, id)->file;
            if (instr->kills >> i & 1)
                a->free[file] |= 1ULL << register_of(a, id);
            if (unit == ISA_UNIT_MEMORY && file == MIR_VECTOR)
                a->read_until[register_of(a, id)] = a->position + MEMORY_READ_DISTANCE;
        }
        if (mir_defined(instr) && !mir_writes_early(instr))
            assign(a, mir_defined(instr), unit == ISA_UNIT_VECTOR);
        if (mir_run(instr))
            allocate_run(a, instr->run);
    }
    vec_for_each (move, &block->moves) {
        struct affinity *phi = &a->affinity[move->phi];
        if (!mir_is_value(move->source) || has_register(a, move->phi))
            continue;
        /* A source that lives on cannot share its register, so one that fed this phi alone wins. */
        if (!phi->wish || a->affinity[move->source].target == move->phi)
            phi->wish = register_of(a, move->source) + 1;
        promise(a, mir_value(a->program, move->phi)->file, phi->wish - 1, move->phi);
    }
}

void mir_allocate(struct mir_program *program)
{
    struct allocator a = {
        .program = program,
        .affinity = arena_new_zeroed(program->arena, struct affinity, program->values.count),
    };
    if (program->blocks.count > 1) {
        vec_for_each (block, &program->blocks)
            trace_origins(&a, *block);
        for (uint32_t index = program->blocks.count; index-- > 0;)
            trace_targets(&a, program->blocks.items[index]);
    }
    if (program->is_routine) {
        const struct mir_run *results = vec_last(&vec_last(&program->blocks)->instrs).run;
        for (unsigned i = 0; i < results->source_count; i++)
            a.affinity[results->sources[i]].wish = i + 1;
    }
    struct run_plan *plan = program->widest_run ? runs_create(program, wished_register, &a) : NULL;
    vec_for_each (block, &program->blocks)
        allocate_block(&a, *block, plan);
}
