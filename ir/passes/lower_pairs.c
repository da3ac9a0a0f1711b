/* lower_pairs.c: each 64-bit value becomes two words. Doubles may only be moved by now, and scans
 * and reductions must be gone. Memory must be reached by byte address. */
#include "ir/address.h"
#include "ir/divide.h"
#include "ir/widths/pairs.h"

/* The `aux` of a 64-bit instruction is its pair, and stays once it is removed. */
static struct pair pair_of(struct ir_builder *b, const struct ir_instr *value)
{
    if (value->op == IR_OP_UNDEF)
        return (struct pair){ ir_undef(b->shader, 32), ir_undef(b->shader, 32) };
    if (ir_is_const(value))
        return (struct pair){ U32(value->value), U32(value->value >> 32) };
    return *(const struct pair *)value->aux;
}

static struct ir_instr *low_bits(struct ir_builder *b, struct ir_instr *count)
{
    struct ir_instr *ones = OP(USHR, ir_const(b->shader, 64, UINT64_MAX), OP(INEG, count));
    return OP(SELECT, OP(IEQ, count, U32(0)), INT_LIKE(ones, 0), ones);
}

static struct ir_instr *if_negative(struct ir_builder *b, struct ir_instr *x,
                                    struct ir_instr *value)
{
    return OP(IAND, value, OP(ISHR, x, U32(63)));
}

/* The operations that are best put in terms of other 64-bit ones. NULL for the rest. */
static struct ir_instr *expand(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *const *src = instr->src;
    if (ir_is_division(instr) && ir_is_const(src[1]) && src[1]->value)
        return ir_divide_by_constant(b, instr->op, src[0], src[1]->value);
    switch (instr->op) {
    case IR_OP_IMAD: return OP(IADD, OP(IMUL, src[0], src[1]), src[2]);
    case IR_OP_IMUL_HIGH: {
        struct ir_instr *high = OP(UMUL_HIGH, src[0], src[1]);
        high = OP(ISUB, high, if_negative(b, src[0], src[1]));
        return OP(ISUB, high, if_negative(b, src[1], src[0]));
    }
    case IR_OP_IMOD: {
        struct ir_instr *rest = OP(IREM, src[0], src[1]);
        struct ir_instr *adjusted =
            OP(IADD, rest, if_negative(b, OP(IXOR, src[0], src[1]), src[1]));
        return OP(SELECT, ir_op_imm(b, IR_OP_IEQ, rest, 0), rest, adjusted);
    }
    case IR_OP_UBITFIELD_EXTRACT: {
        struct ir_instr *mask = low_bits(b, src[2]);
        return OP(IAND, OP(USHR, src[0], src[1]), mask);
    }
    case IR_OP_IBITFIELD_EXTRACT: {
        struct ir_instr *unused = OP(INEG, src[2]);
        struct ir_instr *field = OP(ISHR, OP(ISHL, src[0], OP(ISUB, unused, src[1])), unused);
        return OP(SELECT, OP(IEQ, src[2], U32(0)), INT_LIKE(field, 0), field);
    }
    case IR_OP_BITFIELD_INSERT: {
        struct ir_instr *mask = OP(ISHL, low_bits(b, src[3]), src[2]);
        return OP(IXOR, src[0], OP(IAND, OP(IXOR, src[0], OP(ISHL, src[1], src[2])), mask));
    }
    default: return NULL;
    }
}

/* A copy of the instruction on the low or high words of its 64-bit sources. */
static struct ir_instr *copy_for_word(const struct ir_pass *pass, struct ir_builder *b,
                                      const struct ir_instr *instr, bool high)
{
    struct ir_instr *copy = ir_insert_copy(b, instr);
    copy->bits = instr->bits ? 32 : 0;
    for (unsigned i = 0; instr->op != IR_OP_PHI && i < instr->src_count; i++)
        if (instr->src[i]->bits == 64)
            copy->src[i] = high ? pair_of(b, instr->src[i]).high : pair_of(b, instr->src[i]).low;
    if (high && ir_is_memory_access(instr))
        ir_set_address(pass, copy, copy->src[IR_SRC_OFFSET], copy->src[IR_SRC_UNIFORM_OFFSET],
                       copy->imm + 4);
    return copy;
}

static struct pair word_by_word(const struct ir_pass *pass, struct ir_builder *b,
                                const struct ir_instr *instr)
{
    struct ir_instr *low = copy_for_word(pass, b, instr, false);
    return (struct pair){ low, copy_for_word(pass, b, instr, true) };
}

static struct pair divide(struct ir_builder *b, enum ir_op op, struct pair x, struct pair y)
{
    struct pair remainder, quotient;
    if (op == IR_OP_UDIV || op == IR_OP_UMOD) {
        quotient = pair_divide(b, x, y, &remainder);
        return op == IR_OP_UDIV ? quotient : remainder;
    }
    struct pair dividend = pair_magnitude(b, x);
    quotient = pair_divide(b, dividend, pair_magnitude(b, y), &remainder);
    return op == IR_OP_IDIV ? pair_apply_sign(b, quotient, OP(IXOR, x.high, y.high))
                            : pair_apply_sign(b, remainder, x.high);
}

static struct pair count_bits(struct ir_builder *b, enum ir_op op, struct pair x)
{
    struct ir_instr *low = ir_op(b, op, x.low), *high = ir_op(b, op, x.high);
    if (op == IR_OP_BIT_REVERSE)
        return (struct pair){ high, low };
    if (op == IR_OP_CLZ)
        low = OP(SELECT, OP(IEQ, x.high, U32(0)), low, U32(0));
    return pair_extend(b, OP(IADD, high, low), false);
}

static struct pair compute(const struct ir_pass *pass, struct ir_builder *b,
                           const struct ir_instr *instr, struct pair x, struct pair y)
{
    enum ir_op op = instr->op;
    switch (op) {
    case IR_OP_MOV: return x;
    case IR_OP_PACK: return (struct pair){ instr->src[0], instr->src[1] };
    case IR_OP_U2U:
    case IR_OP_I2I: return pair_extend(b, ir_convert(b, op, instr->src[0], 32), op == IR_OP_I2I);
    case IR_OP_F2I:
    case IR_OP_F2U: return pair_from_float(b, instr->src[0], op == IR_OP_F2I);
    case IR_OP_IADD: return pair_add(b, x, y);
    case IR_OP_ISUB: return pair_subtract(b, x, y);
    case IR_OP_INEG: return pair_subtract(b, pair_extend(b, U32(0), false), x);
    case IR_OP_IABS: return pair_magnitude(b, x);
    case IR_OP_IMUL: return pair_multiply(b, x, y);
    case IR_OP_UMUL_HIGH: return pair_multiply_high(b, x, y);
    case IR_OP_UDIV:
    case IR_OP_UMOD:
    case IR_OP_IDIV:
    case IR_OP_IREM: return divide(b, op, x, y);
    case IR_OP_IMIN:
    case IR_OP_UMIN: return pair_select(b, pair_less(b, x, y, op == IR_OP_IMIN), x, y);
    case IR_OP_IMAX:
    case IR_OP_UMAX: return pair_select(b, pair_less(b, x, y, op == IR_OP_IMAX), y, x);
    case IR_OP_ISHL:
    case IR_OP_ISHR:
    case IR_OP_USHR: return pair_shift(b, op, x, ir_resolve(instr->src[1]));
    case IR_OP_CLZ:
    case IR_OP_POPCOUNT:
    case IR_OP_BIT_REVERSE: return count_bits(b, op, x);
    default: return word_by_word(pass, b, instr);
    }
}

/* For an operation that takes 64 bits, and gives fewer. */
static struct ir_instr *consume(struct ir_builder *b, const struct ir_instr *instr, struct pair x,
                                struct pair y)
{
    enum ir_op op = instr->op;
    switch (op) {
    case IR_OP_U2U: return ir_convert(b, op, x.low, instr->bits);
    case IR_OP_HIGH: return x.high;
    case IR_OP_I2F:
    case IR_OP_U2F: return pair_to_float(b, x, op == IR_OP_I2F);
    case IR_OP_IEQ:
    case IR_OP_INE: {
        struct ir_instr *low = ir_op(b, op, x.low, y.low);
        return ir_op(b, op == IR_OP_IEQ ? IR_OP_IAND : IR_OP_IOR, low,
                     ir_op(b, op, x.high, y.high));
    }
    case IR_OP_ILT:
    case IR_OP_ULT: return pair_less(b, x, y, op == IR_OP_ILT);
    default: return OP(INOT, pair_less(b, x, y, op == IR_OP_IGE));
    }
}

static bool is_long(const struct ir_instr *instr, unsigned src)
{
    return src < instr->src_count && instr->src[src]->bits == 64;
}

static void lower(const struct ir_pass *pass, struct ir_builder *b, struct ir_instr *instr)
{
    bool on_doubles =
        instr->op == IR_OP_I2F || instr->op == IR_OP_U2F
            ? instr->bits == 64
            : ir_is(instr, IR_IS_FLOAT) && (is_long(instr, 0) || instr->op == IR_OP_F2F);
    if (on_doubles)
        ir_fail(pass, DIAG_UNSUPPORTED, "%s on 64-bit floats is not supported",
                ir_op_info[instr->op].name);
    struct pair x = { 0 }, y = { 0 };
    if (instr->op != IR_OP_PHI && is_long(instr, 0))
        x = pair_of(b, instr->src[0]);
    if (instr->op != IR_OP_PHI && is_long(instr, 1))
        y = pair_of(b, instr->src[1]);
    if (instr->bits && instr->bits != 64) {
        ir_replace(instr, consume(b, instr, x, y));
        return;
    }
    struct pair result = compute(pass, b, instr, x, y);
    instr->aux = arena_copy(pass->scratch, &result, sizeof result);
    ir_remove(instr);
}

bool ir_lower_pairs(const struct ir_pass *pass)
{
    VEC(struct ir_instr *) phis = { 0 };
    if (!(pass->shader->widths & 64))
        return false;

    for (struct ir_instr *instr = pass->shader->entry->end->next; instr->op != IR_OP_END;) {
        struct ir_instr *before = instr->prev, *next = instr->next;
        struct ir_builder b = { pass->shader, instr, instr->loc, .exact = true };
        struct ir_instr *expanded = instr->bits == 64 ? expand(&b, instr) : NULL;
        if (expanded) {
            ir_replace(instr, expanded);
            next = before->next;
        } else if (instr->bits == 64 ||
                   is_long(instr, instr->op == IR_OP_STORE ? IR_SRC_DATA : 0)) {
            lower(pass, &b, instr);
            if (instr->op == IR_OP_PHI)
                vec_push(pass->scratch, &phis, instr);
        }
        instr = next;
    }

    struct ir_builder b = { pass->shader };
    vec_for_each (phi, &phis) {
        struct pair words = pair_of(&b, *phi);
        for (unsigned i = 0; i < (*phi)->src_count; i++) {
            struct pair source = pair_of(&b, (*phi)->src[i]);
            words.low->src[i] = source.low;
            words.high->src[i] = source.high;
        }
    }
    return true;
}
