/* syntax.h: the words of the text form, shared by the printer and the parser. Lists end in NULL. */
#pragma once

#include "ir/ir.h"

extern const char *const ir_stage_names[], *const ir_mode_names[], *const ir_type_kind_names[];
/* By bit number. */
extern const char *const ir_flag_names[], *const ir_io_flag_names[];

/* A `name=number` attribute of a struct, printed unless it has its default. */
struct ir_field {
    const char *name;
    uint16_t offset;
    uint8_t size; /* 1 or 4 bytes */
    uint32_t fallback;
};

extern const struct ir_field ir_shader_fields[], ir_var_fields[], ir_io_fields[], ir_image_fields[],
    ir_func_fields[], ir_xfb_output_fields[];

/* The names of an operation's `subop`, or NULL if it is a plain number. */
const char *const *ir_subop_names(enum ir_op op);

/* The width that a value has unless its text says otherwise. */
unsigned ir_default_bits(const struct ir_instr *instr);

static inline bool ir_op_has_var(enum ir_op op)
{
    return op == IR_OP_RESOURCE_INDEX || (op >= IR_OP_LOAD && op <= IR_OP_ATOMIC);
}

/* Whether a path's mode and type are written out, as they do not follow from its source. */
static inline bool ir_op_states_type(enum ir_op op)
{
    return op == IR_OP_DEREF_CAST || op == IR_OP_DEREF_AT || op == IR_OP_DEREF_POINTER;
}
