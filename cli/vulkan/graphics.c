#include "cli/vulkan/graphics.h"

typedef LIST(struct attachment) attachment_list;

/* In the render pass's order: colours, then depth and stencil, then resolves. */
static attachment_list attachments_of(const struct graphics_state *graphics)
{
    attachment_list all = { 0 };
    for (size_t i = 0; i < MAX_COLOR_ATTACHMENTS; i++)
        if (graphics->colors[i].buffer)
            APPEND(all, graphics->colors[i]);
    if (graphics->depth_stencil.buffer)
        APPEND(all, graphics->depth_stencil);
    for (size_t i = 0; i < MAX_COLOR_ATTACHMENTS && graphics->resolves[i].buffer; i++)
        APPEND(all, graphics->resolves[i]);
    return all;
}

/* Up to the last location that has an attachment. */
static uint32_t color_count(const struct graphics_state *graphics)
{
    uint32_t count = MAX_COLOR_ATTACHMENTS;
    while (count && !graphics->colors[count - 1].buffer)
        count--;
    return count;
}

static VkAttachmentReference reference_to(attachment_list all, const struct buffer *buffer)
{
    FOR_EACH (attachment, all)
        if (attachment->buffer == buffer)
            return (VkAttachmentReference){ (uint32_t)(attachment - all.items),
                                            VK_IMAGE_LAYOUT_GENERAL };
    return (VkAttachmentReference){ VK_ATTACHMENT_UNUSED };
}

VkRenderPass render_pass_create(const struct gpu *gpu, const struct launch *launch)
{
    const struct graphics_state *graphics = launch->pipeline->graphics;
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    struct place place = launch->pipeline->place;
    check_limit(gpu, place, "the number of colour attachments", color_count(graphics),
                limits->maxColorAttachments);
    check_limit(gpu, place, "the width", graphics->size.width, limits->maxFramebufferWidth);
    check_limit(gpu, place, "the height", graphics->size.height, limits->maxFramebufferHeight);

    attachment_list all = attachments_of(graphics);
    LIST(VkAttachmentDescription) descriptions = { 0 };
    VkAttachmentLoadOp load =
        launch->clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
    FOR_EACH (attachment, all) {
        const struct image *image = attachment->buffer->image;
        VkAttachmentStoreOp store =
            image->is_transient ? VK_ATTACHMENT_STORE_OP_DONT_CARE : VK_ATTACHMENT_STORE_OP_STORE;
        APPEND(descriptions, (VkAttachmentDescription){ 0, attachment->buffer->format->vulkan,
                                                        (VkSampleCountFlagBits)image->samples, load,
                                                        store, load, store, VK_IMAGE_LAYOUT_GENERAL,
                                                        VK_IMAGE_LAYOUT_GENERAL });
    }
    VkAttachmentReference colors[MAX_COLOR_ATTACHMENTS], resolves[MAX_COLOR_ATTACHMENTS];
    VkAttachmentReference depth = reference_to(all, graphics->depth_stencil.buffer);
    for (size_t i = 0, resolved = 0; i < MAX_COLOR_ATTACHMENTS; i++) {
        const struct buffer *color = graphics->colors[i].buffer;
        colors[i] = reference_to(all, color);
        resolves[i] = reference_to(all, color ? graphics->resolves[resolved++].buffer : NULL);
    }
    VkSubpassDescription subpass = {
        .colorAttachmentCount = color_count(graphics),
        .pColorAttachments = colors,
        .pResolveAttachments = graphics->resolves[0].buffer ? resolves : NULL,
        .pDepthStencilAttachment = graphics->depth_stencil.buffer ? &depth : NULL,
    };
    VkRenderPassCreateInfo info = { VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                    .attachmentCount = (uint32_t)descriptions.count,
                                    .pAttachments = descriptions.items, .subpassCount = 1,
                                    .pSubpasses = &subpass };
    VkRenderPass pass;
    GPU_CALL(gpu, place, vkCreateRenderPass, gpu->device, &info, NULL, &pass);
    return pass;
}

VkFramebuffer framebuffer_create(struct resources *resources, const struct pipeline *pipeline,
                                 VkRenderPass render_pass)
{
    attachment_list all = attachments_of(pipeline->graphics);
    LIST(VkImageView) views = { 0 };
    FOR_EACH (attachment, all)
        APPEND(views, resources_image_view(resources, attachment->buffer, attachment->level,
                                           VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
    VkFramebufferCreateInfo info = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                     .renderPass = render_pass,
                                     .attachmentCount = (uint32_t)views.count,
                                     .pAttachments = views.items,
                                     .width = pipeline->graphics->size.width,
                                     .height = pipeline->graphics->size.height,
                                     .layers = 1 };
    VkFramebuffer framebuffer;
    GPU_CALL(resources->gpu, pipeline->place, vkCreateFramebuffer, resources->gpu->device, &info,
             NULL, &framebuffer);
    return framebuffer;
}

static VkPipelineVertexInputStateCreateInfo vertex_input_of(const struct gpu *gpu,
                                                            const struct launch *launch)
{
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    LIST(VkVertexInputBindingDescription) bindings = { 0 };
    LIST(VkVertexInputAttributeDescription) attributes = { 0 };
    FOR_EACH (from, launch->draw->attributes) {
        uint32_t binding = (uint32_t)bindings.count;
        check_limit(gpu, launch->place, "a vertex input's location", from->location,
                    limits->maxVertexInputAttributes - 1);
        check_limit(gpu, launch->place, "a vertex input's stride", from->stride,
                    limits->maxVertexInputBindingStride);
        APPEND(bindings, (VkVertexInputBindingDescription){ binding, from->stride, from->rate });
        APPEND(attributes, (VkVertexInputAttributeDescription){ from->location, binding,
                                                                from->format->vulkan });
    }
    return (VkPipelineVertexInputStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = (uint32_t)bindings.count,
        .pVertexBindingDescriptions = bindings.items,
        .vertexAttributeDescriptionCount = (uint32_t)attributes.count,
        .pVertexAttributeDescriptions = attributes.items,
    };
}

VkPipeline graphics_pipeline_create(const struct gpu *gpu, const struct launch *launch,
                                    VkGraphicsPipelineCreateInfo info)
{
    const struct graphics_state *graphics = launch->pipeline->graphics;
    VkExtent2D size = graphics->size;
    VkPipelineVertexInputStateCreateInfo vertex_input = vertex_input_of(gpu, launch);
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = launch->draw->topology
    };
    VkPipelineTessellationStateCreateInfo tessellation = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = graphics->patch_control_points
    };
    VkViewport whole = { 0, 0, (float)size.width, (float)size.height, 0, 1 };
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = graphics->viewport ? graphics->viewport : &whole, .scissorCount = 1,
        .pScissors = &(VkRect2D){ .extent = size }
    };
    VkPipelineMultisampleStateCreateInfo multisample = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
    };
    VkPipelineColorBlendAttachmentState blends[MAX_COLOR_ATTACHMENTS];
    for (size_t i = 0; i < COUNT_OF(blends); i++) {
        blends[i] = graphics->blend;
        if (graphics->colors[i].buffer)
            multisample.rasterizationSamples =
                (VkSampleCountFlagBits)graphics->colors[i].buffer->image->samples;
    }
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = color_count(graphics), .pAttachments = blends
    };
    info.pVertexInputState = &vertex_input;
    info.pInputAssemblyState = &assembly;
    if (assembly.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST)
        info.pTessellationState = &tessellation;
    info.pViewportState = &viewport;
    info.pRasterizationState = &graphics->rasterization;
    info.pMultisampleState = &multisample;
    info.pDepthStencilState = &graphics->tests;
    info.pColorBlendState = &blend;
    VkPipeline handle;
    GPU_CALL(gpu, launch->pipeline->place, vkCreateGraphicsPipelines, gpu->device, VK_NULL_HANDLE,
             1, &info, NULL, &handle);
    return handle;
}

static VkClearValue clear_value(const struct pixel_format *format, const float *clear)
{
    VkClearValue value = { .depthStencil = { clear[CLEAR_DEPTH], (uint32_t)clear[CLEAR_STENCIL] } };
    for (int c = 0; format->aspects == VK_IMAGE_ASPECT_COLOR_BIT && c < 4; c++)
        if (format_shader_kind(format) == HEDDLE_TYPE_FLOAT)
            value.color.float32[c] = clear[CLEAR_COLOR + c] / 255;
        else
            value.color.uint32[c] = (uint32_t)clear[CLEAR_COLOR + c];
    return value;
}

static void record_draw(const struct resources *resources, const struct draw *draw)
{
    VkCommandBuffer commands = resources->queue->commands;
    FOR_EACH (attribute, draw->attributes)
        vkCmdBindVertexBuffers(commands, (uint32_t)(attribute - draw->attributes.items), 1,
                               &resources->of[attribute->buffer->index].buffer,
                               &(VkDeviceSize){ attribute->offset });
    if (!draw->indices) {
        vkCmdDraw(commands, draw->count, draw->instance_count, draw->first, draw->first_instance);
        return;
    }
    uint32_t size = draw->indices->type->stride;
    vkCmdBindIndexBuffer(commands, resources->of[draw->indices->index].buffer, 0,
                         size == 4   ? VK_INDEX_TYPE_UINT32
                         : size == 2 ? VK_INDEX_TYPE_UINT16
                                     : VK_INDEX_TYPE_UINT8_EXT);
    vkCmdDrawIndexed(commands, draw->count, draw->instance_count, draw->first, 0,
                     draw->first_instance);
}

void record_render_pass(const struct resources *resources, const struct gpu_pipeline *made,
                        const struct launch *launch, const float clear[CLEAR_VALUE_COUNT])
{
    attachment_list all = attachments_of(launch->pipeline->graphics);
    LIST(VkClearValue) values = { 0 };
    if (launch->clears)
        FOR_EACH (attachment, all)
            APPEND(values, clear_value(attachment->buffer->format, clear));
    VkRenderPassBeginInfo begin = { VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = made->render_pass,
                                    .framebuffer = made->framebuffer,
                                    .renderArea.extent = launch->pipeline->graphics->size,
                                    .clearValueCount = (uint32_t)values.count,
                                    .pClearValues = values.items };
    vkCmdBeginRenderPass(resources->queue->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    if (launch->draw)
        record_draw(resources, launch->draw);
    vkCmdEndRenderPass(resources->queue->commands);
}
