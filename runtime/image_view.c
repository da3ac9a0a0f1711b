/* Views of images and buffers. Each makes its descriptors once, so that an update only copies. */
#include "runtime/compressed.h"
#include "runtime/memory.h"

#define LINE_BYTES DEVICE_BUFFER_ALIGNMENT
#define CUBE_FACES 6
#define SWIZZLE_BITS 3

struct device_record storage_descriptor(const struct texels *texels)
{
    struct texels planes = sample_planes(*texels);
    return storage_image_descriptor(texels->address, texels_span_bytes(&planes), texels->width,
                                    texels->height, texels->format, texels->layers - 1,
                                    texels->row_pitch / LINE_BYTES - 1,
                                    planes.layer_stride / texels->row_pitch);
}

static uint32_t pack_swizzle(VkComponentMapping mapping)
{
    static const enum device_swizzle sources[] = {
        [VK_COMPONENT_SWIZZLE_ZERO] = SWIZZLE_ZERO, [VK_COMPONENT_SWIZZLE_ONE] = SWIZZLE_ONE,
        [VK_COMPONENT_SWIZZLE_R] = SWIZZLE_RED,     [VK_COMPONENT_SWIZZLE_G] = SWIZZLE_GREEN,
        [VK_COMPONENT_SWIZZLE_B] = SWIZZLE_BLUE,    [VK_COMPONENT_SWIZZLE_A] = SWIZZLE_ALPHA,
    };
    VkComponentSwizzle channels[] = { mapping.r, mapping.g, mapping.b, mapping.a };
    uint32_t packed = 0;
    for (uint32_t i = 0; i < 4; i++) {
        bool is_identity = channels[i] == VK_COMPONENT_SWIZZLE_IDENTITY;
        packed |= (is_identity ? SWIZZLE_RED + i : sources[channels[i]]) << SWIZZLE_BITS * i;
    }
    return packed;
}

struct device_record sampled_descriptor(const struct texels *texels, uint32_t levels,
                                        VkComponentMapping swizzle)
{
    return image_descriptor(texels->address / LINE_BYTES, pack_swizzle(swizzle),
                            texels->layer_stride / LINE_BYTES, texels->width, texels->height,
                            texels->format, texels->layers, levels, texels->row_pitch / LINE_BYTES);
}

/* Not even a border colour may show the alpha of a decoded copy, if the format has none. */
static VkComponentMapping swizzle_of(const VkImageViewCreateInfo *info)
{
    const struct compression *compression = compression_of(info->format);
    VkComponentMapping mapping = info->components;
    if (!compression || !compression->is_opaque)
        return mapping;
    if (mapping.a == VK_COMPONENT_SWIZZLE_IDENTITY)
        mapping.a = VK_COMPONENT_SWIZZLE_A;
    VkComponentSwizzle *channels[] = { &mapping.r, &mapping.g, &mapping.b, &mapping.a };
    for (uint32_t i = 0; i < 4; i++) {
        if (*channels[i] == VK_COMPONENT_SWIZZLE_A)
            *channels[i] = VK_COMPONENT_SWIZZLE_ONE;
    }
    return mapping;
}

static struct texels first_level_of(const struct image *image, const VkImageViewCreateInfo *info)
{
    const VkImageSubresourceRange *range = &info->subresourceRange;
    const struct compression *compression = compression_of(info->format);
    bool sees_blocks = image->decoding_count && !compression;
    struct texels texels = (sees_blocks ? image_blocks : image_texels)(
        image, range->baseMipLevel, range->baseArrayLayer,
        info->viewType == VK_IMAGE_VIEW_TYPE_3D ? UINT32_MAX : range->layerCount);
    if (compression && compression == image->decodings[1])
        texels.address += plain_bytes(image);
    texels.format = texel_format_of(info->format);
    return texels;
}

VkResult heddle_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkImageView *out)
{
    struct image_view *view =
        object_create(&gpu_from(device)->base, allocator, VK_OBJECT_TYPE_IMAGE_VIEW, sizeof *view);
    if (!view)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const struct image *image = image_from(info->image);
    const VkImageSubresourceRange *range = &info->subresourceRange;
    VkImageViewType type = info->viewType;
    view->texels = first_level_of(image, info);
    view->companion = image->companion;
    view->aspects = range->aspectMask;

    struct texels seen = view->texels;
    seen.format = aspect_format(seen.format, view->aspects);
    view->storage = storage_descriptor(&seen);
    if (type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
        seen.layers /= CUBE_FACES;
    /* A multisampled image has one level, so the count of levels can tell the stacking. */
    uint32_t stacking = plane_stacking(&seen);
    seen = sample_planes(seen);
    seen.layers >>= stacking;
    seen.layer_stride <<= stacking;
    seen.height <<= stacking;
    view->sampled =
        sampled_descriptor(&seen, range_levels(image, range) + stacking, swizzle_of(info));
    *out = image_view_handle(view);
    return VK_SUCCESS;
}

void heddle_DestroyImageView(VkDevice device, VkImageView view,
                             const VkAllocationCallbacks *allocator)
{
    object_destroy(image_view_from(view));
}

VkResult heddle_CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkBufferView *out)
{
    struct gpu *gpu = gpu_from(device);
    enum format format = format_from_vulkan(info->format);
    if (format == FORMAT_NONE)
        return report_error(gpu->physical, VK_ERROR_FORMAT_NOT_SUPPORTED,
                            "Heddle has no texel buffers of VkFormat %d", info->format);
    const struct buffer *buffer = buffer_from(info->buffer);
    uint32_t address = buffer->address + info->offset, bytes = format_info[format].bytes;
    uint32_t count = buffer_range_bytes(buffer, info->offset, info->range) / bytes;
    if (count > MAX_BUFFER_TEXELS)
        return report_error(gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                            "the buffer view has %u texels, and the limit is %u", count,
                            MAX_BUFFER_TEXELS);

    struct buffer_view *view =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_BUFFER_VIEW, sizeof *view);
    if (!view)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    view->storage = storage_texel_buffer_descriptor(
        address, roundup(count * bytes, sizeof(uint32_t)), format, count);
    /* The texture unit sees one layer, so the count can take the place of the stride. */
    uint32_t width = DEVICE_TEXEL_BUFFER_WIDTH;
    struct texels rows = {
        format, address, width * bytes, count * LINE_BYTES, width, howmany(count, width), 1
    };
    view->sampled = sampled_descriptor(&rows, 1, (VkComponentMapping){ 0 });
    *out = buffer_view_handle(view);
    return VK_SUCCESS;
}

void heddle_DestroyBufferView(VkDevice device, VkBufferView view,
                              const VkAllocationCallbacks *allocator)
{
    object_destroy(buffer_view_from(view));
}
