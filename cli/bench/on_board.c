#include "cli/bench/on_board.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cli/amber/amber.h"
#include "cli/job/source.h"
#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "heddle/board.h"

#define USB_LATENCY_US 1000 /* the shortest latency timer of an FTDI bridge */
/* Otherwise the host would take the simulation's silences for losses, and ask after the board. */
#define SLOWNESS "1000"
#define SLEEP_MS 5
#define REFRESH_HZ (25e6 / (800 * 525))
#define FRAMES 4 /* one more than vkcube has images */
#define COPY_WORDS 3072
#define GROUP_SIZE 64
/* The stretch of the copy that is timed, in bytes of payload. Programs and commands go with it. */
#define TIMED_FROM 2048
#define TIMED_TO 10240

typedef struct heddle_virtual_statistics moment;

/* A virtual board on a thread of its own, and the moments that it has passed. */
struct rig {
    struct heddle_board description;
    struct heddle_virtual_board *board;
    pthread_t thread;
    atomic_bool stopping;
    char error[1024];
    moment pictures[2], writes[2], reads[2], submits[2];
    uint8_t screen[HEDDLE_SCREEN_HEIGHT * HEDDLE_SCREEN_WIDTH][3];
};

static void note_passing(moment moments[2], moment now, uint64_t count, uint64_t from, uint64_t to)
{
    if (count >= from && !moments[0].cycles)
        moments[0] = now;
    if (count >= to && !moments[1].cycles)
        moments[1] = now;
}

static void *run_board(void *argument)
{
    struct rig *rig = argument;
    while (!rig->stopping) {
        if (!heddle_virtual_board_run(rig->board, SLEEP_MS, rig->error, sizeof rig->error)) {
            heddle_virtual_board_close(rig->board); /* which its host sees as unplugging */
            fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s", rig->error);
        }
        moment now = heddle_virtual_board_statistics(rig->board);
        note_passing(rig->pictures, now, now.pictures, FRAMES - 1, FRAMES);
        note_passing(rig->writes, now, now.payload_to_board, TIMED_FROM, TIMED_TO);
        note_passing(rig->reads, now, now.payload_from_board, TIMED_FROM, TIMED_TO);
        if (now.submits != rig->submits[1].submits) {
            rig->submits[0] = rig->submits[1];
            rig->submits[1] = now;
        }
    }
    return NULL;
}

/* Destroying the swapchain waits for the screen, so the last frame holds the last picture. */
static void keep_frame(void *user, const uint8_t *pixels)
{
    struct rig *rig = user;
    memcpy(rig->screen, pixels, sizeof rig->screen);
}

static void show_progress(void *user, const char *text)
{
    (void)user;
    progress_show(text);
}

static struct rig *start_rig(uint32_t clock_mhz)
{
    struct rig *rig = NEW(struct rig);
    const char *clock = format("clock_mhz=%u", clock_mhz);
    struct heddle_virtual_options options = {
        .latency_us = USB_LATENCY_US, .progress = show_progress, .frame = keep_frame, .user = rig
    };
    setenv(HEDDLE_SLOWNESS_VARIABLE, SLOWNESS, true);
    if (!heddle_board_load(&rig->description, BENCH_BOARD, NULL, &clock, clock_mhz != 0, rig->error,
                           sizeof rig->error) ||
        !(rig->board = heddle_virtual_board_open(&rig->description, &options, rig->error,
                                                 sizeof rig->error)))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s", rig->error);
    if (pthread_create(&rig->thread, NULL, run_board, rig))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot start a thread for the virtual board");
    return rig;
}

static const char *device_of(const struct rig *rig)
{
    return format("serial:%s", heddle_virtual_board_port(rig->board));
}

static void stop_rig(struct rig *rig)
{
    rig->stopping = true;
    pthread_join(rig->thread, NULL);
    heddle_virtual_board_close(rig->board);
    unsetenv(HEDDLE_SLOWNESS_VARIABLE);
}

static string_list cube_command(void)
{
    string_list command = { 0 };
    APPEND_WORDS(command, "vkcube", "--width", format("%d", HEDDLE_SCREEN_WIDTH), "--height",
                 format("%d", HEDDLE_SCREEN_HEIGHT), "--c", format("%d", FRAMES));
    return command;
}

const char *screen_obstacle(void)
{
    return program_obstacle(&(struct kernel){ .program = cube_command() },
                            &(struct device_options){ 0 });
}

static uint64_t count_wrong_pixels(const struct rig *rig, const uint8_t *window)
{
    static const int bits[] = { 5, 6, 5 };
    uint64_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(rig->screen); i++) {
        bool differs = false;
        for (int channel = 0; channel < 3; channel++) {
            long level = lrint(window[4 * i + 2 - channel] * ((1 << bits[channel]) - 1) / 255.0);
            differs |= rig->screen[i][channel] >> (8 - bits[channel]) != level;
        }
        wrong += differs;
    }
    return wrong;
}

const struct screen_figures *measure_screen(uint32_t clock_mhz)
{
    struct kernel cube = { "vkcube", .program = cube_command() };
    struct rig *rig = start_rig(clock_mhz);
    progress_show("Running vkcube on the virtual " BENCH_BOARD);
    run_unmetered(&cube, device_of(rig));
    stop_rig(rig);
    moment from = rig->pictures[0], to = rig->pictures[1];
    if (!to.cycles)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "vkcube did not show %d frames", FRAMES);

    /* While the core is idle the board is waiting for its line, whose bits are longer than those of
     * the simulation. */
    struct screen_figures figures = { rig->description.clock_hz / 1e6,
                                      to.busy_cycles - from.busy_cycles };
    double idle_bytes = (double)(to.cycles - from.cycles - figures.cycles) / to.cycles_per_byte;
    figures.link_seconds = idle_bytes * 10 / rig->description.baud;
    double seconds = (double)figures.cycles / rig->description.clock_hz + figures.link_seconds;
    figures.frames_per_second = fmin(1 / seconds, REFRESH_HZ);
    figures.wrong_pixels = count_wrong_pixels(rig, last_window(&cube, "emu"));
    return duplicate(&figures, sizeof figures);
}

/* Copies noise, and then twice copies a little of it again. */
static const struct job *copy_job(void)
{
    char noise[COPY_WORDS * sizeof " 4294967295"], *end = noise;
    for (uint64_t i = 0, random = 1; i < COPY_WORDS; i++)
        end += sprintf(end, " %u", (uint32_t)next_random(&random));
    char *script = format("#!amber\n"
                          "SHADER compute copy GLSL\n"
                          "#version 450\n"
                          "layout(local_size_x = %d) in;\n"
                          "layout(binding = 0) buffer From { uint from[]; };\n"
                          "layout(binding = 1) buffer To { uint to[]; };\n"
                          "void main() {\n"
                          "    to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x];\n"
                          "}\n"
                          "END\n"
                          "BUFFER from DATA_TYPE uint32 DATA%s END\n"
                          "BUFFER to DATA_TYPE uint32 SIZE %d FILL 0\n"
                          "PIPELINE compute link\n"
                          "ATTACH copy\n"
                          "BIND BUFFER from AS storage DESCRIPTOR_SET 0 BINDING 0\n"
                          "BIND BUFFER to AS storage DESCRIPTOR_SET 0 BINDING 1\n"
                          "END\n"
                          "RUN link %d 1 1\n"
                          "RUN link 1 1 1\n"
                          "RUN link 1 1 1\n"
                          "EXPECT to EQ_BUFFER from\n",
                          GROUP_SIZE, noise, COPY_WORDS, COPY_WORDS / GROUP_SIZE);
    return amber_load("link.amber", (struct bytes){ script, strlen(script) },
                      (struct source_options){ 0 });
}

static double share_of_line(const moment span[2], uint64_t bytes)
{
    return (double)bytes * span[1].cycles_per_byte / (double)(span[1].cycles - span[0].cycles);
}

const struct link_figures *measure_link(uint32_t clock_mhz)
{
    const struct job *job = copy_job();
    struct rig *rig = start_rig(clock_mhz);
    progress_show("Copying a buffer through the virtual " BENCH_BOARD);
    struct gpu *gpu = gpu_open(&(struct device_options){ device_of(rig) }, job->requirements);
    struct outcome outcome = execute(job, gpu);
    gpu_close(gpu);
    stop_rig(rig);
    const moment *writes = rig->writes, *reads = rig->reads, *submits = rig->submits;
    struct link_figures figures = {
        share_of_line(writes, writes[1].payload_to_board - writes[0].payload_to_board),
        share_of_line(reads, reads[1].payload_from_board - reads[0].payload_from_board),
        submits[1].payload_to_board - submits[0].payload_to_board,
        outcome.failures.count != 0,
    };
    return duplicate(&figures, sizeof figures);
}
