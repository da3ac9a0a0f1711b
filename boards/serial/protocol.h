/* protocol.h: what the host and a board say over the serial line. The RTL gets these constants
 * through heddle_board_pkg.
 *
 * A frame is its bytes and their CRC-32, escaped as in HDLC, and then a flag. Numbers are
 * little-endian. The board serves requests in order, replies once to each, and ignores damaged
 * ones. Every request but a submit does no harm when repeated, and a submit carries a parity. */
#ifndef HEDDLE_BOARDS_PROTOCOL_H
#define HEDDLE_BOARDS_PROTOCOL_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#include "heddle/config.h"

// clang-format off
#define LINK_CONSTANTS(X) \
    X(LINK_FLAG, 0x7e) \
    X(LINK_ESCAPE, 0x7d) \
    X(LINK_ESCAPED_BITS, 0x20) \
    /* Operations. The reply holds `count` units from `address`, unless a line says otherwise. */ \
    X(LINK_IDENTIFY, 0) /* of struct link_identity */ \
    X(LINK_READ, 1)     /* of memory; with a count of 0, this only asks for the status */ \
    X(LINK_READ_MAP, 2) /* of the map: a bit for each page written since the last submit */ \
    X(LINK_WRITE, 3)    /* stores the payload's units, the first of them 1 + count times */ \
    X(LINK_RESET, 4)    /* holds the core in reset during a read, which flushes the core's own */ \
    X(LINK_SUBMIT, 5)   /* runs the commands at `address`; argument: page shift << 1 | parity */ \
    X(LINK_SHOW, 6)     /* scans out the picture at `address` from the next frame until a reset */ \
    /* The status byte. */ \
    X(LINK_STATUS_BUSY_BIT, 0) \
    X(LINK_STATUS_ATTACHED_BIT, 1) /* there has been a LINK_RESET since the board's own reset */ \
    X(LINK_STATUS_PARITY_BIT, 2)   /* of the last submit that ran; 0 after LINK_RESET */ \
    X(LINK_STATUS_MEMORY_FAILED_BIT, 3) \
    X(LINK_STATUS_CAPTURE_BIT, 4)  /* and the rest: the SDRAM's capture_t */ \
    /* Sizes. */ \
    X(LINK_REPLY_HEADER_BYTES, 7) \
    X(LINK_QUEUE_BYTES, 2048)      /* of requests that the board can hold */ \
    X(LINK_IDENTITY_BYTES, 128) \
    X(LINK_MAP_BYTES, 2048) \
    X(LINK_PAGE_BYTES, 128)        /* with a page shift of 0 */

#define LINK_DECLARE_CONSTANT(name, value) name = (value),
enum { LINK_CONSTANTS(LINK_DECLARE_CONSTANT) };
// clang-format on

#define LINK_UNIT_BYTES 16
#define LINK_MAX_PAGE_SHIFT 7
#define LINK_CYCLE_BITS 31

/* Raise this with any change to this file or to struct heddle_config. */
#define LINK_VERSION 3

struct __attribute__((packed)) link_request_header {
    uint16_t id; /* returned in the reply */
    uint8_t operation, argument;
    uint16_t count;
    uint32_t address; /* in units */
};

struct __attribute__((packed)) link_reply_header {
    uint16_t id;
    uint8_t status;
    uint32_t busy_cycles : LINK_CYCLE_BITS; /* wraps around */
    uint32_t swapping : 1; /* the picture before the last LINK_SHOW is still read */
};

/* A board holds the first LINK_IDENTITY_BYTES, and zeros for the config's tuning. */
struct link_identity {
    uint32_t version, clock_hz;
    uint64_t isa_hash;
    char board[28];
    uint16_t memory_is_bram, has_video;
    struct heddle_config config;
};

static_assert(sizeof(struct link_reply_header) == LINK_REPLY_HEADER_BYTES, "as the RTL sends it");
static_assert(offsetof(struct link_identity, config.tuning) <= LINK_IDENTITY_BYTES &&
                  LINK_IDENTITY_BYTES <= sizeof(struct link_identity),
              "as the RTL stores it");

#endif
