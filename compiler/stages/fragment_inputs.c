/* fragment_inputs.c: from the rasterizer's quad word and the primitive's plane record to the values
 * that a fragment shader reads. stage_layouts.h gives the formulas. */
#include <spirv/unified1/spirv.h>

#include "backend-rtl/codegen/lower.h"
#include "backend-rtl/device/layouts.h"
#include "compiler/stages/fragment.h"
#include "compiler/stages/routing.h"
#include "ir/address.h"
#include "ir/aggregate.h"

enum {
    QUAD_COLUMN = ((1 << RASTER_QUAD_X_BITS) - 1) << RASTER_QUAD_X_LOW,
    QUAD_ROW = ((1 << RASTER_QUAD_Y_BITS) - 1) << RASTER_QUAD_Y_LOW,
};

_Static_assert(RASTER_QUAD_COVERAGE_LOW == 0 && QUAD_ROW < 1 << (RASTER_QUAD_PRIMITIVE_LOW - 2) &&
                   1 << RASTER_QUAD_X_LOW == 4 * TILE_PIXEL(2, 0, 0) &&
                   RASTER_QUAD_PRIMITIVE_LOW + RASTER_QUAD_PRIMITIVE_BITS == 32,
               "the quad word's fields are used where they lie");

struct ir_instr *record_word(struct fragment *f, unsigned word, struct ir_instr *words)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *offset =
        words ? OP(IADD, f->record, OP(IMUL, words, U32(RECORD_WORD_BYTES))) : f->record;
    return stage_load(&f->l, STAGE_BINDING_PLANES, offset, word * RECORD_WORD_BYTES);
}

/* P[0] * scale + u * P[1] + v * P[2]; `scale` may be NULL. */
static struct ir_instr *evaluate(struct fragment *f, unsigned word, struct ir_instr *words,
                                 struct ir_instr *u, struct ir_instr *v, struct ir_instr *scale)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *sum = record_word(f, word, words);
    sum = scale ? OP(FMUL, sum, scale) : sum;
    sum = OP(FADD, OP(FMUL, u, record_word(f, word + 1, words)), sum);
    return OP(FADD, OP(FMUL, v, record_word(f, word + 2, words)), sum);
}

static struct ir_instr *reciprocal_w(struct fragment *f, struct ir_instr *dx, struct ir_instr *dy)
{
    return evaluate(f, PLANE_Q, NULL, dx, dy, NULL);
}

/* At an offset from the pixel's centre, or at the centre if the offset holds NULLs. */
static struct spot find_spot(struct fragment *f, struct ir_instr *const offset[2])
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *dx = offset[0] ? OP(FADD, f->dx, offset[0]) : f->dx;
    struct ir_instr *dy = offset[1] ? OP(FADD, f->dy, offset[1]) : f->dy;
    struct ir_instr *w = OP(FRCP, reciprocal_w(f, dx, dy));
    struct ir_instr *x_weight = OP(FMUL, dx, w);
    return (struct spot){ dx, dy, { x_weight, OP(FMUL, dy, w) } };
}

/* Finds one coordinate in place, scaled by the power of two at which the quad word holds it. The
 * scalar unit adds the tile's corner and half a pixel, and scaling back is part of the subtraction
 * of the primitive's origin. */
static void locate_on_axis(struct fragment *f, unsigned axis)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *quad = ir_load_builtin(b, LOWER_BUILTIN_QUAD, 0), *lane = lower_lane(b);
    unsigned shift = (axis ? RASTER_QUAD_Y_LOW : RASTER_QUAD_X_LOW) - 1;
    struct ir_instr *corner = OP(ISHL, ir_load_builtin(b, SpvBuiltInWorkgroupId, axis), U32(shift));
    struct ir_instr *is_second = OP(INE, OP(IAND, lane, U32(1 << axis)), U32(0));
    struct ir_instr *in_first_quad = OP(SELECT, is_second, OP(IADD, corner, U32(3 << (shift - 1))),
                                        OP(IADD, corner, U32(1 << (shift - 1))));
    struct ir_instr *centre =
        OP(IADD, in_first_quad, OP(IAND, quad, U32(axis ? QUAD_ROW : QUAD_COLUMN)));
    f->pixel[axis] = OP(USHR, centre, U32(shift));
    f->centre[axis] = OP(FMUL, OP(U2F, centre), F32(1.0F / (float)(1 << shift)));
}

void locate_fragment(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *quad = ir_load_builtin(b, LOWER_BUILTIN_QUAD, 0), *lane = lower_lane(b);
    /* A word for each earlier primitive, and the other lines of each earlier block. */
    struct ir_instr *block =
        OP(USHR, quad, U32(RASTER_QUAD_PRIMITIVE_LOW + __builtin_ctz(RECORD_BLOCK)));
    struct ir_instr *other_lines = OP(ISUB, FRAGMENT_PARAMETER(f, plane_words, NULL), U32(1));
    f->record = OP(IADD, OP(IMUL, block, OP(IMUL, other_lines, U32(RECORD_WORD_BYTES))),
                   OP(USHR, quad, U32(RASTER_QUAD_PRIMITIVE_LOW - 2)));

    struct ir_instr *in_quad = OP(IAND, lane, U32(3));
    f->covered = OP(INE, OP(IAND, OP(USHR, quad, in_quad), U32(1)), U32(0));
    /* In the widest tile, the quad word holds the quad's offset as it is. */
    unsigned narrowing = __builtin_ctz(DEVICE_TILE_SIZE) - f->state->log2_tile_width;
    struct ir_instr *quad_offset = narrowing
                                       ? OP(IOR, OP(IAND, quad, U32(QUAD_COLUMN)),
                                            OP(USHR, OP(IAND, quad, U32(QUAD_ROW)), U32(narrowing)))
                                       : OP(IAND, quad, U32(QUAD_COLUMN | QUAD_ROW));
    f->tile_offset = OP(IADD, OP(ISHL, in_quad, U32(2)), quad_offset);
}

void find_pixel(struct fragment *f)
{
    f->l.b->exact = true;
    locate_on_axis(f, 0);
    locate_on_axis(f, 1);
    f->l.b->exact = false;
}

/* Depth must come out the same in every program, for EQUAL tests. */
void find_position(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    find_pixel(f);
    b->exact = true;
    f->dx = OP(FSUB, f->centre[0], record_word(f, PLANE_X, NULL));
    f->dy = OP(FSUB, f->centre[1], record_word(f, PLANE_Y, NULL));
    f->z = evaluate(f, PLANE_Z, NULL, f->dx, f->dy, NULL);
    f->depth_scale = FRAGMENT_PARAMETER(f, depth_scale, viewport_offset(f));
    f->depth = OP(FADD, OP(FMUL, f->z, f->depth_scale), record_word(f, PLANE_DEPTH_OFFSET, NULL));
    b->exact = false;
}

struct ir_instr *is_back_facing(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    return OP(INE, OP(IAND, record_word(f, PLANE_FLAGS, NULL), U32(PLANE_FLAG_BACK)), U32(0));
}

struct ir_instr *crosses_planes(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    _Static_assert(PLANE_FLAG_CROSSES == FLOAT_SIGN, "one comparison tests the flag");
    return OP(ILT, record_word(f, PLANE_FLAGS, NULL), U32(0));
}

/* Few primitives cross the near or far plane, so a program with no other need of depth finds it
 * only for those. As an unsigned number, a negative float is above 1 too. */
static struct ir_instr *is_between_planes(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *crosses = crosses_planes(f);
    if (f->state->depth_test) {
        find_position(f);
        return OP(IOR, OP(INOT, crosses), OP(UGE, F32(1), f->z));
    }
    struct ir_instr *test = ir_begin_if(b, crosses);
    find_position(f);
    struct ir_instr *between = OP(UGE, F32(1), f->z);
    ir_end_if(b, test);
    return ir_phi(b, between, ir_bool(b, true));
}

/* A distance over w has the distance's sign, and needs no reciprocal. */
struct ir_instr *is_within_distances(struct fragment *f, struct ir_instr *dx, struct ir_instr *dy)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *inside = ir_bool(b, true);
    for (unsigned i = 0; i < f->l.link->clip_distances; i++) {
        struct ir_instr *distance = evaluate(f, stage_plane_word(f->l.link, SIGNAL_CLIP + i), NULL,
                                             dx, dy, reciprocal_w(f, dx, dy));
        inside = OP(IAND, inside, OP(FGE, distance, F32(0)));
    }
    return inside;
}

struct ir_instr *place_and_clip(struct fragment *f)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *inside = f->state->depth_clamp ? ir_bool(b, true) : is_between_planes(f);
    find_position(f);
    return OP(IAND, inside, is_within_distances(f, f->dx, f->dy));
}

/* Which scalar of its variable an access reaches; never one past its end. */
static struct ir_instr *scalar_number(struct ir_builder *b, const struct ir_instr *access)
{
    struct ir_instr *number = U32(access->imm);
    const struct ir_instr *path = access->src[0];
    for (; path->op != IR_OP_DEREF_VAR; path = path->src[0]) {
        struct ir_instr *step =
            path->op == IR_OP_DEREF_MEMBER
                ? U32(ir_deref_type(path->src[0])->members[path->imm].first_scalar)
                : OP(IMUL, path->src[1], U32(path->type->scalars));
        number = OP(IADD, step, number);
    }
    return OP(UMIN, number, U32(path->var->type->scalars - 1));
}

/* With one sample, the centroid and the sample are the pixel's centre. */
static struct spot spot_of(struct fragment *f, const struct ir_instr *access,
                           const struct ir_var *var)
{
    if (access->op == IR_OP_INTERP_OFFSET)
        return find_spot(f, &access->src[1]);
    if (access->op == IR_OP_INTERP_SAMPLE && f->state->multisampled) {
        struct ir_instr *offset[2];
        sample_offset(f->l.b, access->src[1], offset);
        return find_spot(f, offset);
    }
    bool at_centroid = access->op == IR_OP_INTERP_CENTROID || var->io.flags & IR_IO_CENTROID;
    return at_centroid ? f->centroid : f->shaded;
}

/* Moves a position from the pixel's centre to where the shader runs. */
static struct ir_instr *shaded_position(struct fragment *f, struct ir_instr *centre, unsigned axis)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *offset = f->sample_count == 1 ? f->samples->offset[axis] : NULL;
    return offset ? OP(FADD, centre, offset) : centre;
}

static struct ir_instr *interpolate(struct fragment *f, const struct ir_instr *access,
                                    const struct ir_var *var)
{
    struct ir_builder *b = f->l.b;
    int64_t scalar = ir_accessed_scalar(access);
    if (scalar == IR_SCALAR_OUT_OF_BOUNDS)
        return U32(0);
    struct ir_instr *index = scalar < 0 ? scalar_number(b, access) : NULL;
    unsigned word = stage_plane_word(
        f->l.link, stage_signal(b->shader->arena->diag, b->shader, var, index ? 0 : scalar));
    enum interpolation kind = stage_interpolation(var);
    if (kind == INTERPOLATION_FLAT)
        return record_word(f, word, index);

    struct spot spot = spot_of(f, access, var);
    bool smooth = kind == INTERPOLATION_SMOOTH;
    return evaluate(f, word, index ? OP(IMUL, index, U32(3)) : NULL,
                    smooth ? spot.weights[0] : spot.dx, smooth ? spot.weights[1] : spot.dy, NULL);
}

static struct ir_instr *builtin_component(struct fragment *f, const struct ir_var *var, unsigned i)
{
    struct ir_builder *b = f->l.b;
    switch (var->io.builtin) {
    case SpvBuiltInFragCoord:
        if (i == 2)
            return f->sample_count == 1 ? f->samples->depth : f->depth;
        return i < 2 ? shaded_position(f, f->centre[i], i)
                     : reciprocal_w(f, f->shaded.dx, f->shaded.dy);
    case SpvBuiltInPointCoord:
        return OP(
            FADD,
            OP(FMUL, i ? f->shaded.dy : f->shaded.dx, record_word(f, PLANE_POINT_SCALE, NULL)),
            F32(0.5F));
    case SpvBuiltInFrontFacing: return OP(INOT, is_back_facing(f));
    case SpvBuiltInPrimitiveId:
        if (f->l.link->word_of[SIGNAL_PRIMITIVE_ID] != NO_WORD)
            return record_word(f, stage_plane_word(f->l.link, SIGNAL_PRIMITIVE_ID), NULL);
        return OP(USHR, OP(IAND, record_word(f, PLANE_FLAGS, NULL), U32(~PLANE_FLAG_CROSSES)),
                  U32(PLANE_FLAGS_ID_SHIFT));
    case SpvBuiltInHelperInvocation: return ir_build(b, IR_OP_IS_HELPER, 1, 0, NULL);
    case SpvBuiltInSampleMask: return i ? U32(0) : coverage_mask(f);
    case SpvBuiltInSamplePosition: return shaded_position(f, F32(0.5F), i % 2);
    case SpvBuiltInSampleId: return f->samples->number;
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInViewIndex: return fragment_route(f, var->io.builtin);
    case SpvBuiltInDeviceIndex: return U32(0);
    default: stage_refuse_builtin(&f->l, var);
    }
}

static struct ir_instr *read_builtin(struct fragment *f, const struct ir_instr *access,
                                     const struct ir_var *var)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *number = scalar_number(b, access);
    if (ir_is_const(number))
        return builtin_component(f, var, number->value);
    struct ir_instr *value = builtin_component(f, var, 0);
    for (unsigned i = 1; i < var->type->scalars; i++)
        value = OP(SELECT, OP(IEQ, number, U32(i)), builtin_component(f, var, i), value);
    return value;
}

static bool reads_input_attachment(const struct ir_instr *instr)
{
    return instr->op == IR_OP_IMAGE_LOAD && instr->type->image.dim == SpvDimSubpassData;
}

/* An earlier subpass has left the attachment in memory, so it is read as a texture. */
static void fetch_at_pixel(struct fragment *f, struct ir_instr *load, const struct ir_instr *end)
{
    struct ir_builder *b = f->l.b;
    struct ir_instr *layer = attachment_layer(f);
    /* Only an array's fetch knows how the samples of many layers are stacked. */
    if (!layer && load->type->image.multisampled)
        layer = U32(0);
    struct ir_image_info plain = { SpvDim2D, .arrayed = layer != NULL,
                                   .multisampled = load->type->image.multisampled };
    const struct ir_type *type =
        ir_type_opaque(b->shader->arena, IR_TYPE_IMAGE, load->type->element, plain);
    struct ir_instr *srcs[IR_IMAGE_SRC_COUNT], **place = &srcs[IR_IMAGE_SRC_COORD];
    for (unsigned role = 0; role < IR_IMAGE_SRC_COUNT; role++)
        srcs[role] = ir_image_src(load, role);
    for (unsigned axis = 0; axis < 2; axis++)
        place[axis] = OP(IADD, f->pixel[axis], place[axis]);
    place[2] = layer;
    struct ir_instr *fetch = ir_image(b, IR_OP_IMAGE_FETCH, type, load->components, srcs);
    fetch->mode = load->mode;
    fetch->flags = load->flags;
    /* Nothing may stand between a tuple and its parts. */
    for (struct ir_instr *part = load->next; part != end; part = part->next) {
        if (part->op == IR_OP_EXTRACT && part->src[0] == load)
            part->src[0] = fetch;
    }
    ir_replace(load, U32(0));
}

void lower_inputs(struct fragment *f, struct ir_instr *first, struct ir_instr *end)
{
    struct ir_builder *b = f->l.b, outer = *b;
    b->cursor = first;
    struct ir_instr *offset[2] = { 0 };
    f->centroid = f->shaded = find_spot(f, f->sample_count == 1 ? f->samples->offset : offset);
    if (f->sample_count > 1) {
        find_centroid(f, offset);
        f->centroid = find_spot(f, offset);
    }
    for (struct ir_instr *instr = first; instr != end; instr = instr->next) {
        const struct ir_var *var = ir_accessed_var(instr);
        *b = ir_builder_before(b->shader, instr);
        if (reads_input_attachment(instr))
            fetch_at_pixel(f, instr, end);
        if (!var || var->mode != IR_MODE_INPUT)
            continue;
        bool is_varying = var->io.builtin == IR_UNSET || var->io.builtin == SpvBuiltInClipDistance;
        ir_replace(instr, is_varying ? interpolate(f, instr, var) : read_builtin(f, instr, var));
    }
    *b = outer;
}
