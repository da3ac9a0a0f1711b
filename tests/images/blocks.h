/* Compressed blocks for tests and benchmarks. */
#ifndef HEDDLE_TESTS_IMAGES_BLOCKS_H
#define HEDDLE_TESTS_IMAGES_BLOCKS_H

#include "tests/runtime/image_harness.h"

/* For a whole image, as `upload` takes them. BC6H's and BC7's go through their modes in turn, and
 * BC7's through every pattern in 512 blocks. */
struct buffer make_random_blocks(const VkImageCreateInfo *info);

#endif
