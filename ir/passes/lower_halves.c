/* lower_halves.c: arithmetic on halves is done on floats, and each result is rounded to the nearest
 * half. That gives what IEEE 754 does, since a float has more than twice a half's digits.
 *
 * A half then has two forms, its 16 bits and the float that equals it, and each is made only if
 * something needs it. Phis, selects and shuffles carry the float if a source was computed as one.
 * The 16-bit values that remain are all integers. No MOV may be left. */
#include "ir/expand.h"
#include "ir/pass.h"
#include "ir/widths/evaluate.h"
#include "ir/widths/halves.h"

/* What a 16-bit instruction gives, once this pass has had it. */
enum holding {
    BITS,
    UNROUNDED,
    UNROUNDED_SUM, /* as half_round_sum takes */
    EXACT,
    CARRIED, /* exact, but may be an integer that looks like a NaN, whose bits must survive */
};

enum form { AS_BITS, AS_FLOAT, AS_CARRIED, FORMS };

/* The `aux` of each 16-bit instruction. */
struct half {
    enum holding holds;
    struct ir_instr *forms[FORMS];
};

/* A loop's phi learns of its back edge a sweep later. Any choice is right, so a few are enough. */
enum { MAX_SWEEPS = 3 };

static struct half *half_of(const struct ir_instr *value)
{
    return ir_is(value, IR_IS_LEAF) ? NULL : value->aux;
}

/* The sources from here to `end` are passed on as they are, or with another sign. */
static unsigned first_carried(const struct ir_instr *instr, unsigned *end)
{
    bool moves_lanes = instr->op >= IR_OP_READ_FIRST && instr->op <= IR_OP_SHUFFLE_XOR;
    *end = instr->op == IR_OP_PHI || instr->op == IR_OP_SELECT
               ? instr->src_count
               : moves_lanes || instr->op == IR_OP_FNEG || instr->op == IR_OP_FABS;
    return instr->op == IR_OP_SELECT;
}

static enum holding choose_holding(const struct ir_instr *instr)
{
    unsigned end;
    for (unsigned i = first_carried(instr, &end); i < end; i++)
        if (half_of(instr->src[i]) && half_of(instr->src[i])->holds != BITS)
            return CARRIED;
    switch (instr->op) {
    case IR_OP_FADD:
    case IR_OP_FSUB: return UNROUNDED_SUM;
    case IR_OP_FMUL: return UNROUNDED;
    case IR_OP_F2F:
        return instr->src[0]->op == IR_OP_I2F || instr->src[0]->op == IR_OP_U2F ? UNROUNDED_SUM
                                                                                : UNROUNDED;
    case IR_OP_FNARROW: return CARRIED;
    default: return !end && ir_is(instr, IR_IS_FLOAT) ? EXACT : BITS;
    }
}

static void choose_holdings(const struct ir_pass *pass)
{
    ir_for_each_instr (instr, pass->shader->entry)
        instr->aux = instr->bits == 16 ? arena_new_zeroed(pass->scratch, struct half, 1) : NULL;
    bool changed = true;
    for (int sweep = 0; changed && sweep < MAX_SWEEPS; sweep++) {
        changed = false;
        ir_for_each_instr (instr, pass->shader->entry) {
            struct half *half = instr->aux;
            if (half && half->holds == BITS)
                changed |= (half->holds = choose_holding(instr)) != BITS;
        }
    }
}

static struct ir_instr *build_form(struct ir_builder *b, struct ir_instr *value, enum holding holds,
                                   enum form form)
{
    if (holds == BITS) {
        struct ir_instr *word = ir_convert(b, IR_OP_U2U, value, 32);
        return form == AS_CARRIED ? expand_from_half(b, word) : expand_half_value(b, word);
    }
    if (form == AS_BITS)
        return ir_convert(b, IR_OP_U2U,
                          holds == CARRIED ? half_from_exact(b, value) : half_from_float(b, value),
                          16);
    return holds == UNROUNDED       ? half_round(b, value)
           : holds == UNROUNDED_SUM ? half_round_sum(b, value)
                                    : value;
}

/* A form is built just after the value, so that all its users can share it. */
static struct ir_instr *form_of(struct ir_shader *shader, struct ir_instr *value, enum form form)
{
    struct half *half = half_of(value);
    if (form == AS_BITS && (!half || half->holds == BITS))
        return value;
    if (!half)
        return ir_const(shader, 32,
                        ir_evaluate_at(IR_OP_FWIDEN, 16, 32, (uint64_t[4]){ value->value }));
    if (form == AS_CARRIED && half->holds != BITS)
        form = AS_FLOAT;
    if (!half->forms[form]) {
        struct ir_builder b = { shader, ir_after_phis(value), value->loc, .exact = true };
        half->forms[form] = build_form(&b, value, half->holds, form);
    }
    return half->forms[form];
}

static bool is_half(const struct ir_instr *value)
{
    return value->bits == 16 || half_of(value);
}

static void convert_srcs(struct ir_shader *shader, struct ir_instr *instr)
{
    const struct half *half = instr->aux;
    enum form form = ir_is(instr, IR_IS_FLOAT) ? AS_FLOAT : AS_BITS;
    if (instr->op == IR_OP_FWIDEN || (half && half->holds == CARRIED))
        form = AS_CARRIED;
    else if (half && half->holds == BITS)
        form = AS_BITS;
    for (unsigned i = 0; i < instr->src_count; i++)
        if (is_half(instr->src[i]))
            instr->src[i] = form_of(shader, instr->src[i], form);
}

/* The instruction's sources have their forms. It keeps its `aux`, even as a MOV. */
static void lower(struct ir_shader *shader, struct ir_instr *instr)
{
    const struct half *half = instr->aux;
    struct ir_builder builder = { shader, instr, instr->loc, .exact = true }, *b = &builder;
    switch (instr->op) {
    case IR_OP_F2F:
    case IR_OP_FWIDEN:
    case IR_OP_FNARROW:
        if (instr->src[0]->bits == 32 && instr->bits <= 32)
            ir_replace(instr, instr->src[0]);
        break;
    case IR_OP_F2F_TOWARD_ZERO: ir_replace(instr, half_round_toward_zero(b, instr->src[0])); break;
    case IR_OP_FMAD:
        if (half)
            ir_replace(instr, half_round_sum(
                                  b, OP(FADD, half_round(b, OP(FMUL, instr->src[0], instr->src[1])),
                                        instr->src[2])));
        break;
    case IR_OP_FNEG:
    case IR_OP_FABS:
        if (half && half->holds == BITS)
            ir_replace(instr, instr->op == IR_OP_FNEG
                                  ? ir_op_imm(b, IR_OP_IXOR, instr->src[0], HALF_SIGN)
                                  : ir_op_imm(b, IR_OP_IAND, instr->src[0], HALF_SIGN - 1));
        break;
    default: break;
    }
}

bool ir_lower_halves(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    if (!(shader->widths & 16))
        return false;

    /* Listed first, since forms are built all through the function, and must not be visited. */
    VEC(struct ir_instr *) instrs = { 0 };
    choose_holdings(pass);
    ir_for_each_instr (instr, shader->entry) {
        const struct half *half = instr->aux;
        if (half && half->holds != BITS)
            instr->bits = 32;
        vec_push(pass->scratch, &instrs, instr);
    }
    vec_for_each (instr, &instrs) {
        convert_srcs(shader, *instr);
        lower(shader, *instr);
    }
    return true;
}
