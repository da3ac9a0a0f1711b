#include "tests/drawing/rectangles.h"

struct pipeline_parts rectangle_parts(const struct target *target, const char *fragment)
{
    struct pipeline_parts parts = plain_parts(target, "rectangle.vert", fragment);
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    return parts;
}

struct pipeline_parts row_parts(const struct target *target)
{
    struct pipeline_parts parts = rectangle_parts(target, "crowded.frag");
    parts.vertex_file = "row.vert";
    parts.viewport.width = parts.viewport.height = 256;
    return parts;
}

void draw_row(VkCommandBuffer commands, VkPipelineLayout layout, VkRect2D box, uint32_t value,
              uint32_t count)
{
    float x = (float)box.offset.x, y = (float)box.offset.y;
    struct {
        float box[4];
        uint32_t value;
    } push = { { x, y, x + (float)box.extent.width, y + (float)box.extent.height }, value };
    vkCmdPushConstants(commands, layout, PUSH_STAGES, 0, sizeof push, &push);
    vkCmdDraw(commands, 4, count, 0, 0);
}

void draw_rectangle(VkCommandBuffer commands, VkPipelineLayout layout, VkRect2D box, uint32_t value)
{
    draw_row(commands, layout, box, value, 1);
}

void fill_rectangle(uint32_t *pixels, VkRect2D box, uint32_t value)
{
    for (uint32_t y = 0; y < box.extent.height; y++) {
        for (uint32_t x = 0; x < box.extent.width; x++)
            pixels[(box.offset.y + y) * WIDTH + box.offset.x + x] = value;
    }
}

void expect_picture(VkCommandBuffer commands, const struct image *image, const uint32_t *expected)
{
    end_pass(commands);
    struct buffer pixels = download(commands, image, COLOR);
    end_and_run(commands);
    assert_memory_equal(pixels.words, expected, sizeof *expected * WIDTH * HEIGHT);
}
