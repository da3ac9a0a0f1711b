// Captures the tessellator's points. Takes MODES.
layout(MODES) in;
layout(location = 0, xfb_offset = 0) out vec4 point;

void main()
{
    point = vec4(gl_TessCoord, gl_PrimitiveID);
    gl_PointSize = 1;
}
