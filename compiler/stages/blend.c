/* blend.c: blending, logic operations and write masks, on the texel in the tile. */
#include "compiler/stages/fragment.h"
#include "compiler/stages/vulkan_numbers.h"

enum { ALPHA = 3 };

struct blend_inputs {
    struct ir_instr *source[FORMAT_CHANNELS], *second[FORMAT_CHANNELS];
    struct ir_instr *target[FORMAT_CHANNELS], *constant[FORMAT_CHANNELS];
};

static struct ir_instr *clamp_for(struct ir_builder *b, unsigned numeric, struct ir_instr *value)
{
    if (numeric == NUMERIC_UNORM || numeric == NUMERIC_SRGB)
        return expand_clamp(b, value, 0, 1);
    return numeric == NUMERIC_SNORM ? expand_clamp(b, value, -1, 1) : value;
}

static struct ir_instr *factor_value(struct ir_builder *b, const struct blend_inputs *in,
                                     unsigned factor, unsigned channel)
{
    switch (factor) {
    case FACTOR_ZERO: return F32(0);
    case FACTOR_SOURCE_COLOR: return in->source[channel];
    case FACTOR_TARGET_COLOR: return in->target[channel];
    case FACTOR_SOURCE_ALPHA: return in->source[ALPHA];
    case FACTOR_TARGET_ALPHA: return in->target[ALPHA];
    case FACTOR_CONSTANT_COLOR: return in->constant[channel];
    case FACTOR_CONSTANT_ALPHA: return in->constant[ALPHA];
    case FACTOR_SECOND_COLOR: return in->second[channel];
    case FACTOR_SECOND_ALPHA: return in->second[ALPHA];
    case FACTOR_SOURCE_ALPHA_SATURATE:
        return channel == ALPHA ? F32(1)
                                : OP(FMIN, in->source[ALPHA], OP(FSUB, F32(1), in->target[ALPHA]));
    default: return OP(FSUB, F32(1), factor_value(b, in, factor - 1, channel));
    }
}

/* A factor of zero removes its term, so an infinity in it gives no NaN. */
static struct ir_instr *weigh(struct ir_builder *b, const struct blend_inputs *in, unsigned numeric,
                              struct ir_instr *value, unsigned factor, unsigned channel)
{
    if (factor == FACTOR_ZERO || factor == FACTOR_ONE)
        return factor == FACTOR_ONE ? value : F32(0);
    struct ir_instr *weight = factor_value(b, in, factor, channel);
    /* Only in a signed format can one minus a clamped value leave the range. */
    return OP(FMUL, value, numeric == NUMERIC_SNORM ? OP(FMIN, weight, F32(1)) : weight);
}

static struct ir_instr *blend_channel(struct ir_builder *b, const struct blend_inputs *in,
                                      unsigned numeric, struct heddle_blend blend, unsigned channel)
{
    struct ir_instr *source = in->source[channel], *target = in->target[channel];
    if (blend.op == BLEND_MIN || blend.op == BLEND_MAX)
        return blend.op == BLEND_MIN ? OP(FMIN, source, target) : OP(FMAX, source, target);
    source = weigh(b, in, numeric, source, blend.source_factor, channel);
    target = weigh(b, in, numeric, target, blend.target_factor, channel);
    if (blend.op == BLEND_ADD)
        return OP(FADD, source, target);
    return blend.op == BLEND_SUBTRACT ? OP(FSUB, source, target) : OP(FSUB, target, source);
}

static void check_blend(const struct fragment *f, struct heddle_blend blend)
{
    if (blend.op > BLEND_MAX || blend.source_factor > FACTOR_SECOND_ALPHA + 1 ||
        blend.target_factor > FACTOR_SECOND_ALPHA + 1)
        ir_fail(f->l.pass, DIAG_UNSUPPORTED,
                "there is no blend of factors %u and %u by operation %u", blend.source_factor,
                blend.target_factor, blend.op);
}

static void blend(struct fragment *f, const struct heddle_color_attachment *attachment,
                  enum format format, struct ir_instr *const *old, struct ir_instr *const *second,
                  struct ir_instr **color)
{
    struct ir_builder *b = f->l.b;
    unsigned numeric = format_info[format].channels[0].numeric;
    struct blend_inputs in;
    check_blend(f, attachment->color);
    check_blend(f, attachment->alpha);
    format_unpack(b, format, old, in.target);
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++) {
        in.source[i] = clamp_for(b, numeric, color[i]);
        in.second[i] = clamp_for(b, numeric, second[i]);
        in.constant[i] = clamp_for(b, numeric, FRAGMENT_PARAMETER(f, blend_constants, U32(4 * i)));
    }
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++)
        color[i] =
            blend_channel(b, &in, numeric, i == ALPHA ? attachment->alpha : attachment->color, i);
}

/* The result for source bits that are all set or all clear: 0, the target, its inverse or ones. */
static struct ir_instr *logic_row(struct ir_builder *b, bool if_set, bool if_clear,
                                  struct ir_instr *target)
{
    if (if_set == if_clear)
        return U32(if_set ? UINT32_MAX : 0);
    return if_set ? target : OP(INOT, target);
}

static struct ir_instr *apply_logic(struct ir_builder *b, unsigned op, struct ir_instr *source,
                                    struct ir_instr *target)
{
    struct ir_instr *if_set = logic_row(b, op & LOGIC_BOTH, op & LOGIC_SOURCE_ONLY, target);
    struct ir_instr *if_clear = logic_row(b, op & LOGIC_TARGET_ONLY, op & LOGIC_NEITHER, target);
    return merge_bits(b, if_clear, if_set, source);
}

/* What a fragment brings to one attachment. */
struct color_write {
    const struct heddle_color_attachment *attachment;
    enum format format;
    struct ir_instr *const *color, *const *second;
    bool blends;
};

/* A word that stays as it is becomes NULL. */
static void make_texel(struct fragment *f, const struct color_write *write,
                       struct ir_instr *const *old, struct ir_instr **words)
{
    struct ir_builder *b = f->l.b;
    enum format format = write->format;
    unsigned numeric = format_info[format].channels[0].numeric,
             mask = write->attachment->write_mask;
    bool has_logic = f->state->logic && (format_is_integer(format) || numeric == NUMERIC_UNORM ||
                                         numeric == NUMERIC_SNORM);
    struct ir_instr *values[FORMAT_CHANNELS];
    memcpy(values, write->color, sizeof values);
    if (write->blends)
        blend(f, write->attachment, format, old, write->second, values);
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++)
        if (!(mask >> i & 1))
            values[i] = NULL;
    format_pack(b, format, values, words);

    for (unsigned i = 0; i < format_words(format); i++) {
        uint32_t written = format_word_mask(format, i, mask);
        uint32_t kept = format_word_mask(format, i, ALL_CHANNELS) & ~written;
        if (has_logic)
            words[i] = OP(IAND, apply_logic(b, f->state->logic_op, words[i], old[i]), U32(written));
        words[i] = written ? OP(IOR, words[i], OP(IAND, old[i], U32(kept))) : NULL;
    }
}

struct texel_change {
    struct ir_instr *old[FORMAT_MAX_WORDS], *words[FORMAT_MAX_WORDS];
};

/* Away from edges a pixel's samples are equal, and then the first one's blend serves them all. */
static void blend_again(struct fragment *f, const struct color_write *write,
                        const struct texel_change *first, struct texel_change *own)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *differs = ir_bool(b, false);
    for (unsigned i = 0; i < format_words(write->format); i++)
        differs = OP(IOR, differs, OP(INE, own->old[i], first->old[i]));
    struct ir_instr *again = ir_begin_if(b, differs);
    make_texel(f, write, own->old, own->words);
    ir_end_if(b, again);
    for (unsigned i = 0; i < format_words(write->format); i++)
        own->words[i] = own->words[i] ? ir_phi(b, own->words[i], first->words[i]) : NULL;
}

void write_color(struct fragment *f, const struct heddle_color_attachment *attachment,
                 struct ir_instr *const color[FORMAT_CHANNELS],
                 struct ir_instr *const second[FORMAT_CHANNELS])
{
    struct ir_builder *b = f->l.b;
    enum format format =
        stage_format(&f->l, attachment->format, FORMAT_USE_ATTACHMENT, "a colour attachment");
    struct color_write write = { attachment, format, color, second,
                                 attachment->blend && !format_is_integer(format) &&
                                     !f->state->logic };
    struct texel_change changes[SAMPLE_COUNT], *own = changes;
    FOR_EACH_SAMPLE (sample, f) {
        for (unsigned i = 0; i < format_words(format); i++)
            own->old[i] = tile_load(f, sample, attachment->tile_layer + i);
        if (write.blends && own != changes)
            blend_again(f, &write, changes, own);
        else
            make_texel(f, &write, own->old, own->words);

        struct ir_instr *stores = f->sample_count > 1 ? ir_begin_if(b, sample->alive) : NULL;
        for (unsigned i = 0; i < format_words(format); i++)
            if (own->words[i])
                tile_store(f, sample, attachment->tile_layer + i, own->words[i]);
        if (stores)
            ir_end_if(b, stores);
        own++;
    }
}
