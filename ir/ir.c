#include "ir/ir.h"

/* The short names that ops.def uses. */
enum {
    ANY = IR_ANY_SRCS,
    LEAF = IR_IS_LEAF,
    CONTROL = IR_IS_CONTROL | IR_IS_VOID,
    PURE = IR_IS_PURE,
    ALU = IR_IS_ALU | IR_IS_PURE,
    COMMUTES = IR_IS_COMMUTES,
    COMPARES = IR_IS_COMPARES,
    FLOAT = IR_IS_FLOAT,
    APPROXIMATE = IR_IS_APPROXIMATE,
    DEREF = IR_IS_DEREF,
    READS = IR_IS_READS,
    WRITES = IR_IS_WRITES,
    EFFECT = IR_IS_EFFECT,
    CONVERGENT = IR_IS_CONVERGENT,
    VARIES = IR_IS_VARIES,
    UNIFORM = IR_IS_UNIFORM,
    VOID = IR_IS_VOID,
    TUPLE = IR_IS_TUPLE,
    IMAGE = IR_IS_IMAGE,
    CONVERTS = IR_IS_CONVERTS,
};

const struct ir_op_info ir_op_info[IR_OP_COUNT] = {
#define IR_OP(NAME, name, srcs, properties) { #name, srcs, properties },
#include "ir/ops.def"
#undef IR_OP
};

_Static_assert(IR_OP_COUNT <= UINT8_MAX, "an op is stored in a byte");

const struct ir_io ir_io_unset = { IR_UNSET, IR_UNSET, IR_UNSET, IR_UNSET,
                                   IR_UNSET, IR_UNSET, IR_UNSET, IR_UNSET };

struct ir_shader *ir_shader_create(struct arena *arena, enum ir_stage stage)
{
    struct ir_shader shader = {
        .arena = arena, .stage = stage, .workgroup_size = { 1, 1, 1 }, .cull_output = ir_io_unset
    };
    return arena_copy(arena, &shader, sizeof shader);
}

struct ir_instr *ir_instr_create(struct ir_shader *shader, enum ir_op op, unsigned bits,
                                 size_t src_count)
{
    if (src_count > IR_MAX_SRCS)
        diag_fail(shader->arena->diag, DIAG_UNSUPPORTED, DIAG_NO_OFFSET,
                  "more than %d arguments, results or loop exits in one place", IR_MAX_SRCS);
    shader->ever_had[op] = true;
    shader->widths |= bits;
    size_t room = src_count ? src_count : 1;
    struct ir_instr *instr = arena_alloc(shader->arena, sizeof *instr + room * sizeof *instr->src);
    *instr = (struct ir_instr){
        .index = shader->value_count++, .op = op, .bits = bits, .src_count = src_count
    };
    return instr;
}

struct ir_func *ir_func_create(struct ir_shader *shader, const char *name)
{
    struct ir_func *func = arena_new(shader->arena, struct ir_func, 1);
    struct ir_instr *end = ir_instr_create(shader, IR_OP_END, 0, 0);
    end->prev = end->next = end;
    *func = (struct ir_func){ .name = name, .shader = shader, .end = end };
    vec_push(shader->arena, &shader->funcs, func);
    return func;
}

struct ir_var *ir_var_create(struct ir_shader *shader, enum ir_mode mode,
                             const struct ir_type *type, const char *name)
{
    struct ir_var *var = arena_new(shader->arena, struct ir_var, 1);
    struct ir_instr *deref = ir_instr_create(shader, IR_OP_DEREF_VAR, 32, 0);
    deref->var = var;
    deref->mode = mode;
    *var = (struct ir_var){ .name = name,
                            .type = type,
                            .deref = deref,
                            .mode = mode,
                            .input_attachment = IR_UNSET,
                            .io = ir_io_unset };
    vec_push(shader->arena, &shader->vars, var);
    return var;
}

static struct ir_instr **find_leaf(const struct ir_shader *shader, enum ir_op op, unsigned bits,
                                   uint64_t value)
{
    uint32_t hash =
        (value + bits) * 0x9e3779b97f4a7c15 >> (64 - __builtin_ctz(shader->leaf_capacity));
    for (;; hash++) {
        struct ir_instr **slot = &shader->leaves[hash & (shader->leaf_capacity - 1)];
        if (!*slot || ((*slot)->value == value && (*slot)->bits == bits && (*slot)->op == op))
            return slot;
    }
}

static void grow_leaves(struct ir_shader *shader)
{
    struct ir_instr **old = shader->leaves;
    uint32_t old_capacity = shader->leaf_capacity;

    shader->leaf_capacity = old_capacity ? 4 * old_capacity : 64;
    shader->leaves = arena_new_zeroed(shader->arena, struct ir_instr *, shader->leaf_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *find_leaf(shader, old[i]->op, old[i]->bits, old[i]->value) = old[i];
}

static struct ir_instr *intern_leaf(struct ir_shader *shader, enum ir_op op, unsigned bits,
                                    uint64_t value)
{
    if (2 * shader->leaf_count >= shader->leaf_capacity)
        grow_leaves(shader);
    struct ir_instr **slot = find_leaf(shader, op, bits, value);
    if (!*slot) {
        *slot = ir_instr_create(shader, op, bits, 0);
        (*slot)->value = value;
        shader->leaf_count++;
    }
    return *slot;
}

struct ir_instr *ir_const(struct ir_shader *shader, unsigned bits, uint64_t value)
{
    return intern_leaf(shader, IR_OP_CONST, bits, value & UINT64_MAX >> (64 - bits));
}

struct ir_instr *ir_undef(struct ir_shader *shader, unsigned bits)
{
    return intern_leaf(shader, IR_OP_UNDEF, bits, 0);
}
