#version 450
// Fourier transforms of 256 complex points, radix 2, in shared memory.
// Each of 8 x 128 butterflies takes 8 accesses, at 16 a cycle, and a sine and a cosine, at 2 a cycle
// in the same unit. With 2,048 accesses to move in and out, a transform takes 1,664 cycles.
// groups: 2 1 1 | 64 1 1
// buffers: f1024 z1024 | f32768 z32768
// work: 512 points | 16384 points
// limit: 3328 accesses | 106496 accesses
layout(local_size_x = 128) in;
const uint BITS = 8, N = 1 << BITS;
const float PI = 3.14159265;
layout(binding = 0) readonly buffer Input { vec2 signal[]; };
layout(binding = 1) writeonly buffer Output { vec2 spectrum[]; };
shared vec2 points[N];

vec2 multiply(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

void main() {
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * N;
    for (uint i = t; i < N; i += N / 2)
        points[bitfieldReverse(i) >> (32 - BITS)] = signal[base + i];
    barrier();
    for (uint span = 1; span < N; span *= 2) {
        uint k = t % span, even = 2 * (t - k) + k, odd = even + span;
        float angle = -PI * float(k) / float(span);
        vec2 a = points[even], b = multiply(points[odd], vec2(cos(angle), sin(angle)));
        points[even] = a + b;
        points[odd] = a - b;
        barrier();
    }
    for (uint i = t; i < N; i += N / 2)
        spectrum[base + i] = points[i];
}
