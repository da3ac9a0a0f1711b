// The value, and above it the layer or view and the viewport. With INPUT, adds an attachment.
#extension GL_EXT_multiview : require
layout(push_constant) uniform Push { uint added; };
layout(location = 0) flat in uvec3 route;
layout(location = 0) out uint color;
#if INPUT
layout(input_attachment_index = 0, binding = 0) uniform usubpassInput earlier;
#endif

void main()
{
    color = route.x + added | gl_Layer + gl_ViewIndex << 16 | gl_ViewportIndex << 24;
#if INPUT
    color += subpassLoad(earlier).x;
#endif
}
