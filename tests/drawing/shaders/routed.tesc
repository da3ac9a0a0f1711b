// Takes a whole rectangle of routed.vert, and moves it to the right by twice the view's number.
#extension GL_EXT_multiview : require
layout(vertices = 4) out;
layout(location = 0) flat in uvec3 routes[];
layout(location = 0) patch out uvec3 patch_route;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
#if VIEWS
    gl_out[gl_InvocationID].gl_Position.x += gl_ViewIndex / 16.0;
#endif
    patch_route = routes[0];
    gl_TessLevelOuter[gl_InvocationID] = 1 + (routes[0].x >> gl_InvocationID & 1);
    gl_TessLevelInner = float[](1, 1);
}
