layout(vertices = 1) out;

void main()
{
    gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 1;
}
