/* What passes from one dispatch to the next on several cores, and what `check` makes of races. */
#include <string.h>

#include "backend-rtl/device/formats.h"
#include "tests/sim/directed.h"

#define GROUPS 8

/* Leaves the workgroup's number in s0, and the offset of the invocation's word in v1. */
#define PROLOGUE                                                                                   \
    ".workgroup_size 32\n .storage data, 0, 0\n .storage out, 0, 1\n s_get s0, group_id_x\n"       \
    "v_imad v0, s0, 32, lane\n v_shl v1, v0, 2\n"

static struct rig rig;
static uint32_t *data, *out;

static int bind_buffers(void **state)
{
    (void)state;
    data = rig_bind_buffer(&rig, 0, GROUPS * 32 * sizeof *data);
    out = rig_bind_buffer(&rig, 1, GROUPS * 32 * sizeof *out);
    return 0;
}

static uint32_t address_of(const uint32_t *words)
{
    return (const uint8_t *)words - rig.device->mapped;
}

static void workgroups_go_to_the_cores_in_turn(void **state)
{
    (void)state;
    uint32_t cores = rig.device->config.cores;
    /* Only the first slot of each core has shared memory that a later dispatch finds again. */
    rig_load(&rig, PROLOGUE ".shared 64\n store v0, shared[0]\n end");
    rig_add(&rig, command_dispatch(cores, 1, 1));
    rig_load(&rig, PROLOGUE ".shared 64\n load v2, shared[0]\n store v2, out[v1]\n end");
    dispatch(&rig, cores);
    EXPECT_WORDS(out, 32 * cores, i, i | 31)
    memset(out, 0, 32 * sizeof *out);
    dispatch(&rig, 1);
    EXPECT_WORDS(out, 32, i, 31)
}

static void a_dispatch_sees_what_other_cores_wrote_before(void **state)
{
    (void)state;
    /* Every core reads the word that core 0 then changes, and the other way round. */
    rig_load(&rig, PROLOGUE "load v2, data[0]\n load v3, data[4]\n v_iadd v2, v2, v3\n"
                            "store v2, out[v1]\n end");
    struct device_record reader = rig.commands[rig.command_count - 1];
    rig_add(&rig, command_dispatch(GROUPS, 1, 1));
    rig_load(&rig, PROLOGUE "b_ult s0, 2, on\n end\n on: s_shl s1, s0, 2\n v_iadd v2, s0, 10\n"
                            "store v2, data[s1]\n end");
    rig_add(&rig, command_dispatch(2, 1, 1));
    rig_add(&rig, reader);
    dispatch(&rig, GROUPS);
    EXPECT_WORDS(out, GROUPS * 32, i, 21)
}

static void all_cores_add_up_the_count_of_an_indirect_dispatch(void **state)
{
    (void)state;
    data[1] = data[2] = 1;
    rig_load(&rig, PROLOGUE "s_mov exec, 1\n v_mov v2, 1\n atomic_add zero, data[0], v2\n end");
    rig_add(&rig, command_dispatch(GROUPS - 1, 1, 1));
    rig_load(&rig, PROLOGUE "load v2, data[0]\n s_get s1, group_count_x\n v_imad v2, s1, 100, v2\n"
                            "store v2, out[v1]\n end");
    rig_add(&rig, command_dispatch_indirect(address_of(data)));
    run_to_end(&rig);
    EXPECT_WORDS(out, GROUPS * 32, i, i / 32 < GROUPS - 1 ? 101 * (GROUPS - 1) : 0)
}

static void a_core_that_wrote_nothing_forgets_its_texels(void **state)
{
    (void)state;
    *rig_bind_array(&rig, 2, 1) = image_descriptor(address_of(data) / DEVICE_BUFFER_ALIGNMENT, 0, 1,
                                                   1, 1, FORMAT_R32_UINT, 1, 1, 1);
    rig_load(&rig, PROLOGUE ".sampled_image t, 0, 2\n v_mov v2, 0\n fetch v3.r, t, v2.u\n"
                            "v_ine s1, v3, 0\n s_mov exec, s1\n store v3, out[v1]\n end");
    struct device_record reader = rig.commands[rig.command_count - 1];
    rig_add(&rig, command_dispatch(GROUPS, 1, 1));
    rig_load(&rig, PROLOGUE "v_mov v2, 7\n store v2, data[0]\n end");
    rig_add(&rig, command_dispatch(1, 1, 1));
    rig_add(&rig, reader);
    dispatch(&rig, GROUPS);
    EXPECT_WORDS(out, GROUPS * 32, i, 7)
}

/* No other core asks for the token, so only the end of its share empties the poller's cache. */
static void a_core_that_polls_comes_to_see_a_plain_store(void **state)
{
    (void)state;
    rig_load(&rig,
             PROLOGUE "b_ine s0, 0, late\n poll: load_coherent s1, data[0]\n b_ieq s1, 0, poll\n"
                      "v_mov v2, s1\n store v2, out[v1]\n end\n"
                      "late: s_iadd s0, s0, 1\n b_ult s0, 120, late\n v_mov v2, 7\n"
                      "store v2, data[0]\n end");
    dispatch(&rig, 2);
    EXPECT_WORDS(out, 32, i, 7)
}

static void a_race_raises_no_alarm(void **state)
{
    (void)state;
    rig_load(&rig, PROLOGUE "v_shl v2, lane, 2\n v_iadd v3, s0, 1\n s_mov s1, 0\n"
                            "again: store v3, data[v2]\n load v4, data[v2]\n load s2, data[0]\n"
                            "v_umin v4, v4, s2\n store v4, out[v1]\n s_iadd s1, s1, 1\n"
                            "b_ult s1, 5, again\n end");
    dispatch(&rig, GROUPS);
    for (uint32_t i = 0; i < 32 * GROUPS; i++) {
        assert_in_range(data[i % 32], 1, GROUPS);
        assert_in_range(out[i], 1, GROUPS);
    }
}

/* The `write` command goes round the caches, which breaks the rules on any number of cores. */
static void a_stale_word_with_no_race_is_caught(void **state)
{
    (void)state;
    rig_load(&rig, PROLOGUE "b_ine s0, 1, done\n load v2, data[0]\n done: end");
    rig_add(&rig, command_dispatch(2, 1, 1));
    rig_add(&rig, command_write(address_of(data), 0xabc));
    rig_add(&rig, command_dispatch(2, 1, 1));
    assert_int_equal(rig_run(&rig), DEVICE_LOST);
    assert_non_null(strstr(rig.device->error, "core 1, warp 0 (workgroup 1,0,0"));
    assert_non_null(strstr(rig.device->error, "0x00000000 on the RTL and 0x00000abc on the emu"));
    assert_true(rig.device->ops->reset(rig.device));
}

static void counters_are_sums_over_the_cores(void **state)
{
    (void)state;
    const uint64_t *before = (const uint64_t *)data, *after = (const uint64_t *)out;
    rig_load(&rig, PROLOGUE "end");
    rig_add(&rig, command_counters(address_of(data)));
    rig_add(&rig, command_dispatch(1000, 1, 1));
    rig_add(&rig, command_counters(address_of(out)));
    uint64_t cycles = -rig.device->ops->progress(rig.device), slots = 0;
    run_to_end(&rig);
    cycles += rig.device->ops->progress(rig.device);

    assert_int_equal(after[COUNTER_ISSUED_VECTOR] - before[COUNTER_ISSUED_VECTOR], 2000);
    assert_int_equal(after[COUNTER_ACTIVE_LANES] - before[COUNTER_ACTIVE_LANES], 2000 * 32);
    for (int i = COUNTER_ISSUED_SCALAR; i <= COUNTER_STALL_IDLE; i++)
        slots += after[i] - before[i];
    assert_int_equal(slots % rig.device->config.cores, 0);
    assert_in_range(slots / rig.device->config.cores, cycles - 1000, cycles);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(workgroups_go_to_the_cores_in_turn, bind_buffers),
        cmocka_unit_test_setup(a_dispatch_sees_what_other_cores_wrote_before, bind_buffers),
        cmocka_unit_test_setup(all_cores_add_up_the_count_of_an_indirect_dispatch, bind_buffers),
        cmocka_unit_test_setup(a_core_that_wrote_nothing_forgets_its_texels, bind_buffers),
        cmocka_unit_test_setup(a_core_that_polls_comes_to_see_a_plain_store, bind_buffers),
        cmocka_unit_test_setup(a_race_raises_no_alarm, bind_buffers),
        cmocka_unit_test_setup(a_stale_word_with_no_race_is_caught, bind_buffers),
        cmocka_unit_test_setup(counters_are_sums_over_the_cores, bind_buffers),
    };
    struct sim_options options = directed_options(argc, argv);
    rig_open(&rig, &options);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failures;
}
