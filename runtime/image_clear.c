/* Clears of whole levels. The shader knows no formats: it repeats 16 bytes a word at a time. */
#include <string.h>

#include "backend-rtl/codegen/texel.h"
#include "runtime/companion.h"
#include "runtime/image_transfer.h"

static struct library_clear_image make_pattern(struct command_buffer *commands, enum format format,
                                               const uint32_t values[4])
{
    struct library_clear_image clear = { 0 };
    if (!texel_pack(format, values, clear.pattern))
        record_error(commands, VK_ERROR_OUT_OF_HOST_MEMORY);
    for (size_t filled = format_info[format].bytes; filled < sizeof clear.pattern; filled *= 2)
        memcpy((char *)clear.pattern + filled, clear.pattern, filled);
    return clear;
}

static void record_clear(struct command_buffer *commands, const struct image *image,
                         const VkImageSubresourceRange *range, struct library_clear_image clear)
{
    aspect_masks(image->texels.format, ~range->aspectMask, clear.kept_mask);
    struct library_key key = { LIBRARY_CLEAR_IMAGE, { clear.kept_mask[0] || clear.kept_mask[1] } };
    uint32_t layers = image->type == VK_IMAGE_TYPE_3D ? UINT32_MAX : range->layerCount;
    for (uint32_t i = 0; i < range_levels(image, range); i++) {
        struct texels level = sample_planes(
            image_texels(image, range->baseMipLevel + i, range->baseArrayLayer, layers));
        /* A row's last word may reach into its padding. */
        clear.box =
            box_of(howmany(level.width * texel_bytes(&level), sizeof(uint32_t)), level.height);
        struct device_record target;
        clear.target = rows_of(&level, &target);
        uint32_t groups = record_library_state(commands, &key, &target, 1, &clear, sizeof clear);
        record_box_dispatch(commands, groups, clear.box, level.layers);
    }
}

static void record_clears(VkCommandBuffer handle, VkImage target, const uint32_t values[4],
                          uint32_t count, const VkImageSubresourceRange *ranges)
{
    struct command_buffer *commands = command_buffer_from(handle);
    const struct image *image = image_from(target);
    struct library_clear_image clear = make_pattern(commands, image->texels.format, values);
    record_transfer_to(commands, target);
    for (uint32_t i = 0; i < count; i++)
        record_clear(commands, image, &ranges[i], clear);
}

void heddle_CmdClearColorImage(VkCommandBuffer handle, VkImage target, VkImageLayout layout,
                               const VkClearColorValue *value, uint32_t count,
                               const VkImageSubresourceRange *ranges)
{
    record_clears(handle, target, value->uint32, count, ranges);
}

void heddle_CmdClearDepthStencilImage(VkCommandBuffer handle, VkImage target, VkImageLayout layout,
                                      const VkClearDepthStencilValue *value, uint32_t count,
                                      const VkImageSubresourceRange *ranges)
{
    VkClearColorValue channels = { .float32 = { value->depth } };
    channels.uint32[1] = value->stencil & UINT8_MAX;
    record_clears(handle, target, channels.uint32, count, ranges);
}
