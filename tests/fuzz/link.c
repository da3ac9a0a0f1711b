/* Whatever a port says, attaching a board succeeds or fails with a message.
 *
 * The input is a list of pieces, each a length and flags in two bytes and then its bytes. A piece
 * with no flag goes out as a sound frame. After the last, the line goes dead. */
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

#include "backend-rtl/isa/isa.h"
#include "boards/serial/attach.h"
#include "tests/frontend/modules.h"
#include "tests/fuzz/target.h"

enum {
    AS_IT_IS = 0x8000,
    CHANGES_TO_IDENTITY = 0x4000, /* its payload is combined with a right one by exclusive or */
    MAX_PIECE_BYTES = 512,
    MAX_PIECES = 100
};

bool accepted;

static struct link board;
static int ends[2];

int open_port(void) __asm__("__wrap_port_open");
bool set_rate(void) __asm__("__wrap_port_set_rate");

int open_port(void)
{
    board.next_id = board.oldest_id = 0;
    return ends[0];
}

bool set_rate(void)
{
    return true;
}

static void send_frame(const uint8_t *bytes, size_t size, bool changes_identity)
{
    static struct link_identity right;
    if (!right.version)
        right = (struct link_identity){ LINK_VERSION, 1, ISA_HASH, .config = default_config() };
    uint8_t frame[MAX_PIECE_BYTES + FRAME_CHECKSUM_BYTES], line[2 * sizeof frame + 1], *end = line;
    memcpy(frame, bytes, size);
    for (size_t i = 0; changes_identity && i < LINK_IDENTITY_BYTES; i++)
        if (LINK_REPLY_HEADER_BYTES + i < size)
            frame[LINK_REPLY_HEADER_BYTES + i] ^= ((const uint8_t *)&right)[i];
    uint32_t checksum = crc32(0, frame, size);
    memcpy(frame + size, &checksum, sizeof checksum);
    for (size_t i = 0; i < size + sizeof checksum; i++) {
        bool is_escaped = frame[i] == LINK_FLAG || frame[i] == LINK_ESCAPE;
        if (is_escaped)
            *end++ = LINK_ESCAPE;
        *end++ = frame[i] ^ (is_escaped ? LINK_ESCAPED_BITS : 0);
    }
    *end++ = LINK_FLAG;
    send(ends[1], line, end - line, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    REQUIRE(!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), "no sockets");
    const uint8_t *end = data + size;
    for (int piece = 0; piece < MAX_PIECES && end - data > 2; piece++) {
        unsigned header = data[0] | data[1] << 8;
        size_t length = MIN(header % MAX_PIECE_BYTES, end - data - 2);
        if (header & AS_IT_IS)
            send(ends[1], data + 2, length, 0);
        else
            send_frame(data + 2, length, header & CHANGES_TO_IDENTITY);
        data += 2 + length;
    }
    shutdown(ends[1], SHUT_WR);

    static uint8_t memory[3 * FRAME_MAX_UNITS * LINK_UNIT_BYTES];
    accepted = link_open(&board, "port") && attach_check_identity(&board) &&
               attach_reset_core(&board) && attach_measure_memory(&board) &&
               link_start_read(&board, LINK_READ, 0, memory, sizeof memory) && link_finish(&board);
    REQUIRE(accepted || *board.error, "it failed in silence");
    link_close(&board);
    close(ends[1]);
    return 0;
}
