// Transform feedback: copies one slice's vertices from their records, in the order of its
// primitives. Every warp counts all the primitives, so each knows where its own share goes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "batch.glsl"
#include "assembly.glsl"

#define INVOCATIONS 128u
#define WARPS (INVOCATIONS / WARP)

struct capture {
    uint word, target, offset;
};

layout(local_size_x = INVOCATIONS) in;
layout(push_constant) uniform Parameters { feedback_parameters feedback; };
layout(binding = BATCH_BINDING_PROGRESS) buffer Progress { batch_progress progress; };
layout(binding = BATCH_BINDING_CHAIN) readonly buffer Chain { chain_progress chain; };
layout(binding = FEEDBACK_BINDING_SLICES) readonly buffer Slices { setup_slice slices[]; };
layout(binding = FEEDBACK_BINDING_VERTICES) readonly buffer Vertices { uint vertices[]; };
layout(binding = FEEDBACK_BINDING_STRIPS) readonly buffer Strips { strip_place carried, places[]; };
layout(binding = FEEDBACK_BINDING_CAPTURES) readonly buffer Captures { capture captures[]; };

// How many more whole primitives every buffer can take.
uint room()
{
    uint primitives = ~0u;
    for (uint i = 0; i < FEEDBACK_BUFFERS; i++) {
        uint bytes = feedback.sizes[i] - min(progress.feedback_offsets[i], feedback.sizes[i]);
        if (feedback.strides[i] != 0)
            primitives = min(primitives, bytes / (CORNERS * feedback.strides[i]));
    }
    return primitives;
}

void copy_primitive(uvec3 sources, uint number)
{
    for (uint i = 0; i < feedback.capture_count; i++) {
        capture word = captures[i];
        uint start = feedback.addresses[word.target] + progress.feedback_offsets[word.target];
        uint stride = feedback.strides[word.target];
        for (uint corner = 0; corner < CORNERS; corner++) {
            memory[(start + (number * CORNERS + corner) * stride + word.offset) / 4] =
                vertices[sources[corner] + word.word * RECORD_BLOCK];
        }
    }
}

void add_to_count(uint word, uint amount)
{
    uint low = memory[word] + amount;
    memory[word] = low;
    memory[word + 1] += uint(low < amount);
}

// These two return how many primitives there are, of which they copy up to `limit`.
uint copy_list(uint limit)
{
    primitive_list list = chain.lists[feedback.stream];
    for (uint i = gl_LocalInvocationIndex; i < min(list.count, limit); i += INVOCATIONS) {
        uvec3 sources;
        for (uint corner = 0; corner < CORNERS; corner++) {
            sources[corner] = vertices[LIST_START(list.offset, i, CORNERS) +
                                       (LIST_CORNERS + corner) * RECORD_BLOCK];
        }
        copy_primitive(sources, i);
    }
    return list.count;
}

uint copy_slice(uint limit)
{
    setup_slice slice = slices[gl_WorkGroupID.y];
    uint count = 0;
    for (uint first = 0; first < slice.primitives; first += WARP) {
        uint instance = instance_of(first + LANE, slice.instance_primitives);
        uint number = first + LANE - instance * slice.instance_primitives;
        uint position = HAS(SETUP_RESTART)
                            ? places[slice.first_word * SETUP_GROUP_SIZE + number].position
                            : (slice.first_primitive + number) * STRIDE;
        bool exists = first + LANE < slice.primitives && position != STAGE_NONE;
        uint existing = ballot(exists), place = count + bitCount(existing & lanes_below());
        if (first / WARP % WARPS == gl_SubgroupID && exists && place < limit) {
            uvec3 records = instance * slice.elements + assemble(number, position);
            copy_primitive(slice.record_offset / 4 + RECORD_START(records, feedback.vertex_words),
                           place);
        }
        count += bitCount(existing);
    }
    return count;
}

void main()
{
    uint limit = room(), count = HAS(SETUP_LISTED) ? copy_list(limit) : copy_slice(limit);
    barrier();
    uint written = min(count, limit), id = gl_LocalInvocationIndex;
    if (id < FEEDBACK_BUFFERS)
        progress.feedback_offsets[id] += written * CORNERS * feedback.strides[id];
    if (id < 2 && feedback.query != 0)
        add_to_count(feedback.query / 4 + 2 * id, id == 0 ? written : count);
}
