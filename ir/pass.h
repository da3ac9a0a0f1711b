/* pass.h: what a pass is given, and the small tools that several share. A pass returns whether it
 * changed anything. Those after drop_other_functions see only shader->entry. */
#pragma once

#include "ir/target.h"

/* Each replaces the passes' own choice, unless it is 0. */
struct ir_unroll_limits {
    uint32_t trips;  /* of a loop that is unrolled fully */
    uint32_t cost;   /* of all the copies of one body */
    uint32_t factor; /* copies of the body in a loop that stays; a power of two */
};

struct ir_pass {
    struct ir_shader *shader;
    struct arena *scratch; /* reset after each pass */
    const struct ir_target *target;
    /* Asked of each unused variable. NULL lets all go. */
    bool (*may_remove)(const struct ir_var *var, void *user);
    void *user;
    struct ir_unroll_limits unroll;
};

#define IR_PASS(name) bool ir_##name(const struct ir_pass *pass);
#include "ir/passes.def"
#undef IR_PASS

struct ir_named_pass {
    const char *name;
    bool (*run)(const struct ir_pass *pass);
};

/* Returns NULL for an unknown name. */
const struct ir_named_pass *ir_find_pass(const char *name);

/* Sets IR_DIVERGENT throughout the entry point, whose scopes must be closed. */
void ir_analyze_divergence(const struct ir_pass *pass);

/* Returns NULL, or the first fault found. Sets `faulty` to the
 * instruction that has it, if one does. */
const char *ir_validate(const struct ir_shader *shader, struct arena *scratch,
                        const struct ir_instr **faulty);

/* Makes `index` dense again. */
void ir_renumber(struct ir_shader *shader);

#define ir_fail(pass, status, ...)                                                                 \
    diag_fail((pass)->shader->arena->diag, status, DIAG_NO_OFFSET, __VA_ARGS__)

static inline const char *ir_var_name(const struct ir_var *var)
{
    return var->name && *var->name ? var->name : "(unnamed)";
}

static inline void ir_resolve_srcs(struct ir_instr *instr)
{
    for (unsigned i = 0; i < instr->src_count; i++)
        instr->src[i] = ir_resolve(instr->src[i]);
}

static inline bool ir_always_breaks(const struct ir_instr *instr)
{
    return instr->op == IR_OP_BREAK && ir_is_value(instr->src[0], true);
}

/* 1 where a divergent if or loop begins, and -1 where it ends. */
static inline int ir_parting_change(const struct ir_instr *instr)
{
    if (instr->op == IR_OP_IF || instr->op == IR_OP_LOOP)
        return ir_is_divergent(instr);
    return -((instr->op == IR_OP_END_IF || instr->op == IR_OP_END_LOOP) &&
             ir_is_divergent(instr->pair));
}

static inline bool ir_is_memory_access(const struct ir_instr *instr)
{
    return instr->op >= IR_OP_LOAD && instr->op <= IR_OP_ATOMIC;
}

/* Whether the shader promises that an operation's descriptor index is the same in all its lanes.
 * It may then not run for other lanes together. */
static inline bool ir_promises_uniform_index(const struct ir_instr *instr)
{
    if (instr->op == IR_OP_MOV || instr->flags & IR_NON_UNIFORM)
        return false;
    for (unsigned i = 0; i < instr->src_count && i <= IR_IMAGE_SRC_SAMPLER; i++)
        if (instr->src[i]->op == IR_OP_RESOURCE_INDEX && !ir_is_const(instr->src[i]->src[0]))
            return true;
    return false;
}

static inline bool ir_is_division(const struct ir_instr *instr)
{
    return instr->op >= IR_OP_UDIV && instr->op <= IR_OP_IMOD;
}

static inline bool ir_mode_is_local(enum ir_mode mode)
{
    return mode == IR_MODE_FUNCTION || mode == IR_MODE_PRIVATE;
}

static inline bool ir_mode_is_resource(enum ir_mode mode)
{
    return mode == IR_MODE_UNIFORM || mode == IR_MODE_STORAGE || mode == IR_MODE_IMAGE;
}

/* The variable that a path or resource leads back to, or NULL if that cannot be told. */
static inline struct ir_var *ir_root_var(const struct ir_instr *path)
{
    while (path->op != IR_OP_DEREF_VAR && path->op != IR_OP_RESOURCE_INDEX) {
        if (!ir_is(path, IR_IS_DEREF))
            return NULL;
        path = path->src[0];
    }
    return path->var;
}

static inline void ir_move_before(struct ir_instr *position, struct ir_instr *instr)
{
    ir_remove(instr);
    ir_insert_before(position, instr);
}

/* Removes a value for good. Its users must resolve their sources before the pass ends. */
static inline void ir_forward(struct ir_instr *instr, struct ir_instr *value)
{
    ir_remove(instr);
    ir_replace(instr, value);
}

/* Ranges run from `first` up to, but not including, `end`. */
void ir_move_range_before(struct ir_instr *position, struct ir_instr *first, struct ir_instr *end);

/* Removes the three markers of an if, so that both arms always run. */
void ir_remove_if_markers(struct ir_instr *if_instr);

/* The first instruction after a marker's phis. */
struct ir_instr *ir_after_phis(struct ir_instr *marker);

/* Keeps the variables for which `keep` holds, and removes the paths into the others. */
bool ir_filter_vars(struct ir_shader *shader, bool (*keep)(const struct ir_var *var));

/* Copies one instruction, with the same sources, to the cursor. */
struct ir_instr *ir_insert_copy(struct ir_builder *b, const struct ir_instr *instr);

/* Copies a range of whole statements to the cursor, folding constants. Each original's `link` is
 * left at its copy. A source from outside the range is replaced by its `link`, unless that is NULL.
 */
void ir_clone_range(struct ir_builder *b, struct ir_instr *first, struct ir_instr *end);

static inline struct ir_instr *ir_cloned(struct ir_instr *value)
{
    value = ir_resolve(value);
    return !ir_is(value, IR_IS_LEAF) && value->link ? value->link : value;
}

/* A loop that runs `count` times, on a variable. Returns the index, with the cursor in the body;
 * end it with ir_end_loop. */
struct ir_instr *ir_begin_counted_loop(struct ir_builder *b, uint32_t count,
                                       struct ir_instr **loop);
