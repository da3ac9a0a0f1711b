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

void copy_primitive(uvec3 records, uint record_offset, uint number)
{
    uvec3 sources = record_offset / 4 + RECORD_START(records, feedback.vertex_words);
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

void main()
{
    setup_slice slice = slices[gl_WorkGroupID.y];
    uint limit = room(), count = 0;
    for (uint first = 0; first < slice.primitives; first += WARP) {
        uint instance = instance_of(first + LANE, slice.instance_primitives);
        uint number = first + LANE - instance * slice.instance_primitives;
        uint position = HAS(SETUP_RESTART)
                            ? places[slice.first_word * SETUP_GROUP_SIZE + number].position
                            : (slice.first_primitive + number) * STRIDE;
        bool exists = first + LANE < slice.primitives && position != STAGE_NONE;
        uint existing = ballot(exists), place = count + bitCount(existing & lanes_below());
        if (first / WARP % WARPS == gl_SubgroupID && exists && place < limit) {
            copy_primitive(instance * slice.elements + assemble(number, position),
                           slice.record_offset, place);
        }
        count += bitCount(existing);
    }

    barrier();
    uint written = min(count, limit), id = gl_LocalInvocationIndex;
    if (id < FEEDBACK_BUFFERS)
        progress.feedback_offsets[id] += written * CORNERS * feedback.strides[id];
    if (id < 2 && feedback.query != 0)
        add_to_count(feedback.query / 4 + 2 * id, id == 0 ? written : count);
}
