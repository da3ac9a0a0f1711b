#version 450
// One invocation of each subgroup takes a spin lock, and changes words that the lock guards.
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer State { uint lock, count, entries[]; };

void main() {
    if (!subgroupElect())
        return;
    for (uint round = 0; round < 2; round++) {
        while (atomicCompSwap(lock, 0, 1) != 0)
            ;
        memoryBarrierBuffer();
        uint place = count;
        entries[place] = gl_GlobalInvocationID.x;
        count = place + 1;
        memoryBarrierBuffer();
        atomicExchange(lock, 0);
    }
}
