/* flat_texture.h: the commonest sampling, for all lanes at once: two-dimensional images of
 * normalized formats, with no offsets. It gives the bits of texture_run, which takes a lane at a
 * time. A tap that texture_run leaves out has no weight here. */
#ifndef HEDDLE_SIM_EMU_FLAT_TEXTURE_H
#define HEDDLE_SIM_EMU_FLAT_TEXTURE_H

#include "backend-rtl/isa/texture.h"
#include "sim/emu/lanes.h"

/* A `mask` is all ones or zero. */
struct flat_points {
    struct lanes coordinates[2], lambdas, linear_masks, border_masks;
};

struct flat_axis {
    struct lanes texels[2], border_masks[2], fractions;
};

static inline bool is_flat_job(const struct texture_job *job)
{
    return (job->kind == TEXEL_BYTES || job->kind == TEXEL_NORMAL) && !job->gathers &&
           job->control.shape == ISA_SHAPE_FLAT &&
           (job->control.roles & ~ISA_ROLE_LOD) == ISA_ROLE_V;
}

static inline uint32_t mask_if(bool condition)
{
    return -(uint32_t)condition;
}

static inline void flat_find_points(const struct texture_job *job, const uint32_t *const uv[2],
                                    const uint32_t *lods, struct flat_points *points)
{
    for (int axis = 0; axis < 2; axis++) {
        FOR_EACH_LANE (lane)
            points->coordinates[axis].words[lane] =
                texture_coordinate(job, uv[axis][lane], job->in_texels);
    }
    if (job->fetches) {
        FOR_EACH_LANE (lane) {
            points->lambdas.words[lane] = texture_fetched_level(lods[lane]);
            points->linear_masks.words[lane] = 0;
            points->border_masks.words[lane] =
                mask_if(lods[lane] >= image_descriptor_get_levels(job->image));
        }
        return;
    }
    FOR_EACH_LANE (lane)
        points->lambdas.words[lane] = texture_lambda(job, lods[lane]);
    FOR_EACH_LANE (lane) {
        uint32_t lambda = points->lambdas.words[lane];
        points->lambdas.words[lane] = texture_sampled_level(job, lambda);
        points->linear_masks.words[lane] = mask_if(texture_is_linear(job, lambda));
        points->border_masks.words[lane] = 0;
    }
}

/* As texture_place_flat. */
static inline void flat_place(const struct texture_job *job, const struct flat_points *points,
                              unsigned axis, const struct lanes *sizes, struct flat_axis *place)
{
    enum { FINE_BITS = TEXTURE_FRACTION_BITS + 1, DROPPED = TEXTURE_COORDINATE_BITS - FINE_BITS };
    unsigned wrap = job->wraps[axis];
    uint32_t repeats = mask_if(wrap == WRAP_REPEAT), mirrors = mask_if(wrap == WRAP_MIRROR);
    uint32_t reflects = mask_if(wrap == WRAP_MIRROR_CLAMP), borders = mask_if(wrap == WRAP_BORDER);
    uint32_t periodic = repeats | mirrors, in_texels = mask_if(job->in_texels);

    FOR_EACH_LANE (lane) {
        uint32_t whole = points->coordinates[axis].words[lane], size = sizes->words[lane];
        uint32_t linear = points->linear_masks.words[lane], last = size - 1;
        uint32_t coordinate = whole & ~(periodic << TEXTURE_COORDINATE_BITS);
        uint32_t scale = (size & ~in_texels) | (1U << TEXTURE_SIZE_BITS & in_texels);
        uint32_t fine = arith_sar(coordinate, DROPPED) * scale +
                        (coordinate % (1U << DROPPED) * scale >> DROPPED) +
                        (linear & TEXTURE_LINEAR_NUDGE) + (whole >> 31);
        uint32_t texel = arith_sar(fine, FINE_BITS);

        uint32_t under = arith_sar(texel, 31), over = arith_sar(last - texel, 31);
        uint32_t odd = -(whole >> TEXTURE_COORDINATE_BITS & 1) ^ (under | over);
        texel += periodic & ((under & size) - (over & size));
        uint32_t backwards = (mirrors & odd) | (reflects & under);
        texel = (texel ^ backwards) + (backwards & mirrors & size);
        uint32_t next = (texel + (backwards | 1)) & ~(repeats & mask_if(texel == last));

        uint32_t first = arith_imax(arith_imin(texel, last), 0);
        uint32_t second = arith_imax(arith_imin(next, last), 0);
        place->texels[0].words[lane] = first;
        place->texels[1].words[lane] = second;
        place->border_masks[0].words[lane] = borders & mask_if(texel != first);
        place->border_masks[1].words[lane] = borders & mask_if(next != second);
        place->fractions.words[lane] =
            fine >> 1 & (TEXTURE_UNIT - 1) & linear & (borders | mask_if(first != second));
    }
}

/* False if a texel is at the very end of memory. */
static inline bool flat_add_bytes(const struct texture_job *job, const struct lanes *addresses,
                                  const struct lanes *weights, struct lanes totals[4])
{
    struct lanes places, words;
    uint32_t highest = 0;
    FOR_EACH_LANE (lane) {
        uint32_t address = addresses->words[lane];
        places.words[lane] =
            address & mask_if(address != TEXTURE_BORDER) & mask_if(weights->words[lane]);
        highest = arith_umax(highest, places.words[lane]);
    }
    if (highest > job->memory_bytes - sizeof(uint32_t))
        return false;
    FOR_EACH_LANE (lane)
        memcpy(&words.words[lane], job->memory + places.words[lane], sizeof(uint32_t));

    for (unsigned i = 0; i < 4; i++) {
        uint32_t shift = job->shifts[i], border = job->swizzled_border[i];
        FOR_EACH_LANE (lane) {
            uint32_t value = (words.words[lane] >> shift & 0xff) * (TEXEL_ONE / 0xff);
            value = arith_sel(addresses->words[lane] == TEXTURE_BORDER, border, value);
            totals[i].words[lane] += value * weights->words[lane] >> TEXEL_PRODUCT_SHIFT;
        }
    }
    return true;
}

static inline void flat_add_channels(const struct texture_job *job, const struct lanes *addresses,
                                     const struct lanes *weights, struct lanes totals[4])
{
    for (unsigned i = 0; i < 4; i++) {
        if (!(job->control.channels >> i & 1) || !job->from_texels[i])
            continue;
        FOR_EACH_LANE (lane) {
            int32_t value = (int32_t)texture_read(job, addresses->words[lane], job->sources[i]);
            totals[i].words[lane] += (int64_t)value * weights->words[lane] >> TEXEL_PRODUCT_SHIFT;
        }
    }
}

/* As texture_add_level, but it adds the taps up at once. */
static inline bool flat_add_level(const struct texture_job *job, const struct flat_points *points,
                                  uint32_t second, const struct lanes *level_weights,
                                  struct lanes totals[4])
{
    uint32_t full_height = image_descriptor_get_height(job->image);
    uint32_t row_bytes = image_descriptor_get_row_lines(job->image) * DEVICE_BUFFER_ALIGNMENT;
    uint32_t texel_bytes = format_info[job->format].bytes;
    struct lanes sizes[2], starts;
    struct flat_axis x, y;
    FOR_EACH_LANE (lane) {
        uint32_t level = points->lambdas.words[lane] / TEXTURE_UNIT + second;
        sizes[0].words[lane] = texture_minify(image_descriptor_get_width(job->image), level);
        sizes[1].words[lane] = texture_minify(full_height, level);
        starts.words[lane] =
            image_descriptor_get_address_lines(job->image) * DEVICE_BUFFER_ALIGNMENT +
            (2 * (full_height - sizes[1].words[lane]) + level) * row_bytes;
    }
    flat_place(job, points, 0, &sizes[0], &x);
    flat_place(job, points, 1, &sizes[1], &y);

    for (uint32_t tap = 0; tap < 4; tap++) {
        struct lanes addresses, weights;
        uint32_t right = tap % 2, lower = tap / 2, any_weight = 0;
        FOR_EACH_LANE (lane) {
            uint32_t level = level_weights->words[lane] * TEXTURE_UNIT;
            uint32_t row = level * y.fractions.words[lane] >> TEXTURE_FRACTION_BITS;
            row = arith_sel(lower, row, level - row);
            uint32_t weight = row * x.fractions.words[lane] >> TEXTURE_FRACTION_BITS;
            any_weight |= weights.words[lane] = arith_sel(right, weight, row - weight);
            uint32_t address = starts.words[lane] + y.texels[lower].words[lane] * row_bytes +
                               x.texels[right].words[lane] * texel_bytes;
            addresses.words[lane] = (address & INT32_MAX) | points->border_masks.words[lane] |
                                    x.border_masks[right].words[lane] |
                                    y.border_masks[lower].words[lane];
        }
        if (any_weight && job->kind != TEXEL_BYTES)
            flat_add_channels(job, &addresses, &weights, totals);
        else if (any_weight && !flat_add_bytes(job, &addresses, &weights, totals))
            return false;
    }
    return true;
}

/* Fills in `results` for the wanted lanes, and spoils the rest. False if it cannot. */
static inline bool flat_run(const struct texture_job *job, const uint32_t *const uv[2],
                            const uint32_t *lods, uint32_t wanted, struct lanes results[4])
{
    struct flat_points points;
    flat_find_points(job, uv, lods, &points);
    for (unsigned i = 0; i < 4; i++) {
        FOR_EACH_LANE (lane)
            results[i].words[lane] = TEXEL_HALF_UNIT;
    }
    for (uint32_t second = 0; second < 2; second++) {
        struct lanes weights;
        uint32_t any_weight = 0;
        FOR_EACH_LANE (lane) {
            uint32_t fraction = points.lambdas.words[lane] % TEXTURE_UNIT;
            any_weight |= weights.words[lane] =
                arith_sel(second, fraction, TEXTURE_UNIT - fraction) & lane_mask(wanted, lane);
        }
        if (any_weight && !flat_add_level(job, &points, second, &weights, results))
            return false;
    }
    for (unsigned i = 0; i < 4; i++) {
        uint32_t from_texels = job->from_texels[i], constant = job->constants[i];
        FOR_EACH_LANE (lane)
            results[i].words[lane] = texel_normal_to_float(
                (int32_t)((arith_sar(results[i].words[lane], TEXEL_GUARD_BITS) & from_texels) |
                          constant));
    }
    return true;
}

#endif
