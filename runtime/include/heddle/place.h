/* A place in the code that a device holds. Part of VK_HEDDLE_simulation. */
#ifndef HEDDLE_PLACE_H
#define HEDDLE_PLACE_H

#include <vulkan/vulkan_core.h>

#include "heddle/reflection.h"

struct heddle_place {
    /* A device numbers its programs from 1, and never uses a number twice. A compute pipeline has
     * one program; a graphics pipeline has one for each variant of each stage. */
    uint32_t program;
    enum heddle_stage stage;
    VkPipeline pipeline; /* VK_NULL_HANDLE for one of the driver's own shaders */
    const char *name;    /* static: the stage's, or for the driver's own shader one like "tile" */
    uint32_t pc;         /* an instruction's index */
    uint32_t line;       /* 0, and the file empty, without debug information */
    char instruction[160];
    char file[4096]; /* as the module names it */
};

#endif
