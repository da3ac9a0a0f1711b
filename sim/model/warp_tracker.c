#include "sim/model/warp_tracker.h"

#include <inttypes.h>

static uint32_t group_mask(const struct warp_tracker *tracker, const struct device_warp *warp)
{
    uint32_t count = command_program_get_warps_per_group(tracker->program);
    return (uint32_t)((1ULL << count) - 1) << (warp->warp - warp->subgroup);
}

/* A whole workgroup starts with its first warp, so that none seems to pass a barrier early. */
static void note_launch(struct warp_tracker *tracker, uint32_t core, uint32_t subgroup_size,
                        const struct core_ports *ports)
{
    uint32_t first = *ports->trace_launch_warp_o;
    uint32_t count = command_program_get_warps_per_group(tracker->program);
    uint64_t group = *ports->trace_launch_group_o;
    for (uint32_t i = 0; i < count && first + i < DEVICE_CORE_WARPS; i++) {
        uint32_t lanes =
            i + 1 < count ? subgroup_size : command_program_get_last_warp_lanes(tracker->program);
        tracker->cores[core].warps[first + i] = (struct device_warp){
            .core = core,
            .warp = first + i,
            .subgroup = i,
            .group = { (uint16_t)group, (uint16_t)(group >> 16), (uint16_t)(group >> 32) },
            .program_address = command_program_get_address(tracker->program),
            .exec = (1ULL << lanes) - 1,
        };
        tracker->cores[core].live_warps |= 1U << (first + i);
    }
}

static void note_issue(const struct warp_tracker *tracker, struct tracked_core *core,
                       const struct memory *memory, const struct core_ports *ports)
{
    struct device_warp *warp = &core->warps[*ports->trace_issue_warp_o];
    warp->pc = *ports->trace_issue_pc_o;
    warp->exec = *ports->trace_issue_exec_o;

    enum isa_opcode opcode = opcode_of(fetch_instruction(memory, warp->program_address, warp->pc));
    if (opcode == ISA_OP_END)
        core->live_warps &= ~(1U << warp->warp);
    else if (opcode == ISA_OP_BARRIER)
        core->barrier_warps |= 1U << warp->warp;
    else
        return;
    if (!(group_mask(tracker, warp) & core->live_warps & ~core->barrier_warps))
        core->barrier_warps &= ~group_mask(tracker, warp);
}

static void feed_probe(struct livelock *probe, uint32_t core, const struct core_ports *p)
{
    if (*p->trace_issue_o)
        livelock_note_issue(probe, core, *p->trace_issue_warp_o, *p->trace_issue_pc_o,
                            *p->trace_issue_exec_o);
    for (uint32_t words = *p->trace_store_o ? *p->trace_store_mask_o : 0; words; words &= words - 1)
        livelock_note_store(probe, core, *p->trace_store_shared_o,
                            p->trace_store_addresses_o[__builtin_ctz(words)],
                            p->trace_store_data_o[__builtin_ctz(words)]);
    probe->is_probing &= !*p->trace_launch_o;
}

void tracker_cycle(struct warp_tracker *tracker, struct host_device *host,
                   const struct model_ports *ports)
{
    const struct heddle_config *config = &host->device.config;
    for (uint32_t core = 0; core < config->cores; core++) {
        const struct core_ports *p = &ports->cores[core];
        if (*p->trace_launch_o && !*p->trace_launch_subgroup_o)
            note_launch(tracker, core, heddle_subgroup_size(config), p);
        if (*p->trace_issue_o)
            note_issue(tracker, &tracker->cores[core], &host->memory, p);
        if (*p->trace_launch_o | *p->trace_issue_o)
            tracker->last_event_cycle = host->progress;
        if (host->livelock.is_probing)
            feed_probe(&host->livelock, core, p);
    }
    if (*ports->trace_command_o) {
        struct device_record command;
        memcpy(&command, ports->trace_command_data_o, sizeof command);
        if (command_get_opcode(command) == COMMAND_PROGRAM)
            tracker->program = command;
    }
}

size_t tracker_list_warps(const struct warp_tracker *tracker, struct device_warp *warps)
{
    size_t count = 0;
    for (const struct tracked_core *core = tracker->cores; core < tracker->cores + HEDDLE_MAX_CORES;
         core++) {
        for (uint32_t live = core->live_warps; live; live &= live - 1) {
            warps[count] = core->warps[__builtin_ctz(live)];
            warps[count++].waits = core->barrier_warps >> __builtin_ctz(live) & 1;
        }
    }
    return count;
}

bool tracker_check_progress(const struct warp_tracker *tracker, struct host_device *host)
{
    const struct heddle_config *config = &host->device.config;
    uint64_t limit = config->cores * (100000 + 1000ULL * config->memory_latency);
    uint32_t live_warps = 0;
    for (uint32_t core = 0; core < config->cores; core++)
        live_warps |= tracker->cores[core].live_warps;
    if (!live_warps || host->progress - tracker->last_event_cycle < limit)
        return true;
    host->device.is_stuck = true;
    return device_fail(&host->device, "the RTL has issued no instruction since cycle %" PRIu64,
                       tracker->last_event_cycle);
}
