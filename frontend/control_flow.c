/* control_flow.c: SPIR-V's structured graph becomes the IR's ifs and loops.
 *
 * Each open construct is a frame, and the block that ends it is marked as its exit. A branch to the
 * innermost frame's exit needs no code: control falls off the end. Any other is a jump, which is
 * first emitted as a BREAK and put right when its frame closes:
 *  - A jump to a loop's merge stays a BREAK, and one to its continue target becomes a CONTINUE.
 *  - A selection or a case that is jumped out of is wrapped in a loop that runs once.
 *  - A jump that would cross such a loop sets a flag, and jumps on from just after it.
 * A switch is one `if` for each case. Falling through sets a flag that the next one also tests. */
#include "frontend/blocks.h"
#include "ir/pass.h"

enum frame_kind { FRAME_PLAIN, FRAME_LOOP, FRAME_LOOP_BODY };

struct frame {
    enum frame_kind kind;
    struct frame *outer;
    struct ir_instr *before, *after; /* the instructions around it */
    uint32_t first_jump;             /* the jumps from here on were made inside it */
    bool jumped_to;
    struct ir_instr *flag; /* while a loop closes: says that a lane left it for this frame */
    struct switch_case *falls_to;
};

struct exit {
    struct frame *frame;
    struct exit *shadowed;
    struct switch_case *enters; /* if it is the start of another case */
};

struct switch_case {
    struct block *block;
    struct exit exit;
    VEC(uint64_t) literals;
    struct ir_instr *branch;
    struct switch_case *following; /* in the IR */
    struct ir_instr *fallen_into;  /* a flag, or NULL */
};

struct jump {
    struct ir_instr *instr; /* a BREAK */
    struct frame *target;
};

struct flow {
    struct reader *r;
    struct ir_builder *b;
    struct frame *frame;
    uint32_t depth;
    VEC(struct jump) jumps;
};

static void emit_sequence(struct flow *f, struct block *block);
static struct block *emit_construct(struct flow *f, struct block *block);

static uint32_t merge_opcode(const struct reader *r, const struct block *block)
{
    return block->merge ? r->module_words[block->merge] & SpvOpCodeMask : SpvOpNop;
}

static void mark_exit(struct block *block, struct exit *exit, struct frame *frame)
{
    exit->frame = frame;
    exit->shadowed = block->exit;
    block->exit = exit;
}

static void unmark_exit(struct block *block)
{
    block->exit = block->exit->shadowed;
}

static struct ir_instr *new_flag(struct flow *f)
{
    return ir_local_create(f->b->shader, 1, NULL)->deref;
}

static void clear_flag(struct flow *f, struct ir_instr *flag, struct ir_instr *position)
{
    struct ir_builder b = ir_builder_before(f->b->shader, position);
    ir_store_deref(&b, flag, 0, ir_bool(&b, false));
}

static void jump_if(struct flow *f, struct frame *target, struct ir_instr *condition)
{
    ir_break_if(f->b, condition);
    vec_push(f->r->scratch, &f->jumps, { f->b->cursor->prev, target });
    target->jumped_to = true;
}

static void open_frame(struct flow *f, struct frame *frame, enum frame_kind kind)
{
    *frame = (struct frame){
        .kind = kind,
        .outer = f->frame,
        .before = f->b->cursor->prev,
        .after = f->b->cursor,
        .first_jump = f->jumps.count,
    };
    f->frame = frame;
}

/* With the cursor just after `loop`, which the frame's own jumps now leave properly. */
static void forward_jumps(struct flow *f, struct frame *frame, struct ir_instr *loop)
{
    VEC(struct frame *) targets = { 0 };
    for (uint32_t i = frame->first_jump; f->jumps.items && i < f->jumps.count; i++) {
        struct jump jump = f->jumps.items[i];
        if (jump.target == frame)
            continue;
        if (!jump.target->flag) {
            jump.target->flag = new_flag(f);
            clear_flag(f, jump.target->flag, loop);
            vec_push(f->r->scratch, &targets, jump.target);
        }
        struct ir_builder b = ir_builder_before(f->b->shader, jump.instr);
        ir_store_deref(&b, jump.target->flag, 0, jump.instr->src[0]);
    }
    f->jumps.count = frame->first_jump;
    vec_for_each (target, &targets) {
        jump_if(f, *target, ir_load_deref(f->b, (*target)->flag, 0));
        (*target)->flag = NULL;
    }
}

static void turn_into_continues(struct flow *f, const struct frame *body)
{
    uint32_t kept = body->first_jump;
    for (uint32_t i = kept; f->jumps.items && i < f->jumps.count; i++) {
        struct jump jump = f->jumps.items[i];
        if (jump.target != body) {
            f->jumps.items[kept++] = jump;
            continue;
        }
        struct ir_builder b = ir_builder_before(f->b->shader, jump.instr);
        if (!ir_is_value(jump.instr->src[0], true))
            ir_begin_if(&b, jump.instr->src[0]);
        ir_continue(&b);
        ir_remove(jump.instr);
    }
    f->jumps.count = kept;
}

static struct ir_instr *wrap_in_loop(struct flow *f, const struct frame *frame)
{
    ir_break(f->b);
    f->b->cursor = frame->before->next;
    struct ir_instr *loop = ir_begin_loop(f->b);
    ir_remove(loop->pair);
    ir_insert_before(frame->after, loop->pair);
    ir_end_loop(f->b, loop);
    return loop;
}

static void close_frame(struct flow *f, struct frame *frame)
{
    f->frame = frame->outer;
    f->b->cursor = frame->after;
    if (frame->kind == FRAME_LOOP) {
        forward_jumps(f, frame, frame->after->prev->pair);
    } else if (frame->jumped_to && frame->kind == FRAME_LOOP_BODY) {
        turn_into_continues(f, frame);
        ir_begin_latch(f->b);
    } else if (frame->jumped_to) {
        forward_jumps(f, frame, wrap_in_loop(f, frame));
    }
}

static struct block *branch_target(struct reader *r, uint32_t position)
{
    struct block *target = spirv_block_at(r, position);
    target->reached = true;
    return target;
}

/* Whether a branch to the block takes code. */
static bool is_jump(const struct flow *f, const struct block *block)
{
    return block->exit && block->exit->frame != f->frame;
}

/* Sends the lanes for which `condition` holds through an exit. */
static void take_exit(struct flow *f, const struct block *block, struct ir_instr *condition)
{
    struct switch_case *entered = block->exit->enters;
    if (entered) {
        struct frame *from = block->exit->frame;
        if (from->falls_to && from->falls_to != entered)
            invalid(f->r, "a case may fall through to only one other");
        from->falls_to = entered;
        if (!entered->fallen_into)
            entered->fallen_into = new_flag(f);
        ir_store_deref(f->b, entered->fallen_into, 0, condition);
    }
    if (is_jump(f, block))
        jump_if(f, block->exit->frame, condition);
}

/* A conditional branch with no merge: all that is left of the frame goes on one side of it. */
static struct block *emit_fork(struct flow *f, struct ir_instr *condition, struct block *yes,
                               struct block *no)
{
    if (yes == no)
        return yes;
    if (is_jump(f, no) ? !is_jump(f, yes) : no->exit && !yes->exit)
        return emit_fork(f, ir_op(f->b, IR_OP_INOT, condition), no, yes);
    if (!yes->exit) {
        struct ir_instr *branch = ir_begin_if(f->b, condition);
        emit_sequence(f, yes);
        ir_begin_else(f->b, branch);
        return no;
    }
    take_exit(f, yes, condition);
    if (!is_jump(f, yes))
        ir_begin_if(f->b, ir_op(f->b, IR_OP_INOT, condition));
    return no;
}

/* Selections and loops keep these two hints in the same bits. */
static uint32_t hints(uint32_t control)
{
    return (control & SpvSelectionControlFlattenMask ? IR_HINT_FLATTEN : 0) |
           (control & SpvSelectionControlDontFlattenMask ? IR_HINT_KEEP : 0);
}

static void emit_if(struct flow *f, struct block *merge, uint32_t control)
{
    struct reader *r = f->r;
    struct ir_instr *condition = spirv_scalar(r, 1, CLASS_BOOL);
    struct block *yes = branch_target(r, 2), *no = branch_target(r, 3);
    struct frame frame;
    struct exit exit = { 0 };
    open_frame(f, &frame, FRAME_PLAIN);
    mark_exit(merge, &exit, &frame);
    if (yes == no) {
        emit_sequence(f, yes);
    } else {
        struct ir_instr *branch = ir_begin_if(f->b, condition);
        branch->flags |= hints(control);
        emit_sequence(f, yes);
        ir_begin_else(f->b, branch);
        emit_sequence(f, no);
    }
    unmark_exit(merge);
    close_frame(f, &frame);
}

struct switch_cases {
    struct ir_instr *selector;
    struct switch_case *items, *fallback; /* the default, or NULL if that is the merge */
    uint32_t count;
    struct switch_case empty;         /* holds the literals that go straight to the merge */
    struct switch_case *first, **end; /* in the order of the IR */
    struct frame frame;               /* of each case in turn */
};

/* Returns the case that a label starts, or NULL for the switch's merge. */
static struct switch_case *case_at(struct flow *f, struct switch_cases *cases, uint32_t position)
{
    struct block *block = branch_target(f->r, position);
    if (block->exit && block->exit->frame == &cases->frame)
        return block->exit->enters;
    struct switch_case *added = &cases->items[cases->count++];
    *added = (struct switch_case){ .block = block };
    /* A label that ends an outer construct makes a case that only jumps there. */
    if (!block->exit) {
        added->exit.enters = added;
        mark_exit(block, &added->exit, &cases->frame);
    }
    return added;
}

static void find_cases(struct flow *f, struct switch_cases *cases)
{
    struct reader *r = f->r;
    cases->selector = spirv_components_as(r, 1, CLASS_INT, 1, bits_at(r, 1))[0];
    cases->items = arena_new(r->scratch, struct switch_case, r->length / 2);
    cases->fallback = case_at(f, cases, 2);
    bool wide = cases->selector->bits == 64;
    for (uint32_t i = 3; i < r->length; i += 2 + wide) {
        struct switch_case *target = case_at(f, cases, i + 1 + wide);
        vec_push(r->scratch, target ? &target->literals : &cases->empty.literals,
                 word(r, i) | (wide ? (uint64_t)word(r, i + 1) << 32 : 0));
    }
}

static void set_hidden(struct reader *r, uint32_t first_local, bool hidden)
{
    spirv_spend(r, (r->locals.count - first_local) / 16);
    for (uint32_t i = first_local; i < r->locals.count; i++)
        r->locals.items[i]->hidden = hidden;
}

/* Where a case falls through to is known only once it is emitted. A case goes last, with the chain
 * that it falls into, since passes are much faster on a list that is in the order of its memory. If
 * the chain reaches an earlier case, it moves to the front. Its values stay hidden from the other
 * cases. */
static void add_cases(struct flow *f, struct switch_cases *cases, struct switch_case *next)
{
    if (!next || next->branch)
        return;
    struct switch_case *head = next, **link = &head;
    for (; next && !next->branch; next = cases->frame.falls_to) {
        *link = next;
        link = &next->following;

        uint32_t first_local = f->r->locals.count;
        next->branch = ir_begin_if(f->b, ir_bool(f->b, true));
        open_frame(f, &cases->frame, FRAME_PLAIN);
        emit_sequence(f, next->exit.enters ? emit_construct(f, next->block) : next->block);
        close_frame(f, &cases->frame);
        ir_end_if(f->b, next->branch);
        set_hidden(f->r, first_local, true);
    }
    if (next && cases->first) {
        ir_move_range_before(cases->first->branch, head->branch, f->b->cursor);
        *link = cases->first;
        cases->first = head;
    } else {
        *cases->end = head;
        cases->end = link;
    }
}

static struct ir_instr *either(struct ir_builder *b, struct ir_instr *x, struct ir_instr *y)
{
    return ir_is_value(x, false) ? y : ir_op(b, IR_OP_IOR, x, y);
}

static struct ir_instr *or_matches(struct ir_builder *b, struct ir_instr *any,
                                   const struct switch_cases *cases, const struct switch_case *c)
{
    vec_for_each (literal, &c->literals)
        any = either(b, any, ir_op_imm(b, IR_OP_IEQ, cases->selector, *literal));
    return any;
}

/* Each comparison stands just before its case, so that they are not all live at once. */
static void set_conditions(struct flow *f, struct switch_cases *cases)
{
    struct ir_builder *b = f->b;
    struct ir_instr *matched = ir_bool(b, false), *before = cases->first->branch->prev;
    for (struct switch_case *c = cases->first; c; c = c->following) {
        struct ir_instr *condition;
        b->cursor = c->branch;
        if (c == cases->fallback) {
            for (const struct switch_case *later = c->following; later; later = later->following)
                matched = or_matches(b, matched, cases, later);
            condition = ir_op(b, IR_OP_INOT, or_matches(b, matched, cases, &cases->empty));
        } else {
            condition = or_matches(b, ir_bool(b, false), cases, c);
            matched = cases->fallback ? either(b, matched, condition) : matched;
        }
        if (c->fallen_into) {
            clear_flag(f, c->fallen_into, before->next);
            condition = either(b, condition, ir_load_deref(b, c->fallen_into, 0));
        }
        c->branch->src[0] = condition;
    }
}

static void emit_switch(struct flow *f, struct block *merge)
{
    struct switch_cases cases = { .end = &cases.first };
    mark_exit(merge, &cases.empty.exit, &cases.frame);
    find_cases(f, &cases);

    struct ir_instr *after = f->b->cursor;
    uint32_t first_local = f->r->locals.count, loc = f->b->loc;
    for (uint32_t i = 0; i < cases.count; i++) {
        if (&cases.items[i] != cases.fallback)
            add_cases(f, &cases, &cases.items[i]);
    }
    add_cases(f, &cases, cases.fallback);
    set_hidden(f->r, first_local, false);
    f->b->loc = loc;
    if (cases.first)
        set_conditions(f, &cases);

    for (uint32_t i = 0; i < cases.count; i++) {
        if (cases.items[i].exit.enters)
            unmark_exit(cases.items[i].block);
    }
    unmark_exit(merge);
    f->b->cursor = after;
}

static struct block *emit_selection(struct flow *f, const struct block *header)
{
    struct reader *r = f->r;
    seek(r, header->merge);
    struct block *merge = spirv_block_at(r, 1);
    uint32_t control = word(r, 2);
    seek(r, header->terminator);
    if (r->opcode == SpvOpSwitch)
        emit_switch(f, merge);
    else
        emit_if(f, merge, control);
    return merge->reached ? merge : NULL;
}

/* Returns the block that control goes on to, or NULL. */
static struct block *emit_block(struct flow *f, struct block *block)
{
    struct reader *r = f->r;
    spirv_translate_block(r, block);
    seek(r, block->terminator);
    bool selects = merge_opcode(r, block) == SpvOpSelectionMerge;
    switch (r->opcode) {
    case SpvOpBranch: return branch_target(r, 1);
    case SpvOpBranchConditional: {
        if (selects)
            return emit_selection(f, block);
        struct ir_instr *condition = spirv_scalar(r, 1, CLASS_BOOL);
        return emit_fork(f, condition, branch_target(r, 2), branch_target(r, 3));
    }
    case SpvOpSwitch:
        if (!selects)
            invalid(r, "needs an OpSelectionMerge before it");
        return emit_selection(f, block);
    case SpvOpReturn:
    case SpvOpReturnValue: spirv_read_return(r); return NULL;
    case SpvOpUnreachable: return NULL;
    default: /* OpKill and OpTerminateInvocation */
        spirv_require_stage(r, IR_STAGE_FRAGMENT);
        ir_build(f->b, IR_OP_TERMINATE, 0, 0, NULL);
        return NULL;
    }
}

static struct block *emit_loop(struct flow *f, struct block *header)
{
    struct reader *r = f->r;
    seek(r, header->merge);
    struct block *merge = spirv_block_at(r, 1), *latch = spirv_block_at(r, 2);
    struct frame whole, part;
    struct exit leave = { 0 }, end_part = { 0 };
    open_frame(f, &whole, FRAME_LOOP);
    mark_exit(merge, &leave, &whole);
    ir_begin_loop(f->b)->flags |= hints(word(r, 3));

    open_frame(f, &part, FRAME_LOOP_BODY);
    mark_exit(latch, &end_part, &part);
    emit_sequence(f, emit_block(f, header));
    unmark_exit(latch);
    close_frame(f, &part);

    if (latch != header && latch->reached) {
        open_frame(f, &part, FRAME_PLAIN);
        mark_exit(header, &end_part, &part);
        emit_sequence(f, latch);
        unmark_exit(header);
        close_frame(f, &part);
    }
    unmark_exit(merge);
    close_frame(f, &whole);
    return merge->reached ? merge : NULL;
}

static struct block *emit_construct(struct flow *f, struct block *block)
{
    if (++f->depth > SPIRV_MAX_NESTING + 1) {
        seek(f->r, block->start);
        unsupported(f->r, "control flow nests deeper than the limit of %u", SPIRV_MAX_NESTING);
    }
    bool loops = merge_opcode(f->r, block) == SpvOpLoopMerge;
    struct block *next = loops ? emit_loop(f, block) : emit_block(f, block);
    f->depth--;
    return next;
}

/* Emits blocks until one ends an open construct. The cursor may be left inside an if. */
static void emit_sequence(struct flow *f, struct block *block)
{
    while (block && !block->exit)
        block = emit_construct(f, block);
    if (block)
        take_exit(f, block, ir_bool(f->b, true));
}

void spirv_translate_body(struct reader *r)
{
    emit_sequence(&(struct flow){ .r = r, .b = &r->b }, spirv_find_blocks(r));
}
