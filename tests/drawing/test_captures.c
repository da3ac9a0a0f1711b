/* Where transform feedback puts each kind of output, from each stage that can be the last. */
#include <stdio.h>

#include "tests/drawing/harness.h"

#define PRIMITIVES 5

enum last_stage { VERTEX, EVALUATION, GEOMETRY }; /* STAGE in captured.glsl */

/* Its outputs in buffer 0. The gaps are those that the 64-bit numbers ask for. */
struct vertex {
    float point_size, clip[2], cull;
    uint32_t unwritten[2];
    uint32_t first, gap;
    struct {
        uint32_t before, gap, wide[2], after, end;
    } padded[2];
    uint32_t last, end;
};

static void check_vertex(const struct vertex *got, uint32_t number)
{
    float real = (float)number;
    struct vertex expected = {
        .point_size = 1 + real,
        .clip = { -2 - real, 3 + real },
        .cull = -4 - real,
        .unwritten = { got->unwritten[0], got->unwritten[1] },
        .first = 10 + number,
        .padded = { { 20, 0, { 30, number }, 40 }, { 21, 0, { 31, number }, 41 } },
        .last = 50 + number,
    };
    assert_memory_equal(got, &expected, sizeof expected);
}

static void capture_from(enum last_stage stage)
{
    uint32_t corners = stage == EVALUATION ? 2 : 1, vertices = PRIMITIVES * corners;
    struct capture capture;
    struct pipeline_parts parts =
        begin_capture(&capture, stage == VERTEX ? "captured.glsl" : "numbered.vert",
                      vertices * sizeof(struct vertex));
    char defines[32];
    snprintf(defines, sizeof defines, "#define STAGE %d", stage);
    parts.defines = defines;
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    parts.geometry_file = stage == GEOMETRY ? "captured.glsl" : NULL;
    parts.control_file = stage == EVALUATION ? "one_line.tesc" : NULL;
    parts.evaluation_file = "captured.glsl";
    parts.patch_vertices = 1;

    /* The second buffer gets nothing written, but fills all the same. */
    struct buffer second = make_buffer(vertices * sizeof(uint32_t));
    struct buffer counters = make_buffer(2 * sizeof(uint32_t));
    PFN_vkCmdBindTransformFeedbackBuffersEXT bind_buffers =
        DEVICE_FUNCTION(vkCmdBindTransformFeedbackBuffersEXT);
    PFN_vkCmdEndTransformFeedbackEXT pause = DEVICE_FUNCTION(vkCmdEndTransformFeedbackEXT);
    bind_buffers(capture.commands, 1, 1, &second.handle, &(VkDeviceSize){ 0 }, NULL);
    start_capturing(&capture, parts);
    vkCmdDraw(capture.commands, PRIMITIVES, 1, 0, 0);
    pause(capture.commands, 0, 2, (VkBuffer[]){ counters.handle, counters.handle },
          (VkDeviceSize[]){ 0, sizeof(uint32_t) });
    DEVICE_FUNCTION(vkCmdBeginTransformFeedbackEXT)(capture.commands, 0, 0, NULL, NULL);
    assert_int_equal(end_capture(&capture), PRIMITIVES);

    assert_int_equal(counters.words[0], vertices * sizeof(struct vertex));
    assert_int_equal(counters.words[1], vertices * sizeof(uint32_t));
    for (uint32_t i = 0; i < vertices; i++)
        check_vertex((const struct vertex *)capture.buffer.words + i, i / corners);
}

TEST(built_in_wide_and_unwritten_outputs_keep_their_places)
{
    for (enum last_stage stage = VERTEX; stage <= GEOMETRY; stage++)
        capture_from(stage);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(built_in_wide_and_unwritten_outputs_keep_their_places, argc),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
