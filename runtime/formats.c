/* Format queries: what the format table says, less what needs a unit that the config lacks. */
#include "heddle/graphics.h"
#include "runtime/compressed.h"

#define ATTACHMENT_FEATURES                                                                        \
    (VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)

#define SUPPORTED_IMAGE_FLAGS                                                                      \
    (VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |                    \
     VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |                         \
     VK_IMAGE_CREATE_EXTENDED_USAGE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT |             \
     VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT)

#define WITHOUT_FORMAT                                                                             \
    (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |                                         \
     VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)
#define FIRST_VERSION_FEATURES INT32_MAX /* those that VkFormatProperties has room for */

/* Vulkan allows blits only on a queue that has graphics. */
static const struct feature_rule {
    enum format_use use;
    enum core_part needs;
    VkFormatFeatureFlags2 image, buffer;
} feature_rules[] = {
    { FORMAT_USE_SAMPLED, ANY_CORE,
      VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT },
    { FORMAT_USE_STORAGE, ANY_CORE, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT | WITHOUT_FORMAT,
      VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT | WITHOUT_FORMAT },
    { FORMAT_USE_ATOMIC, ANY_CORE, VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT,
      VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT },
    { FORMAT_USE_SAMPLED, TEXTURE_UNIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT },
    { FORMAT_USE_FILTER, TEXTURE_UNIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT },
    { FORMAT_USE_DEPTH, TEXTURE_UNIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT },
    { FORMAT_USE_TEXEL_BUFFER, TEXTURE_UNIT, 0, VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT },
    { FORMAT_USE_SAMPLED, RASTERIZER, VK_FORMAT_FEATURE_BLIT_SRC_BIT },
    { FORMAT_USE_VERTEX, RASTERIZER, 0, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT },
    { FORMAT_USE_ATTACHMENT, RASTERIZER,
      VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT },
    { FORMAT_USE_BLEND, RASTERIZER, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT },
    { FORMAT_USE_DEPTH, RASTERIZER,
      VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT },
};

/* A usage needs one of these features. */
static const struct usage_rule {
    VkImageUsageFlags usage;
    VkFormatFeatureFlags features;
} usage_rules[] = {
    { VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT },
    { VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT },
    { VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT },
    { VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT },
    { VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT,
      ATTACHMENT_FEATURES },
};

static uint32_t uses_of(const struct physical_device *physical, VkFormat format)
{
    if (heddle_wide_channels(format))
        return FORMAT_USE_VERTEX;
    if (!compression_of(format))
        return format_info[format_from_vulkan(format)].uses;
    return has_part(physical, TEXTURE_UNIT) ? FORMAT_USE_SAMPLED | FORMAT_USE_FILTER : 0;
}

static VkFormatProperties3 properties_of(const struct physical_device *physical, VkFormat format)
{
    VkFormatProperties3 properties = { VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 };
    uint32_t uses = uses_of(physical, format);
    for (size_t i = 0; i < sizeof feature_rules / sizeof *feature_rules; i++) {
        const struct feature_rule *rule = &feature_rules[i];
        if (uses & rule->use && has_part(physical, rule->needs)) {
            properties.optimalTilingFeatures |= rule->image;
            properties.bufferFeatures |= rule->buffer;
        }
    }
    /* A subresource layout cannot say that depth and stencil share a texel, and blocks that the
     * host wrote would not be decoded. */
    if (!(uses & FORMAT_USE_STENCIL) && !compression_of(format))
        properties.linearTilingFeatures = properties.optimalTilingFeatures;
    return properties;
}

static VkFormatFeatureFlags2 image_features(const struct physical_device *physical, VkFormat format,
                                            VkImageTiling tiling)
{
    VkFormatProperties3 properties = properties_of(physical, format);
    return tiling == VK_IMAGE_TILING_LINEAR ? properties.linearTilingFeatures
                                            : properties.optimalTilingFeatures;
}

/* The features of all the formats that a view of such an image may have. Those of a view of blocks
 * are left out, since nothing may write through it. */
static VkFormatFeatureFlags2 view_features(const struct physical_device *physical, VkFormat format,
                                           VkImageTiling tiling)
{
    VkFormatFeatureFlags2 features = image_features(physical, format, tiling);
    const struct format_info *own = &format_info[format_from_vulkan(format)];
    for (const struct format_info *other = format_info; other < format_info + FORMAT_COUNT;
         other++) {
        if (!own->depth_aspect && !other->depth_aspect && other->bytes == own->bytes)
            features |= image_features(physical, other->vulkan, tiling);
    }
    return features;
}

static bool allows_usage(VkFormatFeatureFlags2 features, VkImageUsageFlags usage)
{
    for (size_t i = 0; i < sizeof usage_rules / sizeof *usage_rules; i++) {
        if (usage & usage_rules[i].usage && !(features & usage_rules[i].features))
            return false;
    }
    return true;
}

void heddle_GetPhysicalDeviceFormatProperties(VkPhysicalDevice handle, VkFormat format,
                                              VkFormatProperties *properties)
{
    VkFormatProperties3 all = properties_of(physical_device_from(handle), format);
    *properties = (VkFormatProperties){ all.linearTilingFeatures & FIRST_VERSION_FEATURES,
                                        all.optimalTilingFeatures & FIRST_VERSION_FEATURES,
                                        all.bufferFeatures & FIRST_VERSION_FEATURES };
}

void heddle_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice handle, VkFormat format,
                                               VkFormatProperties2 *properties)
{
    heddle_GetPhysicalDeviceFormatProperties(handle, format, &properties->formatProperties);
    VkFormatProperties3 *wide =
        find_in_chain(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
    if (wide) {
        void *next = wide->pNext;
        *wide = properties_of(physical_device_from(handle), format);
        wide->pNext = next;
    }
}

VkResult heddle_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice handle, VkFormat format,
                                                       VkImageType type, VkImageTiling tiling,
                                                       VkImageUsageFlags usage,
                                                       VkImageCreateFlags flags,
                                                       VkImageFormatProperties *properties)
{
    const struct physical_device *physical = physical_device_from(handle);
    VkFormatFeatureFlags2 features = image_features(physical, format, tiling);
    if (features && flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)
        features = view_features(physical, format, tiling);
    *properties = (VkImageFormatProperties){ 0 };
    if (!features || !allows_usage(features, usage) || flags & ~SUPPORTED_IMAGE_FLAGS)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;

    bool is_3d = type == VK_IMAGE_TYPE_3D;
    bool multisamples = type == VK_IMAGE_TYPE_2D && tiling == VK_IMAGE_TILING_OPTIMAL &&
                        !(flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
                        image_features(physical, format, tiling) & ATTACHMENT_FEATURES;
    uint32_t side = is_3d ? MAX_IMAGE_LAYERS : MAX_IMAGE_SIDE;
    *properties = (VkImageFormatProperties){
        .maxExtent = { side, type == VK_IMAGE_TYPE_1D ? 1 : side, is_3d ? side : 1 },
        .maxMipLevels = __builtin_ctz(side) + 1,
        .maxArrayLayers = is_3d ? 1 : MAX_IMAGE_LAYERS,
        .sampleCounts = multisamples ? ALL_SAMPLE_COUNTS : VK_SAMPLE_COUNT_1_BIT,
        .maxResourceSize = 1U << 31, /* the least that Vulkan allows */
    };
    return VK_SUCCESS;
}

VkResult
heddle_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice handle,
                                               const VkPhysicalDeviceImageFormatInfo2 *info,
                                               VkImageFormatProperties2 *properties)
{
    const VkPhysicalDeviceExternalImageFormatInfo *external =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
    if (external && external->handleType) {
        properties->imageFormatProperties = (VkImageFormatProperties){ 0 };
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    }
    VkImageUsageFlags usage = usage_of_any_aspect(info->usage, info->pNext);
    return heddle_GetPhysicalDeviceImageFormatProperties(handle, info->format, info->type,
                                                         info->tiling, usage, info->flags,
                                                         &properties->imageFormatProperties);
}

void heddle_GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice handle, VkFormat format,
                                                         VkImageType type,
                                                         VkSampleCountFlagBits samples,
                                                         VkImageUsageFlags usage,
                                                         VkImageTiling tiling, uint32_t *count,
                                                         VkSparseImageFormatProperties *properties)
{
    *count = 0;
}

void heddle_GetPhysicalDeviceSparseImageFormatProperties2(
    VkPhysicalDevice handle, const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
    VkSparseImageFormatProperties2 *properties)
{
    *count = 0;
}
