#version 450
// The cosine transform of each 8x8 block of a picture, by rows and then by columns.
// A pixel takes 4 accesses to move and 2 for each of 16 products, at 16 a cycle, and one cosine, at
// 2 a cycle in the same unit, with its store: 45 sixteenths of a cycle.
// groups: 4 4 1 | 32 24 1
// buffers: f1024 z1024 | f49152 z49152
// push: width=32 | width=256
// work: 1024 pixels | 49152 pixels
// limit: 2880 accesses | 138240 accesses
layout(local_size_x = 8, local_size_y = 8) in;
const float PI = 3.14159265;
layout(push_constant) uniform Size { uint width; };
layout(binding = 0) readonly buffer Input { float pixels[]; };
layout(binding = 1) writeonly buffer Output { float coefficients[]; };
shared float basis[8][8], block[8][8], rows[8][8];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint at = gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x;
    basis[y][x] = (y == 0 ? sqrt(0.125) : 0.5) * cos(float((2 * x + 1) * y) * PI / 16.0);
    block[y][x] = pixels[at];
    barrier();
    float sum = 0.0;
    for (uint k = 0; k < 8; k++)
        sum += block[y][k] * basis[x][k];
    rows[y][x] = sum;
    barrier();
    sum = 0.0;
    for (uint k = 0; k < 8; k++)
        sum += rows[k][x] * basis[y][k];
    coefficients[at] = sum;
}
