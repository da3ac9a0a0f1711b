#version 450
// Keeps the positive values of each block of 256, in order, by ballots and a scan of their counts.
// An item is read and half of them are written: 6 bytes, at 16 a cycle.
// groups: 8 1 1 | 256 1 1
// buffers: f2048 z2048 z8 | f65536 z65536 z256
// work: 2048 items | 65536 items
// limit: 768 memory | 24576 memory
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { float values[]; };
layout(binding = 1) writeonly buffer Output { float kept[]; };
layout(binding = 2) writeonly buffer Counts { uint counts[]; };
shared uint offsets[64];

void main() {
    float value = values[gl_GlobalInvocationID.x];
    bool keep = value > 0.0;
    uvec4 ballot = subgroupBallot(keep);
    uint count = subgroupBallotBitCount(ballot), before = subgroupBallotExclusiveBitCount(ballot);
    if (subgroupElect())
        offsets[gl_SubgroupID] = count;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        uint total = 0;
        for (uint i = 0; i < gl_NumSubgroups; i++) {
            uint next = total + offsets[i];
            offsets[i] = total;
            total = next;
        }
        counts[gl_WorkGroupID.x] = total;
    }
    barrier();
    if (keep)
        kept[gl_WorkGroupID.x * 256 + offsets[gl_SubgroupID] + before] = value;
}
