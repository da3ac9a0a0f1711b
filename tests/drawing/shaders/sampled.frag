// Reports all that a fragment can know of its samples. test_samples.c has the model.
#if EARLY
layout(early_fragment_tests) in;
#endif
#if SHADING == 1
layout(location = 0) sample in vec2 place;
#else
layout(location = 0) in vec2 place;
#endif
layout(location = 1) centroid in vec2 at_centroid;
layout(location = 2) flat in uint value;
layout(location = 0) out vec4 added;
layout(location = 1) out vec4 places;
layout(location = 2) out vec4 probes;

void main()
{
    added = vec4(value, gl_SampleMaskIn[0], 1, (value % 9 + 0.25) / 8);
    places = vec4(place, at_centroid);
    probes = vec4(interpolateAtSample(place, int(value % 4)).x,
                  interpolateAtOffset(place, vec2(0.25, -0.125)).y, gl_FragCoord.zx);
#if SHADING == 2
    added.z = 1 + gl_SampleID + 8 * gl_SamplePosition.x + 64 * gl_SamplePosition.y;
#endif
#if SLOPES
    places.z += dFdx(place.x) - 1;
#endif
#if MASKS
    gl_SampleMask[0] = int(value * 7);
#endif
#if DISCARDS
    if ((value + gl_SampleMaskIn[0]) % 3 == 0)
        discard;
#endif
#if DEPTH
    gl_FragDepth = value % 16 / 16.0;
#endif
}
