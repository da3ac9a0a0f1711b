// Lists the primitives of a slice for the geometry program, with their adjacent vertices.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "chain.glsl"

layout(local_size_x = SETUP_GROUP_SIZE) in;
layout(push_constant) uniform Parameters { assemble_parameters parameters; };
layout(binding = CHAIN_BINDING_STRIPS) readonly restrict buffer Strips {
    strip_place carried, places[];
};

const uint STEP = HAS(SETUP_RESTART) ? 1 : STRIDE;

uint record_of(uint element)
{
    return RECORD_START(element, parameters.vertex_words);
}

bool restarts(uint element)
{
    uint status = records[record_of(element) + VERTEX_STATUS * RECORD_BLOCK];
    return HAS(SETUP_RESTART) && (status & VERTEX_STATUS_RESTART) != 0;
}

// A triangle of a strip borrows a vertex from the one before and the one after, if it has them.
uint[6] strip_with_neighbors(uint first, uint position, uint end)
{
    bool is_last = first + 8 > end || restarts(first + 6) || restarts(first + 7);
    uint before = position == 0 ? first + 1 : first - 2, after = first + (is_last ? 5 : 6);
    bool odd = (position & STRIDE) != 0;
    return uint[](first, odd ? first + 3 : before, first + (odd ? 4 : 2), after,
                  first + (odd ? 2 : 4), odd ? before : first + 3);
}

// Only the first SPAN mean anything. The instance's elements begin at `start`.
uint[6] elements_of(uint number, uint position, uint start, setup_slice slice)
{
    uint first = start + number * STEP;
    if (TOPOLOGY == TRIANGLE_STRIP_ADJACENT) {
        return strip_with_neighbors(first + NEIGHBOR_ELEMENTS(slice.first_primitive, STEP),
                                    position, start + slice.elements);
    }
    uvec3 drawn = SPAN == CORNERS ? start + assemble(number, position) : first + uvec3(0, 1, 2);
    return uint[](drawn[0], drawn[1], drawn[2], first + 3, first + 4, first + 5);
}

void main()
{
    setup_slice slice = chain.slice;
    if (gl_GlobalInvocationID.x >= slice.primitives)
        return;
    uint instance = instance_of(gl_GlobalInvocationID.x, slice.instance_primitives);
    uint number = gl_GlobalInvocationID.x - instance * slice.instance_primitives;
    uint first_id = slice.first_primitive, each_instance = slice.instance_primitives;
    strip_place place = strip_place((first_id + number) * STRIDE, first_id + number);
    if (HAS(SETUP_RESTART)) {
        place = places[number];
        first_id = places[0].id;
        each_instance = carried.id - first_id;
    }

    if (gl_GlobalInvocationID.x == slice.primitives - 1) {
        chain.lists[LIST_GEOMETRY_INPUT] =
            primitive_list((instance + 1) * each_instance, parameters.offset, parameters.resume);
    }
    if (HAS(SETUP_RESTART) && place.position == STAGE_NONE)
        return;
    uint listed = instance * each_instance + place.id - first_id;
    uint entry = LIST_START(parameters.offset, listed, SPAN);
    uint elements[] = elements_of(number, place.position, instance * slice.elements, slice);
    records[entry + LIST_ID * RECORD_BLOCK] = place.id;
    for (uint i = 0; i < SPAN; i++)
        records[entry + (LIST_CORNERS + i) * RECORD_BLOCK] = record_of(elements[i]);
}
