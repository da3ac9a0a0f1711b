/* lower_image.c: sends each image operation its way, and answers queries from the descriptor. */
#include "backend-rtl/codegen/image.h"
#include "backend-rtl/codegen/lower.h"

enum { CUBE_FACES = 6 };

_Static_assert((int)IMAGE_DESCRIPTOR_WIDTH_LOW == STORAGE_IMAGE_DESCRIPTOR_WIDTH_LOW &&
                   (int)IMAGE_DESCRIPTOR_HEIGHT_LOW == STORAGE_IMAGE_DESCRIPTOR_HEIGHT_LOW,
               "both kinds of image have their extent in one place");

struct ir_instr *descriptor_bits(struct ir_builder *b, const struct ir_instr *instr,
                                 enum ir_image_src plane, unsigned low, unsigned width)
{
    bool of_sampler = plane == IR_IMAGE_SRC_SAMPLER;
    struct ir_instr *word = OP(DESCRIPTOR_WORD, ir_image_src(instr, plane));
    word->imm = low / 32;
    word->subop = of_sampler;
    if (instr->flags & (of_sampler ? IR_SAMPLER_NON_UNIFORM : IR_NON_UNIFORM))
        word->flags = IR_NON_UNIFORM;
    return expand_field(b, word, low % 32, width);
}

/* 1, or 0 for a null descriptor, all of whose sizes are 0. */
static struct ir_instr *presence(struct ir_builder *b, const struct ir_instr *instr)
{
    return OP(UMIN, IMAGE_FIELD(instr, WIDTH), U32(1));
}

struct ir_instr *image_stacking(struct ir_builder *b, const struct ir_instr *instr)
{
    return OP(ISUB, IMAGE_FIELD(instr, LEVELS), U32(1));
}

struct ir_instr *image_extent(struct ir_builder *b, const struct ir_instr *instr, unsigned axis)
{
    const struct ir_image_info *image = &instr->type->image;
    if (image->dim == SpvDimBuffer)
        return image->storage ? DESCRIPTOR_FIELD(instr, IR_IMAGE_SRC_IMAGE,
                                                 STORAGE_TEXEL_BUFFER_DESCRIPTOR_TEXELS)
                              : IMAGE_FIELD(instr, LAYER_LINES);
    if (axis && image->multisampled && image->arrayed && !image->storage) {
        struct ir_instr *stacking = image_stacking(b, instr);
        return axis == 1 ? OP(USHR, IMAGE_FIELD(instr, HEIGHT), stacking)
                         : OP(USHR, OP(ISHL, IMAGE_FIELD(instr, LAYERS), stacking),
                              U32(IMAGE_LOG2_SAMPLES));
    }
    if (axis < 2)
        return axis ? IMAGE_FIELD(instr, HEIGHT) : IMAGE_FIELD(instr, WIDTH);
    if (!image->storage)
        return IMAGE_FIELD(instr, LAYERS);
    struct ir_instr *layers = OP(IADD, STORAGE_FIELD(instr, LAST_LAYER), presence(b, instr));
    if (image->dim != SpvDimCube)
        return layers;
    /* A division, exact for so few layers, that the scalar unit can do. */
    return OP(USHR, OP(IMUL, layers, U32(0x10000 / CUBE_FACES + 1)), U32(16));
}

struct ir_instr *image_sample(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *sample = ir_image_src(instr, IR_IMAGE_SRC_SAMPLE);
    return sample ? sample : U32(0);
}

struct ir_instr *image_position(struct ir_builder *b, const struct ir_instr *instr, unsigned axis)
{
    struct ir_instr *offset = ir_image_src(instr, IR_IMAGE_SRC_OFFSET + axis);
    return offset ? OP(IADD, image_coordinate(instr, axis), offset) : image_coordinate(instr, axis);
}

static void lower_size(struct ir_builder *b, const struct ir_instr *instr,
                       struct ir_instr **results)
{
    struct ir_instr *level = ir_image_src(instr, IR_IMAGE_SRC_LOD);
    for (unsigned axis = 0; axis < instr->components; axis++) {
        bool counts_layers = instr->type->image.arrayed && axis + 1 == instr->components;
        results[axis] = image_extent(b, instr, counts_layers ? 2 : axis);
        if (!counts_layers && level && !ir_is_value(level, 0))
            results[axis] = OP(UMAX, OP(USHR, results[axis], level), presence(b, instr));
    }
}

/* Vulkan allows none of the others. */
static bool can_lower(const struct ir_instr *instr)
{
    const struct ir_image_info *image = &instr->type->image;
    bool is_cube = image->dim == SpvDimCube;
    if ((image->multisampled && image->dim != SpvDim2D) || image->dim == SpvDimSubpassData ||
        instr->components > IR_MAX_IMAGE_RESULTS ||
        (image->arrayed && (image->dim == SpvDim3D || image->dim == SpvDimBuffer)) ||
        (is_cube && ir_image_src(instr, IR_IMAGE_SRC_OFFSET)))
        return false;
    switch (instr->op) {
    case IR_OP_IMAGE_GATHER:
        if (image->dim != SpvDim2D && !is_cube)
            return false;
        /* fall through */
    case IR_OP_IMAGE_SAMPLE:
    case IR_OP_IMAGE_LOD:
    case IR_OP_IMAGE_LEVELS:
        return !image->storage && !image->multisampled && image->dim != SpvDimBuffer;
    case IR_OP_IMAGE_FETCH:
    case IR_OP_IMAGE_LOAD: return image->storage || !is_cube;
    default: return instr->op != IR_OP_IMAGE_SAMPLES || image->multisampled;
    }
}

bool lower_image(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results)
{
    if (!can_lower(instr))
        return false;
    for (unsigned i = 0; i < IR_MAX_IMAGE_RESULTS; i++)
        results[i] = U32(0);
    switch (instr->op) {
    case IR_OP_IMAGE_SAMPLE:
    case IR_OP_IMAGE_GATHER: lower_sample(b, instr, results); break;
    case IR_OP_IMAGE_LOD: lower_lod_query(b, instr, results); break;
    case IR_OP_IMAGE_SIZE: lower_size(b, instr, results); break;
    case IR_OP_IMAGE_LEVELS: results[0] = IMAGE_FIELD(instr, LEVELS); break;
    case IR_OP_IMAGE_SAMPLES: results[0] = OP(IMUL, presence(b, instr), U32(IMAGE_SAMPLES)); break;
    default: (instr->type->image.storage ? lower_storage_access : lower_fetch)(b, instr, results);
    }
    if (instr->flags & IR_SPARSE) /* all memory is resident */
        results[instr->components - 1] = U32(0);
    return true;
}
