/* lower_pointers.c: makes every path that starts at a pointer's value start at a variable again.
 *
 * A device address leads into one variable that stands for all of device memory. Any other pointer
 * names its binding and descriptor in its high word, and so keeps its bounds checks. An access
 * through it branches to each binding that may have flowed into that word, which mostly is one.
 * Resources must be lowered, copies split and shared variables merged, and there must be no phis.
 */
#include "ir/expand.h"
#include "ir/pass.h"

/* The high word is the descriptor's index above the binding's tag. Null goes to some binding, where
 * its low word is out of range. */
enum { TAG_BITS = 12, MAX_TAGS = 1 << TAG_BITS, MAX_INDEX = UINT32_MAX >> TAG_BITS };
enum { MAX_RUN = 64 };

struct binding {
    struct ir_var *var; /* the first that names it */
    uint32_t flags;     /* for accesses to it */
};

/* Values and variables that a high word can flow between are in one group. */
struct group {
    struct group *parent;
    VEC(uint32_t) tags;
};

struct lowering {
    const struct ir_pass *pass;
    struct ir_builder b;
    struct group *groups; /* by the index that a value or variable had at the start */
    VEC(struct binding) bindings;
    struct ir_var *device_memory;
};

static struct ir_instr *start_of(struct ir_instr *path)
{
    while (path->op == IR_OP_DEREF_MEMBER || path->op == IR_OP_DEREF_ARRAY ||
           path->op == IR_OP_DEREF_AT)
        path = path->src[0];
    return path;
}

static struct group *group_of(struct lowering *l, struct ir_instr *value)
{
    struct group *group = &l->groups[value->index];
    for (; group->parent; group = group->parent)
        group->parent = group->parent->parent ? group->parent->parent : group->parent;
    return group;
}

static void join(struct lowering *l, struct ir_instr *a, struct ir_instr *b)
{
    if (ir_is_const(b) || b->op == IR_OP_UNDEF)
        return;
    struct group *first = group_of(l, a), *second = group_of(l, b);
    if (first != second)
        first->parent = second;
}

static void follow_flow(struct lowering *l, struct ir_instr *instr)
{
    struct ir_instr *start = instr->src_count ? start_of(instr->src[0]) : instr;
    if (instr->op == IR_OP_SELECT) {
        join(l, instr, instr->src[1]);
        join(l, instr, instr->src[2]);
    } else if (instr->op == IR_OP_MOV) {
        join(l, instr, instr->src[0]);
    } else if (instr->op == IR_OP_POINTER_HIGH && start->op == IR_OP_DEREF_POINTER) {
        join(l, instr, start->src[1]);
    } else if (instr->op == IR_OP_LOAD_DEREF && start->op == IR_OP_DEREF_VAR) {
        join(l, start, instr);
    } else if (instr->op == IR_OP_STORE_DEREF && start->op == IR_OP_DEREF_VAR) {
        join(l, start, instr->src[1]);
    }
}

static uint32_t member_flags(const struct ir_type *type)
{
    uint32_t flags = 0;
    type = ir_type_without_arrays(type);
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->length; i++)
        flags |= type->members[i].access | member_flags(type->members[i].type);
    return flags;
}

/* A variable's mark is its tag plus one. A pointer forgets its member, so it is as coherent and as
 * volatile as any. */
static uint32_t tag_of(struct lowering *l, struct ir_var *var)
{
    if (var->mark)
        return var->mark - 1;
    uint32_t tag = 0;
    for (; tag < l->bindings.count; tag++) {
        const struct ir_var *other = l->bindings.items[tag].var;
        if (other->mode == var->mode && other->set == var->set && other->binding == var->binding)
            break;
    }
    if (tag == MAX_TAGS)
        ir_fail(l->pass, DIAG_UNSUPPORTED, "pointers lead into more than %d bindings", MAX_TAGS);
    if (tag == l->bindings.count)
        vec_push(l->pass->scratch, &l->bindings, (struct binding){ var });
    if (var->mode != IR_MODE_SHARED) {
        l->bindings.items[tag].flags |=
            IR_ALIASED | (var->type->kind == IR_TYPE_ARRAY ? IR_NON_UNIFORM : 0) |
            ((var->access | member_flags(var->type)) & (IR_COHERENT | IR_VOLATILE));
    }
    var->mark = tag + 1;
    return tag;
}

static void lower_high_word(struct lowering *l, struct ir_instr *word)
{
    struct ir_instr *start = start_of(word->src[0]);
    if (start->op == IR_OP_DEREF_POINTER) {
        ir_replace(word, start->src[1]);
        return;
    }
    struct ir_builder *b = &l->b;
    uint32_t tag = tag_of(l, ir_root_var(start));
    struct group *group = group_of(l, word);
    bool listed = false;
    for (uint32_t i = 0; i < group->tags.count; i++)
        listed |= group->tags.items[i] == tag;
    if (!listed)
        vec_push(l->pass->scratch, &group->tags, tag);

    struct ir_instr *index = start->op == IR_OP_DEREF_CAST ? start->src[0]->src[0] : U32(0);
    index = OP(ISHL, OP(UMIN, index, U32(MAX_INDEX)), U32(TAG_BITS));
    ir_replace(word, ir_op_imm(b, IR_OP_IOR, index, tag));
}

/* The same steps as `path` takes from its pointer, taken within the variable. */
static struct ir_instr *path_into(struct ir_builder *b, const struct ir_instr *path,
                                  struct binding to)
{
    if (path->op == IR_OP_DEREF_MEMBER)
        return ir_deref_member(b, path_into(b, path->src[0], to), path->imm);
    if (path->op == IR_OP_DEREF_ARRAY)
        return ir_deref_array(b, path_into(b, path->src[0], to), path->src[1]);

    struct ir_instr *whole = to.var->deref;
    if (to.var->mode != IR_MODE_SHARED) {
        struct ir_instr *resource =
            OP(RESOURCE_INDEX,
               to.flags & IR_NON_UNIFORM ? OP(USHR, path->src[1], U32(TAG_BITS)) : U32(0));
        resource->var = to.var;
        whole = ir_deref_cast(b, resource, to.var->mode, ir_type_without_arrays(to.var->type));
    }
    return ir_deref_at(b, whole, OP(IADD, path->src[0], U32(-IR_POINTER_BIAS)), path->type);
}

static struct binding device_memory(struct lowering *l)
{
    struct ir_shader *shader = l->pass->shader;
    if (!l->device_memory) {
        const struct ir_type *word = ir_type_scalar(shader->arena, IR_TYPE_UINT, 32);
        l->device_memory = ir_var_create(shader, IR_MODE_STORAGE, word, "memory");
        l->device_memory->set = l->device_memory->binding = IR_UNSET;
        l->device_memory->is_device_memory = true;
    }
    return (struct binding){ l->device_memory, IR_ALIASED | IR_BY_ADDRESS };
}

static void redirect(struct ir_instr *user, struct ir_instr *path, struct binding to)
{
    user->src[0] = path;
    user->flags |= ir_is(user, IR_IS_READS | IR_IS_WRITES) ? to.flags : to.flags & IR_NON_UNIFORM;
}

/* Uses of one path that follow each other, as the scalars of a value do. */
struct run {
    struct ir_instr *users[MAX_RUN];
    uint32_t count;
};

static void branch_to_each(struct lowering *l, const struct run *run, const struct binding *targets,
                           uint32_t count)
{
    struct ir_builder *b = &l->b;
    struct ir_instr *path = run->users[0]->src[0], *results[MAX_RUN];
    struct ir_instr *tag = OP(IAND, start_of(path)->src[1], U32(MAX_TAGS - 1));
    for (uint32_t i = 0; i < run->count; i++) {
        unsigned bits = run->users[i]->bits;
        results[i] = bits ? ir_local_create(b->shader, bits, "pointee")->deref : NULL;
    }
    for (uint32_t target = 0; target < count; target++) {
        struct ir_instr *branch =
            target + 1 < count ? ir_begin_if(b, OP(IEQ, tag, U32(targets[target].var->mark - 1)))
                               : NULL;
        struct ir_instr *known = path_into(b, path, targets[target]);
        for (uint32_t i = 0; i < run->count; i++) {
            struct ir_instr *copy = ir_insert_copy(b, run->users[i]);
            redirect(copy, known, targets[target]);
            if (results[i])
                ir_store_deref(b, results[i], 0, copy);
        }
        if (branch)
            ir_begin_else(b, branch);
    }
    for (uint32_t i = 0; i < run->count; i++) {
        struct ir_instr *user = b->cursor = run->users[i];
        if (results[i])
            ir_replace(user, count ? ir_load_deref(b, results[i], 0)
                                   : ir_const(b->shader, user->bits, 0));
        else
            ir_remove(user);
    }
}

/* Returns the last use that it lowered. */
static struct ir_instr *lower_uses(struct lowering *l, struct ir_instr *first)
{
    struct run run = { { first }, 1 };
    bool may_group = first->op == IR_OP_LOAD_DEREF || first->op == IR_OP_STORE_DEREF;
    for (struct ir_instr *next = first->next;
         may_group && run.count < MAX_RUN && next->op == first->op && next->src[0] == first->src[0];
         next = next->next)
        run.users[run.count++] = next;

    struct ir_instr *pointer = start_of(first->src[0]);
    VEC(struct binding) targets = { 0 };
    if (pointer->flags & IR_BY_ADDRESS) {
        vec_push(l->pass->scratch, &targets, device_memory(l));
    } else if (l->bindings.items) {
        const struct group *group = group_of(l, pointer->src[1]);
        vec_for_each (tag, &group->tags)
            if (l->bindings.items[*tag].var->mode == pointer->mode)
                vec_push(l->pass->scratch, &targets, l->bindings.items[*tag]);
    }

    /* An offset is the same in any of them. */
    if (targets.count == 1 || (targets.count && first->op == IR_OP_POINTER_LOW)) {
        struct ir_instr *known = path_into(&l->b, first->src[0], targets.items[0]);
        for (uint32_t i = 0; i < run.count; i++)
            redirect(run.users[i], known, targets.items[0]);
    } else {
        branch_to_each(l, &run, targets.items, targets.count);
    }
    return run.users[run.count - 1];
}

static bool starts_at_pointer(struct ir_instr *path)
{
    return start_of(path)->op == IR_OP_DEREF_POINTER;
}

bool ir_lower_pointers(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    struct ir_func *func = shader->entry;
    if (!shader->ever_had[IR_OP_DEREF_POINTER] && !shader->ever_had[IR_OP_POINTER_HIGH])
        return false;

    struct lowering l = { pass };
    l.groups = arena_new_zeroed(pass->scratch, struct group, shader->value_count);
    vec_for_each (var, &shader->vars)
        (*var)->mark = 0;
    ir_for_each_instr (instr, func)
        follow_flow(&l, instr);
    ir_for_each_instr (instr, func) {
        l.b = ir_builder_before(shader, instr);
        if (instr->op == IR_OP_POINTER_HIGH)
            lower_high_word(&l, instr);
    }

    for (struct ir_instr *instr = func->end->next; instr != func->end; instr = instr->next) {
        l.b = ir_builder_before(shader, instr);
        if (ir_is(instr, IR_IS_DEREF)) {
            if (starts_at_pointer(instr))
                ir_remove(instr);
        } else if (instr->src_count && starts_at_pointer(instr->src[0])) {
            instr = lower_uses(&l, instr);
        }
    }
    return true;
}
