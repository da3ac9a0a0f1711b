// With routed.tesc, does what routed.vert leaves out.
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
layout(quads) in;
layout(location = 0) patch in uvec3 patch_route;
layout(location = 0) flat out uvec3 route;

void main()
{
    route = patch_route;
    gl_Position = mix(gl_in[0].gl_Position, gl_in[3].gl_Position, gl_TessCoord.xyzz);
#if LAYERS
    gl_Layer = int(route.y);
#endif
#if VIEWPORTS
    gl_ViewportIndex = int(route.z);
#endif
#if VIEWS
    gl_Position.x -= gl_ViewIndex / 32.0;
#endif
}
