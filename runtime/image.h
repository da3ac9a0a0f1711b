/* Images, views and samplers. Every image is linear, whatever its tiling. A layer, or a slice of a
 * 3D image, holds all of its levels one below the other, and they share one row pitch. */
#ifndef HEDDLE_RUNTIME_IMAGE_H
#define HEDDLE_RUNTIME_IMAGE_H

#include "backend-rtl/device/formats.h"
#include "compiler/library/sample_layouts.h"
#include "runtime/device.h"

#define MAX_IMAGE_SIDE 4096
#define MAX_IMAGE_LAYERS 256 /* and each side of a 3D image */
#define MAX_BUFFER_TEXELS ((1U << 24) - 1)
#define MAX_LOD_BIAS 7
#define ALL_SAMPLE_COUNTS (VK_SAMPLE_COUNT_1_BIT | SAMPLE_COUNT)

/* Texels in device memory, from one level and layer on. The address, the pitch and the stride are
 * multiples of DEVICE_BUFFER_ALIGNMENT. Depth and stencil share a texel. */
struct texels {
    enum format format;
    uint32_t address;
    uint32_t row_pitch, layer_stride; /* in bytes */
    uint32_t width, height, layers;   /* the slices of a 3D image count as layers */
    uint32_t log2_samples;            /* a layer is a plane for each, one after another */
};

struct image {
    struct object base;
    VkImageType type;
    uint32_t levels;
    struct texels texels;        /* level 0; the address is 0 until memory is bound */
    struct companion *companion; /* NULL but for some swapchain images */
    /* A compressed image's memory holds a copy like `texels` for each of these, then its blocks.
     * There are two if views may read the blocks both with and without a sign. */
    const struct compression *decodings[2];
    uint32_t decoding_count;
};
DEFINE_HANDLE(image, VkImage, IMAGE)

struct image_view {
    struct object base;
    /* Its first level. The format is the view's, and has both aspects if the image has. */
    struct texels texels;
    struct companion *companion; /* the image's */
    VkImageAspectFlags aspects;
    struct device_record sampled, storage; /* its descriptors */
};
DEFINE_HANDLE(image_view, VkImageView, IMAGE_VIEW)

struct buffer_view {
    struct object base;
    struct device_record sampled, storage;
};
DEFINE_HANDLE(buffer_view, VkBufferView, BUFFER_VIEW)

struct sampler {
    struct object base;
    struct device_record descriptor;
};
DEFINE_HANDLE(sampler, VkSampler, SAMPLER)

struct device_record storage_descriptor(const struct texels *texels);
struct device_record sampled_descriptor(const struct texels *texels, uint32_t levels,
                                        VkComponentMapping swizzle);
struct device_record describe_sampler(const VkSamplerCreateInfo *info);

/* The format that reads the depth of a texel, or if that is not among the aspects its stencil. */
static inline enum format aspect_format(enum format format, VkImageAspectFlags aspects)
{
    if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
        return format_info[format].depth_aspect;
    return aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? format_info[format].stencil_aspect : format;
}

/* The chain may give stencil a usage of its own. */
static inline VkImageUsageFlags usage_of_any_aspect(VkImageUsageFlags usage, const void *chain)
{
    const VkImageStencilUsageCreateInfo *stencil =
        find_in_chain(chain, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    return usage | (stencil ? stencil->stencilUsage : 0);
}

/* Resolves VK_REMAINING_MIP_LEVELS. */
static inline uint32_t range_levels(const struct image *image, const VkImageSubresourceRange *range)
{
    return MIN(range->levelCount, image->levels - range->baseMipLevel);
}

/* One level, with its layers or slices from `first_layer` on: at most `layers` of them, so that
 * VK_REMAINING_ARRAY_LAYERS gives all. */
struct texels image_texels(const struct image *image, uint32_t level, uint32_t first_layer,
                           uint32_t layers);

/* Likewise of a compressed image's blocks, each as one texel. */
struct texels image_blocks(const struct image *image, uint32_t level, uint32_t first_layer,
                           uint32_t layers);

/* Of all levels and layers, without any blocks or second decoded copy. */
static inline uint64_t plain_bytes(const struct image *image)
{
    return (uint64_t)image->texels.layer_stride * image->texels.layers;
}

/* The same memory, with each sample's plane as a layer. */
static inline struct texels sample_planes(struct texels texels)
{
    texels.layers <<= texels.log2_samples;
    texels.layer_stride >>= texels.log2_samples;
    texels.log2_samples = 0;
    return texels;
}

/* The texture unit counts too few layers for the planes of a long multisampled array, so 2 ** this
 * of them make one taller layer. */
static inline uint32_t plane_stacking(const struct texels *texels)
{
    uint32_t stacking = 0;
    while (texels->layers << texels->log2_samples > (uint32_t)MAX_IMAGE_LAYERS << stacking)
        stacking++;
    return stacking;
}

static inline uint32_t texel_bytes(const struct texels *texels)
{
    return format_info[texels->format].bytes;
}

static inline uint32_t texel_address(const struct texels *texels, uint32_t x, uint32_t y,
                                     uint32_t layer)
{
    return texels->address + layer * texels->layer_stride + y * texels->row_pitch +
           x * texel_bytes(texels);
}

/* From the first texel to the end of the last row, padding included. */
static inline uint32_t texels_span_bytes(const struct texels *texels)
{
    return (texels->layers - 1) * texels->layer_stride + texels->height * texels->row_pitch;
}

#endif
