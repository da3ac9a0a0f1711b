/* emu_device.c: the `emu` device. Resident warps take turns, so one may wait for another. */
#include "sim/emu/groups.h"
#include "sim/emu/observer.h"
#include "sim/emu/raster.h"
#include "sim/host_device.h"

#define TURN_INSTRUCTIONS 256
#define PROBE_INSTRUCTIONS (1 << 21)

struct emu_device {
    struct host_device host;
    struct emulator *emu;
    struct group_walk groups;
    struct raster_walk raster;
};

static bool open_emu(struct host_device *host, const struct sim_options *options)
{
    struct emu_device *device = (struct emu_device *)host;
    if (memory_create(&host->memory, options->config.memory_bytes))
        device->emu = emu_create(&options->config, host->memory);
    return (device->emu && emu_observe(device->emu, options, 0, NULL)) ||
           device_fail_to_allocate(&host->device);
}

static void start(struct host_device *host, uint32_t commands)
{
    emu_start(((struct emu_device *)host)->emu, commands);
}

static enum device_status run_command(struct emu_device *device)
{
    uint32_t address = device->emu->next_command;
    struct device_record command = emu_fetch_command(device->emu);
    if (device->host.profiler && !profiler_command(device->host.profiler, command))
        return DEVICE_LOST;

    switch (emu_run_command(device->emu, command)) {
    case EMU_END: return DEVICE_DONE;
    case EMU_DISPATCH: device->groups = group_walk_start(device->emu); break;
    case EMU_RASTER: raster_walk_start(&device->raster, command); break;
    case EMU_NEXT_COMMAND: break;
    case EMU_BAD_COMMAND:
        device_fail(&device->host.device, EMU_BAD_COMMAND_FORMAT, address);
        return DEVICE_LOST;
    }
    return DEVICE_BUSY;
}

static void fill_free_slots(struct emu_device *device)
{
    struct emulator *emu = device->emu;
    uint32_t slots = command_program_get_resident_groups(emu->program);

    for (uint32_t slot = 0; slot < slots && device->groups.remaining; slot++) {
        if (!(emu->live_warps & emu_slot_warps(emu, slot)))
            group_walk_launch(&device->groups, emu, slot);
    }
}

/* Like the core, it closes a warp early at a quad that must wait. */
static void launch_fragments(struct emu_device *device)
{
    struct emulator *emu = device->emu;
    struct raster_walk *walk = &device->raster;

    raster_walk_retire(walk, emu, emu->live_warps);
    for (uint32_t warp = 0; warp < command_program_get_resident_groups(emu->program); warp++) {
        if (emu->live_warps >> warp & 1)
            continue;
        uint32_t count = 0;
        for (; count < emu_warp_quads(emu); count++) {
            uint32_t quad = raster_walk_peek(walk, emu);
            if (!quad || raster_walk_must_wait(walk, quad))
                break;
            raster_walk_take(walk, emu, warp, quad);
        }
        if (!count)
            return;
        emu_launch_fragments(emu, warp, count);
    }
}

static void probe_stores(struct livelock *probe, const struct emulator *emu, bool is_shared)
{
    for (uint32_t lanes = emu->writes->lanes; lanes; lanes &= lanes - 1) {
        uint32_t address = emu->writes->addresses[__builtin_ctz(lanes)], value;
        memcpy(&value, (is_shared ? emu->shared : emu->memory.bytes) + address, sizeof value);
        livelock_note_store(probe, 0, is_shared, address, value);
    }
}

static bool run_warp(struct emu_device *device, struct emu_warp *warp, uint32_t limit)
{
    struct profiler *profiler = device->host.profiler;
    return profiler ? profiler_run_warp(profiler, device->emu, warp, limit)
                    : emu_run_warp(device->emu, warp, limit);
}

/* As emu_run_warp, with the probe looking on for as long as it lasts. */
static bool run_turn(struct emu_device *device, struct emu_warp *warp, uint32_t limit)
{
    struct livelock *probe = &device->host.livelock;
    struct emulator *emu = device->emu;
    for (; limit && probe->is_probing; limit--) {
        const struct emu_op *op = emu_decode(emu, warp->pc);
        if (!op)
            return false;
        struct emu_writes writes;
        writes.lanes = 0;
        livelock_note_issue(probe, 0, warp->index, warp->pc, warp->scalars[EMU_EXEC]);
        emu->writes = &writes;
        run_warp(device, warp, 1);
        probe_stores(probe, emu, op->in.slot == ISA_SLOT_SHARED);
        emu->writes = NULL;
        if (emu_stops_warp(op))
            return true;
    }
    return run_warp(device, warp, limit);
}

static enum device_status advance(struct host_device *host)
{
    struct emu_device *device = (struct emu_device *)host;
    struct emulator *emu = device->emu;
    uint32_t earlier_warps = emu->live_warps;
    if (raster_walk_peek(&device->raster, emu))
        launch_fragments(device);
    else if (device->groups.remaining)
        fill_free_slots(device);
    else if (!emu->live_warps)
        return run_command(device);
    host->livelock.is_probing &= emu->live_warps == earlier_warps;

    for (uint32_t ready = emu->live_warps & ~emu->barrier_warps; ready; ready &= ready - 1) {
        struct emu_warp *warp = &emu->warps[__builtin_ctz(ready)];
        uint64_t before = emu_instruction_count(emu);
        bool is_legal = run_turn(device, warp, host_allowance(host, TURN_INSTRUCTIONS));
        host->progress += emu_instruction_count(emu) - before;
        if (!is_legal) {
            device_fail(&host->device, "warp %u met the illegal instruction 0x%016llx at pc %u",
                        warp->index, (unsigned long long)emu_fetch(emu, warp->pc), warp->pc);
            return DEVICE_LOST;
        }
    }
    return DEVICE_BUSY;
}

static bool reset(struct host_device *host)
{
    struct emu_device *device = (struct emu_device *)host;
    emu_reset(device->emu);
    device->groups.remaining = 0;
    device->raster = (struct raster_walk){ 0 };
    return true;
}

static void close_emu(struct host_device *host)
{
    emu_destroy(((struct emu_device *)host)->emu);
}

static size_t list_warps(const struct host_device *host, struct device_warp *warps)
{
    const struct emulator *emu = ((const struct emu_device *)host)->emu;
    size_t count = 0;
    for (uint32_t live = emu->live_warps; live; live &= live - 1)
        warps[count++] = emu_describe_warp(emu, &emu->warps[__builtin_ctz(live)]);
    return count;
}

const struct host_engine emu_engine = {
    sizeof(struct emu_device), open_emu, start, advance, reset, close_emu, list_warps,
    PROBE_INSTRUCTIONS,
};
