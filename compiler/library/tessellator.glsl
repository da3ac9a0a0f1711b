// The tessellator, as functions of a number: where point i of a patch lies, and which points make
// up primitive i. Neither depends on earlier points or primitives, so each can have its own lane.
//
// The points round the edge come first, side by side, and then the inner ones: a quad's in rows,
// and a triangle's in rings from the centre out. The triangles along the edge come first likewise.
// Sides run counter-clockwise in (u, v) from (0, 0), so side s has outer level (s + 1) % SIDES.
#define uint32_t uint
#define int32_t int
#include "chain_layouts.h"
#include "stage_layouts.h"
#include "warp.glsl"

layout(constant_id = TESSELLATOR_CONSTANT_DOMAIN) const uint DOMAIN = DOMAIN_TRIANGLES;
layout(constant_id = TESSELLATOR_CONSTANT_SPACING) const uint SPACING = SPACING_EQUAL;
layout(constant_id = TESSELLATOR_CONSTANT_FLAGS) const uint MODES = 0;
layout(constant_id = TESSELLATOR_CONSTANT_PATCH_WORDS) const uint PATCH_WORDS = PATCH_VARYINGS;

layout(push_constant) uniform Parameters { tessellator_parameters parameters; };
layout(binding = TESSELLATOR_BINDING_PATCHES) readonly restrict buffer Patches { uint patches[]; };

#define POINT_MODE ((MODES & TESSELLATOR_POINTS) != 0)
#define CORNERS (POINT_MODE ? 1u : DOMAIN == DOMAIN_ISOLINES ? 2u : 3u)
#define SIDES (DOMAIN == DOMAIN_QUADS ? 4u : DOMAIN == DOMAIN_TRIANGLES ? 3u : 2u)

// A fractional level is at least this far past the one below it, so that no two points coincide.
const float LEAST_FRACTION = 1.0 / 4096;

// The numbers of segments. Isolines have only `inner`: the segments of a line, and the lines.
struct Grid {
    uint sides; // a byte for each
    uvec2 inner;
};

struct Side {
    uint number, segments, first_point;
};

float level_at(uint patch_number, uint word)
{
    return uintBitsToFloat(patches[patch_number * PATCH_WORDS + word]);
}

// A NaN counts as the least level.
uint segments_of(float level, uint spacing)
{
    uint most = spacing == SPACING_ODD ? MAX_TESSELLATION_LEVEL - 1 : MAX_TESSELLATION_LEVEL;
    uint whole = uint(ceil(min(level > 1 ? level : 1, most)));
    return spacing == SPACING_EQUAL ? whole : spacing == SPACING_ODD ? whole | 1 : whole + 1 & ~1u;
}

// Returns false for a patch that is discarded.
bool divide_patch(uint patch_number, out Grid grid)
{
    bool kept = true;
    grid = Grid(0, uvec2(0));
    for (uint i = 0; i < SIDES; i++) {
        float level = level_at(patch_number, PATCH_OUTER_LEVELS + (i + 1) % SIDES);
        kept = all(bvec2(kept, level > 0));
        if (DOMAIN == DOMAIN_ISOLINES)
            grid.inner[i] = segments_of(level, i == 0 ? SPACING : SPACING_EQUAL);
        else
            grid.sides |= segments_of(level, SPACING) << 8 * i;
    }
    if (DOMAIN == DOMAIN_ISOLINES)
        return kept;

    grid.inner = uvec2(segments_of(level_at(patch_number, PATCH_INNER_LEVELS), SPACING));
    if (DOMAIN == DOMAIN_QUADS)
        grid.inner.y = segments_of(level_at(patch_number, PATCH_INNER_LEVELS + 1), SPACING);
    // An inner level of 1 counts as a little more, unless all the levels are 1.
    if (((grid.sides | grid.inner.x | grid.inner.y) & 0xfefefefeu) != 0)
        grid.inner = max(grid.inner, SPACING == SPACING_ODD ? 3 : 2);
    return kept;
}

uint edge_points(Grid grid)
{
    uint pairs = (grid.sides & 0xff00ffu) + (grid.sides >> 8 & 0xff00ffu);
    return (pairs & 0xffffu) + (pairs >> 16);
}

// A triangle's ring goes by the segments of one side. These two count what lies inside it.
uint points_inside(uint ring)
{
    return 3 * ((ring - 1) * (ring - 1) / 4) + (~ring & 1);
}

uint triangles_inside(uint ring)
{
    return 3 * ring * ring / 2;
}

// With all levels 1, the outermost inner ring has -1 segments a side, and the sums still hold.
uint edge_triangles(Grid grid)
{
    uvec2 ring = grid.inner - 2;
    return edge_points(grid) + (DOMAIN == DOMAIN_QUADS ? 2 * (ring.x + ring.y) : 3 * ring.x);
}

uint count_points(Grid grid)
{
    if (DOMAIN == DOMAIN_ISOLINES)
        return (grid.inner.x + 1) * grid.inner.y;
    return edge_points(grid) + (DOMAIN == DOMAIN_QUADS ? (grid.inner.x - 1) * (grid.inner.y - 1)
                                                       : points_inside(grid.inner.x));
}

uint count_primitives(Grid grid)
{
    if (POINT_MODE)
        return count_points(grid);
    if (DOMAIN == DOMAIN_ISOLINES)
        return grid.inner.x * grid.inner.y;
    uvec2 ring = grid.inner - 2;
    return edge_triangles(grid) +
           (DOMAIN == DOMAIN_QUADS ? 2 * ring.x * ring.y : triangles_inside(ring.x));
}

// The half keeps the rounding from mattering, for numbers below 2^20.
uint quotient(uint value, uint divisor)
{
    return uint((float(value) + 0.5) / float(divisor));
}

// Finds the side that holds an item, and counts the item from that side's start. A side has an item
// for each of its segments, and `extra` more: x for even sides and y for odd ones.
Side find_side(Grid grid, uvec2 extra, inout uint item)
{
    Side side = Side(0, grid.sides & 0xff, 0);
    uint start = 0, first_point = 0, within = item;
    for (uint i = 1; i < SIDES; i++) {
        uint segments = grid.sides >> 8 * (i - 1) & 0xff;
        first_point += segments;
        start += segments + extra[(i - 1) % 2];
        bool is_past = item >= start;
        side.number = is_past ? i : side.number;
        side.first_point = is_past ? first_point : side.first_point;
        within = is_past ? item - start : within;
    }
    side.segments = grid.sides >> 8 * side.number & 0xff;
    item = within;
    return side;
}

// To a multiple of 2^-23, so that sums and differences of coordinates are exact.
float snap(float coordinate)
{
    precise float above_one = coordinate + 1;
    precise float snapped = above_one - 1;
    return snapped;
}

// Where point i lies on a line from 0 to 1. The second half mirrors the first, and the two short
// segments of a fractional spacing are those nearest to the middle.
float position(uint i, uint segments, float level, uint spacing)
{
    float whole = segments, least = max(whole - (2 - LEAST_FRACTION), 1);
    float step = 1 / (spacing == SPACING_EQUAL ? whole : min(level > least ? level : least, whole));
    uint from_end = min(i, segments - i);
    bool is_odd = spacing == SPACING_EQUAL ? segments % 2 != 0 : spacing == SPACING_ODD;
    precise float middle = is_odd ? 0.5 - 0.5 * step : 0.5;
    float first_half = snap(from_end == segments / 2 ? middle : from_end * step);
    precise float mirrored = 1 - first_half;
    return from_end == i ? first_half : mirrored;
}

vec2 isoline_point(uint patch_number, Grid grid, uint point)
{
    uint line = quotient(point, grid.inner.x + 1);
    float level = level_at(patch_number, PATCH_OUTER_LEVELS + 1);
    return vec2(position(point - line * (grid.inner.x + 1), grid.inner.x, level, SPACING),
                position(line, grid.inner.y, 0, SPACING_EQUAL));
}

vec2 quad_point(uint patch_number, Grid grid, uint point)
{
    uint inner = point - edge_points(grid);
    if (int(inner) < 0) {
        Side side = find_side(grid, uvec2(0), point);
        float level = level_at(patch_number, PATCH_OUTER_LEVELS + (side.number + 1) % 4);
        float along = position(point, side.segments, level, SPACING);
        precise vec2 place = side.number % 2 == 0 ? vec2(along, 0) : vec2(1, along);
        precise vec2 opposite = 1 - place;
        return side.number < 2 ? place : opposite;
    }
    uint row = quotient(inner, grid.inner.x - 1);
    uvec2 cell = uvec2(inner - row * (grid.inner.x - 1), row) + 1;
    return vec2(
        position(cell.x, grid.inner.x, level_at(patch_number, PATCH_INNER_LEVELS), SPACING),
        position(cell.y, grid.inner.y, level_at(patch_number, PATCH_INNER_LEVELS + 1), SPACING));
}

// Which of three runs of a length holds an item, which then counts from that run's start.
uint find_third(uint length, inout uint item)
{
    uint third = uint(item >= length) + uint(item >= 2 * length);
    item -= third * length;
    return third;
}

// An inner point lies straight inward from where the inner level would put a point on the edge.
vec2 triangle_point(uint patch_number, Grid grid, uint point)
{
    uint inner = point - edge_points(grid), side, segments, level_word, depth = 0;
    if (int(inner) < 0) {
        Side edge = find_side(grid, uvec2(0), point);
        side = edge.number;
        segments = edge.segments;
        level_word = PATCH_OUTER_LEVELS + (side == 2 ? 0 : side + 1);
    } else {
        segments = grid.inner.x;
        uint ring = uint(sqrt(float(4 * inner + 1 + segments % 2) * (1.0 / 3)));
        ring += (ring ^ segments) & 1;
        point = ring == 0 ? 0 : inner - points_inside(ring);
        side = find_third(ring, point);
        depth = (segments - ring) / 2;
        level_word = PATCH_INNER_LEVELS;
    }
    float level = level_at(patch_number, level_word);
    float along = position(depth + point, segments, level, SPACING);
    float inset = snap(position(depth, segments, level, SPACING) * (1.0 / 3));
    // The weights of the side's two ends, and of the corner across from it.
    precise float start = 1 - along - inset, end = along - inset, across = 2 * inset;
    return side == 0 ? vec2(end, across) : side == 1 ? vec2(start, end) : vec2(across, start);
}

// With all levels 1 there is no inner triangle, and outer levels must not change which there are.
// So where only they are above 1, the three or four inner points lie on the corners.
bool has_no_inside(uint patch_number)
{
    float first = level_at(patch_number, PATCH_INNER_LEVELS);
    float second = level_at(patch_number, PATCH_INNER_LEVELS + uint(DOMAIN == DOMAIN_QUADS));
    return !any(greaterThan(vec2(first, second), vec2(1)));
}

vec2 place_point(uint patch_number, Grid grid, uint point)
{
    if (DOMAIN == DOMAIN_ISOLINES)
        return isoline_point(patch_number, grid, point);
    vec2 place;
    if (DOMAIN == DOMAIN_QUADS)
        place = quad_point(patch_number, grid, point);
    else
        place = triangle_point(patch_number, grid, point);
    if (SPACING == SPACING_ODD && !POINT_MODE)
        place = has_no_inside(patch_number) && point >= edge_points(grid) ? round(place) : place;
    return place;
}

// The triangles between an outer and an inner run of segments each take one segment, spread as
// evenly as they can be. One has outer point `outer`, inner point `inner`, and the next of either.
struct Stitch {
    uint outer, inner;
    bool takes_outer;
};

Stitch stitch(uint triangle, uint outer_segments, uint inner_segments)
{
    uint total = outer_segments + inner_segments, scaled = triangle * outer_segments + total / 2;
    uint outer = quotient(scaled, total);
    return Stitch(outer, triangle - outer, scaled - outer * total >= inner_segments);
}

// Only the first point of a loop is reached from both ends.
uint around(uint point, uint points)
{
    return point >= points ? 0 : point;
}

uvec3 quad_corners(Grid grid, uint triangle)
{
    uint edge = edge_points(grid), pitch = grid.inner.x - 1;
    uvec2 cells = grid.inner - 2;
    uint inner = triangle - edge_triangles(grid);
    if (int(inner) >= 0) {
        uint row = quotient(inner / 2, cells.x), column = inner / 2 - row * cells.x;
        uint low = edge + inner / 2 + row;
        uvec4 cell = pitch == 0 ? uvec4(0, 1, 2, 3) : low + uvec4(0, 1, pitch + 1, pitch);
        // Diagonals point to the centre, so that the four corners look alike.
        cell = (2 * column < cells.x) == (2 * row < cells.y) ? cell : cell.yzwx;
        return inner % 2 == 0 ? cell.xyz : cell.xzw;
    }
    Side side = find_side(grid, cells, triangle);
    bool is_upright = side.number % 2 != 0;
    Stitch at = stitch(triangle, side.segments, is_upright ? cells.y : cells.x);
    uint step = is_upright ? pitch : 1, near = (is_upright ? cells.x : 0) + at.inner * step;
    if (side.number >= 2) {
        near = pitch * (cells.y + 1) - 1 - near;
        step = -step;
    }
    uint outer = side.first_point + at.outer;
    uint next = at.takes_outer ? around(outer + 1, edge) : edge + near + step;
    return uvec3(around(outer, edge), next, edge + near);
}

uvec3 triangle_corners(Grid grid, uint triangle)
{
    uint edge = edge_points(grid), inner = triangle - edge_triangles(grid);
    // The triangle lies between an inner `ring` and a loop of points outside it.
    uint ring = grid.inner.x - 2, loop_start = 0, loop_points = edge;
    Side side;
    if (int(inner) < 0) {
        side = find_side(grid, uvec2(ring), triangle);
    } else {
        if ((inner | ~ring & 1) == 0)
            return (grid.inner.x == 1 ? 0 : edge) + uvec3(0, 1, 2);
        uint root = uint(sqrt(float(4 * inner + 3) * (1.0 / 6)));
        ring = root - ((root ^ ring) & 1);
        triangle = inner - triangles_inside(ring);
        side.number = find_third(2 * ring + 2, triangle);
        side.segments = ring + 2;
        side.first_point = side.number * side.segments;
        loop_start = edge + points_inside(ring + 2);
        loop_points = 3 * side.segments;
    }
    Stitch at = stitch(triangle, side.segments, ring);
    uint outer = side.first_point + at.outer, near = side.number * ring + at.inner;
    uint ring_start = edge + (ring == 0 ? 0 : points_inside(ring));
    uint next = at.takes_outer ? loop_start + around(outer + 1, loop_points)
                               : ring_start + around(near + 1, 3 * ring);
    return uvec3(loop_start + around(outer, loop_points), next,
                 ring_start + around(near, 3 * ring));
}

// Only the first CORNERS mean anything.
uvec3 primitive_corners(Grid grid, uint primitive)
{
    if (POINT_MODE)
        return uvec3(primitive);
    if (DOMAIN == DOMAIN_ISOLINES)
        return primitive + quotient(primitive, grid.inner.x) + uvec3(0, 1, 1);
    uvec3 corners;
    if (DOMAIN == DOMAIN_QUADS)
        corners = quad_corners(grid, primitive);
    else
        corners = triangle_corners(grid, primitive);
    return (MODES & TESSELLATOR_REVERSED) != 0 ? corners.xzy : corners;
}
