/* Dynamic rendering and state, imageless framebuffers and counted draws. test_scenes.c has the
 * rest.
 */
#include "tests/drawing/dynamic.h"

#define SIDE 16 /* as in the shader */
#define PIXELS (SIDE * SIDE)
#define AT(x, y) ((y)*SIDE + (x))

/* Numbered points, in a target whose first attachment is of R32_UINT. */
struct points {
    struct target target;
    VkCommandBuffer commands;
    struct rendering rendering;
    struct pipeline_parts parts;
    struct buffer diagonal; /* vertex i is at (i, i) */
};

static void open_points(struct points *scene)
{
    static const VkVertexInputBindingDescription binding = { 0, 2 };
    static const VkVertexInputAttributeDescription attribute = { .format = VK_FORMAT_R8G8_UINT };
    scene->target.size = (VkExtent2D){ SIDE, SIDE };
    scene->target.formats[0] = VK_FORMAT_R32_UINT;
    scene->commands = begin();
    make_target(scene->commands, &scene->target);
    describe_rendering(&scene->rendering, &scene->target);
    scene->parts = for_rendering(plain_parts(&scene->target, "placed.vert", "crowded.frag"),
                                 &scene->rendering);
    scene->parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    scene->parts.input = (VkPipelineVertexInputStateCreateInfo){
        scene->parts.input.sType, NULL, 0, 1, &binding, 1, &attribute
    };
    scene->diagonal = make_buffer(2 * SIDE);
    for (int i = 0; i < 2 * SIDE; i++)
        scene->diagonal.bytes[i] = i / 2;
}

static void bind_points(VkCommandBuffer commands, const struct points *scene)
{
    bind_graphics(commands, make_graphics_pipeline(scene->parts));
    bind_vertices(commands, 0, scene->diagonal, 0);
}

static void expect_image(VkCommandBuffer commands, const struct image *image,
                         const uint32_t *expected)
{
    struct buffer found = download(commands, image, COLOR);
    end_and_run(commands);
    assert_memory_equal(found.words, expected, sizeof(uint32_t[PIXELS]) * image->info.arrayLayers);
}

/* Only the first part clears, and only the last resolves or drops the samples. */
TEST(a_suspended_rendering_resumes_in_other_command_buffers)
{
    struct points scene = { { .layers = 3,
                              .operations = { { .samples = 4,
                                                VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                VK_ATTACHMENT_STORE_OP_DONT_CARE } } } };
    open_points(&scene);
    struct target resolved = { scene.target.size, 3, { VK_FORMAT_R32_UINT } };
    make_target(scene.commands, &resolved);
    struct rendering *rendering = &scene.rendering;
    rendering->info.viewMask = rendering->formats.viewMask = 5;
    rendering->colors[0].clearValue.color.uint32[0] = 9;
    rendering->colors[0].resolveMode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    rendering->colors[0].resolveImageView = resolved.views[0];
    scene.parts.defines = "#define VIEWS";

    VkCommandBuffer parts[] = { scene.commands, begin(), begin() };
    for (uint32_t i = 0; i < 3; i++) {
        begin_rendering(parts[i], rendering,
                        (i > 0 ? VK_RENDERING_RESUMING_BIT : 0) |
                            (i < 2 ? VK_RENDERING_SUSPENDING_BIT : 0) |
                            (i == 1 ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0));
        VkCommandBuffer draws = i == 1 ? continue_rendering(rendering, &scene.target) : parts[i];
        bind_points(draws, &scene);
        vkCmdDraw(draws, 1, 1, i, 0);
        if (i == 1)
            execute_secondary(parts[i], draws);
        vkCmdEndRendering(parts[i]);
        OK(vkEndCommandBuffer(parts[i]));
    }
    VkSubmitInfo all = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 3, parts };
    OK(vkQueueSubmit(vk.queue, 1, &all, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(vk.queue));

    uint32_t expected[3][PIXELS] = { 0 };
    for (uint32_t view = 0; view < 3; view += 2) {
        for (uint32_t i = 0; i < PIXELS; i++)
            expected[view][i] = 9;
        for (uint32_t i = 0; i < 3; i++)
            expected[view][AT(i, i)] = 1000 * view + i + 1;
    }
    expect_image(begin(), resolved.images, *expected);
}

/* All four pipelines have the same shaders, and the same state for the vertex program. */
TEST(a_cache_keeps_apart_programs_that_are_linked_otherwise)
{
    struct points scene = { { .layers = 2 } };
    open_points(&scene);
    VkPipelineCacheCreateInfo cache = { VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO };
    OK(vkCreatePipelineCache(vk.device, &cache, NULL, &scene.parts.cache));
    scene.parts.defines = "#define VIEWS";
    make_graphics_pipeline(scene.parts);
    scene.rendering.info.viewMask = scene.rendering.formats.viewMask = 3;
    struct pipeline_parts discarding = scene.parts;
    discarding.raster.rasterizerDiscardEnable = true;
    make_graphics_pipeline(discarding);

    begin_rendering(scene.commands, &scene.rendering, 0);
    for (uint32_t i = 0; i < 2; i++) {
        scene.parts.flags = i ? VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT : 0;
        bind_points(scene.commands, &scene);
        vkCmdDraw(scene.commands, 1, 1, i, 0);
    }
    vkCmdEndRendering(scene.commands);
    barrier(scene.commands);
    vkDestroyPipelineCache(vk.device, scene.parts.cache, NULL);
    const uint32_t expected[2][PIXELS] = { { 1, [AT(1, 1)] = 2 }, { 1001, [AT(1, 1)] = 2 } };
    expect_image(scene.commands, scene.target.images, *expected);
}

static void test_both_aspects(struct pipeline_parts *parts)
{
    parts->tests.depthTestEnable = parts->tests.depthWriteEnable = true;
    parts->tests.stencilTestEnable = true;
    parts->tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    parts->tests.front = (VkStencilOpState){ .passOp = VK_STENCIL_OP_REPLACE,
                                             .compareOp = VK_COMPARE_OP_ALWAYS,
                                             .writeMask = UINT8_MAX,
                                             .reference = 5 };
}

/* Clears one aspect and draws a point. The other is not attached, or has no operations. */
static void draw_to_one_aspect(VkImageAspectFlags aspect, bool detaches)
{
    struct points scene = { { .formats = { [1] = VK_FORMAT_D32_SFLOAT_S8_UINT } } };
    open_points(&scene);
    const struct image *image = &scene.target.images[1];
    vkCmdClearDepthStencilImage(scene.commands, image->handle, GENERAL,
                                &(VkClearDepthStencilValue){ 0.25F, 3 }, 1,
                                &(VkImageSubresourceRange){ DEPTH | STENCIL, 0, 1, 0, 1 });
    barrier(scene.commands);
    struct rendering *rendering = &scene.rendering;
    bool is_depth = aspect == DEPTH;
    VkRenderingAttachmentInfo *own = is_depth ? &rendering->depth : &rendering->stencil;
    VkRenderingAttachmentInfo *other = is_depth ? &rendering->stencil : &rendering->depth;
    own->loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    own->clearValue.depthStencil = (VkClearDepthStencilValue){ 1, 7 };
    test_both_aspects(&scene.parts);
    if (detaches) {
        other->imageView = VK_NULL_HANDLE;
        other->loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
        *(is_depth ? &rendering->formats.stencilAttachmentFormat
                   : &rendering->formats.depthAttachmentFormat) = VK_FORMAT_UNDEFINED;
    } else {
        other->loadOp = VK_ATTACHMENT_LOAD_OP_NONE_EXT;
        other->storeOp = VK_ATTACHMENT_STORE_OP_NONE;
        *(is_depth ? &scene.parts.tests.stencilTestEnable : &scene.parts.tests.depthTestEnable) = 0;
    }
    begin_rendering(scene.commands, rendering, 0);
    bind_points(scene.commands, &scene);
    vkCmdDraw(scene.commands, 1, 1, 0, 0);
    end_rendering(scene.commands);
    const float *depths = (const float *)download(scene.commands, image, DEPTH).words;
    const uint8_t *stencils = download(scene.commands, image, STENCIL).bytes;
    end_and_run(scene.commands);
    for (int i = 0; i < PIXELS; i++) {
        assert_true(depths[i] == (!is_depth ? 0.25F : i ? 1 : 0.5F));
        assert_int_equal(stencils[i], is_depth ? 3 : i ? 7 : 5);
    }
}

TEST(an_aspect_that_is_left_out_keeps_its_values)
{
    for (int i = 0; i < 4; i++, destroy_objects())
        draw_to_one_aspect(i % 2 ? DEPTH : STENCIL, i / 2);
}

TEST(a_query_counts_a_secondarys_own_rendering)
{
    struct points scene = { 0 };
    open_points(&scene);
    VkCommandBuffer secondary = begin_inheriting(VK_NULL_HANDLE, NULL);
    begin_rendering(secondary, &scene.rendering, 0);
    bind_points(secondary, &scene);
    vkCmdDraw(secondary, 5, 1, 0, 0);
    end_rendering(secondary);
    OK(vkEndCommandBuffer(secondary));

    VkQueryPool pool = make_queries(scene.commands, VK_QUERY_TYPE_OCCLUSION, 2);
    for (uint32_t query = 0; query < 2; query++) {
        vkCmdBeginQuery(scene.commands, pool, query, VK_QUERY_CONTROL_PRECISE_BIT);
        vkCmdExecuteCommands(scene.commands, 2 - query,
                             (VkCommandBuffer[]){ secondary, secondary });
        vkCmdEndQuery(scene.commands, pool, query);
    }
    end_and_run(scene.commands);
    uint32_t counts[2];
    OK(vkGetQueryPoolResults(vk.device, pool, 0, 2, sizeof counts, counts, sizeof *counts,
                             VK_QUERY_RESULT_WAIT_BIT));
    expect_sequence(counts, 2, 10, -5);
}

TEST(one_pipeline_draws_with_each_state_that_is_set)
{
    static const VkDynamicState states[] = { VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE,
                                             VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                             VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT };
    struct points scene = { { .formats = { [1] = VK_FORMAT_D16_UNORM } } };
    open_points(&scene);
    VkCommandBuffer commands = scene.commands;
    scene.parts.defines = "#define ROUTED";
    scene.parts.dynamic.dynamicStateCount = LENGTH(states);
    scene.parts.dynamic.pDynamicStates = states;
    begin_rendering(commands, &scene.rendering, 0);
    bind_graphics(commands, make_dynamic_pipeline(scene.parts));
    set_extended_state(commands, &scene.parts);
    VkViewport viewports[3];
    VkRect2D scissors[3];
    for (int i = 0; i < 3; i++) {
        viewports[i] = (VkViewport){ (float)i, 0, SIDE, SIDE, 0, 1 };
        scissors[i] = whole_area(&scene.target);
    }
    vkCmdSetViewportWithCount(commands, 3, viewports);
    vkCmdSetScissorWithCount(commands, 3, scissors);

    /* Each reads another part of the diagonal. */
    const VkDeviceSize offsets[] = { 2, 8, 14, 20 }, strides[] = { 2, 2, 2, 3 };
    const VkDeviceSize sizes[] = { 6, 6, 6, 8 };
    for (int i = 0; i < 4; i++) {
        vkCmdBindVertexBuffers2(commands, 0, 1, &scene.diagonal.handle, &offsets[i], &sizes[i],
                                &strides[i]);
        vkCmdSetRasterizerDiscardEnable(commands, i == 1);
        vkCmdSetDepthTestEnable(commands, i == 2); /* whose comparison is NEVER */
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    end_rendering(commands);
    uint32_t expected[PIXELS] = { [AT(1, 1)] = 1,   [AT(3, 2)] = 2,   [AT(5, 3)] = 3,
                                  [AT(10, 10)] = 1, [AT(12, 12)] = 2, [AT(15, 13)] = 3 };
    expect_image(commands, scene.target.images, expected);
}

static void draw_counted(bool indexed, uint32_t count)
{
    enum { MOST = 4 };
    struct points scene = { 0 };
    open_points(&scene);
    struct buffer arguments = make_buffer((MOST + 2) * sizeof(VkDrawIndexedIndirectCommand));
    VkDrawIndexedIndirectCommand *draws = (VkDrawIndexedIndirectCommand *)arguments.words;
    uint32_t expected[PIXELS] = { 0 };
    for (uint32_t i = 0; i <= MOST; i++) {
        draws[i + 1] = (VkDrawIndexedIndirectCommand){ 1, 1, i };
        expected[AT(i, i)] = i < MIN(count, MOST) ? 100 * i + i + 1 : 0;
    }
    /* The count is there only once the device has started. */
    vkCmdFillBuffer(scene.commands, arguments.handle, sizeof count, sizeof count, count);
    barrier(scene.commands);
    begin_rendering(scene.commands, &scene.rendering, 0);
    bind_points(scene.commands, &scene);
    vkCmdBindIndexBuffer(scene.commands, make_counting_buffer(MOST + 1, 0).handle, 0,
                         VK_INDEX_TYPE_UINT32);
    PFN_vkCmdDrawIndirectCount draw = indexed ? DEVICE_FUNCTION(vkCmdDrawIndexedIndirectCountKHR)
                                              : DEVICE_FUNCTION(vkCmdDrawIndirectCountKHR);
    draw(scene.commands, arguments.handle, sizeof *draws, arguments.handle, sizeof count, MOST,
         sizeof *draws);
    end_rendering(scene.commands);
    expect_image(scene.commands, scene.target.images, expected);
}

TEST(the_device_reads_the_count_of_draws)
{
    draw_counted(false, 0);
    draw_counted(false, 3);
    draw_counted(true, 1);
    draw_counted(true, 5);
}

TEST(an_imageless_framebuffer_takes_other_images_each_time)
{
    struct points scenes[2] = { 0 };
    open_points(&scenes[0]);
    open_points(&scenes[1]);
    const struct target *target = &scenes[0].target;
    VkFramebufferAttachmentImageInfo image = { VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
                                               .usage = target->images->info.usage,
                                               SIDE,
                                               SIDE,
                                               1,
                                               1,
                                               target->formats };
    VkFramebufferAttachmentsCreateInfo images = {
        VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, NULL, 1, &image
    };
    VkFramebufferCreateInfo info = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                     &images,
                                     VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                                     target->pass,
                                     1,
                                     NULL,
                                     SIDE,
                                     SIDE,
                                     1 };
    VkFramebuffer framebuffer;
    OK(vkCreateFramebuffer(vk.device, &info, NULL, &framebuffer));
    own(VK_OBJECT_TYPE_FRAMEBUFFER, framebuffer);
    for (uint32_t i = 0; i < 2; i++) {
        struct points *scene = &scenes[i];
        VkRenderPassAttachmentBeginInfo views = {
            VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, NULL, 1, scene->target.views
        };
        VkRenderPassBeginInfo start = { VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, &views,
                                        target->pass, framebuffer, whole_area(target) };
        vkCmdBeginRenderPass(scene->commands, &start, VK_SUBPASS_CONTENTS_INLINE);
        scene->parts.pass = target->pass;
        bind_points(scene->commands, scene);
        vkCmdDraw(scene->commands, 1, 1, i, 0);
        end_pass(scene->commands);
        uint32_t expected[PIXELS] = { 0 };
        expected[AT(i, i)] = i + 1;
        expect_image(scene->commands, scene->target.images, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_suspended_rendering_resumes_in_other_command_buffers),
        DEVICE_TEST(a_cache_keeps_apart_programs_that_are_linked_otherwise),
        DEVICE_TEST(an_aspect_that_is_left_out_keeps_its_values),
        DEVICE_TEST(a_query_counts_a_secondarys_own_rendering),
        DEVICE_TEST(one_pipeline_draws_with_each_state_that_is_set),
        DEVICE_TEST(the_device_reads_the_count_of_draws),
        DEVICE_TEST(an_imageless_framebuffer_takes_other_images_each_time),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
