/* virtual_board.c: joins a Verilated board to the models of its SDRAM, serial bridge and monitor.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend-rtl/device/rtl_sources.h"
#include "boards/design.h"
#include "boards/flow/netlist.h"
#include "boards/virtual/bridge.h"
#include "boards/virtual/monitor.h"
#include "boards/virtual/random.h"
#include "boards/virtual/sdram_model.h"
#include "sim/model/load.h"

#define SLICE_CYCLES 512
#define FAST_CYCLES_PER_BIT 4
#define MAX_FILES 64
/* Time stops after this long without traffic. A host that waits for the core keeps it going. */
#define QUIET_CYCLES 16384
/* Power-up takes a dozen refresh intervals after the pause; finding the capture delay, this long.
 */
#define POWER_UP_REFRESHES 16
#define CALIBRATION_CYCLES 8192
#define MIN_DELAY_PS 2000
#define MAX_DELAY_PS 14000
#define VIDEO_BIT_PS 4000
#define PIXEL_BITS 10

struct heddle_virtual_board {
    const struct circuit_interface *interface;
    struct circuit *circuit;
    struct circuit_pins pins;
    struct heddle_sdram chip;
    struct sdram_model sdram;
    struct bridge bridge;
    struct monitor monitor;
    void (*frame)(void *user, const uint8_t *pixels);
    void *user;
    int64_t half_period_ps, now_ps, next_video_bit_ps;
    uint32_t pixel_phase; /* in bits */
    uint64_t quiet_cycles;
    uint64_t last_busy_frame; /* the last that began before the board fell quiet */
    struct heddle_virtual_statistics statistics;
};

static const struct circuit_interface *build(const struct heddle_board *board, char **sources,
                                             const struct heddle_virtual_options *options,
                                             struct device *device)
{
    char title[128], cells[128], flags[128];
    snprintf(title, sizeof title, "the board %s", board->name);
    snprintf(cells, sizeof cells, "boards/virtual/%s_cells.sv", board->family);
    int length = snprintf(flags, sizeof flags, "--top-module circuit_board%s%s%s",
                          options->netlist ? " --output-split-cfuncs 400" : "",
                          board->sdram.select_pins ? " -DSELECT_PINS" : "",
                          board->has_video ? " -DVIDEO_PINS" : "");
    if (board->sdram.mask_pins)
        snprintf(flags + length, sizeof flags - length, " -DMASK_PINS=%u", board->sdram.mask_pins);

    const char *files[MAX_FILES] = { cells, "boards/virtual/circuit_board.sv",
                                     "boards/virtual/circuit.h", "boards/virtual/circuit.cpp" };
    size_t count = 4;
    while (*sources)
        files[count++] = *sources++;
    if (options->core) {
        files[count++] = options->core;
        files[count++] = "backend-rtl/rtl/common/block_ram.sv"; /* which the board uses too */
    }

    char *package = board_package(board);
    struct model_design design = { title,
                                   flags,
                                   files,
                                   BOARD_PACKAGE,
                                   package,
                                   "heddle_circuit_interface",
                                   .brings_own_core = options->core || options->netlist,
                                   .is_huge = options->netlist };
    struct sim_options progress = { .progress = options->progress, .user = options->user };
    const struct circuit_interface *interface = model_load(&design, &progress, device);
    free(package);
    return interface;
}

static const struct circuit_interface *build_netlist(const struct heddle_board *board,
                                                     const struct heddle_virtual_options *options,
                                                     struct device *device)
{
    char shared[] = "boards/virtual/netlist_cells.sv", cells[128], netlist[PATH_MAX];
    struct heddle_job job = { options->progress, .user = options->user };
    snprintf(cells, sizeof cells, "boards/virtual/%s_netlist_cells.sv", board->family);
    if (netlist_verilog(board, netlist, &job))
        return build(board, (char *[]){ shared, cells, netlist, NULL }, options, device);
    fail(device->error, sizeof device->error, "%s", job.error);
    return NULL;
}

static const struct circuit_interface *load_model(const struct heddle_board *board,
                                                  const struct heddle_virtual_options *options,
                                                  char *error, size_t error_size)
{
    char **sources = board_sources(board, error, error_size);
    if (!sources)
        return NULL;
    struct device device = { .config = board->config };
    const struct circuit_interface *interface = options->netlist
                                                    ? build_netlist(board, options, &device)
                                                    : build(board, sources, options, &device);
    rtl_sources_free(sources);
    if (!interface)
        fail(error, error_size, "%s", device.error);
    return interface;
}

static bool same_pins(const struct sdram_pins *a, const struct sdram_pins *b)
{
    return a->command == b->command && a->bank == b->bank && a->address == b->address &&
           a->masks == b->masks;
}

/* Catches up with the system's clock. Like the next, this returns NULL or what went wrong. */
static const char *run_video(struct heddle_virtual_board *board)
{
    struct circuit_pins *pins = &board->pins;
    struct monitor *monitor = &board->monitor;
    for (; board->next_video_bit_ps < board->now_ps; board->next_video_bit_ps += VIDEO_BIT_PS) {
        board->pixel_phase = (board->pixel_phase + 1) % PIXEL_BITS;
        pins->pair_clock = !pins->pair_clock;
        pins->pixel_clock = board->pixel_phase < PIXEL_BITS / 2;
        const char *failure = board->interface->settle(board->circuit, pins);
        uint64_t ended = monitor->frames_ended;
        if (failure || !monitor_take_bits(monitor, pins->tmds))
            return failure ? failure : monitor->error;
        if (ended == monitor->frames_ended)
            continue;
        board->statistics.frames++;
        if (board->frame)
            board->frame(board->user, &monitor->picture[0][0][0]);
    }
    return NULL;
}

static const char *half_cycle(struct heddle_virtual_board *board)
{
    struct circuit_pins *pins = &board->pins;
    struct circuit_pins before = *pins;
    board->now_ps += board->half_period_ps;
    const char *failure = pins->video_clocks_run ? run_video(board) : NULL;
    if (failure)
        return failure;
    pins->oscillator = !pins->oscillator;
    pins->sdram_drives = sdram_model_output(&board->sdram, board->now_ps, &pins->sdram_read_data);
    failure = board->interface->settle(board->circuit, pins);
    if (pins->video_clocks_run && !before.video_clocks_run) {
        board->monitor.signal = (struct monitor_signal){ 0 };
        board->next_video_bit_ps = board->now_ps;
    }
    if (failure || before.sdram_clock || !pins->sdram_clock)
        return failure;
    if (!same_pins(&before.sdram, &pins->sdram))
        return "the SDRAM's pins change at its clock edge";
    return sdram_model_clock(&board->sdram, &pins->sdram, board->now_ps) ? NULL
                                                                         : board->sdram.error;
}

static bool run_cycles(struct heddle_virtual_board *board, uint64_t cycles, char *error,
                       size_t error_size)
{
    for (; cycles; cycles--, board->statistics.cycles++) {
        board->pins.uart_rx = bridge_clock(&board->bridge, board->pins.uart_tx);
        for (int half = 0; half < 2; half++) {
            const char *failure = half_cycle(board);
            if (failure)
                return fail(error, error_size, "the virtual board failed after %.3f us: %s%s",
                            (double)board->now_ps / 1e6,
                            failure == board->sdram.error     ? "SDRAM: "
                            : failure == board->monitor.error ? "video: "
                                                              : "",
                            failure);
        }
    }
    return true;
}

static bool is_asleep(const struct heddle_virtual_board *board)
{
    return board->quiet_cycles >= QUIET_CYCLES &&
           (!board->pins.video_clocks_run || board->monitor.frames_ended > board->last_busy_frame);
}

bool heddle_virtual_board_is_idle(const struct heddle_virtual_board *board)
{
    return is_asleep(board) && !bridge_host_has_sent(&board->bridge, 0);
}

/* Scan-out never stops reading. */
static uint64_t memory_work(const struct heddle_virtual_board *board)
{
    return board->pins.video_clocks_run ? board->sdram.writes : board->sdram.accesses;
}

static void note_activity(struct heddle_virtual_board *board)
{
    board->quiet_cycles = 0;
    board->last_busy_frame = board->monitor.frames_begun;
}

bool heddle_virtual_board_run(struct heddle_virtual_board *board, int sleep_ms, char *error,
                              size_t error_size)
{
    if (bridge_exchange(&board->bridge, is_asleep(board) ? sleep_ms : 0))
        note_activity(board);
    if (is_asleep(board))
        return true;
    uint64_t work = memory_work(board);
    bool good = run_cycles(board, SLICE_CYCLES, error, error_size);
    board->quiet_cycles += SLICE_CYCLES;
    if (work != memory_work(board))
        note_activity(board);
    return good;
}

static void power_down(struct heddle_virtual_board *board)
{
    if (board->circuit)
        board->interface->destroy(board->circuit);
    board->circuit = NULL;
    sdram_model_destroy(&board->sdram);
}

bool heddle_virtual_board_restart(struct heddle_virtual_board *board, char *error,
                                  size_t error_size)
{
    power_down(board);
    board->now_ps = 0;
    board->pins = (struct circuit_pins){ .uart_rx = 1 };
    board->circuit = board->interface->create();
    if (!board->circuit ||
        !sdram_model_create(&board->sdram, &board->chip, 2 * board->half_period_ps,
                            board->statistics.delay_ps))
        return fail(error, error_size, "out of memory");
    board->interface->settle(board->circuit, &board->pins); /* the state before the first edge */

    int64_t ns = board->chip.power_up_ns + POWER_UP_REFRESHES * board->chip.refresh_ns;
    return run_cycles(board, ns * 500 / board->half_period_ps + CALIBRATION_CYCLES, error,
                      error_size);
}

static bool choose_chip(struct heddle_sdram *chip, uint32_t bytes, char *error, size_t error_size)
{
    uint32_t smallest = chip->data_bits / 8 * SDRAM_BANKS << (chip->row_bits + chip->column_bits);
    if (bytes && bytes != smallest && bytes != chip->bytes)
        return fail(error, error_size, "this board is not made with %u bytes of SDRAM", bytes);
    chip->bytes = bytes ? bytes : smallest;
    return true;
}

static bool assemble(struct heddle_virtual_board *board, struct heddle_board description,
                     const struct heddle_virtual_options *options, char *error, size_t error_size)
{
    uint64_t random = options->seed;
    uint64_t latency_bits = (uint64_t)options->latency_us * description.baud / 1000000;
    if (!options->real_rate)
        description.baud = description.clock_hz / FAST_CYCLES_PER_BIT;
    board->chip = description.sdram;
    board->half_period_ps = 500000000000 / description.clock_hz;
    board->statistics.delay_ps =
        options->delay_ps ? options->delay_ps
                          : MIN_DELAY_PS + random_next(&random) % (MAX_DELAY_PS - MIN_DELAY_PS);
    board->bridge =
        (struct bridge){ description.clock_hz, description.baud, options->noise,
                         options->real_rate,   random,           .statistics = &board->statistics };
    board->bridge.latency_cycles = latency_bits * description.clock_hz / description.baud;
    board->statistics.cycles_per_byte = 10.0 * description.clock_hz / description.baud;
    board->pixel_phase = options->seed % PIXEL_BITS;
    board->frame = options->frame;
    board->user = options->user;
    if (!bridge_open(&board->bridge))
        return fail(error, error_size, "cannot make a pseudo-terminal: %s", strerror(errno));
    return choose_chip(&board->chip, options->sdram_bytes, error, error_size) &&
           (board->interface = load_model(&description, options, error, error_size)) &&
           heddle_virtual_board_restart(board, error, error_size);
}

struct heddle_virtual_board *heddle_virtual_board_open(const struct heddle_board *description,
                                                       const struct heddle_virtual_options *options,
                                                       char *error, size_t error_size)
{
    struct heddle_virtual_board *board = calloc(1, sizeof *board);
    if (!board)
        fail(error, error_size, "out of memory");
    else if (assemble(board, *description, options, error, error_size))
        return board;
    heddle_virtual_board_close(board);
    return NULL;
}

const char *heddle_virtual_board_port(const struct heddle_virtual_board *board)
{
    return board->bridge.path;
}

struct heddle_virtual_statistics
heddle_virtual_board_statistics(const struct heddle_virtual_board *board)
{
    return board->statistics;
}

void heddle_virtual_board_close(struct heddle_virtual_board *board)
{
    if (!board)
        return;
    power_down(board);
    bridge_close(&board->bridge);
    free(board);
}
