#include "runtime/chain.h"

/* The vertex program's records are the fewest, so they get this part of the memory. */
#define VERTEX_SHARE 4

uint32_t chain_stage_routine(struct chain *chain, const struct pipeline *program)
{
    size_t start = begin_routine(chain->commands);
    chain->bound->pipeline = program;
    record_state(chain->commands, chain->bound);
    return end_routine(chain->commands, start, &(struct span){ 0 });
}

uint32_t chain_library_routine(struct chain *chain, const struct library_key *key,
                               const void *push_constants, uint32_t push_constant_bytes)
{
    const struct batch_memory *memory = &chain->context->memory;
    struct device_record descriptors[CHAIN_BINDING_COUNT] = {
        [CHAIN_BINDING_PROGRESS] = span_descriptor(memory->chain),
        [CHAIN_BINDING_RECORDS] = span_descriptor(memory->vertex_records),
        [CHAIN_BINDING_STRIPS] = span_descriptor(memory->strips),
    };
    return record_library_routine(chain->commands, key, descriptors, CHAIN_BINDING_COUNT,
                                  push_constants, push_constant_bytes);
}

uint32_t chain_take(const struct chain *chain, struct span *area, uint32_t bytes)
{
    return take_span(area, bytes).address - chain->context->memory.vertex_records.address;
}

void chain_refuse(struct chain *chain, const char *what)
{
    record_error(chain->commands,
                 report_error(chain->commands->gpu->physical, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                              "the config's memory_bytes is too small for %s", what));
}

static void divide_records(struct chain *chain)
{
    const struct heddle_stages *shaders = &chain->state->pipeline->shaders;
    struct span rest = chain->context->memory.vertex_records;
    chain->vertex_area = take_span(&rest, rest.bytes / VERTEX_SHARE);
    if (shaders->tess_evaluation)
        chain->tessellation_area = take_span(&rest, rest.bytes / (shaders->geometry ? 2 : 1));
    chain->geometry_area = rest;
}

/* The end of every chain: transform feedback for each stream, and then `batch`, which has the drawn
 * stream set up. */
static uint32_t record_outputs(struct chain *chain)
{
    struct command_buffer *commands = chain->commands;
    struct device_record list[2 * FEEDBACK_STREAMS + 1];
    struct span captures = { 0 };
    uint32_t count = 0;
    for (uint32_t stream = 0; stream < FEEDBACK_STREAMS; stream++) {
        uint32_t routine = feedback_routine(chain->context, chain->state, stream, &captures);
        if (routine) {
            list[count++] = command_call(true, routine);
            list[count++] = command_dispatch(1, 1, 1);
        }
    }
    list[count++] = command_jump(true, chain->context->draw_list);
    return record_copy_of(commands, list, count * sizeof *list).address;
}

void record_chain(const struct routine_context *context, const struct draw_state *state,
                  struct bound_state *bound, struct batch_state *batch_state)
{
    const struct graphics_pipeline *pipeline = state->pipeline;
    struct chain chain = { context, context->commands, state, bound, .done = context->next_round };
    divide_records(&chain);
    batch_state->listed_setup_routine = batch_state->geometry_routines[GEOMETRY_SETUP];
    batch_state->geometry_routines[GEOMETRY_SETUP] = 0;
    batch_state->drawn_list = pipeline->drawn_stream;
    batch_state->most_primitives = UINT32_MAX;

    chain.consumer = record_outputs(&chain);
    if (pipeline->shaders.geometry)
        record_geometry_stage(&chain);
    if (pipeline->shaders.tess_evaluation)
        record_tessellation(&chain, batch_state);
    else
        record_assembly(&chain, batch_state);
    batch_state->chain = chain.consumer;

    /* A slice's neighbours may take one more block. */
    uint32_t words = batch_state->vertex_words;
    uint32_t spare_lines = batch_state->flags & BATCH_NEIGHBORS ? words : 0;
    batch_state->most_vertex_lines = chain.vertex_area.bytes / RECORD_WORD_BYTES - spare_lines;
    if (record_bytes(batch_state->span, words) + spare_lines * RECORD_WORD_BYTES >
        chain.vertex_area.bytes)
        chain_refuse(&chain, "the vertices of one primitive");
    /* find_strips has a place for each primitive that the bins hold. */
    batch_state->most_primitives =
        MIN(batch_state->most_primitives, context->memory.max_words * SETUP_GROUP_SIZE);
}
