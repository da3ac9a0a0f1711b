/* builds.c: how long a Verilator model takes to build, and the clock of the board's bitstream. */
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "cli/bench/bench.h"
#include "cli/commands/synthesis.h"
#include "cli/support/scratch.h"

#define CACHE_VARIABLE "HEDDLE_CACHE"

static double seconds_of_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

double time_model_build(const struct device_options *device)
{
    const char *cache = getenv(CACHE_VARIABLE);
    struct scratch empty_cache = scratch_create();
    cache = format("%s", cache ? cache : "");
    setenv(CACHE_VARIABLE, empty_cache.folder, true);
    setenv("CCACHE_DISABLE", "1", true); /* in case the compiler is its wrapper */

    struct device_options rtl = *device;
    rtl.device = "rtl";
    double start = seconds_of_children();
    gpu_close(gpu_open(&rtl, (requirement_list){ 0 }));
    double seconds = seconds_of_children() - start;

    unsetenv("CCACHE_DISABLE");
    setenv(CACHE_VARIABLE, cache, true);
    scratch_remove(empty_cache);
    return seconds;
}

const struct routed_clock *find_routed_clock(bool may_build)
{
    const struct heddle_board *board = chosen_board(BENCH_BOARD, &(struct shared_flags){ 0 });
    struct heddle_bitstream_report *built = NEW(struct heddle_bitstream_report);
    struct heddle_job *job = may_build ? new_job() : NEW(struct heddle_job);
    job->cached_only = !may_build;
    bool done = heddle_synth_bitstream(board, DEFAULT_TRIES, built, job);
    require(done || !may_build, job);

    struct routed_clock *clock = NEW(struct routed_clock);
    *clock = (struct routed_clock){ board->config.lanes, board->clock_hz / 1e6,
                                    floor(built->fmax_mhz * 10) / 10, *built->bitstream };
    return clock;
}
