/* A graphics pipeline keeps its shaders' IR and their state keys. A draw may change a few fields of
 * a key, such as the index size, and then gets a variant that is compiled on first use. */
#ifndef HEDDLE_RUNTIME_GRAPHICS_PIPELINE_H
#define HEDDLE_RUNTIME_GRAPHICS_PIPELINE_H

#include "compiler/library/setup_layouts.h"
#include "compiler/library/stage_layouts.h"
#include "heddle/graphics.h"
#include "runtime/pipeline.h"

#define GRAPHICS_PIPELINE_VARIETY 1 /* in struct object */

/* The state that needs no code of its own, and so may be dynamic. */
struct dynamic_state {
    VkViewport viewports[STAGE_MAX_VIEWPORTS];
    VkRect2D scissors[STAGE_MAX_VIEWPORTS];
    float line_width;
    struct depth_bias {
        float constant, clamp, slope;
    } bias;
    float blend_constants[4];
    uint32_t compare_masks[2], write_masks[2], references[2]; /* stencil: front and back */
};

struct graphics_pipeline {
    struct object base;
    struct heddle_stages shaders; /* which it owns */
    struct heddle_linkage linkage;
    struct heddle_vertex_state vertex;
    struct heddle_chain_state chain_state;
    struct heddle_fragment_state fragment;
    uint32_t strides[STAGE_MAX_VERTEX_BINDINGS];
    uint32_t used_bindings; /* a bit for each vertex binding */

    VkPrimitiveTopology topology;
    VkPrimitiveTopology drawn_topology; /* what set-up sees: a list, after a chain */
    uint32_t drawn_stream;
    bool has_lower_origin; /* of the tessellation domain */
    bool restart, discards, biases_depth;
    uint32_t viewport_count;
    VkPolygonMode polygon_mode; /* FILL unless triangles are drawn */
    VkCullModeFlags cull_mode;
    VkFrontFace front_face;
    uint32_t written_attachments, used_attachments; /* a bit for each place in the tile */

    uint32_t dynamic_mask; /* a bit for each VkDynamicState */
    struct dynamic_state fixed;

    VkPipelineCreateFlags flags;
    /* Those of the keys above, by stage. With `discards` there is no fragment program. */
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

/* The elements of one primitive as the vertex program sees it, and how far on the next one starts.
 */
static inline uint32_t primitive_span(const struct graphics_pipeline *pipeline)
{
    uint32_t patch = pipeline->chain_state.patch_vertices;
    return patch ? patch : TOPOLOGY_SPAN(pipeline->topology);
}

static inline uint32_t primitive_stride(const struct graphics_pipeline *pipeline)
{
    uint32_t patch = pipeline->chain_state.patch_vertices;
    return patch ? patch : TOPOLOGY_STRIDE(pipeline->topology);
}

/* Accepts NULL. */
void graphics_pipeline_destroy(struct gpu *gpu, struct graphics_pipeline *pipeline);

/* Fills in all of the pipeline that comes from fixed-function state. */
VkResult read_graphics_state(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline);

/* The pipeline owns the programs. Any thread may call these. */
VkResult vertex_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                        const struct heddle_vertex_state *state, const struct pipeline **out);
VkResult control_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                         const struct heddle_chain_state *state, const struct pipeline **out);
VkResult fragment_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                          const struct heddle_fragment_state *state, const struct pipeline **out);

#endif
