/* check_bounds.c: an access to a BUFFER_RANGE becomes one by address. A lane that is out of range
 * goes past the end of any device memory, where it reads zero and writes nothing. This follows the
 * hoisting of lookups, so that the checks of a copy that seldom runs hold no registers. */
#include "ir/lookup.h"

#define NOWHERE 0x80000000u /* still so with a buffer's address added */

bool ir_check_bounds(const struct ir_pass *pass)
{
    bool progress = false;
    ir_analyze_divergence(pass);
    ir_for_each_instr (access, pass->shader->entry) {
        ir_resolve_srcs(access);
        if (!ir_needs_descriptor(access))
            continue;
        struct ir_builder builder = ir_builder_before(pass->shader, access), *b = &builder;
        struct ir_instr *const *range = access->src[IR_SRC_RESOURCE]->src;
        struct ir_instr *offset =
            OP(IADD, access->src[IR_SRC_OFFSET],
               OP(IADD, access->src[IR_SRC_UNIFORM_OFFSET], U32(access->imm)));
        offset = OP(SELECT, OP(ULT, offset, range[1]), offset, U32(NOWHERE));
        access->imm = 0;
        ir_access_by_address(b, access, range[0], ir_is_divergent(range[0]), offset, U32(0));
        progress = true;
    }
    return progress;
}
