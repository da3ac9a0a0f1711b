#include "runtime/attachment_formats.h"

#include "compiler/library/sample_layouts.h"

VkResult check_can_draw(const struct gpu *gpu)
{
    if (gpu->device->config.graphics)
        return VK_SUCCESS;
    return report_error(gpu->physical, VK_ERROR_FEATURE_NOT_PRESENT,
                        "the config %s cannot draw: it has graphics = 0",
                        gpu->physical->info.config_name);
}

VkResult check_color_count(const struct gpu *gpu, uint32_t count)
{
    uint32_t most = tile_max_colors(&gpu->device->config);
    if (count <= most)
        return VK_SUCCESS;
    return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                        "a subpass has %u colour attachments, and the limit is %u", count, most);
}

VkResult add_attachment_format(const struct gpu *gpu, struct attachment_formats *attachments,
                               uint32_t place, VkFormat format, uint32_t samples)
{
    enum format own = format_from_vulkan(format);
    if (!(format_info[own].uses &
          (place == TILE_DEPTH_STENCIL ? FORMAT_USE_DEPTH : FORMAT_USE_ATTACHMENT)))
        return report_error(gpu->physical, VK_ERROR_FORMAT_NOT_SUPPORTED,
                            "Heddle cannot draw to VkFormat %d", format);
    if (samples > 1 && samples != SAMPLE_COUNT)
        return report_error(gpu->physical, VK_ERROR_FORMAT_NOT_SUPPORTED,
                            "Heddle cannot draw with %u samples, only with 1 or %d", samples,
                            SAMPLE_COUNT);
    if (attachments->samples && attachments->samples != samples)
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "the attachments of a subpass differ in their samples");
    attachments->samples = samples;
    attachments->formats[place] = own;
    if (place == TILE_DEPTH_STENCIL)
        attachments->depth_stencil_aspects = format_aspects(own);
    return VK_SUCCESS;
}

VkResult read_rendering_formats(const struct gpu *gpu, const VkPipelineRenderingCreateInfo *info,
                                struct attachment_formats *attachments)
{
    VkResult result = check_color_count(gpu, info->colorAttachmentCount);
    for (uint32_t place = 0; place < info->colorAttachmentCount && result == VK_SUCCESS; place++) {
        VkFormat format = info->pColorAttachmentFormats[place];
        if (format)
            result = add_attachment_format(gpu, attachments, place, format, 0);
    }
    VkFormat depth = info->depthAttachmentFormat, stencil = info->stencilAttachmentFormat;
    if (result == VK_SUCCESS && (depth || stencil))
        result =
            add_attachment_format(gpu, attachments, TILE_DEPTH_STENCIL, depth ? depth : stencil, 0);
    attachments->depth_stencil_aspects &=
        (depth ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) | (stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    return result;
}
