/* Turns the device's word that an instruction's descriptor index differed between lanes into
 * findings about pipelines. It does nothing unless the `lint` option is on. */
#ifndef HEDDLE_RUNTIME_LINT_H
#define HEDDLE_RUNTIME_LINT_H

#include "runtime/pipeline.h"

VkResult lint_watch(struct gpu *gpu, struct pipeline *pipeline, struct heddle_program *program);
/* Accepts a pipeline that is not watched. */
void lint_forget(struct gpu *gpu, struct pipeline *pipeline);
/* For struct index_watch; `user` is the gpu. */
void lint_index_differed(void *user, uint32_t program_address, uint32_t pc, uint32_t slot);

VkBool32 heddle_TakeLintFindingHEDDLE(VkDevice device, struct heddle_lint_finding *finding);

#endif
