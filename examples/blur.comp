#version 450
// A Gaussian blur of any PNG file. --spec SIGMA=6 makes it wider.
//
//   ./heddle run examples/blur.comp --image source=weave.png -o blurred.png

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const float SIGMA = 2.5;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) uniform writeonly image2D result;

// A sample between two pixels weighs them both, so each one covers 2x2 pixels. This gives where to
// sample for the pixels at `first` and the one after it, and their weight together.
vec2 pair(float first) {
    vec2 distances = vec2(first, first + 1);
    vec2 weights = exp(-distances * distances / (2 * SIGMA * SIGMA)) + 1e-20;
    return vec2(first + weights.y / (weights.x + weights.y), weights.x + weights.y);
}

void main() {
    vec2 centre = vec2(gl_GlobalInvocationID.xy) + 0.5, size = vec2(imageSize(result));
    float reach = ceil(3 * SIGMA), total = 0;
    vec4 sum = vec4(0);
    for (float y = -reach; y <= reach; y += 2) {
        vec2 row = pair(y);
        for (float x = -reach; x <= reach; x += 2) {
            vec2 column = pair(x);
            vec2 at = clamp(centre + vec2(column.x, row.x), vec2(0.5), size - 0.5);
            sum += row.y * column.y * textureLod(source, at / size, 0);
            total += row.y * column.y;
        }
    }
    if (all(lessThan(centre, size)))
        imageStore(result, ivec2(gl_GlobalInvocationID.xy), sum / total);
}
