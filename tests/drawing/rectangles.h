/* Rectangles of whole pixels, on the device and in the picture that a test expects. */
#ifndef HEDDLE_TESTS_DRAWING_RECTANGLES_H
#define HEDDLE_TESTS_DRAWING_RECTANGLES_H

#include "tests/drawing/harness.h"

/* Of the viewport, as in the shaders. */
#define WIDTH 128
#define HEIGHT 96

struct pipeline_parts rectangle_parts(const struct target *target, const char *fragment);
/* At a depth of 0.5. The value is a push constant. */
void draw_rectangle(VkCommandBuffer commands, VkPipelineLayout layout, VkRect2D box,
                    uint32_t value);
/* Rectangles side by side, whose values count up. Only the vertex shader reads push constants. */
struct pipeline_parts row_parts(const struct target *target);
void draw_row(VkCommandBuffer commands, VkPipelineLayout layout, VkRect2D box, uint32_t value,
              uint32_t count);
void fill_rectangle(uint32_t *pixels, VkRect2D box, uint32_t value);
/* Ends the pass and runs the commands. The image has a word for each pixel. */
void expect_picture(VkCommandBuffer commands, const struct image *image, const uint32_t *expected);

#endif
