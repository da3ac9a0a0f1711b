/* sink_specials.c: a special function takes time for each active lane. So one whose only use lies
 * in an if moves there. It has one source, so no more values are live than before. */
#include "ir/pass.h"

static const uint8_t integer_specials[] = { IR_OP_CLZ, IR_OP_POPCOUNT, IR_OP_BIT_REVERSE };

struct depth {
    uint32_t ifs, loops;
};

struct place {
    struct depth depth;
    uint32_t uses;
    struct ir_instr *sinks_to;
};

static bool is_special(enum ir_op op)
{
    return ir_op_info[op].properties & IR_IS_APPROXIMATE ||
           memchr(integer_specials, (int)op, sizeof integer_specials);
}

bool ir_sink_specials(const struct ir_pass *pass)
{
    if (!pass->shader->ever_had[IR_OP_IF])
        return false;

    VEC(struct ir_instr *) specials = { 0 };
    ir_for_each_instr (instr, pass->shader->entry) {
        instr->aux = NULL;
        if (is_special(instr->op)) {
            instr->aux = arena_new_zeroed(pass->scratch, struct place, 1);
            vec_push(pass->scratch, &specials, instr);
        }
    }
    if (!specials.count)
        return false;

    struct depth here = { 0 };
    ir_for_each_instr (instr, pass->shader->entry) {
        if (instr->aux)
            ((struct place *)instr->aux)->depth = here;
        for (unsigned i = 0; i < instr->src_count; i++) {
            struct place *source = ir_is(instr->src[i], IR_IS_LEAF) ? NULL : instr->src[i]->aux;
            if (source && !source->uses++ && instr->op != IR_OP_PHI &&
                source->depth.ifs < here.ifs && source->depth.loops == here.loops)
                source->sinks_to = instr;
        }
        here.ifs += (instr->op == IR_OP_IF) - (instr->op == IR_OP_END_IF);
        here.loops += (instr->op == IR_OP_LOOP) - (instr->op == IR_OP_END_LOOP);
    }

    bool progress = false;
    vec_for_each (instr, &specials) {
        const struct place *place = (*instr)->aux;
        if (place->uses == 1 && place->sinks_to) {
            ir_move_before(place->sinks_to, *instr);
            progress = true;
        }
    }
    return progress;
}
