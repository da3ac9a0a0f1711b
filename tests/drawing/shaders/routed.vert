// Each instance is a rectangle, in sixty-fourths of its viewport, that names a layer and a viewport.
// Each view sees it one further to the right. Takes LAYERS, VIEWPORTS and VIEWS, which with CHAINED
// are left to a later stage.
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
layout(location = 0) in uvec4 box;
layout(location = 1) in uvec3 value_layer_viewport;
layout(location = 0) flat out uvec3 route;

void main()
{
    vec2 corner = mix(vec2(box.xy), vec2(box.zw), vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1));
    route = value_layer_viewport;
#if LAYERS && !CHAINED
    gl_Layer = int(route.y);
#endif
#if VIEWPORTS && !CHAINED
    gl_ViewportIndex = int(route.z);
#endif
#if VIEWS && !CHAINED
    corner.x += gl_ViewIndex;
#endif
    gl_Position = vec4(corner / 32 - 1, 0.25, 1);
}
