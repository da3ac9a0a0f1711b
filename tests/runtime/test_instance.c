/* Options, the environment, and what the physical device says of itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/runtime/harness.h"

#define INSTANCE_TEST(test)                                                                        \
    cmocka_unit_test_setup_teardown(test##_case, open_instance, close_instance)

static VkResult set_options(struct heddle_options options)
{
    return INSTANCE_FUNCTION(vkSetOptionsHEDDLE)(vk.physical, &options);
}

static struct heddle_device_info device_info(void)
{
    struct heddle_device_info info;
    INSTANCE_FUNCTION(vkGetDeviceInfoHEDDLE)(vk.physical, &info);
    return info;
}

TEST(limits_follow_the_config_and_no_model_is_built)
{
    char cache[] = "/tmp/heddle-cache-XXXXXX";
    assert_non_null(mkdtemp(cache));
    setenv("HEDDLE_CACHE", cache, true);
    const char *overrides[] = { "lanes=2", "warps=8", "shared_bytes=4096" };
    OK(set_options((struct heddle_options){ "rtl", "default", overrides, LENGTH(overrides) }));

    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(vk.physical, &properties);
    assert_string_equal(properties.deviceName, "Heddle (rtl, 2 lanes)");
    assert_int_equal(VK_API_VERSION_MINOR(properties.apiVersion), 3);
    assert_int_equal(properties.limits.maxComputeWorkGroupInvocations, 256);
    assert_int_equal(properties.limits.maxComputeSharedMemorySize, 4096);
    assert_true(device_info().counts_cycles);
    assert_int_equal(rmdir(cache), 0);
    unsetenv("HEDDLE_CACHE");
}

static void keep_report(void *user, const struct heddle_report *report)
{
    snprintf(user, 256, "%s", report->kind == HEDDLE_REPORT_ERROR ? report->text : "");
}

TEST(bad_options_are_named_and_change_nothing)
{
    assert_int_equal(set_options((struct heddle_options){ "fpga" }),
                     VK_ERROR_INITIALIZATION_FAILED);
    expect_driver_error("unknown device 'fpga'");

    char text[256] = "";
    struct heddle_options options = { "rtl", .overrides = (const char *[]){ "lanes=3" }, 1,
                                      .report = keep_report, text };
    assert_int_equal(set_options(options), VK_ERROR_INITIALIZATION_FAILED);
    assert_non_null(strstr(text, "lanes"));
    assert_string_equal(device_info().device, "emu");
    assert_int_equal(device_info().config.lanes, 16);
}

TEST(a_bad_environment_fails_the_device_until_options_replace_it)
{
    setenv("HEDDLE_CONFIG", "no-such-config", true);
    open_instance(NULL);
    assert_int_equal(try_create_device(NULL, 0, NULL), VK_ERROR_INITIALIZATION_FAILED);
    expect_driver_error("no-such-config");

    OK(set_options((struct heddle_options){ .config = "default" }));
    OK(try_create_device(NULL, 0, NULL));
    vkDestroyDevice(vk.device, NULL);
    unsetenv("HEDDLE_CONFIG");
}

TEST(a_missing_feature_is_named)
{
    VkPhysicalDeviceProtectedMemoryFeatures memory = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES, NULL, true
    };
    VkPhysicalDeviceFeatures2 features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &memory };
    vkGetPhysicalDeviceFeatures2(vk.physical, &features);
    assert_true(features.features.robustBufferAccess);
    assert_false(features.features.sparseBinding || memory.protectedMemory);

    memory.protectedMemory = true;
    assert_int_equal(try_create_device(&features, 0, NULL), VK_ERROR_FEATURE_NOT_PRESENT);
    expect_driver_error("protectedMemory");
}

/* The layer checks that each extension's dependencies are there. */
TEST(every_extension_can_be_enabled_and_brings_its_functions)
{
    VkExtensionProperties extensions[64];
    const char *names[LENGTH(extensions)];
    uint32_t count = LENGTH(extensions), public_count = 0;
    OK(vkEnumerateDeviceExtensionProperties(vk.physical, NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(extensions[i].extensionName, VK_HEDDLE_SIMULATION_EXTENSION_NAME) != 0)
            names[public_count++] = extensions[i].extensionName;
    }
    assert_int_equal(public_count, count - 1);

    OK(try_create_device(NULL, public_count, names));
    assert_non_null(DEVICE_FUNCTION(vkTrimCommandPoolKHR));
    vkDestroyDevice(vk.device, NULL);
    OK(try_create_device(NULL, 0, NULL));
    assert_null(DEVICE_FUNCTION(vkTrimCommandPoolKHR));
    vkDestroyDevice(vk.device, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSTANCE_TEST(limits_follow_the_config_and_no_model_is_built),
        INSTANCE_TEST(bad_options_are_named_and_change_nothing),
        cmocka_unit_test_teardown(a_bad_environment_fails_the_device_until_options_replace_it_case,
                                  close_instance),
        INSTANCE_TEST(a_missing_feature_is_named),
        INSTANCE_TEST(every_extension_can_be_enabled_and_brings_its_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
