/* print.c: NonSemantic.DebugPrintf, which is GLSL's debugPrintfEXT and HLSL's printf. */
#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include "frontend/expand.h"
#include "frontend/reader.h"
#include "ir/notes.h"

enum { FORMAT_POSITION = 5, FIRST_ARGUMENT, MAX_PRINTED_WORDS = 1024, QUOTED_BYTES = 60 };

/* The start of a message, with the line if it is known. */
static const char *name_call(struct reader *r, const char *format)
{
    struct text text = { .arena = r->scratch };
    size_t shown = strcspn(format, "\r\n");
    shown = shown < QUOTED_BYTES ? shown : QUOTED_BYTES;
    text_append(&text, "the printf of \"%.*s%s\"", (int)shown, format, format[shown] ? "..." : "");
    if (r->b.loc)
        text_append(&text, " at %s:%u", r->shader->files.items[IR_LOC_FILE(r->b.loc)],
                    IR_LOC_LINE(r->b.loc));
    return text.chars;
}

static const char *describe(struct reader *r, bool is_float, uint32_t components)
{
    if (components == 1)
        return is_float ? "a float" : "an integer or a bool";
    return arena_printf(r->scratch, "a vector of %u %s", components,
                        is_float ? "floats" : "integers or bools");
}

static const struct value *take_argument(struct reader *r, const char *format,
                                         const struct ir_format_piece *piece, uint32_t position)
{
    if (position >= r->length)
        invalid(r, "%s has no argument for %.*s", name_call(r, format), piece->specifier_bytes,
                piece->specifier);
    const struct value *value = value_at(r, position);
    enum scalar_class class = class_of(value->type);
    bool wants_float = ir_conversion_is_float(piece->conversion);
    if (class == CLASS_OTHER || (class == CLASS_FLOAT) != wants_float ||
        value->type->scalars != piece->components)
        invalid(r, "in %s, %.*s takes %s, but argument %u is %s", name_call(r, format),
                piece->specifier_bytes, piece->specifier,
                describe(r, wants_float, piece->components), position - FORMAT_POSITION,
                class == CLASS_OTHER ? "neither a scalar nor a vector"
                                     : describe(r, class == CLASS_FLOAT, value->type->scalars));
    return value;
}

void spirv_read_print(struct reader *r)
{
    if (!r->function || word(r, 4) != NonSemanticDebugPrintfDebugPrintf)
        return;
    const char *format = id_at(r, FORMAT_POSITION, ID_STRING)->string.text;
    spirv_spend(r, strlen(format));
    VEC(struct ir_instr *) words = { 0 };
    /* The format as the host gets it, with an `l` wherever a value has 64 bits. */
    struct text noted = { .arena = r->scratch };
    uint32_t position = FIRST_ARGUMENT;

    for (const char *rest = format; *rest;) {
        struct ir_format_piece piece = ir_next_format_piece(&rest);
        if (piece.fault)
            invalid(r, "in %s, %.*s %s", name_call(r, format), piece.specifier_bytes,
                    piece.specifier, piece.fault);
        text_append(&noted, "%.*s", piece.text_bytes + piece.specifier_bytes, piece.text);
        if (!piece.components)
            continue;
        const struct value *value = take_argument(r, format, &piece, position++);
        bool is_long = piece.is_long || value->type->widths == 64;
        if (is_long && !piece.is_long) {
            noted.chars[noted.length - 1] = 'l';
            text_append(&noted, "%c", piece.conversion);
        }
        unsigned bits = is_long ? 64 : 32;
        struct ir_instr *const *scalars = spirv_scalars_as(r, value, bits);
        for (uint32_t i = 0; i < piece.components; i++) {
            struct ir_instr *scalar = scalars[i], *parts[2];
            if (scalar->bits == 1)
                scalar = ir_op(&r->b, IR_OP_SELECT, scalar, ir_const(r->shader, bits, 1),
                               ir_const(r->shader, bits, 0));
            expand_regroup(&r->b, &scalar, 1, parts, 32);
            for (unsigned k = 0; k < bits / 32; k++)
                vec_push(r->scratch, &words, parts[k]);
        }
    }
    if (words.count > MAX_PRINTED_WORDS)
        unsupported(r, "%s is over the limit of %d values", name_call(r, format),
                    MAX_PRINTED_WORDS);
    /* The instruction set allows this. */
    if (position < r->length)
        diag_report(r->arena->diag, DIAG_WARNING, r->at * sizeof(uint32_t),
                    "%s uses only %u of its %u arguments", name_call(r, format),
                    position - FIRST_ARGUMENT, r->length - FIRST_ARGUMENT);

    struct ir_note note = { IR_NOTE_PRINT, r->b.loc, IR_UNSET, IR_UNSET };
    ir_build(&r->b, IR_OP_PRINT, 0, words.count, words.items)->imm =
        ir_add_note(r->shader, &note, noted.chars ? noted.chars : format);
}
