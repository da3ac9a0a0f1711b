/* What the tests of multisampling share. */
#ifndef HEDDLE_TESTS_DRAWING_SAMPLES_H
#define HEDDLE_TESTS_DRAWING_SAMPLES_H

#include "tests/drawing/harness.h"

#define SAMPLES 4

/* Vulkan's standard locations, from a pixel's corner. */
extern const double sample_places[SAMPLES][2];

union texel {
    float floats[4];
    uint32_t words[4];
};

/* A set of one descriptor of each of these types, and a layout for drawing or computing with it. */
VkDescriptorSet make_set_of(uint32_t count, const VkDescriptorType *types,
                            VkPipelineBindPoint point, VkPipelineLayout *layout);
/* Records a fetch of every sample, by layer, row, column and then sample. The image may have one.
 */
const union texel *fetch_samples(VkCommandBuffer commands, const struct image *image,
                                 VkImageAspectFlags aspect);
/* Prints the place if two numbers are further apart than the tolerance. */
void expect_near(double found, double expected, double tolerance, const char *what, uint32_t place);

#endif
