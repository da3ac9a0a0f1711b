#version 450
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 color;
void main()
{
    if (gl_FragCoord.x + gl_FragCoord.y < 1.5)
        debugPrintfEXT("at %.1f", gl_FragCoord.x);
    color = vec4(1, 0, 1, 1);
}
