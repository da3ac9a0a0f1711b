/* Compiles GLSL inside the test, since a child process takes ten times as long. */
#include <stdlib.h>

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include "tests/runtime/image_harness.h"

uint32_t *compile_glsl(const char *source, VkShaderStageFlagBits stage, size_t *bytes)
{
    glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = (glslang_stage_t)__builtin_ctz(stage), /* both list the stages in one order */
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_3,
        .code = source,
        .default_version = 450,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
    /* Never finalized, so that its tables are built once. */
    glslang_initialize_process();
    glslang_shader_t *shader = glslang_shader_create(&input);
    if (!glslang_shader_preprocess(shader, &input) || !glslang_shader_parse(shader, &input))
        fail_msg("%s", glslang_shader_get_info_log(shader));
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    assert_true(glslang_program_link(program, input.messages));
    glslang_program_SPIRV_generate(program, input.stage);

    *bytes = glslang_program_SPIRV_get_size(program) * sizeof(uint32_t);
    uint32_t *words = malloc(*bytes);
    assert_non_null(words);
    glslang_program_SPIRV_get(program, words);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return words;
}

VkShaderModule make_stage_module(const char *source, VkShaderStageFlagBits stage)
{
    size_t bytes;
    uint32_t *words = compile_glsl(source, stage, &bytes);
    VkShaderModule module = make_module((VkShaderModuleCreateInfo){
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = words });
    free(words);
    return module;
}

VkShaderModule make_glsl_module(const char *source)
{
    return make_stage_module(source, VK_SHADER_STAGE_COMPUTE_BIT);
}

VkPipeline make_glsl_pipeline(const char *source, VkPipelineLayout layout)
{
    return make_pipeline_from(pipeline_info(make_glsl_module(source), layout));
}
