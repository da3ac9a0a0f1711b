/* frame_meter.c: a Vulkan layer through which `heddle bench` measures a program that it cannot
 * change. It serves one instance, device and X window, on one thread. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_core.h>
#include <vulkan/vulkan_xcb.h>

#include "cli/bench/frame_meter.h"
#include "cli/support/layer.h"

static struct {
    PFN_vkGetInstanceProcAddr next_instance_function;
    PFN_vkGetDeviceProcAddr next_device_function;
    /* Found while their objects are made: later, the loader may answer with this layer's own. */
    PFN_vkCreateDevice create_device;
    PFN_vkCreateXcbSurfaceKHR create_surface;
    PFN_vkQueuePresentKHR present;
    PFN_vkDestroySwapchainKHR destroy_swapchain;
    VkInstance instance;
    VkDevice device;
    xcb_connection_t *connection;
    xcb_window_t window;
    uint32_t presents;
    struct heddle_run_statistics first, last;
} meter;

#define INSTANCE_FUNCTION(name) ((PFN_##name)meter.next_instance_function(meter.instance, #name))
#define DEVICE_FUNCTION(name) ((PFN_##name)meter.next_device_function(meter.device, #name))

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    meter.next_instance_function = next_instance_layer(info);
    VkResult result = INSTANCE_FUNCTION(vkCreateInstance)(info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
    meter.instance = *instance;
    meter.create_device = INSTANCE_FUNCTION(vkCreateDevice);
    meter.create_surface = INSTANCE_FUNCTION(vkCreateXcbSurfaceKHR);
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    meter.next_device_function = next_device_layer(info);
    VkResult result = meter.create_device(physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;
    meter.device = *device;
    meter.present = DEVICE_FUNCTION(vkQueuePresentKHR);
    meter.destroy_swapchain = DEVICE_FUNCTION(vkDestroySwapchainKHR);
    return result;
}

static VkResult create_surface(VkInstance instance, const VkXcbSurfaceCreateInfoKHR *info,
                               const VkAllocationCallbacks *allocator, VkSurfaceKHR *surface)
{
    meter.connection = info->connection;
    meter.window = info->window;
    return meter.create_surface(instance, info, allocator, surface);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info)
{
    VkResult result = meter.present(queue, info);
    DEVICE_FUNCTION(vkQueueWaitIdle)(queue);
    PFN_vkGetRunStatisticsHEDDLE read_statistics = DEVICE_FUNCTION(vkGetRunStatisticsHEDDLE);
    if (read_statistics)
        read_statistics(meter.device, meter.presents ? &meter.last : &meter.first);
    meter.presents++;
    return result;
}

static void write_record(FILE *file)
{
    xcb_connection_t *connection = meter.connection;
    xcb_get_geometry_reply_t *size =
        xcb_get_geometry_reply(connection, xcb_get_geometry(connection, meter.window), NULL);
    if (!size)
        return;
    struct frame_record record = { size->width,
                                   size->height,
                                   meter.presents - 1,
                                   meter.last.counter_count,
                                   meter.last.ticks - meter.first.ticks,
                                   meter.last.simulation_ns - meter.first.simulation_ns };
    for (uint32_t i = 0; i < record.counter_count; i++) {
        struct frame_counter *to = &record.counters[i];
        snprintf(to->name, sizeof to->name, "%s", meter.last.counters[i].name);
        snprintf(to->description, sizeof to->description, "%s", meter.last.counters[i].description);
        to->value = meter.last.counters[i].value - meter.first.counters[i].value;
    }
    xcb_get_image_reply_t *image =
        xcb_get_image_reply(connection,
                            xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, meter.window, 0, 0,
                                          size->width, size->height, UINT32_MAX),
                            NULL);
    fwrite(&record, sizeof record, 1, file);
    if (image)
        fwrite(xcb_get_image_data(image), 1, (size_t)xcb_get_image_data_length(image), file);
    free(image);
    free(size);
}

/* By now every frame has been shown, and the window is still there. */
static void destroy_swapchain(VkDevice device, VkSwapchainKHR swapchain,
                              const VkAllocationCallbacks *allocator)
{
    meter.destroy_swapchain(device, swapchain, allocator);
    const char *path = getenv(FRAME_METER_VARIABLE);
    FILE *file = path && meter.connection && meter.presents > 1 ? fopen(path, "w") : NULL;
    if (file) {
        write_record(file);
        fclose(file);
    }
}

static PFN_vkVoidFunction own_function(const char *name);

static PFN_vkVoidFunction find_instance_function(VkInstance instance, const char *name)
{
    return own_function(name) ? own_function(name) : meter.next_instance_function(instance, name);
}

static PFN_vkVoidFunction find_device_function(VkDevice device, const char *name)
{
    return own_function(name) ? own_function(name) : meter.next_device_function(device, name);
}

static PFN_vkVoidFunction own_function(const char *name)
{
    static const struct layer_function functions[] = {
        { "vkGetInstanceProcAddr", (PFN_vkVoidFunction)find_instance_function },
        { "vkGetDeviceProcAddr", (PFN_vkVoidFunction)find_device_function },
        { "vkCreateInstance", (PFN_vkVoidFunction)create_instance },
        { "vkCreateDevice", (PFN_vkVoidFunction)create_device },
        { "vkCreateXcbSurfaceKHR", (PFN_vkVoidFunction)create_surface },
        { "vkQueuePresentKHR", (PFN_vkVoidFunction)present },
        { "vkDestroySwapchainKHR", (PFN_vkVoidFunction)destroy_swapchain },
        { 0 },
    };
    return layer_function(functions, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface)
{
    return offer_layer(interface, find_instance_function, find_device_function);
}
