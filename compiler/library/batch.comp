// Starts a batch: takes draws, a lane each, until one of the batch's stores is full, and writes
// their slices and the commands that run their geometry. Direct and indirect draws are alike here.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_control_flow_attributes : require
#include "batch.glsl"

layout(local_size_x = 32, local_size_x_id = LIBRARY_CONSTANT_WARP) in;
layout(push_constant) uniform Parameters { batch_parameters batch; };
layout(binding = BATCH_BINDING_PROGRESS) buffer Progress { batch_progress progress; };
layout(binding = BATCH_BINDING_VERTEX_SLICES) writeonly buffer VertexSlices {
    vertex_slice vertex_slices[];
};
layout(binding = BATCH_BINDING_SETUP_SLICES) writeonly buffer SetupSlices {
    setup_slice setup_slices[];
};
layout(binding = BATCH_BINDING_DRAWS) readonly buffer Draws { batch_draw draws[]; };
layout(binding = BATCH_BINDING_STATES) readonly buffer States { batch_state states[]; };

// More primitives than a batch holds. Counts stop here, so that their products cannot overflow.
#define TOO_MANY 0xffffu
// Slices of up to 2 to this power workgroups share dispatches.
#define LOG2_SMALL_GROUPS 4

uint divide_up(uint value, uint unit)
{
    return (value + unit - 1) / unit;
}

uint primitives_of(uint elements, batch_state state)
{
    return elements < state.span ? 0 : (elements - state.span) / state.step + 1;
}

uint elements_of(uint primitives, batch_state state)
{
    return primitives == 0 ? 0 : (primitives - 1) * state.step + state.span;
}

uint vertex_lines(uint records, batch_state state)
{
    return divide_up(records, RECORD_BLOCK) * state.vertex_words;
}

void read_arguments(inout batch_draw draw, bool indexed)
{
    uint word = draw.address / 4;
    if (draw.source == DRAW_INDIRECT) {
        draw.count = memory[word];
        draw.instances = memory[word + 1];
        draw.first = memory[word + 2];
        draw.vertex_offset = memory[word + 3];
        draw.first_instance = memory[word + (indexed ? 4 : 3)];
    } else {
        draw.count = (max(memory[word], draw.count) - draw.count) / draw.stride;
    }
}

// Cuts a slice down to the whole instances that fit, or else to a run of the first one.
void cut(inout uint primitives, inout uint instances, batch_state state, uint words, uint lines)
{
    uint records = lines / state.vertex_words * RECORD_BLOCK;
    uint whole =
        min(words * SETUP_GROUP_SIZE / primitives, records / elements_of(primitives, state));
    instances = max(whole, 1);
    if (whole == 0)
        primitives = min(words * SETUP_GROUP_SIZE, primitives_of(records, state));
}

// Appends the dispatches of one step, for the lanes that have a routine. Neighbours with the same
// routine go in one dispatch, as wide as the widest of them, if they are small. A slice's size is
// in workgroups, or for GEOMETRY_SMALL_SETUP in lanes.
void emit_step(inout uint list, const uint kind, uint routine, uint size, uint slice)
{
    uint wanted = ballot(routine != 0);
    if (wanted == 0)
        return;
    uint followers = 0, rows = 1;
    // Strips and feedback carry state from one slice to the next.
    bool may_share = kind != GEOMETRY_STRIPS && kind != GEOMETRY_FEEDBACK;
    uint log2_widest = 0;
    if (kind == GEOMETRY_SMALL_SETUP || may_share && (wanted & wanted - 1) != 0) {
        uint small = ballot(routine != 0 && size <= 1 << LOG2_SMALL_GROUPS);
        followers = small & small << 1 & ballot(routine == subgroupShuffle(routine, LANE - 1));
        uint after = followers >> LANE >> 1;
        uint run = (after ^ after + 1) << LANE;
        rows = bitCount(run);
        for (int bit = 0; bit < LOG2_SMALL_GROUPS; bit++)
            log2_widest += uint((ballot(size > 1 << bit) & run) != 0);
        size = rows > 1 ? 1u << log2_widest : size;
    }
    uint leaders = wanted & ~followers;
    if ((leaders >> LANE & 1) != 0) {
        uint at = list + bitCount(leaders & lanes_below()) * (GEOMETRY_COMMANDS * COMMAND_BYTES);
        emit(at, command_call(EARLY, routine));
        if (kind == GEOMETRY_SMALL_SETUP) {
            emit(at, command_group_base(0, slice, rows << SETUP_COUNT_SHIFT | log2_widest));
            emit(at, command_dispatch(divide_up(rows << log2_widest, SETUP_GROUP_SIZE), 1, 1));
        } else {
            emit(at, command_group_base(0, slice, 0));
            emit(at, command_dispatch(size, rows, 1));
        }
    }
    list += bitCount(leaders) * (GEOMETRY_COMMANDS * COMMAND_BYTES);
}

// Four lanes fill one bus transfer of a bin.
void clear_bins(uint words)
{
    uint start = batch.bins / 4 + LANE / 4 * batch.bin_words + LANE % 4;
    for (uint tile = LANE / 4; tile < batch.tile_count; tile += WARP / 4) {
        for (uint word = 0; word < words; word += 4)
            memory[start + word] = 0;
        start += WARP / 4 * batch.bin_words;
    }
}

void main()
{
    bool is_first = gl_WorkGroupID.z != 0;
    uint next_draw = 0, next_instance = 0, next_primitive = 0;
    if (!is_first) {
        next_draw = progress.draw;
        next_instance = progress.instance;
        next_primitive = progress.primitive;
    }
    uint lists[GEOMETRY_STEPS];
    for (uint i = 0; i < GEOMETRY_STEPS; i++)
        lists[i] = batch.geometry_lists + i * batch.geometry_list_bytes;
    uint slice_count = 0, word_count = 0, line_count = 0, run_count = 0, last_routine = STAGE_NONE;

    bool is_full = false;
    while (next_draw < batch.draw_count && !is_full) {
        batch_draw draw = draws[min(next_draw + LANE, batch.draw_count - 1)];
        batch_state state = states[draw.state];
        bool indexed = (state.flags & BATCH_INDEXED) != 0;
        if (draw.source != DRAW_DIRECT)
            read_arguments(draw, indexed);

        // A slice is all that is left of the draw, or of an instance that has been started.
        uint instance = LANE == 0 ? next_instance : 0, primitive = LANE == 0 ? next_primitive : 0;
        uint draw_primitives = draw.instances == 0 ? 0 : primitives_of(draw.count, state);
        uint primitives = min(draw_primitives - primitive, TOO_MANY);
        uint instances = primitive != 0 ? 1 : min(draw.instances - instance, TOO_MANY);
        uint words = divide_up(primitives * instances, SETUP_GROUP_SIZE);
        uint lines = vertex_lines(elements_of(primitives, state) * instances, state);
        uint slice = slice_count + LANE, first_word = word_count, first_line = line_count;
        uint last = min(batch.draw_count - next_draw, batch.max_slices - slice_count) - 1;
        if (last != 0) {
            first_word += subgroupExclusiveAdd(words);
            first_line += subgroupExclusiveAdd(lines);
        }
        bool overflows =
            first_word + words > batch.max_words || first_line + lines > batch.max_vertex_lines;
        last = findLSB(ballot(overflows || primitive != 0 || LANE == min(last, WARP - 1)));
        if (overflows && LANE == last) {
            cut(primitives, instances, state, batch.max_words - first_word,
                batch.max_vertex_lines - first_line);
        }

        bool taken = LANE <= last;
        uint elements = elements_of(primitives, state), records = elements * instances;
        words = divide_up(primitives * instances, SETUP_GROUP_SIZE);
        if (taken) {
            uint record_offset = first_line * RECORD_WORD_BYTES;
            vertex_slices[slice] = vertex_slice(
                records, elements, draw.first + primitive * state.step,
                (state.flags & BATCH_FAN) != 0 ? draw.first : STAGE_NONE,
                draw.first_instance + instance, record_offset,
                indexed ? draw.vertex_offset : draw.first, draw.first_instance, draw.draw_index,
                draw.state);
            setup_slices[slice] = setup_slice(primitives * instances, primitives, elements,
                                              record_offset, primitive, first_word, draw.state);
        }
        uint routines[] = state.geometry_routines;
        uint lanes = primitives * instances;
        bool is_small = routines[GEOMETRY_SMALL_SETUP] != 0 && lanes - 1 < SETUP_MOST_LANES;
        routines[GEOMETRY_SETUP] = is_small ? 0 : routines[GEOMETRY_SETUP];
        routines[GEOMETRY_SMALL_SETUP] = is_small ? routines[GEOMETRY_SMALL_SETUP] : 0;
        uint sizes[GEOMETRY_STEPS];
        sizes[GEOMETRY_STRIPS] = sizes[GEOMETRY_FEEDBACK] = min(words, 1);
        sizes[GEOMETRY_VERTEX] = divide_up(records, VERTEX_GROUP_SIZE);
        sizes[GEOMETRY_SETUP] = words;
        sizes[GEOMETRY_SMALL_SETUP] = max(lanes, SETUP_FEWEST_LANES);
        [[unroll]] for (uint i = 0; i < GEOMETRY_STEPS; i++)
            emit_step(lists[i], i, taken ? routines[i] : 0, sizes[i], slice);

        uint routine = state.fragment_routine, before = subgroupShuffle(routine, LANE - 1);
        bool starts_run = taken && routine != (LANE == 0 ? last_routine : before);
        uint starts = ballot(starts_run);
        if (starts_run) {
            progress.runs[run_count + bitCount(starts & lanes_below())] =
                batch_run(routine, first_word);
        }
        run_count += bitCount(starts);

        // The last lane says where to go on.
        primitive += primitives;
        if (primitive == draw_primitives) {
            primitive = 0;
            instance += instances;
        }
        bool is_done = draw_primitives == 0 || instance == draw.instances;
        next_draw += last + (ballot(is_done) >> last & 1);
        next_instance = subgroupShuffle(is_done ? 0 : instance, last);
        next_primitive = subgroupShuffle(primitive, last);
        last_routine = subgroupShuffle(routine, last);
        word_count = subgroupShuffle(first_word + words, last);
        line_count = subgroupShuffle(first_line + vertex_lines(records, state), last);
        slice_count += last + 1;
        is_full = (ballot(overflows) >> last & 1) != 0 || slice_count == batch.max_slices;
    }

    if (LANE == 0) {
        progress.draw = next_draw;
        progress.instance = next_instance;
        progress.primitive = next_primitive;
        progress.phase =
            (is_first ? TILE_FIRST : 0) | (next_draw < batch.draw_count ? 0 : TILE_LAST);
        progress.run_count = run_count;
        progress.runs[run_count].first_word = word_count;
        // Each list jumps to the next that is not empty.
        uint next = batch.planner;
        for (int i = GEOMETRY_STEPS - 1; i >= 0; i--) {
            uint start = batch.geometry_lists + i * batch.geometry_list_bytes, end = lists[i];
            emit(lists[i], command_jump(EARLY, next));
            next = end != start ? start : next;
        }
    }
    clear_bins(word_count);
}
