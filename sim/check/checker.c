/* checker.c: follows the RTL's commands, launches and issues. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend-rtl/isa/assembly.h"
#include "sim/check/state.h"
#include "sim/emu/observer.h"

static_assert(MODEL_MAX_CORES == HEDDLE_MAX_CORES, "a model has ports for every core");

static bool create_cores(struct checker *checker, const struct heddle_config *config,
                         const struct sim_options *options)
{
    checker->cores = checker->cores_end = calloc(config->cores, sizeof *checker->cores);
    for (uint32_t number = 0; number < config->cores; number++) {
        struct emulator *emu = checker->cores ? emu_create(config, checker->overlay) : NULL;
        if (!emu)
            return false;
        emu->writes = &checker->writes;
        emu->reads = config->cores > 1 ? &checker->reads : NULL;
        struct checked_core *core = checker->cores_end++;
        core->checker = checker;
        core->emu = emu;
        core->number = number;
        if (!emu_observe(emu, options, number, &checker->host->progress))
            return false;
    }
    checker->emu = checker->cores[0].emu;
    return true;
}

struct checker *checker_create(struct host_device *host, const struct sim_options *options)
{
    const struct heddle_config *config = &host->device.config;
    struct checker *checker = calloc(1, sizeof *checker);
    if (!checker)
        return NULL;
    checker->host = host;
    if (!memory_create_with_overlay(&host->memory, &checker->overlay, config->memory_bytes) ||
        !written_words_create(&checker->written, config->memory_bytes) ||
        !races_create(&checker->races, config) || !create_cores(checker, config, options)) {
        checker_destroy(checker);
        return NULL;
    }
    return checker;
}

void checker_reset(struct checker *checker)
{
    for (struct checked_core *core = checker->cores; core < checker->cores_end; core++) {
        emu_reset(core->emu);
        for (int kind = 0; kind < QUEUE_COUNT; kind++)
            core->queues[kind].oldest = core->queues[kind].next;
        core->unlaunched_warps = 0;
    }
    written_words_clear(&checker->written);
    checker->groups.remaining = checker->filling_warps = 0;
    checker->raster = (struct raster_walk){ 0 };
}

void checker_adopt_word(void *user, uint32_t core, enum model_storage storage, uint32_t index,
                        uint32_t word)
{
    struct checker *checker = user;
    struct emulator *emu = checker->cores[core].emu;
    uint32_t lanes = emu->config.subgroup_size;
    switch (storage) {
    case MODEL_VECTORS: emu->vectors[index / lanes][index % lanes] = word; break;
    case MODEL_SCALARS: emu->scalars[index] = word; break;
    case MODEL_SHARED: memcpy(emu->shared + index * sizeof word, &word, sizeof word); break;
    }
    checker->counters_are_unknown = true;
}

void checker_destroy(struct checker *checker)
{
    if (!checker)
        return;
    for (struct checked_core *core = checker->cores; core < checker->cores_end; core++)
        emu_destroy(core->emu);
    races_destroy(&checker->races);
    written_words_destroy(&checker->written);
    memory_destroy(&checker->overlay);
    free(checker->cores);
    free(checker);
}

static bool fail_with(struct checker *checker, const char *place, const char *format,
                      va_list arguments)
{
    char text[256];
    vsnprintf(text, sizeof text, format, arguments);
    return device_fail(&checker->host->device, "check failed in cycle %llu: %s%s",
                       (unsigned long long)checker->host->progress, place, text);
}

bool check_fail(struct checker *checker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(checker, "", format, arguments);
    va_end(arguments);
    return false;
}

bool check_fail_at(struct checked_core *core, uint32_t warp, uint32_t pc, const char *format, ...)
{
    const struct emu_warp *state = &core->emu->warps[warp];
    char instruction[ISA_INSTRUCTION_TEXT_BYTES], place[256], owner[32] = "";
    if (core->emu->config.cores > 1)
        snprintf(owner, sizeof owner, "core %u, ", core->number);
    isa_format_instruction(emu_fetch(core->emu, pc), NULL, instruction);
    snprintf(place, sizeof place,
             "%swarp %u (workgroup %u,%u,%u, subgroup %u), pc %u `%s`: ", owner, warp,
             state->group_id[0], state->group_id[1], state->group_id[2], state->subgroup_id, pc,
             instruction);
    va_list arguments;
    va_start(arguments, format);
    fail_with(core->checker, place, format, arguments);
    va_end(arguments);
    return false;
}

void checker_start(struct checker *checker, uint32_t commands)
{
    memory_discard(&checker->overlay);
    for (struct checked_core *core = checker->cores; core < checker->cores_end; core++)
        emu_start(core->emu, commands);
    races_start_submit(&checker->races);
    checker->command = command_invalidate();
    checker->last_event_cycle = checker->host->progress;
}

/* Where a command writes its 64-bit values, and how many. */
static uint32_t values_written(struct device_record command, uint32_t *address)
{
    *address = command_write_get_address(command) & -sizeof(uint64_t);
    switch (command_get_opcode(command)) {
    case COMMAND_WRITE:
    case COMMAND_TIMESTAMP: return 1;
    case COMMAND_COUNTERS: return COUNTER_COUNT;
    default: return 0;
    }
}

/* The emulator counts instructions and lanes, but must take cycles and cache events on trust. */
static void adopt_timing(struct checker *checker)
{
    enum command_opcode opcode = command_get_opcode(checker->command);
    uint32_t address, count = values_written(checker->command, &address);
    bool is_first_reading = opcode == COMMAND_COUNTERS && checker->counters_are_unknown;
    for (uint32_t i = 0; i < count; i++, address += sizeof(uint64_t)) {
        bool timed = opcode == COMMAND_TIMESTAMP ||
                     (opcode == COMMAND_COUNTERS && i != COUNTER_ISSUED_SCALAR &&
                      i != COUNTER_ISSUED_VECTOR && i != COUNTER_ISSUED_MEMORY &&
                      i != COUNTER_ACTIVE_LANES && i != COUNTER_QUADS);
        uint64_t value;
        memory_read(&checker->host->memory, address, &value, sizeof value);
        if (timed || is_first_reading)
            memory_write(&checker->overlay, address, &value, sizeof value);
        if (is_first_reading)
            checker->emu->counters[i] = value;
    }
    checker->counters_are_unknown &= !is_first_reading;
}

static bool check_core_is_idle(struct checked_core *core, const char *situation)
{
    struct emulator *emu = core->emu;
    uint32_t ready = emu->live_warps & ~emu->barrier_warps;
    if (!check_no_result_is_due(core, situation))
        return false;
    return !ready ||
           check_fail_at(core, __builtin_ctz(ready), emu->warps[__builtin_ctz(ready)].pc,
                         "the RTL %s without issuing this (ready warps: 0x%x)", situation, ready);
}

static bool check_nothing_is_left(struct checker *checker, const char *situation)
{
    for (struct checked_core *core = checker->cores; core < checker->cores_end; core++) {
        if (!check_core_is_idle(core, situation))
            return false;
    }
    if (!check_no_quad_is_left(checker, situation))
        return false;
    return !checker->groups.remaining ||
           check_fail(checker, "the RTL %s with %llu workgroups not launched", situation,
                      (unsigned long long)checker->groups.remaining);
}

/* A core after the first: it hands its counts to that one, and takes on the command's state. */
static void follow_command(struct checked_core *core, struct device_record command)
{
    struct emulator *emu = core->emu;
    for (int i = 0; i < COUNTER_COUNT; i++)
        core->checker->emu->counters[i] += emu->counters[i];
    memset(emu->counters, 0, sizeof emu->counters);

    if (command_get_opcode(command) == COMMAND_SCRATCH) {
        uint32_t log2_words = command_scratch_get_log2_words(command);
        uint32_t earlier_lanes = core->number * emu->config.warps * EMU_LANES;
        command = command_scratch(command_scratch_get_address(command) +
                                      (earlier_lanes * sizeof(uint32_t) << log2_words),
                                  log2_words);
    }
    uint32_t address;
    if (!values_written(command, &address))
        emu_run_command(emu, command);
}

static bool check_command(struct checker *checker, const uint32_t *data)
{
    adopt_timing(checker);
    if (!check_nothing_is_left(checker, "began the next command") || !check_written_words(checker))
        return false;

    uint32_t place = checker->emu->next_command, address;
    checker->command_address = place;
    checker->command = emu_fetch_command(checker->emu);
    if (memcmp(data, &checker->command, sizeof checker->command) != 0)
        return check_fail(checker, "the RTL runs %08x%08x%08x%08x, not the command at 0x%x",
                          data[3], data[2], data[1], data[0], place);
    uint32_t count = values_written(checker->command, &address);
    written_words_add(checker, address, count * sizeof(uint64_t));

    races_start_command(&checker->races);
    for (struct checked_core *core = checker->cores + 1; core < checker->cores_end; core++)
        follow_command(core, checker->command);
    enum emu_command_result result = emu_run_command(checker->emu, checker->command);
    if (result == EMU_DISPATCH)
        checker->groups = group_walk_start(checker->emu);
    if (result == EMU_RASTER)
        raster_walk_start(&checker->raster, checker->command);
    return result != EMU_BAD_COMMAND || check_fail(checker, EMU_BAD_COMMAND_FORMAT, place);
}

/* The emulator starts a whole workgroup with its first warp, so that none passes a barrier early.
 */
static bool check_launch(struct checked_core *core, const struct core_ports *ports)
{
    struct checker *checker = core->checker;
    struct emulator *emu = core->emu;
    uint32_t index = *ports->trace_launch_warp_o, slot = *ports->trace_launch_slot_o;

    if (command_get_opcode(checker->command) == COMMAND_RASTER && core->number == 0) {
        if (!check_fragment_launch(checker, index))
            return false;
    } else if (!core->unlaunched_warps) {
        if (!checker->groups.remaining ||
            slot >= command_program_get_resident_groups(emu->program) ||
            emu->live_warps & emu_slot_warps(emu, slot))
            return check_fail(checker, "the RTL launched warp %u in slot %u, %s", index, slot,
                              checker->groups.remaining ? "which is not free"
                                                        : "with no work left");
        group_walk_launch(&checker->groups, emu, slot);
        core->unlaunched_warps = emu_slot_warps(emu, slot);
    }

    const struct emu_warp *warp = &emu->warps[__builtin_ctz(core->unlaunched_warps)];
    uint64_t group =
        (uint64_t)warp->group_id[2] << 32 | warp->group_id[1] << 16 | warp->group_id[0];
    core->unlaunched_warps &= core->unlaunched_warps - 1;
    if (index == warp->index && *ports->trace_launch_subgroup_o == warp->subgroup_id &&
        *ports->trace_launch_group_o == group)
        return true;
    return check_fail_at(core, warp->index, 0,
                         "the RTL instead launched warp %u as subgroup %u of workgroup 0x%012llx",
                         index, *ports->trace_launch_subgroup_o,
                         (unsigned long long)*ports->trace_launch_group_o);
}

static bool check_issue(struct checked_core *core, uint32_t index, uint32_t pc, uint32_t exec)
{
    struct emulator *emu = core->emu;
    struct emu_warp *warp = &emu->warps[index];

    if (!((emu->live_warps & ~core->unlaunched_warps) >> index & 1))
        return check_fail_at(core, index, pc, "the RTL issued this, but the warp is not live");
    if (emu->barrier_warps >> index & 1)
        return check_fail_at(core, index, pc, "the RTL left the barrier too early");
    if (pc != warp->pc)
        return check_fail_at(core, index, warp->pc, "the RTL went to pc %u instead", pc);
    if (exec != warp->scalars[EMU_EXEC])
        return check_fail_at(core, index, pc,
                             "exec is 0x%08x on the RTL and 0x%08x on the emulator", exec,
                             warp->scalars[EMU_EXEC]);
    return check_run_instruction(core, warp);
}

static bool check_progress(struct checker *checker, const struct model_ports *p)
{
    /* One instruction can miss twice for each lane. */
    uint64_t limit = 20000 + 200 * checker->emu->config.memory_latency;
    uint64_t cycle = checker->host->progress;
    /* A bin full of primitives that cover nothing shows only in the reading of their records. */
    bool rasterizes = command_get_opcode(checker->command) == COMMAND_RASTER && *p->bus_response_i;
    if (rasterizes | *p->trace_command_o)
        checker->last_event_cycle = cycle;
    return cycle - checker->last_event_cycle < limit ||
           (check_nothing_is_left(checker, "stopped making progress") &&
            check_fail(checker, "the RTL stopped making progress in the command at 0x%x",
                       checker->command_address));
}

static bool check_core(struct checked_core *core, const struct core_ports *p)
{
    if (*p->trace_issue_o | *p->trace_load_o | *p->trace_store_o)
        core->checker->last_event_cycle = core->checker->host->progress;
    return (!*p->trace_launch_o || check_launch(core, p)) &&
           (!*p->trace_issue_o || check_issue(core, *p->trace_issue_warp_o, *p->trace_issue_pc_o,
                                              *p->trace_issue_exec_o)) &&
           check_results(core, p);
}

bool checker_cycle(struct checker *checker, const struct model_ports *p)
{
    if (*p->trace_quad_o && !check_quad(checker, *p->trace_quad_warp_o, *p->trace_quad_word_o))
        return false;
    for (struct checked_core *core = checker->cores; core < checker->cores_end; core++) {
        if (!check_core(core, &p->cores[core->number]))
            return false;
    }
    bool writes = *p->bus_valid_o && *p->bus_ready_i && *p->bus_write_o;
    return (!writes || check_bus_write(checker, p)) &&
           (!*p->trace_command_o || check_command(checker, p->trace_command_data_o)) &&
           check_progress(checker, p);
}

bool checker_finish(struct checker *checker)
{
    return command_get_opcode(checker->command) == COMMAND_END ||
           check_fail(checker, "the RTL went idle before the command at 0x%x",
                      checker->emu->next_command);
}
