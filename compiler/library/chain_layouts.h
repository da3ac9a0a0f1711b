/* What the stages between the vertex program and set-up share, for both C and GLSL.
 *
 * A draw with such a chain takes a round of `batch` for each slice. Each stage hands the next a
 * list of primitives by a jump, and gets control back once the whole list is consumed. Records and
 * lists all lie in the buffer of vertex records. docs/geometry.md has a picture. */
#ifndef HEDDLE_CHAIN_LAYOUTS_H
#define HEDDLE_CHAIN_LAYOUTS_H

#include "batch_layouts.h"
#include "setup_layouts.h"
#include "tessellation_layouts.h"

/* There is a list for each stream of the last stage, and one for the geometry shader's input. */
#define LIST_GEOMETRY_INPUT FEEDBACK_STREAMS
#define LIST_COUNT (FEEDBACK_STREAMS + 1)

/* Entries are interleaved as records are. A corner is the place in words of its record's word 0. */
#define LIST_ID 0 /* PrimitiveId */
#define LIST_CORNERS 1
#define LIST_WORDS(corners) (1u + (corners))
#define LIST_START(offset, primitive, corners)                                                     \
    ((offset) / 4u + RECORD_START(primitive, LIST_WORDS(corners)))

struct primitive_list {
    uint32_t count;
    uint32_t offset; /* in bytes; a multiple of 64 */
    uint32_t resume; /* the commands to go on with afterwards */
};

/* The invocations of the geometry program that run in one dispatch, a warp to a workgroup.
 *
 * With s counting only the streams that the shader emits to, vertex v of invocation i is record
 * (s * max_vertices + v) * stride + i. So the lanes of a warp store to the same lines. Beside the
 * records is a table, in which stream s has GEOMETRY_ROWS rows of `stride` words. */
struct geometry_chunk {
    uint32_t first, count; /* invocation n is number n % invocations of primitive n / invocations */
    uint32_t stride;
    uint32_t records, table; /* offsets in bytes */
    uint32_t groups[3];
};

#define GEOMETRY_ROW_COUNTS 0 /* the primitives of each invocation */
#define GEOMETRY_ROW_TOTALS 1 /* those of each warp */
/* But for points, a row for each primitive: the number of its last record, times 2, plus 1 if it is
 * an odd triangle of its strip. */
#define GEOMETRY_ROW_ENDS 2
#define GEOMETRY_ROWS(max_vertices) (GEOMETRY_ROW_ENDS + (max_vertices))

struct chain_progress {
    STRUCT(setup_slice) slice; /* that the vertex program has run for */
    STRUCT(primitive_list) lists[LIST_COUNT];
    uint32_t left; /* primitives of the drawn list that wait for room in the bins */
    STRUCT(geometry_chunk) geometry;
    STRUCT(tessellation_round) tessellation;
};

/* Storage buffers of `assemble`, `plan_geometry` and `gather_primitives`. */
#define CHAIN_BINDING_PROGRESS 0 /* a chain_progress */
#define CHAIN_BINDING_RECORDS 1
#define CHAIN_BINDING_STRIPS 2
#define CHAIN_BINDING_COUNT 3

/* The push constants of `assemble`, which has an invocation for each primitive of the slice. It
 * takes SETUP_CONSTANT_TOPOLOGY and SETUP_CONSTANT_FLAGS. */
struct assemble_parameters {
    uint32_t vertex_words;
    uint32_t offset, resume; /* of its list */
};

/* Those of `plan_geometry`, one invocation whose workgroup z is 1 at the start of a list. */
struct geometry_parameters {
    uint32_t invocations, capacity; /* for each primitive, and in a chunk */
    uint32_t records, table, lists[FEEDBACK_STREAMS];
    uint32_t next_chunk; /* the commands that run this shader again */
};

/* Those of `gather_primitives`, which is dispatched as the geometry program is. It takes
 * SETUP_CONSTANT_TOPOLOGY. */
struct gather_parameters {
    uint32_t stream, vertex_words;
    uint32_t first_row, first_vertex; /* those of all earlier streams */
};

#endif
