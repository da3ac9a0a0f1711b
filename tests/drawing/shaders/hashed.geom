// Gives the ends of a line of hashed.tese, plus the number of its patch.
layout(lines) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0) in uint ends[];
layout(location = 0, xfb_offset = 0) out uint hash;

void main()
{
    for (int i = 0; i < 2; i++) {
        hash = ends[i] + gl_PrimitiveIDIn;
        EmitVertex();
    }
}
