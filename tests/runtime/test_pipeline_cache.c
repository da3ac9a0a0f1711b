#include "tests/runtime/harness.h"

struct saved {
    size_t bytes;
    uint8_t data[4096];
};

static VkPipelineCache make_cache(const struct saved *saved)
{
    VkPipelineCacheCreateInfo info = { VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = saved->bytes, saved->data };
    VkPipelineCache cache;
    OK(vkCreatePipelineCache(vk.device, &info, NULL, &cache));
    return cache;
}

static struct saved save_and_destroy(VkPipelineCache cache)
{
    struct saved saved = { sizeof saved.data };
    OK(vkGetPipelineCacheData(vk.device, cache, &saved.bytes, saved.data));
    vkDestroyPipelineCache(vk.device, cache, NULL);
    return saved;
}

/* Creates and runs the shader that scales by this much. Returns whether the cache had it. */
static bool scale_through(VkPipelineCache cache, uint32_t scale)
{
    VkPipelineCreationFeedback feedback, stage_feedback;
    VkPipelineCreationFeedbackCreateInfo asking = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, NULL, &feedback, 1,
        &stage_feedback
    };
    VkComputePipelineCreateInfo info = pipeline_info(make_module(module_info(ADD)), vk.pair_layout);
    VkSpecializationInfo value = { 1, &(VkSpecializationMapEntry){ 7, 0, sizeof scale },
                                   sizeof scale, &scale };
    info.pNext = &asking;
    info.stage.pSpecializationInfo = &value;
    VkPipeline pipeline;
    OK(vkCreateComputePipelines(vk.device, cache, 1, &info, NULL, &pipeline));

    struct buffer data = make_counting_buffer(32, 0);
    VkCommandBuffer commands = begin();
    bind_pair(commands, pipeline, make_pair_set(data, data));
    dispatch(commands, 1);
    end_and_run(commands);
    expect_sequence(data.words, 32, 0, scale);
    vkDestroyPipeline(vk.device, pipeline, NULL);
    return feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
}

static struct saved saved_with(uint32_t scale)
{
    VkPipelineCache cache = make_cache(&(struct saved){ 0 });
    assert_false(scale_through(cache, scale));
    return save_and_destroy(cache);
}

TEST(saved_and_merged_programs_are_found_by_their_constants)
{
    struct saved three = saved_with(3), five = saved_with(5);
    VkPipelineCache cache = make_cache(&three), other = make_cache(&five);
    OK(vkMergePipelineCaches(vk.device, cache, 1, &other));
    assert_true(scale_through(cache, 3) && scale_through(cache, 5));
    assert_false(scale_through(cache, 7));

    struct saved first = { three.bytes + 8 };
    assert_int_equal(vkGetPipelineCacheData(vk.device, cache, &first.bytes, first.data),
                     VK_INCOMPLETE);
    assert_int_equal(first.bytes, three.bytes);
    assert_memory_equal(first.data, three.data, three.bytes);
    save_and_destroy(cache);
    save_and_destroy(other);
}

TEST(a_change_to_any_byte_or_a_cut_leaves_the_cache_empty)
{
    const struct saved good = saved_with(3);
    for (size_t i = 0; i < good.bytes; i++) {
        struct saved damaged = good, cut = good;
        damaged.data[i] ^= 0x40;
        cut.bytes = i;
        size_t empty = sizeof(VkPipelineCacheHeaderVersionOne);
        assert_int_equal(save_and_destroy(make_cache(&damaged)).bytes, empty);
        assert_int_equal(save_and_destroy(make_cache(&cut)).bytes, empty);
    }
}

TEST(a_pipeline_that_may_not_compile_fails_and_can_end_its_batch)
{
    VkPipelineCache cache = make_cache(&(struct saved){ 0 });
    VkComputePipelineCreateInfo infos[2];
    infos[0] = infos[1] = pipeline_info(make_module(module_info(ADD)), vk.pair_layout);
    infos[0].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                     VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    VkPipeline pipelines[2];
    assert_int_equal(vkCreateComputePipelines(vk.device, cache, 2, infos, NULL, pipelines),
                     VK_PIPELINE_COMPILE_REQUIRED);
    assert_true(!pipelines[0] && !pipelines[1]);

    OK(vkCreateComputePipelines(vk.device, cache, 1, &infos[1], NULL, &pipelines[1]));
    OK(vkCreateComputePipelines(vk.device, cache, 1, &infos[0], NULL, &pipelines[0]));
    vkDestroyPipeline(vk.device, pipelines[0], NULL);
    vkDestroyPipeline(vk.device, pipelines[1], NULL);
    save_and_destroy(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(saved_and_merged_programs_are_found_by_their_constants),
        DEVICE_TEST(a_change_to_any_byte_or_a_cut_leaves_the_cache_empty),
        DEVICE_TEST(a_pipeline_that_may_not_compile_fails_and_can_end_its_batch),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
