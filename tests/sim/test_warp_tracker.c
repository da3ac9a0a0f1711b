/* A core that stops issuing, as only faulty RTL does, played through the model's ports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "sim/model/warp_tracker.h"

static void silence_is_a_fault_only_while_a_warp_lives(void **state)
{
    (void)state;
    struct host_device *host = calloc(1, sizeof *host);
    assert_non_null(host);
    host->device.config =
        (struct heddle_config){ .cores = 1, .subgroup_size = 32, .memory_latency = 32 };
    struct warp_tracker tracker = { .program = command_program(8, 0, 1, 2, 4, 0) };
    uint8_t no = 0, yes = 1, warp = 2;
    uint64_t group = 7;
    struct model_ports ports = { .trace_command_o = &no,
                                 .cores[0] = { .trace_launch_o = &yes,
                                               .trace_launch_warp_o = &warp,
                                               .trace_launch_subgroup_o = &no,
                                               .trace_launch_group_o = &group,
                                               .trace_issue_o = &no } };
    host->progress = 1000000;
    assert_true(tracker_check_progress(&tracker, host));
    tracker_cycle(&tracker, host, &ports);
    host->progress += 100000;
    assert_true(tracker_check_progress(&tracker, host));
    host->progress += 100000;
    assert_false(tracker_check_progress(&tracker, host));
    assert_true(host->device.is_stuck);
    assert_string_equal(host->device.error,
                        "the RTL has issued no instruction since cycle 1000000");

    struct device_warp warps[DEVICE_MAX_WARPS];
    assert_int_equal(tracker_list_warps(&tracker, warps), 2);
    assert_true(warps[1].warp == 3 && warps[1].group[0] == 7 && warps[1].exec == 0xff);
    free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silence_is_a_fault_only_while_a_warp_lives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
