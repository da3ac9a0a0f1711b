// A point on a pixel of a 128 x 128 target, which the vertex's number picks.
layout(location = 0) flat out uint number;

void main()
{
    number = gl_VertexIndex;
    uint pixel = number * 0x9e3779b1u >> 18;
    gl_Position = vec4((vec2(pixel % 128, pixel / 128) + 0.5) / 64 - 1, 0, 1);
    gl_PointSize = 1;
}
