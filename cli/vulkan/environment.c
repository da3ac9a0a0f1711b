#include "cli/vulkan/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void set_variable(string_list *environment, const char *name, const char *value)
{
    const char *setting = format("%s=%s", name, value);
    FOR_EACH (old, *environment)
        if (!strncmp(*old, setting, strlen(name) + 1))
            *old = setting;
    if (!getenv(name))
        APPEND(*environment, setting);
}

void extend_variable(string_list *environment, const char *name, const char *separator,
                     const char *value)
{
    const char *old = getenv(name);
    set_variable(environment, name, old && *old ? format("%s%s%s", old, separator, value) : value);
}

string_list driver_environment(const struct device_options *device)
{
    struct gpu *gpu = gpu_open(device, (requirement_list){ 0 });
    if (!gpu->is_heddle)
        fail("only Heddle's own devices can run another program: use rtl, emu, check or "
             "serial:PORT");
    gpu_close(gpu);

    string_list environment = { 0 };
    for (char **setting = environ; *setting; setting++)
        APPEND(environment, *setting);
    set_variable(&environment, "VK_DRIVER_FILES", heddle_manifest());
    set_variable(&environment, "VK_ICD_FILENAMES", heddle_manifest());
    if (device->device)
        set_variable(&environment, "HEDDLE_DEVICE", device->device);
    if (device->config) { /* The program may change its directory. */
        char *path = strpbrk(device->config, "./") ? realpath(device->config, NULL) : NULL;
        set_variable(&environment, "HEDDLE_CONFIG", path ? adopt_text(path) : device->config);
    }
    const char *overrides = NULL;
    FOR_EACH (override, device->overrides)
        overrides = overrides ? format("%s,%s", overrides, *override) : *override;
    if (overrides)
        extend_variable(&environment, "HEDDLE_SET", ",", overrides);
    return environment;
}
