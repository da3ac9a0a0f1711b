#include "tests/runtime/image_harness.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LEVELS 13

VkImageCreateInfo image_info(VkImageType type, VkFormat format, VkExtent3D extent,
                             VkImageUsageFlags usage)
{
    return (VkImageCreateInfo){
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = type,
        .format = format,
        .extent = extent,
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
}

static VkImageSubresourceRange whole_range(VkFormat format)
{
    return (VkImageSubresourceRange){ aspects_of(format), 0, VK_REMAINING_MIP_LEVELS, 0,
                                      VK_REMAINING_ARRAY_LAYERS };
}

struct image make_image(VkCommandBuffer commands, VkImageCreateInfo info)
{
    struct image image = { .info = info };
    OK(vkCreateImage(vk.device, &info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(vk.device, image.handle, &needs);
    needs.alignment = MAX(needs.alignment, 64); /* lavapipe 22.3 asks for less than it needs */
    VkDeviceMemory memory =
        make_memory(needs, info.tiling == VK_IMAGE_TILING_LINEAR ? &image.mapped : NULL);
    OK(vkBindImageMemory(vk.device, image.handle, memory, needs.alignment));
    own(VK_OBJECT_TYPE_IMAGE, image.handle);

    VkImageMemoryBarrier change = { VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = info.initialLayout,
                                    .newLayout = GENERAL,
                                    .image = image.handle,
                                    .subresourceRange = whole_range(info.format) };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &change);
    return image;
}

VkImageAspectFlags aspects_of(VkFormat format)
{
    const struct format_info *info = &format_info[format_from_vulkan(format)];
    return (info->depth_aspect ? DEPTH : COLOR) | (info->stencil_aspect ? STENCIL : 0);
}

VkExtent3D level_extent(const VkImageCreateInfo *info, uint32_t level)
{
    return (VkExtent3D){ MAX(info->extent.width >> level, 1), MAX(info->extent.height >> level, 1),
                         MAX(info->extent.depth >> level, 1) };
}

uint32_t max_levels(VkExtent3D extent)
{
    return 32 - __builtin_clz(extent.width | extent.height | extent.depth);
}

static uint32_t block_side(VkFormat format)
{
    return format >= FIRST_COMPRESSED_FORMAT && format <= LAST_COMPRESSED_FORMAT ? 4 : 1;
}

enum format packed_format(VkFormat format, VkImageAspectFlags aspect)
{
    bool has_short_blocks = format < VK_FORMAT_BC2_UNORM_BLOCK ||
                            format == VK_FORMAT_BC4_UNORM_BLOCK ||
                            format == VK_FORMAT_BC4_SNORM_BLOCK;
    if (block_side(format) > 1)
        return has_short_blocks ? FORMAT_R32G32_UINT : FORMAT_R32G32B32A32_UINT;
    if (aspect == STENCIL)
        return FORMAT_R8_UINT;
    if (format == VK_FORMAT_D24_UNORM_S8_UINT)
        return FORMAT_X8_D24_UNORM_PACK32;
    return format == VK_FORMAT_D32_SFLOAT_S8_UINT ? FORMAT_D32_SFLOAT : format_from_vulkan(format);
}

size_t packed_offset(const VkImageCreateInfo *info, VkImageAspectFlags aspect, uint32_t level)
{
    size_t offset = 0, texel_bytes = format_info[packed_format(info->format, aspect)].bytes;
    for (uint32_t i = 0; i < level; i++) {
        VkExtent3D size = level_extent(info, i);
        uint32_t side = block_side(info->format);
        size_t texels = (size_t)howmany(size.width, side) * howmany(size.height, side) * size.depth;
        offset += roundup(texel_bytes * texels * info->arrayLayers, 16);
    }
    return offset;
}

static void describe_levels(const VkImageCreateInfo *info, VkImageAspectFlags aspect,
                            VkBufferImageCopy regions[MAX_LEVELS])
{
    for (uint32_t level = 0; level < info->mipLevels; level++)
        regions[level] = (VkBufferImageCopy){
            packed_offset(info, aspect, level),
            .imageSubresource = { aspect, level, 0, info->arrayLayers },
            .imageExtent = level_extent(info, level),
        };
}

void upload(VkCommandBuffer commands, const struct image *image, VkImageAspectFlags aspect,
            struct buffer source)
{
    VkBufferImageCopy regions[MAX_LEVELS];
    describe_levels(&image->info, aspect, regions);
    vkCmdCopyBufferToImage(commands, source.handle, image->handle, GENERAL, image->info.mipLevels,
                           regions);
    barrier(commands);
}

struct buffer download(VkCommandBuffer commands, const struct image *image,
                       VkImageAspectFlags aspect)
{
    VkBufferImageCopy regions[MAX_LEVELS];
    describe_levels(&image->info, aspect, regions);
    struct buffer target = make_buffer(packed_offset(&image->info, aspect, image->info.mipLevels));
    vkCmdCopyImageToBuffer(commands, image->handle, GENERAL, target.handle, image->info.mipLevels,
                           regions);
    barrier(commands);
    return target;
}

VkImageViewCreateInfo view_info(const struct image *image, VkImageViewType type)
{
    return (VkImageViewCreateInfo){ VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                    .image = image->handle, .viewType = type,
                                    .format = image->info.format,
                                    .subresourceRange = whole_range(image->info.format) };
}

VkImageView make_view(VkImageViewCreateInfo info)
{
    VkImageView view;
    OK(vkCreateImageView(vk.device, &info, NULL, &view));
    return own(VK_OBJECT_TYPE_IMAGE_VIEW, view);
}

VkBufferView make_buffer_view(struct buffer buffer, VkFormat format, VkDeviceSize offset,
                              VkDeviceSize range)
{
    VkBufferViewCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, NULL, 0, buffer.handle, format, offset, range
    };
    VkBufferView view;
    OK(vkCreateBufferView(vk.device, &info, NULL, &view));
    return own(VK_OBJECT_TYPE_BUFFER_VIEW, view);
}

VkSampler make_sampler(VkSamplerCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
    VkSampler sampler;
    OK(vkCreateSampler(vk.device, &info, NULL, &sampler));
    return own(VK_OBJECT_TYPE_SAMPLER, sampler);
}

static VkWriteDescriptorSet write_of(VkDescriptorSet set, uint32_t binding, uint32_t element,
                                     VkDescriptorType type)
{
    return (VkWriteDescriptorSet){
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, binding, element, 1, type
    };
}

void write_image(VkDescriptorSet set, uint32_t binding, uint32_t element, VkDescriptorType type,
                 VkImageView view, VkSampler sampler)
{
    VkWriteDescriptorSet write = write_of(set, binding, element, type);
    write.pImageInfo = &(VkDescriptorImageInfo){ sampler, view, GENERAL };
    vkUpdateDescriptorSets(vk.device, 1, &write, 0, NULL);
}

void write_buffer_view(VkDescriptorSet set, uint32_t binding, uint32_t element,
                       VkDescriptorType type, VkBufferView view)
{
    VkWriteDescriptorSet write = write_of(set, binding, element, type);
    write.pTexelBufferView = &view;
    vkUpdateDescriptorSets(vk.device, 1, &write, 0, NULL);
}

/* Its own state, since drivers may call the C library's generators too. */
static unsigned short random_state[3];

void seed_random(uint32_t seed)
{
    /* Neighbouring seeds would start alike. */
    uint64_t mixed = seed * 0x9e3779b97f4a7c15 >> 16;
    memcpy(random_state, &mixed, sizeof random_state);
}

uint32_t random_word(void)
{
    return jrand48(random_state);
}

uint32_t random_between(uint32_t low, uint32_t high)
{
    return low + (random_word() * (high - low + 1ULL) >> 32);
}
