#include "runtime/render_pass.h"

#include "runtime/command_buffer.h"

static uint32_t attachment_at(const VkSubpassDescription *subpass, uint32_t place)
{
    if (place == TILE_DEPTH_STENCIL && subpass->pDepthStencilAttachment)
        return subpass->pDepthStencilAttachment->attachment;
    return place < subpass->colorAttachmentCount ? subpass->pColorAttachments[place].attachment
                                                 : VK_ATTACHMENT_UNUSED;
}

static bool is_input(const VkSubpassDescription *subpass, uint32_t attachment)
{
    for (uint32_t i = 0; i < subpass->inputAttachmentCount; i++) {
        if (subpass->pInputAttachments[i].attachment == attachment)
            return true;
    }
    return false;
}

/* Whether any of the subpasses in [first, end) draws to the attachment or reads it. */
static bool is_used(const VkRenderPassCreateInfo *info, uint32_t first, uint32_t end,
                    uint32_t attachment)
{
    for (const VkSubpassDescription *subpass = info->pSubpasses + first;
         subpass < info->pSubpasses + end; subpass++) {
        for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
            if (attachment_at(subpass, place) == attachment)
                return true;
        }
        if (is_input(subpass, attachment))
            return true;
    }
    return false;
}

static VkImageAspectFlags aspects_loaded_by(const VkAttachmentDescription *attachment,
                                            VkAttachmentLoadOp op)
{
    return (attachment->loadOp == op ? VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
           (attachment->stencilLoadOp == op ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

/* The load operation belongs to an attachment's first subpass, and the store to its last. */
static struct attachment_use use_of(const VkRenderPassCreateInfo *info, uint32_t subpass,
                                    uint32_t index, VkImageAspectFlags aspects)
{
    const VkAttachmentDescription *attachment = &info->pAttachments[index];
    struct attachment_use use = { index, .loaded = aspects };
    if (!is_used(info, 0, subpass, index)) {
        use.loaded &= aspects_loaded_by(attachment, VK_ATTACHMENT_LOAD_OP_LOAD);
        use.cleared = aspects & aspects_loaded_by(attachment, VK_ATTACHMENT_LOAD_OP_CLEAR);
    }
    use.stored = attachment->storeOp == VK_ATTACHMENT_STORE_OP_STORE ||
                 (aspects & VK_IMAGE_ASPECT_STENCIL_BIT &&
                  attachment->stencilStoreOp == VK_ATTACHMENT_STORE_OP_STORE) ||
                 is_used(info, subpass + 1, info->subpassCount, index);
    return use;
}

static VkResult describe_subpass(const struct gpu *gpu, const VkRenderPassCreateInfo *info,
                                 uint32_t number, struct subpass *subpass)
{
    uint32_t max_colors = tile_max_colors(&gpu->device->config);
    if (info->pSubpasses[number].colorAttachmentCount > max_colors)
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "a subpass has %u colour attachments, and the limit is %u",
                            info->pSubpasses[number].colorAttachmentCount, max_colors);
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        uint32_t index = attachment_at(&info->pSubpasses[number], place);
        if (index == VK_ATTACHMENT_UNUSED)
            continue;
        const VkAttachmentDescription *attachment = &info->pAttachments[index];
        enum format format = format_from_vulkan(attachment->format);
        uint32_t use = place == TILE_DEPTH_STENCIL ? FORMAT_USE_DEPTH : FORMAT_USE_ATTACHMENT;
        if (!(format_info[format].uses & use) || attachment->samples != VK_SAMPLE_COUNT_1_BIT)
            return report_error(gpu->physical, VK_ERROR_FORMAT_NOT_SUPPORTED,
                                "Heddle cannot draw to VkFormat %d with a sample count of %d",
                                attachment->format, attachment->samples);
        subpass->formats[place] = format;
        subpass->vulkan_formats[place] = attachment->format;
        subpass->uses[place] = use_of(info, number, index, format_aspects(format));
        if (subpass->uses[place].cleared && is_input(&info->pSubpasses[number], index))
            subpass->reads_own_clear = true;
    }
    return VK_SUCCESS;
}

VkResult heddle_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    struct gpu *gpu = gpu_from(device);
    if (!gpu->device->config.graphics)
        return report_error(gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                            "the config %s cannot draw: it has graphics = 0",
                            gpu->physical->info.config_name);
    struct render_pass *pass =
        object_create(&gpu->base, allocator, VK_OBJECT_TYPE_RENDER_PASS,
                      sizeof *pass + info->subpassCount * sizeof *pass->subpasses);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pass->subpass_count = info->subpassCount;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < info->subpassCount && result == VK_SUCCESS; i++)
        result = describe_subpass(gpu, info, i, &pass->subpasses[i]);
    if (result == VK_SUCCESS)
        *out = render_pass_handle(pass);
    else
        object_destroy(pass);
    return result;
}

void heddle_DestroyRenderPass(VkDevice device, VkRenderPass pass,
                              const VkAllocationCallbacks *allocator)
{
    object_destroy(render_pass_from(pass));
}

void heddle_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *granularity)
{
    *granularity = (VkExtent2D){ 1, 1 };
}

VkResult heddle_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
    struct framebuffer *framebuffer =
        object_create(&gpu_from(device)->base, allocator, VK_OBJECT_TYPE_FRAMEBUFFER,
                      sizeof *framebuffer + info->attachmentCount * sizeof *framebuffer->views);
    if (!framebuffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    framebuffer->layers = info->layers;
    for (uint32_t i = 0; i < info->attachmentCount; i++)
        framebuffer->views[i] = image_view_from(info->pAttachments[i]);
    *out = framebuffer_handle(framebuffer);
    return VK_SUCCESS;
}

void heddle_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                               const VkAllocationCallbacks *allocator)
{
    object_destroy(framebuffer_from(framebuffer));
}

static void begin_subpass(struct command_buffer *commands)
{
    const struct pass_progress *progress = &commands->drawing.pass;
    const struct subpass *subpass = progress->subpass;
    const VkClearValue *clear_values = progress->clear_values.items;
    struct rendering_attachment attachments[TILE_ATTACHMENTS] = { 0 };
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        const struct attachment_use *use = &subpass->uses[place];
        if (!subpass->formats[place])
            continue;
        const struct image_view *view = progress->framebuffer->views[use->index];
        attachments[place] = (struct rendering_attachment){ view->texels, use->loaded, use->cleared,
                                                            use->stored, view->companion };
        if (use->cleared && use->index < progress->clear_values.count)
            attachments[place].clear_value = clear_values[use->index];
    }
    begin_rendering(commands, attachments, progress->area, progress->framebuffer->layers);
    if (subpass->reads_own_clear)
        record_item(commands, (struct pass_item){ ITEM_BARRIER }, NULL);
}

void heddle_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                               VkSubpassContents contents)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct pass_progress *progress = &commands->drawing.pass;
    progress->subpass = render_pass_from(info->renderPass)->subpasses;
    progress->framebuffer = framebuffer_from(info->framebuffer);
    progress->area = info->renderArea;
    progress->clear_values.count = 0;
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
