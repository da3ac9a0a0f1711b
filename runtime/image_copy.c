/* Copies between buffers and images. Both sides are rows of texels, so one shader does them all. */
#include "runtime/companion.h"
#include "runtime/compressed.h"
#include "runtime/image_transfer.h"
#include "runtime/memory.h"

/* Copies move a compressed image's blocks as if each were a texel. */
static uint32_t block_side(VkImage image)
{
    return image_from(image)->decoding_count ? BLOCK_SIDE : 1;
}

static VkExtent3D in_blocks(VkImage image, VkExtent3D extent)
{
    uint32_t side = block_side(image);
    return (VkExtent3D){ howmany(extent.width, side), howmany(extent.height, side), extent.depth };
}

/* The offset is in texels, and the extent in blocks. */
static struct texels image_region(VkImage handle, VkImageSubresourceLayers subresource,
                                  VkOffset3D offset, VkExtent3D extent)
{
    const struct image *image = image_from(handle);
    uint32_t side = block_side(handle);
    struct texels texels = (image->decoding_count ? image_blocks : image_texels)(
        image, subresource.mipLevel, subresource.baseArrayLayer + offset.z,
        image->type == VK_IMAGE_TYPE_3D ? extent.depth : subresource.layerCount);
    texels.address = texel_address(&texels, offset.x / side, offset.y / side, 0);
    texels.width = extent.width;
    texels.height = extent.height;
    /* A copy of one aspect must leave the other alone. */
    if (subresource.aspectMask != (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT))
        texels.format = aspect_format(texels.format, subresource.aspectMask);
    return sample_planes(texels);
}

/* In a buffer, stencil takes a byte, and the depth that went with it a word. */
static enum format buffer_format(enum format format)
{
    switch (format) {
    case FORMAT_S8_OF_D24S8:
    case FORMAT_S8_OF_D32S8: return FORMAT_R8_UINT;
    case FORMAT_X8_D24_UNORM_PACK32:
    case FORMAT_D32_OF_D32S8: return FORMAT_R32_UINT;
    default: return format;
    }
}

struct buffer_copy {
    struct texels buffer, image;
};

static struct buffer_copy sides_of(VkBuffer buffer, VkImage image, const VkBufferImageCopy *region)
{
    struct texels texels = image_region(image, region->imageSubresource, region->imageOffset,
                                        in_blocks(image, region->imageExtent));
    VkExtent3D spacing =
        in_blocks(image, (VkExtent3D){ region->bufferRowLength, region->bufferImageHeight });
    struct texels packed = texels;
    packed.format = buffer_format(texels.format);
    packed.address = buffer_from(buffer)->address + region->bufferOffset;
    packed.row_pitch = MAX(spacing.width, texels.width) * texel_bytes(&packed);
    packed.layer_stride = MAX(spacing.height, texels.height) * packed.row_pitch;
    return (struct buffer_copy){ packed, texels };
}

static bool is_aspect(enum format format)
{
    return buffer_format(format) != format;
}

/* Points the rows at the first channel, and returns its mask. */
static uint32_t select_channel(enum format format, struct library_rows *rows)
{
    struct format_channel channel = format_info[format].channels[0];
    rows->offset += channel.shift / 8;
    return UINT32_MAX >> (32 - channel.width);
}

static bool starts_on_words(struct library_rows rows)
{
    return (rows.offset | rows.row_pitch | rows.layer_stride) % sizeof(uint32_t) == 0;
}

void record_texel_copy(struct command_buffer *commands, struct texels source, struct texels target)
{
    struct device_record descriptors[2];
    struct library_copy_box copy = { .source = rows_of(&source, &descriptors[0]),
                                     .target = rows_of(&target, &descriptors[1]),
                                     .row_bytes = target.width * texel_bytes(&target) };
    uint32_t unit = LIBRARY_COPY_WORDS, columns = copy.row_bytes / sizeof(uint32_t);
    if (is_aspect(source.format) || is_aspect(target.format)) {
        unit = LIBRARY_COPY_ASPECT;
        columns = target.width;
        copy.source_mask = select_channel(source.format, &copy.source);
        copy.target_mask = select_channel(target.format, &copy.target);
    } else if (!starts_on_words(copy.source) || !starts_on_words(copy.target) ||
               copy.row_bytes % sizeof(uint32_t)) {
        unit = LIBRARY_COPY_BYTES;
        columns = howmany(copy.row_bytes + sizeof(uint32_t) - 1, sizeof(uint32_t));
    }
    copy.box = box_of(columns, target.height);
    struct library_key key = { LIBRARY_COPY_BOX, { unit } };
    uint32_t groups = record_library_state(commands, &key, descriptors, 2, &copy, sizeof copy);
    record_box_dispatch(commands, groups, copy.box, target.layers);
}

static void record_copy_to(struct command_buffer *commands, struct texels source,
                           struct texels target, VkImage handle,
                           VkImageSubresourceLayers subresource, VkOffset3D offset)
{
    const struct image *image = image_from(handle);
    record_texel_copy(commands, source, target);
    if (image->decoding_count)
        record_decoding(commands, image, target,
                        image_texels(image, subresource.mipLevel,
                                     subresource.baseArrayLayer + offset.z, target.layers),
                        offset.x / BLOCK_SIDE, offset.y / BLOCK_SIDE);
}

void heddle_CmdCopyImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                         VkImage target, VkImageLayout target_layout, uint32_t count,
                         const VkImageCopy *regions)
{
    record_transfer_to(command_buffer_from(handle), target);
    for (const VkImageCopy *region = regions; region < regions + count; region++) {
        VkExtent3D extent = in_blocks(source, region->extent);
        record_copy_to(command_buffer_from(handle),
                       image_region(source, region->srcSubresource, region->srcOffset, extent),
                       image_region(target, region->dstSubresource, region->dstOffset, extent),
                       target, region->dstSubresource, region->dstOffset);
    }
}

void heddle_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer buffer, VkImage image,
                                 VkImageLayout layout, uint32_t count,
                                 const VkBufferImageCopy *regions)
{
    record_transfer_to(command_buffer_from(handle), image);
    for (const VkBufferImageCopy *region = regions; region < regions + count; region++) {
        struct buffer_copy sides = sides_of(buffer, image, region);
        record_copy_to(command_buffer_from(handle), sides.buffer, sides.image, image,
                       region->imageSubresource, region->imageOffset);
    }
}

void heddle_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage image, VkImageLayout layout,
                                 VkBuffer buffer, uint32_t count, const VkBufferImageCopy *regions)
{
    for (const VkBufferImageCopy *region = regions; region < regions + count; region++) {
        struct buffer_copy sides = sides_of(buffer, image, region);
        record_texel_copy(command_buffer_from(handle), sides.image, sides.buffer);
    }
}
