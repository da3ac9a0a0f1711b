// BC7. The lowest set bit of a block says its mode, and the mode how wide its fields are.
struct Bc7Mode {
    uint subsets, pattern_bits, rotation_bits, swap_bits, color_bits, alpha_bits;
    uint low_bits; // how many: each ends all channels of one endpoint, or of a subset's two
    uint index_bits, second_index_bits;
};

const Bc7Mode BC7_MODES[] = {
    { 3, 4, 0, 0, 4, 0, 6, 3, 0 }, { 2, 6, 0, 0, 6, 0, 2, 3, 0 }, { 3, 6, 0, 0, 5, 0, 0, 2, 0 },
    { 2, 6, 0, 0, 7, 0, 4, 2, 0 }, { 1, 0, 2, 1, 5, 6, 0, 2, 3 }, { 1, 0, 2, 0, 7, 8, 0, 2, 2 },
    { 1, 0, 0, 0, 7, 7, 2, 4, 0 }, { 2, 6, 0, 0, 5, 5, 4, 2, 0 },
};

#define BC7_ENDPOINTS 6

struct {
    Partition shape;
    uint endpoints[BC7_ENDPOINTS]; // a byte for each channel, already rotated
    uint alpha_mask;               // the byte that follows alpha's indices
    Indices color, alpha;
} bc7;

uint take_bits(inout uint position, uint count)
{
    position += count;
    return bits_at(position - count, count);
}

// Appends any low bit, and repeats the top bits until there are 8.
uint bc7_channel(uint field, uint endpoint, uint width, uint low_width, uint low_bit)
{
    uint value = low_bits(field >> endpoint * width, width) << low_width | low_bit;
    value <<= 8 - width - low_width;
    return value | value >> width + low_width;
}

void open_bc7()
{
    uint number = findLSB(block.x | 0x80), position = number + 1;
    Bc7Mode mode = BC7_MODES[number];
    bc7.shape = find_partition(mode.subsets, take_bits(position, mode.pattern_bits));
    uint alpha_shift = (take_bits(position, mode.rotation_bits) + 3) % 4 * 8;
    bool swaps_indices = take_bits(position, mode.swap_bits) != 0;
    uvec4 widths = uvec4(uvec3(mode.color_bits), mode.alpha_bits), fields;
    for (uint channel = 0; channel < 4; channel++)
        fields[channel] = take_bits(position, 2 * mode.subsets * widths[channel]);
    uint lows = take_bits(position, mode.low_bits), low_width = min(mode.low_bits, 1);

    for (uint i = 0; i < BC7_ENDPOINTS; i++) {
        uint low_bit = lows >> (mode.low_bits == mode.subsets ? i / 2 : i) & 1;
        uint endpoint = mode.alpha_bits == 0 ? 0xff000000 : 0;
        for (uint channel = 0; channel < 4; channel++)
            endpoint |= bc7_channel(fields[channel], i, widths[channel], low_width, low_bit)
                        << 8 * channel;
        uint change = (endpoint >> alpha_shift ^ endpoint >> 24) & 0xff;
        bool is_reserved = (block.x & 0xff) == 0;
        bc7.endpoints[i] = is_reserved ? 0 : endpoint ^ change << alpha_shift ^ change << 24;
    }
    bc7.alpha_mask = 0xffu << alpha_shift;

    Indices first = find_indices(position, mode.index_bits), second = first;
    if (mode.second_index_bits != 0)
        second = find_indices(position + 16 * mode.index_bits - 1, mode.second_index_bits);
    bc7.color = swaps_indices ? second : first;
    bc7.alpha = swaps_indices ? first : second;
}

// Two channels share each multiplication.
uint mix_bytes(uint start, uint end, uint weight)
{
    uvec2 from = uvec2(start, start >> 8) & 0xff00ff, to = uvec2(end, end >> 8) & 0xff00ff;
    uvec2 mixed = (from << 6) + (to - from) * weight + 0x200020 >> 6 & 0xff00ff;
    return mixed.x | mixed.y << 8;
}

uint next_bc7_texel(uint texel)
{
    uint subset = bc7.shape.subsets >> texel * 2 & 3, is_anchor = bc7.shape.anchors >> texel & 1;
    uint ends[2];
    for (uint i = 0; i < 2; i++)
        ends[i] = subset == 0   ? bc7.endpoints[i]
                  : subset == 1 ? bc7.endpoints[2 + i]
                                : bc7.endpoints[4 + i];
    return mix_bytes(ends[0], ends[1], next_weight(bc7.color, is_anchor)) & ~bc7.alpha_mask |
           mix_bytes(ends[0], ends[1], next_weight(bc7.alpha, is_anchor)) & bc7.alpha_mask;
}
