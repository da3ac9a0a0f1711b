#include "ir/widths/pairs.h"

struct pair pair_extend(struct ir_builder *b, struct ir_instr *word, bool is_signed)
{
    return (struct pair){ word, is_signed ? OP(ISHR, word, U32(31)) : U32(0) };
}

static bool is_signed_word(struct pair x)
{
    if (ir_is_const(x.low))
        return ir_is_value(x.high, x.low->value >> 31 ? UINT32_MAX : 0);
    return x.high->op == IR_OP_ISHR && x.high->src[0] == x.low && ir_is_value(x.high->src[1], 31);
}

static bool is_unsigned_word(struct pair x)
{
    return ir_is_value(x.high, 0);
}

struct pair pair_select(struct ir_builder *b, struct ir_instr *condition, struct pair x,
                        struct pair y)
{
    struct ir_instr *low = OP(SELECT, condition, x.low, y.low);
    return (struct pair){ low, OP(SELECT, condition, x.high, y.high) };
}

struct ir_instr *pair_less(struct ir_builder *b, struct pair x, struct pair y, bool is_signed)
{
    struct ir_instr *high_less = ir_op(b, is_signed ? IR_OP_ILT : IR_OP_ULT, x.high, y.high);
    struct ir_instr *low_less = OP(ULT, x.low, y.low);
    return OP(IOR, high_less, OP(IAND, low_less, OP(IEQ, x.high, y.high)));
}

/* `op` is IADD or ISUB. A constant `y` takes the carry into itself. */
static struct ir_instr *with_carry(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                   struct ir_instr *y, struct ir_instr *carry)
{
    if (ir_is_const(y))
        return ir_op(b, op, x, OP(SELECT, carry, U32(y->value + 1), y));
    struct ir_instr *plain = ir_op(b, op, x, y);
    return ir_op(b, op, plain, OP(SELECT, carry, U32(1), U32(0)));
}

struct pair pair_add(struct ir_builder *b, struct pair x, struct pair y)
{
    if (ir_is_const(x.high) && !ir_is_const(y.high))
        return pair_add(b, y, x);
    struct ir_instr *low = OP(IADD, x.low, y.low);
    return (struct pair){ low, with_carry(b, IR_OP_IADD, x.high, y.high, OP(ULT, low, y.low)) };
}

struct pair pair_subtract(struct ir_builder *b, struct pair x, struct pair y)
{
    struct ir_instr *high = with_carry(b, IR_OP_ISUB, x.high, y.high, OP(ULT, x.low, y.low));
    return (struct pair){ OP(ISUB, x.low, y.low), high };
}

struct pair pair_apply_sign(struct ir_builder *b, struct pair x, struct ir_instr *sign)
{
    struct pair negated = pair_subtract(b, pair_extend(b, U32(0), false), x);
    return pair_select(b, OP(ILT, sign, U32(0)), negated, x);
}

struct pair pair_magnitude(struct ir_builder *b, struct pair x)
{
    return is_signed_word(x) ? pair_extend(b, OP(IABS, x.low), false)
                             : pair_apply_sign(b, x, x.high);
}

static struct pair multiply_words(struct ir_builder *b, enum ir_op high, struct ir_instr *x,
                                  struct ir_instr *y)
{
    struct ir_instr *low = OP(IMUL, x, y);
    return (struct pair){ low, ir_op(b, high, x, y) };
}

struct pair pair_multiply(struct ir_builder *b, struct pair x, struct pair y)
{
    if (is_signed_word(x) && is_signed_word(y))
        return multiply_words(b, IR_OP_IMUL_HIGH, x.low, y.low);
    struct pair product = multiply_words(b, IR_OP_UMUL_HIGH, x.low, y.low);
    product.high = OP(IADD, OP(IMUL, x.low, y.high), product.high);
    product.high = OP(IADD, OP(IMUL, x.high, y.low), product.high);
    return product;
}

/* x * y + addend, which cannot overflow. */
static struct pair multiply_add(struct ir_builder *b, struct ir_instr *x, struct ir_instr *y,
                                struct ir_instr *addend)
{
    return pair_add(b, multiply_words(b, IR_OP_UMUL_HIGH, x, y), pair_extend(b, addend, false));
}

struct pair pair_multiply_high(struct ir_builder *b, struct pair x, struct pair y)
{
    struct pair first = multiply_add(b, x.high, y.low, OP(UMUL_HIGH, x.low, y.low));
    struct pair second = multiply_add(b, x.low, y.high, first.low);
    return pair_add(b, multiply_add(b, x.high, y.high, first.high),
                    pair_extend(b, second.high, false));
}

struct pair pair_shift(struct ir_builder *b, enum ir_op op, struct pair x, struct ir_instr *count)
{
    /* Bits leave the word `from` and enter `to`. */
    bool left = op == IR_OP_ISHL;
    struct ir_instr *from = left ? x.low : x.high, *to = left ? x.high : x.low, *crossing;
    enum ir_op along = left ? IR_OP_ISHL : IR_OP_USHR, against = left ? IR_OP_USHR : IR_OP_ISHL;
    if (ir_is_const(count)) {
        uint32_t within = count->value % 32;
        crossing = within ? ir_op(b, against, from, U32(32 - within)) : U32(0);
    } else {
        struct ir_instr *rest = OP(INOT, count);
        crossing = ir_op(b, against, ir_op(b, against, from, U32(1)), rest);
    }
    struct ir_instr *within = ir_is_const(count) ? U32(count->value % 32) : count;
    struct ir_instr *shifted = ir_op(b, op, from, within);
    struct ir_instr *joined = OP(IADD, ir_op(b, along, to, within), crossing);
    struct ir_instr *filler = pair_extend(b, from, op == IR_OP_ISHR).high;
    struct ir_instr *far = OP(INE, OP(IAND, count, U32(32)), U32(0));
    struct pair if_far = left ? (struct pair){ filler, shifted } : (struct pair){ shifted, filler };
    struct pair if_near =
        left ? (struct pair){ shifted, joined } : (struct pair){ joined, shifted };
    return ir_is_const(far) ? (far->value ? if_far : if_near)
                            : pair_select(b, far, if_far, if_near);
}

/* Rounded twice. */
static struct ir_instr *approximate(struct ir_builder *b, struct pair x)
{
    struct ir_instr *low = OP(U2F, x.low);
    return OP(FADD, OP(FMUL, OP(U2F, x.high), F32(0x1p32F)), low);
}

/* Takes 2^shift times a word off the quotient that is still to be found, and gives that word. */
static struct ir_instr *divide_step(struct ir_builder *b, struct pair *rest, struct pair divisor,
                                    struct ir_instr *inverse, unsigned shift)
{
    if (shift)
        inverse = OP(FMUL, inverse, F32(1 / (float)((uint64_t)1 << shift)));
    struct ir_instr *digits = OP(F2U, OP(FMUL, approximate(b, *rest), inverse));
    struct pair step = pair_shift(b, IR_OP_ISHL, divisor, U32(shift));
    *rest = pair_subtract(b, *rest, pair_multiply(b, pair_extend(b, digits, false), step));
    return digits;
}

/* A float estimate of a quotient has six roundings and a reciprocal, which are within 2^-21 of it
 * together. Lowered by that much, it is never too large, and each step finds 20 bits. The four
 * leave at most 1. */
struct pair pair_divide(struct ir_builder *b, struct pair x, struct pair y, struct pair *remainder)
{
    if (is_unsigned_word(x) && is_unsigned_word(y)) {
        *remainder = pair_extend(b, OP(UMOD, x.low, y.low), false);
        return pair_extend(b, OP(UDIV, x.low, y.low), false);
    }
    struct ir_instr *inverse = OP(FMUL, OP(FRCP, approximate(b, y)), F32(1 - 0x1p-21F));
    struct pair quotient = pair_extend(b, U32(0), false);
    if (!is_unsigned_word(x)) {
        struct ir_instr *top = divide_step(b, &x, y, inverse, 32);
        struct ir_instr *middle = divide_step(b, &x, y, inverse, 16);
        quotient = pair_shift(b, IR_OP_ISHL, pair_extend(b, middle, false), U32(16));
        quotient.high = OP(IADD, quotient.high, top);
    }
    struct ir_instr *bottom = divide_step(b, &x, y, inverse, 0);
    bottom = OP(IADD, bottom, divide_step(b, &x, y, inverse, 0));
    struct ir_instr *done = pair_less(b, x, y, false);
    *remainder = pair_select(b, done, x, pair_subtract(b, x, y));
    bottom = OP(IADD, bottom, OP(SELECT, done, U32(0), U32(1)));
    return pair_add(b, quotient, pair_extend(b, bottom, false));
}

/* The top 32 bits are converted, the last of them set if any below is. */
struct ir_instr *pair_to_float(struct ir_builder *b, struct pair x, bool is_signed)
{
    if (is_unsigned_word(x) || (is_signed && is_signed_word(x)))
        return ir_op(b, is_unsigned_word(x) ? IR_OP_U2F : IR_OP_I2F, x.low);
    if (is_signed)
        return expand_copy_sign(b, pair_to_float(b, pair_magnitude(b, x), false), x.high);
    struct ir_instr *zeros = OP(CLZ, x.high);
    struct pair top = pair_shift(b, IR_OP_ISHL, x, zeros);
    struct ir_instr *rounded = OP(U2F, OP(IOR, top.high, OP(UMIN, top.low, U32(1))));
    return OP(FMUL, rounded,
              OP(IADD, OP(IMUL, zeros, U32(-(1U << FLOAT_FRACTION_BITS))), F32(0x1p32F)));
}

struct pair pair_from_float(struct ir_builder *b, struct ir_instr *x, bool is_signed)
{
    struct ir_instr *size = is_signed ? OP(FABS, x) : OP(FMAX, x, F32(0));
    struct ir_instr *scaled = OP(FTRUNC, OP(FMUL, size, F32(0x1p-32F)));
    /* The limit makes the low word saturate when the high one does. */
    struct ir_instr *taken = OP(FMUL, OP(FMIN, scaled, F32(0x1p32F - 0x1p8F)), F32(-0x1p32F));
    struct pair whole = { OP(F2U, OP(FADD, taken, size)) };
    whole.high = OP(F2U, scaled);
    if (!is_signed)
        return whole;
    struct pair limit = { OP(INOT, OP(ISHR, x, U32(31))) };
    limit.high = OP(IXOR, limit.low, U32(FLOAT_SIGN));
    struct pair within = pair_apply_sign(b, whole, x);
    return pair_select(b, OP(FGE, size, F32(0x1p63F)), limit, within);
}
