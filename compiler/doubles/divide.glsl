// Division and square root. Both take a 32-bit reciprocal that is never too large, and with it 31
// bits of the result and then 28 more from what remains. The estimate is then short by less than a
// sixth of the last place, and the sign of one more remainder settles the rounding.

// 1 less 2^-21, which is more than the error of an approximation in floats.
const float SHORT = 1.0 - 1.0 / 2097152.0;

uvec2 join_digits(uint first, uint second)
{
    uvec2 estimate = uvec2((first << 22) + (second >> 6), first >> 10);
    BRANCH(estimate.x < second >> 6) estimate.y++;
    return estimate;
}

// Twice the point halfway to the next significand.
uvec2 midpoint_above(uvec2 estimate)
{
    return shift_left(estimate, 1) + uvec2(1u, 0u);
}

// a / b to 53 bits, for b <= a < 2b. No such quotient is a tie.
uvec2 divide_significands(uvec2 a, uvec2 b)
{
    uint divisor = shift_right(b, 21).x;
    uint inverse = uint(exp2(63.0) * SHORT / float(divisor));
    inverse += high_product(inverse, high_product(inverse, divisor) * -2u - 4u);

    uint first = high_product(shift_right(a, 22).x, inverse);
    uvec2 taken = uvec2(first * b.x, first * b.y + high_product(first, b.x));
    uint rest = (a.x << 6) + ~shift_right(taken, 24).x;
    uvec2 estimate = join_digits(first, high_product(rest, inverse));
    uint excess = (a.x << 21) - second_word_of_product(midpoint_above(estimate), b);
    return incremented_if(int(excess) > 0, estimate);
}

uvec2 divide_special(uvec2 a, uvec2 b)
{
    uint class_a = class_of(a), class_b = class_of(b);
    if (max(class_a, class_b) > INFINITE || class_a == class_b)
        return NAN;
    return uvec2(0u, (a.y ^ b.y) & SIGN | (class_a > class_b ? INFINITE : 0u));
}

uvec2 divide_finite(uvec2 a, uvec2 b)
{
    uint sign = (a.y ^ b.y) & SIGN;
    int exponent_a, exponent_b;
    a = unpack(a, exponent_a);
    b = unpack(b, exponent_b);
    int exponent = exponent_a - exponent_b + BIAS;
    BRANCH(is_below(a, b)) {
        a = shift_left(a, 1);
        exponent--;
    }
    uvec2 quotient = divide_significands(a, b);
    if (is_normal_exponent(exponent))
        return quotient + uvec2(0u, head_of(sign, exponent));

    // A denormal is rounded again, so it must know on which side the true quotient lies.
    uint excess = (a.x << 20) - second_word_of_product(quotient, b);
    uint inexact = excess | quotient.x * b.x;
    uvec2 bits = shift_left(quotient, 11);
    if (inexact != 0u && int(excess) <= 0)
        bits = ~negated(bits);
    return pack(sign, exponent, bits, inexact);
}

uvec2 divide(uvec2 a, uvec2 b)
{
    bool special = false;
    BRANCH(!is_ordinary_size(size_of(a) * size_of(b))) special = is_special(a) || is_special(b);
    if (special)
        return divide_special(a, b);
    return divide_finite(a, b);
}

// The root to 53 bits of a number from 2^52 up to 2^54, taken as from 1 up to 4.
uvec2 root_of_significand(uvec2 x)
{
    uint top = shift_right(x, 22).x;
    uint inverse = uint(exp2(47.0) * SHORT * inversesqrt(float(top)));
    uint square = high_product(high_product(top, inverse), inverse);
    inverse += high_product(inverse, square * -2u + (SIGN - 6u));

    uint first = high_product(top, inverse);
    uint rest = (x.x << 5) + ~shift_right(uvec2(first * first, high_product(first, first)), 3).x;
    uvec2 estimate = join_digits(first, high_product(rest, inverse));
    uvec2 midpoint = midpoint_above(estimate);
    uint excess = (x.x << 22) - second_word_of_product(midpoint, midpoint);
    return incremented_if(int(excess) > 0, estimate);
}

uvec2 square_root(uvec2 x)
{
    if ((x.y | min(x.x, 1u)) - 1u >= INFINITE - 1u)
        return class_of(x) == 0u || x == uvec2(0u, INFINITE) ? x : NAN;
    int exponent;
    x = unpack(x, exponent);
    BRANCH((exponent & 1) == 0) x = shift_left(x, 1);
    return root_of_significand(x) + uvec2(0u, head_of(0u, exponent + BIAS >> 1));
}
