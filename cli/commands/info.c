/* info.c: `heddle info`. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/support/report.h"
#include "heddle/config_file.h"

#define KEY_ROW "%-26s %-11s %-40s %s\n"
#define MAX_LISTED_VALUES 16

struct heddle_device_info chosen_config(struct device_options options)
{
    options.device = "emu"; /* Any will do, but $HEDDLE_DEVICE may name another driver. */
    struct gpu *gpu = gpu_find(&options, (requirement_list){ 0 });
    struct heddle_device_info info = gpu->heddle;
    info.device = NULL;
    info.config_name = format("%s", info.config_name);
    gpu_close(gpu);
    return info;
}

static void add_count(json_t *report, const char *name, uint64_t value)
{
    json_object_set_new(report, name, json_integer((json_int_t)value));
}

static json_t *value_json(const struct heddle_config_key *key, uint32_t value)
{
    const char *name = heddle_config_value_name(key, value);
    return name ? json_string(name) : json_integer(value);
}

json_t *config_json(const struct heddle_config *config)
{
    json_t *values = json_object();
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++)
        json_object_set_new(values, key->name, value_json(key, heddle_config_value(config, key)));
    return values;
}

static void add_config(json_t *report, const struct heddle_device_info *info)
{
    json_object_set_new(report, "config", json_text(info->config_name));
    json_object_set_new(report, "isa_hash", json_sprintf("%016" PRIx64, info->isa_hash));
    json_object_update_new(report, config_json(&info->config));
    if (info->clock_hz)
        add_count(report, "clock_hz", info->clock_hz);
}

json_t *config_values_json(const struct heddle_config_key *key)
{
    if (!key->power_of_two && key->maximum - key->minimum >= MAX_LISTED_VALUES)
        return json_null();
    json_t *values = json_array();
    if (key->has_auto)
        json_array_append_new(values, value_json(key, 0));
    for (uint64_t value = key->minimum; value <= key->maximum;
         value += key->power_of_two ? value : 1)
        json_array_append_new(values, value_json(key, value));
    return values;
}

static json_t *keys_json(void)
{
    json_t *keys = json_object();
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++)
        json_object_set_new(keys, key->name,
                            json_pack("{s:s, s:s, s:I, s:I, s:o, s:b}", "meaning", key->meaning,
                                      "range", heddle_config_range(key).text, "minimum",
                                      (json_int_t)key->minimum, "maximum", (json_int_t)key->maximum,
                                      "values", config_values_json(key), "shapes_core",
                                      key->shapes_core));
    return keys;
}

/* The config's keys leave the report, for a table of their own. */
static void print_with_keys(json_t *report, const struct heddle_config *config)
{
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++)
        json_object_del(report, key->name);
    print_fields(report);
    printf("\n" KEY_ROW, "key", "value", "range", "meaning");
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        uint32_t value = heddle_config_value(config, key);
        const char *name = heddle_config_value_name(key, value);
        printf(KEY_ROW, key->name, name ? name : format("%u", value), heddle_config_range(key).text,
               key->meaning);
    }
}

static json_t *describe(const struct gpu *gpu)
{
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    uint32_t version = gpu->properties.apiVersion;
    json_t *report = json_pack(
        "{s:o, s:o, s:o}", "device", json_text(gpu_name(gpu)), "name",
        json_text(gpu->properties.deviceName), "vulkan",
        json_sprintf("%u.%u", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version)));
    if (gpu->is_heddle)
        add_config(report, &gpu->heddle);
    add_count(report, "subgroup_size", gpu->subgroup.subgroupSize);
    add_count(report, "max_workgroup_invocations", limits->maxComputeWorkGroupInvocations);
    add_count(report, "max_shared_bytes", limits->maxComputeSharedMemorySize);
    add_count(report, "max_push_constant_bytes", limits->maxPushConstantsSize);
    add_count(report, "max_descriptor_sets", limits->maxBoundDescriptorSets);
    json_t *extensions = json_array();
    FOR_EACH (extension, gpu->extensions)
        json_array_append_new(extensions, json_text(extension->extensionName));
    json_object_set_new(report, "extensions", extensions);
    return report;
}

enum status command_info(int argc, char **argv)
{
    static const char help[] =
        "Shows the device, its main limits, and each config key with its range.\v"
        "Examples:\n"
        "  heddle info\n"
        "  heddle info --set lanes=4 --json\n"
        "  heddle info --device vulkan:llvmpipe";
    struct shared_flags flags = { 0 };
    parse_flags(argc, argv, (struct argp){ .doc = help }, FLAGS_DEVICE | FLAGS_CONFIG, &flags);
    struct gpu *gpu = gpu_find(&flags.device, (requirement_list){ 0 });
    json_t *report = describe(gpu);
    if (gpu->is_heddle && flags.json)
        json_object_set_new(report, "keys", keys_json());
    if (gpu->is_heddle && !flags.json)
        print_with_keys(report, &gpu->heddle.config);
    else
        (flags.json ? print_json : print_fields)(report);
    gpu_close(gpu);
    return STATUS_OK;
}
