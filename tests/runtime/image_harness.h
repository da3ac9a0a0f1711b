/* Images for the driver's tests. They stay in VK_IMAGE_LAYOUT_GENERAL. */
#ifndef HEDDLE_TESTS_RUNTIME_IMAGE_HARNESS_H
#define HEDDLE_TESTS_RUNTIME_IMAGE_HARNESS_H

#include <sys/param.h>

#include "backend-rtl/device/formats.h"
#include "tests/runtime/harness.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL VK_IMAGE_ASPECT_STENCIL_BIT
#define FIRST_COMPRESSED_FORMAT VK_FORMAT_BC1_RGB_UNORM_BLOCK
#define LAST_COMPRESSED_FORMAT VK_FORMAT_BC7_SRGB_BLOCK

struct image {
    VkImage handle;
    VkImageCreateInfo info;
    uint8_t *mapped; /* NULL unless its tiling is linear */
};

/* Of one level and one layer, and fit for transfers too. */
VkImageCreateInfo image_info(VkImageType type, VkFormat format, VkExtent3D extent,
                             VkImageUsageFlags usage);
/* Records the change to its layout. */
struct image make_image(VkCommandBuffer commands, VkImageCreateInfo info);
VkImageAspectFlags aspects_of(VkFormat format);
VkExtent3D level_extent(const VkImageCreateInfo *info, uint32_t level);
uint32_t max_levels(VkExtent3D extent);

/* The format that an aspect has in a buffer, where a compressed block counts as one texel. */
enum format packed_format(VkFormat format, VkImageAspectFlags aspect);
/* Where a level starts when all levels lie in a buffer, each on a multiple of 16 bytes and with no
 * other gaps. The level after the last gives the size. */
size_t packed_offset(const VkImageCreateInfo *info, VkImageAspectFlags aspect, uint32_t level);
/* These copy all of an aspect, packed in that way, and end with a barrier. */
void upload(VkCommandBuffer commands, const struct image *image, VkImageAspectFlags aspect,
            struct buffer source);
struct buffer download(VkCommandBuffer commands, const struct image *image,
                       VkImageAspectFlags aspect);

/* Of the whole image. */
VkImageViewCreateInfo view_info(const struct image *image, VkImageViewType type);
VkImageView make_view(VkImageViewCreateInfo info);
VkBufferView make_buffer_view(struct buffer buffer, VkFormat format, VkDeviceSize offset,
                              VkDeviceSize range);
VkSampler make_sampler(VkSamplerCreateInfo info);

void write_image(VkDescriptorSet set, uint32_t binding, uint32_t element, VkDescriptorType type,
                 VkImageView view, VkSampler sampler);
void write_buffer_view(VkDescriptorSet set, uint32_t binding, uint32_t element,
                       VkDescriptorType type, VkBufferView view);

/* For shaders that a test puts together as it runs. The caller frees the words. */
uint32_t *compile_glsl(const char *source, VkShaderStageFlagBits stage, size_t *bytes);
VkShaderModule make_stage_module(const char *source, VkShaderStageFlagBits stage);
VkShaderModule make_glsl_module(const char *source);
VkPipeline make_glsl_pipeline(const char *source, VkPipelineLayout layout);

/* A repeatable sequence. */
void seed_random(uint32_t seed);
uint32_t random_word(void);
/* From `low` to `high`, both included. */
uint32_t random_between(uint32_t low, uint32_t high);

#endif
