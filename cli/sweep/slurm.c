/* slurm.c: the tasks as Slurm arrays, the models first. Paths reach a job as its arguments, since
 * Slurm expands patterns in those that it is given. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/support/report.h"
#include "cli/support/tool.h"
#include "cli/sweep/provenance.h"
#include "cli/sweep/runners.h"
#include "cli/sweep/signals.h"

/* Each task's key is an argument of the script, and Slurm limits their total size. */
#define MOST_TASKS_IN_ARRAY 1000
#define FIRST_PAUSE_SECONDS 0.2
#define LONGEST_PAUSE_SECONDS 15.0
#define MOST_SILENT_POLLS 40 /* which outlasts a restart of the controller */

/* The trap lets the task record why it was stopped. */
static const char script[] = "#!/bin/sh\n"
                             "trap : TERM\n"
                             "heddle=$1 work=$2\n"
                             "shift $((2 + SLURM_ARRAY_TASK_ID))\n"
                             "\"$heddle\" sweep " TASK_FLAG " \"$work\" \"$1\"\n";

static struct tool_result run_quietly(string_list command)
{
    struct tool_result result = run_tool(command, NULL, (struct bytes){ "" });
    for (size_t end = strlen(result.messages); end && result.messages[end - 1] == '\n';)
        result.messages[--end] = 0;
    return result;
}

/* The name by which a later run finds the jobs. */
static const char *job_name(const struct sweep *sweep)
{
    uint64_t digest = 0;
    digest_add_text(&digest, sweep->work);
    digest_add_text(&digest, sweep->id);
    return format("heddle-sweep-%s", digest_text(digest));
}

static string_list about_jobs(const char *tool, const struct sweep *sweep)
{
    string_list command = { 0 };
    APPEND_WORDS(command, tool, format("--user=%u", getuid()),
                 format("--name=%s", job_name(sweep)));
    return command;
}

/* -1, with the reason, if Slurm does not answer. */
static long count_queued(const struct sweep *sweep, const char **reason)
{
    static const char mark[] = "queued:";
    string_list command = about_jobs("squeue", sweep);
    APPEND_WORDS(command, "--all", "--noheader", "--array", format("--format=%s%%i", mark));
    struct tool_result result = run_quietly(command);
    *reason = result.messages;
    long count = 0;
    for (const char *at = result.messages; (at = strstr(at, mark)); at++)
        count++;
    return result.succeeded ? count : -1;
}

static void cancel_jobs(const struct sweep *sweep)
{
    struct tool_result result = run_quietly(about_jobs("scancel", sweep));
    if (!result.succeeded)
        warn_at(NOWHERE, "could not cancel the jobs named %s: %s", job_name(sweep),
                result.messages);
}

/* Returns early with a signal. */
static int await_empty_queue(const struct sweep *sweep)
{
    const char *reason;
    double pause = FIRST_PAUSE_SECONDS;
    int stop = 0;
    for (long queued, silent = 0; !stop && (queued = count_queued(sweep, &reason));) {
        silent = queued < 0 ? silent + 1 : 0;
        if (silent > MOST_SILENT_POLLS)
            fail_with(STATUS_CANNOT_RUN, NOWHERE,
                      "squeue fails, so the jobs run on, and the same command resumes: %s", reason);
        if (queued > 0)
            progress_show(format("Jobs left in Slurm's queue: %s", with_commas((uint64_t)queued)));
        stop = pause_for(pause);
        pause = pause < LONGEST_PAUSE_SECONDS ? pause * 1.1 : pause;
    }
    progress_clear();
    return stop;
}

static void stop_on(int received, const struct sweep *sweep)
{
    if (!received)
        return;
    cancel_jobs(sweep);
    await_empty_queue(sweep);
    end_by_signal(received);
}

void await_earlier_slurm_jobs(const struct sweep *sweep)
{
    const char *reason;
    long queued = count_queued(sweep, &reason);
    if (queued < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot reach Slurm: %s", reason);
    if (!queued)
        return;
    fprintf(stderr, "Waiting for the jobs that are still in Slurm's queue, as %s\n",
            job_name(sweep));
    hold_signals();
    stop_on(await_empty_queue(sweep), sweep);
    release_signals();
}

static size_t largest_array(void)
{
    static const char *const limits[] = { "\nMaxArraySize ", "max_array_tasks" };
    string_list command = { 0 };
    APPEND_WORDS(command, "scontrol", "show", "config");
    struct tool_result result = run_quietly(command);
    if (!result.succeeded)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot reach Slurm: %s", result.messages);
    size_t most = MOST_TASKS_IN_ARRAY;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *line = strstr(result.messages, limits[i]);
        const char *equals = line ? strchr(line, '=') : NULL;
        size_t limit = equals ? strtoul(equals + 1, NULL, 10) : most;
        most = limit < most ? limit : most;
    }
    if (!most)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "this cluster allows no arrays: MaxArraySize is 0");
    return most;
}

/* Gives the array's number, or NULL with the reason. Where sbatch has an option twice, the last
 * counts. */
static const char *submit(const struct sweep *sweep, task_list tasks, const char *after,
                          const char **reason)
{
    const struct sweep_flags *flags = sweep->flags;
    string_list command = { 0 };
    APPEND_WORDS(command, "sbatch", "--output=/dev/null");
    FOR_EACH (option, flags->sbatch_options)
        APPEND(command, *option);
    if (*after)
        APPEND(command, format("--dependency=afterany%s", after));
    APPEND_WORDS(command, "--parsable", format("--job-name=%s", job_name(sweep)),
                 format("--array=0-%zu%s", tasks.count - 1,
                        flags->parallel ? format("%%%u", flags->parallel) : ""),
                 format("%s/task.sh", sweep->work), own_command(), sweep->work);
    for (size_t i = 0; i < tasks.count; i++)
        APPEND(command, tasks.items[i]->key);
    struct tool_result result = run_quietly(command);
    *reason = result.messages;
    const char *newline = strrchr(result.messages, '\n'); /* Warnings come first. */
    const char *line = newline ? newline + 1 : result.messages;
    size_t digits = strspn(line, "0123456789");
    return result.succeeded && digits ? duplicate(line, digits) : NULL;
}

/* The first tasks, up to the limit, that are all models or none. */
static task_list next_array(task_list tasks, size_t limit)
{
    size_t count = 1;
    while (count < tasks.count && count < limit &&
           (tasks.items[count]->kind == TASK_MODEL) == (tasks.items[0]->kind == TASK_MODEL))
        count++;
    return (task_list){ tasks.items, count };
}

void run_with_slurm(const struct sweep *sweep, task_list tasks)
{
    size_t limit = largest_array();
    write_file(format("%s/task.sh", sweep->work), script, strlen(script));
    hold_signals();
    const char *models = "", *reason;
    for (bool has_queued = false; tasks.count; stop_on(pause_for(0), sweep)) {
        task_list array = next_array(tasks, limit);
        bool is_models = array.items[0]->kind == TASK_MODEL;
        const char *id = submit(sweep, array, is_models ? "" : models, &reason);
        if (id) {
            fprintf(stderr, "Slurm array %s has %zu job%s\n", id, array.count,
                    array.count == 1 ? "" : "s");
            models = is_models ? format("%s:%s", models, id) : models;
            tasks = (task_list){ tasks.items + array.count, tasks.count - array.count };
        } else if (has_queued) { /* A cluster may limit how many jobs a user has waiting. */
            stop_on(await_empty_queue(sweep), sweep);
            models = "";
        } else if (array.count > 1) {
            limit = array.count / 2;
        } else {
            fail_with(STATUS_CANNOT_RUN, NOWHERE, "Slurm refused the jobs: %s", reason);
        }
        has_queued = id;
    }
    stop_on(await_empty_queue(sweep), sweep);
    release_signals();
}
