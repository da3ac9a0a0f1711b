/* A graphics pipeline keeps its shaders' IR and their state keys. A draw may change a few fields of
 * a key, such as the index size, and then gets a variant that is compiled on first use. */
#ifndef HEDDLE_RUNTIME_GRAPHICS_PIPELINE_H
#define HEDDLE_RUNTIME_GRAPHICS_PIPELINE_H

#include "compiler/library/setup_layouts.h"
#include "runtime/dynamic_state.h"
#include "runtime/pipeline.h"
#include "runtime/tile_layout.h"

#define GRAPHICS_PIPELINE_VARIETY 1 /* in struct object */

struct graphics_pipeline {
    struct object base;
    struct heddle_stages shaders; /* which it owns */
    struct heddle_linkage linkage;
    struct heddle_vertex_state vertex;
    struct heddle_chain_state chain_state;
    struct heddle_fragment_state fragment;
    uint16_t strides[STAGE_MAX_VERTEX_BINDINGS];
    uint32_t used_bindings; /* a bit for each vertex binding */

    /* What set-up sees: after a chain, a list. Without one, a draw may pick another of its class.
     */
    VkPrimitiveTopology drawn_topology;
    uint32_t drawn_stream;
    bool has_lower_origin;      /* of the tessellation domain */
    VkPolygonMode polygon_mode; /* FILL unless triangles are drawn */
    uint32_t written_colors;    /* a bit for each place in the tile */
    VkImageAspectFlags depth_stencil_aspects;

    uint32_t dynamic_parts;
    struct dynamic_state fixed;

    VkPipelineCreateFlags flags;
    /* Those of the keys above, by stage. One that always discards has no fragment program. */
    const struct pipeline *programs[HEDDLE_STAGE_FRAGMENT + 1];
    pthread_mutex_t variant_mutex;
    SLIST_HEAD(, stage_variant) variants;
};
DEFINE_HANDLE(graphics_pipeline, VkPipeline, PIPELINE)

static inline bool is_graphics_pipeline(VkPipeline handle)
{
    const struct object *object = (const struct object *)(uintptr_t)handle;
    return object && object->variety == GRAPHICS_PIPELINE_VARIETY;
}

/* Whether stages lie between the vertex shader and set-up. */
static inline bool has_chain(const struct graphics_pipeline *pipeline)
{
    return pipeline->linkage.drawn_corners != 0;
}

static inline bool always_discards(const struct graphics_pipeline *pipeline)
{
    return pipeline->fixed.discards && !(pipeline->dynamic_parts & DYNAMIC_DISCARD);
}

/* The elements of one primitive as the vertex program sees it, and how far on the next one starts.
 */
static inline uint32_t primitive_span(const struct graphics_pipeline *pipeline,
                                      VkPrimitiveTopology topology)
{
    uint32_t patch = pipeline->chain_state.patch_vertices;
    return patch ? patch : TOPOLOGY_SPAN(topology);
}

static inline uint32_t primitive_stride(const struct graphics_pipeline *pipeline,
                                        VkPrimitiveTopology topology)
{
    uint32_t patch = pipeline->chain_state.patch_vertices;
    return patch ? patch : TOPOLOGY_STRIDE(topology);
}

/* Accepts NULL. */
void graphics_pipeline_destroy(struct gpu *gpu, struct graphics_pipeline *pipeline);

/* Fills in all of the pipeline that comes from fixed-function state. */
VkResult read_graphics_state(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline);

/* Fills in the parts of a key that follow from the attachments and the tests. */
void complete_fragment_key(struct heddle_fragment_state *key, const struct tile_layout *layout,
                           struct depth_stencil_tests tests);
/* Fails if a geometry shader takes other primitives than it would get. */
VkResult check_topology(const struct gpu *gpu, const struct graphics_pipeline *pipeline,
                        VkPrimitiveTopology topology);

/* The pipeline owns the programs. Any thread may call these. */
VkResult vertex_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                        const struct heddle_vertex_state *state, const struct pipeline **out);
VkResult control_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                         const struct heddle_chain_state *state, const struct pipeline **out);
VkResult fragment_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                          const struct heddle_fragment_state *state, const struct pipeline **out);

#endif
