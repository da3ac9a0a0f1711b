/* VK_EXT_debug_utils, and the delivery of the driver's reports. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/device.h"

struct messenger {
    struct object base;
    VkDebugUtilsMessengerCreateInfoEXT info;
    LIST_ENTRY(messenger) link;
};
DEFINE_HANDLE(messenger, VkDebugUtilsMessengerEXT, DEBUG_UTILS_MESSENGER_EXT)

VkResult heddle_CreateDebugUtilsMessengerEXT(VkInstance handle,
                                             const VkDebugUtilsMessengerCreateInfoEXT *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDebugUtilsMessengerEXT *out)
{
    struct instance *instance = instance_from(handle);
    struct messenger *messenger = object_create(
        &instance->base, allocator, VK_OBJECT_TYPE_DEBUG_UTILS_MESSENGER_EXT, sizeof *messenger);
    if (!messenger)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    messenger->info = *info;
    pthread_mutex_lock(&instance->messenger_mutex);
    LIST_INSERT_HEAD(&instance->messengers, messenger, link);
    pthread_mutex_unlock(&instance->messenger_mutex);
    *out = messenger_handle(messenger);
    return VK_SUCCESS;
}

void heddle_DestroyDebugUtilsMessengerEXT(VkInstance instance_handle,
                                          VkDebugUtilsMessengerEXT handle,
                                          const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_from(instance_handle);
    struct messenger *messenger = messenger_from(handle);
    if (!messenger)
        return;
    pthread_mutex_lock(&instance->messenger_mutex);
    LIST_REMOVE(messenger, link);
    pthread_mutex_unlock(&instance->messenger_mutex);
    object_destroy(messenger);
}

void heddle_SubmitDebugUtilsMessageEXT(VkInstance handle,
                                       VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                       VkDebugUtilsMessageTypeFlagsEXT types,
                                       const VkDebugUtilsMessengerCallbackDataEXT *data)
{
    struct instance *instance = instance_from(handle);
    pthread_mutex_lock(&instance->messenger_mutex);
    for (struct messenger *to = LIST_FIRST(&instance->messengers); to; to = LIST_NEXT(to, link)) {
        if ((to->info.messageSeverity & severity) && (to->info.messageType & types))
            to->info.pfnUserCallback(severity, types, data, to->info.pUserData);
    }
    pthread_mutex_unlock(&instance->messenger_mutex);
}

/* For a program that has no messenger. */
static void add_to_log(const char *id, const char *text)
{
    const char *path = getenv("HEDDLE_LOG");
    FILE *log = path && *path ? open_debug_file(path, "ae") : NULL;
    if (!log)
        return;
    fprintf(log, "%s: %s\n", id, text);
    fclose(log);
}

void send_report(struct instance *instance, const struct heddle_options *options,
                 const struct heddle_report *report)
{
    static const struct {
        const char *id;
        VkDebugUtilsMessageSeverityFlagBitsEXT severity;
    } kinds[] = {
        [HEDDLE_REPORT_ERROR] = { "heddle-error", VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT },
        [HEDDLE_REPORT_WARNING] = { "heddle-warning",
                                    VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT },
        [HEDDLE_REPORT_INFO] = { "heddle-info", VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT },
        [HEDDLE_REPORT_MODEL_BUILD] = { "heddle-model-build",
                                        VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT },
        [HEDDLE_REPORT_DEVICE_LOST] = { "heddle-device-lost",
                                        VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT },
        [HEDDLE_REPORT_PRINTF] = { "heddle-printf", VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT },
        [HEDDLE_REPORT_PRINTF_DROPPED] = { "heddle-printf-dropped",
                                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT },
    };
    if (options->report) {
        options->report(options->user, report);
        return;
    }

    VkDebugUtilsMessengerCallbackDataEXT data = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
        .pMessageIdName = kinds[report->kind].id,
        .pMessage = report->text,
    };
    char located[ERROR_BYTES];
    if (report->spirv_offset != HEDDLE_NO_OFFSET) {
        snprintf(located, sizeof located, "SPIR-V offset %zu: %s", report->spirv_offset,
                 report->text);
        data.pMessage = located;
    }
    add_to_log(kinds[report->kind].id, data.pMessage);
    heddle_SubmitDebugUtilsMessageEXT(instance_handle(instance), kinds[report->kind].severity,
                                      VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, &data);
}

VkResult report_error(const struct physical_device *physical, VkResult result, const char *format,
                      ...)
{
    char text[ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    send_report(physical->instance, &physical->options,
                &(struct heddle_report){ HEDDLE_REPORT_ERROR, text, HEDDLE_NO_OFFSET });
    return result;
}

/* A profile quotes the names of pipelines, and the labels of commands (see profile_work.c). The
 * rest are for layers and debuggers. */

VkResult heddle_SetDebugUtilsObjectNameEXT(VkDevice device,
                                           const VkDebugUtilsObjectNameInfoEXT *info)
{
    if (info->objectType == VK_OBJECT_TYPE_PIPELINE)
        profile_name(gpu_from(device), info->objectHandle, info->pObjectName);
    return VK_SUCCESS;
}

VkResult heddle_SetDebugUtilsObjectTagEXT(VkDevice device, const VkDebugUtilsObjectTagInfoEXT *info)
{
    return VK_SUCCESS;
}

void heddle_QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}

void heddle_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
}

void heddle_QueueInsertDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
}

void heddle_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
}
