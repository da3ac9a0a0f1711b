/* infer_access.c: follows each access back to its binding, and records which bindings are never
 * read or never written. Variables that share a binding count as one. Each access takes on the
 * qualifiers of its variable and members, and a load gets IR_CAN_REORDER when it is neither
 * Coherent nor Volatile, and either
 *  - the shader writes no buffer and no image, since in Vulkan any two may alias, or
 *  - its binding is never written, is Restrict or declared NonWritable, and is not Aliased.
 * A store by device address names no binding, so then a storage buffer or image must be Restrict.
 * An access that cannot be traced is taken to touch every binding. */
#include <stdlib.h>

#include "ir/pass.h"

/* A variable's mark holds IR_IS_READS and IR_IS_WRITES. */
#define USES (IR_IS_READS | IR_IS_WRITES)

static int compare_bindings(const void *first, const void *second)
{
    const struct ir_var *a = *(struct ir_var *const *)first, *b = *(struct ir_var *const *)second;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static void infer_bindings(const struct ir_pass *pass, uint32_t untraced_uses)
{
    struct ir_var **vars = arena_new(pass->scratch, struct ir_var *, pass->shader->vars.count);
    uint32_t count = 0;
    vec_for_each (var, &pass->shader->vars)
        if (ir_mode_is_resource((*var)->mode))
            vars[count++] = *var;
    qsort(vars, count, sizeof *vars, compare_bindings);

    for (uint32_t first = 0, end = 0; first < count;) {
        uint32_t uses = untraced_uses;
        while (end < count && compare_bindings(&vars[first], &vars[end]) == 0)
            uses |= vars[end++]->mark;
        for (; first < end; first++)
            vars[first]->inferred_access = (uses & IR_IS_WRITES ? 0 : IR_NON_WRITABLE) |
                                           (uses & IR_IS_READS ? 0 : IR_NON_READABLE);
    }
}

static uint32_t declared_access(const struct ir_instr *access, const struct ir_var *var)
{
    uint32_t flags = var ? var->access : 0;
    if (ir_is(access, IR_IS_IMAGE))
        return flags | (access->type->image.storage ? 0 : IR_NON_WRITABLE);

    const struct ir_instr *path = access->src[0];
    flags |= ir_type_locate(ir_deref_type(path), access->imm).access;
    if (path->mode == IR_MODE_UNIFORM)
        flags |= IR_NON_WRITABLE;
    for (; path->op == IR_OP_DEREF_MEMBER || path->op == IR_OP_DEREF_ARRAY; path = path->src[0])
        if (path->op == IR_OP_DEREF_MEMBER)
            flags |= ir_deref_type(path->src[0])->members[path->imm].access;
    return flags;
}

static bool is_resource_access(const struct ir_instr *instr)
{
    return ir_is(instr, IR_IS_IMAGE) || ir_mode_is_resource(instr->src[0]->mode);
}

static bool can_reorder(const struct ir_instr *load, const struct ir_var *var, bool shader_writes,
                        bool writes_by_address)
{
    if (ir_is(load, IR_IS_WRITES) || load->flags & (IR_COHERENT | IR_VOLATILE))
        return false;
    if (!is_resource_access(load))
        return load->src[0]->mode == IR_MODE_PUSH || load->src[0]->mode == IR_MODE_INPUT;
    if (writes_by_address && load->src[0]->mode != IR_MODE_UNIFORM &&
        !(load->flags & IR_RESTRICT) && (!ir_is(load, IR_IS_IMAGE) || load->type->image.storage))
        return false;
    return !shader_writes ||
           (var && var->inferred_access & IR_NON_WRITABLE &&
            load->flags & (IR_RESTRICT | IR_NON_WRITABLE) && !(load->flags & IR_ALIASED));
}

bool ir_infer_access(const struct ir_pass *pass)
{
    VEC(struct ir_instr *) accesses = { 0 };
    uint32_t untraced_uses = 0, all_uses = 0, uses_by_address = 0;

    vec_for_each (var, &pass->shader->vars)
        (*var)->mark = 0;
    ir_for_each_instr (instr, pass->shader->entry) {
        uint32_t uses = ir_op_info[instr->op].properties & USES;
        if (!uses || ir_mode_is_local(instr->src[0]->mode))
            continue;
        vec_push(pass->scratch, &accesses, instr);
        if (!is_resource_access(instr))
            continue;
        struct ir_var *var = ir_root_var(instr->src[0]);
        if (var)
            var->mark |= uses;
        else
            untraced_uses |= uses;
        all_uses |= uses;
        uses_by_address |= instr->flags & IR_BY_ADDRESS ? uses : 0;
    }
    infer_bindings(pass, untraced_uses);

    vec_for_each (access, &accesses) {
        const struct ir_var *var = ir_root_var((*access)->src[0]);
        (*access)->flags |= declared_access(*access, var);
        if (can_reorder(*access, var, all_uses & IR_IS_WRITES, uses_by_address & IR_IS_WRITES))
            (*access)->flags |= IR_CAN_REORDER;
    }
    return accesses.count;
}
