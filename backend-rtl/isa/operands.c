/* operands.c: reads the operands of one instruction from assembly text. */
#include <string.h>

#include "backend-rtl/isa/program.h"
#include "backend-rtl/isa/syntax.h"

int syntax_find_slot(const struct heddle_program *program, struct span name)
{
    if (span_is(name, "shared"))
        return ISA_SLOT_SHARED;
    if (span_is(name, "scratch"))
        return ISA_SLOT_SCRATCH;
    if (span_is(name, SYNTAX_QUADS_SLOT))
        return ISA_SLOT_QUADS;
    for (uint32_t slot = 0; slot < program->slot_count; slot++) {
        if (span_is(name, program->slots[slot].name))
            return (int)slot;
    }
    return -1;
}

static bool scan_value(struct scanner *scanner, struct isa_instruction *in, uint8_t *operand)
{
    if (!scan_at_number(scanner))
        return scan_register(scanner, operand);
    uint32_t bits;
    if (!scan_constant(scanner, syntax_reads_floats(in->opcode), &bits))
        return false;
    if ((in->a == ISA_IMM || in->b == ISA_IMM) && in->imm != bits)
        return isa_fail(scanner->error, "an instruction cannot have two different constants");
    *operand = ISA_IMM;
    in->imm = bits;
    return true;
}

/* x, -x, |x| or -|x|. The minus of a number is its own, so -(1.0) spells the modifier. */
static bool scan_source(struct scanner *scanner, struct isa_instruction *in, unsigned source)
{
    bool negated = !scan_at_number(scanner) && scan_accept(scanner, '-');
    bool absolute = scan_accept(scanner, '|');
    bool bracketed = negated && !absolute && scan_accept(scanner, '(');
    in->neg |= negated ? 1U << source : 0;
    in->abs |= absolute ? 1U << source : 0;
    return scan_value(scanner, in, &in->sources[source]) &&
           (!absolute || scan_expect(scanner, '|')) && (!bracketed || scan_expect(scanner, ')'));
}

/* A sum of registers and numbers. `second` is NULL if only one register is allowed. */
static bool scan_sum(struct scanner *scanner, uint8_t *first, uint8_t *second, uint32_t *number)
{
    uint8_t *registers[] = { first, second, NULL }, **unused = registers;
    do {
        uint32_t term = 0;
        if (scan_at_number(scanner)) {
            if (!scan_unsigned(scanner, &term))
                return false;
        } else if (!*unused) {
            return scan_expected(scanner, "a number, since no further register can be added");
        } else if (!scan_register(scanner, *unused++)) {
            return false;
        }
        if (__builtin_add_overflow(*number, term, number))
            return isa_fail(scanner->error, "the sum does not fit in 32 bits");
    } while (scan_accept(scanner, '+'));

    if (second && isa_is_vector(*second)) {
        uint8_t vector = *second;
        *second = *first;
        *first = vector;
    }
    return true;
}

static bool has_second_bracket(struct scanner ahead)
{
    while (ahead.next < ahead.end && *ahead.next != ']')
        ahead.next++;
    return scan_accept(&ahead, ']') && scan_accept(&ahead, '[');
}

static bool scan_slot(struct scanner *scanner, const struct heddle_program *program,
                      struct isa_instruction *in)
{
    struct span name;
    if (!scan_name(scanner, &name))
        return scan_expected(scanner, "a buffer's name");
    int slot = syntax_find_slot(program, name);
    if (slot < 0)
        return isa_fail(scanner->error, "no buffer '%.*s' is declared above this line", name.length,
                        name.start);
    in->slot = slot;
    return true;
}

/* [index], if there is one. */
static bool scan_index(struct scanner *scanner, struct isa_instruction *in, uint8_t *operand)
{
    return !scan_accept(scanner, '[') ||
           (scan_value(scanner, in, operand) && scan_expect(scanner, ']'));
}

/* What follows the slot: [offset] or [index][offset], and an atomic's operand. */
static bool scan_address(struct scanner *scanner, struct isa_instruction *in)
{
    bool atomic = isa_info[in->opcode].form == ISA_FORM_ATOMIC;
    return (!has_second_bracket(*scanner) || scan_index(scanner, in, &in->b)) &&
           scan_expect(scanner, '[') &&
           scan_sum(scanner, &in->a, atomic ? NULL : &in->c, &in->offset) &&
           scan_expect(scanner, ']') &&
           (!atomic || (scan_expect(scanner, ',') && scan_register(scanner, &in->c)));
}

static bool scan_descriptor_word(struct scanner *scanner, struct isa_instruction *in)
{
    uint32_t word = ISA_BUFFER_SIZE_OFFSET / sizeof word;
    if (scan_accept(scanner, ',') && !scan_unsigned(scanner, &word))
        return false;
    in->offset = word < ISA_MAX_OFFSET ? word * sizeof word : ISA_MAX_OFFSET;
    return true;
}

/* A dot and some of the letters, in their order. Gives a bit for each. */
static bool scan_letters(struct scanner *scanner, const char *letters, uint8_t *bits)
{
    struct span name;
    bool found = scan_accept(scanner, '.') && scan_name(scanner, &name);
    const char *letter = letters;
    *bits = 0;
    for (int i = 0; found && i < name.length; i++) {
        letter = strchr(letter, name.start[i]);
        found = letter;
        if (found)
            *bits |= 1U << (letter++ - letters);
    }
    return found ||
           isa_fail(scanner->error,
                    "expected a dot after the register, then some of %s in that order", letters);
}

static bool find_word(struct span word, const char *const *words, unsigned count, uint8_t *number)
{
    for (unsigned i = 0; i < count; i++) {
        if (span_is(word, words[i])) {
            *number = i;
            return true;
        }
    }
    return false;
}

/* What follows dst: .channels, name[image][sampler], run.roles, then any shape and component. */
static bool scan_texture(struct scanner *scanner, const struct heddle_program *program,
                         struct isa_instruction *in)
{
    struct isa_texture *texture = &in->texture;
    uint8_t run;
    if (!scan_letters(scanner, SYNTAX_CHANNELS, &texture->channels) || !scan_expect(scanner, ',') ||
        !scan_slot(scanner, program, in) || !scan_index(scanner, in, &in->b) ||
        (in->opcode != ISA_OP_FETCH && !scan_index(scanner, in, &in->c)) ||
        !scan_expect(scanner, ',') || !scan_register(scanner, &in->a) ||
        !scan_letters(scanner, SYNTAX_ROLES, &run))
        return false;
    texture->roles = run >> 1;
    while (scan_accept(scanner, ',')) {
        struct scanner before = *scanner;
        struct span word;
        if (!scan_name(scanner, &word) ||
            !(find_word(word, syntax_shapes, ISA_SHAPE_COUNT, &texture->shape) ||
              find_word(word, syntax_components, 4, &texture->component)))
            return scan_expected(&before, "volume, cube, red, green, blue or alpha");
    }
    return run & 1 || isa_fail(scanner->error, "the run of coordinates must start with u");
}

static bool scan_system_value(struct scanner *scanner, struct isa_instruction *in)
{
    struct scanner before = *scanner;
    struct span name;
    if (scan_name(scanner, &name)) {
        for (in->imm = 0; in->imm < ISA_SYSTEM_COUNT; in->imm++) {
            if (span_is(name, isa_system_value_names[in->imm]))
                return true;
        }
    }
    return scan_expected(&before, "a system value, such as group_id_x");
}

static bool scan_comma(struct scanner *scanner, bool *first)
{
    bool found = *first || scan_expect(scanner, ',');
    *first = false;
    return found;
}

bool scan_operands(struct scanner *scanner, const struct heddle_program *program,
                   struct isa_instruction *in, struct span *label)
{
    const struct isa_info *info = &isa_info[in->opcode];
    bool first = true;

    in->dst = in->a = in->b = in->c = ISA_ZERO;
    if (info->uses & ISA_USES_DST &&
        !(scan_comma(scanner, &first) && scan_register(scanner, &in->dst)))
        return false;
    if (info->form == ISA_FORM_TEXTURE)
        return scan_texture(scanner, program, in);
    if (info->form == ISA_FORM_BINDING)
        return scan_expect(scanner, ',') && scan_slot(scanner, program, in);
    if (info->uses & ISA_USES_SLOT)
        return scan_expect(scanner, ',') && scan_slot(scanner, program, in) &&
               (info->form == ISA_FORM_SIZE
                    ? scan_index(scanner, in, &in->b) && scan_descriptor_word(scanner, in)
                    : scan_address(scanner, in));
    if (info->form == ISA_FORM_GET)
        return scan_expect(scanner, ',') && scan_system_value(scanner, in);
    if (info->form == ISA_FORM_SHUFFLE) {
        in->b = ISA_IMM;
        return scan_expect(scanner, ',') && scan_register(scanner, &in->c) &&
               scan_expect(scanner, ',') && scan_sum(scanner, &in->a, NULL, &in->imm);
    }

    for (unsigned source = 0; source < 3; source++) {
        if (info->uses >> source & 1 &&
            !(scan_comma(scanner, &first) && scan_source(scanner, in, source)))
            return false;
    }
    if (!(info->uses & ISA_USES_TARGET))
        return true;
    return scan_comma(scanner, &first) &&
           (scan_name(scanner, label) || scan_expected(scanner, "a label"));
}
