#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D ground;

void main() {
    float light = 0.2 + 0.8 * max(dot(normalize(normal), vec3(0.48, 0.8, 0.36)), 0.0);
    color = vec4(light * texture(ground, uv).rgb, 1.0);
}
