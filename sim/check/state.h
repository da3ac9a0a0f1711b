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
    uint32_t place;     /* the physical register, or the slot of a store */
    uint32_t lanes;     /* those written */
    uint32_t lanes_met; /* those that the RTL has written so far */
    uint32_t part;      /* the next write that is due */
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

struct checker {
    struct host_device *host;
    struct emulator *emu;
    struct memory overlay;
    struct written_words written;
    struct emu_writes writes;

    struct queue queues[QUEUE_COUNT];
    struct group_walk groups;
    struct raster_walk raster;
    struct device_record command;
    uint32_t command_address, unlaunched_warps;
    uint32_t filling_warps; /* the one that has quads but is not launched, or none */
    uint64_t last_event_cycle;
};

__attribute__((format(printf, 2, 3))) bool check_fail(struct checker *checker, const char *format,
                                                      ...);
/* Also names the warp and the instruction. */
__attribute__((format(printf, 4, 5))) bool check_fail_at(struct checker *checker, uint32_t warp,
                                                         uint32_t pc, const char *format, ...);

/* results.c */
bool check_run_instruction(struct checker *checker, struct emu_warp *warp);
bool check_results(struct checker *checker, const struct core_ports *ports);
/* Fails if the RTL still owes a result. */
bool check_no_result_is_due(struct checker *checker, const char *situation);

/* fragments.c */
bool check_quad(struct checker *checker, uint32_t warp, uint32_t quad);
bool check_fragment_launch(struct checker *checker, uint32_t warp);
bool check_no_quad_is_left(struct checker *checker, const char *situation);

/* written_words.c */
bool written_words_create(struct written_words *written, uint32_t memory_bytes);
void written_words_destroy(struct written_words *written);
void written_words_clear(struct written_words *written);
void written_words_add(struct checker *checker, uint32_t address, uint32_t bytes);
bool check_bus_write(struct checker *checker, const struct model_ports *ports);
/* Compares the written words in the two memories, then forgets them. */
bool check_written_words(struct checker *checker);

#endif
