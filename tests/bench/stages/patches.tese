#version 450
layout(quads) in;
layout(location = 0) patch in uint patch_color;
layout(location = 0) flat out uint color;

void main()
{
    gl_Position = vec4(mix(gl_in[0].gl_Position.xy, gl_in[0].gl_Position.zw, gl_TessCoord.xy), 0, 1);
    color = patch_color;
}
