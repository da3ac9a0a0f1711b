/* loop_over_descriptors.c: where a descriptor's index diverges, a loop serves one distinct value
 * in each trip, so that the lookup is uniform. One loop takes a whole straight run of accesses to
 * that descriptor. Lanes change their order only where nothing has ordered them. */
#include "ir/lookup.h"

static bool needs_loop(const struct ir_instr *instr)
{
    return ir_needs_descriptor(instr) && ir_is_divergent(instr->src[IR_SRC_RESOURCE]);
}

static struct ir_instr *last_of_run(struct ir_instr *first)
{
    struct ir_instr *last = first;
    for (struct ir_instr *instr = first->next;
         ir_may_be_copied(instr) && !ir_is(instr, IR_IS_CONVERGENT); instr = instr->next) {
        if (!needs_loop(instr))
            continue;
        if (instr->src[IR_SRC_RESOURCE] != first->src[IR_SRC_RESOURCE])
            break;
        last = instr;
    }
    return last;
}

static void wrap_in_loop(struct ir_builder *b, struct ir_instr *first, struct ir_instr *end)
{
    uint32_t first_copy = b->shader->value_count;
    struct ir_instr *buffer = first->src[IR_SRC_RESOURCE], *index = buffer->src[0];
    struct ir_instr *loop = ir_begin_loop(b);
    struct ir_instr *served = OP(READ_FIRST, index);
    ir_begin_if(b, OP(IEQ, index, served));
    buffer->link = OP(RESOURCE_INDEX, served);
    buffer->link->var = buffer->var;
    ir_clone_range(b, first, end);
    buffer->link = NULL;
    ir_break(b);
    ir_end_loop(b, loop);

    for (struct ir_instr *instr = first; instr != end; instr = instr->next) {
        struct ir_instr *copy = instr->link;
        ir_replace_with_copies(b, instr, first_copy, 1, &copy);
    }
}

bool ir_loop_over_descriptors(const struct ir_pass *pass)
{
    bool progress = false;
    ir_analyze_divergence(pass);
    for (struct ir_instr *instr = pass->shader->entry->end->next; instr->op != IR_OP_END;) {
        struct ir_instr *next = instr->next;
        if (needs_loop(instr)) {
            struct ir_builder b = ir_builder_before(pass->shader, instr);
            next = last_of_run(instr)->next;
            wrap_in_loop(&b, instr, next);
            progress = true;
        }
        instr = next;
    }
    return progress;
}
