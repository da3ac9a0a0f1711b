/* values.c: typed access to operands and results, and moving values to and from memory. */
#include "frontend/reader.h"

static const char *const class_names[] = { "boolean", "integer", "float", "composite" };

static const char *describe_vector(struct reader *r, enum scalar_class class, uint32_t count)
{
    if (count == 1)
        return arena_printf(r->scratch, "a single %s", class_names[class]);
    return arena_printf(r->scratch, "a vector of %u %ss", count, class_names[class]);
}

static const char *describe(struct reader *r, const struct ir_type *type)
{
    if (type->is_pointer)
        return "a pointer";
    switch (type->kind) {
    case IR_TYPE_MATRIX:
        return arena_printf(r->scratch, "a %ux%u matrix", type->length, type->element->length);
    case IR_TYPE_ARRAY: return arena_printf(r->scratch, "an array of %u", type->length);
    case IR_TYPE_STRUCT: return arena_printf(r->scratch, "a struct of %u members", type->length);
    case IR_TYPE_IMAGE: return "an image";
    case IR_TYPE_SAMPLER: return "a sampler";
    case IR_TYPE_SAMPLED_IMAGE: return "a sampled image";
    default: return describe_vector(r, class_of(type), type->scalars);
    }
}

const struct ir_type *spirv_data_type(struct reader *r, const struct type *type)
{
    if (type->opaque)
        unsupported(r, "images and samplers cannot be stored, selected or put in composites");
    if (type->unsized)
        invalid(r, "a run-time array cannot be used as a whole");
    if (type->ir->scalars > SPIRV_MAX_VARIABLE_SCALARS)
        unsupported(r, "a value or variable is larger than the limit of %u scalars",
                    SPIRV_MAX_VARIABLE_SCALARS);
    return type->ir;
}

const struct ir_type *spirv_result_type(struct reader *r)
{
    return spirv_data_type(r, spirv_type(r, 1));
}

static bool same_image_shape(struct ir_image_info a, struct ir_image_info b)
{
    return a.dim == b.dim && a.arrayed == b.arrayed && a.multisampled == b.multisampled;
}

void spirv_match(struct reader *r, const struct ir_type *found, const struct ir_type *wanted)
{
    if (found == wanted)
        return;
    spirv_spend(r, 1);
    bool same_kind = ir_type_is_scalar(found) && ir_type_is_scalar(wanted)
                         ? class_of(found) == class_of(wanted) && found->bits == wanted->bits
                         : found->kind == wanted->kind;
    if (!same_kind && class_of(found) == class_of(wanted) && found->bits && wanted->bits)
        invalid(r, "found a number of %u bits, where one of %u is needed", found->bits,
                wanted->bits);
    if (!same_kind || found->length != wanted->length)
        invalid(r, "found %s, where %s is needed", describe(r, found), describe(r, wanted));
    if (!same_image_shape(found->image, wanted->image))
        invalid(r, "the image types differ");

    if (found->kind == IR_TYPE_STRUCT) {
        for (uint32_t i = 0; i < found->length; i++)
            spirv_match(r, found->members[i].type, wanted->members[i].type);
    } else if (found->element) {
        spirv_match(r, found->element, wanted->element);
    }
}

const struct value *spirv_value_of_type(struct reader *r, uint32_t position,
                                        const struct ir_type *type)
{
    const struct value *value = value_at(r, position);
    spirv_match(r, value->type, type);
    return value;
}

static struct ir_instr *const *resized(struct reader *r, const struct value *value, unsigned bits)
{
    const struct ir_type *type = value->type;
    enum ir_type_kind kind = ir_type_locate(type, 0).type->kind;
    enum ir_op op = kind == IR_TYPE_FLOAT ? IR_OP_F2F : kind == IR_TYPE_INT ? IR_OP_I2I : IR_OP_U2U;
    if (bits < (kind == IR_TYPE_FLOAT ? 16 : 8))
        invalid(r, "the operands' types do not go together");
    struct ir_instr **scalars = arena_new(r->scratch, struct ir_instr *, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        scalars[i] = ir_convert(&r->b, op, value->scalars[i], bits);
    return scalars;
}

struct ir_instr *const *spirv_scalars_as(struct reader *r, const struct value *value, unsigned bits)
{
    return value->type->widths & (bits | 1) ? value->scalars : resized(r, value, bits);
}

struct ir_instr *const *spirv_components_as(struct reader *r, uint32_t position,
                                            enum scalar_class class, uint32_t count, unsigned bits)
{
    const struct value *value = value_at(r, position);
    if (class == CLASS_OTHER || count > 4)
        invalid(r, "works only on scalars and vectors");
    if (class_of(value->type) != class || value->type->scalars != count)
        invalid(r, "%%%u is %s, where %s is needed", word(r, position), describe(r, value->type),
                describe_vector(r, class, count));
    return spirv_scalars_as(r, value, bits);
}

struct ir_instr *const *spirv_components(struct reader *r, uint32_t position,
                                         enum scalar_class class, uint32_t count)
{
    return spirv_components_as(r, position, class, count, 32);
}

struct ir_instr *spirv_scalar(struct reader *r, uint32_t position, enum scalar_class class)
{
    return spirv_components(r, position, class, 1)[0];
}

uint32_t spirv_constant_u32(struct reader *r, uint32_t position)
{
    const struct ir_instr *scalar =
        spirv_components_as(r, position, CLASS_INT, 1, formula_bits_at(r, position))[0];
    if (!ir_is_const(scalar))
        invalid(r, "%%%u must be a constant", word(r, position));
    if (scalar->value > UINT32_MAX)
        invalid(r, "%%%u does not fit in 32 bits", word(r, position));
    return scalar->value;
}

unsigned spirv_scalar_bits(const struct ir_type *type, uint32_t scalar)
{
    return ir_type_locate(type, scalar).type->bits;
}

void spirv_set_value(struct reader *r, struct value value)
{
    r->result->kind = ID_VALUE;
    r->result->value = value;
}

static struct ir_instr **new_scalars(struct reader *r, const struct ir_type *type)
{
    if (type->scalars > 4)
        spirv_spend(r, type->scalars);
    return arena_new(r->scratch, struct ir_instr *, type->scalars);
}

struct ir_instr **spirv_result(struct reader *r, const struct ir_type *type)
{
    spirv_set_value(r, (struct value){ .type = type, .scalars = new_scalars(r, type) });
    return r->result->value.scalars;
}

struct ir_instr **spirv_vector_result(struct reader *r, enum scalar_class class, uint32_t count)
{
    const struct ir_type *type = spirv_result_type(r);
    if (class == CLASS_OTHER || class_of(type) == CLASS_OTHER)
        invalid(r, "the result is %s, not a scalar or vector", describe(r, type));
    if (class_of(type) != class || type->scalars != count)
        invalid(r, "the result is %s, where %s is needed", describe(r, type),
                describe_vector(r, class, count));
    return spirv_result(r, type);
}

void spirv_fit_result(struct reader *r, const struct value *result)
{
    enum { LARGEST_COMPUTED = 16 }; /* a matrix; anything larger is only ever copied */
    if (result->place || result->type->scalars > LARGEST_COMPUTED)
        return;
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        const struct ir_type *type = ir_type_locate(result->type, i).type;
        if (result->scalars[i]->bits != type->bits)
            result->scalars[i] =
                ir_convert(&r->b, type->kind == IR_TYPE_FLOAT ? IR_OP_F2F : IR_OP_I2I,
                           result->scalars[i], type->bits);
    }
}

uint32_t spirv_pair_length(struct reader *r, enum scalar_class first, enum scalar_class second)
{
    const struct ir_type *type = spirv_result_type(r);
    if (type->kind != IR_TYPE_STRUCT || type->length != 2 ||
        class_of(type->members[0].type) != first || class_of(type->members[1].type) != second ||
        type->members[0].type->scalars != type->members[1].type->scalars)
        invalid(r, "the result must be a struct of %ss and as many %ss", class_names[first],
                class_names[second]);
    return type->scalars / 2;
}

struct ir_instr *spirv_temporary(struct reader *r, const struct ir_type *type)
{
    return ir_var_create(r->shader, IR_MODE_FUNCTION, type, NULL)->deref;
}

struct value spirv_load(struct reader *r, struct ir_instr *path, const struct ir_type *type,
                        uint32_t flags)
{
    struct value value = { .type = type };
    if (is_large(type)) {
        value.place = spirv_temporary(r, type);
        ir_copy_deref(&r->b, value.place, path)->flags |= flags;
        return value;
    }
    value.scalars = new_scalars(r, type);
    for (uint32_t i = 0; i < type->scalars; i++) {
        value.scalars[i] = ir_load_deref(&r->b, path, i);
        value.scalars[i]->flags |= flags;
    }
    return value;
}

void spirv_store(struct reader *r, struct ir_instr *path, const struct value *value, uint32_t flags)
{
    if (value->place) {
        ir_copy_deref(&r->b, path, value->place)->flags |= flags;
        return;
    }
    for (uint32_t i = 0; i < value->type->scalars; i++)
        ir_store_deref(&r->b, path, i, value->scalars[i])->flags |= flags;
    spirv_spend(r, 0);
}
