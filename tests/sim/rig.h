/* rig.h: a minimal driver for tests: it lays out buffers, assembles programs and submits. */
#ifndef HEDDLE_TESTS_SIM_RIG_H
#define HEDDLE_TESTS_SIM_RIG_H

#include "backend-rtl/device/layouts.h"
#include "backend-rtl/isa/isa.h"
#include "sim/sim.h"

#define RIG_MAX_COMMANDS 160

struct rig {
    struct device *device;
    uint32_t next_free, code_address;
    struct device_record commands[RIG_MAX_COMMANDS];
    uint32_t command_count;
    bool loaded[ISA_OP_COUNT]; /* the opcodes of all programs so far */
};

/* Reads the arguments DEVICE [CONFIG] [KEY=VALUE]..., and HEDDLE_COVERAGE, which line_coverage.py
 * sets. Like all of the rig, it exits on failure. */
struct sim_options rig_options(int count, char **arguments);

/* Ends the test as skipped if the host lacks the path that $HEDDLE_VECTORS names. */
void rig_skip_without_vector_path(void);
void rig_open(struct rig *rig, const struct sim_options *options);
void rig_close(struct rig *rig);

/* Zeroed, and aligned for any use. */
uint32_t rig_allocate(struct rig *rig, uint32_t bytes);
uint32_t *rig_words(struct rig *rig, uint32_t address);
void rig_add(struct rig *rig, struct device_record command);

/* Returns the descriptors, all null. */
struct device_record *rig_bind_array(struct rig *rig, uint32_t slot, uint32_t count);
/* These return the new buffer's words. */
uint32_t *rig_make_buffer(struct rig *rig, struct device_record *descriptor, uint32_t bytes);
uint32_t *rig_bind_buffer(struct rig *rig, uint32_t slot, uint32_t bytes);

/* Add the commands that make the program current. */
void rig_load_program(struct rig *rig, const struct heddle_program *program);
__attribute__((format(printf, 2, 3))) void rig_load(struct rig *rig, const char *format, ...);

/* Submits `invalidate`, the commands added since the last submit, and `end`. */
void rig_submit(struct rig *rig);
/* Submits and waits. DEVICE_BUSY means that the submit ran for millions of cycles. */
enum device_status rig_run(struct rig *rig);

#endif
