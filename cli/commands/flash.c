/* flash.c: `heddle flash`. Whatever can fail at once is tried before the long build. */
#include <poll.h>
#include <unistd.h>

#include "cli/commands/synthesis.h"
#include "cli/support/report.h"
#include "heddle/flash.h"

/* The programmer takes a bridge from its serial driver, which then needs a moment to return. */
#define PORT_RETURN_MS 5000
#define PORT_POLL_MS 50

enum { KEY_BOARD = FIRST_OWN_KEY, KEY_BITSTREAM, KEY_WRITE_FLASH, KEY_NO_SELF_TEST, KEY_TRIES };

struct flash_flags {
    struct shared_flags shared;
    const char *board, *bitstream;
    bool write_flash, no_self_test;
    uint32_t tries;
};

static const struct argp_option own_options[] = {
    { "board", KEY_BOARD, "NAME|FOLDER", 0, "The board; heddle boards lists them" },
    { "bitstream", KEY_BITSTREAM, "FILE", 0, "Load this, and build nothing" },
    { "write-flash", KEY_WRITE_FLASH, NULL, 0,
      "Replace what is in the board's flash memory, so that Heddle starts at power-up" },
    { "no-self-test", KEY_NO_SELF_TEST, NULL, 0, "Only program the board" },
    { "tries", KEY_TRIES, "N", 0, TRIES_HELP },
    { 0 },
};

static error_t parse_own(int key, char *argument, struct argp_state *state)
{
    struct flash_flags *flags = state->input;
    switch (key) {
    case KEY_BOARD: flags->board = argument; break;
    case KEY_BITSTREAM: flags->bitstream = argument; break;
    case KEY_WRITE_FLASH: flags->write_flash = true; break;
    case KEY_NO_SELF_TEST: flags->no_self_test = true; break;
    case KEY_TRIES: flags->tries = parse_tries(argument); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* The board's serial port: the one that was named, or else the only one of its kind. */
struct port {
    const struct heddle_board *board;
    const char *named;
    bool is_needed; /* for the self-test */
    char path[HEDDLE_BOARD_PATH_BYTES];
};

static bool port_exists(struct port *port)
{
    if (port->named) {
        snprintf(port->path, sizeof port->path, "%s", port->named);
        return !access(port->path, F_OK);
    }
    return heddle_flash_find_port(port->board, HEDDLE_USB_DEVICES, port->path);
}

/* Programming must not hit another board, nor cut off whoever is using this one. */
static void refuse_if_unusable(struct port *port, struct heddle_job *job)
{
    size_t count = heddle_flash_find_port(port->board, HEDDLE_USB_DEVICES, port->path);
    if (count > 1)
        fail_with(STATUS_CANNOT_RUN, NOWHERE,
                  "%zu USB devices could be the board, and the programmer would take any of them: "
                  "unplug the others",
                  count);
    if (port_exists(port) && (port->is_needed || !access(port->path, R_OK | W_OK)))
        require(heddle_flash_check_port(port->path, job), job);
}

static void await_port(struct port *port, struct heddle_job *job)
{
    for (int waited = 0; waited < PORT_RETURN_MS; waited += PORT_POLL_MS) {
        if (port_exists(port) && !access(port->path, R_OK | W_OK))
            break;
        poll(NULL, 0, PORT_POLL_MS);
    }
    if (!port_exists(port) && !port->named)
        fail_with(STATUS_CANNOT_RUN, NOWHERE,
                  "cannot find the board's serial port: name it, as in --device "
                  "serial:/dev/ttyUSB0, or use --no-self-test");
    require(heddle_flash_check_port(port->path, job), job);
}

static const char *build(const struct heddle_board *board, const struct flash_flags *flags,
                         json_t *json, struct heddle_job *job)
{
    struct heddle_bitstream_report *report = NEW(struct heddle_bitstream_report);
    require(heddle_synth_bitstream(board, flags->tries, report, job), job);
    if (!*report->bitstream)
        fail_with(STATUS_WRONG_RESULT, NOWHERE, "%s", missed_clock(board, report));
    if (json)
        json_object_update_new(json, bitstream_json(board, report));
    else
        print_summary(board, report);
    return report->bitstream;
}

static void flash(const struct flash_flags *flags, struct port *port, json_t *json)
{
    const struct heddle_board *board = port->board;
    struct heddle_job *job = new_job();
    const char *bitstream = flags->bitstream;
    if (bitstream && !heddle_flash_check_file(board, bitstream, job))
        fail("%s", job->error);

    refuse_if_unusable(port, job);
    require(heddle_flash_check_chip(board, job), job);
    if (port->is_needed)
        await_port(port, job);
    if (!bitstream)
        bitstream = build(board, flags, json, job);
    refuse_if_unusable(port, job);
    require(heddle_flash(board, bitstream, flags->write_flash, job), job);

    if (json)
        json_object_update_new(json, json_pack("{s:o, s:s}", "bitstream", json_text(bitstream),
                                               "written", flags->write_flash ? "flash" : "sram"));
    else
        printf("Heddle is in %s.\n", flags->write_flash ? "the board's flash memory"
                                                        : "the chip until the power goes off");
    fflush(stdout);
    if (!port->is_needed)
        return;
    await_port(port, job);
    json_t *steps = json ? json_object() : NULL;
    if (json)
        json_object_update_new(json, json_pack("{s:o, s:o}", "steps", steps, "device",
                                               json_text(format("serial:%s", port->path))));
    run_self_test(port->path, steps);
    if (!json)
        printf("Use it with --device serial:%s\n", port->path);
}

enum status command_flash(int argc, char **argv)
{
    static const char help[] =
        "Builds a board's bitstream unless it is cached, loads it through openFPGALoader, and "
        "tests "
        "the board. It finds the serial port itself, unless --device names it.\v"
        "Examples:\n"
        "  heddle flash --board ulx3s\n"
        "  heddle flash --board ulx3s-25f --set memory=bram \\\n"
        "      --device serial:/dev/ttyUSB0\n"
        "  heddle flash --board ulx3s --bitstream heddle-ulx3s.bit --write-flash";
    struct flash_flags flags = { .tries = DEFAULT_TRIES };
    parse_flags(argc, argv, (struct argp){ own_options, parse_own, .doc = help },
                FLAGS_DEVICE | FLAGS_CONFIG, &flags.shared);
    const struct device_options *options = &flags.shared.device;
    if (flags.bitstream && (options->config || options->overrides.count))
        fail("a bitstream already has its config: leave out --bitstream, or --config and --set");
    struct port port = { chosen_board(flags.board, &flags.shared), chosen_port(&flags.shared),
                         !flags.no_self_test };
    if (options->device && !port.named)
        fail("--device must name the board's port, as in serial:/dev/ttyUSB0");

    json_t *json = NULL;
    if (flags.shared.json)
        keep(json = json_pack("{s:b, s:o}", "ok", true, "board", json_text(port.board->name)));
    flash(&flags, &port, json);
    if (json)
        print_json(json_incref(json));
    return STATUS_OK;
}
