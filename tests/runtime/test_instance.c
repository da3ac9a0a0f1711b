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
    VkExtensionProperties extensions[128];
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

TEST(a_config_without_textures_reports_nothing_that_needs_them)
{
    OK(set_options((struct heddle_options){ .overrides = (const char *[]){ "texture=0" }, 1 }));
    assert_false(has_extension(VK_KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE_EXTENSION_NAME));
    assert_false(has_extension(VK_KHR_MULTIVIEW_EXTENSION_NAME));

    VkPhysicalDeviceVulkan11Properties summary = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES
    };
    VkPhysicalDeviceProperties2 properties = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                               &summary };
    vkGetPhysicalDeviceProperties2(vk.physical, &properties);
    assert_int_equal(summary.maxMultiviewViewCount, 0);
    assert_int_equal(properties.properties.limits.maxPerStageDescriptorSamplers, 0);
}

TEST(a_summary_repeats_the_smaller_structs)
{
    VkPhysicalDeviceVulkan13Properties newest = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES
    };
    VkPhysicalDeviceVulkan12Properties middle = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &newest,
        .conformanceVersion.major = 9
    };
    VkPhysicalDeviceVulkan11Properties oldest = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &middle
    };
    VkPhysicalDeviceProperties2 properties = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                               &oldest };
    vkGetPhysicalDeviceProperties2(vk.physical, &properties);
    assert_true(oldest.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT);
    assert_string_equal(middle.driverName, "Heddle");
    assert_int_equal(middle.conformanceVersion.major, 0);
    assert_int_equal(newest.maxSubgroupSize, oldest.subgroupSize);
    assert_true(newest.maxInlineUniformTotalSize >= 256 && newest.maxBufferSize >= 1 << 30);
}

TEST(private_data_belongs_to_one_slot_and_one_object)
{
    VkPrivateDataSlotCreateInfo info = { VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO };
    uint64_t objects[] = { (uint64_t)make_fence(), (uint64_t)make_fence() }, data;
    for (int round = 0; round < 2; round++) {
        VkPrivateDataSlot slot;
        OK(DEVICE_FUNCTION(vkCreatePrivateDataSlotEXT)(vk.device, &info, NULL, &slot));
        PFN_vkGetPrivateData get = DEVICE_FUNCTION(vkGetPrivateDataEXT);
        for (size_t i = 0; i < LENGTH(objects); i++) {
            get(vk.device, VK_OBJECT_TYPE_FENCE, objects[i], slot, &data);
            assert_int_equal(data, 0);
            for (uint64_t value = 1; value < 3; value++) {
                OK(DEVICE_FUNCTION(vkSetPrivateDataEXT)(vk.device, VK_OBJECT_TYPE_FENCE, objects[i],
                                                        slot, value));
                get(vk.device, VK_OBJECT_TYPE_FENCE, objects[i], slot, &data);
                assert_int_equal(data, value);
            }
        }
        DEVICE_FUNCTION(vkDestroyPrivateDataSlotEXT)(vk.device, slot, NULL);
    }
}

static int open_both(void **state)
{
    return open_instance(state) || open_device(state);
}

static int close_both(void **state)
{
    return close_device(state) | close_instance(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSTANCE_TEST(limits_follow_the_config_and_no_model_is_built),
        INSTANCE_TEST(bad_options_are_named_and_change_nothing),
        cmocka_unit_test_teardown(a_bad_environment_fails_the_device_until_options_replace_it_case,
                                  close_instance),
        INSTANCE_TEST(a_config_without_textures_reports_nothing_that_needs_them),
        INSTANCE_TEST(a_summary_repeats_the_smaller_structs),
        cmocka_unit_test_setup_teardown(private_data_belongs_to_one_slot_and_one_object_case,
                                        open_both, close_both),
        INSTANCE_TEST(a_missing_feature_is_named),
        INSTANCE_TEST(every_extension_can_be_enabled_and_brings_its_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
