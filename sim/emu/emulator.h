/* emulator.h: the state of one core, and what instructions and commands do to it. Its user decides
 * which warp runs when. Registers, shared and scratch memory are laid out as in the RTL, so that
 * even a program that reads leftover values gives the same results on both. */
#ifndef HEDDLE_SIM_EMULATOR_H
#define HEDDLE_SIM_EMULATOR_H

#include "backend-rtl/device/layouts.h"
#include "backend-rtl/isa/isa.h"
#include "heddle/config.h"
#include "sim/emu/vector_paths.h"
#include "sim/memory.h"
#include "sim/sim.h"

enum {
    EMU_LANES = HEDDLE_MAX_SUBGROUP_SIZE, /* those past the subgroup size are never active */
    EMU_MAX_WARPS = DEVICE_CORE_WARPS,
    EMU_MAX_REGISTERS = 1024,
    EMU_MAX_SHARED_BYTES = 65536,
    EMU_WARP_QUADS = EMU_LANES / 4,
    EMU_DECODED_PROGRAMS = 8,
};

/* Warp w finds its scalar operands at these distances from scalars[w * ISA_OWN_SCALAR_REGISTERS].
 * They lie past every real register, so that all operands are read and written alike. */
enum {
    EMU_EXEC = 2 * EMU_MAX_WARPS * ISA_OWN_SCALAR_REGISTERS,
    EMU_ZERO,
    EMU_DISCARD,
    EMU_SCALAR_WORDS = EMU_EXEC + EMU_MAX_WARPS * ISA_OWN_SCALAR_REGISTERS,
};

/* A decoded instruction. */
struct emu_op {
    struct isa_instruction in;
    uint32_t generation;   /* it is stale unless this is the emulator's */
    uint32_t constants[3]; /* or-ed into the scalar that each source reads */
    uint16_t scalar_sources[3], scalar_dst;
    uint8_t unit;
};

struct emu_warp {
    uint32_t (*vectors)[EMU_LANES];
    uint32_t *scalars;
    uint32_t pc, index, group_slot;
    uint32_t shared_slot; /* whose shared memory it has */
    uint32_t subgroup_id, group_id[3];
};

/* The words that the last store or atomic reached, by byte address in device or shared memory. */
struct emu_writes {
    uint32_t lanes, addresses[EMU_LANES];
};

struct emulator {
    _Alignas(64) uint32_t vectors[EMU_MAX_REGISTERS + ISA_VECTOR_REGISTERS][EMU_LANES];
    uint8_t shared[EMU_MAX_SHARED_BYTES];
    uint32_t scalars[EMU_SCALAR_WORDS];
    struct emu_warp warps[EMU_MAX_WARPS];
    uint32_t live_warps, barrier_warps; /* a bit for each */
    uint32_t quads[EMU_MAX_WARPS][EMU_WARP_QUADS];

    uint32_t next_command, call_depth, returns[DEVICE_CALL_DEPTH];
    /* The last few programs stay decoded, since drawing goes back and forth among them. */
    struct emu_decoded {
        uint32_t address, generation; /* generation 0 for none */
    } decoded[EMU_DECODED_PROGRAMS];

    /* The last command of each kind. */
    struct device_record bindings[ISA_BINDING_SLOTS], program, scratch, group_base;
    uint32_t group_count[3];
    uint64_t counters[COUNTER_COUNT];

    struct heddle_config config;
    struct memory memory;
    struct memory op_storage; /* an emu_op for each possible pc of each decoded program */
    struct emu_op *ops;       /* the current program's */
    uint32_t generation, last_generation;
    struct emu_writes *writes; /* NULL unless someone wants them */
    struct emu_writes *reads;  /* likewise, of the last load; a scalar one uses lane 0 */
    emu_runner *run_unobserved;
    struct emu_observer *observer; /* NULL unless someone watches */
};

enum emu_command_result { EMU_NEXT_COMMAND, EMU_END, EMU_DISPATCH, EMU_RASTER, EMU_BAD_COMMAND };
#define EMU_BAD_COMMAND_FORMAT "the command at 0x%x is illegal, or runs a program that does not fit"

/* NULL, with errno set, if out of memory. */
struct emulator *emu_create(const struct heddle_config *config, struct memory memory);
void emu_reset(struct emulator *emu);
void emu_destroy(struct emulator *emu);

/* Begins a submit. */
void emu_start(struct emulator *emu, uint32_t commands);
/* Reads the command at next_command, and moves that on. */
struct device_record emu_fetch_command(struct emulator *emu);
/* A dispatch or `raster` only sets group_count. It is bad if the program does not fit the core. */
enum emu_command_result emu_run_command(struct emulator *emu, struct device_record command);
/* A bit for each warp of the workgroup slot. */
uint32_t emu_slot_warps(const struct emulator *emu, uint32_t group_slot);
void emu_launch_warp(struct emulator *emu, uint32_t group_slot, uint32_t subgroup_id,
                     const uint32_t group_id[3]);
void emu_launch_fragments(struct emulator *emu, uint32_t warp, uint32_t quad_count);

emu_runner emu_run_observed;

/* Runs up to `limit` instructions; fewer if the warp ends or meets a barrier. Returns false, with
 * the pc at the instruction, if one is illegal. */
static inline bool emu_run_warp(struct emulator *emu, struct emu_warp *warp, uint32_t limit)
{
    return (emu->observer ? emu_run_observed : emu->run_unobserved)(emu, warp, limit);
}

static inline bool emu_stops_warp(const struct emu_op *op)
{
    return op->in.opcode == ISA_OP_END || op->in.opcode == ISA_OP_BARRIER;
}

/* NULL if the instruction is illegal. */
const struct emu_op *emu_decode(struct emulator *emu, uint32_t pc);
uint64_t emu_fetch(const struct emulator *emu, uint32_t pc);

static inline uint32_t emu_all_lanes(const struct emulator *emu)
{
    return UINT32_MAX >> (EMU_LANES - emu->config.subgroup_size);
}

static inline uint32_t emu_warp_quads(const struct emulator *emu)
{
    return emu->config.subgroup_size / 4;
}

static inline uint64_t emu_instruction_count(const struct emulator *emu)
{
    return emu->counters[COUNTER_ISSUED_SCALAR] + emu->counters[COUNTER_ISSUED_VECTOR] +
           emu->counters[COUNTER_ISSUED_MEMORY];
}

#endif
