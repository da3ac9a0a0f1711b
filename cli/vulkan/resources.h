/* resources.h: a job's buffers on a device. Each that a launch uses is one mapped allocation, so an
 * EXPECT or a COPY works on the mapped bytes as they stand. One that is used as an image has a
 * VkImage too, always in the general layout, and whichever is behind is copied when it is needed.
 */
#ifndef CLI_RESOURCES_H
#define CLI_RESOURCES_H

#include "cli/vulkan/queue.h"
#include "cli/vulkan/uses.h"

struct resource {
    VkBufferUsageFlags buffer_usage;
    VkImageUsageFlags image_usage;
    VkBuffer buffer;
    VkImage image;
    VkDeviceMemory buffer_memory, image_memory;
    const struct buffer *owner; /* of the image that these bytes are an aspect of; or NULL */
    bool image_started, image_behind, bytes_behind;
};

struct resources {
    const struct job *job;
    const struct gpu *gpu;
    struct queue *queue;
    struct resource *of; /* these two are indexed like the job's buffers */
    char **contents;
    LIST(VkImageView) image_views;
    LIST(VkBufferView) buffer_views;
    LIST(VkSampler) samplers;
};

/* Fails if the device lacks a format, or room. */
struct resources *resources_create(const struct job *job, struct queue *queue);
/* Brings all contents up to date, and leaves them in the host's own memory, only to be read. */
void resources_destroy(struct resources *resources);

/* Copies what must be copied before the use, and notes what it will leave behind. */
void resources_prepare(struct resources *resources, use_list uses);
/* For the host to read, or to write too. */
char *resources_contents(struct resources *resources, const struct buffer *buffer, bool writes);

/* These last as long as the resources. A sampled view has every level from its base on. */
VkImageView resources_image_view(struct resources *resources, const struct buffer *buffer,
                                 uint32_t level, VkImageUsageFlags usage);
VkBufferView resources_buffer_view(struct resources *resources, const struct buffer *buffer);
VkSampler resources_sampler(struct resources *resources, const VkSamplerCreateInfo *info,
                            struct place place);

#endif
