// For setup.comp: sets the bit of each primitive in the bins of the tiles that it may touch.

// The value in the lowest of these lanes, in a form that the compiler keeps in a scalar register.
uint from_lowest(uint lanes, uint value)
{
    uint lane = (floatBitsToUint(float(lanes & -lanes)) >> 23) - 127;
    return subgroupBroadcastFirst(subgroupShuffle(value, lane));
}

// A span is a first and a last number.
uint lanes_that_span(uvec2 span, uint number)
{
    return subgroupBallot(all(bvec2(span[0] <= number, number <= span[1]))).x;
}

uint lanes_that_exceed(uvec2 span, uvec2 limits)
{
    return subgroupBallot(any(bvec2(span[0] < limits[0], span[1] > limits[1]))).x;
}

// Small warps share each word of the bins.
void put_in_word(uint word, uint bits)
{
    if (HAS(SETUP_SHARES_WARPS)) {
        uint lanes = 1u << LOG2_SLICE_LANES, own = bits >> (LANE & -lanes) & (1u << lanes) - 1;
        if (own != 0)
            bins[word] = own;
    } else if (WARP == SETUP_GROUP_SIZE) {
        bins[word] = bits;
    } else if (subgroupElect()) {
        atomicOr(bins[word], bits << gl_SubgroupID * WARP);
    }
}

// The lanes take turns to lead the warp over their own tiles. For each tile all lanes vote, so
// their bits are whole, and a lane whose tiles lie within the leader's needs no turn.
void put_in_bins(ivec4 box, Edge edges[3], uint word)
{
    const uint COLUMN_BITS = 8;
    uvec2 shifts = uvec2(LOG2_TILE_WIDTH, batch.log2_tile_height);
    uvec2 first = uvec2(box.xy) >> shifts, last = uvec2(box.zw) >> shifts;
    uint row_words = batch.row_words, bin_words = batch.bin_words;

    // Only a primitive that spans both rows and columns can miss a tile of its box.
    uint large = subgroupBallot(DRAWN_CORNERS > 1 && all(lessThan(first, last))).x;
    vec3 reach[3];
    if (large != 0) {
        for (uint i = 0; i < 3; i++)
            reach[i] = edge_over_tiles(edges[i], vec2(uvec2(SUBPIXELS) << shifts));
    }

    uvec2 rows = uvec2(first.y, last.y), columns = uvec2(first.x, last.x);
    uvec2 corners = rows << COLUMN_BITS | columns;
    // Small draws seldom share a tile, so those that lie within one set their own bits instead.
    bool sets_own_bit = HAS(SETUP_SHARES_WARPS) && corners[0] == corners[1];
    uint leaders = subgroupBallot(!sets_own_bit).x;
    for (uint waiting = leaders; waiting != 0;) {
        uvec2 led = uvec2(from_lowest(waiting, corners[0]), from_lowest(waiting, corners[1]));
        uvec2 led_rows = led >> COLUMN_BITS, led_columns = led & (1u << COLUMN_BITS) - 1;
        uint earlier = leaders & ~waiting;
        uint row = led_rows[0];
        do {
            uint in_row = lanes_that_span(rows, row);
            uint column = led_columns[0];
            do {
                uint bits = in_row & lanes_that_span(columns, column);
                if ((bits & earlier) != 0)
                    continue; // that lane's tiles are all done
                if ((bits & large) != 0) {
                    for (uint i = 0; i < DRAWN_CORNERS; i++) {
                        float in_column_0 = reach[i].y * row + reach[i].z;
                        bits &= subgroupBallot(reach[i].x * column + in_column_0 >= 0).x;
                    }
                }
                put_in_word(word + row * row_words + column * bin_words, bits);
            } while (column++ != led_columns[1]);
        } while (row++ != led_rows[1]);
        waiting &= lanes_that_exceed(rows, led_rows) | lanes_that_exceed(columns, led_columns);
    }
    if (sets_own_bit)
        atomicOr(bins[word + first.y * row_words + first.x * bin_words],
                 1u << (LANE & (1u << LOG2_SLICE_LANES) - 1));
}
