#version 450
// Overlapping windows, an instance each, half of the picture wide and high.
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    vec2 origin = vec2(gl_InstanceIndex * 5 % 16, gl_InstanceIndex * 7 % 16) / 16.0 - 1.0;
    uv = corner;
    tint = vec4(1.0 - 0.3 * corner, 1.0, 0.9 - 0.4 * corner.y);
    gl_Position = vec4(origin + corner, 0.0, 1.0);
}
