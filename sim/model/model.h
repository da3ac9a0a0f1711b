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

/* What a program can read without having written it. heddle_sim.sv numbers them alike. */
enum model_storage { MODEL_VECTORS, MODEL_SCALARS, MODEL_SHARED };
/* Vector words go by register, then by lane of the subgroup. */
typedef void model_word_taker(void *user, uint32_t core, enum model_storage storage, uint32_t index,
                              uint32_t word);

struct model_interface {
    /* Every flop, RAM and input starts as zeros if the seed is 0, as ones if it is UINT32_MAX, and
     * otherwise at random. NULL if out of memory. */
    struct model *(*create)(struct model_ports *ports, uint32_t seed);
    /* One clock edge. Returns NULL, or where an assertion failed. */
    const char *(*tick)(struct model *model);
    void (*destroy)(struct model *model);
    /* Only in a model with waveform.h. Writes these cycles, of which the next tick ends the 0th. */
    bool (*record)(struct model *model, const char *path, uint64_t first, uint64_t last);
    void (*list_words)(struct model *model, model_word_taker *take, void *user);
    /* Only in a model with coverage.h. */
    bool (*save_coverage)(struct model *model, const char *path);
};

#endif
