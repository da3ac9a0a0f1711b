#version 450
// Walks rays from cell to cell through a city of blocks whose heights come from a hash.
// A step takes 9 operations to test its cell and 7 to reach the next. The rays take 23,816 and 157,111
// steps in all: at 16 a cycle.
// groups: 4 3 1 | 10 8 1
// images: picture=32x24 | picture=80x64
// work: 768 rays | 5120 rays
// limit: 23816 arithmetic | 157111 arithmetic
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2D picture;

uint hash(ivec2 at) {
    uint h = uint(at.x) * 0x9e3779b1u + uint(at.y) * 0x85ebca77u;
    return (h ^ (h >> 15)) * 0xc2b2ae3du;
}

void main() {
    vec2 size = vec2(imageSize(picture));
    vec2 uv = (2.0 * vec2(gl_GlobalInvocationID.xy) + 1.0 - size) / size.y;
    vec3 eye = vec3(0.37, 13.21, 0.59), ray = normalize(vec3(uv.x + 0.313, -uv.y - 0.871, 1.5));
    ivec3 cell = ivec3(floor(eye)), stride = ivec3(sign(ray));
    vec3 span = abs(1.0 / ray), next = (sign(ray) * (vec3(cell) - eye + 0.5) + 0.5) * span;
    vec3 color = vec3(0.6, 0.75, 0.9);
    float shade = 1.0;
    for (int i = 0; i < 48; i++) {
        uint block = hash(cell.xz >> 1);
        if (cell.y <= int(block >> 29)) {
            color = shade * (0.4 + 0.6 * unpackUnorm4x8(block).rgb);
            break;
        }
        if (next.x < next.y && next.x < next.z) {
            next.x += span.x;
            cell.x += stride.x;
            shade = 0.6;
        } else if (next.y < next.z) {
            next.y += span.y;
            cell.y += stride.y;
            shade = 1.0;
        } else {
            next.z += span.z;
            cell.z += stride.z;
            shade = 0.8;
        }
    }
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(color, 1.0));
}
