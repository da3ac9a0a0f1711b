/* Multisampled draws, against a model of each sample. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/drawing/samples.h"

enum { WIDTH = 80, HEIGHT = 14, PLACES = WIDTH * HEIGHT * SAMPLES, VERTICES = 18, DRAWS = 2 };
enum { ADDED, SPOTS, PROBES, COLORS };
enum shading { BY_PIXEL, BY_DECORATION, BY_SAMPLE_ID, BY_STATE };

#define POINT_SIZE 2.75
#define CLOSE 1e-3 /* for a depth or a distance to decide a test */

struct vertex {
    float x, y, z, distance;
    uint32_t value;
};

struct draw {
    uint32_t corners, sample_mask;
    enum shading shading;
    bool early, slopes, masks, discards, writes_depth, alpha_to_coverage, tests_depth;
    float corner; /* of the viewport, on both axes */
    float line_width;
    struct vertex vertices[VERTICES];
};

static struct model {
    struct modelled {
        double colors[COLORS][4], depth;
        uint32_t stencil;
        bool is_doubtful; /* a test was too close to call */
        bool has_spots;   /* a triangle came last */
    } samples[PLACES];
    uint32_t least_count, most_count;
} model;

static bool one_in(uint32_t count)
{
    return random_between(1, count) == 1;
}

/* Mostly where samples lie, so that the fill rule matters. */
static float random_coordinate(float centre, float reach)
{
    float steps = one_in(4) ? 256 : 8;
    return roundf(random_float(centre - reach, centre + reach) * steps) / steps;
}

static struct draw random_draw(void)
{
    struct draw draw = { one_in(3) ? random_between(1, 2) : 3, one_in(3) ? random_word() : ~0U,
                         one_in(2) ? BY_PIXEL : random_between(BY_DECORATION, BY_STATE) };
    bool *choices[] = { &draw.early,    &draw.slopes,       &draw.masks,
                        &draw.discards, &draw.writes_depth, &draw.alpha_to_coverage };
    for (size_t i = 0; i < LENGTH(choices); i++)
        *choices[i] = one_in(3);
    draw.writes_depth &= !draw.early;
    draw.tests_depth = !one_in(3);
    draw.corner = one_in(3) ? (float)random_between(1, 15) / 8 : 0;
    draw.line_width = (float)random_between(1, 3);
    for (uint32_t first = 0; first < VERTICES; first += draw.corners) {
        float x = random_float(0, WIDTH), y = random_float(0, HEIGHT), reach = one_in(2) ? 4 : 40;
        bool clips = draw.corners == 3 && one_in(3);
        uint32_t value = random_between(1, 1000);
        float z = random_float(0.1F, 0.9F);
        for (uint32_t i = 0; i < draw.corners; i++)
            draw.vertices[first + i] =
                (struct vertex){ random_coordinate(x, reach), random_coordinate(y, reach),
                                 draw.corners < 3 ? z
                                 : clips          ? random_float(-0.4F, 1.4F)
                                                  : random_float(0, 1),
                                 clips ? random_float(-1, 3) : 1, value };
    }
    return draw;
}

/* A primitive at one point, from the viewport's corner. */
struct hit {
    bool covers, is_doubtful;
    double z;
};

static double side_of(const struct vertex *from, const struct vertex *to, double x, double y)
{
    return ((double)to->x - from->x) * (y - from->y) - ((double)to->y - from->y) * (x - from->x);
}

static struct hit hit_triangle(const struct vertex *v, double x, double y)
{
    double area = side_of(&v[0], &v[1], v[2].x, v[2].y), distance = 0;
    struct hit hit = { area != 0 };
    for (int i = 0; i < 3 && area != 0; i++) {
        const struct vertex *from = &v[(i + 1) % 3], *to = &v[(i + 2) % 3];
        double weight = side_of(from, to, x, y) / area;
        double rightward = (from->y - to->y) / area, downward = (to->x - from->x) / area;
        hit.covers &=
            weight > 0 || (weight == 0 && (rightward > 0 || (!rightward && downward > 0)));
        hit.z += weight * v[i].z;
        distance += weight * v[i].distance;
    }
    double within = fmin(distance, fmin(hit.z, 1 - hit.z));
    hit.is_doubtful = hit.covers && fabs(within) < CLOSE;
    hit.covers &= within >= 0;
    return hit;
}

static struct hit hit_line(const struct vertex *v, double width, double x, double y)
{
    bool steep = fabsf(v[1].y - v[0].y) > fabsf(v[1].x - v[0].x);
    double start = steep ? v[0].y : v[0].x, end = steep ? v[1].y : v[1].x, along = steep ? y : x;
    double away = fabs(side_of(&v[0], &v[1], x, y) / (end - start));
    bool between = along >= fmin(start, end) && along < fmax(start, end);
    return (struct hit){ between && away < width / 2, between && away == width / 2, v->z };
}

static struct hit hit_primitive(const struct draw *draw, const struct vertex *v, double x, double y)
{
    if (draw->corners == 1) {
        double dx = x - v->x + POINT_SIZE / 2, dy = y - v->y + POINT_SIZE / 2;
        bool is_kept = v->x >= 0 && v->y >= 0 && v->y <= 32;
        return (struct hit){ is_kept && fmin(dx, dy) >= 0 && fmax(dx, dy) < POINT_SIZE, .z = v->z };
    }
    struct hit hit =
        draw->corners == 3 ? hit_triangle(v, x, y) : hit_line(v, draw->line_width, x, y);
    hit.covers &= x >= 0 && y >= 0;
    return hit;
}

/* One run of the shader, for the samples of `mask` in the pixel at (x, y) of the viewport. */
static void run_shader(const struct draw *draw, const struct vertex *v, double x, double y,
                       uint32_t mask, double colors[COLORS][4])
{
    static const double centre[2] = { 0.5, 0.5 };
    int first = __builtin_ctz(mask);
    const double *own = sample_places[first], *at = draw->shading ? own : centre;
    const double *centroid = mask == 15 ? centre : own;
    double id = draw->shading == BY_SAMPLE_ID ? first + 8 * own[0] + 64 * own[1] : 0;
    double results[COLORS][4] = {
        { v->value, mask, 1 + id, (v->value % 9 + 0.25) / 8 },
        { x + at[0], y + at[1], x + centroid[0], y + centroid[1] },
        { x + sample_places[v->value % 4][0], y + 0.375,
          hit_primitive(draw, v, x + at[0], y + at[1]).z, x + at[0] + draw->corner },
    };
    memcpy(colors, results, sizeof results);
}

static bool pass_tests(const struct draw *draw, struct modelled *sample, double depth)
{
    sample->is_doubtful |=
        draw->tests_depth && depth != sample->depth && fabs(depth - sample->depth) < CLOSE;
    bool passes = !draw->tests_depth || depth < sample->depth;
    sample->stencil += passes ? 1 : draw->slopes ? -1 : 0;
    if (passes && draw->tests_depth)
        sample->depth = depth;
    model.least_count += passes && !sample->is_doubtful;
    model.most_count += passes && !sample->is_doubtful;
    return passes;
}

static void model_pixel(const struct draw *draw, const struct vertex *v, uint32_t pixel)
{
    uint32_t row = pixel / WIDTH, mask = 0;
    double x = pixel % WIDTH - draw->corner, y = row - draw->corner;
    struct modelled *samples = &model.samples[pixel * SAMPLES];
    struct hit hits[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        hits[i] = hit_primitive(draw, v, x + sample_places[i][0], y + sample_places[i][1]);
        mask |= hits[i].covers << i & draw->sample_mask;
        for (int j = 0; j < SAMPLES; j++)
            samples[j].is_doubtful |= hits[i].is_doubtful;
    }
    for (int i = 0; i < SAMPLES; i++) {
        struct modelled *sample = &samples[i];
        uint32_t own_mask = draw->shading ? mask & 1 << i : mask;
        if (mask >> i & 1 && (!draw->early || pass_tests(draw, sample, hits[i].z))) {
            double colors[COLORS][4], depth = draw->writes_depth ? v->value % 16 / 16.0 : hits[i].z;
            run_shader(draw, v, x, y, own_mask, colors);
            bool lives = (!draw->masks || v->value * 7 >> i & 1) &&
                         (!draw->discards || (v->value + own_mask) % 3) &&
                         (!draw->alpha_to_coverage || colors[ADDED][3] > (i + 0.5) / SAMPLES);
            if (lives && (draw->early || pass_tests(draw, sample, depth))) {
                for (int c = 0; c < 4; c++)
                    colors[ADDED][c] += sample->colors[ADDED][c];
                memcpy(sample->colors, colors, sizeof colors);
                sample->has_spots = draw->corners == 3;
            }
        }
        model.most_count += sample->is_doubtful && (hits[i].covers || hits[i].is_doubtful);
    }
}

static VkPipeline make_draw_pipeline(const struct target *target, const struct draw *draw)
{
    static const VkVertexInputBindingDescription binding = { 0, sizeof(struct vertex) };
    static const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT },
        { 1, 0, VK_FORMAT_R32_UINT, offsetof(struct vertex, value) },
    };
    char defines[200];
    snprintf(defines, sizeof defines,
             "#define SHADING %d\n#define EARLY %d\n#define SLOPES %d\n#define MASKS %d\n"
             "#define DISCARDS %d\n#define DEPTH %d",
             draw->shading, draw->early, draw->slopes, draw->masks, draw->discards,
             draw->writes_depth);
    struct pipeline_parts parts = plain_parts(target, "sampled.vert", "sampled.frag");
    parts.defines = defines;
    parts.input = (VkPipelineVertexInputStateCreateInfo){ parts.input.sType, NULL, 0,         1,
                                                          &binding,          2,    attributes };
    parts.assembly.topology =
        draw->corners == 3 ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST : draw->corners - 1;
    parts.viewport = (VkViewport){ draw->corner, draw->corner, 128, 32, 0, 1 };
    parts.raster.lineWidth = draw->line_width;
    parts.multisample.sampleShadingEnable = draw->shading == BY_STATE;
    parts.multisample.minSampleShading = 0.5F;
    parts.multisample.pSampleMask = &draw->sample_mask;
    parts.multisample.alphaToCoverageEnable = draw->alpha_to_coverage;
    parts.tests.depthTestEnable = parts.tests.depthWriteEnable = draw->tests_depth;
    parts.tests.depthCompareOp = VK_COMPARE_OP_LESS;
    parts.tests.stencilTestEnable = true;
    parts.tests.front = parts.tests.back = (VkStencilOpState){
        .passOp = VK_STENCIL_OP_INCREMENT_AND_WRAP,
        .depthFailOp = draw->slopes ? VK_STENCIL_OP_DECREMENT_AND_WRAP : VK_STENCIL_OP_KEEP,
        .compareOp = VK_COMPARE_OP_ALWAYS,
        .writeMask = UINT8_MAX,
    };
    VkPipelineColorBlendAttachmentState *sum = &parts.colors[ADDED];
    sum->blendEnable = true;
    sum->srcColorBlendFactor = sum->dstColorBlendFactor = VK_BLEND_FACTOR_ONE;
    sum->srcAlphaBlendFactor = sum->dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE;
    return make_graphics_pipeline(parts);
}

static void expect_model(VkCommandBuffer commands, const struct target *target)
{
    static const char *const names[] = { "the sum", "a place", "a probe" };
    const union texel *colors[COLORS];
    for (int i = 0; i < COLORS; i++)
        colors[i] = fetch_samples(commands, &target->images[i], COLOR);
    const union texel *depths = fetch_samples(commands, &target->images[COLORS], DEPTH);
    const union texel *stencils = fetch_samples(commands, &target->images[COLORS], STENCIL);
    end_and_run(commands);
    uint32_t doubts = 0;
    for (uint32_t place = 0; place < PLACES; place++) {
        const struct modelled *sample = &model.samples[place];
        doubts += sample->is_doubtful;
        if (sample->is_doubtful)
            continue;
        assert_int_equal(stencils[place].words[0], sample->stencil & UINT8_MAX);
        expect_near(depths[place].floats[0], sample->depth, CLOSE / 2, "the depth", place);
        for (int i = 0; i < (sample->has_spots ? COLORS : 1) * 4; i++)
            expect_near(colors[i / 4][place].floats[i % 4], sample->colors[i / 4][i % 4], 0.01,
                        names[i / 4], place);
    }
    assert_in_range(doubts, 0, PLACES / 4);
}

static void draw_at_random(void)
{
    const VkFormat wide = VK_FORMAT_R32G32B32A32_SFLOAT;
    struct target target = { { WIDTH, HEIGHT },
                             .formats = { wide, wide, wide,
                                          one_in(2) ? VK_FORMAT_D24_UNORM_S8_UINT
                                                    : VK_FORMAT_D32_SFLOAT_S8_UINT } };
    for (int i = 0; i <= COLORS; i++)
        target.operations[i].samples = SAMPLES;
    target.operations[COLORS].loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    model = (struct model){ 0 };
    for (uint32_t place = 0; place < PLACES; place++)
        model.samples[place].depth = 0.96875;

    VkCommandBuffer commands = begin();
    make_target(commands, &target);
    VkQueryPool pool = make_queries(commands, VK_QUERY_TYPE_OCCLUSION, 1);
    const VkClearValue clears[] = { [COLORS].depthStencil = { 0.96875F } };
    begin_pass(commands, &target, whole_area(&target), clears, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    for (int i = 0; i < DRAWS; i++) {
        struct draw draw = random_draw();
        bind_graphics(commands, make_draw_pipeline(&target, &draw));
        bind_vertices(commands, 0, make_buffer_of(draw.vertices, sizeof draw.vertices), 0);
        vkCmdDraw(commands, VERTICES, 1, 0, 0);
        for (uint32_t first = 0; first < VERTICES; first += draw.corners)
            for (uint32_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
                model_pixel(&draw, &draw.vertices[first], pixel);
    }
    vkCmdEndQuery(commands, pool, 0);
    end_pass(commands);
    expect_model(commands, &target);
    uint32_t count;
    OK(vkGetQueryPoolResults(vk.device, pool, 0, 1, sizeof count, &count, sizeof count,
                             VK_QUERY_RESULT_WAIT_BIT));
    assert_in_range(count, model.least_count, model.most_count);
}

TEST(random_draws_match_the_model)
{
    uint32_t seed, end = 16;
    for (seed_range(&seed, &end); seed < end; seed++, destroy_objects()) {
        print_message("# seed %u\n", seed);
        seed_random(seed);
        draw_at_random();
    }
}

/* Its outer vertices lie off the screen, some of them very far, or behind the eye. */
static struct buffer make_fan(uint32_t count, float centre)
{
    struct buffer buffer = make_buffer((count + 2) * sizeof(float[4]));
    float(*vertices)[4] = (void *)buffer.words;
    float x = centre + random_float(-0.01F, 0.01F), y = centre + random_float(-0.01F, 0.01F);
    memcpy(vertices[0], (float[4]){ x, y, 0, 1 }, sizeof *vertices);
    for (uint32_t i = 0; i < count; i++) {
        float angle = ((float)i + random_float(0, 0.9F)) * 2 * (float)M_PI / (float)count;
        float w = one_in(2) ? random_float(0.02F, 4) : one_in(2) ? 1e-4F : -0.3F;
        memcpy(vertices[i + 1], (float[4]){ x * w + cosf(angle), y * w + sinf(angle), 0, w },
               sizeof *vertices);
    }
    memcpy(vertices[count + 1], vertices[1], sizeof *vertices);
    return buffer;
}

TEST(fans_cover_each_sample_once_with_no_attachment)
{
    enum { SIDE = 4096, PART = 64, FANS = 5, SPOKES = 23 };
    struct target target = { { SIDE, SIDE } };
    VkCommandBuffer commands = begin();
    make_target(commands, &target);
    struct pipeline_parts parts = plain_parts(&target, "as_given.vert", "sample_counts.frag");
    VkDescriptorSet set = make_set_of(1, &(VkDescriptorType){ STORAGE },
                                      VK_PIPELINE_BIND_POINT_GRAPHICS, &parts.layout);
    struct buffer counts = make_buffer(sizeof(uint32_t) * PART * PART);
    write_storage(set, 0, 0, counts);
    parts.input = (VkPipelineVertexInputStateCreateInfo){
        parts.input.sType,
        NULL,
        0,
        1,
        &(VkVertexInputBindingDescription){ 0, sizeof(float[4]) },
        1,
        &(VkVertexInputAttributeDescription){ .format = VK_FORMAT_R32G32B32A32_SFLOAT }
    };
    parts.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
    parts.raster.depthClampEnable = true;
    parts.multisample.rasterizationSamples = SAMPLES;
    parts.scissor = (VkRect2D){ { SIDE - PART, SIDE - PART }, { PART, PART } };

    begin_pass(commands, &target, parts.scissor, NULL, VK_SUBPASS_CONTENTS_INLINE);
    bind_graphics(commands, make_graphics_pipeline(parts));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, parts.layout, 0, 1, &set, 0,
                            NULL);
    seed_random(1);
    for (int i = 0; i < FANS; i++) {
        bind_vertices(commands, 0, make_fan(SPOKES, i % 2 ? 0.9F : 1 - (float)PART / SIDE), 0);
        vkCmdDraw(commands, SPOKES + 2, 1, 0, 0);
    }
    end_pass(commands);
    end_and_run(commands);
    expect_sequence(counts.words, PART * PART, FANS * 0x01010101, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(random_draws_match_the_model),
        DEVICE_TEST(fans_cover_each_sample_once_with_no_attachment),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
