/* What the control program, the tessellator and the evaluation program share with the driver, for
 * both C and GLSL. docs/tessellation.md shows how they fit. */
#ifndef HEDDLE_TESSELLATION_LAYOUTS_H
#define HEDDLE_TESSELLATION_LAYOUTS_H

#ifndef VULKAN /* which GLSL defines */
#include <stdint.h>
#endif

#define MAX_TESSELLATION_LEVEL 64u
/* A workgroup of the control program is as many patches as fit in a warp, or else one. */
#define CONTROL_GROUP_PATCHES(warp, vertices) ((warp) > (vertices) ? (warp) / (vertices) : 1u)

/* The words of a patch record. Records are not interleaved, since most lanes of a warp read the
 * same one. After the patch's own varyings comes each per-vertex one, a word for every vertex. */
#define PATCH_OUTER_LEVELS 0u
#define PATCH_INNER_LEVELS 4u
#define PATCH_ID 6u /* PrimitiveId */
#define PATCH_VARYINGS 7u

/* The tessellator leaves these words in the vertex record that the evaluation program fills in. */
#define POINT_U 0u
#define POINT_V 1u
#define POINT_PATCH 2u /* the offset of its record, in bytes */

/* A round takes as many whole patches of a slice as fit. If not even one does, it takes a run of
 * that one's primitives, and each corner has a point to itself. */
struct tessellation_round {
    uint32_t next_patch, next_primitive; /* where the next round starts */
    uint32_t first_patch, last_patch;
    uint32_t run_start; /* the first primitive of a run, or else STAGE_NONE */
    uint32_t points;
    uint32_t records; /* their offset in bytes */
    /* `tessellate` has the evaluation program's workgroups, and then some for the primitives. */
    uint32_t control_groups[3], tessellate_groups[3], evaluation_groups[3];
};

/* What `plan_patches` works out for `tessellate`. */
struct patch_plan {
    uint32_t starts[2];    /* the points and primitives of the round's earlier patches */
    uint32_t sides, inner; /* numbers of segments, a byte each */
};

/* The push constants of both. */
struct tessellator_parameters {
    uint32_t most_points, most_primitives; /* of a round */
    uint32_t records, entries;             /* offsets in bytes */
    uint32_t list;                         /* which primitive_list */
    uint32_t next_round, done;             /* commands */
};

#define TESSELLATOR_BINDING_CHAIN 0
#define TESSELLATOR_BINDING_RECORDS 1
#define TESSELLATOR_BINDING_PATCHES 2
#define TESSELLATOR_BINDING_PLANS 3 /* an array of patch_plan */
#define TESSELLATOR_BINDING_COUNT 4

#define TESSELLATOR_CONSTANT_DOMAIN 0
#define TESSELLATOR_CONSTANT_SPACING 1
#define TESSELLATOR_CONSTANT_FLAGS 2
#define TESSELLATOR_CONSTANT_PATCH_WORDS 3
#define TESSELLATOR_CONSTANT_VERTEX_WORDS 4

/* Their SpvExecutionMode. */
#define DOMAIN_TRIANGLES 22u
#define DOMAIN_QUADS 24u
#define DOMAIN_ISOLINES 25u
#define SPACING_EQUAL 1u
#define SPACING_EVEN 2u
#define SPACING_ODD 3u

#define TESSELLATOR_POINTS 1u
#define TESSELLATOR_REVERSED 2u /* triangles have a negative area in (u, v) */

#endif
