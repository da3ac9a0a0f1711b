#include "sim/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pwd.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define CANNOT_START 127 /* an exit status, as in the shell */

bool path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool fits = vsnprintf(path, PATH_MAX, format, arguments) < PATH_MAX;
    va_end(arguments);
    if (!fits)
        errno = ENAMETOOLONG;
    return fits;
}

char *plain_name(const char *path)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    char *name = strdup(basename(path));
    for (char *odd = name; odd && *(odd += strspn(odd, plain));)
        *odd = '_';
    return name;
}

char *file_read(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    struct stat status;
    char *bytes = fstat(fileno(file), &status) ? NULL : malloc(status.st_size + 1);
    size_t count = bytes ? fread(bytes, 1, status.st_size, file) : 0;
    if (ferror(file)) {
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    if (bytes)
        bytes[count] = 0;
    if (size)
        *size = count;
    return bytes;
}

bool file_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    return file && !((fwrite(bytes, 1, size, file) != size) | fclose(file));
}

bool file_publish(const char *from, const char *to)
{
    int file = open(from, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool published = !fsync(file) && !rename(from, to);
    close(file);
    return published;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool name_cache_folder(const char *name, char path[PATH_MAX])
{
    const char *own = variable("HEDDLE_CACHE"), *shared = variable("XDG_CACHE_HOME");
    const char *home = variable("HOME");
    if (own)
        return path_format(path, "%s/%s/", own, name);
    if (shared)
        return path_format(path, "%s/heddle/%s/", shared, name);

    struct passwd entry, *user = NULL;
    char strings[4096];
    if (!home)
        getpwuid_r(getuid(), &entry, strings, sizeof strings, &user);
    return path_format(path, "%s/.cache/heddle/%s/", home ? home : user ? user->pw_dir : "", name);
}

bool cache_folder(const char *name, char path[PATH_MAX])
{
    if (!name_cache_folder(name, path))
        return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (mkdir(path, 0700) && errno != EEXIST)
            return false;
        *slash = '/';
    }
    char absolute[PATH_MAX];
    return realpath(path, absolute) && path_format(path, "%s", absolute);
}

static int lock_file(const char *path, int open_flags, int lock_flags)
{
    int file = open(path, O_RDWR | O_CLOEXEC | open_flags, 0666);
    while (file >= 0 && flock(file, LOCK_EX | lock_flags)) {
        if (errno != EINTR) {
            close(file);
            return -1;
        }
    }
    return file;
}

int cache_lock(const char *path)
{
    return lock_file(path, O_CREAT, 0);
}

int cache_try_lock(const char *path)
{
    return lock_file(path, 0, LOCK_NB);
}

void cache_key_add(uint64_t *key, const void *bytes, size_t size)
{
    *key = XXH3_64bits_withSeed(bytes, size, *key);
}

void cache_key_add_text(uint64_t *key, const char *text)
{
    cache_key_add(key, text, strlen(text) + 1);
}

bool cache_key_add_tool(uint64_t *key, const char *name)
{
    const char *folders = variable("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin"; *folders; folders += *folders == ':') {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        struct stat status;
        if (path_format(path, "%.*s/%s", length, folders, name) && !access(path, X_OK) &&
            !stat(path, &status)) {
            int64_t identity[] = { status.st_size, status.st_mtim.tv_sec };
            cache_key_add(key, identity, sizeof identity);
            return true;
        }
        folders += length;
    }
    errno = ENOENT;
    return false;
}

static bool open_as(int descriptor, const char *path, int flags)
{
    int file = open(path, flags, 0666);
    return file == descriptor || (file >= 0 && dup2(file, descriptor) >= 0 && !close(file));
}

/* In the child, where posix_spawn could do all but the first step. Returns only on failure. */
static void become_tool(const char *const *arguments, const char *folder, const char *log,
                        pid_t parent)
{
    /* A router can run for an hour, and may not heed gentler signals. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
        return;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
    if (!chdir(folder) && open_as(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        open_as(STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_APPEND) &&
        dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
        execvp(arguments[0], (char *const *)arguments);
}

pid_t tool_start(const char *const *arguments, const char *folder, const char *log)
{
    int report[2], failure = 0; /* the pipe carries errno, or closes as the program starts */
    if (pipe2(report, O_CLOEXEC))
        return -1;
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become_tool(arguments, folder, log, parent);
        _exit(write(report[1], &errno, sizeof errno) < 0 ? EXIT_FAILURE : CANNOT_START);
    }
    if (child < 0)
        failure = errno;
    close(report[1]);
    if (child > 0 && TEMP_FAILURE_RETRY(read(report[0], &failure, sizeof failure)) > 0)
        tool_finish(child);
    close(report[0]);
    errno = failure;
    return failure ? -1 : child;
}

bool tool_finish(pid_t child)
{
    int status;
    if (child < 0)
        return false;
    while (waitpid(child, &status, 0) < 0) {
        /* An application that reaps all children takes the status. Missing output then tells. */
        if (errno != EINTR)
            return errno == ECHILD;
    }
    return WIFEXITED(status) && !WEXITSTATUS(status);
}
