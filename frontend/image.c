/* image.c: sampling, texel access and image queries. */
#include "frontend/expand.h"
#include "frontend/reader.h"

enum { GATHERED = 4 };
enum trait { PROJECTIVE = 1, COMPARES = 2, IMPLICIT_LOD = 4, SPARSE = 8 };

#define BOTH_FORMS(name, op, traits)                                                               \
    [SpvOpImage##name] = { op, traits }, [SpvOpImageSparse##name] = { op, (traits) | SPARSE }

/* The instructions that read texels. */
static const struct rule {
    uint8_t op, traits;
} rules[] = {
    BOTH_FORMS(SampleImplicitLod, IR_OP_IMAGE_SAMPLE, IMPLICIT_LOD),
    BOTH_FORMS(SampleExplicitLod, IR_OP_IMAGE_SAMPLE, 0),
    BOTH_FORMS(SampleDrefImplicitLod, IR_OP_IMAGE_SAMPLE, COMPARES | IMPLICIT_LOD),
    BOTH_FORMS(SampleDrefExplicitLod, IR_OP_IMAGE_SAMPLE, COMPARES),
    BOTH_FORMS(SampleProjImplicitLod, IR_OP_IMAGE_SAMPLE, PROJECTIVE | IMPLICIT_LOD),
    BOTH_FORMS(SampleProjExplicitLod, IR_OP_IMAGE_SAMPLE, PROJECTIVE),
    BOTH_FORMS(SampleProjDrefImplicitLod, IR_OP_IMAGE_SAMPLE, PROJECTIVE | COMPARES | IMPLICIT_LOD),
    BOTH_FORMS(SampleProjDrefExplicitLod, IR_OP_IMAGE_SAMPLE, PROJECTIVE | COMPARES),
    BOTH_FORMS(Gather, IR_OP_IMAGE_GATHER, 0),
    BOTH_FORMS(DrefGather, IR_OP_IMAGE_GATHER, COMPARES),
    BOTH_FORMS(Fetch, IR_OP_IMAGE_FETCH, 0),
    BOTH_FORMS(Read, IR_OP_IMAGE_LOAD, 0),
};

/* An image operation, while its operands are gathered. */
struct access {
    const struct ir_type *image;
    struct ir_instr *srcs[IR_IMAGE_SRC_COUNT];
    uint32_t flags;
    struct ir_instr *const *gather_offsets; /* four pairs, or NULL */
};

static uint32_t dimensions(const struct ir_type *image)
{
    switch (image->image.dim) {
    case SpvDim1D:
    case SpvDimBuffer: return 1;
    case SpvDim3D:
    case SpvDimCube: return 3;
    default: return 2;
    }
}

static const struct handle *handle_at(struct reader *r, uint32_t position, enum ir_type_kind kind)
{
    static const char *const names[] = { "an image", "a sampler", "a sampled image" };
    const struct handle *handle = &id_at(r, position, ID_HANDLE)->handle;
    if (handle->type->kind != kind)
        invalid(r, "%%%u must be %s", word(r, position), names[kind - IR_TYPE_IMAGE]);
    return handle;
}

static struct access begin_access(struct reader *r, uint32_t position, bool sampled)
{
    const struct handle *handle =
        handle_at(r, position, sampled ? IR_TYPE_SAMPLED_IMAGE : IR_TYPE_IMAGE);
    uint32_t marks = sampled ? IR_NON_UNIFORM | IR_SAMPLER_NON_UNIFORM : IR_NON_UNIFORM;
    return (struct access){
        .image = sampled ? handle->type->element : handle->type,
        .srcs = { [IR_IMAGE_SRC_IMAGE] = handle->path, [IR_IMAGE_SRC_SAMPLER] = handle->sampler },
        .flags = spirv_uniformity(r, position) ? marks : 0,
    };
}

/* The operand may have more components than are needed. */
static struct ir_instr *const *at_least(struct reader *r, uint32_t position,
                                        enum scalar_class class, uint32_t count)
{
    uint32_t present = value_at(r, position)->type->scalars;
    return spirv_components(r, position, class, present > count ? present : count);
}

static void take(struct reader *r, struct access *a, enum ir_image_src role, uint32_t position,
                 enum scalar_class class, uint32_t count)
{
    memcpy(&a->srcs[role], at_least(r, position, class, count), count * sizeof *a->srcs);
}

/* A texel of a cube array is named by its layer and face in one number. */
static void take_coordinates(struct reader *r, struct access *a, uint32_t position,
                             enum scalar_class class)
{
    bool layer =
        a->image->image.arrayed && (class == CLASS_FLOAT || a->image->image.dim != SpvDimCube);
    take(r, a, IR_IMAGE_SRC_COORD, position, class, dimensions(a->image) + layer);
}

static void take_gather_offsets(struct reader *r, struct access *a, uint32_t position)
{
    const struct value *offsets = value_at(r, position);
    const struct ir_type *type = offsets->type;
    if (type->kind != IR_TYPE_ARRAY || type->length != GATHERED || type->scalars != 2 * GATHERED ||
        class_of(type->element) != CLASS_INT)
        invalid(r, "the offsets must be an array of four pairs of integers");
    a->gather_offsets = spirv_scalars_as(r, offsets, 32);
}

/* The operands follow their mask in the order of its bits. */
static void take_optional(struct reader *r, struct access *a, uint32_t position)
{
    uint32_t mask = position < r->length ? word(r, position++) : 0, size = dimensions(a->image);
    enum scalar_class lod_class = a->srcs[IR_IMAGE_SRC_SAMPLER] ? CLASS_FLOAT : CLASS_INT;
    for (; mask; mask &= mask - 1) {
        switch (__builtin_ctz(mask)) {
        case SpvImageOperandsBiasShift:
            take(r, a, IR_IMAGE_SRC_BIAS, position++, CLASS_FLOAT, 1);
            break;
        case SpvImageOperandsLodShift:
            take(r, a, IR_IMAGE_SRC_LOD, position++, lod_class, 1);
            break;
        case SpvImageOperandsGradShift:
            take(r, a, IR_IMAGE_SRC_DDX, position++, CLASS_FLOAT, size);
            take(r, a, IR_IMAGE_SRC_DDY, position++, CLASS_FLOAT, size);
            break;
        case SpvImageOperandsConstOffsetShift:
        case SpvImageOperandsOffsetShift:
            take(r, a, IR_IMAGE_SRC_OFFSET, position++, CLASS_INT, size);
            break;
        case SpvImageOperandsConstOffsetsShift:
        case SpvImageOperandsOffsetsShift: take_gather_offsets(r, a, position++); break;
        case SpvImageOperandsSampleShift:
            take(r, a, IR_IMAGE_SRC_SAMPLE, position++, CLASS_INT, 1);
            break;
        case SpvImageOperandsMinLodShift:
            take(r, a, IR_IMAGE_SRC_MIN_LOD, position++, CLASS_FLOAT, 1);
            break;
        case SpvImageOperandsMakeTexelAvailableShift:
        case SpvImageOperandsMakeTexelVisibleShift:
            a->flags |= spirv_scope_is_wide(spirv_constant_u32(r, position++)) ? IR_COHERENT : 0;
            break;
        case SpvImageOperandsVolatileTexelShift: a->flags |= IR_VOLATILE; break;
        case SpvImageOperandsNonPrivateTexelShift:
        case SpvImageOperandsSignExtendShift: /* the format decides, and these must agree with it */
        case SpvImageOperandsZeroExtendShift:
        case SpvImageOperandsNontemporalShift: break;
        default: unsupported(r, "image operand %#x is not supported", mask & -mask);
        }
    }
}

static void project(struct reader *r, struct access *a)
{
    struct ir_builder *b = &r->b;
    uint32_t size = dimensions(a->image);
    struct ir_instr *scale = OP(FRCP, at_least(r, 4, CLASS_FLOAT, size + 1)[size]);
    for (uint32_t i = IR_IMAGE_SRC_COORD; i < IR_IMAGE_SRC_COORD + size; i++)
        a->srcs[i] = OP(FMUL, a->srcs[i], scale);
    if (a->srcs[IR_IMAGE_SRC_REFERENCE])
        a->srcs[IR_IMAGE_SRC_REFERENCE] = OP(FMUL, a->srcs[IR_IMAGE_SRC_REFERENCE], scale);
}

static struct ir_instr *emit(struct reader *r, const struct access *a, enum ir_op op,
                             uint32_t components)
{
    struct ir_instr *instr = ir_image(&r->b, op, a->image, components, a->srcs);
    instr->flags |= a->flags;
    return instr;
}

static void extract_all(struct reader *r, struct ir_instr *tuple, struct ir_instr **result,
                        uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        result[i] = ir_extract(&r->b, tuple, i, 32);
}

static struct ir_instr **texel_result(struct reader *r, bool sparse, uint32_t *count)
{
    const struct ir_type *type = spirv_result_type(r), *texel = type;
    if (sparse) {
        if (type->kind != IR_TYPE_STRUCT || type->length != 2 ||
            class_of(type->members[0].type) != CLASS_INT || type->members[0].type->scalars != 1)
            invalid(r, "the result must be a struct of an integer and the texel");
        texel = type->members[1].type;
    }
    if (class_of(texel) != CLASS_INT && class_of(texel) != CLASS_FLOAT)
        invalid(r, "a texel must be made of numbers");
    *count = texel->scalars;
    struct ir_instr **result = spirv_result(r, type);
    if (sparse)
        *result++ = ir_u32(&r->b, 0);
    return result;
}

/* The residency code of a sparse result stands before its texel, and covers each of its reads. */
static struct ir_instr *emit_read(struct reader *r, struct access *a, enum ir_op op, uint32_t count,
                                  struct ir_instr **texel)
{
    bool sparse = a->flags & IR_SPARSE;
    struct ir_instr *tuple = emit(r, a, op, count + sparse);
    if (sparse)
        texel[-1] = ir_op(&r->b, IR_OP_IOR, ir_extract(&r->b, tuple, count, 32), texel[-1]);
    return tuple;
}

static void gather(struct reader *r, struct access *a, uint32_t component, struct ir_instr **result)
{
    for (uint32_t i = 0; i < (a->gather_offsets ? GATHERED : 1); i++) {
        if (a->gather_offsets)
            memcpy(&a->srcs[IR_IMAGE_SRC_OFFSET], a->gather_offsets + 2 * i, 2 * sizeof *a->srcs);
        struct ir_instr *texels = emit_read(r, a, IR_OP_IMAGE_GATHER, GATHERED, result);
        texels->subop = component;
        /* Each of four offsets picks the texel at (i0, j0), which a gather gives last. */
        if (a->gather_offsets)
            result[i] = ir_extract(&r->b, texels, GATHERED - 1, 32);
        else
            extract_all(r, texels, result, GATHERED);
    }
}

static void read_texels(struct reader *r, const struct rule *rule)
{
    bool gathers = rule->op == IR_OP_IMAGE_GATHER,
         sampled = gathers || rule->op == IR_OP_IMAGE_SAMPLE;
    struct access a = begin_access(r, 3, sampled);
    take_coordinates(r, &a, 4, sampled ? CLASS_FLOAT : CLASS_INT);
    uint32_t position = 5, component = 0, count;
    if (rule->traits & COMPARES)
        take(r, &a, IR_IMAGE_SRC_REFERENCE, position++, CLASS_FLOAT, 1);
    else if (gathers)
        component = spirv_constant_u32(r, position++);
    take_optional(r, &a, position);
    if (rule->traits & PROJECTIVE)
        project(r, &a);

    bool has_lod = a.srcs[IR_IMAGE_SRC_LOD] || a.srcs[IR_IMAGE_SRC_DDX];
    if (rule->traits & IMPLICIT_LOD)
        spirv_require_stage(r, IR_STAGE_FRAGMENT);
    if (rule->op == IR_OP_IMAGE_SAMPLE && has_lod == !!(rule->traits & IMPLICIT_LOD))
        invalid(r, "%s a Lod or Grad operand", has_lod ? "cannot have" : "needs");

    struct ir_instr **result = texel_result(r, rule->traits & SPARSE, &count);
    a.flags |= rule->traits & SPARSE ? IR_SPARSE : 0;
    if (!gathers)
        extract_all(r, emit_read(r, &a, rule->op, count, result), result, count);
    else if (count == GATHERED && component < 4)
        gather(r, &a, component, result);
    else
        invalid(r, "a gather gives 4 values of a component from 0 to 3");
}

static void read_write(struct reader *r)
{
    struct access a = begin_access(r, 1, false);
    if (!a.image->image.storage)
        invalid(r, "only a storage image can be written");
    take_coordinates(r, &a, 2, CLASS_INT);
    take(r, &a, IR_IMAGE_SRC_DATA, 3, class_of(a.image->element), value_at(r, 3)->type->scalars);
    take_optional(r, &a, 4);
    emit(r, &a, IR_OP_IMAGE_STORE, 0);
}

static void read_size(struct reader *r, bool has_lod)
{
    struct access a = begin_access(r, 3, false);
    if (has_lod)
        take(r, &a, IR_IMAGE_SRC_LOD, 4, CLASS_INT, 1);
    const struct ir_image_info *info = &a.image->image;
    uint32_t count = dimensions(a.image) - (info->dim == SpvDimCube) + info->arrayed;
    struct ir_instr **result = spirv_vector_result(r, CLASS_INT, count);
    extract_all(r, emit(r, &a, IR_OP_IMAGE_SIZE, count), result, count);
}

static void read_count(struct reader *r, enum ir_op op)
{
    struct access a = begin_access(r, 3, false);
    *spirv_vector_result(r, CLASS_INT, 1) = emit(r, &a, op, 1);
}

static void read_lod(struct reader *r)
{
    spirv_require_stage(r, IR_STAGE_FRAGMENT);
    struct access a = begin_access(r, 3, true);
    take(r, &a, IR_IMAGE_SRC_COORD, 4, CLASS_FLOAT, dimensions(a.image));
    struct ir_instr **result = spirv_vector_result(r, CLASS_FLOAT, 2);
    extract_all(r, emit(r, &a, IR_OP_IMAGE_LOD, 2), result, 2);
}

static void read_sampled_image(struct reader *r)
{
    const struct ir_type *type = id_at(r, 1, ID_TYPE)->type.ir;
    const struct handle *image = handle_at(r, 3, IR_TYPE_IMAGE);
    if (type->kind != IR_TYPE_SAMPLED_IMAGE)
        invalid(r, "the result must be a sampled image");
    spirv_match(r, image->type, type->element);
    spirv_set_handle(r, type, image->path);
    r->result->handle.sampler = handle_at(r, 4, IR_TYPE_SAMPLER)->path;
}

void spirv_read_texel_pointer(struct reader *r)
{
    struct ir_instr *path = spirv_pointer(r, 3)->path;
    struct access a = { .image = ir_deref_type(path), .srcs = { [IR_IMAGE_SRC_IMAGE] = path } };
    if (a.image->kind != IR_TYPE_IMAGE || !a.image->image.storage)
        invalid(r, "%%%u must point to a storage image", word(r, 3));
    take_coordinates(r, &a, 4, CLASS_INT);
    if (a.image->image.multisampled)
        take(r, &a, IR_IMAGE_SRC_SAMPLE, 5, CLASS_INT, 1);
    r->result->kind = ID_TEXEL_POINTER;
    r->result->texel =
        (struct texel_pointer){ a.image, arena_copy(r->scratch, a.srcs, sizeof a.srcs) };
    r->result->non_uniform |= spirv_uniformity(r, 3) != 0;
}

void spirv_read_image(struct reader *r)
{
    struct ir_builder *b = &r->b;
    if (r->opcode < ARRAY_COUNT(rules) && rules[r->opcode].op) {
        read_texels(r, &rules[r->opcode]);
        return;
    }
    switch (r->opcode) {
    case SpvOpSampledImage: read_sampled_image(r); break;
    case SpvOpImage: {
        const struct handle *combined = handle_at(r, 3, IR_TYPE_SAMPLED_IMAGE);
        spirv_set_handle(r, combined->type->element, combined->path);
        break;
    }
    case SpvOpImageWrite: read_write(r); break;
    case SpvOpImageQuerySize: read_size(r, false); break;
    case SpvOpImageQuerySizeLod: read_size(r, true); break;
    case SpvOpImageQueryLevels: read_count(r, IR_OP_IMAGE_LEVELS); break;
    case SpvOpImageQuerySamples: read_count(r, IR_OP_IMAGE_SAMPLES); break;
    case SpvOpImageQueryLod: read_lod(r); break;
    case SpvOpImageSparseTexelsResident:
        *spirv_vector_result(r, CLASS_BOOL, 1) = OP(IEQ, spirv_scalar(r, 3, CLASS_INT), U32(0));
        break;
    default: spirv_refuse_opcode(r);
    }
}
