#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "ir/arith.h"
#include "ir/syntax.h"
#include "ir/text.h"

enum { MAX_INDENT = 40 };

struct printer {
    const struct ir_shader *shader;
    struct text text;
    const char **names; /* by index; a function goes by its sentinel's */
};

#define PUT(...) text_append(&p->text, __VA_ARGS__)

static char *as_word(struct arena *arena, const char *name)
{
    char *word = arena_printf(arena, "%s", name && *name ? name : "unnamed");
    for (char *c = word; *c; c++)
        if (!isascii(*c) || (!isalnum(*c) && *c != '.'))
            *c = '_';
    return word;
}

struct symbol {
    const char *name;
    uint32_t order, index;
};

static int compare_symbols(const void *first, const void *second)
{
    const struct symbol *a = first, *b = second;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : (a->order > b->order) - (a->order < b->order);
}

/* Repeats of a name get #1, #2 and so on. */
static void name_symbols(struct printer *p)
{
    struct arena *arena = p->text.arena;
    VEC(struct symbol) symbols = { 0 };
    vec_for_each (func, &p->shader->funcs)
        vec_push(
            arena, &symbols,
            (struct symbol){ as_word(arena, (*func)->name), symbols.count, (*func)->end->index });
    vec_for_each (var, &p->shader->vars)
        vec_push(
            arena, &symbols,
            (struct symbol){ as_word(arena, (*var)->name), symbols.count, (*var)->deref->index });
    if (symbols.count)
        qsort(symbols.items, symbols.count, sizeof *symbols.items, compare_symbols);

    uint32_t repeats = 0;
    vec_for_each (symbol, &symbols) {
        repeats =
            symbol > symbols.items && strcmp(symbol[-1].name, symbol->name) == 0 ? repeats + 1 : 0;
        p->names[symbol->index] = repeats ? arena_printf(arena, "@%s#%u", symbol->name, repeats)
                                          : arena_printf(arena, "@%s", symbol->name);
    }
}

static const char *name_of(const struct printer *p, const struct ir_instr *value)
{
    bool known = value && value->index < p->shader->value_count && p->names[value->index];
    return known ? p->names[value->index] : "%?";
}

static void print_flags(struct printer *p, uint32_t flags, const char *const *names)
{
    for (unsigned bit = 0; names[bit]; bit++)
        if (flags & 1u << bit)
            PUT(" %s", names[bit]);
}

static void print_fields(struct printer *p, const void *object, const struct ir_field *field)
{
    for (; field->name; field++) {
        const uint8_t *bytes = (const uint8_t *)object + field->offset;
        uint32_t value = field->size == 1 ? *bytes : *(const uint32_t *)bytes;
        if (value != field->fallback)
            PUT(" %s=%u", field->name, value);
    }
}

static void print_type(struct printer *p, const struct ir_type *type)
{
    PUT("%s", ir_type_kind_names[type->kind]);
    if (type->kind == IR_TYPE_BOOL || type->kind == IR_TYPE_SAMPLER)
        return;
    if (ir_type_is_scalar(type)) {
        PUT("%u", type->bits);
        return;
    }

    PUT("(");
    if (type->kind >= IR_TYPE_VECTOR && type->kind <= IR_TYPE_ARRAY)
        PUT("%u, ", type->length);
    if (type->element)
        print_type(p, type->element);
    if (type->stride)
        PUT(" stride=%u", type->stride);
    if (type->kind == IR_TYPE_IMAGE)
        print_fields(p, &type->image, ir_image_fields);
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->length; i++) {
        const struct ir_member *member = &type->members[i];
        PUT("%s%s: ", i ? ", " : "", as_word(p->text.arena, member->name));
        print_type(p, member->type);
        if (member->offset)
            PUT(" offset=%u", member->offset);
        print_flags(p, member->access, ir_flag_names);
    }
    PUT(")");
}

static void print_io(struct printer *p, const struct ir_io *io)
{
    print_fields(p, io, ir_io_fields);
    print_flags(p, io->flags, ir_io_flag_names);
}

static void print_var(struct printer *p, const struct ir_var *var)
{
    PUT("var %s %s ", name_of(p, var->deref), ir_mode_names[var->mode]);
    print_type(p, var->type);
    print_fields(p, var, ir_var_fields);
    print_flags(p, var->access, ir_flag_names);
    PUT("%s%s", var->inferred_access & IR_NON_WRITABLE ? " never_written" : "",
        var->inferred_access & IR_NON_READABLE ? " never_read" : "");
    print_io(p, &var->io);
    if (var->func && (var->initializer || var->zero_initialized))
        PUT(" in=%s", name_of(p, var->func->end));
    if (var->initializer) {
        PUT(" =");
        for (uint32_t i = 0; i < var->type->scalars; i++)
            PUT(" %" PRIu64, var->initializer[i]);
    }
    for (uint32_t i = 0; var->member_io && i < ir_type_without_arrays(var->type)->length; i++) {
        PUT("\n  member");
        print_io(p, &var->member_io[i]);
    }
    PUT("\n");
}

static void print_value(struct printer *p, const struct ir_instr *value, bool as_float)
{
    if (!value || (value->op != IR_OP_CONST && value->op != IR_OP_UNDEF)) {
        PUT("%s", name_of(p, value));
        return;
    }
    float number = arith_as_float(value->value);
    if (value->op == IR_OP_CONST && value->bits == 1) {
        PUT("%s", value->value ? "true" : "false");
        return;
    }
    if (value->op == IR_OP_UNDEF) {
        PUT("undef");
    } else if (as_float && value->bits == 32 && (isnormal(number) || !value->value)) {
        const char *digits = arena_printf(p->text.arena, "%g", number);
        if (strtof(digits, NULL) != number)
            digits = arena_printf(p->text.arena, "%.9g", number);
        /* The host program's locale may use a decimal comma. */
        if (strchr(digits, ','))
            PUT("0x%" PRIx64, value->value);
        else
            PUT("%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
    } else if (value->bits == 32 && (uint32_t)(value->value + 0x100000) < 0x200000) {
        PUT("%d", (int32_t)value->value);
    } else {
        PUT("0x%" PRIx64, value->value);
    }
    if (value->bits != 32)
        PUT(":%u", value->bits);
}

static void print_attributes(struct printer *p, const struct ir_instr *instr)
{
    if (ir_op_has_var(instr->op) && instr->var)
        PUT(" var=%s", name_of(p, instr->var->deref));
    if (instr->op == IR_OP_CALL && instr->callee)
        PUT(" callee=%s", name_of(p, instr->callee->end));
    else if (instr->components)
        PUT(" components=%u", instr->components);
    if (ir_op_states_type(instr->op))
        PUT(" mode=%s", ir_mode_names[instr->mode]);
    if ((ir_op_states_type(instr->op) || ir_is(instr, IR_IS_IMAGE)) && instr->type) {
        PUT(" type=");
        print_type(p, instr->type);
    }
    if (instr->imm)
        PUT(ir_is(instr, IR_IS_IMAGE) ? " imm=0x%x" : " imm=%u", instr->imm);
    if (ir_subop_names(instr->op))
        PUT(" op=%s", ir_subop_names(instr->op)[instr->subop]);
    else if (instr->subop)
        PUT(" op=%u", instr->subop);
    if (instr->bits != ir_default_bits(instr))
        PUT(" bits=%u", instr->bits);
    print_flags(p, instr->flags, ir_flag_names);
    if (instr->loc)
        PUT(" line=%u:%u", IR_LOC_FILE(instr->loc), IR_LOC_LINE(instr->loc));
}

static void print_instr(struct printer *p, const struct ir_instr *instr)
{
    if (instr->op == IR_OP_ELSE || instr->op == IR_OP_END_IF || instr->op == IR_OP_END_LOOP) {
        PUT(instr->op == IR_OP_ELSE ? "} else {" : "}");
        return;
    }
    if (instr->bits)
        PUT("%s = ", name_of(p, instr));
    PUT("%s", ir_op_info[instr->op].name);
    for (unsigned i = 0; i < instr->src_count; i++) {
        PUT(i ? ", " : " ");
        print_value(p, instr->src[i], ir_is(instr, IR_IS_FLOAT));
    }
    print_attributes(p, instr);
    if (instr->op == IR_OP_IF || instr->op == IR_OP_LOOP)
        PUT(" {");
}

static void print_func(struct printer *p, const struct ir_func *func, const struct ir_instr *marked,
                       const char *note)
{
    uint32_t count = 0;
    int depth = 1;
    ir_for_each_instr (instr, func)
        if (instr->bits && instr->index < p->shader->value_count)
            p->names[instr->index] = arena_printf(p->text.arena, "%%%u", count++);

    PUT("%s %s", func == p->shader->entry ? "entry" : "func", name_of(p, func->end));
    print_fields(p, func, ir_func_fields);
    PUT(" {\n");
    ir_for_each_instr (instr, func) {
        if (instr->op == IR_OP_ELSE && instr->next->op == IR_OP_END_IF)
            continue;
        depth -=
            instr->op == IR_OP_ELSE || instr->op == IR_OP_END_IF || instr->op == IR_OP_END_LOOP;
        PUT("%*s", 2 * (depth < MAX_INDENT ? depth : MAX_INDENT), "");
        depth += instr->op == IR_OP_ELSE || instr->op == IR_OP_IF || instr->op == IR_OP_LOOP;
        print_instr(p, instr);
        PUT("%s%s\n", instr == marked ? " ; <-- " : "", instr == marked ? note : "");
    }
    PUT("}\n");
}

static void print_header(struct printer *p)
{
    const struct ir_shader *shader = p->shader;
    PUT("shader %s", ir_stage_names[shader->stage]);
    print_fields(p, shader, ir_shader_fields);
    PUT("\n");
    vec_for_each (mode, &shader->execution_modes)
        PUT("execution_mode %u %u\n", mode->mode, mode->operand);
    vec_for_each (file, &shader->files) {
        const char *path = *file ? *file : "";
        PUT("file \"%.*s\"\n", (int)strcspn(path, "\"\n"), path);
    }
    if (memcmp(&shader->cull_output, &ir_io_unset, sizeof ir_io_unset) != 0) {
        PUT("cull_output");
        print_io(p, &shader->cull_output);
        PUT("\n");
    }
    for (int i = 0; i < IR_MAX_XFB_BUFFERS; i++)
        if (shader->xfb.buffers[i].used)
            PUT("xfb_buffer %d stride=%u stream=%u\n", i, shader->xfb.buffers[i].stride,
                shader->xfb.buffers[i].stream);
    vec_for_each (output, &shader->xfb.outputs) {
        PUT("xfb_output");
        print_fields(p, output, ir_xfb_output_fields);
        PUT("\n");
    }
    for (uint32_t i = 0; i < shader->constant_data.count; i++)
        PUT("%s 0x%x%s", i % 8 ? "" : "constant_data", shader->constant_data.items[i],
            i % 8 == 7 || i + 1 == shader->constant_data.count ? "\n" : "");
}

char *ir_print_marked(const struct ir_shader *shader, struct arena *arena,
                      const struct ir_instr *marked, const char *note)
{
    struct printer p = { shader,
                         { arena },
                         arena_new_zeroed(arena, const char *, shader->value_count) };
    name_symbols(&p);
    print_header(&p);
    vec_for_each (var, &shader->vars)
        print_var(&p, *var);
    vec_for_each (func, &shader->funcs)
        print_func(&p, *func, marked, note);
    return p.text.chars;
}

char *ir_print(const struct ir_shader *shader, struct arena *arena)
{
    return ir_print_marked(shader, arena, NULL, NULL);
}
