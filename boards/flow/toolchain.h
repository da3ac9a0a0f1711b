/* toolchain.h: finds a synthesis tool that is recent enough, or installs one. */
#ifndef HEDDLE_BOARDS_FLOW_TOOLCHAIN_H
#define HEDDLE_BOARDS_FLOW_TOOLCHAIN_H

#include "boards/flow/job.h"

/* A program, and perhaps a packer that must come from the same place. */
struct tool_kind {
    const char *name;
    const char *program, *packer;               /* on PATH */
    const char *pinned_program, *pinned_packer; /* in the pinned packages */
    const char *packages[2];                    /* for pip */
    const char *version_prefix;                 /* what comes before the number in --version */
    unsigned oldest_minor_version;              /* of 0.x */
    /* Unless NULL, a build is of use only if these arguments make it print `feature`. */
    const char *feature_arguments[2], *feature;
};

extern const struct tool_kind yosys_kind, nextpnr_ecp5_kind, nextpnr_gowin_kind;

/* A pinned build sees only relative paths, and cannot start threads. */
struct tool {
    char program[PATH_MAX], packer[PATH_MAX];
    /* Empty, or what must run those two: pip's launchers hand an odd path to a shell. */
    char python[PATH_MAX];
    char title[64]; /* its name and version */
    uint64_t key;   /* of the exact build */
};

bool tool_find(struct tool *tool, const struct tool_kind *kind, struct heddle_job *job);

/* The description of an ECP5 die in the pinned nextpnr, which is installed if need be. A build on
 * PATH keeps its own inside. */
bool tool_find_ecp5_database(char path[PATH_MAX], const char *die, struct heddle_job *job);

#endif
