/* Geometry shaders against models: what they get and emit for every topology, and the order in
 * which it is drawn. With small batches, a draw takes many slices, chunks and batches. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/drawing/random_draws.h"

#define TOPOLOGIES VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
#define RESTART UINT32_MAX
#define MOST_ELEMENTS 3000
#define CAPTURED_WORDS 40000 /* which some cases overflow */
#define STREAMS 2            /* numbers 0 and 2 */

/* By VkPrimitiveTopology. */
static const struct input {
    const char *layout;
    uint32_t corners, step;
} inputs[TOPOLOGIES] = {
    { "points", 1, 1 },
    { "lines", 2, 2 },
    { "lines", 2, 1 },
    { "triangles", 3, 3 },
    { "triangles", 3, 1 },
    { "triangles", 3, 1 },
    { "lines_adjacency", 4, 4 },
    { "lines_adjacency", 4, 1 },
    { "triangles_adjacency", 6, 6 },
    { "triangles_adjacency", 6, 2 },
};

struct model {
    VkPrimitiveTopology topology;
    uint32_t invocations, vertices, corners; /* as the shader declares them */
    uint32_t calls;
    struct stream {
        uint32_t words[CAPTURED_WORDS];
        uint32_t written, needed; /* primitives */
        uint32_t strip[256], length;
    } streams[STREAMS];
};

static uint32_t next(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * 0x9e3779b1U;
    return hash ^ hash >> 15;
}

static void emit(const struct model *model, struct stream *stream, uint32_t value)
{
    stream->strip[stream->length++] = value;
    if (stream->length < model->corners)
        return;
    stream->needed++;
    if ((stream->written + 1) * model->corners > CAPTURED_WORDS)
        return;
    uint32_t first = stream->length - model->corners;
    uint32_t *words = &stream->words[stream->written++ * model->corners];
    bool swaps = model->corners == 3 && first % 2;
    for (uint32_t i = 0; i < model->corners; i++)
        words[i] = stream->strip[first + (swaps && i ? 3 - i : i)];
}

/* As pattern.geom. */
static void invoke(struct model *model, const uint32_t *numbers, uint32_t id, uint32_t invocation)
{
    uint32_t corners = inputs[model->topology].corners, hash = next(id << 8, invocation + 1);
    assert(corners > 0);
    for (uint32_t i = 0; i < corners; i++)
        hash = next(hash, numbers[i]);
    hash = next(hash, numbers[hash % corners]);
    uint32_t count = hash >> 28 ? hash % (MIN(model->vertices, 7) + 1) : model->vertices;
    model->calls++;
    model->streams[0].length = model->streams[1].length = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash = next(hash, i);
        emit(model, &model->streams[!(hash & 3)], hash);
        if (hash >> 29 < STREAMS)
            model->streams[hash >> 29].length = 0;
    }
}

/* Which element of a strip or list of `count` primitives is a corner of primitive i. */
static uint32_t element_of(VkPrimitiveTopology topology, uint32_t i, uint32_t count,
                           uint32_t corner)
{
    static const int even[] = { 0, -2, 2, 6, 4, 3 }, odd[] = { 0, 3, 4, 6, 2, -2 };
    switch (topology) {
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP: return i + (i % 2 && corner ? 3 - corner : corner);
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN: return corner == 2 ? 0 : i + 1 + corner;
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY:
        if (i == 0 && corner == 1)
            return 1;
        return 2 * i + (i == count - 1 && corner == 3 ? 5 : (i % 2 ? odd : even)[corner]);
    default: return i * inputs[topology].step + corner;
    }
}

static void model_instance(struct model *model, const uint32_t *vertices, uint32_t length,
                           uint32_t instance)
{
    const struct input *input = &inputs[model->topology];
    const uint32_t high = instance << 16; /* as in numbered.vert */
    for (uint32_t start = 0, end = 0, id = 0; start < length; start = ++end) {
        while (end < length && vertices[end] != RESTART)
            end++;
        uint32_t size = end - start;
        uint32_t count = size < input->corners ? 0 : (size - input->corners) / input->step + 1;
        for (uint32_t i = 0; i < count; i++, id++) {
            uint32_t numbers[6];
            for (uint32_t c = 0; c < input->corners; c++)
                numbers[c] = vertices[start + element_of(model->topology, i, count, c)] | high;
            for (uint32_t invocation = 0; invocation < model->invocations; invocation++)
                invoke(model, numbers, id, invocation);
        }
    }
}

static void random_draw(VkCommandBuffer commands, struct model *model, bool restarts, bool is_long)
{
    const uint32_t first = random_between(0, 9), offset = random_between(0, 9);
    uint32_t most = is_long ? MOST_ELEMENTS / model->invocations : 14;
    uint32_t count = random_between(is_long ? most / 2 : 0, most), first_instance = one_in(2);
    uint32_t instances =
        is_long ? random_between(1, 2) : random_between(0, 90 / model->invocations);
    uint32_t strip_length = one_in(2) ? 11 : 200, vertices[MOST_ELEMENTS] = { 0 };
    bool indexed = restarts || one_in(2);
    struct buffer indices = make_buffer((first + count + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = restarts && one_in(strip_length) ? RESTART : random_between(0, 60000);
        indices.words[first + i] = index;
        vertices[i] = !indexed ? first + i : index == RESTART ? RESTART : index + offset;
    }
    for (uint32_t i = 0; i < instances; i++)
        model_instance(model, vertices, count, first_instance + i);

    VkDrawIndexedIndirectCommand draw = { count, instances, first, (int32_t)offset,
                                          first_instance };
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
    if (!indexed)
        vkCmdDraw(commands, count, instances, first, first_instance);
    else if (one_in(2))
        vkCmdDrawIndexed(commands, count, instances, first, draw.vertexOffset, first_instance);
    else
        vkCmdDrawIndexedIndirect(commands, make_buffer_of(&draw, sizeof draw).handle, 0, 1, 0);
}

static void bind_pattern(VkCommandBuffer commands, struct pipeline_parts parts,
                         const struct model *model, struct buffer counter)
{
    static const char *const outputs[] = { NULL, "points", "line_strip", "triangle_strip" };
    char defines[256];
    snprintf(defines, sizeof defines,
             "#define INPUT %s\n#define OUTPUT %s\n#define INVOCATIONS %u\n#define VERTICES %u",
             inputs[model->topology].layout, outputs[model->corners], model->invocations,
             model->vertices);
    VkDescriptorSetLayoutBinding binding = { 0, STORAGE, 1, VK_SHADER_STAGE_GEOMETRY_BIT };
    VkDescriptorSetLayout set_layout = make_set_layout(1, &binding, NULL);
    VkDescriptorSet set = make_set(set_layout, 0);
    write_storage(set, 0, 0, counter);
    parts.defines = defines;
    parts.geometry_file = "pattern.geom";
    parts.layout = make_drawing_layout(1, &set_layout);
    parts.assembly.topology = model->topology;
    parts.raster.rasterizerDiscardEnable = true;
    bind_graphics(commands, make_graphics_pipeline(parts));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, parts.layout, 0, 1, &set, 0,
                            NULL);
}

static void check_stream(const struct stream *stream, struct buffer captured, VkQueryPool pool,
                         uint32_t query)
{
    uint32_t counts[2];
    OK(vkGetQueryPoolResults(vk.device, pool, query, 1, sizeof counts, counts, sizeof counts,
                             VK_QUERY_RESULT_WAIT_BIT));
    assert_int_equal(counts[1], stream->needed);
    assert_int_equal(counts[0], stream->written);
    assert_true(memcmp(captured.words, stream->words, sizeof stream->words) == 0);
}

static void run_pattern(uint32_t seed)
{
    static const uint32_t invocations[] = { 1, 1, 3, 32 }, vertices[] = { 3, 6, 20, 256 };
    seed_random(seed + 1);
    struct model *model = calloc(1, sizeof *model);
    model->topology = TOPOLOGIES - 1 - seed % TOPOLOGIES;
    model->invocations = PICK(invocations);
    model->vertices = PICK(vertices);
    model->corners = 1 + seed % 3;
    const struct input *input = &inputs[model->topology];

    VkCommandBuffer commands = begin();
    struct target target = { { 16, 16 }, .formats = { VK_FORMAT_D16_UNORM } };
    make_target(commands, &target);
    struct pipeline_parts parts = plain_parts(&target, "numbered.vert", NULL);
    bool restarts = input->step < input->corners && seed / TOPOLOGIES % 2;
    parts.assembly.primitiveRestartEnable = restarts;
    struct buffer counter = make_buffer(sizeof(uint32_t)), captured[STREAMS];
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, STREAMS);

    begin_plain_pass(commands, &target);
    bind_pattern(commands, parts, model, counter);
    for (uint32_t i = 0; i < STREAMS; i++) {
        captured[i] = make_buffer(sizeof model->streams[i].words);
        DEVICE_FUNCTION(vkCmdBindTransformFeedbackBuffersEXT)
        (commands, i, 1, &captured[i].handle, &(VkDeviceSize){ 0 }, NULL);
        DEVICE_FUNCTION(vkCmdBeginQueryIndexedEXT)(commands, pool, i, 0, 2 * i);
    }
    DEVICE_FUNCTION(vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    for (int i = 0; i < 3; i++)
        random_draw(commands, model, restarts, i == 1);
    DEVICE_FUNCTION(vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    for (uint32_t i = 0; i < STREAMS; i++)
        DEVICE_FUNCTION(vkCmdEndQueryIndexedEXT)(commands, pool, i, 2 * i);
    end_pass(commands);
    end_and_run(commands);

    assert_int_equal(counter.words[0], model->calls);
    for (uint32_t i = 0; i < STREAMS; i++)
        check_stream(&model->streams[i], captured[i], pool, i);
    free(model);
    destroy_objects();
}

TEST(streams_hold_what_each_invocation_emits_in_order)
{
    uint32_t seed, end = 2 * TOPOLOGIES;
    for (seed_range(&seed, &end); seed < end; seed++) {
        print_message("# seed %u\n", seed);
        run_pattern(seed);
    }
}

#define SIDE 128 /* as in dots.vert */

/* Returns how many pixels it covers. */
static uint32_t model_dot(uint32_t *pixels, uint32_t number, bool is_strip)
{
    uint32_t pixel = number * 0x9e3779b1U >> 18;
    uint32_t width = is_strip ? MIN(number % 8, SIDE - pixel % SIDE) : 1;
    for (uint32_t i = 0; i < width; i++)
        pixels[pixel + i] = number + (i << 24);
    return width;
}

/* Runs of small draws fill a batch's runs, and large ones its bins. */
static void draw_dots(uint32_t layers)
{
    static const uint32_t sizes[] = { 0, 16, 100 }; /* that the shader declares; 0 for none */
    struct buffer expected = make_buffer(layers * sizeof(uint32_t[SIDE][SIDE]));
    VkCommandBuffer commands = begin();
    struct target target = { { SIDE, SIDE },
                             layers,
                             .formats = { VK_FORMAT_R32_UINT },
                             .operations = { { .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR } } };
    make_target(commands, &target);
    VkPipeline pipelines[LENGTH(sizes)];
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        struct pipeline_parts parts = plain_parts(&target, "dots.vert", "dots.frag");
        parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
        parts.raster.cullMode = VK_CULL_MODE_BACK_BIT;
        parts.geometry_file = i ? "dots.geom" : NULL;
        char defines[64];
        snprintf(defines, sizeof defines, "#define VERTICES %u\n#define LAYERS %u", sizes[i],
                 layers);
        parts.defines = defines;
        pipelines[i] = make_graphics_pipeline(parts);
    }
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_OCCLUSION, 1);

    seed_random(1);
    begin_plain_pass(commands, &target);
    vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    uint32_t covered = 0, counted, draws = counts_cycles() ? 8 : 200;
    for (uint32_t draw = 0, first = 0; draw < draws; draw++) {
        uint32_t kind = random_between(0, LENGTH(sizes) - 1);
        uint32_t count = random_between(0, draw < draws / 2 && one_in(4) ? 700 : 3);
        bind_graphics(commands, pipelines[kind]);
        vkCmdDraw(commands, count, 1, first, 0);
        for (; count--; first++)
            covered +=
                model_dot(&expected.words[kind ? first % layers * SIDE * SIDE : 0], first, kind);
    }
    vkCmdEndQuery(commands, pool, 0);
    end_pass(commands);
    struct buffer picture = download(commands, &target.images[0], COLOR);
    end_and_run(commands);

    OK(vkGetQueryPoolResults(vk.device, pool, 0, 1, sizeof counted, &counted, sizeof counted,
                             VK_QUERY_RESULT_WAIT_BIT));
    assert_int_equal(counted, covered);
    assert_true(memcmp(picture.words, expected.words, layers * sizeof(uint32_t[SIDE][SIDE])) == 0);
}

TEST(plain_and_geometry_draws_share_batches_in_order)
{
    draw_dots(1);
}

TEST(each_layer_keeps_that_order)
{
    draw_dots(3);
}

TEST(the_stage_has_an_executable_between_the_others)
{
    VkCommandBuffer commands = begin();
    struct target target = { { 1, 1 }, .formats = { VK_FORMAT_R32_UINT } };
    make_target(commands, &target);
    struct pipeline_parts parts = plain_parts(&target, "dots.vert", "dots.frag");
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    parts.geometry_file = "dots.geom";
    parts.defines = "#define VERTICES 16\n#define LAYERS 1";
    VkPipelineInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                               .pipeline = make_graphics_pipeline(parts) };
    VkPipelineExecutablePropertiesKHR found[4];
    uint32_t count = LENGTH(found);
    for (uint32_t i = 0; i < count; i++)
        found[i] = (VkPipelineExecutablePropertiesKHR){
            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR
        };
    OK(DEVICE_FUNCTION(vkGetPipelineExecutablePropertiesKHR)(vk.device, &info, &count, found));
    assert_int_equal(count, 3);
    assert_int_equal(found[1].stages, VK_SHADER_STAGE_GEOMETRY_BIT);
    assert_string_equal(found[1].name, "geometry");
    assert_int_equal(found[2].stages, VK_SHADER_STAGE_FRAGMENT_BIT);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(streams_hold_what_each_invocation_emits_in_order, argc),
        DRAWING_TEST(plain_and_geometry_draws_share_batches_in_order, argc),
        DRAWING_TEST(each_layer_keeps_that_order, argc),
        DRAWING_TEST(the_stage_has_an_executable_between_the_others, argc),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
