/* scratch.c: a signal handler may not walk a folder, so a child process does. It waits for a pipe
 * to close, which the command's death does too. */
#include "cli/support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/failure.h"
#include "cli/support/memory.h"
#include "sim/tools.h"

static _Noreturn void sweep_later(const char *folder, const int lifeline[2])
{
    close(lifeline[1]);
    (void)!read(lifeline[0], &(char){ 0 }, 1);
    folder_remove(folder);
    _exit(EXIT_SUCCESS);
}

struct scratch scratch_create(void)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char *folder = format("%s/heddle-XXXXXX", parent);
    int lifeline[2];
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before); /* for good, in the child */
    pid_t sweeper = !pipe2(lifeline, O_CLOEXEC) && mkdtemp(folder) ? fork() : -1;
    if (sweeper < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot make a temporary folder in %s: %s", parent,
                  strerror(errno));
    if (!sweeper)
        sweep_later(folder, lifeline);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(lifeline[0]);
    return (struct scratch){ folder, sweeper, lifeline[1] };
}

void scratch_remove(struct scratch scratch)
{
    close(scratch.lifeline);
    waitpid(scratch.sweeper, NULL, 0);
}
