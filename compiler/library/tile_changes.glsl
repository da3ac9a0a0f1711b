// For tile.comp: stores a swapchain image's tile, but not the strips that hold its background
// colour both in the tile and, as its map says, in memory. What it stores also goes to the screen's
// picture, if the image has one. batch_layouts.h describes the map.
#include "picture.glsl"

#define STRIP_ROWS (PLAIN_CELL_SIDE / TEAMS)

// The strips of a cell that one team stores, which here is one warp. Bit i stands for row
// i % STRIP_ROWS of those, in column i / STRIP_ROWS.
struct strips {
    uint top, first_bit; // the first of them in the cell, and in the tile
    uint inside, whole;  // partly and wholly in the render area
};

strips strips_of(attachment a)
{
    uint first_y = CORNER.y + TEAM, first_bit = first_y % PLAIN_CELL_SIDE / TEAMS;
    uint top = first_y - first_bit * TEAMS, y = top + LANE % STRIP_ROWS * TEAMS;
    uint width = WARP * texels_in_word(a), x = LANE / STRIP_ROWS * width;
    uint left = CORNER.x + x, right = min(left + width, parameters.attachments[a.index].width);
    tile_box area = parameters.area;
    uint rows = ballot(y >= max(CORNER.y, area.top)) &
                ballot(y < min(CORNER.y + HEIGHT, area.bottom)) & ballot(x < TILE_WIDTH);
    return strips(top, first_bit, rows & ballot(left < area.right) & ballot(right > area.left),
                  rows & ballot(left >= area.left) & ballot(right <= area.right));
}

uint plain_in_tile(attachment a, strips s, uint background)
{
    uint start = a.start + PIXEL(LANE * texels_in_word(a), TEAM), plain = 0;
    for (uint column = 0; column < a.bytes / 2; column++) {
        for (uint row = 0; row < max(HEIGHT / TEAMS, 1); row++) {
            uint bits = read_tile(a, start + PIXEL(column * WARP, row * TEAMS));
            plain |= ballot(bits != background) == 0 ? 1u << column * STRIP_ROWS + row : 0;
        }
    }
    return plain << s.first_bit;
}

// A row's strips go out together, since they share a row of the SDRAM. `changed` starts at row y.
void store_row(attachment a, uint y, uint changed, bool blank, uint background)
{
    uint in_tile = a.start + PIXEL(0u, y - CORNER.y), columns = a.bytes / 2;
    uint words[2] = uint[](background, background), pair[2] = words;
    bool has_picture = (PICTURES >> a.index & 1) != 0;
    if (!blank) {
        for (uint i = 0; i < columns; i++)
            words[i] = read_tile(a, in_tile + PIXEL(LANE * texels_in_word(a) + i * WARP, 0u));
        for (uint i = 0; has_picture && i < 2; i++)
            pair[i] = tile[in_tile + PIXEL(2 * LANE, 0u) + i];
    }
    for (uint i = 0; i < columns; i++) {
        uint inside = inside_area(a, LANE * texels_in_word(a) + i * WARP);
        if ((changed >> i * STRIP_ROWS & 1) != 0 && inside != 0)
            write_memory(a, row_start(a, y) + i * WARP + LANE, words[i], inside);
    }
    attachment picture = attachment(a.index, 2, 0, 0);
    uint inside = inside_area(picture, 2 * LANE);
    if (has_picture && (changed >> LANE / (WARP / 2) * STRIP_ROWS & 1) != 0 && inside != 0) {
        uint row = parameters.attachments[a.index].picture + y * PICTURE_ROW_BYTES + CORNER.x * 2;
        write_memory(picture, row / 4 + LANE, to_565(pair[0]) | to_565(pair[1]) << 16, inside);
    }
}

void store_changes(attachment a, bool blank)
{
    strips s = strips_of(a);
    if (s.inside == 0)
        return;
    tile_attachment image = parameters.attachments[a.index];
    uint cell = CORNER.y / PLAIN_CELL_SIDE * image.map_columns + CORNER.x / PLAIN_CELL_SIDE;
    uint entry = image.map / 4 + cell * (PLAIN_CELL_BYTES / 4) + s.top % TEAMS * 2;
    uint old_background = memory[entry], old_plain = memory[entry + 1];
    uint background = image.is_cleared != 0 ? clear_word(a, 0) : old_background;
    uint in_memory = background == old_background ? old_plain : 0;
    uint in_tile = ~0u;
    if (!blank)
        in_tile = plain_in_tile(a, s, background);

    uint changed = s.inside & ~(in_tile & in_memory);
    if (changed == 0)
        return;
    const uint ROW = 1u | 1u << STRIP_ROWS;
    uint rest = changed >> s.first_bit;
    for (uint y = CORNER.y + TEAM; rest != 0; y += TEAMS, rest = (rest & ~ROW) >> 1) {
        if ((rest & ROW) != 0)
            store_row(a, y, rest, blank, background);
    }
    if (LANE < 2)
        memory[entry + LANE] =
            LANE == 0 ? background : in_memory & ~changed | in_tile & s.whole & changed;
}
