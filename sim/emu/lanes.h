/* lanes.h: operands as arrays of lanes. The loops are written for the compiler to vectorize. */
#ifndef HEDDLE_SIM_EMU_LANES_H
#define HEDDLE_SIM_EMU_LANES_H

#include "ir/arith.h"
#include "sim/emu/emulator.h"

/* Compiles a function, with all that it inlines, for each vector width; the loader picks one. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORIZED __attribute__((flatten, target_clones("avx512f", "avx2", "default")))
#else
#define VECTORIZED __attribute__((flatten))
#endif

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
    uint32_t value = scalar_source(warp, op, source), lane_mask = -(operand == ISA_LANE);
    FOR_EACH_LANE (lane)
        spare->words[lane] = value | (lane & lane_mask);
    return spare->words;
}

static inline void write_active_lanes(const struct emu_warp *warp, const struct emu_op *op,
                                      const struct lanes *result)
{
    uint32_t *dst = warp->vectors[op->in.dst - ISA_V0], exec = warp->scalars[EMU_EXEC];
    if (exec == UINT32_MAX) {
        FOR_EACH_LANE (lane)
            dst[lane] = result->words[lane];
    } else {
        FOR_EACH_LANE (lane)
            dst[lane] = arith_sel(exec >> lane & 1, result->words[lane], dst[lane]);
    }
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
void emu_run_memory_op(struct emulator *emu, const struct emu_warp *warp, const struct emu_op *op);
void emu_run_texture_op(const struct emulator *emu, const struct emu_warp *warp,
                        const struct emu_op *op);

#endif
