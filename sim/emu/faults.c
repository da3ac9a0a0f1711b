/* faults.c: finds what `--lint` reports, as far as it shows in machine code. */
#include "sim/emu/lanes.h"
#include "sim/emu/observer.h"

#define WORD_BYTES 4U

struct search {
    struct emulator *emu;
    const struct emu_warp *warp;
    const struct emu_op *op;
    uint32_t lanes; /* whose accesses count */
};

static void report(const struct search *s, struct sim_fault fault)
{
    const struct sim_watch *watch = &s->emu->observer->watch;
    unsigned form = isa_info[s->op->in.opcode].form;
    fault.warp = emu_describe_warp(s->emu, s->warp);
    fault.writes = form == ISA_FORM_STORE || form == ISA_FORM_ATOMIC;
    if (form == ISA_FORM_STORE)
        fault.data = s->warp->vectors[s->op->in.dst - ISA_V0][fault.lane];
    watch->faulted(watch->user, &fault);
}

static bool shades_fragments(const struct emulator *emu)
{
    return !emu->group_count[0];
}

/* A helper lane lies outside its primitive, so its indices may be anything. */
static uint32_t without_helpers(const struct emulator *emu, const struct emu_warp *warp)
{
    uint32_t exec = warp->scalars[EMU_EXEC], covered = 0;
    if (!shades_fragments(emu))
        return exec;
    for (uint32_t quad = 0; quad < EMU_WARP_QUADS; quad++) {
        struct device_record word = { { emu->quads[warp->index][quad] } };
        covered |= raster_quad_get_coverage(word) << 4 * quad;
    }
    return exec & covered;
}

static void check_uniformity(const struct search *s, const uint32_t *indices, unsigned slot)
{
    uint32_t exec = s->warp->scalars[EMU_EXEC], others = exec;
    while (others && indices[__builtin_ctz(others)] == indices[__builtin_ctz(exec)])
        others &= others - 1;
    if (others)
        report(s, (struct sim_fault){ SIM_FAULT_INDEX_DIFFERS, .lane = __builtin_ctz(others),
                                      .slot = slot, .index = indices[__builtin_ctz(others)] });
}

/* `offsets` is NULL for a texture, whose coordinates cannot be judged here. */
static void check_binding(const struct search *s, unsigned source, unsigned slot,
                          const uint32_t *offsets)
{
    struct lanes spare;
    const uint32_t *indices = vector_source(s->warp, s->op, source, &spare);
    check_uniformity(s, indices, slot);
    /* The compiler may ask for a size ahead of the test that guards it. */
    if (isa_info[s->op->in.opcode].form == ISA_FORM_SIZE)
        return;

    for (uint32_t lanes = s->lanes; lanes; lanes &= lanes - 1) {
        uint32_t lane = __builtin_ctz(lanes), offset = offsets ? offsets[lane] : 0;
        struct sim_fault fault = {
            SIM_FAULT_INDEX_RANGE, .lane = lane, slot,
            indices[lane],         offset,       command_bind_get_count(s->emu->bindings[slot])
        };
        if (fault.index < fault.limit) {
            fault.kind = SIM_FAULT_OFFSET_RANGE;
            fault.limit =
                buffer_descriptor_get_size_bytes(emu_descriptor(s->emu, slot, fault.index));
            if (!offsets || offset / WORD_BYTES < fault.limit / WORD_BYTES)
                continue;
        }
        report(s, fault);
        return;
    }
}

static uint32_t check_size(const struct search *s, const uint32_t *offsets, uint32_t bytes)
{
    uint32_t outside = 0;
    FOR_EACH_LANE (lane)
        outside |= (uint32_t)(offsets[lane] >= bytes) << lane;
    outside &= s->lanes;
    if (outside)
        report(s, (struct sim_fault){ SIM_FAULT_OFFSET_RANGE, .lane = __builtin_ctz(outside),
                                      s->op->in.slot, 0, offsets[__builtin_ctz(outside)], bytes });
    return s->lanes & ~outside;
}

/* A store of 8 or 16 bits starts by clearing its bytes of the word. */
static bool clears_bytes(const struct search *s, uint32_t lane)
{
    const struct isa_instruction *in = &s->op->in;
    if (in->opcode != ISA_OP_ATOMIC_AND || in->dst != ISA_ZERO)
        return false;
    uint32_t kept = s->warp->vectors[in->c - ISA_V0][lane];
    return kept != UINT32_MAX && kept == (kept & 0x01010101U) * UINT8_MAX;
}

static void check_shared(const struct search *s, const uint32_t *offsets)
{
    uint32_t bytes = command_program_get_shared_bytes(s->emu->program);
    bool *is_written = &s->emu->observer->is_written[s->warp->group_slot * bytes / WORD_BYTES];
    unsigned form = isa_info[s->op->in.opcode].form;
    /* An exchange is also how an atomic store is made. */
    bool reads = form != ISA_FORM_STORE && s->op->in.opcode != ISA_OP_ATOMIC_SWAP;

    for (uint32_t lanes = check_size(s, offsets, bytes); lanes; lanes &= lanes - 1) {
        uint32_t lane = __builtin_ctz(lanes), word = offsets[lane] / WORD_BYTES;
        if (reads && !is_written[word] && !clears_bytes(s, lane)) {
            report(s, (struct sim_fault){ SIM_FAULT_UNWRITTEN, .lane = lane, ISA_SLOT_SHARED, 0,
                                          offsets[lane], bytes });
            reads = false;
        }
        is_written[word] |= form != ISA_FORM_LOAD;
    }
}

static void check_access(const struct search *s)
{
    const struct isa_instruction *in = &s->op->in;
    struct lanes offsets = { 0 };
    if (has_offsets(s->op))
        emu_find_offsets(s->warp, s->op, offsets.words);

    if (in->slot < ISA_BINDING_SLOTS)
        check_binding(s, 1, in->slot, has_offsets(s->op) ? offsets.words : NULL);
    else if (in->slot == ISA_SLOT_SCRATCH)
        check_size(s, offsets.words, WORD_BYTES << command_scratch_get_log2_words(s->emu->scratch));
    else if (in->slot == ISA_SLOT_SHARED && !shades_fragments(s->emu))
        check_shared(s, offsets.words);
    if (in->opcode == ISA_OP_SAMPLE || in->opcode == ISA_OP_GATHER)
        check_binding(s, 2, in->slot + 1, NULL);
}

/* The core's barrier waits for each warp that has not ended to reach any barrier at all, with any
 * lanes. So none of these hangs here. */
static void check_barrier(struct search *s)
{
    const struct emulator *emu = s->emu;
    uint32_t group = emu_slot_warps(emu, s->warp->group_slot);
    uint32_t waiting = group & emu->barrier_warps;
    const struct emu_warp *waiter = waiting ? &emu->warps[__builtin_ctz(waiting)] : NULL;
    uint32_t missing = emu->observer->launch_masks[s->warp->index] & ~s->warp->scalars[EMU_EXEC];

    if (s->op->in.opcode == ISA_OP_END) {
        s->warp = waiter;
        if (waiter)
            report(s, (struct sim_fault){ SIM_FAULT_BARRIER_DESERTED });
    } else if (missing) {
        report(s, (struct sim_fault){ SIM_FAULT_BARRIER_LANES, .lane = __builtin_ctz(missing) });
    } else if (group & ~emu->live_warps) {
        report(s, (struct sim_fault){ SIM_FAULT_BARRIER_DESERTED });
    } else if (waiter && waiter->pc != s->warp->pc + 1) {
        report(s, (struct sim_fault){ SIM_FAULT_BARRIER_DIFFERS });
    }
}

void find_faults(struct emulator *emu, const struct emu_warp *warp, const struct emu_op *op)
{
    struct search search = { emu, warp, op };
    if (isa_info[op->in.opcode].uses & ISA_USES_SLOT) {
        search.lanes = without_helpers(emu, warp);
        check_access(&search);
    } else if (emu_stops_warp(op)) {
        check_barrier(&search);
    }
}
