// Each instance is a rectangle, in sixty-fourths of its viewport, that names a layer and a viewport.
// Each view sees it one further to the right. Takes LAYERS, VIEWPORTS and VIEWS.
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
layout(location = 0) in uvec4 box;
layout(location = 1) in uvec3 value_layer_viewport;
layout(location = 0) flat out uint value;

void main()
{
    vec2 corner = mix(vec2(box.xy), vec2(box.zw), vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1));
    value = value_layer_viewport.x;
#if LAYERS
    gl_Layer = int(value_layer_viewport.y);
#endif
#if VIEWPORTS
    gl_ViewportIndex = int(value_layer_viewport.z);
#endif
#if VIEWS
    corner.x += gl_ViewIndex;
#endif
    gl_Position = vec4(corner / 32 - 1, 0.25, 1);
}
