/* graphics.c: what only fragment and geometry shaders do, apart from sampling. */
#include <spirv/unified1/GLSL.std.450.h>

#include "frontend/expand.h"
#include "frontend/reader.h"

void spirv_require_stage(struct reader *r, enum ir_stage stage)
{
    if (r->shader->stage != stage)
        invalid(r, "is allowed only in the execution model %s", spirv_execution_model_name(stage));
}

static struct ir_instr *derivative(struct ir_builder *b, enum ir_op op, enum ir_derivative kind,
                                   struct ir_instr *x)
{
    struct ir_instr *slope = ir_op(b, op, x);
    slope->subop = kind;
    return slope;
}

static void read_derivative(struct reader *r)
{
    /* The nine opcodes run DPdx, DPdy, Fwidth for each kind in turn. */
    enum { ALONG_X, ALONG_Y, WIDTH, DIRECTIONS };
    static const uint8_t kinds[] = { IR_DERIVATIVE_ANY, IR_DERIVATIVE_FINE, IR_DERIVATIVE_COARSE };
    uint32_t direction = (r->opcode - SpvOpDPdx) % DIRECTIONS;
    enum ir_derivative kind = kinds[(r->opcode - SpvOpDPdx) / DIRECTIONS];

    struct ir_builder *b = &r->b;
    uint32_t count = value_at(r, 3)->type->scalars;
    struct ir_instr *const *x = spirv_components(r, 3, CLASS_FLOAT, count);
    struct ir_instr **result = spirv_vector_result(r, CLASS_FLOAT, count);
    for (uint32_t i = 0; i < count; i++) {
        result[i] = derivative(b, direction == ALONG_Y ? IR_OP_DDY : IR_OP_DDX, kind, x[i]);
        if (direction == WIDTH)
            result[i] =
                OP(FADD, OP(FABS, result[i]), OP(FABS, derivative(b, IR_OP_DDY, kind, x[i])));
    }
}

void spirv_read_interpolation(struct reader *r)
{
    spirv_require_stage(r, IR_STAGE_FRAGMENT);
    struct ir_instr *srcs[3] = { spirv_data_path(r, 5, false) };
    const struct ir_type *type = ir_deref_type(srcs[0]);
    if (srcs[0]->mode != IR_MODE_INPUT || class_of(type) != CLASS_FLOAT)
        invalid(r, "only an input that is a float or a vector of them can be interpolated");

    enum ir_op op = IR_OP_INTERP_CENTROID;
    if (word(r, 4) == GLSLstd450InterpolateAtSample) {
        op = IR_OP_INTERP_SAMPLE;
        srcs[1] = spirv_scalar(r, 6, CLASS_INT);
    } else if (word(r, 4) == GLSLstd450InterpolateAtOffset) {
        op = IR_OP_INTERP_OFFSET;
        memcpy(&srcs[1], spirv_components(r, 6, CLASS_FLOAT, 2), 2 * sizeof *srcs);
    }
    struct ir_instr **result = spirv_vector_result(r, CLASS_FLOAT, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++) {
        result[i] = ir_build(&r->b, op, type->widths, ir_op_info[op].src_count, srcs);
        result[i]->imm = i;
    }
}

static void read_primitive(struct reader *r, enum ir_op op, bool has_stream)
{
    spirv_require_stage(r, IR_STAGE_GEOMETRY);
    ir_build(&r->b, op, 0, 0, NULL)->imm = has_stream ? spirv_constant_u32(r, 1) : 0;
}

void spirv_read_graphics(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpEmitVertex: read_primitive(r, IR_OP_EMIT_VERTEX, false); return;
    case SpvOpEmitStreamVertex: read_primitive(r, IR_OP_EMIT_VERTEX, true); return;
    case SpvOpEndPrimitive: read_primitive(r, IR_OP_END_PRIMITIVE, false); return;
    case SpvOpEndStreamPrimitive: read_primitive(r, IR_OP_END_PRIMITIVE, true); return;
    default: spirv_require_stage(r, IR_STAGE_FRAGMENT);
    }
    if (r->opcode == SpvOpDemoteToHelperInvocation)
        ir_build(&r->b, IR_OP_DEMOTE, 0, 0, NULL);
    else if (r->opcode == SpvOpIsHelperInvocationEXT)
        *spirv_vector_result(r, CLASS_BOOL, 1) = ir_build(&r->b, IR_OP_IS_HELPER, 1, 0, NULL);
    else if (r->opcode >= SpvOpDPdx && r->opcode <= SpvOpFwidthCoarse)
        read_derivative(r);
    else
        spirv_refuse_opcode(r);
}
