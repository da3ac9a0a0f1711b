/* texel.h: decoding, blending and comparing texels, exactly as the texture unit does it.
 * A weight has 16 bits of fraction, and the weights of one result add up to exactly one. */
#ifndef HEDDLE_ISA_TEXEL_H
#define HEDDLE_ISA_TEXEL_H

#include <string.h>

#include "backend-rtl/device/formats.h"
#include "backend-rtl/isa/texture_table.h"
#include "ir/arith.h"

enum {
    TEXEL_WEIGHT_BITS = 16,
    /* Sums keep so many more bits that 16 truncated products still round to a constant colour. */
    TEXEL_GUARD_BITS = 5,
    TEXEL_HALF_UNIT = 1 << (TEXEL_GUARD_BITS - 1),
    TEXEL_PRODUCT_SHIFT = TEXEL_WEIGHT_BITS - TEXEL_GUARD_BITS,
    TEXEL_HIDDEN_BIT = 1 << 23,
    TEXEL_FLOAT_ONE = 0x3f800000,
};

/* Of the word that holds a channel, in bytes. */
static inline uint32_t texel_word_offset(enum format format, unsigned channel)
{
    return format_info[format].channels[channel].shift / 32 * sizeof(uint32_t);
}

/* A channel that the format has, in the form that its enum texel_kind tells. */
static inline uint32_t texel_decode(enum format format, uint32_t word, unsigned channel)
{
    struct format_channel place = format_info[format].channels[channel];
    struct texel_field field = texel_formats[format].fields[channel];
    uint32_t bits = word >> place.shift % 32 << (32 - place.width);
    if (place.width == 24)
        return (bits >> 8) + (bits >> 31); /* so that 1.0 is 2^24 */
    if (place.width == 32)
        return word;
    if (field.is_srgb)
        return texel_srgb[bits >> 24];
    if (place.numeric == NUMERIC_SHARED_EXPONENT)
        bits = word >> 27 << 27 | bits >> 5;
    int64_t top = field.is_signed ? (int64_t)((int32_t)bits >> 16) : (int64_t)(bits >> 16);
    return arith_imax(arith_imin(top * field.scale >> TEXEL_SCALE_BITS, TEXEL_ONE), ~TEXEL_ONE);
}

static inline uint32_t texel_channel(enum format format, const uint8_t *texel, unsigned channel)
{
    uint32_t word;
    memcpy(&word, texel + texel_word_offset(format, channel), sizeof word);
    return texel_decode(format, word, channel);
}

static inline uint32_t texel_one(enum texel_kind kind)
{
    switch (kind) {
    case TEXEL_INTEGER:
    case TEXEL_WORD_INTEGER: return 1;
    case TEXEL_HALF: return 0x3c00;
    case TEXEL_SHARED_EXPONENT: return 0x4200;
    case TEXEL_WORD_FLOAT: return TEXEL_FLOAT_ONE;
    case TEXEL_DEPTH24: return 1 << 24;
    default: return TEXEL_ONE;
    }
}

/* The float nearest to value / 65535, whose binary digits are the value's, over and over. A
 * negative value counts from -1, which makes up for the truncations that gave it. */
static inline uint32_t texel_normal_to_float(int32_t value)
{
    uint32_t magnitude = value < 0 ? ~value : value;
    return arith_as_bits((float)magnitude / TEXEL_ONE) | ((uint32_t)value & 1U << 31);
}

/* mantissa * 2^(exponent - 150), which need not be normalized. */
struct texel_float {
    uint32_t mantissa, exponent, negative;
};

/* A 32-bit word always gets a hidden bit, so one with all the weight comes through unchanged. */
static inline struct texel_float texel_unpack(enum texel_kind kind, uint32_t value)
{
    if (kind == TEXEL_DEPTH24)
        return (struct texel_float){ value >> (value >> 24), 126 + (value >> 24) };
    if (kind != TEXEL_HALF && kind != TEXEL_SHARED_EXPONENT)
        return (struct texel_float){ (value & 0x7fffff) | TEXEL_HIDDEN_BIT, value >> 23 & 0xff,
                                     value >> 31 };
    uint32_t exponent = value >> 10 & 31, hidden = kind == TEXEL_HALF && exponent;
    return (struct texel_float){ (value & 0x3ff) << 13 | hidden << 23,
                                 hidden && exponent == 31
                                     ? 255
                                     : 112 + (exponent | (kind == TEXEL_HALF && !exponent)),
                                 value >> 15 != 0 };
}

/* A weighted sum, in fixed point below the largest exponent so far. It starts as zeros. */
struct texel_sum {
    int32_t total;
    uint32_t exponent;
    uint32_t infinities; /* bit 0 for positive, bit 1 for negative, and both for a NaN */
};

static inline void texel_sum_add(struct texel_sum *sum, struct texel_float term, uint32_t weight)
{
    uint32_t exponent = arith_umax(sum->exponent, term.exponent);
    int32_t product = (int32_t)((uint64_t)term.mantissa * weight >> TEXEL_PRODUCT_SHIFT);
    product >>= arith_umin(exponent - term.exponent, 31);
    sum->total >>= arith_umin(exponent - sum->exponent, 31);
    sum->total += product ^ -(int32_t)term.negative;
    sum->exponent = exponent;
    uint32_t kinds = arith_sel(term.mantissa == TEXEL_HIDDEN_BIT, 1 + term.negative, 3);
    sum->infinities |= arith_sel(term.exponent == 255, kinds, 0);
}

/* Unless the sum is `blended`, it has one term, and a NaN keeps its bits. */
static inline uint32_t texel_sum_result(struct texel_sum sum, bool blended)
{
    uint32_t sign = (uint32_t)sum.total & 1U << 31;
    uint32_t magnitude =
        ((sign ? ~sum.total : sum.total) + TEXEL_HALF_UNIT) >> TEXEL_GUARD_BITS & 0xffffff;
    /* The conversion is exact. It normalizes, as vectors have no count of leading zeros. */
    uint32_t normal = arith_as_bits((float)(int32_t)magnitude), zeros = 150 - (normal >> 23);
    uint32_t finite = arith_sel((magnitude != 0) & (zeros <= sum.exponent),
                                (sum.exponent - zeros) << 23 | (normal & 0x7fffff), 0);
    uint32_t special = ARITH_INFINITY | (sum.infinities == 3) << 22;
    return sign | arith_sel(blended & (sum.infinities != 0), special, finite);
}

/* `passes` is a VkCompareOp. Against a unorm depth, the reference is clamped and truncated. */
static inline bool texel_compare(enum texel_kind kind, unsigned passes, uint32_t reference,
                                 uint32_t depth)
{
    if (kind != TEXEL_WORD_FLOAT) {
        struct texel_float exact = texel_unpack(TEXEL_WORD_FLOAT, reference);
        reference = exact.negative ? 0
                    : exact.exponent > 126
                        ? texel_one(kind)
                        : exact.mantissa >> arith_umin(126 - exact.exponent, 31) >>
                              (kind == TEXEL_DEPTH24 ? 0 : 8);
    }
    int32_t left = reference >> 31 ? -(int32_t)arith_fabs(reference) : (int32_t)reference;
    int32_t right = depth >> 31 ? -(int32_t)arith_fabs(depth) : (int32_t)depth;
    return passes >> ((left >= right) + (left > right)) & 1;
}

#endif
