#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
// Turns each primitive into an edge record, a plane record and a bit in some bins. setup_layouts.h
// describes its inputs.
#include "assembly.glsl"
#include "chain_layouts.h"
#include "layer_layouts.h"
#include "setup_edges.glsl"
#include "warp.glsl"
#include "tile_width.glsl"

layout(local_size_x = SETUP_GROUP_SIZE) in;
layout(constant_id = SETUP_CONSTANT_VERTEX_WORDS) const uint VERTEX_WORDS = VERTEX_VARYINGS;
layout(constant_id = SETUP_CONSTANT_SMOOTH) const uint SMOOTH = 0;
layout(constant_id = SETUP_CONSTANT_LINEAR) const uint LINEAR = 0;
layout(constant_id = SETUP_CONSTANT_FLAT) const uint FLAT = 0;

layout(push_constant) uniform Batch { setup_batch batch; };
layout(binding = SETUP_BINDING_SLICES) readonly buffer Slices { setup_slice slices[]; };
layout(binding = SETUP_BINDING_STATES) readonly buffer States { setup_state states[]; };
layout(binding = SETUP_BINDING_VERTICES) readonly restrict buffer Vertices { uint vertices[]; };
layout(binding = SETUP_BINDING_PLANES) writeonly restrict buffer Planes { uint planes[]; };
layout(binding = SETUP_BINDING_EDGES) writeonly restrict buffer Edges { int edge_records[]; };
layout(binding = SETUP_BINDING_BINS) restrict buffer Bins { uint bins[]; };
layout(binding = SETUP_BINDING_STRIPS) readonly buffer Strips { strip_place carried, places[]; };
layout(binding = SETUP_BINDING_LAYERS) restrict buffer Layers { layer_progress layers; };

const uint CULL_FRONT = 1, CULL_BACK = 2, CLOCKWISE = 1;

// A triangle that is not filled is drawn as three parts, each a line or a point.
#define IN_PARTS HAS(SETUP_POLYGON_LINES | SETUP_POLYGON_POINTS)
#define DRAWN_CORNERS (HAS(SETUP_POLYGON_LINES) ? 2u : HAS(SETUP_POLYGON_POINTS) ? 1u : CORNERS)

#define LOG2_SLICE_LANES (gl_WorkGroupID.z % (1u << SETUP_COUNT_SHIFT)) // with SETUP_SHARES_WARPS

// Edge records on their way to memory. The odd pitch keeps lanes in different banks.
const uint EDGE_RECORD_WORDS = 16, STAGING_PITCH = EDGE_RECORD_WORDS + 1;
shared int staged[SETUP_GROUP_SIZE * STAGING_PITCH];

// v[0] is the origin of the planes. A point or line repeats it in the places that it lacks.
Vertex v[3];
uint provoking, plane_record;
bool all_snapped;
float bias_of_parts; // which is the whole triangle's

// What tells one kind of primitive from another.
struct Shape {
    vec2 low, high;
    // For v[1] and v[2], the slopes in pixels of its barycentric weight over w.
    vec2 slopes[2];
    float orientation; // 1 or -1, to turn the edges inward
    bool back;
};

uint vertex_bits(uint record, uint word)
{
    return vertices[record + word * RECORD_BLOCK];
}

float vertex_float(uint record, uint word)
{
    return uintBitsToFloat(vertex_bits(record, word));
}

vec3 corner_floats(uint word)
{
    return vec3(vertex_float(v[0].record, word), vertex_float(v[1].record, word),
                vertex_float(v[2].record, word));
}

void put_bits(uint word, uint bits)
{
    planes[plane_record + word * RECORD_BLOCK] = bits;
}

void put_float(uint word, float value)
{
    put_bits(word, floatBitsToUint(value));
}

// `rises` are how far the value at v[1] and v[2] is above that at the origin.
vec2 slopes_of(vec2 rises, Shape shape, const uint corners)
{
    precise vec2 slopes = corners > 1 ? rises.x * shape.slopes[0] : vec2(0);
    if (corners > 2)
        slopes += rises.y * shape.slopes[1];
    return slopes;
}

vec2 put_plane(uint word, float at_origin, vec2 rises, Shape shape)
{
    vec2 slopes = slopes_of(rises, shape, DRAWN_CORNERS);
    put_float(word, at_origin);
    put_float(word + 1, slopes.x);
    put_float(word + 2, slopes.y);
    return slopes;
}

// Brings the vertex with the greater w to the front. Ties go by position, so that depth does not
// depend on the order of the vertices. Returns whether it swapped them.
bool order(inout Vertex front, inout Vertex other)
{
    uvec3 p = floatBitsToUint(front.clip), q = floatBitsToUint(other.clip);
    bool swap = any(bvec2(other.clip.z > front.clip.z,
                          all(bvec2(p.z == q.z, q.x + (q.y >> 9) < p.x + (p.y >> 9)))));
    Vertex old_front = front;
    front.record = swap ? other.record : front.record;
    front.clip = swap ? other.clip : front.clip;
    other.record = swap ? old_front.record : other.record;
    other.clip = swap ? old_front.clip : other.clip;
    return swap;
}

// Fills v[] but for the projection. Returns whether that changed the winding.
bool load_corners(uvec3 records, const uint corners)
{
    for (uint i = 0; i < corners; i++) {
        v[i].record = records[i];
        v[i].clip = vec3(vertex_float(records[i], VERTEX_POSITION),
                         vertex_float(records[i], VERTEX_POSITION + 1),
                         vertex_float(records[i], VERTEX_POSITION + 3));
    }
    bool mirrored = false;
    for (uint i = 1; i < corners; i++)
        mirrored = order(v[0], v[i]) != mirrored;
    for (uint i = corners; i < 3; i++)
        v[i].record = v[0].record;
    return mirrored;
}

void project_corners(setup_state state, const uint corners)
{
    viewport_scale = vec2(state.half_width, state.half_height) * SUBPIXELS;
    viewport_center = ivec2(roundEven(vec2(state.center_x, state.center_y) * SUBPIXELS)) -
                      SUBPIXELS / 2;
    for (uint i = 0; i < 3; i++) {
        if (i < corners)
            project(v[i]);
        else
            v[i] = v[0];
    }
    all_snapped = all(bvec3(v[0].snapped, v[1].snapped, v[2].snapped));
}

vec3 corner_ws()
{
    return vec3(v[0].clip.z, v[1].clip.z, v[2].clip.z);
}

#include "setup_shapes.glsl"
#include "setup_planes.glsl"

Edge[3] make_edges(Shape shape, vec2 half_width)
{
    const Edge NONE = Edge(vec2(0), vec2(0));
    Edge edges[3] = Edge[](NONE, NONE, NONE);
    const uint count = DRAWN_CORNERS == 3 ? 3 : DRAWN_CORNERS - 1;
    if (all_snapped) {
        for (uint i = 0; i < count; i++)
            edges[i] = snapped_edge(v[i], v[(i + 1) % 3]);
    } else {
        for (uint i = 0; i < count; i++)
            edges[i] = any_edge(v[i], v[(i + 1) % 3]);
    }
    for (uint i = 0; i < count; i++)
        edges[i].normal *= shape.orientation;
    if (DRAWN_CORNERS == 2) {
        edges[1] = Edge(-edges[0].normal, edges[0].anchor + half_width);
        edges[0].anchor -= half_width;
    }
    return edges;
}

#include "setup_samples.glsl"
#include "setup_bins.glsl"

void stage_edge_record(Edge edges[3], ivec4 box)
{
    uint start = gl_LocalInvocationID.x * STAGING_PITCH;
    for (uint i = 0; i < 3; i++) {
        ivec4 words = i < DRAWN_CORNERS && DRAWN_CORNERS > 1 ? edge_words(edges[i]) : ivec4(0);
        for (uint j = 0; j < 4; j++)
            staged[start + 4 * i + j] = words[j];
    }
    staged[start + 12] = box.x | box.y << 16;
    staged[start + 13] = box.z | box.w << 16;
}

// Neighbouring lanes store a record together, in 4 bus transfers; a lane on its own would take one
// for each word. The records of dropped primitives are junk that no bin points to.
void store_edge_records(uint word, bool is_drawn)
{
    const uint AT_ONCE = SETUP_FEWEST_LANES;
    uint drawn = subgroupBallot(is_drawn).x;
    subgroupBarrier();
    uint from = LANE + LANE / EDGE_RECORD_WORDS;
    for (uint first = gl_SubgroupID * WARP; drawn != 0; first += AT_ONCE, drawn >>= AT_ONCE) {
        if (drawn % (1u << AT_ONCE) == 0)
            continue;
        uint record = word * SETUP_GROUP_SIZE + first;
        if (HAS(SETUP_SHARES_WARPS))
            record += (first >> LOG2_SLICE_LANES) * (SETUP_GROUP_SIZE - (1u << LOG2_SLICE_LANES));
        for (uint i = 0; i < AT_ONCE * EDGE_RECORD_WORDS; i += WARP)
            edge_records[record * EDGE_RECORD_WORDS + i + LANE] =
                staged[first * STAGING_PITCH + i + i / EDGE_RECORD_WORDS + from];
    }
}

// Finds what the parts of a triangle take from the whole. Returns whether they are drawn.
bool judge_triangle(uvec3 records, setup_state state, out bool back)
{
    bool mirrored = load_corners(records, 3);
    vec3 z = corner_floats(VERTEX_POSITION + 2);
    project_corners(state, 3);
    Shape shape;
    bool drawn = shape_triangle(mirrored, state, shape);
    vec2 rises = depth_rises(z, corner_ws(), divide(z[0], v[0].clip.z, v[0].rcp_w));
    bias_of_parts = depth_bias(z, slopes_of(rises, shape, 3), state);
    back = shape.back;
    return drawn;
}

// Most warps draw to one layer, and then one lane speaks for all.
void touch_layer(uint layer, uint word)
{
    uint first_layer = subgroupBroadcastFirst(layer);
    if (subgroupElect() || layer != first_layer || HAS(SETUP_SHARES_WARPS)) {
        atomicMax(layers.touched[layer].inverted_first, ~word);
        atomicMax(layers.touched[layer].end, word + 1);
    }
}

// Returns whether the lane's primitive, or that part of it, is drawn.
bool set_up(setup_slice slice, uint number, uint part, uint word)
{
    uint primitive = slice.first_word * SETUP_GROUP_SIZE + number, first_record = 0;
    if (HAS(SETUP_SPREAD))
        primitive = word * SETUP_GROUP_SIZE + gl_LocalInvocationID.x;
    if (number >= slice.primitives)
        return false;
    if (!HAS(SETUP_LISTED) && slice.primitives != slice.instance_primitives) {
        uint instance = instance_of(number, slice.instance_primitives);
        number -= instance * slice.instance_primitives;
        first_record = instance * slice.elements;
    }
    uint id = slice.first_primitive + number;
    strip_place place = strip_place(id * STRIDE, id);
    if (HAS(SETUP_RESTART)) {
        place = places[slice.first_word * SETUP_GROUP_SIZE + number];
        if (place.position == STAGE_NONE)
            return false;
    }

    uvec3 records = first_record + assemble(number, place.position);
    records = slice.record_offset / 4 + RECORD_START(records, VERTEX_WORDS);
    if (HAS(SETUP_LISTED)) {
        uint entry = LIST_START(slice.record_offset, id, CORNERS);
        place.id = vertex_bits(entry, LIST_ID);
        for (uint i = 0; i < CORNERS; i++)
            records[i] = vertex_bits(entry, LIST_CORNERS + i);
    }
    provoking = records[HAS(SETUP_PROVOKING_LAST) ? CORNERS - 1 : 0];
    uint outside = VERTEX_STATUS_OUTSIDE;
    for (uint i = 0; i < CORNERS; i++)
        outside &= vertex_bits(records[i], VERTEX_STATUS);

    uint status = vertex_bits(provoking, VERTEX_STATUS), own_state = slice.state;
    if (HAS(SETUP_LAYERS) && STATUS_LAYER(status) >= batch.layer_count)
        return false;
    if (HAS(SETUP_VIEWPORTS)) {
        if (STATUS_VIEWPORT(status) >= states[own_state].viewport_count)
            return false;
        own_state = states[own_state].first_viewport + STATUS_VIEWPORT(status);
    }
    bool faces_back;
    if (IN_PARTS) {
        if (!judge_triangle(records, states[own_state], faces_back))
            return false;
        records = part == 0 ? records : part == 1 ? records.yzx : records.zxy;
    }

    bool mirrored = load_corners(records, DRAWN_CORNERS);
    vec3 z = corner_floats(VERTEX_POSITION + 2);
    setup_state state = states[own_state];
    project_corners(state, DRAWN_CORNERS);
    plane_record = RECORD_START(primitive, batch.plane_words);

    Shape shape;
    vec2 half_width;
    bool drawn = DRAWN_CORNERS == 3   ? shape_triangle(mirrored, state, shape)
                 : DRAWN_CORNERS == 2 ? shape_line(state, shape, half_width)
                                      : shape_point(shape);
    if (IN_PARTS)
        shape.back = faces_back;
    ivec4 box = pixel_box(shape.low, shape.high, state);
    vec3 w = corner_ws();
    bvec3 near = lessThan(z, vec3(0)), far = greaterThan(z, w);
    bool clipped = !HAS(SETUP_DEPTH_CLAMP) && any(bvec2(all(near), all(far)));
    bool empty = any(greaterThan(box.xy, box.zw));
    if (!drawn || outside != 0 || w[0] <= 0 || clipped || empty)
        return false;

    put_bits(PLANE_FLAGS, place.id << PLANE_FLAGS_ID_SHIFT | (shape.back ? PLANE_FLAG_BACK : 0) |
                              (any(bvec2(any(near), any(far))) ? PLANE_FLAG_CROSSES : 0));
    put_planes(z, w, shape, state);
    if (HAS(SETUP_LAYERS | SETUP_VIEWPORTS))
        put_bits(batch.status_word, status);
    if (HAS(SETUP_LAYERS))
        touch_layer(STATUS_LAYER(status), word);

    Edge edges[3] = make_edges(shape, half_width);
    if (HAS(SETUP_MULTISAMPLED))
        put_sample_words(edges, shape);
    stage_edge_record(edges, box);
    put_in_bins(box, edges, batch.first_bin + word);
    return true;
}

void main()
{
    uint index = gl_WorkGroupID.y, number = gl_GlobalInvocationID.x, groups = gl_WorkGroupID.x;
    uint first_word = slices[index].first_word + groups, word = first_word;
    if (HAS(SETUP_SHARES_WARPS)) {
        // Each of these slices takes one word.
        uint count = gl_WorkGroupID.z >> SETUP_COUNT_SHIFT, place = number >> LOG2_SLICE_LANES;
        first_word = slices[index].first_word + (groups * SETUP_GROUP_SIZE >> LOG2_SLICE_LANES);
        word = slices[index].first_word + place;
        index += min(place, count - 1);
        number = place < count ? number - (place << LOG2_SLICE_LANES) : SETUP_GROUP_SIZE;
    }
    if (HAS(SETUP_SPREAD))
        word = first_word *= SETUP_PARTS;

    // The parts of 32 triangles fill three words, in order.
    [[dont_unroll]] for (uint i = 0;; i++) {
        uint place = i * SETUP_GROUP_SIZE + gl_LocalInvocationID.x;
        if (IN_PARTS)
            number = groups * SETUP_GROUP_SIZE + place / SETUP_PARTS;
        bool drawn = set_up(slices[index], number, place % SETUP_PARTS, word + i);
        store_edge_records(first_word + i, drawn);
        if (!IN_PARTS || i == SETUP_PARTS - 1)
            break;
        subgroupBarrier();
    }
}
