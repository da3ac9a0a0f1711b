// Writes a list of commands for each tile that has work in this batch: its load, a `raster` for
// each run that touches it, and its store. Each list jumps to the next.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "batch.glsl"
#include "layer_layouts.h"

layout(local_size_x = 32, local_size_x_id = LIBRARY_CONSTANT_WARP) in;
layout(push_constant) uniform Parameters { plan_parameters plan; };
layout(binding = BATCH_BINDING_PROGRESS) readonly buffer Progress { batch_progress progress; };
layout(binding = LAYERS_BINDING_PROGRESS) readonly buffer Layers { layer_progress layers; };
layout(constant_id = PLAN_CONSTANT_FLAGS) const uint FLAGS = 0;

#define HAS(flag) ((FLAGS & (flag)) != 0)

uint first_word_of(uint run)
{
    return progress.runs[run].first_word * (HAS(PLAN_SPREAD) ? SETUP_PARTS : 1);
}

uint runs_that_start_before(uint word)
{
    uint count = 0;
    for (uint run = 0; run < progress.run_count; run += WARP) {
        uint own = min(run + LANE, progress.run_count);
        count += bitCount(ballot(own < progress.run_count && first_word_of(own) < word));
    }
    return count;
}

// A bit for each of up to 32 words of a bin that is not zero.
uint touched_words(uint bin, uint first, uint count)
{
    const uint AT_ONCE = 4; // so that their latencies overlap
    uint touched = 0;
    for (uint start = 0; start < count; start += AT_ONCE) {
        for (uint i = 0; i < AT_ONCE; i++)
            touched |= memory[bin / 4 + (first + start) + i] != 0 ? 1u << start + i : 0;
    }
    return touched & ~0u >> 32 - count;
}

void emit_raster(inout uint at, uint bin, uint run, uint first, uint count)
{
    emit(at, command_call(EARLY, progress.runs[run].routine));
    emit(at, command_raster(TILE_WIDTH, plan.tile_height, bin, first, count, plan.edges));
}

void emit_run(inout uint at, uint bin, uint run)
{
    uint first = STAGE_NONE, last = 0, end = first_word_of(run + 1), word = first_word_of(run);
    if (HAS(PLAN_LAYERS)) {
        word = max(word, layers.first_word);
        end = min(end, layers.end_word);
    }
    for (; word < end; word += 32) {
        uint touched = touched_words(bin, word, min(end - word, 32));
        first = touched != 0 ? min(first, word + findLSB(touched)) : first;
        last = touched != 0 ? word + findMSB(touched) : last;
    }
    if (first != STAGE_NONE)
        emit_raster(at, bin, run, first, last - first + 1);
}

// Small draws that change the fragment routine make runs of one word. Of those, each tile visits
// only its own.
void emit_runs(inout uint at, uint bin, bool exists)
{
    uint run = 0, end = progress.run_count;
    if (HAS(PLAN_LAYERS)) {
        run = max(runs_that_start_before(layers.first_word + 1), 1) - 1;
        end = runs_that_start_before(layers.end_word);
    }
    while (run < end) {
        uint own = min(run + LANE, end - 1), singles = 0;
        if (end > 1) {
            uint words = first_word_of(own + 1) - first_word_of(own);
            uint single = ballot(words == 1 && own == run + LANE);
            singles = bitCount(single & ~(single + 1));
        }
        if (exists && singles == 0)
            emit_run(at, bin, run);
        if (exists && singles != 0) {
            uint word = first_word_of(run);
            for (uint rest = touched_words(bin, word, singles); rest != 0; rest &= rest - 1)
                emit_raster(at, bin, run + findLSB(rest), word + findLSB(rest), 1);
        }
        run += max(singles, 1);
    }
}

bool meets_clear(uint x, uint y)
{
    tile_box box = plan.clear_box;
    return x < box.right && x + TILE_WIDTH > box.left && y < box.bottom &&
           y + plan.tile_height > box.top;
}

void main()
{
    uint tile = gl_GlobalInvocationID.x;
    uint row = uint((float(tile) + 0.5) * plan.column_share);
    uint x = plan.left + (tile - row * plan.columns) * TILE_WIDTH;
    uint y = plan.top + row * plan.tile_height;
    uint list_bytes = (TILE_COMMANDS + TILE_RUN_COMMANDS * progress.run_count) * COMMAND_BYTES;
    uint list = plan.tile_lists + tile * list_bytes, phase = progress.phase;

    uint runs = list + 2 * COMMAND_BYTES, at = runs;
    emit_runs(at, plan.bins + tile * plan.bin_words * 4, tile < plan.tile_count);
    if (tile >= plan.tile_count)
        return;
    bool is_touched = at != runs;
    bool has_work = is_touched || ((plan.untouched_phases >> phase & 1) != 0 && meets_clear(x, y));
    uint z = phase | (HAS(PLAN_LAYERS | PLAN_VIEWS) ? layers.layer << TILE_LAYER_SHIFT : 0);
    if (has_work) {
        uint head = list;
        emit(head, command_group_base(x, y, z | TILE_BEFORE | (is_touched ? 0 : TILE_AFTER)));
        emit(head, command_dispatch(1, 1, 1));
    } else {
        at = list;
    }
    if (is_touched) {
        emit(at, command_call(EARLY, plan.tile_routine));
        emit(at, command_group_base(x, y, z | TILE_AFTER));
        emit(at, command_dispatch(1, 1, 1));
    }

    // Idle tiles are passed over, but for the first of each warp, which the warp before jumps to.
    uint later = ballot(has_work) >> LANE >> 1;
    uint next = later != 0 ? tile + 1 + findLSB(later) : (tile | WARP - 1) + 1;
    uint end = (phase & TILE_LAST) != 0 ? plan.finish : plan.next_batch;
    if (HAS(PLAN_LAYERS) && layers.following != 0)
        end = plan.next_layer;
    uint target = next < plan.tile_count ? plan.tile_lists + next * list_bytes : end;
    if (has_work || LANE == 0)
        emit(at, command_jump(EARLY, target));
}
