/* address.h: turns access paths into byte addresses. */
#pragma once

#include "ir/pass.h"

/* Which scalar of its variable a load or store reaches. */
#define IR_SCALAR_DYNAMIC (-1)
#define IR_SCALAR_OUT_OF_BOUNDS (-2)
int64_t ir_accessed_scalar(const struct ir_instr *access);

/* Gives the variable the next offset in a packed memory of `*size` bytes. */
void ir_place_var(const struct ir_pass *pass, struct ir_var *var, uint32_t *size,
                  const char *memory);

/* The size in a buffer's descriptor is rounded up to whole words if the target needs words. This
 * word of it has the exact size. */
enum { IR_BUFFER_LENGTH_WORD = 2 };

/* A scalar as spread memory holds it. A half is held as a float, ready to compute with. */
struct ir_instr *ir_spread_scalar(struct ir_builder *b, const struct ir_type *type,
                                  struct ir_instr *value);

/* Accesses to the modes in the mask become LOAD, STORE, ATOMIC and BUFFER_SIZE, and their paths go.
 * Variables in packed memory must have their offsets. Bools are stored as words. */
bool ir_lower_paths(const struct ir_pass *pass, uint32_t modes);

/* Sets the address of a LOAD, STORE or ATOMIC, moving into `uniform` what the immediate cannot
 * hold of `constant`. A part may be NULL. */
void ir_set_address(const struct ir_pass *pass, struct ir_instr *access, struct ir_instr *offset,
                    struct ir_instr *uniform, uint32_t constant);

/* Changes a variable's mode. Its paths keep the old one, and are only fit to be lowered. */
void ir_set_var_mode(struct ir_var *var, enum ir_mode mode);
