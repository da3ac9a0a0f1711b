/* Compiles a shader and places it in device memory. The compiler's own memory comes from malloc. */
#include "runtime/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/occupancy.h"
#include "backend-rtl/device/suitability.h"
#include "runtime/descriptor.h"
#include "runtime/graphics_pipeline.h"
#include "runtime/places.h"
#include "runtime/prints.h"

static void forward_message(void *user, const struct heddle_message *message)
{
    static const enum heddle_report_kind kinds[] = {
        [HEDDLE_MESSAGE_ERROR] = HEDDLE_REPORT_ERROR,
        [HEDDLE_MESSAGE_WARNING] = HEDDLE_REPORT_WARNING,
        [HEDDLE_MESSAGE_INFO] = HEDDLE_REPORT_INFO,
    };
    struct compilation *compilation = user;
    const struct physical_device *physical = compilation->gpu->physical;
    if (message->level == HEDDLE_MESSAGE_ERROR)
        compilation->fault = message->fault;
    struct heddle_report report = { kinds[message->level], message->text, message->spirv_offset };
    send_report(physical->instance, &physical->options, &report);
}

struct heddle_pipeline_info compilation_target(struct compilation *compilation)
{
    assert(compilation->gpu);
    struct heddle_pipeline_info target = { &compilation->gpu->device->config,
                                           compilation->layout,
                                           compilation->gpu->physical->options.debug,
                                           { forward_message, compilation } };
    if (compilation->library_name)
        target.debug = (struct heddle_debug_options){ 0 };
    if (compilation->flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT)
        target.debug.no_optimize = true;
    return target;
}

VkResult compilation_failure(const struct compilation *compilation)
{
    return compilation->fault == HEDDLE_FAULT_NO_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                                                        : VK_ERROR_UNKNOWN;
}

static VkResult create_shader(struct compilation *compilation, struct heddle_shader_info info,
                              struct heddle_shader **out)
{
    struct heddle_pipeline_info target = compilation_target(compilation);
    struct heddle_config config = *target.config;
    if (compilation->library_name)
        config.tuning = (struct heddle_tuning){ 0 };
    info.config = &config;
    info.debug = target.debug;
    info.messenger = target.messenger;
    *out = heddle_shader_create(&info);
    if (*out && !compilation->library_name)
        profile_module(compilation->gpu, *out, info.words, info.size);
    return *out ? VK_SUCCESS : compilation_failure(compilation);
}

VkResult read_shader(struct compilation *compilation, const VkPipelineShaderStageCreateInfo *info,
                     enum heddle_stage stage, struct heddle_shader **out)
{
    const struct shader_module *module = shader_module_from(info->module);
    struct heddle_shader_info shader = { module->words, module->bytes, stage, info->pName };
    const VkSpecializationInfo *source = info->pSpecializationInfo;
    if (!source || !source->mapEntryCount)
        return create_shader(compilation, shader, out);

    const struct object *owner = &compilation->gpu->base;
    struct heddle_specialization *values =
        object_reallocate(owner, NULL, source->mapEntryCount * sizeof *values);
    if (!values)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < source->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &source->pMapEntries[i];
        values[i] = (struct heddle_specialization){ entry->constantID };
        memcpy(&values[i].bits, (const char *)source->pData + entry->offset,
               MIN(entry->size, sizeof values[i].bits));
    }
    shader.specializations = values;
    shader.specialization_count = source->mapEntryCount;
    VkResult result = create_shader(compilation, shader, out);
    object_free(owner, values);
    return result;
}

static VkResult upload(struct gpu *gpu, struct pipeline *pipeline,
                       const struct heddle_program *program)
{
    const struct heddle_config *config = &gpu->device->config;
    bool is_fragment = pipeline->stage == HEDDLE_STAGE_FRAGMENT;
    struct occupancy occupancy =
        (is_fragment ? occupancy_of_fragments : occupancy_of)(program, config);
    if (!occupancy.resident_groups)
        return report_error(gpu->physical, VK_ERROR_UNKNOWN,
                            "one workgroup needs more %s than this config has", occupancy.limit);
    if (occupancy.scratch_bytes) {
        pipeline->scratch = gpu_acquire_scratch(gpu, occupancy.scratch_log2_words);
        if (!pipeline->scratch)
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        pipeline->scratch_command =
            command_scratch(pipeline->scratch->range.address, occupancy.scratch_log2_words);
    }

    size_t code_bytes = program->instruction_count * sizeof *program->code;
    size_t data_bytes = program->constant_data_bytes;
    size_t data_offset = roundup(code_bytes, DEVICE_BUFFER_ALIGNMENT);
    size_t descriptor_offset = data_offset + roundup(data_bytes, DEVICE_RECORD_BYTES);
    if (!gpu_allocate(gpu, &pipeline->range, descriptor_offset + sizeof(struct device_record[2])))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    uint32_t address = pipeline->range.address;
    memcpy(gpu_pointer(gpu, address), program->code, code_bytes);
    if (data_bytes)
        memcpy(gpu_pointer(gpu, address + data_offset), program->constant_data, data_bytes);
    pipeline->constant_descriptor = address + descriptor_offset;
    struct device_record *descriptors = gpu_pointer(gpu, pipeline->constant_descriptor);
    descriptors[0] = buffer_descriptor(address + data_offset, data_bytes);
    descriptors[1] = buffer_descriptor(0, config->memory_bytes);
    pipeline->program_command = (is_fragment ? occupancy_fragment_command
                                             : occupancy_program_command)(program, config, address);
    return VK_SUCCESS;
}

static char *keep_text(const struct pipeline *pipeline, const char *text)
{
    char *copy = text ? object_reallocate(&pipeline->base, NULL, strlen(text) + 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static VkResult capture_texts(struct pipeline *pipeline, const struct heddle_program *program,
                              const struct heddle_shader *shader)
{
    char *assembly = heddle_disassemble(program), *ir = shader ? heddle_shader_print(shader) : NULL;
    pipeline->assembly = keep_text(pipeline, assembly);
    pipeline->ir = keep_text(pipeline, ir);
    free(assembly);
    free(ir);
    return pipeline->assembly && (pipeline->ir || !shader) ? VK_SUCCESS
                                                           : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VkResult fill_in(const struct compilation *compilation, struct heddle_program *program,
                        const struct heddle_shader *shader, struct pipeline *pipeline)
{
    pipeline->statistic_count = heddle_program_statistics(program, pipeline->statistics);
    pipeline->slot_count = program->slot_count;
    for (uint32_t i = 0; i < program->slot_count; i++)
        pipeline->slots[i] = program->slots[i];

    VkResult result = upload(compilation->gpu, pipeline, program);
    if (result == VK_SUCCESS &&
        compilation->flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)
        result = capture_texts(pipeline, program, shader);
    if (result == VK_SUCCESS)
        result = places_add(compilation->gpu, pipeline);
    if (result == VK_SUCCESS)
        profile_program(compilation->gpu, pipeline, shader);
    if (result == VK_SUCCESS)
        result = prints_prepare(compilation->gpu, pipeline);
    pipeline->checks_indices = shader && compilation->gpu->physical->debugging.lint;
    return result;
}

VkResult pipeline_from_program(const struct compilation *compilation, enum heddle_stage stage,
                               struct heddle_program *program, const struct heddle_shader *shader,
                               struct pipeline **out)
{
    if (!program)
        return compilation_failure(compilation);
    struct pipeline *pipeline =
        object_create(&compilation->gpu->base, compilation->allocator, VK_OBJECT_TYPE_PIPELINE,
                      sizeof *pipeline + program->slot_count * sizeof *program->slots);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (pipeline) {
        pipeline->stage = stage;
        pipeline->program = program;
        pipeline->library_name = compilation->library_name;
        if (!pipeline->library_name)
            pipeline->handle =
                compilation->graphics ? compilation->graphics : pipeline_handle(pipeline);
        result = fill_in(compilation, program, shader, pipeline);
    } else {
        heddle_program_destroy(program);
    }
    if (result == VK_SUCCESS)
        *out = pipeline;
    else
        pipeline_destroy(compilation->gpu, pipeline);
    return result;
}

/* Destroys the shader. */
static VkResult compile_compute(struct compilation *compilation, struct heddle_shader *shader,
                                struct heddle_pipeline_state state, struct pipeline **out)
{
    struct heddle_pipeline_info target = compilation_target(compilation);
    target.state = state;
    struct heddle_program *program =
        keep_cached(compilation, heddle_shader_compile(shader, &target));
    VkResult result =
        pipeline_from_program(compilation, HEDDLE_STAGE_COMPUTE, program, shader, out);
    heddle_shader_destroy(shader);
    return result;
}

/* A core has one subgroup size, so that is only checked. Subgroups are always as full as the
 * workgroup allows, and programs do ask for full ones where it cannot fill the last. */
static struct heddle_pipeline_state subgroup_demands(const VkPipelineShaderStageCreateInfo *info)
{
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = find_in_chain(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    return (struct heddle_pipeline_state){ required ? required->requiredSubgroupSize : 0 };
}

static VkResult load_binary(struct compilation *compilation, const struct shader_module *module,
                            struct pipeline **out)
{
    const struct gpu *gpu = compilation->gpu;
    struct heddle_program *program = heddle_program_load(module->words, module->bytes,
                                                         compilation_target(compilation).messenger);
    const char *mismatch = program ? why_unsuitable(program, &gpu->device->config) : NULL;
    if (mismatch) {
        heddle_program_destroy(program);
        return report_error(gpu->physical, VK_ERROR_UNKNOWN, "%s", mismatch);
    }
    return pipeline_from_program(compilation, HEDDLE_STAGE_COMPUTE, program, NULL, out);
}

static VkResult find_or_compile(struct compilation *compilation,
                                const VkPipelineShaderStageCreateInfo *stage, struct pipeline **out)
{
    struct heddle_pipeline_state state = subgroup_demands(stage);
    struct heddle_program *program;
    VkResult result = find_cached(compilation, &state.required_subgroup_size,
                                  sizeof state.required_subgroup_size, &program);
    if (program)
        return pipeline_from_program(compilation, HEDDLE_STAGE_COMPUTE, program, NULL, out);
    struct heddle_shader *shader = NULL;
    if (result == VK_SUCCESS)
        result = read_shader(compilation, stage, HEDDLE_STAGE_COMPUTE, &shader);
    return result == VK_SUCCESS ? compile_compute(compilation, shader, state, out) : result;
}

static VkResult build_compute(struct compilation *compilation, const void *info, VkPipeline *out)
{
    const VkPipelineShaderStageCreateInfo *stage =
        &((const VkComputePipelineCreateInfo *)info)->stage;
    const struct shader_module *module = shader_module_from(stage->module);
    struct pipeline *pipeline = NULL;
    VkResult result = module->is_binary ? load_binary(compilation, module, &pipeline)
                                        : find_or_compile(compilation, stage, &pipeline);
    *out = pipeline_handle(pipeline);
    return result;
}

VkResult heddle_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct pipeline_batch batch = { device, cache, allocator };
    for (const VkComputePipelineCreateInfo *info = infos; info < infos + count; info++)
        create_pipeline(&batch,
                        (struct pipeline_request){ build_compute, info, info->flags, info->layout,
                                                   &info->stage, 1 },
                        out++);
    return batch.result;
}

VkResult pipeline_create_internal(struct gpu *gpu, const char *name,
                                  const struct heddle_shader_info *info, struct pipeline **out)
{
    struct compilation compilation = { gpu, .library_name = name };
    struct heddle_shader *shader;
    VkResult result = create_shader(&compilation, *info, &shader);
    if (result != VK_SUCCESS)
        return result;
    return compile_compute(&compilation, shader, (struct heddle_pipeline_state){ 0 }, out);
}

void pipeline_destroy(struct gpu *gpu, struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    places_remove(gpu, pipeline);
    heddle_program_destroy(pipeline->program);
    if (pipeline->scratch)
        gpu_release_scratch(gpu, pipeline->scratch);
    gpu_free(gpu, &pipeline->range);
    object_free(&pipeline->base, pipeline->ir);
    object_free(&pipeline->base, pipeline->assembly);
    object_destroy(pipeline);
}

void heddle_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                            const VkAllocationCallbacks *allocator)
{
    profile_name(gpu_from(device), (uint64_t)pipeline, NULL);
    if (is_graphics_pipeline(pipeline))
        graphics_pipeline_destroy(gpu_from(device), graphics_pipeline_from(pipeline));
    else
        pipeline_destroy(gpu_from(device), pipeline_from(pipeline));
}
