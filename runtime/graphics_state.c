/* Turns a graphics pipeline's fixed-function state into the compiler's keys. Vulkan lets a pointer
 * to state that does not apply hold anything, so each is read only where it counts. */
#include <string.h>

#include "compiler/library/setup_layouts.h"
#include "runtime/graphics_pipeline.h"
#include "runtime/render_pass.h"

static bool is_fixed(const struct graphics_pipeline *pipeline, enum dynamic_part part)
{
    return !(pipeline->dynamic_parts & part);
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
        uint32_t stride = is_fixed(pipeline, DYNAMIC_STRIDES) ? from->stride : 0;
        pipeline->strides[from->binding] = stride;
        key->instance_bindings |= (from->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE)
                                  << from->binding;
        key->unaligned_bindings |= (stride % sizeof(uint32_t) != 0) << from->binding;
    }
    return VK_SUCCESS;
}

static void read_rasterization(const VkGraphicsPipelineCreateInfo *info,
                               struct graphics_pipeline *pipeline)
{
    const VkPipelineRasterizationStateCreateInfo *raster = info->pRasterizationState;
    pipeline->polygon_mode = raster->polygonMode;
    pipeline->fixed.cull_mode = raster->cullMode;
    pipeline->fixed.front_face = raster->frontFace;
    pipeline->fixed.biases_depth = raster->depthBiasEnable;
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
    bool counts_viewports = is_fixed(pipeline, DYNAMIC_VIEWPORT_COUNT);
    bool counts_scissors = is_fixed(pipeline, DYNAMIC_SCISSOR_COUNT);
    if (!counts_viewports && !counts_scissors)
        return VK_SUCCESS;
    uint32_t count = counts_viewports ? state->viewportCount : state->scissorCount;
    if (!count || count > STAGE_MAX_VIEWPORTS || (counts_scissors && state->scissorCount != count))
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "the pipeline has %u viewports and %u scissors; it needs from 1 to %d, "
                            "and as many of each",
                            state->viewportCount, state->scissorCount, STAGE_MAX_VIEWPORTS);
    pipeline->fixed.viewport_count = count;
    if (is_fixed(pipeline, DYNAMIC_VIEWPORTS))
        memcpy(pipeline->fixed.viewports, state->pViewports, count * sizeof *state->pViewports);
    if (is_fixed(pipeline, DYNAMIC_SCISSORS))
        memcpy(pipeline->fixed.scissors, state->pScissors, count * sizeof *state->pScissors);
    return VK_SUCCESS;
}

static VkResult read_multisampling(const struct gpu *gpu,
                                   const VkPipelineMultisampleStateCreateInfo *state,
                                   uint32_t wanted, struct heddle_fragment_state *key)
{
    uint32_t samples = state->rasterizationSamples;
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

static void read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo *from,
                               struct dynamic_state *fixed)
{
    fixed->tests = (struct depth_stencil_tests){ from->depthTestEnable, from->depthWriteEnable,
                                                 from->stencilTestEnable, from->depthCompareOp };
    for (int side = 0; side < 2; side++) {
        const VkStencilOpState *face = side ? &from->back : &from->front;
        fixed->tests.faces[side] = (struct heddle_stencil_face){ face->compareOp, face->failOp,
                                                                 face->depthFailOp, face->passOp };
        fixed->compare_masks[side] = face->compareMask;
        fixed->write_masks[side] = face->writeMask;
        fixed->references[side] = face->reference;
    }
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
    pipeline->written_colors |= (from->colorWriteMask != 0) << place;
}

void complete_fragment_key(struct heddle_fragment_state *key, const struct tile_layout *layout,
                           struct depth_stencil_tests tests)
{
    key->sample_layers = layout->sample_layers;
    key->log2_tile_width = SETUP_LOG2_TILE_WIDTH - layout->narrowing;
    key->log2_tile_height = layout->log2_height;
    for (uint32_t place = 0; place < TILE_DEPTH_STENCIL; place++) {
        key->colors[place].format = format_info[layout->formats[place]].vulkan;
        key->colors[place].tile_layer = layout->first_layers[place];
    }
    key->depth_stencil_format = format_info[layout->formats[TILE_DEPTH_STENCIL]].vulkan;
    key->depth_stencil_tile_layer = layout->first_layers[TILE_DEPTH_STENCIL];
    key->depth_test = tests.depth_test;
    key->depth_write = tests.depth_write;
    key->depth_compare = tests.depth_compare;
    key->stencil_test = tests.stencil_test;
    memcpy(key->stencil, tests.faces, sizeof key->stencil);
}

static void read_attachments(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             const struct attachment_formats *attachments,
                             struct graphics_pipeline *pipeline)
{
    for (uint32_t place = 0; place < TILE_DEPTH_STENCIL; place++) {
        if (attachments->formats[place] && info->pColorBlendState &&
            place < info->pColorBlendState->attachmentCount)
            read_color(info->pColorBlendState, place, pipeline);
    }
    pipeline->depth_stencil_aspects = attachments->depth_stencil_aspects;
    if (pipeline->depth_stencil_aspects && info->pDepthStencilState)
        read_depth_stencil(info->pDepthStencilState, &pipeline->fixed);
    struct tile_layout layout =
        tile_layout_of(&gpu->device->config, attachments->formats,
                       pipeline->fragment.multisampled ? LOG2_SAMPLE_COUNT : 0);
    complete_fragment_key(&pipeline->fragment, &layout,
                          tests_on(&pipeline->fixed, pipeline->depth_stencil_aspects));
}

/* All that comes after the rasterizer's discard. `subpass` is NULL with dynamic rendering. */
static VkResult read_output(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                            const struct subpass *subpass,
                            const VkPipelineRenderingCreateInfo *rendering,
                            struct graphics_pipeline *pipeline)
{
    struct attachment_formats attachments = { 0 };
    VkResult result = VK_SUCCESS;
    if (subpass)
        attachments = subpass->attachments;
    else if (rendering)
        result = read_rendering_formats(gpu, rendering, &attachments);
    if (result == VK_SUCCESS)
        result = read_multisampling(gpu, info->pMultisampleState, attachments.samples,
                                    &pipeline->fragment);
    if (result == VK_SUCCESS)
        result = read_viewports(gpu, info->pViewportState, pipeline);
    if (result != VK_SUCCESS)
        return result;
    read_rasterization(info, pipeline);
    read_attachments(gpu, info, &attachments, pipeline);
    return VK_SUCCESS;
}

static VkResult read_tessellation(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                                  struct graphics_pipeline *pipeline)
{
    bool has_patches = pipeline->fixed.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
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
static uint32_t absent_parts(const struct graphics_pipeline *pipeline)
{
    if (always_discards(pipeline))
        return ~(uint32_t)DYNAMIC_BEFORE_DISCARD;
    bool may_test_stencil =
        pipeline->fragment.stencil_test || !is_fixed(pipeline, DYNAMIC_STENCIL_TEST);
    return (pipeline->depth_stencil_aspects ? 0 : DYNAMIC_TESTS) |
           (may_test_stencil ? 0 : DYNAMIC_STENCIL) |
           (pipeline->written_colors ? 0 : DYNAMIC_BLEND_CONSTANTS);
}

VkResult read_graphics_state(const struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                             struct graphics_pipeline *pipeline)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        VkDynamicState state = info->pDynamicState->pDynamicStates[i];
        if (!dynamic_parts_of(state))
            return report_error(gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                                "Heddle lacks VkDynamicState %d", state);
        pipeline->dynamic_parts |= dynamic_parts_of(state);
    }
    const struct subpass *subpass =
        info->renderPass ? &render_pass_from(info->renderPass)->subpasses[info->subpass] : NULL;
    const VkPipelineRenderingCreateInfo *rendering =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    pipeline->shaders.multiview = subpass ? subpass->views : rendering && rendering->viewMask;
    pipeline->shaders.hides_view =
        info->flags & VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT;
    pipeline->fixed.topology = info->pInputAssemblyState->topology;
    pipeline->fixed.restart = info->pInputAssemblyState->primitiveRestartEnable;
    pipeline->fixed.discards = info->pRasterizationState->rasterizerDiscardEnable;
    pipeline->vertex.push_by_state = true;
    pipeline->vertex.points = pipeline->fixed.topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;

    VkResult result = check_can_draw(gpu);
    if (result == VK_SUCCESS && !always_discards(pipeline))
        result = read_output(gpu, info, subpass, rendering, pipeline);
    pipeline->dynamic_parts |= absent_parts(pipeline);
    if (result == VK_SUCCESS)
        result = read_tessellation(gpu, info, pipeline);
    return result == VK_SUCCESS ? read_vertex_input(gpu, info->pVertexInputState, pipeline)
                                : result;
}
