/* results.c: queues what each instruction did on the emulator, and compares the RTL's writes. */
#include <stdio.h>

#include "sim/check/state.h"

#define FAIL_AT(result, ...) check_fail_at(core, (result)->warp, (result)->pc, __VA_ARGS__)
#define PART_LANES 4 /* the texture unit writes so many at a time, to each beat in turn */
#define BOTH_VALUES "0x%08x on the RTL and 0x%08x on the emulator"

static const char *const queue_names[QUEUE_COUNT] = {
    [QUEUE_SCALARS + ISA_UNIT_SCALAR] = "scalar unit's result",
    [QUEUE_SCALARS + ISA_UNIT_VECTOR] = "comparison's result",
    [QUEUE_SCALARS + ISA_UNIT_MEMORY] = "memory unit's scalar result",
    [QUEUE_ALU] = "vector unit's result",
    [QUEUE_LOADS] = "memory unit's vector result",
    [QUEUE_SAMPLES] = "texture unit's result",
    [QUEUE_STORES] = "store",
};

/* NULL if the queue is empty. */
static struct result *oldest(struct checked_core *core, int kind)
{
    struct queue *queue = &core->queues[kind];
    return queue->oldest == queue->next ? NULL : &queue->results[queue->oldest % QUEUE_ENTRIES];
}

static bool fail_unexpected(struct checked_core *core, int kind)
{
    return check_fail(core->checker, "the RTL has a %s that no instruction accounts for",
                      queue_names[kind]);
}

static struct result *add_result(struct checked_core *core, int kind, const struct emu_warp *warp,
                                 uint32_t pc)
{
    struct queue *queue = &core->queues[kind];
    struct result *result = &queue->results[queue->next++ % QUEUE_ENTRIES];
    result->warp = warp->index;
    result->pc = pc;
    result->part = result->lanes_met = result->lanes_read = 0;
    return result;
}

static void add_store(struct checked_core *core, struct result *result, unsigned slot)
{
    struct emulator *emu = core->emu;
    const uint8_t *memory = slot == ISA_SLOT_SHARED ? emu->shared : emu->memory.bytes;
    result->place = slot;
    result->lanes = core->checker->writes.lanes;
    for (uint32_t lanes = result->lanes; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        uint32_t address = result->addresses[lane] = core->checker->writes.addresses[lane];
        memcpy(&result->values[lane], memory + address, sizeof(uint32_t));
        if (slot != ISA_SLOT_SHARED) {
            written_words_add(core->checker, address, sizeof(uint32_t));
            races_add_write(&core->checker->races, core->number, address);
        }
    }
}

static void add_reads(const struct checked_core *core, struct result *result,
                      const struct isa_instruction *in)
{
    unsigned form = isa_info[in->opcode].form;
    const struct emu_writes *reach = form == ISA_FORM_LOAD     ? core->emu->reads
                                     : form == ISA_FORM_ATOMIC ? core->emu->writes
                                                               : NULL;
    if (reach && in->slot != ISA_SLOT_SHARED) {
        result->lanes_read = reach->lanes;
        memcpy(result->addresses, reach->addresses, sizeof result->addresses);
    }
}

static bool lost_a_race(const struct checked_core *core, const struct result *result, uint32_t lane)
{
    return result->lanes_read >> lane & 1 &&
           races_is_open(&core->checker->races, core->number, result->addresses[lane]);
}

/* No instruction has read the register yet, but a later one of the memory unit may have written it.
 */
static bool is_overwritten(const struct checked_core *core, int kind, const struct result *result,
                           uint32_t lane)
{
    const struct queue *queue = &core->queues[kind];
    for (uint32_t i = queue->oldest; i != queue->next; i++) {
        const struct result *later = &queue->results[i % QUEUE_ENTRIES];
        if (later != result && later->place == result->place && later->lanes >> lane & 1)
            return true;
    }
    return false;
}

bool check_run_instruction(struct checked_core *core, struct emu_warp *warp)
{
    struct emulator *emu = core->emu;
    uint32_t pc = warp->pc, exec = warp->scalars[EMU_EXEC];
    const struct emu_op *op = emu_decode(emu, pc);
    if (!op)
        return check_fail_at(core, warp->index, pc, "the instruction is illegal");
    for (int kind = 0; kind < QUEUE_COUNT; kind++) {
        if (core->queues[kind].next - core->queues[kind].oldest > QUEUE_ENTRIES - 4)
            return FAIL_AT(oldest(core, kind), "the RTL never gave the %s", queue_names[kind]);
    }
    emu_run_warp(emu, warp, 1);
    /* Before its write, to acquire, and after it, to release. */
    bool synchronizes = isa_synchronizes(&op->in);
    if (synchronizes)
        races_synchronize(&core->checker->races, core->number);

    unsigned form = isa_info[op->in.opcode].form;
    if (form == ISA_FORM_STORE || form == ISA_FORM_ATOMIC)
        add_store(core, add_result(core, QUEUE_STORES, warp, pc), op->in.slot);
    if (synchronizes)
        races_synchronize(&core->checker->races, core->number);
    if (isa_is_scalar(op->in.dst)) {
        struct result *result = add_result(core, QUEUE_SCALARS + op->unit, warp, pc);
        result->place = &warp->scalars[op->scalar_dst] - emu->scalars;
        result->values[0] = warp->scalars[op->scalar_dst];
        result->lanes = 1;
        add_reads(core, result, &op->in);
    } else if (isa_is_vector(op->in.dst) && form != ISA_FORM_STORE) {
        int kind = op->unit == ISA_UNIT_VECTOR ? QUEUE_ALU
                   : form == ISA_FORM_TEXTURE  ? QUEUE_SAMPLES
                                               : QUEUE_LOADS;
        for (unsigned i = 0; i < isa_result_run(&op->in); i++) {
            struct result *result = add_result(core, kind, warp, pc);
            result->place = &warp->vectors[op->in.dst - ISA_V0 + i] - emu->vectors;
            result->lanes = exec;
            memcpy(result->values, emu->vectors[result->place], sizeof result->values);
            add_reads(core, result, &op->in);
        }
    }
    return true;
}

static bool check_beat(struct checked_core *core, int kind, uint32_t place, uint32_t beat,
                       uint32_t mask, const uint32_t *data)
{
    struct result *result = oldest(core, kind);
    if (!result)
        return fail_unexpected(core, kind);
    uint32_t width = core->emu->config.lanes, beats = core->emu->config.subgroup_size / width;
    uint32_t part_lanes = kind == QUEUE_SAMPLES && width > PART_LANES ? PART_LANES : width;
    if (place != result->place || beat != result->part % beats)
        return FAIL_AT(result, "the RTL wrote beat %u of physical register %u, not beat %u of %u",
                       beat, place, result->part % beats, result->place);

    uint32_t first = beat * width, part = ((1U << part_lanes) - 1)
                                          << result->part / beats * part_lanes;
    uint32_t expected_mask = result->lanes >> first & part;
    if (mask != expected_mask)
        return FAIL_AT(result, "the mask of written lanes is " BOTH_VALUES, mask << first,
                       expected_mask << first);
    for (uint32_t i = 0; i < width; i++) {
        uint32_t lane = first + i;
        if (!(mask >> i & 1) || data[i] == result->values[lane])
            continue;
        if (!lost_a_race(core, result, lane))
            return FAIL_AT(result, "lane %u gets " BOTH_VALUES, lane, data[i],
                           result->values[lane]);
        if (!is_overwritten(core, QUEUE_LOADS, result, lane) &&
            !is_overwritten(core, QUEUE_SAMPLES, result, lane))
            core->emu->vectors[place][lane] = data[i];
    }
    core->queues[kind].oldest += ++result->part * part_lanes == beats * width;
    return true;
}

static bool check_scalar(struct checked_core *core, uint32_t unit, uint32_t place, uint32_t value)
{
    int kind = QUEUE_SCALARS + (int)(unit < ISA_UNIT_MEMORY ? unit : ISA_UNIT_MEMORY);
    struct result *result = oldest(core, kind);
    if (!result)
        return fail_unexpected(core, kind);
    core->queues[kind].oldest++;
    if (place != result->place)
        return FAIL_AT(result, "the RTL wrote physical scalar register %u, not %u", place,
                       result->place);

    const struct isa_instruction *in = &emu_decode(core->emu, result->pc)->in;
    uint32_t differing = value ^ result->values[0];
    if (in->opcode == ISA_OP_S_GET && in->imm == ISA_SYSTEM_CLOCK)
        core->emu->scalars[place] = value;
    else if (differing && lost_a_race(core, result, 0))
        core->emu->scalars[place] =
            is_overwritten(core, kind, result, 0) ? core->emu->scalars[place] : value;
    else if (differing && unit == ISA_UNIT_VECTOR)
        return FAIL_AT(result, "lane %d differs: the result is " BOTH_VALUES,
                       __builtin_ctz(differing), value, result->values[0]);
    else if (differing)
        return FAIL_AT(result, "the result is " BOTH_VALUES, value, result->values[0]);
    return true;
}

/* Lanes may share a word, so only its last value can be compared. */
static bool check_finished_store(struct checked_core *core, const struct result *result)
{
    unsigned opcode = emu_decode(core->emu, result->pc)->in.opcode;
    bool may_skip = opcode == ISA_OP_ATOMIC_CMPSWAP;
    bool reads = isa_info[opcode].form == ISA_FORM_ATOMIC && result->place != ISA_SLOT_SHARED;
    for (uint32_t lanes = result->lanes; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        bool met = result->lanes_met >> lane & 1;
        if (!met && !may_skip)
            return FAIL_AT(result, "lane %d writes 0x%08x to address 0x%x only on the emulator",
                           lane, result->values[lane], result->addresses[lane]);
        if (met && result->rtl_values[lane] != result->values[lane] &&
            !(reads && races_is_contested(&core->checker->races, result->addresses[lane])))
            return FAIL_AT(result, "lane %d leaves address 0x%x at " BOTH_VALUES, lane,
                           result->addresses[lane], result->rtl_values[lane], result->values[lane]);
    }
    core->queues[QUEUE_STORES].oldest++;
    return true;
}

static bool check_store(struct checked_core *core, const struct core_ports *ports)
{
    struct result *result = oldest(core, QUEUE_STORES);
    if (!result)
        return fail_unexpected(core, QUEUE_STORES);
    bool shared = *ports->trace_store_shared_o;

    for (uint32_t words = *ports->trace_store_mask_o; words; words &= words - 1) {
        uint32_t address = ports->trace_store_addresses_o[__builtin_ctz(words)];
        uint32_t value = ports->trace_store_data_o[__builtin_ctz(words)], lanes = 0;
        if (!shared && address >= core->checker->overlay.size)
            continue;
        for (uint32_t lane = 0; lane < EMU_LANES; lane++)
            lanes |= (uint32_t)(result->addresses[lane] == address) << lane;
        lanes &= result->lanes;
        if (!lanes || shared != (result->place == ISA_SLOT_SHARED))
            return FAIL_AT(result, "only the RTL writes 0x%08x to %s address 0x%x", value,
                           shared ? "shared" : "device", address);
        for (result->lanes_met |= lanes; lanes; lanes &= lanes - 1)
            result->rtl_values[__builtin_ctz(lanes)] = value;
    }
    return !*ports->trace_store_last_o || check_finished_store(core, result);
}

bool check_results(struct checked_core *core, const struct core_ports *p)
{
    return (!*p->trace_alu_o ||
            check_beat(core, QUEUE_ALU, *p->trace_alu_register_o, *p->trace_alu_beat_o,
                       *p->trace_alu_mask_o, p->trace_alu_data_o)) &&
           (!*p->trace_load_o ||
            check_beat(core, *p->trace_load_sampled_o ? QUEUE_SAMPLES : QUEUE_LOADS,
                       *p->trace_load_register_o, *p->trace_load_beat_o, *p->trace_load_mask_o,
                       p->trace_load_data_o)) &&
           (!*p->trace_scalar_o ||
            check_scalar(core, *p->trace_scalar_unit_o, *p->trace_scalar_register_o,
                         *p->trace_scalar_data_o)) &&
           (!*p->trace_store_o || check_store(core, p));
}

bool check_no_result_is_due(struct checked_core *core, const char *situation)
{
    for (int kind = 0; kind < QUEUE_COUNT; kind++) {
        const struct result *result = oldest(core, kind);
        if (result)
            return FAIL_AT(result, "the RTL %s without giving the %s", situation,
                           queue_names[kind]);
    }
    return true;
}
