/* Shader modules, and pipelines: machine code in device memory. */
#ifndef HEDDLE_RUNTIME_PIPELINE_H
#define HEDDLE_RUNTIME_PIPELINE_H

#include "heddle/program.h"
#include "runtime/pipeline_cache.h"

struct shader_module {
    struct object base;
    bool is_binary; /* the words are from heddle_program_save, not SPIR-V */
    size_t bytes;
    uint32_t words[];
};
DEFINE_HANDLE(shader_module, VkShaderModule, SHADER_MODULE)

/* One program: a compute pipeline, or a stage of a graphics one. */
struct pipeline {
    struct object base;
    enum heddle_stage stage;
    struct heddle_program *program;
    uint32_t number;              /* see struct heddle_place */
    VkPipeline handle;            /* the application's, unless this is a library shader */
    const char *library_name;     /* NULL unless it is */
    struct heap_range range;      /* the code, then the constant data, then its descriptor */
    uint32_t constant_descriptor; /* that of all device memory follows it */
    struct scratch_area *scratch; /* NULL if it needs none */
    struct device_record program_command, scratch_command;

    /* For VK_KHR_pipeline_executable_properties. The texts are NULL unless captured. */
    struct heddle_statistic statistics[HEDDLE_MAX_STATISTICS];
    uint32_t statistic_count;
    char *ir, *assembly;

    bool checks_indices; /* see heddle_debug_options */

    uint32_t slot_count;
    struct heddle_slot slots[];
};
DEFINE_HANDLE(pipeline, VkPipeline, PIPELINE)

/* What the compiler's calls for one pipeline share. */
struct compilation {
    struct gpu *gpu;
    const VkAllocationCallbacks *allocator;
    const struct heddle_layout *layout; /* NULL to check nothing */
    VkPipelineCreateFlags flags;
    VkPipeline graphics;      /* that the program is a stage of, if any */
    const char *library_name; /* if set, the user's debugging options do not apply */
    enum heddle_fault fault;  /* why the compiler failed */

    struct pipeline_cache *cache;      /* NULL if none is to be used */
    struct cache_key key, program_key; /* of the shaders, and of the program last looked for */
    bool must_hit, has_hit, has_missed;
};

/* One call that creates pipelines. */
struct pipeline_batch {
    VkDevice device;
    VkPipelineCache cache;
    const VkAllocationCallbacks *allocator;
    VkResult result;
    bool has_stopped;
};

struct pipeline_request {
    VkResult (*build)(struct compilation *compilation, const void *info, VkPipeline *out);
    const void *info;
    VkPipelineCreateFlags flags;
    VkPipelineLayout layout;
    const VkPipelineShaderStageCreateInfo *stages;
    uint32_t stage_count;
};

/* A failure gives a null handle, and goes into the batch's result. */
void create_pipeline(struct pipeline_batch *batch, struct pipeline_request request,
                     VkPipeline *out);
/* Gives the program for these shaders and this state, or NULL if it must be compiled. Pass the
 * compiler's result through keep_cached. */
VkResult find_cached(struct compilation *compilation, const void *state, size_t state_bytes,
                     struct heddle_program **program);
struct heddle_program *keep_cached(struct compilation *compilation, struct heddle_program *program);

struct heddle_pipeline_info compilation_target(struct compilation *compilation);
VkResult compilation_failure(const struct compilation *compilation);
VkResult read_shader(struct compilation *compilation, const VkPipelineShaderStageCreateInfo *info,
                     enum heddle_stage stage, struct heddle_shader **out);
/* Takes over the program, which is NULL if the compiler failed. The shader may be NULL. */
VkResult pipeline_from_program(const struct compilation *compilation, enum heddle_stage stage,
                               struct heddle_program *program, const struct heddle_shader *shader,
                               struct pipeline **out);

/* Accepts NULL. */
void pipeline_destroy(struct gpu *gpu, struct pipeline *pipeline);

/* A compute pipeline for the driver's own use. */
VkResult pipeline_create_internal(struct gpu *gpu, const char *name,
                                  const struct heddle_shader_info *info, struct pipeline **out);

#endif
