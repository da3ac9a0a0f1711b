/* ninja.c: the tasks on this machine. No path is written in the build file: Ninja runs in the work
 * folder, and finds the command in its environment. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/plain_text.h"
#include "cli/support/tool.h"
#include "cli/sweep/provenance.h"
#include "cli/sweep/runners.h"
#include "cli/sweep/signals.h"

#define COMMAND_VARIABLE "HEDDLE_SWEEP_COMMAND"

static void write_description(FILE *out, const char *text)
{
    fputs("  title = ", out);
    for (; *text; text++) {
        if (*text == '$')
            fputc('$', out);
        fputc(*text, out);
    }
    fputc('\n', out);
}

/* No task makes the file that it is named by here, so Ninja runs them all. */
static void write_build_file(const struct sweep *sweep, task_list tasks)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    fputs("rule task\n"
          "  command = exec \"$$" COMMAND_VARIABLE "\" sweep " TASK_FLAG " . $out\n"
          "  description = $title\n",
          out);
    for (size_t i = 0; i < tasks.count; i++) {
        const struct task *task = tasks.items[i];
        bool waits = task->model && !task->model->result;
        fprintf(out, "build %s: task%s%s\n", task->key, waits ? " || " : "",
                waits ? task->model->key : "");
        write_description(out, plain_text(task->title, SIZE_MAX));
    }
    text_stream_save(&text, format("%s/build.ninja", sweep->work));
}

static unsigned processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
}

static _Noreturn void become_ninja(const struct sweep *sweep, const char *ninja)
{
    unsigned parallel = sweep->flags->parallel ? sweep->flags->parallel : processor_count();
    setenv(COMMAND_VARIABLE, own_command(), true);
    setenv("NINJA_STATUS", "[%f/%t] ", true);
    signal(SIGTTOU, SIG_IGN); /* It shows its progress from outside the terminal's own group. */
    if (!chdir(sweep->work) && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        execl(ninja, "ninja", "-k0", format("-j%u", parallel), NULL);
    fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run ninja: %s", strerror(errno));
}

void run_with_ninja(const struct sweep *sweep, task_list tasks)
{
    const char *ninja = adopt_text(realpath(find_program("ninja"), NULL));
    write_build_file(sweep, tasks);
    hold_signals();
    pid_t child = fork_tied(SIGTERM);
    if (!child)
        become_ninja(sweep, ninja);

    int status, stop = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        int received = next_signal(60);
        if (received && received != SIGCHLD) {
            stop = received;
            kill(child, SIGTERM); /* which it passes on, and waits */
        }
    }
    end_descendants();
    if (stop)
        end_by_signal(stop);
    release_signals();
    /* 1 means that some task could not leave a result, which the reports say. */
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "Ninja stopped early; the same command resumes");
}
