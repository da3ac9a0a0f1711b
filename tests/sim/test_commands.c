/* Commands, descriptors, workgroups and the device interface. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/sim/directed.h"

#define GUARD 0xdeadbeef

/* Leaves the invocation's index in the dispatch in v0, and four times that in v1. */
#define GLOBAL_INDEX(workgroup_size)                                                               \
    ".workgroup_size " #workgroup_size "\n s_get s0, group_id_x\n s_get s1, subgroup_id\n"         \
    "v_imad v0, s1, 32, lane\n v_imad v0, s0, " #workgroup_size ", v0\n v_shl v1, v0, 2\n"

static struct rig rig;

static uint64_t read_value(uint32_t address)
{
    uint64_t value;
    assert_true(rig.device->ops->read(rig.device, address, &value, sizeof value));
    return value;
}

static void write_and_timestamps(void **state)
{
    (void)state;
    uint32_t address = rig_allocate(&rig, 32);
    rig_load(&rig, "nop\n end");
    rig_add(&rig, command_timestamp(address));
    rig_add(&rig, command_write(address + 8, 0x1122334455667788));
    rig_add(&rig, command_dispatch(50, 1, 1));
    rig_add(&rig, command_timestamp(address + 16));
    run_to_end(&rig);
    assert_int_equal(read_value(address + 8), 0x1122334455667788);
    assert_in_range(read_value(address + 16) - read_value(address), 100, 5000);
    assert_int_equal(read_value(address + 24), 0);
}

static void count_dispatch(uint32_t groups, uint64_t counts[COUNTER_COUNT])
{
    uint32_t before = rig_allocate(&rig, 8 * COUNTER_COUNT);
    uint32_t after = rig_allocate(&rig, 8 * COUNTER_COUNT);
    rig_add(&rig, command_counters(before));
    rig_add(&rig, command_dispatch(groups, 1, 1));
    rig_add(&rig, command_counters(after));
    run_to_end(&rig);
    for (int i = 0; i < COUNTER_COUNT; i++)
        counts[i] = read_value(after + 8 * i) - read_value(before + 8 * i);
}

static void counters_count_instructions(void **state)
{
    (void)state;
    uint64_t counts[COUNTER_COUNT];
    rig_load(&rig, ".workgroup_size 40\n v_mov v0, 1\n v_mov v1, 2\n rcp v0, v0\n nop\n nop\n end");
    count_dispatch(5, counts);
    assert_int_equal(counts[COUNTER_ISSUED_SCALAR], 30);
    assert_int_equal(counts[COUNTER_ISSUED_VECTOR], 20);
    assert_int_equal(counts[COUNTER_ISSUED_MEMORY], 10);
    assert_int_equal(counts[COUNTER_ACTIVE_LANES], 400);
}

static void counters_count_lookups_and_conflicts(void **state)
{
    (void)state;
    uint64_t counts[COUNTER_COUNT];
    rig_bind_buffer(&rig, 0, 2048);
    rig_load(&rig, ".workgroup_size 8\n .shared 2048\n .storage data, 0, 0\n v_shl v0, lane, 6\n"
                   "load v1, data[v0]\n load v1, data[v0]\n store v1, data[v0]\n"
                   "load v1, shared[v0]\n v_shl v0, lane, 2\n load v1, shared[v0]\n end");
    count_dispatch(1, counts);
    uint32_t timed = rig.device->counts_cycles, lanes = rig.device->config.lanes;
    assert_int_equal(counts[COUNTER_CACHE_LOOKUPS], 16 * timed);
    assert_int_equal(counts[COUNTER_CACHE_MISSES], 8 * timed);
    assert_int_equal(counts[COUNTER_DESCRIPTOR_LOOKUPS], 24 * timed);
    /* The first lane of each beat meets no other. */
    assert_int_equal(counts[COUNTER_BANK_CONFLICTS], (8 - (8 + lanes - 1) / lanes) * timed);
}

static void only_active_lanes_count_as_out_of_bounds(void **state)
{
    (void)state;
    rig_bind_buffer(&rig, 0, 40);
    for (uint32_t lanes = 10; lanes <= 11; lanes++) {
        uint64_t counts[COUNTER_COUNT];
        rig_load(&rig,
                 ".workgroup_size %u\n .storage data, 0, 0\n v_shl v0, lane, 2\n"
                 "load v1, data[v0]\n load v1, shared[v0]\n end",
                 lanes);
        count_dispatch(1, counts);
        assert_int_equal(counts[COUNTER_OUT_OF_BOUNDS], lanes - 10);
    }
}

static void workgroup_ids_in_three_dimensions(void **state)
{
    (void)state;
    uint32_t *out = rig_bind_buffer(&rig, 0, 4 * 512), counts = rig_allocate(&rig, 32) + 12;
    memcpy(rig_words(&rig, counts), (uint32_t[]){ 4, 3, 2 }, 12);
    rig_load(&rig, ".storage out, 0, 0\n s_get s0, group_id_x\n s_get s1, group_id_y\n"
                   "s_get s2, group_id_z\n v_imad v0, s2, 8, s1\n v_imad v0, v0, 8, s0\n"
                   "v_shl v0, v0, 2\n s_get s0, group_count_x\n s_get s1, group_count_y\n"
                   "s_get s2, group_count_z\n v_imad v1, s2, 10, s1\n v_imad v1, v1, 10, s0\n"
                   "atomic_add zero, out[v0], v1\n end");
    rig_add(&rig, command_dispatch(2, 3, 4));
    rig_add(&rig, command_dispatch(0, 3, 4));
    rig_add(&rig, command_dispatch(2, 0, 4));
    rig_add(&rig, command_dispatch(2, 3, 0));
    rig_add(&rig, command_group_base(1, 2, 3));
    rig_add(&rig, command_dispatch_indirect(counts));
    rig_add(&rig, command_group_base(0, 0, 0));
    run_to_end(&rig);
    EXPECT_WORDS(out, 512, i,
                 (i % 8 < 2 && i / 8 % 8 < 3 && i / 64 < 4) * 432 +
                     (i % 8 - 1 < 4 && i / 8 % 8 - 2 < 3 && i / 64 - 3 < 2) * 234);
}

static void a_shader_can_write_indirect_counts(void **state)
{
    (void)state;
    struct device_record *descriptor = rig_bind_array(&rig, 0, 1);
    uint32_t *words = rig_make_buffer(&rig, descriptor, 16);
    rig_load(&rig, ".workgroup_size 4\n .storage out, 0, 0\n v_shl v0, lane, 2\n v_mov v1, 3\n"
                   "atomic_add zero, out[v0], v1\n end");
    rig_add(&rig, command_dispatch(1, 1, 1));
    rig_add(&rig, command_dispatch_indirect(buffer_descriptor_get_address(*descriptor)));
    run_to_end(&rig);
    assert_int_equal(words[3], 3 + 27 * 3);
}

static void state_lasts_from_submit_to_submit(void **state)
{
    (void)state;
    uint32_t *words = rig_bind_buffer(&rig, 0, 4 * 700);
    rig_load(&rig, ".storage words, 0, 0\n" GLOBAL_INDEX(
                       70) "load v2, words[v1]\n"
                           "v_iadd v2, v2, v0\n store v2, words[v1]\n end");
    dispatch(&rig, 9);
    words[5] = 1000;
    dispatch(&rig, 9);
    EXPECT_WORDS(words, 700, i, i == 5 ? 1005 : i < 630 ? 2 * i : 0);
}

static void barriers_order_shared_memory(void **state)
{
    (void)state;
    uint32_t *out = rig_bind_buffer(&rig, 0, 4 * 128 * 40);
    rig_load(&rig,
             ".storage out, 0, 0\n .shared 384\n" GLOBAL_INDEX(
                 128) "b_ieq s1, 3, done ; a warp that has ended holds no one up\n"
                      "s_imul s2, s1, 20\n delay: s_isub s2, s2, 1\n b_ile zero, s2, delay\n"
                      "v_and v2, v1, 511\n store v0, shared[v2]\n barrier\n v_isub v2, 380, v2\n"
                      "load v2, shared[v2]\n store v2, out[v1]\n done: end");
    dispatch(&rig, 40);
    EXPECT_WORDS(out, 128 * 40, i, i % 128 < 96 ? i / 128 * 128 + 95 - i % 128 : 0);
}

static void warps_keep_their_own_registers_and_scratch(void **state)
{
    (void)state;
    uint32_t *out = rig_bind_buffer(&rig, 0, 4 * 64 * 30);
    rig_load(&rig,
             ".storage out, 0, 0\n .scratch 20\n" GLOBAL_INDEX(
                 64) "read_lane s40, v0, 0\n s_mov s8, 1\n store v0, scratch[16]\n v_mov v20, v0\n"
                     "barrier\n load v2, scratch[16]\n v_iadd v2, v2, s40\n v_iadd v2, v2, v20\n"
                     "store v2, out[v1]\n end");
    dispatch(&rig, 30);
    EXPECT_WORDS(out, 64 * 30, i, 2 * i + i / 32 * 32);
}

static void a_warp_can_wait_for_a_later_one(void **state)
{
    (void)state;
    uint32_t *turn = rig_bind_buffer(&rig, 0, 4);
    rig_load(&rig, ".storage turn, 0, 0\n s_get s0, group_id_x\n s_isub s0, 3, s0\n"
                   "spin: load s1, turn[0]\n b_ine s1, s0, spin\n v_iadd v0, s0, 1\n"
                   "store v0, turn[0]\n end");
    dispatch(&rig, 4);
    assert_int_equal(*turn, 4);
}

/* The youngest warp starts the refill of a line that ends its run, and so has no later line to wait
 * for. Meanwhile the others miss elsewhere, and must leave it the turn that it needs to use it. */
static void warps_that_miss_do_not_starve_a_refill(void **state)
{
    (void)state;
    enum { RUN = 64, NOP_CHARS = 4 };
    char nops[2 * RUN * NOP_CHARS];
    for (size_t i = 0; i < sizeof nops; i++)
        nops[i] = "nop\n"[i % NOP_CHARS];
    uint32_t warps = MIN(rig.device->config.warps, 12), times = rig_allocate(&rig, 16);
    rig_load(&rig,
             ".workgroup_size %u\n .shared 64\n s_get s0, subgroup_id\n barrier\n"
             "b_ieq s0, %u, youngest\n load s1, shared[0]\n s_mov s1, s1\n jump others\n"
             "%.*s youngest: end\n %.*s others: end",
             32 * warps, warps - 1, (2 * RUN - 8) * NOP_CHARS, nops, 20 * NOP_CHARS, nops);
    rig_add(&rig, command_timestamp(times));
    rig_add(&rig, command_dispatch(1, 1, 1));
    rig_add(&rig, command_timestamp(times + 8));
    run_to_end(&rig);
    /* A starved warp waits 4096 cycles for each one ahead of it. */
    assert_in_range(read_value(times + 8) - read_value(times), 1, 2000);
}

static void accesses_stop_at_the_descriptors_size(void **state)
{
    (void)state;
    uint32_t *out = rig_bind_buffer(&rig, 0, 128), *data = rig_bind_buffer(&rig, 1, 43);
    for (int i = 0; i < 32; i++)
        data[i] = GUARD;
    rig_load(
        &rig,
        ".storage out, 0, 0\n .storage data, 0, 1\n" GLOBAL_INDEX(
            32) "load v2, data[v1]\n store v2, out[v1]\n store v0, data[v1]\n"
                "atomic_add zero, data[v1], v0\n v_isub v3, v1, 128\n store v0, data[v3]\n end");
    dispatch(&rig, 1);
    EXPECT_WORDS(out, 32, i, i < 10 ? GUARD : 0);
    EXPECT_WORDS(data, 32, i, i < 10 ? 2 * i : GUARD);
    EXPECT_WORDS(data - 28, 28, i, 0);
}

static void an_index_past_the_array_reaches_no_neighbour(void **state)
{
    (void)state;
    uint32_t *out = rig_bind_buffer(&rig, 0, 384), *buffers[8];
    uint32_t set = rig_allocate(&rig, 8 * DEVICE_RECORD_BYTES);
    struct device_record *descriptors = (struct device_record *)rig_words(&rig, set);
    for (uint32_t i = 0; i < 8; i++) {
        buffers[i] = rig_make_buffer(&rig, &descriptors[i], 8 + 4 * i);
        buffers[i][0] = 50 + i;
    }
    descriptors[3] = buffer_descriptor(0, 0);
    rig_add(&rig, command_bind(1, set + DEVICE_RECORD_BYTES, 5));
    rig_load(&rig, ".storage out, 0, 0\n .storage array[5], 0, 1\n" GLOBAL_INDEX(
                       32) "v_isub v2, lane, 1\n load v3, array[v2][0]\n store v3, out[v1]\n"
                           "size v3, array[v2]\n store v3, out[v1 + 128]\n store v0, array[v2][4]\n"
                           "s_mov s2, 0x100000\n load v3, array[s2][0]\n load s3, array[5][0]\n"
                           "v_or v3, v3, s3\n store v3, out[v1 + 256]\n end");
    dispatch(&rig, 1);
    const uint32_t present = 0x36;
    EXPECT_WORDS(out, 32, i, present >> i & 1 ? 50 + i : 0);
    EXPECT_WORDS(out + 32, 32, i, present >> i & 1 ? 8 + 4 * i : 0);
    EXPECT_WORDS(out + 64, 32, i, 0);
    for (uint32_t i = 0; i < 8; i++)
        assert_int_equal(buffers[i][1], present >> i & 1 ? i : 0);
}

static void rewritten_descriptors_take_effect(void **state)
{
    (void)state;
    struct device_record *descriptor = rig_bind_array(&rig, 0, 1), other;
    uint32_t *first = rig_make_buffer(&rig, descriptor, 4);
    uint32_t *second = rig_make_buffer(&rig, &other, 4);
    rig_load(&rig, ".storage out, 0, 0\n v_mov v0, 1\n atomic_add zero, out[0], v0\n end");
    rig_add(&rig, command_dispatch(2, 1, 1));
    rig_add(&rig, command_write((uint8_t *)descriptor - rig.device->mapped, other.halves[0]));
    dispatch(&rig, 3);
    assert_int_equal(*first, 2);
    assert_int_equal(*second, 3);
}

/* The cache numbers dispatches with six bits. Only those that bind a new buffer look it up. */
static void a_descriptor_stays_forgotten_when_the_epochs_come_round(void **state)
{
    (void)state;
    rig_load(&rig, ".storage out, 0, 0\n v_mov v0, 1\n store v0, out[0]\n end");
    struct device_record writer = rig.commands[--rig.command_count];
    for (uint32_t distance = 61; distance <= 65; distance++) {
        uint32_t *out = rig_bind_buffer(&rig, 0, 4);
        rig_add(&rig, writer);
        rig_add(&rig, command_dispatch(1, 1, 1));
        for (uint32_t i = 1; i < distance; i++)
            rig_add(&rig, command_dispatch(0, 0, 0));
        run_to_end(&rig);
        assert_int_equal(*out, 1);
    }
}

static void nothing_lies_past_the_end_of_memory(void **state)
{
    (void)state;
    uint32_t end = rig.device->config.memory_bytes, *out = rig_bind_buffer(&rig, 0, 128);
    *rig_bind_array(&rig, 1, 1) = buffer_descriptor(end - 64, 128);
    for (int i = 0; i < 16; i++)
        rig_words(&rig, end - 64)[i] = GUARD;
    rig_load(&rig, ".storage out, 0, 0\n .storage edge, 0, 1\n" GLOBAL_INDEX(
                       32) "load v2, edge[v1]\n store v2, out[v1]\n end");
    rig_add(&rig, command_write(end, 1));
    dispatch(&rig, 1);
    EXPECT_WORDS(out, 32, i, i < 16 ? GUARD : 0);
    assert_false(rig.device->ops->write(rig.device, end - 2, out, 4));
    assert_false(rig.device->ops->read(rig.device, 8, out, SIZE_MAX));
}

/* What the other tests rest on: the RTL really starts at random, and `check` knows from what. */
static void each_reset_leaves_other_bits(void **state)
{
    (void)state;
    if (getenv("HEDDLE_COVERAGE"))
        skip();
    uint32_t *out[2];
    for (int i = 0; i < 2; i++) {
        assert_true(rig.device->ops->reset(rig.device));
        out[i] = rig_bind_buffer(&rig, 0, 12);
        rig_load(&rig,
                 ".workgroup_size 1\n .storage out, 0, 0\n .shared 64\n store v0, out[0]\n"
                 "v_mov v1, s0\n store v1, out[4]\n load v2, shared[0]\n store v2, out[8]\n end");
        dispatch(&rig, 1);
    }
    for (int word = 0; word < 3; word++)
        assert_int_equal(out[0][word] != out[1][word], rig.device->counts_cycles);
}

static void reset_stops_an_endless_shader(void **state)
{
    (void)state;
    struct device *device = rig.device;
    uint32_t *kept = rig_bind_buffer(&rig, 0, 4);
    *kept = GUARD;
    rig_load(&rig, ".workgroup_size 64\n .storage kept, 0, 0\n spin: load v0, kept[0]\n jump spin");
    rig_add(&rig, command_dispatch(1000, 1, 1));
    rig_submit(&rig);
    uint64_t start = device->ops->progress(device);
    while (device->ops->progress(device) - start < 5000)
        assert_int_equal(device->ops->wait(device, 0), DEVICE_BUSY);
    assert_false(device->ops->submit(device, 0));

    assert_true(device->ops->reset(device));
    assert_int_equal(*kept, GUARD);
    barriers_order_shared_memory(state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(write_and_timestamps),
        cmocka_unit_test(counters_count_instructions),
        cmocka_unit_test(counters_count_lookups_and_conflicts),
        cmocka_unit_test(only_active_lanes_count_as_out_of_bounds),
        cmocka_unit_test(workgroup_ids_in_three_dimensions),
        cmocka_unit_test(a_shader_can_write_indirect_counts),
        cmocka_unit_test(state_lasts_from_submit_to_submit),
        cmocka_unit_test(barriers_order_shared_memory),
        cmocka_unit_test(warps_keep_their_own_registers_and_scratch),
        cmocka_unit_test(a_warp_can_wait_for_a_later_one),
        cmocka_unit_test(warps_that_miss_do_not_starve_a_refill),
        cmocka_unit_test(accesses_stop_at_the_descriptors_size),
        cmocka_unit_test(an_index_past_the_array_reaches_no_neighbour),
        cmocka_unit_test(rewritten_descriptors_take_effect),
        cmocka_unit_test(a_descriptor_stays_forgotten_when_the_epochs_come_round),
        cmocka_unit_test(nothing_lies_past_the_end_of_memory),
        cmocka_unit_test(each_reset_leaves_other_bits),
        cmocka_unit_test(reset_stops_an_endless_shader),
    };
    struct sim_options options = directed_options(argc, argv);
    rig_open(&rig, &options);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failures;
}
