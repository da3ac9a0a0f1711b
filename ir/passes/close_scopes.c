/* close_scopes.c: a value that is used outside the arm or loop that made it goes through a new
 * variable, which later becomes phis. A path is built again where it is needed, as pointers cannot
 * be stored. There must be no phis or MOVs yet. */
#include "ir/pass.h"

struct closer {
    struct ir_shader *shader;
    VEC(bool) is_open;           /* by scope; a value's mark is its scope */
    struct ir_instr **variables; /* by value index */
    uint32_t original_count;
    bool progress;
};

static struct ir_instr *reach(struct closer *c, struct ir_instr *value, struct ir_instr *user);

/* Recurses along a path, so no deeper than a type. */
static struct ir_instr *rebuild(struct closer *c, struct ir_instr *value, struct ir_instr *user)
{
    struct ir_builder b = ir_builder_before(c->shader, user);
    if (value->op == IR_OP_DEREF_MEMBER)
        return ir_deref_member(&b, reach(c, value->src[0], user), value->imm);
    if (value->op == IR_OP_DEREF_ARRAY) {
        struct ir_instr *parent = reach(c, value->src[0], user);
        return ir_deref_array(&b, parent, reach(c, value->src[1], user));
    }
    if (value->op == IR_OP_DEREF_POINTER) {
        struct ir_instr *low = reach(c, value->src[0], user), *high = reach(c, value->src[1], user);
        struct ir_instr *path = ir_deref_pointer(&b, low, high, value->mode, value->type);
        path->flags = value->flags;
        return path;
    }
    if (ir_is(value, IR_IS_DEREF | IR_IS_TUPLE))
        diag_fail(c->shader->arena->diag, DIAG_INTERNAL, DIAG_NO_OFFSET,
                  "a %s is used outside its scope", ir_op_info[value->op].name);

    if (value->index >= c->original_count) /* an index that this pass loaded */
        return ir_load_deref(&b, value->src[0], 0);

    struct ir_instr **variable = &c->variables[value->index];
    if (!*variable) {
        struct ir_builder after = { c->shader, value->next, value->loc };
        *variable = ir_local_create(c->shader, value->bits, "escaped")->deref;
        ir_store_deref(&after, *variable, 0, value);
    }
    return ir_load_deref(&b, *variable, 0);
}

static struct ir_instr *reach(struct closer *c, struct ir_instr *value, struct ir_instr *user)
{
    if (ir_is(value, IR_IS_LEAF) || c->is_open.items[value->mark])
        return value;
    c->progress = true;
    value = rebuild(c, value, user);
    value->mark = user->mark;
    return value;
}

bool ir_close_scopes(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    struct closer c = {
        .shader = shader,
        .original_count = shader->value_count,
        .variables = arena_new_zeroed(pass->scratch, struct ir_instr *, shader->value_count),
    };
    VEC(uint32_t) scopes = { 0 };
    vec_push(pass->scratch, &scopes, 0);
    vec_push(pass->scratch, &c.is_open, true);

    ir_for_each_instr (instr, shader->entry) {
        instr->mark = vec_last(&scopes);
        for (unsigned i = 0; i < instr->src_count; i++)
            instr->src[i] = reach(&c, instr->src[i], instr);

        if (instr->op == IR_OP_ELSE || instr->op == IR_OP_END_IF || instr->op == IR_OP_END_LOOP)
            c.is_open.items[vec_pop(&scopes)] = false;
        if (instr->op == IR_OP_IF || instr->op == IR_OP_ELSE || instr->op == IR_OP_LOOP) {
            vec_push(pass->scratch, &scopes, c.is_open.count);
            vec_push(pass->scratch, &c.is_open, true);
        }
    }
    shader->scopes_closed = true;
    return c.progress;
}
