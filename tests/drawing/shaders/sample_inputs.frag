// Each sample gets the colour of the next, and the depth of the one opposite.
layout(input_attachment_index = 0, binding = 0) uniform subpassInputMS color;
layout(input_attachment_index = 1, binding = 1) uniform subpassInputMS depth;
layout(location = 0) out vec4 copy;

void main()
{
    copy = vec4(subpassLoad(color, (gl_SampleID + 1) % 4).rgb, subpassLoad(depth, 3 - gl_SampleID).r);
}
