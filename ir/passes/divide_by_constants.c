/* divide_by_constants.c: division and remainder by a constant become a multiplication by its scaled
 * reciprocal, after Granlund and Montgomery. Division by zero is left to the target. */
#include "ir/divide.h"
#include "ir/pass.h"
#include "ir/widths/evaluate.h"

static unsigned ceil_log2(uint64_t value)
{
    return value > 1 ? 64 - __builtin_clzll(value - 1) : 0;
}

static __uint128_t power_of_two(unsigned exponent)
{
    return (__uint128_t)1 << exponent;
}

static bool is_power_of_two(uint64_t value)
{
    return !(value & (value - 1));
}

static struct ir_instr *divide_unsigned(struct ir_builder *b, struct ir_instr *x, uint64_t divisor)
{
    unsigned log = ceil_log2(divisor);
    if (is_power_of_two(divisor))
        return ir_op_imm(b, IR_OP_USHR, x, log);

    /* The rounded-up reciprocal is right for every x when its error is at most 2^(log - 1). */
    __uint128_t scale = power_of_two(x->bits - 1 + log), reciprocal = scale / divisor + 1;
    if (reciprocal * divisor - scale <= power_of_two(log - 1))
        return ir_op_imm(b, IR_OP_USHR, ir_op_imm(b, IR_OP_UMUL_HIGH, x, reciprocal), log - 1);

    /* Otherwise it takes one bit more: add x for the top one, halving first so as not to overflow.
     */
    uint64_t low_bits = ((power_of_two(log) - divisor) << x->bits) / divisor + 1;
    struct ir_instr *high = ir_op_imm(b, IR_OP_UMUL_HIGH, x, low_bits);
    struct ir_instr *half = ir_op_imm(b, IR_OP_USHR, ir_op(b, IR_OP_ISUB, x, high), 1);
    return ir_op_imm(b, IR_OP_USHR, ir_op(b, IR_OP_IADD, half, high), log - 1);
}

/* Rounds towards zero. `divisor` is from 1 to the size of the lowest number. */
static struct ir_instr *divide_signed(struct ir_builder *b, struct ir_instr *x, uint64_t divisor)
{
    unsigned log = ceil_log2(divisor);
    if (divisor == 1)
        return x;
    struct ir_instr *sign = ir_op_imm(b, IR_OP_ISHR, x, x->bits - 1);
    if (is_power_of_two(divisor)) {
        struct ir_instr *bias = ir_op_imm(b, IR_OP_USHR, sign, x->bits - log);
        return ir_op_imm(b, IR_OP_ISHR, ir_op(b, IR_OP_IADD, x, bias), log);
    }
    uint64_t reciprocal = power_of_two(x->bits - 1 + log) / divisor + 1;
    struct ir_instr *high = ir_op(b, IR_OP_IADD, ir_op_imm(b, IR_OP_IMUL_HIGH, x, reciprocal), x);
    return ir_op(b, IR_OP_ISUB, ir_op_imm(b, IR_OP_ISHR, high, log - 1), sign);
}

static struct ir_instr *remainder_of(struct ir_builder *b, struct ir_instr *x,
                                     struct ir_instr *quotient, uint64_t divisor)
{
    return ir_op(b, IR_OP_IADD, ir_op_imm(b, IR_OP_IMUL, quotient, -divisor), x);
}

struct ir_instr *ir_divide_by_constant(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                       uint64_t divisor)
{
    if (op == IR_OP_UDIV)
        return divide_unsigned(b, x, divisor);
    if (op == IR_OP_UMOD)
        return remainder_of(b, x, divide_unsigned(b, x, divisor), divisor);

    bool negative = divisor >> (x->bits - 1);
    uint64_t magnitude = negative ? -divisor & ir_all_ones(x->bits) : divisor;
    if (op == IR_OP_IMOD && !negative && is_power_of_two(divisor))
        return ir_op_imm(b, IR_OP_IAND, x, divisor - 1);
    struct ir_instr *quotient = divide_signed(b, x, magnitude);
    if (op == IR_OP_IDIV)
        return negative ? ir_op(b, IR_OP_INEG, quotient) : quotient;

    struct ir_instr *rest = remainder_of(b, x, quotient, magnitude);
    if (op == IR_OP_IREM)
        return rest;
    struct ir_instr *wrong_sign =
        negative ? ir_op_imm(b, IR_OP_IGE, rest, 1) : ir_op_imm(b, IR_OP_ILT, rest, 0);
    return ir_op(b, IR_OP_SELECT, wrong_sign, ir_op_imm(b, IR_OP_IADD, rest, divisor), rest);
}

bool ir_divide_by_constants(const struct ir_pass *pass)
{
    if (!memchr(&pass->shader->ever_had[IR_OP_UDIV], true, IR_OP_IMOD + 1 - IR_OP_UDIV))
        return false;

    bool progress = false;
    ir_for_each_instr (instr, pass->shader->entry) {
        if (!ir_is_division(instr) || instr->bits != 32)
            continue;
        const struct ir_instr *divisor = ir_resolve(instr->src[1]);
        if (!ir_is_const(divisor) || !divisor->value)
            continue;
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        ir_replace(instr, ir_divide_by_constant(&b, instr->op, instr->src[0], divisor->value));
        progress = true;
    }
    return progress;
}
