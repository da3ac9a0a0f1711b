/* What the driver says of formats and images before any is made. */
#include "tests/runtime/image_harness.h"

#define WITHOUT_FORMAT                                                                             \
    (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |                                         \
     VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)

/* Those that only VkFormatProperties3 has room for. */
static VkFormatFeatureFlags2 wide_features(VkFormat format)
{
    VkFormatProperties3 wide = { VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 };
    VkFormatProperties2 narrow = { VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &wide };
    vkGetPhysicalDeviceFormatProperties2(vk.physical, format, &narrow);
    return wide.optimalTilingFeatures ^ narrow.formatProperties.optimalTilingFeatures;
}

TEST(wide_features_tell_formatless_access_and_comparison)
{
    assert_int_equal(wide_features(VK_FORMAT_R8G8B8A8_UNORM), WITHOUT_FORMAT);
    assert_int_equal(wide_features(VK_FORMAT_R8G8B8A8_SRGB), 0);
    assert_int_equal(wide_features(VK_FORMAT_D24_UNORM_S8_UINT),
                     VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT);
}

static VkResult ask_of_stencil(VkImageUsageFlags usage)
{
    VkImageStencilUsageCreateInfo stencil = { VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO,
                                              NULL, usage };
    VkPhysicalDeviceImageFormatInfo2 info = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
                                              &stencil, VK_FORMAT_D24_UNORM_S8_UINT,
                                              VK_IMAGE_TYPE_2D,
                                              .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT };
    VkImageFormatProperties2 properties = { VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2 };
    return vkGetPhysicalDeviceImageFormatProperties2(vk.physical, &info, &properties);
}

TEST(the_usage_of_stencil_counts_too)
{
    OK(ask_of_stencil(VK_IMAGE_USAGE_SAMPLED_BIT));
    assert_int_equal(ask_of_stencil(VK_IMAGE_USAGE_STORAGE_BIT), VK_ERROR_FORMAT_NOT_SUPPORTED);
}

/* With an image and without one, the answer must be the same. */
static VkDeviceSize bytes_needed(const VkImageCreateInfo *info)
{
    VkDeviceImageMemoryRequirements question = { VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS,
                                                 NULL, info };
    VkMemoryRequirements2 foretold = { VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2 };
    vkGetDeviceImageMemoryRequirements(vk.device, &question, &foretold);
    VkImage image;
    VkMemoryRequirements needs;
    OK(vkCreateImage(vk.device, info, NULL, &image));
    vkGetImageMemoryRequirements(vk.device, own(VK_OBJECT_TYPE_IMAGE, image), &needs);
    assert_int_equal(foretold.memoryRequirements.size, needs.size);
    assert_int_equal(foretold.memoryRequirements.alignment, needs.alignment);
    return needs.size;
}

TEST(a_format_list_spares_the_second_decoded_copy)
{
    enum { TEXELS = 64 * 64 };
    VkImageCreateInfo info = image_info(VK_IMAGE_TYPE_2D, VK_FORMAT_BC5_UNORM_BLOCK,
                                        (VkExtent3D){ 64, 64, 1 }, VK_IMAGE_USAGE_SAMPLED_BIT);
    assert_int_equal(bytes_needed(&info), 5 * TEXELS);
    info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    assert_int_equal(bytes_needed(&info), 9 * TEXELS);
    VkImageFormatListCreateInfo list = { VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, NULL, 1,
                                         &info.format };
    info.pNext = &list;
    assert_int_equal(bytes_needed(&info), 5 * TEXELS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(wide_features_tell_formatless_access_and_comparison),
        DEVICE_TEST(the_usage_of_stencil_counts_too),
        DEVICE_TEST(a_format_list_spares_the_second_decoded_copy),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
