/* model.h: the interface of a Verilator model, a shared object that is built for each config. */
#ifndef HEDDLE_SIM_MODEL_H
#define HEDDLE_SIM_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "ports.h" /* by this name, as another design may bring its own */

#define MODEL_DECLARE_PORT(type, name) type *name; // NOLINT(bugprone-macro-parentheses)

#define MODEL_MAX_CORES 4 /* HEDDLE_MAX_CORES, which a model is built without */

struct core_ports {
    MODEL_CORE_PORTS(MODEL_DECLARE_PORT)
};

struct model_ports {
    MODEL_PORTS(MODEL_DECLARE_PORT)
    struct core_ports cores[MODEL_MAX_CORES]; /* all NULL past the config's last */
};

struct model;

struct model_interface {
    /* Every flop and RAM starts as zero. NULL if out of memory. */
    struct model *(*create)(struct model_ports *ports);
    /* One clock edge. Returns NULL, or where an assertion failed. */
    const char *(*tick)(struct model *model);
    void (*destroy)(struct model *model);
    /* Only in a model with waveform.h. Writes these cycles, of which the next tick ends the 0th. */
    bool (*record)(struct model *model, const char *path, uint64_t first, uint64_t last);
};

#endif
