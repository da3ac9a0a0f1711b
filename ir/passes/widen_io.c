/* widen_io.c: inputs and outputs come to hold only words, in the same locations and components. A
 * narrow number is converted, and one of 64 bits is two words. Blocks must be split, copies gone,
 * and transform feedback gathered. */
#include "ir/expand.h"
#include "ir/pass.h"

enum { LOCATION_WORDS = 4 };

/* The `aux` of a path into a variable that changes, its leaf included. */
struct place {
    const struct ir_type *old_type;
    struct ir_instr *path;
    /* For a component of a vector of 64-bit numbers, `path` leads only to the vector. */
    struct ir_instr *component;
    uint32_t components;
};

static const struct ir_type *words_type(struct arena *arena, uint32_t count)
{
    if (count <= LOCATION_WORDS)
        return ir_type_sequence(arena, IR_TYPE_VECTOR, ir_type_scalar(arena, IR_TYPE_UINT, 32),
                                count, 4);
    struct ir_member locations[] = { { words_type(arena, LOCATION_WORDS) },
                                     { words_type(arena, count - LOCATION_WORDS) } };
    return ir_type_struct(arena, NULL, locations, ARRAY_COUNT(locations));
}

static bool becomes_words(const struct ir_type *type)
{
    return type->kind <= IR_TYPE_VECTOR && type->widths == 64;
}

static const struct ir_type *widened(struct arena *arena, const struct ir_type *type)
{
    if (!(type->widths & IR_OTHER_WIDTHS))
        return type;
    if (becomes_words(type))
        return words_type(arena, 2 * type->scalars);
    if (ir_type_is_scalar(type))
        return ir_type_scalar(arena, type->kind, 32);
    if (type->kind != IR_TYPE_STRUCT)
        return ir_type_sequence(arena, type->widths == 64 ? IR_TYPE_ARRAY : type->kind,
                                widened(arena, type->element), type->length, 0);
    struct ir_member *members = arena_copy(arena, type->members, type->length * sizeof *members);
    for (uint32_t i = 0; i < type->length; i++)
        members[i].type = widened(arena, members[i].type);
    return ir_type_struct(arena, type->name, members, type->length);
}

static struct place follow(struct ir_builder *b, const struct place *parent,
                           const struct ir_instr *step)
{
    if (becomes_words(parent->old_type))
        return (struct place){ step->type, parent->path, step->src[1], parent->old_type->length };
    return (struct place){ step->type, step->op == IR_OP_DEREF_MEMBER
                                           ? ir_deref_member(b, parent->path, step->imm)
                                           : ir_deref_array(b, parent->path, step->src[1]) };
}

/* A copy of a load, store or interpolation, on one word. */
static struct ir_instr *access_word(struct ir_builder *b, const struct ir_instr *access,
                                    const struct place *place, uint32_t word,
                                    struct ir_instr *stored)
{
    struct ir_instr *copy = ir_insert_copy(b, access);
    copy->src[0] = place->path;
    copy->imm = word;
    if (stored)
        copy->src[1] = stored;
    else
        copy->bits = 32;
    return copy;
}

static struct ir_instr *access_pair(struct ir_builder *b, const struct ir_instr *access,
                                    const struct place *place, uint32_t word)
{
    if (access->bits) {
        struct ir_instr *low = access_word(b, access, place, word, NULL);
        return OP(PACK, low, access_word(b, access, place, word + 1, NULL));
    }
    access_word(b, access, place, word, ir_convert(b, IR_OP_U2U, access->src[1], 32));
    return access_word(b, access, place, word + 1, OP(HIGH, access->src[1]));
}

static struct ir_instr *access_component(struct ir_builder *b, const struct ir_instr *access,
                                         const struct place *place)
{
    struct ir_instr *index = ir_resolve(place->component), *value = NULL;
    if (ir_is_const(index))
        return access_pair(b, access, place, 2 * (index->value % place->components));
    for (uint32_t i = 0; i < place->components; i++) {
        struct ir_instr *chosen = OP(IEQ, index, U32(i));
        struct ir_instr *branch = access->bits ? NULL : ir_begin_if(b, chosen);
        struct ir_instr *here = access_pair(b, access, place, 2 * i);
        if (branch)
            ir_end_if(b, branch);
        else
            value = value ? OP(SELECT, chosen, here, value) : here;
    }
    return value;
}

static struct ir_instr *rewrite_access(struct ir_builder *b, const struct ir_instr *access,
                                       const struct place *place)
{
    if (place->component)
        return access_component(b, access, place);
    struct ir_scalar_place scalar = ir_type_locate(place->old_type, access->imm);
    uint32_t word = scalar.packed_offset[IR_PACKING_SPREAD] / 4;
    if (scalar.type->bits == 64)
        return access_pair(b, access, place, word);

    enum ir_type_kind kind = scalar.type->kind;
    enum ir_op op = kind == IR_TYPE_FLOAT ? IR_OP_F2F : kind == IR_TYPE_INT ? IR_OP_I2I : IR_OP_U2U;
    if (access->bits)
        return ir_convert(b, op, access_word(b, access, place, word, NULL), access->bits);
    return access_word(b, access, place, word, ir_convert(b, op, access->src[1], 32));
}

static bool is_io(enum ir_mode mode)
{
    return mode == IR_MODE_INPUT || mode == IR_MODE_OUTPUT;
}

bool ir_widen_io(const struct ir_pass *pass)
{
    bool any = false;
    vec_for_each (item, &pass->shader->vars) {
        struct ir_var *var = *item;
        var->deref->aux = NULL;
        if (!is_io(var->mode) || !(var->type->widths & IR_OTHER_WIDTHS))
            continue;
        var->deref->aux = arena_copy(pass->scratch, &(struct place){ var->type, var->deref },
                                     sizeof(struct place));
        var->type = widened(pass->shader->arena, var->type);
        var->initializer = NULL; /* it has been stored */
        any = true;
    }
    if (!any)
        return false;

    ir_for_each_instr (instr, pass->shader->entry) {
        const struct ir_instr *path = instr->src_count ? instr->src[0] : NULL;
        const struct place *place = path && ir_is(path, IR_IS_DEREF) ? path->aux : NULL;
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        instr->aux = NULL;
        if (!place)
            continue;
        if (ir_is(instr, IR_IS_DEREF)) {
            struct place next = follow(&b, place, instr);
            instr->aux = arena_copy(pass->scratch, &next, sizeof next);
            ir_remove(instr);
        } else if (instr->bits) {
            ir_replace(instr, rewrite_access(&b, instr, place));
        } else {
            rewrite_access(&b, instr, place);
            ir_remove(instr);
        }
    }
    vec_for_each (var, &pass->shader->vars)
        (*var)->deref->aux = NULL;
    return true;
}
