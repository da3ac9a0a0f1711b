#include "ir/notes.h"

enum { WORD_BYTES = sizeof(uint32_t), MAX_DIGITS = 3 };

uint32_t ir_add_note(struct ir_shader *shader, const struct ir_note *head, const char *text)
{
    if (!shader->constant_data.count)
        vec_push(shader->arena, &shader->constant_data, 0);
    uint32_t first = shader->constant_data.count;
    size_t length = strlen(text);
    for (size_t i = 0; i <= (sizeof *head + length) / WORD_BYTES; i++)
        vec_push(shader->arena, &shader->constant_data, 0);
    memcpy(mempcpy(&shader->constant_data.items[first], head, sizeof *head), text, length);
    return first * WORD_BYTES;
}

const struct ir_note *ir_find_note(const uint8_t *constant_data, uint32_t bytes, uint32_t offset)
{
    if (offset % WORD_BYTES || offset > bytes || bytes - offset < sizeof(struct ir_note))
        return NULL;
    const struct ir_note *note = (const struct ir_note *)(constant_data + offset);
    return memchr(note->text, 0, bytes - offset - sizeof *note) ? note : NULL;
}

struct ir_var *ir_debug_buffer(struct ir_shader *shader, uint32_t binding, const char *name)
{
    const struct ir_type *type = ir_type_scalar(shader->arena, IR_TYPE_UINT, 32);
    struct ir_var *var = ir_var_create(shader, IR_MODE_STORAGE, type, name);
    var->set = IR_DEBUG_SET;
    var->binding = binding;
    return var;
}

static const char *skip_number(const char *at, struct ir_format_piece *piece)
{
    size_t digits = strspn(at, "0123456789");
    if (digits > MAX_DIGITS)
        piece->fault = "has a width or precision over the limit of 999";
    return at + digits;
}

/* Returns the end of the specifier. */
static const char *read_specifier(struct ir_format_piece *piece)
{
    const char *at = piece->specifier + 1;
    size_t flags = strspn(at, "0-+ #");
    if (flags > sizeof "0-+ #")
        piece->fault = "repeats its flags";
    at = skip_number(at + flags, piece);
    if (*at == '.')
        at = skip_number(at + 1, piece);
    piece->option_bytes = (int)(at - piece->specifier);

    piece->components = 1;
    if (at[0] == 'v' && at[1] >= '2' && at[1] <= '4') {
        piece->components = at[1] - '0';
        at += 2;
    } else if (at[0] == 'v') {
        piece->fault = "needs a 2, 3 or 4 after the v";
    }

    piece->is_long = at[0] == 'l' || (at[0] == 'u' && at[1] == 'l');
    at += at[0] == 'l';
    piece->conversion = *at;
    if (*at == '%' && at == piece->specifier + 1) {
        piece->components = 0;
    } else if (at[0] == 'u' && at[1] == 'l') { /* as the Vulkan layers' manual spells it */
        at++;
    } else if (!piece->fault && (!*at || !strchr("diuoxXaAeEfFgG", *at))) {
        piece->fault = "is not a conversion: use d, i, u, o, x, X, a, A, e, E, f, F, g or G, or %% "
                       "for a percent sign";
    }
    return at + (*at != 0);
}

struct ir_format_piece ir_next_format_piece(const char **format)
{
    struct ir_format_piece piece = { *format, strchrnul(*format, '%') };
    piece.text_bytes = (int)(piece.specifier - piece.text);
    *format = *piece.specifier ? read_specifier(&piece) : piece.specifier;
    piece.specifier_bytes = (int)(*format - piece.specifier);
    return piece;
}
