/* Steps through a render pass: each subpass becomes a rendering of its own. */
#include "runtime/command_buffer.h"
#include "runtime/render_pass.h"

static const struct image_view *view_at(const struct pass_progress *progress, uint32_t index)
{
    const VkImageView *views = progress->views.items;
    return image_view_from(views[index]);
}

static struct rendering_attachment attachment_of(const struct pass_progress *progress,
                                                 const struct attachment_use *use)
{
    const struct image_view *view = view_at(progress, use->index);
    const VkClearValue *clear_values = progress->clear_values.items;
    struct rendering_attachment attachment = { view->texels, use->loaded, use->cleared, use->stored,
                                               view->companion };
    if (use->cleared && use->index < progress->clear_values.count)
        attachment.clear_value = clear_values[use->index];
    return attachment;
}

static void begin_on(struct command_buffer *commands,
                     const struct rendering_attachment attachments[TILE_ATTACHMENTS],
                     uint32_t views)
{
    const struct pass_progress *progress = &commands->drawing.pass;
    begin_rendering(commands, attachments, progress->area, progress->layers, views);
}

static void clear_alone(struct command_buffer *commands, uint32_t place,
                        const struct attachment_use *use, uint32_t views)
{
    if (!use->cleared)
        return;
    struct rendering_attachment attachments[TILE_ATTACHMENTS] = { 0 };
    attachments[place] = attachment_of(&commands->drawing.pass, use);
    begin_on(commands, attachments, views);
    end_rendering(commands);
}

/* A view's load operation belongs to its own first use, but no one can tell if it comes sooner. */
static void clear_later_views(struct command_buffer *commands, uint32_t place,
                              const struct attachment_use *use)
{
    if (!use->later_cleared)
        return;
    VkImageAspectFlags aspects =
        format_aspects(view_at(&commands->drawing.pass, use->index)->texels.format);
    struct attachment_use later = { use->index, aspects & ~use->later_cleared, use->later_cleared,
                                    true };
    clear_alone(commands, place, &later, use->later_views);
}

static void begin_subpass(struct command_buffer *commands)
{
    const struct pass_progress *progress = &commands->drawing.pass;
    const struct subpass *subpass = progress->subpass;
    struct rendering_attachment attachments[TILE_ATTACHMENTS] = { 0 };
    if (commands->error != VK_SUCCESS) /* the views may be missing */
        return;
    /* A resolve may leave out an aspect that is to be cleared. */
    clear_alone(commands, TILE_DEPTH_STENCIL, &subpass->resolves[TILE_DEPTH_STENCIL].use,
                subpass->views);
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        const struct subpass_resolve *resolve = &subpass->resolves[place];
        clear_later_views(commands, place, &subpass->uses[place]);
        clear_later_views(commands, place, &resolve->use);
        if (subpass->attachments.formats[place])
            attachments[place] = attachment_of(progress, &subpass->uses[place]);
        if (resolve->modes.first || resolve->modes.stencil) {
            const struct image_view *view = view_at(progress, resolve->use.index);
            attachments[place].resolve =
                (struct resolve){ view->texels, view->companion, resolve->modes };
        }
    }
    begin_on(commands, attachments, subpass->views);
    if (subpass->reads_own_clear)
        record_item(commands, (struct pass_item){ ITEM_BARRIER }, NULL);
}

void heddle_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                               VkSubpassContents contents)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct pass_progress *progress = &commands->drawing.pass;
    const struct framebuffer *framebuffer = framebuffer_from(info->framebuffer);
    const VkRenderPassAttachmentBeginInfo *images =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    progress->subpass = render_pass_from(info->renderPass)->subpasses;
    progress->layers = framebuffer->layers;
    progress->area = info->renderArea;
    progress->views.count = progress->clear_values.count = 0;
    record_items(commands, &progress->views, framebuffer->views, sizeof(VkImageView),
                 framebuffer->view_count);
    if (images)
        record_items(commands, &progress->views, images->pAttachments, sizeof(VkImageView),
                     images->attachmentCount);
    record_items(commands, &progress->clear_values, info->pClearValues, sizeof *info->pClearValues,
                 info->pClearValues ? info->clearValueCount : 0);
    begin_subpass(commands);
}

void heddle_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    struct command_buffer *commands = command_buffer_from(handle);
    end_rendering(commands);
    commands->drawing.pass.subpass++;
    begin_subpass(commands);
}

void heddle_CmdEndRenderPass(VkCommandBuffer handle)
{
    end_rendering(command_buffer_from(handle));
}

void heddle_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                const VkSubpassBeginInfo *begin)
{
    heddle_CmdBeginRenderPass(handle, info, begin->contents);
}

void heddle_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                            const VkSubpassEndInfo *end)
{
    heddle_CmdNextSubpass(handle, begin->contents);
}

void heddle_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
    heddle_CmdEndRenderPass(handle);
}
