#include <sched.h>
#include <string.h>

#include "tests/runtime/harness.h"

#define ALL VK_PIPELINE_STAGE_ALL_COMMANDS_BIT

static struct heddle_run_statistics statistics(void)
{
    struct heddle_run_statistics result;
    DEVICE_FUNCTION(vkGetRunStatisticsHEDDLE)(vk.device, &result);
    return result;
}

TEST(a_submit_waits_for_the_host_and_then_sees_its_writes)
{
    struct buffer source = make_buffer(128), target = make_buffer(128);
    VkEvent reached = make_event(), go = make_event();
    VkFence fences[] = { make_fence(), make_fence() };
    VkCommandBuffer commands = begin();
    bind_pair(commands, make_pipeline(ADD, vk.pair_layout), make_pair_set(source, target));
    dispatch(commands, 1);
    vkCmdSetEvent(commands, reached, ALL);
    vkCmdWaitEvents(commands, 1, &go, VK_PIPELINE_STAGE_HOST_BIT, ALL, 0, NULL, 0, NULL, 0, NULL);
    vkCmdResetEvent(commands, reached, ALL);
    dispatch(commands, 1);
    OK(vkEndCommandBuffer(commands));
    submit(commands, fences[1]);

    while (vkGetEventStatus(vk.device, reached) == VK_EVENT_RESET)
        sched_yield();
    assert_int_equal(vkGetFenceStatus(vk.device, fences[1]), VK_NOT_READY);
    assert_int_equal(vkWaitForFences(vk.device, 2, fences, false, 1000000), VK_TIMEOUT);
    source.words[0] = 42;
    OK(vkSetEvent(vk.device, go));

    OK(vkWaitForFences(vk.device, 2, fences, false, UINT64_MAX));
    assert_int_equal(vkWaitForFences(vk.device, 2, fences, true, 0), VK_TIMEOUT);
    OK(vkGetFenceStatus(vk.device, fences[1]));
    assert_int_equal(target.words[0], 42);
    assert_int_equal(vkGetEventStatus(vk.device, reached), VK_EVENT_RESET);
    OK(vkResetFences(vk.device, 2, fences));
    assert_int_equal(vkGetFenceStatus(vk.device, fences[1]), VK_NOT_READY);
}

TEST(semaphores_chain_submits)
{
    struct buffer data = make_counting_buffer(32, 0);
    VkDescriptorSet set = make_pair_set(data, data);
    VkCommandBuffer commands[2];
    for (uint32_t i = 0; i < 2; i++) {
        commands[i] = begin();
        bind_pair(commands[i], make_specialized_pipeline(ADD, 2 + i), set);
        push(commands[i], 0, 1);
        dispatch(commands[i], 1);
        OK(vkEndCommandBuffer(commands[i]));
    }
    VkSemaphoreCreateInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };
    VkSemaphore semaphore;
    OK(vkCreateSemaphore(vk.device, &info, NULL, &semaphore));
    VkPipelineStageFlags stage = ALL;
    VkSubmitInfo submits[] = {
        { VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 0, NULL, NULL, 1, &commands[0], 1, &semaphore },
        { VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &semaphore, &stage, 1, &commands[1] },
    };
    VkFence fence = make_fence();
    OK(vkQueueSubmit(vk.queue, 2, submits, VK_NULL_HANDLE));
    OK(vkQueueSubmit(vk.queue, 0, NULL, fence));
    OK(vkWaitForFences(vk.device, 1, &fence, true, UINT64_MAX));
    expect_sequence(data.words, 32, 4, 6);
    vkDestroySemaphore(vk.device, semaphore, NULL);
}

static VkResult await_value(VkSemaphore semaphore, uint64_t value, uint64_t timeout_ns)
{
    VkSemaphoreWaitInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                 &semaphore, &value };
    return DEVICE_FUNCTION(vkWaitSemaphoresKHR)(vk.device, &info, timeout_ns);
}

static void signal_value(VkSemaphore semaphore, uint64_t value)
{
    VkSemaphoreSignalInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, semaphore,
                                   value };
    OK(DEVICE_FUNCTION(vkSignalSemaphoreKHR)(vk.device, &info));
}

TEST(both_forms_of_submit_wait_for_a_timeline_and_signal_it)
{
    struct buffer data = make_buffer(128);
    VkDescriptorSet set = make_pair_set(data, data);
    VkCommandBuffer commands[2];
    for (uint32_t i = 0; i < 2; i++) {
        commands[i] = begin();
        bind_pair(commands[i], make_specialized_pipeline(ADD, 2 + i), set);
        dispatch(commands[i], 1);
        OK(vkEndCommandBuffer(commands[i]));
    }
    VkSemaphoreTypeCreateInfo type = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                       VK_SEMAPHORE_TYPE_TIMELINE, 10 };
    VkSemaphoreCreateInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type };
    VkSemaphore timeline;
    OK(vkCreateSemaphore(vk.device, &info, NULL, &timeline));

    VkTimelineSemaphoreSubmitInfo values = { VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             NULL,
                                             1,
                                             &(uint64_t){ 11 },
                                             1,
                                             &(uint64_t){ 12 } };
    VkSubmitInfo first = { VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           &values,
                           1,
                           &timeline,
                           &(VkPipelineStageFlags){ ALL },
                           1,
                           &commands[0],
                           1,
                           &timeline };
    VkSemaphoreSubmitInfo points[] = {
        { VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline, 13, ALL },
        { VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline, 14, ALL },
    };
    VkCommandBufferSubmitInfo work = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                       commands[1] };
    VkSubmitInfo2 second = { VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             .waitSemaphoreInfoCount = 1,
                             &points[0],
                             1,
                             &work,
                             1,
                             &points[1] };
    OK(vkQueueSubmit(vk.queue, 1, &first, VK_NULL_HANDLE));
    OK(DEVICE_FUNCTION(vkQueueSubmit2KHR)(vk.queue, 1, &second, VK_NULL_HANDLE));

    assert_int_equal(await_value(timeline, 12, 1000000), VK_TIMEOUT);
    data.words[0] = 7;
    signal_value(timeline, 11);
    OK(await_value(timeline, 12, UINT64_MAX));
    assert_int_equal(await_value(timeline, 14, 1000000), VK_TIMEOUT);
    assert_int_equal(data.words[0], 14);
    signal_value(timeline, 13);
    OK(vkQueueWaitIdle(vk.queue));
    uint64_t value;
    OK(DEVICE_FUNCTION(vkGetSemaphoreCounterValueKHR)(vk.device, timeline, &value));
    assert_true(value == 14 && data.words[0] == 42);
    vkDestroySemaphore(vk.device, timeline, NULL);
}

/* Writes queries 0 and 1 around a dispatch, and leaves query 2 unavailable. */
static VkCommandBuffer begin_timed_dispatch(VkQueryPool pool)
{
    struct buffer data = make_buffer(64 * 128);
    VkCommandBuffer commands = begin();
    vkCmdResetQueryPool(commands, pool, 0, 3);
    bind_pair(commands, make_pipeline(ADD, vk.pair_layout), make_pair_set(data, data));
    vkCmdWriteTimestamp(commands, ALL, pool, 0);
    dispatch(commands, 64);
    vkCmdWriteTimestamp(commands, ALL, pool, 1);
    return commands;
}

TEST(timestamps_agree_with_the_counters)
{
    VkQueryPool pool = make_query_pool(3);
    VkCommandBuffer commands = begin_timed_dispatch(pool);
    OK(vkEndCommandBuffer(commands));
    submit(commands, VK_NULL_HANDLE);
    uint64_t ticks[2];
    OK(vkGetQueryPoolResults(vk.device, pool, 0, 2, sizeof ticks, ticks, sizeof *ticks,
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    OK(vkQueueWaitIdle(vk.queue));

    struct heddle_run_statistics run = statistics();
    uint64_t dispatch_ticks = 0;
    for (uint32_t i = 0; i < run.counter_count; i++) {
        const char *name = run.counters[i].name;
        if (strstr(name, "issued_") == name || strstr(name, "stall_") == name)
            dispatch_ticks += run.counters[i].value;
    }
    assert_true(dispatch_ticks >= 64 * 3);
    assert_in_range(ticks[1] - ticks[0], dispatch_ticks, dispatch_ticks + 500);
    assert_true(run.ticks >= ticks[1] && run.simulation_ns > 0);

    DEVICE_FUNCTION(vkResetQueryPoolEXT)(vk.device, pool, 1, 1);
    uint32_t words[4] = { 7, 7, 7, 7 };
    assert_int_equal(vkGetQueryPoolResults(vk.device, pool, 0, 2, sizeof words, words, 8,
                                           VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
                     VK_NOT_READY);
    assert_memory_equal(words, ((uint32_t[]){ ticks[0], 1, 7, 0 }), sizeof words);
}

TEST(the_device_copies_results_as_the_host_reads_them)
{
    enum { STRIDE = 24, BYTES = 3 * STRIDE };
    const VkQueryResultFlags wide = VK_QUERY_RESULT_64_BIT;
    const VkQueryResultFlags availability = VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
    const VkQueryResultFlags flags[] = { 0, wide, availability, wide | availability };
    VkQueryPool pool = make_query_pool(3);
    struct buffer copied = make_buffer(LENGTH(flags) * BYTES);
    uint8_t expected[LENGTH(flags) * BYTES];
    memset(expected, 0x55, sizeof expected);
    memset(copied.bytes, 0x55, sizeof expected);

    VkCommandBuffer commands = begin_timed_dispatch(pool);
    /* The layer objects to copying an unavailable query without its availability. */
    const uint32_t counts[] = { 1, 1, 2, 2 };
    for (size_t i = 0; i < LENGTH(flags); i++)
        vkCmdCopyQueryPoolResults(commands, pool, 1, counts[i], copied.handle, i * BYTES, STRIDE,
                                  flags[i]);
    end_and_run(commands);
    for (size_t i = 0; i < LENGTH(flags); i++)
        assert_int_equal(vkGetQueryPoolResults(vk.device, pool, 1, 2, BYTES, expected + i * BYTES,
                                               STRIDE, flags[i]),
                         VK_NOT_READY);
    assert_memory_equal(copied.bytes, expected, sizeof expected);
}

static int open_limited_device(void **state)
{
    struct heddle_options options = { .cycle_limit = 20000 };
    OK(INSTANCE_FUNCTION(vkSetOptionsHEDDLE)(vk.physical, &options));
    return open_device(state);
}

/* The layer takes a lost device's work to be pending for ever, and objects to the clean-up. */
static int close_lost_device(void **state)
{
    int earlier = take_message_count();
    close_device(state);
    return earlier;
}

TEST(a_runaway_shader_loses_the_device_at_the_limit)
{
    struct buffer data = make_counting_buffer(2, 1);
    VkCommandBuffer commands = begin();
    bind_pair(commands, make_pipeline(SPIN, vk.pair_layout), make_pair_set(data, data));
    dispatch(commands, 1);
    OK(vkEndCommandBuffer(commands));
    VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands };
    VkFence fence = make_fence();
    OK(vkQueueSubmit(vk.queue, 1, &info, fence));

    assert_int_equal(vkWaitForFences(vk.device, 1, &fence, true, UINT64_MAX), VK_ERROR_DEVICE_LOST);
    assert_int_equal(vkQueueWaitIdle(vk.queue), VK_ERROR_DEVICE_LOST);
    expect_driver_error("the limit of 20000");
    assert_true(statistics().ticks > 20000 && data.words[1] > 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_submit_waits_for_the_host_and_then_sees_its_writes),
        DEVICE_TEST(semaphores_chain_submits),
        DEVICE_TEST(both_forms_of_submit_wait_for_a_timeline_and_signal_it),
        DEVICE_TEST(timestamps_agree_with_the_counters),
        DEVICE_TEST(the_device_copies_results_as_the_host_reads_them),
        cmocka_unit_test_setup_teardown(a_runaway_shader_loses_the_device_at_the_limit_case,
                                        open_limited_device, close_lost_device),
        DEVICE_TEST(semaphores_chain_submits), /* again, on the device after a lost one */
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
