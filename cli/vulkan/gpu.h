/* gpu.h: a Vulkan device, Heddle's or another driver's, reached through the system's loader. */
#ifndef CLI_GPU_H
#define CLI_GPU_H

#include "cli/job/job.h"
#include "heddle/vulkan_heddle.h"

#define REFERENCE_DRIVER "llvmpipe"

struct device_options {
    const char *device, *config; /* NULL: from the environment, or the default */
    string_list overrides;
    uint64_t cycle_limit;
    bool lint;
    struct heddle_debug_options debug;
    struct heddle_debugging debugging;
    /* May be NULL. It gets each report first, and returns whether that is dealt with. */
    bool (*hear)(const struct heddle_report *report);
};

struct gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceSubgroupProperties subgroup;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes; /* zeros if it has no control */
    LIST(VkExtensionProperties) extensions;

    bool is_heddle;
    struct heddle_device_info heddle;
    bool (*hear)(const struct heddle_report *report);

    VkDevice device; /* this and the rest are from gpu_open */
    uint32_t queue_family;
    VkQueue queue;
    bool has_timestamps;

    /* The driver's own account of why a call fails. */
    const char *error;
    size_t error_offset;
};

/* The path by which the Vulkan loader finds the driver. */
const char *heddle_manifest(void);
/* The device option for another driver, given a part of its name or of its device's. */
const char *other_driver(const char *name);

/* Finds the device, and builds no model of it. */
struct gpu *gpu_find(const struct device_options *options, requirement_list requirements);
/* The same, but another driver's device that is not there gives NULL. */
struct gpu *gpu_find_if_present(const struct device_options *options,
                                requirement_list requirements);
/* Also creates the logical device, with every feature that the command knows and the device has. */
struct gpu *gpu_open(const struct device_options *options, requirement_list requirements);
void gpu_close(struct gpu *gpu);

/* "rtl", "emu" and so on, or the other driver's name for its device. */
const char *gpu_name(const struct gpu *gpu);
/* What a timestamp counts on Heddle: "cycles" or "instructions". */
const char *gpu_tick_unit(const struct gpu *gpu);
bool gpu_has_extension(const struct gpu *gpu, const char *name);
/* Zeros on another driver. */
struct heddle_run_statistics gpu_statistics(const struct gpu *gpu);
/* NULL if there is no more, and on another driver. */
const struct heddle_lint_finding *gpu_take_finding(const struct gpu *gpu);

/* Names from a script, for profiles and graphics debuggers. */
void gpu_name_pipeline(const struct gpu *gpu, VkPipeline pipeline, const char *name);
void gpu_begin_label(const struct gpu *gpu, VkCommandBuffer commands, const char *text);
void gpu_end_label(const struct gpu *gpu, VkCommandBuffer commands);

/* Fails unless the call succeeded, with the driver's own words if it gave any. */
void gpu_check(const struct gpu *gpu, VkResult result, struct place place, const char *call);
#define GPU_CALL(gpu, place, function, ...) gpu_check(gpu, function(__VA_ARGS__), place, #function)
/* Fails on a value that is past a limit of the device. */
void check_limit(const struct gpu *gpu, struct place place, const char *what, uint64_t value,
                 uint64_t limit);

#endif
