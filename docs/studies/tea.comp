#version 450
// Encrypts each 64-bit block with the Tiny Encryption Algorithm, a common seed for random numbers.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Blocks { uvec2 blocks[]; };
layout(push_constant) uniform Key { uvec4 key; };

void main() {
    uvec2 v = blocks[gl_GlobalInvocationID.x];
    uint sum = 0;
    for (uint round = 0; round < 32; round++) {
        sum += 0x9e3779b9u;
        v.x += ((v.y << 4) + key.x) ^ (v.y + sum) ^ ((v.y >> 5) + key.y);
        v.y += ((v.x << 4) + key.z) ^ (v.x + sum) ^ ((v.x >> 5) + key.w);
    }
    blocks[gl_GlobalInvocationID.x] = v;
}
