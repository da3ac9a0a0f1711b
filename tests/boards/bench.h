/* bench.h: a virtual board that runs on a thread, with traffic_core.sv in place of the GPU. The
 * functions fail the test if anything goes wrong. */
#ifndef HEDDLE_TESTS_BOARDS_BENCH_H
#define HEDDLE_TESTS_BOARDS_BENCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdatomic.h>

#include "backend-rtl/device/device.h"
#include "heddle/board.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

struct bench {
    struct heddle_board description;
    struct heddle_virtual_board *board;
    const char *port;
    struct device *device; /* from bench_attach */
    pthread_t thread;
    atomic_bool running;
    bool has_real_core;
    bool may_fail; /* a fault of the board then only stops it, and is told in `fault` */
    char error[1024], fault[1024];
};

/* cmocka's set-up and tear-down. The state is the bench. */
int bench_create(void **state);
int bench_destroy(void **state);
#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, bench_create, bench_destroy)

/* Replaces any earlier board. `change` is NULL or one KEY=VALUE. */
void bench_start(struct bench *bench, const char *board, const char *change,
                 struct heddle_virtual_options options);
/* A ULX3S that keeps its latest frame in `screen`, and that the driver will open. */
void bench_start_with_screen(struct bench *bench, void *screen);
/* As bench_start, for `description` as it stands. */
void bench_start_described(struct bench *bench, struct heddle_virtual_options options);
void bench_pause(struct bench *bench);
void bench_resume(struct bench *bench);
/* Pauses, and runs the board on this thread until time stops or `fault` is set. */
void bench_run_until_idle(struct bench *bench);
struct heddle_virtual_statistics bench_statistics(struct bench *bench);

/* Opens the device, and shares the bytes from address 0. */
void bench_attach(struct bench *bench, uint32_t shared_bytes);
void bench_detach(struct bench *bench);

void assert_contains(const char *text, const char *part);

#endif
