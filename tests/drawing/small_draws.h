/* A frame of many small draws, each a square of 4x4 pixels in a viewport of 256x256. */
#ifndef HEDDLE_TESTS_DRAWING_SMALL_DRAWS_H
#define HEDDLE_TESTS_DRAWING_SMALL_DRAWS_H

#include "tests/drawing/rectangles.h"

/* Between one draw and the next. */
enum change {
    CHANGE_NOTHING,
    CHANGE_VERTEX_PUSH,
    CHANGE_FRAGMENT_PUSH,
    CHANGE_PIPELINE, /* and the fragment shader's push constants */
    CHANGE_COUNT
};

struct small_draws {
    struct target target;
    VkPipelineLayout layout;
    VkPipeline pipelines[2], row_pipeline;
};

/* The target is a square with this side. */
void make_small_draws(struct small_draws *scene, uint32_t side);
/* Also ends the command buffer. */
void record_small_draws(VkCommandBuffer commands, const struct small_draws *scene,
                        enum change change, uint32_t draws);

#endif
