#version 450
// Exclusive prefix sums of blocks of 512 integers, by an up-sweep and a down-sweep in shared memory.
// A block takes 2,048 accesses to move in and out, and 7 at each of 511 nodes: 5,625, at 16 a cycle.
// groups: 4 1 1 | 128 1 1
// buffers: u2048:1000 z2048 z4 | u65536:1000 z65536 z128
// work: 2048 items | 65536 items
// limit: 1406 accesses | 45000 accesses
layout(local_size_x = 256) in;
const uint N = 512;
layout(binding = 0) readonly buffer Input { uint values[]; };
layout(binding = 1) writeonly buffer Output { uint sums[]; };
layout(binding = 2) writeonly buffer Totals { uint totals[]; };
shared uint tree[N];

void main() {
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * N;
    tree[t] = values[base + t];
    tree[t + N / 2] = values[base + t + N / 2];
    uint stride = 1;
    for (uint nodes = N / 2; nodes > 0; nodes >>= 1) {
        barrier();
        if (t < nodes)
            tree[stride * (2 * t + 2) - 1] += tree[stride * (2 * t + 1) - 1];
        stride *= 2;
    }
    if (t == 0) {
        totals[gl_WorkGroupID.x] = tree[N - 1];
        tree[N - 1] = 0;
    }
    for (uint nodes = 1; nodes < N; nodes *= 2) {
        stride >>= 1;
        barrier();
        if (t < nodes) {
            uint left = stride * (2 * t + 1) - 1, right = stride * (2 * t + 2) - 1;
            uint carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier();
    sums[base + t] = tree[t];
    sums[base + t + N / 2] = tree[t + N / 2];
}
