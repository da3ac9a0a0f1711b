/* host_device.c: the device interface, over an engine that runs in short slices. */
#include "sim/host_device.h"

#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "backend-rtl/device/layouts.h"
#include "backend-rtl/isa/isa.h"
#include "heddle/config_file.h"
#include "sim/emu/vector_paths.h"

bool sim_kind_from_name(const char *name, enum sim_kind *kind)
{
    static const char *const names[] = {
        [SIM_RTL] = "rtl", [SIM_EMU] = "emu", [SIM_CHECK] = "check"
    };
    for (enum sim_kind candidate = 0; candidate < SIM_KIND_COUNT; candidate++) {
        if (!strcmp(name, names[candidate])) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}

bool device_fail(struct device *device, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*device->error)
        vsnprintf(device->error, sizeof device->error, format, arguments);
    va_end(arguments);
    return false;
}

bool device_fail_to_allocate(struct device *device)
{
    return device_fail(device, "cannot set up a device with memory_bytes = %u: %s",
                       device->config.memory_bytes, strerror(errno));
}

/* A refused call leaves the device usable, so its error must not hide a later one. */
static struct host_device *begin_call(struct device *device)
{
    struct host_device *host = (struct host_device *)device;
    if (host->status != DEVICE_LOST)
        *device->error = 0;
    return host;
}

static bool check_range(struct device *device, uint32_t address, size_t bytes)
{
    return memory_holds(&begin_call(device)->memory, address, bytes) ||
           device_fail(device, "%zu bytes at 0x%x do not lie in device memory", bytes, address);
}

static bool read_memory(struct device *device, uint32_t address, void *data, size_t bytes)
{
    return check_range(device, address, bytes) && memcpy(data, device->mapped + address, bytes);
}

static bool write_memory(struct device *device, uint32_t address, const void *data, size_t bytes)
{
    return check_range(device, address, bytes) && memcpy(device->mapped + address, data, bytes);
}

static bool submit(struct device *device, uint32_t commands)
{
    struct host_device *host = begin_call(device);
    if (host->status != DEVICE_DONE)
        return device_fail(device, "the last submit has not finished");
    if (commands % DEVICE_RECORD_BYTES)
        return device_fail(device, "commands at 0x%x are not aligned", commands);
    host->engine->start(host, commands);
    host->status = DEVICE_BUSY;
    return true;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static size_t inspect(struct device *device, struct device_warp warps[DEVICE_MAX_WARPS])
{
    const struct host_device *host = (struct host_device *)device;
    return host->engine->list_warps(host, warps);
}

static void look_for_livelock(struct host_device *host)
{
    struct device_warp warps[DEVICE_MAX_WARPS];
    size_t count = inspect(&host->device, warps), waiting = 0;
    if (!livelock_advance(&host->livelock, host->progress, warps, count))
        return;
    for (size_t i = 0; i < count; i++)
        waiting += host->livelock.warps[warps[i].core][warps[i].warp].is_held;
    host->status = DEVICE_LOST;
    host->device.is_stuck = true;
    device_fail(&host->device, "the shader can never end: %s",
                waiting ? "it is deadlocked at a barrier, as every other warp is in a loop that "
                          "changes nothing"
                        : "every warp is in a loop that changes nothing");
}

static enum device_status wait_for_submit(struct device *device, uint64_t timeout_ns)
{
    struct host_device *host = begin_call(device);
    uint64_t start = now_ns();

    /* The application may have changed the rounding mode, or asked for traps. */
    fenv_t callers_environment;
    fegetenv(&callers_environment);
    fesetenv(FE_DFL_ENV);
    while (host->status == DEVICE_BUSY && host_allowance(host, 1)) {
        host->status = host->engine->advance(host);
        if (host->status == DEVICE_BUSY && livelock_is_due(&host->livelock, host->progress))
            look_for_livelock(host);
        if (now_ns() - start >= timeout_ns)
            break;
    }
    fesetenv(&callers_environment);
    return host->status;
}

static uint64_t progress(struct device *device)
{
    return ((struct host_device *)device)->progress;
}

static bool reset(struct device *device)
{
    struct host_device *host = (struct host_device *)device;
    *device->error = 0;
    device->is_stuck = host->livelock.is_probing = false;
    host->status = host->engine->reset(host) ? DEVICE_DONE : DEVICE_LOST;
    return host->status == DEVICE_DONE;
}

static void close_device(struct device *device)
{
    struct host_device *host = (struct host_device *)device;
    host->engine->close(host);
    profiler_destroy(host->profiler);
    memory_destroy(&host->memory);
    free(host);
}

struct device *sim_open(const struct sim_options *options, char *error, size_t error_size)
{
    static const struct device_ops ops = {
        read_memory, write_memory, submit,       wait_for_submit,
        progress,    reset,        close_device, .inspect = inspect,
    };
    if (!heddle_config_validate(&options->config, error, error_size) ||
        !emu_choose_runner(error, error_size))
        return NULL;
    const struct host_engine *engine = options->kind == SIM_EMU ? &emu_engine : &rtl_engine;
    struct host_device *host = calloc(1, engine->size);
    if (!host) {
        snprintf(error, error_size, "out of memory");
        return NULL;
    }
    host->device =
        (struct device){ &ops, options->config, ISA_HASH, sim_counts_cycles(options->kind) };
    host->engine = engine;
    if (!engine->open(host, options)) {
        snprintf(error, error_size, "%s", host->device.error);
        close_device(&host->device);
        return NULL;
    }
    host->device.mapped = host->memory.bytes;
    host->livelock.memory = host->memory;
    if (options->finds_livelocks)
        host->livelock.next_time = host->livelock.interval = engine->probe_interval;
    return &host->device;
}
