/* The commands that run a geometry shader over a list of primitives, a chunk at a time. */
#include "runtime/chain.h"

/* Each warp of gather_primitives adds up the totals of all the warps before it. */
#define MOST_CHUNK_WARPS 128

struct geometry_loop {
    struct device_record start[2], next_chunk, plan[3], run[2];
    struct device_record gather_and_jump[2 * FEEDBACK_STREAMS + 1];
};

static uint32_t most_primitives(const struct heddle_linkage *linkage)
{
    return MAX(linkage->geometry.max_vertices + 1, linkage->drawn_corners) - linkage->drawn_corners;
}

/* How many invocations fit, with room to end the records and each list on a whole block. */
static uint32_t chunk_capacity(const struct chain *chain)
{
    const struct heddle_linkage *linkage = &chain->state->pipeline->linkage;
    uint32_t vertices = linkage->geometry.max_vertices;
    uint32_t streams = MAX(__builtin_popcount(linkage->geometry.streams), 1);
    uint32_t entry_words = LIST_WORDS(linkage->drawn_corners);
    uint32_t padding = (linkage->vertex_words + 1 + streams * entry_words) * RECORD_WORD_BYTES;
    uint32_t words = vertices * linkage->vertex_words + GEOMETRY_ROWS(vertices) +
                     most_primitives(linkage) * entry_words;
    uint32_t bytes = MAX(chain->geometry_area.bytes, padding) - padding;
    uint32_t warp = chain->commands->gpu->device->config.subgroup_size;
    uint32_t fitting = MIN(bytes / (streams * words * sizeof(uint32_t)), MOST_CHUNK_WARPS * warp);
    return fitting - (fitting > RECORD_BLOCK ? fitting % RECORD_BLOCK : 0);
}

static struct geometry_parameters divide_area(struct chain *chain)
{
    const struct heddle_linkage *linkage = &chain->state->pipeline->linkage;
    const struct heddle_geometry_info *info = &linkage->geometry;
    struct span *area = &chain->geometry_area;
    struct geometry_parameters plan = { info->invocations, chunk_capacity(chain) };
    if (!plan.capacity)
        chain_refuse(chain, "the vertices that one geometry shader invocation may emit");

    uint32_t columns = plan.capacity * __builtin_popcount(info->streams);
    plan.records =
        chain_take(chain, area, record_bytes(columns * info->max_vertices, linkage->vertex_words));
    plan.table =
        chain_take(chain, area, columns * GEOMETRY_ROWS(info->max_vertices) * sizeof(uint32_t));
    uint32_t list_bytes =
        record_bytes(plan.capacity * most_primitives(linkage), LIST_WORDS(linkage->drawn_corners));
    for (uint32_t rest = info->streams; rest; rest &= rest - 1)
        plan.lists[__builtin_ctz(rest)] = chain_take(chain, area, list_bytes);
    return plan;
}

static uint32_t gather_routine(struct chain *chain, uint32_t stream)
{
    const struct graphics_pipeline *pipeline = chain->state->pipeline;
    const struct heddle_geometry_info *info = &pipeline->linkage.geometry;
    uint32_t rank = __builtin_popcount(info->streams & ((1U << stream) - 1));
    struct gather_parameters gather = { stream, pipeline->linkage.vertex_words,
                                        rank * GEOMETRY_ROWS(info->max_vertices),
                                        rank * info->max_vertices };
    struct library_key key = { LIBRARY_GATHER_PRIMITIVES };
    key.constants[SETUP_CONSTANT_TOPOLOGY] = pipeline->drawn_topology;
    return chain_library_routine(chain, &key, &gather, sizeof gather);
}

static bool is_consumed(const struct draw_state *state, uint32_t stream)
{
    return captures_stream(state, stream) ||
           (stream == state->pipeline->drawn_stream && !discards(state));
}

void record_geometry_stage(struct chain *chain)
{
    const struct graphics_pipeline *pipeline = chain->state->pipeline;
    uint32_t address = record_data(chain->commands, sizeof(struct geometry_loop));
    struct geometry_parameters plan = divide_area(chain);
    plan.next_chunk = address + offsetof(struct geometry_loop, next_chunk);
    uint32_t planner = chain_library_routine(chain, &(struct library_key){ LIBRARY_PLAN_GEOMETRY },
                                             &plan, sizeof plan);
    uint32_t program = chain_stage_routine(chain, pipeline->programs[HEDDLE_STAGE_GEOMETRY]);

    const bool early = true;
    struct device_record origin = command_group_base(0, 0, 0);
    struct device_record dispatch = command_dispatch_indirect(
        chain->context->memory.chain.address + offsetof(struct chain_progress, geometry.groups));
    struct geometry_loop loop = {
        .start = { command_group_base(0, 0, 1),
                   command_jump(early, address + offsetof(struct geometry_loop, plan)) },
        .next_chunk = origin,
        .plan = { command_call(early, planner), command_dispatch(1, 1, 1), origin },
        .run = { command_call(early, program), dispatch },
    };
    struct device_record *next = loop.gather_and_jump;
    for (uint32_t stream = 0; stream < FEEDBACK_STREAMS; stream++) {
        if (pipeline->linkage.geometry.streams >> stream & 1 && is_consumed(chain->state, stream)) {
            *next++ = command_call(early, gather_routine(chain, stream));
            *next++ = dispatch;
        }
    }
    *next = command_jump(early, chain->consumer);
    if (address)
        *(struct geometry_loop *)gpu_pointer(chain->commands->gpu, address) = loop;
    chain->list = LIST_GEOMETRY_INPUT;
    chain->consumer = address;
}

/* It takes set-up's place in the round, having the same shape. */
void record_assembly(struct chain *chain, struct batch_state *batch_state)
{
    uint32_t entry_words = LIST_WORDS(batch_state->span);
    /* The list comes from the end of the vertex program's area. */
    uint32_t blocks = MAX(chain->vertex_area.bytes / RECORD_WORD_BYTES /
                              (entry_words + batch_state->step * batch_state->vertex_words),
                          2) -
                      1;
    batch_state->most_primitives = blocks * RECORD_BLOCK;
    chain->vertex_area.bytes -= record_bytes(batch_state->most_primitives, entry_words);

    struct assemble_parameters parameters = { batch_state->vertex_words, chain->vertex_area.bytes,
                                              chain->done };
    struct library_key key = assembly_key(LIBRARY_ASSEMBLE, chain->state);
    batch_state->geometry_routines[GEOMETRY_SETUP] =
        chain_library_routine(chain, &key, &parameters, sizeof parameters);
}
