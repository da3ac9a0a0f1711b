#version 450
// One round of Bellman and Ford's shortest paths over a list of random edges.
// An edge is 12 bytes, and a node, of which there is one to 16 edges, 12 more: at 16 a cycle.
// groups: 16 1 1 | 256 1 1
// buffers: u2048:127 u2048:127 u2048:99 u128:999 u128:999 | u32768:2047 u32768:2047 u32768:99 u2048:999 u2048:999
// work: 2048 edges | 32768 edges
// limit: 1632 memory | 26112 memory
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Sources { uint source[]; };
layout(binding = 1) readonly buffer Targets { uint target[]; };
layout(binding = 2) readonly buffer Weights { uint weight[]; };
layout(binding = 3) readonly buffer Before { uint before[]; };
layout(binding = 4) buffer After { uint after[]; };

void main() {
    uint edge = gl_GlobalInvocationID.x;
    if (edge >= weight.length())
        return;
    uint to = target[edge], through = before[source[edge]] + weight[edge];
    if (through < before[to])
        atomicMin(after[to], through);
}
