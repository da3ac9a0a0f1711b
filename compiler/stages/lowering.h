/* lowering.h: makes a shader of a graphics pipeline an ordinary program, by adding the
 * fixed-function work that its state asks for. */
#pragma once

#include "backend-rtl/codegen/format.h"
#include "compiler/stages/link.h"
#include "ir/expand.h"
#include "ir/pass.h"

/* The `user` of each pass. */
struct stage_request {
    const struct stage_chain *chain;
    const struct stage_link *link;  /* of the stage's outputs, or of a fragment shader's inputs */
    const struct stage_link *input; /* the outputs of the stage before */
    const struct heddle_chain_state *chain_state;
    const struct heddle_vertex_state *vertex;
    const struct heddle_fragment_state *fragment;
};

/* These leave no input or output. The last leaves derivatives, TERMINATE and DEMOTE. */
bool lower_vertex(const struct ir_pass *pass);
bool lower_tess_control(const struct ir_pass *pass);
bool lower_tess_evaluation(const struct ir_pass *pass);
bool lower_geometry(const struct ir_pass *pass);
bool lower_fragment(const struct ir_pass *pass);

/* What they work with. */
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

/* records.c */

/* In bytes, from the first of some interleaved records. */
struct ir_instr *stage_record_offset(struct ir_builder *b, struct ir_instr *number, uint32_t words);
/* `record` is in bytes from the start of STAGE_BINDING_VERTEX_RECORDS. */
void stage_store_word(struct lowering *l, struct ir_instr *record, unsigned word,
                      struct ir_instr *value);
/* Stores the present values of the outputs, as the link places them. */
void stage_write_record(struct lowering *l, struct ir_instr *record, bool points);

/* What an access to a per-vertex variable reaches. The scalar is never past the vertex's last. */
struct vertex_access {
    struct ir_instr *vertex, *scalar;
};
struct vertex_access stage_vertex_access(struct ir_builder *b, const struct ir_instr *access);

/* Gives the record of a vertex of the input primitive. The index may be out of range. */
typedef struct ir_instr *(*stage_record_finder)(struct lowering *l, struct ir_instr *vertex);
/* Turns each load of a per-vertex input into one from a record. */
void stage_lower_vertex_inputs(struct lowering *l, const struct stage_link *input,
                               stage_record_finder find_record);

/* patch_link.c */

bool is_in_patch_record(const struct ir_shader *shader, const struct ir_var *var);
/* Turns the accesses to such variables into ones to the record, whose offset is in bytes. */
void lower_patch_accesses(struct lowering *l, const struct patch_link *link,
                          struct ir_instr *record);

/* vertex_fetch.c */

/* A vertex attribute's four channels, for vertex or instance `index`. One of 64-bit channels gives
 * their words: those of the last two if `upper`. */
void fetch_attribute(struct lowering *l, const struct heddle_vertex_state *state, unsigned location,
                     bool upper, struct ir_instr *index, struct ir_instr *values[FORMAT_CHANNELS]);
