/* select_texture.c: sample, gather and fetch. */
#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/select.h"

/* The sources that may follow u, in the order of the run. */
static const struct {
    uint8_t src, role;
    bool zero_is_implied;
} optional_sources[] = {
    { IR_IMAGE_SRC_COORD + 1, ISA_ROLE_V },          { IR_IMAGE_SRC_COORD + 2, ISA_ROLE_W },
    { IR_IMAGE_SRC_LOD, ISA_ROLE_LOD, true },        { IR_IMAGE_SRC_REFERENCE, ISA_ROLE_REFERENCE },
    { IR_IMAGE_SRC_OFFSET, ISA_ROLE_OFFSETS, true },
};

_Static_assert(3 + ARRAY_COUNT(optional_sources) == MIR_RUN_SOURCES,
               "room for u and two indices too");

/* A copy is never shared, since it can then be made right in its place. */
void select_run_source(struct selector *s, struct mir_run *run, struct operand source)
{
    bool has_register = mir_is_value(source.id) && operand_file(s, source) == MIR_VECTOR;
    run->sources[run->source_count++] =
        has_register ? source.id : select_copy(s, MIR_VECTOR, source);
}

void select_append_run(struct selector *s, struct mir_instr instr)
{
    instr.dst_role = MIR_RUNS;
    select_append(s, instr);
    s->block->has_runs = true;
    if (s->program->widest_run < mir_run_width(instr.run))
        s->program->widest_run = mir_run_width(instr.run);
}

static struct mir_run *new_run(struct selector *s, const struct ir_instr *texture)
{
    struct mir_run *run = arena_new_zeroed(s->program->arena, struct mir_run, 1);
    unsigned dim = texture->type->image.dim;
    run->texture = (struct isa_texture){
        .channels = selected(s, texture)->channels,
        .shape = dim == SpvDimCube ? ISA_SHAPE_CUBE
                 : dim == SpvDim3D ? ISA_SHAPE_VOLUME
                                   : ISA_SHAPE_FLAT,
        .component = texture->subop,
    };
    select_run_source(s, run, operand_of(s, ir_image_src(texture, IR_IMAGE_SRC_COORD)));
    for (unsigned i = 0; i < ARRAY_COUNT(optional_sources); i++) {
        const struct ir_instr *source = ir_image_src(texture, optional_sources[i].src);
        if (source && !(optional_sources[i].zero_is_implied && ir_is_value(source, 0))) {
            run->texture.roles |= optional_sources[i].role;
            select_run_source(s, run, operand_of(s, source));
        }
    }
    return run;
}

static void move_index_to_run(const struct selector *s, struct mir_instr *instr,
                              enum mir_operand operand)
{
    struct mir_run *run = instr->run;
    uint32_t index = instr->operands[operand], place = 0;
    if (mir_value(s->program, index)->file != MIR_VECTOR)
        return;
    while (place < run->source_count && run->sources[place] != index)
        place++;
    run->sources[place] = index;
    run->source_count += place == run->source_count;
    run->index_places[operand] = place + 1;
    instr->operands[operand] = MIR_ZERO;
}

struct operand select_texture(struct selector *s, const struct ir_instr *texture)
{
    const struct ir_instr *image = texture->src[IR_IMAGE_SRC_IMAGE];
    const struct ir_instr *sampler = ir_image_src(texture, IR_IMAGE_SRC_SAMPLER);
    if (!selected(s, texture)->channels)
        return OPERAND_ZERO;
    struct mir_instr instr = {
        .opcode = !sampler                              ? ISA_OP_FETCH
                  : texture->op == IR_OP_TEXTURE_GATHER ? ISA_OP_GATHER
                                                        : ISA_OP_SAMPLE,
        .slot = sampler ? select_sampling_slot(s, texture) : select_binding_slot(s, image),
        .is_non_uniform = texture->flags & (IR_NON_UNIFORM | IR_SAMPLER_NON_UNIFORM),
    };
    select_descriptor_index(s, &instr, operand_of(s, image));
    if (sampler) {
        struct operand index = operand_of(s, sampler);
        bool shares_literal = index.id == MIR_IMM && index.constant == instr.imm;
        instr.operands[MIR_C] = shares_literal ? MIR_IMM : select_address_register(s, index);
    }

    struct mir_run *run = new_run(s, texture);
    run->literal = instr.imm;
    while (run->result_count < __builtin_popcount(run->texture.channels))
        run->results[run->result_count++] = mir_new_value(s->program, MIR_VECTOR);
    instr.run = run;
    move_index_to_run(s, &instr, MIR_B);
    move_index_to_run(s, &instr, MIR_C);
    select_append_run(s, instr);
    s->program->uses_textures = true;
    return (struct operand){ run->results[0] };
}

/* The results are numbered in order. */
struct operand select_channel(const struct selector *s, const struct ir_instr *extract)
{
    const struct selected *texture = selected(s, extract->src[0]);
    unsigned earlier_channels = texture->channels & ((1U << extract->imm) - 1);
    return (struct operand){ texture->operand.id + __builtin_popcount(earlier_channels) };
}
