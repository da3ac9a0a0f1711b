#version 450
// Copies a texture to an image of bytes. Neighbouring texels share a word and belong to different
// workgroups, each of which also reads its own back.
layout(local_size_y = 32) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, r8) uniform image2D copy;
layout(binding = 2) buffer Seen { uint seen[]; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(copy, at, textureLod(source, (vec2(at) + 0.5) / vec2(textureSize(source, 0)), 0));
    seen[at.y * gl_NumWorkGroups.x + at.x] = uint(round(255 * imageLoad(copy, at).r));
}
