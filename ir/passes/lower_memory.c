/* lower_memory.c: lays shared variables out, and turns the paths into them, into buffers and into
 * push constants into byte addresses. */
#include "ir/address.h"

/* A narrow scalar is quickest to reach in a word of its own, but that takes more room than Vulkan
 * lets a shader count on. */
static bool has_room_to_spread(const struct ir_pass *pass)
{
    uint64_t bytes = 0;
    vec_for_each (var, &pass->shader->vars)
        if ((*var)->mode == IR_MODE_SHARED)
            bytes += (*var)->type->packed_size[IR_PACKING_SPREAD];
    return pass->target->needs_words && bytes <= pass->target->roomy_shared_size;
}

bool ir_lower_memory(const struct ir_pass *pass)
{
    if (!has_room_to_spread(pass))
        pass->shader->shared_packing = IR_PACKING_TIGHT;
    pass->shader->shared_size = 0;
    vec_for_each (var, &pass->shader->vars)
        if ((*var)->mode == IR_MODE_SHARED)
            ir_place_var(pass, *var, &pass->shader->shared_size, "shared");
    return ir_lower_paths(pass, 1 << IR_MODE_SHARED | 1 << IR_MODE_PUSH | 1 << IR_MODE_UNIFORM |
                                    1 << IR_MODE_STORAGE);
}
