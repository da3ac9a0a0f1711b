#include "tests/runtime/application_parts.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVERY_BUFFER_USAGE                                                                         \
    ((2 * VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT - 1) |                                               \
     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT)

struct application application;

static const VkImageSubresourceRange first_level = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
pthread_mutex_t queue_mutex = PTHREAD_MUTEX_INITIALIZER;
static VkDebugUtilsMessengerEXT messenger;

struct objects shared;
static uint64_t submits;

VkResult create_resources(struct objects *o)
{
    VkMemoryAllocateInfo memory = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 256 };
    TRY(CALL(vkAllocateMemory)(vk.device, &memory, CALLBACKS, &o->memory));
    CREATE(Buffer, &o->buffer, BUFFER, .size = 256, .usage = EVERY_BUFFER_USAGE);
    TRY(CALL(vkBindBufferMemory)(vk.device, o->buffer, o->memory, 0));
    CREATE(Fence, &o->fence, FENCE);
    CREATE(Semaphore, &o->semaphore, SEMAPHORE);
    CREATE(Event, &o->event, EVENT);
    CREATE(QueryPool, &o->queries, QUERY_POOL, .queryType = VK_QUERY_TYPE_TIMESTAMP, 4);
    return VK_SUCCESS;
}

static VkResult create_pipeline_and_sets(struct objects *o)
{
    VkDescriptorSetLayoutBinding pair[] = { BINDING(0, STORAGE, 1), BINDING(1, STORAGE, 1) };
    CREATE(DescriptorSetLayout, &o->set_layout, DESCRIPTOR_SET_LAYOUT, .bindingCount = 2, pair);
    CREATE(DescriptorPool, &o->descriptor_pool, DESCRIPTOR_POOL, .maxSets = 2, 1,
           &(VkDescriptorPoolSize){ STORAGE, 4 });
    VkDescriptorSetAllocateInfo sets = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, o->descriptor_pool, 2,
        (VkDescriptorSetLayout[]){ o->set_layout, o->set_layout }
    };
    TRY(CALL(vkAllocateDescriptorSets)(vk.device, &sets, o->sets));
    CREATE(DescriptorUpdateTemplate, &o->update, DESCRIPTOR_UPDATE_TEMPLATE,
           .descriptorUpdateEntryCount = 1, &(VkDescriptorUpdateTemplateEntry){ 0, 0, 2, STORAGE },
           .descriptorSetLayout = o->set_layout);
    CALL(vkUpdateDescriptorSetWithTemplate)
    (vk.device, o->sets[0], o->update, &(VkDescriptorBufferInfo){ o->buffer, 0, 256 });

    CREATE(PipelineLayout, &o->layout, PIPELINE_LAYOUT, .setLayoutCount = 1, &o->set_layout);
    CREATE(PipelineCache, &o->cache, PIPELINE_CACHE);
    VkShaderModuleCreateInfo module = module_info(TABLE);
    TRY(CALL(vkCreateShaderModule)(vk.device, &module, CALLBACKS, &o->module));
    VkComputePipelineCreateInfo info = pipeline_info(o->module, o->layout);
    /* A pipeline that keeps its listings bypasses the cache. */
    info.flags = shared.cache ? 0 : VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    VkPipelineCache cache = shared.cache ? shared.cache : o->cache;
    info.stage.pSpecializationInfo =
        &(VkSpecializationInfo){ 1, &(VkSpecializationMapEntry){ 7, 0, 4 }, 4, &(uint32_t){ 100 } };
    return CALL(vkCreateComputePipelines)(vk.device, cache, 1, &info, CALLBACKS, &o->pipeline);
}

VkResult begin_commands(struct objects *o, VkCommandBuffer commands[2])
{
    CREATE(CommandPool, &o->command_pool, COMMAND_POOL);
    VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                         o->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2 };
    TRY(CALL(vkAllocateCommandBuffers)(vk.device, &info, commands));
    VkCommandBufferBeginInfo begin_info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
    return CALL(vkBeginCommandBuffer)(*commands, &begin_info);
}

uint32_t *words_of(const struct objects *o)
{
    void *words;
    OK(CALL(vkMapMemory)(vk.device, o->memory, 0, VK_WHOLE_SIZE, 0, &words));
    return words;
}

VkResult run_commands(const struct objects *o, VkCommandBuffer commands)
{
    TRY(CALL(vkEndCommandBuffer)(commands));
    VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &commands };
    uint64_t number;
    VkTimelineSemaphoreSubmitInfo values = { VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             .signalSemaphoreValueCount = 1, &number };
    VkSemaphoreWaitInfo wait = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                 &shared.semaphore, &number };
    if (shared.semaphore) {
        info.pNext = &values;
        info.signalSemaphoreCount = 1;
        info.pSignalSemaphores = &shared.semaphore;
    }
    pthread_mutex_lock(&queue_mutex);
    number = ++submits;
    VkResult submitted = CALL(vkQueueSubmit)(vk.queue, 1, &info, o->fence);
    pthread_mutex_unlock(&queue_mutex);
    TRY(submitted);
    if (shared.semaphore)
        TRY(CALL(vkWaitSemaphores)(vk.device, &wait, UINT64_MAX));
    return CALL(vkWaitForFences)(vk.device, 1, &o->fence, true, UINT64_MAX);
}

VkResult compute(struct objects *o)
{
    VkCommandBuffer commands[2];
    TRY(create_resources(o));
    TRY(create_pipeline_and_sets(o));
    TRY(begin_commands(o, commands));

    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
    CALL(vkCmdResetQueryPool)(*commands, o->queries, 0, 4);
    CALL(vkCmdBindPipeline)(*commands, point, o->pipeline);
    CALL(vkCmdBindDescriptorSets)(*commands, point, o->layout, 0, 1, o->sets, 0, NULL);
    for (int i = 0; i < 4; i++) {
        CALL(vkCmdUpdateBuffer)(*commands, o->buffer, 0, 256, (char[256]){ 0 });
        CALL(vkCmdDispatch)(*commands, 1, 1, 1);
    }
    CALL(vkCmdSetEvent)(*commands, o->event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    TRY(run_commands(o, *commands));
    expect_sequence(words_of(o), 32, 99 * 2, 0);
    return VK_SUCCESS;
}

VkResult create_view(VkImage image, VkImageView *out)
{
    CREATE(ImageView, out, IMAGE_VIEW, .image = image, VK_IMAGE_VIEW_TYPE_2D, FORMAT,
           .subresourceRange = first_level);
    return VK_SUCCESS;
}

VkResult create_picture(struct picture *out, uint32_t levels, VkSampleCountFlagBits samples)
{
    CREATE(Image, &out->image, IMAGE, .imageType = VK_IMAGE_TYPE_2D, FORMAT, { 8, 4, 1 }, levels, 1,
           samples,
           .usage = TRANSFERS | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    VkMemoryRequirements needs;
    CALL(vkGetImageMemoryRequirements)(vk.device, out->image, &needs);
    VkMemoryAllocateInfo memory = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size };
    TRY(CALL(vkAllocateMemory)(vk.device, &memory, CALLBACKS, &out->memory));
    TRY(CALL(vkBindImageMemory)(vk.device, out->image, out->memory, 0));
    return create_view(out->image, &out->view);
}

static VkImageSubresourceLayers level(uint32_t number)
{
    return (VkImageSubresourceLayers){ VK_IMAGE_ASPECT_COLOR_BIT, number, 0, 1 };
}

void read_first_texel(const struct objects *o, VkCommandBuffer commands, VkImage image,
                      uint32_t number)
{
    VkBufferImageCopy texel = { .imageSubresource = level(number), .imageExtent = { 1, 1, 1 } };
    CALL(vkCmdCopyImageToBuffer)(commands, image, GENERAL, o->buffer, 1, &texel);
}

/* A colour passes through every kind of transfer. */
VkResult copy_images(struct objects *o)
{
    VkCommandBuffer commands[2];
    TRY(create_resources(o));
    TRY(create_picture(&o->picture, 3, VK_SAMPLE_COUNT_1_BIT));
    CREATE(Sampler, &o->sampler, SAMPLER);
    CREATE(BufferView, &o->buffer_view, BUFFER_VIEW, .buffer = o->buffer, FORMAT, 0, 256);
    TRY(begin_commands(o, commands));

    VkImage image = o->picture.image;
    VkBufferImageCopy upload = { 128, .imageSubresource = level(0), .imageExtent = { 4, 4, 1 } };
    VkImageBlit halve = { level(0), { { 0 }, { 4, 4, 1 } }, level(1), { { 0 }, { 2, 2, 1 } } };
    VkImageCopy corner = { level(1), { 0 }, level(2), { 0 }, { 1, 1, 1 } };
    CALL(vkCmdFillBuffer)(*commands, o->buffer, 64, 64, MAGENTA);
    CALL(vkCmdCopyBuffer)(*commands, o->buffer, o->buffer, 1, &(VkBufferCopy){ 64, 128, 64 });
    CALL(vkCmdClearColorImage)
    (*commands, image, GENERAL, &(VkClearColorValue){ .uint32[0] = 0 }, 1, &first_level);
    CALL(vkCmdCopyBufferToImage)(*commands, o->buffer, image, GENERAL, 1, &upload);
    CALL(vkCmdBlitImage)(*commands, image, GENERAL, image, GENERAL, 1, &halve, VK_FILTER_LINEAR);
    CALL(vkCmdCopyImage)(*commands, image, GENERAL, image, GENERAL, 1, &corner);
    read_first_texel(o, *commands, image, 2);
    CALL(vkCmdWriteTimestamp)(*commands, VK_PIPELINE_STAGE_TRANSFER_BIT, o->queries, 0);
    CALL(vkCmdCopyQueryPoolResults)(*commands, o->queries, 0, 1, o->buffer, 8, 4, 0);
    TRY(run_commands(o, *commands));
    assert_int_equal(*words_of(o), MAGENTA);
    return VK_SUCCESS;
}

#define DESTROY(Kind, handle) CALL(vkDestroy##Kind)(vk.device, handle, CALLBACKS)

static void destroy_picture(struct picture picture)
{
    DESTROY(ImageView, picture.view);
    DESTROY(Image, picture.image);
    CALL(vkFreeMemory)(vk.device, picture.memory, CALLBACKS);
}

static void destroy_all(struct objects o)
{
    DESTROY(CommandPool, o.command_pool);
    DESTROY(Pipeline, o.pipeline);
    DESTROY(Framebuffer, o.framebuffer);
    DESTROY(RenderPass, o.pass);
    destroy_picture(o.picture);
    destroy_picture(o.samples);
    DESTROY(SwapchainKHR, o.swapchain);
    DESTROY(BufferView, o.buffer_view);
    DESTROY(Sampler, o.sampler);
    DESTROY(ShaderModule, o.module);
    for (uint32_t i = 0; i < o.stage_count; i++)
        DESTROY(ShaderModule, o.stages[i].module);
    DESTROY(PrivateDataSlot, o.slot);
    DESTROY(PipelineCache, o.cache);
    DESTROY(PipelineLayout, o.layout);
    DESTROY(DescriptorUpdateTemplate, o.update);
    DESTROY(DescriptorPool, o.descriptor_pool);
    DESTROY(DescriptorSetLayout, o.set_layout);
    DESTROY(QueryPool, o.queries);
    DESTROY(Event, o.event);
    DESTROY(Semaphore, o.semaphore);
    DESTROY(Fence, o.fence);
    DESTROY(Buffer, o.buffer);
    CALL(vkFreeMemory)(vk.device, o.memory, CALLBACKS);
    CALL(vkDestroySurfaceKHR)(vk.instance, o.surface, CALLBACKS);
}

VkResult use_objects(work *use)
{
    struct objects o = { 0 };
    VkResult result = use(&o);
    destroy_all(o);
    return result;
}

/* The cache comes last, so that it starts empty. */
static VkResult create_shared_objects(void)
{
    TRY(create_counting_pipeline(&shared));
    CREATE(Semaphore, &shared.semaphore, SEMAPHORE,
           &(VkSemaphoreTypeCreateInfo){ VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                         VK_SEMAPHORE_TYPE_TIMELINE, submits });
    CREATE(PipelineCache, &shared.cache, PIPELINE_CACHE);
    return VK_SUCCESS;
}

void with_shared_objects(void (*then)(void))
{
    OK(create_shared_objects());
    then();
    uint64_t finished;
    size_t cached_bytes;
    OK(CALL(vkGetSemaphoreCounterValue)(vk.device, shared.semaphore, &finished));
    assert_int_equal(finished, submits);
    OK(CALL(vkGetPipelineCacheData)(vk.device, shared.cache, &cached_bytes, NULL));
    assert_true(cached_bytes > sizeof(VkPipelineCacheHeaderVersionOne));
    destroy_all(shared);
    shared = (struct objects){ 0 };
}

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     VkDebugUtilsMessageTypeFlagsEXT types,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    application.prints += !strcmp(data->pMessage, "at 0.5");
    application.warnings += severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
    return false;
}

VkResult open_directly(void)
{
    vk = (struct harness){ 0 };
    messenger = VK_NULL_HANDLE;
    application.prints = application.warnings = 0;
    VkInstanceCreateInfo instance = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledExtensionCount = 3,
        (const char *[]){ "VK_EXT_debug_utils", "VK_KHR_surface", "VK_EXT_headless_surface" }
    };
    VkDebugUtilsMessengerCreateInfoEXT listener = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, hear
    };
    VkDeviceCreateInfo device = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .enabledExtensionCount = 2,
                                  (const char *[]){ "VK_KHR_swapchain",
                                                    "VK_EXT_transform_feedback" } };
    TRY(CALL(vkCreateInstance)(&instance, CALLBACKS, &vk.instance));
    TRY(CALL(vkCreateDebugUtilsMessengerEXT)(vk.instance, &listener, CALLBACKS, &messenger));
    TRY(CALL(vkEnumeratePhysicalDevices)(vk.instance, &(uint32_t){ 1 }, &vk.physical));
    TRY(CALL(vkCreateDevice)(vk.physical, &device, NULL, &vk.device));
    CALL(vkGetDeviceQueue)(vk.device, 0, 0, &vk.queue);
    return VK_SUCCESS;
}

void close_directly(void)
{
    if (!vk.instance)
        return;
    CALL(vkDestroyDevice)(vk.device, NULL);
    CALL(vkDestroyDebugUtilsMessengerEXT)(vk.instance, messenger, CALLBACKS);
    CALL(vkDestroyInstance)(vk.instance, CALLBACKS);
}

void *load_driver(int argument_count, char **arguments)
{
    void *driver = argument_count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!driver) {
        fprintf(stderr, "%s\n", argument_count > 1 ? dlerror() : "give the driver's library");
        exit(EXIT_FAILURE);
    }
    application.get = (PFN_vkGetInstanceProcAddr)dlsym(driver, "vk_icdGetInstanceProcAddr");
    return driver;
}
