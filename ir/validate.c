/* validate.c: checks the rules of ir.h. */
#include "ir/pass.h"

/* What is known of each index. Scope numbers follow these. */
enum { UNKNOWN, LEAF, FIRST_SCOPE };

struct construct {
    const struct ir_instr *marker; /* IF, ELSE or LOOP */
    uint32_t scope;
    uint32_t first_exit;
    bool has_latch;
};

struct validator {
    const struct ir_shader *shader;
    const struct ir_func *func;
    struct arena *scratch;
    uint32_t *scope_of;       /* by index */
    VEC(uint32_t) scope_ends; /* by scope: the position at which it closed */
    uint32_t *position_of;    /* by index */
    uint32_t position, first_position;
    VEC(struct construct) open;
    VEC(uint32_t) exits; /* the positions of the open loops' breaks */
    uint32_t loop_depth;
};

#define CHECK(condition, fault)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return fault;                                                                          \
    } while (0)

/* Whether a value can be used by what stands at `position`. */
static bool is_visible(const struct validator *v, const struct ir_instr *value, uint32_t position)
{
    if (!value || value->index >= v->shader->value_count || !value->bits)
        return false;
    uint32_t scope = v->scope_of[value->index], defined = v->position_of[value->index];
    if (ir_is(value, IR_IS_LEAF))
        return value->op != IR_OP_DEREF_VAR || scope == LEAF;
    return scope >= FIRST_SCOPE && defined >= v->first_position && defined < position &&
           (!v->shader->scopes_closed || position <= v->scope_ends.items[scope - FIRST_SCOPE]);
}

static bool is_pointer(const struct ir_instr *value)
{
    return ir_is(value, IR_IS_DEREF);
}

static bool is_scalar(const struct ir_instr *value)
{
    return !ir_is(value, IR_IS_DEREF | IR_IS_TUPLE) && value->op != IR_OP_RESOURCE_INDEX;
}

/* The first source that counts bits, and so is a word at any width. */
static unsigned first_count(const struct ir_instr *instr)
{
    switch (instr->op) {
    case IR_OP_ISHL:
    case IR_OP_ISHR:
    case IR_OP_USHR:
    case IR_OP_UBITFIELD_EXTRACT:
    case IR_OP_IBITFIELD_EXTRACT: return 1;
    case IR_OP_BITFIELD_INSERT: return 2;
    default: return instr->src_count;
    }
}

static bool has_fitting_widths(const struct ir_instr *instr, unsigned from)
{
    unsigned to = instr->bits;
    switch (instr->op) {
    case IR_OP_U2U: return to > 1 && to != from;
    case IR_OP_I2I: return to > from;
    case IR_OP_PACK: return to == 2 * from;
    case IR_OP_HIGH: return to >= 8 && from == 2 * to;
    case IR_OP_F2F: return from >= 16 && to >= 16 && to != from && to <= 2 * from;
    case IR_OP_F2F_TOWARD_ZERO: return from > 16 && to == 16;
    case IR_OP_FWIDEN: return from == 16 && to == 32;
    case IR_OP_FNARROW: return from == 32 && to == 16;
    case IR_OP_FDIV:
    case IR_OP_FFMA: return from == 64 && to == 64;
    case IR_OP_FSQRT:
    case IR_OP_FRSQ: return from >= 32 && to == from;
    default:
        if (ir_is(instr, IR_IS_CONVERTS))
            return from >= 32 && to >= 32;
        return to == (ir_is(instr, IR_IS_COMPARES) ? 1 : from) &&
               (from == 32 || !ir_is(instr, IR_IS_APPROXIMATE)) &&
               (from != 8 || !ir_is(instr, IR_IS_FLOAT));
    }
}

static const char *check_alu(const struct ir_instr *instr)
{
    unsigned first = instr->op == IR_OP_SELECT, bits = instr->src[first]->bits;
    unsigned end = bits == 32 ? instr->src_count : first_count(instr);
    for (unsigned i = 0; i < instr->src_count; i++) {
        CHECK(is_scalar(instr->src[i]), "arithmetic takes scalars");
        CHECK(instr->src[i]->bits == (i < first ? 1
                                      : i < end ? bits
                                                : 32),
              "a source has the wrong width");
    }
    CHECK(has_fitting_widths(instr, bits), "the result has the wrong width");
    CHECK(bits > 1 || first || (instr->op >= IR_OP_IAND && instr->op <= IR_OP_INOT),
          "only logic takes bools");
    return NULL;
}

static bool is_word(const struct ir_instr *value)
{
    return is_scalar(value) && value->bits == 32;
}

static const char *check_path(const struct ir_instr *instr)
{
    const struct ir_instr *parent = instr->src[0];
    CHECK(instr->type && instr->mode, "a path needs a type and a mode");
    if (instr->op == IR_OP_DEREF_CAST)
        return NULL;
    if (instr->op == IR_OP_DEREF_POINTER)
        return is_word(parent) && is_word(instr->src[1]) ? NULL : "a pointer is two words";
    CHECK(is_pointer(parent) && parent->mode == instr->mode, "a path must extend one of its mode");
    if (instr->op == IR_OP_DEREF_AT)
        return is_word(instr->src[1]) ? NULL : "an offset has 32 bits";

    const struct ir_type *type = ir_deref_type(parent);
    if (instr->op == IR_OP_DEREF_MEMBER) {
        CHECK(type->kind == IR_TYPE_STRUCT && instr->imm < type->length, "no such member");
        CHECK(instr->type == type->members[instr->imm].type, "the type is not the member's");
    } else {
        CHECK(type->kind >= IR_TYPE_VECTOR && type->kind <= IR_TYPE_ARRAY,
              "this cannot be indexed");
        CHECK(instr->type == type->element, "the type is not the element's");
        CHECK(is_word(instr->src[1]), "an index has 32 bits");
    }
    return NULL;
}

static const char *check_path_access(const struct ir_instr *instr)
{
    CHECK(is_pointer(instr->src[0]), "the first source must be a path");
    const struct ir_type *type = ir_deref_type(instr->src[0]);
    CHECK(instr->imm < type->scalars, "no such scalar");
    if (!ir_type_is_scalar(type))
        type = ir_type_locate(type, instr->imm).type;
    const struct ir_instr *value = instr->op == IR_OP_STORE_DEREF ? instr->src[1] : instr;
    CHECK(ir_type_is_scalar(type) && is_scalar(value) && value->bits == type->bits,
          "the value does not fit the scalar accessed");
    return NULL;
}

static const char *check_memory_access(const struct ir_instr *instr)
{
    CHECK(instr->var && ir_access_mode(instr->var) == instr->mode,
          "an access has its variable's mode");
    const struct ir_instr *resource = ir_resolve(instr->src[IR_SRC_RESOURCE]);
    bool is_indexed = ir_mode_is_resource(instr->mode) &&
                      (!(instr->flags & IR_BY_ADDRESS) || instr->var->is_device_memory);
    CHECK(resource->op == (is_indexed ? IR_OP_RESOURCE_INDEX : IR_OP_UNDEF) ||
              resource->op == IR_OP_BUFFER_RANGE,
          "a buffer, and only a buffer, is reached through a resource index");
    for (unsigned i = IR_SRC_OFFSET; i < instr->src_count; i++)
        CHECK(is_scalar(instr->src[i]) && instr->src[i]->bits > 1, "a source must be a number");
    return NULL;
}

static const char *check_operation(const struct validator *v, const struct ir_instr *instr)
{
    if (ir_is(instr, IR_IS_ALU))
        return check_alu(instr);
    if (ir_is(instr, IR_IS_DEREF))
        return check_path(instr);
    if (ir_is(instr, IR_IS_IMAGE)) {
        CHECK(instr->type && instr->imm & 1 && instr->src_count == __builtin_popcount(instr->imm),
              "an image operation needs a type, an image and a source for each role");
        CHECK(!is_scalar(instr->src[0]) || instr->src[0]->op == IR_OP_MOV,
              "the image is no resource");
        return NULL;
    }

    unsigned expected = instr->subop == IR_ATOMIC_COMPARE_EXCHANGE;
    switch (instr->op) {
    case IR_OP_IF:
    case IR_OP_BREAK: return instr->src[0]->bits == 1 ? NULL : "a condition is a bool";
    case IR_OP_MOV: return instr->bits == instr->src[0]->bits ? NULL : "a copy keeps the width";
    case IR_OP_PARAM: return instr->imm < v->func->param_count ? NULL : "no such parameter";
    case IR_OP_EXTRACT: return instr->imm < instr->src[0]->components ? NULL : "no such component";
    case IR_OP_RETURN:
        return instr->src_count == v->func->result_count ? NULL : "wrong number of results";
    case IR_OP_CALL:
        CHECK(instr->callee && instr->src_count == instr->callee->param_count &&
                  instr->components == instr->callee->result_count,
              "the call does not match its function");
        return NULL;
    case IR_OP_RESOURCE_INDEX:
        CHECK(instr->var &&
                  (ir_mode_is_resource(instr->var->mode) || instr->var->mode == IR_MODE_PUSH ||
                   instr->var->mode == IR_MODE_CONSTANT),
              "this is no resource");
        return NULL;
    case IR_OP_COPY_DEREF:
        CHECK(is_pointer(instr->src[0]) && is_pointer(instr->src[1]) &&
                  ir_deref_type(instr->src[0])->scalars == ir_deref_type(instr->src[1])->scalars,
              "a copy takes two paths of one shape");
        return NULL;
    case IR_OP_POINTER_LOW:
    case IR_OP_POINTER_HIGH:
    case IR_OP_ARRAY_LENGTH: return is_pointer(instr->src[0]) ? NULL : "this takes a path";
    case IR_OP_ATOMIC_DEREF:
        CHECK(instr->src_count == 2 + expected, "wrong number of sources");
        return check_path_access(instr);
    case IR_OP_LOAD_DEREF:
    case IR_OP_STORE_DEREF:
    case IR_OP_INTERP_CENTROID:
    case IR_OP_INTERP_SAMPLE:
    case IR_OP_INTERP_OFFSET: return check_path_access(instr);
    case IR_OP_ATOMIC:
        CHECK(instr->src_count == IR_SRC_EXPECTED + expected, "wrong number of sources");
        return check_memory_access(instr);
    case IR_OP_LOAD:
    case IR_OP_LOAD_WIDE:
    case IR_OP_STORE: return check_memory_access(instr);
    default: return NULL;
    }
}

/* `positions` says where each source is taken from. */
static const char *check_phis(const struct validator *v, const struct ir_instr *marker,
                              const uint32_t *positions, uint32_t count,
                              const struct ir_instr **faulty)
{
    ir_for_each_phi (phi, marker) {
        *faulty = phi;
        CHECK(phi->src_count == count, "a phi needs one source for each way in");
        for (uint32_t i = 0; i < count; i++) {
            CHECK(is_visible(v, phi->src[i], positions[i]), "a phi's source is out of scope");
            CHECK(phi->src[i]->bits == phi->bits && is_scalar(phi->src[i]),
                  "a phi takes scalars of its width");
        }
    }
    return NULL;
}

static void open_scope(struct validator *v, struct construct *construct)
{
    construct->scope = FIRST_SCOPE + v->scope_ends.count;
    vec_push(v->scratch, &v->scope_ends, UINT32_MAX);
}

static const char *close_construct(struct validator *v, const struct ir_instr *instr,
                                   const struct ir_instr **faulty)
{
    struct construct *top = &vec_last(&v->open);
    const struct ir_instr *opener = top->marker;
    CHECK(opener->op + 1 == instr->op && opener->pair == instr, "the markers do not nest");
    v->scope_ends.items[top->scope - FIRST_SCOPE] = v->position;
    if (instr->op == IR_OP_ELSE) {
        top->marker = instr;
        open_scope(v, top);
        return NULL;
    }

    CHECK(instr->pair && instr->pair->pair == (instr->op == IR_OP_END_IF ? opener : instr),
          "the last marker must point to the first");
    v->open.count--;
    const uint32_t ways_in[2] = { v->position_of[opener->index], v->position };
    if (instr->op == IR_OP_END_IF)
        return check_phis(v, instr, ways_in, 2, faulty);

    const char *fault = check_phis(v, opener, ways_in, 2, faulty);
    uint32_t count = v->exits.count - top->first_exit;
    v->exits.count = top->first_exit;
    v->loop_depth--;
    return fault ? fault
                 : check_phis(v, instr, count ? &v->exits.items[top->first_exit] : NULL, count,
                              faulty);
}

static const char *check_control(struct validator *v, const struct ir_instr *instr,
                                 const struct ir_instr **faulty)
{
    struct construct *top = &vec_last(&v->open);
    switch (instr->op) {
    case IR_OP_IF:
    case IR_OP_LOOP:
        v->loop_depth += instr->op == IR_OP_LOOP;
        vec_push(v->scratch, &v->open, (struct construct){ instr, .first_exit = v->exits.count });
        open_scope(v, &vec_last(&v->open));
        return NULL;
    case IR_OP_ELSE:
    case IR_OP_END_IF:
    case IR_OP_END_LOOP: return close_construct(v, instr, faulty);
    case IR_OP_LATCH:
        CHECK(top->marker->op == IR_OP_LOOP && !top->has_latch,
              "a latch stands directly in a loop");
        top->has_latch = true;
        return NULL;
    case IR_OP_BREAK:
        vec_push(v->scratch, &v->exits, v->position);
        /* fall through */
    case IR_OP_CONTINUE: return v->loop_depth ? NULL : "this jump is in no loop";
    default: return NULL;
    }
}

static const char *check_instr(struct validator *v, const struct ir_instr *instr,
                               const struct ir_instr **faulty)
{
    CHECK(instr->prev->next == instr && instr->next->prev == instr, "the list is broken");
    CHECK(instr->op < IR_OP_COUNT && !ir_is(instr, IR_IS_LEAF), "this belongs in no list");
    CHECK(instr->index < v->shader->value_count && v->scope_of[instr->index] == UNKNOWN,
          "the index is out of range or in use");
    int src_count = ir_op_info[instr->op].src_count;
    CHECK(src_count == IR_ANY_SRCS || src_count == instr->src_count, "wrong number of sources");
    CHECK(!instr->bits == ir_is(instr, IR_IS_VOID), "only a value has a width");

    v->position_of[instr->index] = ++v->position;
    v->scope_of[instr->index] = vec_last(&v->open).scope;
    if (instr->op == IR_OP_PHI) {
        enum ir_op before = instr->prev->op;
        CHECK(before == IR_OP_PHI || before == IR_OP_END_IF || before == IR_OP_LOOP ||
                  before == IR_OP_END_LOOP,
              "a phi follows a loop's marker or the end of an if");
        return NULL;
    }
    for (unsigned i = 0; i < instr->src_count; i++)
        CHECK(is_visible(v, instr->src[i], v->position), "a source is undefined or out of scope");
    const char *fault = check_operation(v, instr);
    return fault || !ir_is(instr, IR_IS_CONTROL) ? fault : check_control(v, instr, faulty);
}

const char *ir_validate(const struct ir_shader *shader, struct arena *scratch,
                        const struct ir_instr **faulty)
{
    struct validator v = {
        .shader = shader,
        .scratch = scratch,
        .scope_of = arena_new_zeroed(scratch, uint32_t, shader->value_count),
        .position_of = arena_new_zeroed(scratch, uint32_t, shader->value_count),
    };
    *faulty = NULL;
    CHECK(shader->entry, "the shader has no entry point");
    CHECK(!shader->entry->param_count && !shader->entry->result_count,
          "the entry point has parameters or results");
    vec_for_each (var, &shader->vars) {
        CHECK(!(*var)->member_io || ir_type_without_arrays((*var)->type)->kind == IR_TYPE_STRUCT,
              "only a block has data for each member");
        v.scope_of[(*var)->deref->index] = LEAF;
    }

    vec_for_each (func, &shader->funcs) {
        v.func = *func;
        v.first_position = v.position + 1;
        vec_push(scratch, &v.open, (struct construct){ .marker = v.func->end });
        open_scope(&v, &vec_last(&v.open));
        ir_for_each_instr (instr, v.func) {
            *faulty = instr;
            const char *fault = check_instr(&v, instr, faulty);
            if (fault)
                return fault;
        }
        *faulty = vec_pop(&v.open).marker;
        CHECK(!v.open.count, "this is never closed");
    }
    *faulty = NULL;
    return NULL;
}
