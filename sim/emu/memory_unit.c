/* memory_unit.c: descriptors, loads, stores, atomics, shuffles and special functions. */
#include <stdlib.h>

#include "backend-rtl/isa/special.h"
#include "sim/emu/lanes.h"

#define WORD_BYTES 4U

/* Word i, if i < words, is at byte start + (i << word_shift) of the memory. */
struct region {
    uint32_t start, words, word_shift;
};

/* The words that an instruction reaches. */
struct reach {
    struct lanes offsets;
    struct lanes addresses; /* 0 where out of range */
    struct lanes in_range;  /* all ones or zero */
    uint32_t lanes;         /* active and in range */
    uint8_t *memory;
};

/* Cuts the region short at the end of device memory. */
static inline struct region device_region(const struct emulator *emu, uint32_t start,
                                          uint32_t words, uint32_t word_shift)
{
    start &= -DEVICE_BUFFER_ALIGNMENT;
    uint32_t room = start < emu->memory.size ? (emu->memory.size - start) >> word_shift : 0;
    return (struct region){ start, arith_umin(words, room), word_shift };
}

static inline struct region region_of(const struct emulator *emu, const struct emu_warp *warp,
                                      unsigned slot, uint32_t index)
{
    enum { WORD_SHIFT = 2, ROW_SHIFT = 7 }; /* a row of scratch has a word for each lane */

    if (slot == ISA_SLOT_SHARED) {
        uint32_t bytes = command_program_get_shared_bytes(emu->program) & -DEVICE_BUFFER_ALIGNMENT;
        return (struct region){ warp->shared_slot * bytes, bytes / WORD_BYTES, WORD_SHIFT };
    }
    if (slot == ISA_SLOT_SCRATCH) {
        uint32_t log2_words = command_scratch_get_log2_words(emu->scratch);
        uint32_t start = command_scratch_get_address(emu->scratch);
        return device_region(emu, start + (warp->index << log2_words << ROW_SHIFT),
                             1U << log2_words, ROW_SHIFT);
    }
    if (!emu->config.descriptor_unit)
        return device_region(emu, 0, UINT32_MAX, WORD_SHIFT);
    struct device_record buffer = emu_descriptor(emu, slot, index);
    return device_region(emu, buffer_descriptor_get_address(buffer),
                         buffer_descriptor_get_size_bytes(buffer) / WORD_BYTES, WORD_SHIFT);
}

static inline uint8_t *memory_of(struct emulator *emu, const struct emu_op *op)
{
    return op->in.slot == ISA_SLOT_SHARED ? emu->shared : emu->memory.bytes;
}

static inline uint32_t load_word(const uint8_t *memory, uint32_t address)
{
    uint32_t word;
    memcpy(&word, memory + address, sizeof word);
    return word;
}

static inline void reach_lane(struct reach *reach, uint32_t lane, struct region region,
                              uint32_t lane_bytes)
{
    uint32_t word = reach->offsets.words[lane] / WORD_BYTES, in_range = -(word < region.words);
    reach->in_range.words[lane] = in_range;
    reach->addresses.words[lane] =
        (region.start + (word << region.word_shift) + lane * lane_bytes) & in_range;
}

static inline bool has_index_per_lane(const struct emu_op *op)
{
    return isa_is_vector(op->in.b) && op->in.slot < ISA_BINDING_SLOTS;
}

static inline void count_out_of_bounds(struct emulator *emu, const struct emu_op *op, bool happened)
{
    emu->counters[COUNTER_OUT_OF_BOUNDS] += happened && op->in.slot < ISA_BINDING_SLOTS;
}

static inline void find_reach(struct emulator *emu, const struct emu_warp *warp,
                              const struct emu_op *op, struct reach *reach)
{
    struct lanes spare;
    const uint32_t *a = vector_source(warp, op, 0, &spare);
    uint32_t added = op->in.offset + scalar_source(warp, op, 2); /* an atomic's c reads as 0 */
    FOR_EACH_LANE (lane)
        reach->offsets.words[lane] = a[lane] + added;

    if (has_index_per_lane(op)) {
        const uint32_t *indices = warp->vectors[op->in.b - ISA_V0];
        FOR_EACH_LANE (lane)
            reach_lane(reach, lane, region_of(emu, warp, op->in.slot, indices[lane]), 0);
    } else {
        struct region region = region_of(emu, warp, op->in.slot, scalar_source(warp, op, 1));
        uint32_t lane_bytes = op->in.slot == ISA_SLOT_SCRATCH ? WORD_BYTES : 0;
        FOR_EACH_LANE (lane)
            reach_lane(reach, lane, region, lane_bytes);
    }

    uint32_t lanes = 0, exec = warp->scalars[EMU_EXEC];
    FOR_EACH_LANE (lane)
        lanes |= reach->in_range.words[lane] & lane_bits[lane];
    count_out_of_bounds(emu, op, exec & ~lanes);
    reach->lanes = exec & lanes;
    reach->memory = memory_of(emu, op);
}

static inline bool is_consecutive(const struct reach *reach)
{
    uint32_t strays = 0, first = reach->addresses.words[0];
    FOR_EACH_LANE (lane)
        strays |= (reach->addresses.words[lane] ^ (first + lane * WORD_BYTES)) |
                  ~reach->in_range.words[lane];
    return !strays;
}

static inline void report_reach(struct emu_writes *report, const struct reach *reach)
{
    if (report) {
        report->lanes = reach->lanes;
        memcpy(report->addresses, reach->addresses.words, sizeof reach->addresses);
    }
}

static inline void load(struct emulator *emu, const struct emu_warp *warp, const struct emu_op *op,
                        struct lanes *result)
{
    struct reach reach;
    find_reach(emu, warp, op, &reach);
    report_reach(emu->reads, &reach);
    if (is_consecutive(&reach)) {
        const uint8_t *first = reach.memory + reach.addresses.words[0];
        FOR_EACH_LANE (lane)
            result->words[lane] = load_word(first, lane * WORD_BYTES);
        return;
    }
    FOR_EACH_LANE (lane)
        result->words[lane] =
            load_word(reach.memory, reach.addresses.words[lane]) & reach.in_range.words[lane];
}

static inline uint32_t scalar_load(struct emulator *emu, const struct emu_warp *warp,
                                   const struct emu_op *op)
{
    struct region region = region_of(emu, warp, op->in.slot, scalar_source(warp, op, 1));
    uint32_t word =
        (scalar_source(warp, op, 0) + scalar_source(warp, op, 2) + op->in.offset) / WORD_BYTES;
    count_out_of_bounds(emu, op, word >= region.words);
    uint32_t address = region.start + (word << region.word_shift);
    if (emu->reads)
        *emu->reads = (struct emu_writes){ word < region.words, { address } };
    return word < region.words ? load_word(memory_of(emu, op), address) : 0;
}

static inline void store_lanes(const struct reach *reach, const uint32_t *data, uint32_t lanes)
{
    for (lanes &= reach->lanes; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        memcpy(reach->memory + reach->addresses.words[lane], &data[lane], WORD_BYTES);
    }
}

/* The core keeps the low bits of an index, and whether any other is set. */
static inline uint32_t saturated_index(uint32_t index)
{
    uint32_t low = index & ((1U << DEVICE_DESCRIPTOR_INDEX_BITS) - 1);
    return low | (uint32_t)(low != index) << DEVICE_DESCRIPTOR_INDEX_BITS;
}

/* Lanes may race through descriptors that overlap, so this takes the steps of coalescer.sv. Each
 * serves the lanes of a beat that have its leader's index and line. */
static inline void store_in_core_order(const struct emulator *emu, const struct reach *reach,
                                       const uint32_t *indices, const uint32_t *data, uint32_t exec)
{
    uint32_t width = emu->config.lanes;
    uint32_t line_bytes = heddle_shared_banks(&emu->config) * WORD_BYTES;

    for (uint32_t first = 0; first < EMU_LANES; first += width) {
        uint32_t waiting = exec & ((1U << width) - 1) << first;
        uint32_t leader = first, next = first + width - 1;
        for (bool choose_lowest = true; waiting; choose_lowest = !choose_lowest) {
            uint32_t offset = reach->offsets.words[leader],
                     index = saturated_index(indices[leader]);
            uint32_t step = 0;
            FOR_EACH_LANE (lane)
                step |= (arith_ult(reach->offsets.words[lane] ^ offset, line_bytes) &
                         arith_ieq(saturated_index(indices[lane]), index))
                        << lane;
            store_lanes(reach, data, waiting & step);
            waiting &= ~step;
            leader = next;
            if (waiting)
                next = choose_lowest ? __builtin_ctz(waiting) : 31 - __builtin_clz(waiting);
        }
    }
}

static inline void store(struct emulator *emu, const struct emu_warp *warp, const struct emu_op *op)
{
    struct reach reach;
    find_reach(emu, warp, op, &reach);
    report_reach(emu->writes, &reach);
    const uint32_t *data = warp->vectors[op->in.dst - ISA_V0];

    if (reach.lanes == UINT32_MAX && is_consecutive(&reach))
        memcpy(reach.memory + reach.addresses.words[0], data, sizeof(struct lanes));
    else if (has_index_per_lane(op))
        store_in_core_order(emu, &reach, warp->vectors[op->in.b - ISA_V0], data,
                            warp->scalars[EMU_EXEC]);
    else
        store_lanes(&reach, data, UINT32_MAX);
}

static inline uint32_t combine(const struct emu_warp *warp, const struct emu_op *op, int lane,
                               uint32_t old)
{
    uint32_t operand = warp->vectors[op->in.c - ISA_V0][lane];
    switch (op->in.opcode) {
    case ISA_OP_ATOMIC_ADD: return arith_iadd(old, operand);
    case ISA_OP_ATOMIC_AND: return arith_and(old, operand);
    case ISA_OP_ATOMIC_OR: return arith_or(old, operand);
    case ISA_OP_ATOMIC_XOR: return arith_xor(old, operand);
    case ISA_OP_ATOMIC_IMIN: return arith_imin(old, operand);
    case ISA_OP_ATOMIC_IMAX: return arith_imax(old, operand);
    case ISA_OP_ATOMIC_UMIN: return arith_umin(old, operand);
    case ISA_OP_ATOMIC_UMAX: return arith_umax(old, operand);
    case ISA_OP_ATOMIC_SWAP: return operand;
    case ISA_OP_ATOMIC_CMPSWAP:
        return old == warp->vectors[op->in.dst - ISA_V0][lane] ? operand : old;
    default: abort();
    }
}

static inline void atomic(struct emulator *emu, const struct emu_warp *warp,
                          const struct emu_op *op, struct lanes *result)
{
    struct reach reach;
    find_reach(emu, warp, op, &reach);
    report_reach(emu->writes, &reach);
    *result = (struct lanes){ 0 };
    for (uint32_t lanes = reach.lanes; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        result->words[lane] = load_word(reach.memory, reach.addresses.words[lane]);
        uint32_t word = combine(warp, op, lane, result->words[lane]);
        memcpy(reach.memory + reach.addresses.words[lane], &word, sizeof word);
    }
}

static inline uint32_t descriptor_word(const struct emulator *emu, const struct emu_op *op,
                                       uint32_t index)
{
    return emu_descriptor(emu, op->in.slot, index).halves[op->in.offset / 8] >>
           op->in.offset % 8 * 8;
}

static inline void size(const struct emulator *emu, const struct emu_warp *warp,
                        const struct emu_op *op, struct lanes *result)
{
    struct lanes spare;
    const uint32_t *indices = vector_source(warp, op, 1, &spare);
    if (op->in.slot == ISA_SLOT_QUADS) {
        FOR_EACH_LANE (lane)
            result->words[lane] = emu->quads[warp->index][indices[lane] % EMU_WARP_QUADS];
        return;
    }
    uint32_t first = descriptor_word(emu, op, indices[0]);
    FOR_EACH_LANE (lane)
        result->words[lane] = first;
    for (uint32_t lane = 1; has_index_per_lane(op) && lane < EMU_LANES; lane++)
        result->words[lane] = descriptor_word(emu, op, indices[lane]);
}

static inline void shuffle(const struct emulator *emu, const struct emu_warp *warp,
                           const struct emu_op *op, struct lanes *result)
{
    struct lanes spare;
    const uint32_t *a = vector_source(warp, op, 0, &spare), *c = warp->vectors[op->in.c - ISA_V0];
    uint32_t flipped = -(op->in.opcode == ISA_OP_SHUFFLE_XOR), last = emu->config.subgroup_size - 1;
    FOR_EACH_LANE (lane)
        result->words[lane] = c[((a[lane] + op->in.imm) ^ (lane & flipped)) & last];
}

static inline struct lanes special(const struct emu_warp *warp, const struct emu_op *op)
{
    const uint32_t *c = warp->vectors[op->in.c - ISA_V0];
    struct lanes result;
    switch (op->in.opcode) {
        ISA_SPECIAL_RESULTS(VECTOR_CASE, LANE_SOURCE)
    default: abort();
    }
    return result;
}

VECTORIZED void ON_PATH(emu_run_memory_op)(struct emulator *emu, const struct emu_warp *warp,
                                           const struct emu_op *op)
{
    struct lanes result;
    bool scalar = !isa_is_vector(op->in.dst);

    switch (isa_info[op->in.opcode].form) {
    case ISA_FORM_LOAD:
        if (scalar)
            result.words[0] = scalar_load(emu, warp, op);
        else
            load(emu, warp, op, &result);
        break;
    case ISA_FORM_STORE: store(emu, warp, op); return;
    case ISA_FORM_ATOMIC: atomic(emu, warp, op, &result); break;
    case ISA_FORM_SIZE: size(emu, warp, op, &result); break;
    case ISA_FORM_TEXTURE: ON_PATH(emu_run_texture_op)(emu, warp, op); return;
    case ISA_FORM_SHUFFLE: shuffle(emu, warp, op, &result); break;
    default: result = special(warp, op); break;
    }
    if (scalar)
        warp->scalars[op->scalar_dst] = result.words[0];
    else
        write_active_lanes(warp, op, &result);
}
