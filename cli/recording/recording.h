/* recording.h: what a Vulkan program had Heddle do, by dispatch and draw, and by instruction. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "cli/recording/record_file.h"
#include "cli/vulkan/execute.h"

struct recorded_instruction {
    const char *text, *file;
    uint32_t line;
    struct heddle_cost cost;
};

struct recorded_program {
    uint32_t number; /* from 1, among those of all devices */
    struct heddle_program_record facts;
    const char *debug_name; /* of its pipeline; "" if it has none */
    struct bytes module;    /* SPIR-V; may be empty, as may the instructions */
    LIST(struct recorded_instruction) instructions;
    struct heddle_cost total, rest; /* the rest is the part of the total that no instruction has */
};

struct program_share {
    const struct recorded_program *program;
    uint64_t uses; /* its issued_* and stall_* */
};

/* All the runs of a dispatch or draw: those with the same programs, size and label, and the same
 * place in their submits. */
struct recorded_work {
    struct heddle_work work; /* with the programs' numbers as above */
    uint32_t index;          /* in its submits */
    uint64_t ticks;          /* cycles, with those of its commands, or on `emu` instructions */
    LIST(uint64_t) run_ticks;
    struct heddle_cost cost; /* with the hardware's own counters */
    LIST(struct program_share) shares;
};

struct recorded_slice {
    struct heddle_slice slice; /* with the program's number as above */
    uint32_t device;           /* from 0 */
};

struct recording {
    struct heddle_device_record device;
    uint32_t device_count; /* that the program made; if none, all else is zero too */
    int exit_status;       /* the program's, or 128 plus a signal */

    LIST(struct recorded_program *) programs;
    LIST(struct recorded_work *) works; /* in the order of their first runs */
    uint64_t ticks;                     /* these two are sums over the works */
    struct heddle_cost total;
    LIST(struct heddle_activity) activity;
    LIST(struct recorded_slice) slices;
};

/* Runs any Vulkan program on the device, and waits for it. Ctrl-C stops only that program. With
 * `keeps_output_clean`, its standard output goes to standard error.
 * For true cycles and no more, at full speed, ask for { HEDDLE_GRAIN_PASS }. */
struct recording *record_command(string_list command, const struct device_options *device,
                                 struct record_request request, bool keeps_output_clean);

/* A file of records, which has no name and goes when the command ends. */
FILE *record_file_create(struct record_request request);
const char *record_file_path(FILE *file);
/* Has one of this command's own devices add to it. */
void record_gpu(const struct gpu *gpu, FILE *file);
/* Closes the file. Given the outcome of the job that was recorded, it takes the times from there,
 * and leaves out the submits that are no launch. */
struct recording *record_file_read(FILE *file, const struct outcome *outcome);

/* 0 for a counter that the device does not have. */
uint64_t counter_named(const struct recording *recording, const struct heddle_cost *cost,
                       const char *name);
/* Its issued_* and stall_*: cycles times cores, or on `emu` instructions. */
uint64_t cost_uses(const struct heddle_cost *cost);

/* NULL for 0. */
const struct recorded_program *program_numbered(const struct recording *recording, uint32_t which);
/* Its pipeline's debug name, or else its file's name, or else its stage and number. */
const char *program_name(const struct recorded_program *program);
/* "dispatch", "draw", "draws", "clear" or "other". */
const char *work_kind(const struct recorded_work *work);
/* Such as "dispatch 64x1x1 of a.comp", after its label if it has one. */
const char *work_name(const struct recording *recording, const struct recorded_work *work);

#endif
