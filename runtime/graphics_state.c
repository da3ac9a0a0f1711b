/* Turns a graphics pipeline's fixed-function state into the compiler's keys. Vulkan lets a pointer
 * to state that does not apply hold anything, so each is read only where it counts. */
#include <string.h>

#include "compiler/library/setup_layouts.h"
#include "runtime/graphics_pipeline.h"
#include "runtime/render_pass.h"

static bool is_fixed(const struct graphics_pipeline *pipeline, VkDynamicState state)
{
    return !(pipeline->dynamic_mask >> state & 1);
}

static VkResult read_vertex_input(const struct gpu *gpu,
                                  const VkPipelineVertexInputStateCreateInfo *input,
                                  struct graphics_pipeline *pipeline)
{
    struct heddle_vertex_state *key = &pipeline->vertex;
    for (uint32_t i = 0; i < input->vertexAttributeDescriptionCount; i++) {
        const VkVertexInputAttributeDescription *from = &input->pVertexAttributeDescriptions[i];
        if (from->location >= HEDDLE_MAX_VERTEX_ATTRIBUTES ||
            from->binding >= STAGE_MAX_VERTEX_BINDINGS || from->offset > UINT16_MAX)
            return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                                "the vertex attribute at location %u passes the limits of %d "
                                "locations, %d bindings and an offset of %d",
                                from->location, HEDDLE_MAX_VERTEX_ATTRIBUTES,
                                STAGE_MAX_VERTEX_BINDINGS, UINT16_MAX);
        key->attributes[from->location] =
            (struct heddle_vertex_attribute){ from->format, from->binding, from->offset };
        pipeline->used_bindings |= 1U << from->binding;
    }
    for (uint32_t i = 0; i < input->vertexBindingDescriptionCount; i++) {
        const VkVertexInputBindingDescription *from = &input->pVertexBindingDescriptions[i];
        if (from->binding >= STAGE_MAX_VERTEX_BINDINGS)
            continue;
        pipeline->strides[from->binding] = from->stride;
        key->instance_bindings |= (from->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE)
                                  << from->binding;
        key->unaligned_bindings |= (from->stride % sizeof(uint32_t) != 0) << from->binding;
    }
    return VK_SUCCESS;
}

static void read_rasterization(const VkGraphicsPipelineCreateInfo *info,
                               struct graphics_pipeline *pipeline)
{
    const VkPipelineRasterizationStateCreateInfo *raster = info->pRasterizationState;
    pipeline->polygon_mode = raster->polygonMode;
    pipeline->cull_mode = raster->cullMode;
    pipeline->front_face = raster->frontFace;
    pipeline->biases_depth = raster->depthBiasEnable;
    pipeline->fragment.depth_clamp = raster->depthClampEnable;
    pipeline->fixed.line_width = raster->lineWidth;
    pipeline->fixed.bias =
        (struct depth_bias){ raster->depthBiasConstantFactor, raster->depthBiasClamp,
                             raster->depthBiasSlopeFactor };
}

static VkResult read_viewports(const struct gpu *gpu,
                               const VkPipelineViewportStateCreateInfo *state,
                               struct graphics_pipeline *pipeline)
{
    uint32_t count = pipeline->viewport_count = state->viewportCount;
    if (!count || count > STAGE_MAX_VIEWPORTS || state->scissorCount != count)
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "the pipeline has %u viewports and %u scissors; it needs from 1 to %d, "
                            "and as many of each",
                            count, state->scissorCount, STAGE_MAX_VIEWPORTS);
    if (is_fixed(pipeline, VK_DYNAMIC_STATE_VIEWPORT))
        memcpy(pipeline->fixed.viewports, state->pViewports, count * sizeof *state->pViewports);
    if (is_fixed(pipeline, VK_DYNAMIC_STATE_SCISSOR))
        memcpy(pipeline->fixed.scissors, state->pScissors, count * sizeof *state->pScissors);
    return VK_SUCCESS;
}

static VkResult read_multisampling(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                                   struct heddle_fragment_state *key)
{
    const VkPipelineMultisampleStateCreateInfo *state = info->pMultisampleState;
    uint32_t samples = state->rasterizationSamples;
    uint32_t wanted = render_pass_from(info->renderPass)->subpasses[info->subpass].samples;
    if ((samples != 1 && samples != SAMPLE_COUNT) || (wanted && samples != wanted))
        return report_error(
            gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
            "the pipeline has %u samples; it needs 1 or %d, as its attachments have", samples,
            SAMPLE_COUNT);
    key->multisampled = samples > 1;
    key->sample_shading =
        state->sampleShadingEnable && state->minSampleShading * (float)samples > 1;
    key->masked_out = state->pSampleMask ? ~*state->pSampleMask & ((1U << samples) - 1) : 0;
    key->alpha_to_coverage = state->alphaToCoverageEnable;
    key->alpha_to_one = state->alphaToOneEnable;
    return VK_SUCCESS;
}

static void read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo *tests,
                               VkImageAspectFlags aspects, struct graphics_pipeline *pipeline)
{
    struct heddle_fragment_state *key = &pipeline->fragment;
    key->depth_test = tests->depthTestEnable && aspects & VK_IMAGE_ASPECT_DEPTH_BIT;
    key->depth_write = key->depth_test && tests->depthWriteEnable;
    key->depth_compare = key->depth_test ? tests->depthCompareOp : 0;
    key->stencil_test = tests->stencilTestEnable && aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
    bool writes = key->depth_write;
    for (int side = 0; key->stencil_test && side < 2; side++) {
        const VkStencilOpState *face = side ? &tests->back : &tests->front;
        key->stencil[side] = (struct heddle_stencil_face){ face->compareOp, face->failOp,
                                                           face->depthFailOp, face->passOp };
        pipeline->fixed.compare_masks[side] = face->compareMask;
        pipeline->fixed.write_masks[side] = face->writeMask;
        pipeline->fixed.references[side] = face->reference;
        writes |= face->failOp != VK_STENCIL_OP_KEEP || face->depthFailOp != VK_STENCIL_OP_KEEP ||
                  face->passOp != VK_STENCIL_OP_KEEP;
    }
    pipeline->used_attachments |= (key->depth_test || key->stencil_test) << TILE_DEPTH_STENCIL;
    pipeline->written_attachments |= writes << TILE_DEPTH_STENCIL;
}

static void read_color(const VkPipelineColorBlendStateCreateInfo *blend, uint32_t place,
                       struct graphics_pipeline *pipeline)
{
    const VkPipelineColorBlendAttachmentState *from = &blend->pAttachments[place];
    struct heddle_color_attachment *color = &pipeline->fragment.colors[place];
    color->write_mask = from->colorWriteMask;
    color->blend = from->blendEnable;
    if (from->blendEnable) {
        color->color = (struct heddle_blend){ from->srcColorBlendFactor, from->dstColorBlendFactor,
                                              from->colorBlendOp };
        color->alpha = (struct heddle_blend){ from->srcAlphaBlendFactor, from->dstAlphaBlendFactor,
                                              from->alphaBlendOp };
    }
    pipeline->fragment.logic = blend->logicOpEnable;
    pipeline->fragment.logic_op = blend->logicOpEnable ? blend->logicOp : 0;
    memcpy(pipeline->fixed.blend_constants, blend->blendConstants, sizeof blend->blendConstants);
    pipeline->used_attachments |= (from->colorWriteMask != 0) << place;
    pipeline->written_attachments |= (from->colorWriteMask != 0) << place;
}

static void read_attachments(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline)
{
    const struct subpass *subpass = &render_pass_from(info->renderPass)->subpasses[info->subpass];
    struct tile_layout layout = tile_layout_of(&gpu->device->config, subpass->formats,
                                               subpass->samples > 1 ? LOG2_SAMPLE_COUNT : 0);
    struct heddle_fragment_state *key = &pipeline->fragment;
    key->sample_layers = layout.sample_layers;
    key->log2_tile_width = SETUP_LOG2_TILE_WIDTH - layout.narrowing;
    key->log2_tile_height = layout.log2_height;
    for (uint32_t place = 0; place < TILE_DEPTH_STENCIL; place++) {
        key->colors[place].format = subpass->vulkan_formats[place];
        key->colors[place].tile_layer = layout.first_layers[place];
        if (subpass->formats[place] && place < info->pColorBlendState->attachmentCount)
            read_color(info->pColorBlendState, place, pipeline);
    }
    key->depth_stencil_format = subpass->vulkan_formats[TILE_DEPTH_STENCIL];
    key->depth_stencil_tile_layer = layout.first_layers[TILE_DEPTH_STENCIL];
    if (key->depth_stencil_format)
        read_depth_stencil(info->pDepthStencilState,
                           format_aspects(subpass->formats[TILE_DEPTH_STENCIL]), pipeline);
}

static VkResult read_tessellation(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                                  struct graphics_pipeline *pipeline)
{
    bool has_patches = pipeline->topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    if (has_patches != (pipeline->shaders.tess_control || pipeline->shaders.tess_evaluation))
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "tessellation shaders and a list of patches need each other");
    if (!has_patches)
        return VK_SUCCESS;
    const VkPipelineTessellationStateCreateInfo *state = info->pTessellationState;
    if (!state->patchControlPoints || state->patchControlPoints > HEDDLE_MAX_PATCH_VERTICES)
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "a patch has 1 to %d control points, not %u", HEDDLE_MAX_PATCH_VERTICES,
                            state->patchControlPoints);
    pipeline->chain_state.patch_vertices = state->patchControlPoints;
    const VkPipelineTessellationDomainOriginStateCreateInfo *origin = find_in_chain(
        state->pNext, VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO);
    pipeline->has_lower_origin =
        origin && origin->domainOrigin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
    return VK_SUCCESS;
}

/* Binding a pipeline must not disturb the state that it lacks, so that counts as dynamic. */
static uint32_t absent_state(const struct graphics_pipeline *pipeline)
{
    if (pipeline->discards)
        return UINT32_MAX;
    uint32_t stencil = 1U << VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK |
                       1U << VK_DYNAMIC_STATE_STENCIL_WRITE_MASK |
                       1U << VK_DYNAMIC_STATE_STENCIL_REFERENCE;
    bool has_colors = pipeline->used_attachments & ~(1U << TILE_DEPTH_STENCIL);
    return (pipeline->fragment.stencil_test ? 0 : stencil) |
           !has_colors << VK_DYNAMIC_STATE_BLEND_CONSTANTS;
}

VkResult read_graphics_state(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        VkDynamicState state = info->pDynamicState->pDynamicStates[i];
        if (state > VK_DYNAMIC_STATE_STENCIL_REFERENCE)
            return report_error(gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                                "Heddle lacks VkDynamicState %d", state);
        pipeline->dynamic_mask |= 1U << state;
    }
    pipeline->topology = info->pInputAssemblyState->topology;
    pipeline->restart = info->pInputAssemblyState->primitiveRestartEnable;
    pipeline->shaders.multiview =
        render_pass_from(info->renderPass)->subpasses[info->subpass].views;
    pipeline->vertex.push_by_state = true;
    pipeline->vertex.points = pipeline->topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    pipeline->discards = info->pRasterizationState->rasterizerDiscardEnable;
    if (!pipeline->discards) {
        VkResult result = read_multisampling(gpu, info, &pipeline->fragment);
        if (result == VK_SUCCESS)
            result = read_viewports(gpu, info->pViewportState, pipeline);
        if (result != VK_SUCCESS)
            return result;
        read_rasterization(info, pipeline);
        read_attachments(gpu, info, pipeline);
    }
    pipeline->dynamic_mask |= absent_state(pipeline);
    VkResult result = read_tessellation(gpu, info, pipeline);
    return result == VK_SUCCESS ? read_vertex_input(gpu, info->pVertexInputState, pipeline)
                                : result;
}
