/* emulated.c: what the emulator can tell: how often each instruction runs, and on which lanes. */
#include "sim/emu/emulator.h"
#include "sim/profile/state.h"

bool profiler_run_warp(struct profiler *profiler, struct emulator *emu, struct emu_warp *warp,
                       uint32_t limit)
{
    struct watched_warp *watched = &profiler->cores[0].warps[warp->index];
    uint32_t own = 1U << warp->index;
    for (; limit; limit--) {
        uint32_t pc = warp->pc, exec = warp->scalars[EMU_EXEC];
        if (!emu_run_warp(emu, warp, 1))
            return false;
        const struct emu_op *op = &emu->ops[pc];
        enum device_counter use = op->unit == ISA_UNIT_VECTOR   ? COUNTER_ISSUED_VECTOR
                                  : op->unit == ISA_UNIT_MEMORY ? COUNTER_ISSUED_MEMORY
                                                                : COUNTER_ISSUED_SCALAR;
        note_issue(profiler, watched, pc, exec, use);
        cost_at(profiler, pc)->counters[use]++;
        if (!(emu->live_warps & own))
            watched->exec = 0;
        if (op->in.opcode == ISA_OP_END || op->in.opcode == ISA_OP_BARRIER)
            break;
    }
    return true;
}
