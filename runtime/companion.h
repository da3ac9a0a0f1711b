/* What a swapchain image keeps beside its texels, so that a frame moves fewer bytes through slow
 * memory. Every store of a tile keeps both parts right (compiler/library/tile_changes.glsl). No
 * other image can have them, since an application may write its memory through an alias. */
#ifndef HEDDLE_RUNTIME_COMPANION_H
#define HEDDLE_RUNTIME_COMPANION_H

#include <stdatomic.h>

#include "runtime/image.h"

struct companion {
    struct heap_range map; /* of the image's plain strips; see batch_layouts.h */
    uint32_t map_columns;
    /* Unless it is empty, the screen with the image in its middle. */
    struct heap_range picture;
    uint32_t first_pixel;         /* the address of the image in that */
    atomic_bool picture_is_stale; /* for good, once a transfer to the image has been recorded */
};

/* Records the commands that must run before the image is drawn to. False if the image would gain
 * nothing, may be written by shaders, or finds no memory. */
bool companion_create(struct command_buffer *commands, struct companion *companion,
                      const struct texels *texels, VkImageUsageFlags usage);
/* Accepts one that is all zeros. */
void companion_destroy(struct gpu *gpu, struct companion *companion);

/* Accepts NULL. */
static inline bool companion_has_picture(const struct companion *companion)
{
    return companion && companion->picture.bytes && !companion->picture_is_stale;
}

/* Every command that writes an image other than from a tile calls one of these. */
void record_transfer_to(struct command_buffer *commands, VkImage image);
void forget_companion(struct command_buffer *commands, struct companion *companion);

#endif
