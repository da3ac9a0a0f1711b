/* What the driver gives the shaders that steer drawing, for both C and GLSL: `batch` cuts draws
 * into batches, `plan_tiles` writes the tiles' commands, `tile` moves a tile between shared memory
 * and the attachments, and `feedback` captures vertices. docs/graphics.md shows how they fit.
 *
 * A routine is a list of commands that selects a program, binds its slots and returns. Addresses
 * are in bytes of device memory, all of which is the buffer at binding 0. */
#ifndef HEDDLE_BATCH_LAYOUTS_H
#define HEDDLE_BATCH_LAYOUTS_H

#ifdef VULKAN /* which GLSL defines */
#define STRUCT(name) name
#else
#include <stdint.h>
#define STRUCT(name) struct name
#endif

#define BATCH_BINDING_MEMORY 0
#define BATCH_BINDING_PROGRESS 1 /* a batch_progress */
#define BATCH_BINDING_VERTEX_SLICES 2
#define BATCH_BINDING_SETUP_SLICES 3
#define BATCH_BINDING_DRAWS 4  /* an array of batch_draw */
#define BATCH_BINDING_STATES 5 /* an array of batch_state */
#define BATCH_BINDING_CHAIN 6  /* a chain_progress */
#define BATCH_BINDING_COUNT 7

#define BATCH_MAX_SLICES 1024
#define FEEDBACK_BUFFERS 4
#define FEEDBACK_STREAMS 4

/* Where a draw's arguments are. */
#define DRAW_DIRECT 0u
#define DRAW_INDIRECT 1u   /* a VkDrawIndirectCommand, or its indexed form, at `address` */
#define DRAW_BYTE_COUNT 2u /* the count is (the word at `address` - count) / stride */
#define DRAW_COUNTED 3u    /* indirect, if draw_index is below the word at the address `count` */

struct batch_draw {
    uint32_t count, instances, first, vertex_offset, first_instance;
    uint32_t source, address, stride;
    uint32_t draw_index;
    uint32_t state; /* which batch_state, and which setup_state */
};

/* A batch runs each of these over all of its slices before the next. */
#define GEOMETRY_STRIPS 0
#define GEOMETRY_VERTEX 1
#define GEOMETRY_FEEDBACK 2
#define GEOMETRY_SETUP 3
#define GEOMETRY_SMALL_SETUP 4 /* with SETUP_SHARES_WARPS, in its place for small slices */
#define GEOMETRY_STEPS 5
#define GEOMETRY_COMMANDS 3 /* for a slice in one step, at most */

#define BATCH_INDEXED 1u
#define BATCH_FAN 2u
#define BATCH_NEIGHBORS 4u /* see SETUP_NEIGHBORS */

struct batch_state {
    uint32_t span, step; /* a primitive's elements, and how far on the next one's start */
    uint32_t flags;
    uint32_t vertex_words;
    uint32_t geometry_routines[GEOMETRY_STEPS]; /* 0 to leave the step out */
    uint32_t fragment_routine;                  /* likewise */
    /* The rest is for a draw with more stages after the vertex shader (chain_layouts.h). */
    uint32_t chain;                              /* their commands; 0 for any other draw */
    uint32_t most_primitives, most_vertex_lines; /* of a slice */
    uint32_t drawn_list, listed_setup_routine;
    uint32_t group_patches; /* in a workgroup of the control program; 0 if there is none */
};

/* Neighbouring slices with one fragment routine. Its bin words end where the next run's start. */
struct batch_run {
    uint32_t routine, first_word;
};

/* What lasts from one shader to the next. */
struct batch_progress {
    uint32_t draw, instance, primitive; /* where the next batch starts */
    uint32_t phase;                     /* of this batch: TILE_FIRST and TILE_LAST */
    uint32_t run_count;
    uint32_t last_routine;                       /* of the runs; only with chains */
    uint32_t feedback_offsets[FEEDBACK_BUFFERS]; /* in bytes */
    STRUCT(batch_run) runs[BATCH_MAX_SLICES + 1];
};

/* The workgroup z of `batch`. Without chains a batch is one round. */
#define ROUND_NEXT_BATCH 0u
#define ROUND_FIRST_BATCH 1u
#define ROUND_MORE_DRAWS 2u /* adds them to this batch */
#define ROUND_LIST 3u       /* adds the list that a chain has made */

#define BATCH_CONSTANT_CHAINS 0 /* whether any draw of the segment has one */
#define BATCH_CONSTANT_SPREAD 1 /* see SETUP_SPREAD */

/* The push constants of `batch`, which is one warp. */
struct batch_parameters {
    uint32_t draw_count;
    uint32_t max_slices, max_words, max_vertex_lines; /* what one batch holds */
    /* Each step has room for its slices' commands and a jump. The last jumps to `planner`. */
    uint32_t geometry_lists, geometry_list_bytes, planner;
    uint32_t next_round; /* the commands of ROUND_MORE_DRAWS */
    uint32_t bins, bin_words, tile_count;
};

/* The workgroup z of `tile`, which picks an action. A tile that no primitive touches has both of
 * the first two in one dispatch. */
#define TILE_BEFORE 1u
#define TILE_AFTER 2u
#define TILE_FIRST 4u /* in the first batch */
#define TILE_LAST 8u
#define TILE_PHASES 16

#define TILE_ATTACHMENTS 9 /* the colours, then depth and stencil */
#define TILE_DEPTH_STENCIL 8
#define TILE_TEXEL_WORDS 4
/* An action is three masks of attachments, done in this order. */
#define TILE_LOAD_SHIFT 0
#define TILE_CLEAR_SHIFT TILE_ATTACHMENTS
#define TILE_STORE_SHIFT (2 * TILE_ATTACHMENTS)
#define TILE_RESOLVES                                                                              \
    (1u << 3 * TILE_ATTACHMENTS) /* last, all that TILE_CONSTANT_RESOLVES names                    \
                                  */

#define TILE_COMMANDS 6     /* in a tile's list, besides those of its runs */
#define TILE_RUN_COMMANDS 2 /* for each run */

struct tile_box {
    uint32_t left, top, right, bottom; /* in pixels; the last two are outside it */
};

/* The push constants of `plan_tiles`, which has an invocation for each tile. */
struct plan_parameters {
    uint32_t tile_count, columns;
    float column_share; /* 1 / columns */
    uint32_t left, top, tile_height;
    uint32_t bins, bin_words, edges;
    uint32_t tile_lists;
    uint32_t tile_routine; /* which must be current when the first list starts */
    uint32_t next_layer, next_batch, finish;
    uint32_t untouched_phases; /* a bit for each phase in which an untouched tile has work */
    STRUCT(tile_box) clear_box;
};

/* A swapchain image may have a map of its plain strips: runs of 32 words of a row that hold only
 * the background colour. For each square cell of pixels, and each y % 4, the map has that colour
 * and a bit for each strip. All zeros says that no strip is known to be plain. */
#define PLAIN_CELL_SIDE 64u
#define PLAIN_CELL_BYTES 32u
#define PICTURE_ROW_BYTES 1280u

struct tile_attachment {
    uint32_t address, row_pitch;
    uint32_t sample_stride, layer_stride;
    uint32_t clear_words[TILE_TEXEL_WORDS];
    /* Only with a map. */
    uint32_t map, map_columns, width;
    uint32_t is_cleared; /* whole, so the clear colour becomes the background */
    uint32_t picture;    /* the address of its first pixel on the screen */
};

/* Binding 1 of `tile`. An attachment that is cleared but not loaded is cleared whole. */
struct tile_parameters {
    uint32_t actions[TILE_PHASES];
    STRUCT(tile_box) area, clear_box;
    uint32_t kept_bits[2]; /* by a clear of depth and stencil, in the words of a texel */
    /* The second half, which only resolving reads, is where those of the first resolve to. */
    STRUCT(tile_attachment) attachments[2 * TILE_ATTACHMENTS];
};

#define TILE_CONSTANT_HEIGHT 0
#define TILE_CONSTANT_WORDS 1 /* of all layers */
/* Four bits for each attachment: 0 if there is none, or else 1 + log2 of a texel's bytes. */
#define TILE_CONSTANT_COLORS 2
#define TILE_CONSTANT_DEPTH_STENCIL 3
/* Masks of the attachments that have a map, and of those among them that have a picture. */
#define TILE_CONSTANT_MAPS 4
#define TILE_CONSTANT_PICTURES 5
#define TILE_CONSTANT_LAYERED 7 /* whether the workgroup z may name a layer other than 0 */
/* With several samples: for each attachment, how it is resolved. */
#define TILE_CONSTANT_RESOLVES 6
#define TILE_RESOLVE_BITS 3u
#define TILE_RESOLVE_NONE 0u
#define TILE_RESOLVE_FIRST 1u /* to sample 0; the rest average channels of some kind */
#define TILE_RESOLVE_BYTES 2u
#define TILE_RESOLVE_SRGB 3u
#define TILE_RESOLVE_HALVES 4u

/* The push constants of `feedback`, one workgroup whose y is the slice, unless it takes a list. */
struct feedback_parameters {
    uint32_t addresses[FEEDBACK_BUFFERS], sizes[FEEDBACK_BUFFERS], strides[FEEDBACK_BUFFERS];
    uint32_t vertex_words, capture_count;
    uint32_t query;  /* the address of two 64-bit counts, or 0 */
    uint32_t stream; /* whose list it takes, with SETUP_LISTED */
};

#define FEEDBACK_BINDING_SLICES 2 /* of setup_slice */
#define FEEDBACK_BINDING_VERTICES 3
#define FEEDBACK_BINDING_STRIPS 4
#define FEEDBACK_BINDING_CAPTURES 5 /* an array of heddle_capture */
#define FEEDBACK_BINDING_COUNT BATCH_BINDING_COUNT

#endif
