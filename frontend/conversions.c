/* conversions.c: changes of a number's type or width, and casts that keep its bits. */
#include "frontend/expand.h"
#include "frontend/reader.h"

static struct ir_instr *join(struct ir_builder *b, struct ir_instr *const *parts, uint32_t count)
{
    if (count == 1)
        return parts[0];
    struct ir_instr *low = join(b, parts, count / 2);
    return OP(PACK, low, join(b, parts + count / 2, count / 2));
}

static void split(struct ir_builder *b, struct ir_instr *whole, struct ir_instr **parts,
                  uint32_t count)
{
    if (count == 1) {
        *parts = whole;
        return;
    }
    split(b, ir_convert(b, IR_OP_U2U, whole, whole->bits / 2), parts, count / 2);
    split(b, OP(HIGH, whole), parts + count / 2, count / 2);
}

void expand_regroup(struct ir_builder *b, struct ir_instr *const *from, uint32_t count,
                    struct ir_instr **to, unsigned bits)
{
    uint32_t joined = bits / from[0]->bits, parts = from[0]->bits / bits;
    for (uint32_t i = 0; joined && i < count / joined; i++)
        to[i] = join(b, from + i * joined, joined);
    for (uint32_t i = 0; !joined && i < count; i++)
        split(b, from[i], to + i * parts, parts);
}

static void read_bitcast(struct reader *r)
{
    const struct ir_type *from = value_at(r, 3)->type, *to = spirv_result_type(r);
    if (class_of(from) == CLASS_BOOL || class_of(to) == CLASS_BOOL)
        invalid(r, "booleans have no bits to cast");
    struct ir_instr *const *x =
        spirv_components_as(r, 3, class_of(from), from->scalars, from->widths);
    struct ir_instr **result = spirv_vector_result(r, class_of(to), to->scalars);
    if (from->scalars * from->widths != to->scalars * to->widths)
        invalid(r, "%u bits cannot be cast to %u", from->scalars * from->widths,
                to->scalars * to->widths);
    expand_regroup(&r->b, x, from->scalars, result, to->widths);
}

static void convert(struct reader *r, enum scalar_class from, enum scalar_class to, enum ir_op op)
{
    uint32_t count = value_at(r, 3)->type->scalars;
    struct ir_instr *const *x = spirv_components_as(r, 3, from, count, bits_at(r, 3));
    struct ir_instr **result = spirv_vector_result(r, to, count);
    for (uint32_t i = 0; i < count; i++)
        result[i] = ir_convert(&r->b, op, x[i], r->result->value.type->widths);
}

/* Vulkan lets a shader choose the rounding only of a half, and only between these two. */
static enum ir_op float_conversion(struct reader *r)
{
    const struct decoration *mode = spirv_decoration(r->result, SpvDecorationFPRoundingMode);
    if (!mode || mode->operand == SpvFPRoundingModeRTE)
        return IR_OP_F2F;
    if (mode->operand != SpvFPRoundingModeRTZ || spirv_result_type(r)->widths != 16)
        unsupported(r, "FPRoundingMode must be RTE, or RTZ for a result of 16 bits");
    return IR_OP_F2F_TOWARD_ZERO;
}

void spirv_read_conversion(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpBitcast: read_bitcast(r); break;
    case SpvOpUConvert: convert(r, CLASS_INT, CLASS_INT, IR_OP_U2U); break;
    case SpvOpSConvert: convert(r, CLASS_INT, CLASS_INT, IR_OP_I2I); break;
    case SpvOpFConvert: convert(r, CLASS_FLOAT, CLASS_FLOAT, float_conversion(r)); break;
    case SpvOpConvertFToU: convert(r, CLASS_FLOAT, CLASS_INT, IR_OP_F2U); break;
    case SpvOpConvertFToS: convert(r, CLASS_FLOAT, CLASS_INT, IR_OP_F2I); break;
    case SpvOpConvertUToF: convert(r, CLASS_INT, CLASS_FLOAT, IR_OP_U2F); break;
    case SpvOpConvertSToF: convert(r, CLASS_INT, CLASS_FLOAT, IR_OP_I2F); break;
    default: spirv_refuse_opcode(r);
    }
}
