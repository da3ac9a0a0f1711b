/* The compiler passes that a config can switch off, each with the key pass.NAME. */
#ifndef HEDDLE_PASSES_H
#define HEDDLE_PASSES_H

#include <stdbool.h>

#include "heddle/config.h"

// clang-format off
#define HEDDLE_OPTIONAL_PASSES(X) \
    X(simplify, "Fold constants, apply algebra and reuse equal values") \
    X(convert_ifs, "Turn short branches into selects") \
    X(unroll_loops, "Unroll counted loops fully") \
    X(unroll_partially, "Do several iterations in each trip of a loop") \
    X(hoist_invariants, "Move unchanging values out of loops") \
    X(divide_by_constants, "Multiply instead of dividing by a constant") \
    X(combine_atomics, "Do one atomic for a whole subgroup") \
    X(split_addresses, "Move constants from addresses into instructions") \
    X(reduce_strength, "Step addresses instead of multiplying") \
    X(defer_exits, "Run the work that precedes a divergent break once, after its loop") \
    X(narrow_ranges, "Drop comparisons and clamps whose outcome is known") \
    X(sink_specials, "Move special functions into the branch that uses them") \
    X(schedule, "Reorder machine instructions to hide latency") \
    X(merge_bounds_checks, "With descriptor_unit = 0, check neighbouring accesses once") \
    X(look_up_by_lane, "With descriptor_unit = 0, load a descriptor in each lane, not in a loop")

#define HEDDLE_DECLARE_PASS(name, meaning) HEDDLE_PASS_##name,
enum heddle_pass { HEDDLE_OPTIONAL_PASSES(HEDDLE_DECLARE_PASS) HEDDLE_PASS_COUNT };
// clang-format on

static inline bool heddle_runs_pass(const struct heddle_tuning *tuning, enum heddle_pass pass)
{
    return !(tuning->passes_off >> pass & 1);
}

#endif
