#version 450
// More live values than there are registers, and than fit in a small cache.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Given { uint given[]; };
layout(binding = 1) buffer Results { uint results[]; };

#define EIGHT(f, p, n) f(p##0, n) f(p##1, n + 1) f(p##2, n + 2) f(p##3, n + 3) \
    f(p##4, n + 4) f(p##5, n + 5) f(p##6, n + 6) f(p##7, n + 7)
#define EACH(f) EIGHT(f, A, 0) EIGHT(f, B, 8) EIGHT(f, C, 16) EIGHT(f, D, 24) EIGHT(f, E, 32) \
    EIGHT(f, F, 40) EIGHT(f, G, 48) EIGHT(f, H, 56) EIGHT(f, I, 64)
#define DECLARE(x, n) uint v##x = given[i + n];
#define COLLECT(x, n) sum = sum * 31 + v##x;

void main() {
    uint i = gl_GlobalInvocationID.x, sum = 0;
    EACH(DECLARE)
    results[i] = 0; // It may alias `given`, so no load can wait until its value is needed.
    barrier();
    EACH(COLLECT)
    results[i] = sum;
}
