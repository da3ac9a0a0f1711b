#version 450
layout(location = 0) out uint color;

void main()
{
    gl_Position = vec4(vec2(gl_VertexIndex & 31, gl_VertexIndex >> 5) / 16 - 1, 0, 1);
    gl_PointSize = 1;
    color = uint(gl_VertexIndex) * 0x9e3779b9u;
}
