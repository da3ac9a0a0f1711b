#include "runtime/segment.h"

#include <string.h>

#include "runtime/companion.h"
#include "runtime/layers.h"
#include "runtime/setup_state.h"

/* The tiles that the render area meets. */
struct tile_grid {
    uint32_t first_column, first_row, columns, count;
};

/* The commands that loop over batches. The lists that the device writes jump back to them. */
struct batch_loop {
    struct device_record next_batch, batch[3], planner[5], finish[2];
    struct device_record next_round[2], draw_list[2];
};

static struct tile_grid grid_of(struct tile_box area, struct tile_layout layout)
{
    uint32_t log2_height = layout.log2_height;
    struct tile_grid grid = { area.left / tile_width(layout), area.top >> log2_height };
    grid.columns = MAX(howmany(area.right, tile_width(layout)) - grid.first_column, 1);
    grid.count = grid.columns * MAX(howmany(area.bottom, 1U << log2_height) - grid.first_row, 1);
    return grid;
}

/* Attachments are in memory between batches, but for what the first need not load and the last need
 * not store. */
static uint32_t tile_action(const struct segment *segment, uint32_t used, uint32_t written,
                            uint32_t phase)
{
    const struct rendering *rendering = segment->rendering;
    uint32_t cleared = phase & TILE_FIRST ? rendering->clear.attachments : 0;
    uint32_t defined = phase & TILE_FIRST ? ~rendering->undefined : UINT32_MAX;
    uint32_t kept = phase & TILE_LAST ? segment->kept : UINT32_MAX;
    uint32_t resolved = phase & TILE_LAST ? segment->resolved : 0;
    if (phase & TILE_BEFORE && phase & TILE_AFTER) {
        used = written = 0;
        cleared &= kept | resolved;
    }
    uint32_t before =
        ((used | cleared | resolved) & defined) << TILE_LOAD_SHIFT | cleared << TILE_CLEAR_SHIFT;
    uint32_t after =
        ((written | cleared) & kept) << TILE_STORE_SHIFT | (resolved ? TILE_RESOLVES : 0);
    return (phase & TILE_BEFORE ? before : 0) | (phase & TILE_AFTER ? after : 0);
}

/* `index` is that of a place in the tile, or of the target to which a place is resolved. */
static void add_attachment(const struct rendering *rendering, uint32_t index,
                           const struct texels *texels, const struct companion *companion,
                           struct tile_parameters *parameters, struct library_key *key)
{
    uint32_t place = index % TILE_ATTACHMENTS;
    struct tile_attachment *attachment = &parameters->attachments[index];
    *attachment = (struct tile_attachment){ .address = texels->address,
                                            .row_pitch = texels->row_pitch,
                                            .sample_stride = sample_planes(*texels).layer_stride,
                                            .layer_stride = texels->layer_stride };
    memcpy(attachment->clear_words, rendering->clear.words[place], sizeof attachment->clear_words);
    if (!companion)
        return;
    attachment->map = companion->map.address;
    attachment->map_columns = companion->map_columns;
    attachment->width = texels->width;
    attachment->is_cleared = (rendering->clear.attachments & rendering->undefined) >> place & 1;
    attachment->picture = companion->first_pixel;
    key->constants[TILE_CONSTANT_MAPS] |= 1U << index;
    key->constants[TILE_CONSTANT_PICTURES] |= companion_has_picture(companion) << index;
}

static uint32_t tile_routine(struct command_buffer *commands, const struct segment *segment,
                             struct tile_layout layout, struct tile_parameters *parameters)
{
    const struct rendering *rendering = segment->rendering;
    struct library_key key = { layout.layer_count > layout.sample_layers ? LIBRARY_MULTISAMPLED_TILE
                                                                         : LIBRARY_TILE };
    key.constants[LIBRARY_CONSTANT_NARROWING] = layout.narrowing;
    key.constants[TILE_CONSTANT_HEIGHT] = 1U << layout.log2_height;
    key.constants[TILE_CONSTANT_LAYERED] = rendering->end_layer > 1 || rendering->views;
    key.constants[TILE_CONSTANT_WORDS] =
        MAX(layout.layer_count * tile_width(layout) << layout.log2_height, 1);

    const struct tile_clear *clear = &rendering->clear;
    parameters->area = rendering->area;
    parameters->clear_box = clear->box;
    memcpy(parameters->kept_bits, clear->kept_bits, sizeof clear->kept_bits);
    for (uint32_t place = 0; place < TILE_ATTACHMENTS; place++) {
        const struct texels *texels = &rendering->attachments[place];
        const struct resolve *resolve = &rendering->resolves[place];
        add_attachment(rendering, place, texels, rendering->companions[place], parameters, &key);
        if (rendering->resolved_in_tile >> place & 1) {
            add_attachment(rendering, TILE_ATTACHMENTS + place, &resolve->target,
                           resolve->companion, parameters, &key);
            key.constants[TILE_CONSTANT_RESOLVES] |= tile_resolve_of(texels->format, resolve)
                                                     << TILE_RESOLVE_BITS * place;
        }
        uint32_t size_code = __builtin_ffs((int)texel_bytes(texels));
        if (place == TILE_DEPTH_STENCIL)
            key.constants[TILE_CONSTANT_DEPTH_STENCIL] = size_code;
        else
            key.constants[TILE_CONSTANT_COLORS] |= size_code << 4 * place;
    }
    size_t bytes = segment->resolved
                       ? sizeof *parameters
                       : offsetof(struct tile_parameters, attachments[TILE_ATTACHMENTS]);
    struct device_record descriptors[] = {
        memory_descriptor(commands->gpu),
        span_descriptor(record_copy_of(commands, parameters, bytes)),
    };
    return record_library_routine(commands, &key, descriptors, 2, NULL, 0);
}

static uint32_t untouched_phases(const struct tile_parameters *tiles)
{
    uint32_t phases = 0;
    for (uint32_t phase = 0; phase < TILE_PHASES; phase++)
        phases |= (tiles->actions[phase | TILE_BEFORE | TILE_AFTER] != 0) << phase;
    return phases;
}

static uint32_t planner_routine(const struct routine_context *context, struct tile_grid grid,
                                const struct tile_parameters *tiles, uint32_t tile_routine,
                                uint32_t loop)
{
    const struct batch_memory *memory = &context->memory;
    bool layered = context->setup_flags & SETUP_LAYERS;
    struct plan_parameters plan = {
        .tile_count = grid.count,
        .columns = grid.columns,
        .column_share = 1 / (float)grid.columns,
        .left = grid.first_column * tile_width(context->rendering->layout),
        .top = grid.first_row << context->setup.log2_tile_height,
        .tile_height = 1U << context->setup.log2_tile_height,
        .bins = layered ? memory->layer_bins.address : memory->bins.address,
        .bin_words = memory->bin_words,
        .edges = memory->edges.address,
        .tile_lists = memory->tile_lists.address,
        .tile_routine = tile_routine,
        .next_layer = context->draw_tiles,
        .next_batch = loop + offsetof(struct batch_loop, next_batch),
        .finish = loop + offsetof(struct batch_loop, finish),
        .untouched_phases = untouched_phases(tiles),
        /* A resolve gives every tile work. */
        .clear_box =
            tiles->actions[TILE_LAST | TILE_AFTER] & TILE_RESOLVES ? tiles->area : tiles->clear_box,
    };
    struct device_record descriptors[] = {
        [BATCH_BINDING_MEMORY] = memory_descriptor(context->commands->gpu),
        [BATCH_BINDING_PROGRESS] = span_descriptor(memory->progress),
        [LAYERS_BINDING_PROGRESS] = span_descriptor(memory->layers),
    };
    struct library_key key = { LIBRARY_PLAN_TILES };
    key.constants[LIBRARY_CONSTANT_NARROWING] = context->rendering->layout.narrowing;
    key.constants[PLAN_CONSTANT_FLAGS] = (layered ? PLAN_LAYERS : 0) |
                                         (context->rendering->views ? PLAN_VIEWS : 0) |
                                         (context->setup_flags & SETUP_SPREAD ? PLAN_SPREAD : 0);
    return record_library_routine(context->commands, &key, descriptors,
                                  sizeof descriptors / sizeof *descriptors, &plan, sizeof plan);
}

static uint32_t batch_routine(struct routine_context *context, const struct segment *segment,
                              uint32_t tile_count, uint32_t loop)
{
    struct command_buffer *commands = context->commands;
    const struct batch_memory *memory = &context->memory;
    struct span draws =
        record_copy_of(commands, segment->draws, segment->draw_count * sizeof *segment->draws);
    struct span states = record_span(commands, segment->state_count * sizeof(struct batch_state));
    context->setup_states = record_setup_states(commands, segment);
    if (commands->error != VK_SUCCESS)
        return 0;
    context->next_round = loop + offsetof(struct batch_loop, next_round);
    context->draw_list = loop + offsetof(struct batch_loop, draw_list);
    record_draw_routines(context, segment, gpu_pointer(commands->gpu, states.address));

    struct batch_parameters batch = {
        .draw_count = segment->draw_count,
        .max_slices = memory->max_slices,
        .max_words = memory->max_words,
        .max_vertex_lines = memory->vertex_records.bytes / RECORD_WORD_BYTES,
        .geometry_lists = memory->geometry_lists.address,
        .geometry_list_bytes = memory->geometry_list_bytes,
        .planner = context->draw_tiles,
        .next_round = context->next_round,
        .bins = memory->bins.address,
        .bin_words = memory->bin_words,
        .tile_count = tile_count,
    };
    struct device_record descriptors[BATCH_BINDING_COUNT] = {
        [BATCH_BINDING_MEMORY] = memory_descriptor(commands->gpu),
        [BATCH_BINDING_PROGRESS] = span_descriptor(memory->progress),
        [BATCH_BINDING_VERTEX_SLICES] = span_descriptor(memory->vertex_slices),
        [BATCH_BINDING_SETUP_SLICES] = span_descriptor(memory->setup_slices),
        [BATCH_BINDING_DRAWS] = span_descriptor(draws),
        [BATCH_BINDING_STATES] = span_descriptor(states),
        [BATCH_BINDING_CHAIN] = span_descriptor(memory->chain),
    };
    struct library_key key = { LIBRARY_BATCH };
    key.constants[BATCH_CONSTANT_CHAINS] = context->has_chains;
    key.constants[BATCH_CONSTANT_SPREAD] = (context->setup_flags & SETUP_SPREAD) != 0;
    return record_library_routine(commands, &key, descriptors, BATCH_BINDING_COUNT, &batch,
                                  sizeof batch);
}

static void record_loop(struct routine_context *context, const struct segment *segment,
                        struct tile_layout layout, struct tile_grid grid,
                        struct tile_parameters *tiles)
{
    struct command_buffer *commands = context->commands;
    uint32_t loop = record_data(commands, sizeof(struct batch_loop));
    uint32_t tile = tile_routine(commands, segment, layout, tiles);
    context->draw_tiles = record_layer_selection(context, grid.count, untouched_phases(tiles),
                                                 loop + offsetof(struct batch_loop, planner));
    uint32_t planner = planner_routine(context, grid, tiles, tile, loop);
    uint32_t batch = batch_routine(context, segment, grid.count, loop);
    if (commands->error != VK_SUCCESS)
        return;

    const bool early = true, late = false;
    struct device_record origin = command_group_base(0, 0, 0);
    struct device_record start_round =
        command_jump(early, loop + offsetof(struct batch_loop, batch));
    *(struct batch_loop *)gpu_pointer(commands->gpu, loop) = (struct batch_loop){
        .next_batch = origin,
        .batch = { command_call(early, batch), command_dispatch(1, 1, 1),
                   command_jump(late, context->memory.geometry_lists.address) },
        .planner = { command_call(early, planner), origin,
                     command_dispatch(
                         howmany(grid.count, commands->gpu->device->config.subgroup_size), 1, 1),
                     command_call(early, tile),
                     command_jump(late, context->memory.tile_lists.address) },
        .finish = { origin, command_return(early) },
        .next_round = { command_group_base(0, 0, ROUND_MORE_DRAWS), start_round },
        .draw_list = { command_group_base(0, 0, ROUND_LIST), start_round },
    };
    record_loop_calls(context, loop + offsetof(struct batch_loop, batch));
}

/* Also says which word of a plane record holds the status, if one must. */
static struct batch_needs needs_of(const struct segment *segment,
                                   const struct tile_parameters *tiles, uint32_t *status_word)
{
    struct batch_needs needs = { .has_views = segment->rendering->views };
    if (segment->rendering->end_layer > 1 && untouched_phases(tiles))
        needs.setup_flags |= SETUP_LAYERS;
    bool has_viewports = false, multisampled = false;
    for (size_t i = 0; i < segment->state_count; i++) {
        const struct graphics_pipeline *pipeline = segment->states[i].pipeline;
        needs.has_chains |= has_chain(pipeline);
        needs.plane_words = MAX(needs.plane_words, pipeline->linkage.plane_words);
        if (pipeline->linkage.writes_layer && !needs.has_views)
            needs.setup_flags |= SETUP_LAYERS;
        if (pipeline->polygon_mode != VK_POLYGON_MODE_FILL)
            needs.setup_flags |= SETUP_SPREAD;
        has_viewports |= pipeline->linkage.writes_viewport;
        multisampled |= pipeline->fragment.multisampled;
    }
    if (has_viewports || needs.setup_flags & SETUP_LAYERS)
        *status_word = needs.plane_words++;
    needs.plane_words += multisampled ? SAMPLE_WORDS : 0;
    return needs;
}

uint32_t record_segment(struct command_buffer *commands, const struct segment *segment)
{
    const struct rendering *rendering = segment->rendering;
    uint32_t used = 0, written = 0, status_word = 0;
    for (size_t i = 0; i < segment->state_count; i++) {
        const struct draw_state *state = &segment->states[i];
        if (discards(state))
            continue;
        struct depth_stencil_tests tests = tests_of(state, rendering);
        written |= state->pipeline->written_colors | tests_write(tests) << TILE_DEPTH_STENCIL;
        used |= written | (tests.depth_test || tests.stencil_test) << TILE_DEPTH_STENCIL;
    }
    struct tile_parameters tiles = { 0 };
    for (uint32_t phase = 0; phase < TILE_PHASES; phase++)
        tiles.actions[phase] = tile_action(segment, used, written, phase);

    struct tile_layout layout = rendering->layout;
    struct tile_grid grid = grid_of(rendering->area, layout);
    struct batch_needs needs = needs_of(segment, &tiles, &status_word);
    needs.tile_count = grid.count;
    struct routine_context context = { commands, rendering, .setup_flags = needs.setup_flags,
                                       .has_chains = needs.has_chains };
    if (commands->error == VK_SUCCESS)
        record_error(commands, divide_batch_memory(commands->gpu, needs, &context.memory));
    if (commands->error != VK_SUCCESS)
        return 0;

    uint32_t bin_words = context.memory.bin_words, row_words = grid.columns * bin_words;
    context.setup = (struct setup_batch){
        .plane_words = needs.plane_words,
        .log2_tile_height = layout.log2_height,
        .first_bin = -(grid.first_row * row_words + grid.first_column * bin_words),
        .row_words = row_words,
        .bin_words = bin_words,
        .layer_count = rendering->end_layer,
        .status_word = status_word,
    };
    record_loop(&context, segment, layout, grid, &tiles);
    return written | rendering->clear.attachments;
}
