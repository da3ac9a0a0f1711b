/* livelock.h: proves that a dispatch or draw can never end.
 *
 * Nothing in the core blocks for good: a barrier opens once the other warps reach one or end. So in
 * every hang some warps loop. Now and then a probe follows all warps for a while, and succeeds if
 *  - each goes round one loop with the same masks, or is held at a barrier by those that do;
 *  - no branch, mask, address or stored value in a loop depends on an earlier round, or the clock;
 *  - and no store changes memory.
 * Every later round is then the same again. A probe needs no register's value, so it serves the RTL
 * as well as the emulator. A loop that keeps changing memory is left to the cycle limit. */
#ifndef HEDDLE_SIM_LIVELOCK_H
#define HEDDLE_SIM_LIVELOCK_H

#include "backend-rtl/device/device.h"
#include "backend-rtl/isa/isa.h"
#include "sim/memory.h"

enum { LIVELOCK_MAX_STEPS = 512, LIVELOCK_WORDS = 2048 };

struct looper {
    uint32_t first_warp; /* of its workgroup */
    bool is_live, is_held;
    uint32_t length, position, rounds; /* `rounds` is 0 until the loop has closed */
    struct loop_step {
        uint32_t pc, exec;
    } steps[LIVELOCK_MAX_STEPS];
};

/* Times count the device's progress. It starts as zeros, but for the first two. */
struct livelock {
    struct memory memory;
    uint64_t interval; /* between probes; 0 for none */
    uint64_t next_time;
    bool is_probing;
    uint32_t intervals; /* that this probe has lasted */
    uint32_t program_address;
    struct stored_word {
        uint32_t memory, address, value; /* `memory` is 0 in an empty place */
    } words[LIVELOCK_WORDS];
    struct looper warps[HEDDLE_MAX_CORES][DEVICE_CORE_WARPS];
};

static inline uint64_t fetch_instruction(const struct memory *memory, uint32_t program_address,
                                         uint32_t pc)
{
    uint64_t word;
    memory_read(memory, program_address + pc * sizeof word, &word, sizeof word);
    return word;
}

static inline enum isa_opcode opcode_of(uint64_t word)
{
    return word % (1U << ISA_FIELD_OPCODE_BITS);
}

static inline bool livelock_is_due(const struct livelock *probe, uint64_t now)
{
    return probe->interval && now >= probe->next_time;
}

/* Call it when it is due, with all live warps. True if they are proven never to end. */
bool livelock_advance(struct livelock *probe, uint64_t now, const struct device_warp *warps,
                      size_t count);

/* These report all that happens while `is_probing`. A launch must clear that. */
void livelock_note_issue(struct livelock *probe, uint32_t core, uint32_t warp, uint32_t pc,
                         uint32_t exec);
void livelock_note_store(struct livelock *probe, uint32_t core, bool is_shared, uint32_t address,
                         uint32_t value);

#endif
