// The routines for doubles, one for each value of `chosen`. The stage means nothing: the code
// generator takes an input or output as the register that its location names.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require

#include "bits.glsl"

#include "add.glsl"
#include "multiply.glsl"

#include "convert.glsl"
#include "divide.glsl"

layout(constant_id = 0) const uint chosen = 0u;
layout(location = 0) in uint a_low;
layout(location = 1) in uint a_high;
layout(location = 2) in uint b_low;
layout(location = 3) in uint b_high;
layout(location = 4) in uint c_low;
layout(location = 5) in uint c_high;
layout(location = 0) out uint low;
layout(location = 1) out uint high;

void main()
{
    uvec2 a = uvec2(a_low, a_high), b = uvec2(b_low, b_high), c = uvec2(c_low, c_high);
    uint number = 0u;
#define ROUTINE(name, words, expression)                                                           \
    if (number++ == chosen) {                                                                      \
        uvec2 result = uvec2(expression);                                                          \
        low = result.x;                                                                            \
        if (words == 2)                                                                            \
            high = result.y;                                                                       \
    }
#include "../../backend-rtl/codegen/routines.def"
}
