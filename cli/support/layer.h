/* layer.h: how the command's Vulkan layers deal with the loader. */
#ifndef CLI_LAYER_H
#define CLI_LAYER_H

#include <string.h>
#include <vulkan/vk_layer.h>

/* The loader's link to the next layer. Its instance and device forms start alike. */
static inline void *find_layer_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

/* These two also move the link on, for that layer. */
static inline PFN_vkGetInstanceProcAddr next_instance_layer(const VkInstanceCreateInfo *info)
{
    VkLayerInstanceCreateInfo *link =
        find_layer_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    const VkLayerInstanceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    return next->pfnNextGetInstanceProcAddr;
}

static inline PFN_vkGetDeviceProcAddr next_device_layer(const VkDeviceCreateInfo *info)
{
    VkLayerDeviceCreateInfo *link =
        find_layer_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    return next->pfnNextGetDeviceProcAddr;
}

struct layer_function {
    const char *name;
    PFN_vkVoidFunction function;
};

/* The list ends with zeros. */
static inline PFN_vkVoidFunction layer_function(const struct layer_function *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->function;
}

static inline VkResult offer_layer(VkNegotiateLayerInterface *interface,
                                   PFN_vkGetInstanceProcAddr instance_function,
                                   PFN_vkGetDeviceProcAddr device_function)
{
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = instance_function;
    interface->pfnGetDeviceProcAddr = device_function;
    return VK_SUCCESS;
}

#endif
