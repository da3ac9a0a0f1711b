// What the routines share. A double is a uvec2 with the high word in y, and a longer number a uvec4
// with the highest word in w. This code is for Heddle alone: a shift takes its count modulo 32.

// A branch that stays one. Its instructions issue in the lanes' shadow, so it costs them only the
// comparison while no lane takes it.
#define BRANCH(condition) [[dont_flatten]] if (condition)

const uint SIGN = 0x80000000u, FRACTION = 0xfffffu, UNIT = 0x100000u, INFINITE = 0x7ff00000u;
const int BIAS = 1023, LARGEST_EXPONENT = 2046;
const uvec2 NAN = uvec2(0u, 0x7ff80000u), ONE = uvec2(0u, 0x3ff00000u);

uint high_product(uint a, uint b)
{
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

// Bits 32 to 63.
uint second_word_of_product(uvec2 a, uvec2 b)
{
    return a.y * b.x + (a.x * b.y + high_product(a.x, b.x));
}

int leading_zeros(uint word)
{
    return 31 - findMSB(word);
}

// The high word of the pair, times a power of two.
uint shifted(uint high, uint low, uint power)
{
    return high * power + high_product(low, power);
}

uvec2 shift_left(uvec2 x, int count)
{
    return uvec2(x.x << count, x.y << count | x.x >> 32 - count);
}

uvec2 shift_right(uvec2 x, int count)
{
    return uvec2(x.x >> count | x.y << 32 - count, x.y >> count);
}

uvec4 times_power(uvec4 x, uint power)
{
    return uvec4(x.x * power, shifted(x.y, x.x, power), shifted(x.z, x.y, power),
                 shifted(x.w, x.z, power));
}

// By any count. Bit 0 of the result is set if a set bit was lost.
uvec2 shift_right_sticky(uvec2 x, uint count)
{
    BRANCH(count >= 32u) {
        x = uvec2(x.y | min(x.x, 1u), 0u);
        count = min(count - 32u, 31u);
    }
    uint power = 2u << ~count;
    return uvec2(x.y * power + (x.x >> count) | min(x.x * power, 1u), x.y >> count);
}

uvec2 negated(uvec2 x)
{
    return uvec2(-x.x, -(x.y + min(x.x, 1u)));
}

uvec2 incremented_if(bool condition, uvec2 x)
{
    BRANCH(condition) {
        x.x++;
        BRANCH(x.x == 0u) x.y++;
    }
    return x;
}

bool is_below(uvec2 a, uvec2 b)
{
    return a.y == b.y ? a.x < b.x : a.y < b.y;
}

// The high word as a float without its sign, which costs nothing. These compare as the doubles
// do, and multiply roughly as they do, but an exponent below 8 gives 0, and one from 2040 up gives
// infinity or NaN. So one or two instructions tell that nothing rare can happen.
float size_of(uvec2 x)
{
    return abs(uintBitsToFloat(x.y));
}

// 0 for a zero, INFINITE for an infinity, and more for a NaN.
uint class_of(uvec2 x)
{
    return x.y & ~SIGN | min(x.x, 1u);
}

bool is_nan(uvec2 x)
{
    return class_of(x) > INFINITE;
}

bool is_negative(uvec2 x)
{
    return int(x.y) < 0;
}

// A zero, an infinity or a NaN.
bool is_special(uvec2 x)
{
    return class_of(x) - 1u >= INFINITE - 1u;
}

uvec2 canonical(uvec2 x)
{
    return is_nan(x) ? NAN : x;
}

int exponent_of(uvec2 x)
{
    return int(x.y >> 20 & 0x7ffu);
}

uvec2 significand_of_normal(uvec2 x)
{
    return uvec2(x.x, x.y & FRACTION | UNIT);
}

// Shifts a number that is not zero until bit 63 is set, and counts the exponent down.
uvec2 normalized(uvec2 x, inout int exponent)
{
    if (x.y == 0u) {
        x = x.yx;
        exponent -= 32;
    }
    int zeros = leading_zeros(x.y);
    exponent -= zeros;
    return uvec2(x.x << zeros, shifted(x.y, x.x, 1u << zeros));
}

// The 53-bit significand of a number that is not special. A denormal gets an exponent below 1.
uvec2 unpack(uvec2 x, out int exponent)
{
    uvec2 significand = significand_of_normal(x);
    exponent = exponent_of(x);
    BRANCH(exponent == 0) {
        exponent = 12;
        significand = shift_right(normalized(uvec2(significand.x, significand.y ^ UNIT), exponent), 11);
    }
    return significand;
}

// The sign and the exponent, in the form to which a significand's high word is added.
uint head_of(uint sign, int exponent)
{
    return sign + (uint(exponent - 1) << 20);
}

// `rest` holds the next bits, with its own bit 0 clear, and `sticky` any others.
uvec2 round_to_even(uvec2 x, uint rest, uint sticky)
{
    return incremented_if(rest + min(sticky | x.x & 1u, 1u) > SIGN, x);
}

// Rounds 64 bits, whose highest stands for the unit.
uvec2 pack_normal(uint head, uvec2 bits, uint sticky)
{
    return round_to_even(shift_right(bits, 11) + uvec2(0u, head), bits.x << 21, sticky);
}

bool is_normal_exponent(int exponent)
{
    return uint(exponent - 1) < uint(LARGEST_EXPONENT);
}

uvec2 pack(uint sign, int exponent, uvec2 bits, uint sticky)
{
    BRANCH(!is_normal_exponent(exponent)) {
        bool overflows = exponent > 0;
        bits = overflows ? uvec2(0u, SIGN) : shift_right_sticky(bits, uint(1 - exponent));
        exponent = overflows ? LARGEST_EXPONENT + 1 : 1;
    }
    return pack_normal(head_of(sign, exponent), bits, sticky);
}

// Rounds a signed number of 128 bits, in which bit 20 of the highest word stands for the unit.
uvec2 pack_sum(uint sign, int exponent, uvec4 x)
{
    BRANCH(int(x.w) < 0) {
        sign ^= SIGN;
        x = uvec4(-x.x, ~x.yzw);
        BRANCH(x.x == 0u) {
            x.y++;
            x.zw = incremented_if(x.y == 0u, x.zw);
        }
    }
    BRANCH(x.w == 0u) {
        if ((x.x | x.y | x.z) == 0u) {
            sign = 0u;
            exponent = 22; // which the 32 leading zeros turn into an empty field
        } else {
            do {
                x = uvec4(0u, x.xyz);
                exponent -= 32;
            } while (x.w == 0u);
        }
    }
    int zeros = leading_zeros(x.w);
    uvec4 bits = times_power(uvec4(0u, x.yzw), 1u << zeros);
    return pack(sign, exponent + 11 - zeros, bits.zw, bits.y | x.x);
}
