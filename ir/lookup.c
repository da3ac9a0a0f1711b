#include "ir/lookup.h"

struct ir_instr *ir_accessed_buffer(struct ir_builder *b, const struct ir_instr *access)
{
    if (ir_mode_is_resource(access->mode))
        return access->src[IR_SRC_RESOURCE];
    struct ir_instr *buffer = OP(RESOURCE_INDEX, U32(0));
    buffer->var = access->var;
    return buffer;
}

struct ir_instr *ir_buffer_address(struct ir_builder *b, struct ir_instr *buffer)
{
    return OP(DESCRIPTOR_WORD, buffer);
}

void ir_access_by_address(struct ir_builder *b, struct ir_instr *access, struct ir_instr *base,
                          bool base_diverges, struct ir_instr *offset, struct ir_instr *uniform)
{
    access->src[IR_SRC_RESOURCE] = ir_undef(b->shader, 32);
    access->src[IR_SRC_OFFSET] = base_diverges ? OP(IADD, offset, base) : offset;
    access->src[IR_SRC_UNIFORM_OFFSET] = base_diverges ? uniform : OP(IADD, uniform, base);
    access->flags = (access->flags & ~(IR_IN_BOUNDS | IR_NON_UNIFORM)) | IR_BY_ADDRESS;
}

bool ir_may_be_copied(const struct ir_instr *instr)
{
    return !ir_is(instr, IR_IS_CONTROL | IR_IS_EFFECT | IR_IS_TUPLE | IR_IS_IMAGE) &&
           instr->op != IR_OP_EXTRACT;
}

/* Such a value is better computed again: it stays uniform, and a loop's test stays a comparison. */
static bool is_independent(struct ir_instr *instr, uint32_t first_copy)
{
    ir_resolve_srcs(instr);
    for (unsigned i = 0; i < instr->src_count; i++)
        if (instr->src[i]->op == IR_OP_PHI && instr->src[i]->index >= first_copy)
            return false;
    return ir_is(instr, IR_IS_PURE) && !ir_is_divergent(instr);
}

void ir_replace_with_copies(struct ir_builder *b, struct ir_instr *instr, uint32_t first_copy,
                            unsigned count, struct ir_instr *const *copies)
{
    instr->link = NULL;
    if (instr->op == IR_OP_MOV || instr->op == IR_OP_RESOURCE_INDEX ||
        is_independent(instr, first_copy))
        return;
    if (!instr->bits) {
        b->cursor = b->cursor == instr ? instr->next : b->cursor;
        ir_remove(instr);
        return;
    }
    struct ir_instr *phi = ir_build(b, IR_OP_PHI, instr->bits, count, copies);
    phi->flags = instr->flags & IR_DIVERGENT;
    ir_replace(instr, phi);
}
