/* arithmetic.c: arithmetic, logic and comparisons, one component at a time. */
#include <math.h>

#include "frontend/expand.h"
#include "frontend/reader.h"
#include "ir/widths/evaluate.h"

enum { SWAP = 1, NEGATE = 2, SHIFTS = 4 };

#define EXPANDED IR_OP_COUNT /* by expand(), below */

/* An instruction whose operands all have one class, and as many components as its result. */
struct rule {
    uint8_t operand_count, operand_class, result_class, op, flags;
};

#define INT(count, op)                                                                             \
    {                                                                                              \
        count, CLASS_INT, CLASS_INT, op                                                            \
    }
#define FLOAT(count, op)                                                                           \
    {                                                                                              \
        count, CLASS_FLOAT, CLASS_FLOAT, op                                                        \
    }
#define LOGIC(count, op, flags)                                                                    \
    {                                                                                              \
        count, CLASS_BOOL, CLASS_BOOL, op, flags                                                   \
    }
#define INT_TEST(op, flags)                                                                        \
    {                                                                                              \
        2, CLASS_INT, CLASS_BOOL, op, flags                                                        \
    }
#define FLOAT_TEST(count, op, flags)                                                               \
    {                                                                                              \
        count, CLASS_FLOAT, CLASS_BOOL, op, flags                                                  \
    }

static const struct rule rules[] = {
    [SpvOpSNegate] = INT(1, IR_OP_INEG),
    [SpvOpIAdd] = INT(2, IR_OP_IADD),
    [SpvOpISub] = INT(2, IR_OP_ISUB),
    [SpvOpIMul] = INT(2, IR_OP_IMUL),
    [SpvOpUDiv] = INT(2, IR_OP_UDIV),
    [SpvOpSDiv] = INT(2, IR_OP_IDIV),
    [SpvOpUMod] = INT(2, IR_OP_UMOD),
    [SpvOpSRem] = INT(2, IR_OP_IREM),
    [SpvOpSMod] = INT(2, IR_OP_IMOD),
    [SpvOpShiftRightLogical] = { 2, CLASS_INT, CLASS_INT, IR_OP_USHR, SHIFTS },
    [SpvOpShiftRightArithmetic] = { 2, CLASS_INT, CLASS_INT, IR_OP_ISHR, SHIFTS },
    [SpvOpShiftLeftLogical] = { 2, CLASS_INT, CLASS_INT, IR_OP_ISHL, SHIFTS },
    [SpvOpBitwiseOr] = INT(2, IR_OP_IOR),
    [SpvOpBitwiseXor] = INT(2, IR_OP_IXOR),
    [SpvOpBitwiseAnd] = INT(2, IR_OP_IAND),
    [SpvOpNot] = INT(1, IR_OP_INOT),
    [SpvOpBitReverse] = INT(1, IR_OP_BIT_REVERSE),
    [SpvOpBitCount] = INT(1, IR_OP_POPCOUNT),

    [SpvOpFNegate] = FLOAT(1, IR_OP_FNEG),
    [SpvOpFAdd] = FLOAT(2, IR_OP_FADD),
    [SpvOpFSub] = FLOAT(2, IR_OP_FSUB),
    [SpvOpFMul] = FLOAT(2, IR_OP_FMUL),
    [SpvOpFDiv] = FLOAT(2, EXPANDED),
    [SpvOpFRem] = FLOAT(2, EXPANDED),
    [SpvOpFMod] = FLOAT(2, EXPANDED),
    [SpvOpQuantizeToF16] = FLOAT(1, EXPANDED),

    [SpvOpLogicalEqual] = LOGIC(2, IR_OP_IXOR, NEGATE),
    [SpvOpLogicalNotEqual] = LOGIC(2, IR_OP_IXOR, 0),
    [SpvOpLogicalOr] = LOGIC(2, IR_OP_IOR, 0),
    [SpvOpLogicalAnd] = LOGIC(2, IR_OP_IAND, 0),
    [SpvOpLogicalNot] = LOGIC(1, IR_OP_INOT, 0),

    [SpvOpIEqual] = INT_TEST(IR_OP_IEQ, 0),
    [SpvOpINotEqual] = INT_TEST(IR_OP_INE, 0),
    [SpvOpULessThan] = INT_TEST(IR_OP_ULT, 0),
    [SpvOpSLessThan] = INT_TEST(IR_OP_ILT, 0),
    [SpvOpUGreaterThan] = INT_TEST(IR_OP_ULT, SWAP),
    [SpvOpSGreaterThan] = INT_TEST(IR_OP_ILT, SWAP),
    [SpvOpUGreaterThanEqual] = INT_TEST(IR_OP_UGE, 0),
    [SpvOpSGreaterThanEqual] = INT_TEST(IR_OP_IGE, 0),
    [SpvOpULessThanEqual] = INT_TEST(IR_OP_UGE, SWAP),
    [SpvOpSLessThanEqual] = INT_TEST(IR_OP_IGE, SWAP),

    [SpvOpIsNan] = FLOAT_TEST(1, EXPANDED, 0),
    [SpvOpIsInf] = FLOAT_TEST(1, EXPANDED, 0),
    [SpvOpFOrdEqual] = FLOAT_TEST(2, IR_OP_FEQ, 0),
    [SpvOpFUnordNotEqual] = FLOAT_TEST(2, IR_OP_FNEU, 0),
    [SpvOpFOrdNotEqual] = FLOAT_TEST(2, EXPANDED, 0),
    [SpvOpFUnordEqual] = FLOAT_TEST(2, EXPANDED, NEGATE),
    [SpvOpFOrdLessThan] = FLOAT_TEST(2, IR_OP_FLT, 0),
    [SpvOpFOrdGreaterThan] = FLOAT_TEST(2, IR_OP_FLT, SWAP),
    [SpvOpFOrdGreaterThanEqual] = FLOAT_TEST(2, IR_OP_FGE, 0),
    [SpvOpFOrdLessThanEqual] = FLOAT_TEST(2, IR_OP_FGE, SWAP),
    [SpvOpFUnordGreaterThanEqual] = FLOAT_TEST(2, IR_OP_FLT, NEGATE),
    [SpvOpFUnordLessThanEqual] = FLOAT_TEST(2, IR_OP_FLT, SWAP | NEGATE),
    [SpvOpFUnordLessThan] = FLOAT_TEST(2, IR_OP_FGE, NEGATE),
    [SpvOpFUnordGreaterThan] = FLOAT_TEST(2, IR_OP_FGE, SWAP | NEGATE),
};

static struct ir_instr *remainder_of(struct ir_builder *b, struct ir_instr *x, struct ir_instr *y,
                                     enum ir_op rounding)
{
    struct ir_instr *quotient = ir_op(b, rounding, expand_divide(b, x, y));
    struct ir_instr *rest = OP(FSUB, x, OP(FMUL, quotient, y));
    /* An approximate quotient can fall just short of a whole one, which would make mod(6, 3) 3. */
    return OP(SELECT, OP(FEQ, OP(FABS, rest), OP(FABS, y)), FLOAT_LIKE(x, 0), rest);
}

static struct ir_instr *without_sign(struct ir_builder *b, struct ir_instr *x)
{
    return ir_op_imm(b, IR_OP_IAND, x, ir_all_ones(x->bits - 1));
}

static struct ir_instr *expand(struct ir_builder *b, uint32_t opcode, struct ir_instr *x,
                               struct ir_instr *y)
{
    switch (opcode) {
    case SpvOpFDiv: return expand_divide(b, x, y);
    case SpvOpFRem: return remainder_of(b, x, y, IR_OP_FTRUNC);
    case SpvOpFMod: return remainder_of(b, x, y, IR_OP_FFLOOR);
    case SpvOpQuantizeToF16: return expand_quantize_to_half(b, x);
    /* These two test bits, which no rewrite that assumes finite numbers can undo. */
    case SpvOpIsNan: return OP(ULT, FLOAT_LIKE(x, INFINITY), without_sign(b, x));
    case SpvOpIsInf: return OP(IEQ, without_sign(b, x), FLOAT_LIKE(x, INFINITY));
    default: return OP(IOR, OP(FLT, x, y), OP(FLT, y, x)); /* ordered and unequal */
    }
}

static void apply_rule(struct reader *r, const struct rule *rule)
{
    struct ir_builder *b = &r->b;
    const struct ir_type *type = value_at(r, 3)->type;
    if (type->is_pointer)
        invalid(r, "%%%u is a pointer, where a number is needed", word(r, 3));
    uint32_t count = type->scalars;
    unsigned bits = rule->op != EXPANDED              ? bits_at(r, 3)
                    : r->opcode == SpvOpQuantizeToF16 ? 32
                                                      : formula_bits_at(r, 3);
    struct ir_instr *const *x = spirv_components_as(r, 3, rule->operand_class, count, bits),
                           *const *y = x;
    if (rule->operand_count == 2)
        y = spirv_components_as(r, 4, rule->operand_class, count, rule->flags & SHIFTS ? 32 : bits);
    struct ir_instr **result = spirv_vector_result(r, rule->result_class, count);
    for (uint32_t i = 0; i < count; i++) {
        if (rule->op == EXPANDED)
            result[i] = expand(b, r->opcode, x[i], y[i]);
        else if (rule->flags & SWAP)
            result[i] = ir_op(b, rule->op, y[i], x[i]);
        else
            result[i] = ir_op(b, rule->op, x[i], y[i]);
        if (rule->flags & NEGATE)
            result[i] = OP(INOT, result[i]);
    }
}

static void read_any_or_all(struct reader *r, enum ir_op op)
{
    uint32_t count = value_at(r, 3)->type->scalars;
    struct ir_instr *const *x = spirv_components(r, 3, CLASS_BOOL, count), *combined = x[0];
    for (uint32_t i = 1; i < count; i++)
        combined = ir_op(&r->b, op, combined, x[i]);
    *spirv_vector_result(r, CLASS_BOOL, 1) = combined;
}

static void read_bit_field(struct reader *r, enum ir_op op)
{
    bool insert = op == IR_OP_BITFIELD_INSERT;
    uint32_t count = value_at(r, 3)->type->scalars;
    struct ir_instr *const *base = spirv_components_as(r, 3, CLASS_INT, count, bits_at(r, 3));
    struct ir_instr *const *inserted =
        spirv_components_as(r, 3 + insert, CLASS_INT, count, bits_at(r, 3));
    struct ir_instr *offset = spirv_scalar(r, 4 + insert, CLASS_INT);
    struct ir_instr *width = spirv_scalar(r, 5 + insert, CLASS_INT);
    struct ir_instr **result = spirv_vector_result(r, CLASS_INT, count);
    for (uint32_t i = 0; i < count; i++) {
        result[i] = insert ? ir_op(&r->b, op, base[i], inserted[i], offset, width)
                           : ir_op(&r->b, op, base[i], offset, width);
    }
}

static struct ir_instr *high_half(struct ir_builder *b, uint32_t opcode, struct ir_instr *x,
                                  struct ir_instr *y, struct ir_instr *low)
{
    switch (opcode) {
    case SpvOpIAddCarry: return OP(SELECT, OP(ULT, low, x), U32(1), U32(0));
    case SpvOpISubBorrow: return OP(SELECT, OP(ULT, x, y), U32(1), U32(0));
    case SpvOpUMulExtended: return OP(UMUL_HIGH, x, y);
    default: return OP(IMUL_HIGH, x, y);
    }
}

static void read_double_width(struct reader *r, enum ir_op low_op)
{
    uint32_t count = spirv_pair_length(r, CLASS_INT, CLASS_INT);
    struct ir_instr *const *x = spirv_components_as(r, 3, CLASS_INT, count, bits_at(r, 3));
    struct ir_instr *const *y = spirv_components_as(r, 4, CLASS_INT, count, bits_at(r, 3));
    struct ir_instr **result = spirv_result(r, spirv_result_type(r));
    for (uint32_t i = 0; i < count; i++) {
        result[i] = ir_op(&r->b, low_op, x[i], y[i]);
        result[count + i] = high_half(&r->b, r->opcode, x[i], y[i], result[i]);
    }
}

void spirv_read_arithmetic(struct reader *r)
{
    if (r->opcode < ARRAY_COUNT(rules) && rules[r->opcode].operand_count) {
        apply_rule(r, &rules[r->opcode]);
        return;
    }
    switch (r->opcode) {
    case SpvOpSelect: spirv_read_select(r); break;
    case SpvOpAny: read_any_or_all(r, IR_OP_IOR); break;
    case SpvOpAll: read_any_or_all(r, IR_OP_IAND); break;
    case SpvOpBitFieldInsert: read_bit_field(r, IR_OP_BITFIELD_INSERT); break;
    case SpvOpBitFieldSExtract: read_bit_field(r, IR_OP_IBITFIELD_EXTRACT); break;
    case SpvOpBitFieldUExtract: read_bit_field(r, IR_OP_UBITFIELD_EXTRACT); break;
    case SpvOpIAddCarry: read_double_width(r, IR_OP_IADD); break;
    case SpvOpISubBorrow: read_double_width(r, IR_OP_ISUB); break;
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: read_double_width(r, IR_OP_IMUL); break;
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
    case SpvOpDot: spirv_read_matrix(r); break;
    case SpvOpSDot ... SpvOpSUDotAccSat: spirv_read_integer_dot(r); break;
    default: spirv_read_conversion(r);
    }
}
