/* supervise.c: one task, as Ninja or Slurm starts it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/report.h"
#include "cli/sweep/results.h"
#include "cli/sweep/runners.h"
#include "cli/sweep/signals.h"

#define KEPT_LOG_BYTES 2000
#define LATE_SIGNAL_SECONDS 1.0

static const char stopped_by_slurm[] = "it was cancelled, or ran past Slurm's time limit";

struct worker {
    pid_t process;
    int report, log; /* files in memory */
};

/* What this command prints is the report, a failure's too. What its children print is the log. */
static _Noreturn void work(const struct worker *worker, const struct task_order *order,
                           const struct sweep_flags *flags)
{
    dup2(worker->log, STDOUT_FILENO);
    dup2(worker->log, STDERR_FILENO);
    stdout = fdopen(worker->report, "w");
    failure_use_json();
    if (chdir(order->directory))
        fail("cannot enter %s: %s", order->directory, strerror(errno));
    setenv("PWD", order->directory, true);
    print_json(measure_task(order, flags));
    _exit(fflush(stdout) ? STATUS_CANNOT_RUN : STATUS_OK);
}

/* Gives why it had to be stopped, or NULL if it ended by itself. */
static const char *await(const struct worker *worker, unsigned timeout_seconds, int *status)
{
    double deadline = seconds_on(CLOCK_MONOTONIC) + timeout_seconds;
    while (!waitpid(worker->process, status, WNOHANG)) {
        double left = timeout_seconds ? deadline - seconds_on(CLOCK_MONOTONIC) : 60;
        if (left <= 0)
            return format("it ran past the --timeout of %u s", timeout_seconds);
        int received = next_signal(left);
        if (received && received != SIGCHLD)
            return getenv("SLURM_JOB_ID") ? stopped_by_slurm : "it was stopped";
    }
    return NULL;
}

static json_t *log_tail(int log)
{
    off_t size = lseek(log, 0, SEEK_END);
    lseek(log, size > KEPT_LOG_BYTES ? size - KEPT_LOG_BYTES : 0, SEEK_SET);
    const char *text = read_descriptor(log).data;
    while (text && (*text & 0xc0) == 0x80) /* the rest of a character */
        text++;
    return json_text(text ? text : "");
}

static json_t *read_result(const struct worker *worker, int status)
{
    if (WIFSIGNALED(status))
        return failure_json(format("it ended by signal %d (%s)%s", WTERMSIG(status),
                                   strsignal(WTERMSIG(status)),
                                   WTERMSIG(status) == SIGKILL ? ", as when memory runs out" : ""));
    lseek(worker->report, 0, SEEK_SET);
    json_t *report = (json_t *)keep(json_loadfd(worker->report, 0, NULL));
    if (!status && json_object_get(report, "status"))
        return report;
    const json_t *error = json_object_get(report, "error");
    if (!error)
        return failure_json(format("it ended with status %d", WEXITSTATUS(status)));
    struct place place = { json_string_value(json_object_get(error, "file")),
                           (unsigned)number_in(error, "line") };
    return failure_json(
        format("%s%s", place.file ? place_prefix(place) : "", text_in(error, "message")));
}

/* A program's figures must not be kept under the key of files that have changed since the plan. */
static bool may_cache(const struct task_order *order, const struct sweep_flags *flags)
{
    if (!*order->cache || access(order->cache, W_OK))
        return false;
    bool is_command = order->kind == TASK_RUN && !*order->origin;
    return !is_command ||
           (!chdir(order->directory) &&
            !strcmp(digest_text(argument_files_digest(flags->command)), order->argument_files));
}

enum status supervise_task(const char *work_folder, const char *key)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (figures_load(work_folder, key))
        return STATUS_OK;
    struct task_order order = task_order_read(work_folder, key);
    const struct sweep_flags *flags = sweep_parse_flags(order.arguments);
    struct worker worker = { .report = memfd_create("report", MFD_CLOEXEC),
                             .log = memfd_create("log", MFD_CLOEXEC) };
    if (worker.report < 0 || worker.log < 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot start a task: %s", strerror(errno));
    hold_signals();
    worker.process = fork_tied(SIGKILL);
    if (!worker.process)
        work(&worker, &order, flags);

    int status = 0;
    const char *stop = await(&worker, order.kind == TASK_RUN ? flags->timeout_seconds : 0, &status);
    json_t *result = (json_t *)keep(stop ? failure_json(stop) : read_result(&worker, status));
    /* Slurm signals a job's processes one by one, so the work may die before this one hears. */
    if (!stop && is_failure(result) && getenv("SLURM_JOB_ID") && pause_for(LATE_SIGNAL_SECONDS))
        result = (json_t *)keep(failure_json(stopped_by_slurm));
    end_descendants();
    if (is_failure(result))
        json_object_set_new(result, "log", log_tail(worker.log));
    result_save(work_folder, key, result);
    if (!is_failure(result) && may_cache(&order, flags))
        result_save(order.cache, key, result);
    return STATUS_OK;
}
