/* isa.h: instructions and programs, for the code generator, the assembler and the emulator.
 * isa_table.h is generated from table.py: ISA_OP_V_FADD, ISA_FORM_LOAD, ISA_UNIT_VECTOR, ISA_V0,
 * ISA_S0, ISA_EXEC, ISA_ZERO, ISA_SLOT_SHARED, ISA_SYSTEM_GROUP_ID_X, ISA_HASH and their like. */
#ifndef HEDDLE_ISA_H
#define HEDDLE_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "backend-rtl/isa/isa_table.h"
#include "heddle/program.h"

enum {
    ISA_VECTOR_REGISTERS = ISA_S0 - ISA_V0,
    ISA_SCALAR_REGISTERS = ISA_EXEC - ISA_S0,
    ISA_OWN_SCALAR_REGISTERS = 32, /* a program that uses more halves the resident warps */
    ISA_BINDING_SLOTS = ISA_SLOT_QUADS,
    ISA_MAX_INSTRUCTIONS = 1 << ISA_FIELD_TARGET_BITS,
    ISA_MAX_LITERAL = (1 << ISA_FIELD_B_BITS) - 1,
    ISA_MAX_OFFSET = (4 << (ISA_FIELD_OFFSET_HIGH_BITS + ISA_FIELD_OFFSET_LOW_BITS)) - 4,
    ISA_BUFFER_SIZE_OFFSET = 4, /* in a descriptor */
    ISA_NO_WAIT_ALU = (1 << ISA_FIELD_WAIT_ALU_BITS) - 1,
    ISA_NO_WAIT_MEMORY = (1 << ISA_FIELD_WAIT_MEMORY_BITS) - 1,
};

enum isa_uses {
    ISA_USES_A = 1 << 0, /* 1 << n for source n */
    ISA_USES_B = 1 << 1,
    ISA_USES_C = 1 << 2,
    ISA_USES_DST = 1 << 3,
    ISA_USES_SLOT = 1 << 4,
    ISA_USES_OFFSET = 1 << 5,
    ISA_USES_TARGET = 1 << 6,
    ISA_USES_IMM = 1 << 7, /* the system value of s_get */
};

struct isa_info {
    const char *name;
    uint8_t form, unit; /* enum isa_form, enum isa_unit */
    uint8_t uses;       /* enum isa_uses */
    bool modifiers;     /* whether sources may have neg and abs */
};

extern const struct isa_info isa_info[ISA_OP_COUNT];
extern const char *const isa_system_value_names[ISA_SYSTEM_COUNT];

/* What sample, gather and fetch have in place of an offset. */
struct isa_texture {
    uint8_t channels;  /* those that dst's run gets, in order; bit 0 is red */
    uint8_t roles;     /* enum isa_role: what follows u in a's run, in the order of the bits */
    uint8_t shape;     /* enum isa_shape */
    uint8_t component; /* the channel that gather reads */
};

/* Fields that the opcode does not use are ignored; decoding sets such operands to ISA_ZERO.
 *
 * Every constant operand is ISA_IMM, with its 32 bits in `imm`: encoding picks among the fields
 * imm, imm_high, imm_wide and the literal b. So an instruction has at most one constant value. */
struct isa_instruction {
    uint8_t opcode; /* enum isa_opcode */
    uint8_t dst;    /* ISA_V0 + n, ISA_S0 + n, ISA_EXEC, ... */
    union {
        struct {
            uint8_t a, b, c;
        };
        uint8_t sources[3];
    };
    uint8_t neg, abs; /* ISA_USES_A, _B and _C; abs applies first */
    uint8_t slot;
    uint32_t imm;
    union {
        /* In bytes: a multiple of 4, up to ISA_MAX_OFFSET. For size, within the descriptor. */
        uint32_t offset;
        struct isa_texture texture;
    };
    uint32_t target; /* an instruction's index */
};

/* What an instruction word says of the instruction that runs after it. */
struct isa_waits {
    uint8_t next_unit, alu, memory;
    bool address;
};

static inline bool isa_is_vector(unsigned operand)
{
    return operand < ISA_S0;
}

static inline bool isa_is_scalar(unsigned operand)
{
    return operand >= ISA_S0 && operand < ISA_EXEC;
}

/* With other cores, as "Memory" in docs/isa.md tells. */
static inline bool isa_synchronizes(const struct isa_instruction *in)
{
    bool coherent = isa_info[in->opcode].form == ISA_FORM_ATOMIC ||
                    in->opcode == ISA_OP_LOAD_COHERENT || in->opcode == ISA_OP_STORE_COHERENT;
    return in->opcode == ISA_OP_FENCE || (coherent && in->slot != ISA_SLOT_SHARED);
}

/* The lengths of the runs of registers that start at dst and at a. */
static inline unsigned isa_result_run(const struct isa_instruction *in)
{
    bool runs = isa_info[in->opcode].form == ISA_FORM_TEXTURE;
    return runs ? __builtin_popcount(in->texture.channels) : 1;
}

static inline unsigned isa_source_run(const struct isa_instruction *in)
{
    bool runs = isa_info[in->opcode].form == ISA_FORM_TEXTURE;
    return runs ? 1 + __builtin_popcount(in->texture.roles) : 1;
}

/* Whether the value can be any source of an arithmetic instruction. Any other value must be b,
 * in an instruction with no c, and have no modifier. */
static inline bool isa_is_short_immediate(uint32_t value)
{
    return value + (1U << (ISA_FIELD_IMM_BITS - 1)) < 1U << ISA_FIELD_IMM_BITS ||
           value << ISA_FIELD_IMM_BITS == 0;
}

/* NULL if the core can run the instruction; otherwise the rule that it breaks. */
const char *isa_check(const struct isa_instruction *instruction);
/* The instruction must pass isa_check. The word is of no use until isa_link has seen it. */
uint64_t isa_encode(const struct isa_instruction *instruction);
/* False if the word is not an instruction that passes isa_check. */
bool isa_decode(uint64_t word, struct isa_instruction *instruction);
struct isa_waits isa_decode_waits(uint64_t word);

/* Fills in next_unit and the loosest safe waits of encoded instructions. Every target must be below
 * `count`, and the last instruction must not fall through. False if out of memory. */
bool isa_link(uint64_t *code, uint32_t count);

/* Zeroed but for the hash, the counts and the array pointers. Release it with free(). */
struct heddle_program *isa_program_create(uint32_t instruction_count, uint32_t slot_count,
                                          uint32_t constant_data_bytes);

struct isa_error {
    uint32_t line; /* in assembly text, from 1; otherwise 0 */
    char text[200];
};

/* Checks the sizes, and that every instruction is legal and stays within the program's registers,
 * slots and code. */
bool isa_program_validate(const struct heddle_program *program, struct isa_error *error);

#endif
