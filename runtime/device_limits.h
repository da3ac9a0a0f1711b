/* The limits of Vulkan 1.0, which follow the device's config. */
#ifndef HEDDLE_RUNTIME_DEVICE_LIMITS_H
#define HEDDLE_RUNTIME_DEVICE_LIMITS_H

#include "runtime/instance.h"

#define MAX_BUFFER_RANGE (1U << 31)

VkPhysicalDeviceLimits limits_of(const struct physical_device *physical);

#endif
