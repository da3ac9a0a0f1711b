#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "picture.glsl"

// An invocation makes two neighbouring pixels of the screen, and a workgroup's y is their row.
layout(constant_id = 0) const uint SHRINKS = 0;
layout(constant_id = 1) const uint IS_565 = 0;
layout(push_constant) uniform Parameters { library_present present; };
layout(binding = 0) readonly buffer Image { uint image[]; };
layout(binding = 1) writeonly buffer Screen { uint screen[]; };

uint blend(uint first, uint second, uint share_of_256)
{
    uint rest = 256 - share_of_256;
    uint ends = (first & RED_AND_BLUE) * rest + (second & RED_AND_BLUE) * share_of_256 + 0x800080;
    uint middle = (first & GREEN) * rest + (second & GREEN) * share_of_256 + 0x8000;
    return ends >> 8 & RED_AND_BLUE | middle >> 8 & GREEN;
}

uint texel(uint index)
{
    if (IS_565 == 0)
        return image[index];
    uint bits = image[index / 2] >> index % 2 * 16;
    uint ends = (bits & 0xf800) << 8 | (bits & 0x1f) << 3, middle = (bits & 0x7e0) << 5;
    return ends | ends >> 5 & 0x70007 | middle | middle >> 6 & 0x300;
}

uint colour_at(uint x, uint y)
{
    uint u = present.first_u + x * present.step_u, v = present.first_v + y * present.step_v;
    uint at = (v >> PRESENT_FRACTION_BITS) * present.image_pitch + (u >> PRESENT_FRACTION_BITS);
    if (SHRINKS == 0)
        return texel(at);
    uint right = u >> (PRESENT_FRACTION_BITS - 8) & 255, below = at + present.image_pitch;
    return blend(blend(texel(at), texel(at + 1), right),
                 blend(texel(below), texel(below + 1), right),
                 v >> (PRESENT_FRACTION_BITS - 8) & 255);
}

void main()
{
    uint x = 2 * INVOCATION, y = gl_WorkGroupID.y;
    if (x < present.width) {
        uint left = to_565(colour_at(x, y)), right = to_565(colour_at(x + 1, y));
        screen[present.first_word + y * present.screen_pitch + INVOCATION] =
            x + 1 < present.width ? left | right << 16 : left;
    }
}
