#include "tests/drawing/routed.h"

#include <stdio.h>
#include <stdlib.h>

#define DRAWN_DEPTH 0.25F

struct instance {
    uint32_t left, top, right, bottom, value, layer, viewport;
};

static size_t texel_count(const struct routed *scene)
{
    return (size_t)scene->target.size.width * scene->target.size.height * scene->target.layers;
}

void open_routed(struct routed *scene)
{
    scene->commands = begin();
    make_target(scene->commands, &scene->target);
    VkDescriptorSetLayoutBinding input = { 0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1,
                                           VK_SHADER_STAGE_FRAGMENT_BIT };
    scene->input_layout = make_set_layout(1, &input, NULL);
    scene->layout = make_drawing_layout(1, &scene->input_layout);
    for (int i = 0; i < VIEWPORTS; i++) {
        scene->viewports[i] = (VkViewport){ 0, 0, VIEWPORT_SIDE, VIEWPORT_SIDE, 0, 1 };
        scene->scissors[i] = whole_area(&scene->target);
    }
    for (size_t i = 0; i < LENGTH(scene->colors); i++)
        scene->colors[i] = calloc(texel_count(scene), sizeof(uint32_t));
    scene->depths = calloc(texel_count(scene), sizeof(float));
}

VkPipeline make_routed_pipeline(const struct routed *scene, uint32_t habits, uint32_t subpass,
                                bool fixed)
{
    static const VkVertexInputBindingDescription binding = { 0, sizeof(struct instance),
                                                             VK_VERTEX_INPUT_RATE_INSTANCE };
    static const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32A32_UINT },
        { 1, 0, VK_FORMAT_R32G32B32_UINT, offsetof(struct instance, value) },
    };
    static const VkDynamicState dynamic[] = { VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR };
    char defines[128];
    snprintf(defines, sizeof defines,
             "#define LAYERS %u\n#define VIEWPORTS %u\n#define VIEWS %u\n#define INPUT %u\n"
             "#define CHAINED %u",
             habits & WRITES_LAYER, habits & WRITES_VIEWPORT, habits & READS_VIEW,
             habits & READS_INPUT, habits & (HAS_GEOMETRY | HAS_PATCHES));
    struct pipeline_parts parts = plain_parts(&scene->target, "routed.vert", "routed.frag");
    parts.defines = defines;
    parts.geometry_file = habits & HAS_GEOMETRY ? "routed.geom" : NULL;
    parts.control_file = habits & HAS_PATCHES ? "routed.tesc" : NULL;
    parts.evaluation_file = "routed.tese";
    parts.patch_vertices = 4;
    parts.layout = scene->layout;
    parts.subpass = subpass;
    parts.color_count = 1;
    parts.input =
        (VkPipelineVertexInputStateCreateInfo){ parts.input.sType,  NULL,      0, 1, &binding,
                                                LENGTH(attributes), attributes };
    parts.assembly.primitiveRestartEnable = habits & RESTARTS ? VK_TRUE : VK_FALSE;
    if (!(habits & RESTARTS))
        parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    parts.viewport_count = VIEWPORTS;
    parts.viewports = scene->viewports;
    parts.scissors = scene->scissors;
    parts.tests.depthTestEnable = parts.tests.depthWriteEnable = true;
    parts.tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    parts.dynamic.dynamicStateCount = fixed ? 0 : LENGTH(dynamic);
    parts.dynamic.pDynamicStates = dynamic;
    return make_graphics_pipeline(parts);
}

static bool holds(VkRect2D box, uint32_t x, uint32_t y)
{
    return x - box.offset.x < box.extent.width && y - box.offset.y < box.extent.height;
}

/* Steps to the next texel of the layer that lies in the box. Start from SIZE_MAX. */
static bool next_texel(const struct routed *scene, uint32_t layer, VkRect2D box, size_t *texel)
{
    size_t width = scene->target.size.width, each = width * scene->target.size.height;
    for (*texel = MAX(*texel + 1, layer * each); *texel < (layer + 1) * each; ++*texel) {
        if (holds(box, *texel % width, *texel % each / width))
            return true;
    }
    return false;
}

void expect_color(struct routed *scene, uint32_t attachment, uint32_t layer, VkRect2D box,
                  uint32_t value)
{
    for (size_t texel = SIZE_MAX; next_texel(scene, layer, box, &texel);)
        scene->colors[attachment][texel] = value;
}

void expect_depth(struct routed *scene, uint32_t layer, VkRect2D box, float depth)
{
    for (size_t texel = SIZE_MAX; next_texel(scene, layer, box, &texel);)
        scene->depths[texel] = depth;
}

static void expect_instance(struct routed *scene, uint32_t habits, struct instance drawn)
{
    VkViewport view = scene->viewports[drawn.viewport];
    uint32_t scale = (uint32_t)view.width / VIEWPORT_SIDE;
    uint32_t shift = habits & READS_VIEW ? drawn.layer : 0;
    uint32_t left = MIN(drawn.left + shift, VIEWPORT_SIDE);
    uint32_t right = MIN(drawn.right + shift, VIEWPORT_SIDE);
    VkRect2D box = { { (int)view.x + (int)(left * scale), (int)view.y + (int)(drawn.top * scale) },
                     { (right - left) * scale, (drawn.bottom - drawn.top) * scale } };
    VkExtent2D size = scene->target.size;
    for (size_t texel = SIZE_MAX; next_texel(scene, drawn.layer, box, &texel);) {
        if (!holds(scene->scissors[drawn.viewport], texel % size.width,
                   texel / size.width % size.height))
            continue;
        scene->colors[scene->attachment][texel] =
            (drawn.value | drawn.layer << 16 | drawn.viewport << 24) +
            (habits & READS_INPUT ? scene->colors[0][texel] : 0);
        scene->depths[texel] = view.minDepth + DRAWN_DEPTH * (view.maxDepth - view.minDepth);
        scene->fragments++;
    }
}

void draw_routed(struct routed *scene, uint32_t habits, uint32_t count, uint32_t first_layer,
                 uint32_t end_layer)
{
    struct buffer buffer = make_buffer(count * sizeof(struct instance));
    struct instance *instances = (struct instance *)buffer.bytes;
    uint32_t added = random_between(0, 1), reach = count > 20 ? 5 : 20;
    for (struct instance *next = instances; next < instances + count; next++) {
        next->left = random_between(0, MIN(scene->target.size.width, VIEWPORT_SIDE) - 1);
        next->top = random_between(0, MIN(scene->target.size.height, VIEWPORT_SIDE) - 1);
        next->right = next->left + random_between(1, MIN(reach, VIEWPORT_SIDE - next->left));
        next->bottom = next->top + random_between(1, MIN(reach, VIEWPORT_SIDE - next->top));
        next->value = random_between(1, 0x7fff);
        next->layer = habits & WRITES_LAYER ? random_between(first_layer, end_layer - 1) : 0;
        next->viewport = habits & WRITES_VIEWPORT ? random_between(0, VIEWPORTS - 1) : 0;

        struct instance drawn = *next;
        drawn.value += added;
        if (!scene->views)
            expect_instance(scene, habits, drawn);
        for (uint32_t rest = scene->views; rest; rest &= rest - 1) {
            drawn.layer = __builtin_ctz(rest);
            expect_instance(scene, habits, drawn);
        }
    }
    bind_vertices(scene->commands, 0, buffer, 0);
    vkCmdPushConstants(scene->commands, scene->layout, PUSH_STAGES, 0, sizeof added, &added);
    if (!(habits & RESTARTS)) {
        vkCmdDraw(scene->commands, 4, count, 0, 0);
        return;
    }
    static const uint8_t indices[] = { 0, 1, 2, 0, UINT8_MAX, 2, 1, 3 };
    vkCmdBindIndexBuffer(scene->commands, make_buffer_of(indices, sizeof indices).handle, 0,
                         VK_INDEX_TYPE_UINT8_EXT);
    vkCmdDrawIndexed(scene->commands, LENGTH(indices), count, 0, 0, 0);
}

static void free_pictures(struct routed *scene)
{
    for (size_t i = 0; i < LENGTH(scene->colors); i++)
        free(scene->colors[i]);
    free(scene->depths);
}

void close_routed(struct routed *scene)
{
    const struct target *target = &scene->target;
    struct buffer pictures[MAX_ATTACHMENTS];
    end_pass(scene->commands);
    for (uint32_t i = 0; i < target->count; i++)
        pictures[i] = download(scene->commands, &target->images[i], aspects_of(target->formats[i]));
    end_and_run(scene->commands);
    for (uint32_t i = 0; i < target->count; i++) {
        const void *expected = i < target->color_count ? (void *)scene->colors[i] : scene->depths;
        assert_memory_equal(pictures[i].words, expected, texel_count(scene) * sizeof(uint32_t));
    }
    free_pictures(scene);
}

uint64_t time_routed(struct routed *scene, uint32_t habits, uint32_t count, uint32_t touched)
{
    seed_random(1);
    open_routed(scene);
    end_and_run(scene->commands);
    scene->commands = begin();
    begin_plain_pass(scene->commands, &scene->target);
    bind_graphics(scene->commands, make_routed_pipeline(scene, habits, 0, true));
    draw_routed(scene, habits, count, scene->target.layers - touched, scene->target.layers);
    end_pass(scene->commands);
    free_pictures(scene);
    uint64_t start = device_ticks();
    end_and_run(scene->commands);
    return device_ticks() - start;
}
