#include "runtime/graphics_pipeline.h"

#include <string.h>

#include "compiler/library/setup_layouts.h"
#include "runtime/descriptor.h"

/* Compared as bytes. */
struct stage_key {
    enum heddle_stage stage;
    union {
        struct heddle_vertex_state vertex;
        struct heddle_chain_state chain;
        struct heddle_fragment_state fragment;
    };
};

struct stage_variant {
    SLIST_ENTRY(stage_variant) link;
    struct stage_key key;
    struct pipeline *program;
};

static struct stage_key make_key(enum heddle_stage stage, const void *state, size_t bytes)
{
    struct stage_key key;
    memset(&key, 0, sizeof key);
    key.stage = stage;
    memcpy((char *)&key + offsetof(struct stage_key, vertex), state, bytes);
    return key;
}

static struct heddle_program *compile_key(const struct heddle_stages *stages,
                                          const struct stage_key *key,
                                          const struct heddle_pipeline_info *target)
{
    switch (key->stage) {
    case HEDDLE_STAGE_VERTEX: return heddle_vertex_compile(stages, &key->vertex, target);
    case HEDDLE_STAGE_FRAGMENT: return heddle_fragment_compile(stages, &key->fragment, target);
    default: return heddle_chain_compile(stages, key->stage, &key->chain, target);
    }
}

static VkResult add_variant(struct compilation *compilation, struct graphics_pipeline *pipeline,
                            const struct stage_key *key, const struct pipeline **out)
{
    struct stage_variant *variant = object_reallocate(&pipeline->base, NULL, sizeof *variant);
    if (!variant)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct heddle_pipeline_info target = compilation_target(compilation);
    compilation->graphics = graphics_pipeline_handle(pipeline);
    struct heddle_program *program;
    VkResult result = find_cached(compilation, key, sizeof *key, &program);
    if (result == VK_SUCCESS && !program)
        program = keep_cached(compilation, compile_key(&pipeline->shaders, key, &target));
    if (result == VK_SUCCESS)
        result = pipeline_from_program(compilation, key->stage, program,
                                       *heddle_stages_slot(&pipeline->shaders, key->stage),
                                       &variant->program);
    if (result != VK_SUCCESS) {
        object_free(&pipeline->base, variant);
        return result;
    }
    memcpy(&variant->key, key, sizeof *key);
    SLIST_INSERT_HEAD(&pipeline->variants, variant, link);
    *out = variant->program;
    return VK_SUCCESS;
}

static VkResult find_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                             struct stage_key key, const struct pipeline **out)
{
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&pipeline->variant_mutex);
    const struct stage_variant *variant = SLIST_FIRST(&pipeline->variants);
    while (variant && memcmp((const char *)&variant->key, (const char *)&key, sizeof key) != 0)
        variant = SLIST_NEXT(variant, link);
    if (variant) {
        *out = variant->program;
    } else {
        struct compilation compilation = { gpu, &pipeline->base.allocator,
                                           .flags = pipeline->flags };
        result = add_variant(&compilation, pipeline, &key, out);
    }
    pthread_mutex_unlock(&pipeline->variant_mutex);
    return result;
}

VkResult vertex_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                        const struct heddle_vertex_state *state, const struct pipeline **out)
{
    return find_variant(gpu, pipeline, make_key(HEDDLE_STAGE_VERTEX, state, sizeof *state), out);
}

VkResult control_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                         const struct heddle_chain_state *state, const struct pipeline **out)
{
    return find_variant(gpu, pipeline, make_key(HEDDLE_STAGE_TESS_CONTROL, state, sizeof *state),
                        out);
}

VkResult fragment_variant(struct gpu *gpu, struct graphics_pipeline *pipeline,
                          const struct heddle_fragment_state *state, const struct pipeline **out)
{
    return find_variant(gpu, pipeline, make_key(HEDDLE_STAGE_FRAGMENT, state, sizeof *state), out);
}

static VkResult read_shaders(struct compilation *compilation,
                             const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline)
{
    const struct physical_device *physical = compilation->gpu->physical;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < info->stageCount && result == VK_SUCCESS; i++) {
        /* The bits are in the order of the stages. */
        enum heddle_stage stage = __builtin_ffs((int)info->pStages[i].stage);
        if (stage < HEDDLE_STAGE_VERTEX || stage > HEDDLE_STAGE_FRAGMENT)
            return report_error(physical, VK_ERROR_FEATURE_NOT_PRESENT,
                                "Heddle draws with no shaders of the stage 0x%x",
                                info->pStages[i].stage);
        struct heddle_shader *shader = NULL;
        result = read_shader(compilation, &info->pStages[i], stage, &shader);
        *heddle_stages_slot(&pipeline->shaders, stage) = shader;
    }
    if (result == VK_SUCCESS && !pipeline->shaders.vertex)
        return report_error(physical, VK_ERROR_UNKNOWN, "the pipeline has no vertex shader");
    return result;
}

static void drop_shader(struct graphics_pipeline *pipeline, enum heddle_stage stage)
{
    const struct heddle_shader **slot = heddle_stages_slot(&pipeline->shaders, stage);
    heddle_shader_destroy((struct heddle_shader *)*slot);
    *slot = NULL;
}

VkResult check_topology(const struct gpu *gpu, const struct graphics_pipeline *pipeline,
                        VkPrimitiveTopology topology)
{
    const struct heddle_linkage *linkage = &pipeline->linkage;
    uint32_t given = pipeline->shaders.tess_evaluation ? linkage->tessellation.corners
                                                       : primitive_span(pipeline, topology);
    if (pipeline->shaders.geometry && given != linkage->geometry.input_corners)
        return report_error(
            gpu->physical, VK_ERROR_UNKNOWN,
            "the geometry shader takes primitives of %u vertices, but gets ones of %u",
            linkage->geometry.input_corners, given);
    return VK_SUCCESS;
}

/* What reaches set-up, now that the last stage is known. */
static VkResult choose_drawn(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline)
{
    static const VkPrimitiveTopology lists[] = { [1] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
                                                 [2] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                                                 [3] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST };
    const struct heddle_linkage *linkage = &pipeline->linkage;
    pipeline->drawn_topology =
        has_chain(pipeline) ? lists[linkage->drawn_corners] : pipeline->fixed.topology;
    if (TOPOLOGY_CORNERS(pipeline->drawn_topology) != 3)
        pipeline->polygon_mode = VK_POLYGON_MODE_FILL;
    if (pipeline->polygon_mode == VK_POLYGON_MODE_POINT)
        pipeline->vertex.points = pipeline->chain_state.points = true;
    if (!pipeline->shaders.geometry)
        return VK_SUCCESS;

    const VkPipelineRasterizationStateStreamCreateInfoEXT *stream =
        find_in_chain(info->pRasterizationState->pNext,
                      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT);
    pipeline->drawn_stream = stream ? MIN(stream->rasterizationStream, HEDDLE_MAX_STREAMS - 1) : 0;
    return pipeline->dynamic_parts & DYNAMIC_TOPOLOGY
               ? VK_SUCCESS
               : check_topology(gpu, pipeline, pipeline->fixed.topology);
}

static struct stage_key plain_key(const struct graphics_pipeline *pipeline, enum heddle_stage stage)
{
    switch (stage) {
    case HEDDLE_STAGE_VERTEX: return make_key(stage, &pipeline->vertex, sizeof pipeline->vertex);
    case HEDDLE_STAGE_FRAGMENT:
        return make_key(stage, &pipeline->fragment, sizeof pipeline->fragment);
    default: return make_key(stage, &pipeline->chain_state, sizeof pipeline->chain_state);
    }
}

/* Compiles the variants of a plain draw now, so that a shader's faults show here. */
static VkResult build(struct compilation *compilation, const VkGraphicsPipelineCreateInfo *info,
                      struct graphics_pipeline *pipeline)
{
    VkResult result = read_shaders(compilation, info, pipeline);
    if (result == VK_SUCCESS)
        result = read_graphics_state(compilation->gpu, info, pipeline);
    if (result != VK_SUCCESS)
        return result;
    if (always_discards(pipeline))
        drop_shader(pipeline, HEDDLE_STAGE_FRAGMENT);
    /* Beside the shaders, these decide how they are linked, and so change every program. */
    const bool linking[] = { always_discards(pipeline), pipeline->shaders.multiview,
                             pipeline->shaders.hides_view };
    compilation->key = extend_key(compilation->key, linking, sizeof linking);
    if (!heddle_stages_link(&pipeline->shaders, &pipeline->linkage,
                            compilation_target(compilation).messenger))
        return compilation_failure(compilation);

    result = choose_drawn(compilation->gpu, info, pipeline);
    for (enum heddle_stage stage = HEDDLE_STAGE_VERTEX;
         stage <= HEDDLE_STAGE_FRAGMENT && result == VK_SUCCESS; stage++) {
        struct stage_key key = plain_key(pipeline, stage);
        if (stage == HEDDLE_STAGE_FRAGMENT ? !always_discards(pipeline)
                                           : *heddle_stages_slot(&pipeline->shaders, stage) != NULL)
            result = add_variant(compilation, pipeline, &key, &pipeline->programs[stage]);
    }
    return result;
}

static VkResult create(struct compilation *compilation, const void *info, VkPipeline *out)
{
    struct gpu *gpu = compilation->gpu;
    struct graphics_pipeline *pipeline = object_create(&gpu->base, compilation->allocator,
                                                       VK_OBJECT_TYPE_PIPELINE, sizeof *pipeline);
    if (!pipeline)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pipeline->base.variety = GRAPHICS_PIPELINE_VARIETY;
    pipeline->flags = compilation->flags;
    pthread_mutex_init(&pipeline->variant_mutex, NULL);

    VkResult result = build(compilation, info, pipeline);
    if (result == VK_SUCCESS)
        *out = graphics_pipeline_handle(pipeline);
    else
        graphics_pipeline_destroy(gpu, pipeline);
    return result;
}

VkResult heddle_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct pipeline_batch batch = { device, cache, allocator };
    for (const VkGraphicsPipelineCreateInfo *info = infos; info < infos + count; info++)
        create_pipeline(&batch,
                        (struct pipeline_request){ create, info, info->flags, info->layout,
                                                   info->pStages, info->stageCount },
                        out++);
    return batch.result;
}

void graphics_pipeline_destroy(struct gpu *gpu, struct graphics_pipeline *pipeline)
{
    if (!pipeline)
        return;
    while (!SLIST_EMPTY(&pipeline->variants)) {
        struct stage_variant *variant = SLIST_FIRST(&pipeline->variants);
        SLIST_REMOVE_HEAD(&pipeline->variants, link);
        pipeline_destroy(gpu, variant->program);
        object_free(&pipeline->base, variant);
    }
    for (enum heddle_stage stage = HEDDLE_STAGE_VERTEX; stage <= HEDDLE_STAGE_FRAGMENT; stage++)
        drop_shader(pipeline, stage);
    pthread_mutex_destroy(&pipeline->variant_mutex);
    object_destroy(pipeline);
}
