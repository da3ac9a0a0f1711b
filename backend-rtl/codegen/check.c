/* check.c: checks the register allocation by tracing which value each register holds.
 *
 * It takes each block's live-in list as a claim and proves it: the entry claims nothing, every
 * block's instructions find what they read, and every edge delivers what its successor claims. So
 * a fault in liveness, spilling or scheduling shows up here too. */
#include "backend-rtl/codegen/mir.h"

struct checker {
    const struct mir_program *program;
    const struct mir_block *block;
    uint32_t holds[UINT8_MAX + 1]; /* by operand code */
    const char *fault;
};

static void complain(struct checker *c, uint32_t id, const char *what)
{
    if (!c->fault)
        c->fault =
            arena_printf(c->program->arena, "in block %u, value %u %s", c->block->index, id, what);
}

static void check_read(struct checker *c, uint32_t id)
{
    if (mir_is_value(id) && c->holds[mir_value(c->program, id)->reg] != id)
        complain(c, id, "is not in its register");
}

static void write_value(struct checker *c, uint32_t id)
{
    const struct mir_value *value = mir_value(c->program, id);
    if (value->reg - mir_first_register(value->file) >= c->program->budget[value->file])
        complain(c, id, "has no register within the budget");
    c->holds[value->reg] = id;
}

static void move_registers(struct checker *c, const mir_move_list *moves)
{
    uint32_t held[ISA_S0];
    memcpy(held, c->holds, sizeof held);
    vec_for_each (move, moves) {
        write_value(c, move->phi);
        c->holds[mir_value(c->program, move->phi)->reg] =
            held[mir_value(c->program, move->source)->reg];
    }
}

static void check_run(struct checker *c, const struct mir_run *run)
{
    for (unsigned i = 0; i < run->source_count; i++) {
        if (c->holds[ISA_V0 + run->first_source + i] != run->sources[i])
            complain(c, run->sources[i], "is not at its place in a run");
    }
    memset(&c->holds[ISA_V0], 0, run->overwritten * sizeof *c->holds);
    for (unsigned i = 0; i < run->result_count; i++) {
        if (run->first_result + i >= c->program->budget[MIR_VECTOR])
            complain(c, run->results[i], "is written outside the budget");
        c->holds[ISA_V0 + run->first_result + i] = run->results[i];
    }
    move_registers(c, &run->after);
    for (unsigned i = 0; i < run->result_count; i++)
        check_read(c, run->results[i]);
}

static void check_edge(struct checker *c, const struct mir_block *successor, enum mir_file file)
{
    vec_for_each (id, &successor->live_in[file])
        check_read(c, *id);
    vec_for_each (phi, &successor->phis) {
        if (mir_value(c->program, *phi)->file == file)
            check_read(c, *phi);
    }
}

static void check_block(struct checker *c, const struct mir_block *block)
{
    c->block = block;
    memset(c->holds, 0, sizeof c->holds);
    for (enum mir_file file = 0; file < MIR_FILES; file++) {
        vec_for_each (id, &block->live_in[file]) {
            if (block->index == 0)
                complain(c, *id, "is read before it is written");
            write_value(c, *id);
        }
    }
    vec_for_each (phi, &block->phis)
        write_value(c, *phi);
    vec_for_each (instr, &block->instrs) {
        if (mir_writes_early(instr))
            write_value(c, mir_defined(instr));
        if (mir_run(instr))
            move_registers(c, &instr->run->before);
        for (unsigned i = 0; i < mir_read_count(instr); i++)
            check_read(c, instr->operands[i]);
        if (mir_defined(instr))
            write_value(c, mir_defined(instr));
        if (mir_run(instr))
            check_run(c, instr->run);
    }
    vec_for_each (move, &block->moves)
        check_read(c, move->source);
    vec_for_each (move, &block->moves)
        c->holds[mir_value(c->program, move->phi)->reg] = move->phi;

    for (enum mir_file file = 0; file < MIR_FILES; file++) {
        for (unsigned edge = 0; edge < 2; edge++) {
            if (block->successors[file][edge])
                check_edge(c, block->successors[file][edge], file);
        }
    }
}

const char *mir_check_allocation(const struct mir_program *program)
{
    struct checker c = { .program = program };
    vec_for_each (block, &program->blocks)
        check_block(&c, *block);
    return c.fault;
}
