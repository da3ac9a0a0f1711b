#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_image_load_formatted : require
#include "common.glsl"
#include "box.glsl"
#include "sample_layouts.h"

// The driver fixes the images' formats, and channels pass through as bits.
layout(constant_id = 0) const uint MODE = LIBRARY_RESOLVE_AVERAGE;
layout(constant_id = 1) const uint SHIFT = 0;
layout(constant_id = 2) const uint WIDTH = 32;
layout(push_constant) uniform Parameters { library_resolve resolve; };
layout(binding = 0) uniform readonly uimage2DMSArray source;
layout(binding = 1) uniform uimage2DArray target;

const uint WORD = SHIFT / 32, MASK = ~0u >> 32 - WIDTH << SHIFT % 32;

// Only a depth that is a float takes a whole word.
uint extreme(uint a, uint b)
{
    bool is_less = WIDTH == 32 ? uintBitsToFloat(a) < uintBitsToFloat(b) : a < b;
    return is_less == (MODE == LIBRARY_RESOLVE_MIN) ? a : b;
}

void main()
{
    FOR_EACH_COLUMN(x, resolve.box) {
        FOR_EACH_ROW(y, resolve.box) {
            ivec3 from = ivec3(resolve.source_x + x, resolve.source_y + y, LAYER);
            ivec3 to = ivec3(resolve.target_x + x, resolve.target_y + y, LAYER);
            uvec4 samples[SAMPLE_COUNT], texel;
            for (int i = 0; i < SAMPLE_COUNT; i++)
                samples[i] = imageLoad(source, from, i);
            if (MODE == LIBRARY_RESOLVE_AVERAGE) {
                // Neither overflows, nor changes a value that all samples have.
                vec4 parts[SAMPLE_COUNT];
                for (int i = 0; i < SAMPLE_COUNT; i++)
                    parts[i] = uintBitsToFloat(samples[i]) / SAMPLE_COUNT;
                texel = floatBitsToUint((parts[0] + parts[1]) + (parts[2] + parts[3]));
            } else {
                uint chosen = samples[0][WORD] & MASK;
                for (int i = 1; i < SAMPLE_COUNT; i++)
                    chosen = extreme(chosen, samples[i][WORD] & MASK);
                texel = imageLoad(target, to);
                texel[WORD] = texel[WORD] & ~MASK | chosen;
            }
            imageStore(target, to, texel);
        }
    }
}
