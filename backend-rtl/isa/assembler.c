/* assembler.c: lines, labels and directives. One pass reads the text; branches are patched after.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/assembly.h"
#include "backend-rtl/isa/fields.h"
#include "backend-rtl/isa/program.h"
#include "backend-rtl/isa/syntax.h"
#include "heddle/config.h"

#define MAX_TEXT_BYTES (64 << 20)

/* A label's definition, or a branch to it. */
struct mention {
    struct span name;
    uint32_t index, line;
};

/* A growing array. */
struct list {
    FILE *stream;
    char *bytes;
    size_t size;
};

enum { CODE, ORIGINS, CONSTANT_DATA, INTERFACE, FILES, LABELS, BRANCHES, LIST_COUNT };

struct assembler {
    struct scanner scanner;
    struct isa_error *error;
    struct heddle_program shape; /* of its arrays, only `slots` is set */
    struct heddle_slot slots[ISA_BINDING_SLOTS];
    struct list lists[LIST_COUNT];
    uint32_t directives_seen, last_instruction_line;
    const char *line_end; /* past any comment */
    bool falls_through;
};

static bool append(struct assembler *as, int list, const void *item, size_t size)
{
    return fwrite(item, size, 1, as->lists[list].stream) || isa_fail(as->error, "out of memory");
}

static bool mention(struct assembler *as, int list, struct span name)
{
    struct mention item = { name, as->shape.instruction_count, as->error->line };
    return append(as, list, &item, sizeof item);
}

static bool declare_slot(struct assembler *as, struct heddle_slot slot)
{
    if (syntax_find_slot(&as->shape, (struct span){ slot.name, (int)strlen(slot.name) }) >= 0)
        return isa_fail(as->error, "'%s' is declared twice", slot.name);
    if (as->shape.slot_count == ISA_BINDING_SLOTS)
        return isa_fail(as->error, "a program can have at most %d buffers", ISA_BINDING_SLOTS);
    as->slots[as->shape.slot_count++] = slot;
    return true;
}

static bool read_binding(struct assembler *as, enum heddle_slot_kind kind)
{
    struct scanner *scanner = &as->scanner;
    struct heddle_slot slot = { .kind = kind, .array_size = 1 };
    struct span name;
    if (!scan_name(scanner, &name))
        return scan_expected(scanner, "the buffer's name");
    if ((size_t)name.length >= sizeof slot.name)
        return isa_fail(as->error, "a name can have at most %zu characters", sizeof slot.name - 1);
    memcpy(slot.name, name.start, name.length);
    if (!syntax_is_buffer_name(slot.name))
        return isa_fail(as->error, "the name '%s' is reserved", slot.name);
    if (kind == HEDDLE_SLOT_DEVICE_MEMORY)
        return declare_slot(as, slot);
    if (scan_accept(scanner, '[')) {
        slot.array_size = 0;
        if ((scan_at_number(scanner) && !scan_unsigned(scanner, &slot.array_size)) ||
            !scan_expect(scanner, ']'))
            return false;
    }
    return scan_expect(scanner, ',') && scan_unsigned(scanner, &slot.set) &&
           scan_expect(scanner, ',') && scan_unsigned(scanner, &slot.binding) &&
           declare_slot(as, slot);
}

static bool read_push_constants(struct assembler *as)
{
    return scan_unsigned(&as->scanner, &as->shape.push_constant_bytes) &&
           declare_slot(as, (struct heddle_slot){ HEDDLE_SLOT_PUSH_CONSTANTS, .array_size = 1,
                                                  .name = SYNTAX_PUSH_SLOT });
}

static bool read_constants(struct assembler *as)
{
    bool declared = as->shape.constant_data_bytes;
    do {
        uint32_t word;
        if (!scan_constant(&as->scanner, false, &word) ||
            !append(as, CONSTANT_DATA, &word, sizeof word))
            return false;
        as->shape.constant_data_bytes += sizeof word;
    } while (scan_accept(&as->scanner, ','));
    return declared ||
           declare_slot(as, (struct heddle_slot){ HEDDLE_SLOT_CONSTANT_DATA, .array_size = 1,
                                                  .name = SYNTAX_CONSTANT_SLOT });
}

static bool read_workgroup_size(struct assembler *as)
{
    uint32_t *size = as->shape.workgroup_size;
    uint64_t invocations = 1;
    for (int axis = 0; axis < 3 && (!axis || scan_accept(&as->scanner, ',')); axis++) {
        if (!scan_unsigned(&as->scanner, &size[axis]))
            return false;
        invocations *= size[axis];
        if (!invocations || invocations > ISA_MAX_INVOCATIONS)
            return isa_fail(as->error, "a workgroup must have from 1 to %d invocations",
                            ISA_MAX_INVOCATIONS);
    }
    return true;
}

static bool read_register_count(struct assembler *as, uint32_t *count, uint32_t limit)
{
    uint32_t reserved;
    if (!scan_unsigned(&as->scanner, &reserved))
        return false;
    *count = reserved > *count ? reserved : *count;
    return reserved <= limit || isa_fail(as->error, "a warp can have at most %u of these", limit);
}

static bool read_vector_registers(struct assembler *as)
{
    return read_register_count(as, &as->shape.vector_registers, ISA_VECTOR_REGISTERS);
}

static bool read_scalar_registers(struct assembler *as)
{
    return read_register_count(as, &as->shape.scalar_registers, ISA_SCALAR_REGISTERS);
}

static bool read_subgroup_size(struct assembler *as)
{
    uint32_t *size = &as->shape.subgroup_size;
    return scan_unsigned(&as->scanner, size) &&
           (isa_is_subgroup_size(*size) ||
            isa_fail(as->error, "the subgroup size must be 8, 16 or 32"));
}

static bool read_shared(struct assembler *as)
{
    return scan_unsigned(&as->scanner, &as->shape.shared_bytes);
}

static bool read_scratch(struct assembler *as)
{
    return scan_unsigned(&as->scanner, &as->shape.scratch_bytes);
}

static bool read_spilled_values(struct assembler *as)
{
    return scan_unsigned(&as->scanner, &as->shape.spilled_values);
}

static bool read_rest_of_line(struct assembler *as, int list)
{
    struct scanner *scanner = &as->scanner;
    if (scan_at_end(scanner))
        return list == INTERFACE || append(as, list, "\n", 1);
    const char *start = scanner->next, *end = scanner->end;
    while (end[-1] == ' ' || end[-1] == '\t')
        end--;
    scanner->next = end;
    return append(as, list, start, end - start) && append(as, list, "\n", 1);
}

static bool read_interface(struct assembler *as)
{
    return read_rest_of_line(as, INTERFACE);
}

/* A file's name may hold what would start a comment. */
static bool read_file_name(struct assembler *as)
{
    as->scanner.end = as->line_end;
    return read_rest_of_line(as, FILES);
}

static const struct {
    const char *name;
    bool (*read)(struct assembler *as);
    bool repeats;
} directives[] = {
    { "workgroup_size", read_workgroup_size },
    { "subgroup_size", read_subgroup_size },
    { "push_constants", read_push_constants },
    { "constants", read_constants, true },
    { "shared", read_shared },
    { "scratch", read_scratch },
    { "vector_registers", read_vector_registers },
    { "scalar_registers", read_scalar_registers },
    { "spilled_values", read_spilled_values },
    { "interface", read_interface, true },
    { "file", read_file_name, true },
};

static bool read_directive(struct assembler *as)
{
    struct span name;
    if (!scan_name(&as->scanner, &name))
        return scan_expected(&as->scanner, "a directive");
    for (size_t kind = 0; kind < sizeof syntax_bindings / sizeof *syntax_bindings; kind++) {
        if (syntax_bindings[kind] && span_is(name, syntax_bindings[kind]))
            return read_binding(as, kind);
    }
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++) {
        if (!span_is(name, directives[i].name))
            continue;
        if (as->directives_seen >> i & 1 && !directives[i].repeats)
            return isa_fail(as->error, ".%s is given twice", directives[i].name);
        as->directives_seen |= 1U << i;
        return directives[i].read(as);
    }
    return isa_fail(as->error, "unknown directive .%.*s", name.length, name.start);
}

/* Only b can hold all 32 bits, and v_mov reads a. */
static void widen_move(struct isa_instruction *in)
{
    if (in->opcode == ISA_OP_V_MOV && in->a == ISA_IMM && !isa_is_short_immediate(in->imm)) {
        in->opcode = ISA_OP_V_OR;
        in->a = ISA_ZERO;
        in->b = ISA_IMM;
    }
}

/* [nonuniform] [@[FILE:]LINE] */
static bool read_origin(struct assembler *as, const struct isa_instruction *in, uint32_t *origin)
{
    struct scanner *scanner = &as->scanner, ahead = *scanner;
    struct span word;
    uint32_t file = 0, line = 0;
    if (isa_info[in->opcode].uses & ISA_USES_SLOT && scan_name(&ahead, &word) &&
        span_is(word, SYNTAX_NON_UNIFORM)) {
        *scanner = ahead;
        *origin = HEDDLE_ORIGIN_NON_UNIFORM;
    }
    if (!scan_accept(scanner, '@'))
        return true;
    if (!scan_unsigned(scanner, &line))
        return false;
    if (scan_accept(scanner, ':')) {
        file = line;
        if (!scan_unsigned(scanner, &line))
            return false;
    }
    if (file > HEDDLE_ORIGIN_FILE(UINT32_MAX) || line > HEDDLE_ORIGIN_LINE(UINT32_MAX))
        return isa_fail(as->error, "a file's number can be at most %u, and a line's %u",
                        HEDDLE_ORIGIN_FILE(UINT32_MAX), HEDDLE_ORIGIN_LINE(UINT32_MAX));
    *origin |= HEDDLE_ORIGIN(file, line);
    return true;
}

static bool read_instruction(struct assembler *as, struct span name)
{
    struct isa_instruction in = { 0 };
    struct span label = { 0 };
    uint32_t origin = 0;

    while (in.opcode < ISA_OP_COUNT && !span_is(name, isa_info[in.opcode].name))
        in.opcode++;
    if (in.opcode == ISA_OP_COUNT)
        return isa_fail(as->error, "unknown instruction '%.*s'", name.length, name.start);
    if (as->shape.instruction_count == ISA_MAX_INSTRUCTIONS)
        return isa_fail(as->error, "a program can have at most %d instructions",
                        ISA_MAX_INSTRUCTIONS);
    if (!scan_operands(&as->scanner, &as->shape, &in, &label) || !read_origin(as, &in, &origin) ||
        (label.start && !mention(as, BRANCHES, label)))
        return false;
    widen_move(&in);
    const char *complaint = isa_check(&in);
    if (complaint)
        return isa_fail(as->error, "%.*s: %s", name.length, name.start, complaint);
    complaint = isa_check_planes(&as->shape, &in);
    if (complaint)
        return isa_fail(as->error, "%.*s %s", name.length, name.start, complaint);

    uint64_t word = isa_encode(&in);
    isa_count_registers(&in, &as->shape.vector_registers, &as->shape.scalar_registers);
    as->shape.instruction_count++;
    as->last_instruction_line = as->error->line;
    as->falls_through = opcode_falls_through(in.opcode);
    return append(as, CODE, &word, sizeof word) && append(as, ORIGINS, &origin, sizeof origin);
}

static bool read_statement(struct assembler *as)
{
    struct scanner *scanner = &as->scanner;
    struct span name;
    while (scan_name(scanner, &name)) {
        if (!scan_accept(scanner, ':'))
            return read_instruction(as, name);
        if (!mention(as, LABELS, name))
            return false;
    }
    if (scan_accept(scanner, '.'))
        return read_directive(as);
    return scan_at_end(scanner) || scan_expected(scanner, "an instruction, a label or a directive");
}

static bool starts_comment(const char *text, const char *end)
{
    return *text == ';' || *text == '#' || (*text == '/' && text + 1 < end && text[1] == '/');
}

static bool read_lines(struct assembler *as, const char *text, size_t size)
{
    if (size > MAX_TEXT_BYTES)
        return isa_fail(as->error, "assembly text can have at most %d MiB", MAX_TEXT_BYTES >> 20);
    if (size && memchr(text, 0, size))
        return isa_fail(as->error, "this is not UTF-8 text");
    const char *end = text + size;
    if (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
        text += 3;

    while (text < end) {
        as->error->line++;
        as->scanner = (struct scanner){ text, NULL, as->error };
        for (; text < end && *text != '\n' && *text != '\r'; text++) {
            if (!as->scanner.end && starts_comment(text, end))
                as->scanner.end = text;
        }
        as->line_end = text;
        if (!as->scanner.end)
            as->scanner.end = text;
        text += text < end && *text == '\r';
        text += text < end && *text == '\n';
        if (!read_statement(as))
            return false;
        if (!scan_at_end(&as->scanner))
            return scan_expected(&as->scanner, "the end of the line");
    }

    as->error->line = as->last_instruction_line;
    if (!as->shape.instruction_count)
        return isa_fail(as->error, "there are no instructions");
    return !as->falls_through ||
           isa_fail(as->error, "the last instruction must be end, jump or return");
}

static int compare_names(const void *left, const void *right)
{
    struct span a = ((const struct mention *)left)->name, b = ((const struct mention *)right)->name;
    return a.length == b.length ? memcmp(a.start, b.start, a.length) : a.length - b.length;
}

static bool fail_at(struct assembler *as, const struct mention *label, const char *complaint)
{
    as->error->line = label->line;
    return isa_fail(as->error, "label '%.*s' %s", label->name.length, label->name.start, complaint);
}

static bool patch_branches(struct assembler *as)
{
    struct mention *labels = (struct mention *)as->lists[LABELS].bytes;
    const struct mention *branches = (const struct mention *)as->lists[BRANCHES].bytes;
    size_t label_count = as->lists[LABELS].size / sizeof *labels;
    uint64_t *code = (uint64_t *)as->lists[CODE].bytes;

    qsort(labels, label_count, sizeof *labels, compare_names);
    for (size_t i = 1; i < label_count; i++) {
        if (!compare_names(&labels[i - 1], &labels[i]))
            return fail_at(as, &labels[i - (labels[i].line < labels[i - 1].line)],
                           "is defined twice");
    }
    for (size_t i = 0; i < as->lists[BRANCHES].size / sizeof *branches; i++) {
        const struct mention *label =
            bsearch(&branches[i], labels, label_count, sizeof *labels, compare_names);
        if (!label)
            return fail_at(as, &branches[i], "is not defined");
        if (label->index == as->shape.instruction_count)
            return fail_at(as, label, "has no instruction after it");
        code[branches[i].index] |= FIELD(TARGET, label->index);
    }
    return true;
}

/* Names that the syntax made up are not the buffers' own. */
static void drop_made_up_names(struct heddle_program *program)
{
    for (uint32_t i = 0; i < program->slot_count; i++) {
        struct heddle_slot *slot = &program->slots[i];
        if (!syntax_is_own_name(slot->name))
            memset(slot->name, 0, sizeof slot->name);
    }
}

static struct heddle_program *make_program(struct assembler *as)
{
    struct heddle_program *shape = &as->shape;
    struct heddle_program *program = isa_program_with_texts(
        shape->instruction_count, shape->slot_count, shape->constant_data_bytes,
        (struct isa_texts){ as->lists[INTERFACE].bytes, as->lists[FILES].bytes,
                            as->lists[INTERFACE].size, as->lists[FILES].size });
    if (!program || !isa_link((uint64_t *)as->lists[CODE].bytes, shape->instruction_count)) {
        isa_fail(as->error, "out of memory");
        free(program);
        return NULL;
    }
    shape->code = memcpy(program->code, as->lists[CODE].bytes, as->lists[CODE].size);
    shape->origins = memcpy(program->origins, as->lists[ORIGINS].bytes, as->lists[ORIGINS].size);
    shape->slots = memcpy(program->slots, as->slots, shape->slot_count * sizeof *as->slots);
    shape->constant_data =
        memcpy(program->constant_data, as->lists[CONSTANT_DATA].bytes, shape->constant_data_bytes);
    shape->interface = program->interface;
    shape->files = program->files;
    *program = *shape;
    drop_made_up_names(program);
    return program;
}

struct heddle_program *isa_assemble(const char *text, size_t size, struct isa_error *error)
{
    struct assembler as = { .error = error,
                            .shape = { ISA_HASH, { 1, 1, 1 }, HEDDLE_MAX_SUBGROUP_SIZE } };
    as.shape.slots = as.slots;
    error->line = 0;

    bool good = true;
    for (struct list *list = as.lists; good && list < as.lists + LIST_COUNT; list++) {
        list->stream = open_memstream(&list->bytes, &list->size);
        good = list->stream || isa_fail(error, "out of memory");
    }
    good = good && read_lines(&as, text, size);
    for (struct list *list = as.lists; list < as.lists + LIST_COUNT; list++) {
        if (list->stream && (fclose(list->stream) || !list->bytes) && good)
            good = isa_fail(error, "out of memory");
    }
    struct heddle_program *program = good && patch_branches(&as) ? make_program(&as) : NULL;
    for (int i = 0; i < LIST_COUNT; i++)
        free(as.lists[i].bytes);
    return program;
}
