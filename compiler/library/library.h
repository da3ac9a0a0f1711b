/* Shaders that the driver runs for its own purposes, embedded as SPIR-V. */
#ifndef HEDDLE_COMPILER_LIBRARY_H
#define HEDDLE_COMPILER_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

#include "compiler/library/parameters.h"

enum library_shader {
    LIBRARY_COPY,
    LIBRARY_FILL,
    LIBRARY_COPY_QUERIES,
    LIBRARY_COPY_BOX,
    LIBRARY_CLEAR_IMAGE,
    LIBRARY_BLIT,
    LIBRARY_DECODE_BLOCKS,
    LIBRARY_RESOLVE,
    LIBRARY_MULTISAMPLED_TILE,
    LIBRARY_SETUP,
    LIBRARY_FIND_STRIPS,
    LIBRARY_PRESENT,
    LIBRARY_BATCH,
    LIBRARY_PLAN_TILES,
    LIBRARY_SELECT_LAYER,
    LIBRARY_TILE,
    LIBRARY_FEEDBACK,
    LIBRARY_ASSEMBLE,
    LIBRARY_PLAN_GEOMETRY,
    LIBRARY_GATHER_PRIMITIVES,
    LIBRARY_PLAN_PATCHES,
    LIBRARY_TESSELLATE,
    LIBRARY_SHADER_COUNT
};

struct library_module {
    const uint32_t *words;
    size_t bytes;
    const char *name;
};

extern const struct library_module library_modules[LIBRARY_SHADER_COUNT];

#endif
