// The flat value, with bit 15 set on a back face, and above it the smooth one.
layout(location = 0) flat in uint value;
layout(location = 1) in float shade;
layout(location = 0) out uint color;

void main()
{
    color = value | (gl_FrontFacing ? 0 : 0x8000) | uint(shade) << 16;
}
