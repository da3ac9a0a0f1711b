#version 450
// Divides each triangle of a model, for waves.tese to ripple:
//
//   ./heddle run examples/lit.vert examples/waves.tesc examples/waves.tese examples/lit.frag \
//       --mesh examples/knot.obj

layout(vertices = 3) out;

layout(location = 0) in vec3 positions[];
layout(location = 1) in vec3 normals[];
layout(location = 0) out Corner { vec3 position, normal; } corners[];

void main() {
    int i = gl_InvocationID;
    corners[gl_InvocationID].position = positions[i];
    corners[gl_InvocationID].normal = normals[i];
    // An edge's level depends on its own ends alone, so its two triangles agree and leave no crack.
    gl_TessLevelOuter[i] = 50 * distance(positions[(i + 1) % 3], positions[(i + 2) % 3]);
    barrier();
    if (i == 0)
        gl_TessLevelInner[0] = (gl_TessLevelOuter[0] + gl_TessLevelOuter[1] + gl_TessLevelOuter[2]) / 3;
}
