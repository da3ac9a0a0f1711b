/* A program is a row of short phrases. Branches go only to the start of a phrase, and each backward
 * one burns fuel, so control flow can be as tangled as it likes and still end. */
#include "tests/sim/random_program.h"

#include <assert.h>
#include <stdlib.h>

#define PICK(...)                                                                                  \
    pick(g, (const uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / 4)
#define MAX_PHRASES 1500
#define MAX_INSTRUCTIONS (8 * MAX_PHRASES)

/* Only address phrases write these, so most accesses are in range. Anything may write the rest. */
enum { V_OFFSET = ISA_V0, V_OTHER_OFFSET, V_INDEX, V_FREE };
enum { S_FUEL = ISA_S0, S_LINK, S_OFFSET, S_INDEX, S_FREE };

struct generator {
    uint64_t *state;
    const struct heddle_config *config;
    uint32_t vectors, scalars;
    uint32_t memory_percent, branch_percent, texture_percent;
    uint32_t phrase, phrase_count, phrase_starts[MAX_PHRASES + 2];
    uint32_t count;
    struct isa_instruction code[MAX_INSTRUCTIONS]; /* targets count phrases, until the end */
};

uint32_t random_word(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((*state ^ *state >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return random_word(state) % limit;
}

uint32_t random_value(uint64_t *state)
{
    static const uint32_t edges[] = {
        0, 0x00800000, 0x3f800000, 0x4b000000, 0x4f000000, 0x7f800000
    };
    uint32_t word = random_word(state);
    switch (random_below(state, 5)) {
    case 0: return word % 70 - 4;
    case 1: return (edges[word % 6] + word / 8 % 3 - 1) ^ (word & 0x80000000);
    case 2: return (word & 0x83ffffff) + 0x3e000000;
    default: return word;
    }
}

static uint32_t below(struct generator *g, uint32_t limit)
{
    return random_below(g->state, limit);
}

static uint32_t pick(struct generator *g, const uint32_t *choices, size_t count)
{
    return choices[below(g, count)];
}

static void emit(struct generator *g, struct isa_instruction in)
{
    assert(g->count < MAX_INSTRUCTIONS && !isa_check(&in));
    g->code[g->count++] = in;
}

static void emit_with_constant(struct generator *g, unsigned opcode, unsigned dst, unsigned a,
                               uint32_t constant)
{
    emit(g, (struct isa_instruction){ opcode, dst, { { a, ISA_IMM } }, .imm = constant });
}

static uint8_t free_vector(struct generator *g)
{
    return V_FREE + below(g, ISA_V0 + g->vectors - V_FREE);
}

static uint8_t free_scalar(struct generator *g)
{
    return S_FREE + below(g, ISA_S0 + g->scalars - S_FREE);
}

static uint8_t any_source(struct generator *g)
{
    switch (below(g, 8)) {
    case 0: return PICK(ISA_EXEC, ISA_LANE, ISA_ZERO);
    case 1: return ISA_IMM;
    case 2:
    case 3: return ISA_S0 + below(g, g->scalars);
    default: return ISA_V0 + below(g, g->vectors);
    }
}

static uint8_t opcode_in(struct generator *g, unsigned form)
{
    for (;;) {
        uint8_t opcode = below(g, ISA_OP_COUNT);
        if (isa_info[opcode].form == form)
            return opcode;
    }
}

static uint8_t likely_source(struct generator *g, unsigned vector, unsigned scalar)
{
    return below(g, 8) ? PICK(vector, vector, vector, scalar, ISA_ZERO, ISA_IMM) : any_source(g);
}

static void aim_access(struct generator *g, struct isa_instruction *in)
{
    in->slot = below(g, 20) ? PICK(RANDOM_SLOT_SMALL, RANDOM_SLOT_LARGE, RANDOM_SLOT_LARGE,
                                   RANDOM_SLOT_ARRAY, RANDOM_SLOT_LAST, ISA_SLOT_SHARED,
                                   ISA_SLOT_SHARED, ISA_SLOT_SCRATCH)
                            : RANDOM_SLOT_EMPTY;
    bool is_array = in->slot == RANDOM_SLOT_ARRAY || in->slot == RANDOM_SLOT_LAST;
    in->a = likely_source(g, V_OFFSET + below(g, 2), S_OFFSET);
    bool is_indexed = g->config->descriptor_unit && (is_array || !below(g, 10));
    in->b = is_indexed ? likely_source(g, V_INDEX, S_INDEX) : ISA_ZERO;
    if (isa_info[in->opcode].form != ISA_FORM_ATOMIC)
        in->c = below(g, 4) ? ISA_ZERO : likely_source(g, S_OFFSET, S_OFFSET);
    in->offset = 4 * below(g, PICK(1, 1, 4, 32, ISA_MAX_OFFSET / 4 + 1));
    if (in->opcode == ISA_OP_SIZE)
        in->offset = 4 * below(g, 4);
}

/* Draws operands until they are legal, so that every legal combination can come up. */
static struct isa_instruction random_instruction(struct generator *g, unsigned opcode)
{
    const struct isa_info *info = &isa_info[opcode];
    for (;;) {
        struct isa_instruction in = { opcode, below(g, 4) ? free_vector(g) : free_scalar(g) };
        if (!below(g, 30))
            in.dst = below(g, 4) ? ISA_ZERO : ISA_EXEC;
        for (int i = 0; i < 3; i++)
            in.sources[i] = any_source(g);
        if (info->modifiers && below(g, 2)) {
            in.neg = below(g, 8);
            in.abs = below(g, 8);
        }
        in.imm = random_value(g->state) & PICK(~0U, ~0U, 0xfffc0000, ISA_MAX_LITERAL, 7);
        if (info->uses & ISA_USES_SLOT)
            aim_access(g, &in);
        if (!isa_check(&in))
            return in;
    }
}

/* With no descriptor to bound it, a write could reach the code. Bit 31 puts it out of range. */
static void confine_write(struct generator *g, struct isa_instruction *in)
{
    static_assert(ISA_MAX_OFFSET < RANDOM_WRITABLE_BYTES / 2, "the offset comes on top");
    emit_with_constant(g, ISA_OP_V_AND, V_OFFSET, isa_is_vector(in->a) ? in->a : ISA_LANE,
                       0x80000000 | (RANDOM_WRITABLE_BYTES / 2 - 1));
    in->a = V_OFFSET;
    if (isa_info[in->opcode].form == ISA_FORM_STORE)
        in->c = ISA_ZERO;
}

static void emit_random(struct generator *g, unsigned form)
{
    bool has_unit = g->config->descriptor_unit;
    if (form == ISA_FORM_SIZE && !has_unit)
        form = ISA_FORM_BINDING;
    struct isa_instruction in = random_instruction(g, opcode_in(g, form));
    if (!has_unit && (form == ISA_FORM_STORE || form == ISA_FORM_ATOMIC) &&
        in.slot < ISA_BINDING_SLOTS)
        confine_write(g, &in);
    emit(g, in);
}

static void address_phrase(struct generator *g)
{
    uint32_t cache = g->config->cache_bytes, offset = V_OFFSET + below(g, 2);
    uint32_t span = PICK(0xf, 0x7f, 0x3ff, 0x3ff, 4 * cache - 1, 3 * cache | 0x7f);
    uint32_t indices = PICK(1, 3, 0xc1, 0xff, 0x100001);

    switch (below(g, 6)) {
    case 0: emit_with_constant(g, ISA_OP_V_AND, offset, free_vector(g), span); break;
    case 1: emit_with_constant(g, ISA_OP_V_AND, V_INDEX, free_vector(g), indices); break;
    case 2: emit_with_constant(g, ISA_OP_S_AND, S_OFFSET, free_scalar(g), span); break;
    case 3: emit_with_constant(g, ISA_OP_S_AND, S_INDEX, free_scalar(g), indices); break;
    default:
        emit(g, (struct isa_instruction){ ISA_OP_V_IMAD,
                                          offset,
                                          { { ISA_LANE, ISA_IMM, PICK(ISA_ZERO, S_OFFSET) } },
                                          .imm = PICK(4, 4, 4, -4, 1, 8, 64, 68, 4096) });
    }
}

/* Left alone, values decay to zeros and NaNs, and exec to nothing. */
static void refresh_phrase(struct generator *g)
{
    switch (below(g, 4)) {
    case 0:
        emit_with_constant(g, ISA_OP_S_MOV, ISA_EXEC, ISA_ZERO,
                           PICK(~0U, ~0U, ~0U, ~0U, 0xffff0000, random_word(g->state)));
        break;
    case 1:
        emit_with_constant(g, ISA_OP_S_XOR, free_scalar(g), free_scalar(g), random_word(g->state));
        break;
    case 2:
        emit(g, (struct isa_instruction){ ISA_OP_LOAD,
                                          free_vector(g),
                                          { { V_OFFSET, ISA_ZERO, ISA_ZERO } },
                                          .slot = RANDOM_SLOT_LARGE,
                                          .offset = 4 * below(g, 1024) });
        break;
    default: emit_with_constant(g, ISA_OP_V_IMUL, free_vector(g), ISA_LANE, random_word(g->state));
    }
}

/* Each warp loads other values, as S_OFFSET holds anything. */
static void load_operand(struct generator *g, unsigned vector, enum random_operands kind)
{
    enum { BYTES = RANDOM_OPERANDS_OF_A_KIND * sizeof(uint32_t) };
    emit(g, (struct isa_instruction){
                ISA_OP_V_IMAD, vector, { { ISA_LANE, ISA_IMM, S_OFFSET } }, .imm = 4 });
    emit_with_constant(g, ISA_OP_V_AND, vector, vector, BYTES / 2 - 1);
    emit(g, (struct isa_instruction){ ISA_OP_LOAD,
                                      vector,
                                      { { vector, ISA_ZERO, ISA_ZERO } },
                                      .slot = RANDOM_SLOT_OPERANDS,
                                      .offset = kind * BYTES + 4 * below(g, BYTES / 8) });
}

static void load_run(struct generator *g, const struct isa_instruction *in)
{
    unsigned vector = in->a;
    for (unsigned roles = in->texture.roles << 1 | 1; roles; roles &= roles - 1, vector++) {
        unsigned role = (roles & -roles) >> 1;
        if (below(g, 20))
            load_operand(g, vector,
                         role == ISA_ROLE_OFFSETS     ? RANDOM_BITS
                         : in->opcode == ISA_OP_FETCH ? RANDOM_INTEGERS
                                                      : below(g, RANDOM_INTEGERS));
    }
}

static void texture_phrase(struct generator *g)
{
    struct isa_instruction in = { PICK(ISA_OP_SAMPLE, ISA_OP_SAMPLE, ISA_OP_SAMPLE, ISA_OP_GATHER,
                                       ISA_OP_FETCH) };
    do {
        in.dst = free_vector(g);
        in.a = free_vector(g);
        in.b = likely_source(g, V_INDEX, S_INDEX);
        in.c = below(g, 2) ? in.b : likely_source(g, V_OTHER_OFFSET, S_INDEX);
        in.imm = below(g, ISA_MAX_LITERAL);
        in.slot = RANDOM_SLOT_IMAGES;
        in.texture.channels = below(g, 2) ? 15 : below(g, 16);
        in.texture.roles = (below(g, 32) & (below(g, 32) | ISA_ROLE_LOD)) | !!below(g, 8);
        in.texture.shape = below(g, ISA_SHAPE_COUNT);
        in.texture.component = in.opcode == ISA_OP_GATHER ? below(g, 4) : 0;
    } while (isa_check(&in) || in.dst + isa_result_run(&in) > g->vectors ||
             in.a + isa_source_run(&in) > g->vectors);

    emit(g, (struct isa_instruction){ ISA_OP_S_GET, S_INDEX, .imm = ISA_SYSTEM_SUBGROUP_ID });
    emit_with_constant(g, ISA_OP_S_IADD, S_INDEX, S_INDEX, below(g, 280));
    emit_with_constant(g, ISA_OP_S_IMUL, S_OFFSET, S_INDEX, 100);
    for (unsigned index = V_OTHER_OFFSET; index <= V_INDEX; index++) {
        emit_with_constant(g, ISA_OP_V_IMUL, index, ISA_LANE,
                           PICK(0, 1, 1, 64, random_word(g->state)));
        emit_with_constant(g, ISA_OP_V_AND, index, index, PICK(1, 7, 0xff, 0x101, 0x100003));
        emit(g, (struct isa_instruction){ ISA_OP_V_XOR, index, { { index, S_INDEX } } });
    }
    load_run(g, &in);
    for (unsigned copies = PICK(1, 1, 1, 1, 2, 9); copies; copies--)
        emit(g, in);
}

static void plain_phrase(struct generator *g)
{
    if (g->texture_percent && below(g, 100) < g->texture_percent)
        texture_phrase(g);
    else if (!below(g, 4))
        (below(g, 2) ? address_phrase : refresh_phrase)(g);
    else if (below(g, 100) < g->memory_percent)
        emit_random(g, PICK(ISA_FORM_LOAD, ISA_FORM_LOAD, ISA_FORM_LOAD, ISA_FORM_STORE,
                            ISA_FORM_STORE, ISA_FORM_STORE, ISA_FORM_SIZE, ISA_FORM_ATOMIC,
                            ISA_FORM_SHUFFLE, ISA_FORM_SPECIAL));
    else
        emit_random(g, PICK(ISA_FORM_VECTOR, ISA_FORM_VECTOR, ISA_FORM_VECTOR, ISA_FORM_VECTOR,
                            ISA_FORM_COMPARE, ISA_FORM_SCALAR, ISA_FORM_SCALAR, ISA_FORM_GET));
}

static void backward_phrase(struct generator *g)
{
    struct isa_instruction branch = { ISA_OP_B_ILT, 0, { { ISA_ZERO, S_FUEL } } };
    emit_with_constant(g, ISA_OP_S_ISUB, S_FUEL, S_FUEL, 1);
    if (below(g, 2)) {
        uint8_t mask = free_scalar(g);
        emit(g, (struct isa_instruction){ ISA_OP_S_ILT, mask, { { ISA_ZERO, S_FUEL } } });
        emit_with_constant(g, ISA_OP_S_AND, mask, mask, random_word(g->state) | 0x10001);
        branch = (struct isa_instruction){ ISA_OP_LOOP, 0, { { mask } } };
    }
    branch.target = g->phrase - below(g, g->phrase < 30 ? g->phrase + 1 : 30);
    emit(g, branch);
}

static void control_phrase(struct generator *g)
{
    struct isa_instruction in = random_instruction(g, opcode_in(g, ISA_FORM_BRANCH));
    uint32_t ahead = g->phrase + 1 + below(g, 6);
    in.target = ahead < g->phrase_count ? ahead : g->phrase_count;

    if (!below(g, 5)) {
        emit(g, (struct isa_instruction){ below(g, 4) ? ISA_OP_BARRIER
                                                      : PICK(ISA_OP_NOP, ISA_OP_FENCE) });
    } else if (in.opcode == ISA_OP_RETURN || !below(g, 8)) {
        backward_phrase(g);
    } else if (in.opcode == ISA_OP_CALL) {
        emit(g, (struct isa_instruction){ ISA_OP_CALL, S_LINK, .target = g->phrase_count + 1 });
    } else {
        emit(g, in);
        if (in.opcode >= ISA_OP_B_IEQ && in.opcode <= ISA_OP_B_ULE && !below(g, 40))
            emit(g, (struct isa_instruction){ ISA_OP_END });
    }
}

static void generate(struct generator *g)
{
    emit_with_constant(g, ISA_OP_S_MOV, S_FUEL, ISA_ZERO, below(g, 12));
    emit_with_constant(g, ISA_OP_V_SHL, V_OFFSET, ISA_LANE, 2);
    for (int i = 0; i < 4; i++) {
        emit_random(g, ISA_FORM_GET);
        refresh_phrase(g);
        address_phrase(g);
    }
    for (; g->phrase < g->phrase_count; g->phrase++) {
        g->phrase_starts[g->phrase] = g->count;
        (below(g, 100) < g->branch_percent ? control_phrase : plain_phrase)(g);
    }
    g->phrase_starts[g->phrase] = g->count;
    emit(g, (struct isa_instruction){ ISA_OP_END });

    g->phrase_starts[g->phrase + 1] = g->count;
    for (uint32_t length = below(g, 6); length; length--)
        plain_phrase(g);
    emit(g, (struct isa_instruction){ ISA_OP_RETURN, 0, { { S_LINK } } });
}

struct heddle_program *random_program(uint64_t *state, const struct heddle_config *config,
                                      bool samples)
{
    struct generator *g = calloc(1, sizeof *g);
    assert(g);
    g->state = state;
    g->config = config;
    g->vectors = PICK(5, 6, 8, 13, 16, ISA_VECTOR_REGISTERS);
    g->scalars = PICK(6, 8, 12, ISA_OWN_SCALAR_REGISTERS, ISA_SCALAR_REGISTERS);
    g->memory_percent = PICK(3, 20, 50, 90);
    g->branch_percent = PICK(2, 10, 30);
    g->phrase_count = below(g, 20) ? 1 + below(g, 150) : MAX_PHRASES;
    if (samples) {
        g->vectors = PICK(9, 13, 16);
        g->texture_percent = PICK(10, 40, 80);
        g->phrase_count = 1 + below(g, 20);
    }
    generate(g);

    struct heddle_program *program = isa_program_create(g->count, ISA_BINDING_SLOTS, 0);
    assert(program);
    for (uint32_t i = 0; i < g->count; i++) {
        g->code[i].target = g->phrase_starts[g->code[i].target];
        program->code[i] = isa_encode(&g->code[i]);
    }
    if (!isa_link(program->code, g->count))
        abort();

    uint32_t warps = g->scalars > ISA_OWN_SCALAR_REGISTERS ? config->warps / 2 : config->warps;
    if (warps * g->vectors > config->registers)
        warps = config->registers / g->vectors;
    warps = 1 + below(g, below(g, 3) && warps > 4 ? 4 : warps);
    program->workgroup_size[0] =
        warps * config->subgroup_size - (below(g, 3) ? 0 : below(g, config->subgroup_size));
    program->subgroup_size = config->subgroup_size;
    program->workgroup_size[1] = program->workgroup_size[2] = 1;
    program->vector_registers = g->vectors;
    program->scalar_registers = g->scalars;
    program->shared_bytes = PICK(0, 100, 1024, 1024, config->shared_bytes / 2);
    program->scratch_bytes = PICK(4, 40, 256);
    free(g);
    return program;
}
