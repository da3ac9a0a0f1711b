#include "tests/drawing/dynamic.h"

void describe_rendering(struct rendering *rendering, const struct target *target)
{
    *rendering = (struct rendering){
        { VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = whole_area(target), target->layers, 0,
          target->color_count, rendering->colors },
        .formats = { VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                     .colorAttachmentCount = target->color_count, target->formats },
    };
    for (uint32_t i = 0; i < target->count; i++) {
        const VkAttachmentDescription *operations = &target->operations[i];
        VkRenderingAttachmentInfo attachment = { VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                                 .imageView = target->views[i],
                                                 GENERAL,
                                                 .resolveImageLayout = GENERAL,
                                                 operations->loadOp,
                                                 operations->storeOp };
        if (i < target->color_count) {
            rendering->colors[i] = attachment;
            continue;
        }
        rendering->depth = rendering->stencil = attachment;
        rendering->stencil.loadOp = operations->stencilLoadOp;
        rendering->stencil.storeOp = operations->stencilStoreOp;
        rendering->info.pDepthAttachment = &rendering->depth;
        rendering->formats.depthAttachmentFormat = target->formats[i];
        if (aspects_of(target->formats[i]) & STENCIL) {
            rendering->info.pStencilAttachment = &rendering->stencil;
            rendering->formats.stencilAttachmentFormat = target->formats[i];
        }
    }
}

void begin_rendering(VkCommandBuffer commands, struct rendering *rendering, VkRenderingFlags flags)
{
    rendering->info.flags = flags;
    vkCmdBeginRendering(commands, &rendering->info);
}

void end_rendering(VkCommandBuffer commands)
{
    vkCmdEndRendering(commands);
    barrier(commands);
}

VkCommandBuffer continue_rendering(const struct rendering *rendering, const struct target *target)
{
    const VkPipelineRenderingCreateInfo *formats = &rendering->formats;
    VkCommandBufferInheritanceRenderingInfo inherited = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .flags = rendering->info.flags & ~VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
        formats->viewMask,
        formats->colorAttachmentCount,
        formats->pColorAttachmentFormats,
        formats->depthAttachmentFormat,
        formats->stencilAttachmentFormat,
        target->operations->samples,
    };
    return begin_inheriting(VK_NULL_HANDLE, &inherited);
}

struct pipeline_parts for_rendering(struct pipeline_parts parts, const struct rendering *rendering)
{
    parts.pass = VK_NULL_HANDLE;
    parts.next = &rendering->formats;
    parts.color_count = rendering->formats.colorAttachmentCount;
    return parts;
}

VkPipeline make_dynamic_pipeline(struct pipeline_parts parts)
{
    VkDynamicState states[32] = {
        VK_DYNAMIC_STATE_CULL_MODE,           VK_DYNAMIC_STATE_FRONT_FACE,
        VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,  VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
        VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,   VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
        VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,    VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
        VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, VK_DYNAMIC_STATE_STENCIL_OP,
        VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,   VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
    };
    uint32_t count = 0;
    while (states[count])
        count++;
    for (uint32_t i = 0; i < parts.dynamic.dynamicStateCount; i++)
        states[count++] = parts.dynamic.pDynamicStates[i];
    parts.dynamic.dynamicStateCount = count;
    parts.dynamic.pDynamicStates = states;

    if (parts.assembly.topology > VK_PRIMITIVE_TOPOLOGY_LINE_STRIP)
        parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
    parts.assembly.primitiveRestartEnable = false;
    parts.raster.cullMode = VK_CULL_MODE_FRONT_AND_BACK;
    parts.raster.frontFace ^= 1;
    parts.raster.depthBiasEnable ^= 1;
    parts.raster.rasterizerDiscardEnable ^= 1;
    parts.tests.depthTestEnable ^= 1;
    parts.tests.depthWriteEnable ^= 1;
    parts.tests.stencilTestEnable ^= 1;
    parts.tests.depthCompareOp = parts.tests.front.compareOp = parts.tests.back.compareOp =
        VK_COMPARE_OP_NEVER;
    return make_graphics_pipeline(parts);
}

void set_extended_state(VkCommandBuffer commands, const struct pipeline_parts *parts)
{
    vkCmdSetCullMode(commands, parts->raster.cullMode);
    vkCmdSetFrontFace(commands, parts->raster.frontFace);
    vkCmdSetPrimitiveTopology(commands, parts->assembly.topology);
    vkCmdSetPrimitiveRestartEnable(commands, parts->assembly.primitiveRestartEnable);
    vkCmdSetDepthTestEnable(commands, parts->tests.depthTestEnable);
    vkCmdSetDepthWriteEnable(commands, parts->tests.depthWriteEnable);
    vkCmdSetDepthCompareOp(commands, parts->tests.depthCompareOp);
    vkCmdSetDepthBoundsTestEnable(commands, false);
    vkCmdSetStencilTestEnable(commands, parts->tests.stencilTestEnable);
    for (int side = 0; side < 2; side++) {
        VkStencilOpState face = side ? parts->tests.back : parts->tests.front;
        vkCmdSetStencilOp(commands, VK_STENCIL_FACE_FRONT_BIT << side, face.failOp, face.passOp,
                          face.depthFailOp, face.compareOp);
    }
    vkCmdSetDepthBiasEnable(commands, parts->raster.depthBiasEnable);
    vkCmdSetRasterizerDiscardEnable(commands, parts->raster.rasterizerDiscardEnable);
}
