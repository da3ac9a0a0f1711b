/* What vertex and fragment programs share in memory with the driver and its library shaders, for
 * both C and GLSL. docs/stages.md explains the choices. */
#ifndef HEDDLE_STAGE_LAYOUTS_H
#define HEDDLE_STAGE_LAYOUTS_H

#ifndef VULKAN /* which GLSL defines */
#include <stdint.h>
#endif

/* Buffers that the driver makes are storage buffers of this set, in programs' slots and in library
 * shaders alike. Each binding is one descriptor, unless it says otherwise. */
#define STAGE_SET 255
#define STAGE_BINDING_VERTEX_PARAMETERS 0   /* a vertex_parameters */
#define STAGE_BINDING_VERTEX_SLICES 1       /* an array of vertex_slice */
#define STAGE_BINDING_INDICES 2             /* the index buffer */
#define STAGE_BINDING_VERTEX_BUFFERS 3      /* a descriptor for each vertex binding */
#define STAGE_BINDING_VERTEX_RECORDS 4      /* from the vertex program to set-up */
#define STAGE_BINDING_PLANES 5              /* plane records, from set-up to the fragment program */
#define STAGE_BINDING_FRAGMENT_PARAMETERS 6 /* a fragment_parameters */
#define STAGE_BINDING_OCCLUSION 7           /* holds the word that counts fragments */
#define STAGE_BINDING_PUSH_CONSTANTS 8      /* a descriptor for each state; see vertex_slice */
#define STAGE_BINDING_CHAIN 9               /* a chain_progress */
#define STAGE_BINDING_VIEW 10               /* with multiview, starts with ViewIndex */
#define STAGE_BINDING_PATCHES 11            /* patch records */
#define STAGE_BINDING_STRIPS 12             /* for patches with restart: see strip_place */
#define STAGE_BINDING_COUNT 13

#define STAGE_MAX_VERTEX_BINDINGS 16
#define STAGE_MAX_VIEWPORTS 16
#define STAGE_MAX_STATES 65536
#define STAGE_NONE 0xffffffffu

/* Records of both kinds are interleaved in blocks of 16, so that one word of 16 neighbours is one
 * line. A block of records of n words takes n lines. */
#define RECORD_BLOCK 16u
#define RECORD_WORD_BYTES (4u * RECORD_BLOCK)
/* In words: where word 0 of a record lies. Word w is RECORD_BLOCK * w further on. */
#define RECORD_START(record, words)                                                                \
    ((record) / RECORD_BLOCK * RECORD_BLOCK * (words) + (record) % RECORD_BLOCK)

/* ---- The vertex program ----
 *
 * Workgroup (x, y) makes records 32 x to 32 x + 31 of slice y. Record r is
 * element r % elements of instance r / elements. An element is an index, or else a vertex. */

#define VERTEX_GROUP_SIZE 32

struct vertex_slice {
    uint32_t records;       /* elements * instances; invocations past it do nothing */
    uint32_t elements;      /* of each instance */
    uint32_t first_element; /* a position in the index buffer, or else a vertex's number */
    /* Unless it is STAGE_NONE, stands in for first_element in element 0 alone: a fan's centre. */
    uint32_t lead_element;
    uint32_t first_instance; /* InstanceIndex of the slice's first instance */
    uint32_t record_offset;  /* in bytes, of the slice's first block; a multiple of 64 */
    uint32_t base_vertex;    /* vertexOffset, which is added to each index; or else firstVertex */
    uint32_t base_instance;  /* firstInstance of the whole draw */
    uint32_t draw_index;
    uint32_t state; /* whose push constants it has, with push_by_state */
};

/* Offsets are in bytes from the descriptor's address. A descriptor's size must be rounded up to a
 * whole word. */
struct vertex_parameters {
    uint32_t index_offset;
    uint32_t offsets[STAGE_MAX_VERTEX_BINDINGS];
    uint32_t strides[STAGE_MAX_VERTEX_BINDINGS];
};

/* The words of a vertex record. */
#define VERTEX_POSITION 0 /* x, y, z and w in clip space */
#define VERTEX_STATUS 4
#define VERTEX_POINT_SIZE 5 /* written only for points; not clamped */
#define VERTEX_VARYINGS 6   /* smooth, then linear, then flat; then what only feedback needs */

/* A primitive is dropped if its vertices share one of these bits of VERTEX_STATUS: each stands for
 * a clip or cull distance that is negative. */
#define VERTEX_STATUS_OUTSIDE 0xffffu
/* Layer and ViewportIndex. One that is too large for its field is stored as the largest. */
#define VERTEX_STATUS_LAYER_SHIFT 16
#define VERTEX_STATUS_LAYER_MASK 0x1ffu
#define VERTEX_STATUS_VIEWPORT_SHIFT 25
#define VERTEX_STATUS_VIEWPORT_MASK 0x1fu
#define STATUS_LAYER(status) ((status) >> VERTEX_STATUS_LAYER_SHIFT & VERTEX_STATUS_LAYER_MASK)
#define STATUS_VIEWPORT(status)                                                                    \
    ((status) >> VERTEX_STATUS_VIEWPORT_SHIFT & VERTEX_STATUS_VIEWPORT_MASK)
/* The element is the restart index, and no other word of the record is written. */
#define VERTEX_STATUS_RESTART 0x80000000u

/* ---- The fragment program ----
 *
 * The plane record of primitive p of the batch is at RECORD_START(p, plane_words). A plane is three
 * floats: a value at the primitive's origin, and slopes in x and y. With (dx, dy) the distance in
 * pixels from the origin to a pixel's centre, and slope(P) = dx * P[1] + dy * P[2]:
 *
 *     z / w              = Z[0] + slope(Z)
 *     1 / w              = Q[0] + slope(Q)
 *     a linear varying   = V[0] + slope(V)
 *     a smooth varying   = V[0] + slope(V) * w
 *
 * So the slopes of a smooth varying v are those of (v - V[0]) / w, and one that is the same at all
 * vertices is exact. A good origin is the vertex with the greatest w; a point's is its centre. */

#define PLANE_X 0 /* the origin, in framebuffer coordinates */
#define PLANE_Y 1
#define PLANE_Z 2 /* before the viewport transform; Z[0] is never -0 */
#define PLANE_Q 5
/* Depth is z / w * depth_scale plus this float: the viewport's minDepth plus the depth bias. */
#define PLANE_DEPTH_OFFSET 8
#define PLANE_FLAGS 9
#define PLANE_POINT_SCALE 10 /* 1 / size; read only for points */
/* A plane for each smooth and each linear varying, then the provoking vertex's word for each flat
 * one. */
#define PLANE_VARYINGS 11

#define PLANE_FLAG_BACK 1u /* back-facing */
/* Some vertex has z < 0 or z > w, so fragments must be tested against the near and far planes. */
#define PLANE_FLAG_CROSSES 0x80000000u
#define PLANE_FLAGS_ID_SHIFT 1 /* PrimitiveId is in the bits between those two */

/* If the last stage writes ViewportIndex, there is one of these for each viewport. */
struct fragment_parameters {
    uint32_t plane_words; /* of every record of the batch: at least what any of its draws needs */
    uint32_t occlusion_offset; /* in bytes */
    float depth_scale;         /* maxDepth - minDepth */
    float depth_low;           /* the lesser of the two */
    float depth_high;
    float blend_constants[4];
    uint32_t stencil_reference[2]; /* front and back; these three are at most 255 */
    uint32_t stencil_compare_mask[2];
    uint32_t stencil_write_mask[2];
    uint32_t status_word; /* of a plane record: holds a VERTEX_STATUS, if viewports are chosen */
};

/* ---- Tiles ----
 *
 * A tile in shared memory is a run of layers, each with one word for every pixel. An attachment has
 * a layer for each word of its texel, in its own packed format; a smaller texel is in the low bits.
 * Within a layer the four pixels of a quad are neighbours, and quads go row by row. */

/* The workgroup z of a fragment program, and of `tile`, has the framebuffer's layer from this bit
 * up. With multiview that is the view. */
#define TILE_LAYER_SHIFT 8

/* In words from the start of a layer. */
#define TILE_PIXEL(x, y, log2_width)                                                               \
    (((y) >> 1 << ((log2_width) + 1)) + ((x) >> 1 << 2) + (((y)&1) << 1) + ((x)&1))

#endif
