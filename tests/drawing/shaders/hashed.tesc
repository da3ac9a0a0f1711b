// Mixes all that it can see of a patch, in steps that barriers part. Takes VERTICES.
layout(vertices = VERTICES) out;
layout(location = 0) flat in uint numbers[];
layout(location = 0) out Corner { uint own, pair[2]; } corners[];
layout(location = 3) patch out Whole { uint first, items[4]; } whole;

void main()
{
    uint hash = gl_PrimitiveID << 8 | gl_InvocationID;
    for (int i = 0; i < gl_PatchVerticesIn; i++)
        hash = MIX(hash, numbers[i]);
    corners[gl_InvocationID].own = hash;
    barrier();
    uint neighbor = corners[(gl_InvocationID + 1) % VERTICES].own;
    if (gl_InvocationID == VERTICES - 1)
        whole.first = neighbor;
    barrier();
    corners[gl_InvocationID].own = ~hash;
    corners[gl_InvocationID].pair[hash & 1] = neighbor;
    corners[gl_InvocationID].pair[~hash & 1] = whole.first;
    for (int i = gl_InvocationID; i < 4; i += VERTICES)
        whole.items[i] = MIX(whole.first, i);
    gl_TessLevelOuter[0] = 1;
    gl_TessLevelOuter[1] = whole.first % 5;
}
