#include "boards/serial/link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "boards/fail.h"
#include "boards/serial/port.h"
#include "heddle/board.h"

#define MS 1000000ULL
#define MIN_PATIENCE_NS (4 * MS)
#define MAX_PATIENCE_NS (500 * MS)
#define GIVE_UP_NS (15000 * MS)
#define MAX_LOSSES_IN_A_ROW 50 /* one burst counts once */
#define FIRST_GREETING_NS (25 * MS)
#define GREETING_ROUNDS 5
#define MAX_SLOWNESS 10000

/* What a frame adds to its data in the board's queue. */
#define OVERHEAD_BYTES (sizeof(struct link_request_header) + FRAME_CHECKSUM_BYTES + 1)
#define MIN_WINDOW_BYTES (FRAME_MAX_BYTES + 1)
#define MAX_WINDOW_BYTES (LINK_QUEUE_BYTES - 8 * OVERHEAD_BYTES) /* with room for probes */

#define MIN_FILL_UNITS 3
#define MAX_FILL_UNITS 4096 /* so that even a simulated board soon replies */

#define FOR_EACH_SLOT(slot, link)                                                                  \
    for (struct link_slot * (slot) = (link)->slots; (slot) < (link)->slots + LINK_SLOTS; (slot)++)

#define LINK_FAIL(link, ...)                                                                       \
    (forget_requests(link), fail((link)->error, sizeof(link)->error, __VA_ARGS__))

uint64_t link_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static void forget_requests(struct link *link)
{
    memset(link->slots, 0, sizeof link->slots);
    link->oldest_id = link->next_id;
    link->losses_in_a_row = 0;
}

static bool fail_unplugged(struct link *link)
{
    return LINK_FAIL(link, "lost %s: the board was unplugged or switched off", link->path);
}

static size_t reply_bytes(const struct link_request *request)
{
    return request->reply ? request->header.count * LINK_UNIT_BYTES : 0;
}

/* A request's share of the window, which guards the board's queue and the bridge's alike. */
static size_t cost(const struct link_request *request)
{
    return OVERHEAD_BYTES + request->payload_bytes + reply_bytes(request);
}

/* What the port has no room for is dropped, and is repeated like anything else that gets lost. */
static bool transmit(struct link *link, struct link_request *request)
{
    uint8_t line[FRAME_MAX_LINE_BYTES];
    request->header.id = link->next_id++;
    size_t size = frame_encode(&request->header, request->payload, request->payload_bytes, line);
    return write(link->port, line, size) >= 0 || errno == EAGAIN || errno == EINTR ||
           fail_unplugged(link);
}

static bool probe(struct link *link)
{
    return transmit(link, &(struct link_request){ .header.operation = LINK_READ });
}

bool link_send(struct link *link)
{
    size_t used = 0;
    FOR_EACH_SLOT (slot, link)
        used += slot->state == SLOT_SENT ? cost(&slot->request) : 0;
    if (!used)
        link->last_news_ns = link_now_ns();
    FOR_EACH_SLOT (slot, link) {
        if (slot->state != SLOT_UNSENT)
            continue;
        used += cost(&slot->request);
        if (used > link->window_bytes)
            break;
        slot->state = SLOT_SENT;
        if (!transmit(link, &slot->request))
            return false;
    }
    return true;
}

static void complete(struct link *link, struct link_slot *slot, const uint8_t *data)
{
    if (slot->request.reply)
        memcpy(slot->request.reply, data, reply_bytes(&slot->request));
    slot->state = SLOT_FREE;
    link->losses_in_a_row = 0;
    link->window_bytes = MIN(link->window_bytes + MIN_WINDOW_BYTES / 2, MAX_WINDOW_BYTES);
    link->usual_gap_ns = (3 * link->usual_gap_ns + link_now_ns() - link->last_news_ns) / 4;
}

/* A loss may mean that the bridge's buffer has overflowed, so it narrows the window. */
static void repeat(struct link *link, struct link_slot *slot)
{
    slot->state = SLOT_UNSENT;
    link->repeats++;
    link->window_bytes = MAX(link->window_bytes * 3 / 4, MIN_WINDOW_BYTES);
}

/* False for a frame that answers none of our requests, such as one meant for an earlier host. */
static bool accept_reply(struct link *link, const uint8_t *frame, size_t size)
{
    struct link_reply_header reply;
    memcpy(&reply, frame, sizeof reply);
    uint16_t place = reply.id - link->oldest_id;
    if (size % LINK_UNIT_BYTES != sizeof reply ||
        place >= (uint16_t)(link->next_id - link->oldest_id))
        return false;

    uint64_t repeats = link->repeats;
    FOR_EACH_SLOT (slot, link) {
        uint16_t slot_place = slot->request.header.id - link->oldest_id;
        if (slot->state != SLOT_SENT || slot_place > place)
            continue;
        if (slot_place == place && size == sizeof reply + reply_bytes(&slot->request))
            complete(link, slot, frame + sizeof reply);
        else
            repeat(link, slot);
    }
    link->losses_in_a_row += link->repeats != repeats;
    link->oldest_id = reply.id + 1;
    link->status = reply.status;
    link->busy_replies += link_status(link, LINK_STATUS_BUSY_BIT);
    link->busy_cycles = reply.busy_cycles;
    link->swapping = reply.swapping;
    link->last_news_ns = link_now_ns();
    return true;
}

enum news { NEWS_NONE, NEWS_REPLY, NEWS_FAILURE };

static enum news listen_for(struct link *link, uint64_t duration_ns)
{
    uint64_t now = link_now_ns(), deadline = now + duration_ns;
    enum news news = NEWS_NONE;
    for (; news == NEWS_NONE && now < deadline; now = link_now_ns()) {
        struct pollfd port = { link->port, POLLIN };
        if (poll(&port, 1, (int)((deadline - now + MS - 1) / MS)) <= 0)
            continue;
        uint8_t line[4096];
        ssize_t count = read(link->port, line, sizeof line);
        if (!count || (count < 0 && errno != EAGAIN && errno != EINTR)) {
            fail_unplugged(link);
            return NEWS_FAILURE;
        }
        for (ssize_t i = 0; i < count; i++) {
            size_t size = frame_decode(&link->decoder, line[i]);
            if (size && accept_reply(link, link->decoder.bytes, size))
                news = NEWS_REPLY;
        }
    }
    return news;
}

/* Sends what it can, and waits for a reply. Time for which this process was stopped does not count
 * against the board. */
static bool advance(struct link *link)
{
    if (link->losses_in_a_row > MAX_LOSSES_IN_A_ROW)
        return LINK_FAIL(link,
                         "the link on %s loses nearly everything: try another cable, or flash the "
                         "board with a lower rate, such as --set baud=115200",
                         link->path);
    if (!link_send(link))
        return false;
    uint64_t frame_ns = FRAME_MAX_BYTES * 10 * 1000 * MS / link->baud;
    uint64_t patience = MIN_PATIENCE_NS * link->slowness + 2 * MAX(frame_ns, link->usual_gap_ns);
    for (uint64_t waited = 0; waited < GIVE_UP_NS * link->slowness;
         waited += patience, patience *= 2) {
        patience = MIN(patience, MAX_PATIENCE_NS * link->slowness);
        enum news news = listen_for(link, patience);
        if (news != NEWS_NONE || !probe(link))
            return news == NEWS_REPLY;
    }
    return LINK_FAIL(link, "the board on %s has stopped answering: run heddle flash again",
                     link->path);
}

static struct link_slot *find_slot(struct link *link, unsigned state)
{
    FOR_EACH_SLOT (slot, link) {
        if (slot->state == state)
            return slot;
    }
    return NULL;
}

bool link_start(struct link *link, struct link_request request)
{
    struct link_slot *slot;
    while (!(slot = find_slot(link, SLOT_FREE))) {
        if (!advance(link))
            return false;
    }
    *slot = (struct link_slot){ request, SLOT_UNSENT };
    link->requests++;
    return true;
}

bool link_finish(struct link *link)
{
    while (find_slot(link, SLOT_UNSENT) || find_slot(link, SLOT_SENT)) {
        if (!advance(link))
            return false;
    }
    return true;
}

/* How many units equal the first, up to a limit. */
static size_t run_length(const uint8_t *units, size_t limit)
{
    size_t length = 1;
    while (length < limit && !memcmp(units, units + length * LINK_UNIT_BYTES, LINK_UNIT_BYTES))
        length++;
    return length;
}

bool link_start_write(struct link *link, uint32_t address, const void *data, size_t bytes)
{
    const uint8_t *units = data;
    for (size_t done = 0, total = bytes / LINK_UNIT_BYTES; done < total;) {
        /* A frame is a run, sent as its last unit, and then what comes before the next run. */
        size_t first =
            done + run_length(units + done * LINK_UNIT_BYTES, MIN(total - done, MAX_FILL_UNITS)) -
            1;
        size_t end = first + 1;
        while (end < MIN(total, first + FRAME_MAX_UNITS) &&
               run_length(units + end * LINK_UNIT_BYTES, MIN(total - end, MIN_FILL_UNITS)) <
                   MIN_FILL_UNITS)
            end++;
        struct link_request request = {
            { .operation = LINK_WRITE,
              .count = first - done,
              .address = address / LINK_UNIT_BYTES + done },
            units + first * LINK_UNIT_BYTES,
            (end - first) * LINK_UNIT_BYTES,
        };
        if (!link_start(link, request))
            return false;
        done = end;
    }
    return true;
}

bool link_start_read(struct link *link, uint8_t operation, uint32_t address, void *data,
                     size_t bytes)
{
    for (size_t done = 0; done < bytes; done += FRAME_MAX_UNITS * LINK_UNIT_BYTES) {
        struct link_request request = {
            { .operation = operation,
              .count = MIN((bytes - done) / LINK_UNIT_BYTES, FRAME_MAX_UNITS),
              .address = (address + done) / LINK_UNIT_BYTES },
            .reply = (uint8_t *)data + done,
        };
        if (!link_start(link, request))
            return false;
    }
    return true;
}

/* The rate is fixed in the bitstream, so each is tried in turn, with growing patience. */
static bool find_rate(struct link *link)
{
    uint32_t tried[GREETING_ROUNDS * PORT_RATES];
    uint16_t first_id = link->next_id;
    for (size_t i = 0, count = 0; i < GREETING_ROUNDS * PORT_RATES; i++) {
        tried[count] = port_rate(i % PORT_RATES);
        if (!port_set_rate(link->port, tried[count]))
            continue;
        count++;
        enum news news =
            probe(link) ? listen_for(link, FIRST_GREETING_NS * link->slowness << i / PORT_RATES)
                        : NEWS_FAILURE;
        if (news == NEWS_FAILURE)
            return false;
        if (news == NEWS_REPLY) {
            /* It may be a late reply, to a request that went out at an earlier rate. */
            link->baud = tried[(uint16_t)(link->oldest_id - 1 - first_id)];
            return port_set_rate(link->port, link->baud) || fail_unplugged(link);
        }
    }
    return LINK_FAIL(link,
                     "no Heddle board answers on %s: check that this is the board's port, and run "
                     "heddle flash (a bitstream in SRAM is gone after a power cycle)",
                     link->path);
}

bool link_open(struct link *link, const char *path)
{
    /* The first id is arbitrary, so that replies to a host that was killed are not taken as ours.
     */
    uint16_t id = link_now_ns();
    *link = (struct link){ .next_id = id, .oldest_id = id, .window_bytes = MAX_WINDOW_BYTES };
    const char *slowness = getenv(HEDDLE_SLOWNESS_VARIABLE);
    link->slowness = MIN(MAX(slowness ? strtoul(slowness, NULL, 10) : 1, 1), MAX_SLOWNESS);
    snprintf(link->path, sizeof link->path, "%s", path);
    link->port = port_open(path, link->error, sizeof link->error);
    return link->port >= 0 && find_rate(link) &&
           link_start_read(link, LINK_IDENTIFY, 0, &link->identity, LINK_IDENTITY_BYTES) &&
           link_finish(link);
}

void link_close(struct link *link)
{
    if (link->port >= 0)
        close(link->port);
    link->port = -1;
}
