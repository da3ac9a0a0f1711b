// The last stage before the rasterizer, whichever STAGE that is. Each kind of output that it has
// tells the number of its point or patch.
#extension GL_ARB_gpu_shader_int64 : require
#if STAGE == 0
#define NUMBER gl_VertexIndex
#elif STAGE == 1
#define NUMBER gl_PrimitiveID
layout(isolines) in;
#else
#define NUMBER gl_PrimitiveIDIn
layout(points) in;
layout(points, max_vertices = 1) out;
#endif

struct Padded {
    uint before;
    uint64_t wide;
    uint after;
};
struct Nested {
    uint first;
    Padded padded[2];
    uint last;
};

layout(xfb_buffer = 0) out gl_PerVertex {
    layout(xfb_offset = 0) float gl_PointSize;
    layout(xfb_offset = 4) float gl_ClipDistance[2];
    layout(xfb_offset = 12) float gl_CullDistance[1];
};
layout(location = 0, xfb_buffer = 0, xfb_offset = 16) out uvec2 unwritten;
layout(location = 1, xfb_buffer = 0, xfb_offset = 24) out Nested nested;
layout(location = 9, xfb_buffer = 1, xfb_offset = 0) out uint unwritten_alone;

void main()
{
    gl_PointSize = 1 + NUMBER;
    gl_ClipDistance = float[](-2 - NUMBER, 3 + NUMBER);
    gl_CullDistance[0] = -4 - NUMBER;
    nested.first = 10 + NUMBER;
    for (uint i = 0; i < 2; i++)
        nested.padded[i] = Padded(20 + i, packUint2x32(uvec2(30 + i, NUMBER)), 40 + i);
    nested.last = 50 + NUMBER;
#if STAGE == 2
    EmitVertex();
#endif
}
