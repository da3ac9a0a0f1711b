/* Multisampled images in memory: resolves, input attachments, storage images and transfers. */
#include <math.h>
#include <stdio.h>

#include "tests/drawing/random_frames.h"
#include "tests/drawing/samples.h"

#define LOAD VK_ATTACHMENT_LOAD_OP_LOAD
#define CLEAR VK_ATTACHMENT_LOAD_OP_CLEAR

static const VkExtent2D size = { 70, 19 }; /* of a whole tile and a part of one, both ways */

static bool one_in(uint32_t count)
{
    return random_between(1, count) == 1;
}

static bool holds(VkRect2D box, uint32_t pixel)
{
    return pixel % size.width - box.offset.x < box.extent.width &&
           pixel / size.width % size.height - box.offset.y < box.extent.height;
}

static uint32_t pixels_of(const struct image *image)
{
    return size.width * size.height * image->info.arrayLayers;
}

/* Each sample that it covers gets a depth of its own, and a stencil one higher. */
static struct pipeline_parts noise_parts(const struct target *target, uint32_t colors)
{
    static char defines[100];
    enum format format = format_from_vulkan(target->formats[0]);
    unsigned numeric = colors ? format_info[format].channels[0].numeric : NUMERIC_UNORM;
    snprintf(defines, sizeof defines, "#define COLORS %u\n#define TYPE %svec4\n#define SCALE %d",
             colors,
             numeric == NUMERIC_UINT   ? "u"
             : numeric == NUMERIC_SINT ? "i"
                                       : "",
             numeric == NUMERIC_UINT || numeric == NUMERIC_SINT ? 2 : 255);
    struct pipeline_parts parts = rectangle_parts(target, "sample_noise.frag");
    parts.defines = defines;
    parts.viewport = (VkViewport){ 0, 0, WIDTH, HEIGHT, 0, 1 };
    parts.color_count = colors;
    parts.tests.depthTestEnable = parts.tests.depthWriteEnable = parts.tests.stencilTestEnable =
        true;
    parts.tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    parts.tests.front = parts.tests.back =
        (VkStencilOpState){ .passOp = VK_STENCIL_OP_INCREMENT_AND_WRAP,
                            .compareOp = VK_COMPARE_OP_ALWAYS,
                            .writeMask = UINT8_MAX };
    return parts;
}

/* How far a channel of about this value may be from the exact average, once it is fetched. */
static double step_of(struct format_channel channel, double value)
{
    if (channel.numeric == NUMERIC_SFLOAT || channel.numeric == NUMERIC_UFLOAT)
        return ldexp(value, channel.width == 32   ? -22
                            : channel.width == 16 ? -10
                                                  : 5 - channel.width);
    double step = 1 / (ldexp(1, channel.width - (channel.numeric == NUMERIC_SNORM)) - 1);
    return channel.numeric == NUMERIC_SRGB ? 1.2 * step * sqrt(value + 0.01) : step / 2 + 0x1p-16;
}

/* Outside the area the target must still hold the zeros that it started with. */
static void expect_resolved(const struct image *image, const union texel *samples,
                            const union texel *resolved, VkRect2D area)
{
    enum format format = format_from_vulkan(image->info.format);
    for (uint32_t pixel = 0; pixel < pixels_of(image); pixel++, samples += SAMPLES) {
        for (int c = 0; c < 4 && format_info[format].channels[c].width; c++) {
            double mean = 0;
            for (int i = 0; i < SAMPLES && holds(area, pixel); i++)
                mean += samples[i].floats[c] / SAMPLES;
            if (format_is_integer(format))
                assert_int_equal(resolved[pixel].words[c],
                                 holds(area, pixel) ? samples->words[c] : 0);
            else
                expect_near(resolved[pixel].floats[c], mean,
                            step_of(format_info[format].channels[c], mean), "a resolved channel",
                            pixel);
        }
    }
}

/* Attachment 0 resolves to 1. */
static struct target make_resolving_target(VkCommandBuffer commands, VkFormat format,
                                           uint32_t layers, VkAttachmentLoadOp load,
                                           VkAttachmentStoreOp store)
{
    static const VkAttachmentReference drawn = { 0, GENERAL }, resolved = { 1, GENERAL };
    static const VkSubpassDescription subpass = { .colorAttachmentCount = 1, &drawn, &resolved };
    static const VkRenderPassCreateInfo pass = { .subpassCount = 1, &subpass };
    struct target target = {
        size, layers, { format, format }, { { .samples = SAMPLES, load, store } }, &pass
    };
    make_target(commands, &target);
    return target;
}

/* A pass of any kind: with no draw, some tiles untouched, a clear last, or several batches. */
static void record_pass(VkCommandBuffer commands, const struct target *target, VkRect2D area,
                        uint32_t seed)
{
    seed_random(seed);
    VkClearValue clears[2] = { { .color.float32 = { 1, 0.5F, 0.25F, one_in(2) } } };
    begin_pass(commands, target, area, clears, VK_SUBPASS_CONTENTS_INLINE);
    struct pipeline_parts parts = noise_parts(target, 1);
    parts.scissor = area;
    bind_graphics(commands, make_graphics_pipeline(parts));
    if (!one_in(5))
        draw_rectangle(commands, parts.layout, one_in(2) ? area : (VkRect2D){ { 9, 3 }, { 20, 9 } },
                       seed);
    for (uint32_t i = one_in(3) ? 0 : 80; i < 80; i++)
        draw_rectangle(commands, parts.layout, (VkRect2D){ { 75 - (int32_t)i, 6 }, { 2, 2 } }, i);
    clears[0].color.float32[1] = 0;
    if (one_in(3))
        vkCmdClearAttachments(commands, 1, &(VkClearAttachment){ COLOR, 0, clears[0] }, 1,
                              &(VkClearRect){ { { 20, 5 }, { 13, 7 } }, 0, 1 });
    end_pass(commands);
}

static VkRect2D random_area(void)
{
    return one_in(2) ? (VkRect2D){ .extent = size } : (VkRect2D){ { 3, 1 }, { 62, 17 } };
}

/* The same pass runs twice, and only once stores the samples. */
static void resolve_colors(VkFormat format, uint32_t seed)
{
    seed_random(seed);
    VkCommandBuffer commands = begin();
    VkAttachmentLoadOp load = one_in(3) ? LOAD : CLEAR;
    VkRect2D area = random_area();
    uint32_t layers = one_in(4) ? 2 : 1;
    struct target targets[2];
    const union texel *resolved[3];
    for (VkAttachmentStoreOp store = 0; store < 2; store++) {
        targets[store] = make_resolving_target(commands, format, layers, load, store);
        record_pass(commands, &targets[store], area, ~seed);
        resolved[store] = fetch_samples(commands, &targets[store].images[1], COLOR);
    }
    const struct image *source = &targets[VK_ATTACHMENT_STORE_OP_STORE].images[0];
    struct target third = { size, layers, { format } };
    make_target(commands, &third);
    VkImageSubresourceLayers all = { COLOR, .layerCount = layers };
    VkOffset3D corner = { area.offset.x, area.offset.y };
    vkCmdResolveImage(commands, source->handle, GENERAL, third.images[0].handle, GENERAL, 1,
                      &(VkImageResolve){
                          all, corner, all, corner, { area.extent.width, area.extent.height, 1 } });
    barrier(commands);
    resolved[2] = fetch_samples(commands, &third.images[0], COLOR);
    const union texel *samples = fetch_samples(commands, source, COLOR);
    end_and_run(commands);
    for (size_t i = 0; i < LENGTH(resolved); i++)
        expect_resolved(source, samples, resolved[i], area);
}

TEST(colours_resolve_to_their_average)
{
    static const enum format first[] = {
        FORMAT_B8G8R8A8_UNORM, FORMAT_R8G8B8A8_SRGB,       FORMAT_R16G16B16A16_SFLOAT,
        FORMAT_R8_UNORM,       FORMAT_R5G6B5_UNORM_PACK16, FORMAT_R32G32B32A32_SFLOAT,
        FORMAT_R16_UINT,       FORMAT_R8G8B8A8_UNORM,
    };
    uint32_t seed, end = LENGTH(first);
    for (seed_range(&seed, &end); seed < end; seed++, destroy_objects()) {
        const struct format_info *info =
            &format_info[seed < LENGTH(first) ? first[seed] : seed % FORMAT_COUNT];
        print_message("# seed %u: VkFormat %u\n", seed, info->vulkan);
        if (info->uses & FORMAT_USE_ATTACHMENT)
            resolve_colors(info->vulkan, seed);
    }
}

TEST(a_swapchain_image_takes_resolves)
{
    uint32_t index;
    VkSurfaceKHR surface = make_headless_surface();
    struct chain chain = make_chain_for(surface, size, BGRA, NULL, FRAME_USAGE);
    OK(acquire(&chain, UINT64_MAX, &index));
    struct image shown = { chain.images[index],
                           image_info(VK_IMAGE_TYPE_2D, BGRA,
                                      (VkExtent3D){ size.width, size.height, 1 }, 0) };
    VkCommandBuffer commands = begin();
    change_layout(commands, shown.handle, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    struct target plain =
        make_resolving_target(commands, BGRA, 1, CLEAR, VK_ATTACHMENT_STORE_OP_DONT_CARE);
    struct target presented = plain;
    presented.views[1] = make_view(view_info(&shown, VK_IMAGE_VIEW_TYPE_2D));
    make_framebuffer(&presented);
    for (uint32_t seed = 0; seed < 6; seed++, commands = begin()) {
        VkRect2D area = seed ? random_area() : whole_area(&plain);
        record_pass(commands, &plain, area, seed);
        record_pass(commands, &presented, area, seed);
        struct buffer expected = download(commands, &plain.images[1], COLOR),
                      found = download(commands, &shown, COLOR);
        end_and_run(commands);
        assert_memory_equal(found.words, expected.words, sizeof(uint32_t) * pixels_of(&shown));
    }
    vkDestroySwapchainKHR(vk.device, chain.handle, NULL);
    vkDestroySurfaceKHR(vk.instance, surface, NULL);
}

struct depth_case {
    VkFormat from, to;
    VkResolveModeFlagBits modes[2];
};

static VkRenderPass make_depth_pass(const struct target *target, const struct depth_case *test)
{
    VkAttachmentDescription2 attachments[2];
    VkAttachmentReference2 references[2];
    for (uint32_t i = 0; i < 2; i++) {
        attachments[i] = (VkAttachmentDescription2){ VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                                     .format = target->formats[i],
                                                     i ? 1 : SAMPLES,
                                                     CLEAR,
                                                     .stencilLoadOp = CLEAR,
                                                     .initialLayout = GENERAL,
                                                     GENERAL };
        references[i] =
            (VkAttachmentReference2){ VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, NULL, i, GENERAL };
    }
    VkSubpassDescriptionDepthStencilResolve resolve = {
        VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE, NULL, test->modes[0],
        test->modes[1], &references[1]
    };
    VkSubpassDescription2 subpass = { VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2, &resolve,
                                      .pDepthStencilAttachment = &references[0] };
    VkRenderPassCreateInfo2 info = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2, NULL, 0, 2, attachments, 1, &subpass
    };
    VkRenderPass pass;
    OK(DEVICE_FUNCTION(vkCreateRenderPass2KHR)(vk.device, &info, NULL, &pass));
    return own(VK_OBJECT_TYPE_RENDER_PASS, pass);
}

/* Depths that are not negative are in the order of their bits. */
static uint32_t resolved_bits(const union texel *samples, VkResolveModeFlagBits mode)
{
    uint32_t bits = samples->words[0];
    for (int i = 1; i < SAMPLES && mode != VK_RESOLVE_MODE_SAMPLE_ZERO_BIT; i++)
        bits = (mode == VK_RESOLVE_MODE_MIN_BIT) == (samples[i].words[0] < bits)
                   ? samples[i].words[0]
                   : bits;
    return bits;
}

static void resolve_depths(const struct depth_case *test)
{
    const VkRenderPassCreateInfo unused = { .subpassCount = 1, &(const VkSubpassDescription){ 0 } };
    struct target target = {
        size, 1, { test->from, test->to }, { { .samples = SAMPLES } }, &unused
    };
    VkCommandBuffer commands = begin();
    make_target(commands, &target);
    target.pass = make_depth_pass(&target, test);
    make_framebuffer(&target);
    const VkRect2D area = { { 3, 1 }, { 62, 17 } };
    const VkClearValue clears[] = { { .depthStencil = { 0.5F, 126 } },
                                    { .depthStencil = { 1, 77 } } };
    begin_pass(commands, &target, area, clears, VK_SUBPASS_CONTENTS_INLINE);
    struct pipeline_parts parts = noise_parts(&target, 0);
    bind_graphics(commands, make_graphics_pipeline(parts));
    for (uint32_t seed = 0; seed < 8; seed += 2)
        draw_rectangle(commands, parts.layout, area, seed);
    end_pass(commands);

    const union texel *samples[2], *resolved[2];
    int aspects = aspects_of(test->to) & STENCIL ? 2 : 1;
    for (int i = 0; i < aspects; i++) {
        samples[i] = fetch_samples(commands, &target.images[0], DEPTH << i);
        resolved[i] = fetch_samples(commands, &target.images[1], DEPTH << i);
    }
    end_and_run(commands);
    const union texel cleared[] = { { .floats = { 1 } }, { .words = { 77 } } };
    for (int i = 0; i < aspects; i++)
        for (uint32_t pixel = 0; pixel < pixels_of(target.images); pixel++)
            assert_int_equal(resolved[i][pixel].words[0],
                             !holds(area, pixel) ? 0
                             : test->modes[i]
                                 ? resolved_bits(&samples[i][pixel * SAMPLES], test->modes[i])
                                 : cleared[i].words[0]);
}

TEST(depth_and_stencil_resolve_in_every_mode)
{
    const VkResolveModeFlagBits none = VK_RESOLVE_MODE_NONE, zero = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    const VkResolveModeFlagBits min = VK_RESOLVE_MODE_MIN_BIT, max = VK_RESOLVE_MODE_MAX_BIT;
    const VkFormat d24s8 = VK_FORMAT_D24_UNORM_S8_UINT, d32s8 = VK_FORMAT_D32_SFLOAT_S8_UINT;
    const struct depth_case cases[] = {
        { d24s8, d24s8, { zero, zero } },
        { d24s8, d24s8, { min, max } },
        { d24s8, d24s8, { none, zero } },
        { d32s8, d32s8, { max, none } },
        { d32s8, d32s8, { zero, min } },
        { d32s8, VK_FORMAT_D32_SFLOAT, { zero, zero } },
        { d32s8, VK_FORMAT_D32_SFLOAT, { min, none } },
        { VK_FORMAT_D16_UNORM, VK_FORMAT_D16_UNORM, { max, none } },
    };
    for (size_t i = 0; i < LENGTH(cases); i++, destroy_objects())
        resolve_depths(&cases[i]);
}

TEST(a_later_subpass_reads_each_sample)
{
    const VkAttachmentReference inputs[] = { { 0, GENERAL }, { 2, GENERAL } },
                                copy = { 1, GENERAL };
    const VkSubpassDescription subpasses[] = {
        { .colorAttachmentCount = 1, &inputs[0], .pDepthStencilAttachment = &inputs[1] },
        { .inputAttachmentCount = 2, inputs, 1, &copy },
    };
    const VkSubpassDependency dependency = { 0,
                                             1,
                                             VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                             VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                             VK_ACCESS_MEMORY_WRITE_BIT,
                                             VK_ACCESS_INPUT_ATTACHMENT_READ_BIT };
    const VkRenderPassCreateInfo pass = { .subpassCount = 2, subpasses, 1, &dependency };
    struct target target = {
        size,
        70,
        { VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_D16_UNORM },
        { { .samples = SAMPLES }, { .samples = SAMPLES }, { .samples = SAMPLES } },
        &pass
    };
    target.size = (VkExtent2D){ 4, 3 }; /* since its layers are many enough to be stacked */
    VkCommandBuffer commands = begin();
    make_target(commands, &target);
    struct pipeline_parts parts = noise_parts(&target, 1);
    VkDescriptorType types[] = { VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
                                 VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT };
    VkDescriptorSet set = make_set_of(2, types, VK_PIPELINE_BIND_POINT_GRAPHICS, &parts.layout);
    for (uint32_t i = 0; i < 2; i++)
        write_image(set, i, 0, types[i], target.views[inputs[i].attachment], NULL);
    begin_plain_pass(commands, &target);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, parts.layout, 0, 1, &set, 0,
                            NULL);
    for (; parts.subpass < 2; parts.subpass++, parts.fragment_file = "sample_inputs.frag") {
        if (parts.subpass)
            vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
        bind_graphics(commands, make_graphics_pipeline(parts));
        draw_rectangle(commands, parts.layout, whole_area(&target), 1);
    }
    end_pass(commands);
    const union texel *colors = fetch_samples(commands, &target.images[0], COLOR);
    const union texel *copies = fetch_samples(commands, &target.images[1], COLOR);
    const union texel *depths = fetch_samples(commands, &target.images[2], DEPTH);
    end_and_run(commands);
    assert_int_not_equal(depths[SAMPLES].words[0], depths[SAMPLES + 1].words[0]);
    for (uint32_t i = 0; i < target.size.width * target.size.height * SAMPLES; i++) {
        assert_memory_equal(&copies[i], &colors[i - i % SAMPLES + (i + 1) % SAMPLES],
                            3 * sizeof(float));
        assert_int_equal(copies[i].words[3], depths[i ^ (SAMPLES - 1)].words[0]);
    }
}

/* The red that sample_noise.frag gives an integer attachment. */
static uint32_t noisy_red(uint32_t seed, uint32_t pixel, uint32_t sample)
{
    uint32_t x = pixel % size.width, y = pixel / size.width;
    return (seed + x * 31 + y * 977 + (x % 3 ? sample * 7919 : 0)) * 2654435761U >> 25;
}

/* The samples of so many attachments fit only in tiles that are narrower than usual. */
static void draw_to_wide_attachments(uint32_t colors)
{
    struct target target = { size };
    for (uint32_t i = 0; i <= colors; i++) {
        target.formats[i] = i == colors ? VK_FORMAT_D32_SFLOAT_S8_UINT
                            : i == 1    ? VK_FORMAT_R8_UINT
                                        : VK_FORMAT_R32G32B32A32_UINT;
        target.operations[i] =
            (VkAttachmentDescription){ .samples = SAMPLES, i % 2 ? LOAD : CLEAR };
    }
    const VkRect2D area = { { 3, 1 }, { 62, 17 } }, drawn = { { 5, 2 }, { 55, 14 } },
                   wiped = { { 13, 5 }, { 25, 6 } };
    VkCommandBuffer commands = begin();
    make_target(commands, &target);
    VkClearValue clears[MAX_ATTACHMENTS] = { 0 };
    for (uint32_t i = 0; i < colors; i += 2)
        clears[i].color.uint32[0] = 200;
    begin_pass(commands, &target, area, clears, VK_SUBPASS_CONTENTS_INLINE);
    struct pipeline_parts parts = noise_parts(&target, colors);
    bind_graphics(commands, make_graphics_pipeline(parts));
    draw_rectangle(commands, parts.layout, drawn, 1);
    for (uint32_t i = 0; i < colors; i++)
        vkCmdClearAttachments(commands, 1,
                              &(VkClearAttachment){ COLOR, i, { { .uint32 = { 201 } } } }, 1,
                              &(VkClearRect){ wiped, 0, 1 });
    end_pass(commands);
    const union texel *samples[MAX_ATTACHMENTS];
    for (uint32_t i = 0; i < colors; i++)
        samples[i] = fetch_samples(commands, &target.images[i], COLOR);
    end_and_run(commands);
    for (uint32_t i = 0; i < colors; i++) {
        for (uint32_t place = 0; place < pixels_of(target.images) * SAMPLES; place++) {
            uint32_t pixel = place / SAMPLES;
            assert_int_equal(samples[i][place].words[0],
                             holds(wiped, pixel)   ? 201
                             : holds(drawn, pixel) ? noisy_red(1 + i, pixel, place % SAMPLES)
                             : holds(area, pixel)  ? clears[i].color.uint32[0]
                                                   : 0);
        }
    }
}

TEST(the_most_attachments_have_room_for_their_samples)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(vk.physical, &properties);
    draw_to_wide_attachments(properties.limits.maxColorAttachments);
}

/* Writes each sample's own number, plus one by an atomic. Around the image, both kinds of
 * descriptor must read zeros, and nothing may be written. */
static const char numberer[] =
    "#version 460\n"
    "#extension GL_EXT_samplerless_texture_functions : require\n"
    "layout(local_size_x = 8, local_size_y = 6) in;\n"
    "layout(binding = 0, r32ui) uniform uimage2DMSArray image;\n"
    "layout(binding = 1) uniform utexture2DMSArray cleared;\n"
    "layout(binding = 2) buffer Faults { uint faults; };\n"
    "void main() {\n"
    "    ivec3 at = ivec3(gl_LocalInvocationID.x, gl_WorkGroupID.xy) - 1, size = "
    "imageSize(image);\n"
    "    int s = int(gl_LocalInvocationID.y) - 1, count = imageSamples(image);\n"
    "    bool inside = all(lessThan(uvec4(at, s), uvec4(size, count)));\n"
    "    uint number = ((at.z * size.y + at.y) * size.x + at.x) * count + s;\n"
    "    imageStore(image, at, s, uvec4(number));\n"
    "    if (imageAtomicAdd(image, at, s, 1) != (inside ? number : 0) ||\n"
    "        imageLoad(image, at, s).r != (inside ? number + 1 : 0) ||\n"
    "        texelFetch(cleared, at, s).r != (inside ? 7 : 0) || textureSize(cleared) != size)\n"
    "        atomicAdd(faults, 1);\n"
    "}\n";

static void store_and_copy(uint32_t layers)
{
    enum { COLUMNS = 5, ROWS = 3, ROW = COLUMNS * SAMPLES, LAYER = ROWS * ROW };
    VkImageCreateInfo info =
        image_info(VK_IMAGE_TYPE_2D, VK_FORMAT_R32_UINT, (VkExtent3D){ COLUMNS, ROWS, 1 },
                   VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
    info.samples = SAMPLES;
    info.arrayLayers = layers;
    VkCommandBuffer commands = begin();
    struct image images[] = { make_image(commands, info), make_image(commands, info) };
    vkCmdClearColorImage(commands, images[1].handle, GENERAL,
                         &(VkClearColorValue){ .uint32 = { 7 } }, 1,
                         &(VkImageSubresourceRange){ COLOR, 0, 1, 0, layers });
    barrier(commands);
    VkPipelineLayout layout;
    VkDescriptorType types[] = { VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                 STORAGE };
    VkDescriptorSet set = make_set_of(3, types, VK_PIPELINE_BIND_POINT_COMPUTE, &layout);
    for (uint32_t i = 0; i < 2; i++)
        write_image(set, i, 0, types[i],
                    make_view(view_info(&images[i], VK_IMAGE_VIEW_TYPE_2D_ARRAY)), NULL);
    struct buffer faults = make_buffer(sizeof(uint32_t));
    write_storage(set, 2, 0, faults);
    bind(commands, make_glsl_pipeline(numberer, layout), layout, set);
    vkCmdDispatch(commands, ROWS + 2, layers + 2, 1);
    barrier(commands);
    /* One place on in each direction. */
    vkCmdCopyImage(commands, images[0].handle, GENERAL, images[1].handle, GENERAL, 1,
                   &(VkImageCopy){ { COLOR, 0, 0, layers - 1 },
                                   { 0 },
                                   { COLOR, 0, 1, layers - 1 },
                                   { 1, 1 },
                                   { COLUMNS - 1, ROWS - 1, 1 } });
    barrier(commands);
    const union texel *copies = fetch_samples(commands, &images[1], COLOR);
    end_and_run(commands);
    assert_int_equal(faults.words[0], 0);
    for (uint32_t i = 0; i < layers * LAYER; i++) {
        bool is_copied = i >= LAYER && i % LAYER >= ROW && i % ROW >= SAMPLES;
        assert_int_equal(copies[i].words[0], is_copied ? i - LAYER - ROW - SAMPLES + 1 : 7);
    }
}

TEST(arrays_of_any_length_are_stored_copied_and_fetched)
{
    static const uint32_t lengths[] = { 2, 64, 65, 256 };
    for (size_t i = 0; i < LENGTH(lengths); i++)
        store_and_copy(lengths[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(colours_resolve_to_their_average),
        DEVICE_TEST(a_swapchain_image_takes_resolves),
        DEVICE_TEST(depth_and_stencil_resolve_in_every_mode),
        DEVICE_TEST(a_later_subpass_reads_each_sample),
        DEVICE_TEST(the_most_attachments_have_room_for_their_samples),
        DEVICE_TEST(arrays_of_any_length_are_stored_copied_and_fetched),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
