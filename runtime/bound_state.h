/* What an application has bound at one bind point. */
#ifndef HEDDLE_RUNTIME_BOUND_STATE_H
#define HEDDLE_RUNTIME_BOUND_STATE_H

#include "compiler/library/stage_layouts.h"
#include "runtime/descriptor.h"
#include "runtime/memory.h"
#include "runtime/pipeline.h"

struct bound_set {
    const struct descriptor_set *set;
    uint32_t dynamic_address, dynamic_count; /* of its dynamic descriptors, with offsets added */
};

struct bound_state {
    const struct pipeline *pipeline;
    struct bound_set sets[MAX_BOUND_SETS];
    uint8_t push_constants[MAX_PUSH_CONSTANT_BYTES];
    uint32_t push_constant_bytes;
    uint32_t push_descriptor; /* 0 until the present values are in device memory */
    uint32_t stage_descriptors[STAGE_BINDING_COUNT]; /* their addresses, for the set STAGE_SET */
    uint32_t state_count;                            /* of the segment */
};

#endif
