/* provenance.h: what it takes to repeat a sweep. */
#ifndef CLI_SWEEP_PROVENANCE_H
#define CLI_SWEEP_PROVENANCE_H

#include "cli/sweep/sweep.h"

/* The versions of the tools that build a model and check a result, by name. */
json_t *simulation_tools(void);
/* Heddle's version and commit, the tools, the time and the command. */
json_t *provenance_json(const struct sweep *sweep);

const char *own_command(void);
const char *current_folder(void);

#endif
