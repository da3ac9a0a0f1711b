// Multiplication, alone and fused with an addition.

uvec2 multiply_special(uvec2 a, uvec2 b)
{
    uint least = min(class_of(a), class_of(b)), most = max(class_of(a), class_of(b));
    if (most > INFINITE || most == INFINITE && least == 0u)
        return NAN;
    return uvec2(0u, (a.y ^ b.y) & SIGN | (least == 0u ? 0u : INFINITE));
}

// All 106 bits. The unit is bit 8 of the highest word.
uvec4 multiply_significands(uvec2 a, uvec2 b)
{
    uint first = high_product(a.x, b.x), second = a.x * b.y + first, third = a.y * b.x + second;
    bool one_carry = second < first, another = third < second;
    uint carries = one_carry == another ? (one_carry ? 2u : 0u) : 1u;
    uint carried = high_product(a.x, b.y) + high_product(a.y, b.x) + carries;
    uvec4 product = uvec4(a.x * b.x, third, a.y * b.y + carried, high_product(a.y, b.y));
    BRANCH(product.z < carried) product.w++;
    return product;
}

uvec2 multiply_extreme(uvec2 a, uvec2 b)
{
    if (max(class_of(a) - 1u, class_of(b) - 1u) >= INFINITE - 1u)
        return multiply_special(a, b);
    uint sign = (a.y ^ b.y) & SIGN;
    int exponent_a, exponent_b;
    a = unpack(a, exponent_a);
    b = unpack(b, exponent_b);
    int exponent = exponent_a + exponent_b - BIAS;
    uvec4 product = multiply_significands(a, b);
    uint twice = product.w >> 9;
    uvec4 bits = times_power(uvec4(0u, product.yzw), 1u << 23 - twice);
    return pack(sign, exponent + int(twice), bits.zw, bits.y | product.x);
}

uvec2 multiply_ordinary(uvec2 a, uvec2 b)
{
    uint head = (a.y & ~FRACTION) + (b.y & ~FRACTION) - uint(BIAS - 1 << 20);
    uvec4 product = multiply_significands(significand_of_normal(a), significand_of_normal(b));
    uint power = product.w < 0x200u ? 0x1000u : 0x800u;
    uvec4 bits = times_power(uvec4(0u, product.yzw), power);
    bits.w += power * -512u + head;
    return round_to_even(bits.zw, bits.y, product.x);
}

bool is_ordinary_size(float size)
{
    return all(bvec2(size >= uintBitsToFloat(2u << 23), size < uintBitsToFloat(255u << 23)));
}

uvec2 multiply(uvec2 a, uvec2 b)
{
    if (is_ordinary_size(size_of(a) * size_of(b)))
        return multiply_ordinary(a, b);
    return multiply_extreme(a, b);
}

// Of a signed number, by any count. Bit 0 of the result is set if a set bit was lost.
uvec4 shift_right_sticky(uvec4 x, uint count)
{
    for (count = min(count, 127u); count >= 32u; count -= 32u)
        x = uvec4(x.y | min(x.x, 1u), x.zw, int(x.w) >> 31);
    uint power = 2u << ~count;
    return uvec4(x.y * power + (x.x >> count) | min(x.x * power, 1u), x.z * power + (x.y >> count),
                 x.w * power + (x.z >> count), int(x.w) >> count);
}

// Left by up to 31, or right by any count.
uvec4 shift_either_way(uvec4 x, int left)
{
    BRANCH(left < 0) x = shift_right_sticky(x, uint(-left));
    else x = times_power(x, 1u << left);
    return x;
}

// The larger term gets its unit at bit 19 of the highest word.
uvec2 multiply_add_finite(uvec2 a, uvec2 b, uvec2 c)
{
    uint sign = (a.y ^ b.y) & SIGN;
    bool subtracts = int(sign ^ c.y) < 0;
    int exponent_a, exponent_b, exponent_c;
    a = unpack(a, exponent_a);
    b = unpack(b, exponent_b);
    int exponent = exponent_a + exponent_b - BIAS;
    uvec4 product = multiply_significands(a, b);

    uvec4 addend = uvec4(0u);
    BRANCH((c.x | c.y << 1) != 0u) {
        addend.yz = unpack(c, exponent_c);
        BRANCH(subtracts) addend.yzw = uvec3(negated(addend.yz), ~0u);
    } else {
        exponent_c = exponent;
    }
    int larger = max(exponent, exponent_c), addend_shift = exponent_c - larger + 31;
    product = shift_either_way(product, exponent - larger + 11);
    addend = shift_either_way(addend, addend_shift);

    uvec4 sum = product + addend;
    bvec3 carries = lessThan(sum.xyz, addend.xyz);
    BRANCH(carries.x) {
        sum.y++;
        carries.y = any(bvec2(carries.y, sum.y == 0u));
    }
    sum.zw = incremented_if(carries.y, sum.zw);
    BRANCH(carries.z) sum.w++;
    return pack_sum(sign, larger + 1, sum);
}

uvec2 multiply_add(uvec2 a, uvec2 b, uvec2 c)
{
    bool special_product = false, special = false;
    BRANCH(!is_ordinary_size(size_of(a) * size_of(b) + size_of(c) * 0.0)) {
        special_product = is_special(a) || is_special(b);
        special = special_product || exponent_of(c) > LARGEST_EXPONENT;
    }
    if (special)
        return add_special(special_product ? multiply_special(a, b) : ONE, c);
    return multiply_add_finite(a, b, c);
}
