#include "ir/value_table.h"

/* A half-full table starts again. That keeps it in the host's cache, and a value from thousands of
 * instructions ago is cheaper to compute again than to hold in a register. */
enum { MAX_SLOTS = 1 << 14, MAX_CHANGES_CHECKED = 16 };

/* A store has the key of a load from its address. */
static unsigned key_op(const struct ir_instr *instr)
{
    return instr->op == IR_OP_STORE ? IR_OP_LOAD : instr->op;
}

static unsigned key_src_count(const struct ir_instr *instr)
{
    return instr->op == IR_OP_STORE ? IR_SRC_DATA : instr->src_count;
}

/* The first two sources are summed, so that their order does not count. */
static uint32_t hash_key(const struct ir_instr *instr)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = (key_op(instr) | instr->subop << 8 | (uint64_t)instr->imm << 16) * multiplier;
    unsigned count = key_src_count(instr);
    hash += instr->value;
    for (unsigned i = 0; i < count; i++) {
        uint64_t src = (uintptr_t)instr->src[i] * multiplier;
        hash += src ^ src >> 29;
        if (i)
            hash *= multiplier;
    }
    return hash * multiplier >> 32;
}

static bool same_key(const struct ir_instr *a, const struct ir_instr *b)
{
    unsigned count = key_src_count(a), first = 0;
    if (key_op(a) != key_op(b) || a->imm != b->imm || a->value != b->value ||
        a->subop != b->subop || ir_access_bits(a) != ir_access_bits(b) ||
        a->components != b->components || count != key_src_count(b) ||
        (a->flags ^ b->flags) & (IR_NON_UNIFORM | IR_SAMPLER_NON_UNIFORM | IR_SPARSE))
        return false;
    if (ir_is(a, IR_IS_COMMUTES) && a->src[0] == b->src[1] && a->src[1] == b->src[0])
        first = 2;
    for (unsigned i = first; i < count; i++)
        if (a->src[i] != b->src[i])
            return false;
    return true;
}

static void make_room(struct ir_value_table *table)
{
    const struct ir_pass *pass = table->branches->pass;
    if (!table->slots) {
        table->capacity = 64;
        while (table->capacity < 2 * pass->shader->value_count && table->capacity < MAX_SLOTS)
            table->capacity *= 2;
        table->slots = arena_new(pass->scratch, struct ir_instr *, table->capacity);
        table->tags = arena_new(pass->scratch, uint8_t, table->capacity);
    }
    memset(table->tags, 0, table->capacity);
    table->count = 0;
}

/* The slot of an equal key, or a new one that holds NULL. */
static struct ir_instr **claim_slot(struct ir_value_table *table, const struct ir_instr *instr)
{
    if (2 * table->count >= table->capacity)
        make_room(table);
    uint32_t hash = hash_key(instr), mask = table->capacity - 1, i = hash & mask;
    uint8_t tag = hash >> 24 | 1;
    for (; table->tags[i]; i = (i + 1) & mask)
        if (table->tags[i] == tag && same_key(table->slots[i], instr))
            return &table->slots[i];
    table->count++;
    table->tags[i] = tag;
    table->slots[i] = NULL;
    return &table->slots[i];
}

static bool is_unchanged(const struct ir_value_table *table, const struct ir_instr *earlier)
{
    __auto_type changes = &table->changes[ir_memory_of(earlier->mode)];
    uint32_t first = earlier->mark >> 32;
    if (changes->count - first > MAX_CHANGES_CHECKED)
        return false;
    for (uint32_t i = first; i < changes->count; i++)
        if (ir_may_alias(earlier, changes->items[i]))
            return false;
    return true;
}

static void note_changes(struct ir_value_table *table, const struct ir_instr *instr)
{
    /* What a loop writes is not known yet when it begins. */
    unsigned memories = instr->op == IR_OP_LOOP ? ~0u : ir_memories_changed(instr);
    for (int memory = 0; memory < IR_MEMORY_COUNT; memory++)
        if (memories & 1u << memory)
            vec_push(table->branches->pass->scratch, &table->changes[memory], instr);
}

struct ir_instr *ir_number_value(struct ir_value_table *table, struct ir_instr *instr)
{
    bool is_pure = ir_is(instr, IR_IS_PURE) ||
                   (instr->flags & IR_CAN_REORDER && !ir_is(instr, IR_IS_CONVERGENT));
    if (!is_pure) {
        if (instr->op != IR_OP_LOAD)
            note_changes(table, instr);
        bool forwards = instr->op == IR_OP_STORE && instr->mode != IR_MODE_STORAGE;
        if (!(forwards || instr->op == IR_OP_LOAD) || instr->flags & (IR_COHERENT | IR_VOLATILE))
            return NULL;
        instr->mark |= (uint64_t)table->changes[ir_memory_of(instr->mode)].count << 32;
    }

    struct ir_instr **slot = claim_slot(table, instr), *earlier = *slot;
    if (earlier && instr->op != IR_OP_STORE && ir_is_in_scope(table->branches, earlier) &&
        (is_pure || is_unchanged(table, earlier))) {
        earlier->flags |= instr->flags & IR_EXACT;
        return earlier->op == IR_OP_STORE ? earlier->src[IR_SRC_DATA] : earlier;
    }
    *slot = instr;
    return NULL;
}
