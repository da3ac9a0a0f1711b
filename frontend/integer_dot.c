/* integer_dot.c: dot products of integer vectors, and of bytes packed in a word. */
#include "frontend/expand.h"
#include "frontend/reader.h"
#include "ir/widths/evaluate.h"

enum { PACKED_BYTES = 4 };

static void take_factors(struct reader *r, uint32_t position, bool is_signed, unsigned bits,
                         struct ir_instr **factors)
{
    uint32_t count = value_at(r, 3)->type->scalars;
    struct ir_instr *const *x =
        spirv_components_as(r, position, CLASS_INT, count, count == 1 ? 32 : bits_at(r, 3));
    for (uint32_t i = 0; i < (count == 1 ? PACKED_BYTES : count); i++) {
        struct ir_instr *factor =
            count > 1 ? x[i]
                      : (is_signed ? expand_signed_field : expand_field)(&r->b, x[0], 8 * i, 8);
        factors[i] = ir_convert(&r->b, is_signed ? IR_OP_I2I : IR_OP_U2U, factor, bits);
    }
}

static struct ir_instr *add_saturating(struct ir_builder *b, struct ir_instr *x, struct ir_instr *y,
                                       bool is_signed)
{
    if (!is_signed)
        return OP(IADD, x, OP(UMIN, y, OP(INOT, x)));
    struct ir_instr *sum = OP(IADD, x, y);
    struct ir_instr *overflows = OP(IXOR, OP(ILT, sum, x), ir_op_imm(b, IR_OP_ILT, y, 0));
    struct ir_instr *limit =
        ir_op_imm(b, IR_OP_IXOR, OP(ISHR, y, U32(x->bits - 1)), ir_all_ones(x->bits - 1));
    return OP(SELECT, overflows, limit, sum);
}

void spirv_read_integer_dot(struct reader *r)
{
    /* The six opcodes run signed, unsigned, mixed; first plain, then with a saturating sum. */
    enum { SIGNED, UNSIGNED, MIXED, KINDS };
    uint32_t kind = (r->opcode - SpvOpSDot) % KINDS, count = value_at(r, 3)->type->scalars;
    struct ir_builder *b = &r->b;
    struct ir_instr **result = spirv_vector_result(r, CLASS_INT, 1);
    unsigned result_bits = r->result->value.type->bits;
    unsigned bits = count == 1 || bits_at(r, 3) == 8 ? 32 : result_bits;

    struct ir_instr *x[4] = { 0 }, *y[4] = { 0 };
    take_factors(r, 3, kind != UNSIGNED, bits, x);
    take_factors(r, 4, kind == SIGNED, bits, y);
    struct ir_instr *sum = OP(IMUL, x[0], y[0]);
    for (uint32_t i = 1; i < ARRAY_COUNT(x) && x[i]; i++)
        sum = OP(IADD, OP(IMUL, x[i], y[i]), sum);
    *result = ir_convert(b, kind == UNSIGNED ? IR_OP_U2U : IR_OP_I2I, sum, result_bits);
    if (r->opcode >= SpvOpSDotAccSat)
        *result = add_saturating(b, spirv_components_as(r, 5, CLASS_INT, 1, result_bits)[0],
                                 *result, kind != UNSIGNED);
}
