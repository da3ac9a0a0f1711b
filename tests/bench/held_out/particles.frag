#version 450
layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec3 tint;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(tint, 0.8 * (1.0 - smoothstep(0.0, 1.0, dot(offset, offset))));
}
