/* Render passes and framebuffers. Each subpass is drawn on its own, through memory. */
#ifndef HEDDLE_RUNTIME_RENDER_PASS_H
#define HEDDLE_RUNTIME_RENDER_PASS_H

#include "runtime/attachment_formats.h"
#include "runtime/resolve.h"

/* What one subpass does with an attachment. An aspect that is not loaded or cleared is undefined.
 */
struct attachment_use {
    uint32_t index; /* in the framebuffer */
    VkImageAspectFlags loaded, cleared;
    bool stored;
    /* With multiview, the views that only later subpasses use, and their aspects to clear. */
    uint32_t later_views;
    VkImageAspectFlags later_cleared;
};

struct subpass {
    struct attachment_formats attachments;
    struct attachment_use uses[TILE_ATTACHMENTS];
    uint32_t views; /* a bit for each; 0 without multiview */
    struct subpass_resolve {
        struct attachment_use use;  /* of the target */
        struct resolve_modes modes; /* both NONE if there is none */
    } resolves[TILE_ATTACHMENTS];
    bool reads_own_clear; /* as an input attachment, and so from memory */
};

struct render_pass {
    struct object base;
    uint32_t subpass_count;
    struct subpass subpasses[];
};
DEFINE_HANDLE(render_pass, VkRenderPass, RENDER_PASS)

struct framebuffer {
    struct object base;
    uint32_t layers;
    uint32_t view_count; /* 0 if it is imageless */
    VkImageView views[];
};
DEFINE_HANDLE(framebuffer, VkFramebuffer, FRAMEBUFFER)

#endif
