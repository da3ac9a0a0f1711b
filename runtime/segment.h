/* Turns a segment of draws into device memory and commands. */
#ifndef HEDDLE_RUNTIME_SEGMENT_H
#define HEDDLE_RUNTIME_SEGMENT_H

#include "compiler/library/setup_layouts.h"
#include "runtime/batch_memory.h"
#include "runtime/library.h"

struct segment {
    const struct rendering *rendering;
    uint32_t kept; /* the attachments that must be in memory afterwards */
    const struct batch_draw *draws;
    const struct draw_state *states;
    size_t draw_count, state_count;
    uint32_t resolved; /* the attachments that its last batch resolves */
};

/* Returns the attachments that it changes. */
uint32_t record_segment(struct command_buffer *commands, const struct segment *segment);

/* What the routines of a segment's draws share. */
struct routine_context {
    struct command_buffer *commands;
    const struct rendering *rendering;
    struct batch_memory memory;
    struct setup_batch setup;
    struct span setup_states;
    uint32_t setup_flags; /* SETUP_LAYERS and SETUP_SPREAD, which hold for all or none */
    bool has_chains;
    uint32_t next_round, draw_list; /* the commands of ROUND_MORE_DRAWS and ROUND_LIST */
    uint32_t draw_tiles;            /* those that follow set-up */
};

/* Fills in a batch_state for each of the segment's states. */
void record_draw_routines(const struct routine_context *context, const struct segment *segment,
                          struct batch_state *batch_states);

/* A variant of a shader that assembles the primitives of the draw. */
struct library_key assembly_key(enum library_shader shader, const struct draw_state *state);
/* One of a shader that takes those of the last stage. */
struct library_key drawn_key(enum library_shader shader, const struct draw_state *state);

/* transform_feedback.c */

/* Whether a buffer or a query takes the stream. */
bool captures_stream(const struct draw_state *state, uint32_t stream);
/* 0 if none does. `captures` is the last list of them in device memory. */
uint32_t feedback_routine(const struct routine_context *context, const struct draw_state *state,
                          uint32_t stream, struct span *captures);

/* A buffer of all device memory. */
static inline struct device_record memory_descriptor(const struct gpu *gpu)
{
    return buffer_descriptor(0, gpu->device->config.memory_bytes);
}

#endif
