#include "runtime/compressed.h"

#include "runtime/image_transfer.h"

#define FIRST_FORMAT VK_FORMAT_BC1_RGB_UNORM_BLOCK
#define LAST_FORMAT VK_FORMAT_BC7_SRGB_BLOCK
#define SHORT_BLOCK FORMAT_R32G32_UINT
#define LONG_BLOCK FORMAT_R32G32B32A32_UINT

/* In Vulkan's order, which pairs each format with the other one that a mutable image may take. */
static const struct compression compressions[LAST_FORMAT - FIRST_FORMAT + 1] = {
    { LIBRARY_BC1_RGB, SHORT_BLOCK, FORMAT_R8G8B8A8_UNORM, .is_opaque = true },
    { LIBRARY_BC1_RGB, SHORT_BLOCK, FORMAT_R8G8B8A8_SRGB, .is_opaque = true },
    { LIBRARY_BC1_RGBA, SHORT_BLOCK, FORMAT_R8G8B8A8_UNORM },
    { LIBRARY_BC1_RGBA, SHORT_BLOCK, FORMAT_R8G8B8A8_SRGB },
    { LIBRARY_BC2, LONG_BLOCK, FORMAT_R8G8B8A8_UNORM },
    { LIBRARY_BC2, LONG_BLOCK, FORMAT_R8G8B8A8_SRGB },
    { LIBRARY_BC3, LONG_BLOCK, FORMAT_R8G8B8A8_UNORM },
    { LIBRARY_BC3, LONG_BLOCK, FORMAT_R8G8B8A8_SRGB },
    { LIBRARY_BC4_UNORM, SHORT_BLOCK, FORMAT_R16_UNORM },
    { LIBRARY_BC4_SNORM, SHORT_BLOCK, FORMAT_R16_SNORM },
    { LIBRARY_BC5_UNORM, LONG_BLOCK, FORMAT_R16G16_UNORM },
    { LIBRARY_BC5_SNORM, LONG_BLOCK, FORMAT_R16G16_SNORM },
    { LIBRARY_BC6H_UFLOAT, LONG_BLOCK, FORMAT_R16G16B16A16_SFLOAT, .is_opaque = true },
    { LIBRARY_BC6H_SFLOAT, LONG_BLOCK, FORMAT_R16G16B16A16_SFLOAT, .is_opaque = true },
    { LIBRARY_BC7, LONG_BLOCK, FORMAT_R8G8B8A8_UNORM },
    { LIBRARY_BC7, LONG_BLOCK, FORMAT_R8G8B8A8_SRGB },
};

const struct compression *compression_of(VkFormat format)
{
    bool is_listed = format >= FIRST_FORMAT && format <= LAST_FORMAT;
    return is_listed ? &compressions[format - FIRST_FORMAT] : NULL;
}

enum format texel_format_of(VkFormat format)
{
    const struct compression *compression = compression_of(format);
    return compression ? compression->decoded : format_from_vulkan(format);
}

static bool may_be_viewed_as(const VkImageCreateInfo *info, VkFormat format)
{
    const VkImageFormatListCreateInfo *list =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO);
    if (!list || !list->viewFormatCount)
        return info->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    for (uint32_t i = 0; i < list->viewFormatCount; i++) {
        if (list->pViewFormats[i] == format)
            return true;
    }
    return false;
}

void choose_decodings(struct image *image, const VkImageCreateInfo *info)
{
    const struct compression *own = compression_of(info->format);
    if (!own)
        return;
    image->decodings[image->decoding_count++] = own;
    VkFormat other = FIRST_FORMAT + ((info->format - FIRST_FORMAT) ^ 1);
    if (compression_of(other)->coding != own->coding && may_be_viewed_as(info, other))
        image->decodings[image->decoding_count++] = compression_of(other);
}

void record_decoding(struct command_buffer *commands, const struct image *image,
                     struct texels blocks, struct texels level, uint32_t column, uint32_t row)
{
    struct texels target = level;
    target.address = texel_address(&level, column * BLOCK_SIDE, row * BLOCK_SIDE, 0);
    target.width = blocks.width * BLOCK_SIDE;
    target.height = MIN(blocks.height * BLOCK_SIDE, level.height - row * BLOCK_SIDE);
    for (uint32_t i = 0; i < image->decoding_count; i++, target.address += plain_bytes(image)) {
        struct device_record descriptors[2];
        struct library_decode_blocks decode = { box_of(blocks.width, blocks.height),
                                                rows_of(&blocks, &descriptors[0]),
                                                rows_of(&target, &descriptors[1]), target.height };
        struct library_key key = { LIBRARY_DECODE_BLOCKS,
                                   { image->decodings[i]->coding,
                                     texel_bytes(&blocks) / sizeof(uint32_t),
                                     texel_bytes(&target) } };
        uint32_t groups =
            record_library_state(commands, &key, descriptors, 2, &decode, sizeof decode);
        record_slow_box_dispatch(commands, groups, decode.box, blocks.layers);
    }
}
