// Places the points of a round and lists its primitives, a lane for each. Lanes go by the round's
// numbers, not by patch, so small patches share a warp.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "tessellator.glsl"

layout(local_size_x = 32, local_size_x_id = LIBRARY_CONSTANT_WARP) in;
layout(constant_id = TESSELLATOR_CONSTANT_VERTEX_WORDS) const uint VERTEX_WORDS = VERTEX_VARYINGS;
layout(binding = TESSELLATOR_BINDING_CHAIN) readonly restrict buffer Chain { chain_progress chain; };
layout(binding = TESSELLATOR_BINDING_RECORDS) writeonly restrict buffer Records { uint records[]; };
layout(binding = TESSELLATOR_BINDING_PLANS) readonly restrict buffer Plans { patch_plan plans[]; };

const uint POINTS = 0, PRIMITIVES = 1;

// The last patch that starts at or before the item, so never one that was discarded.
uint find_patch(const uint kind, uint item)
{
    uint found = chain.tessellation.first_patch, last = chain.tessellation.last_patch;
    for (uint candidates = last + 1 - found; candidates > 1; candidates -= candidates / 2) {
        uint probe = found + candidates / 2;
        found = plans[probe].starts[kind] <= item ? probe : found;
    }
    return found;
}

Grid grid_of(uint patch_number)
{
    uint inner = plans[patch_number].inner;
    return Grid(plans[patch_number].sides, uvec2(inner & 0xff, inner >> 8));
}

uint record_of(uint point)
{
    return parameters.records / 4 + RECORD_START(point, VERTEX_WORDS);
}

void write_point(uint point)
{
    uint patch_number = find_patch(POINTS, point);
    Grid grid = grid_of(patch_number);
    uint within = point - plans[patch_number].starts[POINTS];
    if (chain.tessellation.run_start != STAGE_NONE) {
        uvec3 corners = primitive_corners(grid, chain.tessellation.run_start + point / CORNERS);
        uint corner = point % CORNERS;
        within = corner == 0 ? corners.x : corner == 1 ? corners.y : corners.z;
    }
    uvec2 place = floatBitsToUint(place_point(patch_number, grid, within));
    uint record = record_of(point);
    records[record + POINT_U * RECORD_BLOCK] = place.x;
    records[record + POINT_V * RECORD_BLOCK] = place.y;
    records[record + POINT_PATCH * RECORD_BLOCK] = patch_number * PATCH_WORDS * 4;
}

void write_primitive(uint primitive)
{
    uint patch_number = find_patch(PRIMITIVES, primitive);
    uvec3 corners = primitive * CORNERS + uvec3(0, 1, 2);
    if (!POINT_MODE && chain.tessellation.run_start == STAGE_NONE) {
        uint within = primitive - plans[patch_number].starts[PRIMITIVES];
        corners =
            plans[patch_number].starts[POINTS] + primitive_corners(grid_of(patch_number), within);
    }
    uint entry = LIST_START(parameters.entries, primitive, CORNERS);
    records[entry + LIST_ID * RECORD_BLOCK] = patches[patch_number * PATCH_WORDS + PATCH_ID];
    for (uint i = 0; i < CORNERS; i++)
        records[entry + (LIST_CORNERS + i) * RECORD_BLOCK] = record_of(corners[i]);
}

void main()
{
    uint point_groups = chain.tessellation.evaluation_groups[0];
    if (gl_WorkGroupID.x < point_groups) {
        if (gl_GlobalInvocationID.x < chain.tessellation.points)
            write_point(gl_GlobalInvocationID.x);
    } else {
        uint primitive = gl_GlobalInvocationID.x - point_groups * WARP;
        if (primitive < chain.lists[parameters.list].count)
            write_primitive(primitive);
    }
}
