/* signals.h: waiting for children, and stopping them, so that none outlives the command. */
#ifndef CLI_SWEEP_SIGNALS_H
#define CLI_SWEEP_SIGNALS_H

#include <sys/types.h>

/* From here on, SIGINT, SIGTERM and SIGCHLD wait for next_signal. */
void hold_signals(void);
void release_signals(void);
/* 0 if none comes in time. */
int next_signal(double seconds);
/* Gives SIGINT or SIGTERM if one comes in that time. */
int pause_for(double seconds);
/* Says how to resume, then ends as the signal would have. */
_Noreturn void end_by_signal(int which);

/* The child has a process group of its own and no held signals, and gets the signal if this process
 * dies first. Its orphans become this process's children. */
pid_t fork_tied(int signal_number);
/* Ends all that descend from this process, gently at first. */
void end_descendants(void);

#endif
