#version 450
// One operation on doubles, STEP, 32 times in a row. Lanes differ in their signs and exponents.
// groups: 16 1 1
// buffers: f1024 z2048
// work: 32768 operations
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { float inputs[]; };
layout(binding = 1) writeonly buffer Results { double results[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    double x = inputs[i] * 16.0, y = inputs[i ^ 1u];
    for (int n = 0; n < 32; n++)
        x = STEP;
    results[i] = x;
}
