#include "cli/vulkan/uses.h"

static struct use descriptor_use(const struct binding *binding, const struct descriptor *descriptor)
{
    static const struct use by_type[] = {
        [VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = { .as_image = VK_IMAGE_USAGE_SAMPLED_BIT,
                                                        .features =
                                                            VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT },
        [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = { .as_image = VK_IMAGE_USAGE_SAMPLED_BIT,
                                               .features = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT },
        [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = { .as_image = VK_IMAGE_USAGE_STORAGE_BIT,
                                               .features = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT,
                                               .writes = true },
        [VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] = { .as_buffer =
                                                          VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
                                                      .features =
                                                          VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT },
        [VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER] = { .as_buffer =
                                                          VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
                                                      .features =
                                                          VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT,
                                                      .writes = true },
    };
    const VkSamplerCreateInfo *sampler = descriptor->sampler;
    if (binding->type >= COUNT_OF(by_type))
        return (struct use){ descriptor->buffer, binding->place,
                             binding_is_uniform(binding) ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                                                         : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                             .writes = !binding_is_uniform(binding) };
    struct use use = by_type[binding->type];
    use.buffer = descriptor->buffer;
    use.place = binding->place;
    use.format = use.buffer->format;
    if (sampler && !sampler->compareEnable && (sampler->magFilter || sampler->minFilter))
        use.features |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    return use;
}

static void add_attachment(use_list *uses, const struct launch *launch, const struct buffer *buffer,
                           bool cleared, bool blended)
{
    if (!buffer)
        return;
    bool color = buffer->format->aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    VkFormatFeatureFlags features = !color    ? VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT
                                    : blended ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT
                                              : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
    APPEND(*uses, (struct use){ buffer, launch->pipeline->place, 0,
                                color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                      : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                                buffer->format, features, .writes = true,
                                .replaces = cleared && buffer->image->levels == 1 });
}

/* Whatever the buffers point to, however far on. */
static void add_pointees(use_list *uses)
{
    size_t first = uses->count;
    for (size_t i = 0; i < uses->count; i++) {
        const struct buffer *holder = uses->items[i].buffer;
        FOR_EACH (address, holder->addresses) {
            size_t known = first;
            while (known < uses->count && uses->items[known].buffer != address->target)
                known++;
            if (known == uses->count)
                APPEND(*uses, (struct use){ address->target, holder->place,
                                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                                            .writes = true });
        }
    }
}

use_list launch_uses(const struct launch *launch)
{
    const struct pipeline *pipeline = launch->pipeline;
    const struct graphics_state *graphics = pipeline->graphics;
    use_list uses = { 0 };
    if (graphics) {
        for (size_t i = 0; i < MAX_COLOR_ATTACHMENTS; i++) {
            add_attachment(&uses, launch, graphics->colors[i].buffer, launch->clears,
                           graphics->blend.blendEnable);
            add_attachment(&uses, launch, graphics->resolves[i].buffer, true, false);
        }
        add_attachment(&uses, launch, graphics->depth_stencil.buffer, launch->clears, false);
        if (!launch->draw)
            return uses;
        FOR_EACH (attribute, launch->draw->attributes)
            APPEND(uses, (struct use){ attribute->buffer, launch->place,
                                       VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, 0, attribute->format,
                                       VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT });
        if (launch->draw->indices)
            APPEND(uses, (struct use){ launch->draw->indices, launch->place,
                                       VK_BUFFER_USAGE_INDEX_BUFFER_BIT });
    }
    FOR_EACH (binding, pipeline->bindings)
        FOR_EACH (descriptor, binding->descriptors)
            if (descriptor->buffer)
                APPEND(uses, descriptor_use(binding, descriptor));
    if (pipeline->push_constants)
        APPEND(uses, (struct use){ pipeline->push_constants, pipeline->place });
    add_pointees(&uses);
    return uses;
}

void check_use(const struct gpu *gpu, const struct use *use)
{
    /* In the order of VkFormatFeatureFlagBits, with NULL for those that are never asked for. */
    static const char *const purposes[] = {
        "sampled images",
        "storage images",
        NULL,
        "uniform texel buffers",
        "storage texel buffers",
        NULL,
        "vertex data",
        "colour attachments",
        "blending",
        "depth and stencil attachments",
        NULL,
        NULL,
        "linear filtering",
    };
    if (!use->format)
        return;
    VkFormatProperties has;
    vkGetPhysicalDeviceFormatProperties(gpu->physical_device, use->format->vulkan, &has);
    VkFormatFeatureFlags missing =
        use->features & ~(use->as_image ? has.optimalTilingFeatures : has.bufferFeatures);
    VkFormatFeatureFlags sampling =
        VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
    if (missing & sampling && gpu->is_heddle && !gpu->heddle.config.texture)
        fail_with(STATUS_CANNOT_RUN, use->place,
                  "'%s' needs the texture unit, but this core has texture = 0", use->buffer->name);
    if (missing)
        fail_with(STATUS_CANNOT_RUN, use->place, "%s lacks the format %s for %s, which '%s' needs",
                  gpu->properties.deviceName, use->format->name, purposes[__builtin_ctz(missing)],
                  use->buffer->name);
}
