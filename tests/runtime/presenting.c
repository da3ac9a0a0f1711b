#include "tests/runtime/presenting.h"

#include <string.h>
#include <sys/param.h>

/* Small, since it may cross a simulated serial line. */
#define TILE_WIDTH 53
#define TILE_HEIGHT 47

VkSurfaceKHR make_headless_surface(void)
{
    VkHeadlessSurfaceCreateInfoEXT info = { VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT };
    VkSurfaceKHR surface;
    OK(INSTANCE_FUNCTION(vkCreateHeadlessSurfaceEXT)(vk.instance, &info, NULL, &surface));
    return surface;
}

struct chain make_chain_for(VkSurfaceKHR surface, VkExtent2D extent, VkFormat format,
                            VkSwapchainKHR old, VkImageUsageFlags usage)
{
    VkBool32 supported;
    VkSurfaceCapabilitiesKHR capabilities;
    OK(vkGetPhysicalDeviceSurfaceSupportKHR(vk.physical, 0, surface, &supported));
    OK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(vk.physical, surface, &capabilities));
    assert_true(supported);
    VkSwapchainCreateInfoKHR info = { VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                      .surface = surface,
                                      .minImageCount = CHAIN_IMAGES,
                                      .imageFormat = format,
                                      .imageExtent = extent,
                                      .imageArrayLayers = 1,
                                      .imageUsage = usage,
                                      .preTransform = capabilities.currentTransform,
                                      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                      .oldSwapchain = old };
    struct chain chain = { .extent = extent, .format = format };
    uint32_t count;
    OK(vkCreateSwapchainKHR(vk.device, &info, NULL, &chain.handle));
    OK(vkGetSwapchainImagesKHR(vk.device, chain.handle, &count, NULL));
    assert_int_equal(count, CHAIN_IMAGES);
    OK(vkGetSwapchainImagesKHR(vk.device, chain.handle, &count, chain.images));
    return chain;
}

struct chain make_chain(VkSurfaceKHR surface, VkExtent2D extent, VkFormat format,
                        VkSwapchainKHR old)
{
    return make_chain_for(surface, extent, format, old, VK_IMAGE_USAGE_TRANSFER_DST_BIT);
}

VkResult acquire(const struct chain *chain, uint64_t timeout_ns, uint32_t *index)
{
    VkFence fence = make_fence();
    VkResult result =
        vkAcquireNextImageKHR(vk.device, chain->handle, timeout_ns, NULL, fence, index);
    if (result == VK_SUCCESS)
        OK(vkWaitForFences(vk.device, 1, &fence, true, UINT64_MAX));
    return result;
}

uint32_t noise_at(uint32_t seed, uint32_t x, uint32_t y)
{
    uint32_t hash =
        ((seed * TILE_HEIGHT + y % TILE_HEIGHT) * TILE_WIDTH + x % TILE_WIDTH) * 0x9e3779b1;
    return (hash ^ hash >> 15) * 0x85ebca77;
}

void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier change = { VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .oldLayout = from,
                                    .newLayout = to, .image = image,
                                    .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 } };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         0, 0, NULL, 0, NULL, 1, &change);
}

void paint(const struct chain *chain, uint32_t index, uint32_t seed)
{
    VkImage image = chain->images[index];
    VkExtent2D extent = chain->extent;
    size_t bytes = chain->format == BGRA ? 4 : 2;
    struct buffer tile = make_buffer(sizeof(uint32_t[TILE_HEIGHT][TILE_WIDTH]));
    for (uint32_t i = 0; i < TILE_WIDTH * TILE_HEIGHT; i++)
        memcpy(tile.bytes + i * bytes,
               &(uint32_t){ noise_at(seed, i % TILE_WIDTH, i / TILE_WIDTH) }, bytes);

    VkCommandBuffer commands = begin();
    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (uint32_t y = 0; y < extent.height; y += TILE_HEIGHT) {
        for (uint32_t x = 0; x < extent.width; x += TILE_WIDTH) {
            VkBufferImageCopy region = {
                .bufferRowLength = TILE_WIDTH,
                .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1 },
                .imageOffset = { (int32_t)x, (int32_t)y },
                .imageExtent = { MIN(TILE_WIDTH, extent.width - x),
                                 MIN(TILE_HEIGHT, extent.height - y), 1 },
            };
            vkCmdCopyBufferToImage(commands, tile.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                                   &region);
        }
    }
    change_layout(commands, image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    end_and_run(commands);
}

VkResult present(const struct chain *chain, uint32_t index)
{
    VkResult own = VK_INCOMPLETE;
    VkPresentInfoKHR info = { VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                              .pSwapchains = &chain->handle, .pImageIndices = &index,
                              .pResults = &own };
    VkResult result = vkQueuePresentKHR(vk.queue, &info);
    assert_int_equal(own, result);
    return result;
}

void present_noise(const struct chain *chain, uint32_t seed)
{
    uint32_t index;
    OK(acquire(chain, UINT64_MAX, &index));
    paint(chain, index, seed);
    OK(present(chain, index));
}
