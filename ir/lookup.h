/* lookup.h: what the passes for a core without the descriptor unit share. They run last, in the
 * order of passes.def, and leave every access to a buffer as one by address. The driver of such a
 * core rounds sizes up to whole words, so an offset is in range if it is below the size. */
#pragma once

#include "ir/alias.h"
#include "ir/expand.h"

/* Push constants and constant tables have a descriptor too. */
static inline bool ir_needs_descriptor(const struct ir_instr *instr)
{
    return ir_is_memory_access(instr) && ir_memory_of(instr->mode) == IR_MEMORY_DEVICE &&
           !(instr->flags & IR_BY_ADDRESS);
}

/* The RESOURCE_INDEX of such an access. */
struct ir_instr *ir_accessed_buffer(struct ir_builder *b, const struct ir_instr *access);
struct ir_instr *ir_buffer_address(struct ir_builder *b, struct ir_instr *buffer);
/* Makes the access one to base + offset + uniform + its `imm`, with no check. */
void ir_access_by_address(struct ir_builder *b, struct ir_instr *access, struct ir_instr *base,
                          bool base_diverges, struct ir_instr *offset, struct ir_instr *uniform);

/* Whether the instruction may be one of a straight run that is copied into an if or a loop. */
bool ir_may_be_copied(const struct ir_instr *instr);
/* Once a run is copied, turns one of its instructions into a phi of its copies, at the cursor.
 * Call it on each in order. `first_copy` is the shader's value_count from before the copying. */
void ir_replace_with_copies(struct ir_builder *b, struct ir_instr *instr, uint32_t first_copy,
                            unsigned count, struct ir_instr *const *copies);
