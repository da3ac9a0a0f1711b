#include "ir/builder.h"

#include "ir/fold.h"
#include "ir/widths/evaluate.h"

struct ir_instr *ir_build(struct ir_builder *b, enum ir_op op, unsigned bits, size_t src_count,
                          struct ir_instr *const *srcs)
{
    struct ir_instr *instr = ir_instr_create(b->shader, op, bits, src_count);
    for (size_t i = 0; i < src_count; i++)
        instr->src[i] = srcs[i];
    instr->loc = b->loc;
    ir_insert_before(b->cursor, instr);
    return instr;
}

static unsigned result_bits(enum ir_op op, struct ir_instr *const *srcs)
{
    uint32_t properties = ir_op_info[op].properties;
    if (properties & IR_IS_VOID)
        return 0;
    if (properties & IR_IS_COMPARES)
        return 1;
    if (properties & IR_IS_CONVERTS)
        return srcs[0]->bits << (op == IR_OP_PACK) >> (op == IR_OP_HIGH);
    return op == IR_OP_BALLOT ? 32 : srcs[op == IR_OP_SELECT]->bits;
}

static inline struct ir_instr *build_or_fold(struct ir_builder *b, enum ir_op op, unsigned bits,
                                             struct ir_instr *const *srcs)
{
    struct ir_instr *instr = ir_is_const(srcs[0]) ? ir_fold(b->shader, op, bits, srcs) : NULL;
    if (instr)
        return instr;
    instr = ir_build(b, op, bits, ir_op_info[op].src_count, srcs);
    if (b->exact && ir_is(instr, IR_IS_ALU))
        instr->flags = IR_EXACT;
    return instr;
}

struct ir_instr *ir_build_op(struct ir_builder *b, enum ir_op op, struct ir_instr *const *srcs)
{
    return build_or_fold(b, op, result_bits(op, srcs), srcs);
}

struct ir_instr *ir_convert(struct ir_builder *b, enum ir_op op, struct ir_instr *x, unsigned bits)
{
    if (op == IR_OP_F2I || op == IR_OP_F2U) {
        if (bits < 32)
            return ir_convert(b, IR_OP_U2U, ir_convert(b, op, x, 32), bits);
        x = x->bits < 32 ? ir_convert(b, IR_OP_F2F, x, 32) : x;
    } else if (op == IR_OP_I2F || op == IR_OP_U2F) {
        /* This rounds once: an integer that a float cannot hold is far past the largest half. */
        if (bits < 32)
            return ir_convert(b, IR_OP_F2F, ir_convert(b, op, x, 32), bits);
        x = x->bits < 32 ? ir_convert(b, op == IR_OP_I2F ? IR_OP_I2I : IR_OP_U2U, x, 32) : x;
    } else if (bits == x->bits) {
        return x;
    } else if (op == IR_OP_I2I && bits < x->bits) {
        op = IR_OP_U2U;
    } else if (op == IR_OP_F2F && x->bits == 16 && bits == 64) {
        x = ir_convert(b, op, x, 32);
    }
    return build_or_fold(b, op, bits, &x);
}

struct ir_instr *ir_float(struct ir_builder *b, unsigned bits, double value)
{
    if (bits == 32)
        return ir_f32(b, (float)value);
    return ir_const(b->shader, bits,
                    bits == 16 ? ir_half_from_double(value, false) : ir_double_bits(value));
}

struct ir_instr *ir_op_imm(struct ir_builder *b, enum ir_op op, struct ir_instr *x, uint64_t value)
{
    bool shifts = op == IR_OP_ISHL || op == IR_OP_ISHR || op == IR_OP_USHR;
    bool zero_is_identity =
        op == IR_OP_IADD || op == IR_OP_ISUB || op == IR_OP_IOR || op == IR_OP_IXOR || shifts;
    if ((zero_is_identity && value == 0) || (op == IR_OP_IMUL && value == 1))
        return x;
    return ir_op(b, op, x, ir_const(b->shader, shifts ? 32 : x->bits, value));
}

struct ir_instr *ir_invert(struct ir_builder *b, struct ir_instr *condition)
{
    static const uint8_t opposites[IR_OP_COUNT] = {
        [IR_OP_IEQ] = IR_OP_INE,  [IR_OP_INE] = IR_OP_IEQ,  [IR_OP_ILT] = IR_OP_IGE,
        [IR_OP_IGE] = IR_OP_ILT,  [IR_OP_ULT] = IR_OP_UGE,  [IR_OP_UGE] = IR_OP_ULT,
        [IR_OP_FEQ] = IR_OP_FNEU, [IR_OP_FNEU] = IR_OP_FEQ,
    };
    if (condition->op == IR_OP_INOT)
        return condition->src[0];
    if (opposites[condition->op])
        return ir_build_op(b, opposites[condition->op], condition->src);
    return ir_op(b, IR_OP_INOT, condition);
}

static struct ir_instr *build_bare(struct ir_builder *b, enum ir_op op)
{
    return ir_build(b, op, 0, 0, NULL);
}

struct ir_instr *ir_begin_if(struct ir_builder *b, struct ir_instr *condition)
{
    struct ir_instr *if_instr = ir_build(b, IR_OP_IF, 0, 1, &condition);
    if_instr->pair = build_bare(b, IR_OP_ELSE);
    if_instr->pair->pair = build_bare(b, IR_OP_END_IF);
    if_instr->pair->pair->pair = if_instr;
    b->cursor = if_instr->pair;
    return if_instr;
}

void ir_begin_else(struct ir_builder *b, struct ir_instr *if_instr)
{
    b->cursor = if_instr->pair->pair;
}

void ir_end_if(struct ir_builder *b, struct ir_instr *if_instr)
{
    b->cursor = if_instr->pair->pair->next;
}

struct ir_instr *ir_begin_loop(struct ir_builder *b)
{
    struct ir_instr *loop = build_bare(b, IR_OP_LOOP);
    loop->pair = build_bare(b, IR_OP_END_LOOP);
    loop->pair->pair = loop;
    b->cursor = loop->pair;
    return loop;
}

void ir_begin_latch(struct ir_builder *b)
{
    build_bare(b, IR_OP_LATCH);
}

void ir_end_loop(struct ir_builder *b, struct ir_instr *loop)
{
    b->cursor = loop->pair->next;
}

void ir_break_if(struct ir_builder *b, struct ir_instr *condition)
{
    ir_build(b, IR_OP_BREAK, 0, 1, &condition);
}

void ir_break(struct ir_builder *b)
{
    ir_break_if(b, ir_bool(b, true));
}

void ir_continue(struct ir_builder *b)
{
    build_bare(b, IR_OP_CONTINUE);
}

void ir_return(struct ir_builder *b, size_t count, struct ir_instr *const *results)
{
    ir_build(b, IR_OP_RETURN, 0, count, results);
}

struct ir_instr *ir_phi(struct ir_builder *b, struct ir_instr *first, struct ir_instr *second)
{
    return ir_build(b, IR_OP_PHI, first->bits, 2, (struct ir_instr *[]){ first, second });
}

struct ir_instr *ir_param(struct ir_builder *b, uint32_t index, unsigned bits)
{
    struct ir_instr *param = ir_build(b, IR_OP_PARAM, bits, 0, NULL);
    param->imm = index;
    return param;
}

struct ir_instr *ir_call(struct ir_builder *b, struct ir_func *callee, size_t count,
                         struct ir_instr *const *args)
{
    struct ir_instr *call = ir_build(b, IR_OP_CALL, 32, count, args);
    call->callee = callee;
    call->components = callee->result_count;
    return call;
}

struct ir_instr *ir_extract(struct ir_builder *b, struct ir_instr *tuple, uint32_t component,
                            unsigned bits)
{
    struct ir_instr *extract = ir_build(b, IR_OP_EXTRACT, bits, 1, &tuple);
    extract->imm = component;
    return extract;
}

struct ir_var *ir_local_create(struct ir_shader *shader, unsigned bits, const char *name)
{
    enum ir_type_kind kind = bits == 1 ? IR_TYPE_BOOL : IR_TYPE_UINT;
    return ir_var_create(shader, IR_MODE_FUNCTION, ir_type_scalar(shader->arena, kind, bits), name);
}

struct ir_instr *ir_deref_member(struct ir_builder *b, struct ir_instr *parent, uint32_t member)
{
    struct ir_instr *deref = ir_build(b, IR_OP_DEREF_MEMBER, 32, 1, &parent);
    deref->mode = parent->mode;
    deref->type = ir_deref_type(parent)->members[member].type;
    deref->imm = member;
    return deref;
}

struct ir_instr *ir_deref_array(struct ir_builder *b, struct ir_instr *parent,
                                struct ir_instr *index)
{
    struct ir_instr *deref =
        ir_build(b, IR_OP_DEREF_ARRAY, 32, 2, (struct ir_instr *[]){ parent, index });
    deref->mode = parent->mode;
    deref->type = ir_deref_type(parent)->element;
    return deref;
}

struct ir_instr *ir_deref_cast(struct ir_builder *b, struct ir_instr *pointer, enum ir_mode mode,
                               const struct ir_type *type)
{
    struct ir_instr *deref = ir_build(b, IR_OP_DEREF_CAST, 32, 1, &pointer);
    deref->mode = mode;
    deref->type = type;
    return deref;
}

struct ir_instr *ir_deref_at(struct ir_builder *b, struct ir_instr *whole, struct ir_instr *offset,
                             const struct ir_type *type)
{
    struct ir_instr *deref =
        ir_build(b, IR_OP_DEREF_AT, 32, 2, (struct ir_instr *[]){ whole, offset });
    deref->mode = whole->mode;
    deref->type = type;
    return deref;
}

struct ir_instr *ir_deref_pointer(struct ir_builder *b, struct ir_instr *low, struct ir_instr *high,
                                  enum ir_mode mode, const struct ir_type *type)
{
    struct ir_instr *deref =
        ir_build(b, IR_OP_DEREF_POINTER, 32, 2, (struct ir_instr *[]){ low, high });
    deref->mode = mode;
    deref->type = type;
    return deref;
}

struct ir_instr *ir_load_deref(struct ir_builder *b, struct ir_instr *deref, uint32_t scalar)
{
    const struct ir_type *type = ir_deref_type(deref);
    if (!ir_type_is_scalar(type))
        type = type->kind == IR_TYPE_VECTOR ? type->element : ir_type_locate(type, scalar).type;
    struct ir_instr *load = ir_build(b, IR_OP_LOAD_DEREF, type->bits, 1, &deref);
    load->imm = scalar;
    return load;
}

struct ir_instr *ir_store_deref(struct ir_builder *b, struct ir_instr *deref, uint32_t scalar,
                                struct ir_instr *value)
{
    struct ir_instr *store = ir_op(b, IR_OP_STORE_DEREF, deref, value);
    store->imm = scalar;
    return store;
}

struct ir_instr *ir_copy_deref(struct ir_builder *b, struct ir_instr *to, struct ir_instr *from)
{
    return ir_op(b, IR_OP_COPY_DEREF, to, from);
}

struct ir_instr *ir_atomic_deref(struct ir_builder *b, enum ir_atomic atomic,
                                 struct ir_instr *deref, struct ir_instr *value,
                                 struct ir_instr *expected)
{
    struct ir_instr *instr = ir_build(b, IR_OP_ATOMIC_DEREF, value->bits, expected ? 3 : 2,
                                      (struct ir_instr *[]){ deref, value, expected });
    instr->subop = atomic;
    return instr;
}

struct ir_instr *ir_image(struct ir_builder *b, enum ir_op op, const struct ir_type *image_type,
                          unsigned components, struct ir_instr *const srcs[IR_IMAGE_SRC_COUNT])
{
    struct ir_instr *present[IR_IMAGE_SRC_COUNT];
    uint32_t roles = 0, count = 0;
    for (unsigned role = 0; role < IR_IMAGE_SRC_COUNT; role++) {
        if (srcs[role]) {
            present[count++] = srcs[role];
            roles |= 1u << role;
        }
    }
    struct ir_instr *instr = ir_build(b, op, op == IR_OP_IMAGE_STORE ? 0 : 32, count, present);
    instr->imm = roles;
    instr->type = image_type;
    instr->components = ir_is(instr, IR_IS_TUPLE) ? components : 0;
    return instr;
}

struct ir_instr *ir_load_builtin(struct ir_builder *b, uint32_t builtin, unsigned component)
{
    struct ir_instr *load = ir_build(b, IR_OP_LOAD_BUILTIN, 32, 0, NULL);
    load->imm = builtin;
    load->subop = component;
    return load;
}

struct ir_instr *ir_barrier(struct ir_builder *b, enum ir_scope wait_for, uint32_t modes)
{
    struct ir_instr *barrier = build_bare(b, IR_OP_BARRIER);
    barrier->subop = wait_for;
    barrier->imm = modes;
    return barrier;
}
