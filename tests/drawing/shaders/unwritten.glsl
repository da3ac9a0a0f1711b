// As a vertex or a geometry shader, captures three outputs but writes only the middle one.
#ifdef GEOMETRY
layout(points) in;
layout(points, max_vertices = 1) out;
#endif
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out uvec2 before;
layout(location = 1, xfb_buffer = 0, xfb_offset = 8) out uint written;
layout(location = 2, xfb_buffer = 1, xfb_offset = 0) out uint alone;

void main()
{
    gl_PointSize = 1;
#ifdef GEOMETRY
    written = 100 + gl_PrimitiveIDIn;
    EmitVertex();
#else
    written = 100 + gl_VertexIndex;
#endif
}
