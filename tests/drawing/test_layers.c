/* Layers, viewports and multiview, against a model of each pixel. */
#include "tests/drawing/routed.h"

#define MOST_LAYERS 256
#define TWO_COLORS .formats = { VK_FORMAT_R32_UINT, VK_FORMAT_R32_UINT, VK_FORMAT_D32_SFLOAT }
#define CLEARED                                                                                    \
    {                                                                                              \
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR                                                      \
    }

static VkRect2D random_box(const struct routed *scene)
{
    VkExtent2D size = scene->target.size;
    uint32_t x = random_between(0, size.width / 2), y = random_between(0, size.height / 2);
    return (VkRect2D){ { (int)x, (int)y },
                       { random_between(1, size.width - x), random_between(1, size.height - y) } };
}

/* With multiview, the range must be layer 0, which stands for every view. */
static void clear_layers(struct routed *scene, uint32_t first, uint32_t count)
{
    VkClearAttachment what = { COLOR, 0, { .color.uint32 = { random_word() } } };
    VkClearRect where = { one_in(3) ? whole_area(&scene->target) : random_box(scene), first,
                          count };
    vkCmdClearAttachments(scene->commands, 1, &what, 1, &where);
    for (uint32_t layer = 0; layer < scene->target.layers; layer++) {
        if (scene->views ? scene->views >> layer & 1 : layer - first < count)
            expect_color(scene, scene->attachment, layer, where.rect,
                         what.clearValue.color.uint32[0]);
    }
}

/* Attachment i is cleared to 7 + i, if at all. */
static void begin_routed(struct routed *scene)
{
    VkClearValue values[3] = { { .color.uint32 = { 7 } }, { .color.uint32 = { 8 } } };
    values[scene->target.color_count] = (VkClearValue){ .depthStencil.depth = 0.5F };
    begin_pass(scene->commands, &scene->target, whole_area(&scene->target), values,
               VK_SUBPASS_CONTENTS_INLINE);
}

static void expect_load_clear(struct routed *scene, uint32_t attachment, uint32_t layer)
{
    if (attachment == scene->target.color_count)
        expect_depth(scene, layer, whole_area(&scene->target), 0.5F);
    else
        expect_color(scene, attachment, layer, whole_area(&scene->target), 7 + attachment);
}

TEST(draws_and_clears_keep_their_order_in_each_layer)
{
    struct routed scene = { { { 70, 66 }, 5, ONE_COLOR, { CLEARED } } };
    open_routed(&scene);
    scene.viewports[0].x = scene.viewports[0].y = 12;
    static const uint32_t kinds[] = { 0, WRITES_LAYER, WRITES_LAYER | HAS_GEOMETRY,
                                      WRITES_LAYER | HAS_PATCHES };
    VkPipeline pipelines[LENGTH(kinds)];
    for (size_t i = 0; i < LENGTH(kinds); i++)
        pipelines[i] = make_routed_pipeline(&scene, kinds[i], 0, true);
    begin_routed(&scene);
    for (uint32_t layer = 0; layer < scene.target.layers; layer++)
        expect_load_clear(&scene, 0, layer);
    for (int step = 0; step < 60; step++) {
        size_t kind = step % 15 == 2 ? (size_t)step / 15 : random_between(0, LENGTH(kinds) - 1);
        uint32_t first = random_between(0, 4), end = random_between(first + 1, 5);
        bind_graphics(scene.commands, pipelines[kind]);
        draw_routed(&scene, kinds[kind], step % 15 == 2 ? 300 : random_between(1, 12), first, end);
        if (step % 15 == 13)
            clear_layers(&scene, step < 40 ? first : 0, step < 40 ? end - first : 5);
    }
    close_routed(&scene);
}

TEST(every_layer_is_reached)
{
    struct routed scene = { { { 6, 2 }, MOST_LAYERS, ONE_COLOR, { [1] = CLEARED } } };
    open_routed(&scene);
    begin_routed(&scene);
    for (uint32_t layer = 0; layer < MOST_LAYERS; layer++)
        expect_load_clear(&scene, 1, layer);
    bind_graphics(scene.commands, make_routed_pipeline(&scene, WRITES_LAYER, 0, true));
    draw_routed(&scene, WRITES_LAYER, 400, 0, MOST_LAYERS);
    draw_routed(&scene, WRITES_LAYER, 1, MOST_LAYERS - 1, MOST_LAYERS);
    close_routed(&scene);
}

static uint64_t cost_of_two_layers(uint32_t layers)
{
    struct routed scene = { { { 16, 16 }, layers, ONE_COLOR } };
    return time_routed(&scene, WRITES_LAYER, 16, 2);
}

TEST(untouched_layers_cost_next_to_nothing)
{
    uint64_t few = cost_of_two_layers(2);
    assert_in_range(cost_of_two_layers(MOST_LAYERS), few, few * 5 / 4);
}

static void choose_viewports(struct routed *scene, uint32_t first, uint32_t count)
{
    for (uint32_t i = first; i < first + count; i++) {
        VkViewport *view = &scene->viewports[i];
        view->x = (float)random_between(0, 60) - 20;
        view->y = (float)random_between(0, 40) - 20;
        view->width = view->height = one_in(4) ? 2 * VIEWPORT_SIDE : VIEWPORT_SIDE;
        view->minDepth = (float)random_between(0, 8) / 8;
        view->maxDepth = (float)random_between(0, 8) / 8;
        scene->scissors[i] = one_in(2) ? whole_area(&scene->target) : random_box(scene);
    }
}

TEST(each_viewport_has_its_place_scissor_and_depth_range)
{
    static const uint32_t habits[] = { WRITES_VIEWPORT, WRITES_VIEWPORT | WRITES_LAYER, RESTARTS,
                                       WRITES_VIEWPORT | HAS_GEOMETRY,
                                       WRITES_VIEWPORT | HAS_PATCHES };
    struct routed scene = { { { 100, 70 }, 2, ONE_COLOR } };
    open_routed(&scene);
    begin_routed(&scene);
    choose_viewports(&scene, 0, VIEWPORTS);
    bind_graphics(scene.commands, make_routed_pipeline(&scene, WRITES_VIEWPORT, 0, true));
    draw_routed(&scene, WRITES_VIEWPORT, 100, 0, 1);
    clear_layers(&scene, 1, 1);

    for (size_t i = 0; i < LENGTH(habits); i++) {
        bind_graphics(scene.commands, make_routed_pipeline(&scene, habits[i], 0, false));
        for (int step = 0; step < 4; step++) {
            uint32_t first = i || step ? random_between(0, VIEWPORTS - 1) : 0;
            uint32_t count = first ? random_between(1, VIEWPORTS - first) : VIEWPORTS;
            choose_viewports(&scene, first, count);
            vkCmdSetViewport(scene.commands, first, count, &scene.viewports[first]);
            vkCmdSetScissor(scene.commands, first, count, &scene.scissors[first]);
            draw_routed(&scene, habits[i], step ? 6 : 40, 0, 2);
        }
    }
    close_routed(&scene);
}

/* The second draws to attachment 1, and reads attachment 0. Both draw to depth. */
static VkRenderPassCreateInfo two_subpasses(void)
{
    static const VkAttachmentReference uses[] = { { 0, GENERAL }, { 1, GENERAL }, { 2, GENERAL } };
    static const VkSubpassDescription subpasses[] = {
        { .colorAttachmentCount = 1, &uses[0], .pDepthStencilAttachment = &uses[2] },
        { .inputAttachmentCount = 1, &uses[0], 1, &uses[1], .pDepthStencilAttachment = &uses[2] },
    };
    static const VkSubpassDependency dependency = { 0,
                                                    1,
                                                    VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                                    VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                                    VK_ACCESS_MEMORY_READ_BIT |
                                                        VK_ACCESS_MEMORY_WRITE_BIT };
    return (VkRenderPassCreateInfo){ .subpassCount = 2, subpasses, 1, &dependency };
}

static void next_subpass(struct routed *scene, uint32_t habits)
{
    VkDescriptorPoolSize size = { VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1 };
    VkDescriptorSetAllocateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                         make_pool(1, &size), 1, &scene->input_layout };
    VkDescriptorSet set;
    OK(vkAllocateDescriptorSets(vk.device, &info, &set));
    write_image(set, 0, 0, size.type, scene->target.views[0], VK_NULL_HANDLE);
    vkCmdNextSubpass(scene->commands, VK_SUBPASS_CONTENTS_INLINE);
    bind_graphics(scene->commands, make_routed_pipeline(scene, habits, 1, true));
    vkCmdBindDescriptorSets(scene->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->layout, 0, 1,
                            &set, 0, NULL);
    scene->attachment = 1;
}

TEST(an_input_attachment_is_read_at_the_fragments_layer)
{
    VkRenderPassCreateInfo subpasses = two_subpasses();
    struct routed scene = { { { 24, 20 }, 3, TWO_COLORS, .subpasses = &subpasses } };
    open_routed(&scene);
    begin_routed(&scene);
    bind_graphics(scene.commands, make_routed_pipeline(&scene, WRITES_LAYER, 0, true));
    draw_routed(&scene, WRITES_LAYER, 20, 0, 3);
    next_subpass(&scene, WRITES_LAYER | READS_INPUT);
    draw_routed(&scene, WRITES_LAYER | READS_INPUT, 20, 0, 3);
    close_routed(&scene);
}

/* An attachment's load operation comes with the first use of each view, even as an input. */
TEST(views_are_drawn_cleared_read_and_counted)
{
    enum { LAYERS = 32, FIRST_VIEWS = 3 };
    static const uint32_t masks[] = { 0x80000005, 0x0000000e };
    VkRenderPassMultiviewCreateInfo views = { VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                              NULL, LENGTH(masks), masks };
    VkRenderPassCreateInfo subpasses = two_subpasses();
    subpasses.pNext = &views;
    struct routed scene = {
        { { 66, 12 }, LAYERS, TWO_COLORS, { CLEARED, CLEARED, CLEARED }, &subpasses },
        .views = masks[0]
    };
    scene.target.multiview = true;
    open_routed(&scene);
    scene.viewports[0].x = 2;
    VkQueryPool counts = make_queries(scene.commands, VK_QUERY_TYPE_OCCLUSION, FIRST_VIEWS + 1);
    VkQueryPool times = make_queries(scene.commands, VK_QUERY_TYPE_TIMESTAMP, FIRST_VIEWS);
    begin_routed(&scene);
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        for (uint32_t attachment = 0; attachment < 3; attachment++) {
            if ((masks[1] | (attachment == 1 ? 0 : masks[0])) >> layer & 1)
                expect_load_clear(&scene, attachment, layer);
        }
    }
    bind_graphics(scene.commands, make_routed_pipeline(&scene, READS_VIEW, 0, true));
    vkCmdBeginQuery(scene.commands, counts, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    draw_routed(&scene, READS_VIEW, 300, 0, 1);
    vkCmdEndQuery(scene.commands, counts, 0);
    uint32_t counted = scene.fragments;
    clear_layers(&scene, 0, 1);
    for (uint32_t chain = HAS_GEOMETRY; chain <= HAS_PATCHES; chain *= 2) {
        bind_graphics(scene.commands, make_routed_pipeline(&scene, READS_VIEW | chain, 0, true));
        draw_routed(&scene, READS_VIEW, 5, 0, 1);
    }
    vkCmdWriteTimestamp(scene.commands, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, times, 0);

    scene.views = masks[1];
    next_subpass(&scene, READS_VIEW | READS_INPUT | WRITES_VIEWPORT);
    draw_routed(&scene, READS_VIEW | READS_INPUT | WRITES_VIEWPORT, 20, 0, 1);
    close_routed(&scene);

    uint32_t results[FIRST_VIEWS];
    OK(vkGetQueryPoolResults(vk.device, times, 0, FIRST_VIEWS, sizeof results, results,
                             sizeof *results, 0));
    OK(vkGetQueryPoolResults(vk.device, counts, 0, FIRST_VIEWS, sizeof results, results,
                             sizeof *results, 0));
    assert_int_equal(results[0] + results[1] + results[2], counted);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DRAWING_TEST(draws_and_clears_keep_their_order_in_each_layer, argc),
        DRAWING_TEST(every_layer_is_reached, argc),
        DRAWING_TEST(untouched_layers_cost_next_to_nothing, argc),
        DRAWING_TEST(each_viewport_has_its_place_scissor_and_depth_range, argc),
        DRAWING_TEST(an_input_attachment_is_read_at_the_fragments_layer, argc),
        DRAWING_TEST(views_are_drawn_cleared_read_and_counted, argc),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
