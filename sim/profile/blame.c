/* blame.c: gives each event that the core counts to an instruction. The hardware says why a cycle
 * issued nothing; this finds what to blame, as docs/profiling.md tells. */
#include <string.h>
#include <sys/param.h>

#include "sim/profile/state.h"

/* The bits of profile_memory_o. */
enum {
    ROUTED_LAST_STEP = 1,
    PLACED_STEP = 2,
    PLACED_LAST_STEP = 4,
    PLACED_SAMPLES = 8,
    HEAD_WAITS = 16, /* or is under way */
    HEAD_SAMPLES = 32,
    HEAD_FINISHES_INSTRUCTION = 64,
};

/* These follow the bus's inputs, which the taps see only after the edge. They go to no program. */
#define BUS_EVENTS                                                                                 \
    (1U << COUNTER_BUS_READS | 1U << COUNTER_BUS_WRITES | 1U << COUNTER_DESCRIPTOR_MISSES)

/* Activity comes in ever longer spans, so that a long run gives only some thousands. */
#define SHORTEST_ACTIVITY 8
#define ACTIVITY_SPANS 1024

static struct access *access_at(struct access_queue *queue, uint32_t index)
{
    return &queue->items[(queue->first + index) % (sizeof queue->items / sizeof *queue->items)];
}

static uint32_t length_of(const struct access_queue *queue)
{
    return queue->end - queue->first;
}

static void push(struct access_queue *queue, struct access access)
{
    *access_at(queue, length_of(queue)) = access;
    queue->end++;
}

static uint32_t pc_at(struct access_queue *queue, uint32_t index)
{
    return index < length_of(queue) ? access_at(queue, index)->pc : HEDDLE_NO_INSTRUCTION;
}

static struct access_queue *queue_of_head(struct watched_core *core, uint32_t flags)
{
    return flags & HEAD_SAMPLES ? &core->sampling : &core->stepping;
}

/* The memory unit works in order, so every warp that waits for it waits for this instruction. */
static uint32_t memory_holder(struct watched_core *core, uint32_t flags)
{
    if (flags & HEAD_WAITS)
        return pc_at(queue_of_head(core, flags), 0);
    struct access_queue *oldest = length_of(&core->stepping) ? &core->stepping : &core->arriving;
    if (length_of(&core->sampling) &&
        (!length_of(oldest) || access_at(&core->sampling, 0)->cycle < access_at(oldest, 0)->cycle))
        oldest = &core->sampling;
    return pc_at(oldest, 0);
}

static uint32_t event_pc(struct watched_core *core, enum device_counter event, uint32_t flags)
{
    switch (event) {
    case COUNTER_BANK_CONFLICTS: return pc_at(&core->arriving, core->routed_count);
    case COUNTER_CACHE_LOOKUPS:
    case COUNTER_CACHE_MISSES: return pc_at(&core->arriving, 0);
    case COUNTER_MEMORY_STEPS: return pc_at(queue_of_head(core, flags), 0);
    default: return HEDDLE_NO_INSTRUCTION;
    }
}

static void follow_accesses(struct watched_core *core, uint32_t flags)
{
    core->routed_count += (flags & ROUTED_LAST_STEP) != 0;
    if (flags & PLACED_STEP && !core->first_is_placed) {
        push(flags & PLACED_SAMPLES ? &core->sampling : &core->stepping,
             *access_at(&core->arriving, 0));
        core->first_is_placed = true;
    }
    if (flags & PLACED_LAST_STEP) {
        core->arriving.first++;
        core->routed_count--;
        core->first_is_placed = false;
    }
    if (flags & HEAD_FINISHES_INSTRUCTION) {
        struct access_queue *queue = queue_of_head(core, flags);
        core->warps[access_at(queue, 0)->warp].access_pc = access_at(queue, 0)->pc;
        queue->first++;
    }
}

/* Warps that wait alike take the blame in turn. NULL for an empty set. */
static struct watched_warp *one_of(struct watched_core *core, uint32_t warps)
{
    if (!warps)
        return NULL;
    uint32_t later = warps & ~1U << core->last_blamed;
    core->last_blamed = __builtin_ctz(later ? later : warps);
    return &core->warps[core->last_blamed];
}

static void count_stall(struct profiler *profiler, struct watched_core *core,
                        const struct core_ports *ports, enum device_counter stall)
{
    const struct pick *pick =
        &core->picks[(profiler->cycle - PICK_TO_COUNT_CYCLES) % (PICK_TO_COUNT_CYCLES + 1)];
    uint32_t awake = pick->live & ~pick->at_barrier & ~pick->missed;
    uint32_t pc = HEDDLE_NO_INSTRUCTION;
    uint32_t before_next = 0,
             after_last = 0; /* warps, whose next or last instruction is to blame */
    switch (stall) {
    case COUNTER_STALL_LANES:
        if (profiler->cycle < core->lanes_free_cycle)
            pc = core->vector_pc;
        else
            before_next = pick->vector_ready;
        break;
    case COUNTER_STALL_QUEUE:
        pc = pick->holder_pc;
        before_next = pc == HEDDLE_NO_INSTRUCTION ? pick->blocked : 0;
        break;
    case COUNTER_STALL_MEMORY:
        pc = pick->holder_pc;
        if (pc == HEDDLE_NO_INSTRUCTION && pick->parked)
            before_next = pick->parked;
        else if (pc == HEDDLE_NO_INSTRUCTION && awake) /* for a result on its way to a register */
            pc = one_of(core, awake)->access_pc;
        break;
    case COUNTER_STALL_REPLAY: before_next = *ports->profile_decoded_o; break;
    case COUNTER_STALL_FETCH: before_next = pick->missed; break;
    case COUNTER_STALL_PIPELINE: after_last = awake & pick->memory_clear & ~pick->parked; break;
    default: after_last = pick->at_barrier;
    }
    if (before_next)
        one_of(core, before_next)->owed[stall]++;
    else
        cost_at(profiler, after_last ? one_of(core, after_last)->pc : pc)->counters[stall]++;
}

static void pay_debts(struct watched_warp *warp, struct heddle_cost *cost)
{
    for (int use = 0; use < HEDDLE_CYCLE_USES; use++) {
        cost->counters[use] += warp->owed[use];
        warp->owed[use] = 0;
    }
}

static void count_issue(struct profiler *profiler, struct watched_core *core,
                        const struct core_ports *ports, enum device_counter use)
{
    const struct heddle_config *config = &profiler->device->config;
    uint32_t number = *ports->trace_issue_warp_o, pc = *ports->trace_issue_pc_o;
    struct watched_warp *warp = &core->warps[number];
    note_issue(profiler, warp, pc, *ports->trace_issue_exec_o, use);
    struct heddle_cost *cost = cost_at(profiler, pc);
    cost->counters[use]++;
    pay_debts(warp, cost);
    if (use == COUNTER_ISSUED_VECTOR) {
        core->vector_pc = pc;
        core->lanes_free_cycle = profiler->cycle + heddle_subgroup_size(config) / config->lanes;
    } else if (use == COUNTER_ISSUED_MEMORY) {
        push(&core->arriving, (struct access){ pc, number, profiler->cycle });
        warp->access_pc = pc;
    }
}

static void watch_core(struct profiler *profiler, uint32_t index, const struct core_ports *ports)
{
    struct watched_core *core = &profiler->cores[index];
    uint32_t events = *ports->profile_events_o & ~BUS_EVENTS, flags = *ports->profile_memory_o;
    struct pick *now = &core->picks[profiler->cycle % (PICK_TO_COUNT_CYCLES + 1)];
    *now = (struct pick){ *ports->profile_live_o,         *ports->profile_at_barrier_o,
                          *ports->profile_missed_o,       *ports->profile_blocked_o,
                          *ports->profile_parked_o,       *ports->profile_memory_clear_o,
                          *ports->profile_vector_ready_o, memory_holder(core, flags) };

    enum device_counter use = __builtin_ctz(events);
    if (use <= COUNTER_ISSUED_MEMORY)
        count_issue(profiler, core, ports, use);
    else
        count_stall(profiler, core, ports, use);
    for (uint32_t rest = events & (events - 1); rest; rest &= rest - 1) {
        enum device_counter event = __builtin_ctz(rest);
        cost_at(profiler, event_pc(core, event, flags))->counters[event]++;
    }
    follow_accesses(core, flags);

    uint32_t live = __builtin_popcount(now->live);
    cost_at(profiler, HEDDLE_NO_INSTRUCTION)->warp_cycles += live;
    profiler->activity.warp_cycles += live;
    profiler->activity.uses[use]++;
    if (profiler->watch.timeline.limit)
        timeline_core(profiler, index, now);
    if (*ports->trace_launch_o) {
        struct watched_warp *warp = &core->warps[*ports->trace_launch_warp_o];
        warp->pc = warp->exec = 0;
        warp->access_pc = HEDDLE_NO_INSTRUCTION;
        warp->launch_cycle = profiler->cycle;
        warp->group = *ports->trace_launch_group_o;
    }
}

static void end_dispatch(struct profiler *profiler)
{
    for (uint32_t i = 0; i < profiler->device->config.cores; i++) {
        struct watched_core *core = &profiler->cores[i];
        memset(core->picks, 0, sizeof core->picks);
        for (int warp = 0; warp < MAX_WARPS; warp++)
            pay_debts(&core->warps[warp], cost_at(profiler, HEDDLE_NO_INSTRUCTION));
    }
    timeline_end_dispatch(profiler);
}

bool profiler_cycle(struct profiler *profiler, const struct model_ports *ports, uint64_t cycle)
{
    bool dispatching = *ports->cores[0].profile_events_o != 0;
    profiler->cycle = cycle;
    if (profiler->dispatching && !dispatching)
        end_dispatch(profiler);
    if (!profiler->dispatching)
        profiler->dispatch_start = cycle;
    profiler->dispatching = dispatching;
    if (*ports->trace_command_o) {
        struct device_record command;
        memcpy(&command, ports->trace_command_data_o, sizeof command);
        return profiler_command(profiler, command);
    }
    if (!dispatching)
        return true;

    for (uint32_t core = 0; core < profiler->device->config.cores; core++)
        watch_core(profiler, core, &ports->cores[core]);
    uint64_t span = ++profiler->dispatch_cycles / ACTIVITY_SPANS;
    if (++profiler->activity_cycles >= MAX(SHORTEST_ACTIVITY, span))
        flush_activity(profiler);
    return check_memory(profiler);
}
