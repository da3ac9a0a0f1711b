/* glsl.c: the GLSL.std.450 instruction set. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "frontend/expand.h"
#include "frontend/reader.h"

enum { FIRST_OPERAND = 5 };

#define EXPANDED IR_OP_COUNT /* by expand(), below */

/* A function of one component at a time, whose operands and result have the same type. */
static const struct rule {
    uint8_t operand_count, class, op;
} rules[GLSLstd450Count] = {
    [GLSLstd450Round] = { 1, CLASS_FLOAT, IR_OP_FROUND_EVEN },
    [GLSLstd450RoundEven] = { 1, CLASS_FLOAT, IR_OP_FROUND_EVEN },
    [GLSLstd450Trunc] = { 1, CLASS_FLOAT, IR_OP_FTRUNC },
    [GLSLstd450FAbs] = { 1, CLASS_FLOAT, IR_OP_FABS },
    [GLSLstd450Floor] = { 1, CLASS_FLOAT, IR_OP_FFLOOR },
    [GLSLstd450Ceil] = { 1, CLASS_FLOAT, IR_OP_FCEIL },
    [GLSLstd450Sin] = { 1, CLASS_FLOAT, IR_OP_FSIN },
    [GLSLstd450Cos] = { 1, CLASS_FLOAT, IR_OP_FCOS },
    [GLSLstd450Exp2] = { 1, CLASS_FLOAT, IR_OP_FEXP2 },
    [GLSLstd450Log2] = { 1, CLASS_FLOAT, IR_OP_FLOG2 },
    [GLSLstd450Sqrt] = { 1, CLASS_FLOAT, IR_OP_FSQRT },
    [GLSLstd450InverseSqrt] = { 1, CLASS_FLOAT, IR_OP_FRSQ },
    [GLSLstd450FMin] = { 2, CLASS_FLOAT, IR_OP_FMIN },
    [GLSLstd450NMin] = { 2, CLASS_FLOAT, IR_OP_FMIN },
    [GLSLstd450FMax] = { 2, CLASS_FLOAT, IR_OP_FMAX },
    [GLSLstd450NMax] = { 2, CLASS_FLOAT, IR_OP_FMAX },
    [GLSLstd450FSign] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Fract] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Radians] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Degrees] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Tan] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Asin] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Acos] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Atan] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Sinh] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Cosh] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Tanh] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Asinh] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Acosh] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Atanh] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Exp] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Log] = { 1, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Atan2] = { 2, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Pow] = { 2, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Step] = { 2, CLASS_FLOAT, EXPANDED },
    [GLSLstd450FClamp] = { 3, CLASS_FLOAT, EXPANDED },
    [GLSLstd450NClamp] = { 3, CLASS_FLOAT, EXPANDED },
    [GLSLstd450FMix] = { 3, CLASS_FLOAT, EXPANDED },
    [GLSLstd450SmoothStep] = { 3, CLASS_FLOAT, EXPANDED },
    [GLSLstd450Fma] = { 3, CLASS_FLOAT, EXPANDED },

    [GLSLstd450SAbs] = { 1, CLASS_INT, IR_OP_IABS },
    [GLSLstd450UMin] = { 2, CLASS_INT, IR_OP_UMIN },
    [GLSLstd450SMin] = { 2, CLASS_INT, IR_OP_IMIN },
    [GLSLstd450UMax] = { 2, CLASS_INT, IR_OP_UMAX },
    [GLSLstd450SMax] = { 2, CLASS_INT, IR_OP_IMAX },
    [GLSLstd450SSign] = { 1, CLASS_INT, EXPANDED },
    [GLSLstd450FindILsb] = { 1, CLASS_INT, EXPANDED },
    [GLSLstd450FindSMsb] = { 1, CLASS_INT, EXPANDED },
    [GLSLstd450FindUMsb] = { 1, CLASS_INT, EXPANDED },
    [GLSLstd450UClamp] = { 3, CLASS_INT, EXPANDED },
    [GLSLstd450SClamp] = { 3, CLASS_INT, EXPANDED },
};

static struct ir_instr *expand(struct ir_builder *b, uint32_t function, struct ir_instr *x,
                               struct ir_instr *y, struct ir_instr *z)
{
    switch (function) {
    case GLSLstd450FSign:
        return OP(SELECT, OP(FLT, FLOAT_LIKE(x, 0), OP(FABS, x)),
                  expand_copy_sign(b, FLOAT_LIKE(x, 1), x), FLOAT_LIKE(x, 0));
    case GLSLstd450Fract: return OP(FSUB, x, OP(FFLOOR, x));
    case GLSLstd450Radians: return OP(FMUL, x, FLOAT_LIKE(x, M_PI / 180));
    case GLSLstd450Degrees: return OP(FMUL, x, FLOAT_LIKE(x, 180 / M_PI));
    case GLSLstd450Step: return OP(SELECT, OP(FLT, y, x), FLOAT_LIKE(x, 0), FLOAT_LIKE(x, 1));
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return OP(FMIN, OP(FMAX, x, y), z);
    case GLSLstd450FMix:
        return OP(FADD, OP(FMUL, x, OP(FSUB, FLOAT_LIKE(x, 1), z)), OP(FMUL, y, z));
    case GLSLstd450SmoothStep: {
        struct ir_instr *t =
            expand_clamp(b, expand_divide(b, OP(FSUB, z, x), OP(FSUB, y, x)), 0, 1);
        return OP(FMUL, OP(FMUL, t, t), OP(FADD, OP(FMUL, t, FLOAT_LIKE(x, -2)), FLOAT_LIKE(x, 3)));
    }
    case GLSLstd450Fma: return x->bits == 64 ? OP(FFMA, x, y, z) : OP(FADD, OP(FMUL, x, y), z);
    case GLSLstd450SSign: return OP(IMIN, OP(IMAX, x, INT_LIKE(x, -1)), INT_LIKE(x, 1));
    case GLSLstd450FindILsb: return expand_lowest_bit(b, x);
    case GLSLstd450FindSMsb:
        return expand_highest_bit(b, OP(IXOR, x, OP(ISHR, x, U32(x->bits - 1))));
    case GLSLstd450FindUMsb: return expand_highest_bit(b, x);
    case GLSLstd450UClamp: return OP(UMIN, OP(UMAX, x, y), z);
    case GLSLstd450SClamp: return OP(IMIN, OP(IMAX, x, y), z);
    default: return expand_transcendental(b, function, x, y);
    }
}

static uint32_t first_operand_length(struct reader *r)
{
    return value_at(r, FIRST_OPERAND)->type->scalars;
}

static struct ir_instr *const *floats(struct reader *r, uint32_t operand, uint32_t count)
{
    return spirv_components_as(r, FIRST_OPERAND + operand, CLASS_FLOAT, count,
                               formula_bits_at(r, FIRST_OPERAND));
}

static unsigned working_bits(struct reader *r, uint32_t function)
{
    const struct rule *rule = &rules[function];
    if (function >= GLSLstd450Sin && function <= GLSLstd450Log2)
        return 32;
    /* Vulkan wants their constants rounded to the operand's type. */
    if (function == GLSLstd450Radians || function == GLSLstd450Degrees)
        return bits_at(r, FIRST_OPERAND);
    bool never_rounds = rule->op == EXPANDED
                            ? function == GLSLstd450FClamp || function == GLSLstd450NClamp ||
                                  function == GLSLstd450Step
                            : !(ir_op_info[rule->op].properties & IR_IS_APPROXIMATE);
    return rule->class == CLASS_INT || never_rounds ? bits_at(r, FIRST_OPERAND)
                                                    : formula_bits_at(r, FIRST_OPERAND);
}

static void apply_rule(struct reader *r, uint32_t function)
{
    const struct rule rule = rules[function];
    uint32_t count = first_operand_length(r);
    struct ir_instr **result = spirv_vector_result(r, rule.class, count);
    struct ir_instr *const *operands[3] = { 0 };
    for (uint32_t i = 0; i < rule.operand_count; i++)
        operands[i] =
            spirv_components_as(r, FIRST_OPERAND + i, rule.class, count, working_bits(r, function));
    for (uint32_t i = 0; i < count; i++) {
        struct ir_instr *srcs[3] = { 0 };
        for (uint32_t operand = 0; operand < rule.operand_count; operand++)
            srcs[operand] = operands[operand][i];
        result[i] = rule.op == EXPANDED ? expand(&r->b, function, srcs[0], srcs[1], srcs[2])
                                        : ir_op(&r->b, rule.op, srcs[0], srcs[1]);
    }
}

static struct ir_instr *split_whole(struct ir_builder *b, struct ir_instr *x,
                                    struct ir_instr **whole)
{
    *whole = OP(FTRUNC, x);
    /* The comparison gives an infinity the fraction 0. */
    struct ir_instr *fraction =
        OP(SELECT, OP(FEQ, x, *whole), FLOAT_LIKE(x, 0), OP(FSUB, x, *whole));
    return expand_copy_sign(b, OP(FABS, fraction), x);
}

/* Modf and Frexp, whose second result goes to a struct or through a pointer. */
static void read_split(struct reader *r, bool is_frexp, bool to_struct)
{
    enum scalar_class class = is_frexp ? CLASS_INT : CLASS_FLOAT;
    uint32_t count = to_struct ? spirv_pair_length(r, CLASS_FLOAT, class) : first_operand_length(r);
    struct ir_instr *const *x = floats(r, 0, count), *parts[4];
    struct ir_instr **result = to_struct ? spirv_result(r, spirv_result_type(r))
                                         : spirv_vector_result(r, CLASS_FLOAT, count);
    struct ir_instr **second = to_struct ? result + count : parts;
    for (uint32_t i = 0; i < count; i++)
        result[i] = (is_frexp ? expand_frexp : split_whole)(&r->b, x[i], &second[i]);
    if (to_struct)
        return;

    struct ir_instr *path = spirv_data_path(r, FIRST_OPERAND + 1, true);
    const struct ir_type *type = ir_deref_type(path);
    if (class_of(type) != class || type->scalars != count)
        invalid(r, "the pointer's type does not fit the second result");
    struct value stored = { type, second };
    spirv_fit_result(r, &stored);
    spirv_store(r, path, &stored, spirv_uniformity(r, FIRST_OPERAND + 1));
}

static struct ir_instr *nearest_word(struct ir_builder *b, struct ir_instr *x)
{
    if (x->bits == 64)
        x = OP(IMIN, OP(IMAX, x, INT_LIKE(x, INT32_MIN)), INT_LIKE(x, INT32_MAX));
    return ir_convert(b, IR_OP_I2I, x, 32);
}

static void read_ldexp(struct reader *r)
{
    uint32_t count = first_operand_length(r);
    struct ir_instr *const *x = floats(r, 0, count);
    struct ir_instr *const *exponent =
        spirv_components_as(r, FIRST_OPERAND + 1, CLASS_INT, count, bits_at(r, FIRST_OPERAND + 1));
    struct ir_instr **result = spirv_vector_result(r, CLASS_FLOAT, count);
    for (uint32_t i = 0; i < count; i++)
        result[i] = expand_ldexp(&r->b, x[i], nearest_word(&r->b, exponent[i]));
}

static void read_square_matrix(struct reader *r, bool invert)
{
    const struct value *matrix = value_at(r, FIRST_OPERAND);
    const struct ir_type *type = matrix->type;
    if (type->kind != IR_TYPE_MATRIX || type->length != type->element->length)
        invalid(r, "the operand must be a square matrix");
    struct ir_instr *const *scalars =
        spirv_scalars_as(r, matrix, formula_bits_at(r, FIRST_OPERAND));
    if (invert) {
        spirv_match(r, spirv_result_type(r), type);
        expand_inverse(&r->b, scalars, type->length, spirv_result(r, type));
    } else {
        *spirv_vector_result(r, CLASS_FLOAT, 1) = expand_determinant(&r->b, scalars, type->length);
    }
}

enum packing { SNORM, UNORM, HALF };

static void read_pack(struct reader *r, enum packing packing, uint32_t count)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *const *x = spirv_components(r, FIRST_OPERAND, CLASS_FLOAT, count),
                           *packed = NULL;
    uint32_t bits = 32 / count, excess = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct ir_instr *code = packing == HALF    ? expand_to_half(b, x[i])
                                : packing == SNORM ? expand_to_snorm(b, x[i], bits)
                                                   : expand_to_unorm(b, x[i], bits);
        packed = packed ? OP(IADD, packed, OP(ISHL, code, U32(i * bits))) : code;
        excess += packing == UNORM ? EXPAND_ROUNDER << i * bits : 0;
    }
    *spirv_vector_result(r, CLASS_INT, 1) = ir_op_imm(b, IR_OP_IADD, packed, -excess);
}

static void read_unpack(struct reader *r, enum packing packing, uint32_t count)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *packed = spirv_scalar(r, FIRST_OPERAND, CLASS_INT);
    struct ir_instr **result = spirv_vector_result(r, CLASS_FLOAT, count);
    for (uint32_t i = 0, bits = 32 / count; i < count; i++) {
        result[i] = packing == HALF ? expand_from_half(b, expand_field(b, packed, i * bits, bits))
                    : packing == SNORM ? expand_from_snorm(b, packed, i * bits, bits)
                                       : expand_from_unorm(b, packed, i * bits, bits);
    }
}

static void read_double_words(struct reader *r, bool joins)
{
    struct ir_instr *const *x = spirv_components_as(
        r, FIRST_OPERAND, joins ? CLASS_INT : CLASS_FLOAT, joins ? 2 : 1, joins ? 32 : 64);
    expand_regroup(&r->b, x, joins ? 2 : 1,
                   spirv_vector_result(r, joins ? CLASS_FLOAT : CLASS_INT, joins ? 1 : 2),
                   joins ? 64 : 32);
}

static void read_length(struct reader *r, bool of_difference)
{
    struct ir_builder *b = &r->b;
    uint32_t count = first_operand_length(r);
    struct ir_instr *const *x = floats(r, 0, count), *v[4] = { 0 };
    struct ir_instr *const *y = of_difference ? floats(r, 1, count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        v[i] = y ? OP(FSUB, x[i], y[i]) : x[i];
    *spirv_vector_result(r, CLASS_FLOAT, 1) =
        count == 1 ? OP(FABS, v[0]) : OP(FSQRT, expand_dot(b, v, v, count));
}

static void read_refract(struct reader *r, struct ir_instr **result, uint32_t count)
{
    struct ir_builder *b = &r->b;
    struct ir_instr *const *incident = floats(r, 0, count), *const *normal = floats(r, 1, count);
    struct ir_instr *eta = floats(r, 2, 1)[0], *cosine = expand_dot(b, normal, incident, count);
    struct ir_instr *sine_squared = OP(FSUB, FLOAT_LIKE(eta, 1), OP(FMUL, cosine, cosine));
    struct ir_instr *k = OP(FSUB, FLOAT_LIKE(eta, 1), OP(FMUL, OP(FMUL, eta, eta), sine_squared));
    struct ir_instr *along_normal = OP(FADD, OP(FMUL, eta, cosine), OP(FSQRT, k));
    struct ir_instr *reflects = OP(FLT, k, FLOAT_LIKE(eta, 0));
    for (uint32_t i = 0; i < count; i++) {
        struct ir_instr *bent =
            OP(FSUB, OP(FMUL, eta, incident[i]), OP(FMUL, along_normal, normal[i]));
        result[i] = OP(SELECT, reflects, FLOAT_LIKE(eta, 0), bent);
    }
}

static void read_direction(struct reader *r, uint32_t function)
{
    struct ir_builder *b = &r->b;
    uint32_t count = function == GLSLstd450Cross ? 3 : first_operand_length(r);
    struct ir_instr *const *x = floats(r, 0, count);
    struct ir_instr *const *y = function == GLSLstd450Normalize ? x : floats(r, 1, count);
    struct ir_instr **result = spirv_vector_result(r, CLASS_FLOAT, count);
    if (function == GLSLstd450Cross) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
            result[i] = OP(FSUB, OP(FMUL, x[j], y[k]), OP(FMUL, y[j], x[k]));
        }
    } else if (function == GLSLstd450Normalize) {
        struct ir_instr *scale = OP(FRSQ, expand_dot(b, x, x, count));
        for (uint32_t i = 0; i < count; i++)
            result[i] = OP(FMUL, x[i], scale);
    } else if (function == GLSLstd450FaceForward) {
        struct ir_instr *facing =
            OP(FLT, expand_dot(b, floats(r, 2, count), y, count), FLOAT_LIKE(*x, 0));
        for (uint32_t i = 0; i < count; i++)
            result[i] = OP(SELECT, facing, x[i], OP(FNEG, x[i]));
    } else if (function == GLSLstd450Reflect) {
        struct ir_instr *scale = OP(FMUL, expand_dot(b, y, x, count), FLOAT_LIKE(*x, -2));
        for (uint32_t i = 0; i < count; i++)
            result[i] = OP(FADD, OP(FMUL, scale, y[i]), x[i]);
    } else {
        read_refract(r, result, count);
    }
}

void spirv_read_glsl(struct reader *r)
{
    uint32_t function = word(r, 4);
    if (function < GLSLstd450Count && rules[function].operand_count) {
        apply_rule(r, function);
        return;
    }
    switch (function) {
    case GLSLstd450Modf: read_split(r, false, false); break;
    case GLSLstd450ModfStruct: read_split(r, false, true); break;
    case GLSLstd450Frexp: read_split(r, true, false); break;
    case GLSLstd450FrexpStruct: read_split(r, true, true); break;
    case GLSLstd450Ldexp: read_ldexp(r); break;
    case GLSLstd450Determinant: read_square_matrix(r, false); break;
    case GLSLstd450MatrixInverse: read_square_matrix(r, true); break;
    case GLSLstd450PackSnorm4x8: read_pack(r, SNORM, 4); break;
    case GLSLstd450PackUnorm4x8: read_pack(r, UNORM, 4); break;
    case GLSLstd450PackSnorm2x16: read_pack(r, SNORM, 2); break;
    case GLSLstd450PackUnorm2x16: read_pack(r, UNORM, 2); break;
    case GLSLstd450PackHalf2x16: read_pack(r, HALF, 2); break;
    case GLSLstd450UnpackSnorm4x8: read_unpack(r, SNORM, 4); break;
    case GLSLstd450UnpackUnorm4x8: read_unpack(r, UNORM, 4); break;
    case GLSLstd450UnpackSnorm2x16: read_unpack(r, SNORM, 2); break;
    case GLSLstd450UnpackUnorm2x16: read_unpack(r, UNORM, 2); break;
    case GLSLstd450UnpackHalf2x16: read_unpack(r, HALF, 2); break;
    case GLSLstd450PackDouble2x32: read_double_words(r, true); break;
    case GLSLstd450UnpackDouble2x32: read_double_words(r, false); break;
    case GLSLstd450Length: read_length(r, false); break;
    case GLSLstd450Distance: read_length(r, true); break;
    case GLSLstd450Cross:
    case GLSLstd450Normalize:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract: read_direction(r, function); break;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: spirv_read_interpolation(r); break;
    default:
        unsupported(r, "GLSL.std.450's %s is not supported",
                    spirv_name_or_number(r, spirv_glsl_name(function), function));
    }
}
