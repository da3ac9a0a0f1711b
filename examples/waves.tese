#version 450
// The evaluation half of waves.tesc.

layout(triangles, equal_spacing) in;

layout(binding = 0) uniform Camera { mat4 model, view, projection; };

layout(location = 0) in Corner { vec3 position, normal; } corners[];
layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;

void main() {
    vec3 position = mat3(corners[0].position, corners[1].position, corners[2].position) * gl_TessCoord;
    vec3 normal = normalize(mat3(corners[0].normal, corners[1].normal, corners[2].normal) * gl_TessCoord);
    float phase = 50 * position.y;
    world_position = position + 0.012 * sin(phase) * normal;
    world_normal = normal - 0.6 * cos(phase) * (vec3(0, 1, 0) - normal.y * normal);
    gl_Position = projection * (view * vec4(world_position, 1));
}
