/* select_call.c: both sides of a call, as runs that lie at v0. See routines.h. */
#include "backend-rtl/codegen/select.h"

_Static_assert((int)ROUTINE_MAX_ARGUMENTS <= MIR_RUN_RESULTS, "a routine's start defines them");

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static struct mir_run *new_pinned_run(struct selector *s, unsigned result_count)
{
    struct mir_run *run = arena_new_zeroed(s->program->arena, struct mir_run, 1);
    run->is_pinned = true;
    while (run->result_count < result_count)
        run->results[run->result_count++] = mir_new_value(s->program, MIR_VECTOR);
    return run;
}

struct operand select_call(struct selector *s, const struct ir_instr *call)
{
    struct mir_program *program = s->program;
    const struct routine *routine = &program->routines[call->imm];
    struct mir_run *run = new_pinned_run(s, call->components);
    for (unsigned i = 0; i < call->src_count; i++)
        select_run_source(s, run, operand_of(s, call->src[i]));
    run->literal = call->imm;
    run->overwritten = routine->vector_registers;
    select_append_run(s, (struct mir_instr){ .opcode = ISA_OP_CALL, .run = run });

    program->call_registers = larger(program->call_registers, mir_run_width(run));
    program->first_scalar = larger(program->first_scalar, routine->scalar_registers);
    selected(s, call)->channels = (1U << call->components) - 1;
    return (struct operand){ run->results[0] };
}

void select_routine_start(struct selector *s)
{
    s->program->first_scalar = 1;
    s->arguments = new_pinned_run(s, ROUTINE_MAX_ARGUMENTS);
    select_append_run(s, (struct mir_instr){ .opcode = ISA_OP_NOP, .run = s->arguments });
}

struct operand select_routine_word(struct selector *s, const struct ir_instr *access)
{
    uint32_t place = access->src[0]->var->io.location;
    if (access->op == IR_OP_LOAD_DEREF)
        return (struct operand){ s->arguments->results[place] };
    s->results[place] = access->src[1];
    return OPERAND_ZERO;
}

void select_routine_end(struct selector *s)
{
    struct mir_run *run = new_pinned_run(s, 0);
    for (unsigned i = 0; i < ROUTINE_MAX_RESULTS && s->results[i]; i++)
        select_run_source(s, run, operand_of(s, s->results[i]));
    select_append_run(s, (struct mir_instr){ .opcode = ISA_OP_RETURN, .run = run });
}
