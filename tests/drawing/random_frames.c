#include "tests/drawing/random_frames.h"

#define MOST_RECTANGLES 3

static uint32_t random_color(void)
{
    static const uint32_t colors[] = { 0xff0000ff, 0xff0000ff, 0xff0000ff, 0x00ffff00, 0 };
    return colors[random_between(0, sizeof colors / sizeof *colors - 1)];
}

static VkClearColorValue channels_of(uint32_t color)
{
    return (VkClearColorValue){ { color >> 16 & 1, color >> 8 & 1, color & 1, color >> 24 & 1 } };
}

static VkRect2D random_part(VkRect2D box)
{
    uint32_t x = random_between(0, box.extent.width - 1);
    uint32_t y = random_between(0, box.extent.height - 1);
    uint32_t width = random_between(1, box.extent.width - x);
    return (VkRect2D){ { box.offset.x + (int32_t)x, box.offset.y + (int32_t)y },
                       { width, random_between(1, box.extent.height - y) } };
}

static VkRect2D whole_frame(const struct frames *frames)
{
    return (VkRect2D){ .extent = { frames->image.info.extent.width,
                                   MIN(frames->image.info.extent.height, HEIGHT) } };
}

struct target target_on(VkCommandBuffer commands, const struct frames *frames, bool clears,
                        uint32_t more_attachments)
{
    struct target target = { whole_frame(frames).extent, .formats = { frames->image.info.format } };
    target.operations[0].loadOp = clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
    for (uint32_t i = 1; i <= more_attachments; i++)
        target.formats[i] = VK_FORMAT_R32G32B32A32_UINT;
    make_target(commands, &target);
    target.views[0] = make_view(view_info(&frames->image, VK_IMAGE_VIEW_TYPE_2D));
    make_framebuffer(&target);
    return target;
}

static void record_pass(VkCommandBuffer commands, struct frames *frames, VkRect2D area, bool clears)
{
    static const uint32_t more_attachments[] = { 0, 0, 0, 0, 1, 2 };
    struct target target =
        target_on(commands, frames, clears, more_attachments[random_between(0, 5)]);
    struct pipeline_parts parts = rectangle_parts(&target, "pushed_color.frag");
    parts.viewport.width = WIDTH;
    parts.viewport.height = HEIGHT;
    parts.scissor = area;
    for (uint32_t i = 1; i < target.count; i++)
        parts.colors[i].colorWriteMask = 0;

    uint32_t color = random_color();
    VkClearValue clear_values[MAX_ATTACHMENTS] = { { channels_of(color) } };
    begin_pass(commands, &target, area, clear_values, VK_SUBPASS_CONTENTS_INLINE);
    if (clears)
        fill_rectangle(frames->expected, area, color);
    bind_graphics(commands, make_graphics_pipeline(parts));
    for (uint32_t left = random_between(0, MOST_RECTANGLES); left; left--) {
        VkRect2D box = random_part(area);
        color = random_color();
        if (random_between(0, 3))
            draw_rectangle(commands, parts.layout, box, color);
        else
            vkCmdClearAttachments(commands, 1,
                                  &(VkClearAttachment){ COLOR, 0, { channels_of(color) } }, 1,
                                  &(VkClearRect){ box, 0, 1 });
        fill_rectangle(frames->expected, box, color);
    }
    end_pass(commands);
}

void start_frames(VkCommandBuffer commands, struct frames *frames, const struct chain *chain,
                  uint32_t index)
{
    VkExtent3D extent = { chain->extent.width, chain->extent.height, 1 };
    frames->image = (struct image){ chain->images[index],
                                    image_info(VK_IMAGE_TYPE_2D, chain->format, extent, 0) };
    change_layout(commands, frames->image.handle, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    barrier(commands);
    record_pass(commands, frames, whole_frame(frames), true);
}

void record_random_pass(VkCommandBuffer commands, struct frames *frames)
{
    VkRect2D area = random_between(0, 1) ? whole_frame(frames) : random_part(whole_frame(frames));
    record_pass(commands, frames, area, random_between(0, 2));
}

void record_random_transfer(VkCommandBuffer commands, struct frames *frames)
{
    VkImage image = frames->image.handle;
    VkImageSubresourceLayers layer = { COLOR, .layerCount = 1 };
    VkExtent3D extent = frames->image.info.extent;
    VkOffset3D end = { (int32_t)extent.width, (int32_t)extent.height, 1 };
    struct image white = make_image(commands, frames->image.info);
    uint32_t kind = random_between(0, 3);
    VkClearColorValue ones = channels_of(UINT32_MAX);
    vkCmdClearColorImage(commands, kind ? white.handle : image, GENERAL, &ones, 1,
                         &(VkImageSubresourceRange){ COLOR, 0, 1, 0, 1 });
    barrier(commands);
    if (kind == 1)
        vkCmdCopyImage(commands, white.handle, GENERAL, image, GENERAL, 1,
                       &(VkImageCopy){ layer, { 0 }, layer, { 0 }, extent });
    if (kind == 2)
        vkCmdBlitImage(commands, white.handle, GENERAL, image, GENERAL, 1,
                       &(VkImageBlit){ layer, { { 0 }, end }, layer, { { 0 }, end } },
                       VK_FILTER_NEAREST);
    if (kind == 3)
        upload(commands, &frames->image, COLOR, download(commands, &white, COLOR));
    barrier(commands);
    fill_rectangle(frames->expected, whole_frame(frames), UINT32_MAX);
}

void expect_frame(VkCommandBuffer commands, const struct frames *frames)
{
    struct buffer pixels = download(commands, &frames->image, COLOR);
    end_and_run(commands);
    VkExtent2D size = whole_frame(frames).extent;
    for (uint32_t i = 0; i < size.width * size.height; i++) {
        uint32_t expected = frames->expected[i / size.width * WIDTH + i % size.width];
        if (frames->image.info.format == BGRA)
            assert_int_equal(pixels.words[i], expected);
        else
            assert_int_equal(((const uint16_t *)pixels.bytes)[i],
                             (expected >> 8 & 0xf800) | (expected >> 5 & 0x7e0) | (expected & 31));
    }
}
