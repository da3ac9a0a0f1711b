/* Copies and clears of images, byte for byte against a model on the host. Conversions and filters
 * are compared with lavapipe in tests/images/. */
#include <string.h>

#include "tests/runtime/image_harness.h"

static const VkFormat formats[] = {
    VK_FORMAT_R8_UINT,           VK_FORMAT_R8G8_UINT,          VK_FORMAT_R8G8B8A8_UINT,
    VK_FORMAT_R16G16B16A16_UINT, VK_FORMAT_R32G32B32A32_UINT,  VK_FORMAT_D16_UNORM,
    VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT,
};

/* An image, and what each aspect should hold. Colour or depth comes first. */
struct model {
    struct image image;
    uint32_t aspect_count;
    VkImageAspectFlags aspects[2];
    struct buffer expected[2];
};

static uint32_t texel_bytes(const struct model *model, uint32_t aspect)
{
    return format_info[packed_format(model->image.info.format, model->aspects[aspect])].bytes;
}

static size_t model_bytes(const struct model *model, uint32_t aspect)
{
    return packed_offset(&model->image.info, model->aspects[aspect], model->image.info.mipLevels);
}

/* Depths of 24 bits have a byte that Vulkan leaves undefined, and float ones must lie in [0, 1]. */
static struct buffer make_noise(size_t bytes, VkImageAspectFlags aspect)
{
    struct buffer noise = make_buffer(roundup(bytes, sizeof(uint32_t)));
    for (size_t i = 0; i < howmany(bytes, sizeof(uint32_t)); i++)
        noise.words[i] = random_word() >> (aspect == DEPTH ? 8 : 0);
    return noise;
}

static struct buffer copy_of(struct buffer buffer, size_t bytes)
{
    struct buffer copy = make_buffer(bytes);
    memcpy(copy.bytes, buffer.bytes, bytes);
    return copy;
}

static struct model make_model(VkCommandBuffer commands, VkImageCreateInfo info)
{
    VkImageAspectFlags aspects = aspects_of(info.format);
    struct model model = { make_image(commands, info),
                           aspects & STENCIL ? 2 : 1,
                           { aspects & ~STENCIL, STENCIL } };
    for (uint32_t i = 0; i < model.aspect_count; i++) {
        struct buffer noise = make_noise(model_bytes(&model, i), model.aspects[i]);
        upload(commands, &model.image, model.aspects[i], noise);
        model.expected[i] = copy_of(noise, model_bytes(&model, i));
    }
    return model;
}

static struct model make_random_model(VkCommandBuffer commands, VkFormat format, VkImageType type)
{
    VkExtent3D extent = { random_between(1, 75), type ? random_between(1, 9) : 1,
                          type == VK_IMAGE_TYPE_3D ? random_between(1, 5) : 1 };
    VkImageCreateInfo info = image_info(type, format, extent, 0);
    info.mipLevels = random_between(1, MIN(max_levels(extent), 3));
    info.arrayLayers = type == VK_IMAGE_TYPE_3D ? 1 : random_between(1, 3);
    return make_model(commands, info);
}

/* Texels in the host's memory. Slices and layers are alike. */
struct grid {
    uint8_t *first;
    size_t texel_bytes, row_pitch, layer_stride;
};

static struct grid grid_of(const struct model *model, uint32_t aspect,
                           VkImageSubresourceLayers subresource, VkOffset3D offset)
{
    VkExtent3D size = level_extent(&model->image.info, subresource.mipLevel);
    size_t bytes = texel_bytes(model, aspect), pitch = bytes * size.width;
    size_t stride = pitch * size.height;
    size_t start = packed_offset(&model->image.info, model->aspects[aspect], subresource.mipLevel) +
                   (subresource.baseArrayLayer + offset.z) * stride + offset.y * pitch +
                   offset.x * bytes;
    return (struct grid){ model->expected[aspect].bytes + start, bytes, pitch, stride };
}

static void copy_grid(struct grid target, struct grid source, VkExtent3D extent)
{
    for (size_t z = 0; z < extent.depth; z++) {
        for (size_t y = 0; y < extent.height; y++) {
            uint8_t *to = target.first + z * target.layer_stride + y * target.row_pitch;
            const uint8_t *from = source.first + z * source.layer_stride + y * source.row_pitch;
            for (size_t x = 0; x < extent.width; x++)
                memcpy(to + x * target.texel_bytes, from + x * source.texel_bytes,
                       target.texel_bytes);
        }
    }
}

static void run_and_check(VkCommandBuffer commands, const struct model *model)
{
    struct buffer found[2];
    barrier(commands);
    for (uint32_t i = 0; i < model->aspect_count; i++)
        found[i] = download(commands, &model->image, model->aspects[i]);
    end_and_run(commands);
    const VkImageCreateInfo *info = &model->image.info;
    for (uint32_t i = 0; i < model->aspect_count; i++) {
        for (uint32_t level = 0; level < info->mipLevels; level++) {
            VkExtent3D size = level_extent(info, level);
            size_t start = packed_offset(info, model->aspects[i], level);
            assert_memory_equal(found[i].bytes + start, model->expected[i].bytes + start,
                                (size_t)texel_bytes(model, i) * size.width * size.height *
                                    size.depth * info->arrayLayers);
        }
    }
}

/* A box in one level. Its depth counts slices or layers. */
struct region {
    VkImageSubresourceLayers subresource;
    VkOffset3D offset;
    VkExtent3D box;
};

static VkExtent3D level_box(const struct model *model, uint32_t level)
{
    VkExtent3D box = level_extent(&model->image.info, level);
    box.depth *= model->image.info.arrayLayers;
    return box;
}

static VkExtent3D random_box(VkExtent3D most)
{
    return (VkExtent3D){ random_between(1, most.width), random_between(1, most.height),
                         random_between(1, most.depth) };
}

static bool is_3d(const struct model *model)
{
    return model->image.info.imageType == VK_IMAGE_TYPE_3D;
}

static uint32_t random_level(const struct model *model)
{
    return random_between(0, model->image.info.mipLevels - 1);
}

static struct region place(const struct model *model, VkImageAspectFlags aspects, uint32_t level,
                           VkExtent3D box)
{
    VkExtent3D size = level_box(model, level);
    uint32_t z = random_between(0, size.depth - box.depth);
    return (struct region){
        { aspects, level, is_3d(model) ? 0 : z, is_3d(model) ? 1 : box.depth },
        { (int)random_between(0, size.width - box.width),
          (int)random_between(0, size.height - box.height), is_3d(model) ? (int)z : 0 },
        box,
    };
}

/* Returns the buffer's size, which leaves no byte to spare. */
static size_t random_buffer_copy(const struct model *model, uint32_t aspect,
                                 VkBufferImageCopy *copy, struct grid *packed, VkExtent3D *box)
{
    uint32_t level = random_level(model), bytes = texel_bytes(model, aspect);
    *box = random_box(level_box(model, level));
    struct region region = place(model, model->aspects[aspect], level, *box);
    *copy = (VkBufferImageCopy){
        (VkDeviceSize)random_between(0, 70) * (model->aspects[0] == COLOR ? bytes : 4),
        random_between(0, 1) * (box->width + random_between(0, 3)),
        random_between(0, 1) * (box->height + random_between(0, 3)),
        region.subresource,
        region.offset,
        { box->width, box->height, is_3d(model) ? box->depth : 1 },
    };
    size_t pitch = (size_t)MAX(copy->bufferRowLength, box->width) * bytes;
    *packed =
        (struct grid){ NULL, bytes, pitch, MAX(copy->bufferImageHeight, box->height) * pitch };
    return copy->bufferOffset + (box->depth - 1) * packed->layer_stride +
           (box->height - 1) * pitch + (size_t)box->width * bytes;
}

static void check_buffer_copies(VkFormat format, VkImageType type)
{
    VkCommandBuffer commands = begin();
    struct model model = make_random_model(commands, format, type);
    struct buffer found[4], expected[4];
    size_t sizes[4];
    for (uint32_t i = 0; i < LENGTH(found); i++) {
        uint32_t aspect = i % model.aspect_count;
        VkBufferImageCopy copy;
        struct grid packed;
        VkExtent3D box;
        sizes[i] = random_buffer_copy(&model, aspect, &copy, &packed, &box);
        found[i] = make_noise(sizes[i], model.aspects[aspect]);
        expected[i] = copy_of(found[i], sizes[i]);
        packed.first = expected[i].bytes + copy.bufferOffset;
        struct grid texels = grid_of(&model, aspect, copy.imageSubresource, copy.imageOffset);
        if (i < 2) {
            vkCmdCopyBufferToImage(commands, found[i].handle, model.image.handle, GENERAL, 1,
                                   &copy);
            copy_grid(texels, packed, box);
        } else {
            vkCmdCopyImageToBuffer(commands, model.image.handle, GENERAL, found[i].handle, 1,
                                   &copy);
            copy_grid(packed, texels, box);
        }
        barrier(commands);
    }
    run_and_check(commands, &model);
    for (uint32_t i = 0; i < LENGTH(found); i++)
        assert_memory_equal(found[i].bytes, expected[i].bytes, sizes[i]);
}

static void for_each_kind(void (*check)(VkFormat format, VkImageType type))
{
    seed_random(1);
    for (size_t i = 0; i < LENGTH(formats); i++) {
        for (VkImageType type = VK_IMAGE_TYPE_1D; type <= VK_IMAGE_TYPE_3D; type++)
            check(formats[i], type);
    }
}

TEST(buffer_copies_are_exact_at_any_size_and_alignment)
{
    for_each_kind(check_buffer_copies);
}

static VkImageAspectFlags random_aspects(const struct model *model)
{
    return model->aspect_count == 2 ? random_between(1, 3) * DEPTH : model->aspects[0];
}

static void check_image_copy(VkFormat format, VkImageType type)
{
    VkCommandBuffer commands = begin();
    struct model source = make_random_model(commands, format, type);
    struct model target =
        make_random_model(commands, format, type ? random_between(1, 2) : VK_IMAGE_TYPE_1D);
    uint32_t levels[] = { random_level(&source), random_level(&target) };
    VkExtent3D a = level_box(&source, levels[0]), b = level_box(&target, levels[1]);
    VkExtent3D box = random_box(
        (VkExtent3D){ MIN(a.width, b.width), MIN(a.height, b.height), MIN(a.depth, b.depth) });
    VkImageAspectFlags aspects = random_aspects(&source);
    struct region from = place(&source, aspects, levels[0], box);
    struct region to = place(&target, aspects, levels[1], box);
    VkImageCopy copy = { from.subresource, from.offset, to.subresource, to.offset, box };
    if (!is_3d(&source) && !is_3d(&target))
        copy.extent.depth = 1;
    vkCmdCopyImage(commands, source.image.handle, GENERAL, target.image.handle, GENERAL, 1, &copy);
    for (uint32_t i = 0; i < target.aspect_count; i++) {
        if (aspects & target.aspects[i])
            copy_grid(grid_of(&target, i, to.subresource, to.offset),
                      grid_of(&source, i, from.subresource, from.offset), box);
    }
    run_and_check(commands, &target);
}

TEST(image_copies_move_only_their_region_and_aspects)
{
    for_each_kind(check_image_copy);
}

/* A clear to 1, 2, 3, 4, or to a depth of 0.25 and a stencil of 0xa5. */
static const void *cleared_texel(enum format format, VkImageAspectFlags aspect)
{
    static const uint8_t bytes[] = { 1, 2, 3, 4 }, stencil = 0xa5;
    static const uint16_t shorts[] = { 1, 2, 3, 4 }, d16 = 0x4000;
    static const uint32_t words[] = { 1, 2, 3, 4 }, d24 = 0x400000, d32 = 0x3e800000;
    if (aspect == STENCIL)
        return &stencil;
    switch (format) {
    case FORMAT_R16G16B16A16_UINT: return shorts;
    case FORMAT_R32G32B32A32_UINT: return words;
    case FORMAT_D16_UNORM: return &d16;
    case FORMAT_D24_UNORM_S8_UINT: return &d24;
    case FORMAT_D32_SFLOAT_S8_UINT: return &d32;
    default: return bytes;
    }
}

static void check_clear(VkFormat format, VkImageType type)
{
    VkCommandBuffer commands = begin();
    struct model model = make_random_model(commands, format, type);
    const VkImageCreateInfo *info = &model.image.info;
    VkImageSubresourceRange range = { random_aspects(&model), random_level(&model),
                                      VK_REMAINING_MIP_LEVELS,
                                      random_between(0, info->arrayLayers - 1), 1 };
    if (range.aspectMask == COLOR)
        vkCmdClearColorImage(commands, model.image.handle, GENERAL,
                             &(VkClearColorValue){ .uint32 = { 1, 2, 3, 4 } }, 1, &range);
    else
        vkCmdClearDepthStencilImage(commands, model.image.handle, GENERAL,
                                    &(VkClearDepthStencilValue){ 0.25F, 0x1a5 }, 1, &range);
    for (uint32_t i = 0; i < model.aspect_count; i++) {
        struct grid value = { (uint8_t *)cleared_texel(format_from_vulkan(format),
                                                       model.aspects[i]) };
        for (uint32_t level = range.baseMipLevel; level < info->mipLevels; level++) {
            VkImageSubresourceLayers layer = { 0, level, range.baseArrayLayer };
            if (range.aspectMask & model.aspects[i])
                copy_grid(grid_of(&model, i, layer, (VkOffset3D){ 0 }), value,
                          level_extent(info, level));
        }
    }
    run_and_check(commands, &model);
}

TEST(clears_touch_only_their_range_and_aspects)
{
    for_each_kind(check_clear);
}

TEST(a_flipped_blit_of_one_aspect_keeps_the_other)
{
    enum { WIDTH = 37 };
    for (uint32_t i = 0; i < 4; i++) {
        VkFormat format = i / 2 ? VK_FORMAT_D24_UNORM_S8_UINT : VK_FORMAT_D32_SFLOAT_S8_UINT;
        VkImageCreateInfo info =
            image_info(VK_IMAGE_TYPE_2D, format, (VkExtent3D){ WIDTH, 1, 1 }, 0);
        VkCommandBuffer commands = begin();
        struct model source = make_model(commands, info), target = make_model(commands, info);
        VkImageSubresourceLayers layer = { source.aspects[i % 2], 0, 0, 1 };
        VkImageBlit blit = { layer, { { 0 }, { WIDTH, 1, 1 } }, layer, { { WIDTH }, { 0, 1, 1 } } };
        vkCmdBlitImage(commands, source.image.handle, GENERAL, target.image.handle, GENERAL, 1,
                       &blit, VK_FILTER_NEAREST);
        for (int x = 0; x < WIDTH; x++)
            copy_grid(grid_of(&target, i % 2, layer, (VkOffset3D){ WIDTH - 1 - x }),
                      grid_of(&source, i % 2, layer, (VkOffset3D){ x }), (VkExtent3D){ 1, 1, 1 });
        run_and_check(commands, &target);
    }
}

/* The second time, the texture cache holds the levels of the first. */
TEST(each_blit_of_a_mip_chain_sees_the_one_before)
{
    enum { SIDE = 8, LEVELS = 4 };
    VkImageCreateInfo info =
        image_info(VK_IMAGE_TYPE_2D, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent3D){ SIDE, SIDE, 1 }, 0);
    info.mipLevels = LEVELS;
    VkCommandBuffer commands = begin();
    struct model model = make_model(commands, info);
    for (uint32_t round = 0; round < 2; round++) {
        /* The mean of a ramp is its value at the centre. */
        for (uint32_t level = 0; level < LEVELS; level++) {
            uint32_t *texels = model.expected[0].words + packed_offset(&info, COLOR, level) / 4;
            uint32_t side = SIDE >> level;
            for (uint32_t i = 0; i < side * side; i++)
                texels[i] = ((2 * (i % side) + 1) << level | (2 * (i / side) + 1) << level << 8) *
                            (3 + round);
        }
        struct buffer top = copy_of(model.expected[0], model_bytes(&model, 0));
        vkCmdCopyBufferToImage(commands, top.handle, model.image.handle, GENERAL, 1,
                               &(VkBufferImageCopy){ .imageSubresource = { COLOR, 0, 0, 1 },
                                                     .imageExtent = info.extent });
        for (uint32_t level = 1; level < LEVELS; level++) {
            int32_t side = SIDE >> level;
            VkImageBlit blit = { { COLOR, level - 1, 0, 1 },
                                 { { 0 }, { 2 * side, 2 * side, 1 } },
                                 { COLOR, level, 0, 1 },
                                 { { 0 }, { side, side, 1 } } };
            barrier(commands);
            vkCmdBlitImage(commands, model.image.handle, GENERAL, model.image.handle, GENERAL, 1,
                           &blit, VK_FILTER_LINEAR);
        }
        barrier(commands);
    }
    run_and_check(commands, &model);
}

static struct grid mapped_grid(const struct image *image, uint32_t level)
{
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(vk.device, image->handle, &(VkImageSubresource){ COLOR, level },
                                &layout);
    return (struct grid){ image->mapped + layout.offset, 2, layout.rowPitch,
                          image->info.extent.depth > 1 ? layout.depthPitch : layout.arrayPitch };
}

TEST(the_host_reads_and_writes_linear_images_through_their_layouts)
{
    for (uint32_t depth = 1; depth <= 5; depth += 4) {
        VkImageCreateInfo info = image_info(depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                                            VK_FORMAT_R16_UINT, (VkExtent3D){ 35, 7, depth }, 0);
        info.tiling = VK_IMAGE_TILING_LINEAR;
        info.mipLevels = max_levels(info.extent);
        info.arrayLayers = depth > 1 ? 1 : 3;
        VkCommandBuffer commands = begin();
        struct model model = make_model(commands, info);
        end_and_run(commands);

        /* Each level's first layer is copied, by the host, over its last. */
        for (uint32_t level = 0; level < info.mipLevels; level++) {
            VkExtent3D box = level_box(&model, level), slice = { box.width, box.height, 1 };
            struct grid grids[] = { mapped_grid(&model.image, level),
                                    grid_of(&model, 0, (VkImageSubresourceLayers){ COLOR, level },
                                            (VkOffset3D){ 0 }) };
            for (size_t i = 0; box.depth > 1 && i < LENGTH(grids); i++) {
                struct grid last = grids[i];
                last.first += (box.depth - 1) * last.layer_stride;
                copy_grid(last, grids[i], slice);
            }
        }
        run_and_check(begin(), &model);
    }
}

TEST(the_longest_row_column_and_array_survive_a_round_trip)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(vk.physical, &properties);
    uint32_t side = properties.limits.maxImageDimension2D;
    VkExtent3D extents[] = { { side, 3, 1 }, { 3, side, 1 }, { 3, 1, 1 } };
    for (size_t i = 0; i < LENGTH(extents); i++) {
        VkImageCreateInfo info = image_info(VK_IMAGE_TYPE_2D, VK_FORMAT_R8_UINT, extents[i], 0);
        info.mipLevels = max_levels(extents[i]);
        info.arrayLayers = i == 2 ? properties.limits.maxImageArrayLayers : 1;
        VkCommandBuffer commands = begin();
        struct model model = make_model(commands, info);
        run_and_check(commands, &model);
    }
}

/* Each command has two regions, which swap the halves of a row. The blit also mirrors them. */
TEST(the_second_forms_of_the_commands_take_every_region)
{
    enum { HALF = 4 };
    VkImageCreateInfo info =
        image_info(VK_IMAGE_TYPE_2D, VK_FORMAT_R32_UINT, (VkExtent3D){ 2 * HALF, 1, 1 }, 0);
    VkImageSubresourceLayers layer = { COLOR, 0, 0, 1 };
    VkBufferImageCopy2 rows[2];
    VkImageCopy2 copies[2];
    VkImageBlit2 blits[2];
    for (int i = 0; i < 2; i++) {
        VkOffset3D from = { i * HALF }, to = { HALF - from.x };
        VkExtent3D half = { HALF, 1, 1 };
        rows[i] = (VkBufferImageCopy2){ VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2,
                                        NULL,
                                        from.x * sizeof(uint32_t),
                                        0,
                                        0,
                                        layer,
                                        to,
                                        half };
        copies[i] =
            (VkImageCopy2){ VK_STRUCTURE_TYPE_IMAGE_COPY_2, NULL, layer, from, layer, to, half };
        blits[i] = (VkImageBlit2){
            VK_STRUCTURE_TYPE_IMAGE_BLIT_2,    NULL,  layer,
            { from, { from.x + HALF, 1, 1 } }, layer, { { to.x + HALF }, { to.x, 1, 1 } }
        };
    }
    VkCommandBuffer commands = begin();
    VkImage a = make_image(commands, info).handle, b = make_image(commands, info).handle;
    struct buffer buffer = make_counting_buffer(2 * HALF, 0);
    vkCmdCopyBufferToImage2(
        commands, &(VkCopyBufferToImageInfo2){ VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2, NULL,
                                               buffer.handle, a, GENERAL, 2, rows });
    barrier(commands);
    vkCmdCopyImage2(commands, &(VkCopyImageInfo2){ VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2, NULL, a,
                                                   GENERAL, b, GENERAL, 2, copies });
    barrier(commands);
    vkCmdBlitImage2(commands, &(VkBlitImageInfo2){ VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2, NULL, b,
                                                   GENERAL, a, GENERAL, 2, blits });
    barrier(commands);
    vkCmdCopyImageToBuffer2(
        commands, &(VkCopyImageToBufferInfo2){ VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2, NULL,
                                               a, GENERAL, buffer.handle, 2, rows });
    barrier(commands);
    end_and_run(commands);
    assert_memory_equal(buffer.words, ((uint32_t[]){ 3, 2, 1, 0, 7, 6, 5, 4 }),
                        sizeof(uint32_t[2 * HALF]));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(buffer_copies_are_exact_at_any_size_and_alignment),
        DEVICE_TEST(image_copies_move_only_their_region_and_aspects),
        DEVICE_TEST(clears_touch_only_their_range_and_aspects),
        DEVICE_TEST(a_flipped_blit_of_one_aspect_keeps_the_other),
        DEVICE_TEST(each_blit_of_a_mip_chain_sees_the_one_before),
        DEVICE_TEST(the_host_reads_and_writes_linear_images_through_their_layouts),
        DEVICE_TEST(the_second_forms_of_the_commands_take_every_region),
        DEVICE_TEST(the_longest_row_column_and_array_survive_a_round_trip),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
