#include "tests/boards/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boards/serial/serial.h"
#include "tests/locations.h"

static void *run_board(void *argument)
{
    struct bench *bench = argument;
    bool good = true;
    while (good && bench->running)
        good = heddle_virtual_board_run(bench->board, 2, bench->fault, sizeof bench->fault);
    if (!good && !bench->may_fail) {
        print_error("%s\n", bench->fault);
        abort(); /* only the main thread can fail a test */
    }
    return NULL;
}

void bench_resume(struct bench *bench)
{
    bench->running = true;
    assert_int_equal(pthread_create(&bench->thread, NULL, run_board, bench), 0);
}

void bench_pause(struct bench *bench)
{
    if (atomic_exchange(&bench->running, false))
        pthread_join(bench->thread, NULL);
}

void bench_run_until_idle(struct bench *bench)
{
    bench_pause(bench);
    while (!*bench->fault && !heddle_virtual_board_is_idle(bench->board))
        heddle_virtual_board_run(bench->board, 0, bench->fault, sizeof bench->fault);
}

struct heddle_virtual_statistics bench_statistics(struct bench *bench)
{
    bench_pause(bench);
    struct heddle_virtual_statistics statistics = heddle_virtual_board_statistics(bench->board);
    bench_resume(bench);
    return statistics;
}

static void stop(struct bench *bench)
{
    bench_detach(bench);
    bench_pause(bench);
    heddle_virtual_board_close(bench->board);
    bench->board = NULL;
}

int bench_create(void **state)
{
    *state = calloc(1, sizeof(struct bench));
    return !*state;
}

int bench_destroy(void **state)
{
    stop(*state);
    free(*state);
    return 0;
}

void bench_start_described(struct bench *bench, struct heddle_virtual_options options)
{
    stop(bench);
    options.core = bench->has_real_core ? NULL : TESTS_FOLDER "/boards/traffic_core.sv";
    bench->board =
        heddle_virtual_board_open(&bench->description, &options, bench->error, sizeof bench->error);
    if (!bench->board)
        fail_msg("%s", bench->error);
    bench->port = heddle_virtual_board_port(bench->board);
    bench_resume(bench);
}

void bench_start(struct bench *bench, const char *board, const char *change,
                 struct heddle_virtual_options options)
{
    if (!heddle_board_load(&bench->description, board, NULL, &change, change != NULL, bench->error,
                           sizeof bench->error))
        fail_msg("%s", bench->error);
    bench_start_described(bench, options);
}

static void keep_frame(void *screen, const uint8_t *pixels)
{
    memcpy(screen, pixels, sizeof(uint8_t[HEDDLE_SCREEN_HEIGHT][HEDDLE_SCREEN_WIDTH][3]));
}

void bench_start_with_screen(struct bench *bench, void *screen)
{
    char device[128];
    bench_start(bench, "ulx3s", NULL,
                (struct heddle_virtual_options){ .frame = keep_frame, .user = screen });
    snprintf(device, sizeof device, "serial:%s", bench->port);
    setenv("HEDDLE_DEVICE", device, true);
}

void bench_attach(struct bench *bench, uint32_t shared_bytes)
{
    bench->device = serial_open(bench->port, bench->error, sizeof bench->error);
    if (!bench->device)
        fail_msg("%s", bench->error);
    else
        bench->device->ops->share(bench->device, 0, shared_bytes, true);
}

void bench_detach(struct bench *bench)
{
    if (bench->device)
        bench->device->ops->close(bench->device);
    bench->device = NULL;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected '%s' in: %s", part, text);
}
