/* state.h: what the profiler's files share. */
#ifndef HEDDLE_SIM_PROFILE_STATE_H
#define HEDDLE_SIM_PROFILE_STATE_H

#include "sim/model/model.h"
#include "sim/profile/profiler.h"

#define MAX_WARPS 32
/* The scheduler counts a cycle this long after it picks a warp for it, or finds none. */
#define PICK_TO_COUNT_CYCLES 3
#define WAIT_KINDS HEDDLE_SLICE_WARP
#define SLICE_BUFFER 256

struct cost_table {
    struct cost_table *next;
    uint32_t program, capacity;
    struct heddle_cost rest, *costs; /* by pc */
};

/* Memory instructions, oldest first. A warp has at most 15 under way. */
struct access_queue {
    uint32_t first, end;
    struct access {
        uint32_t pc, warp;
        uint64_t cycle; /* of its issue */
    } items[16 * MAX_WARPS];
};

struct watched_warp {
    uint32_t pc, exec;                /* of its last instruction */
    uint32_t access_pc;               /* of its memory instruction that last started or finished */
    uint64_t owed[HEDDLE_CYCLE_USES]; /* stalls for its next instruction */
    uint64_t launch_cycle, wait_starts[WAIT_KINDS];
    uint64_t group;
};

/* The sets of warps that the scheduler picked from. */
struct pick {
    uint32_t live, at_barrier, missed, blocked, parked, memory_clear, vector_ready;
    uint32_t holder_pc; /* what the memory unit was busy with, or HEDDLE_NO_INSTRUCTION */
};

struct watched_core {
    struct watched_warp warps[MAX_WARPS];
    struct pick picks[PICK_TO_COUNT_CYCLES + 1]; /* by cycle, in a ring */
    uint32_t last_blamed;                        /* a warp */
    uint32_t vector_pc;
    uint64_t lanes_free_cycle;

    /* Up to the step queue, and from there on. Texture instructions may be overtaken. */
    struct access_queue arriving, stepping, sampling;
    uint32_t routed_count; /* of those arriving, which have all their steps routed */
    bool first_is_placed;  /* in part, and so is in one of the other queues too */

    uint32_t live, waiting[WAIT_KINDS]; /* as the timeline last saw them */
};

struct profiler {
    struct device *device;
    struct profile_watch watch;
    bool out_of_memory;

    uint32_t program;
    struct cost_table *tables, *table; /* those since the last reading, and the program's */
    struct heddle_cost spare;          /* in place of a cost that there is no memory for */

    uint64_t cycle, dispatch_cycles, dispatch_start;
    bool dispatching;
    struct watched_core cores[MODEL_MAX_CORES];

    struct heddle_activity activity;
    uint64_t activity_cycles;

    uint32_t slice_count, buffered_slices;
    struct heddle_slice slices[SLICE_BUFFER];
};

/* Of the present program. Valid until the next call. */
struct heddle_cost *cost_at(struct profiler *profiler, uint32_t pc);
/* Counts what an instruction does with its lanes, but not its cycle. */
void note_issue(struct profiler *profiler, struct watched_warp *warp, uint32_t pc, uint32_t exec,
                enum device_counter use);
void flush_activity(struct profiler *profiler);
bool check_memory(struct profiler *profiler);

void timeline_core(struct profiler *profiler, uint32_t core, const struct pick *now);
void timeline_end_dispatch(struct profiler *profiler);
void timeline_flush(struct profiler *profiler);

#endif
