#version 450
// Shrinks each triangle of a model a little, and gives it one normal:
//
//   ./heddle run examples/lit.vert examples/facets.geom examples/lit.frag --mesh examples/knot.obj

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

layout(location = 0) in vec3 corners[];
layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;

void main() {
    vec4 center = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3;
    for (int i = 0; i < 3; i++) {
        world_position = corners[i];
        world_normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
        gl_Position = mix(gl_in[i].gl_Position, center, 0.15);
        EmitVertex();
    }
}
