/* flat_texture.h: the commonest sampling, for all lanes at once: two-dimensional images, with no
 * offsets or comparison. It gives the bits of texture_run, which takes a lane at a time. A tap that
 * texture_run leaves out has no weight here. */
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

/* A float's exponent counts even if its weight is 0, so a tap also says which lanes have it. */
struct flat_tap {
    struct lanes addresses, weights, masks;
};

/* A texel_sum for each result and lane. Normalized formats need only the totals. */
struct flat_sums {
    struct lanes totals[4], exponents[4], infinities[4], tap_counts;
};

static inline bool is_flat_job(const struct texture_job *job)
{
    return job->kind != TEXEL_NONE && !job->gathers && job->control.shape == ISA_SHAPE_FLAT &&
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

/* Where each lane may read, even one that needs no texel. False if that is at the very end of
 * memory. */
static inline bool flat_find_places(const struct texture_job *job, const struct flat_tap *tap,
                                    struct lanes *places)
{
    uint32_t highest = 0;
    FOR_EACH_LANE (lane) {
        uint32_t address = tap->addresses.words[lane];
        places->words[lane] = address & mask_if(address != TEXTURE_BORDER) & tap->masks.words[lane];
        highest = arith_umax(highest, places->words[lane]);
    }
    return highest <= job->memory_bytes - DEVICE_RECORD_BYTES;
}

static inline void flat_read(const uint8_t *memory, const struct lanes *places, struct lanes *words)
{
    FOR_EACH_LANE (lane)
        memcpy(&words->words[lane], memory + places->words[lane], sizeof(uint32_t));
}

static inline void flat_add_bytes(const struct texture_job *job, const struct flat_tap *tap,
                                  const struct lanes *places, struct lanes totals[4])
{
    struct lanes words;
    flat_read(job->memory, places, &words);
    for (unsigned i = 0; i < 4; i++) {
        uint32_t shift = job->shifts[i], border = job->swizzled_border[i];
        FOR_EACH_LANE (lane) {
            uint32_t value = (words.words[lane] >> shift & 0xff) * (TEXEL_ONE / 0xff);
            value = arith_sel(tap->addresses.words[lane] == TEXTURE_BORDER, border, value);
            totals[i].words[lane] += value * tap->weights.words[lane] >> TEXEL_PRODUCT_SHIFT;
        }
    }
}

static inline struct texel_sum flat_sum(const struct flat_sums *sums, unsigned result,
                                        uint32_t lane)
{
    return (struct texel_sum){ (int32_t)sums->totals[result].words[lane],
                               sums->exponents[result].words[lane],
                               sums->infinities[result].words[lane] };
}

/* A lane that lacks the tap adds a term of all zeros, which changes nothing. */
static inline void flat_add_terms(enum texel_kind kind, const struct flat_tap *tap,
                                  const struct lanes *values, unsigned result,
                                  struct flat_sums *sums)
{
    struct lanes mantissas, exponents, signs;
    FOR_EACH_LANE (lane) {
        struct texel_float term = texel_unpack(kind, values->words[lane]);
        mantissas.words[lane] = term.mantissa;
        exponents.words[lane] = term.exponent & tap->masks.words[lane];
        signs.words[lane] = term.negative & tap->masks.words[lane];
    }
    FOR_EACH_LANE (lane) {
        struct texel_sum sum = flat_sum(sums, result, lane);
        struct texel_float term = { mantissas.words[lane], exponents.words[lane],
                                    signs.words[lane] };
        texel_sum_add(&sum, term, tap->weights.words[lane]);
        sums->totals[result].words[lane] = sum.total;
        sums->exponents[result].words[lane] = sum.exponent;
        sums->infinities[result].words[lane] = sum.infinities;
    }
}

static inline void flat_add_channels(const struct texture_job *job, const struct flat_tap *tap,
                                     const struct lanes *places, struct flat_sums *sums)
{
    for (unsigned i = 0; i < 4; i++) {
        if (!(job->control.channels >> i & 1) || !job->from_texels[i])
            continue;
        struct lanes values;
        uint32_t border = job->swizzled_border[i];
        flat_read(job->memory + texel_word_offset(job->format, job->sources[i]), places, &values);
        FOR_EACH_LANE (lane)
            values.words[lane] = texel_decode(job->format, values.words[lane], job->sources[i]);
        FOR_EACH_LANE (lane)
            values.words[lane] =
                arith_sel(tap->addresses.words[lane] == TEXTURE_BORDER, border, values.words[lane]);
        if (job->kind != TEXEL_NORMAL) {
            flat_add_terms(job->kind, tap, &values, i, sums);
            continue;
        }
        FOR_EACH_LANE (lane)
            sums->totals[i].words[lane] +=
                (int64_t)(int32_t)values.words[lane] * tap->weights.words[lane] >>
                TEXEL_PRODUCT_SHIFT;
    }
    FOR_EACH_LANE (lane)
        sums->tap_counts.words[lane] += tap->masks.words[lane] & 1;
}

/* As texture_add_level, but it adds the taps up at once. */
static inline bool flat_add_level(const struct texture_job *job, const struct flat_points *points,
                                  uint32_t second, const struct lanes *level_weights,
                                  struct flat_sums *sums)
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

    for (uint32_t corner = 0; corner < 4; corner++) {
        struct flat_tap tap;
        struct lanes places;
        uint32_t right = corner % 2, lower = corner / 2, any_lane = 0;
        FOR_EACH_LANE (lane) {
            uint32_t level = level_weights->words[lane] * TEXTURE_UNIT;
            uint32_t row = level * y.fractions.words[lane] >> TEXTURE_FRACTION_BITS;
            row = arith_sel(lower, row, level - row);
            uint32_t weight = row * x.fractions.words[lane] >> TEXTURE_FRACTION_BITS;
            tap.weights.words[lane] = arith_sel(right, weight, row - weight);
            any_lane |= tap.masks.words[lane] =
                mask_if(row) & mask_if(x.fractions.words[lane] | (right ^ 1));
            uint32_t address = starts.words[lane] + y.texels[lower].words[lane] * row_bytes +
                               x.texels[right].words[lane] * texel_bytes;
            tap.addresses.words[lane] = (address & INT32_MAX) | points->border_masks.words[lane] |
                                        x.border_masks[right].words[lane] |
                                        y.border_masks[lower].words[lane];
        }
        if (!any_lane)
            continue;
        if (!flat_find_places(job, &tap, &places))
            return false;
        if (job->kind == TEXEL_BYTES)
            flat_add_bytes(job, &tap, &places, sums->totals);
        else
            flat_add_channels(job, &tap, &places, sums);
    }
    return true;
}

static inline void flat_finish(const struct texture_job *job, const struct flat_sums *sums,
                               unsigned i, struct lanes *result)
{
    if (!job->from_texels[i]) {
        uint32_t constant = texture_constant(job, job->sources[i]);
        FOR_EACH_LANE (lane)
            result->words[lane] = constant;
    } else if (job->kind <= TEXEL_NORMAL) {
        FOR_EACH_LANE (lane)
            result->words[lane] = texel_normal_to_float(
                (int32_t)arith_sar(sums->totals[i].words[lane], TEXEL_GUARD_BITS));
    } else {
        FOR_EACH_LANE (lane)
            result->words[lane] =
                texel_sum_result(flat_sum(sums, i, lane), sums->tap_counts.words[lane] > 1);
    }
}

/* Fills in `results` for the wanted lanes, and spoils the rest. False if it cannot. */
static inline bool flat_run(const struct texture_job *job, const uint32_t *const uv[2],
                            const uint32_t *lods, uint32_t wanted, struct lanes results[4])
{
    struct flat_points points;
    struct flat_sums sums;
    flat_find_points(job, uv, lods, &points);
    if (job->kind != TEXEL_BYTES)
        sums = (struct flat_sums){ 0 };
    for (unsigned i = 0; i < 4 && job->kind <= TEXEL_NORMAL; i++) {
        FOR_EACH_LANE (lane)
            sums.totals[i].words[lane] = TEXEL_HALF_UNIT;
    }
    for (uint32_t second = 0; second < 2; second++) {
        struct lanes weights;
        uint32_t any_weight = 0;
        FOR_EACH_LANE (lane) {
            uint32_t fraction = points.lambdas.words[lane] % TEXTURE_UNIT;
            any_weight |= weights.words[lane] =
                arith_sel(second, fraction, TEXTURE_UNIT - fraction) & lane_mask(wanted, lane);
        }
        if (any_weight && !flat_add_level(job, &points, second, &weights, &sums))
            return false;
    }
    for (unsigned i = 0; i < 4; i++)
        flat_finish(job, &sums, i, &results[i]);
    return true;
}

#endif
