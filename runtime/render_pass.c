#include "runtime/render_pass.h"

#include "runtime/command_buffer.h"

/* One of the two forms in which an application describes a render pass. */
struct pass_info {
    const VkRenderPassCreateInfo *first;
    const VkRenderPassCreateInfo2 *second;
    bool is_second;
};

/* The forms' members have the same names. */
#define READ(info, path) ((info)->is_second ? (info)->second->path : (info)->first->path)
#define HAS(info, path) ((info)->is_second ? !!(info)->second->path : !!(info)->first->path)

static uint32_t attachment_at(const struct pass_info *info, uint32_t subpass, uint32_t place)
{
    if (place == TILE_DEPTH_STENCIL && HAS(info, pSubpasses[subpass].pDepthStencilAttachment))
        return READ(info, pSubpasses[subpass].pDepthStencilAttachment->attachment);
    return place < READ(info, pSubpasses[subpass].colorAttachmentCount)
               ? READ(info, pSubpasses[subpass].pColorAttachments[place].attachment)
               : VK_ATTACHMENT_UNUSED;
}

static const VkSubpassDescriptionDepthStencilResolve *
depth_stencil_resolve(const struct pass_info *info, uint32_t subpass)
{
    return info->is_second
               ? find_in_chain(info->second->pSubpasses[subpass].pNext,
                               VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE)
               : NULL;
}

static uint32_t resolve_at(const struct pass_info *info, uint32_t subpass, uint32_t place)
{
    if (place == TILE_DEPTH_STENCIL) {
        const VkSubpassDescriptionDepthStencilResolve *resolve =
            depth_stencil_resolve(info, subpass);
        return resolve && resolve->pDepthStencilResolveAttachment
                   ? resolve->pDepthStencilResolveAttachment->attachment
                   : VK_ATTACHMENT_UNUSED;
    }
    return place < READ(info, pSubpasses[subpass].colorAttachmentCount) &&
                   HAS(info, pSubpasses[subpass].pResolveAttachments)
               ? READ(info, pSubpasses[subpass].pResolveAttachments[place].attachment)
               : VK_ATTACHMENT_UNUSED;
}

static uint32_t views_of(const struct pass_info *info, uint32_t subpass)
{
    if (info->is_second)
        return info->second->pSubpasses[subpass].viewMask;
    const VkRenderPassMultiviewCreateInfo *views =
        find_in_chain(info->first->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    return views && views->subpassCount ? views->pViewMasks[subpass] : 0;
}

static bool is_input(const struct pass_info *info, uint32_t subpass, uint32_t attachment)
{
    for (uint32_t i = 0; i < READ(info, pSubpasses[subpass].inputAttachmentCount); i++) {
        if (READ(info, pSubpasses[subpass].pInputAttachments[i].attachment) == attachment)
            return true;
    }
    return false;
}

/* Whether any of the subpasses in [first, end) writes the attachment or reads it. */
static bool is_used(const struct pass_info *info, uint32_t first, uint32_t end, uint32_t attachment)
{
    for (uint32_t subpass = first; subpass < end; subpass++) {
        for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
            if (attachment_at(info, subpass, place) == attachment ||
                resolve_at(info, subpass, place) == attachment)
                return true;
        }
        if (is_input(info, subpass, attachment))
            return true;
    }
    return false;
}

static VkImageAspectFlags aspects_loaded_by(const struct pass_info *info, uint32_t index,
                                            VkAttachmentLoadOp op)
{
    return (READ(info, pAttachments[index].loadOp) == op
                ? VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT
                : 0) |
           (READ(info, pAttachments[index].stencilLoadOp) == op ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

static enum format format_of(const struct pass_info *info, uint32_t index)
{
    return format_from_vulkan(READ(info, pAttachments[index].format));
}

/* The load operation belongs to an attachment's first subpass, and the store to its last. */
static struct attachment_use use_of(const struct pass_info *info, uint32_t subpass, uint32_t index)
{
    VkImageAspectFlags aspects = format_aspects(format_of(info, index));
    struct attachment_use use = { index, .loaded = aspects };
    if (!is_used(info, 0, subpass, index)) {
        use.loaded &= aspects_loaded_by(info, index, VK_ATTACHMENT_LOAD_OP_LOAD) |
                      aspects_loaded_by(info, index, VK_ATTACHMENT_LOAD_OP_NONE_EXT);
        use.cleared = aspects & aspects_loaded_by(info, index, VK_ATTACHMENT_LOAD_OP_CLEAR);
        for (uint32_t later = subpass + 1; later < READ(info, subpassCount); later++) {
            if (is_used(info, later, later + 1, index))
                use.later_views |= views_of(info, later) & ~views_of(info, subpass);
        }
        use.later_cleared = use.later_views ? use.cleared : 0;
    }
    use.stored = READ(info, pAttachments[index].storeOp) == VK_ATTACHMENT_STORE_OP_STORE ||
                 (aspects & VK_IMAGE_ASPECT_STENCIL_BIT &&
                  READ(info, pAttachments[index].stencilStoreOp) == VK_ATTACHMENT_STORE_OP_STORE) ||
                 is_used(info, subpass + 1, READ(info, subpassCount), index);
    return use;
}

static struct subpass_resolve resolve_of(const struct pass_info *info, uint32_t subpass,
                                         uint32_t place)
{
    uint32_t index = resolve_at(info, subpass, place);
    if (index == VK_ATTACHMENT_UNUSED)
        return (struct subpass_resolve){ 0 };
    struct subpass_resolve resolve = { use_of(info, subpass, index),
                                       color_resolve_modes(format_of(info, index)) };
    VkImageAspectFlags overwritten = VK_IMAGE_ASPECT_COLOR_BIT;
    if (place == TILE_DEPTH_STENCIL) {
        const VkSubpassDescriptionDepthStencilResolve *from = depth_stencil_resolve(info, subpass);
        resolve.modes = (struct resolve_modes){ from->depthResolveMode, from->stencilResolveMode };
        overwritten = (resolve.modes.first ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                      (resolve.modes.stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    }
    resolve.use.loaded &= ~overwritten;
    resolve.use.cleared &= ~overwritten;
    return resolve;
}

static VkResult describe_subpass(const struct gpu *gpu, const struct pass_info *info,
                                 uint32_t number, struct subpass *subpass)
{
    VkResult result = check_color_count(gpu, READ(info, pSubpasses[number].colorAttachmentCount));
    subpass->views = views_of(info, number);
    for (uint32_t place = 0; place < TILE_ATTACHMENTS && result == VK_SUCCESS; place++) {
        uint32_t index = attachment_at(info, number, place);
        if (index == VK_ATTACHMENT_UNUSED)
            continue;
        result = add_attachment_format(gpu, &subpass->attachments, place,
                                       READ(info, pAttachments[index].format),
                                       READ(info, pAttachments[index].samples));
        subpass->uses[place] = use_of(info, number, index);
        subpass->resolves[place] = resolve_of(info, number, place);
        if (subpass->uses[place].cleared && is_input(info, number, index))
            subpass->reads_own_clear = true;
    }
    return result;
}

static VkResult create_render_pass(struct gpu *gpu, const struct pass_info *info,
                                   const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    VkResult result = check_can_draw(gpu);
    if (result != VK_SUCCESS)
        return result;
    uint32_t count = READ(info, subpassCount);
    struct render_pass *pass = object_create(&gpu->base, allocator, VK_OBJECT_TYPE_RENDER_PASS,
                                             sizeof *pass + count * sizeof *pass->subpasses);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pass->subpass_count = count;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = describe_subpass(gpu, info, i, &pass->subpasses[i]);
    if (result == VK_SUCCESS)
        *out = render_pass_handle(pass);
    else
        object_destroy(pass);
    return result;
}

VkResult heddle_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    return create_render_pass(gpu_from(device), &(struct pass_info){ .first = info }, allocator,
                              out);
}

VkResult heddle_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                                  const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    return create_render_pass(
        gpu_from(device), &(struct pass_info){ .second = info, .is_second = true }, allocator, out);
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
    uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    struct framebuffer *framebuffer =
        object_create(&gpu_from(device)->base, allocator, VK_OBJECT_TYPE_FRAMEBUFFER,
                      sizeof *framebuffer + count * sizeof *framebuffer->views);
    if (!framebuffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    framebuffer->layers = info->layers;
    framebuffer->view_count = count;
    for (uint32_t i = 0; i < count; i++)
        framebuffer->views[i] = info->pAttachments[i];
    *out = framebuffer_handle(framebuffer);
    return VK_SUCCESS;
}

void heddle_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                               const VkAllocationCallbacks *allocator)
{
    object_destroy(framebuffer_from(framebuffer));
}
