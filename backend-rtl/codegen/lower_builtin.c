/* lower_builtin.c: built-ins, from the four that the core supplies: the lane, the subgroup's id,
 * the workgroup's id and the number of workgroups. */
#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/lower.h"

struct ir_instr *lower_lane(struct ir_builder *b)
{
    return ir_load_builtin(b, SpvBuiltInSubgroupLocalInvocationId, 0);
}

struct ir_instr *lower_lanes_below(struct ir_builder *b, bool inclusive)
{
    struct ir_instr *end = ir_op(b, IR_OP_ISHL, ir_u32(b, 1 + inclusive), lower_lane(b));
    return ir_op_imm(b, IR_OP_IADD, end, UINT32_MAX);
}

static struct ir_instr *subgroup_id(struct ir_builder *b)
{
    bool alone = workgroup_invocations(b->shader) <= b->shader->subgroup_size;
    return alone ? ir_u32(b, 0) : ir_load_builtin(b, SpvBuiltInSubgroupId, 0);
}

static struct ir_instr *add(struct ir_builder *b, struct ir_instr *x, struct ir_instr *y)
{
    return ir_is_value(y, 0) ? x : ir_is_value(x, 0) ? y : ir_op(b, IR_OP_IADD, x, y);
}

static struct ir_instr *local_index(struct ir_builder *b)
{
    return add(b, lower_lane(b),
               ir_op_imm(b, IR_OP_ISHL, subgroup_id(b), __builtin_ctz(b->shader->subgroup_size)));
}

static bool is_power_of_two(uint32_t value)
{
    return value && !(value & (value - 1));
}

/* Exact while both numbers are at most 1024. */
static struct ir_instr *divide_index(struct ir_builder *b, struct ir_instr *index, uint32_t divisor)
{
    enum { FRACTION_BITS = 20 };
    if (divisor <= 1)
        return index;
    uint32_t reciprocal = (1U << FRACTION_BITS) / divisor + 1;
    return ir_op_imm(b, IR_OP_USHR, ir_op_imm(b, IR_OP_IMUL, index, reciprocal), FRACTION_BITS);
}

/* With a stride that is a power of two, a coordinate is some bits of the lane plus some bits of
 * the subgroup's id. Keeping the two apart leaves the second to the scalar unit. */
static struct ir_instr *coordinate_from_bits(struct ir_builder *b, uint32_t stride, uint32_t size,
                                             bool is_last)
{
    unsigned shift = __builtin_ctz(stride), lane_bits = __builtin_ctz(b->shader->subgroup_size);
    bool has_subgroup_bits = stride * size > b->shader->subgroup_size;
    struct ir_instr *from_lane = ir_u32(b, 0), *from_subgroup = from_lane;
    if (stride < b->shader->subgroup_size) {
        from_lane = ir_op_imm(b, IR_OP_USHR, lower_lane(b), shift);
        if (!is_last && stride * size < b->shader->subgroup_size)
            from_lane = ir_op_imm(b, IR_OP_IAND, from_lane, size - 1);
    }
    if (has_subgroup_bits) {
        from_subgroup = shift < lane_bits
                            ? ir_op_imm(b, IR_OP_ISHL, subgroup_id(b), lane_bits - shift)
                            : ir_op_imm(b, IR_OP_USHR, subgroup_id(b), shift - lane_bits);
        if (!is_last)
            from_subgroup = ir_op_imm(b, IR_OP_IAND, from_subgroup, size - 1);
    }
    return add(b, from_lane, from_subgroup);
}

static struct ir_instr *local_coordinate(struct ir_builder *b, unsigned axis)
{
    uint32_t size = b->shader->workgroup_size[axis], stride = 1;
    if (size <= 1)
        return ir_u32(b, 0);
    for (unsigned i = 0; i < axis; i++)
        stride *= b->shader->workgroup_size[i];
    bool is_last = stride * size == workgroup_invocations(b->shader);
    if (is_power_of_two(stride) && (is_last || is_power_of_two(size)))
        return coordinate_from_bits(b, stride, size, is_last);

    struct ir_instr *index = local_index(b), *quotient = divide_index(b, index, stride);
    if (is_last)
        return quotient;
    struct ir_instr *above = divide_index(b, index, stride * size);
    return ir_op(b, IR_OP_IADD, quotient, ir_op_imm(b, IR_OP_IMUL, above, -size));
}

/* Moves the mask that lane 0 would have to this lane. */
static struct ir_instr *lanes_from(struct ir_builder *b, uint32_t mask)
{
    struct ir_instr *moved = ir_op(b, IR_OP_ISHL, ir_u32(b, mask), lower_lane(b));
    return ir_op_imm(b, IR_OP_IAND, moved, all_lanes(b->shader));
}

static struct ir_instr *lane_mask(struct ir_builder *b, uint32_t builtin)
{
    switch (builtin) {
    case SpvBuiltInSubgroupEqMask: return ir_op(b, IR_OP_ISHL, ir_u32(b, 1), lower_lane(b));
    case SpvBuiltInSubgroupGeMask: return lanes_from(b, ~0U);
    case SpvBuiltInSubgroupGtMask: return lanes_from(b, ~1U);
    default: return lower_lanes_below(b, builtin == SpvBuiltInSubgroupLeMask);
    }
}

struct ir_instr *lower_builtin(struct ir_builder *b, const struct ir_instr *instr)
{
    switch (instr->imm) {
    case SpvBuiltInLocalInvocationId: return local_coordinate(b, instr->subop);
    case SpvBuiltInLocalInvocationIndex: return local_index(b);
    case SpvBuiltInSubgroupId: return subgroup_id(b);
    case SpvBuiltInSubgroupSize: return ir_u32(b, b->shader->subgroup_size);
    case SpvBuiltInNumSubgroups:
        return ir_u32(b, (workgroup_invocations(b->shader) + b->shader->subgroup_size - 1) /
                             b->shader->subgroup_size);
    case SpvBuiltInDeviceIndex: return ir_u32(b, 0);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: return instr->subop ? ir_u32(b, 0) : lane_mask(b, instr->imm);
    default: return NULL;
    }
}
