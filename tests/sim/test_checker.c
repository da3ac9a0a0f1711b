/* `check` must catch differences. These tests plant them, by breaking the rules that make the RTL
 * and the emulator agree, or by showing the checker the ports of a core that misbehaves. */
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/isa/fields.h"
#include "sim/check/checker.h"
#include "tests/sim/directed.h"

static struct sim_options options;
static struct rig rig;

static void expect_error(const struct device *device, const char *part)
{
    if (!strstr(device->error, part))
        fail_msg("expected '%s', got '%s'", part, device->error);
}

static void expect_difference(const char *instruction, const char *values)
{
    rig_add(&rig, command_dispatch(1, 1, 1));
    assert_int_equal(rig_run(&rig), DEVICE_LOST);
    expect_error(rig.device, "warp 0 (workgroup 0,0,0, subgroup 0)");
    expect_error(rig.device, instruction);
    expect_error(rig.device, values);
    assert_true(rig.device->ops->reset(rig.device));
}

/* Loads 7 into lane 5 of v0 and into s0, then runs the user of either without waiting. */
static void load_with_missing_wait(const char *user)
{
    uint32_t *data = rig_bind_buffer(&rig, 0, 128);
    data[5] = 7;
    rig_load(&rig,
             ".workgroup_size 32\n .storage data, 0, 0\n v_shl v1, lane, 2\n"
             "load v0, data[v1]\n load s0, data[20]\n %s\n nop\n end",
             user);
    ((uint64_t *)rig_words(&rig, rig.code_address))[2] |= FIELD(WAIT_MEMORY, ISA_NO_WAIT_MEMORY);
}

static void a_stale_register_is_caught(void **state)
{
    (void)state;
    load_with_missing_wait("v_iadd v2, v0, 1");
    expect_difference("pc 3 `v_iadd v2, v0, 1`",
                      "lane 5 gets 0x00000001 on the RTL and 0x00000008 on the emulator");
    load_with_missing_wait("v_ieq s1, v0, 7");
    expect_difference("pc 3 `v_ieq s1, v0, 7`", "lane 5 differs");
    load_with_missing_wait("s_iadd s1, s0, 1");
    expect_difference("pc 3 `s_iadd", "0x00000001 on the RTL and 0x00000008 on the emulator");
    load_with_missing_wait("s_mov exec, s0");
    expect_difference("pc 4 `nop`", "exec is 0x00000000 on the RTL and 0x00000007 on the emulator");
    load_with_missing_wait("b_ieq s0, 7, on\n nop\n on:");
    expect_difference("pc 5 `nop`", "the RTL went to pc 4 instead");
    load_with_missing_wait("store v1, shared[s0 + 4]\n .shared 64");
    expect_difference("pc 3 `store v1, shared[s0 + 4]`", "to shared address 0x4");
}

static void a_stale_cache_line_is_caught(void **state)
{
    (void)state;
    uint32_t *data = rig_bind_buffer(&rig, 0, 8);
    rig_load(&rig, ".storage data, 0, 0\n load v0, data[0]\n end");
    rig_add(&rig, command_dispatch(1, 1, 1));
    rig_add(&rig, command_write((uint8_t *)data - rig.device->mapped, 0xabc));
    expect_difference("pc 0 `load v0, slot0[0]`",
                      "lane 0 gets 0x00000000 on the RTL and 0x00000abc on the emulator");
}

static void illegal_work_loses_the_device(void **state)
{
    (void)state;
    const enum sim_kind kinds[] = { SIM_EMU, SIM_CHECK };
    for (size_t i = 0; i < 3 * LENGTH(kinds); i++) {
        struct rig own;
        rig_open(&own, &(struct sim_options){ kinds[i / 3], options.config });
        rig_load(&own, "nop\n end");
        if (i % 3 == 0)
            *rig_words(&own, own.code_address) |= FIELD(OPCODE, -1);
        else if (i % 3 == 1)
            rig_add(&own, command_program(32, own.code_address, 64, 32, 32, 0));
        else
            rig_add(&own, (struct device_record){ { 0xff } });
        rig_add(&own, command_dispatch(1, 1, 1));
        assert_int_equal(rig_run(&own), DEVICE_LOST);
        expect_error(own.device, "illegal");
        rig_close(&own);
    }
}

/* A core that does only what the test sets on its ports. Its commands write 5 to 0x100, and end. */
struct fake_core {
    struct host_device host;
    struct checker *checker;
    struct model_ports ports;
#define DECLARE_WORDS(type, name) type name[16];
    MODEL_PORTS(DECLARE_WORDS)
    MODEL_CORE_PORTS(DECLARE_WORDS)
};

static bool start_command(struct fake_core *core, uint32_t index)
{
    memory_read(&core->host.memory, index * DEVICE_RECORD_BYTES, core->trace_command_data_o,
                DEVICE_RECORD_BYTES);
    *core->trace_command_o = 1;
    bool agreed = checker_cycle(core->checker, &core->ports);
    *core->trace_command_o = 0;
    return agreed;
}

static int create_fake_core(void **state)
{
    struct fake_core *core = *state = test_calloc(1, sizeof *core);
#define CONNECT(type, name) core->ports.name = core->name;
    MODEL_PORTS(CONNECT)
#define CONNECT_FIRST(type, name) core->ports.cores[0].name = core->name;
    MODEL_CORE_PORTS(CONNECT_FIRST)
    core->host.device.config = options.config;
    core->checker = checker_create(&core->host, &(struct sim_options){ 0 });
    *(struct device_record *)core->host.memory.bytes = command_write(0x100, 5);
    checker_start(core->checker, 0);
    return !start_command(core, 0);
}

static int destroy_fake_core(void **state)
{
    struct fake_core *core = *state;
    checker_destroy(core->checker);
    memory_destroy(&core->host.memory);
    test_free(core);
    return 0;
}

static void a_core_that_hangs_is_caught(void **state)
{
    struct fake_core *core = *state;
    while (core->host.progress < 1000000 && checker_cycle(core->checker, &core->ports))
        core->host.progress++;
    expect_error(&core->host.device, "stopped making progress in the command at 0x0");
}

static void a_lost_write_is_caught(void **state)
{
    struct fake_core *core = *state;
    assert_false(start_command(core, 1));
    expect_error(&core->host.device, "0x100 holds 0x00000000 on the RTL and 0x00000005 on the emu");
}

static void a_stray_write_is_caught(void **state)
{
    struct fake_core *core = *state;
    *core->bus_valid_o = *core->bus_ready_i = *core->bus_write_o = 1;
    *core->bus_address_o = 0x10;
    *core->bus_mask_o = 0xfff;
    assert_false(checker_cycle(core->checker, &core->ports));
    expect_error(&core->host.device, "to address 0x108, which the emulator left alone");
}

static void stopping_early_is_caught(void **state)
{
    struct fake_core *core = *state;
    assert_false(checker_finish(core->checker));
    expect_error(&core->host.device, "went idle before the command at 0x10");
}

/* Two primitives cover pixel 0, 0. The core puts these quads in warp 0, then begins `end`. */
static void expect_quad_error(struct fake_core *core, const uint32_t quads[2], const char *part)
{
    enum { BIN = 0x200, RECORDS = 0x400 };
    struct device_record *commands = (struct device_record *)core->host.memory.bytes;
    commands[0] = command_program(32, 0x800, 1, 1, 4, 0);
    commands[1] = command_raster(64, 64, BIN, 0, 1, RECORDS);
    core->host.memory.bytes[BIN] = 3;
    *core->host.device.error = 0;
    checker_reset(core->checker);
    checker_start(core->checker, 0);
    bool agreed = start_command(core, 0) && start_command(core, 1);
    for (int i = 0; agreed && i < 2 && quads[i]; i++) {
        *core->trace_quad_o = 1;
        *core->trace_quad_word_o = quads[i];
        agreed = checker_cycle(core->checker, &core->ports);
        *core->trace_quad_o = 0;
    }
    assert_false(agreed && start_command(core, 2));
    expect_error(&core->host.device, part);
}

static void wrong_quads_are_caught(void **state)
{
    expect_quad_error(*state, (uint32_t[2]){ 3 }, "0x00000003 on the RTL and 0x00000001 on the");
    expect_quad_error(*state, (uint32_t[2]){ 0x10001 }, "0x00010001 on the RTL and 0x00000001");
    expect_quad_error(*state, (uint32_t[2]){ 1 }, "without the quad 0x00010001");
    expect_quad_error(*state, (uint32_t[2]){ 1, 0x10001 }, "pass an earlier one");
}

#define FAKE_CORE_TEST(name)                                                                       \
    cmocka_unit_test_setup_teardown(name, create_fake_core, destroy_fake_core)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stale_register_is_caught),
        cmocka_unit_test(a_stale_cache_line_is_caught),
        cmocka_unit_test(illegal_work_loses_the_device),
        FAKE_CORE_TEST(a_core_that_hangs_is_caught),
        FAKE_CORE_TEST(a_lost_write_is_caught),
        FAKE_CORE_TEST(a_stray_write_is_caught),
        FAKE_CORE_TEST(stopping_early_is_caught),
        FAKE_CORE_TEST(wrong_quads_are_caught),
    };
    options = rig_options(1, (char *[]){ "check" });
    rig_open(&rig, &options);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rig_close(&rig);
    return failures;
}
