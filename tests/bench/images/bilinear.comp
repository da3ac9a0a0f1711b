#version 450
// Bilinear samples of an RGBA8 image that stays in the texel cache. Each lane takes its own path.
// groups: 8 8 1
// images: image=random:16x16 result=64x64
// work: 262144 samples | 524288 samples
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1, rgba8) uniform writeonly image2D result;

void main() {
    vec2 at = vec2(gl_GlobalInvocationID.xy) * 0.0391, step = at.yx * 0.001 + 0.0007;
    vec4 sum = vec4(0);
    for (int k = 0; k < SAMPLES; k++, at += step)
        sum += textureLod(image, at, 0);
    imageStore(result, ivec2(gl_GlobalInvocationID.xy), sum / SAMPLES);
}
