/* What the driver needs of a GPU, whether simulated or on a board. Addresses are byte offsets into
 * device memory. One submit runs at a time, and calls on one device must not overlap. */
#ifndef HEDDLE_DEVICE_H
#define HEDDLE_DEVICE_H

#include "heddle/config.h"
#include <stdbool.h>
#include <stddef.h>

/* A picture for the screen: rows of RGB565 from the top, with no gaps, aligned to 16 bytes. */
#define DEVICE_PICTURE_WIDTH 640
#define DEVICE_PICTURE_HEIGHT 480
#define DEVICE_PICTURE_BYTES (2ULL * DEVICE_PICTURE_WIDTH * DEVICE_PICTURE_HEIGHT)

enum device_status {
    DEVICE_DONE,
    DEVICE_BUSY, /* `wait` timed out */
    DEVICE_LOST, /* `error` says why; `reset` makes the device usable again */
};

#define DEVICE_CORE_WARPS 32 /* at most */
#define DEVICE_MAX_WARPS (HEDDLE_MAX_CORES * DEVICE_CORE_WARPS)

struct device_warp {
    uint32_t core, warp;
    uint32_t subgroup, group[3];
    uint32_t program_address, pc, exec;
    bool waits; /* at the barrier at that pc */
};

struct device {
    const struct device_ops *ops;
    struct heddle_config config;
    uint64_t isa_hash;
    bool counts_cycles; /* if false, timestamps and progress count instructions */
    bool has_screen;    /* see `show` */
    uint8_t *mapped;    /* all of device memory; see `share` */
    uint64_t deadline;  /* unless 0, `wait` on the host runs no further than this progress */
    bool is_stuck;      /* it was lost because its warps can never end */
    char error[512];
};

struct device_ops {
    bool (*read)(struct device *device, uint32_t address, void *data, size_t bytes);
    bool (*write)(struct device *device, uint32_t address, const void *data, size_t bytes);
    /* Starts the list of commands at this address. */
    bool (*submit)(struct device *device, uint32_t commands);
    /* Devices on the host do their work inside this call. */
    enum device_status (*wait)(struct device *device, uint64_t timeout_ns);
    /* Cycles since the device was opened. */
    uint64_t (*progress)(struct device *device);
    /* Abandons the running submit. Memory keeps its contents. */
    bool (*reset)(struct device *device);
    void (*close)(struct device *device);
    /* NULL on the host. Elsewhere `mapped` is a copy, which is kept up only in the ranges that have
     * been shared. They start as zeros, and are aligned to DEVICE_CODE_ALIGNMENT. Name a range
     * as not shared before the core writes it, or shared ones may be read back for nothing. Any
     * thread may call this at any time. */
    void (*share)(struct device *device, uint32_t address, uint32_t bytes, bool shared);
    /* Only with `has_screen`. Shows the picture at this address from the next frame on, even after
     * `close`, until `reset` or the next user of the device turns the screen off. It does
     * not wait for an answer, so only the next `submit` or `wait_for_screen` makes it certain. */
    bool (*show)(struct device *device, uint32_t picture);
    /* Waits until no picture but that of the last `show` is read. */
    enum device_status (*wait_for_screen)(struct device *device, uint64_t timeout_ns);
    /* For a submit that is about to be abandoned. Brings `mapped` up to date, lists the live warps,
     * and returns their number. A board cannot see its warps. */
    size_t (*inspect)(struct device *device, struct device_warp warps[DEVICE_MAX_WARPS]);
};

#endif
