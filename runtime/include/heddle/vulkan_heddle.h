/* VK_HEDDLE_simulation: Heddle's private device extension.
 *
 * Its presence in vkEnumerateDeviceExtensionProperties identifies the driver. It need not be
 * enabled, and it uses no sType and no non-dispatchable handle, so layers that do not know it pass
 * its calls through and stay silent. Get the functions that take a VkPhysicalDevice from
 * vkGetInstanceProcAddr, and the others from vkGetDeviceProcAddr. */
#ifndef HEDDLE_VULKAN_HEDDLE_H
#define HEDDLE_VULKAN_HEDDLE_H

#include <vulkan/vulkan_core.h>

#include "heddle/compiler.h"
#include "heddle/config.h"
#include "heddle/program.h"

#ifdef __cplusplus
extern "C" {
#endif

#define VK_HEDDLE_SIMULATION_EXTENSION_NAME "VK_HEDDLE_simulation"
#define VK_HEDDLE_SIMULATION_SPEC_VERSION 1

enum heddle_report_kind {
    HEDDLE_REPORT_ERROR, /* why the call in progress fails */
    HEDDLE_REPORT_WARNING,
    HEDDLE_REPORT_INFO,        /* the IR that debug.print_after asked for */
    HEDDLE_REPORT_MODEL_BUILD, /* vkCreateDevice starts to build a Verilator model */
    HEDDLE_REPORT_DEVICE_LOST, /* why, such as a `check` mismatch; from the first call to fail */
};

struct heddle_report {
    enum heddle_report_kind kind;
    const char *text;    /* no final newline; valid during the callback */
    size_t spirv_offset; /* in bytes, or HEDDLE_NO_OFFSET */
};

/* Zero is the default for every field. The driver copies the strings. */
struct heddle_options {
    const char *device;           /* NULL: $HEDDLE_DEVICE, or else "rtl" */
    const char *config;           /* a name or a file; NULL: $HEDDLE_CONFIG, or else "default" */
    const char *const *overrides; /* each "KEY=VALUE" */
    uint32_t override_count;
    /* A submit that runs longer loses the device. Counts instructions on `emu`. */
    uint64_t cycle_limit;
    struct heddle_debug_options debug;
    /* NULL: reports go to the VK_EXT_debug_utils messengers instead. */
    void (*report)(void *user, const struct heddle_report *report);
    void *user;
    /* Collects findings for vkTakeLintFindingHEDDLE. `rtl` then runs as `check`; a board cannot. */
    bool lint;
};

/* Call before asking for the physical device's properties, which follow the config, and while it
 * has no VkDevice. On bad options it reports one error and changes nothing. It builds no model.
 * A board that cannot be reached gives VK_ERROR_DEVICE_LOST. */
typedef VkResult(VKAPI_PTR *PFN_vkSetOptionsHEDDLE)(VkPhysicalDevice physical_device,
                                                    const struct heddle_options *options);

struct heddle_device_info {
    const char *device, *config_name; /* valid until the options change */
    struct heddle_config config;
    uint64_t isa_hash;
    bool counts_cycles; /* if false, timestamps and `ticks` count instructions */
    uint32_t clock_hz;  /* of a board; 0 for a device on the host */
};

typedef void(VKAPI_PTR *PFN_vkGetDeviceInfoHEDDLE)(VkPhysicalDevice physical_device,
                                                   struct heddle_device_info *info);

#define HEDDLE_MAX_COUNTERS 64

struct heddle_counter {
    const char *name, *description; /* static; backend-rtl/device/layouts.py lists them */
    uint64_t value;
};

/* Totals since vkCreateDevice: subtract two readings. */
struct heddle_run_statistics {
    /* These two advance while a submit runs. */
    uint64_t ticks;         /* core cycles, commands included */
    uint64_t simulation_ns; /* CPU time that the host spent running the device */
    /* The hardware's counters, as of the last finished submit. They run only during dispatches,
     * and on a board only in submits that start after the first reading. */
    uint32_t counter_count;
    struct heddle_counter counters[HEDDLE_MAX_COUNTERS];
};

/* Any thread may call this at any time. */
typedef void(VKAPI_PTR *PFN_vkGetRunStatisticsHEDDLE)(VkDevice device,
                                                      struct heddle_run_statistics *statistics);

/* An instruction whose descriptor index differed between active lanes, with no NonUniform mark. */
struct heddle_lint_finding {
    struct heddle_slot slot; /* the binding */
    uint32_t instruction;
    uint32_t line;   /* 0, and the file empty, without debug information */
    char file[4096]; /* as the module names it */
};

/* Gives one finding that no earlier call gave, or returns false. Those of a pipeline go when it is
 * destroyed. Any thread may call this at any time. */
typedef VkBool32(VKAPI_PTR *PFN_vkTakeLintFindingHEDDLE)(VkDevice device,
                                                         struct heddle_lint_finding *finding);

/* Wraps a binary from heddle_program_save in a valid SPIR-V module with the entry point "main". A
 * pipeline made from that module runs the binary's machine code. Returns the module's size in
 * bytes, and writes it unless `words` is NULL. */
typedef size_t(VKAPI_PTR *PFN_vkWrapProgramHEDDLE)(VkDevice device, const void *binary,
                                                   size_t binary_bytes, uint32_t *words);

#ifdef __cplusplus
}
#endif

#endif
