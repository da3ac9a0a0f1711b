#include "ir/fold.h"

#include <assert.h>

#include "ir/arith.h"
#include "ir/widths/evaluate.h"

static uint32_t low_bits(uint32_t count)
{
    return count >= 32 ? UINT32_MAX : (1u << count) - 1;
}

static uint32_t extract_signed(uint32_t value, uint32_t offset, uint32_t count)
{
    return count ? arith_sar(arith_shl(value, 32 - offset - count), 32 - count) : 0;
}

static uint32_t insert(uint32_t base, uint32_t field, uint32_t offset, uint32_t count)
{
    uint32_t mask = arith_shl(low_bits(count), offset);
    return (base & ~mask) | (arith_shl(field, offset) & mask);
}

uint32_t ir_evaluate(enum ir_op op, const uint32_t srcs[4])
{
    uint32_t a = srcs[0], b = srcs[1], c = srcs[2];

    switch (op) {
    case IR_OP_INEG: return arith_ineg(a);
    case IR_OP_IABS: return arith_iabs(a);
    case IR_OP_INOT: return arith_not(a);
    case IR_OP_CLZ: return arith_clz(a);
    case IR_OP_POPCOUNT: return arith_popcount(a);
    case IR_OP_BIT_REVERSE: return arith_bitrev(a);
    case IR_OP_FNEG: return arith_fneg(a);
    case IR_OP_FABS: return arith_fabs(a);
    case IR_OP_FFLOOR: return arith_ffloor(a);
    case IR_OP_FCEIL: return arith_fceil(a);
    case IR_OP_FTRUNC: return arith_ftrunc(a);
    case IR_OP_FROUND_EVEN: return arith_frint(a);
    case IR_OP_F2I: return arith_f2i(a);
    case IR_OP_F2U: return arith_f2u(a);
    case IR_OP_I2F: return arith_i2f(a);
    case IR_OP_U2F: return arith_u2f(a);
    case IR_OP_IADD: return arith_iadd(a, b);
    case IR_OP_ISUB: return arith_isub(a, b);
    case IR_OP_IMUL: return arith_imul(a, b);
    case IR_OP_UDIV: return arith_udiv(a, b);
    case IR_OP_UMOD: return arith_umod(a, b);
    case IR_OP_IDIV: return arith_idiv(a, b);
    case IR_OP_IREM: return arith_irem(a, b);
    case IR_OP_IMOD: return arith_imod(a, b);
    case IR_OP_IMIN: return arith_imin(a, b);
    case IR_OP_IMAX: return arith_imax(a, b);
    case IR_OP_UMIN: return arith_umin(a, b);
    case IR_OP_UMAX: return arith_umax(a, b);
    case IR_OP_IEQ: return arith_ieq(a, b);
    case IR_OP_INE: return arith_ine(a, b);
    case IR_OP_ILT: return arith_ilt(a, b);
    case IR_OP_ULT: return arith_ult(a, b);
    case IR_OP_FEQ: return arith_feq(a, b);
    case IR_OP_FLT: return arith_flt(a, b);
    case IR_OP_FADD: return arith_fadd(a, b);
    case IR_OP_FSUB: return arith_fsub(a, b);
    case IR_OP_FMUL: return arith_fmul(a, b);
    case IR_OP_FMIN: return arith_fmin(a, b);
    case IR_OP_FMAX: return arith_fmax(a, b);
    case IR_OP_IMUL_HIGH: return arith_imulhi(a, b);
    case IR_OP_UMUL_HIGH: return arith_umulhi(a, b);
    case IR_OP_IAND: return arith_and(a, b);
    case IR_OP_IOR: return arith_or(a, b);
    case IR_OP_IXOR: return arith_xor(a, b);
    case IR_OP_ISHL: return arith_shl(a, b);
    case IR_OP_ISHR: return arith_sar(a, b);
    case IR_OP_USHR: return arith_shr(a, b);
    case IR_OP_FNEU: return arith_fne(a, b);
    case IR_OP_IGE: return arith_ile(b, a);
    case IR_OP_UGE: return arith_ule(b, a);
    case IR_OP_FGE: return arith_fle(b, a);
    case IR_OP_IMAD: return arith_imad(a, b, c);
    case IR_OP_FMAD: return arith_fmad(a, b, c);
    case IR_OP_SELECT: return arith_sel(a & 1, b, c);
    case IR_OP_UBITFIELD_EXTRACT: return arith_shr(a, b) & low_bits(c);
    case IR_OP_IBITFIELD_EXTRACT: return extract_signed(a, b, c);
    case IR_OP_BITFIELD_INSERT: return insert(a, b, c, srcs[3]);
    default: assert(!"every exact ALU operation has a case"); return 0;
    }
}

struct ir_instr *ir_fold(struct ir_shader *shader, enum ir_op op, unsigned bits,
                         struct ir_instr *const *srcs)
{
    const struct ir_op_info *info = &ir_op_info[op];
    if (!(info->properties & IR_IS_ALU))
        return NULL;

    uint32_t values[4] = { 0 };
    for (int i = 0; i < info->src_count; i++) {
        if (!ir_is_const(srcs[i]))
            return NULL;
        values[i] = srcs[i]->value;
    }
    if ((bits | srcs[0]->bits) & IR_OTHER_WIDTHS)
        return ir_fold_other_widths(shader, op, bits, srcs);
    return info->properties & IR_IS_APPROXIMATE ? NULL
                                                : ir_const(shader, bits, ir_evaluate(op, values));
}
