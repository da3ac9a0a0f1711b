/* What a simulated device can tell of where its cycles went. */
#ifndef HEDDLE_COSTS_H
#define HEDDLE_COSTS_H

#include <stdint.h>

#define HEDDLE_COST_COUNTERS 32
/* The first counters, issued_* and stall_*. Each cycle of each core adds to one of them. */
#define HEDDLE_CYCLE_USES 10
#define HEDDLE_NO_INSTRUCTION UINT32_MAX

/* An instruction's part of the hardware's counters. */
struct heddle_cost {
    uint32_t pc;           /* HEDDLE_NO_INSTRUCTION takes the rest of its program's part */
    uint64_t memory_lanes; /* as active_lanes, for memory instructions */
    uint64_t splits;       /* runs after which the warp went on with only some of its lanes */
    uint64_t warp_cycles;  /* live warps, summed over cycles; only with no instruction */
    uint64_t counters[HEDDLE_COST_COUNTERS];
};

static inline void heddle_add_cost(struct heddle_cost *sum, const struct heddle_cost *cost)
{
    sum->memory_lanes += cost->memory_lanes;
    sum->splits += cost->splits;
    sum->warp_cycles += cost->warp_cycles;
    for (int i = 0; i < HEDDLE_COST_COUNTERS; i++)
        sum->counters[i] += cost->counters[i];
}

/* Some consecutive cycles of dispatches. */
struct heddle_activity {
    uint64_t warp_cycles, uses[HEDDLE_CYCLE_USES];
};

enum heddle_slice_kind {
    HEDDLE_SLICE_MEMORY, /* a warp waits for the result of the instruction at `pc` */
    HEDDLE_SLICE_QUEUE,  /* for room in the memory queue, which that instruction holds up */
    HEDDLE_SLICE_FETCH,
    HEDDLE_SLICE_BARRIER,
    HEDDLE_SLICE_WARP,     /* from its launch to its end; its waits lie within */
    HEDDLE_SLICE_DISPATCH, /* or a `raster` command; of no core or warp */
    /* Slices were running out, so no wait, or nothing at all, that ends after `start` is given. */
    HEDDLE_SLICE_END_OF_WAITS,
    HEDDLE_SLICE_END_OF_ALL,
};

/* A stretch of time, in cycles since the device was opened. */
struct heddle_slice {
    uint64_t start, end;
    uint32_t program, pc;
    uint16_t group[3];
    uint8_t kind, core, warp;
};

/* The slices to keep: at most `limit`, of those that meet the cycles from `start` to `end`. */
struct heddle_timeline_window {
    uint64_t start, end;
    uint32_t limit;
};

#endif
