/* types.c: type declarations. SPIR-V puts a matrix's layout on the struct member that holds it;
 * here it moves into the member's own type, so that every access path carries it along. */
#include "frontend/reader.h"

static struct type *define_type(struct reader *r, const struct ir_type *ir)
{
    r->result->kind = ID_TYPE;
    r->result->type = (struct type){ .ir = ir, .innermost = r->result, .parts = 1 };
    return &r->result->type;
}

/* A scalar must lie within one word, or fill whole ones. Reflection alone takes any layout. */
static bool is_aligned(struct reader *r, uint32_t bytes, const struct ir_type *type)
{
    uint32_t alignment = type->widths & ~IR_NARROW_WIDTHS ? 4 : type->widths & 16 ? 2 : 1;
    return bytes % alignment == 0 || r->options->declarations_only;
}

static void read_number(struct reader *r, enum ir_type_kind kind)
{
    uint32_t bits = word(r, 2);
    if ((bits != 8 || kind == IR_TYPE_FLOAT) && bits != 16 && bits != 32 && bits != 64)
        invalid(r, "%u is not a valid width", bits);
    r->has_other_widths |= bits != 32;
    define_type(r, ir_type_scalar(r->arena, kind, bits))->laid_out = true;
}

static void read_vector_or_matrix(struct reader *r, enum ir_type_kind kind)
{
    const struct type *element = spirv_type(r, 2);
    uint32_t length = word(r, 3);
    if (kind == IR_TYPE_VECTOR && !ir_type_is_scalar(element->ir))
        invalid(r, "the components must be scalars");
    if (kind == IR_TYPE_MATRIX &&
        (element->ir->kind != IR_TYPE_VECTOR || class_of(element->ir) != CLASS_FLOAT))
        invalid(r, "the columns must be vectors of floats");
    if (length < 2 || length > 4)
        invalid(r, "the length is %u, not 2, 3 or 4", length);
    uint32_t stride = element->ir->scalars * ((spirv_scalar_bits(element->ir, 0) + 7) / 8);
    define_type(r, ir_type_sequence(r->arena, kind, element->ir, length, stride))->laid_out =
        element->laid_out;
}

static void check_size(struct reader *r, uint32_t parts, const struct ir_type *inner)
{
    if (inner->depth + 1 >= IR_MAX_TYPE_DEPTH)
        unsupported(r, "types nest deeper than the limit of %u", IR_MAX_TYPE_DEPTH - 1);
    if (parts > SPIRV_MAX_TYPE_PARTS)
        unsupported(r, "a type has more than the limit of %u members at all depths",
                    SPIRV_MAX_TYPE_PARTS);
}

static void read_array(struct reader *r, bool sized)
{
    const struct type *element = spirv_type(r, 2);
    uint32_t length = sized ? spirv_constant_u32(r, 3) : 0;
    if (sized && (length == 0 || length > INT32_MAX))
        invalid(r, "the length is %d, after specialization", (int32_t)length);
    check_size(r, element->parts + 1, element->ir);

    const struct decoration *stride = spirv_decoration(r->result, SpvDecorationArrayStride);
    uint32_t bytes = stride ? stride->operand : 0;
    struct type *array =
        define_type(r, ir_type_sequence(r->arena, IR_TYPE_ARRAY, element->ir, length, bytes));
    array->innermost = element->innermost;
    array->parts += element->parts;
    array->laid_out =
        element->laid_out && !element->unsized && bytes && is_aligned(r, bytes, element->ir);
    array->unsized = element->unsized || !sized;
    array->opaque = element->opaque;
}

struct member_layout {
    uint32_t matrix_stride;
    bool has_offset, row_major;
};

static const struct ir_type *with_matrix_layout(struct reader *r, const struct ir_type *type,
                                                const struct member_layout *layout)
{
    const struct ir_type *element = type->element;
    uint32_t stride = type->stride;
    spirv_spend(r, 1);
    if (type->kind == IR_TYPE_ARRAY) {
        element = with_matrix_layout(r, element, layout);
    } else if (layout->row_major) {
        stride = element->stride;
        element = ir_type_sequence(r->arena, IR_TYPE_VECTOR, element->element, element->length,
                                   layout->matrix_stride);
    } else {
        stride = layout->matrix_stride;
    }
    return ir_type_sequence(r->arena, type->kind, element, type->length, stride);
}

static void decorate_members(struct reader *r, struct ir_member *members,
                             struct member_layout *layouts, uint32_t count)
{
    for (const struct decoration *d = r->result->decorations; d; d = d->next) {
        if (d->member == SPIRV_NO_MEMBER)
            continue;
        if (d->member >= count)
            invalid(r, "member %u is decorated, but there are only %u", d->member, count);
        members[d->member].access |= spirv_access_flag(d->kind);
        if (d->kind == SpvDecorationOffset) {
            members[d->member].offset = d->operand;
            layouts[d->member].has_offset = true;
        } else if (d->kind == SpvDecorationMatrixStride) {
            layouts[d->member].matrix_stride = d->operand;
        } else if (d->kind == SpvDecorationRowMajor) {
            layouts[d->member].row_major = true;
        }
    }
    for (const struct member_name *n = r->result->member_names; n; n = n->next) {
        if (n->member < count)
            members[n->member].name = spirv_keep(r, n->name);
    }
}

static void read_struct(struct reader *r)
{
    uint32_t count = r->length - 2;
    struct ir_member *members = arena_new_zeroed(r->scratch, struct ir_member, count);
    struct member_layout *layouts = arena_new_zeroed(r->scratch, struct member_layout, count);
    decorate_members(r, members, layouts, count);

    struct type type = { .innermost = r->result, .parts = 1, .laid_out = true };
    for (uint32_t i = 0; i < count; i++) {
        const struct type *member = spirv_type(r, 2 + i);
        if (type.unsized)
            invalid(r, "only the last member may be a run-time array");
        type.parts += member->parts;
        check_size(r, type.parts, member->ir);
        type.unsized = member->unsized;
        type.opaque |= member->opaque;
        type.laid_out &= member->laid_out && layouts[i].has_offset &&
                         is_aligned(r, members[i].offset, member->ir);

        members[i].type = member->ir;
        if (member->innermost->type.ir->kind != IR_TYPE_MATRIX)
            continue;
        if (layouts[i].matrix_stride && is_aligned(r, layouts[i].matrix_stride, member->ir))
            members[i].type = with_matrix_layout(r, member->ir, &layouts[i]);
        else
            type.laid_out = false;
    }
    type.ir = ir_type_struct(r->arena, spirv_keep(r, r->result->name), members, count);
    *define_type(r, type.ir) = type;
}

static void define_opaque(struct reader *r, enum ir_type_kind kind, const struct ir_type *element,
                          struct ir_image_info info)
{
    define_type(r, ir_type_opaque(r->arena, kind, element, info))->opaque = true;
}

static void read_image(struct reader *r)
{
    enum { SAMPLED_AS_STORAGE = 2 };
    const struct ir_type *texel = spirv_type(r, 2)->ir;
    if (!ir_type_is_scalar(texel) || texel->kind == IR_TYPE_BOOL)
        invalid(r, "the sampled type must be an integer or a float");
    if (texel->bits != 32 && !r->options->declarations_only)
        unsupported(r, "an image of %u-bit numbers is not supported", texel->bits);
    if (word(r, 3) > SpvDimSubpassData || word(r, 8) > SpvImageFormatR64i)
        unsupported(r, "the dimension or format is unknown");
    struct ir_image_info info = {
        .dim = word(r, 3),
        .depth = word(r, 4) == 1,
        .arrayed = word(r, 5),
        .multisampled = word(r, 6),
        .storage = word(r, 7) == SAMPLED_AS_STORAGE,
        .format = word(r, 8),
    };
    define_opaque(r, IR_TYPE_IMAGE, texel, info);
}

static void read_sampled_image(struct reader *r)
{
    const struct ir_type *image = spirv_type(r, 2)->ir;
    if (image->kind != IR_TYPE_IMAGE)
        invalid(r, "%%%u is not an image type", word(r, 2));
    define_opaque(r, IR_TYPE_SAMPLED_IMAGE, image, image->image);
}

static void read_function_type(struct reader *r)
{
    word(r, 2);
    uint32_t count = r->length - 2;
    const struct id **types = arena_new(r->scratch, const struct id *, count);
    for (uint32_t i = 0; i < count; i++) {
        enum id_kind kind = kind_at(r, 2 + i);
        bool allowed = kind == ID_POINTER_TYPE || (kind == ID_VOID_TYPE && i == 0);
        types[i] = id_at(r, 2 + i, allowed ? kind : ID_TYPE);
    }
    r->result->kind = ID_FUNCTION_TYPE;
    r->result->function_type.result = types[0];
    r->result->function_type.params = types + 1;
    r->result->function_type.param_count = count - 1;
}

void spirv_read_type(struct reader *r)
{
    switch (r->opcode) {
    case SpvOpTypeVoid: r->result->kind = ID_VOID_TYPE; break;
    case SpvOpTypeBool: define_type(r, ir_type_scalar(r->arena, IR_TYPE_BOOL, 1)); break;
    case SpvOpTypeInt: read_number(r, word(r, 3) ? IR_TYPE_INT : IR_TYPE_UINT); break;
    case SpvOpTypeFloat: read_number(r, IR_TYPE_FLOAT); break;
    case SpvOpTypeVector: read_vector_or_matrix(r, IR_TYPE_VECTOR); break;
    case SpvOpTypeMatrix: read_vector_or_matrix(r, IR_TYPE_MATRIX); break;
    case SpvOpTypeArray: read_array(r, true); break;
    case SpvOpTypeRuntimeArray: read_array(r, false); break;
    case SpvOpTypeStruct: read_struct(r); break;
    case SpvOpTypeImage: read_image(r); break;
    case SpvOpTypeSampler:
        define_opaque(r, IR_TYPE_SAMPLER, NULL, (struct ir_image_info){ 0 });
        break;
    case SpvOpTypeSampledImage: read_sampled_image(r); break;
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer: spirv_read_pointer_type(r); break;
    case SpvOpTypeFunction: read_function_type(r); break;
    default:
        if (!r->options->declarations_only)
            spirv_refuse_opcode(r);
    }
}
