/* lower_narrow_integers.c: each value of 8 or 16 bits moves into the low bits of a word. What lies
 * above them is left to chance, unless an operation needs zeros or the sign there and they are not
 * known to be there already. Halves, and accesses to less than a word, must be gone. */
#include "ir/expand.h"
#include "ir/pass.h"

/* A narrow instruction's mark: its width, and which of these it is known to have above that. */
enum above { ANYTHING, ZEROS = 1, SIGN = 2, EITHER = ZEROS | SIGN };

struct narrow {
    struct ir_instr *word;
    unsigned bits; /* 0 for a value that is not narrow */
    enum above above;
};

static struct narrow narrow_of(struct ir_builder *b, struct ir_instr *value)
{
    if (!ir_is(value, IR_IS_LEAF))
        return (struct narrow){ value, value->mark & ~EITHER, value->mark & EITHER };
    if (!(value->bits & IR_NARROW_WIDTHS))
        return (struct narrow){ value };
    return (struct narrow){ U32(value->value), value->bits,
                            value->value >> (value->bits - 1) ? ZEROS : EITHER };
}

static struct ir_instr *extend(struct ir_builder *b, struct narrow x, enum above wanted)
{
    if (!x.bits || !wanted || x.above & wanted)
        return x.word;
    if (wanted == ZEROS)
        return expand_field(b, x.word, 0, x.bits);
    /* A field of a wider word goes to the top in one step. */
    struct ir_instr *word = ir_resolve(x.word);
    unsigned offset = 0;
    while (word->op == IR_OP_USHR && ir_is_const(word->src[1]) &&
           word->src[1]->value <= 32 - x.bits - offset) {
        offset += word->src[1]->value;
        word = ir_resolve(word->src[0]);
    }
    return expand_signed_field(b, word, offset, x.bits);
}

/* What an operation needs above its narrow sources, and then leaves above its result. */
static const struct {
    uint8_t needs, leaves;
} rules[IR_OP_COUNT] = {
    [IR_OP_UDIV] = { ZEROS },
    [IR_OP_UMOD] = { ZEROS, ZEROS },
    [IR_OP_UMIN] = { ZEROS, ZEROS },
    [IR_OP_UMAX] = { ZEROS, ZEROS },
    [IR_OP_USHR] = { ZEROS, ZEROS },
    [IR_OP_ULT] = { ZEROS },
    [IR_OP_UGE] = { ZEROS },
    [IR_OP_UMUL_HIGH] = { ZEROS, ZEROS },
    [IR_OP_CLZ] = { ZEROS, EITHER },
    [IR_OP_POPCOUNT] = { ZEROS, EITHER },
    [IR_OP_BIT_REVERSE] = { ANYTHING, ZEROS },
    [IR_OP_UBITFIELD_EXTRACT] = { ANYTHING, ZEROS },
    [IR_OP_IBITFIELD_EXTRACT] = { ANYTHING, SIGN },
    [IR_OP_IABS] = { SIGN, ZEROS },
    [IR_OP_IDIV] = { SIGN },
    [IR_OP_IREM] = { SIGN, SIGN },
    [IR_OP_IMOD] = { SIGN, SIGN },
    [IR_OP_IMIN] = { SIGN, SIGN },
    [IR_OP_IMAX] = { SIGN, SIGN },
    [IR_OP_ISHR] = { SIGN, SIGN },
    [IR_OP_ILT] = { SIGN },
    [IR_OP_IGE] = { SIGN },
    [IR_OP_IMUL_HIGH] = { SIGN, SIGN },
    [IR_OP_I2I] = { SIGN, SIGN },
};

static bool passes_bits_on(const struct ir_instr *instr)
{
    switch (instr->op) {
    case IR_OP_PHI:
    case IR_OP_MOV:
    case IR_OP_SELECT:
    case IR_OP_IAND:
    case IR_OP_IOR:
    case IR_OP_IXOR:
    case IR_OP_READ_FIRST: return true;
    default: return false; /* a shuffle may read a lane that never had the value */
    }
}

static enum above needed(struct ir_builder *b, const struct ir_instr *instr)
{
    if (instr->op != IR_OP_IEQ && instr->op != IR_OP_INE)
        return rules[instr->op].needs;
    for (unsigned i = 0; i < instr->src_count; i++)
        if (!ir_is_const(instr->src[i]) && !(narrow_of(b, instr->src[i]).above & SIGN))
            return ZEROS;
    return SIGN;
}

/* Returns what lies above the result. */
static enum above extend_srcs(struct ir_builder *b, struct ir_instr *instr)
{
    enum above wanted = needed(b, instr), in_all = EITHER, in_any = ANYTHING;
    for (unsigned i = 0; i < instr->src_count; i++) {
        struct narrow x = narrow_of(b, instr->src[i]);
        /* A small negative number fits in an instruction's immediate field. */
        bool is_addend = instr->op == IR_OP_IADD && ir_is_const(x.word);
        instr->src[i] = extend(b, x, is_addend ? SIGN : wanted);
        in_all &= x.bits ? x.above : EITHER;
        in_any |= x.above;
    }
    if (!passes_bits_on(instr))
        return rules[instr->op].leaves;
    return in_all | (instr->op == IR_OP_IAND ? in_any & ZEROS : ANYTHING);
}

/* At the top of a word, the identity of a minimum or maximum has the right bits too. */
static struct ir_instr *scan_at_top(struct ir_builder *b, const struct ir_instr *instr,
                                    unsigned bits)
{
    struct ir_instr *top = OP(ISHL, instr->src[0], U32(32 - bits)),
                    *scan = ir_insert_copy(b, instr);
    scan->src[0] = top;
    return OP(USHR, scan, U32(32 - bits));
}

/* For an instruction whose result was narrow, and whose sources are words now. Returns what
 * replaces it, or NULL. */
static struct ir_instr *adjust(struct ir_builder *b, struct ir_instr *instr, unsigned bits)
{
    struct ir_instr **src = instr->src;
    switch (instr->op) {
    case IR_OP_ISHL:
    case IR_OP_ISHR:
    case IR_OP_USHR: src[1] = OP(IAND, src[1], U32(bits - 1)); return NULL;
    case IR_OP_UMUL_HIGH: return OP(USHR, OP(IMUL, src[0], src[1]), U32(bits));
    case IR_OP_IMUL_HIGH: return OP(ISHR, OP(IMUL, src[0], src[1]), U32(bits));
    case IR_OP_CLZ: return OP(ISUB, OP(CLZ, src[0]), U32(32 - bits));
    case IR_OP_BIT_REVERSE: return OP(USHR, OP(BIT_REVERSE, src[0]), U32(32 - bits));
    case IR_OP_REDUCE:
    case IR_OP_INCLUSIVE_SCAN:
    case IR_OP_EXCLUSIVE_SCAN:
        return instr->subop >= IR_OP_IMIN && instr->subop <= IR_OP_UMAX
                   ? scan_at_top(b, instr, bits)
                   : NULL;
    default: return NULL;
    }
}

static enum above above_truncation(struct ir_instr *word, unsigned bits)
{
    word = ir_resolve(word);
    if ((word->op != IR_OP_USHR && word->op != IR_OP_IAND) || !ir_is_const(word->src[1]))
        return ANYTHING;
    uint32_t constant = word->src[1]->value;
    return (word->op == IR_OP_IAND ? constant : UINT32_MAX >> constant % 32) >> bits ? ANYTHING
                                                                                     : ZEROS;
}

static struct narrow resize(struct ir_builder *b, const struct ir_instr *instr)
{
    struct narrow x = narrow_of(b, instr->src[0]);
    unsigned from = x.bits ? x.bits : 32, bits = instr->bits;
    if (instr->op == IR_OP_HIGH)
        return (struct narrow){ OP(USHR, x.word, U32(bits)), bits,
                                x.bits ? x.above & ZEROS : ZEROS };
    if (instr->op == IR_OP_PACK) {
        struct narrow high = narrow_of(b, instr->src[1]);
        struct ir_instr *low = extend(b, x, ZEROS);
        return (struct narrow){ OP(IADD, OP(ISHL, high.word, U32(from)), low), bits, high.above };
    }
    if (bits < from)
        return (struct narrow){ x.word, bits, above_truncation(x.word, bits) };
    return (struct narrow){ extend(b, x, ZEROS), bits, EITHER };
}

static bool touches_narrow_values(struct ir_builder *b, const struct ir_instr *instr)
{
    return instr->bits & IR_NARROW_WIDTHS || (instr->src_count && narrow_of(b, instr->src[0]).bits);
}

bool ir_lower_narrow_integers(const struct ir_pass *pass)
{
    if (!(pass->shader->widths & IR_NARROW_WIDTHS))
        return false;

    ir_for_each_instr (instr, pass->shader->entry)
        instr->mark = instr->bits & IR_NARROW_WIDTHS;
    ir_for_each_instr (instr, pass->shader->entry) {
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        if (!touches_narrow_values(&b, instr))
            continue;
        unsigned bits = instr->bits & IR_NARROW_WIDTHS;
        struct narrow result;
        if (ir_is(instr, IR_IS_CONVERTS) && instr->op != IR_OP_I2I) {
            result = resize(&b, instr);
            instr->bits = 32;
        } else {
            result.above = extend_srcs(&b, instr);
            instr->bits = bits ? 32 : instr->bits;
            result.word = instr->op == IR_OP_I2I ? instr->src[0]
                          : bits                 ? adjust(&b, instr, bits)
                                                 : NULL;
        }
        if (result.word)
            ir_replace(instr, result.word);
        instr->mark = bits ? bits | result.above : 0;
    }
    return true;
}
