/* warp.c: runs a warp; the scalar and vector units. */
#include <stdlib.h>

#include "sim/emu/lanes.h"

// clang-format off
#define INTEGER_COMPARISONS(X) \
    X(IEQ, ieq) X(INE, ine) X(ILT, ilt) X(ILE, ile) X(ULT, ult) X(ULE, ule)
#define SCALAR_CASE(opcode, value) case opcode: *dst = (value); break;
#define SCALAR_SOURCE(name) (name)
#define SCALAR_COMPARISON_CASES(NAME, name) \
    case ISA_OP_S_##NAME: *dst = -arith_##name(a, b); break; \
    case ISA_OP_B_##NAME: return arith_##name(a, b) ? op->in.target : next;
// clang-format on

static inline const uint32_t *modified_source(const struct emu_warp *warp, const struct emu_op *op,
                                              unsigned source, struct lanes spares[2])
{
    const uint32_t *words = vector_source(warp, op, source, &spares[0]);
    if (!((op->in.neg | op->in.abs) >> source & 1))
        return words;
    uint32_t cleared = (uint32_t)(op->in.abs >> source) << 31;
    uint32_t flipped = (uint32_t)(op->in.neg >> source) << 31;
    FOR_EACH_LANE (lane)
        spares[1].words[lane] = (words[lane] & ~cleared) ^ flipped;
    return spares[1].words;
}

static inline void run_vector_op(const struct emu_warp *warp, const struct emu_op *op)
{
    struct lanes spares[3][2], result;
    const uint32_t *a = modified_source(warp, op, 0, spares[0]);
    const uint32_t *b = modified_source(warp, op, 1, spares[1]);
    const uint32_t *c = modified_source(warp, op, 2, spares[2]);

    switch (op->in.opcode) {
        VECTOR_CASE(ISA_OP_V_MOV, a[lane])
        VECTOR_CASE(ISA_OP_V_SEL, arith_sel(c[lane] & lane_bits[lane], a[lane], b[lane]))
        ISA_VECTOR_RESULTS(VECTOR_CASE, LANE_SOURCE)
    default: abort();
    }

    if (isa_is_vector(op->in.dst)) {
        write_active_lanes(warp, op, &result);
        return;
    }
    uint32_t mask = 0;
    FOR_EACH_LANE (lane)
        mask |= -result.words[lane] & lane_bits[lane];
    warp->scalars[op->scalar_dst] = mask & warp->scalars[EMU_EXEC];
}

static uint32_t system_value(const struct emulator *emu, const struct emu_warp *warp,
                             enum isa_system_value value)
{
    switch (value) {
    case ISA_SYSTEM_GROUP_ID_X:
    case ISA_SYSTEM_GROUP_ID_Y:
    case ISA_SYSTEM_GROUP_ID_Z: return warp->group_id[value - ISA_SYSTEM_GROUP_ID_X];
    case ISA_SYSTEM_GROUP_COUNT_X:
    case ISA_SYSTEM_GROUP_COUNT_Y:
    case ISA_SYSTEM_GROUP_COUNT_Z: return emu->group_count[value - ISA_SYSTEM_GROUP_COUNT_X];
    case ISA_SYSTEM_SUBGROUP_ID: return warp->subgroup_id;
    case ISA_SYSTEM_CLOCK: return emu_instruction_count(emu);
    default: abort();
    }
}

/* Returns the next pc. */
static inline uint32_t run_scalar_op(const struct emulator *emu, const struct emu_warp *warp,
                                     const struct emu_op *op, uint32_t next)
{
    uint32_t a = scalar_source(warp, op, 0), b = scalar_source(warp, op, 1);
    uint32_t c = scalar_source(warp, op, 2);
    uint32_t *dst = &warp->scalars[op->scalar_dst], *exec = &warp->scalars[EMU_EXEC];

    switch (op->in.opcode) {
        ISA_SCALAR_RESULTS(SCALAR_CASE, SCALAR_SOURCE)
        INTEGER_COMPARISONS(SCALAR_COMPARISON_CASES)
    case ISA_OP_NOP:
    case ISA_OP_FENCE: break;
    case ISA_OP_S_MOV: *dst = b; break;
    case ISA_OP_S_SEL: *dst = c ? a : b; break;
    case ISA_OP_S_BLEND: *dst = b ^ ((a ^ b) & c); break;
    case ISA_OP_S_FIND_LSB: *dst = a ? __builtin_ctz(a) : 0; break;
    case ISA_OP_S_GET: *dst = system_value(emu, warp, op->in.imm); break;
    case ISA_OP_S_DESCRIPTORS:
        *dst = command_bind_get_address(emu->bindings[op->in.slot]) & -DEVICE_RECORD_BYTES;
        break;
    case ISA_OP_S_DESCRIPTOR_COUNT:
        *dst = command_bind_get_count(emu->bindings[op->in.slot]);
        break;
    case ISA_OP_JUMP: return op->in.target;
    case ISA_OP_CALL: *dst = next; return op->in.target;
    case ISA_OP_RETURN: return a % ISA_MAX_INSTRUCTIONS;
    case ISA_OP_IF:
        *dst = *exec & ~a;
        *exec &= a;
        return *exec ? next : op->in.target;
    case ISA_OP_ELSE:
        *dst = *exec;
        *exec = a & emu_all_lanes(emu);
        return *exec ? next : op->in.target;
    case ISA_OP_BREAK:
        *dst = b | (*exec & a);
        *exec &= ~a;
        return *exec ? next : op->in.target;
    case ISA_OP_LOOP: *exec &= a; return *exec ? op->in.target : next;
    default: abort();
    }
    *exec &= emu_all_lanes(emu);
    return next;
}

/* A warp that ends also counts as having reached its workgroup's barrier. */
static void stop_warp(struct emulator *emu, const struct emu_warp *warp, bool ends)
{
    if (ends)
        emu->live_warps &= ~(1U << warp->index);
    else
        emu->barrier_warps |= 1U << warp->index;
    uint32_t group = emu_slot_warps(emu, warp->group_slot);
    if (!(group & emu->live_warps & ~emu->barrier_warps))
        emu->barrier_warps &= ~group;
}

VECTORIZED bool ON_PATH(emu_run_warp)(struct emulator *emu, struct emu_warp *warp, uint32_t limit)
{
    const struct emu_op *ops = emu->ops;
    uint32_t pc = warp->pc;

    for (; limit; limit--) {
        const struct emu_op *op = &ops[pc];
        if (op->generation != emu->generation && !emu_decode(emu, pc)) {
            warp->pc = pc;
            return false;
        }
        pc = (pc + 1) % ISA_MAX_INSTRUCTIONS;

        if (op->unit == ISA_UNIT_VECTOR) {
            emu->counters[COUNTER_ISSUED_VECTOR]++;
            emu->counters[COUNTER_ACTIVE_LANES] += arith_popcount(warp->scalars[EMU_EXEC]);
            run_vector_op(warp, op);
        } else if (op->unit == ISA_UNIT_MEMORY) {
            emu->counters[COUNTER_ISSUED_MEMORY]++;
            ON_PATH(emu_run_memory_op)(emu, warp, op);
        } else {
            emu->counters[COUNTER_ISSUED_SCALAR]++;
            if (emu_stops_warp(op)) {
                stop_warp(emu, warp, op->in.opcode == ISA_OP_END);
                break;
            }
            pc = run_scalar_op(emu, warp, op, pc);
        }
    }
    warp->pc = pc;
    return true;
}
