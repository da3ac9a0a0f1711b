/* environment.h: the variables with which another Vulkan program runs on Heddle. */
#ifndef CLI_ENVIRONMENT_H
#define CLI_ENVIRONMENT_H

#include "cli/vulkan/gpu.h"

/* This command's own environment, with Heddle as the only driver, on that device and config.
 * It opens the device first: here a bad config gets its message, and a model that must be built
 * says so. */
string_list driver_environment(const struct device_options *device);

void set_variable(string_list *environment, const char *name, const char *value);
/* Adds to the value that this command was given, if any. */
void extend_variable(string_list *environment, const char *name, const char *separator,
                     const char *value);

#endif
