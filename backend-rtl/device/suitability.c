#include "backend-rtl/device/suitability.h"

bool suits_descriptor_lookup(const struct isa_instruction *in, const struct heddle_config *config)
{
    unsigned form = isa_info[in->opcode].form;
    return form != (config->descriptor_unit ? ISA_FORM_BINDING : ISA_FORM_SIZE);
}

static bool goes_through_descriptor(const struct heddle_program *program,
                                    const struct isa_instruction *in)
{
    const struct isa_info *info = &isa_info[in->opcode];
    return info->unit == ISA_UNIT_MEMORY && info->uses & ISA_USES_SLOT &&
           in->slot < program->slot_count &&
           (program->slots[in->slot].kind != HEDDLE_SLOT_DEVICE_MEMORY || in->b != ISA_ZERO);
}

const char *why_unsuitable(const struct heddle_program *program, const struct heddle_config *config)
{
    if (program->subgroup_size != config->subgroup_size)
        return program->subgroup_size == 8    ? "the machine code needs subgroup_size = 8"
               : program->subgroup_size == 16 ? "the machine code needs subgroup_size = 16"
                                              : "the machine code needs subgroup_size = 32";
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        struct isa_instruction in;
        isa_decode(program->code[i], &in);
        if (config->descriptor_unit && !suits_descriptor_lookup(&in, config))
            return "the machine code looks descriptors up itself, which needs descriptor_unit = 0";
        if (!config->descriptor_unit &&
            (!suits_descriptor_lookup(&in, config) || goes_through_descriptor(program, &in)))
            return "the machine code leaves descriptors to the core, which needs descriptor_unit = "
                   "1";
    }
    return NULL;
}
