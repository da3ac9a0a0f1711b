/* virtual_board.c: `heddle virtual-board`. */
#include <png.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands/boards.h"
#include "cli/support/report.h"

#define SLEEP_MS 100
#define NETLIST_SLOWNESS "200"
#define PNG_BYTES (4 * HEDDLE_SCREEN_WIDTH * HEDDLE_SCREEN_HEIGHT) /* more than noise takes */
#define MAX_DELAY_PS 100000
#define STATUS_OF_SIGNAL 128 /* plus its number, as in the shell */

enum {
    KEY_BOARD = FIRST_OWN_KEY,
    KEY_REAL_RATE,
    KEY_NETLIST,
    KEY_NOISE,
    KEY_DELAY,
    KEY_SEED,
    KEY_SCREEN
};

struct virtual_flags {
    struct shared_flags shared;
    const char *board, *screen;
    struct heddle_virtual_options options;
};

static const struct argp_option own_options[] = {
    { "board", KEY_BOARD, "NAME|FOLDER", 0, "The board; heddle boards lists them" },
    { "real-rate", KEY_REAL_RATE, NULL, 0,
      "Keep the board's baud rate. Without this a bit takes 4 cycles, which simulates faster" },
    { "netlist", KEY_NETLIST, NULL, 0,
      "Synthesize the board and simulate its cells, which is slow. With --real-rate these are the "
      "bitstream's own" },
    { "noise", KEY_NOISE, "N", 0, "Lose, change or add one byte in N, each way" },
    { "delay-ps", KEY_DELAY, "N", 0, "The round trip to the SDRAM; else the seed picks one" },
    { "seed", KEY_SEED, "N", 0, "For the noise and the delay" },
    { "screen", KEY_SCREEN, "FILE.png", 0,
      "Keep the latest frame of the video socket in this file" },
    { 0 },
};

static volatile sig_atomic_t stop_signal;

static error_t parse_own(int key, char *argument, struct argp_state *state)
{
    struct virtual_flags *flags = state->input;
    struct heddle_virtual_options *options = &flags->options;
    switch (key) {
    case KEY_BOARD: flags->board = argument; break;
    case KEY_SCREEN: flags->screen = argument; break;
    case KEY_REAL_RATE: options->real_rate = true; break;
    case KEY_NETLIST: options->netlist = true; break;
    case KEY_NOISE:
        options->noise = parse_count(argument, 1, UINT32_MAX, "--noise", NOWHERE);
        break;
    case KEY_DELAY:
        options->delay_ps = parse_count(argument, 1, MAX_DELAY_PS, "--delay-ps", NOWHERE);
        break;
    case KEY_SEED: options->seed = parse_count(argument, 0, UINT32_MAX, "--seed", NOWHERE); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void on_progress(void *user, const char *text)
{
    (void)user;
    fprintf(stderr, "%s\n", text);
}

static void on_frame(void *user, const uint8_t *pixels)
{
    static char png[PNG_BYTES];
    png_alloc_size_t size = sizeof png;
    png_image image = { .version = PNG_IMAGE_VERSION,
                        .width = HEDDLE_SCREEN_WIDTH,
                        .height = HEDDLE_SCREEN_HEIGHT,
                        .format = PNG_FORMAT_RGB };
    if (!png_image_write_to_memory(&image, png, &size, false, pixels, 0, NULL))
        fail("cannot make a PNG image: %s", image.message);
    write_file(((const struct virtual_flags *)user)->screen, png, size);
}

/* A child's signal has only to end the board's sleep. */
static void on_signal(int caught)
{
    if (caught != SIGCHLD)
        stop_signal = caught;
}

static pid_t start_command(string_list command, const char *device)
{
    pid_t child;
    APPEND(command, NULL);
    setenv("HEDDLE_DEVICE", device, true);
    int failure =
        posix_spawnp(&child, command.items[0], NULL, NULL, (char *const *)command.items, environ);
    if (failure)
        fail("cannot run %s: %s", command.items[0], strerror(failure));
    return child;
}

static void announce(const struct virtual_flags *flags, const struct heddle_board *board,
                     const char *device)
{
    if (flags->shared.json) {
        print_json(json_pack("{s:b, s:o, s:s}", "ok", true, "board", json_text(board->name),
                             "device", device));
    } else {
        fprintf(stderr, "A virtual %s is running. Give this to --device; Ctrl-C stops it.\n",
                board->name);
        if (flags->options.netlist)
            fputs("Its clients need " HEDDLE_SLOWNESS_VARIABLE "=" NETLIST_SLOWNESS ".\n", stderr);
        puts(device);
    }
    fflush(stdout);
}

static void run_board(struct heddle_virtual_board *board, int sleep_ms)
{
    char error[1024];
    if (!heddle_virtual_board_run(board, sleep_ms, error, sizeof(error))) {
        heddle_virtual_board_close(board); /* which a child sees as unplugging */
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s", error);
    }
}

/* Until the child ends or, if there is none, until a signal. Returns the status to exit with. */
static int serve(struct heddle_virtual_board *board, pid_t child)
{
    int status;
    while (child ? waitpid(child, &status, WNOHANG) != child : !stop_signal) {
        if (child && stop_signal) {
            kill(child, stop_signal);
            stop_signal = 0;
        }
        run_board(board, SLEEP_MS);
    }
    if (!child)
        return STATUS_OK;
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_OF_SIGNAL + WTERMSIG(status);
}

/* It is in the frame after the one that has begun. Another signal cuts the wait short. */
static void await_last_picture(struct heddle_virtual_board *board)
{
    uint64_t enough = heddle_virtual_board_statistics(board).frames + 2;
    stop_signal = 0;
    while (!stop_signal && !heddle_virtual_board_is_idle(board) &&
           heddle_virtual_board_statistics(board).frames < enough)
        run_board(board, 0);
}

enum status command_virtual_board(int argc, char **argv)
{
    static const char help[] =
        "Simulates a whole board, with its SDRAM and its serial line, and prints the device by "
        "which to reach it. Given a command, it runs that with HEDDLE_DEVICE set instead, and "
        "exits "
        "with its status.\v"
        "Examples:\n"
        "  heddle virtual-board --board ulx3s\n"
        "  heddle virtual-board --board ulx3s-12f -- heddle self-test\n"
        "  heddle virtual-board --board ulx3s --screen cube.png -- \\\n"
        "      heddle exec -- vkcube --c 2\n"
        "  heddle virtual-board --board colorlight-i5 --set memory=bram --noise 1000";
    struct virtual_flags flags = { .options.progress = on_progress };
    struct argp command = { own_options, parse_own, "[-- COMMAND...]", help };
    parse_flags(argc, argv, command, FLAGS_CONFIG, &flags.shared);
    const struct heddle_board *description = chosen_board(flags.board, &flags.shared);
    if (flags.screen && !description->has_video)
        fail("--screen: %s has no video; ulx3s has, with its own core and SDRAM",
             description->name);
    if (flags.screen && !has_extension(flags.screen, ".png"))
        fail("--screen writes PNG, so its file must end in .png");
    if (flags.screen)
        check_output_path(flags.screen, "");
    flags.options.frame = flags.screen ? on_frame : NULL;
    flags.options.user = &flags;

    char error[1024];
    struct heddle_virtual_board *board =
        heddle_virtual_board_open(description, &flags.options, error, sizeof(error));
    if (!board)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s", error);
    const int signals[] = { SIGINT, SIGTERM, SIGCHLD };
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART }, NULL);

    const char *device = format("serial:%s", heddle_virtual_board_port(board));
    if (flags.options.netlist)
        setenv(HEDDLE_SLOWNESS_VARIABLE, NETLIST_SLOWNESS, false);
    pid_t child = flags.shared.files.count ? start_command(flags.shared.files, device) : 0;
    if (!child)
        announce(&flags, description, device);
    int status = serve(board, child);
    if (flags.screen)
        await_last_picture(board);
    struct heddle_virtual_statistics totals = heddle_virtual_board_statistics(board);
    if (flags.screen && !totals.frames)
        fprintf(stderr,
                "warning: no frame was shown, so %s was not written; a program finds Heddle "
                "through heddle exec or VK_DRIVER_FILES\n",
                flags.screen);
    fprintf(stderr, "virtual %s: %s cycles, %s bytes in, %s out, %s damaged\n", description->name,
            with_commas(totals.cycles), with_commas(totals.bytes_to_board),
            with_commas(totals.bytes_from_board), with_commas(totals.damaged_bytes));
    heddle_virtual_board_close(board);
    return (enum status)status;
}
