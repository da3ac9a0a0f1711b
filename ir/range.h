/* range.h: bounds on a 32-bit value, read as a signed integer. */
#pragma once

#include "ir/pass.h"

struct ir_range {
    int64_t low, high;
};

#define IR_ANY_RANGE ((struct ir_range){ INT32_MIN, INT32_MAX })

enum { IR_RANGE_SRCS = 3 };

static inline struct ir_range ir_range_union(struct ir_range x, struct ir_range y)
{
    return (struct ir_range){ x.low < y.low ? x.low : y.low, x.high > y.high ? x.high : y.high };
}

/* Of a value that is no phi, given those of its first sources if it is arithmetic. */
struct ir_range ir_range_from_srcs(const struct ir_pass *pass, const struct ir_instr *instr,
                                   const struct ir_range srcs[IR_RANGE_SRCS]);

/* Looks no more than `depth` instructions back, and knows nothing of branches. */
struct ir_range ir_range_of(const struct ir_pass *pass, struct ir_instr *value, unsigned depth);
