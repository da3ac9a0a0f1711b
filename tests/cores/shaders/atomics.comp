#version 450
// Every atomic on a buffer, from all workgroups at once. Each has a word that they all contend for,
// and whose last value does not depend on their order.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Given { uint given[]; };
layout(binding = 1) buffer Totals { uint totals[]; };
layout(binding = 1) buffer Signed { int signed_totals[]; };
layout(binding = 2) buffer Olds { uint olds[]; };

void main() {
    uint i = gl_GlobalInvocationID.x, x = given[i], group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    olds[2 * i] = atomicAdd(totals[lane], 1);
    atomicOr(totals[32 + lane], 1u << group);
    atomicAnd(totals[64 + lane], ~(1u << group));
    atomicXor(totals[96 + lane], x);
    atomicMin(totals[128 + lane], x);
    atomicMax(totals[160 + lane], x);
    atomicMin(signed_totals[192 + lane], int(x));
    atomicMax(signed_totals[224 + lane], int(x));
    olds[2 * i + 1] = atomicExchange(totals[256 + lane], x);
    for (uint old = 0, seen; (seen = atomicCompSwap(totals[288 + lane], old, old + x)) != old;)
        old = seen;
}
