/* What the set-up shader takes from the driver, for both C and GLSL. It reads vertex records and
 * writes plane records (stage_layouts.h), edge records and bins (backend-rtl/device/layouts.py).
 *
 * Workgroup (x, y) takes primitives 32 x to 32 x + 31 of slice y: one word of every bin. It
 * stores words only for tiles that their boxes reach, so bins must be cleared first. */
#ifndef HEDDLE_SETUP_LAYOUTS_H
#define HEDDLE_SETUP_LAYOUTS_H

#ifndef VULKAN /* which GLSL defines */
#include <stdint.h>
#endif

#define SETUP_GROUP_SIZE 32
#define SETUP_SUBPIXEL_BITS 8
#define SETUP_LOG2_TILE_WIDTH 6 /* less LIBRARY_CONSTANT_NARROWING */
#define SETUP_MAX_POINT_SIZE 256

/* By VkPrimitiveTopology: the vertices that are drawn, the elements that a primitive spans, and
 * those from its start to the next one's. Each is an octal digit, the point list's last. */
#define TOPOLOGY_CORNERS(topology) (03322333221u >> 3 * (topology)&7u)
#define TOPOLOGY_SPAN(topology) (06644333221u >> 3 * (topology)&7u)
#define TOPOLOGY_STRIDE(topology) (02614113121u >> 3 * (topology)&7u)

/* Storage buffers of set 0. The push constants are a setup_batch. */
#define SETUP_BINDING_SLICES 0   /* an array of setup_slice */
#define SETUP_BINDING_STATES 1   /* an array of setup_state */
#define SETUP_BINDING_VERTICES 2 /* vertex records */
#define SETUP_BINDING_PLANES 3
#define SETUP_BINDING_EDGES 4
#define SETUP_BINDING_BINS 5
#define SETUP_BINDING_STRIPS 6 /* with SETUP_RESTART: see strip_place */
#define SETUP_BINDING_LAYERS 7 /* with SETUP_LAYERS: a layer_progress */

/* Specialization constants. */
#define SETUP_CONSTANT_TOPOLOGY 0 /* VkPrimitiveTopology */
#define SETUP_CONSTANT_FLAGS 1
#define SETUP_CONSTANT_VERTEX_WORDS 2 /* these four come from heddle_linkage */
#define SETUP_CONSTANT_SMOOTH 3
#define SETUP_CONSTANT_LINEAR 4
#define SETUP_CONSTANT_FLAT 5

#define SETUP_RESTART 1u
#define SETUP_PROVOKING_LAST 2u
#define SETUP_DEPTH_CLAMP 4u
#define SETUP_DEPTH_BIAS 8u
#define SETUP_FLOAT_DEPTH 16u /* with SETUP_DEPTH_BIAS: the attachment is floating-point */
/* Slices of few primitives share a warp, which must be as wide as a workgroup. Each of the
 * z >> SETUP_COUNT_SHIFT slices from y on gets 2 ** (the rest of z) lanes, from
 * SETUP_FEWEST_LANES to SETUP_MOST_LANES. None may be empty. */
#define SETUP_SHARES_WARPS 32u
#define SETUP_COUNT_SHIFT 8
#define SETUP_FEWEST_LANES 4u
#define SETUP_MOST_LANES 16u
/* The primitives come from a list (chain_layouts.h) at record_offset, from entry first_primitive.
 */
#define SETUP_LISTED 0x100u
/* A run of a triangle strip with adjacency has more elements at each end, for the geometry shader:
 * so many, given the primitives beyond that end and the step from one to the next. */
#define SETUP_NEIGHBORS 0x200u
#define NEIGHBOR_ELEMENTS(primitives, step) min(min(primitives, 2u) * (step), 2u)
/* Covers each pixel that may have a sample inside, and writes the words of sample_layouts.h. */
#define SETUP_MULTISAMPLED 0x40u
/* Word w of the slices stands for SETUP_PARTS words of the bins, from SETUP_PARTS * w on, and for
 * their records. A filled primitive uses only the first. Not with SETUP_SHARES_WARPS. */
#define SETUP_SPREAD 0x400u
#define SETUP_PARTS 3u
/* With SETUP_SPREAD: a triangle is drawn as its edges, or its vertices. */
#define SETUP_POLYGON_LINES 0x800u
#define SETUP_POLYGON_POINTS 0x1000u
/* The provoking vertex's status picks the layer, or the viewport, and a primitive for one that does
 * not exist is dropped. With either, that status goes in the plane record's status_word. */
#define SETUP_LAYERS 0x2000u
#define SETUP_VIEWPORTS 0x4000u

/* Tile (column, row) starts at pixel (column times its width, row << log2_tile_height).
 * Its bin is at word first_bin + row * row_words + column * bin_words, modulo 2^32. */
struct setup_batch {
    uint32_t plane_words;
    uint32_t log2_tile_height;
    uint32_t first_bin, row_words, bin_words;
    uint32_t layer_count, status_word;
};

/* Some whole instances of a draw, or a run of the primitives of one. With SETUP_RESTART a primitive
 * may start at any element, so n elements count as n - span + 1 primitives (see assembly.glsl). */
struct setup_slice {
    uint32_t primitives;          /* of all its instances; invocations past it do nothing */
    uint32_t instance_primitives; /* of each */
    uint32_t elements;            /* as in vertex_slice */
    uint32_t record_offset;       /* as in vertex_slice */
    uint32_t first_primitive;     /* the number, within its instance, of a run's first primitive */
    uint32_t first_word;          /* of the bins; the slice's first record is 32 times this */
    uint32_t state;               /* which setup_state */
};

struct setup_state {
    float half_width, half_height, center_x, center_y; /* of the viewport, in pixels */
    float min_depth, depth_scale;
    /* The pixels that may be drawn, inclusive: the scissor, the render area and, but for points,
     * those with a sample in the viewport. May be empty. */
    int32_t left, top, right, bottom;
    uint32_t cull_mode, front_face; /* VkCullModeFlags, VkFrontFace */
    /* Unless SETUP_FLOAT_DEPTH, the constant is already multiplied by 2^(1 - bits). */
    float bias_constant, bias_slope, bias_clamp;
    float line_width;
    uint32_t first_viewport, viewport_count; /* with SETUP_VIEWPORTS: the states to use instead */
};

/* With SETUP_RESTART, find_strips.comp runs before the vertex program, as one workgroup whose y is
 * the slice. It takes SETUP_CONSTANT_TOPOLOGY too, and sets the lead_element of a fan. */
#define STRIPS_BINDING_SLICES 0 /* an array of setup_slice */
#define STRIPS_BINDING_VERTEX_SLICES 1
#define STRIPS_BINDING_VERTEX_PARAMETERS 2
#define STRIPS_BINDING_INDICES 3
#define STRIPS_BINDING_STRIPS 4
#define STRIPS_CONSTANT_INDEX_BYTES 2
#define STRIPS_CONSTANT_PATCH_VERTICES 3

/* Where a primitive lies among the restarts. The strips buffer holds one for the primitive after
 * the last run, with which the next run of that instance goes on. Then, from 32 * first_word, it
 * holds one for each primitive of an instance of a slice. */
struct strip_place {
    uint32_t position; /* of its first element, from its strip's start; STAGE_NONE if it is void */
    uint32_t id;       /* how many primitives of its instance come before it */
};

#endif
