/* lower_texture.c: sampling and fetching, as operations that the texture unit has. Shader code does
 * what the unit leaves out: it picks a cube's face, and works out the level of detail. */
#include "backend-rtl/codegen/image.h"

enum { OFFSET_BITS = 4, CUBE_FACE_BITS = 3, SIZE_BITS = IMAGE_DESCRIPTOR_WIDTH_BITS };

/* A direction's place on a cube, as in the Vulkan specification's table of faces. */
struct cube {
    struct ir_instr *on_z, *y_over_x, *on_y, *on_x;
    struct ir_instr *parts[3];     /* of the direction: see cube_parts */
    struct ir_instr *half_inverse; /* 0.5 / the major part */
};

/* The components of a vector that go along the face's two axes, and then the major one. The first
 * two still lack the sign that the major one gives them. */
static void cube_parts(struct ir_builder *b, const struct cube *cube, struct ir_instr *const *v,
                       struct ir_instr **parts)
{
    parts[0] = OP(SELECT, cube->on_x, OP(FNEG, v[2]), v[0]);
    parts[1] = OP(SELECT, cube->on_y, v[2], OP(FNEG, v[1]));
    parts[2] = OP(SELECT, cube->on_z, v[2], OP(SELECT, cube->y_over_x, v[1], v[0]));
}

static struct cube find_face(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *direction[3], *size[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        direction[axis] = image_coordinate(instr, axis);
        size[axis] = OP(FABS, direction[axis]);
    }
    struct cube cube = { .y_over_x = OP(FGE, size[1], size[0]) };
    cube.on_z = OP(FGE, size[2], OP(FMAX, size[0], size[1]));
    cube.on_y = OP(IAND, cube.y_over_x, OP(INOT, cube.on_z));
    cube.on_x = OP(INOT, OP(IOR, cube.y_over_x, cube.on_z));
    cube_parts(b, &cube, direction, cube.parts);
    cube.half_inverse = OP(FMUL, OP(FRCP, cube.parts[2]), F32(0.5F));
    return cube;
}

static void place_on_cube(struct ir_builder *b, const struct ir_instr *instr,
                          const struct cube *cube, struct ir_instr **coordinates)
{
    struct ir_instr *scales[2] = { cube->half_inverse, OP(FABS, cube->half_inverse) };
    for (unsigned i = 0; i < 2; i++) {
        struct ir_instr *scale = OP(SELECT, cube->on_y, scales[!i], scales[i]);
        coordinates[i] = OP(FADD, OP(FMUL, cube->parts[i], scale), F32(0.5F));
    }
    struct ir_instr *axis =
        OP(SELECT, cube->on_z, U32(2), OP(SELECT, cube->y_over_x, U32(1), U32(0)));
    coordinates[2] = OP(IADD, OP(ISHL, axis, U32(1)), OP(USHR, cube->parts[2], U32(31)));
    if (instr->type->image.arrayed) {
        struct ir_instr *layer = image_coordinate(instr, 3);
        coordinates[2] =
            OP(IOR, OP(IAND, layer, U32(~expand_ones(CUBE_FACE_BITS))), coordinates[2]);
    }
}

/* x * size / 2 ^ SIZE_BITS, for the image's size along an axis. The scalar unit cannot convert the
 * size to a float, but it can make it the fraction of one, and then x has to be taken off again. */
static struct ir_instr *scale_by_size(struct ir_builder *b, const struct ir_instr *instr,
                                      unsigned axis, struct ir_instr *x)
{
    struct ir_instr *fraction =
        OP(ISHL, image_extent(b, instr, axis), U32(FLOAT_FRACTION_BITS - SIZE_BITS));
    return OP(FSUB, OP(FMUL, x, OP(IOR, fraction, F32(1))), x);
}

/* The square of how far the coordinates move when they change by `slope`, in units of 2 ^ SIZE_BITS
 * texels. */
static struct ir_instr *squared_step(struct ir_builder *b, const struct ir_instr *instr,
                                     const struct cube *cube, struct ir_instr *const *slope)
{
    struct ir_instr *steps[3], *sum = NULL;
    unsigned count = cube ? 2 : image_axes(instr);
    if (cube) {
        cube_parts(b, cube, slope, steps);
        struct ir_instr *growth = OP(FMUL, steps[2], OP(FRCP, cube->parts[2]));
        for (unsigned i = 0; i < count; i++)
            steps[i] = OP(FSUB, steps[i], OP(FMUL, cube->parts[i], growth));
    }
    for (unsigned i = 0; i < count; i++) {
        struct ir_instr *step =
            cube ? OP(FMUL, steps[i], scale_by_size(b, instr, 0, cube->half_inverse))
                 : scale_by_size(b, instr, i, slope[i]);
        sum = sum ? OP(FADD, OP(FMUL, step, step), sum) : OP(FMUL, step, step);
    }
    return sum;
}

static struct ir_instr *gradient_step(struct ir_builder *b, const struct ir_instr *instr,
                                      const struct cube *cube, enum ir_image_src first)
{
    struct ir_instr *slope[3] = { 0 };
    for (unsigned axis = 0; axis < image_axes(instr); axis++)
        slope[axis] = ir_image_src(instr, first + axis);
    return squared_step(b, instr, cube, slope);
}

static struct ir_instr *neighbor(struct ir_builder *b, struct ir_instr *value,
                                 enum ir_neighbor which)
{
    struct ir_instr *other = ir_build(b, IR_OP_NEIGHBOR, 32, 1, &value);
    other->subop = which;
    return other;
}

/* Each lane measures along one axis of the screen, and takes the other from the lane beside it. */
static struct ir_instr *implicit_step(struct ir_builder *b, const struct ir_instr *instr,
                                      const struct cube *cube)
{
    struct ir_instr *slope[3] = { 0 };
    for (unsigned axis = 0; axis < image_axes(instr); axis++) {
        struct ir_instr *own = image_coordinate(instr, axis);
        slope[axis] = OP(FSUB, neighbor(b, own, IR_NEIGHBOR_ALTERNATING), own);
    }
    struct ir_instr *square = squared_step(b, instr, cube, slope);
    return OP(FMAX, square, neighbor(b, square, IR_NEIGHBOR_BESIDE));
}

/* Half the logarithm of the longer squared step. A float's bits are its logarithm, with a straight
 * line between powers of two: that is at most 0.044 of a level short, within the 4 bits that Vulkan
 * asks for, and spares the 16 steps of a special function. */
static struct ir_instr *base_level(struct ir_builder *b, const struct ir_instr *instr,
                                   const struct cube *cube)
{
    struct ir_instr *square;
    if (ir_image_src(instr, IR_IMAGE_SRC_DDX)) {
        square = gradient_step(b, instr, cube, IR_IMAGE_SRC_DDX);
        square = OP(FMAX, square, gradient_step(b, instr, cube, IR_IMAGE_SRC_DDY));
    } else {
        square = implicit_step(b, instr, cube);
    }
    return OP(FADD, OP(FMUL, OP(U2F, square), F32(0.5F / (1 << FLOAT_FRACTION_BITS))),
              F32(SIZE_BITS - 0.5F * FLOAT_BIAS));
}

static struct ir_instr *sampler_level(struct ir_builder *b, struct ir_instr *fixed_point)
{
    return OP(FMUL, OP(I2F, fixed_point), F32(1.0F / (1 << DEVICE_SAMPLER_LOD_BITS)));
}

static struct ir_instr *sampler_bias(struct ir_builder *b, const struct ir_instr *instr)
{
    return sampler_level(
        b, expand_signed_field(b, SAMPLER_FIELD(instr, BIAS), 0, SAMPLER_DESCRIPTOR_BIAS_BITS));
}

/* Without the sampler's bias and limits, which the unit applies. */
static struct ir_instr *level_of_detail(struct ir_builder *b, const struct ir_instr *instr,
                                        const struct cube *cube)
{
    struct ir_instr *level = ir_image_src(instr, IR_IMAGE_SRC_LOD);
    struct ir_instr *bias = ir_image_src(instr, IR_IMAGE_SRC_BIAS);
    struct ir_instr *least = ir_image_src(instr, IR_IMAGE_SRC_MIN_LOD);
    if (!level)
        level = base_level(b, instr, cube);
    if (bias)
        level = OP(FADD, level, bias);
    return least ? OP(FMAX, level, OP(FSUB, least, sampler_bias(b, instr))) : level;
}

static struct ir_instr *pack_offsets(struct ir_builder *b, const struct ir_instr *instr)
{
    struct ir_instr *packed = U32(0);
    for (unsigned axis = 0; axis < image_axes(instr); axis++) {
        struct ir_instr *offset = ir_image_src(instr, IR_IMAGE_SRC_OFFSET + axis);
        if (offset)
            packed = OP(IADD, packed,
                        OP(ISHL, expand_field(b, offset, 0, OFFSET_BITS), U32(axis * OFFSET_BITS)));
    }
    return packed;
}

static void build_texture(struct ir_builder *b, const struct ir_instr *instr, enum ir_op op,
                          struct ir_instr **srcs, struct ir_instr **results)
{
    srcs[IR_IMAGE_SRC_IMAGE] = instr->src[0];
    struct ir_instr *texture = ir_image(b, op, instr->type, FORMAT_CHANNELS, srcs);
    texture->subop = instr->subop;
    texture->flags = instr->flags & (IR_NON_UNIFORM | IR_SAMPLER_NON_UNIFORM | IR_CAN_REORDER);
    for (unsigned i = 0; i < FORMAT_CHANNELS; i++)
        results[i] = ir_extract(b, texture, i, 32);
}

/* The unit takes a layer as the third coordinate, even of a 1D image. */
static void take_layer(const struct ir_instr *instr, struct ir_instr **srcs)
{
    if (instr->type->image.arrayed)
        srcs[IR_IMAGE_SRC_COORD + 2] = image_coordinate(instr, image_axes(instr));
}

void lower_sample(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results)
{
    struct ir_instr *srcs[IR_IMAGE_SRC_COUNT] = {
        [IR_IMAGE_SRC_SAMPLER] = ir_image_src(instr, IR_IMAGE_SRC_SAMPLER),
        [IR_IMAGE_SRC_OFFSET] = pack_offsets(b, instr),
        [IR_IMAGE_SRC_REFERENCE] = ir_image_src(instr, IR_IMAGE_SRC_REFERENCE),
    };
    bool is_cube = instr->type->image.dim == SpvDimCube, gathers = instr->op == IR_OP_IMAGE_GATHER;
    struct cube cube;
    if (is_cube) {
        cube = find_face(b, instr);
        place_on_cube(b, instr, &cube, &srcs[IR_IMAGE_SRC_COORD]);
    } else {
        for (unsigned axis = 0; axis < image_axes(instr); axis++)
            srcs[IR_IMAGE_SRC_COORD + axis] = image_coordinate(instr, axis);
        take_layer(instr, srcs);
    }
    if (!gathers)
        srcs[IR_IMAGE_SRC_LOD] = level_of_detail(b, instr, is_cube ? &cube : NULL);
    build_texture(b, instr, gathers ? IR_OP_TEXTURE_GATHER : IR_OP_TEXTURE_SAMPLE, srcs, results);
}

/* A texel buffer is a 2D image, and row -1 lies outside it. */
static void place_in_buffer(struct ir_builder *b, const struct ir_instr *instr,
                            struct ir_instr **coordinates)
{
    struct ir_instr *index = coordinates[0];
    struct ir_instr *row = OP(USHR, index, U32(__builtin_ctz(DEVICE_TEXEL_BUFFER_WIDTH)));
    coordinates[0] = OP(IAND, index, U32(DEVICE_TEXEL_BUFFER_WIDTH - 1));
    coordinates[1] = OP(SELECT, OP(ULT, index, image_extent(b, instr, 0)), row, U32(-1));
}

/* The unit sees the samples' planes as layers, and layer -1 lies outside them. */
static void place_in_planes(struct ir_builder *b, const struct ir_instr *instr,
                            struct ir_instr **coordinates)
{
    struct ir_instr *sample = image_sample(b, instr), *layer = coordinates[2];
    coordinates[2] = sample;
    if (!layer)
        return;
    struct ir_instr *height = image_extent(b, instr, 1), *stacking = image_stacking(b, instr);
    struct ir_instr *inside =
        OP(IAND, OP(ULT, sample, U32(IMAGE_SAMPLES)), OP(ULT, layer, image_extent(b, instr, 2)));
    inside = OP(IAND, inside, OP(ULT, coordinates[1], height));
    struct ir_instr *plane = OP(IADD, OP(IMUL, layer, U32(IMAGE_SAMPLES)), sample);
    struct ir_instr *in_stack = OP(IAND, plane, OP(ISUB, OP(ISHL, U32(1), stacking), U32(1)));
    coordinates[1] = OP(IADD, OP(IMUL, in_stack, height), coordinates[1]);
    coordinates[2] = OP(SELECT, inside, OP(USHR, plane, stacking), U32(-1));
}

void lower_fetch(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results)
{
    struct ir_instr *srcs[IR_IMAGE_SRC_COUNT] = {
        [IR_IMAGE_SRC_LOD] = ir_image_src(instr, IR_IMAGE_SRC_LOD),
    };
    for (unsigned axis = 0; axis < image_axes(instr); axis++)
        srcs[IR_IMAGE_SRC_COORD + axis] = image_position(b, instr, axis);
    take_layer(instr, srcs);
    if (instr->type->image.dim == SpvDimBuffer)
        place_in_buffer(b, instr, &srcs[IR_IMAGE_SRC_COORD]);
    if (instr->type->image.multisampled)
        place_in_planes(b, instr, &srcs[IR_IMAGE_SRC_COORD]);
    build_texture(b, instr, IR_OP_TEXTURE_FETCH, srcs, results);
}

void lower_lod_query(struct ir_builder *b, const struct ir_instr *instr, struct ir_instr **results)
{
    bool is_cube = instr->type->image.dim == SpvDimCube;
    struct cube cube = is_cube ? find_face(b, instr) : (struct cube){ 0 };
    results[1] = OP(FADD, base_level(b, instr, is_cube ? &cube : NULL), sampler_bias(b, instr));

    struct ir_instr *level = OP(FMAX, results[1], sampler_level(b, SAMPLER_FIELD(instr, MIN_LOD)));
    level = OP(FMIN, level, sampler_level(b, SAMPLER_FIELD(instr, MAX_LOD)));
    level = OP(FMIN, level, OP(U2F, OP(ISUB, IMAGE_FIELD(instr, LEVELS), U32(1))));
    struct ir_instr *nearest = OP(FABS, OP(FCEIL, OP(FSUB, level, F32(0.5F))));
    results[0] = OP(SELECT, OP(INE, SAMPLER_FIELD(instr, MIPMAP_LINEAR), U32(0)), level, nearest);
    struct ir_instr *is_null = OP(IEQ, IMAGE_FIELD(instr, WIDTH), U32(0));
    for (unsigned i = 0; i < 2; i++)
        results[i] = OP(SELECT, is_null, F32(0), results[i]);
}
