/* pattern.h: expressions written as data, for tables of rewrite rules. Only those tables and the
 * code that applies them include this, since its names are short. */
#pragma once

#include "ir/ir.h"

/* An expression is its operations and these tokens, in prefix order. */
enum {
    X = IR_OP_COUNT, /* any values; a repeat must be the same one */
    Y,
    Z,
    K, /* constants */
    L,
    POW2,  /* a constant with one bit set */
    SMALL, /* a constant below 16 */
    SMALL_TOO,
    LITERAL, /* followed by its bits; for a bool, all ones is true */
    RULE_VARIABLES = LITERAL - X
};

#define O(op, ...) IR_OP_##op, __VA_ARGS__
#define N(bits) LITERAL, (uint32_t)(bits)

struct ir_match {
    struct ir_instr *variables[RULE_VARIABLES];
    uint32_t bound; /* a bit a variable */
    uint32_t flags; /* of the instructions matched */
    /* Whether an operation below the pattern's root may match this instruction. NULL lets all. */
    bool (*may_absorb)(const void *user, const struct ir_instr *instr);
    const void *user;
};

/* The instruction's operation must be the pattern's first. Operations that commute match either
 * way round, with a constant second. */
bool ir_match(struct ir_match *match, const uint32_t *pattern, const struct ir_instr *instr);
