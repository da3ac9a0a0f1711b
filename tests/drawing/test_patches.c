/* What the tessellation shaders get and give, against a model, for patches of every size. With
 * small batches, a draw takes several slices and rounds. */
#include <stdio.h>

#include "tests/drawing/random_draws.h"

#define MOST_ELEMENTS 6000
#define MOST_WORDS 40000
#define MOST_VERTICES 32
#define RESTART UINT32_MAX

/* One text for the shaders and the model. */
#define MIX(hash, value) ((((hash) >> 13) + (hash)*5u + (value)) * 0x9e3779b1u)
#define TEXT(...) #__VA_ARGS__
#define TEXT_OF(...) TEXT(__VA_ARGS__)

struct model {
    uint32_t inputs, vertices; /* of a patch */
    bool restarts, has_geometry;
    uint32_t count;
    struct buffer expected;
};

/* As the shaders called `hashed`. */
static void model_patch(struct model *model, const uint32_t *numbers, uint32_t id)
{
    uint32_t hashes[MOST_VERTICES] = { 0 }, pairs[MOST_VERTICES][2] = { 0 };
    for (uint32_t i = 0; i < model->vertices; i++) {
        hashes[i] = id << 8 | i;
        for (uint32_t input = 0; input < model->inputs; input++)
            hashes[i] = MIX(hashes[i], numbers[input]);
    }
    for (uint32_t i = 0; i < model->vertices; i++) {
        pairs[i][hashes[i] & 1] = hashes[(i + 1) % model->vertices];
        pairs[i][~hashes[i] & 1] = hashes[0];
    }
    for (uint32_t end = 0; end < 2 * (hashes[0] % 5); end++) {
        uint32_t pick = MIX(MIX(hashes[0], (end + 1) / 2 % 4), id), vertex = pick % model->vertices;
        uint32_t hash = MIX(MIX(~hashes[vertex], pairs[vertex][pick >> 31]), pairs[0][1]);
        assert_true(model->count < MOST_WORDS);
        model->expected.words[model->count++] = hash + (model->has_geometry ? id : 0);
    }
}

static void model_instance(struct model *model, const uint32_t *vertices, uint32_t count,
                           uint32_t instance)
{
    uint32_t numbers[MOST_VERTICES] = { 0 }, gathered = 0, id = 0;
    for (uint32_t i = 0; i < count; i++) {
        numbers[gathered] = vertices[i] | instance << 16;
        gathered = vertices[i] == RESTART ? 0 : gathered + 1;
        if (gathered == model->inputs) {
            model_patch(model, numbers, id++);
            gathered = 0;
        }
    }
}

/* A long draw has several slices in an instance, and a short one several instances in a slice. */
static void random_draw(VkCommandBuffer commands, struct model *model, bool is_long)
{
    uint32_t most = is_long ? MIN(MOST_ELEMENTS, 1500 * model->inputs) : 4 * model->inputs;
    most /= is_long && counts_cycles() ? 8 : 1;
    uint32_t count = random_between(is_long ? most / 2 : 0, most), first = random_between(0, 9);
    uint32_t instances = random_between(is_long, is_long ? 2 : 30), first_instance = one_in(2);
    bool indexed = (model->restarts && is_long) || one_in(2);
    uint32_t vertices[MOST_ELEMENTS];
    struct buffer indices = make_buffer(first + count + 1);
    for (uint32_t i = 0; i < count; i++) {
        bool restarts = indexed && model->restarts && one_in(3 * model->inputs);
        indices.bytes[first + i] = restarts ? UINT8_MAX : random_between(0, UINT8_MAX - 1);
        vertices[i] = restarts ? RESTART : indexed ? indices.bytes[first + i] + 7U : first + i;
    }
    for (uint32_t i = 0; i < instances; i++)
        model_instance(model, vertices, count, first_instance + i);

    VkDrawIndexedIndirectCommand draw = { count, instances, first, 7, first_instance };
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT8_EXT);
    if (indexed)
        vkCmdDrawIndexedIndirect(commands, make_buffer_of(&draw, sizeof draw).handle, 0, 1, 0);
    else
        vkCmdDraw(commands, count, instances, first, first_instance);
}

static void run_patches(uint32_t seed)
{
    static const uint32_t sizes[] = { 1, 3, 4, 16, 32, 7, 20 };
    seed_random(seed + 1);
    struct model model = { PICK(sizes), sizes[seed % LENGTH(sizes)], seed & 1, seed & 2,
                           .expected = make_buffer(MOST_WORDS * sizeof(uint32_t)) };
    char defines[256];
    snprintf(defines, sizeof defines,
             "#define VERTICES %u\n#define GEOMETRY %d\n#define MIX(a, b) %s", model.vertices,
             model.has_geometry, TEXT_OF(MIX(a, b)));
    struct capture capture;
    struct pipeline_parts parts =
        begin_capture(&capture, "numbered.vert", MOST_WORDS * sizeof(uint32_t));
    parts.defines = defines;
    parts.control_file = "hashed.tesc";
    parts.evaluation_file = "hashed.tese";
    parts.geometry_file = model.has_geometry ? "hashed.geom" : NULL;
    parts.patch_vertices = model.inputs;
    parts.assembly.primitiveRestartEnable = model.restarts;
    start_capturing(&capture, parts);
    for (int i = 0; i < 4; i++)
        random_draw(capture.commands, &model, i == 1);
    assert_int_equal(2 * end_capture(&capture), model.count);
    assert_memory_equal(capture.buffer.words, model.expected.words, model.count * sizeof(uint32_t));
    destroy_objects();
}

TEST(each_patch_gets_its_vertices_and_passes_on_its_outputs)
{
    uint32_t seed, end = 8;
    for (seed_range(&seed, &end); seed < end; seed++) {
        print_message("# seed %u\n", seed);
        run_patches(seed);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(each_patch_gets_its_vertices_and_passes_on_its_outputs, argc),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
