/* FPGA boards: their descriptions, their self-test, and simulated ones. */
#ifndef HEDDLE_BOARD_H
#define HEDDLE_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heddle/config.h"

#define HEDDLE_BOARD_TEXT_BYTES 64
#define HEDDLE_BOARD_PATH_BYTES 4096

/* Of the picture on a board's video socket. */
#define HEDDLE_SCREEN_WIDTH 640
#define HEDDLE_SCREEN_HEIGHT 480

struct heddle_sdram {
    uint32_t bytes; /* of the largest chip that is fitted; one more column bit doubles the size */
    uint32_t data_bits, row_bits, column_bits;
    uint32_t mask_pins;   /* 0 if DQM is grounded */
    uint32_t select_pins; /* 1 if the FPGA drives CKE and CS# */
    uint32_t trcd_ns, trp_ns, tras_ns, trc_ns, refresh_ns, power_up_ns;
};

/* A board.ini, with the user's changes. docs/boards.md explains the keys. */
struct heddle_board {
    char name[HEDDLE_BOARD_TEXT_BYTES], title[HEDDLE_BOARD_TEXT_BYTES];
    char family[HEDDLE_BOARD_TEXT_BYTES], chip[HEDDLE_BOARD_TEXT_BYTES];
    char package[HEDDLE_BOARD_TEXT_BYTES], speed[HEDDLE_BOARD_TEXT_BYTES];
    char programmer[HEDDLE_BOARD_TEXT_BYTES]; /* the board's name in openFPGALoader */
    char memory[HEDDLE_BOARD_TEXT_BYTES];     /* "sdram" or "bram" */
    char top[HEDDLE_BOARD_PATH_BYTES], pins[HEDDLE_BOARD_PATH_BYTES]; /* absolute */
    char core[HEDDLE_BOARD_PATH_BYTES], bram_core[HEDDLE_BOARD_PATH_BYTES];
    char floorplan[HEDDLE_BOARD_PATH_BYTES]; /* empty if there is none for this core */
    char placer[HEDDLE_BOARD_TEXT_BYTES], router[HEDDLE_BOARD_TEXT_BYTES];
    uint32_t seed, video;
    uint32_t usb_id; /* of the serial bridge, the vendor in the upper half; 0 if unknown */
    uint32_t jtag_id, oscillator_mhz, clock_mhz, baud, bram_bytes;
    struct heddle_sdram sdram;

    /* What follows from the above. */
    struct heddle_config config;
    bool memory_is_bram;
    bool has_video;    /* `video` is set, the core has graphics, and its SDRAM is fast enough */
    uint32_t clock_hz; /* the fastest that the PLL can make without passing clock_mhz */
    struct {
        uint32_t input_divider, multiplier, output_divider;
    } pll;
};

/* `name` is a built-in board's name, or the path of a board's folder. `config` replaces the board's
 * own core unless it is NULL. Each override, "KEY=VALUE", sets a key of the config, or `memory`,
 * `clock_mhz`, `baud`, `video`, `placer`, `router` or `seed`. On failure `error` holds one line. */
bool heddle_board_load(struct heddle_board *board, const char *name, const char *config,
                       const char *const *overrides, size_t override_count, char *error,
                       size_t error_size);

/* The names of the built-in boards; NULL past the last. */
const char *heddle_board_name(size_t index);
/* The keys of a board that an override may set; NULL past the last. */
const char *heddle_board_setting(size_t index);

/* Tests the link, the memory and then a kernel on the board at a serial port. `passed`, if not
 * NULL, hears of each step that works. On failure `error` names the step and the cause. */
bool heddle_board_self_test(const char *port,
                            void (*passed)(void *user, const char *step, const char *details),
                            void *user, char *error, size_t error_size);

/* This environment variable multiplies the link's timeouts, for a board that is a slow simulation.
 */
#define HEDDLE_SLOWNESS_VARIABLE "HEDDLE_LINK_SLOWNESS"

/* A virtual board is a board's top level under Verilator, with its UART on a pseudo-terminal. */
struct heddle_virtual_board;

struct heddle_virtual_options {
    bool real_rate;       /* keep the board's baud rate, instead of 4 cycles a bit */
    bool netlist;         /* simulate the chip's cells, as Yosys connects them, not the RTL */
    uint32_t latency_us;  /* of the USB bridge, there and back; it shrinks as the bits do */
    uint32_t noise;       /* unless 0, one byte in this many is lost, changed or added, each way */
    uint32_t delay_ps;    /* from the FPGA to the SDRAM and back; 0 picks one by the seed */
    uint32_t sdram_bytes; /* of the chip; 0 is the smallest that the board comes with */
    uint64_t seed;
    const char *core; /* unless NULL, a SystemVerilog file whose heddle_core replaces the GPU */
    /* Called with one line of text before the model is built. May be NULL. */
    void (*progress)(void *user, const char *text);
    /* Called with each frame that the video socket sends: rows of red, green and blue bytes. May be
     * NULL. */
    void (*frame)(void *user, const uint8_t *pixels);
    void *user;
};

struct heddle_virtual_statistics {
    uint64_t cycles, bytes_to_board, bytes_from_board, damaged_bytes, frames;
    uint64_t payload_to_board, payload_from_board; /* in bytes */
    uint64_t submits, pictures;                    /* that the host has asked to run, and to show */
    uint32_t busy_cycles; /* of the core, as of the last reply; wraps round at 2^31 */
    uint32_t delay_ps;
    double cycles_per_byte; /* on the line */
};

/* The board is ready for a host when this returns. */
struct heddle_virtual_board *heddle_virtual_board_open(const struct heddle_board *board,
                                                       const struct heddle_virtual_options *options,
                                                       char *error, size_t error_size);
const char *heddle_virtual_board_port(const struct heddle_virtual_board *board);

/* Simulates for a few milliseconds. While nothing happens on the board, it sleeps instead, for at
 * most `sleep_ms`. False after a failed assertion, a broken rule of the SDRAM or a wrong video
 * signal. */
bool heddle_virtual_board_run(struct heddle_virtual_board *board, int sleep_ms, char *error,
                              size_t error_size);

/* Whether time has stopped. With video on, the last frame then shows all that the host did. */
bool heddle_virtual_board_is_idle(const struct heddle_virtual_board *board);

/* As if the board were unplugged and flashed again; the port stays. */
bool heddle_virtual_board_restart(struct heddle_virtual_board *board, char *error,
                                  size_t error_size);

struct heddle_virtual_statistics
heddle_virtual_board_statistics(const struct heddle_virtual_board *board);
void heddle_virtual_board_close(struct heddle_virtual_board *board);

#endif
