#include "sim/emu/vector_paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAS(feature) __builtin_cpu_supports(feature)

emu_runner *emu_choose_runner(char *error, size_t error_size)
{
    /* The features are those that sim/meson.build gives the compiler. */
    const struct path {
        const char *name;
        emu_runner *run;
        bool is_present;
    } paths[] = {
#ifdef __x86_64__
        { "avx512", emu_run_warp_avx512,
          HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw") && HAS("bmi2") },
        { "avx2", emu_run_warp_avx2, HAS("avx2") && HAS("bmi2") },
#endif
        { "baseline", emu_run_warp_baseline, true },
    };
    const char *wanted = getenv("HEDDLE_VECTORS");
    char names[64] = "", *end = names;
    for (const struct path *path = paths; path < paths + sizeof paths / sizeof *paths; path++) {
        if (!path->is_present)
            continue;
        if (!wanted || !*wanted || !strcmp(wanted, path->name))
            return path->run;
        end = stpcpy(stpcpy(end, *names ? ", " : ""), path->name);
    }
    snprintf(error, error_size, "HEDDLE_VECTORS is '%s', but this host has only %s", wanted, names);
    return NULL;
}
