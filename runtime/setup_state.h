/* What the set-up shader takes from a draw's state. */
#ifndef HEDDLE_RUNTIME_SETUP_STATE_H
#define HEDDLE_RUNTIME_SETUP_STATE_H

#include "runtime/segment.h"

/* Those that follow from the draw's rasterization state and from the segment. */
uint32_t rasterization_flags(const struct routine_context *context, const struct draw_state *state);

/* An array with a setup_state for each of the segment's states, and then those of their viewports.
 */
struct span record_setup_states(struct command_buffer *commands, const struct segment *segment);

#endif
