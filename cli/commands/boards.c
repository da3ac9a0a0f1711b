/* boards.c: `heddle boards` and `heddle self-test`. */
#include "cli/commands/boards.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/report.h"

struct heddle_board *chosen_board(const char *name, const struct shared_flags *flags)
{
    if (!name)
        fail("name a board with --board (heddle boards lists them)");
    struct heddle_board *board = NEW(struct heddle_board);
    const struct device_options *options = &flags->device;
    char error[4096];
    if (!heddle_board_load(board, name, options->config, options->overrides.items,
                           options->overrides.count, error, sizeof(error)))
        fail("%s", error);
    return board;
}

board_list chosen_boards(const struct shared_flags *flags)
{
    string_list names = flags->files;
    for (size_t i = 0; !flags->files.count && heddle_board_name(i); i++)
        APPEND(names, heddle_board_name(i));
    board_list boards = { 0 };
    FOR_EACH (name, names)
        APPEND(boards, chosen_board(*name, flags));
    return boards;
}

const char *chosen_port(const struct shared_flags *flags)
{
    static const char prefix[] = "serial:";
    const char *device = flags->device.device ? flags->device.device : getenv("HEDDLE_DEVICE");
    return device && !strncmp(device, prefix, strlen(prefix)) ? device + strlen(prefix) : NULL;
}

static json_t *board_json(const struct heddle_board *board)
{
    return json_pack("{s:o, s:o, s:o, s:i, s:f, s:I, s:i, s:b, s:b}", "name",
                     json_text(board->name), "title", json_text(board->title), "chip",
                     json_text(board->chip), "lanes", (int)board->config.lanes, "clock_mhz",
                     board->clock_hz / 1e6, "memory_bytes", (json_int_t)board->config.memory_bytes,
                     "baud", (int)board->baud, "texture", (int)board->config.texture, "graphics",
                     (int)board->config.graphics);
}

enum status command_boards(int argc, char **argv)
{
    static const char help[] = "Lists the FPGA boards that Heddle knows, or only those named.\v"
                               "Examples:\n"
                               "  heddle boards\n"
                               "  heddle boards ./my-board --set clock_mhz=65";
    static const char row[] = "%-14s %5s %4s %10s  %s\n";
    struct shared_flags flags = { 0 };
    parse_flags(argc, argv, (struct argp){ .args_doc = "[NAME|FOLDER...]", .doc = help },
                FLAGS_CONFIG, &flags);
    board_list boards = chosen_boards(&flags);

    json_t *list = flags.json ? json_array() : NULL;
    if (!list)
        printf(row, "name", "lanes", "MHz", "baud", "board");
    for (size_t i = 0; i < boards.count; i++) {
        const struct heddle_board *board = boards.items[i];
        if (list)
            json_array_append_new(list, board_json(board));
        else
            printf(row, board->name, with_commas(board->config.lanes),
                   format("%.4g", board->clock_hz / 1e6), with_commas(board->baud), board->title);
    }
    if (list)
        print_json(json_pack("{s:b, s:o}", "ok", true, "boards", list));
    return STATUS_OK;
}

static void on_step(void *steps, const char *step, const char *details)
{
    if (steps)
        json_object_set_new(steps, step, json_text(details));
    else
        printf("%-7s ok: %s\n", step, details);
    fflush(stdout);
}

void run_self_test(const char *port, json_t *steps)
{
    char error[1024];
    if (!heddle_board_self_test(port, on_step, steps, error, sizeof(error)))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "%s", error);
}

enum status command_self_test(int argc, char **argv)
{
    static const char help[] =
        "Tests a board that has been flashed: the link, then its memory, then a kernel.\v"
        "Examples:\n"
        "  heddle self-test --device serial:/dev/ttyUSB0\n"
        "  heddle virtual-board --board colorlight-i5 -- heddle self-test";
    struct shared_flags flags = { 0 };
    parse_flags(argc, argv, (struct argp){ .doc = help }, FLAGS_DEVICE, &flags);
    const char *port = chosen_port(&flags);
    if (!port)
        fail("name the board's port, as in --device serial:/dev/ttyUSB0");
    json_t *steps = flags.json ? json_object() : NULL;
    run_self_test(port, steps);
    if (steps)
        print_json(json_pack("{s:b, s:o}", "ok", true, "steps", steps));
    return STATUS_OK;
}
