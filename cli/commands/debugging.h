/* debugging.h: the flags of `heddle run` for debugging, and what it shows of printf, of a shader
 * that hangs, and of --lint. */
#ifndef CLI_DEBUGGING_H
#define CLI_DEBUGGING_H

#include "cli/commands/commands.h"

/* Its input is a struct shared_flags. */
extern const struct argp debugging_flags;

/* Checks the flags against the job's files, and has the driver's reports come here. */
void debugging_prepare(struct shared_flags *flags, const struct job *job);
/* As `execute`, but Ctrl-C first tells where each warp is. */
struct outcome debugging_execute(const struct job *job, const struct gpu *gpu,
                                 const struct shared_flags *flags);
/* As gpu_close, and it takes a Ctrl-C that had to wait for the end of a waveform. */
void debugging_close(struct gpu *gpu);

void debugging_add_json(json_t *report, const struct shared_flags *flags,
                        const struct outcome *outcome);
void print_debugging_files(const struct shared_flags *flags, const struct outcome *outcome,
                           const struct gpu *gpu);
void print_findings(const struct outcome *outcome);

#endif
