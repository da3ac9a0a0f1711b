#version 450
layout(constant_id = 0) const float LEVEL = 1;
layout(vertices = 1) out;
layout(location = 0) in uint colors[];
layout(location = 0) patch out uint patch_color;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
    patch_color = colors[0];
    gl_TessLevelOuter = float[](LEVEL, LEVEL, LEVEL, LEVEL);
    gl_TessLevelInner = float[](LEVEL, LEVEL);
}
