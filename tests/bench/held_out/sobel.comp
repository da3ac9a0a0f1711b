#version 450
// The strength of edges in an RGBA8 storage image, by Sobel's 3x3 stencils on its brightness.
// Each of 8 neighbours takes 8 operations to unpack three channels and 3 to weigh them. The stencils
// take 12 and packing 6: 106 a pixel, at 16 a cycle.
// groups: 4 4 1 | 20 16 1
// images: source=random:32x32 edges=32x32 | source=random:160x128 edges=160x128
// work: 1024 pixels | 20480 pixels
// limit: 6784 arithmetic | 135680 arithmetic
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D edges;

float brightness(ivec2 at) {
    at = clamp(at, ivec2(0), imageSize(source) - 1);
    return dot(imageLoad(source, at).rgb, vec3(0.299, 0.587, 0.114));
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float near[3][3];
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            near[y][x] = brightness(at + ivec2(x - 1, y - 1));
    float across = near[0][2] + 2.0 * near[1][2] + near[2][2] - near[0][0] - 2.0 * near[1][0] - near[2][0];
    float down = near[2][0] + 2.0 * near[2][1] + near[2][2] - near[0][0] - 2.0 * near[0][1] - near[0][2];
    imageStore(edges, at, vec4(vec3(0.5 * length(vec2(across, down))), 1.0));
}
