/* select_memory.c: what runs on the memory unit: accesses, shuffles and special functions. */
#include "backend-rtl/codegen/select.h"

static const uint8_t atomic_opcodes[] = {
    [IR_ATOMIC_ADD] = ISA_OP_ATOMIC_ADD,       [IR_ATOMIC_IMIN] = ISA_OP_ATOMIC_IMIN,
    [IR_ATOMIC_UMIN] = ISA_OP_ATOMIC_UMIN,     [IR_ATOMIC_IMAX] = ISA_OP_ATOMIC_IMAX,
    [IR_ATOMIC_UMAX] = ISA_OP_ATOMIC_UMAX,     [IR_ATOMIC_AND] = ISA_OP_ATOMIC_AND,
    [IR_ATOMIC_OR] = ISA_OP_ATOMIC_OR,         [IR_ATOMIC_XOR] = ISA_OP_ATOMIC_XOR,
    [IR_ATOMIC_EXCHANGE] = ISA_OP_ATOMIC_SWAP, [IR_ATOMIC_COMPARE_EXCHANGE] = ISA_OP_ATOMIC_CMPSWAP,
};

static unsigned slot_of(struct selector *s, const struct ir_instr *resource, struct ir_var *var)
{
    if (var->is_device_memory)
        return select_slot(s, HEDDLE_SLOT_DEVICE_MEMORY, NULL);
    switch (var->mode) {
    case IR_MODE_SHARED: return ISA_SLOT_SHARED;
    case IR_MODE_SCRATCH: return ISA_SLOT_SCRATCH;
    case IR_MODE_CONSTANT: return select_slot(s, HEDDLE_SLOT_CONSTANT_DATA, NULL);
    case IR_MODE_PUSH:
        if (!s->program->push_constant_bytes)
            s->program->push_constant_bytes = ir_type_laid_out_bytes(var->type);
        return select_slot(s, HEDDLE_SLOT_PUSH_CONSTANTS, NULL);
    default: return select_binding_slot(s, resource);
    }
}

static unsigned accessed_slot(struct selector *s, const struct ir_instr *access)
{
    return access->flags & IR_BY_ADDRESS ? select_slot(s, HEDDLE_SLOT_DEVICE_MEMORY, NULL)
                                         : slot_of(s, access->src[IR_SRC_RESOURCE], access->var);
}

/* Of an instruction that reads its resource's descriptor, or with `subop` its sampler's. */
static unsigned described_slot(struct selector *s, const struct ir_instr *instr)
{
    const struct ir_instr *resource = instr->src[0];
    return instr->subop ? select_slot(s, HEDDLE_SLOT_SAMPLER, resource->var)
                        : slot_of(s, resource, resource->var);
}

/* The memory unit reads neither `lane` nor, in most places, a constant. */
uint32_t select_address_register(struct selector *s, struct operand operand)
{
    if (operand.id == MIR_ZERO)
        return MIR_ZERO;
    return select_register(s, operand_file(s, operand), operand);
}

void select_descriptor_index(struct selector *s, struct mir_instr *instr, struct operand index)
{
    bool literal = index.id == MIR_IMM && index.constant <= ISA_MAX_LITERAL;
    instr->operands[MIR_B] = literal ? MIR_IMM : select_address_register(s, index);
    instr->imm = literal ? index.constant : 0;
}

static struct operand add(struct selector *s, struct operand a, struct operand b)
{
    if (a.id == MIR_ZERO || b.id == MIR_ZERO)
        return a.id == MIR_ZERO ? b : a;
    bool vector = operand_file(s, a) == MIR_VECTOR || operand_file(s, b) == MIR_VECTOR;
    return select_op(s, vector ? ISA_OP_V_IADD : ISA_OP_S_IADD, a, b);
}

static void set_address(struct selector *s, struct mir_instr *instr, const struct ir_instr *access)
{
    struct operand parts[MIR_FILES] = { OPERAND_ZERO, OPERAND_ZERO };
    uint32_t constant = access->imm;
    for (unsigned i = IR_SRC_OFFSET; i <= IR_SRC_UNIFORM_OFFSET; i++) {
        struct operand part = operand_of(s, access->src[i]);
        if (operand_is_constant(part))
            constant += part.constant;
        else if (parts[MIR_VECTOR].id == MIR_ZERO) /* a takes either kind of register */
            parts[MIR_VECTOR] = part;
        else
            parts[operand_file(s, part)] = add(s, parts[operand_file(s, part)], part);
    }
    instr->offset = constant & ISA_MAX_OFFSET;
    struct operand a = parts[MIR_VECTOR];
    struct operand c = add(s, parts[MIR_SCALAR], operand_constant(constant - instr->offset));
    if (access->op == IR_OP_ATOMIC)
        a = add(s, a, c);
    else
        instr->operands[MIR_C] = select_address_register(s, c);
    instr->operands[MIR_A] = select_address_register(s, a);
}

static enum mir_ordering ordering_of(const struct ir_instr *access)
{
    if (access->flags & IR_VOLATILE)
        return MIR_ORDER_ALL;
    bool never_written = access->mode == IR_MODE_PUSH || access->mode == IR_MODE_CONSTANT ||
                         (access->op == IR_OP_LOAD && access->flags & IR_CAN_REORDER);
    return never_written ? MIR_ORDER_NONE : MIR_ORDER_BY_SLOT;
}

static struct operand append_with_result(struct selector *s, struct mir_instr instr,
                                         enum mir_file file)
{
    instr.operands[MIR_DST] = mir_new_value(s->program, file);
    select_append(s, instr);
    return (struct operand){ instr.operands[MIR_DST] };
}

struct operand select_access(struct selector *s, const struct ir_instr *access)
{
    /* Whatever the config, so that machine code is right on any number of cores. */
    bool coherent = access->mode == IR_MODE_STORAGE && access->flags & (IR_COHERENT | IR_VOLATILE);
    struct mir_instr instr = { .opcode = coherent ? ISA_OP_LOAD_COHERENT : ISA_OP_LOAD,
                               .ordering = ordering_of(access),
                               .slot = accessed_slot(s, access),
                               .is_non_uniform = access->flags & IR_NON_UNIFORM };
    select_descriptor_index(s, &instr, operand_of(s, access->src[IR_SRC_RESOURCE]));
    set_address(s, &instr, access);
    if (access->op == IR_OP_LOAD)
        return append_with_result(s, instr, file_of(s, access));

    uint32_t data = select_register(s, MIR_VECTOR, operand_of(s, access->src[IR_SRC_DATA]));
    if (access->op == IR_OP_STORE) {
        instr.opcode = coherent ? ISA_OP_STORE_COHERENT : ISA_OP_STORE;
        instr.dst_role = MIR_READS;
        instr.operands[MIR_DST] = data;
        select_append(s, instr);
        return OPERAND_ZERO;
    }

    instr.opcode = atomic_opcodes[access->subop];
    instr.operands[MIR_C] = data;
    if (instr.opcode != ISA_OP_ATOMIC_CMPSWAP)
        return append_with_result(s, instr, MIR_VECTOR);
    uint32_t word = select_copy(s, MIR_VECTOR, operand_of(s, access->src[IR_SRC_EXPECTED]));
    mir_value(s->program, word)->is_updated = true;
    instr.dst_role = MIR_UPDATES;
    instr.operands[MIR_DST] = word;
    select_append(s, instr);
    return (struct operand){ word };
}

struct operand select_descriptor_word(struct selector *s, const struct ir_instr *size)
{
    struct mir_instr instr = { .opcode = ISA_OP_SIZE,
                               .offset = size->op == IR_OP_BUFFER_SIZE
                                             ? ISA_BUFFER_SIZE_OFFSET
                                             : size->imm * sizeof(uint32_t),
                               .slot = described_slot(s, size),
                               .is_non_uniform = size->flags & IR_NON_UNIFORM };
    select_descriptor_index(s, &instr, operand_of(s, size->src[0]));
    return append_with_result(s, instr, file_of(s, size));
}

struct operand select_binding(struct selector *s, const struct ir_instr *binding)
{
    enum isa_opcode opcode =
        binding->op == IR_OP_BINDING_ADDRESS ? ISA_OP_S_DESCRIPTORS : ISA_OP_S_DESCRIPTOR_COUNT;
    struct mir_instr instr = { .opcode = opcode, .slot = described_slot(s, binding) };
    return append_with_result(s, instr, MIR_SCALAR);
}

struct operand select_descriptor_load(struct selector *s, const struct ir_instr *load)
{
    struct mir_instr instr = { { select_address_register(s, operand_of(s, load->src[0])) },
                               .offset = load->imm * sizeof(uint32_t),
                               .opcode = ISA_OP_LOAD,
                               .ordering = MIR_ORDER_NONE,
                               .slot = select_slot(s, HEDDLE_SLOT_DEVICE_MEMORY, NULL) };
    return append_with_result(s, instr, file_of(s, load));
}

/* Moves what the instruction can work out itself, a xor with `lane` or a constant addend, from the
 * source lane's expression into the instruction. Returns the rest. */
static struct operand fold_source_lane(struct selector *s, struct mir_instr *instr,
                                       const struct ir_instr *lane)
{
    for (unsigned i = 0; lane->op == IR_OP_IXOR && i < 2; i++) {
        if (operand_of(s, lane->src[i]).id == MIR_LANE) {
            instr->opcode = ISA_OP_SHUFFLE_XOR;
            lane = lane->src[!i];
            break;
        }
    }
    struct operand rest = operand_of(s, lane), addend = OPERAND_ZERO;
    if (operand_is_constant(rest)) {
        addend = rest;
        rest = OPERAND_ZERO;
    } else if (lane->op == IR_OP_IADD && ir_is_const(lane->src[1])) {
        addend = operand_of(s, lane->src[1]);
        rest = operand_of(s, lane->src[0]);
    }
    instr->operands[MIR_B] = MIR_IMM;
    instr->imm = addend.constant % HEDDLE_MAX_SUBGROUP_SIZE;
    return rest;
}

struct operand select_shuffle(struct selector *s, const struct ir_instr *shuffle)
{
    struct operand data = operand_of(s, shuffle->src[0]);
    if (operand_file(s, data) == MIR_SCALAR)
        return data;
    enum mir_file file = file_of(s, shuffle);
    struct mir_instr instr = { .opcode = file == MIR_VECTOR ? ISA_OP_SHUFFLE : ISA_OP_READ_LANE };
    struct operand lane = shuffle->op == IR_OP_READ_FIRST
                              ? select_op(s, ISA_OP_S_FIND_LSB, OPERAND_EXEC, OPERAND_ZERO)
                              : fold_source_lane(s, &instr, shuffle->src[1]);
    instr.operands[MIR_A] = select_address_register(s, lane);
    instr.operands[MIR_C] = select_register(s, MIR_VECTOR, data);
    return append_with_result(s, instr, file);
}

struct operand select_special(struct selector *s, enum isa_opcode opcode, struct operand source)
{
    uint32_t data = select_register(s, MIR_VECTOR, source);
    return append_with_result(s, (struct mir_instr){ { [MIR_C] = data }, .opcode = opcode },
                              MIR_VECTOR);
}
