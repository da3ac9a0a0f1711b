/* link.h: requests to a board, repeated until they are answered.
 *
 * Requests overlap, and may take effect in any order until link_finish. Each transmission has a new
 * id and the board replies in order, so a reply proves that the unanswered ones before it are lost.
 * Silence proves nothing, since the board may only be slow: it is met with an empty request. */
#ifndef HEDDLE_BOARDS_LINK_H
#define HEDDLE_BOARDS_LINK_H

#include <stdbool.h>

#include "boards/serial/frame.h"

#define LINK_SLOTS 64

struct link_request {
    struct link_request_header header; /* the link sets the id */
    /* These must last until link_finish. */
    const void *payload;
    size_t payload_bytes;
    void *reply; /* gets `count` units; NULL for a request that asks for none */
};

struct link {
    int port;
    char path[256];
    uint32_t baud;
    uint32_t slowness; /* multiplies every timeout */
    struct link_identity identity;

    /* From the latest reply. */
    uint8_t status;
    uint32_t busy_cycles;
    bool swapping;

    struct link_slot {
        struct link_request request;
        enum { SLOT_FREE, SLOT_UNSENT, SLOT_SENT } state;
    } slots[LINK_SLOTS];
    uint16_t next_id, oldest_id; /* of those that may still be answered */
    size_t window_bytes;
    uint64_t last_news_ns, usual_gap_ns;
    uint32_t losses_in_a_row;
    uint64_t requests, repeats, busy_replies;
    struct frame_decoder decoder;
    char error[400];
};

/* Opens the port, finds the board's rate, and reads its identity. */
bool link_open(struct link *link, const char *path);
void link_close(struct link *link);

/* Both wait as need be. After a failure, all unfinished requests are forgotten. */
bool link_start(struct link *link, struct link_request request);
bool link_finish(struct link *link);
/* Sends what the window has room for, and does not wait. */
bool link_send(struct link *link);

/* link_start for any whole number of units. Repeated units are sent once. */
bool link_start_write(struct link *link, uint32_t address, const void *data, size_t bytes);
bool link_start_read(struct link *link, uint8_t operation, uint32_t address, void *data,
                     size_t bytes);

static inline bool link_call(struct link *link, struct link_request request)
{
    return link_start(link, request) && link_finish(link);
}

static inline bool link_status(const struct link *link, int bit)
{
    return link->status >> bit & 1;
}

uint64_t link_now_ns(void);

#endif
