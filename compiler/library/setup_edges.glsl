// Coverage for setup.comp. Positions are whole numbers of subpixels from the viewport's centre.
//
// Nothing is clipped. A vertex that is in front of the eye and within the guard band is snapped,
// and its edges pass exactly through it. An edge is a whole line that depends on its two vertices
// alone, and swapping them negates it exactly, so neighbours never disagree about a pixel.
#include "sample_layouts.h"

const int SUBPIXELS = 1 << SETUP_SUBPIXEL_BITS;
const float GUARD_BAND = 4096.0 * SUBPIXELS; // twice the largest viewport
const float FAR_AWAY = 1.25 * GUARD_BAND;    // no line at 45 degrees from here meets the viewport

struct Vertex {
    uint record;   // its first word
    vec3 clip;     // x, y and w
    float rcp_w;
    vec2 position; // means nothing behind the eye
    bool snapped;
};

// Inside is where dot(normal, point - anchor) is positive.
struct Edge {
    vec2 normal, anchor;
};

vec2 viewport_scale;
ivec2 viewport_center; // from the centre of pixel (0, 0)

// How far a pixel's samples lie from its centre along an axis.
#define SAMPLE_MARGIN (HAS(SETUP_MULTISAMPLED) ? SAMPLE_REACH * SUBPIXELS / SAMPLE_STEPS : 0)

// In framebuffer coordinates.
vec2 to_pixels(vec2 position)
{
    return (position + vec2(viewport_center + SUBPIXELS / 2)) * (1.0 / SUBPIXELS);
}

void project(inout Vertex v)
{
    v.rcp_w = 1.0 / v.clip.z;
    precise vec2 position = roundEven(v.clip.xy * v.rcp_w * viewport_scale);
    v.position = position;
    v.snapped = all(bvec3(v.clip.z > 0, lessThan(abs(position), vec2(GUARD_BAND))));
}

float cross2(vec2 u, vec2 v)
{
    precise float difference = u.x * v.y - u.y * v.x;
    return difference;
}

// The same for whole numbers below 2^21, with the right sign however thin the triangle.
float exact_cross(vec2 u, vec2 v)
{
    float estimate = cross2(u, v);
    return abs(estimate) < exp2(30.0) ? float(int(u.x) * int(v.y) - int(u.y) * int(v.x)) : estimate;
}

vec3 homogeneous(Vertex v)
{
    return v.snapped ? vec3(v.position, 1) : vec3(v.clip.xy * viewport_scale, v.clip.z);
}

// w times the way from a point to the vertex, which has a meaning behind the eye too.
vec2 offset_to(Vertex v, vec2 from)
{
    precise vec2 offset = v.snapped ? (v.position - from) * v.clip.z
                                    : v.clip.xy * viewport_scale - from * v.clip.z;
    return offset;
}

Edge snapped_edge(Vertex from, Vertex to)
{
    return Edge(vec2(from.position.y - to.position.y, to.position.x - from.position.x),
                from.position);
}

// Between snapped vertices it covers the same pixels as snapped_edge.
Edge any_edge(Vertex from, Vertex to)
{
    const float TINY = exp2(-100.0);
    vec3 p = homogeneous(from), q = homogeneous(to);
    vec2 normal = vec2(cross2(p.yz, q.yz), cross2(p.zx, q.zx));
    float at_center = cross2(p.xy, q.xy), largest = max(abs(normal.x), abs(normal.y));
    if (largest < TINY)
        normal = vec2(at_center < 0 ? -TINY : TINY, 0);

    // A power of two that brings the larger part between 2^20 and 2^21.
    uint exponent = floatBitsToUint(max(largest, TINY)) & 0x7f800000u;
    float scale = uintBitsToFloat((2u * 127 + 20 << 23) - exponent);
    bool steep = abs(normal.x) >= abs(normal.y);
    float crossing = roundEven(-at_center / (steep ? normal.x : normal.y));
    crossing = clamp(crossing, -FAR_AWAY, FAR_AWAY);
    vec2 anchor = steep ? vec2(crossing, 0) : vec2(0, crossing);
    return Edge(normal * scale, from.snapped ? from.position : to.snapped ? to.position : anchor);
}

// The pixels of the draw with a sample that lies from `low` up to, but not at, `high`.
ivec4 pixel_box(vec2 low, vec2 high, setup_state state)
{
    ivec2 first = ivec2(low) + (viewport_center + (SUBPIXELS - 1 - SAMPLE_MARGIN)) >> SETUP_SUBPIXEL_BITS;
    ivec2 last = ivec2(high) + (viewport_center + (SAMPLE_MARGIN - 1)) >> SETUP_SUBPIXEL_BITS;
    return ivec4(max(first, ivec2(state.left, state.top)),
                 min(last, ivec2(state.right, state.bottom)));
}

// Inside is where at_pixel, plus the normal times the way in subpixels from that pixel's centre, is
// not negative.
struct WholeEdge {
    ivec2 normal, pixel;
    int at_pixel;
};

// By Vulkan's fill rule a sample on a left or top edge is inside, and on any other is not.
WholeEdge make_whole(Edge edge)
{
    ivec2 normal = ivec2(edge.normal), anchor = ivec2(edge.anchor) + viewport_center;
    ivec2 fraction = anchor & SUBPIXELS - 1;
    int tie = normal.x + (normal.y >> 31) >> 31;
    return WholeEdge(normal, anchor >> SETUP_SUBPIXEL_BITS,
                     tie - (normal.x * fraction.x + normal.y * fraction.y));
}

// The normal times the way, in steps, from a pixel's centre to its most inward sample.
int rise_to_samples(WholeEdge edge)
{
    return max(abs(edge.normal.x * SAMPLE_OFFSET(0, 0) + edge.normal.y * SAMPLE_OFFSET(0, 1)),
               abs(edge.normal.x * SAMPLE_OFFSET(1, 0) + edge.normal.y * SAMPLE_OFFSET(1, 1)));
}

// An EDGE of layouts.py.
ivec4 edge_words(Edge edge)
{
    WholeEdge whole = make_whole(edge);
    if (HAS(SETUP_MULTISAMPLED))
        whole.at_pixel += rise_to_samples(whole) * (SUBPIXELS / SAMPLE_STEPS);
    return ivec4(whole.normal, whole.at_pixel >> SETUP_SUBPIXEL_BITS,
                 whole.pixel.x & 0xffff | whole.pixel.y << 16);
}

// An edge's function at the most inward pixel of tile (x, y) is at most dot(this, vec3(x, y, 1)).
vec3 edge_over_tiles(Edge edge, vec2 tile_size)
{
    const float SLACK = SUBPIXELS / 8; // for rounding
    vec2 middle = (tile_size - SUBPIXELS) / 2;
    return vec3(edge.normal * tile_size,
                dot(edge.normal, middle - vec2(viewport_center) - edge.anchor) +
                    dot(abs(edge.normal), middle + (SLACK + SAMPLE_MARGIN)));
}
