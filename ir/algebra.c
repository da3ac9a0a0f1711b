#include "ir/algebra.h"

#include "ir/algebra_rules.h"
#include "ir/fold.h"
#include "ir/widths/rewrite.h"

/* The recursion here is over a rule, so it is shallow. */
static inline bool accepts(const uint32_t *token, const struct ir_instr *value)
{
    if (*token < X)
        return value->op == *token;
    if (*token < K)
        return true;
    if (!ir_is_const(value))
        return false;
    switch (*token) {
    case LITERAL: return value->value == (value->bits == 1 ? token[1] & 1 : token[1]);
    case POW2: return value->value && !(value->value & (value->value - 1));
    case SMALL:
    case SMALL_TOO: return value->value < 16;
    default: return true;
    }
}

static const uint32_t *match_operation(struct ir_match *m, const uint32_t *token,
                                       const struct ir_instr *instr);

/* These return the token after the expression, or NULL if it does not match. */
static inline const uint32_t *match_value(struct ir_match *m, const uint32_t *token,
                                          struct ir_instr *value)
{
    if (!accepts(token, value))
        return NULL;
    if (*token < X)
        return !m->may_absorb || m->may_absorb(m->user, value) ? match_operation(m, token, value)
                                                               : NULL;
    if (*token == LITERAL)
        return token + 2;

    unsigned variable = *token - X;
    if (m->bound & 1u << variable && m->variables[variable] != value)
        return NULL;
    m->bound |= 1u << variable;
    m->variables[variable] = value;
    return token + 1;
}

static const uint32_t *match_operation(struct ir_match *m, const uint32_t *token,
                                       const struct ir_instr *instr)
{
    uint32_t bound = m->bound;
    bool may_swap = ir_is(instr, IR_IS_COMMUTES) && !ir_is_const(instr->src[1]);
    m->flags |= instr->flags;

    for (unsigned swap = 0; swap <= may_swap; swap++) {
        const uint32_t *next = token + 1;
        m->bound = bound;
        for (unsigned i = 0; next && i < instr->src_count; i++)
            next = match_value(m, next, instr->src[i < 2 ? i ^ swap : i]);
        if (next)
            return next;
    }
    return NULL;
}

bool ir_match(struct ir_match *match, const uint32_t *pattern, const struct ir_instr *instr)
{
    match->bound = match->flags = 0;
    return match_operation(match, pattern, instr);
}

/* `bits` is the width of a literal that is the whole expression. */
static struct ir_instr *build(struct ir_builder *b, const struct ir_match *m, const uint32_t **next,
                              unsigned bits)
{
    uint32_t token = *(*next)++;
    if (token == LITERAL)
        return ir_const(b->shader, bits, *(*next)++);
    if (token >= X)
        return m->variables[token - X];

    struct ir_instr *srcs[4] = { 0 };
    for (int i = 0; i < ir_op_info[token].src_count; i++)
        srcs[i] = build(b, m, next, 32);
    return ir_build_op(b, token, srcs);
}

/* Most rules fail on the kind of a source, which is cheaper to see than to match. */
static inline bool may_match(const uint32_t *pattern, const struct ir_instr *instr)
{
    if (pattern[1] == X)
        return instr->src_count < 2 || accepts(&pattern[2], instr->src[1]);
    return accepts(&pattern[1], instr->src[0]) ||
           (instr->src_count > 1 && accepts(&pattern[1], instr->src[1]));
}

static struct ir_instr *apply_rules(struct ir_shader *shader, const struct rule *rule,
                                    struct ir_instr *instr)
{
    for (; rule && rule->kind != LAST_RULE; rule++) {
        if (!may_match(rule->pattern, instr))
            continue;
        struct ir_match m;
        m.may_absorb = NULL;
        if (!ir_match(&m, rule->pattern, instr) || (rule->kind == INEXACT && m.flags & IR_EXACT))
            continue;
        struct ir_builder b = { shader, instr, instr->loc, m.flags & IR_EXACT };
        const uint32_t *guard = rule->guard, *result = rule->result;
        if (*guard && !build(&b, &m, &guard, 1)->value)
            continue;
        return build(&b, &m, &result, instr->bits);
    }
    return NULL;
}

static struct ir_instr *fold(struct ir_shader *shader, const struct ir_target *target,
                             const struct ir_instr *instr)
{
    uint32_t result;
    if (!ir_is(instr, IR_IS_APPROXIMATE) || instr->bits != 32)
        return ir_fold(shader, instr->op, instr->bits, instr->src);
    if (target->fold && target->fold(target->data, instr->op, instr->src[0]->value, &result))
        return ir_const(shader, 32, result);
    return NULL;
}

struct ir_instr *ir_rewrite(struct ir_shader *shader, const struct ir_target *target,
                            struct ir_instr *instr)
{
    struct ir_instr **src = instr->src;
    for (unsigned i = 0; i < instr->src_count; i++) {
        if (src[i]->op != IR_OP_UNDEF)
            continue;
        if (instr->op == IR_OP_SELECT && i > 0)
            return src[3 - i];
        src[i] = ir_const(shader, src[i]->bits, 0);
    }

    if (ir_is_const(src[0])) {
        struct ir_instr *constant = src[0], *folded = fold(shader, target, instr);
        if (folded)
            return folded;
        if (ir_is(instr, IR_IS_COMMUTES)) {
            src[0] = src[1];
            src[1] = constant;
        }
    }
    if ((instr->bits | src[0]->bits) & IR_OTHER_WIDTHS)
        return ir_rewrite_other_widths(shader, instr);
    struct ir_instr *value = apply_rules(shader, rules_by_op[instr->op], instr);
    if (!value && instr->bits == 1)
        value = apply_rules(shader, bool_rules_by_op[instr->op], instr);
    return value;
}
