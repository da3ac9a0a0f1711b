/* lowering.h: makes a vertex or fragment shader an ordinary program, by adding the fixed-function
 * work that its state asks for. */
#pragma once

#include "backend-rtl/codegen/format.h"
#include "compiler/stages/link.h"
#include "ir/expand.h"
#include "ir/pass.h"

/* The `user` of both passes. */
struct stage_request {
    const struct stage_link *link;
    const struct heddle_vertex_state *vertex;
    const struct heddle_fragment_state *fragment;
};

/* These leave no input or output. The second leaves derivatives, TERMINATE and DEMOTE. */
bool lower_vertex(const struct ir_pass *pass);
bool lower_fragment(const struct ir_pass *pass);

/* What both work with. */
struct lowering {
    const struct ir_pass *pass;
    struct ir_builder *b;
    const struct stage_link *link;
    struct ir_var *buffers[STAGE_BINDING_COUNT];
};

/* A word of one of the driver's buffers. `offset` may be NULL, and is in bytes like `constant`. */
struct stage_place {
    unsigned binding, descriptor;
    struct ir_instr *offset;
    uint32_t constant;
};

/* `data` is NULL for a load. */
struct ir_instr *stage_access(struct lowering *l, enum ir_op op, struct stage_place place,
                              struct ir_instr *data);

static inline struct ir_instr *stage_load(struct lowering *l, unsigned binding,
                                          struct ir_instr *offset, uint32_t constant)
{
    return stage_access(l, IR_OP_LOAD, (struct stage_place){ binding, 0, offset, constant }, NULL);
}

/* Push constants come from this descriptor of STAGE_BINDING_PUSH_CONSTANTS. */
void stage_index_push_constants(struct lowering *l, struct ir_instr *index);

/* Fails for a format that lacks one of `uses`, which `role` names. */
enum format stage_format(const struct lowering *l, uint32_t vulkan, unsigned uses,
                         const char *role);

/* The shader's own code, which is empty if `first` is NULL. */
struct stage_body {
    struct ir_instr *first, *last;
};

/* Makes a workgroup one warp, and sets the `mark` of each variable to whether it is accessed. New
 * code then goes at the end of the function, and the body is moved into it. */
struct stage_body stage_begin(struct ir_shader *shader);
/* Also zeroes the outputs first, so that one that the shader skips is the same on all devices. */
void stage_insert_body(struct ir_builder *b, struct stage_body body);
/* The inputs and outputs that are left become private variables. */
void stage_make_io_private(struct ir_shader *shader);
_Noreturn void stage_refuse_builtin(const struct lowering *l, const struct ir_var *var);

/* A vertex attribute's four channels, for vertex or instance `index`. */
void fetch_attribute(struct lowering *l, const struct heddle_vertex_state *state, unsigned location,
                     struct ir_instr *index, struct ir_instr *values[FORMAT_CHANNELS]);
