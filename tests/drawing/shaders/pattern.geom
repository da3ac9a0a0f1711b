// Emits a pattern of strips to streams 0 and 2, from a hash of all its inputs. test_geometry.c
// defines the layout, and has a model of this.
layout(INPUT, invocations = INVOCATIONS) in;
layout(OUTPUT, max_vertices = VERTICES) out;
layout(location = 0) in uint number[];
layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out uint first;
layout(location = 1, stream = 2, xfb_buffer = 1, xfb_offset = 0) out uint second;
out gl_PerVertex { float gl_PointSize; };
layout(binding = 0) buffer Counter { uint invocations; };

uint next(uint hash, uint value)
{
    hash = (hash ^ value) * 0x9e3779b1u;
    return hash ^ hash >> 15;
}

void main()
{
    atomicAdd(invocations, 1);
    uint hash = next(gl_PrimitiveIDIn << 8, gl_InvocationID + 1);
    for (int i = 0; i < number.length(); i++)
        hash = next(hash, number[i]);
    hash = next(hash, number[hash % number.length()]);
    uint count = hash >> 28 == 0 ? VERTICES : hash % (min(VERTICES, 7) + 1);
    for (uint i = 0; i < count; i++) {
        hash = next(hash, i);
        gl_PointSize = 1;
        if ((hash & 3) != 0) {
            first = hash;
            EmitStreamVertex(0);
        } else {
            second = hash;
            EmitStreamVertex(2);
        }
        if (hash >> 29 == 0)
            EndStreamPrimitive(0);
        if (hash >> 29 == 1)
            EndStreamPrimitive(2);
    }
}
