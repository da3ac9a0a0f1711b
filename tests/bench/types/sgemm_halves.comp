#version 450
// sgemm_naive on matrices of halves. SUM is the type of its arithmetic.
// groups: 4 8 1
// buffers: f2048 f2048 z2048
// work: 262144 fma
#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifndef SUM
#define SUM float16_t
#endif
layout(local_size_x = 16, local_size_y = 8) in;
const uint N = 64;
layout(binding = 0) buffer B0 { float16_t a[]; };
layout(binding = 1) buffer B1 { float16_t b[]; };
layout(binding = 2) buffer B2 { float16_t c[]; };

void main() {
    uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    precise SUM sum = SUM(0);
    for (uint k = 0; k < N; k++)
        sum += SUM(a[row * N + k]) * SUM(b[k * N + col]);
    c[row * N + col] = float16_t(sum);
}
