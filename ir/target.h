/* target.h: what the passes need to know of the machine. */
#pragma once

#include "ir/builder.h"

#define IR_MAX_LOAD_WORDS 16

/* A zeroed one is a target that lowers nothing and has no immediate offsets. */
struct ir_target {
    const void *data;
    uint32_t subgroup_size;
    uint32_t max_immediate_offset; /* the largest `imm` of a LOAD, STORE or ATOMIC */

    /* Gives the machine's result of an APPROXIMATE operation, or returns false. May be NULL. */
    bool (*fold)(const void *data, enum ir_op op, uint32_t source, uint32_t *result);

    /* Called once for each instruction but phis and control flow, in order, with the cursor before
     * it, IR_DIVERGENT up to date and no MOV among its sources. Returns NULL to keep it, or the
     * value that replaces it (any value, if it gives none). It may build ifs, loops, phis and
     * local variables; what it builds is not offered again, but is optimized. With the optimizer
     * on, no division by a constant is left, and later passes make only what a lane can do:
     * iadd, isub, imul, logic, shifts, comparisons, select, min, max, ineg, fneg, fabs, fadd,
     * fsub and fmul. May be NULL. */
    struct ir_instr *(*lower)(const void *data, struct ir_builder *b, struct ir_instr *instr);

    /* Builds, at the cursor, what replaces an operation from IMAGE_SAMPLE to IMAGE_LOD, and gives
     * its IR_MAX_IMAGE_RESULTS components. Returns false to keep it. May be NULL. */
    bool (*lower_image)(struct ir_builder *b, const struct ir_instr *instr,
                        struct ir_instr **results);

    uint32_t max_load_words; /* of a LOAD_WIDE; below 2, there is none */
    bool bounds_each_word;   /* it does so as if they were loaded one by one */

    /* Only words reach the code generator. Narrow scalars then have a word each in shared memory,
     * if that takes at most `roomy_shared_size` bytes. */
    bool needs_words;
    uint32_t roomy_shared_size;

    uint32_t group_id_limit; /* above every workgroup id and count; 0 if there is none */
    bool packs_subgroups;    /* only a workgroup's last subgroup may have fewer lanes */
};
