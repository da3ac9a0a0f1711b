/* firmware.c: runs a precompiled y = a * x + y on the GPU, with no Vulkan, no compiler and no C
 * library. docs/embedding.md explains the steps. */
#include <stdbool.h>
#include <stddef.h>

#include "backend-rtl/device/layouts.h"
#include "heddle/program.h"
#include "platform.h"

#define COUNT 250 /* no whole number of workgroups: the shader's loop ends at the buffer's size */
#define GROUPS 2
#define MAX_INSTRUCTIONS 256
#define SLOTS 3
#define PREFETCHED_RECORDS 8

/* What `heddle compile` wrote. */
extern const struct shader_binary {
    char magic[8];
    uint64_t isa_hash;
    uint32_t interface_bytes, file_bytes;
    uint32_t workgroup_size[3], vector_registers;
    uint16_t scalar_registers, missing_lanes; /* 32 less the subgroup size */
    uint32_t shared_bytes, scratch_bytes, push_constant_bytes, spilled_values;
    uint32_t instruction_count, slot_count, constant_data_bytes;
    uint64_t code[]; /* then an origin of 4 bytes for each instruction, then the slots */
} shader;
__asm__(".pushsection .rodata\n.balign 8\nshader: .incbin \"" SHADER_FILE "\"\n.popsection");

struct job {
    _Alignas(DEVICE_CODE_ALIGNMENT) uint64_t code[MAX_INSTRUCTIONS];
    _Alignas(DEVICE_BUFFER_ALIGNMENT) float x[COUNT];
    _Alignas(DEVICE_BUFFER_ALIGNMENT) float y[COUNT];
    _Alignas(DEVICE_BUFFER_ALIGNMENT) float a;
    _Alignas(DEVICE_RECORD_BYTES) struct device_record descriptors[SLOTS];
    struct device_record commands[SLOTS + 4 + PREFETCHED_RECORDS];
};

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* As many workgroups run at once as the core has room for. With none, there is no command. */
static bool add_program(struct device_record **command, const struct job *job)
{
    const uint32_t *size = shader.workgroup_size;
    uint32_t invocations = size[0] * size[1] * size[2], warp_size = 32 - shader.missing_lanes;
    uint32_t warps = (invocations + warp_size - 1) / warp_size;
    /* A warp with more than 32 scalar registers takes those of another. */
    uint32_t usable_warps = gpu_read(GPU_WARPS) / (shader.scalar_registers > 32 ? 2 : 1);
    uint32_t groups =
        least(usable_warps, gpu_read(GPU_REGISTERS) / shader.vector_registers) / warps;
    if (groups)
        *(*command)++ = command_program((invocations - 1) % warp_size + 1, bus_address(job->code),
                                        shader.vector_registers, warps, groups, 0);
    return groups;
}

/* The code names each buffer by a slot, and the binary says which binding that is. */
static void add_bindings(struct device_record **command, struct job *job)
{
    const uint32_t *origins = (const uint32_t *)(shader.code + shader.instruction_count);
    const struct heddle_slot *slots = (const void *)(origins + shader.instruction_count);
    for (uint32_t i = 0; i < SLOTS; i++) {
        job->descriptors[i] =
            slots[i].kind == HEDDLE_SLOT_PUSH_CONSTANTS
                ? buffer_descriptor(bus_address(&job->a), sizeof job->a)
                : buffer_descriptor(bus_address(slots[i].binding ? job->y : job->x), sizeof job->x);
        *(*command)++ = command_bind(i, bus_address(&job->descriptors[i]), 1);
    }
}

static const char *prepare(struct job *job)
{
    if (shader.isa_hash != ((uint64_t)gpu_read(GPU_ISA_HIGH) << 32 | gpu_read(GPU_ISA_LOW)))
        return "the shader and the core have different instruction sets";
    if (shader.instruction_count > MAX_INSTRUCTIONS || shader.slot_count != SLOTS ||
        shader.shared_bytes || shader.scratch_bytes)
        return "the shader needs more than this firmware sets up";
    for (uint32_t i = 0; i < shader.instruction_count; i++)
        job->code[i] = shader.code[i];

    struct device_record *command = job->commands;
    *command++ = command_invalidate();
    add_bindings(&command, job);
    if (!add_program(&command, job))
        return "a workgroup does not fit this core";
    *command++ = command_dispatch(GROUPS, 1, 1);
    *command = command_end();
    return NULL;
}

const char *firmware_main(void)
{
    struct job *job = shared_ram();
    const char *failure = prepare(job);
    if (failure)
        return failure;
    job->a = 3;
    for (int i = 0; i < COUNT; i++) {
        job->x[i] = (float)i;
        job->y[i] = (float)(1000 - i);
    }

    uint32_t status;
    gpu_write(GPU_START, bus_address(job->commands));
    while ((status = gpu_read(GPU_STATUS)) & GPU_BUSY)
        continue;
    if (status & GPU_BUS_ERROR)
        return "the GPU met a bus error";

    for (int i = 0; i < COUNT; i++) {
        if (job->y[i] != (float)(1000 + 2 * i))
            return "a result is wrong";
    }
    return "ok: all results are right";
}
