#version 450
// One step of heat diffusion on a grid, by a five-point stencil with clamped edges.
// A cell is read once and written once: 8 bytes, at 16 a cycle.
// groups: 4 4 1 | 20 20 1
// buffers: f4096 z4096 | f102400 z102400
// push: width=64 height=64 rate=0.2 | width=320 height=320 rate=0.2
// work: 4096 cells | 102400 cells
// limit: 2048 memory | 51200 memory
layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform Grid { int width, height; float rate; };
layout(binding = 0) readonly buffer Before { float before[]; };
layout(binding = 1) writeonly buffer After { float after[]; };

float cell(int x, int y) {
    return before[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

void main() {
    int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
    if (x >= width || y >= height)
        return;
    float here = cell(x, y);
    float around = cell(x - 1, y) + cell(x + 1, y) + cell(x, y - 1) + cell(x, y + 1);
    after[y * width + x] = here + rate * (around - 4.0 * here);
}
