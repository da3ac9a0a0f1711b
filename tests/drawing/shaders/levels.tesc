layout(vertices = 1) out;
layout(location = 0) in float levels[][6];

void main()
{
    gl_TessLevelOuter = float[](levels[0][0], levels[0][1], levels[0][2], levels[0][3]);
    gl_TessLevelInner = float[](levels[0][4], levels[0][5]);
}
