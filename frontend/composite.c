/* composite.c: building and taking apart composites. For a value held as scalars that is only
 * bookkeeping; one held in a variable needs paths and copies. */
#include "frontend/reader.h"

/* A piece of a composite. */
struct part {
    const struct ir_type *type;
    uint32_t first_scalar;
    struct ir_instr *path; /* only if the whole has one */
};

static struct part child_of(struct reader *r, struct part parent, uint32_t index)
{
    const struct ir_type *type = parent.type;
    if (type->kind < IR_TYPE_VECTOR || type->kind > IR_TYPE_STRUCT || index >= type->length)
        invalid(r, "index %u is outside the composite", index);
    if (type->kind == IR_TYPE_STRUCT) {
        const struct ir_member *member = &type->members[index];
        return (struct part){ member->type, parent.first_scalar + member->first_scalar,
                              parent.path ? ir_deref_member(&r->b, parent.path, index) : NULL };
    }
    return (struct part){ type->element, parent.first_scalar + index * type->element->scalars,
                          parent.path ? ir_deref_array(&r->b, parent.path, ir_u32(&r->b, index))
                                      : NULL };
}

static struct part follow_indices(struct reader *r, struct part part, uint32_t position)
{
    for (; position < r->length; position++)
        part = child_of(r, part, word(r, position));
    return part;
}

/* Makes a result that write_part fills in. Outside functions there are only constants. */
static struct part begin_result(struct reader *r, const struct ir_type *type)
{
    if (is_large(type) && r->function)
        spirv_set_value(r, (struct value){ .type = type, .place = spirv_temporary(r, type) });
    else
        spirv_result(r, type);
    return (struct part){ .type = type, .path = r->result->value.place };
}

static void write_part(struct reader *r, struct part part, uint32_t position)
{
    const struct value *value = spirv_value_of_type(r, position, part.type);
    if (part.path)
        spirv_store(r, part.path, value, 0);
    else
        memcpy(r->result->value.scalars + part.first_scalar, value->scalars,
               part.type->scalars * sizeof *value->scalars);
}

static void read_extract(struct reader *r)
{
    if (kind_at(r, 3) == ID_HANDLE) {
        const struct handle *array = &find_id(r, 3)->handle;
        struct part part = follow_indices(r, (struct part){ array->type, 0, array->path }, 4);
        spirv_set_handle(r, part.type, part.path);
        return;
    }
    const struct value *whole = value_at(r, 3);
    struct part part = follow_indices(r, (struct part){ whole->type, 0, whole->place }, 4);
    const struct ir_type *type = spirv_result_type(r);
    spirv_match(r, part.type, type);
    if (!part.path)
        spirv_set_value(r, (struct value){ type, whole->scalars + part.first_scalar });
    else if (is_large(type))
        spirv_set_value(r, (struct value){ .type = type, .place = part.path });
    else
        spirv_set_value(r, spirv_load(r, part.path, type, 0));
}

static void read_insert(struct reader *r)
{
    struct part whole = begin_result(r, spirv_result_type(r));
    write_part(r, whole, 4);
    write_part(r, follow_indices(r, whole, 5), 3);
}

static void construct_vector(struct reader *r, const struct ir_type *type)
{
    struct ir_instr **result = spirv_result(r, type);
    uint32_t filled = 0, position = 3;
    for (; position < r->length && filled < type->length; position++) {
        uint32_t count = value_at(r, position)->type->scalars;
        struct ir_instr *const *piece =
            spirv_components_as(r, position, class_of(type), count, type->widths);
        for (uint32_t i = 0; i < count; i++, filled++) {
            if (filled < type->length)
                result[filled] = piece[i];
        }
    }
    if (filled != type->length || position != r->length)
        invalid(r, "the constituents do not add up to %u components", type->length);
}

static void read_construct(struct reader *r)
{
    const struct ir_type *type = spirv_result_type(r);
    if (type->kind == IR_TYPE_VECTOR) {
        construct_vector(r, type);
        return;
    }
    if (ir_type_is_scalar(type) || r->length - 3 != type->length)
        invalid(r, "has %u constituents, where its type has %u", r->length - 3, type->length);
    struct part whole = begin_result(r, type);
    for (uint32_t i = 0; i < type->length; i++)
        write_part(r, child_of(r, whole, i), 3 + i);
}

static void read_shuffle(struct reader *r)
{
    enum scalar_class class = class_of(spirv_result_type(r));
    uint32_t first_count = value_at(r, 3)->type->scalars;
    uint32_t second_count = value_at(r, 4)->type->scalars;
    struct ir_instr *const *first = spirv_components_as(r, 3, class, first_count, bits_at(r, 3));
    struct ir_instr *const *second = spirv_components_as(r, 4, class, second_count, bits_at(r, 3));
    struct ir_instr **result = spirv_vector_result(r, class, r->length - 5);
    for (uint32_t i = 0; i < r->length - 5; i++) {
        uint32_t index = word(r, 5 + i);
        if (index == UINT32_MAX)
            result[i] = ir_undef(r->shader, first[0]->bits);
        else if (index >= first_count + second_count)
            invalid(r, "component %u is outside the two vectors", index);
        else
            result[i] = index < first_count ? first[index] : second[index - first_count];
    }
}

static void read_dynamic(struct reader *r, bool insert)
{
    const struct ir_type *type = value_at(r, 3)->type;
    enum scalar_class class = class_of(type);
    struct ir_instr *const *vector = spirv_components_as(r, 3, class, type->scalars, type->widths);
    struct ir_instr *inserted =
        insert ? spirv_components_as(r, 4, class, 1, type->widths)[0] : NULL;
    struct ir_instr *index = spirv_scalar(r, 4 + insert, CLASS_INT);
    struct ir_instr **result = spirv_vector_result(r, class, insert ? type->scalars : 1);
    result[0] = vector[0];
    for (uint32_t i = !insert; i < type->scalars; i++) {
        struct ir_instr *here = ir_op(&r->b, IR_OP_IEQ, index, ir_u32(&r->b, i));
        if (insert)
            result[i] = ir_op(&r->b, IR_OP_SELECT, here, inserted, vector[i]);
        else
            result[0] = ir_op(&r->b, IR_OP_SELECT, here, vector[i], result[0]);
    }
}

/* A pointer keeps its NonUniform mark. Anything else has only the mark of its own id. */
static void read_copy(struct reader *r)
{
    struct id *result = r->result;
    switch (result->kind = kind_at(r, 3)) {
    case ID_HANDLE: result->handle = find_id(r, 3)->handle; return;
    case ID_POINTER: result->pointer = *spirv_pointer(r, 3); break;
    case ID_TEXEL_POINTER: result->texel = find_id(r, 3)->texel; break;
    default: {
        const struct ir_type *type = spirv_result_type(r);
        spirv_set_value(r, *spirv_value_of_type(r, 3, type));
        result->value.type = type;
        return;
    }
    }
    result->non_uniform |= spirv_uniformity(r, 3) != 0;
}

void spirv_read_select(struct reader *r)
{
    const struct ir_type *type = spirv_result_type(r);
    bool each = type->kind == IR_TYPE_VECTOR && value_at(r, 3)->type->kind == IR_TYPE_VECTOR;
    struct ir_instr *const *condition = spirv_components(r, 3, CLASS_BOOL, each ? type->length : 1);
    const struct value *yes = spirv_value_of_type(r, 4, type),
                       *no = spirv_value_of_type(r, 5, type);

    struct part whole = begin_result(r, type);
    if (whole.path) {
        struct ir_instr *branch = ir_begin_if(&r->b, condition[0]);
        write_part(r, whole, 4);
        ir_begin_else(&r->b, branch);
        write_part(r, whole, 5);
        ir_end_if(&r->b, branch);
        return;
    }
    for (uint32_t i = 0; i < type->scalars; i++) {
        r->result->value.scalars[i] =
            ir_op(&r->b, IR_OP_SELECT, condition[each ? i : 0], yes->scalars[i], no->scalars[i]);
    }
}

void spirv_read_composite(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpCompositeExtract: read_extract(r); break;
    case SpvOpCompositeInsert: read_insert(r); break;
    case SpvOpCompositeConstruct: read_construct(r); break;
    case SpvOpVectorShuffle: read_shuffle(r); break;
    case SpvOpVectorExtractDynamic: read_dynamic(r, false); break;
    case SpvOpVectorInsertDynamic: read_dynamic(r, true); break;
    case SpvOpTranspose: spirv_read_matrix(r); break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR: read_copy(r); break;
    default: spirv_refuse_opcode(r);
    }
}
