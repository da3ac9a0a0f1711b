/* algebra_rules.h: the rewrites of `simplify`, by the operation at their root. The first that
 * matches wins, and its result is simplified in turn, so rules must not form a cycle. Operations
 * that commute match either way round, with a constant second. Only algebra.c and the test that
 * checks every rule on numbers include this.
 *
 * An INEXACT rule never touches an IR_EXACT instruction. Those here may change the sign of a zero
 * or skip the flushing of a denormal, but never a rounding, so results do not otherwise depend on
 * whether the optimizer ran. */
#pragma once

#include "ir/pattern.h"

struct rule {
    enum { LAST_RULE, EXACT, INEXACT } kind;
    uint32_t pattern[9], result[13];
    uint32_t guard[12]; /* a condition on the constants, or empty */
};

// clang-format off
#define RULES(op, ...) [IR_OP_##op] = (const struct rule[]){ __VA_ARGS__ { LAST_RULE } }
#define RULE(kind, pattern, result) { kind, { pattern }, { result } },
#define RULE_IF(guard, pattern, result) { EXACT, { pattern }, { result }, { guard } },
#define LOG2(x) O(ISUB, N(31), O(CLZ, x))
#define COVERS(mask, bits) O(IEQ, O(IOR, mask, bits), mask)
#define ONES N(-1)
#define F_ONE N(0x3f800000)
#define F_MINUS_ONE N(0xbf800000)

#define IDEMPOTENT(op) RULE(EXACT, O(op, X, X), X)
#define REGROUP(op) RULE(EXACT, O(op, O(op, X, K), L), O(op, X, O(op, K, L)))
#define SHIFT_RULES(op) \
    RULE(EXACT, O(op, X, N(0)), X) \
    RULE(EXACT, O(op, N(0), X), N(0)) \
    RULE(EXACT, O(op, O(op, X, SMALL), SMALL_TOO), O(op, X, O(IADD, SMALL, SMALL_TOO)))
#define OPPOSITES(op, opposite) \
    RULE(EXACT, O(INOT, O(op, X, Y)), O(opposite, X, Y)) \
    RULE(EXACT, O(INOT, O(opposite, X, Y)), O(op, X, Y))
/* What `a || b` comes to, once the negation of a comparison has been folded. */
#define SHORT_CIRCUIT(op, opposite) \
    RULE(EXACT, O(SELECT, O(op, X, Y), Z, O(opposite, X, Y)), O(IOR, O(opposite, X, Y), Z)) \
    RULE(EXACT, O(SELECT, O(opposite, X, Y), Z, O(op, X, Y)), O(IOR, O(op, X, Y), Z))
/* Comparing a choice of constants, as when a bool went through an integer. */
#define COMPARE_CHOICE(op) \
    RULE(EXACT, O(op, O(SELECT, X, K, L), SMALL), O(SELECT, X, O(op, K, SMALL), O(op, L, SMALL)))

static const struct rule *const rules_by_op[IR_OP_COUNT] = {
    RULES(IADD,
        RULE(EXACT, O(IADD, X, N(0)), X)
        REGROUP(IADD)
        RULE(EXACT, O(IADD, O(INEG, X), Y), O(ISUB, Y, X))
        RULE(EXACT, O(IADD, O(ISUB, X, Y), Y), X)
        RULE(EXACT, O(IADD, O(ISHL, X, K), O(ISHL, X, L)),
             O(IMUL, X, O(IADD, O(ISHL, N(1), K), O(ISHL, N(1), L))))),
    RULES(ISUB,
        RULE(EXACT, O(ISUB, X, K), O(IADD, X, O(INEG, K)))
        RULE(EXACT, O(ISUB, X, X), N(0))
        RULE(EXACT, O(ISUB, N(0), X), O(INEG, X))
        RULE(EXACT, O(ISUB, O(IADD, X, Y), X), Y)
        RULE(EXACT, O(ISUB, X, O(ISUB, X, Y)), Y)
        RULE(EXACT, O(ISUB, X, O(INEG, Y)), O(IADD, X, Y))),
    RULES(INEG,
        RULE(EXACT, O(INEG, O(INEG, X)), X)
        RULE(EXACT, O(INEG, O(ISUB, X, Y)), O(ISUB, Y, X))),
    RULES(IMUL,
        RULE(EXACT, O(IMUL, X, N(0)), N(0))
        RULE(EXACT, O(IMUL, X, ONES), O(INEG, X))
        REGROUP(IMUL)
        RULE(EXACT, O(IMUL, X, POW2), O(ISHL, X, LOG2(POW2)))
        RULE(EXACT, O(IMUL, O(ISHL, X, K), L), O(IMUL, X, O(ISHL, L, K)))),
    RULES(UMUL_HIGH, RULE(EXACT, O(UMUL_HIGH, X, N(0)), N(0))),
    RULES(UDIV,
        RULE(EXACT, O(UDIV, X, POW2), O(USHR, X, LOG2(POW2)))),
    RULES(UMOD,
        RULE(EXACT, O(UMOD, X, POW2), O(IAND, X, O(ISUB, POW2, N(1))))),
    RULES(IDIV,
        RULE(EXACT, O(IDIV, X, N(1)), X)),
    RULES(IMIN, IDEMPOTENT(IMIN) REGROUP(IMIN)),
    RULES(IMAX, IDEMPOTENT(IMAX) REGROUP(IMAX)),
    RULES(UMIN, IDEMPOTENT(UMIN) REGROUP(UMIN)
        RULE(EXACT, O(UMIN, X, N(0)), N(0))
        RULE(EXACT, O(UMIN, X, ONES), X)),
    RULES(UMAX, IDEMPOTENT(UMAX) REGROUP(UMAX)
        RULE(EXACT, O(UMAX, X, N(0)), X)),
    RULES(IAND,
        RULE(EXACT, O(IAND, X, N(0)), N(0))
        RULE(EXACT, O(IAND, X, ONES), X)
        IDEMPOTENT(IAND)
        REGROUP(IAND)
        RULE(EXACT, O(IAND, O(INOT, X), X), N(0))
        RULE_IF(COVERS(L, O(USHR, ONES, K)), O(IAND, O(USHR, X, K), L), O(USHR, X, K))
        RULE_IF(COVERS(L, O(ISHL, ONES, K)), O(IAND, O(ISHL, X, K), L), O(ISHL, X, K))),
    RULES(IOR,
        RULE(EXACT, O(IOR, X, N(0)), X)
        RULE(EXACT, O(IOR, X, ONES), ONES)
        IDEMPOTENT(IOR)
        REGROUP(IOR)
        RULE(EXACT, O(IOR, O(INOT, X), X), ONES)),
    RULES(IXOR,
        RULE(EXACT, O(IXOR, X, N(0)), X)
        RULE(EXACT, O(IXOR, X, ONES), O(INOT, X))
        RULE(EXACT, O(IXOR, X, X), N(0))
        REGROUP(IXOR)),
    RULES(INOT,
        RULE(EXACT, O(INOT, O(INOT, X)), X)
        OPPOSITES(IEQ, INE) OPPOSITES(ILT, IGE) OPPOSITES(ULT, UGE) OPPOSITES(FEQ, FNEU)),
    RULES(ISHL, SHIFT_RULES(ISHL)
        RULE(EXACT, O(ISHL, O(IMUL, X, K), L), O(IMUL, X, O(ISHL, K, L)))
        RULE_IF(COVERS(L, O(USHR, ONES, K)), O(ISHL, O(IAND, X, L), K), O(ISHL, X, K))
        RULE(EXACT, O(ISHL, O(USHR, X, K), K), O(IAND, X, O(ISHL, ONES, K)))
        RULE_IF(O(UGE, O(IAND, K, N(31)), SMALL), O(ISHL, O(IAND, O(USHR, X, K), L), SMALL),
                O(IAND, O(USHR, X, O(ISUB, K, SMALL)), O(ISHL, L, SMALL)))),
    RULES(ISHR, SHIFT_RULES(ISHR)),
    RULES(USHR, SHIFT_RULES(USHR)
        RULE(EXACT, O(USHR, O(ISHL, X, K), K), O(IAND, X, O(USHR, ONES, K)))),
    RULES(SELECT,
        RULE(EXACT, O(SELECT, ONES, X, Y), X)
        RULE(EXACT, O(SELECT, N(0), X, Y), Y)
        RULE(EXACT, O(SELECT, X, Y, Y), Y)
        RULE(EXACT, O(SELECT, O(INOT, X), Y, Z), O(SELECT, X, Z, Y))),
    RULES(IEQ,
        RULE(EXACT, O(IEQ, X, X), ONES)
        COMPARE_CHOICE(IEQ)),
    RULES(INE,
        RULE(EXACT, O(INE, X, X), N(0))
        COMPARE_CHOICE(INE)),
    RULES(ILT, RULE(EXACT, O(ILT, X, X), N(0))),
    RULES(IGE, RULE(EXACT, O(IGE, X, X), ONES)),
    RULES(ULT,
        RULE(EXACT, O(ULT, X, X), N(0))
        RULE(EXACT, O(ULT, X, N(0)), N(0))),
    RULES(UGE,
        RULE(EXACT, O(UGE, X, X), ONES)
        RULE(EXACT, O(UGE, X, N(0)), ONES)),
    RULES(FADD,
        RULE(INEXACT, O(FADD, X, N(0)), X)),
    RULES(FSUB,
        RULE(INEXACT, O(FSUB, X, N(0)), X)
        RULE(EXACT, O(FSUB, X, O(FNEG, Y)), O(FADD, X, Y))),
    RULES(FMUL,
        RULE(INEXACT, O(FMUL, X, F_ONE), X)
        RULE(INEXACT, O(FMUL, X, F_MINUS_ONE), O(FNEG, X))
        RULE(EXACT, O(FMUL, O(FNEG, X), O(FNEG, Y)), O(FMUL, X, Y))),
    RULES(FNEG, RULE(EXACT, O(FNEG, O(FNEG, X)), X)),
    RULES(FABS,
        RULE(EXACT, O(FABS, O(FABS, X)), O(FABS, X))
        RULE(EXACT, O(FABS, O(FNEG, X)), O(FABS, X))),
    RULES(FMIN, RULE(INEXACT, O(FMIN, X, X), X)),
    RULES(FMAX, RULE(INEXACT, O(FMAX, X, X), X)),
    RULES(F2I, RULE(EXACT, O(F2I, O(FTRUNC, X)), O(F2I, X))),
};

/* Tried after those above, when the result is a bool. */
static const struct rule *const bool_rules_by_op[IR_OP_COUNT] = {
    RULES(SELECT,
        RULE(EXACT, O(SELECT, X, Y, N(0)), O(IAND, X, Y))
        RULE(EXACT, O(SELECT, X, Y, X), O(IAND, X, Y))
        RULE(EXACT, O(SELECT, X, ONES, Y), O(IOR, X, Y))
        RULE(EXACT, O(SELECT, X, X, Y), O(IOR, X, Y))
        RULE(EXACT, O(SELECT, X, N(0), Y), O(IAND, O(INOT, X), Y))
        RULE(EXACT, O(SELECT, X, Y, ONES), O(IOR, O(INOT, X), Y))
        RULE(EXACT, O(SELECT, X, Y, O(INOT, X)), O(IOR, O(INOT, X), Y))
        SHORT_CIRCUIT(IEQ, INE) SHORT_CIRCUIT(ILT, IGE) SHORT_CIRCUIT(ULT, UGE)),
};
// clang-format on
