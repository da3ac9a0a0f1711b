/* merge_bounds_checks.c: accesses to one buffer whose offsets differ by a known small amount need
 * one check for all. A straight run with such groups becomes
 *
 *     if (all groups are in range in all lanes) the run, unchecked; else the run as it was
 *
 * so results never change, and the price is the second copy. The branch is uniform. */
#include "ir/lookup.h"
#include "ir/range.h"

enum {
    MAX_RUN = 384,   /* instructions */
    MAX_TAIL = 64,   /* of them after the last access, so that loads can overlap their users */
    MAX_GROUPS = 32, /* in a run */
    MIN_COVERED = 4, /* accesses that pay for the branch */
    MAX_DEPTH = 6,   /* of an expression that is moved or bounded */
    MAX_SPREAD = 1 << 16,
};

/* The accesses at parts[0] + parts[1] + something from `low` to `high`. */
struct group {
    struct ir_instr *first, *last, *parts[2];
    uint32_t low, high, count;
    bool is_known_at_start;
    /* Of a group of one, the first such group that has the same buffer and parts[0], if they are
     * enough to share a check: the scalar unit finds the largest of the other parts. */
    const struct group *partner;
};

struct run {
    const struct ir_pass *pass;
    struct ir_instr *first, *end;
    struct group groups[MAX_GROUPS];
    uint32_t group_count;
    uint32_t first_new; /* instructions from this index up all stand before the run */
};

static bool is_before(const struct run *run, const struct ir_instr *value)
{
    return ir_is(value, IR_IS_LEAF) || value->index < run->first->index ||
           value->index >= run->first_new;
}

static bool can_move_before(const struct run *run, const struct ir_instr *value, unsigned depth)
{
    if (is_before(run, value))
        return true;
    bool can = depth && ir_is(value, IR_IS_PURE);
    for (unsigned i = 0; can && i < value->src_count; i++)
        can = can_move_before(run, value->src[i], depth - 1);
    return can;
}

static void move_before(const struct run *run, struct ir_instr *value)
{
    if (is_before(run, value))
        return;
    for (unsigned i = 0; i < value->src_count; i++)
        move_before(run, value->src[i]);
    ir_move_before(run->first, value);
    value->index = run->pass->shader->value_count++;
}

static struct group group_of_one(const struct run *run, struct ir_instr *access)
{
    struct group group = { access, access, .low = access->imm, .high = access->imm, .count = 1 };
    for (unsigned i = 0; i < 2; i++) {
        struct ir_instr *part = access->src[IR_SRC_OFFSET + i];
        struct ir_range range = ir_range_of(run->pass, part, MAX_DEPTH);
        bool is_small = range.low >= 0 && range.high < MAX_SPREAD;
        group.parts[i] = is_small ? ir_const(run->pass->shader, 32, 0) : part;
        group.high += is_small ? range.high : 0;
    }
    return group;
}

static bool share_lanes_part(const struct group *a, const struct group *b)
{
    return a->first->src[IR_SRC_RESOURCE] == b->first->src[IR_SRC_RESOURCE] &&
           a->first->var == b->first->var && a->parts[0] == b->parts[0];
}

static struct group *find_group(struct run *run, const struct group *like)
{
    for (struct group *group = run->groups; group < run->groups + run->group_count; group++) {
        if (share_lanes_part(group, like) && group->parts[1] == like->parts[1])
            return group;
    }
    return NULL;
}

static void add_access(struct run *run, struct group one)
{
    struct group *group = find_group(run, &one);
    if (group) {
        group->low = one.low < group->low ? one.low : group->low;
        group->high = one.high > group->high ? one.high : group->high;
        group->last = one.last;
        group->count++;
    } else if (run->group_count < MAX_GROUPS) {
        one.is_known_at_start = can_move_before(run, one.first->src[IR_SRC_RESOURCE], MAX_DEPTH) &&
                                can_move_before(run, one.parts[0], MAX_DEPTH) &&
                                can_move_before(run, one.parts[1], MAX_DEPTH);
        run->groups[run->group_count++] = one;
    }
}

/* Stops at `end`, if it has not stopped before. */
static void find_groups(struct run *run, const struct ir_instr *end)
{
    run->group_count = 0;
    run->end = run->first;
    for (int i = 0; i < MAX_RUN && run->end != end && ir_may_be_copied(run->end); i++) {
        ir_resolve_srcs(run->end);
        if (ir_needs_descriptor(run->end))
            add_access(run, group_of_one(run, run->end));
        run->end = run->end->next;
    }
}

static bool wants_partner(const struct group *group)
{
    return group->count == 1 && group->is_known_at_start && !group->partner &&
           ir_is_divergent(group->parts[0]);
}

static void find_partners(struct run *run)
{
    struct group *end = run->groups + run->group_count;
    for (struct group *group = run->groups; group < end; group++) {
        if (!wants_partner(group))
            continue;
        for (struct group *other = group + 1; other < end; other++)
            if (wants_partner(other) && share_lanes_part(group, other))
                group->partner = other->partner = group;
    }
}

static bool is_covered(const struct group *group)
{
    return group && group->is_known_at_start && (group->count > 1 || group->partner);
}

/* Returns whether the run that starts at run->first is worth its copy. */
static bool plan(struct run *run)
{
    find_groups(run, NULL);
    /* A group whose address the run itself loads will start a run of its own. */
    for (uint32_t i = 1; i < run->group_count; i++)
        if (run->groups[i].count >= MIN_COVERED && !run->groups[i].is_known_at_start)
            find_groups(run, run->groups[i].first);
    find_partners(run);

    uint32_t covered = 0;
    struct ir_instr *last = run->first;
    for (const struct group *group = run->groups; group < run->groups + run->group_count; group++) {
        if (is_covered(group)) {
            covered += group->count;
            last = group->last->index > last->index ? group->last : last;
        }
    }
    for (int i = 0; i < MAX_TAIL && last != run->end; i++)
        last = last->next;
    run->end = last;
    return is_covered(run->groups) && covered >= MIN_COVERED;
}

/* Whether start + reach is not below the size, without wrapping. */
static struct ir_instr *passes_end(struct ir_builder *b, struct ir_instr *start,
                                   struct ir_instr *reach, struct ir_instr *size)
{
    if (ir_is_value(start, 0))
        return OP(UGE, reach, size);
    return OP(UGE, start, OP(ISUB, OP(UMAX, size, reach), reach));
}

static struct ir_instr *may_stray(struct ir_builder *b, const struct run *run,
                                  const struct group *group, struct ir_instr *size)
{
    struct ir_instr *const *parts = group->parts, *reach = U32(0);
    if (ir_is_value(parts[0], 0) && ir_is_value(parts[1], 0))
        return passes_end(b, U32(0), U32(group->high), size);
    if (!group->partner)
        return passes_end(b, OP(IADD, parts[0], OP(IADD, parts[1], U32(group->low))),
                          U32(group->high - group->low), size);
    for (const struct group *other = group; other < run->groups + run->group_count; other++)
        if (other->partner == group)
            reach = OP(UMAX, reach, OP(IADD, other->parts[1], U32(other->high)));
    return passes_end(b, parts[0], reach, size);
}

/* A uniform bool. */
static struct ir_instr *all_in_range(struct ir_builder *b, const struct run *run)
{
    struct ir_instr *strays = ir_bool(b, false);
    bool diverges = false;
    for (const struct group *group = run->groups; group < run->groups + run->group_count; group++) {
        if (!is_covered(group))
            continue;
        struct ir_instr *buffer = ir_accessed_buffer(b, group->first);
        ir_buffer_address(b, buffer); /* for both copies to share */
        if (!group->partner || group->partner == group)
            strays = OP(IOR, strays, may_stray(b, run, group, OP(BUFFER_SIZE, buffer)));
        diverges |= ir_is_divergent(buffer) || ir_is_divergent(group->parts[0]) ||
                    ir_is_divergent(group->parts[1]);
    }
    return diverges ? OP(IEQ, OP(BALLOT, strays), U32(0)) : ir_invert(b, strays);
}

static void split(struct run *run)
{
    struct ir_shader *shader = run->pass->shader;
    for (const struct group *group = run->groups; group < run->groups + run->group_count; group++) {
        if (is_covered(group)) {
            move_before(run, group->first->src[IR_SRC_RESOURCE]);
            move_before(run, group->parts[0]);
            move_before(run, group->parts[1]);
        }
    }
    struct ir_builder b = ir_builder_before(shader, run->first);
    struct ir_instr *choice = ir_begin_if(&b, all_in_range(&b, run));
    struct ir_instr **unchecked = arena_new(run->pass->scratch, struct ir_instr *, MAX_RUN);
    uint32_t first_copy = shader->value_count, count = 0;

    ir_clone_range(&b, run->first, run->end);
    for (struct ir_instr *instr = run->first; instr != run->end; instr = instr->next) {
        unchecked[count++] = instr->link;
        if (ir_needs_descriptor(instr)) {
            struct group one = group_of_one(run, instr);
            instr->link->flags |= is_covered(find_group(run, &one)) ? IR_IN_BOUNDS : 0;
        }
    }
    ir_begin_else(&b, choice);
    ir_clone_range(&b, run->first, run->end);
    ir_end_if(&b, choice);

    count = 0;
    for (struct ir_instr *instr = run->first; instr != run->end; instr = instr->next) {
        struct ir_instr *copies[] = { unchecked[count++], instr->link };
        ir_replace_with_copies(&b, instr, first_copy, 2, copies);
    }
}

bool ir_merge_bounds_checks(const struct ir_pass *pass)
{
    struct ir_shader *shader = pass->shader;
    ir_renumber(shader);
    ir_analyze_divergence(pass);
    struct run run = { pass, shader->entry->end->next, .first_new = shader->value_count };
    bool progress = false;
    while (run.first->op != IR_OP_END) {
        if (ir_needs_descriptor(run.first) && plan(&run)) {
            split(&run);
            run.first = run.end;
            progress = true;
        } else {
            run.first = run.first->next;
        }
    }
    return progress;
}
