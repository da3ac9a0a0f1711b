/* The parts of a segment that take it over layers and views. layer_layouts.h tells how. */
#ifndef HEDDLE_RUNTIME_LAYERS_H
#define HEDDLE_RUNTIME_LAYERS_H

#include "compiler/library/layer_layouts.h"
#include "runtime/segment.h"

/* Returns where a batch goes once it is set up, and again after each layer but the last. That is a
 * list that selects a layer and goes on to `planner`, or with no layers `planner` itself. */
uint32_t record_layer_selection(const struct routine_context *context, uint32_t tile_count,
                                uint32_t untouched_phases, uint32_t planner);

/* Records the calls of a segment's loop over batches: one, or one for each view. */
void record_loop_calls(const struct routine_context *context, uint32_t loop);

#endif
