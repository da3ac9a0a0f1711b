/* The commands that run the control shader over a slice of patches, and then the tessellator and
 * the evaluation shader, a round at a time. */
#include <spirv/unified1/spirv.h>

#include "runtime/chain.h"

/* Patch records get this part of the area, or what one needs. */
#define PATCH_SHARE 4
/* So that the workgroups of a round fit one dispatch. */
#define MOST_ROUND_POINTS 65536

struct tessellation_loop {
    struct device_record control[3], plan[3], tessellate[2], evaluate[2], consume;
};

struct tessellation_memory {
    struct span patches, plans;
    uint32_t most_patches;
};

static struct tessellation_memory take_patch_memory(struct chain *chain)
{
    struct span *area = &chain->tessellation_area;
    uint32_t patch_bytes = chain->state->pipeline->linkage.tessellation.patch_words * 4;
    uint32_t count = MAX(area->bytes / PATCH_SHARE / (patch_bytes + sizeof(struct patch_plan)), 1);
    count = MIN(count, UINT16_MAX);
    struct tessellation_memory memory = { .most_patches = count };
    memory.patches = take_span(area, count * patch_bytes);
    memory.plans = take_span(area, count * sizeof(struct patch_plan));
    return memory;
}

/* A patch has under two triangles for each point, and at most one line. */
static struct tessellator_parameters take_round_memory(struct chain *chain, uint32_t vertex_words)
{
    struct span *area = &chain->tessellation_area;
    uint32_t corners = chain->state->pipeline->linkage.tessellation.corners;
    uint32_t each = corners == 3 ? 2 : 1;
    uint32_t blocks = area->bytes / RECORD_WORD_BYTES / (vertex_words + each * LIST_WORDS(corners));
    if (!blocks)
        chain_refuse(chain, "the outputs of the tessellation shaders");
    uint32_t points = MIN(blocks * RECORD_BLOCK, MOST_ROUND_POINTS);
    struct tessellator_parameters round = { points, each * points, .list = chain->list,
                                            .done = chain->done };
    round.records = chain_take(chain, area, record_bytes(points, vertex_words));
    round.entries = chain_take(chain, area, record_bytes(each * points, LIST_WORDS(corners)));
    return round;
}

/* With the origin at the upper left, a counter-clockwise triangle has a negative area. */
static struct library_key tessellator_key(const struct graphics_pipeline *pipeline)
{
    const struct heddle_tessellation_info *info = &pipeline->linkage.tessellation;
    bool reversed = (info->order == SpvExecutionModeVertexOrderCw) == pipeline->has_lower_origin;
    struct library_key key = { LIBRARY_PLAN_PATCHES };
    key.constants[TESSELLATOR_CONSTANT_DOMAIN] = info->domain;
    key.constants[TESSELLATOR_CONSTANT_SPACING] = info->spacing;
    key.constants[TESSELLATOR_CONSTANT_FLAGS] = info->point_mode ? TESSELLATOR_POINTS
                                                : reversed       ? TESSELLATOR_REVERSED
                                                                 : 0;
    key.constants[TESSELLATOR_CONSTANT_PATCH_WORDS] = info->patch_words;
    return key;
}

static uint32_t control_routine(struct chain *chain)
{
    struct command_buffer *commands = chain->commands;
    struct heddle_chain_state key = chain->state->pipeline->chain_state;
    key.restart = restarts(chain->state);
    if (key.restart) {
        struct device_record strips = span_descriptor(chain->context->memory.strips);
        chain->bound->stage_descriptors[STAGE_BINDING_STRIPS] =
            record_copy_of(commands, &strips, sizeof strips).address;
    }
    const struct pipeline *program = NULL;
    record_error(commands, control_variant(commands->gpu, chain->state->pipeline, &key, &program));
    return program ? chain_stage_routine(chain, program) : 0;
}

void record_tessellation(struct chain *chain, struct batch_state *batch_state)
{
    struct command_buffer *commands = chain->commands;
    const struct graphics_pipeline *pipeline = chain->state->pipeline;
    const struct batch_memory *batch = &chain->context->memory;
    uint32_t address = record_data(commands, sizeof(struct tessellation_loop));
    uint32_t vertex_words = pipeline->linkage.record_words[HEDDLE_STAGE_TESS_EVALUATION];
    struct tessellation_memory memory = take_patch_memory(chain);
    struct tessellator_parameters round = take_round_memory(chain, vertex_words);
    round.next_round = address + offsetof(struct tessellation_loop, plan);

    struct device_record descriptors[TESSELLATOR_BINDING_COUNT] = {
        [TESSELLATOR_BINDING_CHAIN] = span_descriptor(batch->chain),
        [TESSELLATOR_BINDING_RECORDS] = span_descriptor(batch->vertex_records),
        [TESSELLATOR_BINDING_PATCHES] = span_descriptor(memory.patches),
        [TESSELLATOR_BINDING_PLANS] = span_descriptor(memory.plans),
    };
    struct library_key key = tessellator_key(pipeline);
    uint32_t planner = record_library_routine(commands, &key, descriptors,
                                              TESSELLATOR_BINDING_COUNT, &round, sizeof round);
    key.shader = LIBRARY_TESSELLATE;
    key.constants[TESSELLATOR_CONSTANT_VERTEX_WORDS] = vertex_words;
    uint32_t tessellator = record_library_routine(commands, &key, descriptors,
                                                  TESSELLATOR_BINDING_COUNT, &round, sizeof round);
    chain->bound->stage_descriptors[STAGE_BINDING_PATCHES] =
        record_copy_of(commands, &descriptors[TESSELLATOR_BINDING_PATCHES], DEVICE_RECORD_BYTES)
            .address;
    uint32_t control = control_routine(chain);
    uint32_t evaluation =
        chain_stage_routine(chain, pipeline->programs[HEDDLE_STAGE_TESS_EVALUATION]);

#define DISPATCH(groups)                                                                           \
    command_dispatch_indirect(batch->chain.address +                                               \
                              offsetof(struct chain_progress, tessellation.groups))
    const bool early = true;
    struct device_record origin = command_group_base(0, 0, 0);
    struct tessellation_loop loop = {
        .control = { origin, command_call(early, control), DISPATCH(control_groups) },
        .plan = { origin, command_call(early, planner), command_dispatch(1, 1, 1) },
        .tessellate = { command_call(early, tessellator), DISPATCH(tessellate_groups) },
        .evaluate = { command_call(early, evaluation), DISPATCH(evaluation_groups) },
        .consume = command_jump(early, chain->consumer),
    };
#undef DISPATCH
    if (address)
        *(struct tessellation_loop *)gpu_pointer(commands->gpu, address) = loop;
    chain->consumer = address;
    batch_state->most_primitives = memory.most_patches;
    batch_state->group_patches = CONTROL_GROUP_PATCHES(commands->gpu->device->config.subgroup_size,
                                                       pipeline->linkage.tessellation.vertices);
}
