#version 450
// Transposes 128x128 bytes. No two lanes store to one word, so each store is two atomics.
// groups: 2 128 1
// buffers: u4096:255 z4096
// work: 16384 elements
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
const uint N = 128;
layout(binding = 0) buffer B0 { uint8_t a[]; };
layout(binding = 1) buffer B1 { uint8_t b[]; };

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    b[at.x * N + at.y] = a[at.y * N + at.x];
}
