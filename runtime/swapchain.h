/* Swapchains. A present is a job of the queue, so it follows the submits that it waits for. */
#ifndef HEDDLE_RUNTIME_SWAPCHAIN_H
#define HEDDLE_RUNTIME_SWAPCHAIN_H

#include "runtime/device.h"

/* The memory of one of its images, for an application's own image to share. */
void swapchain_bind(VkSwapchainKHR swapchain, uint32_t index, VkImage alias);

#endif
