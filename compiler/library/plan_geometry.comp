// Picks the next invocations of the geometry program: as many as could all emit their most.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "chain.glsl"

layout(local_size_x = 1) in;
layout(push_constant) uniform Parameters { geometry_parameters parameters; };

void main()
{
    primitive_list inputs = chain.lists[LIST_GEOMETRY_INPUT];
    uint first = gl_WorkGroupID.z != 0 ? 0 : chain.geometry.first + chain.geometry.count;
    uint left = inputs.count * parameters.invocations - first;
    uint count = min(left, parameters.capacity);
    uint stride = min(count + RECORD_BLOCK - 1 & -RECORD_BLOCK, parameters.capacity);
    chain.geometry = geometry_chunk(first, count, stride, parameters.records, parameters.table,
                                    uint[]((count + WARP - 1) / WARP, 1, 1));

    uint resume = count < left ? parameters.next_chunk : inputs.resume;
    for (uint i = 0; i < FEEDBACK_STREAMS; i++)
        chain.lists[i] = primitive_list(0, parameters.lists[i], resume);
}
