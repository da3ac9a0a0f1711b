// Starts a round of tessellation: counts the points and primitives of the next patches, a lane
// each, until there is room for no more.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "tessellator.glsl"

#define INVOCATIONS 128u
#define WARPS (INVOCATIONS / WARP)

layout(local_size_x = INVOCATIONS) in;
layout(binding = TESSELLATOR_BINDING_CHAIN) restrict buffer Chain { chain_progress chain; };
layout(binding = TESSELLATOR_BINDING_PLANS) writeonly restrict buffer Plans { patch_plan plans[]; };

// Counts are of points in x, and of primitives in y. The loop's turns use the two rows in turn.
shared uvec2 warp_totals[2][WARPS];

bool fits(uvec2 counts)
{
    return all(lessThanEqual(counts, uvec2(parameters.most_points, parameters.most_primitives)));
}

// `stop` is the first patch that the round cannot take whole, or the end of the slice.
void end_round(uint first, uint stop, uvec2 before, uvec2 own)
{
    uint last = stop - 1, run_start = STAGE_NONE, next_primitive = 0;
    if (stop == first) {
        last = first;
        run_start = chain.tessellation.next_primitive;
        uint left = own.y - run_start, taken = min(left, parameters.most_points / CORNERS);
        before = uvec2(taken * CORNERS, taken);
        stop += uint(taken == left);
        next_primitive = taken == left ? 0 : run_start + taken;
    }
    uvec2 groups = (before + (WARP - 1)) / WARP;
    chain.tessellation.next_patch = stop;
    chain.tessellation.next_primitive = next_primitive;
    chain.tessellation.first_patch = first;
    chain.tessellation.last_patch = last;
    chain.tessellation.run_start = run_start;
    chain.tessellation.points = before.x;
    chain.tessellation.records = parameters.records;
    chain.tessellation.tessellate_groups = uint[](groups.x + groups.y, 1, 1);
    chain.tessellation.evaluation_groups = uint[](groups.x, 1, 1);
    uint resume = stop < chain.slice.primitives ? parameters.next_round : parameters.done;
    chain.lists[parameters.list] = primitive_list(before.y, parameters.entries, resume);
}

void main()
{
    uint first = chain.tessellation.next_patch, end = chain.slice.primitives;
    uvec2 total = uvec2(0);
    for (uint turn = 0; first + turn * INVOCATIONS <= end && fits(total); turn++) {
        uint number = first + turn * INVOCATIONS + gl_LocalInvocationIndex;
        Grid grid = Grid(0, uvec2(0));
        uvec2 own = uvec2(0);
        if (number < end && divide_patch(number, grid))
            own = uvec2(count_points(grid), count_primitives(grid));
        uvec2 before = subgroupExclusiveAdd(own);
        if (LANE == WARP - 1)
            warp_totals[turn % 2][gl_SubgroupID] = before + own;
        barrier();

        uvec2 start = total;
        for (uint i = 0; i < WARPS; i++) {
            start = i == gl_SubgroupID ? total : start;
            total += warp_totals[turn % 2][i];
        }
        before += start;
        if (number <= end && fits(before)) {
            if (number < end)
                plans[number] = patch_plan(uint[](before.x, before.y), grid.sides,
                                           grid.inner.x | grid.inner.y << 8);
            if (number == end || !fits(before + own))
                end_round(first, number, before, own);
        }
    }
}
