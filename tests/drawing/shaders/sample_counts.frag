// Counts the fragments on each sample of the last 64x64 pixels of the largest framebuffer.
layout(binding = 0) buffer Counts { uint counts[]; };

void main()
{
    uvec2 pixel = uvec2(gl_FragCoord.xy) % 64;
    atomicAdd(counts[64 * pixel.y + pixel.x], gl_SampleMaskIn[0] * 0x204081 & 0x1010101);
}
