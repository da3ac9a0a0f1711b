/* program.h: what the assembler and the binary loader share with the validator. */
#ifndef HEDDLE_ISA_PROGRAM_H
#define HEDDLE_ISA_PROGRAM_H

#include "backend-rtl/isa/isa.h"

#define ISA_MAX_INVOCATIONS 1024

struct isa_texts {
    const char *interface, *files;
    size_t interface_bytes, file_bytes;
};

/* As isa_program_create, with copies of the texts in the same allocation. */
struct heddle_program *isa_program_with_texts(uint32_t instruction_count, uint32_t slot_count,
                                              uint32_t constant_data_bytes, struct isa_texts texts);

/* Sets the error's text and returns false. */
__attribute__((format(printf, 2, 3))) bool isa_fail(struct isa_error *error, const char *format,
                                                    ...);

/* Raises the counts to cover the registers of a decoded instruction. */
void isa_count_registers(const struct isa_instruction *in, uint32_t *vectors, uint32_t *scalars);

/* NULL unless a texture instruction's slot, which must exist, or the next is of the wrong kind. */
const char *isa_check_planes(const struct heddle_program *program,
                             const struct isa_instruction *in);

bool isa_is_subgroup_size(uint32_t size);

#endif
