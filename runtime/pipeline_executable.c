/* VK_KHR_pipeline_executable_properties. A pipeline has an executable for each of its programs;
 * a graphics one shows the variants for a draw with no indices and no occlusion query. */
#include <stdio.h>
#include <string.h>

#include "runtime/graphics_pipeline.h"

/* NULL past the last. */
static const struct pipeline *executable_of(VkPipeline handle, uint32_t index)
{
    if (!is_graphics_pipeline(handle))
        return index ? NULL : pipeline_from(handle);
    const struct graphics_pipeline *pipeline = graphics_pipeline_from(handle);
    for (enum heddle_stage stage = HEDDLE_STAGE_VERTEX; stage <= HEDDLE_STAGE_FRAGMENT; stage++) {
        if (pipeline->programs[stage] && index-- == 0)
            return pipeline->programs[stage];
    }
    return NULL;
}

static void describe(char *name_out, char *description_out, const char *name,
                     const char *description)
{
    snprintf(name_out, VK_MAX_DESCRIPTION_SIZE, "%s", name);
    snprintf(description_out, VK_MAX_DESCRIPTION_SIZE, "%s", description);
}

VkResult heddle_GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR *info,
                                                   uint32_t *count,
                                                   VkPipelineExecutablePropertiesKHR *out)
{
    static const struct {
        const char *name, *description;
        VkShaderStageFlags stages;
    } kinds[] = {
        [HEDDLE_STAGE_COMPUTE] = { "compute", "The compute shader", VK_SHADER_STAGE_COMPUTE_BIT },
        [HEDDLE_STAGE_VERTEX] = { "vertex", "The vertex shader, with index and vertex fetch",
                                  VK_SHADER_STAGE_VERTEX_BIT },
        [HEDDLE_STAGE_TESS_CONTROL] = { "tessellation control",
                                        "The control shader, with the stores of its patch",
                                        VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT },
        [HEDDLE_STAGE_TESS_EVALUATION] = { "tessellation evaluation",
                                           "The evaluation shader, with the stores of its vertex",
                                           VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT },
        [HEDDLE_STAGE_GEOMETRY] = { "geometry",
                                    "The geometry shader, with the stores of its vertices",
                                    VK_SHADER_STAGE_GEOMETRY_BIT },
        [HEDDLE_STAGE_FRAGMENT] = { "fragment",
                                    "The fragment shader, with interpolation, tests and blending",
                                    VK_SHADER_STAGE_FRAGMENT_BIT },
    };
    uint32_t available = 1;
    while (executable_of(info->pipeline, available))
        available++;
    VkResult result = enumerate_count(available, count, out);
    for (uint32_t i = 0; out && i < *count; i++) {
        enum heddle_stage stage = executable_of(info->pipeline, i)->stage;
        describe(out[i].name, out[i].description, kinds[stage].name, kinds[stage].description);
        out[i].stages = kinds[stage].stages;
        out[i].subgroupSize = gpu_from(device)->device->config.subgroup_size;
    }
    return result;
}

VkResult heddle_GetPipelineExecutableStatisticsKHR(VkDevice device,
                                                   const VkPipelineExecutableInfoKHR *info,
                                                   uint32_t *count,
                                                   VkPipelineExecutableStatisticKHR *out)
{
    const struct pipeline *pipeline = executable_of(info->pipeline, info->executableIndex);
    VkResult result = enumerate_count(pipeline->statistic_count, count, out);
    for (uint32_t i = 0; out && i < *count; i++) {
        const struct heddle_statistic *statistic = &pipeline->statistics[i];
        describe(out[i].name, out[i].description, statistic->name, statistic->description);
        out[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
        out[i].value.u64 = statistic->value;
    }
    return result;
}

VkResult heddle_GetPipelineExecutableInternalRepresentationsKHR(
    VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
    VkPipelineExecutableInternalRepresentationKHR *out)
{
    const struct pipeline *pipeline = executable_of(info->pipeline, info->executableIndex);
    const struct representation {
        const char *name, *description, *text;
    } all[] = {
        { "ir", "The IR after optimization", pipeline->ir },
        { "assembly", "The machine code", pipeline->assembly },
    };
    const struct representation *end = all + sizeof all / sizeof *all, *first = all;
    while (first < end && !first->text)
        first++;

    VkResult result = enumerate_count(end - first, count, out);
    for (uint32_t i = 0; out && i < *count && first + i < end; i++) {
        describe(out[i].name, out[i].description, first[i].name, first[i].description);
        out[i].isText = true;
        size_t bytes = strlen(first[i].text) + 1;
        if (out[i].pData && out[i].dataSize < bytes)
            result = VK_INCOMPLETE;
        else
            out[i].dataSize = bytes;
        if (out[i].pData)
            snprintf(out[i].pData, out[i].dataSize, "%s", first[i].text);
    }
    return result;
}
