/* select_by_rule.c: applies the rules of select_rules.h. */
#include "backend-rtl/codegen/select.h"
#include "backend-rtl/codegen/select_rules.h"

static bool may_absorb(const void *selector, const struct ir_instr *instr)
{
    return can_fold(selector, instr);
}

static struct operand apply(struct selector *s, const struct selection_rule *rule,
                            const struct ir_match *match)
{
    struct operand sources[3] = { 0 };
    const uint32_t *token = rule->sources;
    for (struct operand *source = sources; *token; source++, token++) {
        *source = *token == LITERAL ? operand_constant(*++token)
                                    : operand_of(s, match->variables[*token - X]);
    }
    if (isa_info[rule->opcode].form == ISA_FORM_SPECIAL)
        return select_special(s, rule->opcode, sources[0]);
    return select_op3(s, rule->opcode, sources[0], sources[1], sources[2]);
}

bool select_by_rule(struct selector *s, const struct ir_instr *instr, struct operand *result)
{
    const struct selection_rule *rule = selection_rules[instr->op];
    for (; rule && rule->opcode != ISA_OP_END; rule++) {
        bool writes_vector = isa_info[rule->opcode].unit != ISA_UNIT_SCALAR;
        struct ir_match match = { .may_absorb = may_absorb, .user = s };
        if (instr->bits == 32 && writes_vector == (file_of(s, instr) == MIR_VECTOR) &&
            ir_match(&match, rule->pattern, instr)) {
            *result = apply(s, rule, &match);
            return true;
        }
    }
    return false;
}
