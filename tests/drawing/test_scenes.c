/* Random scenes. In a tame one, vertices lie on sixteenths of a pixel and each draw has one depth,
 * so Vulkan leaves no choice of coverage and every pixel must match. In a wild one, triangles cross
 * each other, the clip planes and the eye's plane, and a few pixels at edges may differ.
 * Heddle draws half of them with dynamic rendering and state, which must change nothing. */
#include <stdio.h>
#include <string.h>

#include "tests/drawing/compare.h"
#include "tests/drawing/dynamic.h"
#include "tests/drawing/random_draws.h"

#define PIPELINES 3
#define STEPS 14
#define HUGE_BIAS 0x1p30F
#define MAX_COLORS 8
#define VIEW_SIZE 256         /* of every viewport, so that positions stay on their grid */
#define COLOR_TOLERANCE 0.03F /* several blends, each of which may have only 8 bits */

struct vertex {
    float position[4];
    uint8_t color[4];
};

struct scene {
    bool is_wild, is_dynamic;
    struct target target;
    struct rendering rendering;
    VkRect2D area;
    struct pipeline_parts parts[PIPELINES];
    VkPipeline pipelines[PIPELINES];
};

static VkRect2D random_rectangle(VkRect2D within)
{
    VkRect2D box;
    box.extent.width = random_between((within.extent.width + 2) / 3, within.extent.width);
    box.extent.height = random_between((within.extent.height + 2) / 3, within.extent.height);
    box.offset.x = within.offset.x + (int)random_between(0, within.extent.width - box.extent.width);
    box.offset.y =
        within.offset.y + (int)random_between(0, within.extent.height - box.extent.height);
    return box;
}

/* Not near 0: under a small weight, the rounding of many 8-bit blends adds up. */
static void random_reals(float *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = random_float(0.2F, 0.8F);
}

static VkClearValue random_clear(bool is_color)
{
    VkClearValue value;
    random_reals(value.color.float32, 4);
    if (!is_color) {
        value.depthStencil.depth = (float)(2 * random_between(4, 15) + 1) / 32;
        value.depthStencil.stencil = random_between(0, 3);
    }
    return value;
}

static void choose_target(struct target *target)
{
    static const VkFormat colors[] = {
        VK_FORMAT_R8_UNORM,           VK_FORMAT_R8G8_UNORM,
        VK_FORMAT_R8G8B8A8_UNORM,     VK_FORMAT_B8G8R8A8_SRGB,
        VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32,
        VK_FORMAT_R32G32B32A32_SFLOAT
    };
    static const VkFormat depths[] = { VK_FORMAT_UNDEFINED, VK_FORMAT_D16_UNORM,
                                       VK_FORMAT_D32_SFLOAT, VK_FORMAT_D24_UNORM_S8_UINT,
                                       VK_FORMAT_D32_SFLOAT_S8_UINT };
    uint32_t color_count = one_in(2) ? 1 : one_in(4) ? MAX_COLORS : random_between(2, 4);
    target->layers = one_in(5) ? 2 : 1;
    target->size.width = random_between(30, color_count < MAX_COLORS ? 140 : 70);
    target->size.height = random_between(30, color_count * target->layers > 2 ? 40 : 100);
    for (uint32_t i = 0; i <= color_count; i++) {
        target->formats[i] = i < color_count ? PICK(colors) : PICK(depths);
        target->operations[i].loadOp = random_between(0, VK_ATTACHMENT_LOAD_OP_CLEAR);
        target->operations[i].stencilLoadOp = random_between(0, VK_ATTACHMENT_LOAD_OP_CLEAR);
    }
}

/* A random walk, so that neighbours make primitives of some size. */
static struct buffer make_vertices(const struct scene *scene)
{
    struct buffer buffer = make_buffer(RANDOM_VERTICES * sizeof(struct vertex));
    struct vertex *vertices = (struct vertex *)buffer.bytes;
    const uint32_t sizes[] = { scene->target.size.width, scene->target.size.height };
    uint32_t sixteenths[2] = { 0 };
    for (struct vertex *vertex = vertices; vertex < vertices + RANDOM_VERTICES; vertex++) {
        float w = scene->is_wild ? random_float(0.2F, 3) : (float)(1 << random_between(0, 2));
        uint32_t reach = one_in(12) ? 1000 : 120;
        for (int axis = 0; axis < 2; axis++) {
            uint32_t span = 16 * sizes[axis];
            sixteenths[axis] =
                (sixteenths[axis] + 4 * span + random_between(0, 2 * reach) - reach) % span;
            vertex->position[axis] = ((float)(sixteenths[axis] + 256) / (8 * VIEW_SIZE) - 1) * w;
        }
        vertex->position[2] = scene->is_wild ? random_float(-0.6F, 0.6F) * w : 0;
        vertex->position[3] = scene->is_wild && one_in(60) ? -w : w;
        memcpy(vertex->color, &(uint32_t){ random_word() }, sizeof vertex->color);
    }
    return buffer;
}

static VkViewport random_viewport(void)
{
    VkViewport view = { .width = VIEW_SIZE, .height = VIEW_SIZE, .maxDepth = 1 };
    view.x = -(float)random_between(10, 22);
    view.y = -(float)random_between(10, 22);
    if (one_in(4)) {
        view.y += 120;
        view.height = -VIEW_SIZE;
    }
    if (one_in(4)) {
        view.minDepth = 0.75F;
        view.maxDepth = 0.25F;
    }
    return view;
}

/* The unit of a bias is the driver's choice, so the bias is always large enough to be clamped. */
static float random_bias_clamp(void)
{
    return one_in(2) ? 0x1p-4F : -0x1p-4F;
}

static VkStencilOpState random_stencil(void)
{
    VkStencilOpState face;
    face.failOp = random_between(0, VK_STENCIL_OP_DECREMENT_AND_WRAP);
    face.passOp = random_between(0, VK_STENCIL_OP_DECREMENT_AND_WRAP);
    face.depthFailOp = random_between(0, VK_STENCIL_OP_DECREMENT_AND_WRAP);
    face.compareOp = random_between(VK_COMPARE_OP_LESS, VK_COMPARE_OP_ALWAYS);
    face.compareMask = random_between(1, 7);
    face.writeMask = one_in(2) ? 0xff : random_between(0, 0xff);
    face.reference = random_between(0, 3);
    return face;
}

/* Only blends under which errors do not grow. */
static VkPipelineColorBlendAttachmentState random_blend(void)
{
    static const VkBlendFactor weights[] = { VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_SRC_COLOR,
                                             VK_BLEND_FACTOR_CONSTANT_COLOR };
    static const VkBlendOp ops[] = { VK_BLEND_OP_ADD, VK_BLEND_OP_ADD, VK_BLEND_OP_MIN,
                                     VK_BLEND_OP_MAX };
    VkPipelineColorBlendAttachmentState blend = { one_in(2) };
    blend.srcColorBlendFactor = PICK(weights);
    blend.dstColorBlendFactor = blend.srcColorBlendFactor + 1; /* one minus it */
    blend.colorBlendOp = PICK(ops);
    blend.srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE;
    blend.colorWriteMask = one_in(3) ? random_between(0, 0xf) : 0xf;
    return blend;
}

static void make_random_pipeline(struct scene *scene, int index)
{
    static const VkVertexInputBindingDescription bindings[] = {
        { 0, sizeof(struct vertex) }, { 3, 2, VK_VERTEX_INPUT_RATE_INSTANCE }
    };
    static const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT },
        { 1, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(struct vertex, color) },
        { 2, 3, VK_FORMAT_R8G8_SINT },
    };
    static const VkDynamicState dynamic[] = { VK_DYNAMIC_STATE_VIEWPORT,
                                              VK_DYNAMIC_STATE_SCISSOR,
                                              VK_DYNAMIC_STATE_BLEND_CONSTANTS,
                                              VK_DYNAMIC_STATE_DEPTH_BIAS,
                                              VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
                                              VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
                                              VK_DYNAMIC_STATE_STENCIL_REFERENCE };
    static const VkPrimitiveTopology topologies[] = { VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                                      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                                                      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN,
                                                      VK_PRIMITIVE_TOPOLOGY_POINT_LIST };
    static const char *const inputs[] = { "smooth_color", "flat_color", "linear_color" };

    char defines[128];
    bool discards = one_in(3);
    snprintf(defines, sizeof defines, "#define COLORS %u\n#define DISCARDS %d\n#define INPUT %s",
             scene->target.color_count, discards,
             inputs[random_between(0, scene->is_wild ? 1 : 2)]);
    struct pipeline_parts parts = plain_parts(&scene->target, "scene.vert", "scene.frag");
    parts.defines = defines;
    parts.input = (VkPipelineVertexInputStateCreateInfo){
        parts.input.sType, NULL, 0, LENGTH(bindings), bindings, LENGTH(attributes), attributes
    };
    set_topology(&parts, topologies[random_between(0, scene->is_wild ? 2 : 3)]);
    parts.viewport = random_viewport();
    parts.scissor = one_in(2) ? scene->area : random_rectangle(scene->area);
    parts.raster.cullMode = one_in(2) ? random_between(1, VK_CULL_MODE_BACK_BIT) : 0;
    parts.raster.frontFace = one_in(2);
    parts.raster.depthClampEnable = scene->is_wild && one_in(4);
    parts.raster.depthBiasEnable = !scene->is_wild && one_in(3);
    parts.raster.depthBiasClamp = random_bias_clamp();
    parts.raster.depthBiasConstantFactor = parts.raster.depthBiasClamp * HUGE_BIAS;
    parts.tests.depthTestEnable = !one_in(4);
    parts.tests.depthWriteEnable = !one_in(3);
    parts.tests.depthCompareOp = scene->is_wild
                                     ? VK_COMPARE_OP_LESS
                                     : random_between(VK_COMPARE_OP_LESS, VK_COMPARE_OP_ALWAYS);
    parts.tests.stencilTestEnable = one_in(2);
    parts.tests.front = random_stencil();
    parts.tests.back = random_stencil();
    for (uint32_t i = 0; i < MAX_COLORS; i++)
        parts.colors[i] = random_blend();
    random_reals(parts.blend.blendConstants, 4);
    parts.dynamic.dynamicStateCount = one_in(2) ? LENGTH(dynamic) : 0;
    parts.dynamic.pDynamicStates = dynamic;
    scene->pipelines[index] = scene->is_dynamic
                                  ? make_dynamic_pipeline(for_rendering(parts, &scene->rendering))
                                  : make_graphics_pipeline(parts);
    parts.defines = "";
    scene->parts[index] = parts;
}

static void set_dynamic_state(VkCommandBuffer commands, const struct scene *scene)
{
    VkViewport viewport = random_viewport();
    VkRect2D scissor = random_rectangle(scene->area);
    float constants[4];
    random_reals(constants, 4);
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &scissor);
    vkCmdSetBlendConstants(commands, constants);
    float clamp = random_bias_clamp();
    vkCmdSetDepthBias(commands, clamp * HUGE_BIAS, clamp, 0);
    for (VkStencilFaceFlags face = 1; face <= VK_STENCIL_FACE_BACK_BIT; face++) {
        VkStencilOpState values = random_stencil();
        vkCmdSetStencilCompareMask(commands, face, values.compareMask);
        vkCmdSetStencilWriteMask(commands, face, values.writeMask);
        vkCmdSetStencilReference(commands, face, values.reference);
    }
}

static void bind_scene_pipeline(VkCommandBuffer commands, const struct scene *scene, int index)
{
    bind_graphics(commands, scene->pipelines[index]);
    if (scene->parts[index].dynamic.dynamicStateCount)
        set_dynamic_state(commands, scene);
    if (scene->is_dynamic)
        set_extended_state(commands, &scene->parts[index]);
}

static void push_random_constants(VkCommandBuffer commands, const struct scene *scene)
{
    struct {
        float tint[4], plane[4], depth;
    } push = { .plane = { [3] = 1 }, .depth = (float)random_between(4, 12) / 16 };
    random_reals(push.tint, 4);
    for (int i = 0; scene->is_wild && i < 3; i++)
        push.plane[i] = random_float(-1, 1);
    vkCmdPushConstants(commands, scene->parts[0].layout, PUSH_STAGES, 0, sizeof push, &push);
}

static void clear_random_attachment(VkCommandBuffer commands, const struct scene *scene)
{
    uint32_t index = random_between(0, scene->target.count - 1);
    VkImageAspectFlags aspects = aspects_of(scene->target.formats[index]);
    if (aspects & STENCIL && !one_in(3))
        aspects = one_in(2) ? DEPTH : STENCIL;
    VkClearAttachment what = { aspects, index, random_clear(aspects == COLOR) };
    VkClearRect where = { one_in(4) ? scene->area : random_rectangle(scene->area) };
    where.baseArrayLayer = random_between(0, scene->target.layers - 1);
    where.layerCount = scene->target.layers - where.baseArrayLayer;
    vkCmdClearAttachments(commands, 1, &what, 1, &where);
}

static void record_steps(VkCommandBuffer commands, const struct scene *scene)
{
    struct buffer shifts = make_buffer(2 * (RANDOM_INSTANCES + 1));
    for (int i = 0; i < 2 * (RANDOM_INSTANCES + 1); i++)
        shifts.bytes[i] = random_between(0, 10) - 5;
    bind_vertices(commands, 0, make_vertices(scene), 0);
    bind_vertices(commands, 3, shifts, 2 * random_between(0, 1));
    for (int step = 0, index = 0; step < STEPS; step++) {
        if (step == 0 || one_in(2)) {
            index = (int)random_between(0, PIPELINES - 1);
            bind_scene_pipeline(commands, scene, index);
        }
        if (step == 0 || one_in(2))
            push_random_constants(commands, scene);
        if (one_in(10))
            clear_random_attachment(commands, scene);
        record_random_draw(commands, &scene->parts[index], scene->is_wild ? 60 : 300);
    }
}

static void add_pictures(VkCommandBuffer commands, const struct target *target,
                         struct outcome *outcome)
{
    uint32_t texels = target->size.width * target->size.height * target->layers;
    for (uint32_t i = 0; i < target->count; i++) {
        for (VkImageAspectFlags aspect = COLOR; aspect <= STENCIL; aspect <<= 1) {
            if (aspects_of(target->formats[i]) & aspect)
                add_result(outcome, (struct result){
                                        "an attachment", packed_format(target->formats[i], aspect),
                                        target->size.width, texels,
                                        aspect == COLOR ? COLOR_TOLERANCE : 0.002F,
                                        download(commands, &target->images[i], aspect).bytes });
        }
    }
}

/* Returns the command buffer for the draws. */
static VkCommandBuffer begin_scene(VkCommandBuffer commands, struct scene *scene, VkRect2D area,
                                   const VkClearValue *clears, bool is_secondary)
{
    const struct target *target = &scene->target;
    if (!scene->is_dynamic) {
        begin_pass(commands, target, area, clears, is_secondary);
        return is_secondary ? begin_secondary(target) : commands;
    }
    struct rendering *rendering = &scene->rendering;
    rendering->info.renderArea = area;
    for (uint32_t i = 0; i < target->color_count; i++)
        rendering->colors[i].clearValue = clears[i];
    rendering->depth.clearValue = rendering->stencil.clearValue = clears[target->count - 1];
    begin_rendering(commands, rendering,
                    is_secondary ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0);
    return is_secondary ? continue_rendering(rendering, target) : commands;
}

static void run_case(uint32_t seed, struct outcome *outcome)
{
    struct scene scene = { .is_wild = seed % 3 == 2,
                           .is_dynamic =
                               seed % 2 && has_extension(VK_HEDDLE_SIMULATION_EXTENSION_NAME) };
    struct target *target = &scene.target;
    VkCommandBuffer commands = begin();
    choose_target(target);
    make_target(commands, target);
    describe_rendering(&scene.rendering, target);
    scene.area = one_in(2) ? whole_area(target) : random_rectangle(whole_area(target));
    for (int i = 0; i < PIPELINES; i++)
        make_random_pipeline(&scene, i);
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_OCCLUSION, 1);

    /* The second pass has something to load. */
    for (int pass = 0; pass < 2; pass++) {
        VkClearValue clears[MAX_ATTACHMENTS];
        for (uint32_t i = 0; i < target->count; i++)
            clears[i] = random_clear(i < target->color_count);
        bool is_secondary = one_in(3);
        VkCommandBuffer draws = begin_scene(
            commands, &scene, pass ? scene.area : whole_area(target), clears, is_secondary);
        record_steps(draws, &scene);
        if (pass) {
            vkCmdBeginQuery(draws, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
            bind_scene_pipeline(draws, &scene, 0);
            vkCmdDraw(draws, 90, 2, 0, 0);
            vkCmdEndQuery(draws, pool, 0);
        }
        if (is_secondary)
            execute_secondary(commands, draws);
        (scene.is_dynamic ? end_rendering : end_pass)(commands);
    }
    add_pictures(commands, target, outcome);
    end_and_run(commands);

    struct buffer count = make_buffer(sizeof(uint32_t));
    OK(vkGetQueryPoolResults(vk.device, pool, 0, 1, sizeof(uint32_t), count.bytes, sizeof(uint32_t),
                             VK_QUERY_RESULT_WAIT_BIT));
    add_result(outcome,
               (struct result){ "the query", FORMAT_R32_UINT, 1, 1, .bytes = count.bytes });
    outcome->allowed_misses = scene.is_wild ? target->size.width * target->size.height / 100 : 0;
}

int main(int argc, char **argv)
{
    return compare_with_lavapipe(run_case, 9, argc);
}
