/* host_device.h: what the devices on the host have in common. */
#ifndef HEDDLE_SIM_HOST_DEVICE_H
#define HEDDLE_SIM_HOST_DEVICE_H

#include "sim/livelock.h"
#include "sim/memory.h"
#include "sim/profile/profiler.h"
#include "sim/sim.h"

/* The first member of each kind's own struct. */
struct host_device {
    struct device device;
    const struct host_engine *engine;
    struct memory memory;
    uint64_t progress;
    enum device_status status;
    struct profiler *profiler; /* NULL unless a profile was started */
    struct livelock livelock;
};

/* Functions that fail set device.error. */
struct host_engine {
    size_t size; /* of the kind's struct, which starts as zeros */
    /* Creates the memory, among other things. `close` follows even if this fails. */
    bool (*open)(struct host_device *host, const struct sim_options *options);
    void (*start)(struct host_device *host, uint32_t commands);
    /* Works for well under a millisecond. */
    enum device_status (*advance)(struct host_device *host);
    bool (*reset)(struct host_device *host);
    void (*close)(struct host_device *host);
    size_t (*list_warps)(const struct host_device *host, struct device_warp *warps);
    uint64_t probe_interval; /* see struct livelock */
};

/* How much of this progress `advance` may make before the device's deadline. */
static inline uint32_t host_allowance(const struct host_device *host, uint32_t wanted)
{
    uint64_t deadline = host->device.deadline;
    if (!deadline || deadline >= host->progress + wanted)
        return wanted;
    return deadline > host->progress ? deadline - host->progress : 0;
}

extern const struct host_engine emu_engine, rtl_engine;

/* Sets the device's error, unless it has one already, and returns false. */
__attribute__((format(printf, 2, 3))) bool device_fail(struct device *device, const char *format,
                                                       ...);
/* The same, for memory that could not be had; reads errno. */
bool device_fail_to_allocate(struct device *device);

#endif
