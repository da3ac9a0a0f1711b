/* Rendering with no render pass object. Each part of a suspended one is drawn on its own, through
 * memory, as subpasses are. */
#include "runtime/command_buffer.h"

/* Adds an aspect to the attachment at its place: depth and stencil come apart, but share an image.
 */
static void attach(const VkRenderingAttachmentInfo *from, VkImageAspectFlags aspect,
                   VkRenderingFlags flags, struct rendering_attachment *to)
{
    const struct image_view *view = from ? image_view_from(from->imageView) : NULL;
    if (!view)
        return;
    if (!to->texels.format) {
        VkImageAspectFlags all = format_aspects(view->texels.format);
        *to = (struct rendering_attachment){ view->texels, .loaded = all,
                                             .companion = view->companion, .detached = all };
    }
    to->detached &= ~aspect;

    VkAttachmentLoadOp load =
        flags & VK_RENDERING_RESUMING_BIT ? VK_ATTACHMENT_LOAD_OP_LOAD : from->loadOp;
    if (load == VK_ATTACHMENT_LOAD_OP_CLEAR || load == VK_ATTACHMENT_LOAD_OP_DONT_CARE)
        to->loaded &= ~aspect;
    if (load == VK_ATTACHMENT_LOAD_OP_CLEAR) {
        to->cleared |= aspect;
        if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
            to->clear_value.depthStencil.stencil = from->clearValue.depthStencil.stencil;
        else
            to->clear_value = from->clearValue;
    }

    bool suspends = flags & VK_RENDERING_SUSPENDING_BIT;
    to->stored |= suspends || from->storeOp == VK_ATTACHMENT_STORE_OP_STORE;
    const struct image_view *target =
        from->resolveMode && !suspends ? image_view_from(from->resolveImageView) : NULL;
    if (!target)
        return;
    to->resolve.target = target->texels;
    to->resolve.companion = target->companion;
    if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
        to->resolve.modes.stencil = from->resolveMode;
    else
        to->resolve.modes.first = from->resolveMode;
}

static VkResult read_attachments(const struct gpu *gpu, const VkRenderingInfo *info,
                                 struct rendering_attachment attachments[TILE_ATTACHMENTS])
{
    VkResult result = check_can_draw(gpu);
    if (result == VK_SUCCESS)
        result = check_color_count(gpu, info->colorAttachmentCount);
    if (result != VK_SUCCESS)
        return result;
    for (uint32_t place = 0; place < info->colorAttachmentCount; place++)
        attach(&info->pColorAttachments[place], VK_IMAGE_ASPECT_COLOR_BIT, info->flags,
               &attachments[place]);
    attach(info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, info->flags,
           &attachments[TILE_DEPTH_STENCIL]);
    attach(info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT, info->flags,
           &attachments[TILE_DEPTH_STENCIL]);

    struct attachment_formats formats = { 0 };
    for (uint32_t place = 0; place < TILE_ATTACHMENTS && result == VK_SUCCESS; place++) {
        const struct texels *texels = &attachments[place].texels;
        if (texels->format)
            result = add_attachment_format(gpu, &formats, place, format_info[texels->format].vulkan,
                                           1U << texels->log2_samples);
    }
    return result;
}

void heddle_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct rendering_attachment attachments[TILE_ATTACHMENTS] = { 0 };
    record_error(commands, read_attachments(commands->gpu, info, attachments));
    if (commands->error == VK_SUCCESS)
        begin_rendering(commands, attachments, info->renderArea,
                        info->viewMask ? 1 : info->layerCount, info->viewMask);
}

void heddle_CmdEndRendering(VkCommandBuffer handle)
{
    end_rendering(command_buffer_from(handle));
}
