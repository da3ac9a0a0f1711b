/* scratch.h: a temporary folder that goes away however the command ends. */
#ifndef CLI_SCRATCH_H
#define CLI_SCRATCH_H

#include <sys/types.h>

struct scratch {
    const char *folder;
    pid_t sweeper;
    int lifeline;
};

struct scratch scratch_create(void);
void scratch_remove(struct scratch scratch);

#endif
