#include "runtime/graphics_pipeline.h"

#include <string.h>

#include "runtime/descriptor.h"

/* Compared as bytes. */
struct stage_key {
    enum heddle_stage stage;
    union {
        struct heddle_vertex_state vertex;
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

static VkResult add_variant(struct compilation *compilation, struct graphics_pipeline *pipeline,
                            const struct stage_key *key, const struct pipeline **out)
{
    struct stage_variant *variant = object_reallocate(&pipeline->base, NULL, sizeof *variant);
    if (!variant)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct heddle_stages stages = { pipeline->vertex_shader, pipeline->fragment_shader };
    struct heddle_pipeline_info target = compilation_target(compilation);
    compilation->graphics = graphics_pipeline_handle(pipeline);
    bool is_vertex = key->stage == HEDDLE_STAGE_VERTEX;
    struct heddle_program *program =
        is_vertex ? heddle_vertex_compile(&stages, &key->vertex, &target)
                  : heddle_fragment_compile(&stages, &key->fragment, &target);
    VkResult result =
        pipeline_from_program(compilation, key->stage, program,
                              is_vertex ? stages.vertex : stages.fragment, &variant->program);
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
        const VkPipelineShaderStageCreateInfo *stage = &info->pStages[i];
        if (stage->stage == VK_SHADER_STAGE_VERTEX_BIT)
            result = read_shader(compilation, stage, HEDDLE_STAGE_VERTEX, &pipeline->vertex_shader);
        else if (stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT)
            result =
                read_shader(compilation, stage, HEDDLE_STAGE_FRAGMENT, &pipeline->fragment_shader);
        else
            result = report_error(physical, VK_ERROR_FEATURE_NOT_PRESENT,
                                  "Heddle has no geometry or tessellation shaders");
    }
    if (result == VK_SUCCESS && !pipeline->vertex_shader)
        return report_error(physical, VK_ERROR_UNKNOWN, "the pipeline has no vertex shader");
    return result;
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
    if (pipeline->discards) {
        heddle_shader_destroy(pipeline->fragment_shader);
        pipeline->fragment_shader = NULL;
    }
    struct heddle_stages stages = { pipeline->vertex_shader, pipeline->fragment_shader };
    if (!heddle_stages_link(&stages, &pipeline->linkage, compilation_target(compilation).messenger))
        return compilation_failure(compilation);

    struct stage_key key = make_key(HEDDLE_STAGE_VERTEX, &pipeline->vertex, sizeof key.vertex);
    result = add_variant(compilation, pipeline, &key, &pipeline->vertex_program);
    if (result != VK_SUCCESS || pipeline->discards)
        return result;
    key = make_key(HEDDLE_STAGE_FRAGMENT, &pipeline->fragment, sizeof key.fragment);
    return add_variant(compilation, pipeline, &key, &pipeline->fragment_program);
}

static VkResult create(struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    assert(gpu);
    *out = VK_NULL_HANDLE;
    struct graphics_pipeline *pipeline =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_PIPELINE, sizeof *pipeline);
    if (!pipeline)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pipeline->base.variety = GRAPHICS_PIPELINE_VARIETY;
    pipeline->flags = info->flags;
    pthread_mutex_init(&pipeline->variant_mutex, NULL);

    struct compilation compilation = { gpu, allocator, &pipeline_layout_from(info->layout)->layout,
                                       info->flags };
    VkResult result = build(&compilation, info, pipeline);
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
    VkResult first_error = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        VkResult result = create(gpu_from(device), &infos[i], allocator, &out[i]);
        first_error = first_error == VK_SUCCESS ? result : first_error;
    }
    return first_error;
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
    heddle_shader_destroy(pipeline->vertex_shader);
    heddle_shader_destroy(pipeline->fragment_shader);
    pthread_mutex_destroy(&pipeline->variant_mutex);
    object_destroy(pipeline);
}
