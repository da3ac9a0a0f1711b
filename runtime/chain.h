/* Records the stages between a draw's vertex program and set-up. Each stage is a list of commands
 * that ends in a jump to the next, so they are recorded from the last to the first. */
#ifndef HEDDLE_RUNTIME_CHAIN_H
#define HEDDLE_RUNTIME_CHAIN_H

#include "compiler/library/chain_layouts.h"
#include "runtime/segment.h"

struct chain {
    const struct routine_context *context;
    struct command_buffer *commands;
    const struct draw_state *state;
    struct bound_state *bound;

    /* Parts of the buffer of vertex records. The vertex program's is its start. */
    struct span vertex_area, tessellation_area, geometry_area;
    /* The list that the stage being recorded fills in, and the commands that consume it. */
    uint32_t list, consumer;
    uint32_t done; /* the commands that go on with the draws */
};

/* Adds the chain to a batch_state that is complete but for feedback. */
void record_chain(const struct routine_context *context, const struct draw_state *state,
                  struct bound_state *bound, struct batch_state *batch_state);

/* For the stages. */

uint32_t chain_stage_routine(struct chain *chain, const struct pipeline *program);
/* A routine of a library shader that takes the CHAIN_BINDINGs. */
uint32_t chain_library_routine(struct chain *chain, const struct library_key *key,
                               const void *push_constants, uint32_t push_constant_bytes);
/* Takes the start of an area, and returns its offset in the buffer of vertex records. */
uint32_t chain_take(const struct chain *chain, struct span *area, uint32_t bytes);
/* Records the error for a stage whose least work does not fit its area. */
void chain_refuse(struct chain *chain, const char *what);

static inline uint32_t record_bytes(uint32_t count, uint32_t words)
{
    return howmany(count, RECORD_BLOCK) * words * RECORD_WORD_BYTES;
}

/* tessellation_stages.c */

/* Makes the two stages and the tessellator the consumer of the vertex program's records. */
void record_tessellation(struct chain *chain, struct batch_state *batch_state);

/* geometry_stage.c */

/* Makes the geometry stage the consumer, ahead of the present one. */
void record_geometry_stage(struct chain *chain);
/* Has the vertex program's primitives listed for it. */
void record_assembly(struct chain *chain, struct batch_state *batch_state);

#endif
