#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out uint number;
void main()
{
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        number = i + 1;
        EmitVertex();
    }
}
