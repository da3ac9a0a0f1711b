/* encoding.c: which operands each form takes, and where they lie in the word. */
#include "backend-rtl/isa/fields.h"

enum { V = 1, S = 2, EXEC = 4, LANE = 8, ZERO = 16, IMM = 32 };
enum { UNIFORM = S | EXEC | ZERO | IMM, ANY = V | LANE | UNIFORM, ADDRESS = V | S | ZERO };
enum { IMM_SHIFT = 32 - ISA_FIELD_IMM_BITS };

struct operand_rule {
    uint8_t kinds;
    const char *complaint;
};

#define VECTOR_DST V, "the destination must be a vector register"
#define SCALAR_DST S, "the destination must be a scalar register"
#define EITHER_DST V | S, "the destination must be a vector or scalar register"
#define VECTOR_DATA V, "the data must be in a vector register"
#define ANY_SOURCE ANY, "a source is not an operand"
#define UNIFORM_SOURCE UNIFORM, "the scalar unit cannot read a vector register or lane"
#define BYTE_OFFSET ADDRESS, "the offset must be in a vector or scalar register"
#define INDEX ADDRESS | IMM, "the descriptor index must be a register or a number"
#define SECOND_OFFSET S | ZERO, "the second register of an offset must be scalar"

/* For dst, a, b and c. */
static const struct operand_rule rules[ISA_FORM_COUNT][4] = {
    [ISA_FORM_VECTOR] = { { VECTOR_DST }, { ANY_SOURCE }, { ANY_SOURCE }, { ANY_SOURCE } },
    [ISA_FORM_COMPARE] = { { SCALAR_DST }, { ANY_SOURCE }, { ANY_SOURCE } },
    [ISA_FORM_SCALAR] = { { S | EXEC, "the destination must be a scalar register or exec" },
                          { UNIFORM_SOURCE },
                          { UNIFORM_SOURCE },
                          { UNIFORM_SOURCE } },
    [ISA_FORM_GET] = { { SCALAR_DST } },
    [ISA_FORM_BINDING] = { { SCALAR_DST } },
    [ISA_FORM_BRANCH] = { { S | ZERO, "the destination must be a scalar register or zero" },
                          { S | EXEC | ZERO,
                            "the first source must be a scalar register, exec or zero" },
                          { UNIFORM_SOURCE } },
    [ISA_FORM_LOAD] = { { EITHER_DST }, { BYTE_OFFSET }, { INDEX }, { SECOND_OFFSET } },
    [ISA_FORM_STORE] = { { VECTOR_DATA }, { BYTE_OFFSET }, { INDEX }, { SECOND_OFFSET } },
    [ISA_FORM_SIZE] = { { EITHER_DST }, { 0 }, { INDEX } },
    [ISA_FORM_ATOMIC] = { { V | ZERO, "the destination must be a vector register or zero" },
                          { BYTE_OFFSET },
                          { INDEX },
                          { VECTOR_DATA } },
    [ISA_FORM_SHUFFLE] = { { EITHER_DST },
                           { ADDRESS, "the lane must be in a vector or scalar register" },
                           { ZERO | IMM, "only a number can be added to the lane" },
                           { VECTOR_DATA } },
    [ISA_FORM_SPECIAL] = { { VECTOR_DST }, { 0 }, { 0 }, { VECTOR_DATA } },
    [ISA_FORM_TEXTURE] = { { VECTOR_DST },
                           { V, "the coordinates must be in vector registers" },
                           { INDEX },
                           { INDEX } },
};

static unsigned operand_kind(unsigned operand)
{
    switch (operand) {
    case ISA_EXEC: return EXEC;
    case ISA_LANE: return LANE;
    case ISA_ZERO: return ZERO;
    case ISA_IMM: return IMM;
    default: return isa_is_vector(operand) ? V : isa_is_scalar(operand) ? S : 0;
    }
}

static bool is_arithmetic(const struct isa_info *info)
{
    return info->unit == ISA_UNIT_VECTOR || info->form == ISA_FORM_SCALAR;
}

/* The sources, as ISA_USES_ bits, that hold this operand code. */
static unsigned sources_holding(const struct isa_instruction *in, unsigned operand)
{
    return isa_info[in->opcode].uses &
           ((in->a == operand) | (in->b == operand) << 1 | (in->c == operand) << 2);
}

static const char *check_constant(const struct isa_instruction *in, const struct isa_info *info)
{
    unsigned constants = sources_holding(in, ISA_IMM);
    if (!constants)
        return NULL;
    if (!is_arithmetic(info))
        return in->imm > ISA_MAX_LITERAL ? "a number here must be from 0 to 127" : NULL;
    if (isa_is_short_immediate(in->imm))
        return NULL;
    if (constants != ISA_USES_B || info->uses & ISA_USES_C || (in->neg | in->abs) & ISA_USES_B)
        return "a constant that needs more than 14 bits must be the second of two sources";
    return NULL;
}

static const char *check_texture(const struct isa_instruction *in, const struct isa_info *info)
{
    struct isa_texture texture = in->texture;
    bool samples = info->uses & ISA_USES_C, gathers = in->opcode == ISA_OP_GATHER;
    if (!texture.channels || texture.channels > FIELD_MAX(CHANNELS) ||
        texture.roles > FIELD_MAX(ROLES) || texture.shape >= ISA_SHAPE_COUNT ||
        texture.component > FIELD_MAX(COMPONENT))
        return "no such channel, role or shape";
    if (in->dst + isa_result_run(in) > ISA_S0 || in->a + isa_source_run(in) > ISA_S0)
        return "the run of registers goes past v63";
    if (in->slot + samples >= ISA_BINDING_SLOTS)
        return "only a binding holds images or samplers";
    if (samples && in->c == ISA_IMM && in->b != ISA_IMM)
        return "a number can index the samplers only if it indexes the images too";
    if (texture.shape != ISA_SHAPE_FLAT && ~texture.roles & (ISA_ROLE_V | ISA_ROLE_W))
        return "a volume or a cube needs u, v and w";
    if (texture.shape == ISA_SHAPE_CUBE && (!samples || texture.roles & ISA_ROLE_OFFSETS))
        return "a cube has no fetch and no offsets";
    if (gathers && (texture.shape == ISA_SHAPE_VOLUME || texture.roles & ISA_ROLE_LOD))
        return "gather takes no volume and no level of detail";
    if (!samples && texture.roles & ISA_ROLE_REFERENCE)
        return "fetch takes no reference";
    return texture.component && !gathers ? "only gather takes a component" : NULL;
}

static const char *check_memory(const struct isa_instruction *in, const struct isa_info *info)
{
    bool per_lane = (info->uses & ISA_USES_A && isa_is_vector(in->a)) ||
                    (info->uses & ISA_USES_B && isa_is_vector(in->b));
    if (info->form == ISA_FORM_TEXTURE)
        return check_texture(in, info);
    if (info->form == ISA_FORM_SIZE && in->offset > 3 * sizeof(uint32_t))
        return "a descriptor has the words 0 to 3";
    if (isa_is_scalar(in->dst) && per_lane)
        return "a scalar result cannot depend on a per-lane address";
    if (info->form == ISA_FORM_SHUFFLE &&
        isa_is_scalar(in->dst) != (in->opcode == ISA_OP_READ_LANE))
        return "read_lane writes a scalar register, and shuffles a vector register";
    if (info->form == ISA_FORM_SHUFFLE && in->dst == in->c)
        return "a shuffle cannot overwrite its data";
    if (in->opcode == ISA_OP_ATOMIC_CMPSWAP && !isa_is_vector(in->dst))
        return "the value to compare must be in a vector register";
    if (info->uses & ISA_USES_OFFSET && (in->offset % 4 || in->offset > ISA_MAX_OFFSET))
        return "a constant offset must be a multiple of 4 from 0 to 32764";
    if (info->uses & ISA_USES_SLOT && in->slot > FIELD_MAX(SLOT))
        return "no such slot";
    if (info->form == ISA_FORM_ATOMIC && in->slot == ISA_SLOT_SCRATCH)
        return "scratch has no atomics";
    if (info->form == ISA_FORM_SIZE && in->slot > ISA_SLOT_QUADS)
        return "only a binding has a size";
    if (info->uses & ISA_USES_SLOT && in->slot == ISA_SLOT_QUADS && info->form != ISA_FORM_SIZE)
        return "only size can read the quads";
    return NULL;
}

const char *isa_check(const struct isa_instruction *in)
{
    if (in->opcode >= ISA_OP_COUNT)
        return "no such opcode";
    const struct isa_info *info = &isa_info[in->opcode];
    const struct operand_rule *rule = rules[info->form];

    if (info->uses & ISA_USES_DST && !(operand_kind(in->dst) & rule[0].kinds))
        return rule[0].complaint;
    for (unsigned i = 0; i < 3; i++) {
        if (info->uses >> i & 1 && !(operand_kind(in->sources[i]) & rule[i + 1].kinds))
            return rule[i + 1].complaint;
    }
    unsigned modified = (in->neg | in->abs) & info->uses & (ISA_USES_A | ISA_USES_B | ISA_USES_C);
    if (modified && !info->modifiers)
        return "only float instructions can negate a register or take its absolute value";
    if (in->opcode == ISA_OP_V_SEL && (operand_kind(in->c) & (V | LANE) || modified & ISA_USES_C))
        return "the condition must be a lane mask, with no modifier";
    if (info->uses & ISA_USES_IMM && in->imm >= ISA_SYSTEM_COUNT)
        return "no such system value";
    if (info->form == ISA_FORM_BINDING && in->slot >= ISA_BINDING_SLOTS)
        return "only a binding has descriptors";
    if (info->uses & ISA_USES_TARGET && in->target >= ISA_MAX_INSTRUCTIONS)
        return "the target is too far";
    const char *complaint = check_constant(in, info);
    return !complaint && info->unit == ISA_UNIT_MEMORY ? check_memory(in, info) : complaint;
}

static uint64_t encode_arithmetic(const struct isa_instruction *in, uint8_t operands[3])
{
    unsigned uses = isa_info[in->opcode].uses, neg = in->neg & uses, abs = in->abs & uses;
    unsigned constants = sources_holding(in, ISA_IMM);
    uint64_t word = FIELD(NEG_A, neg) | FIELD(ABS_A, abs);

    if (constants && !isa_is_short_immediate(in->imm))
        return word | FIELD(A, operands[0]) | FIELD(WIDE, 1) | FIELD(IMM_WIDE, in->imm);
    if (constants) {
        bool high = in->imm && in->imm << ISA_FIELD_IMM_BITS == 0;
        word |= FIELD(IMM, high ? in->imm >> IMM_SHIFT : in->imm);
        for (unsigned i = 0; high && i < 3; i++)
            operands[i] = constants >> i & 1 ? ISA_IMM_HIGH : operands[i];
    }
    return word | FIELD(A, operands[0]) | FIELD(B, operands[1]) | FIELD(C, operands[2]) |
           FIELD(NEG_B, neg >> 1) | FIELD(ABS_B, abs >> 1) | FIELD(NEG_C, neg >> 2) |
           FIELD(ABS_C, abs >> 2);
}

uint64_t isa_encode(const struct isa_instruction *in)
{
    const struct isa_info *info = &isa_info[in->opcode];
    uint64_t word =
        FIELD(OPCODE, in->opcode) | FIELD(DST, info->uses & ISA_USES_DST ? in->dst : ISA_ZERO);
    uint8_t operands[3];
    for (unsigned i = 0; i < 3; i++)
        operands[i] = info->uses >> i & 1 ? in->sources[i] : ISA_ZERO;
    if (is_arithmetic(info))
        return word | encode_arithmetic(in, operands);

    word |= FIELD(A, operands[0]) | FIELD(C, operands[2]);
    if (operands[1] == ISA_IMM)
        word |= FIELD(B_LITERAL, 1) | FIELD(B, in->imm);
    else
        word |= info->form == ISA_FORM_SHUFFLE ? FIELD(B_LITERAL, 1) : FIELD(B, operands[1]);
    if (info->uses & ISA_USES_SLOT)
        word |= FIELD(SLOT, in->slot);
    if (info->uses & ISA_USES_OFFSET)
        word |= FIELD(OFFSET_LOW, in->offset / 4) |
                FIELD(OFFSET_HIGH, in->offset / 4 >> ISA_FIELD_OFFSET_LOW_BITS);
    if (info->form == ISA_FORM_TEXTURE)
        word |= FIELD(CHANNELS, in->texture.channels) | FIELD(ROLES, in->texture.roles) |
                FIELD(SHAPE, in->texture.shape) | FIELD(COMPONENT, in->texture.component);
    if (info->uses & ISA_USES_TARGET)
        word |= FIELD(TARGET, in->target);
    if (info->uses & ISA_USES_IMM)
        word |= FIELD(IMM, in->imm);
    return word;
}

static void decode_arithmetic(uint64_t word, struct isa_instruction *in)
{
    in->neg = GET_FIELD(word, NEG_A);
    in->abs = GET_FIELD(word, ABS_A);
    if (GET_FIELD(word, WIDE)) {
        in->b = ISA_IMM;
        in->c = ISA_ZERO;
        in->imm = GET_FIELD(word, IMM_WIDE);
        return;
    }
    in->neg |= GET_FIELD(word, NEG_B) << 1 | GET_FIELD(word, NEG_C) << 2;
    in->abs |= GET_FIELD(word, ABS_B) << 1 | GET_FIELD(word, ABS_C) << 2;
    uint32_t high = GET_FIELD(word, IMM) << IMM_SHIFT;
    for (unsigned i = 0; i < 3; i++) {
        if (in->sources[i] == ISA_IMM) {
            in->imm = (int32_t)high >> IMM_SHIFT;
        } else if (in->sources[i] == ISA_IMM_HIGH) {
            in->sources[i] = ISA_IMM;
            in->imm = high;
        }
    }
}

bool isa_decode(uint64_t word, struct isa_instruction *in)
{
    *in = (struct isa_instruction){
        .opcode = GET_FIELD(word, OPCODE),
        .dst = GET_FIELD(word, DST),
        .sources = { GET_FIELD(word, A), GET_FIELD(word, B), GET_FIELD(word, C) },
    };
    if (in->opcode >= ISA_OP_COUNT)
        return false;
    const struct isa_info *info = &isa_info[in->opcode];
    if (info->form == ISA_FORM_CONTROL) { /* so that a word of zeros is `end` */
        in->dst = in->a = in->b = in->c = ISA_ZERO;
        return true;
    }

    if (is_arithmetic(info)) {
        decode_arithmetic(word, in);
    } else if (GET_FIELD(word, B_LITERAL)) {
        in->imm = in->b;
        in->b = ISA_IMM;
    }
    if (info->uses & ISA_USES_SLOT)
        in->slot = GET_FIELD(word, SLOT);
    if (info->uses & ISA_USES_OFFSET)
        in->offset = 4 * (GET_FIELD(word, OFFSET_HIGH) << ISA_FIELD_OFFSET_LOW_BITS |
                          GET_FIELD(word, OFFSET_LOW));
    if (info->form == ISA_FORM_TEXTURE)
        in->texture = (struct isa_texture){ GET_FIELD(word, CHANNELS), GET_FIELD(word, ROLES),
                                            GET_FIELD(word, SHAPE), GET_FIELD(word, COMPONENT) };
    if (info->uses & ISA_USES_TARGET)
        in->target = GET_FIELD(word, TARGET);
    if (info->uses & ISA_USES_IMM)
        in->imm = GET_FIELD(word, IMM);

    /* Stray bits in unused fields, or two different constants, would not survive encoding. */
    return !isa_check(in) && isa_encode(in) == (word & ~WAIT_FIELDS);
}

struct isa_waits isa_decode_waits(uint64_t word)
{
    return (struct isa_waits){ GET_FIELD(word, NEXT_UNIT), GET_FIELD(word, WAIT_ALU),
                               GET_FIELD(word, WAIT_MEMORY), GET_FIELD(word, WAIT_ADDRESS) };
}
