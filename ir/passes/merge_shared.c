/* merge_shared.c: makes one variable of the shared variables that can be reached in more than one
 * way, since later passes take different variables to be different memory. Blocks with an explicit
 * layout all start at its first byte. Those that a pointer is taken into lie one after another. */
#include "ir/address.h"

/* A variable's `aux` is first this if it is to be merged, and then the path that stands for it. */
#define MERGED 1

static bool choose_variables(struct ir_shader *shader)
{
    bool any = false;
    vec_for_each (var, &shader->vars) {
        (*var)->mark = (*var)->mode == IR_MODE_SHARED && (*var)->has_layout ? MERGED : 0;
        any |= (*var)->mark;
    }
    if (!shader->ever_had[IR_OP_POINTER_HIGH])
        return any;
    ir_for_each_instr (instr, shader->entry) {
        bool takes = instr->op == IR_OP_POINTER_LOW || instr->op == IR_OP_POINTER_HIGH;
        struct ir_var *var = takes ? ir_root_var(instr->src[0]) : NULL;
        if (var && var->mode == IR_MODE_SHARED) {
            var->mark = MERGED;
            any = true;
        }
    }
    return any;
}

static void place(const struct ir_pass *pass, struct ir_var *var, uint32_t *size)
{
    if (!var->has_layout) {
        ir_place_var(pass, var, size, "shared");
        return;
    }
    uint32_t bytes = ir_type_laid_out_bytes(var->type);
    if (bytes > 4 * IR_MAX_VARIABLE_SCALARS)
        ir_fail(pass, DIAG_UNSUPPORTED, "the shared block %s is larger than %d bytes",
                ir_var_name(var), 4 * IR_MAX_VARIABLE_SCALARS);
    *size = bytes > *size ? (bytes + 3) & ~3u : *size;
}

static bool is_kept(const struct ir_var *var)
{
    return !var->aux;
}

bool ir_merge_shared(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    if (!choose_variables(shader))
        return false;

    const struct ir_type *word = ir_type_scalar(shader->arena, IR_TYPE_UINT, 32);
    struct ir_var *merged = ir_var_create(shader, IR_MODE_SHARED, word, "memory");
    struct ir_builder b = { shader, shader->entry->end->next };
    uint32_t size = 0, count = 0;
    shader->shared_packing = IR_PACKING_TIGHT; /* which pointers were stepped by */
    vec_for_each (item, &shader->vars) {
        struct ir_var *var = *item;
        if (var->mark != MERGED)
            continue;
        place(pass, var, &size);
        if (count++ && merged->has_layout != var->has_layout)
            ir_fail(pass, DIAG_INVALID, "if one shared variable is a Block, all must be");
        merged->has_layout = var->has_layout;
        merged->zero_initialized |= var->zero_initialized;
        merged->access |= var->access & (IR_COHERENT | IR_VOLATILE);
        var->aux = ir_deref_at(&b, merged->deref, ir_u32(&b, var->offset), var->type);
    }
    merged->type = ir_type_sequence(shader->arena, IR_TYPE_ARRAY, word, size / 4, 4);

    ir_for_each_instr (instr, shader->entry)
        for (unsigned i = 0; i < instr->src_count; i++)
            if (instr->src[i]->op == IR_OP_DEREF_VAR && instr->src[i]->var->aux)
                instr->src[i] = instr->src[i]->var->aux;
    ir_filter_vars(shader, is_kept);
    return true;
}
