/* The serial device against a virtual board, on good lines and bad. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "boards/serial/attach.h"
#include "boards/serial/serial.h"
#include "tests/boards/traffic.h"

#define KIB 1024
#define ENDLESS ((struct traffic){ 0xffffff, MIXED, 8, 63, .seed = 1 })

static struct device *start(struct bench *bench, struct heddle_virtual_options options,
                            uint32_t shared_bytes)
{
    bench_start(bench, "ulx3s", NULL, options);
    bench_attach(bench, shared_bytes);
    return bench->device;
}

static struct device *start_clean(struct bench *bench, uint32_t shared_bytes)
{
    return start(bench, (struct heddle_virtual_options){ 0 }, shared_bytes);
}

/* Data makes the round trip both ways: the checksum proves the upload. */
static void check_round_trip(struct device *device, uint32_t span, uint32_t seed)
{
    fill_with_noise(device->mapped + 128, span, seed);
    traffic_check(device, (struct traffic){ span / 16, STREAM_READS, 8, span / 16 - 1 },
                  128 + span);
    traffic_check(device,
                  (struct traffic){ span / 16, STREAM_WRITES, 8, span / 16 - 1, .seed = seed },
                  128 + span);
}

static void reports_its_config(void **state)
{
    struct bench *bench = *state;
    struct serial_board found;
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ .sdram_bytes = 64 << 20 });
    assert_true(serial_identify(bench->port, &found, bench->error, sizeof bench->error));
    assert_string_equal(found.name, "ulx3s");
    assert_int_equal(found.clock_hz, bench->description.clock_hz);
    assert_memory_equal(&found.config, &bench->description.config, sizeof found.config);
}

static void carries_flags_escapes_and_runs(void **state)
{
    struct device *device = start_clean(*state, 4 * KIB);
    memset(device->mapped + 128, LINK_FLAG, 512);
    for (int i = 640; i < 2 * KIB; i++)
        device->mapped[i] = i % 17 ? LINK_ESCAPE + i % 2 : LINK_FLAG ^ LINK_ESCAPED_BITS;
    for (int unit = 128, length = 1; unit + length < 256; unit += length++)
        memset(device->mapped + 16 * unit, length, 16 * length);
    traffic_check(device, (struct traffic){ 248, STREAM_READS, 8, 255 }, 4 * KIB);
    /* Touches every block, so that all comes back. */
    traffic_check(device, (struct traffic){ 100, MIXED, 8, 127, .seed = 5 }, 4 * KIB);
}

static void survives_one_bad_byte_in_a_thousand(void **state)
{
    struct device *device =
        start(*state, (struct heddle_virtual_options){ .noise = 1000 }, 33 * KIB);
    check_round_trip(device, 32 * KIB, 1);
    assert_true(bench_statistics(*state).damaged_bytes > 50);
}

/* At this noise, every fifth submit or its reply is lost. The core counts its runs. */
static void never_runs_a_submit_twice(void **state)
{
    struct device *device = start(*state, (struct heddle_virtual_options){ .noise = 120 }, 128);
    for (uint32_t i = 0; i < 40; i++)
        traffic_check(device, (struct traffic){ 1, STREAM_READS, 1 }, 128);
    assert_true(bench_statistics(*state).damaged_bytes > 80);
}

static void rides_out_a_burst_of_losses(void **state)
{
    struct bench *bench = *state;
    struct link link;
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ 0 });
    assert_true(link_open(&link, bench->port));
    for (int i = 0; i < LINK_SLOTS; i++) { /* as if a whole window had gone nowhere */
        link.slots[i] = (struct link_slot){ { { link.next_id++, LINK_READ } }, SLOT_SENT };
    }
    assert_true(link_finish(&link));
    assert_int_equal(link.repeats, LINK_SLOTS);
    link_close(&link);
}

static void ignores_a_repeated_submit(void **state)
{
    struct bench *bench = *state;
    struct link link;
    struct traffic traffic = { 1, STREAM_READS, 1 };
    struct link_request submit = { { .operation = LINK_SUBMIT, .argument = 1 } };
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ 0 });
    assert_true(link_open(&link, bench->port) && link_start_write(&link, 0, &traffic, 16) &&
                link_finish(&link));
    assert_true(link_call(&link, submit)); /* before any reset, as after a power cut */
    assert_true(attach_reset_core(&link));
    for (int i = 0; i < 3; i++)
        assert_true(link_call(&link, submit));
    assert_true(link_start_read(&link, LINK_READ, 0, &traffic, 16) && link_finish(&link));
    assert_int_equal(traffic.runs, 1);
    link_close(&link);
}

static void moves_only_what_changed(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 256 * KIB);
    fill_with_noise(device->mapped, 8 * KIB, 1);
    traffic_check(device, (struct traffic){ 1, STREAM_READS, 1 }, 256 * KIB);
    struct heddle_virtual_statistics first = bench_statistics(bench);
    assert_in_range(first.bytes_to_board, 8 * KIB, 12 * KIB);

    device->mapped[5000] ^= 1;
    traffic_check(device, (struct traffic){ 1, STREAM_READS, 5000 / 16 }, 256 * KIB);
    traffic_check(device, (struct traffic){ 64, STREAM_WRITES, 8192, 63, .seed = 1 }, 256 * KIB);
    /* 32 KiB that the host does not share. */
    traffic_check(device, (struct traffic){ 2048, STREAM_WRITES, 16384, 2047, .seed = 1 },
                  256 * KIB);
    struct heddle_virtual_statistics last = bench_statistics(bench);
    assert_in_range(last.bytes_to_board - first.bytes_to_board, 64, 2 * KIB);
    assert_in_range(last.bytes_from_board - first.bytes_from_board, KIB, 4 * KIB);
}

static double share_of_line(struct heddle_virtual_statistics from,
                            struct heddle_virtual_statistics to, uint64_t bytes)
{
    return (double)bytes * to.cycles_per_byte / (double)(to.cycles - from.cycles);
}

/* In the board's time, from the first request to the last reply, behind a USB bridge. */
static void payload_takes_nine_tenths_of_the_line(void **state)
{
    static uint8_t sent[32 * KIB], found[sizeof sent];
    struct bench *bench = *state;
    struct link link;
    fill_with_noise(sent, sizeof sent, 1);
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ .latency_us = 1000 });
    assert_true(link_open(&link, bench->port));
    link.slowness = 1000; /* a slow simulation is not a silent board */

    bench_run_until_idle(bench);
    struct heddle_virtual_statistics idle = bench_statistics(bench);
    assert_true(link_start_write(&link, 0, sent, sizeof sent) && link_finish(&link));
    struct heddle_virtual_statistics written = bench_statistics(bench);
    assert_true(link_start_read(&link, LINK_READ, 0, found, sizeof found) && link_finish(&link));
    struct heddle_virtual_statistics read = bench_statistics(bench);
    link_close(&link);

    assert_memory_equal(found, sent, sizeof sent);
    double in = share_of_line(idle, written, sizeof sent),
           out = share_of_line(written, read, sizeof sent);
    print_message("# %.1f%% to the board, %.1f%% from it\n", 100 * in, 100 * out);
    assert_true(in >= 0.9 && out >= 0.9);
}

static void a_repeated_submit_sends_no_payload(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 4 * KIB);
    fill_with_noise(device->mapped + 128, 2 * KIB, 1);
    traffic_check(device, (struct traffic){ 128, STREAM_READS, 8, 127 }, 4 * KIB);
    uint64_t sent = bench_statistics(bench).payload_to_board;
    assert_true(sent > 2 * KIB && device->ops->submit(device, 0));
    traffic_wait(device);
    assert_int_equal(bench_statistics(bench).payload_to_board, sent);
}

/* With the smallest pages, the map would wrap round after 2 MiB. */
static void private_memory_costs_the_link_nothing(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 32 * KIB);
    const uint32_t far = 8192 * KIB;
    device->ops->share(device, far, 32 * KIB, false);
    for (int shared_far_away = 0; shared_far_away < 2; shared_far_away++) {
        uint64_t before = bench_statistics(bench).bytes_from_board;
        traffic_submit(device, (struct traffic){ 1024, STREAM_WRITES, far / 16, 1023, .seed = 1 });
        traffic_wait(device);
        assert_in_range(bench_statistics(bench).bytes_from_board - before, 128, 2 * KIB);
        device->ops->share(device, far + 32 * KIB, 128, true);
    }
}

static void finds_writes_anywhere_in_memory(void **state)
{
    struct device *device = start_clean(*state, 128);
    for (uint32_t address = 1 << 12; address < device->config.memory_bytes; address *= 2) {
        uint32_t last = 2 * address - 16;
        device->ops->share(device, last - 112, 128, true);
        traffic_submit(device, (struct traffic){ 1, STREAM_WRITES, last / 16, .seed = address });
        traffic_wait(device);
        assert_memory_equal(device->mapped + last, &address, sizeof address);
    }
}

static void keeps_what_the_host_writes_during_a_submit(void **state)
{
    struct device *device = start_clean(*state, 256);
    traffic_submit(device, (struct traffic){ 1, STREAM_WRITES, 8, .seed = 7 });
    device->mapped[144] = 42;
    traffic_wait(device);
    assert_int_equal(device->mapped[128], 7);
    assert_int_equal(device->mapped[144], 42);
    traffic_check(device, (struct traffic){ 8, STREAM_READS, 8, 7 }, 256);
}

static void memory_that_is_shared_again_holds_zeros(void **state)
{
    struct device *device = start_clean(*state, 256);
    traffic_check(device, (struct traffic){ 8, STREAM_WRITES, 8, 7, .seed = 1 }, 256);
    device->ops->share(device, 128, 128, false);
    assert_false(device->ops->read(device, 120, (char[16]){ 0 }, 16));
    traffic_check(device, (struct traffic){ 8, STREAM_WRITES, 8, 7, .seed = 2 }, 128);
    device->ops->share(device, 128, 128, true);
    assert_memory_equal(device->mapped + 128, (char[128]){ 0 }, 128);
    traffic_check(device, (struct traffic){ 8, STREAM_READS, 8, 7 }, 256);
}

static void stops_an_endless_run(void **state)
{
    struct device *device = start_clean(*state, 2 * KIB);
    for (int i = 0; i < 8; i++) {
        traffic_submit(device, ENDLESS);
        assert_int_equal(device->ops->wait(device, 0), DEVICE_BUSY);
        assert_false(device->ops->submit(device, 0));
        assert_true(device->ops->reset(device));
        traffic_check(device, (struct traffic){ 64, STREAM_READS, 8, 63 }, 2 * KIB);
    }
}

static void recovers_from_a_killed_host(void **state)
{
    struct bench *bench = *state;
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ 0 });
    bench_pause(bench); /* a process with threads cannot safely fork */
    pid_t host = fork();
    if (!host) {
        bench_attach(bench, 1024 * KIB);
        fill_with_noise(bench->device->mapped, 1024 * KIB, 1);
        traffic_submit(bench->device, ENDLESS);
        _exit(1);
    }
    while (heddle_virtual_board_statistics(bench->board).bytes_to_board < 5000)
        assert_true(heddle_virtual_board_run(bench->board, 2, bench->error, sizeof bench->error));
    int status;
    kill(host, SIGKILL);
    assert_true(waitpid(host, &status, 0) == host && WIFSIGNALED(status));
    bench_resume(bench);
    bench_attach(bench, 2 * KIB);
    check_round_trip(bench->device, KIB, 2);

    /* This one leaves the core running. */
    traffic_submit(bench->device, ENDLESS);
    bench_detach(bench);
    bench_attach(bench, 2 * KIB);
    check_round_trip(bench->device, KIB, 3);
}

static void recovers_from_stray_bytes(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 2 * KIB);
    uint8_t stray[3000];
    int port = open(bench->port, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    for (int seed = 0; seed < 3; seed++) {
        /* Noise; more than the board's queue holds, with no flag; and an escape left hanging. */
        fill_with_noise(stray, sizeof stray, 1);
        if (seed)
            memset(stray, seed == 1 ? 'x' : LINK_ESCAPE, sizeof stray);
        assert_int_equal(write(port, stray, sizeof stray), sizeof stray);
        check_round_trip(device, KIB, seed + 1);
    }
    close(port);
}

static void notices_that_the_board_restarted(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 2 * KIB);
    check_round_trip(device, KIB, 1);
    bench_pause(bench);
    assert_true(heddle_virtual_board_restart(bench->board, bench->error, sizeof bench->error));
    bench_resume(bench);
    assert_false(device->ops->submit(device, 0));
    assert_contains(device->error, "was reset or flashed");
    assert_true(device->ops->reset(device));
    traffic_check(device, (struct traffic){ 64, STREAM_READS, 8, 63 }, 2 * KIB);
}

static void notices_that_the_board_is_unplugged(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 2 * KIB);
    traffic_submit(device, ENDLESS);
    bench_pause(bench);
    heddle_virtual_board_close(bench->board);
    bench->board = NULL;
    assert_int_equal(device->ops->wait(device, UINT64_MAX), DEVICE_LOST);
    assert_contains(device->error, "unplugged");
}

static void a_second_opener_is_told_busy(void **state)
{
    struct bench *bench = *state;
    struct device *device = start_clean(bench, 2 * KIB);
    assert_null(serial_open(bench->port, bench->error, sizeof bench->error));
    assert_contains(bench->error, "device busy");
    check_round_trip(device, KIB, 1);
}

static void refuses_a_bitstream_of_another_version(void **state)
{
    struct bench *bench = *state;
    struct link link;
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ 0 });
    assert_true(link_open(&link, bench->port) && attach_check_identity(&link));
    link.identity.isa_hash++;
    assert_false(attach_check_identity(&link));
    assert_contains(link.error, "another instruction set");
    link.identity.version++;
    assert_false(attach_check_identity(&link));
    assert_contains(link.error, "heddle flash");
    link_close(&link);
}

/* This is not the first rate that the host tries, and the clock is no multiple of it. */
static void finds_the_real_rate(void **state)
{
    struct bench *bench = *state;
    bench_start(bench, "ulx3s", "baud=921600",
                (struct heddle_virtual_options){ .real_rate = true });
    bench_attach(bench, 256);
    check_round_trip(bench->device, 128, 1);
}

/* The stand-in for the core cannot run a kernel. */
static void the_self_test_names_a_failed_kernel(void **state)
{
    struct bench *bench = *state;
    bench_start(bench, "ulx3s", NULL, (struct heddle_virtual_options){ 0 });
    assert_false(
        heddle_board_self_test(bench->port, NULL, NULL, bench->error, sizeof bench->error));
    assert_contains(bench->error, "step 'kernel'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(reports_its_config),
        BENCH_TEST(carries_flags_escapes_and_runs),
        BENCH_TEST(survives_one_bad_byte_in_a_thousand),
        BENCH_TEST(never_runs_a_submit_twice),
        BENCH_TEST(rides_out_a_burst_of_losses),
        BENCH_TEST(ignores_a_repeated_submit),
        BENCH_TEST(moves_only_what_changed),
        BENCH_TEST(payload_takes_nine_tenths_of_the_line),
        BENCH_TEST(a_repeated_submit_sends_no_payload),
        BENCH_TEST(private_memory_costs_the_link_nothing),
        BENCH_TEST(finds_writes_anywhere_in_memory),
        BENCH_TEST(keeps_what_the_host_writes_during_a_submit),
        BENCH_TEST(memory_that_is_shared_again_holds_zeros),
        BENCH_TEST(stops_an_endless_run),
        BENCH_TEST(recovers_from_a_killed_host),
        BENCH_TEST(recovers_from_stray_bytes),
        BENCH_TEST(notices_that_the_board_restarted),
        BENCH_TEST(notices_that_the_board_is_unplugged),
        BENCH_TEST(a_second_opener_is_told_busy),
        BENCH_TEST(refuses_a_bitstream_of_another_version),
        BENCH_TEST(finds_the_real_rate),
        BENCH_TEST(the_self_test_names_a_failed_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
