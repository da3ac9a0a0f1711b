// Rounding to whole numbers, and the conversions that are too long to stand inline.

const uint TO_ZERO = 0u, DOWNWARD = 1u, UPWARD = 2u, TO_EVEN = 3u;

uvec2 sum_of(uvec2 a, uvec2 b)
{
    uvec2 sum = a + b;
    BRANCH(sum.x < b.x) sum.y++;
    return sum;
}

uvec2 round_to_whole(uvec2 x, uint way)
{
    int power = exponent_of(x) - BIAS;
    bool outward = way == (is_negative(x) ? DOWNWARD : UPWARD);
    if (uint(power) < 52u) {
        uvec2 fraction = uvec2(~0u >> max(power - 20, 0), FRACTION >> min(power, 20));
        if (way == TO_EVEN) {
            x = sum_of(x, fraction ^ shift_right(fraction, 1));
            BRANCH((x.x & fraction.x | x.y & fraction.y) == 0u) x &= ~shift_left(fraction, 1);
        } else if (way != TO_ZERO) {
            BRANCH(outward) x = sum_of(x, fraction);
        }
        return x & ~fraction;
    }
    if (power > 0)
        return canonical(x);
    uint threshold = way == TO_EVEN ? ONE.y - UNIT : outward ? 0u : INFINITE;
    return uvec2(0u, x.y & SIGN | (class_of(x) > threshold ? ONE.y : 0u));
}

// The significand of a normal number, with the unit at bit 63.
uvec2 bits_of(uvec2 x)
{
    return shift_left(x, 11) | uvec2(0u, SIGN);
}

// As for every float, a result that is below 2^-126 once it is rounded to 24 bits becomes zero.
uint to_float(uvec2 x)
{
    uvec2 bits = bits_of(x);
    int exponent = clamp(exponent_of(x) - BIAS, -128, 128);
    uint rounded = floatBitsToUint(float(bits.y | min(bits.x, 1u))) + (uint(exponent - 31) << 23);
    uint result = x.y & SIGN | rounded;
    BRANCH(rounded - 0x800000u >= 0x7f000000u) {
        result = x.y & SIGN | (exponent > 0 ? 0x7f800000u : 0u);
        result = is_nan(x) ? 0x7fc00000u : result;
    }
    return result;
}

// Truncates and saturates to 32 or 64 bits. A NaN gives 0.
uvec2 to_integer(uvec2 x, int width, bool is_signed)
{
    int power = (is_signed ? exponent_of(x) : int(x.y) >> 20) - BIAS;
    uvec2 bits = bits_of(x), result;
    if (width == 32 || power < 32)
        result = uvec2(power < 0 ? 0u : bits.y >> ~power, 0u);
    else
        result = uvec2(bits.y * (2u << power) + (bits.x >> ~power), bits.y >> ~power);
    BRANCH(is_signed && is_negative(x)) result = negated(result);
    BRANCH(power >= width - int(is_signed)) {
        uvec2 most = uvec2(~0u);
        if (is_signed)
            most = width == 32 ? uvec2(~SIGN, 0u) : uvec2(~0u, ~SIGN);
        result = is_nan(x) ? uvec2(0u) : is_negative(x) ? ~most : most;
    }
    return result;
}

uvec2 from_integer(uvec2 x, bool is_signed)
{
    uint sign = is_signed ? x.y & SIGN : 0u;
    BRANCH(sign != 0u) x = negated(x);
    if ((x.x | x.y) == 0u)
        return x;
    int exponent = BIAS + 63;
    x = normalized(x, exponent);
    return pack_normal(head_of(sign, exponent), x, 0u);
}
