#include "tests/drawing/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/locations.h"

int open_small_device(void **state)
{
    PFN_vkSetOptionsHEDDLE set_options = INSTANCE_FUNCTION(vkSetOptionsHEDDLE);
    const char *override = "memory_bytes=2097152";
    OK(set_options(vk.physical,
                   &(struct heddle_options){ .overrides = &override, .override_count = 1 }));
    return open_device(state);
}

void seed_range(uint32_t *first, uint32_t *end)
{
    const char *range = getenv("HEDDLE_SEEDS");
    *first = 0;
    if (range)
        assert_int_equal(sscanf(range, "%u:%u", first, end), 2);
}

static void clear_image(VkCommandBuffer commands, const struct image *image)
{
    VkImageSubresourceRange range = view_info(image, VK_IMAGE_VIEW_TYPE_2D).subresourceRange;
    if (range.aspectMask == COLOR)
        vkCmdClearColorImage(commands, image->handle, GENERAL, &(VkClearColorValue){ 0 }, 1,
                             &range);
    else
        vkCmdClearDepthStencilImage(commands, image->handle, GENERAL,
                                    &(VkClearDepthStencilValue){ 0 }, 1, &range);
}

static void make_pass(struct target *target)
{
    VkAttachmentReference references[MAX_ATTACHMENTS];
    for (uint32_t i = 0; i < target->count; i++) {
        VkAttachmentDescription *attachment = &target->operations[i];
        attachment->format = target->formats[i];
        attachment->initialLayout = attachment->finalLayout = GENERAL;
        references[i] = (VkAttachmentReference){ i, GENERAL };
    }
    VkSubpassDescription subpass = { .colorAttachmentCount = target->color_count,
                                     .pColorAttachments = references };
    if (target->count > target->color_count)
        subpass.pDepthStencilAttachment = &references[target->color_count];
    VkRenderPassCreateInfo info = { .subpassCount = 1, .pSubpasses = &subpass };
    if (target->subpasses)
        info = *target->subpasses;
    info.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO;
    info.attachmentCount = target->count;
    info.pAttachments = target->operations;
    OK(vkCreateRenderPass(vk.device, &info, NULL, &target->pass));
    own(VK_OBJECT_TYPE_RENDER_PASS, target->pass);
}

void make_target(VkCommandBuffer commands, struct target *target)
{
    target->layers = MAX(target->layers, 1);
    for (uint32_t i = 0; i < MAX_ATTACHMENTS && target->formats[i]; i++) {
        bool is_color = aspects_of(target->formats[i]) == COLOR;
        VkImageCreateInfo info =
            image_info(VK_IMAGE_TYPE_2D, target->formats[i],
                       (VkExtent3D){ target->size.width, target->size.height, 1 },
                       VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                           (is_color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                     : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT));
        info.arrayLayers = target->layers;
        info.samples = target->operations[i].samples = MAX(target->operations[i].samples, 1);
        target->images[i] = make_image(commands, info);
        target->views[i] =
            make_view(view_info(&target->images[i], target->layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                                                       : VK_IMAGE_VIEW_TYPE_2D));
        clear_image(commands, &target->images[i]);
        target->count++;
        target->color_count += is_color;
    }
    barrier(commands);
    make_pass(target);
    make_framebuffer(target);
}

void make_framebuffer(struct target *target)
{
    VkFramebufferCreateInfo info = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                     .renderPass = target->pass,
                                     target->count,
                                     target->views,
                                     target->size.width,
                                     target->size.height,
                                     target->multiview ? 1 : target->layers };
    OK(vkCreateFramebuffer(vk.device, &info, NULL, &target->framebuffer));
    own(VK_OBJECT_TYPE_FRAMEBUFFER, target->framebuffer);
}

VkRect2D whole_area(const struct target *target)
{
    return (VkRect2D){ .extent = target->size };
}

void begin_pass(VkCommandBuffer commands, const struct target *target, VkRect2D area,
                const VkClearValue *clear_values, VkSubpassContents contents)
{
    VkRenderPassBeginInfo info = { VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = target->pass,
                                   target->framebuffer,
                                   area,
                                   target->count,
                                   clear_values };
    vkCmdBeginRenderPass(commands, &info, contents);
}

void begin_plain_pass(VkCommandBuffer commands, const struct target *target)
{
    static const VkClearValue zeros[MAX_ATTACHMENTS];
    begin_pass(commands, target, whole_area(target), zeros, VK_SUBPASS_CONTENTS_INLINE);
}

void end_pass(VkCommandBuffer commands)
{
    vkCmdEndRenderPass(commands);
    barrier(commands);
}

VkCommandBuffer begin_inheriting(VkRenderPass pass, const void *rendering)
{
    VkCommandBuffer commands = begin_level(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    OK(vkResetCommandBuffer(commands, 0));
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(vk.physical, &features);
    VkCommandBufferInheritanceInfo inherited = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, rendering, pass,
        .occlusionQueryEnable = features.inheritedQueries,
        .queryFlags = features.inheritedQueries ? VK_QUERY_CONTROL_PRECISE_BIT : 0
    };
    VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inherited };
    if (pass || rendering)
        info.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    OK(vkBeginCommandBuffer(commands, &info));
    return commands;
}

VkCommandBuffer begin_secondary(const struct target *target)
{
    return begin_inheriting(target->pass, NULL);
}

void execute_secondary(VkCommandBuffer commands, VkCommandBuffer secondary)
{
    OK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(commands, 1, &secondary);
}

VkPipelineLayout make_drawing_layout(uint32_t set_count, const VkDescriptorSetLayout *sets)
{
    VkPushConstantRange range = { PUSH_STAGES, 0, 128 };
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, set_count, sets, 1, &range
    };
    VkPipelineLayout layout;
    OK(vkCreatePipelineLayout(vk.device, &info, NULL, &layout));
    return own(VK_OBJECT_TYPE_PIPELINE_LAYOUT, layout);
}

struct pipeline_parts plain_parts(const struct target *target, const char *vertex_file,
                                  const char *fragment_file)
{
    struct pipeline_parts parts = {
        vertex_file,
        fragment_file,
        "",
        make_drawing_layout(0, NULL),
        target->pass,
        .color_count = target->color_count,
        .input = { VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO },
        .assembly = { VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST },
        .viewport = { 0, 0, (float)target->size.width, (float)target->size.height, 0, 1 },
        .scissor = whole_area(target),
        .raster = { VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1 },
        .multisample = { VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                         .rasterizationSamples = MAX(target->operations->samples, 1) },
        .tests = { VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO },
        .blend = { VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO },
        .dynamic = { VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO },
    };
    for (uint32_t i = 0; i < MAX_ATTACHMENTS; i++)
        parts.colors[i].colorWriteMask = fragment_file ? 0xf : 0;
    return parts;
}

static VkPipelineShaderStageCreateInfo stage_of(const char *name, const char *defines,
                                                VkShaderStageFlagBits stage)
{
    char path[PATH_MAX], source[4096] = "";
    snprintf(path, sizeof path, "%s/drawing/shaders/%s", TESTS_FOLDER, name);
    int length = snprintf(source, sizeof source, "#version 460\n%s\n", defines);
    FILE *file = fopen(path, "r");
    assert_true(file && fread(source + length, 1, sizeof source - length - 1, file) && feof(file));
    fclose(file);
    return (VkPipelineShaderStageCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                              .stage = stage, make_stage_module(source, stage),
                                              "main" };
}

VkPipeline make_graphics_pipeline(struct pipeline_parts parts)
{
    VkPipelineShaderStageCreateInfo stages[5];
    uint32_t count = 0;
    stages[count++] = stage_of(parts.vertex_file, parts.defines, VK_SHADER_STAGE_VERTEX_BIT);
    if (parts.control_file) {
        parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
        stages[count++] =
            stage_of(parts.control_file, parts.defines, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
        stages[count++] = stage_of(parts.evaluation_file, parts.defines,
                                   VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
    }
    if (parts.geometry_file)
        stages[count++] =
            stage_of(parts.geometry_file, parts.defines, VK_SHADER_STAGE_GEOMETRY_BIT);
    if (parts.fragment_file)
        stages[count++] =
            stage_of(parts.fragment_file, parts.defines, VK_SHADER_STAGE_FRAGMENT_BIT);
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, &parts.viewport,
        1, &parts.scissor
    };
    for (uint32_t i = 0; i < parts.dynamic.dynamicStateCount; i++) {
        if (parts.dynamic.pDynamicStates[i] == VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)
            viewport.viewportCount = viewport.scissorCount = 0;
    }
    if (parts.viewport_count) {
        viewport.viewportCount = viewport.scissorCount = parts.viewport_count;
        viewport.pViewports = parts.viewports;
        viewport.pScissors = parts.scissors;
    }
    VkPipelineTessellationDomainOriginStateCreateInfo origin = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, NULL, parts.origin
    };
    VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, &origin, 0, parts.patch_vertices
    };
    parts.blend.attachmentCount = parts.color_count;
    parts.blend.pAttachments = parts.colors;
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = parts.next,
        .flags = parts.flags,
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState = &parts.input,
        .pInputAssemblyState = &parts.assembly,
        .pTessellationState = parts.control_file ? &patches : NULL,
        .pViewportState = &viewport,
        .pRasterizationState = &parts.raster,
        .pMultisampleState = &parts.multisample,
        .pDepthStencilState = &parts.tests,
        .pColorBlendState = &parts.blend,
        .pDynamicState = &parts.dynamic,
        .layout = parts.layout,
        .renderPass = parts.pass,
        .subpass = parts.subpass,
    };
    VkPipeline pipeline;
    OK(vkCreateGraphicsPipelines(vk.device, parts.cache, 1, &info, NULL, &pipeline));
    return own(VK_OBJECT_TYPE_PIPELINE, pipeline);
}

void bind_graphics(VkCommandBuffer commands, VkPipeline pipeline)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

void bind_vertices(VkCommandBuffer commands, uint32_t binding, struct buffer buffer,
                   VkDeviceSize offset)
{
    vkCmdBindVertexBuffers(commands, binding, 1, &buffer.handle, &offset);
}

struct pipeline_parts begin_capture(struct capture *capture, const char *vertex_file, size_t bytes)
{
    *capture = (struct capture){ begin(), { { 1, 1 }, .formats = { VK_FORMAT_D16_UNORM } } };
    make_target(capture->commands, &capture->target);
    capture->buffer = make_buffer(bytes);
    capture->counts =
        make_queries(capture->commands, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1);
    begin_plain_pass(capture->commands, &capture->target);
    struct pipeline_parts parts = plain_parts(&capture->target, vertex_file, NULL);
    parts.raster.rasterizerDiscardEnable = true;
    return parts;
}

void start_capturing(struct capture *capture, struct pipeline_parts parts)
{
    PFN_vkCmdBindTransformFeedbackBuffersEXT bind_buffers =
        DEVICE_FUNCTION(vkCmdBindTransformFeedbackBuffersEXT);
    bind_graphics(capture->commands, make_graphics_pipeline(parts));
    bind_buffers(capture->commands, 0, 1, &capture->buffer.handle, &(VkDeviceSize){ 0 }, NULL);
    vkCmdBeginQuery(capture->commands, capture->counts, 0, 0);
    DEVICE_FUNCTION(vkCmdBeginTransformFeedbackEXT)(capture->commands, 0, 0, NULL, NULL);
}

uint32_t end_capture(struct capture *capture)
{
    DEVICE_FUNCTION(vkCmdEndTransformFeedbackEXT)(capture->commands, 0, 0, NULL, NULL);
    vkCmdEndQuery(capture->commands, capture->counts, 0);
    end_pass(capture->commands);
    end_and_run(capture->commands);
    uint32_t counts[2];
    OK(vkGetQueryPoolResults(vk.device, capture->counts, 0, 1, sizeof counts, counts, sizeof counts,
                             VK_QUERY_RESULT_WAIT_BIT));
    assert_int_equal(counts[0], counts[1]);
    return counts[0];
}

VkQueryPool make_queries(VkCommandBuffer commands, VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type,
                                   .queryCount = count };
    VkQueryPool pool;
    OK(vkCreateQueryPool(vk.device, &info, NULL, &pool));
    vkCmdResetQueryPool(commands, pool, 0, count);
    return own(VK_OBJECT_TYPE_QUERY_POOL, pool);
}

struct buffer make_buffer_of(const void *data, size_t bytes)
{
    struct buffer buffer = make_buffer(bytes);
    memcpy(buffer.bytes, data, bytes);
    return buffer;
}

uint64_t device_ticks(void)
{
    struct heddle_run_statistics statistics;
    DEVICE_FUNCTION(vkGetRunStatisticsHEDDLE)(vk.device, &statistics);
    return statistics.ticks;
}

float random_float(float low, float high)
{
    return low + (high - low) * (float)(random_word() >> 8) * 0x1p-24F;
}
