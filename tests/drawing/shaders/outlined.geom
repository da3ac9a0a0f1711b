// Passes on what outlined.vert makes.
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) flat in uint values[];
layout(location = 1) in float shades[];
layout(location = 0) flat out uint value;
layout(location = 1) out float shade;
in gl_PerVertex { vec4 gl_Position; float gl_PointSize, gl_ClipDistance[1], gl_CullDistance[1]; } gl_in[];
out float gl_ClipDistance[1], gl_CullDistance[1];

void main()
{
    for (int i = 0; i < 3; i++) {
        value = values[i];
        shade = shades[i];
        gl_Position = gl_in[i].gl_Position;
        gl_PointSize = gl_in[i].gl_PointSize;
        gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[0];
        gl_CullDistance[0] = gl_in[i].gl_CullDistance[0];
        EmitVertex();
    }
}
