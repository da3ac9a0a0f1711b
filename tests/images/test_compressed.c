/* BC1 to BC7. Random blocks must decode as on lavapipe. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/images/blocks.h"

#define WIDTH 128
#define HEIGHT 64
#define BC_FORMATS (LAST_COMPRESSED_FORMAT - FIRST_COMPRESSED_FORMAT + 1)
#define TEXEL_BYTES sizeof(float[4])

/* Reads a whole level of every layer, from `shift` texels to the right. */
static const char reader[] =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(push_constant) uniform Choice { int level, shift; };\n"
    "layout(binding = 0) uniform sampler2DArray image;\n"
    "layout(binding = 1) writeonly buffer Texels { vec4 texels[]; };\n"
    "void main() {\n"
    "    ivec3 size = textureSize(image, level);\n"
    "    int i = int(gl_GlobalInvocationID.x), row = i / size.x;\n"
    "    vec2 at = (vec2(i % size.x + shift, row % size.y) + 0.5) / size.xy;\n"
    "    if (row < size.y * size.z)\n"
    "        texels[i] = textureLod(image, vec3(at, row / size.y), level);\n"
    "}\n";

static struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkSampler sampler;
} reading;

static void open_reader(const char *driver)
{
    choose_driver(driver);
    open_device(NULL);
    VkDescriptorSetLayoutBinding bindings[] = {
        BINDING(0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1), BINDING(1, STORAGE, 1)
    };
    reading.set_layout = make_set_layout(2, bindings, NULL);
    reading.layout = make_layout(1, &reading.set_layout);
    reading.pipeline = make_glsl_pipeline(reader, reading.layout);
    reading.sampler = make_sampler((VkSamplerCreateInfo){
        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, .maxLod = VK_LOD_CLAMP_NONE });
}

static int open_heddle(void **state __attribute__((unused)))
{
    open_reader("Heddle");
    return 0;
}

static size_t texel_count(const struct image *image, uint32_t level)
{
    VkExtent3D size = level_extent(&image->info, level);
    return size.width * size.height * image->info.arrayLayers;
}

static VkImageView view_as(const struct image *image, VkFormat format)
{
    VkImageViewCreateInfo info = view_info(image, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
    info.format = format;
    return make_view(info);
}

static const float *read_view(VkCommandBuffer commands, VkImageView view, size_t texels,
                              uint32_t level, uint32_t shift)
{
    struct buffer target = make_buffer(texels * TEXEL_BYTES);
    VkDescriptorSet set = make_set(reading.set_layout, 0);
    write_image(set, 0, 0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, view, reading.sampler);
    write_storage(set, 1, 0, target);
    bind(commands, reading.pipeline, reading.layout, set);
    vkCmdPushConstants(commands, reading.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 8,
                       (uint32_t[]){ level, shift });
    dispatch(commands, howmany(texels, 64));
    return (const float *)target.words;
}

static const float *read_level(VkCommandBuffer commands, const struct image *image, uint32_t level)
{
    return read_view(commands, view_as(image, image->info.format), texel_count(image, level), level,
                     0);
}

static VkImageCreateInfo texture_info(VkFormat format, uint32_t width, uint32_t height)
{
    return image_info(VK_IMAGE_TYPE_2D, format, (VkExtent3D){ width, height, 1 },
                      VK_IMAGE_USAGE_SAMPLED_BIT);
}

static struct image make_texture(VkCommandBuffer commands, VkImageCreateInfo info,
                                 struct buffer blocks)
{
    struct image image = make_image(commands, info);
    upload(commands, &image, COLOR, blocks);
    return image;
}

/* BC6H and BC7 have one right answer. Lavapipe works out the others in 8 bits, truncating. */
static double tolerance_of(VkFormat format)
{
    switch (format) {
    case VK_FORMAT_BC6H_UFLOAT_BLOCK:
    case VK_FORMAT_BC6H_SFLOAT_BLOCK: return 0;
    case VK_FORMAT_BC7_UNORM_BLOCK: return 0x1p-16;
    case VK_FORMAT_BC7_SRGB_BLOCK: return 0.5 / 255;
    case VK_FORMAT_BC1_RGB_SRGB_BLOCK:
    case VK_FORMAT_BC1_RGBA_SRGB_BLOCK:
    case VK_FORMAT_BC2_SRGB_BLOCK:
    case VK_FORMAT_BC3_SRGB_BLOCK: return 5.0 / 255; /* the curve is steep near white */
    case VK_FORMAT_BC4_SNORM_BLOCK:
    case VK_FORMAT_BC5_SNORM_BLOCK: return 2.01 / 127;
    default: return 2.01 / 255;
    }
}

static void decode_every_format(const float *texels[BC_FORMATS])
{
    VkCommandBuffer commands = begin();
    seed_random(1);
    for (uint32_t i = 0; i < BC_FORMATS; i++) {
        VkFormat format = FIRST_COMPRESSED_FORMAT + i;
        VkImageCreateInfo info = texture_info(format, WIDTH, HEIGHT);
        struct image image = make_texture(commands, info, make_random_blocks(&info));
        texels[i] = read_level(commands, &image, 0);
    }
    end_and_run(commands);
}

TEST(blocks_decode_as_on_lavapipe)
{
    size_t count = WIDTH * HEIGHT * 4;
    const float *texels[BC_FORMATS];
    float *wanted = calloc(BC_FORMATS * count, sizeof *wanted);
    open_reader("llvmpipe");
    decode_every_format(texels);
    for (uint32_t i = 0; i < BC_FORMATS; i++)
        memcpy(wanted + i * count, texels[i], count * sizeof *wanted);
    assert_int_equal(close_device(NULL), 0);

    open_heddle(NULL);
    decode_every_format(texels);
    uint32_t failures = 0;
    for (uint32_t i = 0; i < BC_FORMATS; i++) {
        VkFormat format = FIRST_COMPRESSED_FORMAT + i;
        for (size_t k = 0; k < count; k++) {
            double a = texels[i][k], b = wanted[i * count + k];
            if (a == b || fabs(a - b) <= tolerance_of(format))
                continue;
            print_error("VkFormat %d: channel %zu of texel %zu, %zu is %g, not %g\n", format, k % 4,
                        k / 4 % WIDTH, k / 4 / WIDTH, a, b);
            failures++;
            break;
        }
    }
    free(wanted);
    assert_int_equal(failures, 0);
}

/* Each level of each layer must read as its blocks do in an image of their own. The image's odd
 * size leaves parts of blocks outside it, and they must not reach the next level. */
static void expect_texels_follow_blocks(VkCommandBuffer commands, const struct image *image,
                                        struct buffer blocks)
{
    struct buffer found = download(commands, image, COLOR);
    const float *texels[3][2];
    for (uint32_t level = 0; level < image->info.mipLevels; level++) {
        VkImageCreateInfo info = image->info;
        info.extent = level_extent(&info, level);
        info.mipLevels = 1;
        struct buffer part = make_buffer(packed_offset(&info, COLOR, 1));
        memcpy(part.bytes, blocks.bytes + packed_offset(&image->info, COLOR, level),
               packed_offset(&info, COLOR, 1));
        struct image alone = make_texture(commands, info, part);
        texels[level][0] = read_level(commands, image, level);
        texels[level][1] = read_level(commands, &alone, 0);
    }
    end_and_run(commands);
    assert_memory_equal(found.bytes, blocks.bytes,
                        packed_offset(&image->info, COLOR, image->info.mipLevels));
    for (uint32_t level = 0; level < image->info.mipLevels; level++)
        assert_memory_equal(texels[level][0], texels[level][1],
                            texel_count(image, level) * TEXEL_BYTES);
}

/* Level 1 is 11x9 texels, so 3x3 blocks. The copies change the last 2x2 of them in layer 1. */
static void check_copies(VkFormat format, VkFormat plain)
{
    VkImageCreateInfo info = texture_info(format, 22, 18);
    info.mipLevels = 3;
    info.arrayLayers = 2;
    VkCommandBuffer commands = begin();
    seed_random(2);
    struct image image = make_texture(commands, info, make_random_blocks(&info));
    seed_random(2);
    struct buffer wanted = make_random_blocks(&info), news = make_random_blocks(&info);
    size_t bytes = format_info[packed_format(format, COLOR)].bytes;
    uint8_t *layer = wanted.bytes + packed_offset(&info, COLOR, 1) + 9 * bytes;
    VkImageSubresourceLayers part = { COLOR, 1, 1, 1 }, first = { COLOR, 0, 0, 1 };

    VkBufferImageCopy from_buffer = { bytes, 20, 0, part, { 4, 4, 0 }, { 7, 5, 1 } };
    vkCmdCopyBufferToImage(commands, news.handle, image.handle, GENERAL, 1, &from_buffer);
    memcpy(layer + 4 * bytes, news.bytes + bytes, 2 * bytes);
    memcpy(layer + 7 * bytes, news.bytes + 6 * bytes, 2 * bytes);

    /* Two blocks go to the top row by way of a plain image. */
    struct image between = make_image(commands, texture_info(plain, 3, 2));
    barrier(commands);
    VkImageCopy out = { part, { 4, 8, 0 }, first, { 1, 1, 0 }, { 7, 1, 1 } };
    VkImageCopy back = { first, { 1, 1, 0 }, part, { 0, 0, 0 }, { 2, 1, 1 } };
    vkCmdCopyImage(commands, image.handle, GENERAL, between.handle, GENERAL, 1, &out);
    barrier(commands);
    vkCmdCopyImage(commands, between.handle, GENERAL, image.handle, GENERAL, 1, &back);
    barrier(commands);
    memcpy(layer, layer + 7 * bytes, 2 * bytes);
    expect_texels_follow_blocks(commands, &image, wanted);
}

TEST(copies_move_short_blocks)
{
    check_copies(VK_FORMAT_BC4_UNORM_BLOCK, VK_FORMAT_R16G16B16A16_UINT);
}

TEST(copies_move_long_blocks)
{
    check_copies(VK_FORMAT_BC6H_SFLOAT_BLOCK, VK_FORMAT_R32G32B32A32_UINT);
}

TEST(views_read_blocks_in_their_own_format)
{
    static const VkFormat pairs[][2] = {
        { VK_FORMAT_BC5_UNORM_BLOCK, VK_FORMAT_BC5_SNORM_BLOCK },
        { VK_FORMAT_BC3_SRGB_BLOCK, VK_FORMAT_BC3_UNORM_BLOCK },
    };
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        VkCommandBuffer commands = begin();
        VkImageCreateInfo info = texture_info(pairs[i][0], 8, 8);
        info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
        struct buffer blocks = make_random_blocks(&info);
        struct image image = make_texture(commands, info, blocks);
        const float *texels[2][2];
        for (size_t k = 0; k < 2; k++) {
            struct image fixed = make_texture(commands, texture_info(pairs[i][k], 8, 8), blocks);
            texels[k][0] = read_view(commands, view_as(&image, pairs[i][k]), 64, 0, 0);
            texels[k][1] = read_level(commands, &fixed, 0);
        }
        end_and_run(commands);
        assert_memory_equal(texels[0][0], texels[0][1], 64 * TEXEL_BYTES);
        assert_memory_equal(texels[1][0], texels[1][1], 64 * TEXEL_BYTES);
        assert_memory_not_equal(texels[0][0], texels[1][0], 64 * TEXEL_BYTES);
    }
}

TEST(a_plain_view_reads_the_blocks)
{
    VkCommandBuffer commands = begin();
    VkImageCreateInfo info = texture_info(VK_FORMAT_BC1_RGB_UNORM_BLOCK, 18, 10);
    info.flags =
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
    info.mipLevels = 2;
    struct buffer blocks = make_random_blocks(&info);
    struct image image = make_texture(commands, info, blocks);
    VkImageViewCreateInfo view = view_info(&image, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
    view.format = VK_FORMAT_R16G16B16A16_UNORM;
    view.subresourceRange = (VkImageSubresourceRange){ COLOR, 1, 1, 0, 1 };
    const float *texels = read_view(commands, make_view(view), 3 * 2, 0, 0);
    end_and_run(commands);
    const uint16_t *wanted = (void *)(blocks.bytes + packed_offset(&info, COLOR, 1));
    for (size_t i = 0; i < 3 * 2 * 4; i++)
        assert_int_equal(lroundf(texels[i] * UINT16_MAX), wanted[i]);
}

TEST(blits_and_borders_see_no_alpha_in_bc1_rgb)
{
    VkCommandBuffer commands = begin();
    VkImageCreateInfo info = texture_info(VK_FORMAT_BC1_RGB_UNORM_BLOCK, 8, 8);
    struct image image = make_texture(commands, info, make_random_blocks(&info));
    struct image plain = make_image(commands, texture_info(VK_FORMAT_R8G8B8A8_UNORM, 8, 8));
    VkImageBlit all = {
        { COLOR, 0, 0, 1 }, { { 0 }, { 8, 8, 1 } }, { COLOR, 0, 0, 1 }, { { 0 }, { 8, 8, 1 } }
    };
    vkCmdBlitImage(commands, image.handle, GENERAL, plain.handle, GENERAL, 1, &all, 0);
    barrier(commands);
    const float *sampled = read_level(commands, &image, 0);
    const float *blitted = read_level(commands, &plain, 0);
    const float *border = read_view(commands, view_as(&image, info.format), 64, 0, 8);
    end_and_run(commands);
    assert_memory_equal(sampled, blitted, 64 * TEXEL_BYTES);
    assert_memory_equal(border, ((float[]){ 0, 0, 0, 1 }), TEXEL_BYTES);
}

static VkResult ask(VkImageTiling tiling, VkImageUsageFlags usage)
{
    return vkGetPhysicalDeviceImageFormatProperties(
        vk.physical, VK_FORMAT_BC7_UNORM_BLOCK, VK_IMAGE_TYPE_2D, tiling, usage,
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
            VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT,
        &(VkImageFormatProperties){ 0 });
}

TEST(writes_that_would_not_be_decoded_are_refused)
{
    choose_driver("Heddle");
    OK(ask(VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_USAGE_SAMPLED_BIT));
    assert_int_equal(ask(VK_IMAGE_TILING_LINEAR, VK_IMAGE_USAGE_SAMPLED_BIT),
                     VK_ERROR_FORMAT_NOT_SUPPORTED);
    assert_int_equal(ask(VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_USAGE_STORAGE_BIT),
                     VK_ERROR_FORMAT_NOT_SUPPORTED);
    assert_int_equal(ask(VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
                     VK_ERROR_FORMAT_NOT_SUPPORTED);
}

#define HEDDLE_TEST(test) cmocka_unit_test_setup_teardown(test##_case, open_heddle, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(blocks_decode_as_on_lavapipe_case, close_device),
        HEDDLE_TEST(copies_move_short_blocks),
        HEDDLE_TEST(copies_move_long_blocks),
        HEDDLE_TEST(views_read_blocks_in_their_own_format),
        HEDDLE_TEST(a_plain_view_reads_the_blocks),
        HEDDLE_TEST(blits_and_borders_see_no_alpha_in_bc1_rgb),
        cmocka_unit_test(writes_that_would_not_be_decoded_are_refused_case),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
