/* build.h: turns sources into a model, with Verilator and the C++ compiler. */
#ifndef HEDDLE_SIM_MODEL_BUILD_H
#define HEDDLE_SIM_MODEL_BUILD_H

#include "sim/model/load.h"

#define MODEL_FILE "model.so"
#define MODEL_OPTIONS_FILE "options.f" /* one of the sources, with more options for Verilator */

struct model_source {
    char *name, *text;
    size_t size;
};

/* Adds the tools and their options to a cache key. Both functions set the device's error. */
bool model_add_build_key(uint64_t *key, struct device *device);
/* Leaves MODEL_FILE in the folder, which must be empty. */
bool model_build(const struct model_source *sources, size_t count,
                 const struct model_design *design, const char *folder, struct device *device);

#endif
