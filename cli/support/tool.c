#include "cli/support/tool.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_TOOL_BYTES (1u << 30)
#define MOST_TOOL_SECONDS 30

static _Noreturn void fail_to_run(const char *tool, int error)
{
    fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot run %s: %s", tool,
              error == ENOENT ? "it is not installed" : strerror(error));
}

static struct bytes read_back(int file, const char *tool)
{
    lseek(file, 0, SEEK_SET);
    struct bytes bytes = read_descriptor(file);
    if (!bytes.data)
        fail_to_run(tool, errno);
    close(file);
    return bytes;
}

void append_words(string_list *command, const char *const *words)
{
    for (; *words; words++)
        APPEND(*command, *words);
}

static bool can_run(const char *path)
{
    struct stat status;
    return !access(path, X_OK) && !stat(path, &status) && S_ISREG(status.st_mode);
}

const char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return can_run(name) ? name : NULL;
    const char *folders = getenv("PATH");
    for (char *rest = format("%s", folders ? folders : ""), *folder;
         (folder = strsep(&rest, ":"));) {
        const char *path = format("%s/%s", *folder ? folder : ".", name);
        if (can_run(path))
            return path;
    }
    return NULL;
}

/* Gives the limit in force, which is the user's own if that is lower. */
static unsigned long lower_limit(pid_t child, int resource, rlim_t most)
{
    struct rlimit limit = { most, most };
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_cur < most ? limit.rlim_cur : most;
    prlimit(child, resource, &limit, NULL);
    return limit.rlim_cur;
}

static struct tool_result run(string_list command, const char *directory, struct bytes input,
                              bool is_bounded)
{
    const char *tool = command.items[0];
    int source = memfd_create("input", MFD_CLOEXEC);
    int messages = memfd_create("messages", MFD_CLOEXEC);
    int output = memfd_create("output", MFD_CLOEXEC);
    if (source < 0 || messages < 0 || output < 0 ||
        pwrite(source, input.data, input.size, 0) != (ssize_t)input.size)
        fail_to_run(tool, errno);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int descriptors[] = { source, messages, messages, output };
    for (int i = 0; i < (int)COUNT_OF(descriptors); i++)
        posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
    if (directory)
        posix_spawn_file_actions_addchdir_np(&actions, directory);
    APPEND(command, NULL);
    pid_t child;
    int error = posix_spawnp(&child, tool, &actions, NULL, (char *const *)command.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_to_run(tool, error);

    unsigned long most_bytes = 0, most_seconds = 0;
    if (is_bounded) {
        lower_limit(child, RLIMIT_CORE, 0);
        most_bytes = lower_limit(child, RLIMIT_AS, MOST_TOOL_BYTES);
        most_seconds = lower_limit(child, RLIMIT_CPU, MOST_TOOL_SECONDS);
    }

    int status;
    if (waitpid(child, &status, 0) < 0)
        fail_to_run(tool, errno);
    close(source);
    struct tool_result result = { .succeeded = status == 0,
                                  .output = read_back(output, tool),
                                  .messages = read_back(messages, tool).data };
    if (!WIFSIGNALED(status))
        return result;
    if (is_bounded && WTERMSIG(status) == SIGXCPU)
        result.messages =
            format("%s passed the limit of %lu s of processor time", tool, most_seconds);
    else if (is_bounded && strstr(result.messages, "std::bad_alloc"))
        result.messages =
            format("%s passed the limit of %lu MiB of memory", tool, most_bytes >> 20);
    else
        result.messages = format("%s crashed: %s", tool, strsignal(WTERMSIG(status)));
    return result;
}

struct tool_result run_tool(string_list command, const char *directory, struct bytes input)
{
    return run(command, directory, input, false);
}

struct tool_result run_bounded_tool(string_list command, const char *directory, struct bytes input)
{
    return run(command, directory, input, true);
}
