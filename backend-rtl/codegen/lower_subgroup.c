/* lower_subgroup.c: subgroup operations, from ballots and shuffles of words.
 *
 * Nothing here switches inactive lanes on or reads from them, so the registers in which they keep
 * their own values are safe. With all lanes active, a reduction or scan is a shuffle for each bit
 * of a lane's number. Otherwise each lane finds the active lane before it, and the lanes double
 * their reach along those links. */
#include <math.h>

#include "backend-rtl/codegen/lower.h"

static struct ir_instr *active_lanes(struct ir_builder *b)
{
    return ir_op(b, IR_OP_BALLOT, ir_bool(b, true));
}

static bool has_all_lanes(const struct ir_builder *b, const struct ir_instr *instr)
{
    return instr->flags & IR_UNPARTED && b->shader->stage == IR_STAGE_COMPUTE &&
           workgroup_invocations(b->shader) % b->shader->subgroup_size == 0;
}

/* -1 if no bit is set. */
static struct ir_instr *highest_bit(struct ir_builder *b, struct ir_instr *mask)
{
    return ir_op(b, IR_OP_ISUB, ir_u32(b, 31), ir_op(b, IR_OP_CLZ, mask));
}

static uint32_t cluster_size(const struct ir_builder *b, const struct ir_instr *instr)
{
    bool clustered =
        instr->op == IR_OP_REDUCE && instr->imm && instr->imm < b->shader->subgroup_size;
    return clustered ? instr->imm : b->shader->subgroup_size;
}

static struct ir_instr *cluster_lanes(struct ir_builder *b, uint32_t size)
{
    if (size == b->shader->subgroup_size)
        return ir_u32(b, UINT32_MAX);
    return ir_op(b, IR_OP_ISHL, ir_u32(b, (1U << size) - 1),
                 ir_op_imm(b, IR_OP_IAND, lower_lane(b), -size));
}

static struct ir_instr *identity(struct ir_builder *b, const struct ir_instr *instr)
{
    unsigned bits = instr->bits;
    uint64_t sign = (uint64_t)1 << (bits - 1);
    switch (instr->subop) {
    case IR_OP_IMUL: return ir_const(b->shader, bits, 1);
    case IR_OP_FMUL: return ir_float(b, bits, 1);
    case IR_OP_IAND:
    case IR_OP_UMIN: return ir_const(b->shader, bits, UINT64_MAX);
    case IR_OP_IMIN: return ir_const(b->shader, bits, sign - 1);
    case IR_OP_IMAX: return ir_const(b->shader, bits, sign);
    case IR_OP_FMIN: return ir_float(b, bits, INFINITY);
    case IR_OP_FMAX: return ir_float(b, bits, -INFINITY);
    default: return ir_const(b->shader, bits, 0);
    }
}

/* And, or or xor of a bool over some lanes. */
static struct ir_instr *combine_bools(struct ir_builder *b, enum ir_op op, struct ir_instr *value,
                                      struct ir_instr *lanes)
{
    struct ir_instr *bits =
        ir_op(b, IR_OP_BALLOT, op == IR_OP_IAND ? ir_op(b, IR_OP_INOT, value) : value);
    if (!ir_is_value(lanes, UINT32_MAX))
        bits = ir_op(b, IR_OP_IAND, bits, lanes);
    if (op == IR_OP_IXOR)
        bits = ir_op_imm(b, IR_OP_IAND, ir_op(b, IR_OP_POPCOUNT, bits), 1);
    return ir_op(b, op == IR_OP_IAND ? IR_OP_IEQ : IR_OP_INE, bits, ir_u32(b, 0));
}

static struct ir_instr *is_lane(struct ir_builder *b, struct ir_instr *lane)
{
    return ir_op(b, IR_OP_IGE, lane, ir_u32(b, 0));
}

/* The value of another lane, or `otherwise` where that lane is negative. */
static struct ir_instr *shuffle_or(struct ir_builder *b, struct ir_instr *value,
                                   struct ir_instr *lane, struct ir_instr *otherwise)
{
    return ir_op(b, IR_OP_SELECT, is_lane(b, lane), ir_op(b, IR_OP_SHUFFLE, value, lane),
                 otherwise);
}

static struct ir_instr *scan_step(struct ir_builder *b, enum ir_op op, struct ir_instr *sum,
                                  struct ir_instr *lane)
{
    struct ir_instr *longer = ir_op(b, op, ir_op(b, IR_OP_SHUFFLE, sum, lane), sum);
    return ir_op(b, IR_OP_SELECT, is_lane(b, lane), longer, sum);
}

static struct ir_instr *combine_all_lanes(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *sum = instr->src[0], *lane = lower_lane(b);
    for (uint32_t reach = 1; reach < cluster_size(b, instr); reach *= 2) {
        if (instr->op == IR_OP_REDUCE)
            sum = ir_op(b, instr->subop, sum,
                        ir_op(b, IR_OP_SHUFFLE, sum, ir_op_imm(b, IR_OP_IXOR, lane, reach)));
        else
            sum = scan_step(b, instr->subop, sum, ir_op_imm(b, IR_OP_IADD, lane, -reach));
    }
    if (instr->op != IR_OP_EXCLUSIVE_SCAN)
        return sum;
    return shuffle_or(b, sum, ir_op_imm(b, IR_OP_IADD, lane, -1U), identity(b, instr));
}

static struct ir_instr *combine_active_lanes(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *lanes =
        ir_op(b, IR_OP_IAND, active_lanes(b), cluster_lanes(b, cluster_size(b, instr)));
    struct ir_instr *previous =
        highest_bit(b, ir_op(b, IR_OP_IAND, lanes, lower_lanes_below(b, false)));

    struct ir_instr *loop = ir_begin_loop(b);
    struct ir_instr *sum = ir_phi(b, instr->src[0], instr->src[0]);
    struct ir_instr *link = ir_phi(b, previous, previous);
    struct ir_instr *unfinished = ir_op(b, IR_OP_BALLOT, is_lane(b, link));
    ir_break_if(b, ir_op(b, IR_OP_IEQ, unfinished, ir_u32(b, 0)));
    sum->src[1] = scan_step(b, instr->subop, sum, link);
    link->src[1] = shuffle_or(b, link, link, link);
    ir_end_loop(b, loop);
    struct ir_instr *scan = ir_build(b, IR_OP_PHI, sum->bits, 1, &sum);

    if (instr->op == IR_OP_REDUCE)
        return ir_op(b, IR_OP_SHUFFLE, scan, highest_bit(b, lanes));
    if (instr->op == IR_OP_EXCLUSIVE_SCAN)
        return shuffle_or(b, scan, previous, identity(b, instr));
    return scan;
}

static struct ir_instr *lower_arithmetic(struct ir_builder *b, const struct ir_instr *instr)
{
    if (instr->bits == 1) {
        struct ir_instr *lanes = instr->op == IR_OP_REDUCE
                                     ? cluster_lanes(b, cluster_size(b, instr))
                                     : lower_lanes_below(b, instr->op == IR_OP_INCLUSIVE_SCAN);
        return combine_bools(b, instr->subop, instr->src[0], lanes);
    }
    if (has_all_lanes(b, instr))
        return combine_all_lanes(b, instr);
    struct ir_instr *missing = ir_op_imm(b, IR_OP_IXOR, active_lanes(b), all_lanes(b->shader));
    struct ir_instr *choice = ir_begin_if(b, ir_op(b, IR_OP_INE, missing, ir_u32(b, 0)));
    struct ir_instr *of_some = combine_active_lanes(b, instr);
    ir_begin_else(b, choice);
    struct ir_instr *of_all = combine_all_lanes(b, instr);
    ir_end_if(b, choice);
    return ir_phi(b, of_some, of_all);
}

static struct ir_instr *lower_bool_shuffle(struct ir_builder *b, const struct ir_instr *instr)
{
    if (instr->op == IR_OP_READ_FIRST) {
        struct ir_instr *is_first = ir_build(b, IR_OP_ELECT, 1, 0, NULL);
        return combine_bools(b, IR_OP_IOR, ir_op(b, IR_OP_IAND, instr->src[0], is_first),
                             ir_u32(b, UINT32_MAX));
    }
    return combine_bools(b, IR_OP_IOR, instr->src[0],
                         ir_op(b, IR_OP_ISHL, ir_u32(b, 1), instr->src[1]));
}

struct ir_instr *lower_subgroup(struct ir_builder *b, const struct ir_instr *instr)
{
    switch (instr->op) {
    case IR_OP_VOTE_ALL: return combine_bools(b, IR_OP_IAND, instr->src[0], ir_u32(b, UINT32_MAX));
    case IR_OP_VOTE_ANY: return combine_bools(b, IR_OP_IOR, instr->src[0], ir_u32(b, UINT32_MAX));
    case IR_OP_READ_FIRST:
        if (instr->bits != 1 && instr->flags & IR_UNPARTED)
            return ir_op(b, IR_OP_READ_LANE, instr->src[0], ir_u32(b, 0));
        return instr->bits == 1 ? lower_bool_shuffle(b, instr) : NULL;
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE: return instr->bits == 1 ? lower_bool_shuffle(b, instr) : NULL;
    case IR_OP_REDUCE:
    case IR_OP_INCLUSIVE_SCAN:
    case IR_OP_EXCLUSIVE_SCAN: return lower_arithmetic(b, instr);
    default: return NULL;
    }
}
