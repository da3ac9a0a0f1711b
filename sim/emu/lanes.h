/* lanes.h: operands as arrays of lanes. The loops are written for the compiler to vectorize. */
#ifndef HEDDLE_SIM_EMU_LANES_H
#define HEDDLE_SIM_EMU_LANES_H

#include "ir/arith.h"
#include "sim/emu/emulator.h"

/* Files that define such functions are compiled for each VECTOR_PATH: see vector_paths.h. */
#define VECTORIZED __attribute__((flatten))
#define JOIN_NAMES(name, path) name##_##path
#define NAME_FOR(name, path) JOIN_NAMES(name, path)
#define ON_PATH(name) NAME_FOR(name, VECTOR_PATH)

#define FOR_EACH_LANE(lane) for (uint32_t lane = 0; (lane) < EMU_LANES; (lane)++)

/* For the lists of results that the instruction table generates. They fill `result`. */
// clang-format off
#define VECTOR_CASE(opcode, value) \
    case opcode: FOR_EACH_LANE (lane) result.words[lane] = (value); break;
// clang-format on
#define LANE_SOURCE(name) (name)[lane]

struct lanes {
    _Alignas(64) uint32_t words[EMU_LANES];
};

static inline uint32_t scalar_source(const struct emu_warp *warp, const struct emu_op *op,
                                     unsigned source)
{
    return warp->scalars[op->scalar_sources[source]] | op->constants[source];
}

/* The register itself, or else `spare`, filled in. */
static inline const uint32_t *vector_source(const struct emu_warp *warp, const struct emu_op *op,
                                            unsigned source, struct lanes *spare)
{
    unsigned operand = op->in.sources[source];
    if (isa_is_vector(operand))
        return warp->vectors[operand - ISA_V0];
    uint32_t value = scalar_source(warp, op, source), numbered = -(operand == ISA_LANE);
    FOR_EACH_LANE (lane)
        spare->words[lane] = value | (lane & numbered);
    return spare->words;
}

/* A table, since the baseline has no shift by a count for each lane. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const _Alignas(64) uint32_t lane_bits[EMU_LANES] = {
    FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28),
};

/* All ones if the lane is among these, else zero. */
static inline uint32_t lane_mask(uint32_t lanes, uint32_t lane)
{
    return -(uint32_t)((lanes & lane_bits[lane]) != 0);
}

static inline void write_lanes(uint32_t *dst, uint32_t lanes, const struct lanes *result)
{
    if (lanes == UINT32_MAX) {
        FOR_EACH_LANE (lane)
            dst[lane] = result->words[lane];
    } else {
        FOR_EACH_LANE (lane)
            dst[lane] = arith_sel(lanes & lane_bits[lane], result->words[lane], dst[lane]);
    }
}

static inline void write_active_lanes(const struct emu_warp *warp, const struct emu_op *op,
                                      const struct lanes *result)
{
    write_lanes(warp->vectors[op->in.dst - ISA_V0], warp->scalars[EMU_EXEC], result);
}

/* Null if the index is past the slot's count. */
static inline struct device_record emu_descriptor(const struct emulator *emu, unsigned slot,
                                                  uint32_t index)
{
    struct device_record binding = emu->bindings[slot], record = { 0 };
    if (index < command_bind_get_count(binding))
        memory_read(&emu->memory, command_bind_get_address(binding) + index * sizeof record,
                    &record, sizeof record);
    return record;
}

/* Runs an instruction of the memory unit. */
void ON_PATH(emu_run_memory_op)(struct emulator *emu, const struct emu_warp *warp,
                                const struct emu_op *op);
void ON_PATH(emu_run_texture_op)(const struct emulator *emu, const struct emu_warp *warp,
                                 const struct emu_op *op);

#endif
