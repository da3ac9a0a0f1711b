/* A Vulkan program for test_programs.py to profile. It checks its own results. */
#include "tests/drawing/rectangles.h"

static void begin_label(VkCommandBuffer commands, const char *text)
{
    VkDebugUtilsLabelEXT label = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, text };
    INSTANCE_FUNCTION(vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
}

static void end_label(VkCommandBuffer commands)
{
    INSTANCE_FUNCTION(vkCmdEndDebugUtilsLabelEXT)(commands);
}

TEST(dispatches)
{
    struct buffer data = make_counting_buffer(256, 0), filled = make_buffer(1024);
    struct buffer size = make_buffer_of((uint32_t[]){ 4, 1, 1 }, 12);
    VkPipeline pipeline = make_pipeline(ADD, vk.pair_layout);
    VkDescriptorSet set = make_pair_set(data, data);
    VkDebugUtilsObjectNameInfoEXT name = { VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                           VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline,
                                           "<img src=x onerror=alert(1)>" };
    OK(INSTANCE_FUNCTION(vkSetDebugUtilsObjectNameEXT)(vk.device, &name));

    VkCommandBuffer secondary = begin_level(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    bind_pair(secondary, pipeline, set);
    push(secondary, 0, 1);
    dispatch(secondary, 8);
    OK(vkEndCommandBuffer(secondary));

    VkCommandBuffer commands = begin();
    begin_label(commands, "=frame()");
    bind_pair(commands, pipeline, set);
    begin_label(commands, "</table>");
    dispatch(commands, 1);
    end_label(commands);
    vkCmdFillBuffer(commands, filled.handle, 0, VK_WHOLE_SIZE, 7);
    barrier(commands);
    vkCmdDispatchIndirect(commands, size.handle, 0);
    barrier(commands);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){ secondary, secondary });
    end_label(commands);
    OK(vkEndCommandBuffer(commands));

    VkSubmitInfo twice = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2,
                           .pCommandBuffers = (VkCommandBuffer[]){ commands, commands } };
    OK(vkQueueSubmit(vk.queue, 1, &twice, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(vk.queue));
    expect_sequence(data.words, 256, 4, 1);
    expect_sequence(filled.words, 256, 7, 0);
}

TEST(draws)
{
    static const VkRect2D boxes[] = { { { 0, 0 }, { 8, 8 } },
                                      { { 4, 4 }, { 80, 40 } },
                                      { { 60, 20 }, { 16, 16 } } };
    static uint32_t expected[WIDTH * HEIGHT];
    VkCommandBuffer commands = begin();
    struct target target = { { WIDTH, HEIGHT }, .formats = { VK_FORMAT_R32_UINT } };
    make_target(commands, &target);
    struct pipeline_parts parts = rectangle_parts(&target, "pushed.frag");
    begin_plain_pass(commands, &target);
    bind_graphics(commands, make_graphics_pipeline(parts));
    for (uint32_t i = 0; i < LENGTH(boxes); i++) {
        begin_label(commands, (char[]){ (char)('a' + i), 0 });
        draw_rectangle(commands, parts.layout, boxes[i], i + 1);
        fill_rectangle(expected, boxes[i], i + 1);
        end_label(commands);
    }
    expect_picture(commands, &target.images[0], expected);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = { DEVICE_TEST(dispatches), DEVICE_TEST(draws) };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
