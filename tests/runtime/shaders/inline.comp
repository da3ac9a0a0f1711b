#version 450
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Target { uint target[]; };
layout(binding = 1) uniform First { uint scale; };
layout(binding = 2) uniform Second { uint unused, addend; };

void main()
{
    target[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x * scale + addend;
}
