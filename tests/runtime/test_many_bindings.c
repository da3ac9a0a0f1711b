/* Shaders with more bindings than the core has slots. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/runtime/image_harness.h"

enum { BINDINGS = 128, LANES = 4, ROW_BYTES = 64 };

/* Binding 0 holds a word for each lane and binding. `declaration` and `value` use `N` for the
 * number of a binding, and `NAME` for its variable. */
static VkPipeline make_reader(const char *declaration, const char *value, uint32_t count,
                              VkPipelineLayout layout)
{
    char *source;
    size_t bytes;
    FILE *text = open_memstream(&source, &bytes);
    fprintf(text,
            "#version 450\n#extension GL_EXT_nonuniform_qualifier : require\n"
            "layout(local_size_x = %d) in;\n#define lane gl_LocalInvocationIndex\n"
            "layout(binding = 0) buffer Results { uint results[][%d]; };\n"
            "#define DECLARE(N, NAME) layout(binding = N) %s;\n"
            "#define READ(N, NAME) results[N][lane] = %s;\n",
            LANES, LANES, declaration, value);
    for (uint32_t n = 1; n < count; n++)
        fprintf(text, "DECLARE(%u, b%u)\n", n, n);
    fputs("void main() {\n", text);
    for (uint32_t n = 1; n < count; n++)
        fprintf(text, "READ(%u, b%u)\n", n, n);
    fputs("}\n", text);
    fclose(text);
    VkPipeline pipeline = make_glsl_pipeline(source, layout);
    free(source);
    return pipeline;
}

struct job {
    VkPipelineLayout layout;
    VkDescriptorSet set;
    struct buffer results;
};

/* Unless `last_type` differs, which it may for a dynamic buffer, all can be updated after binding.
 */
static struct job make_job(uint32_t count, VkDescriptorType type, VkDescriptorType last_type,
                           uint32_t length)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS] = { BINDING(0, STORAGE, 1) };
    VkDescriptorBindingFlags flags[BINDINGS] = { 0 };
    for (uint32_t n = 1; n < count; n++) {
        bindings[n] =
            (VkDescriptorSetLayoutBinding)BINDING(n, n + 1 < count ? type : last_type, length);
        flags[n] = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
    }
    VkDescriptorSetLayout set_layout =
        make_set_layout(count, bindings, type == last_type ? flags : NULL);
    struct job job = { make_layout(1, &set_layout), make_set(set_layout, 0),
                       make_buffer(sizeof(uint32_t[BINDINGS][LANES])) };
    write_storage(job.set, 0, 0, job.results);
    return job;
}

/* A row's first word is its number times the words of a row. */
static void write_row(const struct job *job, uint32_t binding, uint32_t element,
                      VkDescriptorType type, struct buffer rows, uint32_t row)
{
    write_descriptors(job->set, binding, element, type, 1,
                      &(VkDescriptorBufferInfo){ rows.handle, row * ROW_BYTES, ROW_BYTES });
}

TEST(lone_buffers_take_dynamic_offsets_in_a_secondary)
{
    const VkDescriptorType dynamic = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    struct job job = make_job(BINDINGS, STORAGE, dynamic, 1);
    struct buffer rows = make_counting_buffer(BINDINGS * 16, 0);
    for (uint32_t n = 1; n + 1 < BINDINGS; n++)
        write_row(&job, n, 0, STORAGE, rows, n);
    write_row(&job, BINDINGS - 1, 0, dynamic, rows, BINDINGS - 3);

    VkCommandBuffer secondary = begin_level(VK_COMMAND_BUFFER_LEVEL_SECONDARY), commands = begin();
    vkCmdBindPipeline(secondary, VK_PIPELINE_BIND_POINT_COMPUTE,
                      make_reader("buffer Block##N { uint words[]; } NAME", "NAME.words[lane]",
                                  BINDINGS, job.layout));
    vkCmdBindDescriptorSets(secondary, VK_PIPELINE_BIND_POINT_COMPUTE, job.layout, 0, 1, &job.set,
                            1, &(uint32_t){ 2 * ROW_BYTES });
    dispatch(secondary, 1);
    OK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(commands, 1, &secondary);
    end_and_run(commands);
    for (uint32_t n = 1; n < BINDINGS; n++)
        expect_sequence(&job.results.words[n * LANES], LANES, n * 16, 1);
}

/* The last lane's index is past the array, where the next binding's descriptors lie. */
TEST(arrays_keep_their_bounds_and_may_be_updated_after_binding)
{
    struct job job = make_job(BINDINGS, STORAGE, STORAGE, LANES - 1);
    VkCommandBuffer commands = begin();
    bind(commands,
         make_reader("buffer Block##N { uint word; } NAME[]", "NAME[nonuniformEXT(lane)].word",
                     BINDINGS, job.layout),
         job.layout, job.set);
    dispatch(commands, 1);
    struct buffer rows = make_counting_buffer((BINDINGS + LANES) * 16, 0);
    for (uint32_t n = 1; n < BINDINGS; n++) {
        for (uint32_t element = 0; element < LANES - 1; element++)
            write_row(&job, n, element, STORAGE, rows, n + element);
    }
    end_and_run(commands);
    for (uint32_t n = 1; n < BINDINGS; n++) {
        expect_sequence(&job.results.words[n * LANES], LANES - 1, n * 16, 16);
        assert_int_equal(job.results.words[n * LANES + LANES - 1], 0);
    }
}

/* Each takes two slots. The image is a row of three texels, of which a view shows one channel. */
TEST(images_keep_their_samplers)
{
    enum { COUNT = BINDINGS / 2, WIDTH = 3, CHANNELS = 4 };
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    struct job job = make_job(COUNT, type, type, 1);
    VkCommandBuffer commands = begin();
    struct image image =
        make_image(commands, image_info(VK_IMAGE_TYPE_2D, VK_FORMAT_R32G32B32A32_UINT,
                                        (VkExtent3D){ WIDTH, 1, 1 }, VK_IMAGE_USAGE_SAMPLED_BIT));
    upload(commands, &image, COLOR, make_counting_buffer(WIDTH * CHANNELS, 1));
    for (uint32_t n = 1; n < COUNT; n++) {
        VkImageViewCreateInfo view = view_info(&image, VK_IMAGE_VIEW_TYPE_2D);
        view.components.r = VK_COMPONENT_SWIZZLE_R + n % CHANNELS;
        write_image(job.set, n, 0, type, make_view(view),
                    make_sampler((VkSamplerCreateInfo){ .addressModeU = n % 3 }));
    }
    bind(commands,
         make_reader("uniform usampler2D NAME", "textureLod(NAME, vec2(-0.5, 0), 0).r", COUNT,
                     job.layout),
         job.layout, job.set);
    dispatch(commands, 1);
    end_and_run(commands);
    for (uint32_t n = 1; n < COUNT; n++) {
        uint32_t texel = n % 3 == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE ? 0 : 1;
        expect_sequence(&job.results.words[n * LANES], LANES, 1 + texel * CHANNELS + n % CHANNELS,
                        0);
    }
}

TEST(shader_code_looks_gathered_descriptors_up)
{
    const char *overrides[] = { "descriptor_unit=0" };
    OK(INSTANCE_FUNCTION(vkSetOptionsHEDDLE)(
        vk.physical, &(struct heddle_options){ "emu", .overrides = overrides, 1 }));
    open_device(NULL);
    lone_buffers_take_dynamic_offsets_in_a_secondary_case(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(lone_buffers_take_dynamic_offsets_in_a_secondary),
        DEVICE_TEST(arrays_keep_their_bounds_and_may_be_updated_after_binding),
        DEVICE_TEST(images_keep_their_samplers),
        cmocka_unit_test_teardown(shader_code_looks_gathered_descriptors_up_case, close_device),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
