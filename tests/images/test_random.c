/* Random images, samplers and accesses: test_random SHADER FIRST_SEED SEEDS [USE]
 *
 * Each seed deals out every format that the driver advertises for a use. `emu` must agree with
 * lavapipe within Vulkan's tolerances, and `rtl` with `emu` exactly. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/images/cases.h"
#include "tests/images/texels.h"

#define LAST_PLAIN_FORMAT (FIRST_COMPRESSED_FORMAT - 1)
#define MAX_CASES 128

static char shader[16384];
static uint32_t first_seed, seed_count;

struct batch {
    uint32_t seed, count, failures;
    struct test_case cases[MAX_CASES];
    struct outcome emulated[MAX_CASES];
};

/* `device` is one of Heddle's, or NULL for lavapipe. */
static void choose_device(const char *device)
{
    choose_driver(device ? "Heddle" : "llvmpipe");
    if (device)
        OK(INSTANCE_FUNCTION(vkSetOptionsHEDDLE)(vk.physical,
                                                 &(struct heddle_options){ .device = device }));
}

/* The formats of one aspect and type, shuffled, with the first few again at the end. */
static uint32_t make_deck(enum use use, VkImageAspectFlags aspect, enum texel_type type,
                          struct card *deck)
{
    uint32_t count = 0;
    for (VkFormat format = 1; format <= LAST_PLAIN_FORMAT; format++) {
        if (!supports(format, use) || !(aspects_of(format) & aspect) ||
            texel_type(packed_format(format, aspect)) != type)
            continue;
        uint32_t place = random_between(0, count);
        deck[count++] = deck[place];
        deck[place] = (struct card){ format, aspect };
    }
    for (uint32_t i = 0; count && i < MAX_RESOURCES; i++)
        deck[count + i] = deck[i];
    return count;
}

static void deal(struct batch *batch, enum use use)
{
    seed_random(batch->seed * USE_COUNT + use);
    for (VkImageAspectFlags aspect = COLOR; aspect <= STENCIL; aspect *= 2) {
        if ((use == USE_COMPARED && aspect != DEPTH) || (use == USE_FILTERED && aspect == STENCIL))
            continue;
        for (enum texel_type type = FLOATS; type <= UINTS; type++) {
            struct card deck[LAST_PLAIN_FORMAT + MAX_RESOURCES] = { 0 };
            uint32_t count = make_deck(use, aspect, type, deck);
            for (uint32_t next = 0; next < count;) {
                assert_true(batch->count < MAX_CASES);
                next += generate(&batch->cases[batch->count++], use, deck + next);
            }
        }
    }
}

__attribute__((format(printf, 4, 5))) static void report(struct batch *batch, uint32_t index,
                                                         uint32_t resource, const char *format, ...)
{
    const struct test_case *test = &batch->cases[index];
    const VkImageCreateInfo *info = &test->resources[resource].info;
    fprintf(stderr, "seed %u, %s, case %u (operation %d, view type %d, %s %ux%ux%u): ", batch->seed,
            use_info[test->use].name, index, test->operation, test->type,
            format_info[format_from_vulkan(info->format)].name, info->extent.width,
            info->extent.height, info->extent.depth);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    batch->failures++;
}

/* How far two right readings of a texel may differ. Zero and the ends of a range are exact. */
static double read_tolerance(enum format format, double value)
{
    struct format_channel red = format_info[format].channels[0];
    if (red.numeric == NUMERIC_SRGB)
        return channel_step(format, 0, value) / 2;
    if ((red.numeric != NUMERIC_UNORM && red.numeric != NUMERIC_SNORM) || value == trunc(value))
        return 0;
    return red.width > 16 ? 0x1p-23 : 0x1p-16;
}

/* Each weight may be off by a step of its precision, between texels that differ by all of their
 * range. An estimate of the level of detail from gradients may be off by more. */
static double filter_tolerance(const struct test_case *test, enum format format, bool mixes_levels)
{
    double weights = axis_count(test->type) * 0x1p-8 + 0x1p-7;
    if (mixes_levels && test->operation == GRADIENTS)
        weights += 0x1p-4;
    return weights * (clamp_to_channel(format, 0, -1) < 0 && test->use != USE_COMPARED ? 2 : 1);
}

static double channel_of(VkClearColorValue texel, enum texel_type type, uint32_t channel)
{
    if (type == FLOATS)
        return texel.float32[channel];
    return type == INTS ? (double)texel.int32[channel] : (double)texel.uint32[channel];
}

static void compare_lanes(struct batch *batch, uint32_t index, const struct outcome *reference)
{
    const struct test_case *test = &batch->cases[index];
    for (uint32_t i = 0; i < LANES; i++) {
        const struct lane *lane = &test->lanes[i];
        const struct lane_result *found = &batch->emulated[index].lanes[i];
        const struct lane_result *wanted = &reference->lanes[i];
        const struct resource *resource = &test->resources[lane->resource];
        /* Lavapipe gives all lanes the size of one lane's level, so it is asked about the first. */
        uint32_t size[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            bool shrinks = axis < axis_count(test->type) && wanted->size[axis];
            size[axis] = shrinks ? MAX(wanted->size[axis] >> lane->level, 1) : wanted->size[axis];
        }
        if (memcmp(found->size, size, sizeof size) != 0 || found->levels != wanted->levels) {
            report(batch, index, lane->resource,
                   "lane %u finds %ux%ux%u and %u levels, not %ux%ux%u and %u", i, found->size[0],
                   found->size[1], found->size[2], found->levels, size[0], size[1], size[2],
                   wanted->levels);
            return;
        }
        enum format format = format_of(resource);
        bool has_all = resource->range.aspectMask == COLOR || test->operation == GATHER;
        const VkSamplerCreateInfo *sampler = &test->samplers[lane->sampler];
        bool filters = (sampler->magFilter || sampler->minFilter || sampler->mipmapMode) &&
                       test->operation != GATHER;
        for (uint32_t channel = 0; channel < (has_all ? 4 : 1); channel++) {
            double a = channel_of(found->texel, texel_type(format), channel);
            double b = channel_of(wanted->texel, texel_type(format), channel);
            double tolerance = read_tolerance(format, b) +
                               filters * filter_tolerance(test, format, sampler->mipmapMode);
            if (!(fabs(a - b) <= tolerance)) {
                report(batch, index, lane->resource, "lane %u reads %.9g in channel %u, not %.9g",
                       i, a, channel, b);
                return;
            }
        }
    }
}

static void compare_texels(struct batch *batch, uint32_t index, uint32_t resource,
                           const struct outcome *reference)
{
    const struct test_case *test = &batch->cases[index];
    const struct outcome *found = &batch->emulated[index];
    enum format format = format_of(&test->resources[resource]);
    for (size_t i = 0; i < found->texel_counts[resource]; i++) {
        for (uint32_t channel = 0; channel < channel_count(format); channel++) {
            double a = found->texels[resource][i][channel];
            double b = clamp_to_channel(format, channel, reference->texels[resource][i][channel]);
            double tolerance = 1.001 * channel_step(format, channel, fmax(fabs(a), fabs(b)));
            if (test->use == USE_BLIT) {
                enum format source = format_of(&test->resources[1]);
                tolerance += read_tolerance(source, b) + (test->filter == VK_FILTER_LINEAR) *
                                                             filter_tolerance(test, source, false);
            }
            if (!(fabs(a - b) <= tolerance)) {
                report(batch, index, resource, "texel %zu holds %.9g in channel %u, not %.9g", i, a,
                       channel, b);
                return;
            }
        }
    }
}

static void compare_with_reference(struct batch *batch, uint32_t index,
                                   const struct outcome *reference)
{
    compare_lanes(batch, index, reference);
    for (uint32_t i = 0; i < MAX_RESOURCES; i++)
        compare_texels(batch, index, i, reference);
}

static void compare_with_rtl(struct batch *batch, uint32_t index, const struct outcome *rtl)
{
    const struct outcome *emulated = &batch->emulated[index];
    for (uint32_t i = 0; i < LANES; i++) {
        if (memcmp(rtl->lanes[i].texel.uint32, emulated->lanes[i].texel.uint32,
                   sizeof rtl->lanes[i]) != 0)
            report(batch, index, batch->cases[index].lanes[i].resource, "lane %u differs on rtl",
                   i);
    }
    for (uint32_t i = 0; i < MAX_RESOURCES && rtl->texels[i]; i++) {
        if (memcmp(rtl->texels[i], emulated->texels[i],
                   rtl->texel_counts[i] * sizeof *rtl->texels[i]) != 0)
            report(batch, index, i, "the texels differ on rtl");
    }
}

static void free_outcome(struct outcome *outcome)
{
    for (uint32_t i = 0; i < MAX_RESOURCES; i++)
        free(outcome->texels[i]);
}

static void check_on(struct batch *batch, const char *device)
{
    choose_device(device);
    open_device(NULL);
    for (uint32_t i = 0; i < batch->count; i++) {
        struct outcome outcome;
        execute(&batch->cases[i], shader, !device, &outcome);
        (device ? compare_with_rtl : compare_with_reference)(batch, i, &outcome);
        free_outcome(&outcome);
    }
    assert_int_equal(close_device(NULL), 0);
}

static void check_use(void **state)
{
    static struct batch batch;
    batch.failures = 0;
    for (batch.seed = first_seed; batch.seed < first_seed + seed_count; batch.seed++) {
        batch.count = 0;
        choose_device("emu");
        deal(&batch, (const struct use_info *)*state - use_info);
        assert_true(batch.count > 0);
        open_device(NULL);
        for (uint32_t i = 0; i < batch.count; i++)
            execute(&batch.cases[i], shader, false, &batch.emulated[i]);
        assert_int_equal(close_device(NULL), 0);

        check_on(&batch, NULL);
        check_on(&batch, "rtl");
        for (uint32_t i = 0; i < batch.count; i++)
            free_outcome(&batch.emulated[i]);
    }
    assert_int_equal(batch.failures, 0);
}

static int close_after_failure(void **state)
{
    return vk.device ? close_device(state) : 0;
}

int main(int argc, char **argv)
{
    FILE *file = argc >= 4 ? fopen(argv[1], "r") : NULL;
    if (!file || !fread(shader, 1, sizeof shader - 1, file) || fclose(file)) {
        fputs("usage: test_random SHADER FIRST_SEED SEEDS [USE]\n", stderr);
        return 2;
    }
    first_seed = strtoul(argv[2], NULL, 0);
    seed_count = strtoul(argv[3], NULL, 0);
    if (argc > 4)
        cmocka_set_test_filter(argv[4]);
    /* Lavapipe's shortcuts are less exact than Vulkan asks, and its optimizer only costs time. */
    setenv("GALLIVM_PERF", "no_aos_sampling,no_quad_lod,no_rho_approx,nopt", false);

    struct CMUnitTest tests[USE_COUNT];
    for (enum use use = 0; use < USE_COUNT; use++)
        tests[use] = (struct CMUnitTest){ use_info[use].name, check_use, NULL, close_after_failure,
                                          (void *)&use_info[use] };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
