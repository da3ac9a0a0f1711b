#include "ir/range.h"

#include <spirv/unified1/spirv.h>

static int64_t lesser(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

static int64_t greater(int64_t x, int64_t y)
{
    return x > y ? x : y;
}

/* A result that may wrap may be anything. */
static struct ir_range between(int64_t low, int64_t high)
{
    return INT32_MIN <= low && low <= high && high <= INT32_MAX ? (struct ir_range){ low, high }
                                                                : IR_ANY_RANGE;
}

/* A count of 0 is not known. */
static struct ir_range below(int64_t count)
{
    return between(0, count - 1);
}

static struct ir_range builtin_range(const struct ir_pass *pass, const struct ir_instr *load)
{
    const uint32_t *size = pass->shader->workgroup_size;
    const struct ir_target *target = pass->target;
    double whole = (double)size[0] * size[1] * size[2];
    int64_t invocations = whole <= INT32_MAX ? (int64_t)whole : 0, subgroups = 0;
    if (target->packs_subgroups)
        subgroups = (invocations + target->subgroup_size - 1) / target->subgroup_size;
    switch (load->imm) {
    case SpvBuiltInLocalInvocationId: return below(load->subop < 3 ? size[load->subop] : 0);
    case SpvBuiltInLocalInvocationIndex: return below(invocations);
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInNumWorkgroups: return below(target->group_id_limit);
    case SpvBuiltInSubgroupId: return below(subgroups);
    case SpvBuiltInNumSubgroups: return subgroups ? between(subgroups, subgroups) : IR_ANY_RANGE;
    case SpvBuiltInSubgroupLocalInvocationId: return below(target->subgroup_size);
    case SpvBuiltInSubgroupSize:
        return target->packs_subgroups ? between(target->subgroup_size, target->subgroup_size)
                                       : IR_ANY_RANGE;
    default: return IR_ANY_RANGE;
    }
}

static struct ir_range product(struct ir_range x, struct ir_range y)
{
    int64_t a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
    return between(lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d)));
}

static struct ir_range shifted(enum ir_op op, struct ir_range x, struct ir_range count)
{
    if (count.low < 0 || count.high > 31)
        count = (struct ir_range){ 0, 31 };
    if (op == IR_OP_ISHL)
        return product(x, (struct ir_range){ (int64_t)1 << count.low, (int64_t)1 << count.high });
    if (x.low >= 0)
        return between(x.low >> count.high, x.high >> count.low);
    return op == IR_OP_USHR ? between(0, UINT32_MAX >> count.low)
                            : between(x.low >> count.low, greater(x.high >> count.low, -1));
}

/* For a result that, read as unsigned, passes neither source. */
static struct ir_range at_most_either(struct ir_range x, struct ir_range y)
{
    return between(0, lesser(x.low < 0 ? UINT32_MAX : x.high, y.low < 0 ? UINT32_MAX : y.high));
}

struct ir_range ir_range_from_srcs(const struct ir_pass *pass, const struct ir_instr *instr,
                                   const struct ir_range srcs[IR_RANGE_SRCS])
{
    if (instr->bits != 32)
        return IR_ANY_RANGE;
    struct ir_range x = srcs[0], y = srcs[1];
    switch (instr->op) {
    case IR_OP_CONST: return between((int32_t)instr->value, (int32_t)instr->value);
    case IR_OP_LOAD_BUILTIN: return builtin_range(pass, instr);
    case IR_OP_IADD: return between(x.low + y.low, x.high + y.high);
    case IR_OP_ISUB: return between(x.low - y.high, x.high - y.low);
    case IR_OP_IMUL: return product(x, y);
    case IR_OP_ISHL:
    case IR_OP_ISHR:
    case IR_OP_USHR: return shifted(instr->op, x, y);
    case IR_OP_UDIV:
        return x.low >= 0 && y.low > 0 ? between(x.low / y.high, x.high / y.low) : IR_ANY_RANGE;
    case IR_OP_UMOD: return y.low > 0 ? at_most_either(x, below(y.high)) : IR_ANY_RANGE;
    case IR_OP_IAND:
    case IR_OP_UMIN: return at_most_either(x, y);
    case IR_OP_IOR:
    case IR_OP_IXOR:
        return x.low >= 0 && y.low >= 0
                   ? between(0, UINT32_MAX >> __builtin_clz((uint32_t)(x.high | y.high | 1)))
                   : IR_ANY_RANGE;
    case IR_OP_IMIN: return between(lesser(x.low, y.low), lesser(x.high, y.high));
    case IR_OP_IMAX: return between(greater(x.low, y.low), greater(x.high, y.high));
    case IR_OP_UMAX: return ir_range_union(x, y);
    case IR_OP_SELECT: return ir_range_union(y, srcs[2]);
    case IR_OP_CLZ:
    case IR_OP_POPCOUNT: return between(0, 32);
    default: return IR_ANY_RANGE;
    }
}

struct ir_range ir_range_of(const struct ir_pass *pass, struct ir_instr *value, unsigned depth)
{
    struct ir_range srcs[IR_RANGE_SRCS] = { IR_ANY_RANGE, IR_ANY_RANGE, IR_ANY_RANGE };
    value = ir_resolve(value);
    for (unsigned i = 0; depth && ir_is(value, IR_IS_ALU) && i < value->src_count; i++)
        if (i < IR_RANGE_SRCS)
            srcs[i] = ir_range_of(pass, value->src[i], depth - 1);
    return ir_range_from_srcs(pass, value, srcs);
}
