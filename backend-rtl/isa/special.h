/* special.h: the approximate functions, on raw bits, exactly as the special unit computes them.
 * Denormals and NaNs follow ir/arith.h. docs/arithmetic.md gives their errors.
 *
 * Each reduces its argument to a 23-bit fraction, evaluates one quadratic of the table from
 * special_table.py, and packs the value with a power of two. Special cases are picked afterwards,
 * with no branch, so that loops over lanes vectorize. */
#ifndef HEDDLE_ISA_SPECIAL_H
#define HEDDLE_ISA_SPECIAL_H

#include "backend-rtl/isa/special_table.h"
#include "ir/arith.h"

#define SPECIAL_FRACTION 0x7fffffU

/* a * b >> shift, for a product of more than 32 bits, with none that has more. */
static inline int32_t special_scale(int32_t a, int32_t b, int shift)
{
    return a * (b >> shift) + (a * (b & ((1 << shift) - 1)) >> shift);
}

/* The curve whose 2^row_bits rows start at first_row, in units of 2^-25. */
static inline uint32_t special_interpolate(unsigned first_row, unsigned row_bits, uint32_t fraction)
{
    int row = (int)(first_row + ((fraction & SPECIAL_FRACTION) >> (23 - row_bits)));
    uint32_t low = special_low_words[row], high = special_high_words[row];
    int32_t x = (int32_t)(fraction & 0x3ffff), slope = (int32_t)(low >> 16 | (high & 3) << 16);
    int32_t bend = (int32_t)(low << 16) >> 16, square = special_scale(x, x, 12) >> 7;
    uint32_t value = (high >> 2) + special_scale(slope, x, 12) + special_scale(bend, square, 13);
    return (value & 0x3fffffff) >> 4;
}

/* The float nearest to word * 2^(scale - 24), for a signed word. Ties go up. */
static inline uint32_t special_pack(uint32_t word, int scale)
{
    uint32_t negative = arith_sar(word, 31), magnitude = word ^ negative;
    /* Leading zeros, from a conversion that cannot round up: few hosts count them in vectors. */
    uint32_t zeros = 158 - (arith_i2f(magnitude & ~(magnitude >> 1)) >> 23);
    uint32_t mantissa = (((arith_shl(word, zeros) ^ negative) >> 7) + 1) >> 1;
    uint32_t below = 133 + scale - zeros, exponent = below + (mantissa >> 23);
    uint32_t bits =
        arith_sel(arith_ilt(exponent, 255), below * ARITH_MIN_NORMAL + mantissa, ARITH_INFINITY);
    return arith_sel(arith_ine(magnitude, 0) & arith_ilt(0, exponent),
                     (negative & ARITH_SIGN) | bits, 0);
}

static inline int special_exponent(uint32_t a)
{
    return (int)(a >> 23 & 0xff) - 127;
}

static inline bool special_is_zero(uint32_t a)
{
    return !(a & ARITH_INFINITY);
}

/* The low 32 bits of |a| * 2^(24 + shift), truncated. */
static inline uint32_t special_to_fixed(uint32_t a, int shift)
{
    uint32_t mantissa = (a & SPECIAL_FRACTION) | ARITH_MIN_NORMAL;
    uint32_t up = special_exponent(a) + shift + 1;
    return arith_sel(up < 32, arith_shl(mantissa, up), 0) |
           arith_sel(~up < 31, arith_shr(mantissa, -up), 0);
}

/* For a function that takes no negative number. */
static inline uint32_t special_or_limit(uint32_t a, uint32_t value, uint32_t of_zero,
                                        uint32_t of_infinity)
{
    value = arith_sel(a < ARITH_INFINITY, value,
                      arith_sel(a == ARITH_INFINITY, of_infinity, ARITH_NAN));
    return arith_sel(special_is_zero(a), of_zero, value);
}

static inline uint32_t special_rcp(uint32_t a)
{
    uint32_t value =
        special_pack(special_interpolate(SPECIAL_ROW_RCP, 7, ~a), ~special_exponent(a));
    value = (a & ARITH_SIGN) | arith_sel(special_is_zero(a), ARITH_INFINITY, value);
    return arith_sel(arith_is_nan(a), ARITH_NAN, value);
}

static inline uint32_t special_rsq(uint32_t a)
{
    int exponent = special_exponent(a);
    unsigned first_row = arith_sel(exponent & 1, SPECIAL_ROW_RSQ_ODD, SPECIAL_ROW_RSQ);
    uint32_t value = special_pack(special_interpolate(first_row, 6, ~a), ~(exponent >> 1));
    return special_or_limit(a, value, (a & ARITH_SIGN) | ARITH_INFINITY, 0);
}

static inline uint32_t special_sqrt(uint32_t a)
{
    int exponent = special_exponent(a);
    unsigned first_row = arith_sel(exponent & 1, SPECIAL_ROW_SQRT_ODD, SPECIAL_ROW_SQRT);
    uint32_t value = special_pack(special_interpolate(first_row, 6, a), exponent >> 1);
    return special_or_limit(a, value, a & ARITH_SIGN, ARITH_INFINITY);
}

static inline uint32_t special_exp2(uint32_t a)
{
    uint32_t fixed = arith_negate_if_negative((special_to_fixed(a, 0) + 1) >> 1, a);
    uint32_t value =
        special_pack(special_interpolate(SPECIAL_ROW_EXP2, 5, fixed), (int32_t)fixed >> 23);
    value = arith_sel(special_exponent(a) < 7, value, ARITH_INFINITY & ~arith_sar(a, 31));
    return arith_sel(arith_is_nan(a), ARITH_NAN, value);
}

static inline uint32_t special_log2(uint32_t a)
{
    uint32_t whole = (uint32_t)special_exponent(a) << 24;
    uint32_t value = special_pack(whole | special_interpolate(SPECIAL_ROW_LOG2, 6, a), 0);
    return special_or_limit(a, value, ARITH_SIGN | ARITH_INFINITY, ARITH_INFINITY);
}

/* The sine of |a| turns plus some quarters, negated if `sign` is set. */
static inline uint32_t special_wave(uint32_t a, uint32_t quarters, uint32_t sign)
{
    uint32_t angle = (special_to_fixed(a, 2) >> 1) + (quarters << 23);
    uint32_t word = special_interpolate(SPECIAL_ROW_SIN, 5, angle ^ -(angle >> 23 & 1));
    uint32_t value = arith_sel(word, special_pack(word, 0) | (sign ^ (angle >> 24 << 31)), sign);
    return arith_sel(arith_fabs(a) < ARITH_INFINITY, value, ARITH_NAN);
}

/* sin and cos take their angle in turns. */
static inline uint32_t special_sin(uint32_t a)
{
    return special_wave(a, 0, a & ARITH_SIGN);
}

static inline uint32_t special_cos(uint32_t a)
{
    return special_wave(a, 1, 0);
}

#endif
