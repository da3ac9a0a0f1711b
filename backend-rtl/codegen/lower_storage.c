/* lower_storage.c: storage images and storage texel buffers are buffers whose descriptors also hold
 * a shape. Code checks the coordinates against it, and makes ordinary accesses. */
#include "backend-rtl/codegen/image.h"

/* No buffer reaches this far, so loads from here give zeros and stores do nothing. */
#define NOWHERE 0x80000000U

enum { WORD_BYTES = 4 };

/* Where a texel lies, as far as that does not depend on its format. */
struct place {
    const struct ir_instr *instr;
    struct ir_instr *column, *row_offset, *inside;
};

static struct place find_place(struct ir_builder *b, const struct ir_instr *instr)
{
    unsigned axes = image_axes(instr);
    struct place place = { instr, image_position(b, instr, 0), U32(0) };
    place.inside = OP(ULT, place.column, image_extent(b, instr, 0));

    struct ir_instr *row = NULL;
    if (axes > 1) {
        row = image_position(b, instr, 1);
        place.inside = OP(IAND, place.inside, OP(ULT, row, image_extent(b, instr, 1)));
    }
    struct ir_instr *plane = NULL; /* each sample of a layer has one, of LAYER_ROWS */
    if (axes > 2 || instr->type->image.arrayed) {
        plane = image_position(b, instr, axes > 1 ? 2 : 1);
        place.inside = OP(IAND, place.inside, OP(UGE, STORAGE_FIELD(instr, LAST_LAYER), plane));
    }
    if (instr->type->image.multisampled) {
        struct ir_instr *sample = image_sample(b, instr);
        place.inside = OP(IAND, place.inside, OP(ULT, sample, U32(IMAGE_SAMPLES)));
        plane = plane ? OP(IADD, OP(IMUL, plane, U32(IMAGE_SAMPLES)), sample) : sample;
    }
    if (plane) {
        struct ir_instr *first_row = OP(IMUL, plane, STORAGE_FIELD(instr, LAYER_ROWS));
        row = row ? OP(IADD, first_row, row) : first_row;
    }
    if (row) {
        struct ir_instr *lines = OP(IADD, STORAGE_FIELD(instr, LAST_ROW_LINE), U32(1));
        place.row_offset = OP(IMUL, row, OP(IMUL, lines, U32(DEVICE_BUFFER_ALIGNMENT)));
    }
    return place;
}

static struct ir_instr *texel_offset(struct ir_builder *b, const struct place *place,
                                     unsigned texel_bytes)
{
    struct ir_instr *within_row = ir_op_imm(b, IR_OP_IMUL, place->column, texel_bytes);
    return OP(SELECT, place->inside, OP(IADD, within_row, place->row_offset), U32(NOWHERE));
}

/* Of a texel that is less than a word. Shifts ignore all but the low five bits. */
static struct ir_instr *shift_within_word(struct ir_builder *b, struct ir_instr *offset)
{
    return OP(ISHL, offset, U32(3));
}

/* The core ignores the two low bits of the offset. */
static struct ir_instr *access_word(struct ir_builder *b, const struct ir_instr *instr,
                                    enum ir_op op, struct ir_instr *offset, unsigned word,
                                    struct ir_instr *data, struct ir_instr *expected)
{
    struct ir_instr *srcs[] = { instr->src[0], offset, U32(0), data, expected };
    size_t count = IR_SRC_DATA + (data != NULL) + (expected != NULL);
    struct ir_instr *access = ir_build(b, op, op == IR_OP_STORE ? 0 : 32, count, srcs);
    access->var = instr->src[0]->var;
    access->mode = IR_MODE_STORAGE;
    access->imm = word * WORD_BYTES;
    access->flags = instr->flags & (IR_ACCESS_FLAGS | IR_CAN_REORDER | IR_NON_UNIFORM);
    return access;
}

static void load_texel(struct ir_builder *b, const struct place *place, enum format format,
                       struct ir_instr **values)
{
    struct ir_instr *offset = texel_offset(b, place, format_info[format].bytes);
    struct ir_instr *words[FORMAT_MAX_WORDS];
    for (unsigned word = 0; word < format_words(format); word++) {
        words[word] = access_word(b, place->instr, IR_OP_LOAD, offset, word, NULL, NULL);
        if (format_info[format].bytes < WORD_BYTES)
            words[word] = OP(USHR, words[word], shift_within_word(b, offset));
    }
    format_unpack(b, format, words, values);
}

/* Other lanes may be writing the rest of the word. Setting bits before clearing them means that
 * writers who agree on a texel never undo each other. */
static void store_bits(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr *offset,
                       unsigned word, struct ir_instr *ones, struct ir_instr *zeros)
{
    access_word(b, instr, IR_OP_ATOMIC, offset, word, ones, NULL)->subop = IR_ATOMIC_OR;
    access_word(b, instr, IR_OP_ATOMIC, offset, word, OP(INOT, zeros), NULL)->subop = IR_ATOMIC_AND;
}

static void store_texel(struct ir_builder *b, const struct place *place, enum format format)
{
    const struct ir_instr *instr = place->instr;
    struct ir_instr *values[FORMAT_CHANNELS], *words[FORMAT_MAX_WORDS];
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++)
        values[i] = ir_image_src(instr, IR_IMAGE_SRC_DATA + i);
    format_pack(b, format, values, words);

    struct ir_instr *offset = texel_offset(b, place, format_info[format].bytes);
    struct ir_instr *shift =
        format_info[format].bytes < WORD_BYTES ? shift_within_word(b, offset) : U32(0);
    for (unsigned word = 0; word < format_words(format); word++) {
        uint32_t mask = format_word_mask(format, word, expand_ones(FORMAT_CHANNELS));
        if (mask == UINT32_MAX)
            access_word(b, instr, IR_OP_STORE, offset, word, words[word], NULL);
        else if (mask)
            store_bits(b, instr, offset, word, OP(ISHL, words[word], shift),
                       OP(ISHL, OP(IXOR, words[word], U32(mask)), shift));
    }
}

static void access_texel(struct ir_builder *b, const struct place *place, enum format format,
                         struct ir_instr **values)
{
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++)
        values[i] = U32(0);
    if (format == FORMAT_NONE)
        return;
    if (place->instr->op == IR_OP_IMAGE_STORE)
        store_texel(b, place, format);
    else
        load_texel(b, place, format, values);
}

/* A binary search for `format` among the candidates, which are in order. */
static void access_any_texel(struct ir_builder *b, const struct place *place,
                             struct ir_instr *format, const uint8_t *candidates, unsigned count,
                             struct ir_instr **values)
{
    if (count == 1) {
        access_texel(b, place, candidates[0], values);
        return;
    }
    unsigned half = count / 2;
    struct ir_instr *lower[FORMAT_CHANNELS];
    struct ir_instr *choice = ir_begin_if(b, OP(ULT, format, U32(candidates[half])));
    access_any_texel(b, place, format, candidates, half, lower);
    ir_begin_else(b, choice);
    access_any_texel(b, place, format, candidates + half, count - half, values);
    ir_end_if(b, choice);
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++)
        values[i] = lower[i] == values[i] ? values[i] : ir_phi(b, lower[i], values[i]);
}

/* The format of a null descriptor, and the storage formats that suit the image's type. An integer
 * operand may say that it has the other signedness, so both are candidates. */
static unsigned list_candidates(const struct ir_instr *instr, uint8_t *candidates)
{
    bool of_integers = instr->type->element->kind != IR_TYPE_FLOAT;
    unsigned count = 0;
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (format == FORMAT_NONE || (format_info[format].uses & FORMAT_USE_STORAGE &&
                                      format_is_integer(format) == of_integers))
            candidates[count++] = format;
    }
    return count;
}

void lower_storage_access(struct ir_builder *b, const struct ir_instr *instr,
                          struct ir_instr **results)
{
    struct place place = find_place(b, instr);
    if (instr->op == IR_OP_IMAGE_ATOMIC) {
        results[0] = access_word(b, instr, IR_OP_ATOMIC, texel_offset(b, &place, WORD_BYTES), 0,
                                 ir_image_src(instr, IR_IMAGE_SRC_DATA),
                                 ir_image_src(instr, IR_IMAGE_SRC_EXPECTED));
        results[0]->subop = instr->subop;
        return;
    }

    enum format format = instr->src[0]->var->fixed_format;
    if (format == FORMAT_NONE)
        format = format_from_vulkan(format_declared(instr->type->image.format));
    if (format != FORMAT_NONE) {
        access_texel(b, &place, format, results);
        return;
    }
    uint8_t candidates[FORMAT_COUNT];
    access_any_texel(b, &place, STORAGE_FIELD(instr, FORMAT), candidates,
                     list_candidates(instr, candidates), results);
}
