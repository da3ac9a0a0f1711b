/* program.c: allocates programs, and validates those that come from outside the compiler. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/fields.h"
#include "backend-rtl/isa/program.h"

#include "heddle/config.h"

struct heddle_program *isa_program_with_texts(uint32_t instruction_count, uint32_t slot_count,
                                              uint32_t constant_data_bytes, struct isa_texts texts)
{
    struct heddle_program *program =
        calloc(1, sizeof *program + constant_data_bytes + texts.interface_bytes + 1 +
                      texts.file_bytes + 1 + slot_count * sizeof *program->slots +
                      instruction_count * (sizeof *program->code + sizeof *program->origins));
    if (!program)
        return NULL;
    program->isa_hash = ISA_HASH;
    program->subgroup_size = HEDDLE_MAX_SUBGROUP_SIZE;
    program->instruction_count = instruction_count;
    program->slot_count = slot_count;
    program->constant_data_bytes = constant_data_bytes;
    program->code = (uint64_t *)(program + 1);
    program->origins = (uint32_t *)(program->code + instruction_count);
    program->slots = (struct heddle_slot *)(program->origins + instruction_count);
    program->constant_data = (uint8_t *)(program->slots + slot_count);
    uint8_t *text = program->constant_data + constant_data_bytes;
    if (texts.interface_bytes)
        program->interface = memcpy(text, texts.interface, texts.interface_bytes);
    if (texts.file_bytes)
        program->files = memcpy(text + texts.interface_bytes + 1, texts.files, texts.file_bytes);
    return program;
}

struct heddle_program *isa_program_create(uint32_t instruction_count, uint32_t slot_count,
                                          uint32_t constant_data_bytes)
{
    return isa_program_with_texts(instruction_count, slot_count, constant_data_bytes,
                                  (struct isa_texts){ 0 });
}

bool isa_fail(struct isa_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

void isa_count_registers(const struct isa_instruction *in, uint32_t *vectors, uint32_t *scalars)
{
    const uint8_t operands[] = { in->dst + isa_result_run(in) - 1, in->a + isa_source_run(in) - 1,
                                 in->b, in->c };
    for (size_t i = 0; i < sizeof operands; i++) {
        uint32_t operand = operands[i];
        if (isa_is_vector(operand) && operand - ISA_V0 >= *vectors)
            *vectors = operand - ISA_V0 + 1;
        if (isa_is_scalar(operand) && operand - ISA_S0 >= *scalars)
            *scalars = operand - ISA_S0 + 1;
    }
}

const char *isa_check_planes(const struct heddle_program *program, const struct isa_instruction *in)
{
    if (isa_info[in->opcode].form != ISA_FORM_TEXTURE)
        return NULL;
    const struct heddle_slot *slot = &program->slots[in->slot];
    if (slot->kind != HEDDLE_SLOT_SAMPLED_IMAGE && slot->kind != HEDDLE_SLOT_UNIFORM_TEXEL_BUFFER)
        return "needs a sampled image or a uniform texel buffer";
    if (in->opcode != ISA_OP_FETCH &&
        (in->slot + 1U == program->slot_count || slot[1].kind != HEDDLE_SLOT_SAMPLER))
        return "needs a sampler that is declared right after the image";
    return NULL;
}

static const char *check_instruction(const struct heddle_program *program, uint32_t index)
{
    struct isa_instruction in;
    if (!isa_decode(program->code[index], &in))
        return "is not a legal instruction";

    uint32_t vectors = 0, scalars = 0;
    isa_count_registers(&in, &vectors, &scalars);
    if (vectors > program->vector_registers || scalars > program->scalar_registers)
        return "uses more registers than the program declares";
    if (isa_info[in.opcode].uses & ISA_USES_SLOT && in.slot < ISA_BINDING_SLOTS &&
        in.slot >= program->slot_count)
        return "names a slot that the program does not declare";
    if (in.target >= program->instruction_count)
        return "branches out of the program";
    if (index + 1 == program->instruction_count && opcode_falls_through(in.opcode))
        return "runs off the end of the program";
    return isa_check_planes(program, &in);
}

bool isa_is_subgroup_size(uint32_t size)
{
    return size >= HEDDLE_MIN_SUBGROUP_SIZE && size <= HEDDLE_MAX_SUBGROUP_SIZE &&
           !(size & (size - 1));
}

static const char *check_sizes(const struct heddle_program *program)
{
    uint64_t invocations = 1;
    for (unsigned axis = 0; axis < 3 && invocations <= ISA_MAX_INVOCATIONS; axis++)
        invocations *= program->workgroup_size[axis];
    if (!invocations || invocations > ISA_MAX_INVOCATIONS)
        return "a workgroup must have from 1 to 1024 invocations";
    if (!isa_is_subgroup_size(program->subgroup_size))
        return "the subgroup size must be 8, 16 or 32";
    if (!program->instruction_count || program->instruction_count > ISA_MAX_INSTRUCTIONS)
        return "a program must have from 1 to 262144 instructions";
    if (program->vector_registers > ISA_VECTOR_REGISTERS ||
        program->scalar_registers > ISA_SCALAR_REGISTERS)
        return "the program declares more registers than a warp can have";
    if (program->slot_count > ISA_BINDING_SLOTS)
        return "the program declares more slots than the core has";
    if (program->constant_data_bytes % sizeof(uint32_t))
        return "the constant data is not a whole number of words";
    return NULL;
}

bool isa_program_validate(const struct heddle_program *program, struct isa_error *error)
{
    error->line = 0;
    const char *complaint = check_sizes(program);
    if (complaint)
        return isa_fail(error, "%s", complaint);
    for (uint32_t i = 0; i < program->slot_count; i++) {
        const struct heddle_slot *slot = &program->slots[i];
        if ((uint32_t)slot->kind > HEDDLE_SLOT_DEVICE_MEMORY ||
            !memchr(slot->name, 0, sizeof slot->name))
            return isa_fail(error, "slot %u is malformed", i);
    }
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        complaint = check_instruction(program, i);
        if (complaint)
            return isa_fail(error, "instruction %u %s", i, complaint);
    }
    return true;
}
