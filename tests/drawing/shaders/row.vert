// Each instance is a rectangle to the right of the last, with the next value.
// The viewport is 256x256.
layout(push_constant) uniform Push { vec4 box; uint first_value; };
layout(location = 0) flat out uint value;

void main()
{
    vec2 corner = mix(box.xy, box.zw, vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1));
    corner.x += gl_InstanceIndex * (box.z - box.x);
    gl_Position = vec4(corner / 128 - 1, 0, 1);
    value = first_value + gl_InstanceIndex;
}
