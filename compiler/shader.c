/* shader.c: the two calls, from SPIR-V to IR and from IR to machine code. */
#include <stdlib.h>

#include "backend-rtl/codegen/codegen.h"
#include "backend-rtl/codegen/format.h"
#include "compiler/job.h"
#include "compiler/library/stage_layouts.h"
#include "compiler/names.h"
#include "compiler/reflect.h"
#include "ir/clone.h"
#include "ir/text.h"

bool job_guard(struct job *job, const struct heddle_messenger *messenger, void (*work)(void *job))
{
    channel_open(&job->channel, messenger);
    job->scratch.diag = job->lowered.diag = &job->channel.diag;
    bool done = diag_guard(&job->channel.diag, work, job) == DIAG_OK;
    arena_free(&job->scratch);
    arena_free(&job->lowered);
    return done;
}

static uint32_t core_subgroup_size(const struct job *job)
{
    return job->source->config ? heddle_subgroup_size(job->source->config)
                               : HEDDLE_MAX_SUBGROUP_SIZE;
}

static uint32_t subgroup_size(struct job *job)
{
    uint32_t size =
        job->source->subgroup_size ? job->source->subgroup_size : core_subgroup_size(job);
    if (size > HEDDLE_MAX_SUBGROUP_SIZE || size & (size - 1))
        REFUSE(job, DIAG_UNSUPPORTED, "the subgroup size must be a power of two up to %d, not %u",
               HEDDLE_MAX_SUBGROUP_SIZE, size);
    return size;
}

static struct ir_target describe_target(struct job *job)
{
    uint32_t load_bytes = job->source->max_load_bytes;
    if (load_bytes % 4 || load_bytes > 4 * IR_MAX_LOAD_WORDS)
        REFUSE(job, DIAG_UNSUPPORTED,
               "the widest load must be a multiple of 4 bytes up to %d, not %u",
               4 * IR_MAX_LOAD_WORDS, load_bytes);
    struct ir_target target = codegen_target;
    target.subgroup_size = subgroup_size(job);
    target.max_load_words = load_bytes / 4;
    target.bounds_each_word = job->source->bounds_each_word;
    if (target.subgroup_size != core_subgroup_size(job) || target.max_load_words > 1) {
        target.lower = NULL;
        target.lower_image = NULL;
        target.needs_words = false;
        target.group_id_limit = 0;
        target.packs_subgroups = false;
    }
    if (job->source->config && job->source->config->shared_bytes < target.roomy_shared_size)
        target.roomy_shared_size = job->source->config->shared_bytes;
    return target;
}

static struct spirv_module *read_module(struct job *job, bool declarations_only)
{
    const struct heddle_shader_info *info = job->source;
    if (info->stage > HEDDLE_STAGE_COMPUTE)
        REFUSE(job, DIAG_INVALID, "%d is not a stage", info->stage);
    struct spirv_specialization *values =
        arena_new(&job->scratch, struct spirv_specialization, info->specialization_count);
    for (uint32_t i = 0; i < info->specialization_count; i++) {
        values[i] = (struct spirv_specialization){ info->specializations[i].id,
                                                   info->specializations[i].bits };
    }
    struct spirv_options options = {
        .words = info->words,
        .size = info->size,
        .model =
            info->stage == HEDDLE_STAGE_ANY ? SPIRV_ANY_MODEL : info->stage - HEDDLE_STAGE_VERTEX,
        .entry_point = info->entry_point,
        .specializations = values,
        .specialization_count = info->specialization_count,
        .capabilities = info->capabilities,
        .capability_count = info->capability_count,
        .subgroup_size = subgroup_size(job),
        .declarations_only = declarations_only,
    };
    return spirv_read(&job->shader->arena, &job->scratch, &options);
}

struct pass_options job_pass_options(struct job *job, const struct heddle_debug_options *debug)
{
    if (debug->print_after && !compiler_has_pass(debug->print_after))
        REFUSE(job, DIAG_INVALID, "there is no pass called \"%s\"", debug->print_after);
    const struct heddle_shader *shader = job->shader ? job->shader : job->compiled;
    return (struct pass_options){
        .tuning = shader ? shader->tuning : (struct heddle_tuning){ 0 },
        .optimize = !debug->no_optimize,
        .validate_each = debug->validate,
        .check_indices = debug->check_indices,
        .print_after = debug->print_after,
    };
}

static bool is_drawn(const struct ir_shader *shader)
{
    return shader->stage != IR_STAGE_COMPUTE;
}

static void fix_formats(struct job *job, struct ir_shader *shader)
{
    for (uint32_t i = 0; i < job->source->fixed_format_count; i++) {
        const struct heddle_fixed_format *fixed = &job->source->fixed_formats[i];
        enum format format = format_of_aspect(format_from_vulkan(fixed->format), fixed->aspect);
        if (format == FORMAT_NONE)
            REFUSE(job, DIAG_UNSUPPORTED,
                   "the core lacks format %u with aspect %u, for binding %u.%u", fixed->format,
                   fixed->aspect, fixed->set, fixed->binding);
        vec_for_each (var, &shader->vars) {
            if ((*var)->set == fixed->set && (*var)->binding == fixed->binding)
                (*var)->fixed_format = format;
        }
    }
}

static void create(void *context)
{
    struct job *job = context;
    if (job->source->config)
        job->shader->tuning = job->source->config->tuning;
    struct pass_options options = job_pass_options(job, &job->source->debug);
    struct spirv_module *module = read_module(job, false);

    fix_formats(job, module->shader);
    struct ir_target target = describe_target(job);
    options.target = &target;
    options.awaits_state = target.lower && is_drawn(module->shader);
    compiler_run_passes(module->shader, &options, &job->scratch);
    reflect(module, true, &job->shader->reflection);
    job->shader->ir = module->shader;
    job->shader->for_heddle = target.lower;
    job->shader->optimized = options.optimize;
}

static void reflect_declarations(void *context)
{
    struct job *job = context;
    reflect(read_module(job, true), false, &job->shader->reflection);
}

static struct heddle_shader *new_shader(const struct heddle_shader_info *info,
                                        void (*work)(void *job))
{
    struct job job = { .shader = calloc(1, sizeof *job.shader), .source = info };
    if (!job.shader) {
        messenger_error(&info->messenger, HEDDLE_FAULT_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    job.shader->arena.diag = &job.channel.diag;
    if (!job_guard(&job, &info->messenger, work)) {
        heddle_shader_destroy(job.shader);
        return NULL;
    }
    job.shader->arena.diag = NULL;
    return job.shader;
}

struct heddle_shader *heddle_shader_create(const struct heddle_shader_info *info)
{
    return new_shader(info, create);
}

void heddle_shader_destroy(struct heddle_shader *shader)
{
    if (shader)
        arena_free(&shader->arena);
    free(shader);
}

const struct heddle_reflection *heddle_shader_reflection(const struct heddle_shader *shader)
{
    return &shader->reflection;
}

struct heddle_reflection *heddle_reflect(const struct heddle_shader_info *info)
{
    return (struct heddle_reflection *)new_shader(info, reflect_declarations);
}

void heddle_reflection_destroy(struct heddle_reflection *reflection)
{
    heddle_shader_destroy((struct heddle_shader *)reflection);
}

struct printing {
    const struct ir_shader *ir;
    struct arena arena;
    char *text;
};

static void print(void *context)
{
    struct printing *printing = context;
    printing->text = strdup(ir_print(printing->ir, &printing->arena));
}

char *heddle_shader_print(const struct heddle_shader *shader)
{
    struct diag diag = { 0 };
    struct printing printing = { shader->ir, { .diag = &diag } };
    diag_guard(&diag, print, &printing);
    arena_free(&printing.arena);
    return printing.text;
}

static const struct heddle_layout_binding *find_binding(const struct heddle_layout *layout,
                                                        const struct heddle_binding *wanted)
{
    for (uint32_t i = 0; i < layout->binding_count; i++) {
        if (layout->bindings[i].set == wanted->set &&
            layout->bindings[i].binding == wanted->binding)
            return &layout->bindings[i];
    }
    return NULL;
}

static void check_binding(struct job *job, const struct heddle_binding *used)
{
    const char *kind = binding_kind_name(used->kind);
    if (used->set == STAGE_SET && is_drawn(job->compiled->ir))
        REFUSE(job, DIAG_UNSUPPORTED, "descriptor set %d is kept for the driver", STAGE_SET);
    if (!job->pipeline->layout)
        return;
    const struct heddle_layout_binding *given = find_binding(job->pipeline->layout, used);
    if (!given)
        REFUSE(job, DIAG_INVALID, "the shader uses binding %u.%u, which the layout lacks",
               used->set, used->binding);
    bool is_one_plane =
        given->kind == HEDDLE_BINDING_COMBINED_IMAGE_SAMPLER &&
        (used->kind == HEDDLE_BINDING_SAMPLER || used->kind == HEDDLE_BINDING_SAMPLED_IMAGE);
    if (given->kind != used->kind && !is_one_plane)
        REFUSE(job, DIAG_INVALID, "binding %u.%u is a %s in the shader, but a %s in the layout",
               used->set, used->binding, kind, binding_kind_name(given->kind));
    if (given->count < used->count)
        diag_report(&job->channel.diag, DIAG_WARNING, DIAG_NO_OFFSET,
                    "binding %u.%u has %u descriptors in the shader, but only %u in the layout",
                    used->set, used->binding, used->count, given->count);
}

static void check_state(struct job *job)
{
    const struct heddle_pipeline_state *state = &job->pipeline->state;
    uint32_t width = job->compiled->reflection.workgroup_size[0];
    uint32_t size = job->compiled->ir->subgroup_size;
    if (state->required_subgroup_size && state->required_subgroup_size != size)
        REFUSE(job, DIAG_UNSUPPORTED, "the core's subgroup size is %u, not %u", size,
               state->required_subgroup_size);
    if (state->require_full_subgroups && width % size)
        REFUSE(job, DIAG_INVALID,
               "full subgroups need a workgroup whose width is a multiple of %u, not %u", size,
               width);
}

void job_check_pipeline(struct job *job)
{
    const struct heddle_shader *shader = job->compiled;
    const struct heddle_reflection *reflection = &shader->reflection;
    uint32_t core_size = heddle_subgroup_size(job->pipeline->config);
    if (is_drawn(shader->ir) && !job->pipeline->config->descriptor_unit)
        REFUSE(job, DIAG_UNSUPPORTED, "a %s shader needs descriptor_unit = 1",
               stage_name(reflection->entry_point.stage));
    if (!shader->for_heddle || shader->ir->subgroup_size != core_size)
        REFUSE(job, DIAG_UNSUPPORTED,
               "the shader is for another target: the core's subgroup size is %u, and it loads 4 "
               "bytes",
               core_size);
    check_state(job);
    for (uint32_t i = 0; i < reflection->binding_count; i++) {
        if (reflection->bindings[i].used)
            check_binding(job, &reflection->bindings[i]);
    }
}

enum gathering { GATHER_NONE, GATHER_LONE, GATHER_ALL };

/* Returns the shader itself if it needs no more passes. */
static const struct ir_shader *fit_descriptors(struct job *job, const struct ir_shader *shader,
                                               enum gathering gathering)
{
    bool looks_up = !job->pipeline->config->descriptor_unit;
    if (gathering == GATHER_NONE && !looks_up)
        return shader;
    struct pass_options options = job_pass_options(job, &job->pipeline->debug);
    struct ir_target target = codegen_target;
    target.subgroup_size = shader->subgroup_size;
    options.target = &target;
    options.optimize &= job->compiled && job->compiled->optimized;
    struct ir_shader *copy = ir_shader_clone(shader, &job->lowered, &job->scratch);
    if (gathering != GATHER_NONE)
        compiler_gather_bindings(copy, &options, &job->scratch, gathering == GATHER_ALL);
    if (looks_up)
        compiler_look_up_descriptors(copy, &options, &job->scratch);
    return copy;
}

void job_generate_code(struct job *job, const struct ir_shader *shader)
{
    struct heddle_config config = *job->pipeline->config;
    if (job->compiled)
        config.tuning = job->compiled->tuning;
    for (enum gathering gathering = GATHER_NONE; gathering <= GATHER_ALL; gathering++) {
        job->program = codegen_compile(fit_descriptors(job, shader, gathering), &job->scratch,
                                       &config, compiled_routines, job->pipeline->debug.validate);
        if (job->program)
            return;
    }
    REFUSE(job, DIAG_UNSUPPORTED, "the shader has too many bindings in sets from %d up",
           HEDDLE_GATHERED_SET);
}

static void compile(void *context)
{
    struct job *job = context;
    job_check_pipeline(job);
    if (is_drawn(job->compiled->ir))
        job_compile_lone_stage(job);
    else
        job_generate_code(job, job->compiled->ir);
}

struct heddle_program *heddle_shader_compile(const struct heddle_shader *shader,
                                             const struct heddle_pipeline_info *info)
{
    struct job job = { .compiled = shader, .pipeline = info };
    job_guard(&job, &info->messenger, compile);
    return job.program;
}
