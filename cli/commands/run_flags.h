/* run_flags.h: the flags of `heddle run`. */
#ifndef CLI_RUN_FLAGS_H
#define CLI_RUN_FLAGS_H

#include "cli/commands/commands.h"
#include "cli/job/bare.h"
#include "cli/job/verify.h"

struct run_flags {
    struct shared_flags shared;
    struct bare_inputs inputs;
    string_list prints;
    const char *picture_path, *reference;
    struct allowance allowance;
    bool counters;
    /* The last flag given that is only for a bare shader, for compute, or for drawing; or NULL. */
    const char *bare_flag, *compute_flag, *drawing_flag;
};

void parse_run_flags(int argc, char **argv, struct run_flags *flags);
/* For a command with more flags. Its parser gives `flags` to its one child as input. */
void parse_run_flags_under(int argc, char **argv, struct argp command, struct run_flags *flags);

#endif
