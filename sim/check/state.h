/* state.h: what the parts of the checker share. */
#ifndef HEDDLE_SIM_CHECK_STATE_H
#define HEDDLE_SIM_CHECK_STATE_H

#include "sim/check/checker.h"
#include "sim/emu/groups.h"
#include "sim/emu/raster.h"

#define QUEUE_ENTRIES 512 /* more than a unit can hold */

/* What the emulator made of one instruction. */
struct result {
    uint32_t warp, pc;
    uint32_t place;      /* the physical register, or the slot of a store */
    uint32_t lanes;      /* those written */
    uint32_t lanes_met;  /* those that the RTL has written so far */
    uint32_t lanes_read; /* those whose value came from `addresses` in device memory */
    uint32_t part;       /* the next write that is due */
    uint32_t values[EMU_LANES], rtl_values[EMU_LANES], addresses[EMU_LANES];
};

struct queue {
    uint32_t oldest, next;
    struct result results[QUEUE_ENTRIES];
};

enum {
    QUEUE_SCALARS, /* one for each isa_unit */
    QUEUE_ALU = QUEUE_SCALARS + ISA_UNIT_MEMORY + 1,
    QUEUE_LOADS,
    QUEUE_SAMPLES,
    QUEUE_STORES,
    QUEUE_COUNT,
};

/* The words of device memory that the running command wrote on the emulator. */
struct written_words {
    struct memory bits;   /* a uint64_t for each block of 64 words */
    struct memory blocks; /* the numbers of those that are not 0 */
    uint32_t block_count;
};

/* Which writes each core is sure to see. Time moves on with each synchronizing instruction and each
 * command. The memories hold a time for each word of device memory, and exist only with several
 * cores. */
struct races {
    uint32_t cores, now, command_start;
    uint32_t released[HEDDLE_MAX_CORES];               /* when each core last synchronized */
    uint32_t seen[HEDDLE_MAX_CORES][HEDDLE_MAX_CORES]; /* `released`, as it was then */
    struct memory written[HEDDLE_MAX_CORES];
    struct memory contested; /* when it was written by two cores in no set order */
};

/* Each core has an emulator, and all work on the one overlay. */
struct checked_core {
    struct checker *checker;
    struct emulator *emu;
    uint32_t number, unlaunched_warps;
    struct queue queues[QUEUE_COUNT];
};

struct checker {
    struct host_device *host;
    struct emulator *emu; /* core 0's, which also runs the commands */
    struct memory overlay;
    struct written_words written;
    struct races races;
    struct emu_writes writes, reads;

    struct checked_core *cores, *cores_end;
    struct group_walk groups;
    struct raster_walk raster;
    struct device_record command;
    uint32_t command_address;
    uint32_t filling_warps; /* the one that has quads but is not launched, or none */
    uint64_t last_event_cycle;
    bool counters_are_unknown; /* they have no reset, and are not yet read */
};

__attribute__((format(printf, 2, 3))) bool check_fail(struct checker *checker, const char *format,
                                                      ...);
/* Also names the warp and the instruction. */
__attribute__((format(printf, 4, 5))) bool check_fail_at(struct checked_core *core, uint32_t warp,
                                                         uint32_t pc, const char *format, ...);

/* results.c */
bool check_run_instruction(struct checked_core *core, struct emu_warp *warp);
bool check_results(struct checked_core *core, const struct core_ports *ports);
/* Fails if the RTL still owes a result. */
bool check_no_result_is_due(struct checked_core *core, const char *situation);

/* fragments.c */
bool check_quad(struct checker *checker, uint32_t warp, uint32_t quad);
bool check_fragment_launch(struct checker *checker, uint32_t warp);
bool check_no_quad_is_left(struct checker *checker, const char *situation);

/* races.c */
bool races_create(struct races *races, const struct heddle_config *config);
void races_destroy(struct races *races);
void races_start_submit(struct races *races);
void races_start_command(struct races *races);
void races_add_write(struct races *races, uint32_t core, uint32_t address);
void races_synchronize(struct races *races, uint32_t core);
/* Whether the word's value in memory depends on timing. */
bool races_is_contested(const struct races *races, uint32_t address);
/* Whether the value that the core reads there does. */
bool races_is_open(const struct races *races, uint32_t core, uint32_t address);

/* written_words.c */
bool written_words_create(struct written_words *written, uint32_t memory_bytes);
void written_words_destroy(struct written_words *written);
void written_words_clear(struct written_words *written);
void written_words_add(struct checker *checker, uint32_t address, uint32_t bytes);
bool check_bus_write(struct checker *checker, const struct model_ports *ports);
/* Compares the written words in the two memories, then forgets them. */
bool check_written_words(struct checker *checker);

#endif
