/* Layered rendering and multiview, for both C and GLSL. All layers share one set of bins. For each
 * layer that has work, `select_layer` copies that layer's bits to a second set, from which
 * `plan_tiles` then draws. With multiview, a segment runs whole once for each view. */
#ifndef HEDDLE_LAYER_LAYOUTS_H
#define HEDDLE_LAYER_LAYOUTS_H

#include "batch_layouts.h"

#define LAYERS_MAX 256

/* The words of the bins that hold a layer's primitives. Both only grow, from 0 for none. */
struct layer_words {
    uint32_t inverted_first, end;
};

/* All zeros when a layered segment starts. With multiview the driver writes the first two. */
struct layer_progress {
    uint32_t layer;     /* which is being drawn */
    uint32_t following; /* the next that has work in this batch, or 0 */
    uint32_t first_word, end_word;
    STRUCT(layer_words) touched[LAYERS_MAX];
};

/* The push constants of `select_layer`, which is one workgroup. */
struct select_parameters {
    uint32_t first_layer, end_layer;
    uint32_t untouched_phases;      /* as in plan_parameters */
    uint32_t statuses, plane_words; /* the first is the address of record 0's status_word */
    uint32_t bins, layer_bins, bin_words, tile_count;
};

#define LAYERS_BINDING_PROGRESS 2 /* in both shaders, after the memory and the batch_progress */

/* The flags of `plan_tiles`. */
#define PLAN_CONSTANT_FLAGS 0
#define PLAN_LAYERS 1u
#define PLAN_VIEWS 2u
#define PLAN_SPREAD 4u /* see SETUP_SPREAD */

#endif
