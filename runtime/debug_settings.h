/* The debugging options, as the application and the environment give them. */
#ifndef HEDDLE_RUNTIME_DEBUG_SETTINGS_H
#define HEDDLE_RUNTIME_DEBUG_SETTINGS_H

#include <limits.h>
#include <stdio.h>

#include "heddle/vulkan_heddle.h"
#include "sim/sim.h"

/* In the order in which a trace tests them. */
enum trace_filter {
    FILTER_CORE,
    FILTER_WARP,
    FILTER_SUBGROUP,
    FILTER_PC,
    FILTER_GROUP_X,
    FILTER_GROUP_Y,
    FILTER_GROUP_Z,
    FILTER_LINE,
    FILTER_LANE,
    FILTER_COUNT,
};

struct debug_settings {
    uint64_t cycle_limit;  /* 0 for none */
    uint32_t printf_bytes; /* 0 for the default */
    bool lint, trace_as_json;
    char wave[PATH_MAX], trace[PATH_MAX]; /* empty for none */
    struct sim_span cycles, filters[FILTER_COUNT];
    char traced_shader[32]; /* a name of heddle_place's, or "all"; empty for the application's */
};

/* Also checks that the device with this name can do what they ask. */
bool read_debug_settings(struct debug_settings *settings, const struct heddle_options *options,
                         const char *device, char *error, size_t error_size);

/* As fopen, but "-" is a stream of its own on standard output. */
FILE *open_debug_file(const char *path, const char *mode);

#endif
