// BC1 to BC5. Each half of a block holds two ends, and each texel's place on the ramp between them.
const bool HAS_COLORS = CODING <= LIBRARY_BC3;
const bool IS_BC1 = CODING <= LIBRARY_BC1_RGBA;
const bool IS_SNORM = CODING == LIBRARY_BC4_SNORM || CODING == LIBRARY_BC5_SNORM;

// Of one channel: BC3's alpha, or a half of BC4 or BC5.
struct Ramp {
    float start, end, step;
    bool has_limits;     // the last two codes are the ends of the whole range
    uint early, late;    // the codes of 8 texels each
};

uvec4 palette;
Ramp ramps[2];

vec4 unpack_565(uint bits)
{
    return vec4(vec3(bits >> 11 & 31, bits >> 5 & 63, bits & 31) / vec3(31, 63, 31), 1);
}

void open_palette(uint ends)
{
    vec4 start = unpack_565(ends), end = unpack_565(ends >> 16);
    bool has_black = IS_BC1 && (ends & 0xffff) <= ends >> 16;
    uint black = CODING == LIBRARY_BC1_RGBA ? 0 : 0xff000000;
    palette = uvec4(packUnorm4x8(start), packUnorm4x8(end),
                    packUnorm4x8(mix(start, end, has_black ? 0.5 : 1.0 / 3)),
                    has_black ? black : packUnorm4x8(mix(start, end, 2.0 / 3)));
}

Ramp open_ramp(uvec2 words)
{
    vec2 ends = IS_SNORM ? unpackSnorm4x8(words.x).xy : unpackUnorm4x8(words.x).xy;
    bool has_limits = ends.x <= ends.y;
    return Ramp(ends.x, ends.y, (ends.y - ends.x) * (has_limits ? 1.0 / 5 : 1.0 / 7), has_limits,
                words.x >> 16 | words.y << 16, words.y >> 8);
}

float ramp_value(Ramp ramp, uint texel)
{
    uint code = (texel < 8 ? ramp.early : ramp.late) >> texel % 8 * 3 & 7;
    float inner = code == 1 ? ramp.end : ramp.start + ramp.step * float(max(code, 1) - 1);
    float limit = code == 7 ? 1.0 : IS_SNORM ? -1.0 : 0.0;
    return ramp.has_limits && code >= 6 ? limit : inner;
}

void open_ramps()
{
    open_palette(IS_BC1 ? block.x : block.z);
    ramps = Ramp[](open_ramp(block.xy), open_ramp(block.zw));
}

uint ramps_texel(uint texel)
{
    vec2 values = vec2(ramp_value(ramps[0], texel),
                       TEXEL_BYTES == 4 ? ramp_value(ramps[1], texel) : 0);
    if (!HAS_COLORS)
        return IS_SNORM ? packSnorm2x16(values) : packUnorm2x16(values);

    uint color = palette[(IS_BC1 ? block.y : block.w) >> texel * 2 & 3];
    if (IS_BC1)
        return color;
    uint nibble = (texel < 8 ? block.x : block.y) >> texel % 8 * 4 & 15;
    uint alpha = CODING == LIBRARY_BC2 ? nibble * 0x11 : packUnorm4x8(vec4(values.x, 0, 0, 0));
    return color & 0xffffff | alpha << 24;
}
