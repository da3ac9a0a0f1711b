// Addition, and the comparisons that give a double.

// Of two numbers of which one is not finite, or the first is zero.
uvec2 add_special(uvec2 a, uvec2 b)
{
    uint class_a = class_of(a), class_b = class_of(b);
    if (max(class_a, class_b) > INFINITE || class_a == INFINITE && (a.y ^ b.y) == SIGN)
        return NAN;
    if (class_b == 0u)
        return uvec2(0u, class_a == 0u ? a.y & b.y : a.y);
    return class_a == INFINITE ? a : b;
}

// The signed sum of two significands, with a word of fraction in x. The smaller is first shifted
// right by `distance`, which `far` says is over 31.
uvec3 add_significands(uvec2 larger, uvec2 smaller, bool subtracts, uint distance, bool far)
{
    BRANCH(far) {
        smaller = shift_right_sticky(smaller, (distance & 0x7ffu) - 31u);
        distance = 31u;
    }
    BRANCH(subtracts) smaller = negated(smaller);
    uint power = 2u << ~distance;
    uint low = smaller.y * power + (smaller.x >> distance) + larger.x;
    uint high = uint(int(smaller.y) >> distance) + larger.y;
    BRANCH(low < larger.x) high++;
    return uvec3(smaller.x * power, low, high);
}

uvec2 significand_of_finite(uvec2 x)
{
    return uvec2(x.x, min(x.y & ~SIGN, significand_of_normal(x).y));
}

uvec2 add_extreme(uvec2 a, uvec2 b)
{
    bool swaps = (a.y & ~SIGN) < (b.y & ~SIGN);
    uvec2 larger = swaps ? b : a, smaller = swaps ? a : b;
    if (exponent_of(larger) > LARGEST_EXPONENT || class_of(larger) == 0u)
        return add_special(larger, smaller);
    int exponent = max(exponent_of(larger), 1);
    uint distance = uint(exponent - max(exponent_of(smaller), 1));
    uvec3 sum = add_significands(significand_of_finite(larger), significand_of_finite(smaller),
                                 is_negative(larger ^ smaller), distance, distance > 31u);
    return pack_sum(larger.y & SIGN, exponent, uvec4(0u, sum));
}

// The larger exponent is from 64 to 2040, so the sum is normal or zero. A smaller operand that is
// zero or denormal is too far below to count, whatever its unit.
uvec2 add_ordinary(uvec2 a, uvec2 b)
{
    bool swaps = size_of(a) < size_of(b);
    uvec2 larger = swaps ? b : a, smaller = swaps ? a : b;
    uint head = larger.y | FRACTION;
    uvec2 gap = uvec2(0u, head - smaller.y); // the signs' xor, and the exponents' difference
    uvec3 sum = add_significands(significand_of_normal(larger), significand_of_normal(smaller),
                                 is_negative(gap), gap.y >> 20,
                                 !(size_of(gap) < uintBitsToFloat(32u << 20)));
    BRANCH(int(sum.z) <= 0) { // the high words cancelled
        if (int(sum.z) < 0) {
            head ^= SIGN;
            sum.y = -sum.y;
        }
        head -= sum.y == 0u ? 64u << 20 : 32u << 20;
        sum = sum.y == 0u ? uvec3(0u, 0u, sum.x) : uvec3(0u, sum.xy);
        head = sum.z == 0u ? 22u << 20 | FRACTION : head; // 32 leading zeros empty this
    }
    int zeros = leading_zeros(sum.z);
    uvec4 bits = times_power(uvec4(0u, sum), 1u << zeros);
    return pack_normal(uint(zeros) * -UNIT + head + (10u * UNIT - FRACTION), bits.zw, bits.y);
}

uvec2 add(uvec2 a, uvec2 b)
{
    if (size_of(a) + size_of(b) >= uintBitsToFloat(72u << 20))
        return add_ordinary(a, b);
    return add_extreme(a, b);
}

// The lesser or the greater. A NaN loses, and -0 is below +0.
uvec2 extreme(uvec2 a, uvec2 b, bool greater)
{
    bool a_is_less = is_below(a, b) != is_negative(a | b);
    uvec2 result = a_is_less != greater ? a : b;
    BRANCH(!(size_of(a) + size_of(b) >= 0.0)) result = is_nan(a) ? canonical(b) : is_nan(b) ? a : result;
    return result;
}
