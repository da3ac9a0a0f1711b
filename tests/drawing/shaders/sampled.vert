// Positions are in pixels, from the corner of a viewport of 128x32.
layout(location = 0) in vec4 position; // x, y, depth and a clip distance
layout(location = 1) in uint value;
layout(location = 0) out vec2 place;
layout(location = 1) out vec2 at_centroid;
layout(location = 2) flat out uint flat_value;

void main()
{
    gl_Position = vec4(position.xy / vec2(64, 16) - 1, position.z, 1);
    gl_PointSize = 2.75;
    gl_ClipDistance[0] = position.w;
    at_centroid = place = position.xy;
    flat_value = value;
}
