/* Synthesis: the area of a core, a board's bitstream, and the core as plain Verilog. Each result is
 * kept in the user's cache. A tool comes from PATH if it is recent enough there, and is otherwise
 * installed in the cache. */
#ifndef HEDDLE_SYNTH_H
#define HEDDLE_SYNTH_H

#include "heddle/board.h"

/* How a slow call reports. Either callback may be NULL. */
struct heddle_job {
    void (*step)(void *user, const char *text);     /* as it starts, such as "Installing Yosys" */
    void (*activity)(void *user, const char *line); /* a tool's latest output; "" when it ends */
    void *user;
    bool cached_only; /* fail, rather than install a tool or make a result that the cache lacks */
    char error[4096]; /* one line, after a failure */
};

struct heddle_area {
    uint32_t luts; /* LUT4s, with those that carry and LUT-RAM cells take */
    uint32_t flops;
    uint32_t block_rams;
    uint32_t dsps; /* 18 x 18 multipliers */
};

/* All the instances of one RTL module, less the other units inside them. */
struct heddle_unit_area {
    char name[48];
    uint32_t instances;
    struct heddle_area area;
};

#define HEDDLE_SYNTH_MAX_UNITS 64

struct heddle_synth_report {
    struct heddle_area total;                              /* the sum of the units */
    struct heddle_unit_area units[HEDDLE_SYNTH_MAX_UNITS]; /* most LUTs first */
    uint32_t unit_count;
    const char *chip;
    struct heddle_area available; /* on that chip */
    char tool[64];                /* Yosys's name and version */
    bool cached;
};

/* The core alone, for the ECP5-85F. */
bool heddle_synth_area(const struct heddle_config *config, struct heddle_synth_report *report,
                       struct heddle_job *job);

/* Gives the path of a Verilog-2005 file that holds one module, heddle_wishbone. */
bool heddle_synth_export(const struct heddle_config *config, char path[HEDDLE_BOARD_PATH_BYTES],
                         struct heddle_job *job);

#define HEDDLE_PATH_MAX_NETS 48

struct heddle_critical_path {
    double logic_ns, wire_ns;
    char from[160], to[160]; /* cells */
    struct {
        char name[160];
        double arrival_ns;
    } nets[HEDDLE_PATH_MAX_NETS]; /* the first ones, without the steps along a carry chain */
    uint32_t net_count;
};

#define HEDDLE_VIDEO_CLOCKS 2

struct heddle_clock_timing {
    const char *name;
    double clock_mhz, fmax_mhz;
};

struct heddle_bitstream_report {
    struct heddle_synth_report synthesis; /* `cached` only if no tool had to run */
    char router[64];                      /* nextpnr's name and version */
    uint32_t seed;
    double fmax_mhz;                                              /* of the system's clock */
    struct heddle_clock_timing video_clocks[HEDDLE_VIDEO_CLOCKS]; /* if the board has video */
    struct heddle_critical_path critical_path; /* the system's, unless only a video clock misses */
    char bitstream[HEDDLE_BOARD_PATH_BYTES];   /* in the cache; empty if timing was missed */
};

/* Routes with the board's seed, then with the following ones, until one meets every clock or
 * `tries` have missed. Missing is no failure: the report is then of the best seed, with no
 * bitstream. */
bool heddle_synth_bitstream(const struct heddle_board *board, uint32_t tries,
                            struct heddle_bitstream_report *report, struct heddle_job *job);

#endif
