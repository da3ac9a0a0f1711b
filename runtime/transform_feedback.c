/* VK_EXT_transform_feedback. While it is active, the buffers' offsets live in the batch memory. */
#include "runtime/memory.h"
#include "runtime/segment.h"

void heddle_CmdBindTransformFeedbackBuffersEXT(VkCommandBuffer handle, uint32_t first,
                                               uint32_t count, const VkBuffer *buffers,
                                               const VkDeviceSize *offsets,
                                               const VkDeviceSize *sizes)
{
    struct draw_state *state = &command_buffer_from(handle)->drawing.state;
    assert(first + count <= FEEDBACK_BUFFERS);
    for (uint32_t i = 0; i < count; i++)
        state->feedback_buffers[first + i] =
            span_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
}

static void set_active(VkCommandBuffer handle, bool active, uint32_t first, uint32_t count,
                       const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    struct command_buffer *commands = command_buffer_from(handle);
    struct pass_item item = { active ? ITEM_BEGIN_FEEDBACK : ITEM_END_FEEDBACK, .counters = { 0 } };
    assert(first + count <= FEEDBACK_BUFFERS);
    for (uint32_t i = 0; buffers && i < count; i++) {
        if (buffers[i])
            item.counters[first + i] =
                buffer_from(buffers[i])->address + (offsets ? offsets[i] : 0);
    }
    commands->drawing.state.captures = active;
    record_item(commands, item, NULL);
}

void heddle_CmdBeginTransformFeedbackEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                         const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    set_active(handle, true, first, count, buffers, offsets);
}

void heddle_CmdEndTransformFeedbackEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                       const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    set_active(handle, false, first, count, buffers, offsets);
}

static void move_offsets(struct command_buffer *commands, const uint32_t counters[FEEDBACK_BUFFERS],
                         bool to_counters)
{
    struct batch_memory memory = { 0 };
    record_error(commands, divide_batch_memory(commands->gpu,
                                               (struct batch_needs){ .tile_count = 1 }, &memory));
    uint32_t offsets = memory.progress.address + offsetof(struct batch_progress, feedback_offsets);
    if (!to_counters)
        record_fill(commands, (struct span){ offsets, FEEDBACK_BUFFERS * sizeof(uint32_t) }, 0);
    for (uint32_t i = 0; i < FEEDBACK_BUFFERS; i++) {
        struct span counter = { counters[i], sizeof(uint32_t) };
        struct span offset = { offsets + i * sizeof(uint32_t), sizeof(uint32_t) };
        if (counters[i])
            record_buffer_copy(commands, to_counters ? offset : counter,
                               to_counters ? counter : offset);
    }
}

static bool takes_stream(const struct heddle_linkage *linkage, uint32_t buffer, uint32_t stream)
{
    return linkage->feedback_strides[buffer] && linkage->feedback_streams[buffer] == stream;
}

bool captures_stream(const struct draw_state *state, uint32_t stream)
{
    bool wanted = state->feedback_queries[stream];
    for (uint32_t i = 0; i < FEEDBACK_BUFFERS; i++)
        wanted |= takes_stream(&state->pipeline->linkage, i, stream);
    return state->captures && wanted && (stream == 0 || state->pipeline->shaders.geometry);
}

uint32_t feedback_routine(const struct routine_context *context, const struct draw_state *state,
                          uint32_t stream, struct span *captures)
{
    if (!captures_stream(state, stream))
        return 0;
    const struct batch_memory *memory = &context->memory;
    const struct heddle_linkage *linkage = &state->pipeline->linkage;
    struct feedback_parameters parameters = { .vertex_words = linkage->vertex_words,
                                              .query = state->feedback_queries[stream],
                                              .stream = stream };
    for (uint32_t i = 0; i < FEEDBACK_BUFFERS; i++) {
        parameters.addresses[i] = state->feedback_buffers[i].address;
        parameters.sizes[i] = state->feedback_buffers[i].bytes;
        parameters.strides[i] = takes_stream(linkage, i, stream) ? linkage->feedback_strides[i] : 0;
    }
    struct heddle_capture own[HEDDLE_MAX_CAPTURES];
    for (uint32_t i = 0; i < linkage->capture_count; i++) {
        if (takes_stream(linkage, linkage->captures[i].buffer, stream))
            own[parameters.capture_count++] = linkage->captures[i];
    }
    record_if_changed(context->commands, captures, own, parameters.capture_count * sizeof *own);
    struct device_record descriptors[FEEDBACK_BINDING_COUNT] = {
        [BATCH_BINDING_MEMORY] = memory_descriptor(context->commands->gpu),
        [BATCH_BINDING_PROGRESS] = span_descriptor(memory->progress),
        [BATCH_BINDING_CHAIN] = span_descriptor(memory->chain),
        [FEEDBACK_BINDING_SLICES] = span_descriptor(memory->setup_slices),
        [FEEDBACK_BINDING_VERTICES] = span_descriptor(memory->vertex_records),
        [FEEDBACK_BINDING_STRIPS] = span_descriptor(memory->strips),
        [FEEDBACK_BINDING_CAPTURES] = span_descriptor(*captures),
    };
    struct library_key key = drawn_key(LIBRARY_FEEDBACK, state);
    return record_library_routine(context->commands, &key, descriptors, FEEDBACK_BINDING_COUNT,
                                  &parameters, sizeof parameters);
}

void record_feedback_begin(struct command_buffer *commands,
                           const uint32_t counters[FEEDBACK_BUFFERS])
{
    move_offsets(commands, counters, false);
}

void record_feedback_end(struct command_buffer *commands, const uint32_t counters[FEEDBACK_BUFFERS])
{
    move_offsets(commands, counters, true);
}
