/* Each operation's result must lie in the range that those of its sources give it. */
#include "ir/fold.h"
#include "ir/range.h"
#include "tests/ir/harness.h"
#include "tests/ir/random_shader.h"

enum { TRIES = 20000 };

/* Small numbers often, since sums and products of large ones have no bounds to check. */
static int32_t any_number(uint64_t *random)
{
    uint32_t number = awkward_number(random);
    return (int32_t)number >> awkward_number(random) % 32;
}

static void results_stay_in_range(void **state)
{
    (void)state;
    uint64_t random = 1;
    unsigned bounded = 0;
    for (enum ir_op op = IR_OP_IADD; op <= IR_OP_SELECT; op++) {
        for (int i = 0; i < TRIES; i++) {
            struct ir_range ranges[IR_RANGE_SRCS];
            uint32_t values[4] = { 0 };
            for (int k = 0; k < IR_RANGE_SRCS; k++) {
                int32_t value = any_number(&random), other = any_number(&random);
                values[k] = (uint32_t)value;
                ranges[k] = ir_range_union((struct ir_range){ value, value },
                                           (struct ir_range){ other, other });
            }
            const struct ir_instr instr = { .op = op, .bits = 32 };
            struct ir_range range = ir_range_from_srcs(NULL, &instr, ranges);
            int32_t result = (int32_t)ir_evaluate(op, values);
            if (result < range.low || result > range.high)
                fail_msg("%s %#x, %#x", ir_op_info[op].name, values[0], values[1]);
            bounded += range.low > INT32_MIN;
        }
    }
    assert_true(bounded > 10 * TRIES);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(results_stay_in_range) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
