/* Random rectangles that go to layers, viewports or views, beside the pictures that they should
 * leave in a target of R32_UINT colours, which ends with D32_SFLOAT. */
#ifndef HEDDLE_TESTS_DRAWING_ROUTED_H
#define HEDDLE_TESTS_DRAWING_ROUTED_H

#include "tests/drawing/random_draws.h"

#define VIEWPORTS 16
#define VIEWPORT_SIDE 64 /* or twice that */

#define ONE_COLOR .formats = { VK_FORMAT_R32_UINT, VK_FORMAT_D32_SFLOAT }

/* What a pipeline's shaders do. */
enum {
    WRITES_LAYER = 1,
    WRITES_VIEWPORT = 2,
    READS_VIEW = 4,
    READS_INPUT = 8,
    HAS_GEOMETRY = 16,
    HAS_PATCHES = 32, /* not with a geometry shader */
    RESTARTS = 64,    /* a list of triangles with 8-bit indices, in place of a strip */
};

struct routed {
    struct target target;
    VkCommandBuffer commands;
    VkPipelineLayout layout;
    VkDescriptorSetLayout input_layout;
    VkViewport viewports[VIEWPORTS];
    VkRect2D scissors[VIEWPORTS];
    uint32_t attachment; /* that the subpass draws to; its input is number 0 */
    uint32_t views;      /* of the subpass, or 0 */
    uint32_t *colors[2];
    float *depths;
    uint32_t fragments; /* so far */
};

/* For a scene whose target's first part is filled in. Begins its commands. */
void open_routed(struct routed *scene);
/* With `fixed` the pipeline holds the scene's viewports, and else they are dynamic. */
VkPipeline make_routed_pipeline(const struct routed *scene, uint32_t habits, uint32_t subpass,
                                bool fixed);
/* Rectangles for the layers from `first_layer` up to `end_layer`. */
void draw_routed(struct routed *scene, uint32_t habits, uint32_t count, uint32_t first_layer,
                 uint32_t end_layer);
/* These two change only the expected pictures. A box may reach outside the target. */
void expect_color(struct routed *scene, uint32_t attachment, uint32_t layer, VkRect2D box,
                  uint32_t value);
void expect_depth(struct routed *scene, uint32_t layer, VkRect2D box, float depth);
/* Ends the pass, runs the commands, and compares all layers of all attachments. */
void close_routed(struct routed *scene);
/* The ticks of a pass that has one such draw, to the last `touched` layers. It takes the place of
 * all the calls above, but compares nothing. */
uint64_t time_routed(struct routed *scene, uint32_t habits, uint32_t count, uint32_t touched);

#endif
