/* device.c: creating the logical device. A bare shader says nothing of what it needs, so every
 * feature in the table is enabled where the device has it; a script's requirements are checks. */
#include <string.h>

#include "cli/support/report.h"
#include "cli/vulkan/gpu.h"

/* Every feature struct is this, with as many flags as it has names. */
struct features {
    VkStructureType type;
    struct features *next;
    VkBool32 flags[];
};

static const struct feature_struct {
    VkStructureType type;
    size_t size;
    const char *extension; /* "" if it is in Vulkan 1.1 */
    const char *const *names;
} feature_structs[] = {
#include "feature_structs.inc"
};

static const char *const featureless_extensions[] = {
    VK_KHR_SPIRV_1_4_EXTENSION_NAME,
    VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME,
    VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME,
};

static bool contains(string_list list, const char *name)
{
    FOR_EACH (item, list)
        if (!strcmp(*item, name))
            return true;
    return false;
}

static bool enable_extension(const struct gpu *gpu, string_list *enabled, const char *name)
{
    bool present = gpu_has_extension(gpu, name);
    if (present && !contains(*enabled, name))
        APPEND(*enabled, name);
    return present;
}

static void list_flags(string_list *present, const char *prefix, const char *const *names,
                       size_t count, VkFlags flags)
{
    for (size_t bit = 0; bit < count; bit++)
        if (flags >> bit & 1)
            APPEND(*present, format("%s.%s", prefix, names[bit]));
}

/* Gives the chain to create the device with, and the names of the features that it has. */
static struct features *query_features(const struct gpu *gpu, string_list *extensions,
                                       string_list *present)
{
    static const char *const operations[] = { "basic",     "vote",    "arithmetic",
                                              "ballot",    "shuffle", "shuffleRelative",
                                              "clustered", "quad" };
    static const char *const stages[] = {
        "vertex", "tessellationControl", "tessellationEvaluation", "geometry", "fragment", "compute"
    };
    struct features *structs[COUNT_OF(feature_structs)], *chain = NULL, **last = &chain;
    for (size_t i = 0; i < COUNT_OF(structs); i++) {
        const struct feature_struct *row = &feature_structs[i];
        structs[i] = allocate(1, row->size);
        structs[i]->type = row->type;
        if (!*row->extension || enable_extension(gpu, extensions, row->extension)) {
            *last = structs[i];
            last = &structs[i]->next;
        }
    }
    vkGetPhysicalDeviceFeatures2(gpu->physical_device, (VkPhysicalDeviceFeatures2 *)chain);
    for (size_t i = 0; i < COUNT_OF(structs); i++)
        for (size_t flag = 0; feature_structs[i].names[flag]; flag++)
            if (structs[i]->flags[flag])
                APPEND(*present, feature_structs[i].names[flag]);
    list_flags(present, "SubgroupSupportedOperations", operations, COUNT_OF(operations),
               gpu->subgroup.supportedOperations);
    list_flags(present, "SubgroupSupportedStages", stages, COUNT_OF(stages),
               gpu->subgroup.supportedStages);
    return chain;
}

static void choose_queue_family(struct gpu *gpu, requirement_list requirements)
{
    const struct requirement *drawing = NULL;
    FOR_EACH (needed, requirements)
        drawing = !drawing && needed->kind == REQUIRE_GRAPHICS ? needed : drawing;
    VkQueueFlags flags = VK_QUEUE_COMPUTE_BIT | (drawing ? VK_QUEUE_GRAPHICS_BIT : 0);
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families), i = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical_device, &count, families);
    while (i < count && (families[i].queueFlags & flags) != flags)
        i++;
    if (i == count)
        fail_with(STATUS_CANNOT_RUN, drawing ? drawing->place : NOWHERE, "%s cannot %s%s",
                  gpu->properties.deviceName, drawing ? "draw" : "run compute shaders",
                  gpu->is_heddle ? ": its config has graphics = 0" : "");
    gpu->queue_family = i;
    gpu->has_timestamps = families[i].timestampValidBits;
}

struct gpu *gpu_open(const struct device_options *options, requirement_list requirements)
{
    struct gpu *gpu = gpu_find(options, requirements);
    choose_queue_family(gpu, requirements);
    string_list extensions = { 0 }, features = { 0 };
    const struct features *chain = query_features(gpu, &extensions, &features);
    for (size_t i = 0; i < COUNT_OF(featureless_extensions); i++)
        enable_extension(gpu, &extensions, featureless_extensions[i]);
    FOR_EACH (needed, requirements)
        if ((needed->kind == REQUIRE_FEATURE && !contains(features, needed->name)) ||
            (needed->kind == REQUIRE_DEVICE_EXTENSION &&
             !enable_extension(gpu, &extensions, needed->name)))
            fail_with(STATUS_CANNOT_RUN, needed->place, "%s lacks %s", gpu->properties.deviceName,
                      needed->name);

    VkDeviceQueueCreateInfo queue = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = gpu->queue_family, .queueCount = 1,
                                      .pQueuePriorities = &(float){ 1 } };
    VkDeviceCreateInfo info = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                chain,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = (uint32_t)extensions.count,
                                .ppEnabledExtensionNames = extensions.items };
    GPU_CALL(gpu, NOWHERE, vkCreateDevice, gpu->physical_device, &info, NULL, &gpu->device);
    progress_clear();
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
    return gpu;
}
