// Does what routed.vert leaves out.
#extension GL_EXT_multiview : require
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) flat in uvec3 routes[];
layout(location = 0) flat out uvec3 route;

void main()
{
    for (int i = 0; i < 3; i++) {
        route = routes[i];
        gl_Position = gl_in[i].gl_Position;
#if LAYERS
        gl_Layer = int(route.y);
#endif
#if VIEWPORTS
        gl_ViewportIndex = int(route.z);
#endif
#if VIEWS
        gl_Position.x += gl_ViewIndex / 32.0;
#endif
        EmitVertex();
    }
}
