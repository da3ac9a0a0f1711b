#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in float light;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D wood;

void main() {
    color = vec4(light * texture(wood, 0.25 * uv).rgb, 1.0);
}
