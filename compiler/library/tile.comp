// Loads, clears and stores the tile in shared memory. It moves bits, so it needs to know only the
// size of each texel. One workgroup runs; its x and y are the tile's corner and its z the phase.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "batch.glsl"
#include "sample_layouts.h"

// A team is one warp, or several small ones. There are enough to keep the bus busy; each more would
// repeat the start-up code.
#define TEAMS 4u
#define TEAM_SIZE 32u
#define TEAM (gl_SubgroupID / (TEAM_SIZE / WARP))
#define MEMBER (gl_SubgroupID % (TEAM_SIZE / WARP) * WARP + LANE)
#define MOST_COLUMNS 8u // words of a row for each member

layout(local_size_x = TEAMS * TEAM_SIZE) in;
layout(constant_id = TILE_CONSTANT_HEIGHT) const uint HEIGHT = 2;
layout(constant_id = TILE_CONSTANT_WORDS) const uint WORDS = 1;
layout(constant_id = TILE_CONSTANT_COLORS) const uint COLORS = 0;
layout(constant_id = TILE_CONSTANT_DEPTH_STENCIL) const uint DEPTH_STENCIL = 0;
layout(constant_id = TILE_CONSTANT_MAPS) const uint MAPS = 0;
layout(constant_id = TILE_CONSTANT_PICTURES) const uint PICTURES = 0;
layout(constant_id = TILE_CONSTANT_LAYERED) const bool LAYERED = false;
layout(binding = 1) readonly buffer Parameters { tile_parameters parameters; };

shared uint tile[WORDS];

#define LAYER_WORDS (TILE_WIDTH * HEIGHT)
#define CORNER gl_WorkGroupID.xy
#define PIXEL(x, y) TILE_PIXEL(x, y, LOG2_TILE_WIDTH)

struct attachment {
    uint index, bytes, start; // start is the first word of its first layer
    uint plane;               // which of its samples
};

uint layers_of(attachment a)
{
    return (a.bytes + 3) / 4;
}

bool is_inside(uint x, uint left, uint right)
{
    return x - left < right - left;
}

// The word of memory at which the tile's part of a row starts.
uint row_start(attachment a, uint y)
{
    tile_attachment image = parameters.attachments[a.index];
#ifdef MULTISAMPLED
    image.address += a.plane * image.sample_stride;
#endif
    if (LAYERED)
        image.address += (gl_WorkGroupID.z >> TILE_LAYER_SHIFT) * image.layer_stride;
    return (image.address + y * image.row_pitch + CORNER.x * a.bytes) / 4;
}

// The rows of the render area that this team moves: every TEAMS-th. TEAMS is even, so they are
// evenly spaced in the tile too.
struct rows {
    uint count, memory_start, memory_step, tile_start;
};

rows rows_of(attachment a)
{
    uint y = max(CORNER.y, parameters.area.top) + TEAM;
    uint end = min(CORNER.y + HEIGHT, parameters.area.bottom);
    return rows((end + TEAMS - 1 - y) / TEAMS, row_start(a, y),
                parameters.attachments[a.index].row_pitch / 4 * TEAMS,
                a.start + PIXEL(0u, y - CORNER.y));
}

void advance(inout rows r, uint count)
{
    r.count -= count;
    r.memory_start += count * r.memory_step;
    r.tile_start += count * TEAMS * TILE_WIDTH;
}

uint texels_in_word(attachment a)
{
    return max(4 / a.bytes, 1);
}

// Where the i-th texel of a word of memory lies in it.
uint texel_mask(attachment a, uint i)
{
    return ~0u >> 32 - 32 / texels_in_word(a) << 8 * a.bytes * i;
}

uint read_tile(attachment a, uint pixel)
{
    uint bits = 0;
    for (uint i = 0; i < texels_in_word(a); i++)
        bits |= tile[pixel + PIXEL(i, 0u)] << 8 * a.bytes * i & texel_mask(a, i);
    return bits;
}

void write_tile(attachment a, uint pixel, uint bits)
{
    for (uint i = 0; i < texels_in_word(a); i++)
        tile[pixel + PIXEL(i, 0u)] = (bits & texel_mask(a, i)) >> 8 * a.bytes * i;
}

void write_memory(attachment a, uint word, uint bits, uint inside)
{
    if (a.bytes < 4 && inside != ~0u)
        bits = bits & inside | memory[word] & ~inside;
    memory[word] = bits;
}

// The bits within the render area, of the word of memory whose first texel is at x in the tile.
uint inside_area(attachment a, uint x)
{
    uint inside = 0;
    for (uint i = 0; i < texels_in_word(a); i++) {
        if (is_inside(CORNER.x + x + i, parameters.area.left, parameters.area.right))
            inside |= texel_mask(a, i);
    }
    return inside;
}

// In the tile, from the start of a row: where the texels of a word of that row in memory begin.
uint place_of(attachment a, uint word)
{
    return word % layers_of(a) * LAYER_WORDS + PIXEL(word / layers_of(a) * texels_in_word(a), 0u);
}

uint columns_of(attachment a)
{
    return TILE_WIDTH / 4 * a.bytes / TEAM_SIZE;
}

// Moves one word of memory in each row. A team takes neighbouring words, so it fills whole lines.
void move_column(attachment a, rows r, uint word, bool storing)
{
    uint x = word / layers_of(a) * texels_in_word(a), inside = inside_area(a, x);
    if (inside == 0 || columns_of(a) == 0 && x >= TILE_WIDTH)
        return;
    [[dont_unroll]] for (; r.count != 0; advance(r, 1)) {
        if (storing)
            write_memory(a, word + r.memory_start, read_tile(a, place_of(a, word) + r.tile_start),
                         inside);
        else
            write_tile(a, place_of(a, word) + r.tile_start, memory[word + r.memory_start]);
    }
}

// Most tiles need no mask, and then a word takes only a load and a store, at constant offsets.
bool has_whole_rows(attachment a)
{
    return all(bvec3(columns_of(a) > 0, CORNER.x >= parameters.area.left,
                     CORNER.x + TILE_WIDTH <= parameters.area.right));
}

// All loads come first, so that their latencies overlap.
void move_whole_rows(attachment a, inout rows r, const uint count, bool storing)
{
    uint bits[MOST_COLUMNS], in_tile[MOST_COLUMNS], in_memory[MOST_COLUMNS];
    [[unroll]] for (uint i = 0; i < count * columns_of(a); i++) {
        uint row = i / columns_of(a), word = i % columns_of(a) * TEAM_SIZE;
        in_tile[i] =
            place_of(a, MEMBER) + r.tile_start + (row * TEAMS * TILE_WIDTH + place_of(a, word));
        in_memory[i] = MEMBER + (r.memory_start + row * r.memory_step) + word;
        bits[i] = storing ? read_tile(a, in_tile[i]) : memory[in_memory[i]];
    }
    [[unroll]] for (uint i = 0; i < count * columns_of(a); i++) {
        if (storing)
            memory[in_memory[i]] = bits[i];
        else
            write_tile(a, in_tile[i], bits[i]);
    }
    advance(r, count);
}

void move(attachment a, bool storing)
{
    rows r = rows_of(a);
    uint fitting = MOST_COLUMNS / texels_in_word(a) / max(columns_of(a), 1);
    uint at_once = clamp(HEIGHT / TEAMS, 1, fitting);
    if (has_whole_rows(a)) {
        [[dont_unroll]] while (r.count >= at_once)
            move_whole_rows(a, r, at_once, storing);
    }
    if (r.count == 0)
        return;
    [[dont_unroll]] for (uint word = 0; word < TILE_WIDTH / 4 * a.bytes; word += TEAM_SIZE)
        move_column(a, r, word + MEMBER, storing);
}

// A word of memory that holds the clear colour, unless a texel is one byte.
uint clear_word(attachment a, uint word)
{
    uint bits = parameters.attachments[a.index].clear_words[word % layers_of(a)];
    return a.bytes == 2 ? bits * 0x10001 : bits;
}

void fill_whole_rows(attachment a)
{
    uint bits = clear_word(a, MEMBER);
    [[dont_unroll]] for (rows r = rows_of(a); r.count != 0; advance(r, 1)) {
        [[unroll]] for (uint i = 0; i < columns_of(a); i++)
            memory[MEMBER + r.memory_start + i * TEAM_SIZE] = bits;
    }
}

#include "tile_changes.glsl"

void clear_whole(attachment a)
{
    if (NARROWING != 0 && gl_LocalInvocationIndex >= LAYER_WORDS)
        return;
    for (uint layer = 0; layer < layers_of(a); layer++) {
        uint bits = parameters.attachments[a.index].clear_words[layer];
        for (uint word = 0; word < LAYER_WORDS; word += TEAMS * TEAM_SIZE)
            tile[a.start + layer * LAYER_WORDS + word + gl_LocalInvocationIndex] = bits;
    }
}

void clear_part(attachment a)
{
    tile_box box = parameters.clear_box;
    uint x = gl_LocalInvocationIndex % TILE_WIDTH;
    if (!is_inside(CORNER.x + x, box.left, box.right))
        return;
    uint end = min(CORNER.y + HEIGHT, box.bottom);
    uint row = NARROWING != 0 ? gl_LocalInvocationIndex / TILE_WIDTH : TEAM / 2;
    for (uint y = max(CORNER.y, box.top) + row; y < end; y += TEAMS * TEAM_SIZE / TILE_WIDTH) {
        uint pixel = a.start + PIXEL(x, y - CORNER.y);
        for (uint layer = 0; layer < layers_of(a); layer++) {
            uint bits = parameters.attachments[a.index].clear_words[layer];
            if (a.index == TILE_DEPTH_STENCIL)
                bits |= tile[pixel + layer * LAYER_WORDS] & parameters.kept_bits[layer];
            tile[pixel + layer * LAYER_WORDS] = bits;
        }
    }
}

bool has_map(attachment a)
{
    return (MAPS >> a.index & 1) != 0;
}

// A tile that is `blank` holds the clear colour, though shared memory does not.
void store(attachment a, bool blank)
{
    if (has_map(a))
        store_changes(a, blank);
    else if (blank)
        fill_whole_rows(a);
    else
        move(a, true);
}

#ifdef MULTISAMPLED
#include "tile_samples.glsl"
#else
void act_on(attachment a, uint action, bool loads, bool clears, bool stores)
{
    bool blank = clears && stores && !loads && (has_map(a) || has_whole_rows(a));
    if (loads)
        move(a, false);
    if (clears && !blank) {
        if (loads) {
            barrier();
            clear_part(a);
        } else {
            clear_whole(a);
        }
        if (stores)
            barrier();
    }
    if (stores)
        store(a, blank);
}
#endif

void act(uint action, uint index, uint size_code, inout uint start)
{
    if (size_code == 0)
        return;
    attachment a = attachment(index, 1u << size_code - 1, start, 0);
    start += layers_of(a) * LAYER_WORDS;
    act_on(a, action, (action & 1u << TILE_LOAD_SHIFT + index) != 0,
           (action & 1u << TILE_CLEAR_SHIFT + index) != 0,
           (action & 1u << TILE_STORE_SHIFT + index) != 0);
}

// Spelled out, since each call must become code of its own for its size.
#define ACT_ON_COLOR(index) act(action, index, COLORS >> 4 * index & 15, start)

void main()
{
    uint phase = LAYERED ? gl_WorkGroupID.z % TILE_PHASES : gl_WorkGroupID.z;
    uint action = parameters.actions[phase], start = 0;
    ACT_ON_COLOR(0);
    ACT_ON_COLOR(1);
    ACT_ON_COLOR(2);
    ACT_ON_COLOR(3);
    ACT_ON_COLOR(4);
    ACT_ON_COLOR(5);
    ACT_ON_COLOR(6);
    ACT_ON_COLOR(7);
    act(action, TILE_DEPTH_STENCIL, DEPTH_STENCIL, start);
}
