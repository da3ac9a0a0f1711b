/* lower_subword_accesses.c: loads and stores of 8 or 16 bits become those of the word that holds
 * them. The target ignores the two low bits of an address.
 *
 * A store must leave the rest of its word alone, since other invocations may be writing it. Stores
 * that fill a word between them become one plain store: those of one invocation if their addresses
 * show it, and those of neighbouring lanes if a test at run time does. Any other takes two atomics,
 * which clear and then set its bits. No MOV may be left. */
#include <spirv/unified1/spirv.h>

#include "ir/address.h"
#include "ir/alias.h"
#include "ir/expand.h"

enum { WORD_BYTES = 4, MAX_DEPTH = 8, MAX_DISTANCE = 256 };

/* What is known of a number: its two low bits under `mask`, which is 0, 1 or 3. */
struct low_bits {
    uint32_t mask, value;
};

static struct low_bits sum_of(struct low_bits x, struct low_bits y)
{
    return (struct low_bits){ x.mask & y.mask, (x.value + y.value) & x.mask & y.mask };
}

static unsigned known_zeros(struct low_bits x)
{
    return __builtin_ctz(~x.mask | x.value);
}

static struct low_bits product_of(struct low_bits x, struct low_bits y)
{
    uint32_t mask =
        ((1U << (known_zeros(x) + known_zeros(y))) - 1) % WORD_BYTES | (x.mask & y.mask);
    return (struct low_bits){ mask, x.value * y.value & mask };
}

static struct low_bits exactly(uint32_t value)
{
    return (struct low_bits){ WORD_BYTES - 1, value % WORD_BYTES };
}

static struct low_bits low_bits_of(const struct ir_instr *value, unsigned depth)
{
    const struct low_bits unknown = { 0 };
    struct ir_instr *const *src = value->src;
    if (ir_is(value, IR_IS_LEAF))
        return exactly(value->value);
    if (depth++ == MAX_DEPTH)
        return unknown;
    switch (value->op) {
    case IR_OP_IADD: return sum_of(low_bits_of(src[0], depth), low_bits_of(src[1], depth));
    case IR_OP_IMUL: return product_of(low_bits_of(src[0], depth), low_bits_of(src[1], depth));
    case IR_OP_ISHL:
        return ir_is_const(src[1])
                   ? product_of(low_bits_of(src[0], depth), exactly(1U << src[1]->value % 32))
                   : unknown;
    case IR_OP_IAND:
        return (struct low_bits){ (1U << known_zeros(low_bits_of(src[1], depth))) - 1 };
    case IR_OP_PHI: { /* a counter keeps the bits that its step does not reach */
        if (value->src_count != 2 || src[1]->op != IR_OP_IADD || src[1]->src[0] != value)
            return unknown;
        struct low_bits steps = product_of(unknown, low_bits_of(src[1]->src[1], depth));
        return sum_of(low_bits_of(src[0], depth), steps);
    }
    default: return unknown;
    }
}

/* An address as term * scale + constant, in which neighbours differ only by the constant. */
struct address {
    struct ir_instr *term;
    uint32_t scale, constant;
    bool is_placed; /* its place in its word is known; `constant` is then that of the word */
    uint32_t byte;
};

static struct address address_of(const struct ir_instr *access)
{
    struct ir_instr *uniform = access->src[IR_SRC_UNIFORM_OFFSET];
    struct address a = { access->src[IR_SRC_OFFSET], 1, access->imm + uniform->value };
    for (unsigned depth = 0;
         depth < MAX_DEPTH && a.term->src_count == 2 && ir_is_const(a.term->src[1]); depth++) {
        uint32_t operand = a.term->src[1]->value;
        if (a.term->op == IR_OP_IADD)
            a.constant += operand * a.scale;
        else if (a.term->op == IR_OP_IMUL || a.term->op == IR_OP_ISHL)
            a.scale *= a.term->op == IR_OP_IMUL ? operand : 1U << operand % 32;
        else
            break;
        a.term = a.term->src[0];
    }
    if (ir_is_const(a.term)) {
        a.constant += a.term->value * a.scale;
        a.term = NULL;
    }
    struct low_bits low = exactly(a.constant);
    if (a.term)
        low = sum_of(low, product_of(low_bits_of(a.term, 0), exactly(a.scale)));
    a.is_placed = low.mask == WORD_BYTES - 1 && ir_is_const(uniform);
    a.byte = a.is_placed ? low.value : 0;
    a.constant -= a.byte;
    return a;
}

/* A word-wide access like `model`, at its own address if that is not placed. */
static struct ir_instr *access_word(const struct ir_pass *pass, struct ir_builder *b,
                                    const struct ir_instr *model, const struct address *a,
                                    enum ir_op op, struct ir_instr *data)
{
    struct ir_instr *srcs[] = { model->src[IR_SRC_RESOURCE], model->src[IR_SRC_OFFSET],
                                model->src[IR_SRC_UNIFORM_OFFSET], data };
    struct ir_instr *offset =
        a->is_placed && a->term ? ir_op_imm(b, IR_OP_IMUL, a->term, a->scale) : NULL;
    struct ir_instr *access =
        ir_build(b, op, op == IR_OP_STORE ? 0 : 32, IR_SRC_DATA + !!data, srcs);
    access->var = model->var;
    access->mode = model->mode;
    access->flags = model->flags;
    access->imm = model->imm;
    if (a->is_placed)
        ir_set_address(pass, access, offset, NULL, a->constant);
    return access;
}

/* Without the immediate, which is whole words. */
static struct ir_instr *byte_address(struct ir_builder *b, const struct ir_instr *access)
{
    return OP(IADD, access->src[IR_SRC_OFFSET], access->src[IR_SRC_UNIFORM_OFFSET]);
}

/* A number that agrees with `value` under `mask`, without the terms that do not reach those bits.
 * What is left is often uniform, or the same all through a loop. */
static struct ir_instr *low_terms(struct ir_builder *b, struct ir_instr *value, uint32_t mask,
                                  unsigned depth)
{
    struct low_bits known = low_bits_of(value, depth);
    if ((known.mask & mask) == mask)
        return U32(known.value & mask);
    if (depth++ == MAX_DEPTH)
        return value;
    struct ir_instr *const *src = value->src;
    if (value->op == IR_OP_ISHL && ir_is_value(src[1], 1))
        return OP(ISHL, low_terms(b, src[0], mask >> 1, depth), src[1]);
    if (value->op != IR_OP_IADD)
        return value;
    struct ir_instr *first = low_terms(b, src[0], mask, depth);
    return OP(IADD, first, low_terms(b, src[1], mask, depth));
}

/* How far up its word an access lies, in bits, modulo 32. */
static struct ir_instr *shift_in_word(struct ir_builder *b, const struct ir_instr *access)
{
    return OP(ISHL, low_terms(b, byte_address(b, access), WORD_BYTES - 1, 0), U32(3));
}

static struct ir_instr *lower_load(const struct ir_pass *pass, struct ir_builder *b,
                                   const struct ir_instr *load)
{
    struct address a = address_of(load);
    struct ir_instr *word = access_word(pass, b, load, &a, IR_OP_LOAD, NULL);
    struct ir_instr *shift = a.is_placed ? U32(8 * a.byte) : shift_in_word(b, load);
    return ir_convert(b, IR_OP_U2U, ir_is_value(shift, 0) ? word : OP(USHR, word, shift),
                      load->bits);
}

static void change_bits(const struct ir_pass *pass, struct ir_builder *b,
                        const struct ir_instr *store, const struct address *a,
                        struct ir_instr *mask, struct ir_instr *bits)
{
    access_word(pass, b, store, a, IR_OP_ATOMIC, OP(INOT, mask))->subop = IR_ATOMIC_AND;
    if (!ir_is_value(bits, 0))
        access_word(pass, b, store, a, IR_OP_ATOMIC, bits)->subop = IR_ATOMIC_OR;
}

static bool is_narrow_store(const struct ir_instr *instr)
{
    return instr->op == IR_OP_STORE && ir_access_bits(instr) & IR_NARROW_WIDTHS;
}

/* Whether their distance is known. */
static bool is_neighbour(const struct ir_instr *store, const struct address *a,
                         const struct ir_instr *other, const struct address *there)
{
    return other->var == store->var && other->flags == store->flags &&
           other->src[IR_SRC_RESOURCE] == store->src[IR_SRC_RESOURCE] && there->is_placed &&
           there->term == a->term && there->scale == a->scale;
}

static bool must_precede(const struct ir_instr *store, const struct ir_instr *instr)
{
    if (ir_is(instr, IR_IS_CONTROL | IR_IS_EFFECT))
        return true;
    if (!ir_is(instr, IR_IS_READS | IR_IS_WRITES) || instr->flags & IR_CAN_REORDER)
        return false;
    return !ir_is_memory_access(instr) || instr->var == store->var ||
           (ir_memory_of(instr->mode) == ir_memory_of(store->mode) && ir_may_alias(store, instr));
}

/* Finds the later stores to the rest of the word, by their first byte. Returns the last. */
static struct ir_instr *gather_stores(struct ir_instr *store, const struct address *a,
                                      struct ir_instr *by_byte[WORD_BYTES], uint32_t *mask)
{
    struct ir_instr *instr = store, *last = store;
    for (unsigned i = 0; i < MAX_DISTANCE && *mask != UINT32_MAX; i++, instr = instr->next) {
        struct address there = is_narrow_store(instr) ? address_of(instr) : (struct address){ 0 };
        if (!there.is_placed || !is_neighbour(store, a, instr, &there)) {
            if (must_precede(store, instr))
                break;
        } else if (there.constant == a->constant) {
            uint32_t own = expand_ones(ir_access_bits(instr)) << 8 * there.byte;
            if (*mask & own)
                break;
            *mask |= own;
            last = by_byte[there.byte] = instr;
        }
    }
    return last;
}

static struct ir_instr *data_or_zero(struct ir_builder *b, const struct ir_instr *store)
{
    return store ? store->src[IR_SRC_DATA] : ir_const(b->shader, 8, 0);
}

static struct ir_instr *half_word(struct ir_builder *b, struct ir_instr *const by_byte[2])
{
    struct ir_instr *low = data_or_zero(b, by_byte[0]);
    return low->bits == 16 ? low : OP(PACK, low, data_or_zero(b, by_byte[1]));
}

static void lower_placed_stores(const struct ir_pass *pass, struct ir_instr *store,
                                const struct address *a)
{
    struct ir_instr *by_byte[WORD_BYTES] = { 0 };
    uint32_t mask = 0;
    struct ir_builder builder =
                          ir_builder_before(pass->shader, gather_stores(store, a, by_byte, &mask)),
                      *b = &builder;
    struct ir_instr *low = half_word(b, by_byte), *word = OP(PACK, low, half_word(b, by_byte + 2));
    if (mask == UINT32_MAX)
        access_word(pass, b, store, a, IR_OP_STORE, word);
    else
        change_bits(pass, b, store, a, U32(mask), word);
    for (unsigned i = 0; i < WORD_BYTES; i++)
        if (by_byte[i])
            ir_remove(by_byte[i]);
}

/* Whether each aligned group of `lanes` lanes is either inactive or fills one word. `word` collects
 * the bits of the whole group. */
static struct ir_instr *fill_words_together(struct ir_builder *b, unsigned lanes,
                                            struct ir_instr *address, struct ir_instr **word)
{
    struct ir_instr *lane = ir_load_builtin(b, SpvBuiltInSubgroupLocalInvocationId, 0);
    struct ir_instr *fits = ir_bool(b, true);
    for (unsigned reach = 1; reach < lanes; reach *= 2) {
        struct ir_instr *partner = OP(IXOR, lane, U32(reach));
        struct ir_instr *distance = OP(IXOR, OP(SHUFFLE, address, partner), address);
        fits = OP(IAND, fits, OP(IEQ, distance, U32(reach * WORD_BYTES / lanes)));
        *word = OP(IOR, *word, OP(SHUFFLE, *word, partner));
    }
    struct ir_instr *fitting = OP(BALLOT, fits), *active = OP(BALLOT, ir_bool(b, true));
    struct ir_instr *first_lanes = OP(IAND, active, U32(UINT32_MAX / expand_ones(lanes)));
    struct ir_instr *whole_groups = OP(IMUL, first_lanes, U32(expand_ones(lanes)));
    struct ir_instr *all_fit = OP(IEQ, fitting, active);
    return OP(IAND, all_fit, OP(IEQ, whole_groups, active));
}

static void lower_lone_store(const struct ir_pass *pass, struct ir_instr *store,
                             const struct address *a)
{
    struct ir_builder builder = ir_builder_before(pass->shader, store), *b = &builder;
    unsigned bits = ir_access_bits(store), lanes = 32 / bits;
    struct ir_instr *address = byte_address(b, store), *shift = shift_in_word(b, store);
    struct ir_instr *data = ir_convert(b, IR_OP_U2U, store->src[IR_SRC_DATA], 32);
    struct ir_instr *own = ir_is_value(data, 0) ? data : OP(ISHL, data, shift), *word = own,
                    *together = NULL;

    if (a->scale <= bits / 8 && ir_is_divergent(store->src[IR_SRC_OFFSET]) &&
        !ir_is_divergent(store->src[IR_SRC_RESOURCE]) && pass->shader->subgroup_size >= lanes) {
        together = ir_begin_if(b, fill_words_together(b, lanes, address, &word));
        access_word(pass, b, store, a, IR_OP_STORE, word);
        ir_begin_else(b, together);
    }
    change_bits(pass, b, store, a, OP(ISHL, U32(expand_ones(bits)), shift), own);
    ir_remove(store);
}

bool ir_lower_subword_accesses(const struct ir_pass *pass)
{
    struct ir_func *func = pass->shader->entry;
    bool progress = false;
    if (!(pass->shader->widths & IR_NARROW_WIDTHS))
        return false;

    ir_analyze_divergence(pass);
    for (struct ir_instr *instr = func->end->next; instr != func->end;) {
        struct ir_instr *before = instr->prev;
        if (instr->op == IR_OP_LOAD && instr->bits & IR_NARROW_WIDTHS) {
            struct ir_builder b = ir_builder_before(pass->shader, instr);
            uint32_t divergence = instr->flags & IR_DIVERGENT;
            ir_replace(instr, lower_load(pass, &b, instr));
            instr->flags = divergence;
        } else if (is_narrow_store(instr)) {
            struct address a = address_of(instr);
            (a.is_placed ? lower_placed_stores : lower_lone_store)(pass, instr, &a);
        } else {
            instr = instr->next;
            continue;
        }
        instr = before->next;
        progress = true;
    }
    return progress;
}
