/* What the application's own files share. */
#ifndef HEDDLE_TESTS_RUNTIME_APPLICATION_PARTS_H
#define HEDDLE_TESTS_RUNTIME_APPLICATION_PARTS_H

#include <pthread.h>

#include "tests/runtime/application.h"

#define CALLBACKS application.callbacks
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM
#define MAGENTA 0xffff00ff
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define TRANSFERS (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

#define TRY(call)                                                                                  \
    do {                                                                                           \
        VkResult result = (call);                                                                  \
        if (result != VK_SUCCESS)                                                                  \
            return result;                                                                         \
    } while (0)
#define CREATE(Kind, out, TYPE, ...)                                                               \
    TRY(CALL(vkCreate##Kind)(                                                                      \
        vk.device, &(Vk##Kind##CreateInfo){ VK_STRUCTURE_TYPE_##TYPE##_CREATE_INFO, __VA_ARGS__ }, \
        CALLBACKS, out))

struct picture {
    VkDeviceMemory memory;
    VkImage image;
    VkImageView view;
};

struct objects {
    VkDeviceMemory memory;
    VkBuffer buffer;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet sets[2];
    VkDescriptorUpdateTemplate update;
    VkPipelineLayout layout;
    VkShaderModule module;
    VkPipelineCache cache;
    VkPipeline pipeline;
    VkFence fence;
    VkSemaphore semaphore;
    VkEvent event;
    VkQueryPool queries;
    VkCommandPool command_pool;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineShaderStageCreateInfo stages[5];
    uint32_t stage_count;
    struct picture picture, samples;
    VkPrivateDataSlot slot;
    VkBufferView buffer_view;
    VkSampler sampler;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
};

/* Empty outside with_shared_objects. Its semaphore is a timeline that counts the submits. */
extern struct objects shared;
extern pthread_mutex_t queue_mutex;

VkResult create_resources(struct objects *);
VkResult create_view(VkImage, VkImageView *out);
VkResult create_picture(struct picture *out, uint32_t levels, VkSampleCountFlagBits);
VkResult create_counting_pipeline(struct objects *);
VkResult begin_commands(struct objects *, VkCommandBuffer commands[2]);
void read_first_texel(const struct objects *, VkCommandBuffer, VkImage, uint32_t number);
VkResult run_commands(const struct objects *, VkCommandBuffer);
uint32_t *words_of(const struct objects *);

#endif
