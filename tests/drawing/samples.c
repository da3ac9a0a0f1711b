#include "tests/drawing/samples.h"

#include <math.h>
#include <stdio.h>

const double sample_places[SAMPLES][2] = {
    { 0.375, 0.125 }, { 0.875, 0.375 }, { 0.125, 0.625 }, { 0.625, 0.875 }
};

VkDescriptorSet make_set_of(uint32_t count, const VkDescriptorType *types,
                            VkPipelineBindPoint point, VkPipelineLayout *layout)
{
    bool draws = point == VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkDescriptorSetLayoutBinding bindings[MAX_ATTACHMENTS];
    for (uint32_t i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){ i, types[i], 1,
                                                      draws ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                            : VK_SHADER_STAGE_COMPUTE_BIT };
    VkDescriptorSetLayout set_layout = make_set_layout(count, bindings, NULL);
    *layout = draws ? make_drawing_layout(1, &set_layout) : make_layout(1, &set_layout);
    return make_set(set_layout, 0);
}

static const char fetcher[] =
    "#version 460\n"
    "#extension GL_EXT_samplerless_texture_functions : require\n"
    "layout(local_size_x = 32) in;\n"
    "layout(binding = 0) uniform %stexture2D%sArray image;\n"
    "layout(binding = 1) buffer Texels { %svec4 texels[]; };\n"
    "void main() {\n"
    "    ivec3 at = ivec3(gl_GlobalInvocationID), size = textureSize(image%s);\n"
    "    for (int i = 0, count = %s; at.x < size.x && i < count; i++)\n"
    "        texels[((at.z * size.y + at.y) * size.x + at.x) * count + i] =\n"
    "            texelFetch(image, at, i);\n"
    "}\n";

const union texel *fetch_samples(VkCommandBuffer commands, const struct image *image,
                                 VkImageAspectFlags aspect)
{
    const VkImageCreateInfo *info = &image->info;
    unsigned numeric = format_info[packed_format(info->format, aspect)].channels[0].numeric;
    const char *kind = numeric == NUMERIC_UINT ? "u" : numeric == NUMERIC_SINT ? "i" : "";
    bool several = info->samples > 1;
    char source[1024];
    snprintf(source, sizeof source, fetcher, kind, several ? "MS" : "", kind, several ? "" : ", 0",
             several ? "textureSamples(image)" : "1");

    VkPipelineLayout layout;
    VkDescriptorType types[] = { VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, STORAGE };
    VkDescriptorSet set = make_set_of(2, types, VK_PIPELINE_BIND_POINT_COMPUTE, &layout);
    VkImageViewCreateInfo view = view_info(image, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
    view.subresourceRange.aspectMask = aspect;
    write_image(set, 0, 0, types[0], make_view(view), NULL);
    struct buffer texels = make_buffer(sizeof(union texel) * info->extent.width *
                                       info->extent.height * info->arrayLayers * info->samples);
    write_storage(set, 1, 0, texels);
    bind(commands, make_glsl_pipeline(source, layout), layout, set);
    vkCmdDispatch(commands, howmany(info->extent.width, 32), info->extent.height,
                  info->arrayLayers);
    barrier(commands);
    return (const union texel *)texels.words;
}

void expect_near(double found, double expected, double tolerance, const char *what, uint32_t place)
{
    if (!(fabs(found - expected) <= tolerance))
        fail_msg("%s is %.9g at %u, not %.9g", what, found, place, expected);
}
