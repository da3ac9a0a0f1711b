/* gpu.c: finding a device, and hearing what its driver and the layers say. */
#include "cli/vulkan/gpu.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/report.h"

#define OTHER_DRIVER_PREFIX "vulkan:"
#define INSTANCE_FUNCTION(gpu, name) ((PFN_##name)vkGetInstanceProcAddr((gpu)->instance, #name))

void gpu_check(const struct gpu *gpu, VkResult result, struct place place, const char *call)
{
    if (result >= VK_SUCCESS)
        return;
    if (gpu->error) {
        place.has_offset = gpu->error_offset != HEDDLE_NO_OFFSET;
        place.spirv_offset = gpu->error_offset;
        fail_with(result == VK_ERROR_DEVICE_LOST      ? STATUS_WRONG_RESULT
                  : place.file || !gpu->heddle.device ? STATUS_BAD_INPUT
                                                      : STATUS_CANNOT_RUN,
                  place, "%s", gpu->error);
    }
    fail_with(STATUS_CANNOT_RUN, place, "%s failed: %s", call,
              result == VK_ERROR_OUT_OF_HOST_MEMORY     ? "the host is out of memory"
              : result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? "the device is out of memory"
              : result == VK_ERROR_DEVICE_LOST          ? "the device was lost"
              : result == VK_ERROR_INCOMPATIBLE_DRIVER  ? "the loader found no driver"
                                                        : format("VkResult %d", result));
}

void check_limit(const struct gpu *gpu, struct place place, const char *what, uint64_t value,
                 uint64_t limit)
{
    if (value > limit)
        fail_at(place, "%s is %s, but %s allows at most %s", what, with_commas(value),
                gpu->properties.deviceName, with_commas(limit));
}

static void on_report(void *user, const struct heddle_report *report)
{
    struct gpu *gpu = user;
    if (gpu->hear && gpu->hear(report))
        return;
    switch (report->kind) {
    case HEDDLE_REPORT_ERROR:
    case HEDDLE_REPORT_DEVICE_LOST:
        gpu->error = format("%s", report->text);
        gpu->error_offset = report->spirv_offset;
        break;
    case HEDDLE_REPORT_PRINTF_DROPPED:
    case HEDDLE_REPORT_WARNING: warn_at(NOWHERE, "%s", report->text); break;
    case HEDDLE_REPORT_INFO:
    case HEDDLE_REPORT_PRINTF:
    case HEDDLE_REPORT_MODEL_BUILD:
        progress_clear();
        fprintf(stderr, "%s\n", report->text);
        break;
    }
}

static VkBool32 on_layer_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                 VkDebugUtilsMessageTypeFlagsEXT types,
                                 const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)types, (void)user;
    fprintf(stderr, "heddle: validation layer: %s\n", data->pMessage);
    return VK_FALSE;
}

/* The loader reads these at each vkCreateInstance. With Heddle's manifest alone it loads no other
 * driver, some of which take longer to load than a small job takes to run. */
static VkResult create_with_drivers(const char *manifest, const VkInstanceCreateInfo *info,
                                    VkInstance *instance)
{
    static const char *const variables[] = { "VK_DRIVER_FILES", "VK_ICD_FILENAMES" };
    const char *before[COUNT_OF(variables)];
    if (!manifest)
        return vkCreateInstance(info, NULL, instance);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        before[i] = getenv(variables[i]) ? format("%s", getenv(variables[i])) : NULL;
        setenv(variables[i], manifest, true);
    }
    VkResult result = vkCreateInstance(info, NULL, instance);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (before[i])
            setenv(variables[i], before[i], true);
        else
            unsetenv(variables[i]);
    return result;
}

const char *heddle_manifest(void)
{
    const char *path = own_file("heddle_icd.json", "lib/heddle/heddle_icd.json");
    if (strchr(path, ':'))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "Vulkan's loader splits paths at a colon: move %s",
                  directory_of(path));
    return path;
}

static void create_instance(struct gpu *gpu, requirement_list requirements)
{
    string_list extensions = { 0 };
    const struct requirement *required = NULL;
    APPEND(extensions, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    FOR_EACH (requirement, requirements)
        if (requirement->kind == REQUIRE_INSTANCE_EXTENSION) {
            APPEND(extensions, requirement->name);
            required = requirement;
        }
    VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "heddle",
                                      .apiVersion = VK_API_VERSION_1_3 };
    VkInstanceCreateInfo info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = (uint32_t)extensions.count,
                                  .ppEnabledExtensionNames = extensions.items };
    const char *manifest = gpu->is_heddle ? heddle_manifest() : NULL;
    VkResult result = create_with_drivers(manifest, &info, &gpu->instance);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && required)
        fail_with(STATUS_CANNOT_RUN, required->place, "the driver lacks %s%s", required->name,
                  extensions.count > 2 ? ", or an instance extension before it" : "");
    gpu_check(gpu, result, NOWHERE, "vkCreateInstance");

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_layer_message,
    };
    INSTANCE_FUNCTION(gpu, vkCreateDebugUtilsMessengerEXT)
    (gpu->instance, &messenger, NULL, &gpu->messenger);
}

bool gpu_has_extension(const struct gpu *gpu, const char *name)
{
    FOR_EACH (extension, gpu->extensions)
        if (!strcmp(extension->extensionName, name))
            return true;
    return false;
}

/* Gives the name of the device's driver, or "". */
static const char *read_properties(struct gpu *gpu)
{
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(gpu->physical_device, NULL, &count, NULL);
    gpu->extensions.items = allocate(count, sizeof(VkExtensionProperties));
    vkEnumerateDeviceExtensionProperties(gpu->physical_device, NULL, &count, gpu->extensions.items);
    gpu->extensions.count = count;

    VkPhysicalDeviceDriverProperties driver = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES
    };
    gpu->subgroup = (VkPhysicalDeviceSubgroupProperties){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        gpu_has_extension(gpu, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME) ? &driver : NULL
    };
    gpu->subgroup_sizes = (VkPhysicalDeviceSubgroupSizeControlProperties){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES, &gpu->subgroup
    };
    VkPhysicalDeviceProperties2 properties = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                               &gpu->subgroup };
    if (gpu_has_extension(gpu, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        properties.pNext = &gpu->subgroup_sizes;
    vkGetPhysicalDeviceProperties2(gpu->physical_device, &properties);
    gpu->properties = properties.properties;
    gpu->subgroup.pNext = NULL;
    return format("%s", driver.driverName);
}

/* Gives NULL if it is found, and otherwise the devices that there are. */
static const char *choose_device(struct gpu *gpu, const char *wanted)
{
    VkPhysicalDevice devices[32];
    uint32_t count = COUNT_OF(devices);
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, devices) < VK_SUCCESS)
        count = 0;
    const char *found = "";
    for (uint32_t i = 0; i < count; i++) {
        gpu->physical_device = devices[i];
        const char *driver = read_properties(gpu);
        if (gpu->is_heddle
                ? gpu_has_extension(gpu, VK_HEDDLE_SIMULATION_EXTENSION_NAME)
                : strcasestr(gpu->properties.deviceName, wanted) || strcasestr(driver, wanted))
            return NULL;
        found = join(found, gpu->properties.deviceName);
    }
    return *found ? found : "none";
}

static void set_options(struct gpu *gpu, const struct device_options *options)
{
    struct heddle_options set = { .device = options->device,
                                  .config = options->config,
                                  .overrides = options->overrides.items,
                                  .override_count = (uint32_t)options->overrides.count,
                                  .cycle_limit = options->cycle_limit,
                                  .lint = options->lint,
                                  .debug = options->debug,
                                  .debugging = options->debugging,
                                  .report = on_report,
                                  .user = gpu };
    gpu->hear = options->hear;
    VkResult result = INSTANCE_FUNCTION(gpu, vkSetOptionsHEDDLE)(gpu->physical_device, &set);
    if (result == VK_ERROR_DEVICE_LOST) /* a board that cannot be reached */
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s", gpu->error);
    gpu_check(gpu, result, NOWHERE, "vkSetOptionsHEDDLE");
    INSTANCE_FUNCTION(gpu, vkGetDeviceInfoHEDDLE)(gpu->physical_device, &gpu->heddle);
    read_properties(gpu);
}

static bool is_other_driver(const char *name)
{
    return name && !strncmp(name, OTHER_DRIVER_PREFIX, strlen(OTHER_DRIVER_PREFIX));
}

const char *other_driver(const char *name)
{
    return is_other_driver(name) ? name : format(OTHER_DRIVER_PREFIX "%s", name);
}

static struct gpu *find(const struct device_options *options, requirement_list requirements,
                        bool optional)
{
    struct gpu *gpu = NEW(struct gpu);
    const char *name = options->device ? options->device : getenv("HEDDLE_DEVICE");
    gpu->is_heddle = !is_other_driver(name);
    name = gpu->is_heddle ? "Heddle" : name + strlen(OTHER_DRIVER_PREFIX);
    name = strcmp(name, "lavapipe") ? name : REFERENCE_DRIVER;
    if (!gpu->is_heddle && (options->config || options->overrides.count || options->cycle_limit))
        fail("--config, --set and --max-cycles apply only to Heddle's own devices");
    if (!gpu->is_heddle && (options->lint || options->debugging.trace || options->debugging.wave))
        fail("--lint, --trace and --wave need one of Heddle's simulated devices");
    create_instance(gpu, requirements);
    const char *others = choose_device(gpu, name);
    if (others && optional) {
        gpu_close(gpu);
        return NULL;
    }
    if (others)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "there is no Vulkan device '%s' (there are: %s)%s",
                  name, others,
                  strcmp(name, REFERENCE_DRIVER) ? "" : ": install Mesa's Vulkan drivers");
    if (gpu->is_heddle)
        set_options(gpu, options);
    return gpu;
}

struct gpu *gpu_find(const struct device_options *options, requirement_list requirements)
{
    return find(options, requirements, false);
}

struct gpu *gpu_find_if_present(const struct device_options *options, requirement_list requirements)
{
    return find(options, requirements, true);
}

void gpu_close(struct gpu *gpu)
{
    if (gpu->device)
        vkDestroyDevice(gpu->device, NULL);
    INSTANCE_FUNCTION(gpu, vkDestroyDebugUtilsMessengerEXT)(gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

const char *gpu_name(const struct gpu *gpu)
{
    return format("%s", gpu->is_heddle ? gpu->heddle.device : gpu->properties.deviceName);
}

const char *gpu_tick_unit(const struct gpu *gpu)
{
    return gpu->heddle.counts_cycles ? "cycles" : "instructions";
}

void gpu_name_pipeline(const struct gpu *gpu, VkPipeline pipeline, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = { VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                           VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name };
    if (gpu->is_heddle) /* lavapipe 22 can crash in this call */
        INSTANCE_FUNCTION(gpu, vkSetDebugUtilsObjectNameEXT)(gpu->device, &info);
}

void gpu_begin_label(const struct gpu *gpu, VkCommandBuffer commands, const char *text)
{
    VkDebugUtilsLabelEXT label = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, text };
    INSTANCE_FUNCTION(gpu, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
}

void gpu_end_label(const struct gpu *gpu, VkCommandBuffer commands)
{
    INSTANCE_FUNCTION(gpu, vkCmdEndDebugUtilsLabelEXT)(commands);
}

struct heddle_run_statistics gpu_statistics(const struct gpu *gpu)
{
    struct heddle_run_statistics statistics = { 0 };
    if (gpu->is_heddle)
        ((PFN_vkGetRunStatisticsHEDDLE)vkGetDeviceProcAddr(
            gpu->device, "vkGetRunStatisticsHEDDLE"))(gpu->device, &statistics);
    return statistics;
}

const struct heddle_lint_finding *gpu_take_finding(const struct gpu *gpu)
{
    struct heddle_lint_finding finding;
    bool found =
        gpu->is_heddle && ((PFN_vkTakeLintFindingHEDDLE)vkGetDeviceProcAddr(
                              gpu->device, "vkTakeLintFindingHEDDLE"))(gpu->device, &finding);
    return found ? duplicate(&finding, sizeof finding) : NULL;
}
