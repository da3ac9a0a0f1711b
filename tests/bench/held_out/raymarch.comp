#version 450
// Marches rays through the distance field of a ball blended into a rounded box, on a floor.
// The field takes 25 operations, and a step 6 more. The rays take 10,471 and 88,980 steps in all, and the
// normals are not counted: at 16 a cycle.
// groups: 4 3 1 | 12 8 1
// images: picture=32x24 | picture=96x64
// work: 768 rays | 6144 rays
// limit: 20287 arithmetic | 172398 arithmetic
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2D picture;

float smooth_min(float a, float b, float k) {
    float h = max(k - abs(a - b), 0.0) / k;
    return min(a, b) - h * h * k * 0.25;
}

float field(vec3 p) {
    float ball = length(p - vec3(0.6, 0.3, 0.0)) - 0.6;
    float box = length(max(abs(p + vec3(0.5, 0.2, 0.0)) - vec3(0.5), 0.0)) - 0.1;
    return min(smooth_min(ball, box, 0.3), p.y + 0.8);
}

vec3 normal_at(vec3 p) {
    const vec2 e = vec2(0.01, 0.0);
    return normalize(vec3(field(p + e.xyy) - field(p - e.xyy), field(p + e.yxy) - field(p - e.yxy),
                          field(p + e.yyx) - field(p - e.yyx)));
}

void main() {
    vec2 size = vec2(imageSize(picture));
    vec2 uv = (2.0 * vec2(gl_GlobalInvocationID.xy) + 1.0 - size) / size.y;
    vec3 eye = vec3(0.0, 0.4, 3.0), ray = normalize(vec3(uv.x, -uv.y - 0.3, -2.0));
    vec3 color = vec3(0.5, 0.7, 0.9) - 0.4 * ray.y;
    float t = 0.0;
    for (int i = 0; i < 64 && t < 12.0; i++) {
        vec3 p = eye + t * ray;
        float d = field(p);
        if (d < 0.002) {
            float light = max(dot(normal_at(p), normalize(vec3(0.5, 0.8, 0.4))), 0.0);
            color = mix(color, vec3(0.9, 0.6, 0.4) * (0.15 + light), exp(-0.02 * t * t));
            break;
        }
        t += d;
    }
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(sqrt(color), 1.0));
}
