/* tile.c: the fragment's pixel in the tile, which is in shared memory. */
#include "compiler/stages/fragment.h"
#include "ir/address.h"

static struct ir_instr *access_tile(struct fragment *f, const struct sample *sample, unsigned layer,
                                    struct ir_instr *data)
{
    struct ir_builder *b = f->l.b;
    struct ir_shader *shader = f->l.pass->shader;
    if (!f->tile)
        f->tile = ir_var_create(shader, IR_MODE_SHARED,
                                ir_type_scalar(shader->arena, IR_TYPE_UINT, 32), "tile");
    uint32_t layer_bytes = 4u << (f->state->log2_tile_width + f->state->log2_tile_height);
    uint32_t sample_bytes = f->state->multisampled ? f->state->sample_layers * layer_bytes : 0;
    uint32_t end = (SAMPLE_COUNT - 1) * sample_bytes + (layer + 1) * layer_bytes;
    if (shader->shared_size < end)
        shader->shared_size = end;

    struct ir_instr *start = OP(IMUL, sample->number, U32(sample_bytes));
    struct ir_instr *srcs[] = { [IR_SRC_RESOURCE] = ir_undef(shader, 32), [IR_SRC_DATA] = data };
    struct ir_instr *access = data ? ir_build(b, IR_OP_STORE, 0, IR_SRC_DATA + 1, srcs)
                                   : ir_build(b, IR_OP_LOAD, 32, IR_SRC_DATA, srcs);
    access->var = f->tile;
    access->mode = IR_MODE_SHARED;
    bool is_fixed = ir_is_const(start);
    ir_set_address(f->l.pass, access, f->tile_offset, is_fixed ? NULL : start,
                   layer * layer_bytes + (is_fixed ? start->value : 0));
    return access;
}

struct ir_instr *tile_load(struct fragment *f, const struct sample *sample, unsigned layer)
{
    return access_tile(f, sample, layer, NULL);
}

void tile_store(struct fragment *f, const struct sample *sample, unsigned layer,
                struct ir_instr *word)
{
    access_tile(f, sample, layer, word);
}

struct ir_instr *merge_bits(struct ir_builder *b, struct ir_instr *old, struct ir_instr *word,
                            struct ir_instr *mask)
{
    return OP(IXOR, old, OP(IAND, OP(IXOR, old, word), mask));
}
