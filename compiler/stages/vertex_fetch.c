/* vertex_fetch.c: reads attributes from vertex buffers. The core loads aligned words, so narrow
 * formats at other addresses are shifted together from two. Its bounds check makes fetch robust. */
#include "compiler/stages/lowering.h"
#include "compiler/stages/vulkan_numbers.h"

/* The word that starts `shift` bits into `low`. Only the low five bits of `shift` count. */
static struct ir_instr *funnel(struct ir_builder *b, struct ir_instr *low, struct ir_instr *high,
                               struct ir_instr *shift)
{
    struct ir_instr *top = OP(ISHL, OP(ISHL, high, U32(1)), OP(INOT, shift));
    return OP(IOR, OP(USHR, low, shift), top);
}

static struct ir_instr *load_at(struct lowering *l, struct stage_place place, uint32_t byte,
                                bool aligned)
{
    place.constant = aligned ? (place.constant + byte) & ~3u : place.constant + byte;
    return stage_access(l, IR_OP_LOAD, place, NULL);
}

/* The format of what one location holds. Channels of 64 bits are never converted. */
static enum format location_format(const struct lowering *l, uint32_t vulkan, bool upper)
{
    unsigned wide = heddle_wide_channels(vulkan);
    if (wide)
        vulkan = wide == (upper ? 3 : 1) ? VULKAN_R32G32_UINT : VULKAN_R32G32B32A32_UINT;
    return stage_format(l, vulkan, FORMAT_USE_VERTEX, "vertices");
}

void fetch_attribute(struct lowering *l, const struct heddle_vertex_state *state, unsigned location,
                     bool upper, struct ir_instr *index, struct ir_instr *values[FORMAT_CHANNELS])
{
    struct ir_builder *b = l->b;
    const struct heddle_vertex_attribute *attribute = &state->attributes[location];
    enum format format = location_format(l, attribute->format, upper);
    unsigned binding = attribute->binding, bytes = format_info[format].bytes;

    struct ir_instr *start = stage_load(l, STAGE_BINDING_VERTEX_PARAMETERS, NULL,
                                        offsetof(struct vertex_parameters, offsets) + 4 * binding);
    struct ir_instr *stride = stage_load(l, STAGE_BINDING_VERTEX_PARAMETERS, NULL,
                                         offsetof(struct vertex_parameters, strides) + 4 * binding);
    struct stage_place place = { STAGE_BINDING_VERTEX_BUFFERS, binding,
                                 OP(IADD, OP(IMUL, index, stride), start),
                                 attribute->offset + (upper ? 2 * sizeof(uint64_t) : 0) };

    /* Vulkan aligns an attribute to its channels, so one of whole words needs no shift. */
    bool aligned = !(state->unaligned_bindings >> binding & 1);
    struct ir_instr *shift = U32(aligned ? attribute->offset % 4 * 8 : 0);
    if (!aligned && format_info[format].channels[0].width < 32)
        shift = OP(ISHL, OP(IADD, place.offset, U32(attribute->offset)), U32(3));

    struct ir_instr *words[FORMAT_MAX_WORDS];
    for (unsigned i = 0; i < format_words(format); i++) {
        unsigned last_byte = (4 * i + 4 < bytes ? 4 * i + 4 : bytes) - 1;
        bool may_straddle = ir_is_const(shift) ? shift->value / 8 + last_byte % 4 > 3 : bytes > 1;
        words[i] = load_at(l, place, 4 * i, aligned);
        words[i] = may_straddle ? funnel(b, words[i], load_at(l, place, last_byte, aligned), shift)
                                : OP(USHR, words[i], shift);
    }
    format_unpack(b, format, words, values);
}
