/* timeline.c: each warp's life and waits, as slices of time. */
#include "sim/profile/state.h"

/* A warp that waits no longer than this would not have issued anyway. */
#define SHORTEST_WAIT_CYCLES 4

void timeline_flush(struct profiler *profiler)
{
    if (profiler->buffered_slices)
        profiler->watch.slices(profiler->watch.user, profiler->slices, profiler->buffered_slices);
    profiler->buffered_slices = 0;
}

/* The last quarter of the slices is kept for whole warps, which then cover far more time. */
static void add_slice(struct profiler *profiler, struct heddle_slice slice)
{
    const struct heddle_timeline_window *window = &profiler->watch.timeline;
    uint32_t count = profiler->slice_count, wait_limit = window->limit - window->limit / 4;
    bool is_wait = slice.kind < WAIT_KINDS;
    slice.end = profiler->cycle;
    slice.program = profiler->program;
    if (slice.end <= window->start || slice.start >= window->end || count >= window->limit ||
        (is_wait && count >= wait_limit))
        return;

    if (profiler->buffered_slices + 2 > SLICE_BUFFER)
        timeline_flush(profiler);
    profiler->slices[profiler->buffered_slices++] = slice;
    count = ++profiler->slice_count;
    if (count == window->limit || count == wait_limit)
        profiler->slices[profiler->buffered_slices++] =
            (struct heddle_slice){ slice.end, slice.end,
                                   .kind = count == window->limit ? HEDDLE_SLICE_END_OF_ALL
                                                                  : HEDDLE_SLICE_END_OF_WAITS };
}

static uint32_t awaited_pc(const struct watched_warp *warp, enum heddle_slice_kind kind,
                           const struct pick *now)
{
    switch (kind) {
    case HEDDLE_SLICE_MEMORY: return warp->access_pc;
    case HEDDLE_SLICE_QUEUE: return now->holder_pc;
    case HEDDLE_SLICE_BARRIER: return warp->pc;
    default: return HEDDLE_NO_INSTRUCTION;
    }
}

void timeline_core(struct profiler *profiler, uint32_t core, const struct pick *now)
{
    struct watched_core *watched = &profiler->cores[core];
    /* The sets must not meet, or slices would overlap. */
    uint32_t awake = now->live & ~now->at_barrier & ~now->missed;
    uint32_t for_memory = awake & (~now->memory_clear | now->parked);
    const uint32_t waiting[WAIT_KINDS] = {
        [HEDDLE_SLICE_MEMORY] = for_memory,
        [HEDDLE_SLICE_QUEUE] = awake & now->blocked & ~for_memory,
        [HEDDLE_SLICE_FETCH] = now->live & now->missed & ~now->at_barrier,
        [HEDDLE_SLICE_BARRIER] = now->live & now->at_barrier,
    };
    for (enum heddle_slice_kind kind = 0; kind < WAIT_KINDS; kind++) {
        for (uint32_t rest = waiting[kind] ^ watched->waiting[kind]; rest; rest &= rest - 1) {
            uint32_t number = __builtin_ctz(rest);
            struct watched_warp *warp = &watched->warps[number];
            if (waiting[kind] >> number & 1)
                warp->wait_starts[kind] = profiler->cycle;
            else if (profiler->cycle - warp->wait_starts[kind] > SHORTEST_WAIT_CYCLES)
                add_slice(profiler, (struct heddle_slice){ warp->wait_starts[kind],
                                                           .pc = awaited_pc(warp, kind, now),
                                                           .kind = kind, core, number });
        }
        watched->waiting[kind] = waiting[kind];
    }
    for (uint32_t ended = watched->live & ~now->live; ended; ended &= ended - 1) {
        uint32_t number = __builtin_ctz(ended);
        uint64_t group = watched->warps[number].group;
        add_slice(profiler, (struct heddle_slice){ watched->warps[number].launch_cycle,
                                                   .group = { group, group >> 16, group >> 32 },
                                                   HEDDLE_SLICE_WARP, core, number });
    }
    watched->live = now->live;
}

void timeline_end_dispatch(struct profiler *profiler)
{
    add_slice(profiler,
              (struct heddle_slice){ profiler->dispatch_start, .kind = HEDDLE_SLICE_DISPATCH });
}
