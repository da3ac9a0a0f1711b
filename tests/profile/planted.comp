#version 450
// Three faults, each on a line of its own, next to accesses that have none.
#include "planted.glsl"
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer In { float source[]; };
layout(binding = 1) writeonly buffer Out { float result[]; };
shared float tile[1024];

void main()
{
    uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationID.x;
    for (uint k = 0; k < 4; k++)
        tile[256 * k + own] = float(i + k);
    barrier();
    float near = source[i];                  // coalesced
    float far = source[16 * i];              // uncoalesced
    float row = tile[255 - own];             // no conflict
    float column = tile[32 * own % 1024];    // bank conflict
    float sum = near * row + far * column;
    if (own % 4 == 0) {                      // divergent branch
        result[i] = curve(sum);              // a quarter of the lanes
    }
}
