/* look_up_descriptors.c: shader code loads each word of a descriptor from its binding's array.
 * An index past the binding's count reads the null descriptor, which the driver keeps at address 0.
 * A divergent index loads a descriptor for each lane. Lookups are pure, so later passes share and
 * hoist them, and the first few with a constant index start the shader, where they overlap. A
 * short array that is indexed often is loaded once, a descriptor in each lane, and then shuffled.
 *
 * An access that is known to be in bounds is then one by address. Any other gets a BUFFER_RANGE. */
#include <spirv/unified1/spirv.h>

#include "ir/lookup.h"
#include "ir/range.h"

enum { DESCRIPTOR_SHIFT = 4, SIZE_WORD = 1, MAX_AT_START = 6, MIN_SHUFFLED = 4, RANGE_DEPTH = 4 };

/* A variable's mark counts its resources that could be shuffled, and theirs is this. Their `aux`
 * then points to their first two words. */
#define MAY_SHUFFLE 1

struct lookups {
    struct ir_instr *start; /* the shader's first instruction that is not theirs */
    const struct ir_instr *at_start[MAX_AT_START];
    uint32_t count;
};

static bool goes_at_start(struct lookups *l, const struct ir_instr *buffer)
{
    if (!ir_is_const(buffer->src[0]))
        return false;
    for (uint32_t i = 0; i < l->count; i++)
        if (l->at_start[i]->var == buffer->var && l->at_start[i]->src[0] == buffer->src[0])
            return true;
    if (l->count == MAX_AT_START)
        return false;
    l->at_start[l->count++] = buffer;
    return true;
}

static struct ir_instr *read_binding(struct ir_builder *b, enum ir_op op, struct ir_var *var,
                                     unsigned plane)
{
    struct ir_instr *first = OP(RESOURCE_INDEX, U32(0)), *value = ir_op(b, op, first);
    first->var = var;
    value->subop = plane;
    return value;
}

/* A binding with no descriptors points at the null one, so index 0 needs no check. */
static struct ir_instr *load_word(struct ir_builder *b, struct ir_var *var, struct ir_instr *index,
                                  unsigned plane, unsigned word)
{
    struct ir_instr *address = read_binding(b, IR_OP_BINDING_ADDRESS, var, plane);
    if (!ir_is_value(index, 0)) {
        struct ir_instr *count = read_binding(b, IR_OP_BINDING_COUNT, var, plane);
        address = OP(IADD, OP(ISHL, index, U32(DESCRIPTOR_SHIFT)), address);
        address = OP(SELECT, OP(ULT, index, count), address, U32(0));
    }
    struct ir_instr *value = OP(LOAD_DESCRIPTOR, address);
    value->imm = word;
    return value;
}

/* A shuffle needs its source lanes to exist, and to be active. */
static void find_shuffles(const struct ir_pass *pass)
{
    const uint32_t *size = pass->shader->workgroup_size;
    uint32_t lanes = (size[0] * size[1] * size[2] - 1) % pass->target->subgroup_size + 1;
    uint32_t partings = 0, loops = 0;
    vec_for_each (var, &pass->shader->vars)
        (*var)->mark = 0;
    ir_for_each_instr (instr, pass->shader->entry) {
        partings += ir_parting_change(instr);
        loops += (instr->op == IR_OP_LOOP) - (instr->op == IR_OP_END_LOOP);
        if (instr->op != IR_OP_RESOURCE_INDEX || !ir_is_divergent(instr) || partings)
            continue;
        struct ir_range range = ir_range_of(pass, instr->src[0], RANGE_DEPTH);
        if (range.low >= 0 && range.high < lanes) {
            instr->mark = MAY_SHUFFLE;
            instr->var->mark += loops ? MIN_SHUFFLED : 1;
        }
    }
}

static struct ir_instr **shuffle_words(const struct ir_pass *pass, struct ir_instr *start,
                                       struct ir_instr *buffer)
{
    struct ir_instr **words = arena_new(pass->scratch, struct ir_instr *, SIZE_WORD + 1);
    struct ir_builder builder = ir_builder_before(pass->shader, buffer), *b = &builder;
    for (unsigned word = 0; word <= SIZE_WORD; word++) {
        b->cursor = start;
        struct ir_instr *lane = ir_load_builtin(b, SpvBuiltInSubgroupLocalInvocationId, 0);
        struct ir_instr *table = load_word(b, buffer->var, lane, 0, word);
        b->cursor = buffer;
        words[word] = OP(SHUFFLE, table, buffer->src[0]);
    }
    return words;
}

static void name_words(struct ir_builder *b, struct ir_instr *access)
{
    struct ir_instr *buffer = ir_accessed_buffer(b, access), *base = ir_buffer_address(b, buffer);
    if (access->flags & IR_IN_BOUNDS)
        ir_access_by_address(b, access, base, ir_is_divergent(buffer), access->src[IR_SRC_OFFSET],
                             access->src[IR_SRC_UNIFORM_OFFSET]);
    else
        access->src[IR_SRC_RESOURCE] = OP(BUFFER_RANGE, base, OP(BUFFER_SIZE, buffer));
}

bool ir_look_up_descriptors(const struct ir_pass *pass)
{
    struct ir_func *func = pass->shader->entry;
    bool progress = false;
    ir_analyze_divergence(pass);
    ir_for_each_instr (instr, func) {
        ir_resolve_srcs(instr);
        if (ir_needs_descriptor(instr)) {
            struct ir_builder b = ir_builder_before(pass->shader, instr);
            name_words(&b, instr);
        }
    }

    struct lookups l = { func->end->next };
    find_shuffles(pass);
    ir_for_each_instr (instr, func) {
        if (instr->op == IR_OP_RESOURCE_INDEX && instr->mark == MAY_SHUFFLE)
            instr->aux =
                instr->var->mark >= MIN_SHUFFLED ? shuffle_words(pass, l.start, instr) : NULL;
        if (instr->op != IR_OP_DESCRIPTOR_WORD && instr->op != IR_OP_BUFFER_SIZE)
            continue;
        const struct ir_instr *buffer = instr->src[0];
        struct ir_instr **shuffled = buffer->aux;
        struct ir_builder b = ir_builder_before(pass->shader, instr);
        if (goes_at_start(&l, buffer))
            b.cursor = l.start;
        unsigned word = instr->op == IR_OP_BUFFER_SIZE ? SIZE_WORD : instr->imm;
        ir_replace(instr, shuffled && word <= SIZE_WORD && !instr->subop
                              ? shuffled[word]
                              : load_word(&b, buffer->var, buffer->src[0], instr->subop, word));
        progress = true;
    }
    return progress;
}
