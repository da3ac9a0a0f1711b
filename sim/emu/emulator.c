/* emulator.c: commands, launching warps, and decoding. */
#include "sim/emu/emulator.h"

#include <stdlib.h>

#include "backend-rtl/device/suitability.h"
#include "sim/emu/observer.h"

/* Finds the current program among the decoded ones, or else replaces the oldest. */
static void select_ops(struct emulator *emu)
{
    uint32_t address = command_program_get_address(emu->program);
    size_t place = 0;
    while (place < EMU_DECODED_PROGRAMS &&
           !(emu->decoded[place].generation && emu->decoded[place].address == address))
        place++;
    if (place == EMU_DECODED_PROGRAMS) {
        if (!++emu->last_generation) {
            memory_discard(&emu->op_storage);
            memset(emu->decoded, 0, sizeof emu->decoded);
            emu->last_generation = 1;
        }
        place = emu->last_generation % EMU_DECODED_PROGRAMS;
        emu->decoded[place] = (struct emu_decoded){ address, emu->last_generation };
    }
    emu->generation = emu->decoded[place].generation;
    emu->ops = (struct emu_op *)emu->op_storage.bytes + place * ISA_MAX_INSTRUCTIONS;
}

static void forget_programs(struct emulator *emu)
{
    memset(emu->decoded, 0, sizeof emu->decoded);
    select_ops(emu);
}

struct emulator *emu_create(const struct heddle_config *config, struct memory memory)
{
    struct emulator *emu = aligned_alloc(_Alignof(struct emulator), sizeof *emu);
    if (!emu)
        return NULL;
    if (!memory_create(&emu->op_storage,
                       sizeof(struct emu_op) * ISA_MAX_INSTRUCTIONS * EMU_DECODED_PROGRAMS)) {
        free(emu);
        return NULL;
    }
    emu->config = *config;
    emu->memory = memory;
    emu->writes = emu->reads = NULL;
    emu->run_unobserved = emu_choose_runner(NULL, 0); /* sim_open has checked that there is one */
    emu->observer = NULL;
    emu_reset(emu);
    return emu;
}

void emu_reset(struct emulator *emu)
{
    memset(emu, 0, offsetof(struct emulator, config));
    memory_discard(&emu->op_storage);
    emu->last_generation = 0;
    select_ops(emu);
}

void emu_destroy(struct emulator *emu)
{
    if (!emu)
        return;
    memory_destroy(&emu->op_storage);
    free(emu->observer);
    free(emu);
}

void emu_start(struct emulator *emu, uint32_t commands)
{
    emu->next_command = commands;
    emu->call_depth = 0;
    forget_programs(emu);
}

struct device_record emu_fetch_command(struct emulator *emu)
{
    struct device_record command;
    memory_read(&emu->memory, emu->next_command, &command, sizeof command);
    emu->next_command += sizeof command;
    return command;
}

static bool program_fits(const struct emulator *emu, uint32_t shared_slots)
{
    uint32_t groups = command_program_get_resident_groups(emu->program);
    uint32_t warps = groups * command_program_get_warps_per_group(emu->program);
    return warps && warps <= emu->config.warps &&
           command_program_get_last_warp_lanes(emu->program) - 1 < emu->config.subgroup_size &&
           warps * command_program_get_vector_registers(emu->program) <= emu->config.registers &&
           shared_slots * command_program_get_shared_bytes(emu->program) <=
               emu->config.shared_bytes;
}

static enum emu_command_result dispatch(struct emulator *emu, struct device_record command)
{
    uint32_t *count = emu->group_count;
    if (command_get_opcode(command) == COMMAND_DISPATCH_INDIRECT) {
        uint32_t address = command_dispatch_indirect_get_address(command);
        memory_read(&emu->memory, address, count, sizeof emu->group_count);
        command = command_dispatch(count[0], count[1], count[2]);
    }
    count[0] = command_dispatch_get_x(command);
    count[1] = command_dispatch_get_y(command);
    count[2] = command_dispatch_get_z(command);
    if (!count[0] || !count[1] || !count[2])
        return EMU_NEXT_COMMAND;
    bool fits = program_fits(emu, command_program_get_resident_groups(emu->program));
    return fits ? EMU_DISPATCH : EMU_BAD_COMMAND;
}

static bool may_raster(const struct emulator *emu, struct device_record command)
{
    const uint32_t corner_bits = raster_box_get_left(raster_box(UINT32_MAX, 0, 0, 0)) - 1;
    uint32_t corner =
        command_group_base_get_x(emu->group_base) | command_group_base_get_y(emu->group_base);
    return program_fits(emu, 1) && command_program_get_warps_per_group(emu->program) == 1 &&
           !(corner & ~corner_bits) && command_raster_get_width(command) - 1 < DEVICE_TILE_SIZE &&
           command_raster_get_height(command) - 1 < DEVICE_TILE_SIZE &&
           command_raster_get_first_word(command) + command_raster_get_word_count(command) <=
               DEVICE_BIN_WORDS;
}

static enum emu_command_result run_graphics_command(struct emulator *emu,
                                                    struct device_record command)
{
    switch (command_get_opcode(command)) {
    case COMMAND_JUMP: emu->next_command = command_jump_get_address(command); break;
    case COMMAND_CALL:
        if (emu->call_depth == DEVICE_CALL_DEPTH)
            return EMU_BAD_COMMAND;
        emu->returns[emu->call_depth++] = emu->next_command;
        emu->next_command = command_call_get_address(command);
        break;
    case COMMAND_RETURN:
        if (!emu->call_depth)
            return EMU_BAD_COMMAND;
        emu->next_command = emu->returns[--emu->call_depth];
        break;
    case COMMAND_RASTER:
        memset(emu->group_count, 0, sizeof emu->group_count);
        return may_raster(emu, command) ? EMU_RASTER : EMU_BAD_COMMAND;
    default: return EMU_BAD_COMMAND;
    }
    emu->next_command &= -DEVICE_RECORD_BYTES;
    return EMU_NEXT_COMMAND;
}

static void write_value(struct emulator *emu, uint32_t address, uint64_t value)
{
    memory_write(&emu->memory, address & -sizeof value, &value, sizeof value);
}

enum emu_command_result emu_run_command(struct emulator *emu, struct device_record command)
{
    const uint64_t counter_mask = (1ULL << DEVICE_COUNTER_BITS) - 1;

    switch (command_get_opcode(command)) {
    case COMMAND_END: return EMU_END;
    case COMMAND_INVALIDATE: forget_programs(emu); break;
    case COMMAND_BIND:
        if (command_bind_get_slot(command) >= ISA_BINDING_SLOTS)
            return EMU_BAD_COMMAND;
        emu->bindings[command_bind_get_slot(command)] = command;
        break;
    case COMMAND_PROGRAM:
        emu->program = command;
        select_ops(emu);
        break;
    case COMMAND_SCRATCH: emu->scratch = command; break;
    case COMMAND_GROUP_BASE: emu->group_base = command; break;
    case COMMAND_DISPATCH:
    case COMMAND_DISPATCH_INDIRECT: return dispatch(emu, command);
    case COMMAND_WRITE:
        write_value(emu, command_write_get_address(command), command_write_get_value(command));
        break;
    case COMMAND_TIMESTAMP:
        write_value(emu, command_timestamp_get_address(command),
                    emu_instruction_count(emu) & counter_mask);
        break;
    case COMMAND_COUNTERS:
        for (uint32_t i = 0; i < COUNTER_COUNT; i++)
            write_value(emu, command_counters_get_address(command) + i * sizeof(uint64_t),
                        emu->counters[i] & counter_mask);
        break;
    default: return emu->config.graphics ? run_graphics_command(emu, command) : EMU_BAD_COMMAND;
    }
    return EMU_NEXT_COMMAND;
}

uint32_t emu_slot_warps(const struct emulator *emu, uint32_t group_slot)
{
    uint32_t warps = command_program_get_warps_per_group(emu->program);
    return ((1ULL << warps) - 1) << group_slot * warps;
}

void emu_launch_warp(struct emulator *emu, uint32_t group_slot, uint32_t subgroup_id,
                     const uint32_t group_id[3])
{
    uint32_t warps = command_program_get_warps_per_group(emu->program);
    uint32_t index = group_slot * warps + subgroup_id;
    uint32_t lanes = subgroup_id + 1 < warps ? emu->config.subgroup_size
                                             : command_program_get_last_warp_lanes(emu->program);

    emu->warps[index] = (struct emu_warp){
        .vectors = &emu->vectors[index * command_program_get_vector_registers(emu->program)],
        .scalars = &emu->scalars[index * ISA_OWN_SCALAR_REGISTERS],
        .index = index,
        .group_slot = group_slot,
        .shared_slot = group_slot,
        .subgroup_id = subgroup_id,
        .group_id = { group_id[0], group_id[1], group_id[2] },
    };
    emu->warps[index].scalars[EMU_EXEC] = (1ULL << lanes) - 1;
    emu->live_warps |= 1U << index;
    if (emu->observer)
        observer_note_launch(emu, &emu->warps[index]);
}

void emu_launch_fragments(struct emulator *emu, uint32_t warp, uint32_t quad_count)
{
    const uint32_t id[3] = { command_group_base_get_x(emu->group_base),
                             command_group_base_get_y(emu->group_base),
                             command_group_base_get_z(emu->group_base) };
    emu_launch_warp(emu, warp, 0, id);
    emu->warps[warp].shared_slot = 0;
    emu->warps[warp].scalars[EMU_EXEC] = (1ULL << 4 * quad_count) - 1;
}

uint64_t emu_fetch(const struct emulator *emu, uint32_t pc)
{
    uint64_t word;
    memory_read(&emu->memory, command_program_get_address(emu->program) + pc * sizeof word, &word,
                sizeof word);
    return word;
}

static uint16_t scalar_place(const struct emulator *emu, unsigned operand, uint16_t otherwise)
{
    if (!isa_is_scalar(operand))
        return operand == ISA_EXEC ? EMU_EXEC : otherwise;
    unsigned number = operand - ISA_S0;
    unsigned borrowed = number / ISA_OWN_SCALAR_REGISTERS * (emu->config.warps / 2);
    return borrowed * ISA_OWN_SCALAR_REGISTERS + number % ISA_OWN_SCALAR_REGISTERS;
}

const struct emu_op *emu_decode(struct emulator *emu, uint32_t pc)
{
    struct emu_op *op = &emu->ops[pc];
    if (op->generation == emu->generation)
        return op;
    if (!isa_decode(emu_fetch(emu, pc), &op->in) ||
        !suits_descriptor_lookup(&op->in, &emu->config) ||
        (isa_info[op->in.opcode].form == ISA_FORM_TEXTURE && !emu->config.texture) ||
        (isa_info[op->in.opcode].uses & ISA_USES_SLOT && op->in.slot == ISA_SLOT_QUADS &&
         !emu->config.graphics))
        return NULL;
    op->generation = emu->generation;
    op->unit = isa_info[op->in.opcode].unit;
    op->scalar_dst = scalar_place(emu, op->in.dst, EMU_DISCARD);
    for (unsigned i = 0; i < 3; i++) {
        op->scalar_sources[i] = scalar_place(emu, op->in.sources[i], EMU_ZERO);
        op->constants[i] = op->in.sources[i] == ISA_IMM ? op->in.imm : 0;
    }
    return op;
}
