/* notes.h: what a shader tells the host as it runs. The fixed part of each message is a note in the
 * shader's constant data, so it travels with assembly and binaries, and code names it by its
 * offset.
 */
#pragma once

#include "ir/ir.h"

/* The driver's storage buffers for this. */
#define IR_DEBUG_SET 254
enum {
    /* An ir_print_buffer. */
    IR_DEBUG_BINDING_PRINTS,
    /* Has no descriptors, so only the emulator sees what is stored: an index that is out of range,
     * with its limit for a descriptor index and its note's offset for an address. */
    IR_DEBUG_BINDING_FAULTS,
};

/* Constant data that holds notes starts with a word that the driver sets to name the program. */
#define IR_NOTE_PROGRAM_OFFSET 0

enum ir_note_kind { IR_NOTE_PRINT, IR_NOTE_ARRAY, IR_NOTE_IMAGE };

struct ir_note {
    uint32_t kind, loc;
    uint32_t set, binding; /* IR_UNSET for none */
    char text[];           /* a format, or else what the index is */
};

struct ir_print_buffer {
    uint32_t claimed; /* words of `records`; once it is full, about as many as there are */
    uint32_t dropped; /* records */
    /* For each: the program's word, which is stored last, the note's offset, and the arguments. */
    uint32_t records[];
};

enum { IR_PRINT_RECORD_WORDS = 2 };

/* Returns its offset. */
uint32_t ir_add_note(struct ir_shader *shader, const struct ir_note *head, const char *text);
/* NULL unless a whole note lies there. */
const struct ir_note *ir_find_note(const uint8_t *constant_data, uint32_t bytes, uint32_t offset);

struct ir_var *ir_debug_buffer(struct ir_shader *shader, uint32_t binding, const char *name);

/* A stretch of a format: plain text, and then a conversion, unless the format ends there. */
struct ir_format_piece {
    const char *text, *specifier; /* which starts at the % */
    int text_bytes, specifier_bytes;
    int option_bytes;    /* the % with its flags, width and precision */
    char conversion;     /* such as 'd' or '%'; 0 at the end */
    uint32_t components; /* that it takes */
    bool is_long;        /* each has 64 bits, and comes as two words */
    const char *fault;   /* why the specifier is wrong, or NULL */
};

/* Moves *format past the piece. */
struct ir_format_piece ir_next_format_piece(const char **format);

static inline bool ir_conversion_is_float(char conversion)
{
    return strchr("aAeEfFgG", conversion);
}
