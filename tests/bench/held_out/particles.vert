#version 450
// Squares an eighth of the picture wide, an instance each, along a spiral.
layout(location = 0) out vec2 offset;
layout(location = 1) flat out vec3 tint;

void main() {
    float n = float(gl_InstanceIndex), angle = 2.39996 * n;
    vec2 center = 0.85 * sqrt(fract(0.618034 * n + 0.1)) * vec2(cos(1.3 * angle), sin(1.3 * angle));
    offset = 2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1.0;
    tint = 0.5 + 0.5 * cos(0.1 * n + vec3(0.0, 2.0, 4.0));
    gl_Position = vec4(center + 0.125 * offset, 0.0, 1.0);
}
