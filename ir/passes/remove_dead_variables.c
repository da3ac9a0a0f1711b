/* remove_dead_variables.c: removes the variables that nothing accesses, if the caller allows it. A
 * resource stays when a RESOURCE_INDEX names it. An output stays when transform feedback captures
 * it, which takes both a buffer and an offset. A sample's id or position stays, since naming one
 * asks for sample shading. */
#include <spirv/unified1/spirv.h>

#include "ir/pass.h"

static bool is_captured(const struct ir_var *var)
{
    if (var->io.xfb_buffer != IR_UNSET && var->io.xfb_offset != IR_UNSET)
        return true;
    uint32_t members = var->member_io ? ir_type_without_arrays(var->type)->length : 0;
    for (uint32_t i = 0; i < members; i++) {
        const struct ir_io *io = &var->member_io[i];
        if (io->xfb_offset != IR_UNSET &&
            (io->xfb_buffer != IR_UNSET || var->io.xfb_buffer != IR_UNSET))
            return true;
    }
    return false;
}

static bool names_sample(const struct ir_var *var)
{
    return var->mode == IR_MODE_INPUT &&
           (var->io.builtin == SpvBuiltInSampleId || var->io.builtin == SpvBuiltInSamplePosition);
}

static bool is_marked(const struct ir_var *var)
{
    return var->mark;
}

bool ir_remove_dead_variables(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    vec_for_each (var, &shader->vars)
        (*var)->mark = names_sample(*var) ||
                       (shader->xfb.enabled && (*var)->mode == IR_MODE_OUTPUT && is_captured(*var));

    ir_for_each_instr (instr, shader->entry) {
        if (instr->op == IR_OP_RESOURCE_INDEX || ir_is_memory_access(instr))
            instr->var->mark = true;
        if (ir_is(instr, IR_IS_DEREF | IR_IS_ALU))
            continue;
        for (unsigned i = 0; i < instr->src_count; i++) {
            struct ir_var *var = ir_root_var(instr->src[i]);
            if (var)
                var->mark = true;
        }
    }

    vec_for_each (var, &shader->vars)
        if (!(*var)->mark && pass->may_remove)
            (*var)->mark = !pass->may_remove(*var, pass->user);
    return ir_filter_vars(shader, is_marked);
}
