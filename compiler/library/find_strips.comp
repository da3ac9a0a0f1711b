#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_ballot : require
// Finds where each primitive of a slice lies among the restart indices. One warp goes through them.
#include "assembly.glsl"
#include "warp.glsl"

layout(local_size_x = 32, local_size_x_id = LIBRARY_CONSTANT_WARP) in;
layout(constant_id = STRIPS_CONSTANT_INDEX_BYTES) const uint INDEX_BYTES = 4;
layout(constant_id = STRIPS_CONSTANT_PATCH_VERTICES) const uint PATCH_VERTICES = 1;

layout(binding = STRIPS_BINDING_SLICES) readonly buffer Slices { setup_slice slices[]; };
layout(binding = STRIPS_BINDING_VERTEX_SLICES) buffer VertexSlices {
    vertex_slice vertex_slices[];
};
layout(binding = STRIPS_BINDING_VERTEX_PARAMETERS) readonly buffer Parameters {
    vertex_parameters parameters;
};
layout(binding = STRIPS_BINDING_INDICES) readonly buffer Indices { uint indices[]; };
layout(binding = STRIPS_BINDING_STRIPS) buffer Strips { strip_place carried, places[]; };

bool restarts(uint element)
{
    uint offset = parameters.index_offset + element * INDEX_BYTES;
    return ~indices[offset / 4] >> offset % 4 * 8 << 32 - 8 * INDEX_BYTES == 0;
}

// The position `count` elements on from `start`, given a bit for each of them that restarts.
uint position_after(uint start, uint count, uint restarted)
{
    return restarted != 0 ? count - 1 - findMSB(restarted) : start + count;
}

void main()
{
    setup_slice slice = slices[gl_WorkGroupID.y];
    uint first_element = vertex_slices[gl_WorkGroupID.y].first_element;
    if (HAS(SETUP_NEIGHBORS))
        first_element += NEIGHBOR_ELEMENTS(slice.first_primitive, 1);
    uint lane = gl_LocalInvocationID.x, lanes_before = (1u << lane) - 1;
    uint span = TOPOLOGY == PATCH_LIST ? PATCH_VERTICES : SPAN;
    uint stride = TOPOLOGY == PATCH_LIST ? PATCH_VERTICES : STRIDE;
    strip_place next = strip_place(0, 0);
    if (slice.first_primitive != 0)
        next = carried;
    if (TOPOLOGY == TRIANGLE_FAN)
        vertex_slices[gl_WorkGroupID.y].lead_element = first_element - next.position;

    for (uint first = 0; first < slice.instance_primitives; first += WARP) {
        uint count = min(slice.instance_primitives - first, WARP);
        uint element = first_element + first + lane;
        uint restarted = subgroupBallot(lane < count && restarts(element)).x;
        uint position = position_after(next.position, lane, restarted & lanes_before);
        bool whole = lane < count && position % stride == 0;
        for (uint i = 0; i < span; i++)
            whole = !restarts(element + i) && whole;

        uint drawn = subgroupBallot(whole).x;
        places[slice.first_word * SETUP_GROUP_SIZE + first + lane] =
            strip_place(whole ? position : STAGE_NONE, next.id + bitCount(drawn & lanes_before));
        next = strip_place(position_after(next.position, count, restarted),
                           next.id + bitCount(drawn));
    }
    carried = next;
}
