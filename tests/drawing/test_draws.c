/* Draws whose results follow from Vulkan's rules alone. An argument asks for small batches. */
#include <stdlib.h>
#include <string.h>

#include "tests/drawing/rectangles.h"

#define CELLS 24
#define SIDE (CELLS + 1)

static const VkVertexInputBindingDescription position_binding = { 0, 4 * sizeof(float) };
static const VkVertexInputAttributeDescription position_attribute = {
    .format = VK_FORMAT_R32G32B32A32_SFLOAT
};

/* A grid that reaches past the viewport, with a random place, depth and w for each vertex. */
static void bind_jittered_mesh(VkCommandBuffer commands)
{
    float vertices[SIDE * SIDE][4];
    for (int i = 0; i < SIDE * SIDE; i++) {
        float w = random_float(0.3F, 5);
        for (int axis = 0; axis < 2; axis++) {
            int cell = axis ? i / SIDE : i % SIDE;
            vertices[i][axis] =
                (((float)cell + random_float(-0.24F, 0.24F)) / CELLS - 0.5F) * 2.5F * w;
        }
        vertices[i][2] = random_float(0.1F, 0.9F) * w;
        vertices[i][3] = w;
    }
    uint16_t indices[CELLS][2 * SIDE + 1];
    for (int row = 0; row < CELLS; row++) {
        for (int i = 0; i < 2 * SIDE; i++)
            indices[row][i] = (row + i % 2) * SIDE + i / 2;
        indices[row][2 * SIDE] = UINT16_MAX;
    }
    bind_vertices(commands, 0, make_buffer_of(vertices, sizeof vertices), 0);
    vkCmdBindIndexBuffer(commands, make_buffer_of(indices, sizeof indices).handle, 0,
                         VK_INDEX_TYPE_UINT16);
}

static void draw_mesh(VkCommandBuffer commands, struct pipeline_parts parts)
{
    parts.input.vertexBindingDescriptionCount = parts.input.vertexAttributeDescriptionCount = 1;
    parts.input.pVertexBindingDescriptions = &position_binding;
    parts.input.pVertexAttributeDescriptions = &position_attribute;
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    parts.assembly.primitiveRestartEnable = true;
    parts.colors[0].blendEnable = true;
    parts.colors[0].srcColorBlendFactor = parts.colors[0].dstColorBlendFactor = VK_BLEND_FACTOR_ONE;
    bind_graphics(commands, make_graphics_pipeline(parts));
    vkCmdDrawIndexed(commands, CELLS * (2 * SIDE + 1), 1, 0, 0, 0);
}

static void expect_each_pixel_once(VkCommandBuffer commands, const struct target *target)
{
    end_pass(commands);
    struct buffer pixels = download(commands, &target->images[0], COLOR);
    end_and_run(commands);
    expect_sequence(pixels.words, target->size.width * target->size.height, 0x3f800000, 0);
}

TEST(a_jittered_mesh_covers_each_pixel_once)
{
    seed_random(1);
    VkCommandBuffer commands = begin();
    struct target target = { { 131, 77 }, .formats = { VK_FORMAT_R32_SFLOAT } };
    make_target(commands, &target);
    begin_plain_pass(commands, &target);
    bind_jittered_mesh(commands);
    draw_mesh(commands, plain_parts(&target, "mesh.vert", "white.frag"));
    expect_each_pixel_once(commands, &target);
}

/* The two pipelines share nothing but the expression for the position. */
TEST(an_equal_test_after_a_depth_pass_loses_no_pixel)
{
    static const VkFormat formats[] = { VK_FORMAT_D32_SFLOAT, VK_FORMAT_D24_UNORM_S8_UINT };
    for (size_t i = 0; i < LENGTH(formats); i++) {
        seed_random(2 + i);
        VkCommandBuffer commands = begin();
        struct target target = { { 70, 66 }, .formats = { VK_FORMAT_R32_SFLOAT, formats[i] } };
        target.operations[1] =
            (VkAttachmentDescription){ .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                       .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE };
        make_target(commands, &target);
        begin_plain_pass(commands, &target);
        bind_jittered_mesh(commands);

        struct pipeline_parts parts = plain_parts(&target, "mesh.vert", NULL);
        parts.tests.depthTestEnable = parts.tests.depthWriteEnable = true;
        parts.tests.depthCompareOp = VK_COMPARE_OP_GREATER;
        draw_mesh(commands, parts);
        parts = plain_parts(&target, "mesh.vert", "late_test.frag");
        parts.defines = "#define VARYING";
        parts.tests.depthTestEnable = true;
        parts.tests.depthCompareOp = VK_COMPARE_OP_EQUAL;
        draw_mesh(commands, parts);
        expect_each_pixel_once(commands, &target);
    }
}

/* More than any batch holds. They are instances of one strip, so only their arguments differ. */
TEST(many_draws_keep_their_order)
{
    enum { DRAWS = 1100 };
    VkCommandBuffer commands = begin();
    struct target target = { { WIDTH, HEIGHT }, .formats = { VK_FORMAT_R32_UINT } };
    target.operations[0].loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    make_target(commands, &target);
    struct pipeline_parts parts = plain_parts(&target, "crowded.vert", "crowded.frag");
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;

    static uint32_t expected[WIDTH * HEIGHT];
    struct buffer arguments = make_buffer(DRAWS * sizeof(VkDrawIndirectCommand));
    for (uint32_t i = 0, value = 1; i < DRAWS; i++) {
        VkDrawIndirectCommand draw = { 4, i % 50 ? 1 : i % 3, 0, value - 1 };
        ((VkDrawIndirectCommand *)arguments.bytes)[i] = draw;
        for (; value <= draw.firstInstance + draw.instanceCount; value++) {
            VkOffset2D corner = { (int)(value * 7 % 11 + 58), (int)(value * 5 % 13 + 56) };
            fill_rectangle(expected, (VkRect2D){ corner, { 3, 3 } }, value);
        }
    }
    begin_plain_pass(commands, &target);
    bind_graphics(commands, make_graphics_pipeline(parts));
    vkCmdDrawIndirect(commands, arguments.handle, 0, DRAWS, sizeof(VkDrawIndirectCommand));
    expect_picture(commands, &target.images[0], expected);
}

/* They share vertex dispatches, and those of up to eight instances share set-up warps. */
TEST(small_draws_keep_their_own_push_constants_and_scissors)
{
    VkCommandBuffer commands = begin();
    struct target target = { { WIDTH, HEIGHT }, .formats = { VK_FORMAT_R32_UINT } };
    make_target(commands, &target);
    struct pipeline_parts parts = row_parts(&target);
    parts.dynamic.dynamicStateCount = 1;
    parts.dynamic.pDynamicStates = &(VkDynamicState){ VK_DYNAMIC_STATE_SCISSOR };

    static uint32_t expected[WIDTH * HEIGHT];
    seed_random(1);
    begin_plain_pass(commands, &target);
    bind_graphics(commands, make_graphics_pipeline(parts));
    for (uint32_t i = 0; i < 300; i++) {
        uint32_t instances = random_between(i % 11 != 0, 1 + i / 30), bottom = HEIGHT - i % 7 * 5;
        VkRect2D box = { { (int)random_between(0, WIDTH - 40), (int)random_between(0, 60) },
                         { random_between(1, 4), random_between(1, 30) } };
        vkCmdSetScissor(commands, 0, 1, &(VkRect2D){ .extent = { WIDTH, bottom } });
        draw_row(commands, parts.layout, box, i << 8, instances);
        box.extent.height = MIN(box.extent.height, bottom - box.offset.y);
        for (uint32_t j = 0; j < instances; j++, box.offset.x += (int)box.extent.width)
            fill_rectangle(expected, box, i << 8 | j);
    }
    expect_picture(commands, &target.images[0], expected);
}

/* As a list of lines, a rectangle is its top and its bottom. */
TEST(lines_take_a_dynamic_width)
{
    VkCommandBuffer commands = begin();
    struct target target = { { WIDTH, HEIGHT }, .formats = { VK_FORMAT_R32_UINT } };
    make_target(commands, &target);
    struct pipeline_parts parts = rectangle_parts(&target, "pushed.frag");
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    parts.dynamic.dynamicStateCount = 1;
    parts.dynamic.pDynamicStates = &(VkDynamicState){ VK_DYNAMIC_STATE_LINE_WIDTH };
    begin_plain_pass(commands, &target);
    bind_graphics(commands, make_graphics_pipeline(parts));
    static uint32_t expected[WIDTH * HEIGHT];
    for (int width = 2; width <= 4; width += 2) {
        int top = 16 * width, bottom = top + 10;
        vkCmdSetLineWidth(commands, (float)width);
        draw_rectangle(commands, parts.layout, (VkRect2D){ { 50, top }, { 30, bottom - top } },
                       width);
        fill_rectangle(expected, (VkRect2D){ { 50, top - width / 2 }, { 30, width } }, width);
        fill_rectangle(expected, (VkRect2D){ { 50, bottom - width / 2 }, { 30, width } }, width);
    }
    expect_picture(commands, &target.images[0], expected);
}

TEST(occlusion_queries_count_fragments)
{
    VkCommandBuffer commands = begin();
    struct target target = { { WIDTH, HEIGHT } };
    make_target(commands, &target);
    struct pipeline_parts parts = rectangle_parts(&target, NULL);
    VkPipeline pipeline = make_graphics_pipeline(parts);
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_OCCLUSION, 4);

    /* Query 0 spans two passes and a secondary command buffer. Query 3 is never begun. */
    vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    for (int pass = 0; pass < 2; pass++) {
        begin_pass(commands, &target, whole_area(&target), NULL,
                   VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        VkCommandBuffer secondary = begin_secondary(&target);
        bind_graphics(secondary, pipeline);
        draw_rectangle(secondary, parts.layout, (VkRect2D){ { 60, 61 }, { 9, 5 + pass } }, 0);
        execute_secondary(commands, secondary);
        end_pass(commands);
    }
    vkCmdEndQuery(commands, pool, 0);

    begin_plain_pass(commands, &target);
    bind_graphics(commands, pipeline);
    for (uint32_t query = 1; query < 3; query++) {
        draw_rectangle(commands, parts.layout, (VkRect2D){ .extent = { 4, 4 } }, 0);
        vkCmdBeginQuery(commands, pool, query, VK_QUERY_CONTROL_PRECISE_BIT);
        draw_rectangle(commands, parts.layout, (VkRect2D){ { 114 + 7 * (int)query, 0 }, { 20, 3 } },
                       0);
        vkCmdEndQuery(commands, pool, query);
    }
    end_pass(commands);
    const VkQueryResultFlags flags =
        VK_QUERY_RESULT_WITH_AVAILABILITY_BIT | VK_QUERY_RESULT_PARTIAL_BIT;
    struct buffer copied = make_counting_buffer(8, 100);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 4, copied.handle, 0, 8, flags);
    end_and_run(commands);

    /* The second run must not add to the first's counts. */
    const uint32_t expected[] = { 9 * 11, 1, 7 * 3, 1, 0, 1, 0, 0 };
    for (int round = 0; round < 2; round++) {
        uint32_t read[8];
        assert_int_equal(vkGetQueryPoolResults(vk.device, pool, 0, 4, sizeof read, read, 8, flags),
                         VK_NOT_READY);
        assert_memory_equal(read, expected, sizeof expected);
        assert_memory_equal(copied.words, expected, sizeof expected);
        run(commands);
    }
}

/* Each draw has more primitives than the greatest batch. */
TEST(no_primitive_of_a_huge_draw_is_lost)
{
    static const uint32_t sizes[][2] = { { 70001, 2 }, { 1, 70001 }, { 301, 299 } };
    VkCommandBuffer commands = begin();
    struct target target = { { WIDTH, HEIGHT } };
    make_target(commands, &target);
    struct pipeline_parts parts = plain_parts(&target, "points.vert", NULL);
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_OCCLUSION, LENGTH(sizes));
    begin_plain_pass(commands, &target);
    bind_graphics(commands, make_graphics_pipeline(parts));
    for (uint32_t i = 0; i < LENGTH(sizes); i++) {
        vkCmdBeginQuery(commands, pool, i, VK_QUERY_CONTROL_PRECISE_BIT);
        vkCmdDraw(commands, sizes[i][0], sizes[i][1], 0, 0);
        vkCmdEndQuery(commands, pool, i);
    }
    end_pass(commands);
    end_and_run(commands);

    uint32_t counts[LENGTH(sizes)];
    OK(vkGetQueryPoolResults(vk.device, pool, 0, LENGTH(sizes), sizeof counts, counts,
                             sizeof *counts, 0));
    for (uint32_t i = 0; i < LENGTH(sizes); i++)
        assert_int_equal(counts[i], sizes[i][0] * sizes[i][1]);
}

static uint64_t ticks_of_small_draw(VkExtent2D size)
{
    VkCommandBuffer commands = begin();
    struct target target = { size, .formats = { VK_FORMAT_R32_UINT } };
    make_target(commands, &target);
    end_and_run(commands);
    commands = begin();
    struct pipeline_parts parts = rectangle_parts(&target, "pushed.frag");
    parts.viewport = (VkViewport){ 0, 0, WIDTH, HEIGHT, 0, 1 };
    begin_plain_pass(commands, &target);
    bind_graphics(commands, make_graphics_pipeline(parts));
    draw_rectangle(commands, parts.layout, (VkRect2D){ .extent = { 8, 8 } }, 1);
    end_pass(commands);
    uint64_t before = device_ticks();
    end_and_run(commands);
    return device_ticks() - before;
}

TEST(untouched_tiles_are_left_alone)
{
    uint64_t one_tile = ticks_of_small_draw((VkExtent2D){ 64, 64 });
    assert_in_range(ticks_of_small_draw((VkExtent2D){ 320, 256 }), 0, one_tile * 5 / 4);
}

TEST(a_pipeline_shows_both_of_its_programs)
{
    struct target target = { { WIDTH, HEIGHT }, .formats = { VK_FORMAT_R32_UINT } };
    make_target(begin(), &target);
    struct pipeline_parts parts = rectangle_parts(&target, "pushed.frag");
    parts.flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    VkPipelineInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                               .pipeline = make_graphics_pipeline(parts) };
    VkPipelineExecutablePropertiesKHR found[3];
    for (size_t i = 0; i < LENGTH(found); i++)
        found[i] = (VkPipelineExecutablePropertiesKHR){
            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR
        };
    uint32_t count = LENGTH(found);
    OK(DEVICE_FUNCTION(vkGetPipelineExecutablePropertiesKHR)(vk.device, &info, &count, found));
    assert_int_equal(count, 2);
    assert_int_equal(found[0].stages, VK_SHADER_STAGE_VERTEX_BIT);
    assert_int_equal(found[1].stages, VK_SHADER_STAGE_FRAGMENT_BIT);

    for (uint32_t index = 0; index < 2; index++) {
        static char text[2][1 << 16];
        VkPipelineExecutableInternalRepresentationKHR forms[2];
        for (int i = 0; i < 2; i++)
            forms[i] = (VkPipelineExecutableInternalRepresentationKHR){
                VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR,
                .dataSize = sizeof text[i], text[i]
            };
        VkPipelineExecutableInfoKHR executable = { VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                   NULL, info.pipeline, index };
        OK(DEVICE_FUNCTION(vkGetPipelineExecutableInternalRepresentationsKHR)(
            vk.device, &executable, &count, forms));
        assert_int_equal(strstr(text[1], "shared[") != NULL, index);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(a_jittered_mesh_covers_each_pixel_once, argc),
        DRAWING_TEST(an_equal_test_after_a_depth_pass_loses_no_pixel, argc),
        DRAWING_TEST(many_draws_keep_their_order, argc),
        DRAWING_TEST(small_draws_keep_their_own_push_constants_and_scissors, argc),
        DRAWING_TEST(lines_take_a_dynamic_width, argc),
        DRAWING_TEST(occlusion_queries_count_fragments, argc),
        DRAWING_TEST(no_primitive_of_a_huge_draw_is_lost, argc),
        DRAWING_TEST(untouched_tiles_are_left_alone, argc),
        DRAWING_TEST(a_pipeline_shows_both_of_its_programs, argc),
    };
    /* It would take minutes on the RTL. */
    const char *device = getenv("HEDDLE_DEVICE");
    if (!device || strcmp(device, "emu") != 0)
        cmocka_set_skip_filter("*huge*");
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
