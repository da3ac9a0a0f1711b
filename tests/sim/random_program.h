/* random_program.h: seeded random programs that use every instruction and always end. */
#ifndef HEDDLE_TESTS_SIM_RANDOM_PROGRAM_H
#define HEDDLE_TESTS_SIM_RANDOM_PROGRAM_H

#include "backend-rtl/isa/isa.h"
#include "heddle/config.h"

/* The bindings that the programs expect. */
enum {
    RANDOM_SLOT_SMALL = 0,  /* a few lines, which all warps fight over */
    RANDOM_SLOT_LARGE = 1,  /* several times the cache */
    RANDOM_SLOT_ARRAY = 2,  /* descriptors that are null, ragged or overlapping */
    RANDOM_SLOT_IMAGES = 3, /* with samplers in the next */
    RANDOM_SLOT_OPERANDS = 5,
    RANDOM_SLOT_EMPTY = 66, /* no descriptors */
    RANDOM_SLOT_LAST = ISA_BINDING_SLOTS - 1,
    RANDOM_ARRAY_SIZE = 200,
};

/* Without the descriptor unit an offset is an address, and programs write only below this one. */
#define RANDOM_WRITABLE_BYTES 0x10000

/* The sections of RANDOM_SLOT_OPERANDS, from which texture instructions load their runs. */
enum random_operands {
    RANDOM_UNIT_FLOATS,
    RANDOM_WIDE_FLOATS,
    RANDOM_ROUND_FLOATS, /* which fall on the edges and centres of texels */
    RANDOM_SMOOTH_FLOATS,
    RANDOM_INTEGERS,
    RANDOM_BITS,
    RANDOM_OPERAND_KINDS,
};
#define RANDOM_OPERANDS_OF_A_KIND 256

uint32_t random_word(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t limit);
/* Biased toward the integers and floats at which arithmetic goes wrong. */
uint32_t random_value(uint64_t *state);

/* The program fits the config, and uses the texture unit if it `samples`. Release it with free().
 */
struct heddle_program *random_program(uint64_t *state, const struct heddle_config *config,
                                      bool samples);

#endif
