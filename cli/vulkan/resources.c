#include "cli/vulkan/resources.h"

#include <string.h>

#include "cli/job/image.h"
#include "cli/support/report.h"

#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

enum { PAGE_BYTES = 4096 };

/* Leaves out pages that are zero on both sides, which then take no memory. */
static char *copy_sparsely(char *to, struct bytes from)
{
    static const char zeros[PAGE_BYTES];
    for (size_t at = 0; at < from.size; at += PAGE_BYTES) {
        size_t size = from.size - at < PAGE_BYTES ? from.size - at : PAGE_BYTES;
        if (memcmp(from.data + at, zeros, size) != 0 || memcmp(to + at, zeros, size) != 0)
            memcpy(to + at, from.data + at, size);
    }
    return to;
}

static char *copy_to_host(struct bytes from)
{
    return copy_sparsely(allocate(from.size + 1, 1), from);
}

/* Cached memory is by far the faster for the host to read. */
static uint32_t choose_memory_type(const struct gpu *gpu, uint32_t allowed, VkFlags needed)
{
    VkFlags wanted =
        needed ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &memory);
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        VkFlags flags = memory.memoryTypes[i].propertyFlags;
        if (allowed >> i & 1 && (flags & needed) == needed) {
            chosen = i;
            if (flags & wanted)
                break;
        }
    }
    return chosen;
}

static VkDeviceMemory allocate_for(const struct gpu *gpu, const struct buffer *buffer,
                                   VkMemoryRequirements needs, VkFlags properties, bool has_address)
{
    VkMemoryAllocateFlagsInfo flags = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
    VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  has_address ? &flags : NULL, .allocationSize = needs.size,
                                  .memoryTypeIndex =
                                      choose_memory_type(gpu, needs.memoryTypeBits, properties) };
    VkDeviceMemory memory;
    if (vkAllocateMemory(gpu->device, &info, NULL, &memory) != VK_SUCCESS)
        fail_with(STATUS_CANNOT_RUN, buffer->place,
                  "the device has no room for the %s bytes of '%s'",
                  with_commas(buffer->initial.size), buffer->name);
    return memory;
}

static bool is_addressed(const struct resource *resource)
{
    return resource->buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
}

/* An image's other levels follow its first. */
static char *create_buffer(const struct gpu *gpu, const struct buffer *buffer,
                           struct resource *made)
{
    struct bytes mips = buffer->image ? buffer->image->mips : (struct bytes){ 0 };
    VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = buffer->initial.size + mips.size,
                                .usage = made->buffer_usage };
    GPU_CALL(gpu, buffer->place, vkCreateBuffer, gpu->device, &info, NULL, &made->buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, made->buffer, &needs);
    made->buffer_memory = allocate_for(gpu, buffer, needs, HOST_MEMORY, is_addressed(made));
    GPU_CALL(gpu, buffer->place, vkBindBufferMemory, gpu->device, made->buffer, made->buffer_memory,
             0);
    void *mapped;
    GPU_CALL(gpu, buffer->place, vkMapMemory, gpu->device, made->buffer_memory, 0, VK_WHOLE_SIZE, 0,
             &mapped);
    if (mips.size)
        memcpy((char *)mapped + buffer->initial.size, mips.data, mips.size);
    return copy_sparsely(mapped, buffer->initial);
}

static void check_image(const struct gpu *gpu, const struct buffer *buffer,
                        const VkImageCreateInfo *info)
{
    VkImageFormatProperties limits;
    if (vkGetPhysicalDeviceImageFormatProperties(gpu->physical_device, info->format,
                                                 info->imageType, info->tiling, info->usage,
                                                 info->flags, &limits) != VK_SUCCESS ||
        !(limits.sampleCounts & info->samples))
        fail_with(STATUS_CANNOT_RUN, buffer->place, "%s lacks %s images of %s%s for what '%s' does",
                  gpu->properties.deviceName, view_type_name(buffer->image->type),
                  buffer->format->name,
                  info->samples > 1 ? format(" with %u samples", info->samples) : "", buffer->name);
    const struct {
        const char *name;
        uint32_t value, limit;
    } sizes[] = { { "width", info->extent.width, limits.maxExtent.width },
                  { "height", info->extent.height, limits.maxExtent.height },
                  { "depth", info->extent.depth, limits.maxExtent.depth },
                  { "number of layers", info->arrayLayers, limits.maxArrayLayers } };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_limit(gpu, buffer->place, format("the %s of '%s'", sizes[i].name, buffer->name),
                    sizes[i].value, sizes[i].limit);
}

static void create_image(const struct gpu *gpu, const struct buffer *buffer, struct resource *made)
{
    /* In the order of VkImageViewType. */
    static const VkImageType types[] = { VK_IMAGE_TYPE_1D, VK_IMAGE_TYPE_2D, VK_IMAGE_TYPE_3D,
                                         VK_IMAGE_TYPE_2D, VK_IMAGE_TYPE_1D, VK_IMAGE_TYPE_2D,
                                         VK_IMAGE_TYPE_2D };
    const struct image *image = buffer->image;
    bool cube =
        image->type == VK_IMAGE_VIEW_TYPE_CUBE || image->type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = types[image->type],
        .format = buffer->format->vulkan,
        .extent = image->extent,
        .mipLevels = image->levels,
        .arrayLayers = image->layers,
        .samples = (VkSampleCountFlagBits)image->samples,
        .usage =
            made->image_usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    check_image(gpu, buffer, &info);
    GPU_CALL(gpu, buffer->place, vkCreateImage, gpu->device, &info, NULL, &made->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, made->image, &needs);
    made->image_memory = allocate_for(gpu, buffer, needs, 0, false);
    GPU_CALL(gpu, buffer->place, vkBindImageMemory, gpu->device, made->image, made->image_memory,
             0);
    made->image_behind = true;
}

static void note_use(struct resources *resources, const struct use *use)
{
    struct resource *resource = &resources->of[use->buffer->index];
    check_use(resources->gpu, use);
    resource->buffer_usage |= use->as_buffer;
    resource->image_usage |= use->as_image;
    for (const struct buffer *part = use->buffer; use->as_image && part; part = part->stencil) {
        resources->of[part->index].owner = use->buffer;
        resources->of[part->index].buffer_usage |=
            VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    }
}

/* A target that no launch can reach has none. */
static VkDeviceAddress address_of(const struct resources *resources, const struct address *address)
{
    const struct resource *target = &resources->of[address->target->index];
    if (!is_addressed(target))
        return 0;
    VkDevice device = resources->gpu->device;
    PFN_vkGetBufferDeviceAddressKHR get =
        (PFN_vkGetBufferDeviceAddressKHR)vkGetDeviceProcAddr(device, "vkGetBufferDeviceAddressKHR");
    VkBufferDeviceAddressInfo info = { VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = target->buffer };
    return get(device, &info) + address->target_offset;
}

/* Those still there at the end are cleared, since they differ from one device to another. */
static void write_addresses(struct resources *resources, bool clears)
{
    FOR_EACH (buffer, resources->job->buffers)
        FOR_EACH (address, (*buffer)->addresses) {
            VkDeviceAddress value = address_of(resources, address);
            char *place = resources->contents[(*buffer)->index] + address->offset;
            if (!clears)
                memcpy(place, &value, sizeof value);
            else if (memcmp(place, &value, sizeof value) == 0)
                memset(place, 0, sizeof value);
        }
}

struct resources *resources_create(const struct job *job, struct queue *queue)
{
    struct resources *resources = NEW(struct resources);
    *resources = (struct resources){ job, queue->gpu, queue,
                                     allocate(job->buffers.count, sizeof(struct resource)),
                                     allocate(job->buffers.count, sizeof(char *)) };
    FOR_EACH (launch, job->launches) {
        use_list uses = launch_uses(launch);
        FOR_EACH (use, uses)
            note_use(resources, use);
    }
    for (size_t i = 0; i < job->buffers.count; i++) {
        const struct buffer *buffer = job->buffers.items[i];
        struct resource *made = &resources->of[i];
        if (made->image_usage)
            create_image(queue->gpu, buffer, made);
        resources->contents[i] = made->buffer_usage ? create_buffer(queue->gpu, buffer, made)
                                                    : copy_to_host(buffer->initial);
    }
    write_addresses(resources, false);
    return resources;
}

static VkImageAspectFlags first_aspect(const struct buffer *buffer)
{
    return buffer->format->aspects & -buffer->format->aspects;
}

static VkBufferImageCopy level_copy(const struct buffer *aspect, uint32_t level)
{
    VkBufferImageCopy copy = {
        .imageSubresource = { first_aspect(aspect), level, 0, aspect->image->layers },
        .imageExtent = image_level_extent(aspect->image, level),
    };
    for (uint32_t before = 0; before < level; before++)
        copy.bufferOffset += image_level_pixels(aspect->image, before) * aspect->format->size;
    return copy;
}

/* Gives the image its layout, and zeros wherever no copy will reach. */
static void start_image(struct resources *resources, const struct buffer *buffer)
{
    VkCommandBuffer commands = resources->queue->commands;
    const struct image *image = buffer->image;
    VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = resources->of[buffer->index].image,
        .subresourceRange = { buffer->format->aspects, 0, image->levels, 0, image->layers },
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    VkImageSubresourceRange rest = barrier.subresourceRange;
    rest.baseMipLevel = image->samples == 1;
    rest.levelCount -= rest.baseMipLevel;
    if (!rest.levelCount || image->mips.size)
        return;
    if (rest.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT)
        vkCmdClearColorImage(commands, barrier.image, barrier.newLayout,
                             &(VkClearColorValue){ { 0 } }, 1, &rest);
    else
        vkCmdClearDepthStencilImage(commands, barrier.image, barrier.newLayout,
                                    &(VkClearDepthStencilValue){ 0 }, 1, &rest);
}

static void update_image(struct resources *resources, const struct use *use)
{
    const struct buffer *buffer = use->buffer;
    struct resource *resource = &resources->of[buffer->index];
    bool copies = resource->image_behind && !use->replaces && buffer->image->samples == 1;
    resource->image_behind = false;
    if (!copies && resource->image_started)
        return;
    VkCommandBuffer commands = queue_begin(resources->queue);
    if (!resource->image_started)
        start_image(resources, buffer);
    uint32_t levels =
        buffer->image->mips.size && !resource->image_started ? buffer->image->levels : 1;
    for (const struct buffer *aspect = buffer; copies && aspect; aspect = aspect->stencil) {
        for (uint32_t level = 0; level < levels; level++) {
            VkBufferImageCopy copy = level_copy(aspect, level);
            vkCmdCopyBufferToImage(commands, resources->of[aspect->index].buffer, resource->image,
                                   VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        }
        queue_barrier(resources->queue);
    }
    resource->image_started = true;
    queue_finish(resources->queue, buffer->place, format("Loading %s", buffer->name));
}

static void update_bytes(struct resources *resources, const struct buffer *owner)
{
    struct resource *resource = &resources->of[owner->index];
    if (!resource->bytes_behind || owner->image->samples > 1)
        return;
    VkCommandBuffer commands = queue_begin(resources->queue);
    for (const struct buffer *aspect = owner; aspect; aspect = aspect->stencil) {
        VkBufferImageCopy copy = level_copy(aspect, 0);
        vkCmdCopyImageToBuffer(commands, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                               resources->of[aspect->index].buffer, 1, &copy);
    }
    queue_barrier(resources->queue);
    queue_finish(resources->queue, owner->place, format("Reading %s", owner->name));
    resource->bytes_behind = false;
    /* A copy leaves the byte above 24 bits of depth undefined. */
    for (size_t at = 3; owner->format->channels[0].bits == 24 && at < owner->initial.size; at += 4)
        resources->contents[owner->index][at] = 0;
}

char *resources_contents(struct resources *resources, const struct buffer *buffer, bool writes)
{
    const struct buffer *owner = resources->of[buffer->index].owner;
    if (owner) {
        update_bytes(resources, owner);
        resources->of[owner->index].image_behind |= writes;
    }
    return resources->contents[buffer->index];
}

void resources_prepare(struct resources *resources, use_list uses)
{
    FOR_EACH (use, uses)
        if (use->as_image)
            update_image(resources, use);
        else
            resources_contents(resources, use->buffer, false);
    FOR_EACH (use, uses) {
        struct resource *resource = &resources->of[use->buffer->index];
        if (use->writes && resource->image)
            *(use->as_image ? &resource->bytes_behind : &resource->image_behind) = true;
    }
}

VkImageView resources_image_view(struct resources *resources, const struct buffer *buffer,
                                 uint32_t level, VkImageUsageFlags usage)
{
    const struct image *image = buffer->image;
    bool sampled = usage == VK_IMAGE_USAGE_SAMPLED_BIT;
    VkImageViewCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = resources->of[buffer->index].image,
        .viewType = image->type,
        .format = buffer->format->vulkan,
        .subresourceRange = { sampled ? first_aspect(buffer) : buffer->format->aspects, level,
                              sampled ? image->levels - level : 1, 0, image->layers },
    };
    VkImageView view;
    GPU_CALL(resources->gpu, buffer->place, vkCreateImageView, resources->gpu->device, &info, NULL,
             &view);
    return APPEND(resources->image_views, view);
}

VkBufferView resources_buffer_view(struct resources *resources, const struct buffer *buffer)
{
    const struct gpu *gpu = resources->gpu;
    size_t texels = buffer->initial.size / buffer->format->size;
    check_limit(gpu, buffer->place, format("the number of texels in '%s'", buffer->name), texels,
                gpu->properties.limits.maxTexelBufferElements);
    VkBufferViewCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = resources->of[buffer->index].buffer,
                                    .format = buffer->format->vulkan,
                                    .range = texels * buffer->format->size };
    VkBufferView view;
    GPU_CALL(gpu, buffer->place, vkCreateBufferView, gpu->device, &info, NULL, &view);
    return APPEND(resources->buffer_views, view);
}

VkSampler resources_sampler(struct resources *resources, const VkSamplerCreateInfo *info,
                            struct place place)
{
    VkSampler sampler;
    GPU_CALL(resources->gpu, place, vkCreateSampler, resources->gpu->device, info, NULL, &sampler);
    return APPEND(resources->samplers, sampler);
}

void resources_destroy(struct resources *resources)
{
    VkDevice device = resources->gpu->device;
    FOR_EACH (buffer, resources->job->buffers)
        resources_contents(resources, *buffer, false);
    write_addresses(resources, true);
    FOR_EACH (view, resources->image_views)
        vkDestroyImageView(device, *view, NULL);
    FOR_EACH (view, resources->buffer_views)
        vkDestroyBufferView(device, *view, NULL);
    FOR_EACH (sampler, resources->samplers)
        vkDestroySampler(device, *sampler, NULL);
    for (size_t i = 0; i < resources->job->buffers.count; i++) {
        const struct resource *resource = &resources->of[i];
        struct bytes initial = resources->job->buffers.items[i]->initial;
        struct bytes final = { resources->contents[i], initial.size };
        if (resource->buffer)
            resources->contents[i] =
                memcmp(final.data, initial.data, final.size) ? copy_to_host(final) : initial.data;
        vkDestroyImage(device, resource->image, NULL);
        vkDestroyBuffer(device, resource->buffer, NULL);
        vkFreeMemory(device, resource->image_memory, NULL);
        vkFreeMemory(device, resource->buffer_memory, NULL);
    }
}
