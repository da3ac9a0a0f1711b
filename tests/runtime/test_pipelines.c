#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "heddle/program.h"
#include "tests/runtime/harness.h"

/* Runs a pipeline of the pair layout on the numbers from 0 to 63. */
static const uint32_t *run_on_counting(VkPipeline pipeline)
{
    struct buffer target = make_buffer(64 * sizeof(uint32_t));
    VkCommandBuffer commands = begin();
    bind_pair(commands, pipeline, make_pair_set(make_counting_buffer(64, 0), target));
    dispatch(commands, 2);
    end_and_run(commands);
    return target.words;
}

TEST(specialization_constants_apply)
{
    expect_sequence(run_on_counting(make_specialized_pipeline(ADD, 11)), 64, 0, 11);
}

TEST(pipelines_get_their_constant_data_and_scratch_memory)
{
    const uint32_t sizes[] = { 100, 128, 200 };
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        const uint32_t *words = run_on_counting(make_specialized_pipeline(TABLE, sizes[i]));
        assert_int_equal(words[0], (sizes[i] - 1) * 2);
        assert_int_equal(words[36], (sizes[i] - 37) * 11);
        assert_int_equal(words[63], (sizes[i] - 64) * 131);
    }
}

static VkPipelineExecutableInfoKHR make_captured_executable(void)
{
    VkComputePipelineCreateInfo info = pipeline_info(make_module(module_info(ADD)), vk.pair_layout);
    info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                 VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    return (VkPipelineExecutableInfoKHR){ VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL,
                                          make_pipeline_from(info) };
}

TEST(an_executable_has_statistics)
{
    VkPipelineExecutableInfoKHR executable = make_captured_executable();
    VkPipelineInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, executable.pipeline };
    VkPipelineExecutablePropertiesKHR properties = {
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR
    };
    uint32_t count = 1;
    OK(DEVICE_FUNCTION(vkGetPipelineExecutablePropertiesKHR)(vk.device, &info, &count,
                                                             &properties));
    assert_int_equal(properties.subgroupSize, 32);

    VkPipelineExecutableStatisticKHR statistics[HEDDLE_MAX_STATISTICS];
    for (count = 0; count < LENGTH(statistics); count++)
        statistics[count] = (VkPipelineExecutableStatisticKHR){
            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR
        };
    OK(DEVICE_FUNCTION(vkGetPipelineExecutableStatisticsKHR)(vk.device, &executable, &count,
                                                             statistics));
    uint64_t registers = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(statistics[i].name, "vector_registers") == 0)
            registers = statistics[i].value.u64;
    }
    assert_in_range(registers, 1, 16);
}

static struct heddle_program *assemble_captured(void)
{
    static char ir[8], assembly[4096];
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
    VkPipelineExecutableInternalRepresentationKHR texts[] = {
        { type, .dataSize = sizeof ir, .pData = ir },
        { type, .dataSize = sizeof assembly, .pData = assembly },
    };
    VkPipelineExecutableInfoKHR executable = make_captured_executable();
    assert_int_equal(DEVICE_FUNCTION(vkGetPipelineExecutableInternalRepresentationsKHR)(
                         vk.device, &executable, &(uint32_t){ 2 }, texts),
                     VK_INCOMPLETE);
    assert_int_equal(strlen(ir), sizeof ir - 1);
    assert_int_equal(texts[1].dataSize, strlen(assembly) + 1);
    return heddle_assemble(assembly, strlen(assembly), (struct heddle_messenger){ 0 });
}

/* Frees the program. `damage` is added to one byte of its binary. */
static VkComputePipelineCreateInfo wrap(struct heddle_program *program, uint8_t damage)
{
    assert_non_null(program);
    size_t bytes;
    uint8_t *binary = heddle_program_save(program, &bytes);
    binary[bytes / 2] += damage;

    static uint32_t words[16384];
    PFN_vkWrapProgramHEDDLE wrap_program = DEVICE_FUNCTION(vkWrapProgramHEDDLE);
    assert_in_range(wrap_program(vk.device, binary, bytes, NULL), bytes, sizeof words);
    VkShaderModuleCreateInfo info = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                      wrap_program(vk.device, binary, bytes, words), words };
    heddle_program_destroy(program);
    free(binary);
    return pipeline_info(make_module(info), vk.pair_layout);
}

TEST(captured_assembly_runs_as_a_wrapped_binary)
{
    expect_sequence(run_on_counting(make_pipeline_from(wrap(assemble_captured(), 0))), 64, 0, 1);
}

TEST(a_bad_pipeline_fails_alone_and_says_why)
{
    VkComputePipelineCreateInfo infos[] = { wrap(assemble_captured(), 1),
                                            wrap(assemble_captured(), 0) };
    VkPipeline pipelines[2];
    assert_int_equal(vkCreateComputePipelines(vk.device, VK_NULL_HANDLE, 2, infos, NULL, pipelines),
                     VK_ERROR_UNKNOWN);
    expect_driver_error("damaged");
    assert_null(pipelines[0]);
    expect_sequence(run_on_counting(pipelines[1]), 64, 0, 1);
    vkDestroyPipeline(vk.device, pipelines[1], NULL);
}

TEST(a_program_too_large_for_the_core_is_refused)
{
    struct heddle_program *program = assemble_captured();
    program->shared_bytes = 65536;
    VkComputePipelineCreateInfo info = wrap(program, 0);
    VkPipeline pipeline;
    assert_int_equal(vkCreateComputePipelines(vk.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                     VK_ERROR_UNKNOWN);
    expect_driver_error("shared memory");
}

struct builder {
    pthread_t thread;
    VkComputePipelineCreateInfo info;
    VkPipelineCache cache;
    VkPipeline pipeline;
};

static void *build_many(void *argument)
{
    struct builder *builder = argument;
    for (int i = 0; i < 20; i++) {
        vkDestroyPipeline(vk.device, builder->pipeline, NULL);
        vkCreateComputePipelines(vk.device, builder->cache, 1, &builder->info, NULL,
                                 &builder->pipeline);
    }
    return NULL;
}

TEST(threads_build_pipelines_through_one_cache)
{
    VkPipelineCacheCreateInfo cache_info = { VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO };
    VkPipelineCache cache;
    OK(vkCreatePipelineCache(vk.device, &cache_info, NULL, &cache));
    VkShaderModule module = make_module(module_info(TABLE));
    struct builder builders[4];
    for (size_t i = 0; i < LENGTH(builders); i++) {
        builders[i] = (struct builder){ .info = pipeline_info(module, vk.pair_layout), cache };
        assert_int_equal(pthread_create(&builders[i].thread, NULL, build_many, &builders[i]), 0);
    }
    for (size_t i = 0; i < LENGTH(builders); i++) {
        pthread_join(builders[i].thread, NULL);
        assert_int_equal(run_on_counting(builders[i].pipeline)[1], 126 * 3);
        vkDestroyPipeline(vk.device, builders[i].pipeline, NULL);
    }

    VkPipelineCacheHeaderVersionOne header;
    VkPhysicalDeviceProperties properties;
    assert_int_equal(vkGetPipelineCacheData(vk.device, cache, &(size_t){ sizeof header }, &header),
                     VK_INCOMPLETE);
    vkGetPhysicalDeviceProperties(vk.physical, &properties);
    assert_memory_equal(header.pipelineCacheUUID, properties.pipelineCacheUUID, VK_UUID_SIZE);
    vkDestroyPipelineCache(vk.device, cache, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(specialization_constants_apply),
        DEVICE_TEST(pipelines_get_their_constant_data_and_scratch_memory),
        DEVICE_TEST(an_executable_has_statistics),
        DEVICE_TEST(captured_assembly_runs_as_a_wrapped_binary),
        DEVICE_TEST(a_bad_pipeline_fails_alone_and_says_why),
        DEVICE_TEST(a_program_too_large_for_the_core_is_refused),
        DEVICE_TEST(threads_build_pipelines_through_one_cache),
    };
    return cmocka_run_group_tests(tests, open_instance, close_instance);
}
