#include "ir/loop.h"

#include "ir/widths/cost.h"

enum { MAX_BODY_SIZE = 1500, MAX_ADDRESS_DEPTH = 4, COUNTING_COST = 3 };

static bool is_linear(const struct ir_instr *instr)
{
    return instr->op == IR_OP_IADD || instr->op == IR_OP_ISUB || instr->op == IR_OP_IMUL ||
           instr->op == IR_OP_ISHL;
}

static uint32_t address_size(struct ir_instr *value, unsigned depth)
{
    value = ir_resolve(value);
    if (!is_linear(value) || depth == MAX_ADDRESS_DEPTH)
        return 0;
    return 1 + address_size(value->src[0], depth + 1) + address_size(value->src[1], depth + 1);
}

static uint32_t cost_of(const struct ir_instr *instr)
{
    if (ir_cost_of_width(instr))
        return ir_cost_of_width(instr);
    if (ir_is_division(instr))
        return ir_is_const(instr->src[1]) ? 4 : 16;
    switch (instr->op) {
    case IR_OP_FADD:
    case IR_OP_FSUB: return instr->src[0]->op != IR_OP_FMUL && instr->src[1]->op != IR_OP_FMUL;
    case IR_OP_LOAD_DEREF:
    case IR_OP_STORE_DEREF: return !ir_mode_is_local(instr->src[0]->mode);
    case IR_OP_REDUCE:
    case IR_OP_INCLUSIVE_SCAN:
    case IR_OP_EXCLUSIVE_SCAN: return 12;
    case IR_OP_MOV:
    case IR_OP_PHI:
    case IR_OP_EXTRACT:
    case IR_OP_RESOURCE_INDEX: return 0;
    default: return !ir_is(instr, IR_IS_DEREF);
    }
}

bool ir_measure_loop(const struct ir_pass *pass, struct ir_instr *loop, struct ir_loop *info)
{
    uint32_t size = 0, loops = 0, ifs = 0, linear = 0, addressing = 0;
    *info = (struct ir_loop){ .loop = loop, .body = ir_after_phis(loop) };
    ir_for_each_phi (phi, loop)
        info->phi_count++;

    for (struct ir_instr *instr = info->body; instr != loop->pair; instr = instr->next) {
        if (++size > MAX_BODY_SIZE)
            return false;
        loops += (instr->op == IR_OP_LOOP) - (instr->op == IR_OP_END_LOOP);
        ifs += (instr->op == IR_OP_IF) - (instr->op == IR_OP_END_IF);
        if (instr->op == IR_OP_BREAK && !loops) {
            vec_push(pass->scratch, &info->breaks, instr);
            if (!ifs)
                vec_push(pass->scratch, &info->top_breaks, instr);
        }
        info->cost += cost_of(instr);
        linear += is_linear(instr);
        if (ir_is_memory_access(instr) || instr->op == IR_OP_DEREF_ARRAY)
            addressing += address_size(instr->src[1], 0);
        info->has_if |= ifs;
        info->has_loop |= loops;
        info->has_load |= instr->op == IR_OP_LOAD;
        info->needs_convergence |=
            ir_is(instr, IR_IS_CONVERGENT | IR_IS_EFFECT) || ir_promises_uniform_index(instr);
        info->indexes_local_array |= instr->op == IR_OP_DEREF_ARRAY &&
                                     ir_mode_is_local(instr->mode) &&
                                     !ir_is_const(ir_resolve(instr->src[1]));
    }
    uint32_t saved = COUNTING_COST + (addressing < linear ? addressing : linear ? linear - 1 : 0);
    info->cost = info->cost > saved ? info->cost - saved : 1;
    return true;
}

bool ir_is_header_phi(const struct ir_loop *info, const struct ir_instr *value)
{
    ir_for_each_phi (phi, info->loop)
        if (phi == value)
            return true;
    return false;
}

static void copy_up_to(struct ir_builder *b, const struct ir_loop *info, struct ir_instr *end,
                       struct ir_instr **values)
{
    ir_for_each_phi (phi, info->loop)
        phi->link = *values++;
    ir_clone_range(b, info->body, end);
}

void ir_copy_iteration(struct ir_builder *b, const struct ir_loop *info, struct ir_instr *skipped,
                       struct ir_instr **values)
{
    copy_up_to(b, info, skipped, values);
    ir_clone_range(b, skipped->next, info->loop->pair);
    ir_for_each_phi (phi, info->loop)
        *values++ = ir_cloned(phi->src[1]);
}

/* Breaks other than the counted one still need a loop to leave, which then runs once. */
void ir_unroll_fully(const struct ir_pass *pass, const struct ir_loop *info,
                     struct ir_instr *counted, uint32_t trips)
{
    struct ir_instr *end_loop = info->loop->pair, *once = NULL;
    struct ir_builder b = ir_builder_before(pass->shader, info->loop);
    struct ir_instr **values = arena_new(pass->scratch, struct ir_instr *, info->phi_count);
    VEC(struct ir_instr *) exit_values = { 0 }; /* for each break made, one an exit phi */
    uint32_t phi_count = 0, exit_count = 0;

    ir_for_each_phi (phi, info->loop)
        values[phi_count++] = ir_resolve(phi->src[0]);
    if (info->breaks.count > 1)
        once = ir_begin_loop(&b);

    for (uint32_t trip = 0; trip <= trips; trip++) {
        if (trip < trips)
            ir_copy_iteration(&b, info, counted, values);
        else
            copy_up_to(&b, info, counted, values);
        for (uint32_t k = 0; k < info->breaks.count; k++) {
            bool is_counted = info->breaks.items[k] == counted;
            if (is_counted && trip < trips)
                continue;
            ir_for_each_phi (phi, end_loop)
                vec_push(pass->scratch, &exit_values, ir_cloned(phi->src[k]));
            exit_count++;
            if (is_counted)
                break;
        }
    }

    if (once) {
        ir_break(&b);
        ir_end_loop(&b, once);
    }
    uint32_t stride = exit_count ? exit_values.count / exit_count : 0, first = 0;
    struct ir_instr **sources = arena_new(pass->scratch, struct ir_instr *, exit_count);
    for (struct ir_instr *phi = end_loop->next; first < stride; phi = phi->next, first++) {
        for (uint32_t k = 0; k < exit_count; k++)
            sources[k] = exit_values.items[k * stride + first];
        ir_replace(phi,
                   once ? ir_build(&b, IR_OP_PHI, phi->bits, exit_count, sources) : sources[0]);
    }
    info->loop->prev->next = end_loop->next;
    end_loop->next->prev = info->loop->prev;
}
