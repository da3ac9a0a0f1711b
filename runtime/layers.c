#include "runtime/layers.h"

static_assert(MAX_IMAGE_LAYERS <= LAYERS_MAX && LAYERS_MAX <= VERTEX_STATUS_LAYER_MASK,
              "every layer has its entry, and a status can name one past the last");

uint32_t record_layer_selection(const struct routine_context *context, uint32_t tile_count,
                                uint32_t untouched_phases, uint32_t planner)
{
    if (!(context->setup_flags & SETUP_LAYERS))
        return planner;
    struct command_buffer *commands = context->commands;
    const struct batch_memory *memory = &context->memory;
    struct select_parameters select = {
        .first_layer = context->rendering->first_layer,
        .end_layer = context->rendering->end_layer,
        .untouched_phases = untouched_phases,
        .statuses = memory->planes.address + context->setup.status_word * RECORD_WORD_BYTES,
        .plane_words = context->setup.plane_words,
        .bins = memory->bins.address,
        .layer_bins = memory->layer_bins.address,
        .bin_words = memory->bin_words,
        .tile_count = tile_count,
    };
    struct device_record descriptors[] = {
        [BATCH_BINDING_MEMORY] = memory_descriptor(commands->gpu),
        [BATCH_BINDING_PROGRESS] = span_descriptor(memory->progress),
        [LAYERS_BINDING_PROGRESS] = span_descriptor(memory->layers),
    };
    uint32_t routine =
        record_library_routine(commands, &(struct library_key){ LIBRARY_SELECT_LAYER }, descriptors,
                               sizeof descriptors / sizeof *descriptors, &select, sizeof select);
    const bool early = true;
    struct device_record list[] = { command_call(early, routine), command_group_base(0, 0, 0),
                                    command_dispatch(1, 1, 1), command_jump(early, planner) };
    return record_copy_of(commands, list, sizeof list).address;
}

static void record_call(struct command_buffer *commands, uint32_t loop)
{
    record(commands, command_group_base(0, 0, ROUND_FIRST_BATCH));
    record(commands, command_call(true, loop));
}

void record_loop_calls(const struct routine_context *context, uint32_t loop)
{
    struct command_buffer *commands = context->commands;
    uint32_t views = context->rendering->views;
    if (context->setup_flags & SETUP_LAYERS) {
        record_fill(commands, context->memory.layers, 0);
        commands->sent = (struct device_state){ 0 }; /* the loop changes it all */
    }
    if (!views)
        record_call(commands, loop);
    for (; views; views &= views - 1) {
        record(commands, command_write(context->memory.layers.address, __builtin_ctz(views)));
        record(commands, command_invalidate()); /* the data cache does not see that write */
        record_call(commands, loop);
    }
}
