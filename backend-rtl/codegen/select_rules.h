/* select_rules.h: expressions that become one instruction, by the operation at their root.
 *
 *     RULE(pattern, opcode, a, b, c)
 *
 * ir/pattern.h has the notation. The first rule that matches wins, among those whose instruction
 * writes the kind of register that the value lives in. An operation below the root matches only if
 * nothing else uses its result. Only select_by_rule.c includes this. */
#pragma once

#include "backend-rtl/isa/isa.h"
#include "ir/arith.h"
#include "ir/pattern.h"

struct selection_rule {
    uint8_t opcode; /* ISA_OP_END after the last rule */
    uint32_t pattern[16], sources[7];
};

// clang-format off
#define RULES(op, ...) [IR_OP_##op] = (const struct selection_rule[]){ __VA_ARGS__ { ISA_OP_END } }
#define RULE(pattern, opcode, ...) { ISA_OP_##opcode, { pattern }, { __VA_ARGS__ } },

static const struct selection_rule *const selection_rules[IR_OP_COUNT] = {
    RULES(INEG,
        RULE(O(INEG, X), V_ISUB, N(0), X)
        RULE(O(INEG, X), S_ISUB, N(0), X)),
    RULES(FNEG,
        RULE(O(FNEG, X), V_XOR, X, N(ARITH_SIGN))
        RULE(O(FNEG, X), S_XOR, X, N(ARITH_SIGN))),
    RULES(FABS,
        RULE(O(FABS, X), V_AND, X, N(~ARITH_SIGN))
        RULE(O(FABS, X), S_AND, X, N(~ARITH_SIGN))),
};
// clang-format on
