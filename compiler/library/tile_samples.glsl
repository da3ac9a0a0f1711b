// For tile.comp: the actions on attachments of several samples. Each sample has a plane in memory,
// and its own copy of all the layers in the tile.
layout(constant_id = TILE_CONSTANT_RESOLVES) const uint RESOLVES = 0;

#define SAMPLE_TILE_WORDS (WORDS / SAMPLE_COUNT)
#define FOR_EACH_SAMPLE(s, a)                                                                      \
    [[dont_unroll]] for (attachment s = a; s.plane < SAMPLE_COUNT;                                 \
                         s.plane++, s.start += SAMPLE_TILE_WORDS)

uint average_bytes(uvec4 words)
{
    const uint EVEN = 0x00ff00ff, HALF = 0x00020002;
    uvec4 even = words & EVEN, odd = words >> 8 & EVEN;
    return even.x + even.y + even.z + even.w + HALF >> 2 & EVEN |
           odd.x + odd.y + odd.z + odd.w + HALF << 6 & ~EVEN;
}

uint average_srgb(uvec4 words)
{
    vec4 sum = vec4(0);
    for (uint i = 0; i < SAMPLE_COUNT; i++) {
        vec4 code = unpackUnorm4x8(words[i]);
        sum += vec4(mix(pow((code.rgb + 0.055) / 1.055, vec3(2.4)), code.rgb / 12.92,
                        lessThan(code.rgb, vec3(0.04045))),
                    code.a);
    }
    vec4 mean = sum / SAMPLE_COUNT;
    return packUnorm4x8(vec4(mix(1.055 * pow(mean.rgb, vec3(1 / 2.4)) - 0.055, mean.rgb * 12.92,
                                 lessThan(mean.rgb, vec3(0.0031308))),
                             mean.a));
}

uint average_halves(uvec4 words)
{
    vec2 sum = vec2(0);
    for (uint i = 0; i < SAMPLE_COUNT; i++)
        sum += unpackHalf2x16(words[i]);
    return packHalf2x16(sum / SAMPLE_COUNT);
}

// Leaves the result in sample 0's place. Most words are the same in all samples, and stay.
void average(attachment a, uint how)
{
    [[dont_unroll]] for (uint word = gl_LocalInvocationIndex; word < layers_of(a) * LAYER_WORDS;
                         word += TEAMS * TEAM_SIZE) {
        uvec4 words;
        for (uint i = 0; i < SAMPLE_COUNT; i++)
            words[i] = tile[a.start + i * SAMPLE_TILE_WORDS + word];
        if (any(notEqual(words.yzw, words.xxx)))
            tile[a.start + word] = how == TILE_RESOLVE_BYTES  ? average_bytes(words)
                                   : how == TILE_RESOLVE_SRGB ? average_srgb(words)
                                                              : average_halves(words);
    }
}

void act_on(attachment a, uint action, bool loads, bool clears, bool stores)
{
    uint how = RESOLVES >> TILE_RESOLVE_BITS * a.index & (1u << TILE_RESOLVE_BITS) - 1;
    bool resolves = how != TILE_RESOLVE_NONE && (action & TILE_RESOLVES) != 0;
    bool blank = clears && !loads && (stores || resolves) && has_whole_rows(a);
    if (loads) {
        FOR_EACH_SAMPLE(s, a)
            move(s, false);
    }
    if (clears && loads) {
        barrier();
        FOR_EACH_SAMPLE(s, a)
            clear_part(s);
    } else if (clears && !blank) {
        FOR_EACH_SAMPLE(s, a)
            clear_whole(s);
    }
    if (clears && stores && !blank)
        barrier();
    if (stores) {
        FOR_EACH_SAMPLE(s, a)
            store(s, blank);
    }
    if (!resolves)
        return;
    if (loads || clears || stores)
        barrier();
    if (how != TILE_RESOLVE_FIRST && !blank) {
        average(a, how);
        barrier();
    }
    a.index += TILE_ATTACHMENTS;
    store(a, blank);
}
