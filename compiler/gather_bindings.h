/* gather_bindings.h: passes for a shader with more bindings than the core has slots. The chosen
 * bindings become one array, into which the driver copies their descriptors. HEDDLE_GATHERED_SET
 * gives its layout. */
#pragma once

#include "ir/pass.h"

/* Leaves arrays alone, since they may be long to copy. */
bool gather_lone_bindings(const struct ir_pass *pass);
bool gather_all_bindings(const struct ir_pass *pass);
