// A round of a batch: takes draws, a lane each, until one of the batch's stores is full, and writes
// their slices and the commands that run their geometry. Direct and indirect draws are alike here.
// A draw with a chain has a round to itself, and so has each list of primitives that it makes.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_control_flow_attributes : require
#include "batch.glsl"

layout(local_size_x = 32, local_size_x_id = LIBRARY_CONSTANT_WARP) in;
layout(constant_id = BATCH_CONSTANT_CHAINS) const bool CHAINS = false;
layout(constant_id = BATCH_CONSTANT_SPREAD) const bool SPREAD = false;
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
layout(binding = BATCH_BINDING_CHAIN) buffer Chain { chain_progress chain; };

// More primitives than a batch holds. Counts stop here, so that their products cannot overflow.
#define TOO_MANY 0xffffu
// Slices of up to 2 to this power workgroups share dispatches.
#define LOG2_SMALL_GROUPS 4

// What the batch holds so far.
uint word_count = 0, run_count = 0, last_routine = STAGE_NONE;
bool is_first_batch;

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
    if (draw.source == DRAW_COUNTED && draw.draw_index >= memory[draw.count / 4]) {
        draw.count = 0;
    } else if (draw.source != DRAW_BYTE_COUNT) {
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
void cut(inout uint primitives, inout uint instances, batch_state state, uint most, uint lines)
{
    uint records = lines / state.vertex_words * RECORD_BLOCK;
    uint whole = min(most / primitives, records / elements_of(primitives, state));
    instances = max(whole, 1);
    if (whole == 0)
        primitives = min(most, primitives_of(records, state));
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

// Four lanes fill one bus transfer of a bin, so an earlier round has cleared up to a multiple of 4.
void clear_bins(uint first_word, uint words)
{
    uint start = batch.bins / 4 + LANE / 4 * batch.bin_words + LANE % 4;
    for (uint tile = LANE / 4; tile < batch.tile_count; tile += WARP / 4) {
        for (uint word = first_word + 3 & ~3u; word < words; word += 4)
            memory[start + word] = 0;
        start += WARP / 4 * batch.bin_words;
    }
}

void save_batch(bool is_last)
{
    progress.phase = (is_first_batch ? TILE_FIRST : 0) | (is_last ? TILE_LAST : 0);
    progress.run_count = run_count;
    progress.runs[run_count].first_word = word_count;
    if (CHAINS)
        progress.last_routine = last_routine;
}

// Has as much of a chain's list set up as the batch can take. `left` is STAGE_NONE at its start.
void take_list(uint left)
{
    uint state_number = chain.slice.state;
    batch_state state = states[state_number];
    primitive_list list = chain.lists[state.drawn_list];
    left = state.listed_setup_routine != 0 ? min(left, list.count) : 0;
    bool starts_run = state.fragment_routine != last_routine;
    uint room = starts_run && run_count == batch.max_slices ? 0 : batch.max_words - word_count;
    uint count = min(left, room * SETUP_GROUP_SIZE), first_word = word_count;
    word_count += divide_up(count, SETUP_GROUP_SIZE);
    if (LANE != 0)
        return;

    uint at = batch.geometry_lists;
    if (count != 0) {
        setup_slices[0] = setup_slice(count, count, 0, list.offset, list.count - left, first_word,
                                      state_number);
        emit(at, command_call(EARLY, state.listed_setup_routine));
        emit(at, command_group_base(0, 0, 0));
        emit(at, command_dispatch(word_count - first_word, 1, 1));
        if (starts_run)
            progress.runs[run_count++] = batch_run(state.fragment_routine, first_word);
        last_routine = state.fragment_routine;
    }
    emit(at, command_jump(EARLY, count < left ? batch.planner : list.resume));
    chain.left = left - count;
    save_batch(false);
}

void take_draws(bool from_start)
{
    uint next_draw = 0, next_instance = 0, next_primitive = 0;
    if (!from_start) {
        next_draw = progress.draw;
        next_instance = progress.instance;
        next_primitive = progress.primitive;
    }
    uint lists[GEOMETRY_STEPS];
    for (uint i = 0; i < GEOMETRY_STEPS; i++)
        lists[i] = batch.geometry_lists + i * batch.geometry_list_bytes;
    // Every slice may start a run.
    uint slice_count = 0, line_count = 0, max_slices = batch.max_slices - run_count;
    uint next = batch.planner;

    bool is_full = CHAINS && max_slices == 0;
    while (next_draw < batch.draw_count && !is_full) {
        batch_draw draw = draws[min(next_draw + LANE, batch.draw_count - 1)];
        batch_state state = states[draw.state];
        uint chained = CHAINS ? ballot(state.chain != 0) : 0;
        bool has_chain = (chained & 1) != 0;
        if (has_chain && slice_count != 0) {
            next = batch.next_round;
            break;
        }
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
        uint last = min(batch.draw_count - next_draw, max_slices - slice_count) - 1;
        if (chained != 0)
            last = min(last, max(findLSB(chained) - 1, 0));
        if (last != 0) {
            first_word += subgroupExclusiveAdd(words);
            first_line += subgroupExclusiveAdd(lines);
        }
        bool overflows =
            first_word + words > batch.max_words || first_line + lines > batch.max_vertex_lines;
        uint most = (batch.max_words - first_word) * SETUP_GROUP_SIZE;
        uint most_lines = batch.max_vertex_lines - first_line;
        if (has_chain) {
            first_word = 0;
            most = state.most_primitives;
            most_lines = state.most_vertex_lines;
            overflows = primitives * instances > most || lines > most_lines;
        }
        last = findLSB(ballot(overflows || primitive != 0 || LANE == min(last, WARP - 1)));
        if (overflows && LANE == last)
            cut(primitives, instances, state, most, most_lines);

        bool taken = LANE <= last;
        uint elements = elements_of(primitives, state), lead = 0;
        if (has_chain && (state.flags & BATCH_NEIGHBORS) != 0) {
            lead = NEIGHBOR_ELEMENTS(primitive, state.step);
            elements +=
                lead + NEIGHBOR_ELEMENTS(draw_primitives - primitive - primitives, state.step);
        }
        uint records = elements * instances;
        words = divide_up(primitives * instances, SETUP_GROUP_SIZE);
        if (taken) {
            uint record_offset = first_line * RECORD_WORD_BYTES;
            vertex_slices[slice] = vertex_slice(
                records, elements, draw.first + primitive * state.step - lead,
                (state.flags & BATCH_FAN) != 0 ? draw.first : STAGE_NONE,
                draw.first_instance + instance, record_offset,
                indexed ? draw.vertex_offset : draw.first, draw.first_instance, draw.draw_index,
                draw.state);
            setup_slice own = setup_slice(primitives * instances, primitives, elements,
                                          record_offset, primitive, first_word, draw.state);
            setup_slices[slice] = own;
            if (has_chain)
                chain.slice = own;
            if (has_chain && state.group_patches != 0) {
                chain.tessellation.control_groups =
                    uint[](divide_up(own.primitives, state.group_patches), 1, 1);
                chain.tessellation.next_patch = chain.tessellation.next_primitive = 0;
            }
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
        bool starts_run = taken && !has_chain && routine != (LANE == 0 ? last_routine : before);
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
        if (has_chain) {
            next = words != 0 ? state.chain : batch.next_round;
            break;
        }
        last_routine = subgroupShuffle(routine, last);
        word_count = subgroupShuffle(first_word + words, last);
        line_count = subgroupShuffle(first_line + vertex_lines(records, state), last);
        slice_count += last + 1;
        is_full = (ballot(overflows) >> last & 1) != 0 || slice_count == max_slices;
    }

    if (LANE == 0) {
        progress.draw = next_draw;
        progress.instance = next_instance;
        progress.primitive = next_primitive;
        save_batch(next_draw >= batch.draw_count);
        if (CHAINS)
            chain.left = 0;
        // Each list jumps to the next that is not empty.
        for (int i = GEOMETRY_STEPS - 1; i >= 0; i--) {
            uint start = batch.geometry_lists + i * batch.geometry_list_bytes, end = lists[i];
            emit(lists[i], command_jump(EARLY, next));
            next = end != start ? start : next;
        }
    }
}

void main()
{
    uint round = gl_WorkGroupID.z;
    is_first_batch = round != ROUND_NEXT_BATCH;
    if (CHAINS && round >= ROUND_MORE_DRAWS) {
        is_first_batch = (progress.phase & TILE_FIRST) != 0;
        run_count = progress.run_count;
        word_count = progress.runs[run_count].first_word;
        last_routine = progress.last_routine;
    }
    uint first_word = word_count;
    uint left = round == ROUND_LIST ? STAGE_NONE : round == ROUND_NEXT_BATCH ? chain.left : 0;
    if (CHAINS && left != 0)
        take_list(left);
    else
        take_draws(round == ROUND_FIRST_BATCH);
    uint parts = SPREAD ? SETUP_PARTS : 1;
    clear_bins(first_word * parts, word_count * parts);
}
