#include <math.h>

#include "runtime/image.h"

#define LOD_ONE (1 << DEVICE_SAMPLER_LOD_BITS)
#define LOD_LIMIT 15 /* past the last level of any image */

static uint32_t fixed_lod(float lod, float lowest, float highest)
{
    return lroundf(fminf(fmaxf(lod, lowest), highest) * LOD_ONE);
}

struct device_record describe_sampler(const VkSamplerCreateInfo *info)
{
    /* The address modes, border colours and comparisons keep Vulkan's order. */
    return sampler_descriptor(
        true, fixed_lod(info->mipLodBias, -MAX_LOD_BIAS, MAX_LOD_BIAS),
        fixed_lod(info->minLod, 0, LOD_LIMIT), fixed_lod(info->maxLod, 0, LOD_LIMIT),
        info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR, info->magFilter == VK_FILTER_LINEAR,
        info->minFilter == VK_FILTER_LINEAR, info->addressModeU, info->addressModeV,
        info->addressModeW, info->borderColor / 2, info->compareOp, info->unnormalizedCoordinates);
}

VkResult heddle_CreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkSampler *out)
{
    struct sampler *sampler =
        object_create(&gpu_from(device)->base, allocator, VK_OBJECT_TYPE_SAMPLER, sizeof *sampler);
    if (!sampler)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    sampler->descriptor = describe_sampler(info);
    *out = sampler_handle(sampler);
    return VK_SUCCESS;
}

void heddle_DestroySampler(VkDevice device, VkSampler sampler,
                           const VkAllocationCallbacks *allocator)
{
    object_destroy(sampler_from(sampler));
}

VkResult heddle_CreateSamplerYcbcrConversion(VkDevice device,
                                             const VkSamplerYcbcrConversionCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkSamplerYcbcrConversion *out)
{
    return report_error(gpu_from(device)->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                        "Heddle lacks the feature samplerYcbcrConversion");
}

/* The handle can only be null. */
void heddle_DestroySamplerYcbcrConversion(VkDevice device, VkSamplerYcbcrConversion conversion,
                                          const VkAllocationCallbacks *allocator)
{
}
