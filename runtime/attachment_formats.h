/* The formats and samples that a subpass, a dynamic rendering or a pipeline draws to. */
#ifndef HEDDLE_RUNTIME_ATTACHMENT_FORMATS_H
#define HEDDLE_RUNTIME_ATTACHMENT_FORMATS_H

#include "runtime/device.h"
#include "runtime/tile_layout.h"

struct attachment_formats {
    enum format formats[TILE_ATTACHMENTS];    /* FORMAT_NONE where there is no attachment */
    VkImageAspectFlags depth_stencil_aspects; /* dynamic rendering may attach only one */
    uint32_t samples;                         /* 0 if no attachment says */
};

static inline VkImageAspectFlags format_aspects(enum format format)
{
    const struct format_info *info = &format_info[format];
    VkImageAspectFlags aspects = (info->depth_aspect ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                                 (info->stencil_aspect ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    return aspects || !format ? aspects : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkResult check_can_draw(const struct gpu *gpu);
VkResult check_color_count(const struct gpu *gpu, uint32_t count);
/* Fails unless Heddle can draw to it beside the others. `samples` may be 0. */
VkResult add_attachment_format(const struct gpu *gpu, struct attachment_formats *attachments,
                               uint32_t place, VkFormat format, uint32_t samples);
VkResult read_rendering_formats(const struct gpu *gpu, const VkPipelineRenderingCreateInfo *info,
                                struct attachment_formats *attachments);

#endif
