#include "boards/flow/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_PAUSE_MS 250

void job_step(struct heddle_job *job, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (job->step)
        job->step(job->user, text);
}

bool job_fail_on_file(struct heddle_job *job, const char *verb, const char *path)
{
    return job_fail(job, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool job_write(struct heddle_job *job, const char *folder, const char *name, const void *bytes,
               size_t size)
{
    char path[PATH_MAX];
    return (path_format(path, "%s/%s", folder, name) && file_write(path, bytes, size)) ||
           job_fail_on_file(job, "write", path);
}

static int lock_in_cache(struct heddle_job *job, const char *name, const char *lock_name,
                         char folder[PATH_MAX])
{
    char path[PATH_MAX];
    int lock = cache_folder(name, folder) && path_format(path, "%s/%s", folder, lock_name)
                   ? cache_lock(path)
                   : -1;
    if (lock < 0)
        job_fail(job, "cannot write in the cache folder %s: %s; HEDDLE_CACHE names another", folder,
                 strerror(errno));
    return lock;
}

int job_lock_folder(struct heddle_job *job, const char *name, char folder[PATH_MAX])
{
    return lock_in_cache(job, name, "lock", folder);
}

static void show_last_line(struct heddle_job *job, int log)
{
    char tail[256];
    off_t size = lseek(log, 0, SEEK_END), room = sizeof tail - 1;
    ssize_t end = pread(log, tail, room, size > room ? size - room : 0);
    while (end > 0 && strchr("\r\n", tail[end - 1]))
        end--;
    if (end <= 0)
        return;
    tail[end] = 0;
    while (end && !strchr("\r\n", tail[end - 1]))
        end--;
    job->activity(job->user, tail + end);
}

/* Returns when the child has ended, and leaves its status to be taken. */
static void follow(struct heddle_job *job, pid_t child, const char *log_path)
{
    int log = open(log_path, O_RDONLY | O_CLOEXEC), pause_ms = 1;
    siginfo_t ended = { 0 };
    while (!waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) && !ended.si_pid) {
        poll(NULL, 0, pause_ms);
        if (pause_ms < LONGEST_PAUSE_MS)
            pause_ms += pause_ms / 4 + 1;
        else
            show_last_line(job, log);
    }
    job->activity(job->user, "");
    close(log);
}

/* A tool that is killed, as when memory runs out, cannot say so itself. */
static void log_fatal_signal(pid_t child, const char *log_path)
{
    siginfo_t ended = { 0 };
    if (TEMP_FAILURE_RETRY(waitid(P_PID, child, &ended, WEXITED | WNOWAIT)) ||
        ended.si_code == CLD_EXITED)
        return;
    int log = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    dprintf(log, "\nerror: it ended on signal %d, %s\n", ended.si_status,
            strsignal(ended.si_status));
    close(log);
}

bool job_capture(struct heddle_job *job, const char *const *arguments, const char *folder,
                 char **output)
{
    char log[PATH_MAX];
    *output = NULL;
    if (!path_format(log, "%s/" JOB_LOG, folder) || !file_write(log, "", 0))
        return false;
    pid_t child = tool_start(arguments, folder, JOB_LOG);
    if (child < 0)
        return false;
    if (job->activity)
        follow(job, child, log);
    log_fatal_signal(child, log);
    bool succeeded = tool_finish(child);
    *output = file_read(log, NULL);
    return succeeded && *output;
}

bool job_fail_in_tool(struct heddle_job *job, const char *failure, const char *output,
                      const char *folder)
{
    /* The most exact first, to get past counts such as "0 errors". */
    static const char *const marks[] = { "error:", "exception:", "error", "fail" };
    const char *line = NULL;
    for (size_t i = 0; !line && i < sizeof marks / sizeof *marks; i++)
        line = strcasestr(output, marks[i]);
    while (line && line > output && line[-1] != '\n')
        line--;
    line = line ? line : "it gave no reason";
    return job_fail(job, "%s: %.*s (see %s/" JOB_LOG ")", failure, (int)strcspn(line, "\n"), line,
                    folder);
}

bool job_run(struct heddle_job *job, const char *const *arguments, const char *folder,
             const char *failure)
{
    char *output;
    bool succeeded = job_capture(job, arguments, folder, &output);
    if (!output)
        return job_fail(job, "%s: error starting %s: %s", failure, arguments[0], strerror(errno));
    if (!succeeded)
        job_fail_in_tool(job, failure, output, folder);
    free(output);
    return succeeded;
}

static bool make_product(struct heddle_job *job, const struct product *product,
                         bool (*make)(void *context, const char *folder), void *context)
{
    char work[PATH_MAX];
    if (!path_format(work, "%s.unfinished", product->folder))
        return job_fail_on_file(job, "make", work);
    folder_remove(work);
    return (!mkdir(work, 0777) || job_fail_on_file(job, "make", work)) && make(context, work) &&
           (!rename(work, product->folder) || job_fail_on_file(job, "make", product->folder));
}

bool job_produce(struct heddle_job *job, struct product *product,
                 bool (*make)(void *context, const char *folder), void *context)
{
    char cache[PATH_MAX], lock_name[32];
    if (job->cached_only) { /* with no lock, which a running build would hold */
        product->cached = cache_folder("synth", cache) &&
                          path_format(product->folder, "%s/%016" PRIx64, cache, product->key) &&
                          !access(product->folder, F_OK);
        return product->cached || job_fail(job, "it has not been built");
    }
    snprintf(lock_name, sizeof lock_name, "%016" PRIx64 ".lock", product->key);
    int lock = lock_in_cache(job, "synth", lock_name, cache);
    if (lock < 0)
        return false;
    path_format(product->folder, "%s/%016" PRIx64, cache, product->key);
    product->cached = !access(product->folder, F_OK);
    bool done = product->cached || make_product(job, product, make, context);
    close(lock);
    return done;
}
