/* on_board.h: what only a whole virtual board can tell, in its own time: the frames that it shows,
 * and what its serial link carries. Its USB bridge holds each reply for a millisecond. */
#ifndef CLI_ON_BOARD_H
#define CLI_ON_BOARD_H

#include "cli/bench/bench.h"

struct screen_figures {
    double clock_mhz;
    uint64_t cycles;     /* for which the core runs in a frame, beside scan-out */
    double link_seconds; /* for which it does not */
    double frames_per_second;
    uint64_t wrong_pixels; /* on the video socket, against what `emu` draws */
};

/* Why vkcube cannot be measured here, or NULL. */
const char *screen_obstacle(void);
/* vkcube at the screen's size, on BENCH_BOARD at this clock, or at its own for 0. The figures are
 * those of a frame whose swapchain image has been drawn before. */
const struct screen_figures *measure_screen(uint32_t clock_mhz);

struct link_figures {
    double share_to_board, share_from_board; /* payload, of baud / 10 */
    uint64_t repeated_bytes;                 /* of payload that a repeated dispatch sends */
    bool is_wrong;                           /* the data did not come back as it went */
};

const struct link_figures *measure_link(uint32_t clock_mhz);

#endif
