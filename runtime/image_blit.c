/* Blits. The nearest filter reads a storage image; only the linear one needs the texture unit. */
#include <stdlib.h>

#include "runtime/companion.h"
#include "runtime/image_transfer.h"

/* A level, and two corners in it, in either order along each axis. */
struct blit_side {
    struct texels texels;
    bool is_3d;
    int32_t corners[2][3];
};

static struct blit_side side_of(VkImage handle, VkImageSubresourceLayers subresource,
                                const VkOffset3D offsets[2])
{
    const struct image *image = image_from(handle);
    bool is_3d = image->type == VK_IMAGE_TYPE_3D;
    int32_t layers = is_3d ? 1 : (int32_t)subresource.layerCount;
    return (struct blit_side){
        image_texels(image, subresource.mipLevel, subresource.baseArrayLayer, UINT32_MAX),
        is_3d,
        { { offsets[0].x, offsets[0].y, offsets[0].z * layers },
          { offsets[1].x, offsets[1].y, offsets[1].z * layers } },
    };
}

static uint32_t low(const struct blit_side *side, int axis)
{
    return MIN(side->corners[0][axis], side->corners[1][axis]);
}

static int32_t signed_length(const struct blit_side *side, int axis)
{
    return side->corners[1][axis] - side->corners[0][axis];
}

static uint32_t length(const struct blit_side *side, int axis)
{
    return abs(signed_length(side, axis));
}

/* The storage image starts at the first layer that the blit touches. */
static struct device_record storage_side(const struct blit_side *side)
{
    struct texels texels = side->texels;
    texels.address = texel_address(&texels, 0, 0, low(side, 2));
    texels.layers = length(side, 2);
    return storage_descriptor(&texels);
}

/* Where the centres of the target's texels fall in the source. For the nearest filter they count
 * from the region's corner, so that rounding cannot carry one outside it. */
static void map_axis(struct library_blit *blit, const struct blit_side *source,
                     const struct blit_side *target, int axis, uint32_t read)
{
    double step = (double)signed_length(source, axis) / signed_length(target, axis);
    double start = step / 2 + (step < 0 ? length(source, axis) : 0);
    double scale = 1;
    if (read == LIBRARY_BLIT_LINEAR && axis == 2) {
        start -= 0.5; /* a layer is rounded */
    } else if (read != LIBRARY_BLIT_NEAREST) {
        uint32_t sizes[] = { source->texels.width, source->texels.height, source->texels.layers };
        start += low(source, axis);
        scale /= sizes[axis];
    }
    blit->source_start[axis] = (float)(start * scale);
    blit->source_step[axis] = (float)(step * scale);
}

static void record_blit(struct command_buffer *commands, const struct blit_side *source,
                        const struct blit_side *target, VkFilter filter, VkImageAspectFlags aspects)
{
    bool scales = false;
    for (int axis = 0; axis < 3; axis++) {
        if (!length(source, axis) || !length(target, axis))
            return;
        scales |= length(source, axis) != length(target, axis);
    }
    struct library_blit blit = { box_of(length(target, 0), length(target, 1)), low(source, 0),
                                 low(source, 1), low(target, 0), low(target, 1) };
    enum format from = source->texels.format, to = target->texels.format;
    aspect_masks(to, ~aspects, blit.kept_mask);

    uint32_t read = LIBRARY_BLIT_NEAREST;
    struct device_record descriptors[5] = { storage_side(source), storage_side(target) };
    if (filter == VK_FILTER_LINEAR && scales) {
        read = source->is_3d ? LIBRARY_BLIT_LINEAR_3D : LIBRARY_BLIT_LINEAR;
        descriptors[2] = descriptors[3] =
            sampled_descriptor(&source->texels, 1, (VkComponentMapping){ 0 });
        descriptors[4] = describe_sampler(&(VkSamplerCreateInfo){
            .magFilter = filter,
            .minFilter = filter,
            .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
            .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
            .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        });
        from = FORMAT_NONE;
    } else if (from == to) {
        from = to = raw_format(to);
    }
    for (int axis = 0; axis < 3; axis++)
        map_axis(&blit, source, target, axis, read);

    struct library_key key = { LIBRARY_BLIT,
                               { read, blit.kept_mask[0] || blit.kept_mask[1] },
                               { from, to } };
    uint32_t groups = record_library_state(commands, &key, descriptors, 5, &blit, sizeof blit);
    record_box_dispatch(commands, groups, blit.box, length(target, 2));
}

void heddle_CmdBlitImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                         VkImage target, VkImageLayout target_layout, uint32_t count,
                         const VkImageBlit *regions, VkFilter filter)
{
    record_transfer_to(command_buffer_from(handle), target);
    for (const VkImageBlit *region = regions; region < regions + count; region++) {
        struct blit_side from = side_of(source, region->srcSubresource, region->srcOffsets);
        struct blit_side to = side_of(target, region->dstSubresource, region->dstOffsets);
        record_blit(command_buffer_from(handle), &from, &to, filter,
                    region->dstSubresource.aspectMask);
    }
}
