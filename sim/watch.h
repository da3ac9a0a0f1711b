/* watch.h: what the devices on the host can tell of each instruction. It all comes from the
 * emulator, so a watched `rtl` runs as `check`. The callbacks are called from within `wait`. */
#ifndef HEDDLE_SIM_WATCH_H
#define HEDDLE_SIM_WATCH_H

#include "backend-rtl/device/device.h"

#define SIM_MAX_STEP_VALUES 4

/* A register that an instruction wrote, such as "v2", or an access's "offset" or "data". */
struct sim_value {
    char name[8];
    bool is_scalar; /* and so in the first word alone */
    uint32_t words[HEDDLE_MAX_SUBGROUP_SIZE];
};

struct sim_step {
    uint64_t time; /* the cycle of its issue; on `emu`, how many instructions came before */
    struct device_warp warp;
    uint32_t value_count;
    struct sim_value values[SIM_MAX_STEP_VALUES];
};

/* The core gives each of these a defined result, but another GPU need not. */
enum sim_fault_kind {
    SIM_FAULT_INDEX_DIFFERS,    /* a descriptor index, between active lanes */
    SIM_FAULT_INDEX_RANGE,      /* `index` is not below `limit`, the slot's count */
    SIM_FAULT_OFFSET_RANGE,     /* the word at `offset` is not within `limit` bytes */
    SIM_FAULT_UNWRITTEN,        /* the workgroup has not written its shared word at `offset` */
    SIM_FAULT_BARRIER_LANES,    /* only some lanes of the warp reached a barrier */
    SIM_FAULT_BARRIER_DIFFERS,  /* another warp waits at a different one */
    SIM_FAULT_BARRIER_DESERTED, /* another warp ended without reaching it */
};

/* Of the first lane that has it. */
struct sim_fault {
    enum sim_fault_kind kind;
    struct device_warp warp;
    uint32_t lane, slot, index, offset, limit;
    bool writes;
    uint32_t data; /* that a store has for the lane */
};

/* Either callback may be NULL. */
struct sim_watch {
    void (*stepped)(void *user, const struct sim_step *step);
    void (*faulted)(void *user, const struct sim_fault *fault);
    void *user;
};

#endif
