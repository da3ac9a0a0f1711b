#version 450
// Sorts blocks of 256 keys by merging runs: each key finds its rank in the other run by bisection.
// A key takes 4 accesses to move in and out, and in 8 rounds 16 more and at least 29 probes: 49, at
// 16 a cycle.
// groups: 4 1 1 | 48 1 1
// buffers: u1024:1000000 | u12288:1000000
// work: 1024 keys | 12288 keys
// limit: 3136 accesses | 37632 accesses
layout(local_size_x = 256) in;
const uint N = 256;
layout(binding = 0) buffer Keys { uint keys[]; };
shared uint runs[2][N];

void main() {
    uint t = gl_LocalInvocationID.x, from = 0;
    runs[0][t] = keys[gl_GlobalInvocationID.x];
    barrier();
    for (uint width = 1; width < N; width *= 2) {
        uint key = runs[from][t], start = t & ~(width - 1), other = start ^ width;
        bool second = other < start;
        uint low = 0, high = width;
        while (low < high) {
            uint middle = (low + high) / 2, probe = runs[from][other + middle];
            if (probe < key || (second && probe == key))
                low = middle + 1;
            else
                high = middle;
        }
        runs[1 - from][min(start, other) + t - start + low] = key;
        from = 1 - from;
        barrier();
    }
    keys[gl_GlobalInvocationID.x] = runs[from][t];
}
