/* From what a device knows of a warp, a program's address and a pc, to what a user knows. */
#ifndef HEDDLE_RUNTIME_PLACES_H
#define HEDDLE_RUNTIME_PLACES_H

#include "heddle/place.h"
#include "runtime/pipeline.h"

/* Numbers the pipeline, whose code must be in place. */
VkResult places_add(struct gpu *gpu, struct pipeline *pipeline);
/* Accepts a pipeline that was never added. */
void places_remove(struct gpu *gpu, struct pipeline *pipeline);

/* NULL if no program starts there. Any thread may call this. A pipeline that a submit uses lives
 * at least until that submit's job has run. */
struct pipeline *pipeline_at(struct gpu *gpu, uint32_t program_address);

/* A pc past the end has no instruction and no line. */
void describe_place(const struct pipeline *pipeline, uint32_t pc, struct heddle_place *place);
/* The same for a source position, with no instruction. */
void describe_origin(const struct pipeline *pipeline, uint32_t origin, struct heddle_place *place);
/* False if the warp runs no program that the driver knows. */
bool describe_warp(struct gpu *gpu, const struct device_warp *warp, struct heddle_warp *out);

#endif
