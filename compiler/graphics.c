/* graphics.c: the public calls on the shaders of a graphics pipeline. */
#include "backend-rtl/codegen/codegen.h"
#include "backend-rtl/device/layouts.h"
#include "compiler/job.h"
#include "compiler/names.h"
#include "compiler/stages/lowering.h"
#include "compiler/stages/vulkan_numbers.h"
#include "ir/clone.h"

struct graphics_job {
    struct job job; /* first, so that `work` can reach the rest */
    struct heddle_stages stages;
    struct stage_chain chain;
    struct stage_request request;
};

const struct heddle_shader **heddle_stages_slot(struct heddle_stages *stages,
                                                enum heddle_stage stage)
{
    switch (stage) {
    case HEDDLE_STAGE_VERTEX: return &stages->vertex;
    case HEDDLE_STAGE_TESS_CONTROL: return &stages->tess_control;
    case HEDDLE_STAGE_TESS_EVALUATION: return &stages->tess_evaluation;
    case HEDDLE_STAGE_GEOMETRY: return &stages->geometry;
    default: return &stages->fragment;
    }
}

static const struct ir_shader *ir_of(struct job *job, const struct heddle_shader *shader,
                                     enum heddle_stage stage)
{
    if (shader && shader->reflection.entry_point.stage != stage)
        REFUSE(job, DIAG_INVALID, "a %s shader was given for the %s stage",
               stage_name(shader->reflection.entry_point.stage), stage_name(stage));
    return shader ? shader->ir : NULL;
}

static void link_stages(void *context)
{
    struct graphics_job *g = context;
    for (enum heddle_stage stage = HEDDLE_STAGE_VERTEX; stage <= HEDDLE_STAGE_FRAGMENT; stage++)
        g->chain.shaders[stage - HEDDLE_STAGE_VERTEX] =
            ir_of(&g->job, *heddle_stages_slot(&g->stages, stage), stage);
    g->chain.multiview = g->stages.multiview;
    g->chain.shows_view = g->stages.multiview && !g->stages.hides_view;
    stage_link_chain(&g->chain, &g->job.channel.diag, false);
}

bool heddle_stages_link(const struct heddle_stages *stages, struct heddle_linkage *linkage,
                        struct heddle_messenger messenger)
{
    struct graphics_job g = { .stages = *stages };
    bool linked = job_guard(&g.job, &messenger, link_stages);
    *linkage = g.chain.outputs[stage_before(&g.chain, IR_STAGE_FRAGMENT)].linkage;
    return linked;
}

/* With no fragment shader, the tests still run: around a shader that does nothing. */
static struct ir_shader *copy_to_lower(struct job *job)
{
    if (job->compiled)
        return ir_shader_clone(job->compiled->ir, &job->lowered, &job->scratch);
    struct ir_shader *empty = ir_shader_create(&job->lowered, IR_STAGE_FRAGMENT);
    empty->entry = ir_func_create(empty, "main");
    empty->scopes_closed = true;
    return empty;
}

static void compile_stage(struct job *job, const struct stage_chain *chain,
                          struct stage_request *request)
{
    struct pass_options options = job_pass_options(job, &job->pipeline->debug);
    struct ir_target target = codegen_target;
    target.subgroup_size = heddle_subgroup_size(job->pipeline->config);
    options.target = &target;
    options.optimize &= !job->compiled || job->compiled->optimized;
    options.user = request;
    struct ir_shader *shader = copy_to_lower(job);
    request->chain = chain;
    request->input = &chain->outputs[stage_before(chain, shader->stage)];
    request->link =
        shader->stage == IR_STAGE_FRAGMENT ? request->input : &chain->outputs[shader->stage];
    compiler_lower_stage(shader, &options, &job->scratch);
    job_generate_code(job, shader);
}

static void link_and_compile(void *context)
{
    struct graphics_job *g = context;
    if (!g->stages.vertex)
        REFUSE(&g->job, DIAG_INVALID, "a pipeline needs a vertex shader");
    if (g->request.chain_state && !g->job.compiled)
        REFUSE(&g->job, DIAG_INVALID,
               "the stage to compile must be one of the pipeline's, between vertex and fragment");
    link_stages(g);
    if (g->job.compiled)
        job_check_pipeline(&g->job);
    compile_stage(&g->job, &g->chain, &g->request);
}

static struct heddle_program *compile_one(const struct heddle_stages *stages,
                                          const struct heddle_shader *shader,
                                          struct stage_request request,
                                          const struct heddle_pipeline_info *info)
{
    struct graphics_job g = {
        .job = { .compiled = shader, .pipeline = info },
        .stages = *stages,
        .request = request,
    };
    job_guard(&g.job, &info->messenger, link_and_compile);
    return g.job.program;
}

struct heddle_program *heddle_vertex_compile(const struct heddle_stages *stages,
                                             const struct heddle_vertex_state *state,
                                             const struct heddle_pipeline_info *info)
{
    return compile_one(stages, stages->vertex, (struct stage_request){ .vertex = state }, info);
}

struct heddle_program *heddle_chain_compile(const struct heddle_stages *stages,
                                            enum heddle_stage stage,
                                            const struct heddle_chain_state *state,
                                            const struct heddle_pipeline_info *info)
{
    struct heddle_stages copy = *stages;
    bool is_between = stage > HEDDLE_STAGE_VERTEX && stage < HEDDLE_STAGE_FRAGMENT;
    return compile_one(stages, is_between ? *heddle_stages_slot(&copy, stage) : NULL,
                       (struct stage_request){ .chain_state = state }, info);
}

struct heddle_program *heddle_fragment_compile(const struct heddle_stages *stages,
                                               const struct heddle_fragment_state *state,
                                               const struct heddle_pipeline_info *info)
{
    return compile_one(stages, stages->fragment, (struct stage_request){ .fragment = state }, info);
}

/* Sets the format of each location of a shader's inputs or outputs, by its type of number. */
static void choose_formats(struct job *job, enum ir_mode mode, uint32_t float_format,
                           uint32_t formats[HEDDLE_MAX_VARYING_LOCATIONS])
{
    const struct ir_shader *shader = job->compiled->ir;
    vec_for_each (item, &shader->vars) {
        const struct ir_var *var = *item;
        if (var->mode != mode || var->io.builtin != IR_UNSET)
            continue;
        for (uint32_t i = 0; i < var->type->scalars; i++) {
            unsigned kind = ir_type_locate(var->type, i).type->kind;
            formats[stage_signal(&job->channel.diag, shader, var, i) / 4] =
                kind == IR_TYPE_FLOAT ? float_format
                : kind == IR_TYPE_INT ? VULKAN_R32G32B32A32_SINT
                                      : VULKAN_R32G32B32A32_UINT;
        }
    }
}

static struct heddle_vertex_state plain_vertex_state(struct job *job)
{
    struct heddle_vertex_state state = { 0 };
    uint32_t formats[HEDDLE_MAX_VARYING_LOCATIONS] = { 0 };
    choose_formats(job, IR_MODE_INPUT, VULKAN_R32G32B32A32_SFLOAT, formats);
    for (unsigned i = 0; i < HEDDLE_MAX_VERTEX_ATTRIBUTES; i++)
        state.attributes[i] = (struct heddle_vertex_attribute){ formats[i], .offset = 16 * i };
    return state;
}

static struct heddle_fragment_state plain_fragment_state(struct job *job)
{
    struct heddle_fragment_state state = {
        .depth_stencil_format = VULKAN_D32_SFLOAT,
        .depth_test = true,
        .depth_write = true,
        .depth_compare = COMPARE_LESS_OR_EQUAL,
        .log2_tile_width = __builtin_ctz(DEVICE_TILE_SIZE),
        .log2_tile_height = __builtin_ctz(DEVICE_TILE_SIZE),
    };
    uint32_t formats[HEDDLE_MAX_VARYING_LOCATIONS] = { 0 }, layers = 1;
    choose_formats(job, IR_MODE_OUTPUT, VULKAN_R8G8B8A8_UNORM, formats);
    for (unsigned i = 0; i < HEDDLE_MAX_COLOR_ATTACHMENTS; i++) {
        state.colors[i] = (struct heddle_color_attachment){ formats[i], layers, ALL_CHANNELS };
        layers += format_words(format_from_vulkan(formats[i]));
    }
    while (state.log2_tile_height > 1 && 4 * layers * DEVICE_TILE_SIZE << state.log2_tile_height >
                                             job->pipeline->config->shared_bytes)
        state.log2_tile_height--;
    return state;
}

void job_compile_lone_stage(struct job *job)
{
    const struct ir_shader *shader = job->compiled->ir;
    struct stage_chain chain = { 0 };
    chain.shaders[shader->stage] = shader;
    stage_link_chain(&chain, &job->channel.diag, true);
    if (shader->stage == IR_STAGE_VERTEX) {
        struct heddle_vertex_state state = plain_vertex_state(job);
        compile_stage(job, &chain, &(struct stage_request){ .vertex = &state });
    } else if (shader->stage == IR_STAGE_FRAGMENT) {
        struct heddle_fragment_state state = plain_fragment_state(job);
        compile_stage(job, &chain, &(struct stage_request){ .fragment = &state });
    } else {
        struct heddle_chain_state state = { .patch_vertices = chain.patch.info.vertices };
        compile_stage(job, &chain, &(struct stage_request){ .chain_state = &state });
    }
}
