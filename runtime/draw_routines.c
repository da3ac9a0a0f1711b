/* The routines and parameters of each draw state. Whatever equals the state before's is shared with
 * it, since the device merges neighbouring draws whose routines have the same address. */
#include <string.h>

#include "runtime/chain.h"
#include "runtime/setup_state.h"

/* From this many draws on, it pays to compile a second set-up shader for the small ones. */
#define MANY_DRAWS 8

struct builder {
    const struct routine_context *context;
    struct command_buffer *commands;
    const struct draw_state *state;
    struct bound_state bound;
    /* The last copy of each kind in device memory. */
    struct span vertex_parameters, vertex_descriptors, vertex_routine;
    struct span fragment_parameters, fragment_descriptor, fragment_routine;
    struct span captures;
    struct known_routine {
        struct library_key key;
        uint32_t address;
    } setups[2]; /* by whether it shares warps */
    bool has_many_draws;
    uint32_t shared_descriptors;
};

/* Descriptors that are the same for all states. */
enum {
    SHARED_SLICES,
    SHARED_RECORDS,
    SHARED_PLANES,
    SHARED_MEMORY,
    SHARED_CHAIN,
    SHARED_VIEW,
    SHARED_COUNT
};

struct vertex_descriptors {
    struct device_record parameters, indices, buffers[STAGE_MAX_VERTEX_BINDINGS];
};

static bool has_neighbors(const struct draw_state *state)
{
    return has_chain(state->pipeline) &&
           state->dynamic.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
}

static uint32_t stage_routine(struct builder *b, const struct pipeline *program, struct span *last)
{
    if (!program)
        return 0;
    size_t start = begin_routine(b->commands);
    b->bound.pipeline = program;
    record_state(b->commands, &b->bound);
    return end_routine(b->commands, start, last);
}

static void point_at(struct builder *b, uint32_t binding, uint32_t shared)
{
    b->bound.stage_descriptors[binding] = b->shared_descriptors + shared * DEVICE_RECORD_BYTES;
}

static uint32_t vertex_routine(struct builder *b)
{
    const struct draw_state *state = b->state;
    struct heddle_vertex_state key = state->pipeline->vertex;
    key.index_bytes = state->index_bytes;
    key.restart = restarts(state);
    struct vertex_parameters parameters = { span_offset(state->index_buffer) };
    struct vertex_descriptors descriptors = { .indices = span_descriptor(state->index_buffer) };
    const uint16_t *strides = state->pipeline->dynamic_parts & DYNAMIC_STRIDES
                                  ? state->vertex_strides
                                  : state->pipeline->strides;
    for (uint32_t rest = state->pipeline->used_bindings; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        parameters.offsets[i] = span_offset(state->vertex_buffers[i]);
        parameters.strides[i] = strides[i];
        descriptors.buffers[i] = span_descriptor(state->vertex_buffers[i]);
        key.unaligned_bindings |= ((parameters.offsets[i] | strides[i]) % sizeof(uint32_t) != 0)
                                  << i;
    }
    record_if_changed(b->commands, &b->vertex_parameters, &parameters, sizeof parameters);
    descriptors.parameters = span_descriptor(b->vertex_parameters);
    uint32_t address =
        record_if_changed(b->commands, &b->vertex_descriptors, &descriptors, sizeof descriptors);

    uint32_t *table = b->bound.stage_descriptors;
    table[STAGE_BINDING_VERTEX_PARAMETERS] = address;
    table[STAGE_BINDING_INDICES] = address + offsetof(struct vertex_descriptors, indices);
    table[STAGE_BINDING_VERTEX_BUFFERS] = address + offsetof(struct vertex_descriptors, buffers);
    point_at(b, STAGE_BINDING_VERTEX_SLICES, SHARED_SLICES);
    point_at(b, STAGE_BINDING_VERTEX_RECORDS, SHARED_RECORDS);
    const struct pipeline *program = NULL;
    record_error(b->commands, vertex_variant(b->commands->gpu, state->pipeline, &key, &program));
    return stage_routine(b, program, &b->vertex_routine);
}

static struct fragment_parameters fragment_parameters_of(const struct builder *b, uint32_t viewport)
{
    const struct dynamic_state *dynamic = &b->state->dynamic;
    const struct setup_batch *setup = &b->context->setup;
    float near = dynamic->viewports[viewport].minDepth, far = dynamic->viewports[viewport].maxDepth;
    struct fragment_parameters parameters = { setup->plane_words, b->state->occlusion_query,
                                              far - near, MIN(near, far), MAX(near, far) };
    memcpy(parameters.blend_constants, dynamic->blend_constants, sizeof dynamic->blend_constants);
    for (int side = 0; side < 2; side++) {
        parameters.stencil_reference[side] = dynamic->references[side] & UINT8_MAX;
        parameters.stencil_compare_mask[side] = dynamic->compare_masks[side] & UINT8_MAX;
        parameters.stencil_write_mask[side] = dynamic->write_masks[side] & UINT8_MAX;
    }
    parameters.status_word = setup->status_word;
    return parameters;
}

static uint32_t fragment_routine(struct builder *b)
{
    const struct draw_state *state = b->state;
    struct fragment_parameters parameters[STAGE_MAX_VIEWPORTS];
    uint32_t count = state->pipeline->linkage.writes_viewport ? state->dynamic.viewport_count : 1;
    for (uint32_t viewport = 0; viewport < count; viewport++)
        parameters[viewport] = fragment_parameters_of(b, viewport);
    record_if_changed(b->commands, &b->fragment_parameters, parameters, count * sizeof *parameters);
    struct device_record descriptor = span_descriptor(b->fragment_parameters);
    b->bound.stage_descriptors[STAGE_BINDING_FRAGMENT_PARAMETERS] =
        record_if_changed(b->commands, &b->fragment_descriptor, &descriptor, sizeof descriptor);
    point_at(b, STAGE_BINDING_PLANES, SHARED_PLANES);
    point_at(b, STAGE_BINDING_OCCLUSION, SHARED_MEMORY);

    struct heddle_fragment_state key = state->pipeline->fragment;
    const struct rendering *rendering = b->context->rendering;
    complete_fragment_key(&key, &rendering->layout, tests_of(state, rendering));
    key.count_fragments = state->occlusion_query != 0;
    const struct pipeline *program = NULL;
    record_error(b->commands, fragment_variant(b->commands->gpu, state->pipeline, &key, &program));
    return stage_routine(b, program, &b->fragment_routine);
}

struct library_key assembly_key(enum library_shader shader, const struct draw_state *state)
{
    struct library_key key = { shader };
    key.constants[SETUP_CONSTANT_TOPOLOGY] = state->dynamic.topology;
    key.constants[SETUP_CONSTANT_FLAGS] = restarts(state) ? SETUP_RESTART : 0;
    if (has_neighbors(state))
        key.constants[SETUP_CONSTANT_FLAGS] |= SETUP_NEIGHBORS;
    return key;
}

struct library_key drawn_key(enum library_shader shader, const struct draw_state *state)
{
    struct library_key key = assembly_key(shader, state);
    if (has_chain(state->pipeline)) {
        key.constants[SETUP_CONSTANT_TOPOLOGY] = state->pipeline->drawn_topology;
        key.constants[SETUP_CONSTANT_FLAGS] = SETUP_LISTED;
    }
    return key;
}

/* After vertex_routine, whose parameters it shares. */
static uint32_t strips_routine(struct builder *b)
{
    const struct batch_memory *memory = &b->context->memory;
    struct library_key key = assembly_key(LIBRARY_FIND_STRIPS, b->state);
    key.constants[STRIPS_CONSTANT_INDEX_BYTES] = b->state->index_bytes;
    key.constants[STRIPS_CONSTANT_PATCH_VERTICES] = b->state->pipeline->chain_state.patch_vertices;
    struct device_record descriptors[] = {
        [STRIPS_BINDING_SLICES] = span_descriptor(memory->setup_slices),
        [STRIPS_BINDING_VERTEX_SLICES] = span_descriptor(memory->vertex_slices),
        [STRIPS_BINDING_VERTEX_PARAMETERS] = span_descriptor(b->vertex_parameters),
        [STRIPS_BINDING_INDICES] = span_descriptor(b->state->index_buffer),
        [STRIPS_BINDING_STRIPS] = span_descriptor(memory->strips),
    };
    return record_library_routine(b->commands, &key, descriptors,
                                  sizeof descriptors / sizeof *descriptors, NULL, 0);
}

static uint32_t setup_routine(struct builder *b, bool shares_warps)
{
    const struct graphics_pipeline *pipeline = b->state->pipeline;
    struct library_key key = drawn_key(LIBRARY_SETUP, b->state);
    key.constants[SETUP_CONSTANT_FLAGS] |=
        rasterization_flags(b->context, b->state) | (shares_warps ? SETUP_SHARES_WARPS : 0);
    key.constants[SETUP_CONSTANT_VERTEX_WORDS] = pipeline->linkage.vertex_words;
    key.constants[LIBRARY_CONSTANT_NARROWING] = b->context->rendering->layout.narrowing;
    key.constants[SETUP_CONSTANT_SMOOTH] = pipeline->linkage.smooth_varyings;
    key.constants[SETUP_CONSTANT_LINEAR] = pipeline->linkage.linear_varyings;
    key.constants[SETUP_CONSTANT_FLAT] = pipeline->linkage.flat_varyings;
    struct known_routine *last = &b->setups[shares_warps];
    if (memcmp(&key, &last->key, sizeof key) == 0)
        return last->address;

    const struct routine_context *context = b->context;
    struct device_record descriptors[] = {
        [SETUP_BINDING_SLICES] = span_descriptor(context->memory.setup_slices),
        [SETUP_BINDING_STATES] = span_descriptor(context->setup_states),
        [SETUP_BINDING_VERTICES] = span_descriptor(context->memory.vertex_records),
        [SETUP_BINDING_PLANES] = span_descriptor(context->memory.planes),
        [SETUP_BINDING_EDGES] = span_descriptor(context->memory.edges),
        [SETUP_BINDING_BINS] = span_descriptor(context->memory.bins),
        [SETUP_BINDING_STRIPS] = span_descriptor(context->memory.strips),
        [SETUP_BINDING_LAYERS] = span_descriptor(context->memory.layers),
    };
    last->key = key;
    last->address = record_library_routine(b->commands, &key, descriptors,
                                           sizeof descriptors / sizeof *descriptors,
                                           &context->setup, sizeof context->setup);
    return last->address;
}

static struct batch_state batch_state_of(struct builder *b)
{
    const struct graphics_pipeline *pipeline = b->state->pipeline;
    VkPrimitiveTopology topology = b->state->dynamic.topology;
    record_error(b->commands, check_topology(b->commands->gpu, pipeline, topology));
    struct batch_state state = {
        .span = primitive_span(pipeline, topology),
        /* With restart, a primitive may start at any element. */
        .step = restarts(b->state) ? 1 : primitive_stride(pipeline, topology),
        .flags = (b->state->index_bytes ? BATCH_INDEXED : 0) |
                 (topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN ? BATCH_FAN : 0) |
                 (has_neighbors(b->state) ? BATCH_NEIGHBORS : 0),
        .vertex_words = pipeline->linkage.record_words[HEDDLE_STAGE_VERTEX],
    };
    /* A batch that could not take one primitive would never finish. */
    if (state.vertex_words * RECORD_WORD_BYTES > b->context->memory.vertex_records.bytes)
        record_error(b->commands, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    state.geometry_routines[GEOMETRY_VERTEX] = vertex_routine(b);
    if (restarts(b->state))
        state.geometry_routines[GEOMETRY_STRIPS] = strips_routine(b);
    if (!has_chain(pipeline))
        state.geometry_routines[GEOMETRY_FEEDBACK] =
            feedback_routine(b->context, b->state, 0, &b->captures);
    if (!discards(b->state)) {
        state.geometry_routines[GEOMETRY_SETUP] = setup_routine(b, false);
        if (b->has_many_draws && !has_chain(pipeline) &&
            !(b->context->setup_flags & SETUP_SPREAD) &&
            b->commands->gpu->device->config.subgroup_size == SETUP_GROUP_SIZE)
            state.geometry_routines[GEOMETRY_SMALL_SETUP] = setup_routine(b, true);
        state.fragment_routine = fragment_routine(b);
    }
    if (has_chain(pipeline)) {
        point_at(b, STAGE_BINDING_CHAIN, SHARED_CHAIN);
        record_chain(b->context, b->state, &b->bound, &state);
    }
    return state;
}

/* A descriptor for each state. */
static uint32_t list_push_constants(struct command_buffer *commands, const struct segment *segment)
{
    struct span list = record_span(commands, segment->state_count * DEVICE_RECORD_BYTES);
    struct device_record *descriptors = gpu_pointer(commands->gpu, list.address);
    for (size_t i = 0; i < list.bytes / DEVICE_RECORD_BYTES; i++) {
        uint32_t address = segment->states[i].bound.push_descriptor;
        const struct device_record *descriptor = gpu_pointer(commands->gpu, address);
        descriptors[i] = address ? *descriptor : (struct device_record){ 0 };
    }
    return list.address;
}

void record_draw_routines(const struct routine_context *context, const struct segment *segment,
                          struct batch_state *batch_states)
{
    struct builder b = { context, context->commands,
                         .has_many_draws = segment->draw_count >= MANY_DRAWS };
    struct device_record shared[SHARED_COUNT] = {
        [SHARED_SLICES] = span_descriptor(context->memory.vertex_slices),
        [SHARED_RECORDS] = span_descriptor(context->memory.vertex_records),
        [SHARED_PLANES] = span_descriptor(context->memory.planes),
        [SHARED_CHAIN] = span_descriptor(context->memory.chain),
        [SHARED_VIEW] = span_descriptor(context->memory.layers),
        [SHARED_MEMORY] = memory_descriptor(b.commands->gpu),
    };
    b.shared_descriptors = record_copy_of(b.commands, shared, sizeof shared).address;
    uint32_t push_constants = list_push_constants(b.commands, segment);
    for (size_t i = 0; i < segment->state_count && b.commands->error == VK_SUCCESS; i++) {
        b.state = &segment->states[i];
        b.bound = b.state->bound;
        b.bound.stage_descriptors[STAGE_BINDING_PUSH_CONSTANTS] = push_constants;
        b.bound.state_count = segment->state_count;
        point_at(&b, STAGE_BINDING_VIEW, SHARED_VIEW);
        batch_states[i] = batch_state_of(&b);
    }
}
