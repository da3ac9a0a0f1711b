/* depth_stencil.c: the two tests, on the texel in the tile. Testing and writing are apart, since a
 * shader that may discard runs between them. */
#include "compiler/stages/fragment.h"
#include "compiler/stages/routing.h"
#include "compiler/stages/vulkan_numbers.h"

enum { DEPTH, STENCIL, STENCIL_MAX = 255 };

static enum format attachment_format(const struct fragment *f)
{
    if (!f->state->depth_stencil_format)
        return FORMAT_NONE;
    return stage_format(&f->l, f->state->depth_stencil_format,
                        FORMAT_USE_DEPTH | FORMAT_USE_STENCIL, "depth or stencil");
}

static bool tests_stencil(const struct fragment *f)
{
    return f->state->stencil_test && format_info[attachment_format(f)].channels[STENCIL].width;
}

bool failure_writes_stencil(const struct fragment *f)
{
    const struct heddle_stencil_face *faces = f->state->stencil;
    return tests_stencil(f) && (faces[0].fail_op || faces[0].depth_fail_op || faces[1].fail_op ||
                                faces[1].depth_fail_op);
}

static struct ir_instr *compare(struct ir_builder *b, unsigned op, struct ir_instr *x,
                                struct ir_instr *y, bool floats)
{
    enum ir_op less = floats ? IR_OP_FLT : IR_OP_ULT, at_least = floats ? IR_OP_FGE : IR_OP_UGE;
    switch (op) {
    case COMPARE_NEVER: return ir_bool(b, false);
    case COMPARE_LESS: return ir_op(b, less, x, y);
    case COMPARE_EQUAL: return ir_op(b, floats ? IR_OP_FEQ : IR_OP_IEQ, x, y);
    case COMPARE_LESS_OR_EQUAL: return ir_op(b, at_least, y, x);
    case COMPARE_GREATER: return ir_op(b, less, y, x);
    case COMPARE_NOT_EQUAL: return ir_op(b, floats ? IR_OP_FNEU : IR_OP_INE, x, y);
    case COMPARE_GREATER_OR_EQUAL: return ir_op(b, at_least, x, y);
    default: return ir_bool(b, true);
    }
}

static struct ir_instr *apply(struct ir_builder *b, unsigned op, struct ir_instr *old,
                              struct ir_instr *reference)
{
    switch (op) {
    case STENCIL_KEEP: return old;
    case STENCIL_ZERO: return U32(0);
    case STENCIL_REPLACE: return reference;
    case STENCIL_INCREMENT_AND_CLAMP: return OP(UMIN, OP(IADD, old, U32(1)), U32(STENCIL_MAX));
    case STENCIL_DECREMENT_AND_CLAMP: return OP(IMAX, OP(ISUB, old, U32(1)), U32(0));
    case STENCIL_INVERT: return OP(INOT, old);
    case STENCIL_INCREMENT_AND_WRAP: return OP(IADD, old, U32(1));
    default: return OP(ISUB, old, U32(1));
    }
}

/* Narrows `passes` from the depth test to both, and returns the new stencil. Where the faces agree,
 * the optimizer merges their code. */
static struct ir_instr *test_stencil(struct fragment *f, struct ir_instr *old,
                                     struct ir_instr **passes)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *back = is_back_facing(f), *side = OP(SELECT, back, U32(4), U32(0));
    struct ir_instr *reference = FRAGMENT_PARAMETER(f, stencil_reference, side);
    struct ir_instr *mask = FRAGMENT_PARAMETER(f, stencil_compare_mask, side);
    struct ir_instr *matches[2], *values[2];
    for (unsigned i = 0; i < 2; i++) {
        const struct heddle_stencil_face *face = &f->state->stencil[i];
        matches[i] =
            compare(b, face->compare, OP(IAND, reference, mask), OP(IAND, old, mask), false);
        struct ir_instr *on_pass = apply(b, face->pass_op, old, reference);
        struct ir_instr *on_depth_fail = apply(b, face->depth_fail_op, old, reference);
        struct ir_instr *on_match = OP(SELECT, *passes, on_pass, on_depth_fail);
        struct ir_instr *on_fail = apply(b, face->fail_op, old, reference);
        values[i] = failure_writes_stencil(f) ? OP(SELECT, matches[i], on_match, on_fail) : on_pass;
    }
    *passes = OP(IAND, *passes, OP(SELECT, back, matches[1], matches[0]));
    return merge_bits(b, old, OP(SELECT, back, values[1], values[0]),
                      FRAGMENT_PARAMETER(f, stencil_write_mask, side));
}

/* The depth as the attachment would hold it. */
static struct ir_instr *encode_depth(struct fragment *f, enum format format, struct ir_instr *depth)
{
    struct ir_builder *b = f->l.b;
    if (f->state->depth_clamp)
        depth = OP(FMIN, OP(FMAX, depth, FRAGMENT_PARAMETER(f, depth_low, viewport_offset(f))),
                   FRAGMENT_PARAMETER(f, depth_high, viewport_offset(f)));
    if (format_info[format].channels[DEPTH].numeric == NUMERIC_SFLOAT)
        return expand_clamp(b, depth, 0, 1);
    struct ir_instr *words[FORMAT_MAX_WORDS];
    format_pack(b, format, (struct ir_instr *[FORMAT_CHANNELS]){ depth }, words);
    return words[0];
}

struct depth_stencil test_depth_stencil(struct fragment *f, const struct sample *sample)
{
    struct ir_builder *b = f->l.b;
    const struct heddle_fragment_state *state = f->state;
    enum format format = attachment_format(f);
    const struct format_channel *channels = format_info[format].channels;
    struct depth_stencil result = { ir_bool(b, true), .failure_writes = failure_writes_stencil(f) };
    struct ir_instr *old[2] = { 0 }, *new_depth = NULL, *old_depth = NULL;
    for (unsigned i = 0; i < format_words(format); i++)
        old[i] = tile_load(f, sample, state->depth_stencil_tile_layer + i);

    if (state->depth_test && channels[DEPTH].width) {
        new_depth = encode_depth(f, format, sample->depth);
        old_depth = expand_field(b, old[0], 0, channels[DEPTH].width);
        result.passes = compare(b, state->depth_compare, new_depth, old_depth,
                                channels[DEPTH].numeric == NUMERIC_SFLOAT);
    }

    unsigned stencil_word = channels[STENCIL].shift / 32, shift = channels[STENCIL].shift % 32;
    struct ir_instr *stencil = NULL, *new_stencil = NULL;
    if (channels[STENCIL].width)
        stencil = expand_field(b, old[stencil_word], shift, channels[STENCIL].width);
    if (tests_stencil(f))
        new_stencil = test_stencil(f, stencil, &result.passes);
    bool writes_stencil = new_stencil && (result.failure_writes || state->stencil[0].pass_op ||
                                          state->stencil[1].pass_op);

    if (new_depth && state->depth_write)
        result.words[0] =
            result.failure_writes ? OP(SELECT, result.passes, new_depth, old_depth) : new_depth;
    if (stencil_word) {
        result.words[1] = writes_stencil ? new_stencil : NULL;
    } else if (stencil && (writes_stencil || result.words[0])) {
        struct ir_instr *low =
            result.words[0] ? result.words[0] : OP(IAND, old[0], U32((1u << shift) - 1));
        result.words[0] =
            OP(IADD, OP(ISHL, writes_stencil ? new_stencil : stencil, U32(shift)), low);
    }
    return result;
}

void write_depth_stencil(struct fragment *f, const struct sample *sample)
{
    struct ir_builder *b = f->l.b;
    const struct depth_stencil *result = &sample->tested;
    struct ir_instr *writes = ir_begin_if(
        b, result->failure_writes ? sample->alive : OP(IAND, sample->alive, result->passes));
    for (unsigned i = 0; i < ARRAY_COUNT(result->words); i++)
        if (result->words[i])
            tile_store(f, sample, f->state->depth_stencil_tile_layer + i, result->words[i]);
    ir_end_if(b, writes);
}
