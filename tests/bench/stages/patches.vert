#version 450
// Each vertex is a square patch, with SIDE of them across the picture.
layout(constant_id = 0) const int SIDE = 1;
layout(location = 0) out uint color;

void main()
{
    vec2 corner = vec2(gl_VertexIndex % SIDE, gl_VertexIndex / SIDE) * 2 / SIDE - 1;
    gl_Position = vec4(corner, corner + 2.0 / SIDE);
    color = uint(gl_VertexIndex) * 0x9e3779b9u;
}
