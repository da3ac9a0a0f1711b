/* What a result depends on besides its config, for callers that keep results of their own. */
#ifndef HEDDLE_IDENTITY_H
#define HEDDLE_IDENTITY_H

#include "heddle/synth.h"

/* Of every source that is read at run time to build a model or to synthesize a core. With a board,
 * which may be NULL, also of all that describes it. */
bool heddle_sources_digest(const struct heddle_board *board, uint64_t *digest,
                           struct heddle_job *job);

struct heddle_synth_tools {
    char yosys[64], router[64]; /* names and versions */
    uint64_t digest;            /* of the exact builds */
};

/* Finds or installs Yosys and, unless the board is NULL, its router. */
bool heddle_synth_find_tools(const struct heddle_board *board, struct heddle_synth_tools *tools,
                             struct heddle_job *job);

/* Makes a folder in the user's cache. */
bool heddle_cache_folder(const char *name, char path[HEDDLE_BOARD_PATH_BYTES],
                         struct heddle_job *job);

/* The checkout or the installed folder that holds the sources, to free(). NULL if out of memory. */
char *heddle_sources_folder(void);

#endif
