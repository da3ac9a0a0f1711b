#version 450
// Counts into 2,048 bins of shared memory, which each workgroup needs cleared.
// groups: 16 1 1
// buffers: u2048:2047 z2048
// work: 32768 words
#extension GL_EXT_null_initializer : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer B0 { uint keys[]; };
layout(binding = 1) buffer B1 { uint counts[]; };
shared uint bins[2048] = {};

void main() {
    uint i = gl_GlobalInvocationID.x, key = keys[i];
    atomicAdd(bins[key], 1);
    barrier();
    counts[i] = bins[key];
}
