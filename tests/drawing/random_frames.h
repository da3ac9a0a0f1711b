/* Random render passes and transfers on a swapchain's image, beside the picture that they should
 * leave. Their few colours often repeat, so that many stores have nothing to change. */
#ifndef HEDDLE_TESTS_DRAWING_RANDOM_FRAMES_H
#define HEDDLE_TESTS_DRAWING_RANDOM_FRAMES_H

#include "tests/drawing/rectangles.h"
#include "tests/runtime/presenting.h"

#define FRAME_USAGE                                                                                \
    (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |                       \
     VK_IMAGE_USAGE_TRANSFER_DST_BIT)

/* The chain is at most WIDTH wide, and passes reach only its first HEIGHT rows. Pixels are
 * 0xAARRGGBB, with every channel 0 or 255. */
struct frames {
    struct image image;
    uint32_t expected[HEIGHT * WIDTH];
};

/* Clears an acquired image in a render pass. */
void start_frames(VkCommandBuffer commands, struct frames *frames, const struct chain *chain,
                  uint32_t index);
/* Further attachments make the tiles lower. */
struct target target_on(VkCommandBuffer commands, const struct frames *frames, bool clears,
                        uint32_t more_attachments);
void record_random_pass(VkCommandBuffer commands, struct frames *frames);
void record_random_transfer(VkCommandBuffer commands, struct frames *frames);
/* Ends and runs the commands. */
void expect_frame(VkCommandBuffer commands, const struct frames *frames);

#endif
