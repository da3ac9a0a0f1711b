// BC6H. Most bits of its four endpoints have one place in every mode. Twelve stray into whatever
// room the mode's widths leave.
struct Bc6hMode {
    uint first_bits;    // of each channel of endpoint 0
    uint other_bits[3]; // of the others, which are differences if they are narrower
    // Where these are: bits 4 and 5 of green 2, of green 3 and of blue 2, and all of blue 3.
    uint strays[12];
};

#define BC6H_TWO_SUBSET_MODES 10
const Bc6hMode BC6H_MODES[] = {
    { 10, { 5, 5, 5 }, { 2, 0, 40, 0, 3, 0, 50, 60, 70, 76, 4, 0 } },
    { 7, { 6, 6, 6 }, { 24, 2, 3, 4, 14, 22, 12, 13, 23, 32, 34, 33 } },
    { 11, { 5, 4, 4 }, { 0, 0, 0, 0, 0, 0, 50, 60, 70, 76, 0, 0 } },
    { 11, { 4, 5, 4 }, { 75, 0, 40, 0, 0, 0, 69, 60, 70, 76, 0, 0 } },
    { 11, { 4, 4, 5 }, { 0, 0, 0, 0, 40, 0, 50, 69, 70, 76, 75, 0 } },
    { 9, { 5, 5, 5 }, { 24, 0, 40, 0, 14, 0, 50, 60, 70, 76, 34, 0 } },
    { 8, { 6, 5, 5 }, { 24, 0, 13, 0, 14, 0, 50, 60, 23, 33, 34, 0 } },
    { 8, { 5, 6, 5 }, { 24, 23, 40, 33, 14, 0, 13, 60, 70, 76, 34, 0 } },
    { 8, { 5, 5, 6 }, { 24, 0, 40, 0, 14, 23, 50, 13, 70, 76, 34, 33 } },
    { 6, { 6, 6, 6 }, { 24, 21, 11, 31, 14, 22, 12, 13, 23, 32, 34, 33 } },
    { 10, { 10, 10, 10 }, { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 } },
    { 11, { 9, 9, 9 }, { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 } },
    { 12, { 8, 8, 8 }, { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 } },
    { 16, { 4, 4, 4 }, { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 } },
};

const bool IS_SFLOAT = CODING == LIBRARY_BC6H_SFLOAT;

struct {
    Partition shape;
    ivec3 endpoints[4];
    Indices indices;
} bc6h;

// To 16 bits, so that both ends of the range stay exact.
int bc6h_widen(uint bits, uint width)
{
    int value = IS_SFLOAT ? bitfieldExtract(int(bits), 0, int(width)) : int(low_bits(bits, width));
    int size = abs(value), largest = (1 << width - uint(IS_SFLOAT)) - 1;
    int wide = size >= largest ? (IS_SFLOAT ? 0x7fff : 0xffff) : (size << 16) + 0x8000 >> width;
    return width == 16 || value == 0 ? value : value < 0 ? -wide : wide;
}

// A mode has no use for the strays that it lacks, since they are above its widths.
void find_bc6h_fields(uint number, out uvec3 fields[4])
{
    uint strays = 0;
    for (uint i = 0; i < 12; i++)
        strays |= bits_at(BC6H_MODES[number].strays[i], 1) << i;
    fields[0] = uvec3(bits_at(5, 10), bits_at(15, 10), bits_at(25, 10));
    fields[1] = uvec3(word_at(35), word_at(45), word_at(55));
    fields[2] = uvec3(word_at(65), bits_at(41, 4) | strays << 4, bits_at(61, 4) | strays & 0x30);
    fields[3] = uvec3(word_at(71), bits_at(51, 4) | strays >> 2 << 4, strays >> 6);
}

void open_bc6h()
{
    uint kind = block.x & 3;
    uint number = kind < 2 ? kind : (kind == 2 ? 2 : BC6H_TWO_SUBSET_MODES) + bits_at(2, 3);
    bool is_reserved = number >= BC6H_MODES.length(), splits = number < BC6H_TWO_SUBSET_MODES;
    number = min(number, BC6H_MODES.length() - 1);
    bc6h.shape = find_partition(splits ? 2 : 1, bits_at(77, 5));
    bc6h.indices = find_indices(splits ? 82 : 65, splits ? 3 : 4);

    uvec3 fields[4];
    find_bc6h_fields(number, fields);
    uint width = BC6H_MODES[number].first_bits;
    for (uint channel = 0; channel < 3; channel++) {
        int other_width = int(BC6H_MODES[number].other_bits[channel]);
        // Bits above the tenth follow endpoint 1, from the highest down.
        uint high = bitfieldReverse(fields[1][channel] >> other_width) >> 32 - width & ~0x3ffu;
        uint first = fields[0][channel] | high, base = other_width < width ? first : 0;
        for (uint i = 0; i < 4; i++) {
            uint bits = base + bitfieldExtract(int(fields[i][channel]), 0, other_width);
            bc6h.endpoints[i][channel] = is_reserved ? 0 : bc6h_widen(i == 0 ? first : bits, width);
        }
    }
}

uvec2 next_bc6h_texel(uint texel)
{
    bool is_second = (bc6h.shape.subsets >> texel * 2 & 1) != 0;
    ivec3 start = is_second ? bc6h.endpoints[2] : bc6h.endpoints[0];
    ivec3 end = is_second ? bc6h.endpoints[3] : bc6h.endpoints[1];
    int weight = int(next_weight(bc6h.indices, bc6h.shape.anchors >> texel & 1));
    ivec3 mixed = start + ((end - start) * weight + 32 >> 6);
    // The bits of a half float, scaled to stop short of infinity.
    uvec3 halves = IS_SFLOAT ? abs(mixed) * 31 >> 5 | mixed >> 16 & 0x8000 : mixed * 31 >> 6;
    return uvec2(halves.r | halves.g << 16, halves.b | packHalf2x16(vec2(0, 1)));
}
