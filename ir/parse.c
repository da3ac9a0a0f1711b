#include <ctype.h>

#include "ir/lexer.h"
#include "ir/pass.h"
#include "ir/text.h"

/* @names last for the whole text, and %names for one function. */
struct symbol {
    const char *name;
    const struct ir_func *scope;
    struct ir_instr *value;
    struct ir_func *func;
    struct symbol *next;
};

/* A phi's source that is defined further down. */
struct forward_use {
    struct ir_lexer where;
    uint32_t source;
    struct ir_instr *phi;
};

enum { BUCKETS = 4096 };

struct parser {
    struct ir_lexer *lexer;
    struct ir_shader *shader;
    struct ir_func *func;
    struct symbol **buckets;
    VEC(struct forward_use) forward_uses;
    VEC(struct ir_instr *) open; /* IF, ELSE or LOOP */
    VEC(struct ir_instr *) srcs;
};

/* Takes a name, and finds or makes its symbol. */
static struct symbol *take_symbol(struct parser *p, char sigil)
{
    if (*p->lexer->token != sigil)
        ir_lex_fail(p->lexer, sigil == '@' ? "an @name" : "a %name");
    const char *name = ir_lex_take(p->lexer);
    const struct ir_func *scope = sigil == '%' ? p->func : NULL;
    uint32_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 31 + *c;

    struct symbol **link = &p->buckets[hash % BUCKETS];
    while (*link && ((*link)->scope != scope || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    if (!*link)
        *link = arena_copy(p->lexer->arena, &(struct symbol){ name, scope }, sizeof **link);
    return *link;
}

static struct symbol *define_symbol(struct parser *p, char sigil)
{
    struct ir_lexer where = *p->lexer;
    struct symbol *symbol = take_symbol(p, sigil);
    if (symbol->value || symbol->func)
        ir_lex_fail(&where, "a new name");
    return symbol;
}

static const char *plain_name(struct parser *p, const struct symbol *symbol)
{
    return arena_strndup(p->lexer->arena, symbol->name + 1, strcspn(symbol->name + 1, "#"));
}

static struct ir_func *parse_func_name(struct parser *p)
{
    struct ir_lexer where = *p->lexer;
    struct ir_func *func = take_symbol(p, '@')->func;
    if (!func)
        ir_lex_fail(&where, "a function");
    return func;
}

static bool at_value(const struct ir_lexer *lexer)
{
    return isdigit((unsigned char)*lexer->token) ||
           (lexer->length && strchr("%@-", *lexer->token)) || ir_lex_is(lexer, "true") ||
           ir_lex_is(lexer, "false") || ir_lex_is(lexer, "undef");
}

static struct ir_instr *parse_value(struct parser *p, bool may_be_unknown)
{
    struct ir_lexer *lexer = p->lexer, where = *lexer;
    if (*lexer->token == '%' || *lexer->token == '@') {
        struct ir_instr *value = take_symbol(p, *lexer->token)->value;
        if (!value && !may_be_unknown)
            ir_lex_fail(&where, "a defined value");
        return value;
    }
    if (ir_lex_accept(lexer, "true") || ir_lex_accept(lexer, "false"))
        return ir_const(p->shader, 1, *where.token == 't');

    bool is_undef = ir_lex_accept(lexer, "undef");
    uint64_t number = is_undef ? 0 : ir_lex_number(lexer);
    unsigned bits = ir_lex_accept(lexer, ":") ? ir_lex_width(lexer) : 32;
    return is_undef ? ir_undef(p->shader, bits) : ir_const(p->shader, bits, number);
}

static void parse_attribute(struct parser *p, struct ir_instr *instr)
{
    struct ir_lexer *lexer = p->lexer;
    bool is_cast = ir_op_states_type(instr->op);

    if (ir_op_has_var(instr->op) && ir_lex_key(lexer, "var")) {
        if (*lexer->token != '@')
            ir_lex_fail(lexer, "a variable");
        instr->var = parse_value(p, false)->var;
        instr->mode = instr->op == IR_OP_RESOURCE_INDEX ? IR_MODE_NONE : ir_access_mode(instr->var);
    } else if (instr->op == IR_OP_CALL && ir_lex_key(lexer, "callee")) {
        instr->callee = parse_func_name(p);
        instr->components = instr->callee->result_count;
    } else if (ir_lex_key(lexer, "components")) {
        instr->components = ir_lex_number(lexer);
    } else if (is_cast && ir_lex_key(lexer, "mode")) {
        instr->mode = ir_lex_choice(lexer, ir_mode_names, "a mode");
    } else if ((is_cast || ir_is(instr, IR_IS_IMAGE)) && ir_lex_key(lexer, "type")) {
        instr->type = ir_lex_type(lexer);
    } else if (ir_lex_key(lexer, "imm")) {
        instr->imm = ir_lex_number(lexer);
    } else if (ir_lex_key(lexer, "op")) {
        const char *const *names = ir_subop_names(instr->op);
        instr->subop = names ? ir_lex_choice(lexer, names, "an operation") : ir_lex_number(lexer);
    } else if (ir_lex_key(lexer, "bits")) {
        instr->bits = ir_lex_width(lexer);
    } else if (ir_lex_key(lexer, "line")) {
        uint32_t file = ir_lex_number(lexer);
        ir_lex_expect(lexer, ":");
        instr->loc = IR_LOC(file, ir_lex_number(lexer));
    } else if (!ir_lex_flag(lexer, &instr->flags, ir_flag_names)) {
        ir_lex_fail(lexer, "an attribute");
    }
}

static void type_path(struct parser *p, struct ir_instr *path)
{
    const struct ir_instr *parent = path->src_count ? path->src[0] : NULL;
    if (!ir_op_states_type(path->op) && parent && ir_is(parent, IR_IS_DEREF)) {
        const struct ir_type *type = ir_deref_type(parent);
        path->mode = parent->mode;
        if (path->op == IR_OP_DEREF_ARRAY)
            path->type = type->element;
        else if (type->kind == IR_TYPE_STRUCT && path->imm < type->length)
            path->type = type->members[path->imm].type;
    }
    if (!path->type)
        ir_lex_fail(p->lexer, "a path with a type");
}

static enum ir_op parse_op(struct ir_lexer *lexer)
{
    for (enum ir_op op = IR_OP_IF; op < IR_OP_COUNT; op++) {
        bool is_bracket =
            op == IR_OP_ELSE || op == IR_OP_END_IF || op == IR_OP_END_LOOP || op == IR_OP_END;
        if (!is_bracket && ir_lex_accept(lexer, ir_op_info[op].name))
            return op;
    }
    ir_lex_fail(lexer, "an operation");
}

static void parse_instr(struct parser *p)
{
    struct ir_lexer *lexer = p->lexer;
    struct symbol *result = *lexer->token == '%' ? define_symbol(p, '%') : NULL;
    if (result)
        ir_lex_expect(lexer, "=");
    enum ir_op op = parse_op(lexer);

    uint32_t first_forward = p->forward_uses.count;
    for (p->srcs.count = 0; p->srcs.count ? ir_lex_accept(lexer, ",") : at_value(lexer);) {
        struct forward_use use = { *lexer, p->srcs.count };
        vec_push(lexer->arena, &p->srcs, parse_value(p, op == IR_OP_PHI));
        if (!vec_last(&p->srcs))
            vec_push(lexer->arena, &p->forward_uses, use);
    }
    struct ir_builder b = ir_builder_at_end(p->func);
    struct ir_instr *instr = ir_build(&b, op, 0, p->srcs.count, p->srcs.items);
    for (uint32_t i = first_forward; i < p->forward_uses.count; i++)
        p->forward_uses.items[i].phi = instr;

    while (!ir_lex_at_line_end(lexer) && !ir_lex_is(lexer, "{"))
        parse_attribute(p, instr);
    if (ir_is(instr, IR_IS_DEREF))
        type_path(p, instr);
    if (!instr->bits)
        instr->bits = ir_default_bits(instr);
    if (result)
        result->value = instr;
    if (op == IR_OP_IF || op == IR_OP_LOOP) {
        ir_lex_expect(lexer, "{");
        vec_push(lexer->arena, &p->open, instr);
    }
}

/* After a '}'. Each marker's op is one more than that of the marker before it. */
static void close_construct(struct parser *p)
{
    struct ir_builder b = ir_builder_at_end(p->func);
    struct ir_instr *last = vec_last(&p->open);
    if (last->op == IR_OP_IF) {
        last = last->pair = ir_build(&b, IR_OP_ELSE, 0, 0, NULL);
        last->link = vec_last(&p->open);
        if (ir_lex_accept(p->lexer, "else")) {
            ir_lex_expect(p->lexer, "{");
            vec_last(&p->open) = last;
            return;
        }
    }
    last->pair = ir_build(&b, last->op + 1, 0, 0, NULL);
    last->pair->pair = last->op == IR_OP_ELSE ? last->link : last;
    if (last->op == IR_OP_LOOP)
        last->pair->flags = last->flags & IR_DIVERGENT;
    p->open.count--;
}

static void end_line(struct ir_lexer *lexer)
{
    if (!ir_lex_at_line_end(lexer))
        ir_lex_fail(lexer, "the end of the line");
    while (ir_lex_accept(lexer, "\n"))
        ;
}

static void parse_func(struct parser *p)
{
    p->func = parse_func_name(p);
    while (ir_lex_field(p->lexer, p->func, ir_func_fields))
        ;
    ir_lex_expect(p->lexer, "{");
    for (;;) {
        end_line(p->lexer);
        if (!ir_lex_accept(p->lexer, "}"))
            parse_instr(p);
        else if (p->open.count)
            close_construct(p);
        else
            break;
    }

    struct ir_lexer resume = *p->lexer;
    vec_for_each (use, &p->forward_uses) {
        *p->lexer = use->where;
        use->phi->src[use->source] = parse_value(p, false);
    }
    p->forward_uses.count = 0;
    *p->lexer = resume;
}

static bool parse_io_attribute(struct ir_lexer *lexer, struct ir_io *io)
{
    return ir_lex_field(lexer, io, ir_io_fields) ||
           ir_lex_flag(lexer, &io->flags, ir_io_flag_names);
}

static struct ir_io parse_io(struct ir_lexer *lexer)
{
    struct ir_io io = ir_io_unset;
    while (parse_io_attribute(lexer, &io))
        ;
    return io;
}

static void parse_var(struct parser *p)
{
    struct ir_lexer *lexer = p->lexer;
    struct symbol *symbol = define_symbol(p, '@');
    enum ir_mode mode = ir_lex_choice(lexer, ir_mode_names, "a mode");
    struct ir_var *var = ir_var_create(p->shader, mode, ir_lex_type(lexer), plain_name(p, symbol));
    symbol->value = var->deref;

    for (;;) {
        if (ir_lex_accept(lexer, "never_written"))
            var->inferred_access |= IR_NON_WRITABLE;
        else if (ir_lex_accept(lexer, "never_read"))
            var->inferred_access |= IR_NON_READABLE;
        else if (ir_lex_key(lexer, "in"))
            var->func = parse_func_name(p);
        else if (!ir_lex_field(lexer, var, ir_var_fields) && !parse_io_attribute(lexer, &var->io) &&
                 !ir_lex_flag(lexer, &var->access, ir_flag_names))
            break;
    }
    if (ir_lex_accept(lexer, "=")) {
        VEC(uint64_t) values = { 0 };
        while (values.count < var->type->scalars)
            vec_push(lexer->arena, &values, ir_lex_number(lexer));
        var->initializer = values.items;
    }

    end_line(lexer);
    VEC(struct ir_io) members = { 0 };
    while ((members.count || ir_lex_is(lexer, "member")) &&
           members.count < ir_type_without_arrays(var->type)->length) {
        ir_lex_expect(lexer, "member");
        vec_push(lexer->arena, &members, parse_io(lexer));
        end_line(lexer);
    }
    var->member_io = members.items;
}

static void parse_xfb_buffer(struct ir_lexer *lexer, struct ir_xfb *xfb)
{
    static const char *const numbers[IR_MAX_XFB_BUFFERS + 1] = { "0", "1", "2", "3" };
    __auto_type buffer = &xfb->buffers[ir_lex_choice(lexer, numbers, "a buffer number")];
    buffer->used = true;
    buffer->stride = ir_lex_key(lexer, "stride") ? ir_lex_number(lexer) : 0;
    buffer->stream = ir_lex_key(lexer, "stream") ? ir_lex_number(lexer) : 0;
}

static void parse_declaration(struct parser *p)
{
    struct ir_lexer *lexer = p->lexer;
    struct ir_shader *shader = p->shader;

    if (ir_lex_accept(lexer, "func") || ir_lex_accept(lexer, "entry")) {
        parse_func(p);
    } else if (ir_lex_accept(lexer, "shader")) {
        shader->stage = ir_lex_choice(lexer, ir_stage_names, "a stage");
        while (ir_lex_field(lexer, shader, ir_shader_fields))
            ;
    } else if (ir_lex_accept(lexer, "execution_mode")) {
        uint32_t mode = ir_lex_number(lexer);
        vec_push(lexer->arena, &shader->execution_modes,
                 (struct ir_execution_mode){ mode, ir_lex_number(lexer) });
    } else if (ir_lex_accept(lexer, "file")) {
        if (*lexer->token != '"')
            ir_lex_fail(lexer, "a quoted path");
        char *path = ir_lex_take(lexer) + 1;
        path[strcspn(path, "\"")] = '\0';
        vec_push(lexer->arena, &shader->files, path);
    } else if (ir_lex_accept(lexer, "cull_output")) {
        shader->cull_output = parse_io(lexer);
    } else if (ir_lex_accept(lexer, "xfb_buffer")) {
        parse_xfb_buffer(lexer, &shader->xfb);
    } else if (ir_lex_accept(lexer, "xfb_output")) {
        struct ir_xfb_output output = { .builtin = IR_UNSET, .location = IR_UNSET };
        while (ir_lex_field(lexer, &output, ir_xfb_output_fields))
            ;
        vec_push(lexer->arena, &shader->xfb.outputs, output);
    } else if (ir_lex_accept(lexer, "constant_data")) {
        while (!ir_lex_at_line_end(lexer))
            vec_push(lexer->arena, &shader->constant_data, ir_lex_number(lexer));
    } else if (!ir_lex_at_line_end(lexer)) {
        ir_lex_fail(lexer, "a declaration");
    }
    end_line(lexer);
}

/* Functions may be named before they are defined. */
static void declare_funcs(struct parser *p)
{
    while (p->lexer->length) {
        bool is_entry = ir_lex_accept(p->lexer, "entry");
        if (is_entry || ir_lex_accept(p->lexer, "func")) {
            struct symbol *symbol = define_symbol(p, '@');
            symbol->func = ir_func_create(p->shader, plain_name(p, symbol));
            while (ir_lex_field(p->lexer, symbol->func, ir_func_fields))
                ;
            if (is_entry)
                p->shader->entry = symbol->func;
        }
        while (!ir_lex_at_line_end(p->lexer))
            ir_lex_take(p->lexer);
        end_line(p->lexer);
    }
}

struct ir_shader *ir_parse(struct arena *arena, const char *text)
{
    struct ir_lexer lexer = ir_lex_begin(arena, text);
    struct parser p = {
        .lexer = &lexer,
        .shader = ir_shader_create(arena, IR_STAGE_COMPUTE),
        .buckets = arena_new_zeroed(arena, struct symbol *, BUCKETS),
    };
    p.shader->scopes_closed = true;

    declare_funcs(&p);
    for (lexer = ir_lex_begin(arena, text); lexer.length;) {
        if (ir_lex_accept(&lexer, "var"))
            parse_var(&p);
        else
            parse_declaration(&p);
    }
    return p.shader;
}
