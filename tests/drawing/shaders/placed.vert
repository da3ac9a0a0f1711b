// A point at the pixel that the vertex names, in a viewport of 16x16.
#ifdef ROUTED
#extension GL_ARB_shader_viewport_layer_array : require
#endif
#ifdef VIEWS
#extension GL_EXT_multiview : require
#endif
layout(location = 0) in uvec2 pixel;
layout(location = 0) flat out uint value;

void main()
{
    gl_Position = vec4((vec2(pixel) + 0.5) / 8 - 1, 0.5, 1);
    gl_PointSize = 1;
    value = 100 * gl_DrawID + gl_VertexIndex + 1;
#ifdef ROUTED
    gl_ViewportIndex = gl_VertexIndex;
#endif
#ifdef VIEWS
    value += 1000 * gl_ViewIndex;
#endif
}
