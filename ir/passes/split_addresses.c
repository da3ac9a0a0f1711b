/* split_addresses.c: rewrites each address as (divergent part) + (uniform part) + constant, which
 * the hardware adds for free. Sums wrap at 2^32 and are bounds-checked afterwards, so this is
 * exact. The parts keep the shape of the expression, so that value numbering finds those that
 * accesses share, and hoisting those that a loop does not change. */
#include "ir/address.h"

struct parts {
    struct ir_instr *divergent, *uniform; /* NULL for none */
    uint32_t constant;
};

/* The `aux` of an instruction that an address needs is WANTED, then its parts, or NULL if it
 * stays whole. */
#define WANTED 1
/* Before that: a comparison reads it. */
#define NEEDED_WHOLE 2

static bool is_linear(const struct ir_instr *instr)
{
    if (instr->bits != 32)
        return false;
    switch (instr->op) {
    case IR_OP_IADD:
    case IR_OP_ISUB: return true;
    case IR_OP_IMUL: return !ir_is_divergent(instr->src[0]) || !ir_is_divergent(instr->src[1]);
    case IR_OP_ISHL: return !ir_is_divergent(instr->src[1]);
    default: return false;
    }
}

static struct parts parts_of(struct ir_instr *value)
{
    if (ir_is(value, IR_IS_LEAF))
        return (struct parts){ .constant = value->value };
    if (value->aux)
        return *(const struct parts *)value->aux;
    return ir_is_divergent(value) ? (struct parts){ .divergent = value }
                                  : (struct parts){ .uniform = value };
}

static bool is_one_part(struct parts parts)
{
    return !parts.constant && !(parts.divergent && parts.uniform);
}

static struct ir_instr *combine(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                struct ir_instr *y)
{
    if (x && y)
        return ir_op(b, op, x, y);
    return y && op == IR_OP_ISUB ? ir_op(b, IR_OP_INEG, y) : x ? x : y;
}

static struct parts sum(struct ir_builder *b, enum ir_op op, struct parts x, struct parts y)
{
    struct parts parts = { .divergent = combine(b, op, x.divergent, y.divergent) };
    parts.uniform = combine(b, op, x.uniform, y.uniform);
    parts.constant = op == IR_OP_IADD ? x.constant + y.constant : x.constant - y.constant;
    return parts;
}

static bool is_uniform_multiple(const struct ir_instr *value)
{
    return is_linear(value) && (value->op == IR_OP_IMUL || value->op == IR_OP_ISHL);
}

/* Whether a constant factor costs the lanes nothing more if it is applied to the value's terms, and
 * less if accesses share one: a row in `row * pitch + column`, or a lane in `(lane + k) & mask`. */
static bool takes_factor_inside(const struct ir_instr *value, enum ir_op op)
{
    if (value->op == IR_OP_IADD)
        return is_uniform_multiple(value->src[0]) || is_uniform_multiple(value->src[1]);
    const struct ir_instr *sum = value->op == IR_OP_IAND ? value->src[0] : value;
    return op == IR_OP_ISHL && sum->op == IR_OP_IADD && ir_is_const(value->src[1]) &&
           ir_is_divergent(sum->src[0]) != ir_is_divergent(sum->src[1]);
}

static struct ir_instr *scale_term(struct ir_builder *b, enum ir_op op, struct ir_instr *term,
                                   struct ir_instr *factor)
{
    if (term->op != IR_OP_IMUL || !is_linear(term))
        return ir_op(b, op, term, factor);
    bool swapped = ir_is_divergent(term->src[1]);
    return ir_op(b, IR_OP_IMUL, term->src[swapped], ir_op(b, op, term->src[!swapped], factor));
}

static struct ir_instr *scale_divergent(struct ir_builder *b, enum ir_op op, struct ir_instr *value,
                                        struct ir_instr *factor)
{
    if (!ir_is_const(factor) || !takes_factor_inside(value, op))
        return ir_op(b, op, value, factor);
    const struct ir_instr *sum = value->op == IR_OP_IAND ? value->src[0] : value;
    struct ir_instr *first = scale_term(b, op, sum->src[0], factor);
    struct ir_instr *scaled = ir_op(b, IR_OP_IADD, first, scale_term(b, op, sum->src[1], factor));
    return sum == value ? scaled
                        : ir_op(b, IR_OP_IAND, scaled, ir_op(b, op, value->src[1], factor));
}

static struct parts scale(struct ir_builder *b, enum ir_op op, struct parts x,
                          struct ir_instr *factor)
{
    if (ir_is_const(factor)) {
        x.constant *= op == IR_OP_IMUL ? (uint32_t)factor->value : 1u << (factor->value & 31);
    } else if (x.constant) {
        x.uniform = combine(b, IR_OP_IADD, x.uniform, ir_u32(b, x.constant));
        x.constant = 0;
    }
    if (x.divergent)
        x.divergent = scale_divergent(b, op, x.divergent, factor);
    if (x.uniform)
        x.uniform = ir_op(b, op, x.uniform, factor);
    return x;
}

/* Returns false if the value is already a single part. */
static bool split(struct ir_builder *b, const struct ir_instr *instr, struct parts *parts)
{
    if (instr->op == IR_OP_IADD || instr->op == IR_OP_ISUB) {
        struct parts x = parts_of(instr->src[0]), y = parts_of(instr->src[1]);
        if (is_one_part(x) && is_one_part(y) && !x.divergent == !y.divergent)
            return false;
        *parts = sum(b, instr->op, x, y);
        return true;
    }
    bool swapped = ir_is_divergent(instr->src[1]);
    struct parts x = parts_of(instr->src[swapped]);
    bool is_constant = ir_is_const(instr->src[!swapped]);
    bool goes_inside = x.divergent && is_constant && takes_factor_inside(x.divergent, instr->op);
    if ((is_one_part(x) && !goes_inside) || (!x.divergent && !is_constant))
        return false;
    *parts = scale(b, instr->op, x, instr->src[!swapped]);
    return true;
}

static void want(struct ir_instr *value)
{
    if (is_linear(value))
        value->mark = WANTED;
}

/* Elsewhere too, (divergent + uniform) + uniform is better as one addition for the lanes and one
 * for the scalar unit, unless the first sum is needed anyway. */
static bool regroup(struct ir_shader *shader, struct ir_instr *add)
{
    if (add->op != IR_OP_IADD || ir_is_divergent(add->src[0]) == ir_is_divergent(add->src[1]))
        return false;
    unsigned side = ir_is_divergent(add->src[1]);
    const struct ir_instr *inner = add->src[side];
    if (inner->op != IR_OP_IADD || inner->mark == NEEDED_WHOLE ||
        (ir_is_divergent(inner->src[0]) && ir_is_divergent(inner->src[1])))
        return false;

    struct ir_builder b = ir_builder_before(shader, add);
    unsigned inner_side = ir_is_divergent(inner->src[1]);
    add->src[1] = ir_op(&b, IR_OP_IADD, inner->src[!inner_side], add->src[!side]);
    add->src[0] = inner->src[inner_side];
    return true;
}

bool ir_split_addresses(const struct ir_pass *pass)
{
    struct ir_func *func = pass->shader->entry;
    bool progress = false;

    ir_analyze_divergence(pass);
    ir_for_each_instr (instr, func) {
        instr->mark = 0;
        for (unsigned i = 0; ir_is(instr, IR_IS_COMPARES) && i < instr->src_count; i++)
            if (instr->src[i]->op == IR_OP_IADD)
                instr->src[i]->mark = NEEDED_WHOLE;
    }
    ir_for_each_instr (instr, func)
        progress |= regroup(pass->shader, instr);
    ir_for_each_instr_reverse (instr, func) {
        if (ir_is_memory_access(instr)) {
            want(instr->src[IR_SRC_OFFSET]);
            want(instr->src[IR_SRC_UNIFORM_OFFSET]);
        } else if (instr->mark == WANTED) {
            want(instr->src[0]);
            want(instr->src[1]);
        }
    }

    ir_for_each_instr (instr, func) {
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        struct parts parts;
        if (instr->mark == WANTED) {
            instr->aux =
                split(&b, instr, &parts) ? arena_copy(pass->scratch, &parts, sizeof parts) : NULL;
            continue;
        }
        instr->aux = NULL;
        if (ir_is_memory_access(instr)) {
            const struct ir_instr *offset = instr->src[IR_SRC_OFFSET];
            parts = sum(&b, IR_OP_IADD, parts_of(instr->src[IR_SRC_OFFSET]),
                        parts_of(instr->src[IR_SRC_UNIFORM_OFFSET]));
            uint32_t imm = instr->imm;
            ir_set_address(pass, instr, parts.divergent, parts.uniform, parts.constant + imm);
            progress |= instr->src[IR_SRC_OFFSET] != offset || instr->imm != imm;
        }
    }
    return progress;
}
