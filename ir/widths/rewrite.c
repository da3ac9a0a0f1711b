/* rewrite.c: only the rewrites that would be hard to see once the values have become words: those
 * of conversions, and of constants that make an operation cheaper. algebra_rules.h does the rest
 * then. */
#include "ir/widths/rewrite.h"

#include "ir/widths/evaluate.h"

static bool is_extension(const struct ir_instr *value)
{
    return (value->op == IR_OP_U2U || value->op == IR_OP_I2I) && value->bits > value->src[0]->bits;
}

static struct ir_instr *rewrite_resize(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *x = instr->src[0];
    bool truncates = instr->bits < x->bits;
    if (is_extension(x) && (truncates || x->op == IR_OP_U2U || instr->op == IR_OP_I2I))
        return ir_convert(b, x->op, x->src[0], instr->bits);
    if (truncates && (x->op == IR_OP_U2U || x->op == IR_OP_PACK) && instr->bits <= x->src[0]->bits)
        return ir_convert(b, IR_OP_U2U, x->src[0], instr->bits);
    return NULL;
}

static struct ir_instr *rewrite_with_constant(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *x = instr->src[0];
    uint64_t k = instr->src[1]->value;
    bool is_power_of_two = k && !(k & (k - 1));
    switch (instr->op) {
    case IR_OP_IADD:
    case IR_OP_IOR:
    case IR_OP_IXOR:
    case IR_OP_ISHL:
    case IR_OP_ISHR:
    case IR_OP_USHR: return k ? NULL : x;
    case IR_OP_ISUB: return ir_op_imm(b, IR_OP_IADD, x, -k);
    case IR_OP_IAND: return k == ir_all_ones(x->bits) ? x : NULL;
    case IR_OP_IMUL:
        return is_power_of_two ? ir_op_imm(b, IR_OP_ISHL, x, __builtin_ctzll(k)) : NULL;
    case IR_OP_UDIV:
        return is_power_of_two ? ir_op_imm(b, IR_OP_USHR, x, __builtin_ctzll(k)) : NULL;
    case IR_OP_UMOD: return is_power_of_two ? ir_op_imm(b, IR_OP_IAND, x, k - 1) : NULL;
    default: return NULL;
    }
}

struct ir_instr *ir_rewrite_other_widths(struct ir_shader *shader, struct ir_instr *instr)
{
    struct ir_builder b = ir_builder_before(shader, instr);
    struct ir_instr *const *src = instr->src, *x = src[0];
    switch (instr->op) {
    case IR_OP_U2U:
    case IR_OP_I2I: return rewrite_resize(&b, instr);
    case IR_OP_HIGH: return x->op == IR_OP_PACK ? x->src[1] : NULL;
    case IR_OP_PACK:
        return x->op == IR_OP_U2U && src[1]->op == IR_OP_HIGH && x->src[0] == src[1]->src[0]
                   ? x->src[0]
                   : NULL;
    case IR_OP_FNARROW: return x->op == IR_OP_FWIDEN ? x->src[0] : NULL;
    case IR_OP_FNEG: return x->op == IR_OP_FNEG ? x->src[0] : NULL;
    case IR_OP_SELECT:
        if (ir_is_const(x))
            return src[x->value ? 1 : 2];
        return src[1] == src[2] ? src[1] : NULL;
    default:
        return instr->src_count == 2 && ir_is_const(src[1]) ? rewrite_with_constant(&b, instr)
                                                            : NULL;
    }
}
