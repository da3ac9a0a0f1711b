/* Turns the faults that the emulator sees into findings about the application's shaders. */
#ifndef HEDDLE_RUNTIME_LINT_H
#define HEDDLE_RUNTIME_LINT_H

#include "runtime/debugger.h"

/* For struct sim_watch; `user` is the gpu. */
void lint_fault(void *user, const struct sim_fault *fault);
void lint_destroy(struct debugger *debugger);

VkBool32 heddle_TakeLintFindingHEDDLE(VkDevice device, struct heddle_lint_finding *finding);

#endif
