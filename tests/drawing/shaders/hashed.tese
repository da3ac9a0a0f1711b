// A line, whose points each mix other outputs of hashed.tesc. With GEOMETRY, a later stage captures.
layout(isolines) in;
layout(location = 0) in Corner { uint own, pair[2]; } corners[];
layout(location = 3) patch in Whole { uint first, items[4]; } whole;
#if GEOMETRY
layout(location = 0) out uint hash;
#else
layout(location = 0, xfb_offset = 0) out uint hash;
#endif

void main()
{
    uint step = uint(round(gl_TessCoord.x * gl_TessLevelOuter[1]));
    uint pick = MIX(whole.items[step % 4], gl_PrimitiveID), vertex = pick % gl_PatchVerticesIn;
    hash = MIX(MIX(corners[vertex].own, corners[vertex].pair[pick >> 31]), corners[0].pair[1]);
}
