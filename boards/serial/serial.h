/* serial.h: the device `serial:PORT`, a board at the end of a serial line.
 *
 * Its `mapped` memory is a copy on the host. `submit` sends what has changed in the shared ranges,
 * and `wait` brings back what the core wrote there, which may take it past its timeout. `reset`
 * drops the writes of the submit that it abandons. */
#ifndef HEDDLE_BOARDS_SERIAL_H
#define HEDDLE_BOARDS_SERIAL_H

#include "backend-rtl/device/device.h"

/* The port in a device's name; NULL for any other kind of device. */
const char *serial_port_of(const char *device_name);

struct serial_board {
    char name[32];
    uint32_t clock_hz;
    bool has_screen;
    struct heddle_config config;
};

/* Opens the port just long enough to learn what is there. */
bool serial_identify(const char *port, struct serial_board *board, char *error, size_t error_size);

/* The config is the board's own. Until `close`, any other opener is told "device busy". */
struct device *serial_open(const char *port, char *error, size_t error_size);

/* The smallest page in which a board can track writes to all of its memory. */
uint32_t serial_page_bytes(const struct heddle_config *config);

#endif
