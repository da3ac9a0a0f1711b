#version 450
// sgemm_naive, with its matrices reached by device address.
// groups: 4 8 1
// push: a=random:4096 b=random:4096 c=zeros:4096
// work: 262144 fma
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 16, local_size_y = 8) in;
const uint N = 64;
layout(buffer_reference, buffer_reference_align = 4) buffer Matrix { float at[]; };
layout(push_constant) uniform Push { Matrix a, b, c; };

void main() {
    uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = 0.0;
    for (uint k = 0; k < N; k++)
        sum += a.at[row * N + k] * b.at[k * N + col];
    c.at[row * N + col] = sum;
}
