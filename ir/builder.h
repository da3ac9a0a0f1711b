/* builder.h: makes instructions at a cursor. It checks nothing but the limits named in ir.h, so the
 * front end must. Exact arithmetic on constants gives a constant and needs no cursor, which is
 * how specialization constants are evaluated. */
#pragma once

#include "ir/ir.h"

struct ir_builder {
    struct ir_shader *shader;
    struct ir_instr *cursor; /* new instructions go before this one */
    uint32_t loc;            /* given to each */
    bool exact;              /* sets IR_EXACT on arithmetic */
};

static inline struct ir_builder ir_builder_at_end(struct ir_func *func)
{
    return (struct ir_builder){ .shader = func->shader, .cursor = func->end };
}

/* For code that stands in for `instr`: takes over its line and exactness. */
static inline struct ir_builder ir_builder_before(struct ir_shader *shader, struct ir_instr *instr)
{
    return (struct ir_builder){ shader, instr, instr->loc, instr->flags & IR_EXACT };
}

/* Any operation. The caller then sets `imm`, `subop` and `flags` as ops.def says. */
struct ir_instr *ir_build(struct ir_builder *b, enum ir_op op, unsigned bits, size_t src_count,
                          struct ir_instr *const *srcs);

/* An ALU or subgroup operation, or another with fixed sources whose width follows from them:
 * ir_op(b, IR_OP_FADD, x, y). With no sources, use ir_build. */
#define ir_op(b, op, ...) ir_build_op(b, op, (struct ir_instr *const[4]){ __VA_ARGS__ })
struct ir_instr *ir_build_op(struct ir_builder *b, enum ir_op op, struct ir_instr *const *srcs);
/* x op constant. Gives x itself for an integer identity, such as adding 0. */
struct ir_instr *ir_op_imm(struct ir_builder *b, enum ir_op op, struct ir_instr *x, uint64_t value);
/* U2U, I2I, F2F, F2F_TOWARD_ZERO, F2I, F2U, I2F or U2F between any widths, in as many steps as
 * ops.def asks for, or none. Also FWIDEN and FNARROW. */
struct ir_instr *ir_convert(struct ir_builder *b, enum ir_op op, struct ir_instr *x, unsigned bits);
/* The float of 16, 32 or 64 bits that is nearest. */
struct ir_instr *ir_float(struct ir_builder *b, unsigned bits, double value);
/* The opposite of a bool, as a comparison where there is one. */
struct ir_instr *ir_invert(struct ir_builder *b, struct ir_instr *condition);

static inline struct ir_instr *ir_u32(struct ir_builder *b, uint32_t value)
{
    return ir_const(b->shader, 32, value);
}

static inline struct ir_instr *ir_f32(struct ir_builder *b, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ir_u32(b, bits);
}

static inline struct ir_instr *ir_bool(struct ir_builder *b, bool value)
{
    return ir_const(b->shader, 1, value);
}

/* Control flow. Beginning an if or loop makes all its markers and puts the cursor inside.
 * ir_begin_else is optional. Ending puts the cursor just after it, where its phis go. */
struct ir_instr *ir_begin_if(struct ir_builder *b, struct ir_instr *condition);
void ir_begin_else(struct ir_builder *b, struct ir_instr *if_instr);
void ir_end_if(struct ir_builder *b, struct ir_instr *if_instr);
struct ir_instr *ir_begin_loop(struct ir_builder *b);
void ir_begin_latch(struct ir_builder *b);
void ir_end_loop(struct ir_builder *b, struct ir_instr *loop);
void ir_break_if(struct ir_builder *b, struct ir_instr *condition);
void ir_break(struct ir_builder *b);
void ir_continue(struct ir_builder *b);
void ir_return(struct ir_builder *b, size_t count, struct ir_instr *const *results);
/* For a loop's header, pass the entry value twice and set src[1] later. */
struct ir_instr *ir_phi(struct ir_builder *b, struct ir_instr *first, struct ir_instr *second);

/* Calls. Composites travel as their scalars (or, when large, through a variable). A pointer
 * parameter is ir_deref_cast(b, ir_param(b, i, 32), mode, type); inlining drops the cast, and the
 * argument's own mode and layout take over. A call has callee->result_count components. */
struct ir_instr *ir_param(struct ir_builder *b, uint32_t index, unsigned bits);
struct ir_instr *ir_call(struct ir_builder *b, struct ir_func *callee, size_t count,
                         struct ir_instr *const *args);
struct ir_instr *ir_extract(struct ir_builder *b, struct ir_instr *tuple, uint32_t component,
                            unsigned bits);

/* Access paths start at var->deref. */
struct ir_var *ir_local_create(struct ir_shader *shader, unsigned bits, const char *name);
struct ir_instr *ir_deref_member(struct ir_builder *b, struct ir_instr *parent, uint32_t member);
struct ir_instr *ir_deref_array(struct ir_builder *b, struct ir_instr *parent,
                                struct ir_instr *index);
struct ir_instr *ir_deref_cast(struct ir_builder *b, struct ir_instr *pointer, enum ir_mode mode,
                               const struct ir_type *type);
struct ir_instr *ir_deref_at(struct ir_builder *b, struct ir_instr *whole, struct ir_instr *offset,
                             const struct ir_type *type);
struct ir_instr *ir_deref_pointer(struct ir_builder *b, struct ir_instr *low, struct ir_instr *high,
                                  enum ir_mode mode, const struct ir_type *type);

/* Accesses return the instruction, for its flags. `scalar` numbers the pointee's scalars. */
struct ir_instr *ir_load_deref(struct ir_builder *b, struct ir_instr *deref, uint32_t scalar);
struct ir_instr *ir_store_deref(struct ir_builder *b, struct ir_instr *deref, uint32_t scalar,
                                struct ir_instr *value);
struct ir_instr *ir_copy_deref(struct ir_builder *b, struct ir_instr *to, struct ir_instr *from);
/* `expected` is NULL but for a compare-exchange. */
struct ir_instr *ir_atomic_deref(struct ir_builder *b, enum ir_atomic atomic,
                                 struct ir_instr *deref, struct ir_instr *value,
                                 struct ir_instr *expected);

/* `srcs` is indexed by ir_image_src, with NULL for those absent. `components` sizes a tuple. */
struct ir_instr *ir_image(struct ir_builder *b, enum ir_op op, const struct ir_type *image_type,
                          unsigned components, struct ir_instr *const srcs[IR_IMAGE_SRC_COUNT]);

struct ir_instr *ir_load_builtin(struct ir_builder *b, uint32_t builtin, unsigned component);
/* `modes` is a mask of 1 << ir_mode. */
struct ir_instr *ir_barrier(struct ir_builder *b, enum ir_scope wait_for, uint32_t modes);
