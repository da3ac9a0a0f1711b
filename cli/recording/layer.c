/* layer.c: a Vulkan layer that starts a profile on each Heddle device of the program it is in. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "cli/recording/record_file.h"
#include "cli/support/layer.h"

/* What comes after this layer, for an instance or a device. */
struct chain {
    LIST_ENTRY(chain) link;
    const void *key;
    PFN_vkGetInstanceProcAddr instance_function;
    PFN_vkCreateDevice create_device;
    PFN_vkDestroyInstance destroy_instance;
    PFN_vkGetDeviceProcAddr device_function;
    PFN_vkDestroyDevice destroy_device;
    int descriptor;
};

static pthread_mutex_t chains_mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, chain) chains;

/* The loader's table, which an instance shares with its physical devices. */
static const void *key_of(const void *handle)
{
    return *(const void *const *)handle;
}

static void add_chain(struct chain *chain, const void *handle)
{
    chain->key = key_of(handle);
    pthread_mutex_lock(&chains_mutex);
    LIST_INSERT_HEAD(&chains, chain, link);
    pthread_mutex_unlock(&chains_mutex);
}

static struct chain chain_of(const void *handle, bool forget)
{
    pthread_mutex_lock(&chains_mutex);
    struct chain *chain = LIST_FIRST(&chains);
    while (chain->key != key_of(handle))
        chain = LIST_NEXT(chain, link);
    struct chain copy = *chain;
    if (forget) {
        LIST_REMOVE(chain, link);
        free(chain);
    }
    pthread_mutex_unlock(&chains_mutex);
    return copy;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    PFN_vkGetInstanceProcAddr next = next_instance_layer(info);
    struct chain *chain = calloc(1, sizeof *chain);
    VkResult result =
        chain ? ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(info, allocator, instance)
              : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        free(chain);
        return result;
    }
    chain->instance_function = next;
    chain->create_device = (PFN_vkCreateDevice)next(*instance, "vkCreateDevice");
    chain->destroy_instance = (PFN_vkDestroyInstance)next(*instance, "vkDestroyInstance");
    add_chain(chain, *instance);
    return result;
}

static void destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    chain_of(instance, true).destroy_instance(instance, allocator);
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    struct chain chain = chain_of(device, true);
    chain.destroy_device(device, allocator);
    if (chain.descriptor >= 0)
        close(chain.descriptor);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    PFN_vkGetDeviceProcAddr next = next_device_layer(info);
    struct chain *chain = calloc(1, sizeof *chain);
    VkResult result =
        chain ? chain_of(physical, false).create_device(physical, info, allocator, device)
              : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        free(chain);
        return result;
    }
    chain->device_function = next;
    chain->destroy_device = (PFN_vkDestroyDevice)next(*device, "vkDestroyDevice");
    chain->descriptor = -1;
    add_chain(chain, *device);

    PFN_vkStartProfileHEDDLE start =
        (PFN_vkStartProfileHEDDLE)next(*device, "vkStartProfileHEDDLE");
    const char *path = getenv(RECORDER_VARIABLE);
    if (!start || !path)
        return VK_SUCCESS;
    chain->descriptor = record_device(*device, start, path);
    if (chain->descriptor >= 0)
        return VK_SUCCESS;
    perror("heddle: cannot record the device");
    destroy_device(*device, allocator);
    return VK_ERROR_INITIALIZATION_FAILED;
}

static PFN_vkVoidFunction find_device_function(VkDevice device, const char *name)
{
    static const struct layer_function own[] = {
        { "vkGetDeviceProcAddr", (PFN_vkVoidFunction)find_device_function },
        { "vkDestroyDevice", (PFN_vkVoidFunction)destroy_device },
        { 0 },
    };
    PFN_vkVoidFunction function = layer_function(own, name);
    return function ? function : chain_of(device, false).device_function(device, name);
}

static PFN_vkVoidFunction find_instance_function(VkInstance instance, const char *name)
{
    static const struct layer_function own[] = {
        { "vkGetInstanceProcAddr", (PFN_vkVoidFunction)find_instance_function },
        { "vkCreateInstance", (PFN_vkVoidFunction)create_instance },
        { "vkDestroyInstance", (PFN_vkVoidFunction)destroy_instance },
        { "vkCreateDevice", (PFN_vkVoidFunction)create_device },
        { 0 },
    };
    PFN_vkVoidFunction function = layer_function(own, name);
    return function || !instance ? function
                                 : chain_of(instance, false).instance_function(instance, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface)
{
    return offer_layer(interface, find_instance_function, find_device_function);
}
