/* The application's works that draw. */
#include <stdint.h>
#include <string.h>

#include "captured.h"
#include "corner.h"
#include "patch.h"
#include "printing.h"
#include "tests/runtime/application_parts.h"
#include "triangle.h"

#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define ADD_STAGE(STAGE, words) add_stage(o, VK_SHADER_STAGE_##STAGE##_BIT, words, sizeof(words))

static const VkRect2D area = { .extent = { 5, 3 } };

static VkResult add_stage(struct objects *o, VkShaderStageFlagBits stage, const uint32_t *words,
                          size_t bytes)
{
    VkShaderModule module;
    CREATE(ShaderModule, &module, SHADER_MODULE, .codeSize = bytes, words);
    o->stages[o->stage_count++] =
        (VkPipelineShaderStageCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                           .stage = stage, module, "main" };
    return VK_SUCCESS;
}

/* It adds the vertex shader. Without a render pass, it is for dynamic rendering. */
static VkResult create_graphics_pipeline(struct objects *o, VkPrimitiveTopology topology,
                                         VkSampleCountFlagBits samples)
{
#define STATE(Name, TYPE, ...)                                                                     \
    &(VkPipeline##Name##StateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_##TYPE##_STATE_CREATE_INFO,   \
                                          __VA_ARGS__ }
    CREATE(PipelineLayout, &o->layout, PIPELINE_LAYOUT);
    TRY(ADD_STAGE(VERTEX, corner_spirv));
    VkPipelineRenderingCreateInfo formats = { VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                              .colorAttachmentCount = 1, &(VkFormat){ FORMAT } };
    VkPipelineColorBlendAttachmentState color = { .colorWriteMask = 0xf };
    VkViewport viewport = { 0, 0, (float)area.extent.width, (float)area.extent.height };
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = o->pass ? NULL : &formats,
        .stageCount = o->stage_count,
        .pStages = o->stages,
        .pTessellationState = STATE(Tessellation, TESSELLATION, .patchControlPoints = 3),
        .pColorBlendState = STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1, &color),
        .pVertexInputState = STATE(VertexInput, VERTEX_INPUT),
        .pInputAssemblyState = STATE(InputAssembly, INPUT_ASSEMBLY, .topology = topology),
        .pViewportState = STATE(Viewport, VIEWPORT, .viewportCount = 1, &viewport, 1, &area),
        .pRasterizationState = STATE(Rasterization, RASTERIZATION),
        .pMultisampleState = STATE(Multisample, MULTISAMPLE, .rasterizationSamples = samples),
        .layout = o->layout,
        .renderPass = o->pass,
    };
    return CALL(vkCreateGraphicsPipelines)(vk.device, shared.cache, 1, &info, CALLBACKS,
                                           &o->pipeline);
}

VkResult create_counting_pipeline(struct objects *o)
{
    CREATE(RenderPass, &o->pass, RENDER_PASS, .subpassCount = 1, &(VkSubpassDescription){ 0 });
    return create_graphics_pipeline(o, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_SAMPLE_COUNT_1_BIT);
}

static void begin_pass(const struct objects *o, VkCommandBuffer commands,
                       VkSubpassContents contents)
{
    VkRenderPassBeginInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, o->pass, o->framebuffer, area, 1,
        &(VkClearValue){ .color.uint32[0] = 0 }
    };
    CALL(vkCmdBeginRenderPass)(commands, &pass, contents);
}

/* The query needs a variant of the pipeline, which is compiled while recording. */
VkResult count_fragments(struct objects *o)
{
    VkCommandBuffer commands[2];
    CREATE(Fence, &o->fence, FENCE);
    CREATE(QueryPool, &o->queries, QUERY_POOL, .queryType = VK_QUERY_TYPE_OCCLUSION, 1);
    TRY(create_counting_pipeline(o));
    CREATE(Framebuffer, &o->framebuffer, FRAMEBUFFER, .renderPass = o->pass, .width = 5, 3, 1);
    TRY(begin_commands(o, commands));

    begin_pass(o, *commands, VK_SUBPASS_CONTENTS_INLINE);
    CALL(vkCmdBindPipeline)(*commands, GRAPHICS, shared.pipeline ? shared.pipeline : o->pipeline);
    CALL(vkCmdBeginQuery)(*commands, o->queries, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    CALL(vkCmdDraw)(*commands, 3, 1, 0, 0);
    CALL(vkCmdEndQuery)(*commands, o->queries, 0);
    CALL(vkCmdEndRenderPass)(*commands);
    TRY(run_commands(o, *commands));
    uint32_t count;
    OK(CALL(vkGetQueryPoolResults)(vk.device, o->queries, 0, 1, sizeof count, &count, 0, 0));
    assert_int_equal(count, 5 * 3);
    return VK_SUCCESS;
}

static VkResult create_swapchain(struct objects *o, uint32_t *index, VkImage images[2])
{
    VkHeadlessSurfaceCreateInfoEXT surface = { VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT };
    TRY(CALL(vkCreateHeadlessSurfaceEXT)(vk.instance, &surface, CALLBACKS, &o->surface));
    VkSwapchainCreateInfoKHR info = { VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                      .surface = o->surface,
                                      .minImageCount = 2,
                                      .imageFormat = FORMAT,
                                      .imageExtent = area.extent,
                                      .imageArrayLayers = 1,
                                      .imageUsage =
                                          TRANSFERS | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT };
    TRY(CALL(vkCreateSwapchainKHR)(vk.device, &info, CALLBACKS, &o->swapchain));
    TRY(CALL(vkGetSwapchainImagesKHR)(vk.device, o->swapchain, &(uint32_t){ 2 }, images));
    return CALL(vkAcquireNextImageKHR)(vk.device, o->swapchain, UINT64_MAX, o->semaphore, NULL,
                                       index);
}

static VkResult create_pass_to(struct objects *o, VkImage image)
{
    VkAttachmentDescription attachment = { 0, FORMAT, VK_SAMPLE_COUNT_1_BIT,
                                           VK_ATTACHMENT_LOAD_OP_CLEAR, .finalLayout = GENERAL };
    VkSubpassDescription subpass = { .colorAttachmentCount = 1,
                                     &(VkAttachmentReference){ 0, GENERAL } };
    TRY(create_view(image, &o->picture.view));
    CREATE(RenderPass, &o->pass, RENDER_PASS, .attachmentCount = 1, &attachment, 1, &subpass);
    CREATE(Framebuffer, &o->framebuffer, FRAMEBUFFER, .renderPass = o->pass, 1, &o->picture.view, 5,
           3, 1);
    TRY(ADD_STAGE(FRAGMENT, printing_spirv));
    return create_graphics_pipeline(o, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_SAMPLE_COUNT_1_BIT);
}

/* A clear, and a direct, an indexed and an indirect draw. */
static VkResult record_draws(const struct objects *o, VkCommandBuffer *out)
{
    VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                         o->command_pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1 };
    VkCommandBufferBeginInfo begin_info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                            VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                            &(VkCommandBufferInheritanceInfo){
                                                VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                NULL, o->pass } };
    TRY(CALL(vkAllocateCommandBuffers)(vk.device, &info, out));
    TRY(CALL(vkBeginCommandBuffer)(*out, &begin_info));
    const uint32_t indices_and_draw[] = { 0, 1, 2, 3, 1, 0, 0 };
    memcpy(words_of(o), indices_and_draw, sizeof indices_and_draw);
    VkClearAttachment clear = { VK_IMAGE_ASPECT_COLOR_BIT };
    CALL(vkCmdClearAttachments)(*out, 1, &clear, 1, &(VkClearRect){ area, 0, 1 });
    CALL(vkCmdBindPipeline)(*out, GRAPHICS, o->pipeline);
    CALL(vkCmdDraw)(*out, 3, 1, 0, 0);
    CALL(vkCmdBindIndexBuffer)(*out, o->buffer, 0, VK_INDEX_TYPE_UINT32);
    CALL(vkCmdDrawIndexed)(*out, 3, 1, 0, 0, 0);
    CALL(vkCmdDrawIndirect)(*out, o->buffer, sizeof(uint32_t[3]), 1, 0);
    return CALL(vkEndCommandBuffer)(*out);
}

VkResult draw_and_present(struct objects *o)
{
    VkCommandBuffer commands[2], draws;
    VkImage images[2];
    uint32_t index;
    TRY(create_resources(o));
    TRY(create_swapchain(o, &index, images));
    TRY(create_pass_to(o, images[index]));
    TRY(begin_commands(o, commands));
    TRY(record_draws(o, &draws));

    begin_pass(o, *commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    CALL(vkCmdExecuteCommands)(*commands, 1, &draws);
    CALL(vkCmdEndRenderPass)(*commands);
    read_first_texel(o, *commands, images[index], 0);
    TRY(run_commands(o, *commands));
    assert_int_equal(*words_of(o), MAGENTA);

    VkPresentInfoKHR info = { VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                              &o->swapchain, &index };
    pthread_mutex_lock(&queue_mutex);
    VkResult presented = CALL(vkQueuePresentKHR)(vk.queue, &info);
    pthread_mutex_unlock(&queue_mutex);
    return presented;
}

static void begin_rendering_to_samples(const struct objects *o, VkCommandBuffer commands)
{
    VkRenderingAttachmentInfo color = { VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        NULL,
                                        o->samples.view,
                                        GENERAL,
                                        VK_RESOLVE_MODE_AVERAGE_BIT,
                                        o->picture.view,
                                        GENERAL,
                                        VK_ATTACHMENT_LOAD_OP_CLEAR };
    VkRenderingInfo info = { VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = area, .layerCount = 1,
                             .colorAttachmentCount = 1, &color };
    CALL(vkCmdBeginRendering)(commands, &info);
}

/* With transform feedback, four samples and a resolve. */
VkResult draw_through_every_stage(struct objects *o)
{
    VkCommandBuffer commands[2];
    TRY(create_resources(o));
    CREATE(PrivateDataSlot, &o->slot, PRIVATE_DATA_SLOT);
    TRY(CALL(vkSetPrivateData)(vk.device, VK_OBJECT_TYPE_BUFFER, (uint64_t)o->buffer, o->slot, 1));
    TRY(create_picture(&o->picture, 1, VK_SAMPLE_COUNT_1_BIT));
    TRY(create_picture(&o->samples, 1, VK_SAMPLE_COUNT_4_BIT));
    TRY(ADD_STAGE(TESSELLATION_CONTROL, patch_spirv));
    TRY(ADD_STAGE(TESSELLATION_EVALUATION, triangle_spirv));
    TRY(ADD_STAGE(GEOMETRY, captured_spirv));
    TRY(ADD_STAGE(FRAGMENT, printing_spirv));
    TRY(create_graphics_pipeline(o, VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, VK_SAMPLE_COUNT_4_BIT));
    TRY(begin_commands(o, commands));

    CALL(vkCmdFillBuffer)(*commands, o->buffer, 0, VK_WHOLE_SIZE, 0);
    begin_rendering_to_samples(o, *commands);
    CALL(vkCmdBindPipeline)(*commands, GRAPHICS, o->pipeline);
    CALL(vkCmdBindTransformFeedbackBuffersEXT)
    (*commands, 0, 1, &o->buffer, &(VkDeviceSize){ sizeof(uint32_t) }, NULL);
    CALL(vkCmdBeginTransformFeedbackEXT)(*commands, 0, 0, NULL, NULL);
    CALL(vkCmdDraw)(*commands, 3, 1, 0, 0);
    CALL(vkCmdEndTransformFeedbackEXT)(*commands, 0, 0, NULL, NULL);
    CALL(vkCmdEndRendering)(*commands);
    read_first_texel(o, *commands, o->picture.image, 0);
    TRY(run_commands(o, *commands));
    assert_memory_equal(words_of(o), ((uint32_t[]){ MAGENTA, 1, 2, 3 }), sizeof(uint32_t[4]));
    return VK_SUCCESS;
}
