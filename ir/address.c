#include "ir/address.h"

/* A path's `aux` is one of these. */
struct address {
    struct ir_var *var;
    struct ir_instr *resource, *offset; /* either may be NULL */
    struct ir_instr *in_range;          /* of a path into scratch; NULL if it surely is */
    uint32_t constant;
};

/* An offset that stays past the end of scratch memory when any variable's own is added. */
#define NOWHERE_IN_SCRATCH 0x80000000u

enum { MAX_PLANES = 64 };

int64_t ir_accessed_scalar(const struct ir_instr *access)
{
    int64_t scalar = access->imm;
    bool in_bounds = true;
    for (const struct ir_instr *path = access->src[0]; path->op != IR_OP_DEREF_VAR;
         path = path->src[0]) {
        const struct ir_type *parent = ir_deref_type(path->src[0]);
        if (path->op == IR_OP_DEREF_MEMBER) {
            scalar += parent->members[path->imm].first_scalar;
            continue;
        }
        const struct ir_instr *index =
            path->op == IR_OP_DEREF_ARRAY ? ir_resolve(path->src[1]) : path;
        if (!ir_is_const(index))
            return IR_SCALAR_DYNAMIC;
        in_bounds &= index->value < parent->length;
        scalar += (uint32_t)(index->value * path->type->scalars);
    }
    return in_bounds ? scalar : IR_SCALAR_OUT_OF_BOUNDS;
}

void ir_place_var(const struct ir_pass *pass, struct ir_var *var, uint32_t *size,
                  const char *memory)
{
    if (var->type->scalars > IR_MAX_VARIABLE_SCALARS - *size / 4)
        ir_fail(pass, DIAG_UNSUPPORTED, "with %s, %s memory passes %d bytes", ir_var_name(var),
                memory, 4 * IR_MAX_VARIABLE_SCALARS);
    var->offset = *size;
    *size += 4 * var->type->scalars;
}

void ir_set_var_mode(struct ir_var *var, enum ir_mode mode)
{
    var->mode = mode;
    var->deref->mode = mode;
}

void ir_set_address(const struct ir_pass *pass, struct ir_instr *access, struct ir_instr *offset,
                    struct ir_instr *uniform, uint32_t constant)
{
    struct ir_builder b = ir_builder_before(pass->shader, access);
    /* Rounding the excess lets neighbouring accesses share it. */
    uint64_t reach = (uint64_t)pass->target->max_immediate_offset + 1;
    access->imm = constant < reach ? constant : constant % reach & ~3u;
    uint32_t excess = constant - access->imm;
    access->src[IR_SRC_OFFSET] = offset ? offset : ir_u32(&b, 0);
    access->src[IR_SRC_UNIFORM_OFFSET] =
        uniform ? ir_op_imm(&b, IR_OP_IADD, uniform, excess) : ir_u32(&b, excess);
}

static bool has_explicit_layout(const struct ir_var *var)
{
    return var->mode == IR_MODE_PUSH || ir_mode_is_resource(var->mode) || var->has_layout;
}

static bool has_array(const struct ir_type *type)
{
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->length; i++)
        if (has_array(type->members[i].type))
            return true;
    return type->kind == IR_TYPE_ARRAY;
}

/* A shared array of vectors, matrices or plain structs has a plane for each of their scalars, so
 * that lanes which take neighbouring elements reach different banks. Gives the number of elements,
 * or 0 for any other variable. */
static uint32_t plane_words(const struct ir_var *var)
{
    const struct ir_type *element = ir_type_without_arrays(var->type);
    return var->mode == IR_MODE_SHARED && element->scalars > 1 && element->scalars <= MAX_PLANES &&
                   !has_array(element)
               ? var->type->scalars / element->scalars
               : 0;
}

/* Without an explicit layout: from one scalar of a vector, matrix or struct to the next. */
static uint32_t scalar_stride(const struct ir_var *var)
{
    return plane_words(var) ? 4 * plane_words(var) : 4;
}

static uint32_t element_stride(const struct ir_var *var, const struct ir_type *parent)
{
    if (has_explicit_layout(var))
        return parent->stride;
    if (parent->kind == IR_TYPE_ARRAY && plane_words(var))
        return 4 * (parent->element->scalars / ir_type_without_arrays(parent)->scalars);
    return scalar_stride(var) * parent->element->scalars;
}

/* Of one scalar of what a path points to. */
static uint32_t scalar_offset(const struct ir_var *var, const struct ir_type *type, uint32_t scalar)
{
    if (has_explicit_layout(var))
        return ir_type_locate(type, scalar).offset;
    uint32_t width = plane_words(var) ? ir_type_without_arrays(type)->scalars : 1;
    return scalar / width * 4 + scalar % width * scalar_stride(var);
}

static struct address address_of(const struct ir_instr *path)
{
    if (path->op == IR_OP_DEREF_VAR)
        return (struct address){ .var = path->var, .constant = path->var->offset };
    return *(const struct address *)path->aux;
}

static bool is_surely_below(const struct ir_instr *index, uint32_t length)
{
    if (index->op == IR_OP_IAND || index->op == IR_OP_UMIN)
        index = ir_resolve(index->src[1]);
    return ir_is_const(index) && index->value < length;
}

static struct address follow(struct ir_builder *b, const struct ir_instr *path)
{
    if (path->op == IR_OP_DEREF_CAST)
        return (struct address){ .var = path->src[0]->var, .resource = path->src[0] };

    struct address address = address_of(path->src[0]);
    if (path->op == IR_OP_DEREF_AT) {
        address.offset = path->src[1];
        return address;
    }
    const struct ir_type *parent = ir_deref_type(path->src[0]);
    if (path->op == IR_OP_DEREF_MEMBER) {
        const struct ir_member *member = &parent->members[path->imm];
        address.constant += has_explicit_layout(address.var)
                                ? member->offset
                                : scalar_stride(address.var) * member->first_scalar;
        return address;
    }

    /* The hardware bounds scratch memory only as a whole, and spilled values and masks lie in it
     * too, so each index is checked here. */
    struct ir_instr *index = ir_resolve(path->src[1]);
    if (address.var->mode == IR_MODE_SCRATCH && !is_surely_below(index, parent->length)) {
        struct ir_instr *below = ir_op_imm(b, IR_OP_ULT, index, parent->length);
        address.in_range = address.in_range ? ir_op(b, IR_OP_IAND, address.in_range, below) : below;
        if (ir_is_const(index))
            return address;
    }

    struct ir_instr *step = ir_op_imm(b, IR_OP_IMUL, index, element_stride(address.var, parent));
    if (ir_is_const(step))
        address.constant += step->value;
    else
        address.offset = address.offset ? ir_op(b, IR_OP_IADD, address.offset, step) : step;
    return address;
}

static struct ir_instr *array_length(const struct ir_pass *pass, struct ir_builder *b,
                                     const struct ir_instr *instr)
{
    const struct ir_instr *path = instr->src[0];
    struct address address = address_of(path);
    uint32_t stride = ir_deref_type(path)->stride;
    if (!address.resource || !stride)
        ir_fail(pass, DIAG_INVALID, "%s has no run-time array with a stride",
                ir_var_name(address.var));

    struct ir_instr *size = ir_op(b, IR_OP_BUFFER_SIZE, address.resource);
    size->flags |= instr->flags & IR_NON_UNIFORM;
    if (address.constant)
        size = ir_op_imm(b, IR_OP_ISUB, ir_op_imm(b, IR_OP_UMAX, size, address.constant),
                         address.constant);
    return ir_op_imm(b, IR_OP_UDIV, size, stride);
}

static struct ir_instr *pointer_low(struct ir_builder *b, const struct ir_instr *path)
{
    struct address address = address_of(path);
    uint32_t constant = address.constant - address.var->offset + IR_POINTER_BIAS;
    return address.offset ? ir_op_imm(b, IR_OP_IADD, address.offset, constant)
                          : ir_u32(b, constant);
}

static struct ir_instr *lower_access(const struct ir_pass *pass, struct ir_builder *b,
                                     const struct ir_instr *instr)
{
    struct address address = address_of(instr->src[0]);
    address.constant += scalar_offset(address.var, ir_deref_type(instr->src[0]), instr->imm);
    if (address.in_range)
        address.offset =
            ir_op(b, IR_OP_SELECT, address.in_range, address.offset ? address.offset : ir_u32(b, 0),
                  ir_u32(b, NOWHERE_IN_SCRATCH));

    struct ir_instr *srcs[IR_SRC_EXPECTED + 1] = { address.resource ? address.resource
                                                                    : ir_undef(b->shader, 32) };
    for (unsigned i = 1; i < instr->src_count; i++) {
        struct ir_instr *data = instr->src[i];
        srcs[IR_SRC_DATA + i - 1] =
            data->bits == 1 ? ir_op(b, IR_OP_SELECT, data, ir_u32(b, 1), ir_u32(b, 0)) : data;
    }
    enum ir_op op = instr->op == IR_OP_LOAD_DEREF    ? IR_OP_LOAD
                    : instr->op == IR_OP_STORE_DEREF ? IR_OP_STORE
                                                     : IR_OP_ATOMIC;
    struct ir_instr *access = ir_build(b, op, instr->bits == 1 ? 32 : instr->bits,
                                       IR_SRC_DATA + instr->src_count - 1, srcs);
    access->var = address.var;
    access->mode = address.var->mode;
    access->subop = instr->subop;
    access->flags = instr->flags | (access->mode == IR_MODE_CONSTANT ? IR_CAN_REORDER : 0);
    ir_set_address(pass, access, address.offset, NULL, address.constant);
    return instr->bits == 1 ? ir_op_imm(b, IR_OP_INE, access, 0) : access;
}

bool ir_lower_paths(const struct ir_pass *pass, uint32_t modes)
{
    bool progress = false;
    ir_for_each_instr (instr, pass->shader->entry) {
        const struct ir_instr *path = instr->src_count ? instr->src[0] : instr;
        bool from_resource = instr->op == IR_OP_DEREF_CAST && path->op == IR_OP_RESOURCE_INDEX;
        if (!from_resource && !ir_is(path, IR_IS_DEREF))
            continue;
        const struct ir_var *var = ir_root_var(path);
        if (!var || !(modes & 1u << var->mode))
            continue;

        struct ir_builder b = ir_builder_before(pass->shader, instr);
        if (ir_is(instr, IR_IS_DEREF)) {
            struct address address = follow(&b, instr);
            instr->aux = arena_copy(pass->scratch, &address, sizeof address);
            ir_remove(instr);
        } else if (instr->op == IR_OP_ARRAY_LENGTH) {
            ir_replace(instr, array_length(pass, &b, instr));
        } else if (instr->op == IR_OP_POINTER_LOW) {
            ir_replace(instr, pointer_low(&b, path));
        } else if (instr->bits) {
            ir_replace(instr, lower_access(pass, &b, instr));
        } else {
            lower_access(pass, &b, instr);
            ir_remove(instr);
        }
        progress = true;
    }
    return progress;
}
