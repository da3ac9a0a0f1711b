/* subgroup.c: subgroup operations. A subgroup has at most 32 lanes, so of a ballot's four words
 * only the first counts. */
#include "frontend/expand.h"
#include "frontend/reader.h"

static struct ir_instr *lane_index(struct ir_builder *b)
{
    return ir_load_builtin(b, SpvBuiltInSubgroupLocalInvocationId, 0);
}

/* Applies `op` to each component of the value at `position`. `lane` may be NULL. */
static struct ir_instr **map_components(struct reader *r, uint32_t position, enum ir_op op,
                                        struct ir_instr *lane)
{
    const struct ir_type *type = value_at(r, position)->type;
    bool combines_floats = op >= IR_OP_REDUCE && class_of(type) == CLASS_FLOAT;
    struct ir_instr *const *x =
        spirv_components_as(r, position, class_of(type), type->scalars,
                            combines_floats ? formula_bits_at(r, position) : type->widths);
    struct ir_instr **result = spirv_vector_result(r, class_of(type), type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        result[i] = ir_op(&r->b, op, x[i], lane);
    return result;
}

static struct ir_instr *all_equal(struct reader *r, uint32_t position)
{
    struct ir_builder *b = &r->b;
    const struct ir_type *type = value_at(r, position)->type;
    enum scalar_class class = class_of(type);
    struct ir_instr *const *x =
                               spirv_components_as(r, position, class, type->scalars, type->widths),
                           *any = NULL;
    enum ir_op unequal = class == CLASS_FLOAT ? IR_OP_FNEU
                         : class == CLASS_INT ? IR_OP_INE
                                              : IR_OP_IXOR;
    for (uint32_t i = 0; i < type->scalars; i++) {
        struct ir_instr *differs = ir_op(b, unequal, x[i], OP(READ_FIRST, x[i]));
        any = any ? OP(IOR, any, differs) : differs;
    }
    return OP(INOT, OP(VOTE_ANY, any));
}

static void read_ballot(struct reader *r, uint32_t position)
{
    struct ir_builder *b = &r->b;
    struct ir_instr **result = spirv_vector_result(r, CLASS_INT, 4);
    result[0] = OP(BALLOT, spirv_scalar(r, position, CLASS_BOOL));
    result[1] = result[2] = result[3] = U32(0);
}

static struct ir_instr *ballot_at(struct reader *r, uint32_t position)
{
    struct ir_instr *bits = spirv_components(r, position, CLASS_INT, 4)[0];
    uint32_t size = r->options->subgroup_size;
    return size < 32 ? ir_op_imm(&r->b, IR_OP_IAND, bits, (1U << size) - 1) : bits;
}

static struct ir_instr *ballot_bit(struct reader *r, struct ir_instr *lane)
{
    struct ir_builder *b = &r->b;
    return OP(INE, OP(IAND, OP(USHR, ballot_at(r, 4), lane), U32(1)), U32(0));
}

static struct ir_instr *count_ballot(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *bits = ballot_at(r, 5);
    if (word(r, 4) != SpvGroupOperationReduce) {
        uint32_t first_left_out = word(r, 4) == SpvGroupOperationInclusiveScan ? 2 : 1;
        bits = OP(IAND, bits, OP(ISUB, OP(ISHL, U32(first_left_out), lane_index(b)), U32(1)));
    }
    return OP(POPCOUNT, bits);
}

static uint32_t cluster_size(struct reader *r, uint32_t position)
{
    uint32_t size = spirv_constant_u32(r, position);
    if (!size || size & (size - 1))
        invalid(r, "the cluster size %u is not a power of two", size);
    return size < r->options->subgroup_size ? size : r->options->subgroup_size;
}

static struct ir_instr *source_lane(struct reader *r)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *operand = spirv_scalar(r, 5, CLASS_INT);
    switch (r->opcode) {
    case SpvOpGroupNonUniformShuffle: return operand;
    case SpvOpGroupNonUniformShuffleXor: return OP(IXOR, lane_index(b), operand);
    case SpvOpGroupNonUniformShuffleUp: return OP(ISUB, lane_index(b), operand);
    case SpvOpGroupNonUniformShuffleDown: return OP(IADD, lane_index(b), operand);
    case SpvOpGroupNonUniformQuadBroadcast:
        return OP(IOR, OP(IAND, lane_index(b), U32(~3U)), operand);
    case SpvOpGroupNonUniformQuadSwap: return OP(IXOR, lane_index(b), OP(IADD, operand, U32(1)));
    default: { /* a rotation */
        uint32_t within = (r->length > 6 ? cluster_size(r, 6) : r->options->subgroup_size) - 1;
        struct ir_instr *lane = lane_index(b);
        return OP(IOR, OP(IAND, lane, U32(~within)),
                  OP(IAND, OP(IADD, lane, operand), U32(within)));
    }
    }
}

static void read_reduction(struct reader *r)
{
    /* In the order of their opcodes, from OpGroupNonUniformIAdd. */
    static const struct {
        uint8_t op, class;
    } combiners[] = {
        { IR_OP_IADD, CLASS_INT },   { IR_OP_FADD, CLASS_FLOAT }, { IR_OP_IMUL, CLASS_INT },
        { IR_OP_FMUL, CLASS_FLOAT }, { IR_OP_IMIN, CLASS_INT },   { IR_OP_UMIN, CLASS_INT },
        { IR_OP_FMIN, CLASS_FLOAT }, { IR_OP_IMAX, CLASS_INT },   { IR_OP_UMAX, CLASS_INT },
        { IR_OP_FMAX, CLASS_FLOAT }, { IR_OP_IAND, CLASS_INT },   { IR_OP_IOR, CLASS_INT },
        { IR_OP_IXOR, CLASS_INT },   { IR_OP_IAND, CLASS_BOOL },  { IR_OP_IOR, CLASS_BOOL },
        { IR_OP_IXOR, CLASS_BOOL },
    };
    uint32_t which = r->opcode - SpvOpGroupNonUniformIAdd, cluster = 0;
    if (which >= ARRAY_COUNT(combiners))
        spirv_refuse_opcode(r);
    uint32_t count = value_at(r, 5)->type->scalars;
    spirv_components_as(r, 5, combiners[which].class, count, bits_at(r, 5));

    enum ir_op op = IR_OP_REDUCE;
    switch (word(r, 4)) {
    case SpvGroupOperationReduce: break;
    case SpvGroupOperationInclusiveScan: op = IR_OP_INCLUSIVE_SCAN; break;
    case SpvGroupOperationExclusiveScan: op = IR_OP_EXCLUSIVE_SCAN; break;
    case SpvGroupOperationClusteredReduce:
        cluster = cluster_size(r, 6) % r->options->subgroup_size;
        break;
    default: unsupported(r, "group operation %u is not supported", word(r, 4));
    }
    struct ir_instr **result = map_components(r, 5, op, NULL);
    for (uint32_t i = 0; i < count; i++) {
        result[i]->subop = combiners[which].op;
        result[i]->imm = cluster;
    }
}

void spirv_read_subgroup(struct reader *r)
{
    struct ir_builder *b = &r->b;
    /* The operations from before SPIR-V 1.3 have no scope. */
    bool scoped = r->opcode < SpvOpSubgroupBallotKHR || r->opcode == SpvOpGroupNonUniformRotateKHR;
    uint32_t first = 3 + scoped;
    if (scoped && spirv_constant_u32(r, 3) != SpvScopeSubgroup)
        invalid(r, "the scope must be Subgroup");

    struct ir_instr *single = NULL;
    switch (r->opcode) {
    case SpvOpGroupNonUniformElect: single = ir_build(b, IR_OP_ELECT, 1, 0, NULL); break;
    case SpvOpSubgroupAllKHR:
    case SpvOpGroupNonUniformAll: single = OP(VOTE_ALL, spirv_scalar(r, first, CLASS_BOOL)); break;
    case SpvOpSubgroupAnyKHR:
    case SpvOpGroupNonUniformAny: single = OP(VOTE_ANY, spirv_scalar(r, first, CLASS_BOOL)); break;
    case SpvOpSubgroupAllEqualKHR:
    case SpvOpGroupNonUniformAllEqual: single = all_equal(r, first); break;
    case SpvOpGroupNonUniformInverseBallot: single = ballot_bit(r, lane_index(b)); break;
    case SpvOpGroupNonUniformBallotBitExtract:
        single = ballot_bit(r, spirv_scalar(r, 5, CLASS_INT));
        break;
    case SpvOpGroupNonUniformBallotBitCount: single = count_ballot(r); break;
    case SpvOpGroupNonUniformBallotFindLSB: single = expand_lowest_bit(b, ballot_at(r, 4)); break;
    case SpvOpGroupNonUniformBallotFindMSB: single = expand_highest_bit(b, ballot_at(r, 4)); break;
    case SpvOpSubgroupBallotKHR:
    case SpvOpGroupNonUniformBallot: read_ballot(r, first); break;
    case SpvOpSubgroupFirstInvocationKHR:
    case SpvOpGroupNonUniformBroadcastFirst:
        map_components(r, first, IR_OP_READ_FIRST, NULL);
        break;
    case SpvOpSubgroupReadInvocationKHR:
    case SpvOpGroupNonUniformBroadcast:
        map_components(r, first, IR_OP_READ_LANE, spirv_scalar(r, first + 1, CLASS_INT));
        break;
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpGroupNonUniformRotateKHR: map_components(r, 4, IR_OP_SHUFFLE, source_lane(r)); break;
    default: read_reduction(r);
    }
    if (single)
        *spirv_vector_result(r, single->bits == 1 ? CLASS_BOOL : CLASS_INT, 1) = single;
}
