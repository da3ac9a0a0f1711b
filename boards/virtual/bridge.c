#include "boards/virtual/bridge.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "boards/serial/port.h"
#include "boards/virtual/random.h"

#define STOP_BIT (1U << 9)

bool bridge_open(struct bridge *bridge)
{
    /* The bridge keeps the host's end open too, or hosts that come and go would hang it up. */
    struct termios settings;
    bridge->line = true;
    bridge->slave = -1;
    bridge->master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (bridge->master < 0 || grantpt(bridge->master) || unlockpt(bridge->master) ||
        ptsname_r(bridge->master, bridge->path, sizeof bridge->path))
        return false;
    bridge->slave = open(bridge->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (bridge->slave < 0 || tcgetattr(bridge->slave, &settings))
        return false;
    cfmakeraw(&settings);
    return !tcsetattr(bridge->slave, TCSANOW, &settings);
}

void bridge_close(struct bridge *bridge)
{
    if (bridge->master >= 0)
        close(bridge->master);
    if (bridge->slave >= 0)
        close(bridge->slave);
}

static void put(struct bridge_buffer *buffer, uint8_t byte)
{
    if (buffer->count < sizeof buffer->bytes)
        buffer->bytes[buffer->count++] = byte;
}

static void put_with_noise(struct bridge *bridge, struct bridge_buffer *buffer, uint8_t byte)
{
    if (!bridge->noise || random_next(&bridge->random) % bridge->noise) {
        put(buffer, byte);
        return;
    }
    uint32_t choice = random_next(&bridge->random) % 3; /* 0 loses the byte */
    bridge->statistics->damaged_bytes++;
    if (choice > 0)
        put(buffer, byte ^ (1 + random_next(&bridge->random) % 255));
    if (choice > 1)
        put(buffer, byte);
}

static bool next_bit_is_due(const struct bridge *bridge, uint32_t *phase)
{
    *phase += bridge->baud;
    bool due = *phase >= bridge->clock_hz;
    *phase -= due ? bridge->clock_hz : 0;
    return due;
}

static void note_request_byte(struct bridge *bridge, uint8_t byte)
{
    size_t size = frame_decode(&bridge->requests, byte);
    if (size < sizeof(struct link_request_header))
        return;
    uint8_t operation = bridge->requests.bytes[offsetof(struct link_request_header, operation)];
    bridge->statistics->payload_to_board += size - sizeof(struct link_request_header);
    bridge->statistics->submits += operation == LINK_SUBMIT;
    bridge->statistics->pictures += operation == LINK_SHOW;
}

static void hold_reply_byte(struct bridge *bridge, uint8_t byte)
{
    struct link_reply_header reply;
    size_t size = frame_decode(&bridge->replies, byte);
    if (size >= sizeof reply) {
        memcpy(&reply, bridge->replies.bytes, sizeof reply);
        bridge->statistics->busy_cycles = reply.busy_cycles;
        bridge->statistics->payload_from_board += size - sizeof reply;
    }
    if (bridge->end_delayed - bridge->first_delayed < BRIDGE_DELAYED_BYTES)
        bridge->delayed[bridge->end_delayed++ % BRIDGE_DELAYED_BYTES] =
            (struct delayed_byte){ bridge->statistics->cycles + bridge->latency_cycles, byte };
}

static void release_reply_bytes(struct bridge *bridge)
{
    for (; bridge->first_delayed != bridge->end_delayed; bridge->first_delayed++) {
        struct delayed_byte byte = bridge->delayed[bridge->first_delayed % BRIDGE_DELAYED_BYTES];
        if (byte.due_cycle > bridge->statistics->cycles)
            break;
        put_with_noise(bridge, &bridge->from_board, byte.value);
    }
}

static void receive(struct bridge *bridge, bool line)
{
    if (!bridge->receive_bits) {
        bridge->receive_bits = line ? 0 : 2 * STOP_BIT;
        bridge->receive_phase = bridge->clock_hz / 2;
    } else if (next_bit_is_due(bridge, &bridge->receive_phase)) {
        bridge->receive_bits = bridge->receive_bits >> 1 | line << 10;
        if (bridge->receive_bits & 1) { /* under the stop bit, the data and the start bit */
            if (line)
                hold_reply_byte(bridge, bridge->receive_bits >> 2);
            bridge->statistics->bytes_from_board++;
            bridge->receive_bits = 0;
        }
    }
}

bool bridge_clock(struct bridge *bridge, bool from_board)
{
    receive(bridge, from_board);
    if (next_bit_is_due(bridge, &bridge->send_phase)) {
        if (!bridge->send_bits && bridge->next_to_board < bridge->to_board.count) {
            uint8_t byte = bridge->to_board.bytes[bridge->next_to_board++];
            bridge->send_bits = STOP_BIT | byte << 1;
            note_request_byte(bridge, byte);
        }
        bridge->line = !bridge->send_bits || bridge->send_bits & 1;
        bridge->send_bits >>= 1;
    }
    return bridge->line;
}

static void garble_at_wrong_rate(struct bridge *bridge, uint8_t *bytes, size_t count)
{
    if (!bridge->minds_rate || port_current_rate(bridge->slave) == bridge->baud)
        return;
    for (size_t i = 0; i < count; i++)
        bytes[i] = random_next(&bridge->random);
}

bool bridge_host_has_sent(const struct bridge *bridge, int wait_ms)
{
    struct pollfd port = { bridge->master, POLLIN };
    return poll(&port, 1, wait_ms) > 0 && port.revents & POLLIN;
}

static void take_from_host(struct bridge *bridge, int wait_ms)
{
    uint8_t bytes[BRIDGE_BUFFER_BYTES / 2]; /* noise may double them */
    if (!bridge_host_has_sent(bridge, wait_ms))
        return;
    ssize_t count = read(bridge->master, bytes, sizeof bytes);
    if (count <= 0)
        return;
    garble_at_wrong_rate(bridge, bytes, count);
    bridge->to_board.count = bridge->next_to_board = 0;
    bridge->statistics->bytes_to_board += count;
    for (ssize_t i = 0; i < count; i++)
        put_with_noise(bridge, &bridge->to_board, bytes[i]);
}

bool bridge_exchange(struct bridge *bridge, int wait_ms)
{
    struct bridge_buffer *replies = &bridge->from_board;
    bool active =
        bridge->first_delayed != bridge->end_delayed || bridge->receive_bits || bridge->send_bits;
    release_reply_bytes(bridge);
    if (replies->count) {
        garble_at_wrong_rate(bridge, replies->bytes, replies->count);
        /* As on a real bridge, what the host has no room for is lost. */
        (void)!write(bridge->master, replies->bytes, replies->count);
        replies->count = 0;
    }
    if (bridge->next_to_board == bridge->to_board.count)
        take_from_host(bridge, active ? 0 : wait_ms);
    return active || bridge->next_to_board < bridge->to_board.count;
}
