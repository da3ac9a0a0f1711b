/* sample, gather and fetch, against answers that were worked out from the Vulkan specification. */
#include <math.h>
#include <stdio.h>

#include "backend-rtl/device/formats.h"
#include "ir/arith.h"
#include "tests/sim/directed.h"

#define IDENTITY (SWIZZLE_GREEN << 3 | SWIZZLE_BLUE << 6 | SWIZZLE_ALPHA << 9)
#define NO_LOD_CLAMP 1023
#define LAYER_LINES 16

static struct rig rig;

/* A row is one line, and a layer has room for the levels of an image 4 high. */
struct image {
    struct device_record descriptor;
    uint32_t (*rows)[DEVICE_BUFFER_ALIGNMENT / sizeof(uint32_t)];
};

static struct image make_image(enum format format, uint32_t size, uint32_t layers, uint32_t levels)
{
    uint32_t address = rig_allocate(&rig, 6 * layers * LAYER_LINES * DEVICE_BUFFER_ALIGNMENT);
    return (struct image){ image_descriptor(address / DEVICE_BUFFER_ALIGNMENT, IDENTITY,
                                            LAYER_LINES, size, size, format, layers, levels, 1),
                           (void *)rig_words(&rig, address) };
}

/* A texel of this 4x4 image holds x + 10 * y + 100 * layer + 1000 * level. */
static struct device_record numbered_image(uint32_t layers)
{
    static const uint32_t first_rows[] = { 0, 5, 8 };
    struct image image = make_image(FORMAT_R32_SFLOAT, 4, layers, 3);
    for (uint32_t i = 0; i < 6 * layers * 3 * 16; i++) {
        uint32_t x = i % 4, y = i / 4 % 4, level = i / 16 % 3, layer = i / 48;
        if (y < 4U >> level)
            image.rows[layer * LAYER_LINES + first_rows[level] + y][x] =
                arith_as_bits((float)(x + 10 * y + 100 * layer + 1000 * level));
    }
    return image.descriptor;
}

static struct device_record plain_sampler(bool linear, enum device_wrap wrap)
{
    return sampler_descriptor(1, 0, 0, NO_LOD_CLAMP, linear, linear, linear, wrap, wrap, wrap,
                              BORDER_WHITE, 0, 0);
}

/* Runs the body with v0 = lane. Returns what it leaves in v10 to v13, as rows of 32 lanes. */
static const uint32_t *run_on(const struct device_record *images,
                              const struct device_record *samplers, uint32_t count,
                              const char *body)
{
    uint32_t *out = rig_bind_buffer(&rig, 0, 4 * 32 * sizeof *out);
    memcpy(rig_bind_array(&rig, 1, count), images, count * sizeof *images);
    memcpy(rig_bind_array(&rig, 2, count), samplers, count * sizeof *samplers);
    rig_load(&rig,
             ".workgroup_size 32\n .storage out, 0, 0\n .sampled_image t[], 0, 1\n"
             ".sampler s[], 0, 2\n v_mov v0, lane\n v_mov v10, 7\n v_mov v11, 7\n v_mov v12, 7\n"
             "v_mov v13, 7\n %s\n s_mov exec, -1\n v_shl v0, lane, 2\n store v10, out[v0]\n"
             "store v11, out[v0 + 128]\n store v12, out[v0 + 256]\n store v13, out[v0 + 384]\n end",
             body);
    dispatch(&rig, 1);
    return out;
}

/* `operands` are the constants of the run from v1, parted by spaces. */
static const uint32_t *run_one(struct device_record image, struct device_record sampler,
                               const char *instruction, const char *operands)
{
    char body[512];
    FILE *text = fmemopen(body, sizeof body, "w");
    for (int vector = 1; *operands; vector++) {
        int length = (int)strcspn(operands, " ");
        fprintf(text, "v_mov v%d, %.*s\n", vector, length, operands);
        operands += length + !!operands[length];
    }
    fputs(instruction, text);
    fclose(text);
    return run_on(&image, &sampler, 1, body);
}

static void expect_floats(const uint32_t *out, const float *expected, size_t count, float tolerance)
{
    for (size_t i = 0; i < 32 * count; i++) {
        if (!(fabsf(arith_as_float(out[i]) - expected[i / 32]) <= tolerance))
            fail_msg("result %zu is %.9g, not %.9g", i / 32, arith_as_float(out[i]),
                     expected[i / 32]);
    }
}

#define EXPECT_NEAR(out, tolerance, ...)                                                           \
    expect_floats(out, (float[]){ __VA_ARGS__ }, LENGTH(((float[]){ __VA_ARGS__ })), tolerance)
#define EXPECT(out, ...) EXPECT_NEAR(out, 0, __VA_ARGS__)

static void address_modes(void **state)
{
    (void)state;
    /* The columns at texels -6, -1, 4 and 9; a white border is 1. */
    static const float columns[][4] = { [WRAP_REPEAT] = { 12, 13, 10, 11 },
                                        [WRAP_MIRROR] = { 12, 10, 13, 11 },
                                        [WRAP_CLAMP] = { 10, 10, 13, 13 },
                                        [WRAP_BORDER] = { 1, 1, 1, 1 },
                                        [WRAP_MIRROR_CLAMP] = { 13, 10, 13, 13 } };
    static const char *const places[] = { "-1.5 0.3", "-0.25 0.3", "1.0 0.3", "2.4 0.3" };
    static const char *const offsets[] = { "0.1 0.3 10", "0.1 0.3 15", "0.1 0.3 4", "0.6 0.3 7" };
    struct device_record image = numbered_image(1);
    for (unsigned i = 0; i < 4 * LENGTH(columns); i++) {
        struct device_record sampler = plain_sampler(false, i / 4);
        EXPECT(run_one(image, sampler, "sample v10.r, t, v1.uv", places[i % 4]),
               columns[i / 4][i % 4]);
        EXPECT(run_one(image, sampler, "sample v10.r, t, v1.uvo", offsets[i % 4]),
               columns[i / 4][i % 4]);
    }
}

static void filters_levels_and_layers(void **state)
{
    (void)state;
    struct device_record image = numbered_image(4), nearest = plain_sampler(false, WRAP_REPEAT);
    struct device_record linear = plain_sampler(true, WRAP_REPEAT);
    const char *with_lod = "sample v10.r, t, v1.uvl";
    EXPECT(run_one(image, linear, "sample v10.rgba, t, v1.uv", "0.4375 0.5"), 16.25F, 0, 0, 1);
    EXPECT(run_one(image, linear, "sample v10.r, t, v1.uv", "0.0 1.0"), 16.5F);
    EXPECT(run_one(image, linear, "sample v10.r, t, v1.u", "0.5"), 1.5F);
    EXPECT(run_one(image, linear, with_lod, "0.5 0.5 1.25"), 0.75F * 1005.5F + 0.25F * 2000);
    EXPECT(run_one(image, linear, with_lod, "0.5 0.5 inf"), 2000);
    EXPECT(run_one(image, nearest, with_lod, "0.0 0.0 0.5"), 0);
    EXPECT(run_one(image, nearest, with_lod, "0.0 0.0 0.51"), 1000);
    EXPECT(run_one(image, nearest, "sample v10.r, t, v1.uvw", "0.0 0.0 1.6"), 200);
    EXPECT(run_one(image, nearest, "sample v10.r, t, v1.uvw", "0.0 0.0 99.0"), 300);
    EXPECT(run_one(image, linear, "sample v10.r, t, v1.uvw, volume", "0.125 0.125 0.4375"), 125);

    /* A bias of -1, levels from 0.5 to 1.5, and a linear filter only to magnify. */
    struct device_record biased = sampler_descriptor(1, -64, 32, 96, 1, 1, 0, 0, 0, 0, 0, 0, 0);
    EXPECT(run_one(image, biased, with_lod, "0.0 0.0 -inf"), 500);
    EXPECT(run_one(image, biased, with_lod, "0.0 0.0 2.25"), 1250);
    EXPECT(run_one(image, biased, with_lod, "0.0 0.0 9.0"), 1500);
    struct device_record in_texels =
        sampler_descriptor(1, 0, 0, 0, 0, 1, 1, WRAP_CLAMP, WRAP_CLAMP, 0, 0, 0, 1);
    EXPECT(run_one(image, in_texels, "sample v10.r, t, v1.uv", "2.75 1.5"), 12.25F);
}

static void gather_and_fetch(void **state)
{
    (void)state;
    struct device_record image = numbered_image(2), sampler = plain_sampler(false, WRAP_REPEAT);
    const char *fetch = "fetch v10.ra, t, v1.uvwl";
    EXPECT(run_one(image, sampler, "gather v10.rgba, t, v1.uv, red", "0.5 0.25"), 11, 12, 2, 1);
    EXPECT(run_one(image, sampler, "gather v10.ga, t, v1.uv, alpha", "0.5 0.25"), 1, 1);
    EXPECT(run_one(image, sampler, fetch, "1 1 1 1"), 1111, 1);
    static const char *const outside[] = { "2 0 0 1", "0 -1 0 0", "0 0 2 0", "0 0 0 3",
                                           "0x40001 0 0 0" };
    for (size_t i = 0; i < LENGTH(outside); i++)
        EXPECT(run_one(image, sampler, fetch, outside[i]), 0, 1);
}

static void cubes_have_no_seams(void **state)
{
    (void)state;
    struct device_record image = numbered_image(2), sampler = plain_sampler(true, WRAP_BORDER);
    const char *gather = "gather v10.rgba, t, v1.uvw, cube, red";
    /* To the left of +X lies the last column of +Z, and above it that of +Y, from the bottom up. */
    EXPECT(run_one(image, sampler, gather, "0.0 0.25 0"), 413, 10, 0, 403);
    EXPECT(run_one(image, sampler, gather, "0.25 0.0 0"), 0, 1, 223, 233);
    /* Below -Z of the second cube lies the last row of -Y, from right to left. */
    EXPECT(run_one(image, sampler, gather, "0.25 1.0 0x3f800005"), 933, 932, 1131, 1130);
    EXPECT(run_one(image, sampler, "sample v10.r, t, v1.uvw, cube", "0.0 0.125 0"), 403 / 2.0F);
}

static const uint32_t *sample_texel(enum format format, uint32_t texel, const char *instruction,
                                    const char *operands, unsigned compare)
{
    struct image image = make_image(format, 2, 1, 1);
    for (unsigned i = 0; i < 4; i++)
        memcpy((char *)image.rows[i / 2] + i % 2 * format_info[format].bytes, &texel, sizeof texel);
    struct device_record sampler = sampler_descriptor(1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, compare, 0);
    return run_one(image.descriptor, sampler, instruction, operands);
}

static void a_constant_colour_survives_filtering(void **state)
{
    (void)state;
#define FILTERED(format, texel)                                                                    \
    sample_texel(FORMAT_##format, texel, "sample v10.rgba, t, v1.uv", "0.31 0.47", 0)
    EXPECT(FILTERED(B8G8R8A8_UNORM, 0xff014d00), 1 / 255.0F, 77 / 255.0F, 0, 1);
    EXPECT(FILTERED(R8G8B8A8_SNORM, 0x7f008180), -1, -1, 0, 1);
    EXPECT(FILTERED(A2R10G10B10_SNORM_PACK32, 0xe01001ff), -1, 0, 1, -1);
    EXPECT(FILTERED(R16G16_UNORM, 0xfffe0001), 1 / 65535.0F, 65534 / 65535.0F, 0, 1);
    EXPECT_NEAR(FILTERED(R8G8B8A8_SRGB, 0x80ff0a80), 1e-5F, 0.2158605F, 0.0030353F, 1,
                128 / 255.0F);
    EXPECT_NEAR(FILTERED(R5G6B5_UNORM_PACK16, 0xf8a3), 3e-5F, 1, 5 / 63.0F, 3 / 31.0F, 1);
    EXPECT(FILTERED(R16G16_SFLOAT, 0x0001c248), -3.140625F, 0x1p-24F, 0, 1);
    EXPECT(FILTERED(B10G11R11_UFLOAT_PACK32, 0x702003e0), 1.5F, 2, 0.5F, 1);
    EXPECT(FILTERED(E5B9G9R9_UFLOAT_PACK32, 0xf8040403), 3 * 128, 2 * 128, 128, 1);
    EXPECT(FILTERED(X8_D24_UNORM_PACK32, 0x12ffffff), 1, 0, 0, 1);

    const uint32_t *out = FILTERED(R8G8_SINT, 0x7f80);
    EXPECT_WORDS(out, 4 * 32, i, ((int[]){ -128, 127, 0, 1 })[i / 32])
    out = FILTERED(R32_SFLOAT, 0xff800000);
    EXPECT_WORDS(out, 32, i, 0xff800000)
}

static void depth_comparisons(void **state)
{
    (void)state;
    const char *sample = "sample v10.r, t, v1.uvr";
    for (unsigned op = 0; op < 8; op++) {
        EXPECT(sample_texel(FORMAT_D32_SFLOAT, 0, sample, "0.3 0.4 -2.0", op), op & 1);
        EXPECT(sample_texel(FORMAT_D16_UNORM, 0xffff, sample, "0.3 0.4 2.0", op), op >> 1 & 1);
        EXPECT(sample_texel(FORMAT_X8_D24_UNORM_PACK32, 0x3fffff, sample, "0.3 0.4 0.25", op),
               op >> 2);
    }
    /* Of the texels 11, 12, 21 and 22, only the last is above the reference. */
    struct device_record less = sampler_descriptor(1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0);
    EXPECT(run_one(numbered_image(1), less, sample, "0.4375 0.5 21.0"), 0.125F);
}

static void each_lane_has_its_own_image_and_sampler(void **state)
{
    (void)state;
    struct device_record images[30] = { 0 }, samplers[30] = { 0 };
    for (uint32_t i = 1; i < LENGTH(images); i++) {
        struct image image = make_image(FORMAT_R32_UINT, 2, 1, 1);
        image.rows[0][0] = 100 + i;
        image.rows[0][1] = 200 + i;
        images[i] = image.descriptor;
        samplers[i] = plain_sampler(true, i % 2 ? WRAP_REPEAT : WRAP_CLAMP);
    }
    const uint32_t *out = run_on(images, samplers, LENGTH(images),
                                 "v_mov v1, 1.1\n v_xor v2, v0, 1\n s_mov exec, 0xfffffeff\n"
                                 "sample v10.r, t[v0][v2], v1.u\n sample v11.a, t[v0][v0], v1.u");
    EXPECT_WORDS(out, 32, lane,
                 lane == 8               ? 7
                 : lane < 2 || lane > 29 ? 0
                                         : 100 + lane % 2 * 100 + lane)
    EXPECT_WORDS(out + 32, 32, lane, lane == 8 ? 7 : lane && lane < 30)
}

static void a_later_dispatch_sees_stores_to_the_image(void **state)
{
    (void)state;
    struct image image = make_image(FORMAT_R32_UINT, 1, 1, 1);
    uint32_t address =
        image_descriptor_get_address_lines(image.descriptor) * DEVICE_BUFFER_ALIGNMENT;
    *rig_bind_array(&rig, 0, 1) = buffer_descriptor(address, sizeof(uint32_t));
    *rig_bind_array(&rig, 1, 1) = image.descriptor;
    rig_load(&rig, ".storage texel, 0, 0\n .sampled_image t, 0, 1\n v_mov v0, 0\n"
                   "fetch v0.r, t, v0.u\n v_iadd v0, v0, 1\n store v0, texel[0]\n end");
    /* More dispatches than the descriptor caches have epochs. */
    for (int i = 0; i < 39; i++)
        rig_add(&rig, command_dispatch(1, 1, 1));
    dispatch(&rig, 1);
    assert_int_equal(image.rows[0][0], 40);
}

/* The dispatch that reads the texel writes nothing, so the next finds no reason to forget it. */
static void a_texel_is_forgotten_however_late_the_store_comes(void **state)
{
    (void)state;
    struct image image = make_image(FORMAT_R32_UINT, 1, 1, 1);
    uint32_t address =
        image_descriptor_get_address_lines(image.descriptor) * DEVICE_BUFFER_ALIGNMENT;
    *rig_bind_array(&rig, 0, 1) = buffer_descriptor(address, sizeof(uint32_t));
    *rig_bind_array(&rig, 1, 1) = image.descriptor;
    static const char *const bodies[] = {
        "fetch v0.r, t, v0.u",
        "v_mov v0, 5\n store v0, texel[0]",
        "fetch v0.r, t, v0.u\n v_iadd v0, v0, 1\n store v0, texel[0]",
    };
    for (size_t i = 0; i < LENGTH(bodies); i++) {
        rig_load(&rig, ".storage texel, 0, 0\n .sampled_image t, 0, 1\n v_mov v0, 0\n %s\n end",
                 bodies[i]);
        rig_add(&rig, command_dispatch(1, 1, 1));
    }
    run_to_end(&rig);
    assert_int_equal(image.rows[0][0], 6);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(address_modes),
        cmocka_unit_test(filters_levels_and_layers),
        cmocka_unit_test(gather_and_fetch),
        cmocka_unit_test(cubes_have_no_seams),
        cmocka_unit_test(a_constant_colour_survives_filtering),
        cmocka_unit_test(depth_comparisons),
        cmocka_unit_test(each_lane_has_its_own_image_and_sampler),
        cmocka_unit_test(a_later_dispatch_sees_stores_to_the_image),
        cmocka_unit_test(a_texel_is_forgotten_however_late_the_store_comes),
    };
    struct sim_options options = directed_options(argc, argv);
    rig_open(&rig, &options);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failures;
}
