/* lower.c: the target that the IR passes see, and the arithmetic that the core lacks. */
#include "backend-rtl/codegen/lower.h"

#include <math.h>
#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/codegen.h"
#include "backend-rtl/isa/isa.h"
#include "backend-rtl/isa/special.h"

static struct ir_instr *absolute(struct ir_builder *b, struct ir_instr *x)
{
    return ir_op(b, IR_OP_IMAX, x, ir_op(b, IR_OP_INEG, x));
}

static struct ir_instr *negate_if_negative(struct ir_builder *b, struct ir_instr *x,
                                           struct ir_instr *sign)
{
    return ir_op(b, IR_OP_SELECT, ir_op(b, IR_OP_ILT, sign, ir_u32(b, 0)), ir_op(b, IR_OP_INEG, x),
                 x);
}

/* Starts from a float estimate of 2^32 / y that is sure to be low. One Newton step in integers
 * brings it within 2, so the quotient is at most 2 short. */
static struct ir_instr *divide_unsigned(struct ir_builder *b, struct ir_instr *x,
                                        struct ir_instr *y, bool remainder_wanted)
{
    b->exact = true;
    struct ir_instr *minus_y = ir_op(b, IR_OP_INEG, y);
    struct ir_instr *estimate = ir_op(b, IR_OP_FRCP, ir_op(b, IR_OP_U2F, y));
    struct ir_instr *inverse =
        ir_op(b, IR_OP_F2U, ir_op(b, IR_OP_FMUL, estimate, ir_f32(b, 0x1p32F - 0x1p12F)));
    struct ir_instr *error = ir_op(b, IR_OP_IMUL, inverse, minus_y);
    inverse = ir_op(b, IR_OP_IADD, inverse, ir_op(b, IR_OP_UMUL_HIGH, inverse, error));

    struct ir_instr *quotient = ir_op(b, IR_OP_UMUL_HIGH, x, inverse);
    struct ir_instr *remainder = ir_op(b, IR_OP_IADD, x, ir_op(b, IR_OP_IMUL, quotient, minus_y));
    for (unsigned i = 0; i < 2; i++) {
        quotient = ir_op(b, IR_OP_SELECT, ir_op(b, IR_OP_ULT, remainder, y), quotient,
                         ir_op_imm(b, IR_OP_IADD, quotient, 1));
        /* Below y, the difference wraps to something larger. */
        remainder = ir_op(b, IR_OP_UMIN, remainder, ir_op(b, IR_OP_ISUB, remainder, y));
    }
    return remainder_wanted ? remainder : quotient;
}

static struct ir_instr *divide_signed(struct ir_builder *b, enum ir_op op, struct ir_instr *x,
                                      struct ir_instr *y)
{
    struct ir_instr *size = divide_unsigned(b, absolute(b, x), absolute(b, y), op != IR_OP_IDIV);
    if (op == IR_OP_IDIV)
        return negate_if_negative(b, size, ir_op(b, IR_OP_IXOR, x, y));
    struct ir_instr *remainder = negate_if_negative(b, size, x);
    if (op == IR_OP_IREM)
        return remainder;
    struct ir_instr *zero = ir_u32(b, 0);
    struct ir_instr *has_wrong_sign = ir_op(b, IR_OP_IAND, ir_op(b, IR_OP_INE, size, zero),
                                            ir_op(b, IR_OP_ILT, ir_op(b, IR_OP_IXOR, x, y), zero));
    return ir_op(b, IR_OP_SELECT, has_wrong_sign, ir_op(b, IR_OP_IADD, remainder, y), remainder);
}

/* Shifts take their count modulo 32, so a field of no bits needs a case of its own. */
static struct ir_instr *unless_empty(struct ir_builder *b, struct ir_instr *count,
                                     struct ir_instr *value)
{
    return ir_op(b, IR_OP_SELECT, ir_op(b, IR_OP_IEQ, count, ir_u32(b, 0)), ir_u32(b, 0), value);
}

static struct ir_instr *low_bits(struct ir_builder *b, struct ir_instr *count)
{
    return unless_empty(b, count,
                        ir_op(b, IR_OP_USHR, ir_u32(b, UINT32_MAX), ir_op(b, IR_OP_INEG, count)));
}

static struct ir_instr *extract_signed(struct ir_builder *b, struct ir_instr *const *src)
{
    struct ir_instr *unused_bits = ir_op(b, IR_OP_INEG, src[2]);
    struct ir_instr *at_top =
        ir_op(b, IR_OP_ISHL, src[0], ir_op(b, IR_OP_ISUB, unused_bits, src[1]));
    return unless_empty(b, src[2], ir_op(b, IR_OP_ISHR, at_top, unused_bits));
}

static struct ir_instr *insert_field(struct ir_builder *b, struct ir_instr *const *src)
{
    struct ir_instr *field = ir_op(b, IR_OP_ISHL, low_bits(b, src[3]), src[2]);
    struct ir_instr *change = ir_op(b, IR_OP_IXOR, src[0], ir_op(b, IR_OP_ISHL, src[1], src[2]));
    return ir_op(b, IR_OP_IXOR, src[0], ir_op(b, IR_OP_IAND, change, field));
}

static struct ir_instr *turns(struct ir_builder *b, struct ir_instr *radians)
{
    return ir_op(b, IR_OP_FMUL, radians, ir_f32(b, (float)(0.5 * M_1_PI)));
}

/* An upper bound, which knows that a dispatch counts its workgroups in 16 bits. It spares a loop
 * that strides over the whole dispatch the guard that unrolling puts on its step. */
static uint64_t largest_value(const struct ir_instr *value, unsigned depth)
{
    if (value->op == IR_OP_LOAD_BUILTIN && value->imm == SpvBuiltInNumWorkgroups)
        return UINT16_MAX;
    if (!depth || (value->op != IR_OP_IMUL && value->op != IR_OP_ISHL) ||
        !ir_is_const(value->src[1]))
        return UINT32_MAX;
    uint32_t constant = value->src[1]->value;
    uint64_t product = largest_value(value->src[0], depth - 1) *
                       (value->op == IR_OP_ISHL ? arith_shl(1, constant) : constant);
    return product < UINT32_MAX ? product : UINT32_MAX;
}

static struct ir_instr *lower(const void *data, struct ir_builder *b, struct ir_instr *instr)
{
    (void)data;
    struct ir_instr *const *src = instr->src;
    switch (instr->op) {
    case IR_OP_LOAD_BUILTIN: return lower_builtin(b, instr);
    case IR_OP_IABS: return absolute(b, src[0]);
    case IR_OP_UMIN:
        return ir_is_const(src[1]) && largest_value(src[0], 3) <= src[1]->value ? src[0] : NULL;
    case IR_OP_FMIN:
    case IR_OP_FMAX: return lower_clamp(instr);
    case IR_OP_UDIV:
    case IR_OP_UMOD: return divide_unsigned(b, src[0], src[1], instr->op == IR_OP_UMOD);
    case IR_OP_IDIV:
    case IR_OP_IREM:
    case IR_OP_IMOD: return divide_signed(b, instr->op, src[0], src[1]);
    case IR_OP_UBITFIELD_EXTRACT:
        return ir_op(b, IR_OP_IAND, ir_op(b, IR_OP_USHR, src[0], src[1]), low_bits(b, src[2]));
    case IR_OP_IBITFIELD_EXTRACT: return extract_signed(b, src);
    case IR_OP_BITFIELD_INSERT: return insert_field(b, src);
    case IR_OP_FSIN: return ir_op(b, IR_OP_FSIN_TURNS, turns(b, src[0]));
    case IR_OP_FCOS: return ir_op(b, IR_OP_FCOS_TURNS, turns(b, src[0]));
    default: return ir_is(instr, IR_IS_CONVERGENT) ? lower_subgroup(b, instr) : NULL;
    }
}

static bool fold(const void *data, enum ir_op op, uint32_t source, uint32_t *result)
{
    (void)data;
    switch (op) {
    case IR_OP_FRCP: *result = special_rcp(source); return true;
    case IR_OP_FRSQ: *result = special_rsq(source); return true;
    case IR_OP_FSQRT: *result = special_sqrt(source); return true;
    case IR_OP_FEXP2: *result = special_exp2(source); return true;
    case IR_OP_FLOG2: *result = special_log2(source); return true;
    case IR_OP_FSIN_TURNS: *result = special_sin(source); return true;
    case IR_OP_FCOS_TURNS: *result = special_cos(source); return true;
    default: return false;
    }
}

const struct ir_target codegen_target = {
    .subgroup_size = HEDDLE_MAX_SUBGROUP_SIZE,
    .max_immediate_offset = ISA_MAX_OFFSET,
    .fold = fold,
    .lower = lower,
    .lower_image = lower_image,
    .needs_words = true,
    .roomy_shared_size = 8192,
    .group_id_limit = UINT16_MAX + 1,
    .packs_subgroups = true,
};
