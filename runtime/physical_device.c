/* The physical device and the options that choose it. Nothing here keeps a device open. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/isa.h"
#include "boards/serial/serial.h"
#include "heddle/config_file.h"
#include "runtime/instance.h"

/* These stand in when the environment is bad, so they ignore all of it. */
static const struct heddle_options plain_options = { "rtl", "default" };

static const char *choose(const char *option, const char *variable, const char *fallback)
{
    const char *value = option ? option : getenv(variable);
    return value && *value ? value : fallback;
}

/* A board has the config of its bitstream, so only the compiler's keys can change. */
static VkResult identify_board(const char *port, const struct heddle_options *options,
                               struct serial_board *board, char *error, size_t error_size)
{
    struct heddle_config untouched, chosen;
    memset(&untouched, 0xff, sizeof untouched);
    untouched.tuning = (struct heddle_tuning){ 0 };
    chosen = untouched;
    if (!heddle_config_override(&chosen, options->overrides, options->override_count, error,
                                error_size))
        return VK_ERROR_INITIALIZATION_FAILED;
    if (options->config ||
        memcmp(&untouched, &chosen, offsetof(struct heddle_config, tuning)) != 0) {
        snprintf(error, error_size,
                 "a board's config is fixed by its bitstream: give --config and --set to heddle "
                 "flash");
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    if (!serial_identify(port, board, error, error_size))
        return VK_ERROR_DEVICE_LOST;
    board->config.tuning = chosen.tuning;
    return VK_SUCCESS;
}

/* Unless the host is out of memory, a failure leaves its cause in `error`. */
static VkResult apply_options(struct physical_device *physical,
                              const struct heddle_options *options, char *error, size_t error_size)
{
    const char *device = choose(options->device, "HEDDLE_DEVICE", "rtl");
    const char *config_name = choose(options->config, "HEDDLE_CONFIG", "default");
    const char *port = serial_port_of(device);
    enum sim_kind kind = SIM_RTL;
    struct heddle_config config;
    struct serial_board board = { 0 };
    struct debug_settings debugging = { 0 };
    if (options != &plain_options &&
        !read_debug_settings(&debugging, options, device, error, error_size))
        return VK_ERROR_INITIALIZATION_FAILED;
    if (port) {
        VkResult result = identify_board(port, options, &board, error, error_size);
        if (result != VK_SUCCESS)
            return result;
        config_name = board.name;
        config = board.config;
    } else if (!sim_kind_from_name(device, &kind)) {
        snprintf(error, error_size, "unknown device '%s'%s: use rtl, emu, check or serial:PORT",
                 device, options->device ? "" : " in HEDDLE_DEVICE");
        return VK_ERROR_INITIALIZATION_FAILED;
    } else if (!(options == &plain_options ? heddle_config_load : heddle_config_choose)(
                   &config, config_name, options->overrides, options->override_count, error,
                   error_size)) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    if (debugging.lint && !config.descriptor_unit) {
        snprintf(error, error_size,
                 "lint watches the descriptor unit, so it needs descriptor_unit = 1");
        return VK_ERROR_INITIALIZATION_FAILED;
    }

    const char *print_after = options->debug.print_after ? options->debug.print_after : "";
    size_t bytes = strlen(device) + strlen(config_name) + strlen(print_after) + 3;
    char *device_copy = object_reallocate(&physical->base, NULL, bytes);
    if (!device_copy)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    char *config_copy = stpcpy(device_copy, device) + 1;
    char *print_after_copy = stpcpy(config_copy, config_name) + 1;
    stpcpy(print_after_copy, print_after);

    object_free(&physical->base, physical->strings);
    physical->strings = device_copy;
    physical->kind = kind;
    physical->has_screen = board.has_screen;
    physical->info = (struct heddle_device_info){
        device_copy, config_copy, config, ISA_HASH, sim_counts_cycles(kind), board.clock_hz
    };
    physical->options = (struct heddle_options){ .debug = options->debug,
                                                 .report = options->report,
                                                 .user = options->user,
                                                 .lint = options->lint };
    physical->debugging = debugging;
    physical->options.debug.check_indices = debugging.lint;
    physical->options.debug.print_after = *print_after_copy ? print_after_copy : NULL;
    return VK_SUCCESS;
}

struct physical_device *physical_device_create(struct instance *instance)
{
    struct physical_device *physical =
        object_create(&instance->base, NULL, VK_OBJECT_TYPE_PHYSICAL_DEVICE, sizeof *physical);
    if (!physical)
        return NULL;
    physical->instance = instance;

    /* A bad environment fails only vkCreateDevice, since options may yet replace it. */
    VkResult result = apply_options(physical, &(struct heddle_options){ 0 },
                                    physical->environment_error, ERROR_BYTES);
    if (*physical->environment_error)
        result = apply_options(physical, &plain_options, (char[ERROR_BYTES]){ 0 }, ERROR_BYTES);
    if (result == VK_SUCCESS)
        return physical;
    physical_device_destroy(physical);
    return NULL;
}

void physical_device_destroy(struct physical_device *physical)
{
    if (physical)
        object_free(&physical->base, physical->strings);
    object_destroy(physical);
}

VkResult heddle_SetOptionsHEDDLE(VkPhysicalDevice handle, const struct heddle_options *options)
{
    struct physical_device *physical = physical_device_from(handle);
    char error[ERROR_BYTES];
    VkResult result = apply_options(physical, options, error, sizeof error);
    if (result == VK_SUCCESS)
        physical->environment_error[0] = '\0';
    else if (result != VK_ERROR_OUT_OF_HOST_MEMORY)
        send_report(physical->instance, options,
                    &(struct heddle_report){ HEDDLE_REPORT_ERROR, error, HEDDLE_NO_OFFSET });
    return result;
}

void heddle_GetDeviceInfoHEDDLE(VkPhysicalDevice handle, struct heddle_device_info *info)
{
    *info = physical_device_from(handle)->info;
}

/* Any core has the rest. */
static const enum core_part extension_needs[EXTENSION_COUNT] = {
    [EXTENSION_EXT_extended_dynamic_state2] = RASTERIZER,
    [EXTENSION_EXT_extended_dynamic_state] = RASTERIZER,
    [EXTENSION_EXT_index_type_uint8] = RASTERIZER,
    [EXTENSION_EXT_load_store_op_none] = RASTERIZER,
    [EXTENSION_EXT_primitive_topology_list_restart] = RASTERIZER,
    [EXTENSION_EXT_shader_viewport_index_layer] = RASTERIZER,
    [EXTENSION_EXT_transform_feedback] = RASTERIZER,
    [EXTENSION_KHR_create_renderpass2] = RASTERIZER,
    [EXTENSION_KHR_depth_stencil_resolve] = RASTERIZER,
    [EXTENSION_KHR_draw_indirect_count] = RASTERIZER,
    [EXTENSION_KHR_dynamic_rendering] = RASTERIZER,
    [EXTENSION_KHR_imageless_framebuffer] = RASTERIZER,
    [EXTENSION_KHR_multiview] = RASTERIZER,
    [EXTENSION_KHR_sampler_mirror_clamp_to_edge] = TEXTURE_UNIT,
    [EXTENSION_KHR_separate_depth_stencil_layouts] = RASTERIZER,
    [EXTENSION_KHR_shader_draw_parameters] = RASTERIZER,
};

VkResult heddle_EnumerateDeviceExtensionProperties(VkPhysicalDevice handle, const char *layer,
                                                   uint32_t *count,
                                                   VkExtensionProperties *properties)
{
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    VkExtensionProperties all[EXTENSION_COUNT + 1] = {
        { VK_HEDDLE_SIMULATION_EXTENSION_NAME, VK_HEDDLE_SIMULATION_SPEC_VERSION },
    };
    uint32_t available = 1;
    for (enum extension i = INSTANCE_EXTENSION_COUNT; i < EXTENSION_COUNT; i++) {
        if (!extension_needs[i] || has_part(physical_device_from(handle), extension_needs[i]))
            all[available++] = extension_properties[i];
    }
    return enumerate(all, sizeof *all, available, count, properties);
}

VkResult heddle_EnumerateDeviceLayerProperties(VkPhysicalDevice handle, uint32_t *count,
                                               VkLayerProperties *properties)
{
    return enumerate_count(0, count, properties);
}
