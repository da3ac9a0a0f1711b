/* observer.h: runs a warp an instruction at a time, and tells a sim_watch about each. */
#ifndef HEDDLE_SIM_EMU_OBSERVER_H
#define HEDDLE_SIM_EMU_OBSERVER_H

#include "sim/emu/emulator.h"
#include "sim/watch.h"

struct emu_observer {
    struct sim_watch watch;
    struct sim_span span;  /* of the steps that are wanted */
    const uint64_t *cycle; /* NULL on `emu` */
    uint32_t core;
    uint32_t launch_masks[EMU_MAX_WARPS];
    bool is_written[EMU_MAX_SHARED_BYTES / sizeof(uint32_t)];
};

/* Does nothing unless the options have a watch. False, with errno set, if out of memory. */
bool emu_observe(struct emulator *emu, const struct sim_options *options, uint32_t core,
                 const uint64_t *cycle);
void observer_note_launch(struct emulator *emu, const struct emu_warp *warp);

/* A warp that waits is placed at its barrier, and any other at its next instruction. */
struct device_warp emu_describe_warp(const struct emulator *emu, const struct emu_warp *warp);
/* The byte offset of each lane of a load, store or atomic. */
void emu_find_offsets(const struct emu_warp *warp, const struct emu_op *op, uint32_t *offsets);

/* faults.c: looks at an instruction that is about to run. */
void find_faults(struct emulator *emu, const struct emu_warp *warp, const struct emu_op *op);

static inline bool has_offsets(const struct emu_op *op)
{
    unsigned form = isa_info[op->in.opcode].form;
    return form == ISA_FORM_LOAD || form == ISA_FORM_STORE || form == ISA_FORM_ATOMIC;
}

#endif
