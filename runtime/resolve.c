#include "runtime/resolve.h"

#include "runtime/companion.h"
#include "runtime/image_transfer.h"

static_assert(LIBRARY_RESOLVE_AVERAGE == VK_RESOLVE_MODE_AVERAGE_BIT &&
                  LIBRARY_RESOLVE_MIN == VK_RESOLVE_MODE_MIN_BIT,
              "the shader takes Vulkan's modes");

uint32_t tile_resolve_of(enum format source, const struct resolve *resolve)
{
    const struct format_info *info = &format_info[source];
    struct resolve_modes modes = resolve->modes;
    if (resolve->target.format != source || (info->stencil_aspect && modes.stencil != modes.first))
        return TILE_RESOLVE_NONE;
    if (modes.first != VK_RESOLVE_MODE_AVERAGE_BIT)
        return modes.first == VK_RESOLVE_MODE_SAMPLE_ZERO_BIT ? TILE_RESOLVE_FIRST
                                                              : TILE_RESOLVE_NONE;
    struct format_channel red = info->channels[0];
    if (red.width == 16 && red.numeric == NUMERIC_SFLOAT)
        return TILE_RESOLVE_HALVES;
    if (red.width != 8 || red.numeric == NUMERIC_SNORM)
        return TILE_RESOLVE_NONE;
    return red.numeric == NUMERIC_SRGB ? TILE_RESOLVE_SRGB : TILE_RESOLVE_BYTES;
}

/* The same box of pixels in two images, which have as many layers. */
struct region {
    struct texels source, target;
    struct library_resolve place;
};

static struct texels box_in(struct texels texels, uint32_t x, uint32_t y, struct library_box box,
                            VkImageAspectFlags aspect)
{
    texels.address = texel_address(&texels, x, y, 0);
    texels.width = box.columns;
    texels.height = box.rows;
    texels.format = aspect_format(texels.format, aspect);
    return texels;
}

static void resolve_aspect(struct command_buffer *commands, const struct region *region,
                           VkImageAspectFlags aspect, VkResolveModeFlagBits mode)
{
    const struct library_resolve *place = &region->place;
    enum format from = region->source.format, to = region->target.format;
    if (mode == VK_RESOLVE_MODE_NONE || !aspect_format(to, aspect))
        return;
    if (mode == VK_RESOLVE_MODE_SAMPLE_ZERO_BIT) {
        record_texel_copy(
            commands, box_in(region->source, place->source_x, place->source_y, place->box, aspect),
            box_in(region->target, place->target_x, place->target_y, place->box, aspect));
        return;
    }
    struct format_channel channel = format_info[aspect_format(from, aspect)].channels[0];
    struct library_key key = { LIBRARY_RESOLVE, { mode, 0, 32 }, { from, to } };
    if (mode != VK_RESOLVE_MODE_AVERAGE_BIT)
        key = (struct library_key){ LIBRARY_RESOLVE,
                                    { mode, channel.shift, channel.width },
                                    { raw_format(from), raw_format(to) } };
    struct device_record descriptors[] = { storage_descriptor(&region->source),
                                           storage_descriptor(&region->target) };
    uint32_t groups = record_library_state(commands, &key, descriptors, 2, place, sizeof *place);
    record_box_dispatch(commands, groups, place->box, region->source.layers);
}

static void record_resolve(struct command_buffer *commands, const struct texels *source,
                           const struct resolve *resolve, struct tile_box area)
{
    if (area.left == area.right || area.top == area.bottom)
        return;
    struct library_box box = box_of(area.right - area.left, area.bottom - area.top);
    struct region region = { *source,
                             resolve->target,
                             { box, area.left, area.top, area.left, area.top } };
    region.target.layers = source->layers;
    forget_companion(commands, resolve->companion);
    bool is_color = !format_info[source->format].depth_aspect;
    resolve_aspect(commands, &region,
                   is_color ? VK_IMAGE_ASPECT_COLOR_BIT : VK_IMAGE_ASPECT_DEPTH_BIT,
                   resolve->modes.first);
    resolve_aspect(commands, &region, VK_IMAGE_ASPECT_STENCIL_BIT, resolve->modes.stencil);
}

void plan_resolves(struct rendering *rendering)
{
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        const struct resolve *resolve = &rendering->resolves[place];
        if (!resolve->target.format)
            continue;
        /* A companion's strips need the widest tile. */
        if (tile_resolve_of(rendering->attachments[place].format, resolve) != TILE_RESOLVE_NONE &&
            !(resolve->companion && rendering->layout.narrowing))
            rendering->resolved_in_tile |= 1U << place;
        else
            rendering->kept |= 1U << place;
    }
}

void record_memory_resolves(struct command_buffer *commands, const struct rendering *rendering)
{
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        const struct resolve *resolve = &rendering->resolves[place];
        if (!resolve->target.format || rendering->resolved_in_tile >> place & 1)
            continue;
        /* Without multiview, one turn takes all layers. */
        for (uint32_t views = MAX(rendering->views, 1); views; views &= views - 1) {
            struct texels source = rendering->attachments[place];
            struct resolve own = *resolve;
            source.address += __builtin_ctz(views) * source.layer_stride;
            own.target.address += __builtin_ctz(views) * own.target.layer_stride;
            record_resolve(commands, &source, &own, rendering->area);
        }
    }
}

static struct texels layers_of(VkImage image, VkImageSubresourceLayers subresource, int32_t slice)
{
    return image_texels(image_from(image), subresource.mipLevel, subresource.baseArrayLayer + slice,
                        subresource.layerCount);
}

void heddle_CmdResolveImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                            VkImage target, VkImageLayout target_layout, uint32_t count,
                            const VkImageResolve *regions)
{
    struct command_buffer *commands = command_buffer_from(handle);
    record_transfer_to(commands, target);
    for (const VkImageResolve *from = regions; from < regions + count; from++) {
        struct region region = {
            layers_of(source, from->srcSubresource, 0),
            layers_of(target, from->dstSubresource, from->dstOffset.z),
            { box_of(from->extent.width, from->extent.height), from->srcOffset.x, from->srcOffset.y,
              from->dstOffset.x, from->dstOffset.y },
        };
        resolve_aspect(commands, &region, VK_IMAGE_ASPECT_COLOR_BIT,
                       color_resolve_modes(region.source.format).first);
    }
}

void heddle_CmdResolveImage2(VkCommandBuffer handle, const VkResolveImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkImageResolve2 *from = &info->pRegions[i];
        VkImageResolve region = { from->srcSubresource, from->srcOffset, from->dstSubresource,
                                  from->dstOffset, from->extent };
        heddle_CmdResolveImage(handle, info->srcImage, info->srcImageLayout, info->dstImage,
                               info->dstImageLayout, 1, &region);
    }
}
