/* bridge.h: a USB serial bridge, with a pseudo-terminal on one side and the bits of a UART on the
 * other. It is clocked with the board. */
#ifndef HEDDLE_BOARDS_BRIDGE_H
#define HEDDLE_BOARDS_BRIDGE_H

#include "boards/serial/frame.h"
#include "heddle/board.h"

#define BRIDGE_BUFFER_BYTES 1024
#define BRIDGE_DELAYED_BYTES 4096 /* what the fastest line sends in the longest latency */

struct bridge_buffer {
    uint8_t bytes[BRIDGE_BUFFER_BYTES];
    size_t count;
};

struct bridge {
    /* Set these before bridge_open. */
    uint32_t clock_hz, baud, noise;
    bool minds_rate; /* a port that is set to another rate garbles every byte */
    uint64_t random;
    uint32_t latency_cycles; /* for which it holds each byte from the board */

    int master, slave;
    char path[64];
    struct bridge_buffer to_board, from_board;
    size_t next_to_board;
    struct delayed_byte {
        uint64_t due_cycle;
        uint8_t value;
    } delayed[BRIDGE_DELAYED_BYTES];
    uint32_t first_delayed, end_delayed;    /* they wrap round */
    struct frame_decoder requests, replies; /* for the statistics */
    /* A phase passes clock_hz once a bit. The bits lie under a marking one. */
    uint32_t send_phase, send_bits, receive_phase, receive_bits;
    bool line;
    struct heddle_virtual_statistics *statistics;
};

/* Sets errno on failure. bridge_close must follow either way. */
bool bridge_open(struct bridge *bridge);
void bridge_close(struct bridge *bridge);

/* One clock cycle: takes the FPGA's transmit pin and gives its receive pin. */
bool bridge_clock(struct bridge *bridge, bool from_board);

/* Whether the port holds bytes that the next exchange will take. */
bool bridge_host_has_sent(const struct bridge *bridge, int wait_ms);

/* Trades bytes with the host, for which it waits up to `wait_ms`. True unless both lines are idle.
 */
bool bridge_exchange(struct bridge *bridge, int wait_ms);

#endif
