// Gives the samples of some pixels different values, in each of COLORS attachments of TYPE.
layout(push_constant) uniform Push { vec4 box; uint seed; };
#if COLORS
layout(location = 0) out TYPE colors[COLORS];
#else
TYPE colors[1];
#endif

void main()
{
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint key = seed + pixel.x * 31 + pixel.y * 977 + (pixel.x % 3 == 0 ? 0 : gl_SampleID * 7919);
    for (uint i = 0; i < COLORS; i++) {
        uvec4 bytes = (key + i) * uvec4(2654435761u, 2246822519u, 3266489917u, 668265263u) >> 24;
        colors[i] = TYPE(bytes) / TYPE(SCALE);
    }
    gl_FragDepth = float(key * 2654435761u >> 16) / 65536;
    gl_SampleMask[0] = int(key * 3266489917u >> 28) | int(seed & 1) * 15;
}
