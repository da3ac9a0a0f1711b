#version 450
// Rows of turned cubes, an instance each, in perspective.
layout(location = 0) out vec2 uv;
layout(location = 1) flat out float light;

void main() {
    const vec2 corners[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));
    int face = gl_VertexIndex / 6;
    uv = corners[gl_VertexIndex % 6];
    vec3 normal = vec3(0.0, 0.0, face < 3 ? 1.0 : -1.0), p = vec3(2.0 * uv - 1.0, normal.z);
    for (int i = 0; i < face % 3; i++) {
        p = p.yzx;
        normal = normal.yzx;
    }
    float angle = 0.5 + 0.7 * float(gl_InstanceIndex), c = cos(angle), s = sin(angle);
    mat3 turn = mat3(1, 0, 0, 0, 0.8, 0.6, 0, -0.6, 0.8) * mat3(c, 0, -s, 0, 1, 0, s, 0, c);
    ivec3 slot = ivec3(gl_InstanceIndex % 3, gl_InstanceIndex / 3 % 3, gl_InstanceIndex / 9);
    p = turn * p + vec3(3.5 * vec2(slot.xy - 1), 10.0 + 4.0 * float(slot.z));
    light = 0.3 + 0.7 * max(dot(turn * normal, vec3(0.36, -0.48, -0.8)), 0.0);
    gl_Position = vec4(1.8 * p.xy, 1.05 * p.z - 1.05, p.z);
}
