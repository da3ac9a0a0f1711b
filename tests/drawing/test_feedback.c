/* Random draws, captured by transform feedback. The vertices say which they are, so this also tests
 * primitive assembly and the draw parameters, within and across batches. */
#include "tests/drawing/compare.h"
#include "tests/drawing/random_draws.h"

#define FIRST_STRIDE 20 /* as in the shader */
#define SECOND_STRIDE 8
#define ROUNDS 3

struct feedback {
    VkBuffer buffers[3], counters[3];
    VkDeviceSize offsets[3], sizes[3], counter_offsets[3];
};

static void add_words(struct outcome *outcome, const char *name, struct buffer buffer, size_t bytes)
{
    add_result(outcome, (struct result){ name, FORMAT_R32_UINT, FIRST_STRIDE / 4, bytes / 4,
                                         .bytes = buffer.bytes });
}

/* Binding 1 is bound but not written. */
static struct feedback make_feedback(struct outcome *outcome, uint32_t vertices)
{
    static const uint32_t strides[] = { FIRST_STRIDE, 4, SECOND_STRIDE };
    struct feedback feedback;
    struct buffer counters = make_buffer(3 * sizeof(uint32_t));
    for (int i = 0; i < 3; i++) {
        feedback.offsets[i] = 4 * random_between(0, 20);
        feedback.sizes[i] = strides[i] * (vertices + random_between(0, 9));
        size_t bytes = feedback.offsets[i] + feedback.sizes[i] + 64;
        struct buffer buffer = make_counting_buffer(bytes / 4, 0x7000000);
        feedback.buffers[i] = buffer.handle;
        feedback.counters[i] = counters.handle;
        feedback.counter_offsets[i] = i * sizeof(uint32_t);
        add_words(outcome, "a feedback buffer", buffer, bytes);
    }
    add_words(outcome, "the counters", counters, 3 * sizeof(uint32_t));
    return feedback;
}

static void begin_feedback(VkCommandBuffer commands, const struct feedback *feedback, bool resumes)
{
    DEVICE_FUNCTION(vkCmdBindTransformFeedbackBuffersEXT)
    (commands, 0, 3, feedback->buffers, feedback->offsets, feedback->sizes);
    DEVICE_FUNCTION(vkCmdBeginTransformFeedbackEXT)
    (commands, 0, resumes ? 3 : 0, resumes ? feedback->counters : NULL,
     resumes ? feedback->counter_offsets : NULL);
}

static void end_feedback(VkCommandBuffer commands, const struct feedback *feedback)
{
    DEVICE_FUNCTION(vkCmdEndTransformFeedbackEXT)
    (commands, 0, 3, feedback->counters, feedback->counter_offsets);
}

static void run_case(uint32_t seed, struct outcome *outcome)
{
    VkCommandBuffer commands = begin();
    struct target target = { { 16, 16 }, .formats = { VK_FORMAT_D16_UNORM } };
    make_target(commands, &target);
    struct pipeline_parts parts = plain_parts(&target, "feedback.vert", NULL);
    set_topology(&parts, seed % (VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN + 1));
    parts.raster.rasterizerDiscardEnable = one_in(2);
    VkPipeline pipeline = make_graphics_pipeline(parts);
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, ROUNDS);

    /* Each round goes on where the last one stopped. A small buffer overflows. */
    struct feedback feedback = make_feedback(outcome, one_in(3) ? 500 : 24000);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        bool is_secondary = one_in(3);
        begin_pass(commands, &target, whole_area(&target), &(VkClearValue){ 0 }, is_secondary);
        VkCommandBuffer draws = is_secondary ? begin_secondary(&target) : commands;
        bind_graphics(draws, pipeline);
        record_random_draw(draws, &parts, 20);
        vkCmdBeginQuery(draws, pool, round, 0);
        begin_feedback(draws, &feedback, round > 0);
        for (int i = 0; i < 3; i++)
            record_random_draw(draws, &parts, RANDOM_VERTICES);
        end_feedback(draws, &feedback);
        vkCmdEndQuery(draws, pool, round);
        if (is_secondary)
            execute_secondary(commands, draws);
        end_pass(commands);
    }

    /* In a submit of its own, since lavapipe 22.3 would repeat an earlier indirect draw. */
    end_and_run(commands);
    commands = begin();
    struct feedback again = make_feedback(outcome, 3000);
    begin_plain_pass(commands, &target);
    bind_graphics(commands, pipeline);
    begin_feedback(commands, &again, false);
    DEVICE_FUNCTION(vkCmdDrawIndirectByteCountEXT)
    (commands, 2, 1, feedback.counters[0], 0, 0, 7 * FIRST_STRIDE);
    end_feedback(commands, &again);
    end_pass(commands);
    end_and_run(commands);

    size_t bytes = 2 * sizeof(uint64_t) * ROUNDS;
    struct buffer counts = make_buffer(bytes);
    OK(vkGetQueryPoolResults(vk.device, pool, 0, ROUNDS, bytes, counts.bytes, bytes / ROUNDS,
                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    add_words(outcome, "the queries", counts, bytes);
}

int main(int argc, char **argv)
{
    return compare_with_lavapipe(run_case, 12, argc);
}
