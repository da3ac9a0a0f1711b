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
#include "heddle/debugging.h"
#include "heddle/program.h"

#ifdef __cplusplus
extern "C" {
#endif

#define VK_HEDDLE_SIMULATION_EXTENSION_NAME "VK_HEDDLE_simulation"
#define VK_HEDDLE_SIMULATION_SPEC_VERSION 2

enum heddle_report_kind {
    HEDDLE_REPORT_ERROR, /* why the call in progress fails */
    HEDDLE_REPORT_WARNING,
    HEDDLE_REPORT_INFO,        /* the IR that debug.print_after asked for */
    HEDDLE_REPORT_MODEL_BUILD, /* vkCreateDevice starts to build a Verilator model */
    HEDDLE_REPORT_DEVICE_LOST, /* why, such as a `check` mismatch; from the first call to fail */
    /* These two come from the first call that submits or waits once the shader's submit has run. */
    HEDDLE_REPORT_PRINTF,         /* one message of a shader's, which may hold newlines */
    HEDDLE_REPORT_PRINTF_DROPPED, /* so many did not fit */
};

struct heddle_report {
    enum heddle_report_kind kind;
    const char *text;                 /* no final newline; valid during the callback */
    size_t spirv_offset;              /* in bytes, or HEDDLE_NO_OFFSET */
    const struct heddle_place *place; /* of a printf; it has no instruction */
    /* Those of a device that was lost to a hang, which the text lists from its second line on. */
    const struct heddle_warp *warps;
    uint32_t count; /* of warps, or of dropped messages */
};

/* Zero is the default for every field. The driver copies the strings. */
struct heddle_options {
    const char *device;           /* NULL: $HEDDLE_DEVICE, or else "rtl" */
    const char *config;           /* a name or a file; NULL: $HEDDLE_CONFIG, or else "default" */
    const char *const *overrides; /* each "KEY=VALUE" */
    uint32_t override_count;
    /* A submit that runs longer loses the device. Counts instructions on `emu`.
     * 0: $HEDDLE_MAX_CYCLES, or else no limit. */
    uint64_t cycle_limit;
    struct heddle_debug_options debug;
    /* NULL: reports go to the VK_EXT_debug_utils messengers instead. */
    void (*report)(void *user, const struct heddle_report *report);
    void *user;
    /* Collects findings for vkTakeLintFindingHEDDLE. `rtl` then runs as `check`; a board cannot.
     * Without it, $HEDDLE_LINT sends them as warnings. */
    bool lint;
    struct heddle_debugging debugging;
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

/* Gives one finding that no earlier call gave, or returns false. Any thread may call this at any
 * time. */
typedef VkBool32(VKAPI_PTR *PFN_vkTakeLintFindingHEDDLE)(VkDevice device,
                                                         struct heddle_lint_finding *finding);

/* Has the running submit end as if it had passed its cycle limit. If none is running, it gives
 * false, and the next one ends so. A signal handler may call this. */
typedef VkBool32(VKAPI_PTR *PFN_vkStopHEDDLE)(VkDevice device);

/* Wraps a binary from heddle_program_save in a valid SPIR-V module with the entry point "main". A
 * pipeline made from that module runs the binary's machine code. Returns the module's size in
 * bytes, and writes it unless `words` is NULL. */
typedef size_t(VKAPI_PTR *PFN_vkWrapProgramHEDDLE)(VkDevice device, const void *binary,
                                                   size_t binary_bytes, uint32_t *words);

#ifdef __cplusplus
}
#endif

#endif
