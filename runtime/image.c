#include "runtime/image.h"

#include "runtime/compressed.h"
#include "runtime/memory.h"
#include "runtime/swapchain.h"

static uint32_t minify(uint32_t size, uint32_t level)
{
    return MAX(size >> level, 1);
}

/* The texture unit uses the same formula. It holds from any base level, so a view needs no more
 * than its own address and height. */
static uint32_t first_row_of(uint32_t height, uint32_t level)
{
    return 2 * (height - minify(height, level)) + level;
}

struct texels image_texels(const struct image *image, uint32_t level, uint32_t first_layer,
                           uint32_t layers)
{
    struct texels texels = image->texels;
    texels.address = texel_address(&texels, 0, first_row_of(texels.height, level), first_layer);
    texels.width = minify(texels.width, level);
    texels.height = minify(texels.height, level);
    uint32_t present = minify(texels.layers, image->type == VK_IMAGE_TYPE_3D ? level : 0);
    texels.layers = MIN(layers, present - first_layer);
    return texels;
}

static uint32_t block_rows_before(const struct image *image, uint32_t level)
{
    uint32_t rows = 0;
    for (uint32_t i = 0; i < level; i++)
        rows += howmany(minify(image->texels.height, i), BLOCK_SIDE);
    return rows;
}

struct texels image_blocks(const struct image *image, uint32_t level, uint32_t first_layer,
                           uint32_t layers)
{
    struct texels blocks = image_texels(image, level, first_layer, layers);
    blocks.format = image->decodings[0]->block;
    blocks.width = howmany(blocks.width, BLOCK_SIDE);
    blocks.height = howmany(blocks.height, BLOCK_SIDE);
    blocks.row_pitch = roundup(howmany(image->texels.width, BLOCK_SIDE) * texel_bytes(&blocks),
                               DEVICE_BUFFER_ALIGNMENT);
    blocks.layer_stride = block_rows_before(image, image->levels) * blocks.row_pitch;
    blocks.address = image->texels.address + image->decoding_count * plain_bytes(image);
    blocks.address = texel_address(&blocks, 0, block_rows_before(image, level), first_layer);
    return blocks;
}

static uint64_t image_bytes(const struct image *image)
{
    if (!image->decoding_count)
        return plain_bytes(image);
    return image->decoding_count * plain_bytes(image) +
           (uint64_t)image_blocks(image, 0, 0, 1).layer_stride * image->texels.layers;
}

/* All but the object's header, for an image with no memory yet. */
static struct image lay_out_image(const VkImageCreateInfo *info)
{
    struct texels texels = { .format = texel_format_of(info->format),
                             .width = info->extent.width,
                             .height = info->extent.height,
                             .layers = info->extent.depth * info->arrayLayers,
                             .log2_samples = __builtin_ctz(info->samples) };
    uint32_t last = info->mipLevels - 1;
    texels.row_pitch = roundup(texels.width * texel_bytes(&texels), DEVICE_BUFFER_ALIGNMENT);
    texels.layer_stride = (first_row_of(texels.height, last) + minify(texels.height, last)) *
                          texels.row_pitch * info->samples;
    struct image image = { .type = info->imageType, .levels = info->mipLevels, .texels = texels };
    choose_decodings(&image, info);
    return image;
}

static VkResult check_image(const struct physical_device *physical, const VkImageCreateInfo *info)
{
    uint32_t side = info->imageType == VK_IMAGE_TYPE_3D ? MAX_IMAGE_LAYERS : MAX_IMAGE_SIDE;
    const VkExtent3D *extent = &info->extent;
    if (texel_format_of(info->format) == FORMAT_NONE)
        return report_error(physical, VK_ERROR_FORMAT_NOT_SUPPORTED,
                            "Heddle has no images of VkFormat %d", info->format);
    if (compression_of(info->format) &&
        (info->tiling == VK_IMAGE_TILING_LINEAR || writes_blocks_through_views(info->usage)))
        return report_error(physical, VK_ERROR_FORMAT_NOT_SUPPORTED,
                            "a compressed image must have optimal tiling, and only copies can "
                            "write it");
    if (info->samples != VK_SAMPLE_COUNT_1_BIT &&
        (info->samples != SAMPLE_COUNT || info->imageType != VK_IMAGE_TYPE_2D ||
         info->mipLevels != 1))
        return report_error(physical, VK_ERROR_FEATURE_NOT_PRESENT,
                            "the image has %d samples; Heddle's have 1, or %d if they are 2D and "
                            "have one level",
                            info->samples, SAMPLE_COUNT);
    if (MAX(extent->width, MAX(extent->height, extent->depth)) > side)
        return report_error(physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "the image is %ux%ux%u, and the limit is %u a side", extent->width,
                            extent->height, extent->depth, side);
    if (!extent->width || !extent->height || !extent->depth || !info->arrayLayers)
        return report_error(physical, VK_ERROR_UNKNOWN, "the image has no texels");
    uint32_t most_levels = 32 - __builtin_clz(extent->width | extent->height | extent->depth);
    if (!info->mipLevels || info->mipLevels > most_levels)
        return report_error(physical, VK_ERROR_UNKNOWN,
                            "the image has %u levels, and one of its size has from 1 to %u",
                            info->mipLevels, most_levels);
    if (info->arrayLayers > MAX_IMAGE_LAYERS)
        return report_error(physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "the image has %u layers, and the limit is %d", info->arrayLayers,
                            MAX_IMAGE_LAYERS);
    return VK_SUCCESS;
}

VkResult heddle_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkImage *out)
{
    struct gpu *gpu = gpu_from(device);
    VkResult result = check_image(gpu->physical, info);
    if (result != VK_SUCCESS)
        return result;

    struct image layout = lay_out_image(info);
    uint64_t bytes = image_bytes(&layout);
    if (bytes > gpu->device->config.memory_bytes)
        return report_error(gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "the image needs %llu bytes, and the device has %u",
                            (unsigned long long)bytes, gpu->device->config.memory_bytes);

    uint32_t most_rows = MAX_IMAGE_SIDE >> plane_stacking(&layout.texels);
    if (usage_of_any_aspect(info->usage, info->pNext) &
            (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT) &&
        layout.texels.height > most_rows)
        return report_error(
            gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
            "the image has %u rows, and a multisampled texture of %u layers may have %u",
            layout.texels.height, layout.texels.layers, most_rows);

    struct image *image = object_create(&gpu->base, allocator, VK_OBJECT_TYPE_IMAGE, sizeof *image);
    if (!image)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    layout.base = image->base;
    *image = layout;
    *out = image_handle(image);
    return VK_SUCCESS;
}

void heddle_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    object_destroy(image_from(image));
}

void heddle_GetImageSubresourceLayout(VkDevice device, VkImage handle,
                                      const VkImageSubresource *subresource,
                                      VkSubresourceLayout *layout)
{
    const struct image *image = image_from(handle);
    struct texels texels = image_texels(image, subresource->mipLevel, subresource->arrayLayer,
                                        image->type == VK_IMAGE_TYPE_3D ? UINT32_MAX : 1);
    *layout = (VkSubresourceLayout){ .offset = texels.address - image->texels.address,
                                     .size = texels_span_bytes(&texels),
                                     .rowPitch = texels.row_pitch,
                                     .arrayPitch = texels.layer_stride,
                                     .depthPitch = texels.layer_stride };
}

void heddle_GetImageMemoryRequirements(VkDevice device, VkImage image,
                                       VkMemoryRequirements *requirements)
{
    *requirements = memory_requirements(gpu_from(device), image_bytes(image_from(image)));
}

void heddle_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                        VkMemoryRequirements2 *requirements)
{
    heddle_GetImageMemoryRequirements(device, info->image, &requirements->memoryRequirements);
    decline_dedicated_memory(requirements);
}

void heddle_GetDeviceImageMemoryRequirements(VkDevice device,
                                             const VkDeviceImageMemoryRequirements *info,
                                             VkMemoryRequirements2 *requirements)
{
    struct image layout = lay_out_image(info->pCreateInfo);
    requirements->memoryRequirements = memory_requirements(gpu_from(device), image_bytes(&layout));
    decline_dedicated_memory(requirements);
}

void heddle_GetDeviceImageSparseMemoryRequirements(VkDevice device,
                                                   const VkDeviceImageMemoryRequirements *info,
                                                   uint32_t *count,
                                                   VkSparseImageMemoryRequirements2 *requirements)
{
    *count = 0;
}

void heddle_GetImageSparseMemoryRequirements(VkDevice device, VkImage image, uint32_t *count,
                                             VkSparseImageMemoryRequirements *requirements)
{
    *count = 0;
}

void heddle_GetImageSparseMemoryRequirements2(VkDevice device,
                                              const VkImageSparseMemoryRequirementsInfo2 *info,
                                              uint32_t *count,
                                              VkSparseImageMemoryRequirements2 *requirements)
{
    *count = 0;
}

VkResult heddle_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                                VkDeviceSize offset)
{
    image_from(image)->texels.address = memory_from(memory)->range.address + offset;
    return VK_SUCCESS;
}

VkResult heddle_BindImageMemory2(VkDevice device, uint32_t count,
                                 const VkBindImageMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++) {
        const VkBindImageMemorySwapchainInfoKHR *shared =
            find_in_chain(infos[i].pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
        if (shared)
            swapchain_bind(shared->swapchain, shared->imageIndex, infos[i].image);
        else
            heddle_BindImageMemory(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    }
    return VK_SUCCESS;
}
