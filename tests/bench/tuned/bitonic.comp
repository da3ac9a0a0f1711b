#version 450
// Sorts blocks of 512 keys with a bitonic network in shared memory.
// A block takes 2,048 accesses to move in and out. Each of 45 x 256 pairs takes two loads and, half
// of the time, two stores: 36,608 in all, at 16 a cycle.
// groups: 2 1 1 | 32 1 1
// buffers: u1024:1000000 | u16384:1000000
// work: 1024 keys | 16384 keys
// limit: 4576 accesses | 73216 accesses
layout(local_size_x = 256) in;
const uint N = 512;
layout(binding = 0) buffer Keys { uint keys[]; };
shared uint block[N];

void main() {
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * N;
    block[t] = keys[base + t];
    block[t + N / 2] = keys[base + t + N / 2];
    for (uint size = 2; size <= N; size *= 2) {
        for (uint stride = size / 2; stride > 0; stride /= 2) {
            barrier();
            uint low = 2 * t - (t & (stride - 1)), high = low + stride;
            bool ascending = (low & size) == 0;
            uint a = block[low], b = block[high];
            if ((a > b) == ascending) {
                block[low] = b;
                block[high] = a;
            }
        }
    }
    barrier();
    keys[base + t] = block[t];
    keys[base + t + N / 2] = block[t + N / 2];
}
