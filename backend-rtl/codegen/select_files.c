/* select_files.c: decides which 32-bit values live in vector registers. A value is scalar when the
 * scalar unit or a scalar load can make it from scalars, so nothing ever has to move from a vector
 * register to a scalar one, and a uniform float is a vector. */
#include "backend-rtl/codegen/select.h"

/* A loop's phis are first taken to be scalar, and each round corrects some. Past this many rounds
 * all are made vectors, which keeps the time linear. */
enum { HOPEFUL_ROUNDS = 4 };

static bool in_vector(const struct selector *s, const struct ir_instr *value)
{
    return selected(s, value)->in_vector;
}

static bool has_vector_source(const struct selector *s, const struct ir_instr *instr)
{
    for (unsigned i = 0; i < instr->src_count; i++) {
        if (in_vector(s, instr->src[i]))
            return true;
    }
    return false;
}

bool select_then_arm_breaks(const struct ir_instr *end_if)
{
    const struct ir_instr *last = end_if->pair->pair->prev;
    return last->op == IR_OP_BREAK && ir_is_value(last->src[0], true);
}

/* Whether lanes can reach the marker's phis by different edges at the same time. */
static bool merges_lanes(const struct ir_instr *marker)
{
    if (marker->op == IR_OP_END_IF)
        return ir_is_divergent(marker->pair->src[0]) && !select_then_arm_breaks(marker);
    return marker->op == IR_OP_END_LOOP && ir_is_divergent(marker);
}

static bool needs_vector(const struct selector *s, const struct ir_instr *instr)
{
    switch (instr->op) {
    case IR_OP_LOAD_BUILTIN: return ir_is_divergent(instr);
    case IR_OP_BALLOT:
    case IR_OP_BINDING_ADDRESS:
    case IR_OP_BINDING_COUNT:
    case IR_OP_READ_FIRST: return false;
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE: return in_vector(s, instr->src[0]) && in_vector(s, instr->src[1]);
    case IR_OP_LOAD: return instr->mode == IR_MODE_SCRATCH || has_vector_source(s, instr);
    case IR_OP_SELECT: return ir_is_divergent(instr->src[0]) || has_vector_source(s, instr);
    case IR_OP_PHI:
    case IR_OP_RESOURCE_INDEX:
    case IR_OP_BUFFER_SIZE:
    case IR_OP_DESCRIPTOR_WORD:
    case IR_OP_LOAD_DESCRIPTOR:
    case IR_OP_IADD:
    case IR_OP_ISUB:
    case IR_OP_INEG:
    case IR_OP_IMUL:
    case IR_OP_IMIN:
    case IR_OP_IMAX:
    case IR_OP_UMIN:
    case IR_OP_UMAX:
    case IR_OP_IAND:
    case IR_OP_IOR:
    case IR_OP_IXOR:
    case IR_OP_INOT:
    case IR_OP_ISHL:
    case IR_OP_ISHR:
    case IR_OP_USHR:
    case IR_OP_FNEG:
    case IR_OP_FABS: return has_vector_source(s, instr);
    default: return true;
    }
}

/* Returns whether some loop's phi turned out to need a vector after its users were seen. */
static bool propagate(struct selector *s, bool hopeful)
{
    bool changed = false, force_phis = false;
    ir_for_each_instr (instr, s->shader->entry) {
        if (instr->op == IR_OP_END_LOOP) {
            ir_for_each_phi (phi, instr->pair) {
                if (phi->bits == 32 && !in_vector(s, phi) && in_vector(s, phi->src[1]))
                    changed = selected(s, phi)->in_vector = true;
            }
        }
        if (ir_is(instr, IR_IS_CONTROL))
            force_phis = merges_lanes(instr) || (instr->op == IR_OP_LOOP && !hopeful);
        else if (instr->bits == 32 && !in_vector(s, instr))
            selected(s, instr)->in_vector =
                (instr->op == IR_OP_PHI && (force_phis || ir_is_divergent(instr))) ||
                needs_vector(s, instr);
    }
    return changed;
}

static void count_uses_and_breaks(struct selector *s)
{
    VEC(uint32_t) outer_counts = { 0 };
    uint32_t breaks = 0;
    ir_for_each_instr (instr, s->shader->entry) {
        for (unsigned i = 0; i < instr->src_count; i++) {
            selected(s, instr->src[i])->uses++;
            selected(s, instr->src[i])->uses_in_sums +=
                instr->op == IR_OP_FADD || instr->op == IR_OP_FSUB;
        }
        if (instr->op == IR_OP_EXTRACT) {
            selected(s, instr->src[0])->channels |= 1U << instr->imm;
        } else if (instr->op == IR_OP_BREAK) {
            selected(s, instr)->edge = breaks++;
        } else if (instr->op == IR_OP_LOOP) {
            vec_push(s->program->arena, &outer_counts, breaks);
            breaks = 0;
        } else if (instr->op == IR_OP_END_LOOP && outer_counts.count) {
            breaks = vec_pop(&outer_counts);
        }
    }
}

void select_choose_files(struct selector *s)
{
    count_uses_and_breaks(s);
    for (unsigned round = 0; propagate(s, round < HOPEFUL_ROUNDS);)
        round++;
}
