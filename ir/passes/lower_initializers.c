/* lower_initializers.c: the initializers of private and output variables become stores at the start
 * of the entry point. Where invocations share the variable, all of them store, and a barrier keeps
 * a late one from undoing another's work. Shared memory is left to zero_shared. */
#include "ir/aggregate.h"

static void mark_used_vars(struct ir_shader *shader)
{
    vec_for_each (var, &shader->vars)
        (*var)->mark = false;
    ir_for_each_instr (instr, shader->entry)
        for (unsigned i = 0; i < instr->src_count; i++)
            if (instr->src[i]->op == IR_OP_DEREF_VAR)
                instr->src[i]->var->mark = true;
}

bool ir_lower_initializers(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    struct ir_builder b = { shader, shader->entry->end->next };
    uint32_t shared_modes = 0;
    bool progress = false, marked = false;

    for (uint32_t i = 0; i < shader->vars.count; i++) {
        struct ir_var *var = shader->vars.items[i];
        if ((!var->initializer && !var->zero_initialized) || var->mode == IR_MODE_SHARED)
            continue;
        if (!marked)
            mark_used_vars(shader);
        marked = true;
        /* Only an output's value matters when the code never mentions it. */
        if (!var->mark && var->mode != IR_MODE_OUTPUT)
            continue;
        progress |= ir_store_initializer(&b, var);
        if (var->mode == IR_MODE_OUTPUT && shader->stage == IR_STAGE_TESS_CONTROL)
            shared_modes |= 1u << var->mode;
    }
    if (shared_modes)
        ir_barrier(&b, IR_SCOPE_WORKGROUP, shared_modes);
    return progress;
}
