/* texture.h: what the texture unit gives one lane, bit for bit. docs/textures.md tells the rules.
 * All is inline, so that the emulator can compile it for each vector width. */
#ifndef HEDDLE_ISA_TEXTURE_H
#define HEDDLE_ISA_TEXTURE_H

#include "backend-rtl/device/layouts.h"
#include "backend-rtl/isa/isa.h"
#include "backend-rtl/isa/texel.h"

enum {
    TEXTURE_COORDINATE_BITS = 22, /* of fraction, in a normalized coordinate */
    TEXTURE_SIZE_BITS = 12,       /* a coordinate in texels is normalized to this size */
    TEXTURE_FRACTION_BITS = 8,    /* between texels, and between levels */
    TEXTURE_UNIT = 1 << TEXTURE_FRACTION_BITS,
    TEXTURE_MAX_TAPS = 16,
};

#define TEXTURE_BORDER UINT32_MAX /* in place of an address */

/* A footprint's taps, or a texel's channels. */
typedef uint32_t texture_four __attribute__((vector_size(4 * sizeof(uint32_t))));

/* A lane's registers; 0 for a role that the instruction lacks. */
struct texture_operands {
    uint32_t u, v, w, lod, reference, offsets;
};

/* An instruction with one image and one sampler. */
struct texture_job {
    const uint8_t *memory;
    uint32_t memory_bytes;
    struct isa_texture control;
    struct device_record image, sampler;
    enum format format;
    enum texel_kind kind; /* TEXEL_NONE if every result is 0 */
    bool fetches, gathers, compares, filters, in_texels;
    uint8_t wraps[3];
    uint8_t sources[4]; /* for each result: a channel that the format has, or a constant */
    uint32_t border[4];
    texture_four shifts, swizzled_border, from_texels, constants; /* by result, for TEXEL_BYTES */
};

static inline struct texture_job texture_prepare(const struct isa_instruction *in,
                                                 struct device_record image,
                                                 struct device_record sampler,
                                                 const uint8_t *memory, uint32_t memory_bytes)
{
    bool fetches = in->opcode == ISA_OP_FETCH, compares = in->texture.roles & ISA_ROLE_REFERENCE;
    if (fetches)
        sampler = sampler_descriptor(1, 0, 0, 0, 0, 0, 0, WRAP_BORDER, WRAP_BORDER, WRAP_BORDER,
                                     BORDER_TRANSPARENT, 0, 1);
    enum format format = image_descriptor_get_format(image);
    enum texel_kind kind = texel_formats[format].kind;
    if (!kind || !sampler_descriptor_get_valid(sampler) ||
        (compares && !texel_formats[format].compares))
        return (struct texture_job){ .kind = TEXEL_NONE };

    struct texture_job job = {
        memory,
        memory_bytes,
        in->texture,
        image,
        sampler,
        format,
        kind,
        fetches,
        .gathers = in->opcode == ISA_OP_GATHER,
        .compares = compares,
        .filters = kind != TEXEL_INTEGER && kind != TEXEL_WORD_INTEGER,
        .in_texels = sampler_descriptor_get_unnormalized(sampler),
        .wraps = { sampler_descriptor_get_wrap_u(sampler), sampler_descriptor_get_wrap_v(sampler),
                   sampler_descriptor_get_wrap_w(sampler) },
    };
    if (!(in->texture.roles & ISA_ROLE_V))
        job.wraps[1] = WRAP_CLAMP;
    if (in->texture.shape != ISA_SHAPE_VOLUME && !fetches)
        job.wraps[2] = WRAP_CLAMP;
    if (in->texture.shape == ISA_SHAPE_CUBE)
        job.wraps[0] = job.wraps[1] = WRAP_CLAMP;

    unsigned border = sampler_descriptor_get_border(sampler);
    for (unsigned i = 0; i < 4; i++) {
        unsigned channel = job.gathers ? in->texture.component : i;
        unsigned source = image_descriptor_get_swizzle(image) >> 3 * channel & 7;
        if (source <= SWIZZLE_ALPHA && !format_info[format].channels[source].width)
            source = source == SWIZZLE_ALPHA ? SWIZZLE_ONE : SWIZZLE_ZERO;
        job.sources[i] = source;
        if (border == BORDER_WHITE || (border == BORDER_BLACK && i == SWIZZLE_ALPHA))
            job.border[i] = texel_one(kind);
    }
    for (unsigned i = 0; i < 4; i++) {
        job.shifts[i] = format_info[format].channels[job.sources[i] % 4].shift % 32;
        job.swizzled_border[i] = job.border[job.sources[i] % 4];
        job.from_texels[i] = job.sources[i] <= SWIZZLE_ALPHA ? UINT32_MAX : 0;
        job.constants[i] = job.sources[i] == SWIZZLE_ONE ? TEXEL_ONE : 0;
    }
    return job;
}

/* A float over 2^log2_divisor, truncated to TEXTURE_COORDINATE_BITS of fraction. From 16 up, its
 * magnitude is only right modulo 16, which is all that any address mode needs. A negative one is a
 * ones' complement. */
static inline int32_t texture_fixed(uint32_t bits, int log2_divisor)
{
    enum { SIXTEEN = 16 << TEXTURE_COORDINATE_BITS };
    int exponent = (int)(bits >> 23 & 0xff) - 127 - log2_divisor;
    int shift = exponent - 23 + TEXTURE_COORDINATE_BITS;
    uint32_t mantissa = (bits & 0x7fffff) | TEXEL_HIDDEN_BIT;
    uint32_t moved =
        shift < 0 ? mantissa >> arith_umin(-shift, 31) : mantissa << arith_umin(shift, 31);
    int32_t magnitude = (int32_t)(moved % SIXTEEN) | (exponent >= 4 ? SIXTEEN : 0);
    return bits >> 31 ? ~magnitude : magnitude;
}

static inline int32_t texture_coordinate(const struct texture_job *job, uint32_t bits,
                                         bool in_texels)
{
    enum { FAR = 1 << 15, TEXEL = 1 << (TEXTURE_COORDINATE_BITS - TEXTURE_SIZE_BITS) };
    if (job->fetches)
        return (int32_t)arith_imax(arith_imin(bits, FAR), -FAR) * TEXEL;
    return texture_fixed(bits, in_texels ? TEXTURE_SIZE_BITS : 0);
}

/* Where a footprint lies on one axis. */
struct texture_axis {
    int32_t texels[2]; /* always inside the image */
    uint32_t outside;  /* a bit for each, before clamping */
    bool before;       /* on which side that is */
    uint32_t fraction; /* the weight of the second */
};

/* `nudge` is added to the position, in half units of the fraction. */
static inline struct texture_axis texture_place(int32_t coordinate, bool in_texels, int32_t size,
                                                unsigned wrap, int32_t offset, int32_t nudge)
{
    enum { FINE_BITS = TEXTURE_FRACTION_BITS + 1, LARGEST_OFFSET = 8 };
    bool periodic = wrap == WRAP_REPEAT || wrap == WRAP_MIRROR;
    /* This is worth more than a ones' complement lacks, but too little to matter. */
    nudge += coordinate < 0;
    bool odd = coordinate >> TEXTURE_COORDINATE_BITS & 1;
    if (periodic)
        coordinate &= (1 << TEXTURE_COORDINATE_BITS) - 1;
    while (periodic && size <= LARGEST_OFFSET && (offset < 0 || offset >= size)) {
        offset += offset < 0 ? size : -size;
        odd = !odd;
    }
    int64_t scaled = (int64_t)coordinate * (in_texels ? 1 << TEXTURE_SIZE_BITS : size);
    int32_t fine = (int32_t)(scaled >> (TEXTURE_COORDINATE_BITS - FINE_BITS)) + nudge;
    int32_t texel = (fine >> FINE_BITS) + offset, last = size - 1;

    if (periodic && (texel < 0 || texel > last)) {
        texel += texel < 0 ? size : -size;
        odd = !odd;
    }
    bool backwards = wrap == WRAP_MIRROR ? odd : wrap == WRAP_MIRROR_CLAMP && texel < 0;
    if (backwards)
        texel = ~texel + (wrap == WRAP_MIRROR ? size : 0);
    int32_t next = backwards ? texel - 1 : wrap == WRAP_REPEAT && texel == last ? 0 : texel + 1;
    return (struct texture_axis){
        { (int32_t)arith_imax(arith_imin(texel, last), 0),
          (int32_t)arith_imax(arith_imin(next, last), 0) },
        ((uint32_t)texel > (uint32_t)last) | ((uint32_t)next > (uint32_t)last) << 1,
        texel < 0,
        fine >> 1 & (TEXTURE_UNIT - 1),
    };
}

/* The texels that make up a result. */
struct texture_taps {
    uint32_t count;
    bool blended;
    uint32_t addresses[TEXTURE_MAX_TAPS], weights[TEXTURE_MAX_TAPS];
};

/* What is the same for every level. */
struct texture_point {
    int32_t coordinates[3], offsets[3];
    uint32_t face;
    bool linear, beyond_levels;
};

static inline int32_t texture_minify(uint32_t size, uint32_t level)
{
    return (int32_t)arith_umax(size >> level, 1);
}

/* A linear footprint starts half a texel back, and its fraction is rounded. */
#define TEXTURE_LINEAR_NUDGE (1 - TEXTURE_UNIT)

static inline struct texture_axis texture_place_flat(const struct texture_job *job,
                                                     const struct texture_point *point,
                                                     unsigned axis, int32_t size)
{
    bool linear = point->linear && (!axis || job->control.roles & ISA_ROLE_V);
    bool crosses = linear && job->control.shape == ISA_SHAPE_CUBE;
    struct texture_axis place =
        texture_place(point->coordinates[axis], job->in_texels, size, job->wraps[axis],
                      point->offsets[axis], linear ? TEXTURE_LINEAR_NUDGE : 0);
    bool clamps = job->wraps[axis] != WRAP_BORDER && !crosses;
    if (clamps)
        place.outside = 0;
    if (!linear || (clamps && place.texels[0] == place.texels[1]))
        place.fraction = 0;
    return place;
}

static inline struct texture_axis texture_place_deep(const struct texture_job *job,
                                                     const struct texture_point *point,
                                                     uint32_t level, uint32_t slice)
{
    if (!(job->control.roles & ISA_ROLE_W))
        return (struct texture_axis){ .outside = point->beyond_levels };
    uint32_t layers = image_descriptor_get_layers(job->image);
    bool volume = job->control.shape == ISA_SHAPE_VOLUME, linear = volume && point->linear;
    int32_t nudge = linear   ? TEXTURE_LINEAR_NUDGE + (int32_t)slice * 2 * TEXTURE_UNIT
                    : volume ? 0
                             : TEXTURE_UNIT;
    struct texture_axis place = texture_place(point->coordinates[2], job->in_texels || !volume,
                                              texture_minify(layers, volume ? level : 0),
                                              job->wraps[2], volume ? point->offsets[2] : 0, nudge);
    place.outside = (place.outside & 1 && job->wraps[2] == WRAP_BORDER) || point->beyond_levels;
    place.fraction = linear ? place.fraction : 0;
    return place;
}

/* Leaves out the footprint's second column or row if that has no weight. */
static inline void texture_add_taps(const struct texture_job *job, struct texture_axis x,
                                    struct texture_axis y, texture_four addresses, uint32_t weight,
                                    struct texture_taps *taps)
{
    uint32_t lower = weight * y.fraction >> TEXTURE_FRACTION_BITS, upper = weight - lower;
    uint32_t upper_right = upper * x.fraction >> TEXTURE_FRACTION_BITS;
    uint32_t lower_right = lower * x.fraction >> TEXTURE_FRACTION_BITS;
    const uint32_t weights[] = { upper - upper_right, upper_right, lower - lower_right,
                                 lower_right };
    bool wide = x.fraction || job->gathers, tall = y.fraction || job->gathers;
    uint32_t count = taps->count;

#pragma GCC unroll 4
    for (uint32_t tap = 0; tap < 4; tap++) {
        taps->addresses[count] = addresses[tap];
        taps->weights[count] = weights[tap];
        count += (wide || !(tap & 1)) && (tall || !(tap & 2));
    }
    taps->count = count;
}

static inline void texture_add_level(const struct texture_job *job,
                                     const struct texture_point *point, uint32_t level,
                                     uint32_t level_weight, struct texture_taps *taps)
{
    uint32_t full_height = image_descriptor_get_height(job->image);
    int32_t width = texture_minify(image_descriptor_get_width(job->image), level);
    int32_t height = texture_minify(full_height, level);
    struct texture_axis x = texture_place_flat(job, point, 0, width);
    struct texture_axis y = texture_place_flat(job, point, 1, height);
    bool cube = job->control.shape == ISA_SHAPE_CUBE;

    texture_four columns = { x.texels[0], x.texels[1], x.texels[0], x.texels[1] };
    texture_four rows = { y.texels[0], y.texels[0], y.texels[1], y.texels[1] };
    texture_four faces = (texture_four){ 0 } + (cube ? point->face : 0), borders = { 0 };
    for (uint32_t tap = 0; tap < 4 && (x.outside | y.outside); tap++) {
        bool by_x = x.outside >> tap % 2 & 1, by_y = y.outside >> tap / 2 & 1;
        borders[tap] = !cube && (by_x || by_y) ? TEXTURE_BORDER : 0;
        /* Past a corner, the face's own corner stands in. */
        if (!cube || by_x == by_y)
            continue;
        struct cube_edge edge = cube_edges[point->face * 4 + by_y * 2 + !(by_y ? y : x).before];
        uint32_t along = by_y ? columns[tap] : rows[tap], across = edge.is_last ? width - 1 : 0;
        if (edge.backwards)
            along = (width - 1 - along) % (1U << TEXTURE_SIZE_BITS);
        columns[tap] = edge.along_x ? along : across;
        rows[tap] = edge.along_x ? across : along;
        faces[tap] = edge.face;
    }
    rows += 2 * (full_height - height) + level;

    for (uint32_t slice = 0; slice < 2; slice++) {
        struct texture_axis z = texture_place_deep(job, point, level, slice);
        texture_four lines =
            image_descriptor_get_address_lines(job->image) +
            (faces + z.texels[0] * (cube ? 6 : 1)) * image_descriptor_get_layer_lines(job->image) +
            rows * image_descriptor_get_row_lines(job->image);
        texture_four addresses =
            lines * DEVICE_BUFFER_ALIGNMENT + columns * format_info[job->format].bytes;
        addresses = (addresses & INT32_MAX) | borders | (z.outside ? TEXTURE_BORDER : 0);
        texture_add_taps(job, x, y, addresses,
                         level_weight * (slice ? z.fraction : TEXTURE_UNIT - z.fraction), taps);
        if (!z.fraction)
            break;
    }
}

/* The level of detail, biased and clamped. */
static inline uint32_t texture_lambda(const struct texture_job *job, uint32_t lod)
{
    enum { SAMPLER_UNIT = TEXTURE_UNIT >> DEVICE_SAMPLER_LOD_BITS, BIAS_SIGN = 1 << 9 };
    struct device_record sampler = job->sampler;
    int32_t bias = (int32_t)(sampler_descriptor_get_bias(sampler) ^ BIAS_SIGN) - BIAS_SIGN;
    int32_t magnitude =
        texture_fixed(arith_fabs(lod), 2) >> (TEXTURE_COORDINATE_BITS - 2 - TEXTURE_FRACTION_BITS);
    uint32_t biased = arith_negate_if_negative(magnitude, lod) + bias * SAMPLER_UNIT;
    uint32_t least = sampler_descriptor_get_min_lod(sampler) * SAMPLER_UNIT;
    uint32_t most = sampler_descriptor_get_max_lod(sampler) * SAMPLER_UNIT;
    return arith_sel(arith_ilt(biased, least), least, arith_umin(biased, most));
}

static inline uint32_t texture_is_linear(const struct texture_job *job, uint32_t lambda)
{
    return job->filters & arith_sel(lambda, sampler_descriptor_get_min_linear(job->sampler),
                                    sampler_descriptor_get_mag_linear(job->sampler));
}

/* These two give the level, with its fraction if two are blended. */
static inline uint32_t texture_sampled_level(const struct texture_job *job, uint32_t lambda)
{
    if (!job->filters || !sampler_descriptor_get_mipmap_linear(job->sampler))
        lambda = (lambda + TEXTURE_UNIT / 2 - 1) & -TEXTURE_UNIT;
    return arith_umin(lambda, (image_descriptor_get_levels(job->image) - 1) % 16 * TEXTURE_UNIT);
}

static inline uint32_t texture_fetched_level(uint32_t lod)
{
    return lod % 16 * TEXTURE_UNIT;
}

/* Chooses the filter too. */
static inline uint32_t texture_choose_level(const struct texture_job *job, uint32_t lod,
                                            struct texture_point *point)
{
    point->linear = job->gathers;
    point->beyond_levels = job->fetches && lod >= image_descriptor_get_levels(job->image);
    if (job->fetches || job->gathers)
        return texture_fetched_level(lod);
    uint32_t lambda = texture_lambda(job, lod);
    point->linear = texture_is_linear(job, lambda);
    return texture_sampled_level(job, lambda);
}

static inline void texture_find_taps(const struct texture_job *job,
                                     struct texture_operands operands, struct texture_taps *taps)
{
    bool volume = job->control.shape == ISA_SHAPE_VOLUME;
    struct texture_point point = {
        .coordinates = { texture_coordinate(job, operands.u, job->in_texels),
                         texture_coordinate(job, operands.v, job->in_texels),
                         job->control.roles & ISA_ROLE_W
                             ? texture_coordinate(job, operands.w, job->in_texels || !volume)
                             : 0 },
        .face = operands.w & (operands.w & 4 ? 5 : 3),
    };
    for (unsigned axis = 0; axis < 3; axis++)
        point.offsets[axis] = (int32_t)(operands.offsets << (28 - 4 * axis)) >> 28;
    uint32_t lambda = texture_choose_level(job, operands.lod, &point);
    uint32_t fraction = lambda % TEXTURE_UNIT;

    taps->count = 0;
    for (uint32_t second = 0; second <= (fraction != 0); second++)
        texture_add_level(job, &point, lambda / TEXTURE_UNIT + second,
                          second ? fraction : TEXTURE_UNIT - fraction, taps);
    taps->blended = !job->gathers && (taps->count > 1 || (volume && point.linear));
}

/* Past the end of memory are zeros. */
static inline uint32_t texture_read(const struct texture_job *job, uint32_t address,
                                    unsigned channel)
{
    uint8_t texel[DEVICE_RECORD_BYTES];
    if (address == TEXTURE_BORDER)
        return job->border[channel];
    if (address + sizeof texel <= job->memory_bytes)
        return texel_channel(job->format, job->memory + address, channel);
    memset(texel, 0, sizeof texel);
    if (address < job->memory_bytes)
        memcpy(texel, job->memory + address, job->memory_bytes - address);
    return texel_channel(job->format, texel, channel);
}

static inline uint32_t texture_constant(const struct texture_job *job, unsigned source)
{
    return source != SWIZZLE_ONE ? 0 : job->filters ? TEXEL_FLOAT_ONE : 1;
}

static inline uint32_t texture_blend(const struct texture_job *job, unsigned source,
                                     uint32_t reference, const uint32_t *addresses,
                                     const uint32_t *weights, uint32_t count, bool blended)
{
    if (source > SWIZZLE_ALPHA)
        return texture_constant(job, source);

    if (job->kind <= TEXEL_NORMAL && !job->compares) {
        int32_t total = TEXEL_HALF_UNIT;
        for (uint32_t i = 0; i < count; i++)
            total +=
                (int32_t)((int64_t)(int32_t)texture_read(job, addresses[i], source) * weights[i] >>
                          TEXEL_PRODUCT_SHIFT);
        return texel_normal_to_float(total >> TEXEL_GUARD_BITS);
    }

    struct texel_sum sum = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        uint32_t value = texture_read(job, addresses[i], source);
        if (!job->compares)
            texel_sum_add(&sum, texel_unpack(job->kind, value), weights[i]);
        else if (texel_compare(job->kind, sampler_descriptor_get_compare(job->sampler), reference,
                               value))
            texel_sum_add(&sum, texel_unpack(TEXEL_WORD_FLOAT, TEXEL_FLOAT_ONE), weights[i]);
    }
    return texel_sum_result(sum, blended);
}

/* What texture_blend gives for the commonest formats, for all channels at once. False if a texel
 * is at the very end of memory. */
static inline bool texture_blend_bytes(const struct texture_job *job,
                                       const struct texture_taps *taps, uint32_t results[4])
{
    texture_four totals = (texture_four){ 0 } + TEXEL_HALF_UNIT, texel;
    for (uint32_t i = 0; i < taps->count; i++) {
        uint32_t address = taps->addresses[i], word;
        if (address <= job->memory_bytes - sizeof word) {
            memcpy(&word, job->memory + address, sizeof word);
            texel = (((texture_four){ 0 } + word) >> job->shifts & 0xff) * (TEXEL_ONE / 0xff);
        } else if (address == TEXTURE_BORDER) {
            texel = job->swizzled_border;
        } else {
            return false;
        }
        totals += texel * taps->weights[i] >> TEXEL_PRODUCT_SHIFT;
    }
    totals = (totals >> TEXEL_GUARD_BITS & job->from_texels) | job->constants;
    for (unsigned i = 0; i < 4; i++)
        results[i] = texel_normal_to_float((int32_t)totals[i]);
    return true;
}

/* Sets results[i] for each channel i that the instruction asks for. */
static inline void texture_run(const struct texture_job *job, struct texture_operands operands,
                               uint32_t results[4])
{
    static const uint32_t gather_order[] = { 2, 3, 1, 0 }, whole = 1 << TEXEL_WEIGHT_BITS;
    struct texture_taps taps;
    memset(results, 0, 4 * sizeof *results);
    if (job->kind == TEXEL_NONE)
        return;
    texture_find_taps(job, operands, &taps);
    if (job->kind == TEXEL_BYTES && !job->gathers && texture_blend_bytes(job, &taps, results))
        return;
    for (unsigned channels = job->control.channels; channels; channels &= channels - 1) {
        unsigned i = __builtin_ctz(channels);
        results[i] = job->gathers
                         ? texture_blend(job, job->sources[i], operands.reference,
                                         &taps.addresses[gather_order[i]], &whole, 1, false)
                         : texture_blend(job, job->sources[i], operands.reference, taps.addresses,
                                         taps.weights, taps.count, taps.blended);
    }
}

#endif
