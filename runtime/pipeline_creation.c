/* What creating compute and graphics pipelines has in common: the cache, feedback and failures. */
#include <string.h>
#include <time.h>

#include "runtime/descriptor.h"
#include "runtime/pipeline.h"

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static struct cache_key add_stage(struct cache_key key, const VkPipelineShaderStageCreateInfo *info)
{
    const struct shader_module *module = shader_module_from(info->module);
    key = extend_key(key, &info->stage, sizeof info->stage);
    key = extend_key(key, module->words, module->bytes);
    key = extend_key(key, info->pName, strlen(info->pName));
    const VkSpecializationInfo *values = info->pSpecializationInfo;
    for (uint32_t i = 0; values && i < values->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &values->pMapEntries[i];
        key = extend_key(key, &entry->constantID, sizeof entry->constantID);
        key = extend_key(key, (const char *)values->pData + entry->offset, entry->size);
    }
    return key;
}

/* The layout changes no code, but a shader that does not suit it must still be refused. */
static struct cache_key key_of(const struct compilation *compilation,
                               const struct pipeline_request *request)
{
    const struct heddle_layout *layout = compilation->layout;
    struct cache_key key = extend_key((struct cache_key){ 0 }, layout->bindings,
                                      layout->binding_count * sizeof *layout->bindings);
    for (uint32_t i = 0; i < request->stage_count; i++)
        key = add_stage(key, &request->stages[i]);
    return key;
}

/* Debugging and profiling change the code, or need what only a compilation gives. */
static bool may_use_cache(struct compilation *compilation)
{
    struct heddle_debug_options debug = compilation_target(compilation).debug;
    return !debug.no_optimize && !debug.validate && !debug.print_after && !debug.check_indices &&
           !compilation->gpu->profile.options.record &&
           !(compilation->flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);
}

VkResult find_cached(struct compilation *compilation, const void *state, size_t state_bytes,
                     struct heddle_program **program)
{
    *program = NULL;
    if (compilation->cache) {
        compilation->program_key = extend_key(compilation->key, state, state_bytes);
        *program = cache_find(compilation->cache, compilation->program_key);
    }
    compilation->has_hit |= *program != NULL;
    compilation->has_missed |= !*program;
    return !*program && compilation->must_hit ? VK_PIPELINE_COMPILE_REQUIRED : VK_SUCCESS;
}

struct heddle_program *keep_cached(struct compilation *compilation, struct heddle_program *program)
{
    if (compilation->cache && program)
        cache_add(compilation->cache, compilation->program_key, program);
    return program;
}

static void give_feedback(const void *info, bool is_hit, uint64_t duration_ns)
{
    const VkPipelineCreationFeedbackCreateInfo *feedback =
        find_in_chain(info, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    if (!feedback)
        return;
    *feedback->pPipelineCreationFeedback = (VkPipelineCreationFeedback){
        VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT |
            (is_hit ? VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT : 0),
        duration_ns,
    };
    for (uint32_t i = 0; i < feedback->pipelineStageCreationFeedbackCount; i++)
        feedback->pPipelineStageCreationFeedbacks[i] = (VkPipelineCreationFeedback){ 0 };
}

void create_pipeline(struct pipeline_batch *batch, struct pipeline_request request, VkPipeline *out)
{
    *out = VK_NULL_HANDLE;
    if (batch->has_stopped)
        return;
    uint64_t start_ns = now_ns();
    struct compilation compilation = {
        gpu_from(batch->device),
        batch->allocator,
        &pipeline_layout_from(request.layout)->layout,
        request.flags,
        .must_hit = request.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
    };
    if (batch->cache && may_use_cache(&compilation)) {
        compilation.cache = pipeline_cache_from(batch->cache);
        compilation.key = key_of(&compilation, &request);
    }
    VkResult result = request.build(&compilation, request.info, out);
    give_feedback(request.info,
                  result == VK_SUCCESS && compilation.has_hit && !compilation.has_missed,
                  now_ns() - start_ns);
    if (result == VK_SUCCESS)
        return;
    /* An error outranks VK_PIPELINE_COMPILE_REQUIRED. */
    if (batch->result >= VK_SUCCESS)
        batch->result = result;
    batch->has_stopped = request.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
}
