/* profiler.h: shares out a simulated device's counters among instructions. It only looks on. */
#ifndef HEDDLE_SIM_PROFILER_H
#define HEDDLE_SIM_PROFILER_H

#include "backend-rtl/device/device.h"
#include "backend-rtl/device/layouts.h"
#include "heddle/costs.h"

/* Called from within `wait`. Programs go by their addresses. */
struct profile_watch {
    /* What one program has cost since the last `counters` command. `reading` is the address that
     * the present one writes to. */
    void (*costs)(void *user, uint32_t reading, uint32_t program, const struct heddle_cost *costs,
                  size_t count);
    void (*activity)(void *user, const struct heddle_activity *activity);
    void (*slices)(void *user, struct heddle_slice *slices, size_t count); /* it may change them */
    void *user;
    struct heddle_timeline_window timeline;
};

/* For a device from sim_open, before its first submit. False if memory runs out. */
bool sim_start_profile(struct device *device, const struct profile_watch *watch);

/* The rest is for the devices. Those that return false have lost the device, and set its error. */
struct emu_warp;
struct emulator;
struct model_ports;
struct profiler;

/* Accepts NULL. */
void profiler_destroy(struct profiler *profiler);
/* Before each clock edge of the RTL. */
bool profiler_cycle(struct profiler *profiler, const struct model_ports *ports, uint64_t cycle);
/* The emulator tells of its commands, and runs its warps through this in place of emu_run_warp. */
bool profiler_command(struct profiler *profiler, struct device_record command);
bool profiler_run_warp(struct profiler *profiler, struct emulator *emu, struct emu_warp *warp,
                       uint32_t limit);

#endif
