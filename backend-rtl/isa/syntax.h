/* syntax.h: the spellings that the assembler and the disassembler share, and the line scanner. */
#ifndef HEDDLE_ISA_SYNTAX_H
#define HEDDLE_ISA_SYNTAX_H

#include "backend-rtl/isa/isa.h"

#define SYNTAX_QUADS_SLOT "raster_quads"
#define SYNTAX_PUSH_SLOT "push"
#define SYNTAX_CONSTANT_SLOT "constants"
#define SYNTAX_NON_UNIFORM "nonuniform"
#define SYNTAX_UNNAMED_SLOT "slot%u"

/* One letter for each bit of a texture instruction's channels, and for u and each of its roles. */
#define SYNTAX_CHANNELS "rgba"
#define SYNTAX_ROLES "uvwlro"

extern const char *const syntax_shapes[ISA_SHAPE_COUNT], *const syntax_components[4];
/* The directive that declares each kind of binding, or NULL. */
extern const char *const syntax_bindings[HEDDLE_SLOT_DEVICE_MEMORY + 1];

/* A stretch of the source text. */
struct span {
    const char *start;
    int length;
};

/* Reads one line, less its comment. Functions that return false have either consumed nothing
 * (scan_accept, scan_name) or set the error (the others). */
struct scanner {
    const char *next, *end;
    struct isa_error *error;
};

bool span_is(struct span span, const char *text);
/* Whether the assembler can read the name, and has no meaning of its own for it as a slot. */
bool syntax_is_buffer_name(const char *name);
/* As above, but not one that the syntax makes up for a slot, whichever slot that is. */
bool syntax_is_own_name(const char *name);
/* Whether the instruction's sources are floats, so that a constant 2 means 2.0. */
bool syntax_reads_floats(unsigned opcode);

bool scan_at_end(struct scanner *scanner);
bool scan_at_number(struct scanner *scanner);
bool scan_accept(struct scanner *scanner, char mark);
bool scan_name(struct scanner *scanner, struct span *name);

/* Fails with "expected WHAT, found ...". */
bool scan_expected(struct scanner *scanner, const char *what);
bool scan_expect(struct scanner *scanner, char mark);
bool scan_unsigned(struct scanner *scanner, uint32_t *value);
/* The bits of an integer or a float. */
bool scan_constant(struct scanner *scanner, bool decimals_are_floats, uint32_t *bits);
bool scan_register(struct scanner *scanner, uint8_t *operand);

/* An instruction after its name. A branch's label is left in `label`. `program` has the slots. */
bool scan_operands(struct scanner *scanner, const struct heddle_program *program,
                   struct isa_instruction *in, struct span *label);
/* The slot that has this name in assembly, or -1. */
int syntax_find_slot(const struct heddle_program *program, struct span name);

#endif
