layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value_shade_clip_cull;
layout(location = 0) flat out uint value;
layout(location = 1) out float shade;
out float gl_ClipDistance[1], gl_CullDistance[1];

void main()
{
    gl_Position = position;
    gl_PointSize = 3;
    value = uint(value_shade_clip_cull.x);
    shade = value_shade_clip_cull.y;
    gl_ClipDistance[0] = value_shade_clip_cull.z;
    gl_CullDistance[0] = value_shade_clip_cull.w;
}
