#version 450
// Steps of a body round a fixed mass, in doubles: 6 sums, 7 products, a root and a quotient each.
// groups: 4 1 1 | 16 1 1
// buffers: f512 z1024 | f2048 z4096
// push: steps=4 | steps=8
// work: 1024 steps | 8192 steps
layout(local_size_x = 64) in;
layout(push_constant) uniform Run { int steps; };
layout(binding = 0) readonly buffer Starts { vec2 starts[]; };
layout(binding = 1) writeonly buffer Ends { dvec2 ends[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    dvec2 place = starts[i], speed = vec2(-starts[i].y, starts[i].x);
    for (int n = 0; n < steps; n++) {
        double square = dot(place, place) + 0.01LF;
        speed -= place * (0.05LF / (square * sqrt(square)));
        place += speed * 0.05LF;
    }
    ends[i] = place;
}
