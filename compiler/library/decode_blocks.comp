#version 450
#extension GL_GOOGLE_include_directive : require
// Decodes compressed blocks, one for each invocation. Each family of codings has a function that
// opens a block, and one that then gives its 16 texels in order.
#include "common.glsl"
#include "box.glsl"

layout(constant_id = 0) const uint CODING = LIBRARY_BC1_RGB;
layout(constant_id = 1) const uint BLOCK_WORDS = 2;
layout(constant_id = 2) const uint TEXEL_BYTES = 4;
layout(push_constant) uniform Parameters { library_decode_blocks decode; };
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

uvec4 block;

uint low_bits(uint word, uint count)
{
    return word & ~(~0u << count);
}

// 32 bits of the block. Those past its end are undefined.
uint word_at(uint position)
{
    uvec3 words = position < 64 ? block.xyz : block.zww;
    uvec2 pair = (position & 32) == 0 ? words.xy : words.yz;
    return pair.x >> position % 32 | pair.y << 1 << 31 - position % 32;
}

uint bits_at(uint position, uint count)
{
    return low_bits(word_at(position), count);
}

#include "bc_partitions.glsl"
#include "bc_ramps.glsl"
#include "bc6h.glsl"
#include "bc7.glsl"

const bool IS_BC6H = CODING == LIBRARY_BC6H_UFLOAT || CODING == LIBRARY_BC6H_SFLOAT;

void open_block(uint word)
{
    block = uvec4(source[word], source[word + 1], 0, 0);
    if (BLOCK_WORDS == 4)
        block.zw = uvec2(source[word + 2], source[word + 3]);
    if (CODING == LIBRARY_BC7)
        open_bc7();
    else if (IS_BC6H)
        open_bc6h();
    else
        open_ramps();
}

uvec2 next_texel(uint texel)
{
    if (IS_BC6H)
        return next_bc6h_texel(texel);
    return uvec2(CODING == LIBRARY_BC7 ? next_bc7_texel(texel) : ramps_texel(texel), 0);
}

// Texels past the image's right edge fall in the padding of its rows.
void store_row(uint word, uint first_texel)
{
    uint pair = 0;
    for (uint x = 0; x < LIBRARY_BLOCK_SIDE; x++) {
        uvec2 texel = next_texel(first_texel + x);
        pair = pair >> 16 | texel.x << 16;
        if (TEXEL_BYTES > 2 || x % 2 == 1)
            target[word + x * TEXEL_BYTES / 4] = TEXEL_BYTES > 2 ? texel.x : pair;
        if (TEXEL_BYTES == 8)
            target[word + x * 2 + 1] = texel.y;
    }
}

void main()
{
    FOR_EACH_COLUMN(x, decode.box) {
        FOR_EACH_ROW(y, decode.box) {
            open_block(row_start_word(decode.source, y) + x * BLOCK_WORDS);
            uint top = y * LIBRARY_BLOCK_SIDE;
            uint rows = min(decode.texel_rows - top, LIBRARY_BLOCK_SIDE);
            for (uint row = 0; row < rows; row++)
                store_row(row_start_word(decode.target, top + row) + x * TEXEL_BYTES,
                          row * LIBRARY_BLOCK_SIDE);
        }
    }
}
