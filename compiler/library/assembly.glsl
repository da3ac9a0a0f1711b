// Primitive assembly: which elements of a slice make up a primitive.
#define uint32_t uint
#define int32_t int
#include "setup_layouts.h"
#include "stage_layouts.h"

layout(constant_id = SETUP_CONSTANT_TOPOLOGY) const uint TOPOLOGY = 3;
layout(constant_id = SETUP_CONSTANT_FLAGS) const uint FLAGS = 0;

#define HAS(flag) ((FLAGS & (flag)) != 0)

// VkPrimitiveTopology
const uint POINT_LIST = 0, LINE_LIST = 1, LINE_STRIP = 2, TRIANGLE_LIST = 3, TRIANGLE_STRIP = 4,
           TRIANGLE_FAN = 5, LINE_LIST_ADJACENT = 6, LINE_STRIP_ADJACENT = 7,
           TRIANGLE_LIST_ADJACENT = 8, TRIANGLE_STRIP_ADJACENT = 9, PATCH_LIST = 10;

#define CORNERS TOPOLOGY_CORNERS(TOPOLOGY)
#define SPAN TOPOLOGY_SPAN(TOPOLOGY)
#define STRIDE TOPOLOGY_STRIDE(TOPOLOGY)

// In Vulkan's order, which keeps the winding and puts the provoking vertex first, or with
// SETUP_PROVOKING_LAST last. `number` counts from the run's start, and `position` is as in
// strip_place. Only the first CORNERS elements mean anything.
uvec3 assemble(uint number, uint position)
{
    uint first = HAS(SETUP_RESTART) ? number : number * STRIDE;
    if (TOPOLOGY == TRIANGLE_FAN) {
        uint center = HAS(SETUP_RESTART) ? first - min(position, first) : 0;
        return HAS(SETUP_PROVOKING_LAST) ? uvec3(center, first + 1, first + 2)
                                         : uvec3(first + 1, first + 2, center);
    }
    if (TOPOLOGY == TRIANGLE_STRIP || TOPOLOGY == TRIANGLE_STRIP_ADJACENT) {
        uint odd = position & STRIDE;
        return HAS(SETUP_PROVOKING_LAST)
                   ? uvec3(first + odd, first + STRIDE - odd, first + 2 * STRIDE)
                   : uvec3(first, first + STRIDE + odd, first + 2 * STRIDE - odd);
    }
    if (TOPOLOGY == LINE_LIST_ADJACENT || TOPOLOGY == LINE_STRIP_ADJACENT)
        return first + uvec3(1, 2, 2);
    return first + (TOPOLOGY == TRIANGLE_LIST_ADJACENT ? uvec3(0, 2, 4) : uvec3(0, 1, 2));
}

// Which of a slice's instances a primitive belongs to. The half keeps the rounding of the division
// from mattering, for numbers below 2^20.
uint instance_of(uint primitive, uint instance_primitives)
{
    return uint((float(primitive) + 0.5) / float(instance_primitives));
}
