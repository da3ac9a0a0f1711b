/* constants.c: constants, specialized as they are declared, so that nothing later (an array's
 * length, the workgroup size) can tell them from plain ones. */
#include "frontend/reader.h"

static const struct ir_type *constant_type(struct reader *r)
{
    const struct ir_type *type = spirv_result_type(r);
    if (type->scalars > SPIRV_MAX_CONSTANT_SCALARS)
        unsupported(r, "a constant is larger than the limit of %u scalars",
                    SPIRV_MAX_CONSTANT_SCALARS);
    return type;
}

static uint64_t specialize(struct reader *r, const struct ir_type *type, uint64_t default_bits)
{
    const struct decoration *spec_id = spirv_decoration(r->result, SpvDecorationSpecId);
    if (!spec_id)
        return default_bits;
    uint64_t bits = default_bits;
    for (uint32_t i = 0; i < r->options->specialization_count; i++) {
        if (r->options->specializations[i].id == spec_id->operand)
            bits = r->options->specializations[i].bits;
    }
    bits = type->kind == IR_TYPE_BOOL ? bits != 0 : bits & UINT64_MAX >> (64 - type->bits);
    vec_push(r->arena, &r->module->spec_constants,
             { spec_id->operand, spirv_keep(r, r->result->name), type, default_bits, bits });
    return bits;
}

static void read_scalar(struct reader *r, bool is_bool, bool specializable)
{
    const struct ir_type *type = spirv_result_type(r);
    if (!ir_type_is_scalar(type) || is_bool != (type->kind == IR_TYPE_BOOL))
        invalid(r, "the result must be a single %s", is_bool ? "boolean" : "number");
    uint64_t bits = r->opcode == SpvOpConstantTrue || r->opcode == SpvOpSpecConstantTrue;
    if (type->bits == 64)
        bits = word(r, 3) | (uint64_t)word(r, 4) << 32;
    else if (!is_bool)
        bits = word(r, 3) & UINT32_MAX >> (32 - type->bits);
    if (specializable)
        bits = specialize(r, type, bits);
    *spirv_result(r, type) = ir_const(r->shader, type->bits, bits);
}

static void read_filled(struct reader *r, bool undefined)
{
    /* Optimizers leave these behind for types that have no values. Only a use is an error. */
    if (kind_at(r, 1) != ID_UNDEFINED && (!spirv_is_data_type(r, 1) || spirv_type(r, 1)->unsized))
        return;
    const struct ir_type *type = constant_type(r);
    struct ir_instr **scalars = spirv_result(r, type);
    for (uint32_t i = 0; i < type->scalars; i++) {
        unsigned bits = spirv_scalar_bits(type, i);
        scalars[i] = undefined ? ir_undef(r->shader, bits) : ir_const(r->shader, bits, 0);
    }
    r->result->zero = true;
}

static void read_composite(struct reader *r)
{
    const struct ir_type *type = constant_type(r);
    if (ir_type_is_scalar(type) || r->length - 3 != type->length)
        invalid(r, "has %u constituents, where its type has %u", r->length - 3, type->length);
    struct ir_instr **next = spirv_result(r, type);
    for (uint32_t i = 0; i < type->length; i++) {
        const struct ir_type *part =
            type->kind == IR_TYPE_STRUCT ? type->members[i].type : type->element;
        memcpy(next, spirv_value_of_type(r, 3 + i, part)->scalars, part->scalars * sizeof *next);
        next += part->scalars;
    }
}

/* Whether the operation is on something that only reflection accepts. */
static bool has_unread_operands(struct reader *r)
{
    for (uint32_t i = 1; i < r->length; i++) {
        if (!names_id(r, i))
            continue;
        const struct id *id = find_id(r, i);
        if (!id || (id->kind != ID_TYPE && id->kind != ID_VALUE))
            return true;
    }
    return false;
}

/* Reads the inner operation as an instruction of its own, which the builder then folds. */
static void read_operation(struct reader *r)
{
    uint32_t at = r->at, opcode = word(r, 3);
    uint32_t *words = arena_copy(r->scratch, r->words + 1, (r->length - 1) * sizeof *words);
    words[2] = r->words[2];
    words[1] = r->words[1];
    r->words = words;
    r->length--;
    r->opcode = opcode;

    enum spirv_family family = spirv_opcode_info(opcode)->family;
    if (r->options->declarations_only && has_unread_operands(r))
        family = SPIRV_FAMILY_OTHER;
    if (family == SPIRV_FAMILY_ARITHMETIC)
        spirv_read_arithmetic(r);
    else if (family == SPIRV_FAMILY_COMPOSITE)
        spirv_read_composite(r);
    else if (!r->options->declarations_only)
        invalid(r, "is not allowed in OpSpecConstantOp");
    seek(r, at);
    if (r->result->kind != ID_VALUE)
        return;

    const struct value *value = &r->result->value;
    for (uint32_t i = 0; i < value->type->scalars; i++) {
        if (!value->scalars || !ir_is(value->scalars[i], IR_IS_LEAF))
            invalid(r, "the operation does not give a constant");
    }
}

static void note_workgroup_size(struct reader *r)
{
    const struct decoration *built_in = spirv_decoration(r->result, SpvDecorationBuiltIn);
    if (!built_in || built_in->operand != SpvBuiltInWorkgroupSize)
        return;
    r->workgroup_size = &r->result->value;
    if (class_of(r->workgroup_size->type) != CLASS_INT || r->workgroup_size->type->scalars != 3)
        invalid(r, "WorkgroupSize must be a vector of 3 integers");
}

void spirv_read_constant(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse: read_scalar(r, true, false); break;
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: read_scalar(r, true, true); break;
    case SpvOpConstant: read_scalar(r, false, false); break;
    case SpvOpSpecConstant: read_scalar(r, false, true); break;
    case SpvOpConstantNull: read_filled(r, false); break;
    case SpvOpUndef: read_filled(r, true); break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: read_composite(r); break;
    case SpvOpSpecConstantOp: read_operation(r); break;
    default:
        if (!r->options->declarations_only)
            spirv_refuse_opcode(r);
        return;
    }
    if (r->result->kind == ID_VALUE) {
        r->result->constant = true;
        note_workgroup_size(r);
    }
}
