/* Debugging as any Vulkan program gets it: through the environment and VK_EXT_debug_utils. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/image_harness.h"

#define SHADER(body)                                                                               \
    "#version 450\n#extension GL_EXT_debug_printf : require\nlayout(local_size_x = 2) in;\n"       \
    "layout(binding = 1) volatile buffer B { uint v[]; };\n"                                       \
    "void main() { uint i = gl_GlobalInvocationID.x; " body " }"

static const char *const variables[] = { "HEDDLE_LINT", "HEDDLE_MAX_CYCLES", "HEDDLE_TRACE",
                                         "HEDDLE_TRACE_ONLY", "HEDDLE_LOG" };
static char heard[4096];
static pthread_t test_thread;
static VkDebugUtilsMessengerEXT listener;

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     VkDebugUtilsMessageTypeFlagsEXT types,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    size_t used = strlen(heard);
    if (data->pMessageIdName && !strncmp(data->pMessageIdName, "heddle-p", strlen("heddle-p")))
        snprintf(heard + used, sizeof heard - used, "%s%s\n", data->pMessage,
                 pthread_equal(pthread_self(), test_thread) ? "" : " (on the driver's thread)");
    return false;
}

static void open_with_environment(void)
{
    open_instance(NULL);
    VkDebugUtilsMessengerCreateInfoEXT info = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        .pfnUserCallback = hear,
    };
    OK(INSTANCE_FUNCTION(vkCreateDebugUtilsMessengerEXT)(vk.instance, &info, NULL, &listener));
    open_device(NULL);
    test_thread = pthread_self();
}

/* The layer objects to the clean-up of a lost device, so only what came before it counts. */
static int close_all(void **state)
{
    int earlier = take_message_count();
    close_device(state);
    INSTANCE_FUNCTION(vkDestroyDebugUtilsMessengerEXT)(vk.instance, listener, NULL);
    close_instance(state);
    for (size_t i = 0; i < LENGTH(variables); i++)
        unsetenv(variables[i]);
    return earlier;
}

static void add_dispatch(VkCommandBuffer commands, const char *source)
{
    struct buffer data = make_counting_buffer(2, 7);
    bind_pair(commands, make_glsl_pipeline(source, vk.pair_layout), make_pair_set(data, data));
    dispatch(commands, 1);
}

/* Gives a path to a file with no name. */
static FILE *set_file_variable(const char *variable)
{
    FILE *file = tmpfile();
    char path[64];
    assert_non_null(file);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    setenv(variable, path, true);
    return file;
}

static void expect_one_line(FILE *file, const char *text)
{
    char line[1024];
    assert_non_null(fgets(line, sizeof line, file));
    assert_non_null(strstr(line, text));
    assert_null(fgets(line, sizeof line, file));
    fclose(file);
}

TEST(pipelines_print_in_order_each_time_that_they_run)
{
    open_with_environment();
    VkCommandBuffer commands = begin();
    add_dispatch(commands, SHADER("debugPrintfEXT(\"a %u\", v[i]++);"));
    add_dispatch(commands, SHADER("if (i == 1) debugPrintfEXT(\"b %.1f\", v[0] / 2.0);"));
    end_and_run(commands);
    assert_string_equal(heard, "a 7\na 8\nb 3.5\n");
    run(commands);
    assert_string_equal(heard, "a 7\na 8\nb 3.5\na 8\na 9\nb 3.5\n");
}

TEST(lint_warns_once_and_the_log_has_it_too)
{
    setenv("HEDDLE_LINT", "1", true);
    FILE *log = set_file_variable("HEDDLE_LOG");
    open_with_environment();
    rewind(log);
    while (fgetc(log) != EOF) /* the news of a model's build */
        continue;
    clearerr(log);
    VkCommandBuffer commands = begin();
    add_dispatch(commands, SHADER("v[i + 1] = 0;"));
    end_and_run(commands);
    run(commands);
    expect_driver_error("a write at byte offset 8 is outside binding 0.1 (B)");
    expect_one_line(log, "heddle-warning: a write at byte offset 8");
}

TEST(a_trace_is_written_by_the_time_that_a_wait_ends)
{
    FILE *trace = set_file_variable("HEDDLE_TRACE");
    setenv("HEDDLE_TRACE_ONLY", "pc=0 warp=0", true);
    open_with_environment();
    VkCommandBuffer commands = begin();
    add_dispatch(commands, SHADER("v[i] = 0;"));
    end_and_run(commands);
    expect_one_line(trace, "compute pc 0    mask 00000003");
}

TEST(the_limit_lists_the_warps)
{
    setenv("HEDDLE_MAX_CYCLES", "2000", true);
    open_with_environment();
    VkCommandBuffer commands = begin();
    add_dispatch(commands, SHADER("while (v[0] != 0) v[1]++;"));
    OK(vkEndCommandBuffer(commands));
    VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands };
    vkQueueSubmit(vk.queue, 1, &info, VK_NULL_HANDLE); /* which may already see the loss */
    assert_int_equal(vkQueueWaitIdle(vk.queue), VK_ERROR_DEVICE_LOST);
    expect_driver_error("\n  warp 0 (workgroup 0,0,0, subgroup 0) runs, mask 00000003");
}

#define OWN_DEVICE_TEST(test) cmocka_unit_test_teardown(test##_case, close_all)

int main(void)
{
    const struct CMUnitTest tests[] = {
        OWN_DEVICE_TEST(pipelines_print_in_order_each_time_that_they_run),
        OWN_DEVICE_TEST(lint_warns_once_and_the_log_has_it_too),
        OWN_DEVICE_TEST(a_trace_is_written_by_the_time_that_a_wait_ends),
        OWN_DEVICE_TEST(the_limit_lists_the_warps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
