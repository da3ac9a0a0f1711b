/* select.c: the walk over the IR, and the placing of constants. */
#include "backend-rtl/codegen/select.h"

#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/lower.h"

/* How many instructions later a copy is still worth the register that holds it. */
static const uint32_t copy_reach[MIR_FILES] = { [MIR_SCALAR] = 64, [MIR_VECTOR] = 16 };

struct mir_instr *select_append(struct selector *s, struct mir_instr instr)
{
    struct mir_instr *added = vec_add(s->program->arena, &s->block->instrs);
    *added = instr;
    added->line = s->line;
    return added;
}

void select_start_block(struct selector *s, struct mir_block *block)
{
    block->index = s->program->blocks.count;
    block->loop_depth = s->loop_depth;
    vec_push(s->program->arena, &s->program->blocks, block);
    s->block = block;
    s->copy_count = s->exec_copy = 0;
}

uint32_t select_copy(struct selector *s, enum mir_file file, struct operand source)
{
    uint32_t id = mir_new_value(s->program, file);
    struct mir_instr copy = mir_copy(file, id, source.id);
    if (file == MIR_VECTOR && source.id == MIR_IMM) /* only b can hold all 32 bits */
        copy = (struct mir_instr){ { MIR_ZERO, MIR_IMM, MIR_ZERO, id }, .opcode = ISA_OP_V_OR };
    copy.imm = source.constant;
    select_append(s, copy);
    return id;
}

static uint32_t new_constant(struct selector *s, struct operand constant)
{
    uint32_t id = select_copy(s, MIR_SCALAR, constant);
    mir_value(s->program, id)->is_constant = true;
    mir_value(s->program, id)->constant = constant.constant;
    return id;
}

/* A loop's first few constants are set before it. Gives 0 once they are used up. */
static uint32_t hoisted_constant(struct selector *s, struct operand constant)
{
    struct construct *loop = s->loop;
    for (uint32_t i = 0; i < loop->hoisted_count; i++) {
        if (mir_value(s->program, loop->hoisted[i])->constant == constant.constant)
            return loop->hoisted[i];
    }
    if (loop->hoisted_count == HOISTED_CONSTANTS)
        return 0;
    struct mir_block *block = s->block;
    s->block = loop->before;
    uint32_t id = loop->hoisted[loop->hoisted_count++] = new_constant(s, constant);
    s->block = block;
    return id;
}

uint32_t select_register(struct selector *s, enum mir_file file, struct operand source)
{
    if (mir_is_value(source.id) && operand_file(s, source) == file)
        return source.id;
    bool scalar_constant = file == MIR_SCALAR && operand_is_constant(source);
    uint32_t id = scalar_constant && s->loop ? hoisted_constant(s, source) : 0;
    if (id)
        return id;

    uint32_t position = s->block->instrs.count;
    for (uint32_t i = 0; i < s->copy_count && i < RECENT_COPIES; i++) {
        struct register_copy *copy = &s->copies[i];
        if (copy->source.id == source.id && copy->source.constant == source.constant &&
            mir_value(s->program, copy->id)->file == file &&
            position - copy->position <= copy_reach[file]) {
            copy->position = position;
            return copy->id;
        }
    }
    id = scalar_constant ? new_constant(s, source) : select_copy(s, file, source);
    s->copies[s->copy_count++ % RECENT_COPIES] = (struct register_copy){ source, id, position };
    return id;
}

static bool holds_constant(const struct isa_info *info, unsigned operand, uint32_t value)
{
    if (info->form == ISA_FORM_BRANCH)
        return operand == MIR_B && value <= ISA_MAX_LITERAL;
    return isa_is_short_immediate(value) || (operand == MIR_B && !(info->uses & ISA_USES_C));
}

struct mir_instr *select_build(struct selector *s, enum isa_opcode opcode, uint32_t dst,
                               struct operand a, struct operand b, struct operand c)
{
    const struct operand sources[] = { a, b, c };
    struct mir_instr instr = { .operands[MIR_DST] = dst, .opcode = opcode };
    for (unsigned i = 0; i < ARRAY_COUNT(sources); i++) {
        struct operand source = sources[i];
        if (source.id == MIR_IMM) {
            if (holds_constant(&isa_info[opcode], i, source.constant) &&
                (!instr.imm || instr.imm == source.constant))
                instr.imm = source.constant;
            else
                source.id = select_register(s, MIR_SCALAR, source);
        }
        instr.operands[i] = source.id;
        instr.neg |= source.neg << i;
        instr.abs |= source.abs << i;
    }
    return select_append(s, instr);
}

struct operand select_op3(struct selector *s, enum isa_opcode opcode, struct operand a,
                          struct operand b, struct operand c)
{
    enum mir_file file = isa_info[opcode].form == ISA_FORM_VECTOR ? MIR_VECTOR : MIR_SCALAR;
    uint32_t dst = mir_new_value(s->program, file);
    select_build(s, opcode, dst, a, b, c);
    return (struct operand){ dst };
}

struct operand select_op(struct selector *s, enum isa_opcode opcode, struct operand a,
                         struct operand b)
{
    return select_op3(s, opcode, a, b, OPERAND_ZERO);
}

static _Noreturn void fail_unsupported(const struct selector *s, const char *what)
{
    diag_fail(s->program->arena->diag, DIAG_UNSUPPORTED, DIAG_NO_OFFSET, "the core cannot run %s",
              what);
}

static struct operand select_quad_word(struct selector *s)
{
    struct operand quad =
        select_op(s, ISA_OP_V_SHR, (struct operand){ MIR_LANE }, operand_constant(2));
    uint32_t word = mir_new_value(s->program, MIR_VECTOR);
    select_append(s, (struct mir_instr){ { [MIR_B] = quad.id, [MIR_DST] = word },
                                         .opcode = ISA_OP_SIZE,
                                         .slot = ISA_SLOT_QUADS,
                                         .is_non_uniform = true });
    return (struct operand){ word };
}

static struct operand select_builtin(struct selector *s, const struct ir_instr *instr)
{
    uint32_t system_value;
    switch (instr->imm) {
    case SpvBuiltInSubgroupLocalInvocationId: return (struct operand){ MIR_LANE };
    case LOWER_BUILTIN_QUAD: return select_quad_word(s);
    case SpvBuiltInSubgroupId: system_value = ISA_SYSTEM_SUBGROUP_ID; break;
    case SpvBuiltInWorkgroupId: system_value = ISA_SYSTEM_GROUP_ID_X + instr->subop; break;
    case SpvBuiltInNumWorkgroups: system_value = ISA_SYSTEM_GROUP_COUNT_X + instr->subop; break;
    default: fail_unsupported(s, arena_printf(s->program->arena, "built-in %u", instr->imm));
    }
    struct operand value = select_op(s, ISA_OP_S_GET, OPERAND_ZERO, OPERAND_ZERO);
    vec_last(&s->block->instrs).imm = system_value;
    return value;
}

static void select_barrier(struct selector *s, const struct ir_instr *instr)
{
    bool waits = instr->subop == IR_SCOPE_WORKGROUP &&
                 workgroup_invocations(s->shader) > s->shader->subgroup_size;
    if (instr->flags & IR_COHERENT)
        select_append(s, (struct mir_instr){ .opcode = ISA_OP_FENCE, .ordering = MIR_ORDER_ALL });
    select_append(s, (struct mir_instr){ .opcode = waits ? ISA_OP_BARRIER : ISA_OP_NOP,
                                         .ordering = MIR_ORDER_ALL });
}

static struct operand select_value(struct selector *s, const struct ir_instr *instr)
{
    switch (instr->op) {
    case IR_OP_LOAD:
    case IR_OP_STORE:
    case IR_OP_ATOMIC: return select_access(s, instr);
    case IR_OP_BUFFER_SIZE:
    case IR_OP_DESCRIPTOR_WORD: return select_descriptor_word(s, instr);
    case IR_OP_BINDING_ADDRESS:
    case IR_OP_BINDING_COUNT: return select_binding(s, instr);
    case IR_OP_LOAD_DESCRIPTOR: return select_descriptor_load(s, instr);
    case IR_OP_TEXTURE_SAMPLE:
    case IR_OP_TEXTURE_GATHER:
    case IR_OP_TEXTURE_FETCH: return select_texture(s, instr);
    case IR_OP_ROUTINE: return select_call(s, instr);
    case IR_OP_EXTRACT: return select_channel(s, instr);
    case IR_OP_RESOURCE_INDEX: return operand_of(s, instr->src[0]);
    case IR_OP_LOAD_BUILTIN: return select_builtin(s, instr);
    case IR_OP_BARRIER: select_barrier(s, instr); return OPERAND_ZERO;
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE: return select_shuffle(s, instr);
    case IR_OP_BALLOT: return select_ballot(s, instr->src[0]);
    case IR_OP_ELECT:
        selected(s, instr)->mask_kind = MASK_TRIMMED;
        if (!s->scope) /* lane 0 always exists */
            return operand_constant(1);
        return select_op(s, ISA_OP_S_AND, OPERAND_EXEC,
                         select_op(s, ISA_OP_S_ISUB, OPERAND_ZERO, OPERAND_EXEC));
    default:
        if (ir_is(instr, IR_IS_ALU))
            return select_alu(s, instr);
        if (!s->program->is_routine)
            fail_unsupported(s, ir_op_info[instr->op].name);
        return select_routine_word(s, instr);
    }
}

/* The instruction before the marker that ends the current arm or loop. */
static const struct ir_instr *skip_unreachable(const struct ir_instr *instr)
{
    for (;; instr = instr->next) {
        switch (instr->next->op) {
        case IR_OP_IF: instr = instr->next->pair->pair->prev; break;
        case IR_OP_LOOP: instr = instr->next->pair->prev; break;
        case IR_OP_ELSE:
        case IR_OP_END_IF:
        case IR_OP_END_LOOP:
        case IR_OP_END: return instr;
        default: break;
        }
    }
}

void mir_select(struct mir_program *program, const struct ir_shader *shader)
{
    static const struct mir_value fixed[MIR_FIRST_VALUE] = {
        [MIR_ZERO] = { MIR_SCALAR, ISA_ZERO },
        [MIR_EXEC] = { MIR_SCALAR, ISA_EXEC },
        [MIR_LANE] = { MIR_VECTOR, ISA_LANE },
        [MIR_IMM] = { MIR_SCALAR, ISA_IMM },
    };
    for (unsigned i = 0; i < MIR_FIRST_VALUE; i++)
        vec_push(program->arena, &program->values, fixed[i]);

    struct selector s = {
        .program = program,
        .shader = shader,
        .selected = arena_new_zeroed(program->arena, struct selected, shader->value_count),
    };
    select_choose_files(&s);
    select_pair_slots(&s);
    select_start_block(&s, select_new_block(&s));
    if (program->is_routine)
        select_routine_start(&s);

    const struct ir_instr *end = shader->entry->end;
    for (const struct ir_instr *instr = end->next; instr != end; instr = instr->next) {
        if (instr->loc)
            s.line = HEDDLE_ORIGIN(IR_LOC_FILE(instr->loc), IR_LOC_LINE(instr->loc));
        if (ir_is(instr, IR_IS_CONTROL)) {
            select_control(&s, instr);
            if (!s.block)
                instr = skip_unreachable(instr);
        } else if (instr->op != IR_OP_PHI) {
            struct operand result = select_value(&s, instr);
            selected(&s, instr)->operand = result;
            selected(&s, instr)->block = s.block;
        }
    }
    if (program->is_routine)
        select_routine_end(&s);
    else if (s.block)
        select_append(&s, (struct mir_instr){ .opcode = ISA_OP_END });
}
