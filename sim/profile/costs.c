/* costs.c: a table of costs for each program, handed over whenever the counters are read. */
#include <assert.h>
#include <stdlib.h>

#include "sim/host_device.h"
#include "sim/profile/state.h"

static_assert(COUNTER_STALL_IDLE + 1 == HEDDLE_CYCLE_USES, "the uses of a cycle come first");

bool sim_start_profile(struct device *device, const struct profile_watch *watch)
{
    struct profiler *profiler = calloc(1, sizeof *profiler);
    if (!profiler)
        return false;
    profiler->device = device;
    profiler->watch = *watch;
    ((struct host_device *)device)->profiler = profiler;
    return true;
}

static void drop_tables(struct profiler *profiler)
{
    while (profiler->tables) {
        struct cost_table *table = profiler->tables;
        profiler->tables = table->next;
        free(table->costs);
        free(table);
    }
    profiler->table = NULL;
}

void profiler_destroy(struct profiler *profiler)
{
    if (profiler)
        drop_tables(profiler);
    free(profiler);
}

static struct cost_table *find_table(struct profiler *profiler)
{
    struct cost_table *table = profiler->tables;
    while (table && table->program != profiler->program)
        table = table->next;
    if (table)
        return table;
    table = calloc(1, sizeof *table);
    if (table) {
        table->next = profiler->tables;
        table->program = profiler->program;
        profiler->tables = table;
    }
    return table;
}

static bool make_room(struct cost_table *table, uint32_t pc)
{
    uint32_t capacity = 2 * pc + 1;
    struct heddle_cost *costs = reallocarray(table->costs, capacity, sizeof *costs);
    if (!costs)
        return false;
    memset(costs + table->capacity, 0, (capacity - table->capacity) * sizeof *costs);
    table->costs = costs;
    table->capacity = capacity;
    return true;
}

struct heddle_cost *cost_at(struct profiler *profiler, uint32_t pc)
{
    if (!profiler->table)
        profiler->table = find_table(profiler);
    struct cost_table *table = profiler->table;
    if (table && pc == HEDDLE_NO_INSTRUCTION)
        return &table->rest;
    if (table && (pc < table->capacity || make_room(table, pc)))
        return &table->costs[pc];
    profiler->out_of_memory = true;
    return &profiler->spare;
}

bool check_memory(struct profiler *profiler)
{
    return !profiler->out_of_memory || device_fail(profiler->device, "no memory for the profile");
}

void note_issue(struct profiler *profiler, struct watched_warp *warp, uint32_t pc, uint32_t exec,
                enum device_counter use)
{
    /* An `else` keeps none of the lanes, and the end of an `if` loses none. */
    if (warp->exec & exec && warp->exec & ~exec)
        cost_at(profiler, warp->pc)->splits++;
    warp->pc = pc;
    warp->exec = exec;
    if (use == COUNTER_ISSUED_VECTOR)
        cost_at(profiler, pc)->counters[COUNTER_ACTIVE_LANES] += __builtin_popcount(exec);
    else if (use == COUNTER_ISSUED_MEMORY)
        cost_at(profiler, pc)->memory_lanes += __builtin_popcount(exec);
}

void flush_activity(struct profiler *profiler)
{
    if (profiler->activity_cycles)
        profiler->watch.activity(profiler->watch.user, &profiler->activity);
    profiler->activity = (struct heddle_activity){ 0 };
    profiler->activity_cycles = 0;
}

static void hand_over(const struct profile_watch *watch, struct cost_table *table, uint32_t reading)
{
    uint32_t count = 0;
    for (uint32_t pc = 0; pc < table->capacity; pc++) {
        uint64_t used = 0;
        for (int use = 0; use < HEDDLE_CYCLE_USES; use++)
            used |= table->costs[pc].counters[use];
        table->costs[pc].pc = pc;
        if (used)
            table->costs[count++] = table->costs[pc];
    }
    table->rest.pc = HEDDLE_NO_INSTRUCTION;
    watch->costs(watch->user, reading, table->program, table->costs, count);
    watch->costs(watch->user, reading, table->program, &table->rest, 1);
}

bool profiler_command(struct profiler *profiler, struct device_record command)
{
    if (command_get_opcode(command) == COMMAND_PROGRAM) {
        profiler->program = command_program_get_address(command);
        profiler->table = NULL;
    } else if (command_get_opcode(command) == COMMAND_COUNTERS) {
        for (struct cost_table *table = profiler->tables; table; table = table->next)
            hand_over(&profiler->watch, table, command_counters_get_address(command));
        drop_tables(profiler);
        flush_activity(profiler);
        timeline_flush(profiler);
    }
    return check_memory(profiler);
}
