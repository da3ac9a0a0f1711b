/* What the Vulkan loader calls, and the lookup of entry points by name. */
#include <stdlib.h>
#include <string.h>

#include "runtime/lint.h"

#define EXPORT __attribute__((visibility("default")))
/* From version 5 the loader checks the application's API version itself. */
#define LOADER_INTERFACE_VERSION 5

static const struct entry_point private_entry_points[] = {
    { "vkGetDeviceInfoHEDDLE", (PFN_vkVoidFunction)heddle_GetDeviceInfoHEDDLE,
      LEVEL_PHYSICAL_DEVICE, NO_EXTENSION },
    { "vkGetRunStatisticsHEDDLE", (PFN_vkVoidFunction)heddle_GetRunStatisticsHEDDLE, LEVEL_DEVICE,
      NO_EXTENSION },
    { "vkSetOptionsHEDDLE", (PFN_vkVoidFunction)heddle_SetOptionsHEDDLE, LEVEL_PHYSICAL_DEVICE,
      NO_EXTENSION },
    { "vkStartProfileHEDDLE", (PFN_vkVoidFunction)heddle_StartProfileHEDDLE, LEVEL_DEVICE,
      NO_EXTENSION },
    { "vkStopHEDDLE", (PFN_vkVoidFunction)heddle_StopHEDDLE, LEVEL_DEVICE, NO_EXTENSION },
    { "vkTakeLintFindingHEDDLE", (PFN_vkVoidFunction)heddle_TakeLintFindingHEDDLE, LEVEL_DEVICE,
      NO_EXTENSION },
    { "vkWrapProgramHEDDLE", (PFN_vkVoidFunction)heddle_WrapProgramHEDDLE, LEVEL_DEVICE,
      NO_EXTENSION },
};

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry_point *)entry)->name);
}

static const struct entry_point *find_entry_point(const char *name)
{
    size_t size = sizeof(struct entry_point);
    const struct entry_point *entry =
        bsearch(name, entry_points, entry_point_count, size, compare_name);
    if (entry)
        return entry;
    return bsearch(name, private_entry_points, sizeof private_entry_points / size, size,
                   compare_name);
}

PFN_vkVoidFunction heddle_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    const struct instance *instance = instance_from(handle);
    const struct entry_point *entry = find_entry_point(name);
    if (!entry)
        return NULL;
    bool is_this = entry->function == (PFN_vkVoidFunction)heddle_GetInstanceProcAddr;
    if (!instance)
        return entry->level == LEVEL_GLOBAL || is_this ? entry->function : NULL;
    if (entry->extension < INSTANCE_EXTENSION_COUNT && !instance->enabled[entry->extension])
        return NULL;
    return entry->function;
}

PFN_vkVoidFunction heddle_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    const struct entry_point *entry = find_entry_point(name);
    if (!entry || entry->level != LEVEL_DEVICE)
        return NULL;
    if (entry->extension != NO_EXTENSION && !gpu_from(handle)->enabled[entry->extension])
        return NULL;
    return entry->function;
}

EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    *version = MIN(*version, LOADER_INTERFACE_VERSION);
    return VK_SUCCESS;
}

EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return heddle_GetInstanceProcAddr(instance, name);
}

EXPORT PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    const struct entry_point *entry = find_entry_point(name);
    return entry && entry->level == LEVEL_PHYSICAL_DEVICE ? entry->function : NULL;
}
