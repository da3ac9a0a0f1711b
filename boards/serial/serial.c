#include "boards/serial/serial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "backend-rtl/device/layouts.h"
#include "boards/fail.h"
#include "boards/serial/attach.h"
#include "boards/serial/mirror.h"
#include "heddle/board.h"

#define MAX_POLL_GAP_NS 5000000
#define SWAP_POLL_GAP_NS 500000

static_assert(DEVICE_CODE_ALIGNMENT == MIRROR_BLOCK_BYTES, "the alignment of shared ranges");
static_assert(DEVICE_PICTURE_WIDTH == HEDDLE_SCREEN_WIDTH &&
                  DEVICE_PICTURE_HEIGHT == HEDDLE_SCREEN_HEIGHT,
              "one video mode");

struct serial_device {
    struct device device;
    struct link link;
    struct mirror mirror;
    struct link_identity as_flashed; /* before its memory was measured */
    enum device_status status;
    bool parity;         /* of the last submit */
    unsigned page_shift; /* likewise */
    uint64_t submit_ns, cycles;
    uint32_t counted_cycles; /* the board's counter, when it was last added to `cycles` */
};

#define REFUSE(device, ...) fail((device)->error, sizeof(device)->error, __VA_ARGS__)

static bool lose_link(struct serial_device *serial)
{
    serial->status = DEVICE_LOST;
    return REFUSE(&serial->device, "%s", serial->link.error);
}

/* Takes in the latest reply. */
static bool follow_status(struct serial_device *serial)
{
    struct link *link = &serial->link;
    if (!link_status(link, LINK_STATUS_ATTACHED_BIT) ||
        link_status(link, LINK_STATUS_PARITY_BIT) != serial->parity)
        return fail(link->error, sizeof link->error,
                    "the board on %s was reset or flashed while it was in use", link->path);
    serial->cycles += (link->busy_cycles - serial->counted_cycles) % (1U << LINK_CYCLE_BITS);
    serial->counted_cycles = link->busy_cycles;
    return true;
}

static bool poll_board(struct serial_device *serial)
{
    return link_call(&serial->link, (struct link_request){ .header.operation = LINK_READ }) &&
           follow_status(serial);
}

static bool check_range(struct device *device, uint32_t address, size_t bytes)
{
    return mirror_is_shared(&((struct serial_device *)device)->mirror, address, bytes) ||
           REFUSE(device, "%zu bytes at 0x%x do not lie in shared memory", bytes, address);
}

static bool read_shared(struct device *device, uint32_t address, void *data, size_t bytes)
{
    return check_range(device, address, bytes) && memcpy(data, device->mapped + address, bytes);
}

static bool write_shared(struct device *device, uint32_t address, const void *data, size_t bytes)
{
    return check_range(device, address, bytes) && memcpy(device->mapped + address, data, bytes);
}

static void share(struct device *device, uint32_t address, uint32_t bytes, bool shared)
{
    mirror_share(&((struct serial_device *)device)->mirror, address, bytes, shared);
}

static bool submit(struct device *device, uint32_t commands)
{
    struct serial_device *serial = (struct serial_device *)device;
    if (serial->status != DEVICE_DONE)
        return serial->status == DEVICE_BUSY && REFUSE(device, "the last submit has not finished");
    if (commands % DEVICE_RECORD_BYTES)
        return REFUSE(device, "commands at 0x%x are not aligned", commands);

    serial->parity = !serial->parity;
    serial->page_shift = mirror_page_shift(&serial->mirror);
    struct link_request request = { { .operation = LINK_SUBMIT,
                                      .argument = serial->page_shift << 1 | serial->parity,
                                      .address = commands / LINK_UNIT_BYTES } };
    if (!mirror_upload(&serial->mirror, &serial->link) || !link_call(&serial->link, request) ||
        !follow_status(serial))
        return lose_link(serial);
    serial->submit_ns = link_now_ns();
    serial->status = DEVICE_BUSY;
    return true;
}

static enum device_status wait_for_board(struct device *device, uint64_t timeout_ns)
{
    struct serial_device *serial = (struct serial_device *)device;
    uint64_t start = link_now_ns();
    while (serial->status == DEVICE_BUSY) {
        bool finished = false;
        if (!mirror_poll(&serial->mirror, &serial->link, serial->page_shift, &finished) ||
            !follow_status(serial))
            lose_link(serial);
        else if (finished)
            serial->status = DEVICE_DONE;

        uint64_t now = link_now_ns();
        if (serial->status != DEVICE_BUSY || now - start >= timeout_ns)
            break;
        /* Asking less often as a run gets longer delays its end by a small fraction. */
        uint64_t gap = MIN((now - serial->submit_ns) / 64, MAX_POLL_GAP_NS);
        nanosleep(&(struct timespec){ .tv_nsec = (long)gap }, NULL);
    }
    return serial->status;
}

static bool show(struct device *device, uint32_t picture)
{
    struct serial_device *serial = (struct serial_device *)device;
    struct link_request request = { { .operation = LINK_SHOW,
                                      .address = picture / LINK_UNIT_BYTES } };
    if (!device->has_screen)
        return REFUSE(device, "this board has no video");
    if (picture % LINK_UNIT_BYTES || picture + DEVICE_PICTURE_BYTES > device->config.memory_bytes)
        return REFUSE(device, "a picture at 0x%x is not aligned, or not in memory", picture);
    return serial->status != DEVICE_LOST &&
           ((link_start(&serial->link, request) && link_send(&serial->link)) || lose_link(serial));
}

static enum device_status wait_for_screen(struct device *device, uint64_t timeout_ns)
{
    struct serial_device *serial = (struct serial_device *)device;
    uint64_t start = link_now_ns();
    if (serial->status != DEVICE_LOST && !(link_finish(&serial->link) && follow_status(serial)))
        lose_link(serial);
    while (serial->status != DEVICE_LOST && serial->link.swapping) {
        if (!poll_board(serial))
            lose_link(serial);
        else if (serial->link.swapping && link_now_ns() - start >= timeout_ns)
            return DEVICE_BUSY;
        else if (serial->link.swapping)
            nanosleep(&(struct timespec){ .tv_nsec = SWAP_POLL_GAP_NS }, NULL);
    }
    return serial->status == DEVICE_LOST ? DEVICE_LOST : DEVICE_DONE;
}

static uint64_t busy_cycles(struct device *device)
{
    return ((struct serial_device *)device)->cycles;
}

/* The core still runs, so words that are read later may be newer. */
static size_t inspect(struct device *device, struct device_warp warps[DEVICE_MAX_WARPS])
{
    struct serial_device *serial = (struct serial_device *)device;
    (void)warps;
    if (serial->status == DEVICE_BUSY &&
        !mirror_read_back(&serial->mirror, &serial->link, serial->page_shift))
        lose_link(serial);
    return 0;
}

static bool stop_core(struct serial_device *serial)
{
    serial->parity = false;
    serial->status = DEVICE_DONE;
    if (!attach_reset_core(&serial->link))
        return false;
    serial->counted_cycles = serial->link.busy_cycles;
    return true;
}

static bool reset(struct device *device)
{
    struct serial_device *serial = (struct serial_device *)device;
    struct link *link = &serial->link;
    struct link_identity now;
    *device->error = 0;
    mirror_distrust_board(&serial->mirror);
    if (!link_start_read(link, LINK_IDENTIFY, 0, &now, LINK_IDENTITY_BYTES) || !link_finish(link))
        return lose_link(serial);
    if (memcmp(&now, &serial->as_flashed, LINK_IDENTITY_BYTES) != 0) {
        serial->status = DEVICE_LOST;
        return REFUSE(device, "the board on %s now has another bitstream", link->path);
    }
    return stop_core(serial) || lose_link(serial);
}

static void close_port(struct device *device)
{
    struct serial_device *serial = (struct serial_device *)device;
    link_close(&serial->link);
    mirror_destroy(&serial->mirror);
    free(serial);
}

static bool attach(struct serial_device *serial, const char *port)
{
    struct link *link = &serial->link;
    if (!link_open(link, port) || !attach_check_identity(link))
        return false;
    serial->as_flashed = link->identity;
    return stop_core(serial) && attach_measure_memory(link) &&
           (mirror_create(&serial->mirror, link->identity.config.memory_bytes) ||
            fail(link->error, sizeof link->error, "out of memory"));
}

struct device *serial_open(const char *port, char *error, size_t error_size)
{
    static const struct device_ops ops = {
        read_shared, write_shared, submit, wait_for_board,  busy_cycles, reset,
        close_port,  share,        show,   wait_for_screen, inspect,
    };
    struct serial_device *serial = calloc(1, sizeof *serial);
    if (serial && attach(serial, port)) {
        const struct link_identity *identity = &serial->link.identity;
        serial->device = (struct device){ &ops,
                                          identity->config,
                                          identity->isa_hash,
                                          .counts_cycles = true,
                                          .has_screen = identity->has_video,
                                          .mapped = serial->mirror.mapped };
        return &serial->device;
    }
    fail(error, error_size, "%s", serial ? serial->link.error : "out of memory");
    if (serial)
        close_port(&serial->device);
    return NULL;
}

uint32_t serial_page_bytes(const struct heddle_config *config)
{
    uint32_t page = LINK_PAGE_BYTES;
    while (page < config->memory_bytes / (8 * LINK_MAP_BYTES))
        page *= 2;
    return page;
}

const char *serial_port_of(const char *device_name)
{
    static const char prefix[] = "serial:";
    return strncmp(device_name, prefix, strlen(prefix)) ? NULL : device_name + strlen(prefix);
}

bool serial_identify(const char *port, struct serial_board *board, char *error, size_t error_size)
{
    struct device *device = serial_open(port, error, error_size);
    if (!device)
        return false;
    const struct link_identity *identity = &((struct serial_device *)device)->link.identity;
    *board = (struct serial_board){ .clock_hz = identity->clock_hz, .config = device->config };
    board->has_screen = device->has_screen;
    stpcpy(board->name, identity->board);
    close_port(device);
    return true;
}
