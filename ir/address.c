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

static enum ir_packing packing_of(const struct ir_shader *shader, const struct ir_var *var)
{
    return var->mode == IR_MODE_SHARED ? shader->shared_packing : IR_PACKING_SPREAD;
}

void ir_place_var(const struct ir_pass *pass, struct ir_var *var, uint32_t *size,
                  const char *memory)
{
    uint32_t bytes = var->type->packed_size[packing_of(pass->shader, var)];
    if (bytes > 4 * IR_MAX_VARIABLE_SCALARS - *size)
        ir_fail(pass, DIAG_UNSUPPORTED, "with %s, %s memory passes %d bytes", ir_var_name(var),
                memory, 4 * IR_MAX_VARIABLE_SCALARS);
    var->offset = *size;
    *size += (bytes + 3) & ~3u;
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
    access->imm = (constant < reach ? constant : constant % reach) & ~3u;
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
static uint32_t plane_words(const struct ir_var *var, enum ir_packing packing)
{
    const struct ir_type *element = ir_type_without_arrays(var->type);
    bool has_a_word_each =
        !(element->widths & (packing == IR_PACKING_SPREAD ? 64 : IR_OTHER_WIDTHS));
    return var->mode == IR_MODE_SHARED && element->scalars > 1 && element->scalars <= MAX_PLANES &&
                   has_a_word_each && !has_array(element)
               ? var->type->scalars / element->scalars
               : 0;
}

static uint32_t element_stride(const struct ir_shader *shader, const struct ir_var *var,
                               const struct ir_type *parent)
{
    if (has_explicit_layout(var))
        return parent->stride;
    uint32_t plane = plane_words(var, packing_of(shader, var));
    if (!plane)
        return parent->element->packed_size[packing_of(shader, var)];
    if (parent->kind == IR_TYPE_ARRAY)
        return 4 * (parent->element->scalars / ir_type_without_arrays(parent)->scalars);
    return 4 * plane * parent->element->scalars;
}

static uint32_t member_offset(const struct ir_shader *shader, const struct ir_var *var,
                              const struct ir_member *member)
{
    if (has_explicit_layout(var))
        return member->offset;
    uint32_t plane = plane_words(var, packing_of(shader, var));
    return plane ? 4 * plane * member->first_scalar
                 : member->packed_offset[packing_of(shader, var)];
}

/* Of one scalar of what a path points to. */
static uint32_t scalar_offset(const struct ir_shader *shader, const struct ir_var *var,
                              const struct ir_type *type, uint32_t scalar)
{
    if (has_explicit_layout(var))
        return ir_type_locate(type, scalar).offset;
    uint32_t plane = plane_words(var, packing_of(shader, var));
    if (!plane)
        return ir_type_locate(type, scalar).packed_offset[packing_of(shader, var)];
    uint32_t width = ir_type_without_arrays(type)->scalars;
    return 4 * (scalar / width + scalar % width * plane);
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
        address.constant += member_offset(b->shader, address.var, &parent->members[path->imm]);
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

    struct ir_instr *step =
        ir_op_imm(b, IR_OP_IMUL, index, element_stride(b->shader, address.var, parent));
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

    bool is_rounded = pass->target->needs_words;
    struct ir_instr *size =
        ir_op(b, is_rounded ? IR_OP_DESCRIPTOR_WORD : IR_OP_BUFFER_SIZE, address.resource);
    size->imm = is_rounded ? IR_BUFFER_LENGTH_WORD : 0;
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

struct ir_instr *ir_spread_scalar(struct ir_builder *b, const struct ir_type *type,
                                  struct ir_instr *value)
{
    if (type->bits == 1)
        return ir_op(b, IR_OP_SELECT, value, ir_u32(b, 1), ir_u32(b, 0));
    return type->bits >= 32
               ? value
               : ir_convert(b, type->kind == IR_TYPE_FLOAT ? IR_OP_FWIDEN : IR_OP_U2U, value, 32);
}

static struct ir_instr *unspread_scalar(struct ir_builder *b, const struct ir_type *type,
                                        struct ir_instr *word)
{
    if (type->bits == 1)
        return ir_op_imm(b, IR_OP_INE, word, 0);
    return ir_convert(b, type->kind == IR_TYPE_FLOAT ? IR_OP_FNARROW : IR_OP_U2U, word, type->bits);
}

/* The type of the scalar accessed, if it is less than a word and has a whole one. Else NULL. */
static const struct ir_type *spread_type(const struct ir_shader *shader, const struct ir_var *var,
                                         const struct ir_instr *access)
{
    unsigned bits = access->bits ? access->bits : access->src[1]->bits;
    if (bits >= 32 ||
        (bits > 1 && (has_explicit_layout(var) || packing_of(shader, var) == IR_PACKING_TIGHT)))
        return NULL;
    return ir_type_locate(ir_deref_type(access->src[0]), access->imm).type;
}

static struct ir_instr *lower_access(const struct ir_pass *pass, struct ir_builder *b,
                                     const struct ir_instr *instr)
{
    struct address address = address_of(instr->src[0]);
    address.constant +=
        scalar_offset(b->shader, address.var, ir_deref_type(instr->src[0]), instr->imm);
    if (address.in_range)
        address.offset =
            ir_op(b, IR_OP_SELECT, address.in_range, address.offset ? address.offset : ir_u32(b, 0),
                  ir_u32(b, NOWHERE_IN_SCRATCH));

    struct ir_instr *srcs[IR_SRC_EXPECTED + 1] = { address.resource ? address.resource
                                                                    : ir_undef(b->shader, 32) };
    const struct ir_type *spread = spread_type(b->shader, address.var, instr);
    for (unsigned i = 1; i < instr->src_count; i++)
        srcs[IR_SRC_DATA + i - 1] =
            spread ? ir_spread_scalar(b, spread, instr->src[i]) : instr->src[i];
    enum ir_op op = instr->op == IR_OP_LOAD_DEREF    ? IR_OP_LOAD
                    : instr->op == IR_OP_STORE_DEREF ? IR_OP_STORE
                                                     : IR_OP_ATOMIC;
    struct ir_instr *access = ir_build(b, op, spread && instr->bits ? 32 : instr->bits,
                                       IR_SRC_DATA + instr->src_count - 1, srcs);
    access->var = address.var;
    access->mode = address.var->mode;
    access->subop = instr->subop;
    access->flags = instr->flags | (access->mode == IR_MODE_CONSTANT ? IR_CAN_REORDER : 0);
    ir_set_address(pass, access, address.offset, NULL, address.constant);
    return spread && instr->bits ? unspread_scalar(b, spread, access) : access;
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
