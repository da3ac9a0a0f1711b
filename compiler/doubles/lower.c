/* lower.c: replaces each operation that takes or gives a double with a call of a routine, or with
 * operations on its two words where those are hardly longer than the call. Reductions and scans
 * must be gone. What only moves 64 bits is left for the lowering of integers. */
#include "compiler/doubles/lower.h"

#include "backend-rtl/codegen/routines.h"
#include "ir/expand.h"

#define HIGH_INFINITY 0x7ff00000U

enum { HIGH_FRACTION_BITS = 20, DOUBLE_BIAS = 1023, EXTRA_FRACTION_BITS = 29 };

static struct ir_instr *low(struct ir_builder *b, struct ir_instr *x)
{
    return ir_convert(b, IR_OP_U2U, x, 32);
}

static struct ir_instr *call(struct ir_builder *b, enum routine_id routine, unsigned count,
                             struct ir_instr *const *arguments)
{
    static const uint8_t result_words[] = {
#define ROUTINE(name, words, glsl) words,
#include "backend-rtl/codegen/routines.def"
#undef ROUTINE
    };
    struct ir_instr *words[ROUTINE_MAX_ARGUMENTS], **next = words;
    for (unsigned i = 0; i < count; i++) {
        *next++ = low(b, arguments[i]);
        *next++ = OP(HIGH, arguments[i]);
    }
    struct ir_instr *tuple = ir_build(b, IR_OP_ROUTINE, 32, next - words, words);
    tuple->imm = routine;
    tuple->components = result_words[routine];
    struct ir_instr *first = ir_extract(b, tuple, 0, 32);
    return tuple->components == 1 ? first : OP(PACK, first, ir_extract(b, tuple, 1, 32));
}

#define CALL(name, count, ...) call(b, ROUTINE_##name, count, (struct ir_instr *[]){ __VA_ARGS__ })

static struct ir_instr *change_high(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                    uint32_t mask)
{
    struct ir_instr *high = ir_op_imm(b, op, OP(HIGH, x), mask);
    return OP(PACK, low(b, x), high);
}

/* 0 for a zero, HIGH_INFINITY for an infinity, and more for a NaN. */
static struct ir_instr *class_of(struct ir_builder *b, struct ir_instr *x)
{
    struct ir_instr *magnitude = OP(IAND, OP(HIGH, x), U32(FLOAT_MAGNITUDE));
    return OP(IOR, magnitude, OP(UMIN, low(b, x), U32(1)));
}

static struct ir_instr *is_negative(struct ir_builder *b, struct ir_instr *x)
{
    return OP(ILT, OP(HIGH, x), U32(0));
}

static struct ir_instr *compare(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                struct ir_instr *y)
{
    struct ir_instr *class = class_of(b, x);
    class = OP(UMAX, class, class_of(b, y));
    struct ir_instr *ordered = OP(ULT, class, U32(HIGH_INFINITY + 1));
    struct ir_instr *equal = OP(IEQ, class, U32(0));
    equal = OP(IOR, equal, OP(IEQ, x, y));
    if (op == IR_OP_FEQ || op == IR_OP_FNEU) {
        struct ir_instr *same = OP(IAND, ordered, equal);
        return op == IR_OP_FEQ ? same : OP(INOT, same);
    }
    struct ir_instr *reversed = is_negative(b, x);
    reversed = OP(IOR, reversed, is_negative(b, y));
    struct ir_instr *less = OP(IXOR, OP(ULT, x, y), reversed);
    less = OP(IAND, less, OP(INOT, equal));
    return OP(IAND, ordered, op == IR_OP_FLT ? less : OP(INOT, less));
}

static struct ir_instr *from_word(struct ir_builder *b, struct ir_instr *x, bool is_signed)
{
    struct ir_instr *size = is_signed ? OP(IABS, x) : x;
    struct ir_instr *zeros = OP(CLZ, size), *bits = OP(ISHL, size, zeros);
    /* The leading one adds itself to the exponent. */
    struct ir_instr *head = OP(IMUL, zeros, U32(-(1U << HIGH_FRACTION_BITS)));
    struct ir_instr *high = OP(IADD, head, OP(USHR, bits, U32(31 - HIGH_FRACTION_BITS)));
    struct ir_instr *bias = U32((DOUBLE_BIAS + 30) << HIGH_FRACTION_BITS);
    if (is_signed)
        bias = expand_copy_sign(b, bias, x);
    high = OP(IADD, high, bias);
    high = OP(SELECT, OP(IEQ, x, U32(0)), U32(0), high);
    return OP(PACK, OP(ISHL, bits, U32(HIGH_FRACTION_BITS + 1)), high);
}

static struct ir_instr *from_float(struct ir_builder *b, struct ir_instr *x)
{
    enum { REBIAS = (DOUBLE_BIAS - FLOAT_BIAS) << HIGH_FRACTION_BITS };
    b->exact = true;
    x = OP(FMUL, x, F32(1)); /* flushes a denormal, and leaves one kind of NaN */
    struct ir_instr *is_finite = OP(FLT, OP(FABS, x), U32(FLOAT_INFINITY));
    struct ir_instr *bias = OP(SELECT, is_finite, U32(REBIAS), U32(2 * REBIAS));
    bias = OP(SELECT, OP(FEQ, x, F32(0)), U32(0), bias);
    struct ir_instr *fields =
        OP(IAND, OP(ISHR, x, U32(32 - EXTRA_FRACTION_BITS)), U32(~(2U * REBIAS)));
    struct ir_instr *high = OP(IADD, fields, bias);
    return OP(PACK, OP(ISHL, x, U32(EXTRA_FRACTION_BITS)), high);
}

/* Rounds to odd at a float's length, so that the second rounding is the only one that shows. */
static struct ir_instr *to_half(struct ir_builder *b, enum ir_op op, struct ir_instr *x)
{
    struct ir_instr *extra = U32(expand_ones(EXTRA_FRACTION_BITS)), *word = low(b, x);
    word = OP(IOR, word, OP(IADD, OP(IAND, word, extra), extra));
    word = OP(IAND, word, OP(INOT, extra));
    struct ir_instr *single = CALL(TO_FLOAT, 1, OP(PACK, word, OP(HIGH, x)));
    if (op == IR_OP_F2F_TOWARD_ZERO) { /* a finite number stays finite */
        struct ir_instr *overflowed = OP(FEQ, OP(FABS, single), U32(FLOAT_INFINITY));
        overflowed = OP(IAND, overflowed, OP(ULT, class_of(b, x), U32(HIGH_INFINITY)));
        single = OP(SELECT, overflowed, ir_op_imm(b, IR_OP_ISUB, single, 1), single);
    }
    return ir_convert(b, op, single, 16);
}

static struct ir_instr *convert(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                unsigned bits)
{
    switch (op) {
    case IR_OP_F2I: return bits == 64 ? CALL(TO_INT64, 1, x) : CALL(TO_INT32, 1, x);
    case IR_OP_F2U: return bits == 64 ? CALL(TO_UINT64, 1, x) : CALL(TO_UINT32, 1, x);
    case IR_OP_I2F: return x->bits == 64 ? CALL(FROM_INT64, 1, x) : from_word(b, x, true);
    case IR_OP_U2F: return x->bits == 64 ? CALL(FROM_UINT64, 1, x) : from_word(b, x, false);
    default:
        return bits == 64   ? from_float(b, x)
               : bits == 32 ? CALL(TO_FLOAT, 1, x)
                            : to_half(b, op, x);
    }
}

static bool has_exact_reciprocal(const struct ir_instr *x)
{
    return ir_is_const(x) && x->value << 12 == 0 && (x->value >> 52 & 0x7ff) - 1 < 2046;
}

/* `latest` is the result of the last call. As the first argument, it needs no move. */
static struct ir_instr *lower(struct ir_builder *b, const struct ir_instr *instr,
                              const struct ir_instr *latest)
{
    bool swaps = latest && instr->src_count > 1 && instr->src[1] == latest &&
                 (ir_is(instr, IR_IS_COMMUTES) || instr->op == IR_OP_FSUB);
    struct ir_instr *x = instr->src[swaps], *y = instr->src_count > 1 ? instr->src[!swaps] : x;
    switch (instr->op) {
    case IR_OP_FNEG: return change_high(b, IR_OP_IXOR, x, FLOAT_SIGN);
    case IR_OP_FABS: return change_high(b, IR_OP_IAND, x, FLOAT_MAGNITUDE);
    case IR_OP_FADD: return CALL(ADD, 2, x, y);
    case IR_OP_FSUB:
        return swaps ? CALL(ADD, 2, change_high(b, IR_OP_IXOR, x, FLOAT_SIGN), y)
                     : CALL(ADD, 2, x, change_high(b, IR_OP_IXOR, y, FLOAT_SIGN));
    case IR_OP_FMUL: return CALL(MULTIPLY, 2, x, y);
    case IR_OP_FFMA: return CALL(MULTIPLY_ADD, 3, x, y, instr->src[2]);
    case IR_OP_FDIV:
        if (has_exact_reciprocal(y))
            return CALL(MULTIPLY, 2, x, OP(FDIV, FLOAT_LIKE(y, 1), y));
        return CALL(DIVIDE, 2, x, y);
    case IR_OP_FSQRT: return CALL(SQUARE_ROOT, 1, x);
    case IR_OP_FRSQ: return CALL(DIVIDE, 2, FLOAT_LIKE(x, 1), CALL(SQUARE_ROOT, 1, x));
    case IR_OP_FMIN: return CALL(MIN, 2, x, y);
    case IR_OP_FMAX: return CALL(MAX, 2, x, y);
    case IR_OP_FTRUNC: return CALL(TRUNCATE, 1, x);
    case IR_OP_FFLOOR: return CALL(FLOOR, 1, x);
    case IR_OP_FCEIL: return CALL(CEILING, 1, x);
    case IR_OP_FROUND_EVEN: return CALL(ROUND, 1, x);
    default:
        return ir_is(instr, IR_IS_COMPARES) ? compare(b, instr->op, x, y)
                                            : convert(b, instr->op, x, instr->bits);
    }
}

static bool involves_a_double(const struct ir_instr *instr)
{
    if (instr->op == IR_OP_I2F || instr->op == IR_OP_U2F || instr->op == IR_OP_F2F) {
        if (instr->bits == 64)
            return true;
    }
    return ir_is(instr, IR_IS_ALU) && ir_is(instr, IR_IS_FLOAT) && instr->src[0]->bits == 64;
}

bool lower_doubles(const struct ir_pass *pass)
{
    if (!(pass->shader->widths & 64))
        return false;
    struct ir_instr *latest = NULL;
    ir_for_each_instr (instr, pass->shader->entry) {
        if (!involves_a_double(instr))
            continue;
        ir_resolve_srcs(instr);
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        latest = lower(&b, instr, latest);
        ir_replace(instr, latest);
    }
    return latest;
}
