/* disassembler.c: prints programs in the assembler's syntax. */
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/assembly.h"
#include "backend-rtl/isa/syntax.h"
#include "heddle/config.h"
#include "ir/arith.h"

#define LABEL "L%u"
#define CONSTANTS_PER_LINE 8

struct line {
    char *text; /* of ISA_INSTRUCTION_TEXT_BYTES */
    int operand_count;
};

__attribute__((format(printf, 2, 3))) static void put(struct line *line, const char *format, ...)
{
    size_t used = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + used, ISA_INSTRUCTION_TEXT_BYTES - used, format, arguments);
    va_end(arguments);
}

static void start_operand(struct line *line)
{
    put(line, line->operand_count++ ? ", " : " ");
}

/* The shortest text, of at most `max_digits`, that reads back as the same float. */
static bool put_float(struct line *line, uint32_t bits, int max_digits)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!locale)
        return false;
    locale_t previous = uselocale(locale);
    char text[32];
    bool exact = false;
    for (int digits = 6; digits <= max_digits && !exact; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, arith_as_float(bits));
        exact = arith_as_bits(strtof(text, NULL)) == bits;
    }
    uselocale(previous);
    freelocale(locale);
    if (exact)
        put(line, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
    return exact;
}

static void put_constant(struct line *line, const struct isa_instruction *in)
{
    int32_t integer = (int32_t)in->imm;
    uint32_t magnitude = arith_fabs(in->imm);
    bool reads_floats = syntax_reads_floats(in->opcode);
    /* A move has no type, so a value that looks like a plain float is shown as one. */
    bool moves = in->opcode == ISA_OP_V_MOV || in->opcode == ISA_OP_V_SEL ||
                 in->opcode == ISA_OP_S_MOV || (in->opcode == ISA_OP_V_OR && in->a == ISA_ZERO);
    bool plain_float = magnitude > arith_as_bits(1e-4F) && magnitude < arith_as_bits(1e6F);

    if (reads_floats ? (!magnitude || magnitude >= ARITH_MIN_NORMAL) && put_float(line, in->imm, 9)
                     : moves && plain_float && put_float(line, in->imm, 6))
        return;
    if (!reads_floats && integer > -100000 && integer < 100000)
        put(line, "%d", integer);
    else
        put(line, "0x%x", in->imm);
}

static void put_operand(struct line *line, const struct isa_instruction *in, unsigned operand)
{
    if (operand == ISA_IMM)
        put_constant(line, in);
    else if (isa_is_vector(operand))
        put(line, "v%u", operand - ISA_V0);
    else if (isa_is_scalar(operand))
        put(line, "s%u", operand - ISA_S0);
    else
        put(line, operand == ISA_EXEC ? "exec" : operand == ISA_LANE ? "lane" : "zero");
}

static void put_source(struct line *line, const struct isa_instruction *in, unsigned source)
{
    bool negated = in->neg >> source & 1, absolute = in->abs >> source & 1;
    bool bracketed = negated && !absolute && in->sources[source] == ISA_IMM;
    start_operand(line);
    put(line, "%s%s", negated ? "-" : "", absolute ? "|" : bracketed ? "(" : "");
    put_operand(line, in, in->sources[source]);
    put(line, "%s", absolute ? "|" : bracketed ? ")" : "");
}

static void put_sum(struct line *line, const struct isa_instruction *in, unsigned second,
                    uint32_t number)
{
    bool has_register = in->a != ISA_ZERO || second != ISA_ZERO;
    if (has_register)
        put_operand(line, in, in->a);
    if (second != ISA_ZERO) {
        put(line, " + ");
        put_operand(line, in, second);
    }
    if (number || !has_register)
        put(line, "%s%u", has_register ? " + " : "", number);
}

/* A name from a shader may be one that the assembler would refuse, or take for another slot. */
static bool has_usable_name(const struct heddle_program *program, unsigned slot)
{
    const char *name = program->slots[slot].name;
    return syntax_is_own_name(name) &&
           syntax_find_slot(program, (struct span){ name, (int)strlen(name) }) == (int)slot;
}

static void put_slot(struct line *line, const struct heddle_program *program, unsigned slot)
{
    bool declared = program && slot < program->slot_count;
    if (slot == ISA_SLOT_QUADS)
        put(line, SYNTAX_QUADS_SLOT);
    else if (slot >= ISA_BINDING_SLOTS)
        put(line, slot == ISA_SLOT_SHARED ? "shared" : "scratch");
    else if (declared && program->slots[slot].kind == HEDDLE_SLOT_PUSH_CONSTANTS)
        put(line, SYNTAX_PUSH_SLOT);
    else if (declared && program->slots[slot].kind == HEDDLE_SLOT_CONSTANT_DATA)
        put(line, SYNTAX_CONSTANT_SLOT);
    else if (declared && has_usable_name(program, slot))
        put(line, "%s", program->slots[slot].name);
    else
        put(line, SYNTAX_UNNAMED_SLOT, slot);
}

static void put_index(struct line *line, const struct isa_instruction *in, unsigned operand)
{
    put(line, "[");
    put_operand(line, in, operand);
    put(line, "]");
}

static void put_letters(struct line *line, const char *letters, unsigned bits)
{
    put(line, ".");
    for (; bits; bits &= bits - 1)
        put(line, "%c", letters[__builtin_ctz(bits)]);
}

static void put_texture(struct line *line, const struct heddle_program *program,
                        const struct isa_instruction *in)
{
    put_letters(line, SYNTAX_CHANNELS, in->texture.channels);
    start_operand(line);
    put_slot(line, program, in->slot);
    if (in->b != ISA_ZERO || in->c != ISA_ZERO)
        put_index(line, in, in->b);
    if (in->c != ISA_ZERO)
        put_index(line, in, in->c);
    put_source(line, in, 0);
    put_letters(line, SYNTAX_ROLES, in->texture.roles << 1 | 1);
    if (in->texture.shape != ISA_SHAPE_FLAT)
        put(line, ", %s", syntax_shapes[in->texture.shape]);
    if (in->opcode == ISA_OP_GATHER)
        put(line, ", %s", syntax_components[in->texture.component]);
}

static void put_access(struct line *line, const struct heddle_program *program,
                       const struct isa_instruction *in)
{
    unsigned form = isa_info[in->opcode].form;
    start_operand(line);
    put_slot(line, program, in->slot);
    if (in->b != ISA_ZERO)
        put_index(line, in, in->b);
    if (form != ISA_FORM_SIZE) {
        put(line, "[");
        put_sum(line, in, form == ISA_FORM_ATOMIC ? ISA_ZERO : in->c, in->offset);
        put(line, "]");
    } else if (in->offset != ISA_BUFFER_SIZE_OFFSET) {
        put(line, ", %zu", in->offset / sizeof(uint32_t));
    }
    if (form == ISA_FORM_ATOMIC)
        put_source(line, in, 2);
}

void isa_format_instruction(uint64_t word, const struct heddle_program *program,
                            char text[ISA_INSTRUCTION_TEXT_BYTES])
{
    struct line line = { text };
    struct isa_instruction in;
    *text = 0;
    if (!isa_decode(word, &in)) {
        put(&line, "illegal 0x%016llx", (unsigned long long)word);
        return;
    }

    const struct isa_info *info = &isa_info[in.opcode];
    put(&line, "%s", info->name);
    if (info->uses & ISA_USES_DST) {
        start_operand(&line);
        put_operand(&line, &in, in.dst);
    }
    if (info->form == ISA_FORM_TEXTURE) {
        put_texture(&line, program, &in);
    } else if (info->form == ISA_FORM_BINDING) {
        start_operand(&line);
        put_slot(&line, program, in.slot);
    } else if (info->uses & ISA_USES_SLOT) {
        put_access(&line, program, &in);
    } else if (info->form == ISA_FORM_SHUFFLE) {
        put_source(&line, &in, 2);
        start_operand(&line);
        put_sum(&line, &in, ISA_ZERO, in.imm);
    } else if (info->form == ISA_FORM_GET) {
        put(&line, ", %s", isa_system_value_names[in.imm]);
    } else {
        for (unsigned source = 0; source < 3; source++) {
            if (info->uses >> source & 1)
                put_source(&line, &in, source);
        }
    }
    if (info->uses & ISA_USES_TARGET) {
        start_operand(&line);
        put(&line, LABEL, in.target);
    }
}

static void print_constants(FILE *out, const struct heddle_program *program)
{
    uint32_t count = program->constant_data_bytes / sizeof(uint32_t);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, program->constant_data + i * sizeof word, sizeof word);
        fprintf(out, "%s 0x%08x%s", i % CONSTANTS_PER_LINE ? "," : ".constants", word,
                (i + 1) % CONSTANTS_PER_LINE && i + 1 < count ? "" : "\n");
    }
}

static void print_slot(FILE *out, const struct heddle_program *program, unsigned index)
{
    const struct heddle_slot *slot = &program->slots[index];
    if (slot->kind == HEDDLE_SLOT_PUSH_CONSTANTS) {
        fprintf(out, ".push_constants %u\n", program->push_constant_bytes);
    } else if (slot->kind == HEDDLE_SLOT_CONSTANT_DATA) {
        print_constants(out, program);
    } else {
        char name[ISA_INSTRUCTION_TEXT_BYTES] = "";
        struct line line = { name };
        put_slot(&line, program, index);
        if (slot->kind == HEDDLE_SLOT_DEVICE_MEMORY) {
            fprintf(out, ".%s %s\n", syntax_bindings[slot->kind], name);
            return;
        }
        if (slot->array_size != 1)
            put(&line, slot->array_size ? "[%u]" : "[]", slot->array_size);
        fprintf(out, ".%s %s, %u, %u\n", syntax_bindings[slot->kind], name, slot->set,
                slot->binding);
    }
}

static void print_unless_zero(FILE *out, const char *directive, uint32_t value)
{
    if (value)
        fprintf(out, ".%s %u\n", directive, value);
}

static void print_directives(FILE *out, const struct heddle_program *program)
{
    const uint32_t *size = program->workgroup_size;
    fprintf(out, ".workgroup_size %u, %u, %u\n", size[0], size[1], size[2]);
    if (program->subgroup_size != HEDDLE_MAX_SUBGROUP_SIZE)
        fprintf(out, ".subgroup_size %u\n", program->subgroup_size);
    print_unless_zero(out, "vector_registers", program->vector_registers);
    print_unless_zero(out, "scalar_registers", program->scalar_registers);
    print_unless_zero(out, "shared", program->shared_bytes);
    print_unless_zero(out, "scratch", program->scratch_bytes);
    print_unless_zero(out, "spilled_values", program->spilled_values);
    for (uint32_t i = 0; i < program->slot_count; i++)
        print_slot(out, program, i);
    for (const char *text = program->interface; text && *text; text += strspn(text, "\r\n")) {
        int length = (int)strcspn(text, "\r\n");
        fprintf(out, ".interface %.*s\n", length, text);
        text += length;
    }
    for (const char *text = program->files; text && *text; text += *text == '\n') {
        fprintf(out, ".file %.*s\n", (int)strcspn(text, "\r\n"), text);
        text += strcspn(text, "\n");
    }
    fputc('\n', out);
}

static void print_code(FILE *out, const struct heddle_program *program, bool *is_target)
{
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        struct isa_instruction in;
        if (isa_decode(program->code[i], &in) && isa_info[in.opcode].uses & ISA_USES_TARGET &&
            in.target < program->instruction_count)
            is_target[in.target] = true;
    }
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        char text[ISA_INSTRUCTION_TEXT_BYTES];
        isa_format_instruction(program->code[i], program, text);
        if (is_target[i])
            fprintf(out, LABEL ":\n", i);
        uint32_t origin = program->origins[i];
        if (origin & HEDDLE_ORIGIN_NON_UNIFORM)
            put(&(struct line){ text }, " " SYNTAX_NON_UNIFORM);
        if (HEDDLE_ORIGIN_FILE(origin))
            fprintf(out, "    %-43s @%u:%u\n", text, HEDDLE_ORIGIN_FILE(origin),
                    HEDDLE_ORIGIN_LINE(origin));
        else if (HEDDLE_ORIGIN_LINE(origin))
            fprintf(out, "    %-43s @%u\n", text, HEDDLE_ORIGIN_LINE(origin));
        else
            fprintf(out, "    %s\n", text);
    }
}

char *isa_disassemble(const struct heddle_program *program)
{
    char *text = NULL;
    size_t size;
    bool *is_target = calloc(program->instruction_count, sizeof *is_target);
    FILE *out = is_target ? open_memstream(&text, &size) : NULL;
    if (out) {
        print_directives(out, program);
        print_code(out, program, is_target);
        if (ferror(out) | fclose(out)) {
            free(text);
            text = NULL;
        }
    }
    free(is_target);
    return text;
}
