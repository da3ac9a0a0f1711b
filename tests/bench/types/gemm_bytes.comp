#version 450
// 64x64 product of matrices of bytes, summed in 32 bits. A word holds four steps of the sum.
// groups: 4 8 1
// buffers: u1024:4294967295 u1024:4294967295 z4096
// work: 262144 fma
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16, local_size_y = 8) in;
const uint N = 64, WORDS = N / 4;
layout(binding = 0) buffer B0 { uint a[]; };
layout(binding = 1) buffer B1 { uint b[]; };
layout(binding = 2) buffer B2 { int c[]; };

void main() {
    uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    int sum = 0;
    for (uint k = 0; k < WORDS; k++) {
        ivec4 products = ivec4(unpack8(int(a[row * WORDS + k]))) * unpack8(int(b[k * N + col]));
        sum += products.x + products.y + products.z + products.w;
    }
    c[row * N + col] = sum;
}
