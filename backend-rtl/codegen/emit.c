/* emit.c: encodes the blocks, with the jumps between them and the sequences that spills need. */
#include <stdlib.h>

#include "backend-rtl/codegen/mir.h"
#include "backend-rtl/isa/fields.h"
#include "backend-rtl/isa/program.h"

struct branch {
    struct isa_instruction instruction;
    uint32_t position;
    const struct mir_block *target;
};

struct call {
    uint32_t position, routine;
};

struct emitter {
    const struct mir_program *program;
    VEC(uint64_t) code;
    VEC(uint32_t) lines;
    VEC(struct branch) branches;
    VEC(struct call) calls;
    uint32_t line, vector_registers, scalar_registers;
};

static void emit(struct emitter *e, const struct isa_instruction *instruction)
{
    vec_push(e->program->arena, &e->code, isa_encode(instruction));
    vec_push(e->program->arena, &e->lines, e->line);
    isa_count_registers(instruction, &e->vector_registers, &e->scalar_registers);
}

static void emit_branch(struct emitter *e, const struct isa_instruction *instruction,
                        const struct mir_block *target)
{
    vec_push(e->program->arena, &e->branches, { *instruction, e->code.count, target });
    emit(e, instruction);
}

static struct isa_instruction plain(enum isa_opcode opcode, unsigned dst, unsigned a, unsigned b)
{
    return (struct isa_instruction){ .opcode = opcode, .dst = dst, .a = a, .b = b, .c = ISA_ZERO };
}

static void emit_scalar_move(struct emitter *e, unsigned dst, unsigned source, uint32_t imm)
{
    struct isa_instruction move = plain(ISA_OP_S_MOV, dst, ISA_ZERO, source);
    move.imm = imm;
    emit(e, &move);
}

static void emit_scratch_access(struct emitter *e, struct isa_instruction *access)
{
    const uint32_t *budget = e->program->budget;
    unsigned saved_exec = ISA_S0 + e->program->first_scalar + budget[MIR_SCALAR],
             base = saved_exec + 1;
    if (access->offset > ISA_MAX_OFFSET) {
        emit_scalar_move(e, base, ISA_IMM, access->offset & ~ISA_MAX_OFFSET);
        access->c = base;
        access->offset &= ISA_MAX_OFFSET;
    }
    if (access->opcode != ISA_OP_STORE || isa_is_vector(access->dst)) {
        emit(e, access);
        return;
    }
    /* A scalar load reads lane 0's word, so that lane stores it, whether it is active or not. */
    struct isa_instruction copy =
        plain(ISA_OP_V_MOV, ISA_V0 + budget[MIR_VECTOR], access->dst, ISA_ZERO);
    access->dst = copy.dst;
    emit_scalar_move(e, saved_exec, ISA_EXEC, 0);
    emit_scalar_move(e, ISA_EXEC, ISA_IMM, 1);
    emit(e, &copy);
    emit(e, access);
    emit_scalar_move(e, ISA_EXEC, saved_exec, 0);
}

static unsigned operand_code(const struct emitter *e, uint32_t id)
{
    unsigned reg = mir_value(e->program, id)->reg;
    return isa_is_scalar(reg) ? reg + e->program->first_scalar : reg;
}

static void emit_pinned(struct emitter *e, const struct mir_instr *instr)
{
    struct isa_instruction out = plain(instr->opcode, ISA_ZERO, ISA_ZERO, ISA_ZERO);
    if (instr->opcode == ISA_OP_NOP)
        return;
    if (instr->opcode == ISA_OP_CALL)
        vec_push(e->program->arena, &e->calls, { e->code.count, instr->run->literal });
    *(instr->opcode == ISA_OP_CALL ? &out.dst : &out.a) = ISA_S0;
    emit(e, &out);
}

static void emit_instr(struct emitter *e, const struct mir_block *block,
                       const struct mir_instr *instr)
{
    struct isa_instruction out = {
        .opcode = instr->opcode,
        .dst = operand_code(e, instr->operands[MIR_DST]),
        .neg = instr->neg,
        .abs = instr->abs,
        .slot = instr->slot,
        .imm = instr->imm,
        .offset = instr->offset,
    };
    for (unsigned i = 0; i < MIR_DST; i++)
        out.sources[i] = operand_code(e, instr->operands[i]);
    if (mir_run(instr)) {
        out.dst = ISA_V0 + instr->run->first_result;
        out.a = ISA_V0 + instr->run->first_source;
        for (unsigned i = MIR_B; i <= MIR_C; i++) {
            if (instr->run->index_places[i])
                out.sources[i] = out.a + instr->run->index_places[i] - 1;
        }
        out.imm = instr->run->literal;
        out.texture = instr->run->texture;
    }
    if (instr->line)
        e->line = instr->line;

    if (mir_is_pinned(instr))
        emit_pinned(e, instr);
    else if (isa_info[instr->opcode].form == ISA_FORM_BRANCH)
        emit_branch(e, &out, block->successors[MIR_SCALAR][MIR_TAKEN]);
    else if (instr->slot == ISA_SLOT_SCRATCH)
        emit_scratch_access(e, &out);
    else if (instr->opcode != ISA_OP_NOP)
        emit(e, &out);
    if (instr->is_non_uniform)
        vec_last(&e->lines) |= HEDDLE_ORIGIN_NON_UNIFORM;
}

static void emit_routine(struct emitter *e, const struct routine *routine)
{
    uint32_t start = e->code.count;
    for (uint32_t i = 0; i < routine->instruction_count; i++) {
        uint64_t word = routine->code[i];
        if (isa_info[GET_FIELD(word, OPCODE)].uses & ISA_USES_TARGET)
            word += FIELD(TARGET, start);
        vec_push(e->program->arena, &e->code, word);
        vec_push(e->program->arena, &e->lines, 0);
    }
    if (e->vector_registers < routine->vector_registers)
        e->vector_registers = routine->vector_registers;
    if (e->scalar_registers < routine->scalar_registers)
        e->scalar_registers = routine->scalar_registers;
}

/* Appends each routine that is called, once. */
static void emit_routines(struct emitter *e)
{
    uint32_t starts[ROUTINE_COUNT] = { 0 };
    vec_for_each (call, &e->calls) {
        if (!starts[call->routine]) {
            starts[call->routine] = e->code.count;
            emit_routine(e, &e->program->routines[call->routine]);
        }
        e->code.items[call->position] += FIELD(TARGET, starts[call->routine]);
    }
}

static void emit_blocks(struct emitter *e)
{
    const struct mir_program *program = e->program;
    uint32_t count = program->blocks.count;
    uint32_t *starts = arena_new(program->arena, uint32_t, vec_last(&program->blocks)->index + 1);
    for (uint32_t i = 0; i < count; i++) {
        const struct mir_block *block = program->blocks.items[i];
        const struct mir_block *next = block->successors[MIR_SCALAR][MIR_NEXT];
        starts[block->index] = e->code.count;
        vec_for_each (instr, &block->instrs)
            emit_instr(e, block, instr);
        if (next && (i + 1 == count || next != program->blocks.items[i + 1])) {
            struct isa_instruction jump = plain(ISA_OP_JUMP, ISA_ZERO, ISA_ZERO, ISA_ZERO);
            emit_branch(e, &jump, next);
        }
    }
    emit_routines(e);
    if (e->code.count > ISA_MAX_INSTRUCTIONS)
        diag_fail(program->arena->diag, DIAG_UNSUPPORTED, DIAG_NO_OFFSET,
                  "the shader needs %u instructions, and a program can hold %d", e->code.count,
                  ISA_MAX_INSTRUCTIONS);
    vec_for_each (branch, &e->branches) {
        branch->instruction.target = starts[branch->target->index];
        e->code.items[branch->position] = isa_encode(&branch->instruction);
    }
}

struct heddle_program *mir_emit(const struct mir_program *program, uint32_t constant_data_bytes,
                                struct text files)
{
    struct emitter e = { .program = program, .vector_registers = 1 };
    emit_blocks(&e);

    struct heddle_program *out = isa_program_with_texts(
        e.code.count, program->slots.count, constant_data_bytes,
        (struct isa_texts){ .files = files.chars, .file_bytes = files.length });
    if (!out || !isa_link(e.code.items, e.code.count)) {
        free(out);
        diag_fail(program->arena->diag, DIAG_NO_MEMORY, DIAG_NO_OFFSET, "out of memory");
    }
    for (uint32_t i = 0; i < e.code.count; i++) {
        out->code[i] = e.code.items[i];
        out->origins[i] = e.lines.items[i];
    }
    for (uint32_t i = 0; i < program->slots.count; i++)
        out->slots[i] = program->slots.items[i];
    out->vector_registers = e.vector_registers;
    out->scalar_registers = e.scalar_registers;
    return out;
}
