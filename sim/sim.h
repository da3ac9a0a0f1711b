/* sim.h: the devices that run on the host.
 *
 *   rtl    the core under Verilator
 *   emu    the emulator, which counts instructions rather than cycles
 *   check  both in lock step; it is lost at the first difference, and `error` describes it
 *
 * All three have `mapped` memory, which starts as zeros and is committed as it is touched. */
#ifndef HEDDLE_SIM_H
#define HEDDLE_SIM_H

#include "backend-rtl/device/device.h"

enum sim_kind { SIM_RTL, SIM_EMU, SIM_CHECK, SIM_KIND_COUNT };

/* False if no kind has this name. */
bool sim_kind_from_name(const char *name, enum sim_kind *kind);

static inline bool sim_counts_cycles(enum sim_kind kind)
{
    return kind != SIM_EMU;
}

/* A stretch of a device's progress, with both ends in it. */
struct sim_span {
    uint64_t first, last;
};

#define SIM_POWER_UP_ONES UINT32_MAX

struct sim_options {
    enum sim_kind kind;
    struct heddle_config config;
    /* Called with one line of text before a slow step: building the config's model. May be NULL. */
    void (*progress)(void *user, const char *text);
    void *user;
    /* Unless 0, the simulated memory also stalls at random, to shake out faults in the RTL. */
    uint64_t stall_seed;
    /* Unless 0, each reset of the RTL starts from new random bits in every flop and RAM, or with
     * SIM_POWER_UP_ONES from ones. Not with coverage. */
    uint32_t power_up_seed;
    const char *coverage;          /* a folder for counts of lines, or NULL; not with waveforms */
    bool finds_livelocks;          /* and is then lost; see livelock.h */
    const struct sim_watch *watch; /* may be NULL; see watch.h */
    const char *waveform;          /* an FST file to write, or NULL; not for `emu` */
    struct sim_span span;          /* of the waveform, and of the watch's steps */
};

/* Models are cached under $HEDDLE_CACHE, or else ${XDG_CACHE_HOME:-~/.cache}/heddle. */
struct device *sim_open(const struct sim_options *options, char *error, size_t error_size);

#endif
