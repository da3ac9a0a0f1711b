// Makes a dense list, in order, of the primitives that the geometry program emitted to one stream.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "chain.glsl"

layout(local_size_x = 32, local_size_x_id = LIBRARY_CONSTANT_WARP) in;
layout(push_constant) uniform Parameters { gather_parameters parameters; };

void main()
{
    geometry_chunk chunk = chain.geometry;
    uint offset = chain.lists[parameters.stream].offset, words = parameters.vertex_words;
    uint invocation = gl_GlobalInvocationID.x;
    uint table = chunk.table / 4 + parameters.first_row * chunk.stride;
    uint count = records[table + GEOMETRY_ROW_COUNTS * chunk.stride + invocation];
    count = invocation < chunk.count ? count : 0;
    uint earlier = 0;
    for (uint warp = LANE; warp < gl_WorkGroupID.x; warp += WARP)
        earlier += records[table + GEOMETRY_ROW_TOTALS * chunk.stride + warp];
    if (gl_WorkGroupID.x != 0)
        earlier = subgroupAdd(earlier);
    uint first = earlier + subgroupExclusiveAdd(count);
    if (invocation == chunk.count - 1)
        chain.lists[parameters.stream].count = first + count;

    for (uint i = 0; i < count; i++) {
        uvec3 corners = uvec3((parameters.first_vertex + i) * chunk.stride + invocation);
        if (CORNERS > 1) {
            uint end = records[table + (GEOMETRY_ROW_ENDS + i) * chunk.stride + invocation];
            uint last = end >> 1, swap = (end & 1) != 0 ? chunk.stride : 0;
            corners = CORNERS == 2
                          ? uvec3(last - chunk.stride, last, 0)
                          : uvec3(last - 2 * chunk.stride, last - chunk.stride + swap, last - swap);
        }
        corners = chunk.records / 4 + RECORD_START(corners, words);
        uint entry = LIST_START(offset, first + i, CORNERS);
        records[entry + LIST_ID * RECORD_BLOCK] = 0; // the shader's own is a flat varying
        for (uint corner = 0; corner < CORNERS; corner++)
            records[entry + (LIST_CORNERS + corner) * RECORD_BLOCK] = corners[corner];
    }
}
