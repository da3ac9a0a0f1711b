#include "backend-rtl/device/occupancy.h"

#include "backend-rtl/isa/isa.h"

static uint64_t divide_up(uint64_t value, uint32_t unit)
{
    return (value + unit - 1) / unit;
}

static uint64_t invocations(const struct heddle_program *program)
{
    const uint32_t *size = program->workgroup_size;
    return (uint64_t)size[0] * size[1] * size[2];
}

static uint64_t aligned_shared_bytes(const struct heddle_program *program)
{
    return divide_up(program->shared_bytes, DEVICE_BUFFER_ALIGNMENT) * DEVICE_BUFFER_ALIGNMENT;
}

static void limit_by(struct occupancy *occupancy, const char *resource, uint32_t available,
                     uint64_t per_group)
{
    if (per_group && available / per_group < occupancy->resident_groups) {
        occupancy->resident_groups = available / per_group;
        occupancy->limit = resource;
    }
}

struct occupancy occupancy_of(const struct heddle_program *program,
                              const struct heddle_config *config)
{
    uint64_t warps = divide_up(invocations(program), heddle_subgroup_size(config));
    struct occupancy occupancy = { config->warps, warps, "warps" };

    limit_by(&occupancy, "warps", config->warps, warps);
    if (program->scalar_registers > ISA_OWN_SCALAR_REGISTERS)
        limit_by(&occupancy, "scalar registers", config->warps / 2, warps);
    limit_by(&occupancy, "vector registers", config->registers, warps * program->vector_registers);
    limit_by(&occupancy, "shared memory", config->shared_bytes, aligned_shared_bytes(program));

    if (program->scratch_bytes) {
        while (4ULL << occupancy.scratch_log2_words < program->scratch_bytes)
            occupancy.scratch_log2_words++;
        uint64_t earlier_warps = (uint64_t)(config->cores - 1) * config->warps;
        uint64_t lanes =
            (earlier_warps + warps * occupancy.resident_groups) * HEDDLE_MAX_SUBGROUP_SIZE;
        occupancy.scratch_bytes = lanes * 4 << occupancy.scratch_log2_words;
    }
    return occupancy;
}

struct occupancy occupancy_of_fragments(const struct heddle_program *program,
                                        const struct heddle_config *config)
{
    struct heddle_program warp = *program;
    if (program->shared_bytes <= config->shared_bytes)
        warp.shared_bytes = 0;
    return occupancy_of(&warp, config);
}

static struct device_record program_command(const struct heddle_program *program,
                                            const struct heddle_config *config,
                                            struct occupancy occupancy, uint32_t code_address)
{
    uint32_t last_warp_lanes = (invocations(program) - 1) % heddle_subgroup_size(config) + 1;
    return command_program(last_warp_lanes, code_address, program->vector_registers,
                           occupancy.warps_per_group, occupancy.resident_groups,
                           aligned_shared_bytes(program));
}

struct device_record occupancy_program_command(const struct heddle_program *program,
                                               const struct heddle_config *config,
                                               uint32_t code_address)
{
    return program_command(program, config, occupancy_of(program, config), code_address);
}

struct device_record occupancy_fragment_command(const struct heddle_program *program,
                                                const struct heddle_config *config,
                                                uint32_t code_address)
{
    return program_command(program, config, occupancy_of_fragments(program, config), code_address);
}
