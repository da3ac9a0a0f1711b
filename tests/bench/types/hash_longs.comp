#version 450
// Mixes each 64-bit number 16 times, with an addition, a shift, an xor and a multiplication.
// groups: 32 1 1
// buffers: z4096
// work: 32768 rounds
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B0 { uint64_t hashes[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint64_t x = hashes[i] + i;
    for (uint k = 0; k < 16; k++) {
        x += 0x9e3779b97f4a7c15ul;
        x = (x ^ x >> 29) * 0xd1342543de82ef95ul;
    }
    hashes[i] = x;
}
