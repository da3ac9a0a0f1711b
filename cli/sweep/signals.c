#include "cli/sweep/signals.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/failure.h"
#include "cli/support/report.h"

#define GRACE_SECONDS 2.0
#define PAUSE_SECONDS 0.02

static sigset_t held_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGCHLD);
    return set;
}

void hold_signals(void)
{
    sigset_t set = held_signals();
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

void release_signals(void)
{
    sigset_t set = held_signals();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

int next_signal(double seconds)
{
    sigset_t set = held_signals();
    struct timespec limit = { (time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9) };
    int which = sigtimedwait(&set, NULL, &limit);
    return which > 0 ? which : 0;
}

int pause_for(double seconds)
{
    int received;
    while ((received = next_signal(seconds)) == SIGCHLD)
        continue;
    return received;
}

void end_by_signal(int which)
{
    progress_clear();
    fputs("Stopped. The same command resumes the sweep.\n", stderr);
    signal(which, SIG_DFL);
    release_signals();
    raise(which);
    _exit(STATUS_CANNOT_RUN);
}

pid_t fork_tied(int signal_number)
{
    fflush(NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot start a process: %s", strerror(errno));
    setpgid(child, child); /* in both, as either may run first */
    if (child)
        return child;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    release_signals();
    if (prctl(PR_SET_PDEATHSIG, signal_number) || getppid() != parent)
        _exit(STATUS_CANNOT_RUN);
    return 0;
}

static bool is_own_child(pid_t process)
{
    return process > 0 && !waitid(P_PID, process, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT);
}

static void signal_children(int which)
{
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (is_own_child(process))
            kill(getpgid(process) == process ? -process : process, which);
    }
    if (processes)
        closedir(processes);
}

static bool has_live_children(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

/* Each child that ends hands its own children to this process, for the next round. */
void end_descendants(void)
{
    double deadline = seconds_on(CLOCK_MONOTONIC) + GRACE_SECONDS;
    while (has_live_children()) {
        signal_children(seconds_on(CLOCK_MONOTONIC) < deadline ? SIGTERM : SIGKILL);
        next_signal(PAUSE_SECONDS);
    }
}
