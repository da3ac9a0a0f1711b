/* The state that either a pipeline or a command may set. */
#ifndef HEDDLE_RUNTIME_DYNAMIC_STATE_H
#define HEDDLE_RUNTIME_DYNAMIC_STATE_H

#include <vulkan/vulkan_core.h>

#include "compiler/library/stage_layouts.h"
#include "heddle/graphics.h"

/* These become code, so each setting of them has a fragment program of its own. */
struct depth_stencil_tests {
    bool depth_test, depth_write, stencil_test;
    uint8_t depth_compare; /* VkCompareOp */
    struct heddle_stencil_face faces[2];
};

struct dynamic_state {
    VkViewport viewports[STAGE_MAX_VIEWPORTS];
    VkRect2D scissors[STAGE_MAX_VIEWPORTS];
    float line_width;
    struct depth_bias {
        float constant, clamp, slope;
    } bias;
    float blend_constants[4];
    uint32_t compare_masks[2], write_masks[2], references[2]; /* stencil: front and back */
    struct depth_stencil_tests tests;
    uint8_t viewport_count, topology, cull_mode, front_face; /* by their Vulkan numbers */
    bool restart, discards, biases_depth;
    uint8_t unused;
};

/* What can be dynamic by itself. */
enum dynamic_part {
    DYNAMIC_VIEWPORTS = 1 << 0,
    DYNAMIC_SCISSORS = 1 << 1,
    DYNAMIC_VIEWPORT_COUNT = 1 << 2,
    DYNAMIC_SCISSOR_COUNT = 1 << 3,
    DYNAMIC_LINE_WIDTH = 1 << 4,
    DYNAMIC_BIAS = 1 << 5,
    DYNAMIC_BIAS_ENABLE = 1 << 6,
    DYNAMIC_BLEND_CONSTANTS = 1 << 7,
    DYNAMIC_DEPTH_BOUNDS = 1 << 8,
    DYNAMIC_DEPTH_TEST = 1 << 9,
    DYNAMIC_DEPTH_WRITE = 1 << 10,
    DYNAMIC_DEPTH_COMPARE = 1 << 11,
    DYNAMIC_STENCIL_TEST = 1 << 12,
    DYNAMIC_STENCIL_FACES = 1 << 13,
    DYNAMIC_COMPARE_MASKS = 1 << 14,
    DYNAMIC_WRITE_MASKS = 1 << 15,
    DYNAMIC_REFERENCES = 1 << 16,
    DYNAMIC_CULL_MODE = 1 << 17,
    DYNAMIC_FRONT_FACE = 1 << 18,
    DYNAMIC_TOPOLOGY = 1 << 19,
    DYNAMIC_RESTART = 1 << 20,
    DYNAMIC_DISCARD = 1 << 21,
    DYNAMIC_STRIDES = 1 << 22,

    DYNAMIC_STENCIL =
        DYNAMIC_STENCIL_FACES | DYNAMIC_COMPARE_MASKS | DYNAMIC_WRITE_MASKS | DYNAMIC_REFERENCES,
    DYNAMIC_TESTS = DYNAMIC_DEPTH_TEST | DYNAMIC_DEPTH_WRITE | DYNAMIC_DEPTH_COMPARE |
                    DYNAMIC_STENCIL_TEST | DYNAMIC_STENCIL,
    DYNAMIC_BEFORE_DISCARD = DYNAMIC_TOPOLOGY | DYNAMIC_RESTART | DYNAMIC_DISCARD | DYNAMIC_STRIDES,
};

/* 0 if Heddle lacks it. */
uint32_t dynamic_parts_of(VkDynamicState state);
void copy_dynamic_parts(struct dynamic_state *to, const struct dynamic_state *from, uint32_t parts);

/* The tests as they act on an attachment with these aspects, and zero where they do not. */
struct depth_stencil_tests tests_on(const struct dynamic_state *state, VkImageAspectFlags aspects);
bool tests_write(struct depth_stencil_tests tests);

#endif
