/* select_alu.c: arithmetic, comparisons and bools. */
#include "backend-rtl/codegen/select.h"
#include "ir/arith.h"

#define ALL_ONES operand_constant(UINT32_MAX)

/* The operations that are one instruction, with its opcode for each file. */
static const uint8_t opcodes[IR_OP_COUNT][MIR_FILES] = {
    [IR_OP_IADD] = { ISA_OP_S_IADD, ISA_OP_V_IADD },
    [IR_OP_ISUB] = { ISA_OP_S_ISUB, ISA_OP_V_ISUB },
    [IR_OP_IMUL] = { ISA_OP_S_IMUL, ISA_OP_V_IMUL },
    [IR_OP_IAND] = { ISA_OP_S_AND, ISA_OP_V_AND },
    [IR_OP_IOR] = { ISA_OP_S_OR, ISA_OP_V_OR },
    [IR_OP_IXOR] = { ISA_OP_S_XOR, ISA_OP_V_XOR },
    [IR_OP_ISHL] = { ISA_OP_S_SHL, ISA_OP_V_SHL },
    [IR_OP_ISHR] = { ISA_OP_S_SAR, ISA_OP_V_SAR },
    [IR_OP_USHR] = { ISA_OP_S_SHR, ISA_OP_V_SHR },
    [IR_OP_IMIN][MIR_VECTOR] = ISA_OP_V_IMIN,
    [IR_OP_IMAX][MIR_VECTOR] = ISA_OP_V_IMAX,
    [IR_OP_UMIN][MIR_VECTOR] = ISA_OP_V_UMIN,
    [IR_OP_UMAX][MIR_VECTOR] = ISA_OP_V_UMAX,
    [IR_OP_IMAD][MIR_VECTOR] = ISA_OP_V_IMAD,
    [IR_OP_IMUL_HIGH][MIR_VECTOR] = ISA_OP_V_IMULHI,
    [IR_OP_UMUL_HIGH][MIR_VECTOR] = ISA_OP_V_UMULHI,
    [IR_OP_FMUL][MIR_VECTOR] = ISA_OP_V_FMUL,
    [IR_OP_FMAD][MIR_VECTOR] = ISA_OP_V_FMAD,
    [IR_OP_FMIN][MIR_VECTOR] = ISA_OP_V_FMIN,
    [IR_OP_FMAX][MIR_VECTOR] = ISA_OP_V_FMAX,
    [IR_OP_FFLOOR][MIR_VECTOR] = ISA_OP_V_FFLOOR,
    [IR_OP_FCEIL][MIR_VECTOR] = ISA_OP_V_FCEIL,
    [IR_OP_FTRUNC][MIR_VECTOR] = ISA_OP_V_FTRUNC,
    [IR_OP_FROUND_EVEN][MIR_VECTOR] = ISA_OP_V_FRINT,
    [IR_OP_F2I][MIR_VECTOR] = ISA_OP_V_F2I,
    [IR_OP_F2U][MIR_VECTOR] = ISA_OP_V_F2U,
    [IR_OP_I2F][MIR_VECTOR] = ISA_OP_V_I2F,
    [IR_OP_U2F][MIR_VECTOR] = ISA_OP_V_U2F,
    [IR_OP_CLZ][MIR_VECTOR] = ISA_OP_CLZ,
    [IR_OP_POPCOUNT][MIR_VECTOR] = ISA_OP_POPCOUNT,
    [IR_OP_BIT_REVERSE][MIR_VECTOR] = ISA_OP_BITREV,
    [IR_OP_FRCP][MIR_VECTOR] = ISA_OP_RCP,
    [IR_OP_FRSQ][MIR_VECTOR] = ISA_OP_RSQ,
    [IR_OP_FSQRT][MIR_VECTOR] = ISA_OP_SQRT,
    [IR_OP_FEXP2][MIR_VECTOR] = ISA_OP_EXP2,
    [IR_OP_FLOG2][MIR_VECTOR] = ISA_OP_LOG2,
    [IR_OP_FSIN_TURNS][MIR_VECTOR] = ISA_OP_SIN,
    [IR_OP_FCOS_TURNS][MIR_VECTOR] = ISA_OP_COS,
};

/* Looks through negations and absolute values, which are free on a float instruction. */
static const struct ir_instr *strip_modifiers(const struct ir_instr *value, bool *neg, bool *abs)
{
    for (; value->op == IR_OP_FNEG || value->op == IR_OP_FABS; value = value->src[0]) {
        if (value->op == IR_OP_FABS)
            *abs = true;
        else if (!*abs)
            *neg = !*neg;
    }
    return value;
}

static struct operand signed_operand(const struct selector *s, const struct ir_instr *value,
                                     bool neg)
{
    bool abs = false;
    struct operand operand = operand_of(s, strip_modifiers(value, &neg, &abs));
    if (operand_is_constant(operand)) {
        uint32_t bits = abs ? arith_fabs(operand.constant) : operand.constant;
        return operand_constant(neg ? arith_fneg(bits) : bits);
    }
    operand.neg = neg;
    operand.abs = abs;
    return operand;
}

static struct operand float_operand(const struct selector *s, const struct ir_instr *value)
{
    return signed_operand(s, value, false);
}

/* How good it is to fuse a term of a sum; 0 if it is no product that would then go away. A product
 * that several sums share goes only if all of them pick it, so ties go to the later one. */
static uint64_t fusing_merit(const struct selector *s, const struct ir_instr *term)
{
    enum { MAX_SHARING_SUMS = 4 };
    bool neg = false, abs = false;
    const struct ir_instr *product = strip_modifiers(term, &neg, &abs);
    const struct selected *known = selected(s, product);
    if (product->op != IR_OP_FMUL || abs || known->block != s->block)
        return 0;
    if (known->uses == 1 && can_fold(s, term))
        return UINT32_MAX + 1ULL + product->index;
    return known->uses == known->uses_in_sums && known->uses <= MAX_SHARING_SUMS
               ? 1 + product->index
               : 0;
}

/* fmad rounds its product, so fusing changes no result. */
static struct operand select_float_sum(struct selector *s, const struct ir_instr *sum)
{
    const bool negated[2] = { false, sum->op == IR_OP_FSUB };
    const uint64_t merit[2] = { fusing_merit(s, sum->src[0]), fusing_merit(s, sum->src[1]) };
    unsigned i = merit[1] > merit[0];
    if (merit[i]) {
        bool neg = negated[i], abs = false;
        const struct ir_instr *product = strip_modifiers(sum->src[i], &neg, &abs);
        return select_op3(s, ISA_OP_V_FMAD, signed_operand(s, product->src[0], neg),
                          float_operand(s, product->src[1]),
                          signed_operand(s, sum->src[!i], negated[!i]));
    }
    struct operand a = float_operand(s, sum->src[0]);
    struct operand b = signed_operand(s, sum->src[1], negated[1]);
    return a.id == MIR_IMM ? select_op(s, ISA_OP_V_FADD, b, a) : select_op(s, ISA_OP_V_FADD, a, b);
}

/* The bits that may be set, as far as the value's own instruction tells. */
static uint32_t possible_bits(const struct ir_instr *value)
{
    if (ir_is_const(value))
        return value->value;
    if (!ir_is(value, IR_IS_ALU) || value->src_count != 2 || !ir_is_const(value->src[1]))
        return UINT32_MAX;
    uint32_t constant = value->src[1]->value;
    switch (value->op) {
    case IR_OP_ISHL: return arith_shl(UINT32_MAX, constant);
    case IR_OP_USHR: return arith_shr(UINT32_MAX, constant);
    case IR_OP_IAND: return constant;
    default: return UINT32_MAX;
    }
}

/* Folds a vector multiplication, or shift by a constant, into the sum. False if there is none. */
static bool fuse_integer_sum(struct selector *s, const struct ir_instr *sum, struct operand *result)
{
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_instr *product = sum->src[i];
        bool shifts = product->op == IR_OP_ISHL && ir_is_const(product->src[1]);
        if ((!shifts && product->op != IR_OP_IMUL) || !can_fold(s, product) ||
            file_of(s, product) != MIR_VECTOR)
            continue;
        struct operand factor = operand_of(s, product->src[1]);
        if (shifts)
            factor = operand_constant(arith_shl(1, factor.constant));
        *result = select_op3(s, ISA_OP_V_IMAD, operand_of(s, product->src[0]), factor,
                             operand_of(s, sum->src[!i]));
        return true;
    }
    return false;
}

bool select_is_comparison(const struct ir_instr *instr)
{
    return ir_is(instr, IR_IS_ALU) && ir_is(instr, IR_IS_COMPARES);
}

struct comparison select_comparison(const struct selector *s, const struct ir_instr *compare,
                                    bool negate)
{
    static const uint8_t kinds[IR_OP_COUNT] = {
        [IR_OP_IEQ] = MIR_IEQ, [IR_OP_INE] = MIR_INE, [IR_OP_ILT] = MIR_ILT, [IR_OP_IGE] = MIR_ILE,
        [IR_OP_ULT] = MIR_ULT, [IR_OP_UGE] = MIR_ULE, [IR_OP_FEQ] = MIR_FEQ, [IR_OP_FNEU] = MIR_FNE,
        [IR_OP_FLT] = MIR_FLT, [IR_OP_FGE] = MIR_FLE,
    };
    enum mir_comparison kind = kinds[compare->op];
    bool swap = kind == MIR_ILE || kind == MIR_ULE || kind == MIR_FLE;
    if (negate) {
        kind = mir_opposite(kind);
        swap = !swap && !ir_is(compare, IR_IS_COMMUTES);
    }
    const struct ir_instr *a = compare->src[swap], *b = compare->src[!swap];
    if (ir_is(compare, IR_IS_FLOAT))
        return (struct comparison){ kind, float_operand(s, a), float_operand(s, b) };
    return (struct comparison){ kind, operand_of(s, a), operand_of(s, b) };
}

static bool is_scalar_comparison(const struct selector *s, struct comparison comparison)
{
    return comparison.kind < MIR_FEQ && operand_file(s, comparison.a) == MIR_SCALAR &&
           operand_file(s, comparison.b) == MIR_SCALAR;
}

struct operand select_compare(struct selector *s, struct comparison comparison)
{
    enum isa_opcode first = is_scalar_comparison(s, comparison) ? ISA_OP_S_IEQ : ISA_OP_V_IEQ;
    return select_op(s, first + comparison.kind, comparison.a, comparison.b);
}

/* Selects `instr`, which is the comparison or its negation. */
static struct operand select_compare_into(struct selector *s, const struct ir_instr *instr,
                                          const struct ir_instr *compare)
{
    struct comparison comparison = select_comparison(s, compare, instr != compare);
    selected(s, instr)->mask_kind = is_scalar_comparison(s, comparison) ? MASK_WHOLE : MASK_TRIMMED;
    return select_compare(s, comparison);
}

const struct ir_instr *select_strip_not(const struct ir_instr *condition, bool *negated)
{
    for (; condition->op == IR_OP_INOT; condition = condition->src[0])
        *negated = !*negated;
    return condition;
}

static enum mask_kind mask_kind_of(const struct selector *s, const struct ir_instr *condition)
{
    if (ir_is(condition, IR_IS_LEAF))
        return MASK_WHOLE;
    const struct selected *known = selected(s, condition);
    bool exec_has_changed = known->mask_kind == MASK_TRIMMED && known->block != s->block;
    return exec_has_changed ? MASK_LOOSE : known->mask_kind;
}

struct operand select_ballot(struct selector *s, const struct ir_instr *condition)
{
    if (mask_kind_of(s, condition) == MASK_TRIMMED)
        return operand_of(s, condition);
    bool negated = false;
    condition = select_strip_not(condition, &negated);
    return select_op(s, negated ? ISA_OP_S_ANDN : ISA_OP_S_AND, OPERAND_EXEC,
                     operand_of(s, condition));
}

struct operand select_truth(struct selector *s, const struct ir_instr *condition)
{
    if (mask_kind_of(s, condition) == MASK_WHOLE)
        return operand_of(s, condition);
    return select_ballot(s, condition);
}

/* What the inactive lanes hold after a logical operation on bools. */
static enum mask_kind logic_mask_kind(const struct selector *s, const struct ir_instr *instr)
{
    unsigned whole = 0, trimmed = 0;
    for (unsigned i = 0; i < instr->src_count; i++) {
        whole += mask_kind_of(s, instr->src[i]) == MASK_WHOLE;
        trimmed += mask_kind_of(s, instr->src[i]) == MASK_TRIMMED;
    }
    if (whole == instr->src_count)
        return MASK_WHOLE;
    if (instr->op == IR_OP_IAND ? trimmed : instr->op != IR_OP_INOT && trimmed == instr->src_count)
        return MASK_TRIMMED;
    return MASK_LOOSE;
}

static struct operand select_choice(struct selector *s, const struct ir_instr *instr)
{
    bool swap = false;
    const struct ir_instr *condition = select_strip_not(instr->src[0], &swap);
    const struct ir_instr *a = instr->src[1 + swap], *b = instr->src[2 - swap];
    if (file_of(s, instr) == MIR_VECTOR)
        return select_op3(s, ISA_OP_V_SEL, float_operand(s, a), float_operand(s, b),
                          operand_of(s, condition));
    if (instr->bits == 1)
        return select_op3(s, ISA_OP_S_BLEND, operand_of(s, a), operand_of(s, b),
                          operand_of(s, condition));
    return select_op3(s, ISA_OP_S_SEL, operand_of(s, a), operand_of(s, b),
                      select_truth(s, condition));
}

static struct operand select_scalar_extreme(struct selector *s, const struct ir_instr *instr)
{
    bool is_signed = instr->op == IR_OP_IMIN || instr->op == IR_OP_IMAX;
    bool is_min = instr->op == IR_OP_IMIN || instr->op == IR_OP_UMIN;
    struct operand a = operand_of(s, instr->src[0]), b = operand_of(s, instr->src[1]);
    struct operand less = select_op(s, is_signed ? ISA_OP_S_ILT : ISA_OP_S_ULT, a, b);
    return select_op3(s, ISA_OP_S_SEL, is_min ? a : b, is_min ? b : a, less);
}

static struct operand select_from_table(struct selector *s, const struct ir_instr *instr)
{
    enum isa_opcode opcode = opcodes[instr->op][file_of(s, instr)];
    if (opcode == ISA_OP_END)
        diag_fail(s->program->arena->diag, DIAG_INTERNAL, DIAG_NO_OFFSET,
                  "%s was not lowered for the core", ir_op_info[instr->op].name);
    struct operand sources[3] = { 0 };
    for (unsigned i = 0; i < instr->src_count; i++) {
        sources[i] = isa_info[opcode].modifiers ? float_operand(s, instr->src[i])
                                                : operand_of(s, instr->src[i]);
    }
    if (isa_info[opcode].form == ISA_FORM_SPECIAL)
        return select_special(s, opcode, sources[0]);
    return select_op3(s, opcode, sources[0], sources[1], sources[2]);
}

/* The lanes for which `(lane & constant) != 0` holds; 0 for any other instruction. */
static uint32_t lanes_with_bits(const struct selector *s, const struct ir_instr *test)
{
    const struct ir_instr *bits = test->src[0];
    if (test->op != IR_OP_INE || !ir_is_value(test->src[1], 0) || bits->op != IR_OP_IAND ||
        !ir_is_const(bits->src[1]) || operand_of(s, bits->src[0]).id != MIR_LANE)
        return 0;
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < HEDDLE_MAX_SUBGROUP_SIZE; lane++)
        lanes |= (uint32_t)((lane & bits->src[1]->value) != 0) << lane;
    return lanes;
}

struct operand select_alu(struct selector *s, const struct ir_instr *instr)
{
    uint32_t known_lanes = lanes_with_bits(s, instr);
    if (known_lanes) {
        selected(s, instr)->mask_kind = MASK_LOOSE;
        return operand_constant(known_lanes);
    }
    if (select_is_comparison(instr))
        return select_compare_into(s, instr, instr);
    if (instr->bits == 1)
        selected(s, instr)->mask_kind = logic_mask_kind(s, instr);

    enum mir_file file = file_of(s, instr);
    bool vector = file == MIR_VECTOR;
    struct operand a = operand_of(s, instr->src[0]), result;
    if (select_by_rule(s, instr, &result))
        return result;
    switch (instr->op) {
    case IR_OP_SELECT: return select_choice(s, instr);
    case IR_OP_FADD:
    case IR_OP_FSUB: return select_float_sum(s, instr);
    case IR_OP_INOT:
        if (select_is_comparison(instr->src[0]) && can_fold(s, instr->src[0]))
            return select_compare_into(s, instr, instr->src[0]);
        return select_op(s, opcodes[IR_OP_IXOR][file], a, ALL_ONES);
    case IR_OP_IOR:
    case IR_OP_IXOR: /* of separate bits, as in a rotation, it is a sum */
        if (possible_bits(instr->src[0]) & possible_bits(instr->src[1]))
            break;
    /* fall through */
    case IR_OP_IADD:
        if (vector && fuse_integer_sum(s, instr, &result))
            return result;
        break;
    case IR_OP_IAND:
        for (unsigned i = 0; i < 2; i++) {
            const struct ir_instr *mask = instr->src[i];
            if (mask->op == IR_OP_INOT && !select_is_comparison(mask->src[0]))
                return select_op(s, vector ? ISA_OP_V_ANDN : ISA_OP_S_ANDN,
                                 operand_of(s, instr->src[!i]), operand_of(s, mask->src[0]));
        }
        break;
    case IR_OP_IMIN:
    case IR_OP_IMAX:
    case IR_OP_UMIN:
    case IR_OP_UMAX:
        if (!vector)
            return select_scalar_extreme(s, instr);
        break;
    default: break;
    }
    return select_from_table(s, instr);
}
