layout(push_constant) uniform Push { vec4 box; uint value; };
layout(location = 0) out vec4 color;

void main()
{
    color = unpackUnorm4x8(value).bgra;
}
