// Turns point n into a strip over the n % 8 pixels from its own rightward, each with a colour of
// its own. All triangles face the front, and only a provoking vertex has the right colour.
layout(points) in;
layout(triangle_strip, max_vertices = VERTICES) out;
layout(location = 0) flat in uint numbers[];
layout(location = 0) flat out uint number;

void main()
{
    for (uint i = 0; i < numbers[0] % 8 * 2 + 2; i++) {
        number = numbers[0] + (i / 2 << 24);
        gl_Position = gl_in[0].gl_Position + vec4(vec2(i / 2, i % 2) - 0.5, 0, 0) / 64;
#if LAYERS > 1
        gl_Layer = int(numbers[0] % LAYERS);
#endif
        EmitVertex();
    }
}
