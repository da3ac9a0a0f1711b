/* scanner.c: names, numbers and registers in a line of assembly. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/program.h"
#include "backend-rtl/isa/syntax.h"
#include "ir/arith.h"

#define MAX_NUMBER_LENGTH 63

const char *const syntax_shapes[ISA_SHAPE_COUNT] = { "flat", "volume", "cube" };
const char *const syntax_components[4] = { "red", "green", "blue", "alpha" };
const char *const syntax_bindings[HEDDLE_SLOT_DEVICE_MEMORY + 1] = {
    [HEDDLE_SLOT_STORAGE_BUFFER] = "storage",
    [HEDDLE_SLOT_UNIFORM_BUFFER] = "uniform",
    [HEDDLE_SLOT_STORAGE_IMAGE] = "storage_image",
    [HEDDLE_SLOT_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    [HEDDLE_SLOT_SAMPLED_IMAGE] = "sampled_image",
    [HEDDLE_SLOT_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    [HEDDLE_SLOT_SAMPLER] = "sampler",
    [HEDDLE_SLOT_DEVICE_MEMORY] = "device_memory",
};

/* Not <ctype.h>, whose answers depend on the application's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
    return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

bool span_is(struct span span, const char *text)
{
    return !strncmp(text, span.start, span.length) && strlen(text) == (size_t)span.length;
}

bool syntax_is_buffer_name(const char *name)
{
    struct scanner scanner = { name, name + strlen(name) };
    struct span span;
    return scan_name(&scanner, &span) && span_is(span, name) && !span_is(span, "shared") &&
           !span_is(span, "scratch") && !span_is(span, SYNTAX_PUSH_SLOT) &&
           !span_is(span, SYNTAX_CONSTANT_SLOT) && !span_is(span, SYNTAX_QUADS_SLOT);
}

bool syntax_is_own_name(const char *name)
{
    size_t digits = strncmp(name, "slot", 4) ? 0 : strspn(name + 4, "0123456789");
    return syntax_is_buffer_name(name) && (!digits || name[4 + digits]);
}

bool syntax_reads_floats(unsigned opcode)
{
    return isa_info[opcode].modifiers && opcode != ISA_OP_V_MOV && opcode != ISA_OP_V_SEL;
}

bool scan_at_end(struct scanner *scanner)
{
    while (scanner->next < scanner->end && (*scanner->next == ' ' || *scanner->next == '\t'))
        scanner->next++;
    return scanner->next == scanner->end;
}

bool scan_accept(struct scanner *scanner, char mark)
{
    if (scan_at_end(scanner) || *scanner->next != mark)
        return false;
    scanner->next++;
    return true;
}

bool scan_name(struct scanner *scanner, struct span *name)
{
    if (scan_at_end(scanner) || is_digit(*scanner->next))
        return false;
    name->start = scanner->next;
    while (scanner->next < scanner->end && is_name_character(*scanner->next))
        scanner->next++;
    name->length = (int)(scanner->next - name->start);
    return name->length;
}

bool scan_at_number(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    struct span name;
    scan_accept(&ahead, '-');
    if (scan_name(&ahead, &name))
        return span_is(name, "inf") || span_is(name, "nan");
    return !scan_at_end(&ahead) && (is_digit(*ahead.next) || *ahead.next == '.');
}

bool scan_expected(struct scanner *scanner, const char *what)
{
    if (scan_at_end(scanner))
        return isa_fail(scanner->error, "expected %s, found the end of the line", what);
    const char *found = scanner->next;
    if (*found < ' ' || *found > '~')
        return isa_fail(scanner->error, "expected %s, found byte 0x%02x", what, *found & 0xff);
    int length = 1;
    while (found + length < scanner->end && length < 40 && is_name_character(found[length]))
        length++;
    return isa_fail(scanner->error, "expected %s, found '%.*s'", what, length, found);
}

bool scan_expect(struct scanner *scanner, char mark)
{
    return scan_accept(scanner, mark) || scan_expected(scanner, (char[]){ '\'', mark, '\'', 0 });
}

static bool is_hexadecimal(const char *number)
{
    return !strncasecmp(number + (*number == '-'), "0x", 2);
}

static bool copy_number(struct scanner *scanner, char text[MAX_NUMBER_LENGTH + 1])
{
    memset(text, 0, MAX_NUMBER_LENGTH + 1);
    if (scan_at_end(scanner) || !scan_at_number(scanner))
        return scan_expected(scanner, "a number");
    for (int length = 0; scanner->next < scanner->end; length++) {
        char c = *scanner->next;
        bool sign_fits = !length || ((text[length - 1] | ' ') == 'e' && !is_hexadecimal(text));
        if (!is_name_character(c) && c != '.' && !(sign_fits && (c == '-' || c == '+')))
            break;
        if (length == MAX_NUMBER_LENGTH)
            return isa_fail(scanner->error, "the number is too long");
        text[length] = *scanner->next++;
    }
    return true;
}

static bool parse_integer(struct scanner *scanner, const char *text, int64_t minimum,
                          uint32_t *bits)
{
    char *end;
    int64_t value = strtoll(text, &end, is_hexadecimal(text) ? 16 : 10);
    *bits = (uint32_t)value;
    if (*end)
        return isa_fail(scanner->error, "'%s' is not an integer", text);
    if (value < 0 && !minimum)
        return isa_fail(scanner->error, "this number cannot be negative");
    return (value >= minimum && value <= UINT32_MAX) ||
           isa_fail(scanner->error, "%s does not fit in 32 bits", text);
}

static bool parse_float(struct scanner *scanner, const char *text, uint32_t *bits)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!locale)
        return isa_fail(scanner->error, "out of memory");
    char *end;
    errno = 0;
    float value = strtof_l(text, &end, locale);
    bool overflows = errno == ERANGE && isinf(value);
    freelocale(locale);
    *bits = arith_as_bits(value);
    if (*end)
        return isa_fail(scanner->error, "'%s' is not a number", text);
    return !overflows || isa_fail(scanner->error, "%s is too large for a float", text);
}

bool scan_unsigned(struct scanner *scanner, uint32_t *value)
{
    char text[MAX_NUMBER_LENGTH + 1];
    return copy_number(scanner, text) && parse_integer(scanner, text, 0, value);
}

bool scan_constant(struct scanner *scanner, bool decimals_are_floats, uint32_t *bits)
{
    char text[MAX_NUMBER_LENGTH + 1];
    if (!copy_number(scanner, text))
        return false;
    if (!is_hexadecimal(text) && (decimals_are_floats || strpbrk(text, ".eEn")))
        return parse_float(scanner, text, bits);
    return parse_integer(scanner, text, INT32_MIN, bits);
}

/* The number after the name's first letter, or -1. */
static int register_number(struct span name)
{
    int number = name.length > 1 && name.length < 8 ? 0 : -1;
    for (int i = 1; number >= 0 && i < name.length; i++)
        number = is_digit(name.start[i]) ? number * 10 + name.start[i] - '0' : -1;
    return number;
}

bool scan_register(struct scanner *scanner, uint8_t *operand)
{
    struct scanner before = *scanner;
    struct span name;
    if (!scan_name(scanner, &name))
        return scan_expected(scanner, "a register");

    char file = *name.start;
    int number = register_number(name);
    int count = file == 'v' ? ISA_VECTOR_REGISTERS : ISA_SCALAR_REGISTERS;
    if (span_is(name, "exec"))
        *operand = ISA_EXEC;
    else if (span_is(name, "lane"))
        *operand = ISA_LANE;
    else if (span_is(name, "zero"))
        *operand = ISA_ZERO;
    else if (number < 0 || (file != 'v' && file != 's'))
        return scan_expected(&before, "a register");
    else if (number >= count)
        return isa_fail(scanner->error, "there is no %c%d: the last is %c%d", file, number, file,
                        count - 1);
    else
        *operand = (file == 'v' ? ISA_V0 : ISA_S0) + number;
    return true;
}
