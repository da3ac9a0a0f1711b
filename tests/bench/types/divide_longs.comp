#version 450
// Divides 64-bit numbers by others of every length.
// groups: 64 1 1
// buffers: u8192:4294967295 u8192:4294967295 z8192
// work: 4096 divisions
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B0 { uvec2 a[]; };
layout(binding = 1) buffer B1 { uvec2 b[]; };
layout(binding = 2) buffer B2 { uint64_t c[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    c[i] = pack64(a[i]) / (pack64(b[i]) >> gl_LocalInvocationID.x | 1);
}
