#version 450
// vecadd on 16,384 elements of type T. The buffers have room for the widest.
// groups: 256 1 1
// buffers: u16384:255 u16384:255 z16384
// work: 16384 elements
#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifndef T
#define T uint8_t
#endif
layout(local_size_x = 64) in;
layout(binding = 0) buffer B0 { T a[]; };
layout(binding = 1) buffer B1 { T b[]; };
layout(binding = 2) buffer B2 { T c[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    c[i] = a[i] + b[i];
}
