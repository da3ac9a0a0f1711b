/* load.h: finds a config's model in the cache, or builds it there. */
#ifndef HEDDLE_SIM_MODEL_LOAD_H
#define HEDDLE_SIM_MODEL_LOAD_H

#include "sim/sim.h"

/* The core and something around it. Its files are built side by side in one folder. */
struct model_design {
    const char *title;   /* for the progress line */
    const char *options; /* Verilator's, which name the top module */
    /* Named as for rtl_data_path, then NULL: SystemVerilog in order, C++ and its headers. The
     * C++ must include shim_support.h in exactly one file. */
    const char *const *files;
    /* A file that the caller made, or NULL. SystemVerilog is read before `files`. */
    const char *generated_name, *generated_text;
    const char *symbol;   /* that the C++ exports */
    bool brings_own_core; /* so the core's files are left out */
    bool is_huge;         /* so the compiler optimizes less */
    bool writes_fst;      /* so `files` has fst_writer.cc */
};

/* Returns the symbol's address; the model stays loaded for the life of the process. Uses the
 * device's config and the options' progress callback. On failure, sets the device's error. */
const void *model_load(const struct model_design *design, const struct sim_options *options,
                       struct device *device);

#endif
