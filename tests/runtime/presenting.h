/* Swapchains for tests, whose images are tiled with noise. */
#ifndef HEDDLE_TESTS_RUNTIME_PRESENTING_H
#define HEDDLE_TESTS_RUNTIME_PRESENTING_H

#include "tests/runtime/harness.h"

#define CHAIN_IMAGES 2
#define BGRA VK_FORMAT_B8G8R8A8_UNORM

struct chain {
    VkSwapchainKHR handle;
    VkExtent2D extent;
    VkFormat format;
    VkImage images[CHAIN_IMAGES];
};

VkSurfaceKHR make_headless_surface(void);
struct chain make_chain_for(VkSurfaceKHR surface, VkExtent2D extent, VkFormat format,
                            VkSwapchainKHR old, VkImageUsageFlags usage);
/* For transfers to its images. */
struct chain make_chain(VkSurfaceKHR surface, VkExtent2D extent, VkFormat format,
                        VkSwapchainKHR old);
/* Waits for the acquisition's fence too. */
VkResult acquire(const struct chain *chain, uint64_t timeout_ns, uint32_t *index);
void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to);

/* As 0xAARRGGBB. An RGB565 image gets the low half. */
uint32_t noise_at(uint32_t seed, uint32_t x, uint32_t y);
/* Fills an image with noise_at, and leaves it ready to present. */
void paint(const struct chain *chain, uint32_t index, uint32_t seed);
VkResult present(const struct chain *chain, uint32_t index);
/* Acquires, paints and presents. */
void present_noise(const struct chain *chain, uint32_t seed);

#endif
