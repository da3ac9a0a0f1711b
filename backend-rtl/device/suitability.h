/* suitability.h: machine code looks descriptors up itself or leaves that to the core, and runs
 * only on the matching kind of core. */
#ifndef HEDDLE_DEVICE_SUITABILITY_H
#define HEDDLE_DEVICE_SUITABILITY_H

#include "backend-rtl/isa/isa.h"
#include "heddle/config.h"

/* False for an instruction that only the other kind of core has. */
bool suits_descriptor_lookup(const struct isa_instruction *in, const struct heddle_config *config);
/* NULL if a valid program suits the core. */
const char *why_unsuitable(const struct heddle_program *program,
                           const struct heddle_config *config);

#endif
