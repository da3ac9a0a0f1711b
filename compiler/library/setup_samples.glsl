// For setup.comp: the words from which a fragment program finds the samples that are covered.
// sample_layouts.h describes them.

void put_sample_word(uint word, uint bits)
{
    put_bits(batch.plane_words - SAMPLE_WORDS + word, bits);
}

void put_sample_edge(uint first, Edge edge)
{
    const float SLACK = 1.0 / 32; // of a pixel, for rounding
    WholeEdge whole = make_whole(edge);
    vec2 normal = vec2(whole.normal), anchor = to_pixels(edge.anchor);
    float margin = float(rise_to_samples(whole)) / SAMPLE_STEPS + dot(abs(normal), vec2(SLACK));
    put_sample_word(first + SAMPLE_EDGE_A, floatBitsToUint(normal.x));
    put_sample_word(first + SAMPLE_EDGE_B, floatBitsToUint(normal.y));
    put_sample_word(first + SAMPLE_EDGE_SURE, floatBitsToUint(-dot(normal, anchor) - margin));
    put_sample_word(first + SAMPLE_EDGE_EXACT,
                    (whole.at_pixel >> SETUP_SUBPIXEL_BITS - LOG2_SAMPLE_STEPS) -
                        SAMPLE_STEPS * (whole.normal.x * whole.pixel.x + whole.normal.y * whole.pixel.y));
}

void put_sample_words(Edge edges[3], Shape shape)
{
    for (uint i = 0; i < 3; i++)
        put_sample_edge(i * SAMPLE_EDGE_WORDS, edges[i]);

    // Only a viewport's border can cut a triangle's pixels, and it seldom does.
    vec2 border = roundEven(abs(viewport_scale));
    vec4 box = vec4(to_pixels(-border), to_pixels(border));
    if (DRAWN_CORNERS == 3 && box == floor(box)) {
        put_sample_word(SAMPLE_BOX, floatBitsToUint(-1.0));
        return;
    }
    vec4 own = vec4(to_pixels(shape.low), to_pixels(shape.high));
    box = DRAWN_CORNERS == 1 ? own : vec4(max(box.xy, own.xy), min(box.zw, own.zw));
    for (uint i = 0; i < 4; i++)
        put_sample_word(SAMPLE_BOX + i, floatBitsToUint(max(box[i], 0)));
}
