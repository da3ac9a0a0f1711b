/* Polygon modes. Triangles that are not filled must leave the same picture as lists of their edges
 * or vertices, whose facing, culling and flat values the host has worked out. */
#include <math.h>
#include <string.h>

#include "tests/drawing/random_draws.h"

#define SIDE 128
#define TRIANGLES 80
#define BACK 0x8000
#define RESTART UINT8_MAX

struct vertex {
    float x, y, z, w, value, shade, clip, cull;
};

static struct target make_square(VkCommandBuffer commands)
{
    struct target target = { { SIDE, SIDE },
                             .formats = { VK_FORMAT_R32_UINT, VK_FORMAT_D32_SFLOAT } };
    make_target(commands, &target);
    return target;
}

static struct pipeline_parts parts_for(const struct target *target, VkPrimitiveTopology topology)
{
    static const VkVertexInputBindingDescription binding = { 0, sizeof(struct vertex) };
    static const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT },
        { 1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(struct vertex, value) },
    };
    struct pipeline_parts parts = plain_parts(target, "outlined.vert", "outlined.frag");
    parts.input =
        (VkPipelineVertexInputStateCreateInfo){ parts.input.sType,  NULL,      0, 1, &binding,
                                                LENGTH(attributes), attributes };
    parts.assembly.topology = topology;
    parts.raster.lineWidth = 2;
    parts.tests.depthTestEnable = parts.tests.depthWriteEnable = true;
    parts.tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    return parts;
}

/* On whole pixels, so that snapping changes no facing. Some lie off the screen or behind the eye.
 */
static struct vertex random_vertex(void)
{
    float w = (float)(1 << random_between(0, 2)) * (one_in(25) ? -1.0F : 1.0F);
    struct vertex vertex = { .w = w };
    vertex.x = ((float)random_between(0, 150) - 75) * w * 2 / SIDE;
    vertex.y = ((float)random_between(0, 150) - 75) * w * 2 / SIDE;
    vertex.z = random_float(-0.1F, 1.1F) * w;
    vertex.value = (float)random_between(1, BACK - 1);
    vertex.shade = random_float(0, 255);
    vertex.clip = random_float(-0.2F, 1);
    vertex.cull = random_float(-1, 1);
    return vertex;
}

static bool faces_back(const struct vertex v[3])
{
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        const struct vertex *p = &v[(i + 1) % 3], *q = &v[(i + 2) % 3];
        determinant += (double)v[i].w * ((double)p->x * q->y - (double)p->y * q->x);
    }
    return determinant >= 0;
}

/* Returns how many vertices the list has. */
static uint32_t list_parts(const struct vertex triangle[3], uint32_t corners, VkCullModeFlags culls,
                           struct vertex *list)
{
    bool back = faces_back(triangle);
    if (culls & (back ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_FRONT_BIT) ||
        (triangle[0].cull < 0 && triangle[1].cull < 0 && triangle[2].cull < 0))
        return 0;
    for (uint32_t i = 0; i < 3 * corners; i++) {
        list[i] = triangle[(i / corners + i % corners) % 3];
        list[i].value = triangle[0].value + (back ? BACK : 0);
        list[i].cull = 0;
    }
    return 3 * corners;
}

/* Between two draws of filled triangles, which must keep their places in the order. */
static void begin_between(VkCommandBuffer commands, const struct target *target, VkPipeline filled,
                          struct buffer vertices)
{
    begin_plain_pass(commands, target);
    bind_graphics(commands, filled);
    bind_vertices(commands, 0, vertices, 0);
    vkCmdDraw(commands, 9, 1, 1, 0);
}

static void end_between(VkCommandBuffer commands, const struct target *target, VkPipeline filled,
                        struct buffer vertices, struct buffer pictures[2])
{
    bind_graphics(commands, filled);
    bind_vertices(commands, 0, vertices, 0);
    vkCmdDraw(commands, 3, 1, 20, 0);
    end_pass(commands);
    pictures[0] = download(commands, &target->images[0], COLOR);
    pictures[1] = download(commands, &target->images[1], DEPTH);
}

/* The triangles come from 8-bit indices, among which restarts cut some short. */
static void compare_with_list(VkPolygonMode mode, VkCullModeFlags culls, const char *geometry_file)
{
    uint32_t corners = mode == VK_POLYGON_MODE_LINE ? 2 : 1, listed = 0, index_count = 0;
    struct buffer vertices = make_buffer(sizeof(struct vertex[3 * TRIANGLES]));
    struct buffer list = make_buffer(sizeof(struct vertex[6 * TRIANGLES]));
    struct buffer indices = make_buffer(1 + 6 * TRIANGLES);
    for (uint32_t first = 0; first < 3 * TRIANGLES; first += 3) {
        struct vertex *triangle = (struct vertex *)vertices.bytes + first;
        for (int i = 0; i < 3; i++)
            triangle[i] = random_vertex();
        if (one_in(10))
            triangle[2] = triangle[1];
        uint32_t kept = one_in(8) ? random_between(0, 2) : 3;
        for (uint32_t i = 0; i < MIN(kept + 1, 3); i++)
            indices.bytes[1 + index_count++] = i < kept ? first + i : RESTART;
        if (kept == 3)
            listed += list_parts(triangle, corners, culls, (struct vertex *)list.bytes + listed);
    }

    VkCommandBuffer commands = begin();
    struct target ours = make_square(commands), reference = make_square(commands);
    struct pipeline_parts parts = parts_for(&ours, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    VkPipeline filled = make_graphics_pipeline(parts);
    parts.assembly.primitiveRestartEnable = true;
    parts.raster.polygonMode = mode;
    parts.raster.cullMode = culls;
    parts.geometry_file = geometry_file;
    struct buffer pictures[2], expected[2];
    begin_between(commands, &ours, filled, vertices);
    bind_graphics(commands, make_graphics_pipeline(parts));
    vkCmdBindIndexBuffer(commands, indices.handle, 1, VK_INDEX_TYPE_UINT8_EXT);
    vkCmdDrawIndexed(commands, index_count, 1, 0, 0, 0);
    end_between(commands, &ours, filled, vertices, pictures);

    begin_between(commands, &reference, filled, vertices);
    parts = parts_for(&reference, corners == 2 ? VK_PRIMITIVE_TOPOLOGY_LINE_LIST
                                               : VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
    bind_graphics(commands, make_graphics_pipeline(parts));
    bind_vertices(commands, 0, list, 0);
    vkCmdDraw(commands, listed, 1, 0, 0);
    end_between(commands, &reference, filled, vertices, expected);
    end_and_run(commands);

    assert_true(listed > TRIANGLES / 2);
    for (int i = 0; i < 2; i++)
        assert_memory_equal(pictures[i].words, expected[i].words, sizeof(uint32_t[SIDE][SIDE]));
    destroy_objects();
}

TEST(edges_match_a_list_of_lines)
{
    compare_with_list(VK_POLYGON_MODE_LINE, VK_CULL_MODE_NONE, NULL);
    compare_with_list(VK_POLYGON_MODE_LINE, VK_CULL_MODE_BACK_BIT, NULL);
    compare_with_list(VK_POLYGON_MODE_LINE, VK_CULL_MODE_FRONT_BIT, "outlined.geom");
}

TEST(vertices_match_a_list_of_points)
{
    compare_with_list(VK_POLYGON_MODE_POINT, VK_CULL_MODE_NONE, NULL);
    compare_with_list(VK_POLYGON_MODE_POINT, VK_CULL_MODE_FRONT_BIT, NULL);
    compare_with_list(VK_POLYGON_MODE_POINT, VK_CULL_MODE_NONE, "outlined.geom");
}

/* Depth rises by 1 / 256 with each row, so not at all along the top edge. */
TEST(depth_bias_takes_the_slope_of_the_whole_triangle)
{
    static const struct vertex triangle[] = { { -0.5F, -0.5F, 0.25F, 1 },
                                              { 0.5F, -0.5F, 0.25F, 1 },
                                              { 0, 0.5F, 0.5F, 1 } };
    for (VkPolygonMode mode = VK_POLYGON_MODE_LINE; mode <= VK_POLYGON_MODE_POINT; mode++) {
        VkCommandBuffer commands = begin();
        struct target target = make_square(commands);
        struct pipeline_parts parts = parts_for(&target, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
        parts.raster.polygonMode = mode;
        parts.raster.depthBiasEnable = true;
        parts.raster.depthBiasSlopeFactor = 16;
        begin_plain_pass(commands, &target);
        bind_graphics(commands, make_graphics_pipeline(parts));
        bind_vertices(commands, 0, make_buffer_of(triangle, sizeof triangle), 0);
        vkCmdDraw(commands, 3, 1, 0, 0);
        end_pass(commands);
        const float(*depths)[SIDE] = (void *)download(commands, &target.images[1], DEPTH).words;
        end_and_run(commands);
        float on_top = depths[SIDE / 4 - 1][mode == VK_POLYGON_MODE_LINE ? SIDE / 2 : SIDE / 4];
        assert_true(fabsf(on_top - (0.25F + 16.0F / 256)) < 1e-5F);
        assert_true(depths[SIDE / 2][SIDE / 2] == 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(edges_match_a_list_of_lines, argc),
        DRAWING_TEST(vertices_match_a_list_of_points, argc),
        DRAWING_TEST(depth_bias_takes_the_slope_of_the_whole_triangle, argc),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
