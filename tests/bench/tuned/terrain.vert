#version 450
// A grid of hills, in perspective.
layout(location = 0) in vec2 grid;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;

void main() {
    vec2 ground = vec2(6.0 * grid.x, 4.0 - 3.0 * grid.y);
    float height = 0.3 * sin(1.3 * ground.x) * cos(1.1 * ground.y);
    normal = vec3(-0.39 * cos(1.3 * ground.x) * cos(1.1 * ground.y), 1.0,
                  0.33 * sin(1.3 * ground.x) * sin(1.1 * ground.y));
    uv = 0.125 * ground;
    vec3 view = vec3(ground.x, 0.8 * (height - 2.5) + 0.6 * ground.y, 0.8 * ground.y - 0.6 * (height - 2.5));
    gl_Position = vec4(1.5 * view.x, -1.5 * view.y, 1.01 * view.z - 0.101, view.z);
}
