#include "cli/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend-rtl/device/rtl_sources.h"

#define MAX_SOURCE_SIZE ((size_t)64 << 20)

static string_list paths_read;

static struct bytes read_up_to(int descriptor, size_t limit)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return (struct bytes){ 0 };
    /* A pipe gives no size ahead, so the room may have to grow. */
    struct bytes bytes = { 0 };
    size_t room = (size_t)status.st_size + 4096;
    for (; (size_t)status.st_size <= limit && bytes.size <= limit; room *= 2) {
        room = room > limit ? limit + 1 : room;
        char *larger = allocate(room + 1, 1);
        bytes.data = bytes.size ? memcpy(larger, bytes.data, bytes.size) : larger;
        while (bytes.size < room) {
            ssize_t count = read(descriptor, bytes.data + bytes.size, room - bytes.size);
            if (count <= 0)
                return count == 0 ? bytes : (struct bytes){ 0 };
            bytes.size += (size_t)count;
        }
    }
    errno = EFBIG;
    return (struct bytes){ 0 };
}

struct bytes read_descriptor(int descriptor)
{
    return read_up_to(descriptor, MAX_DATA_SIZE);
}

static struct bytes read_named(const char *path, struct place named_at, size_t limit,
                               const char *excess)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct bytes bytes = descriptor < 0 ? (struct bytes){ 0 } : read_up_to(descriptor, limit);
    if (!bytes.data)
        fail_at(named_at, "cannot read %s: %s", path, errno == EFBIG ? excess : strerror(errno));
    close(descriptor);
    APPEND(paths_read, format("%s", path));
    return bytes;
}

struct bytes read_file(const char *path, struct place named_at)
{
    return read_named(path, named_at, MAX_DATA_SIZE, "it is over the limit of 1 GiB");
}

struct bytes read_source_file(const char *path)
{
    return read_named(path, NOWHERE, MAX_SOURCE_SIZE,
                      "it is over the limit of 64 MiB for a script or a shader");
}

string_list files_read(void)
{
    return paths_read;
}

struct bytes as_text(struct bytes bytes, const char *path)
{
    if (memchr(bytes.data, 0, bytes.size))
        fail_at(IN_FILE(path), "this is not UTF-8 text (if it is UTF-16, save it as UTF-8)");
    size_t size = 0;
    for (size_t i = strncmp(bytes.data, "\xef\xbb\xbf", 3) ? 0 : 3; i < bytes.size; i++)
        if (bytes.data[i] != '\r')
            bytes.data[size++] = bytes.data[i];
        else if (bytes.data[i + 1] != '\n')
            bytes.data[size++] = '\n';
    bytes.data[size] = 0;
    return (struct bytes){ bytes.data, size };
}

struct bytes read_text_file(const char *path, struct place named_at)
{
    return as_text(read_file(path, named_at), path);
}

static _Noreturn void fail_to_write(const char *path, int error)
{
    fail("cannot write %s: %s", path, strerror(error));
}

void check_output_path(const char *path, const char *input_path)
{
    struct stat output, input;
    if (!strcmp(path, "-"))
        return;
    if (stat(path, &output) != 0) {
        if (errno != ENOENT || access(directory_of(path), W_OK | X_OK) != 0)
            fail_to_write(path, errno);
    } else if (S_ISDIR(output.st_mode)) {
        fail_to_write(path, EISDIR);
    } else if (access(path, W_OK) != 0) {
        fail_to_write(path, errno);
    } else if (stat(input_path, &input) == 0 && input.st_dev == output.st_dev &&
               input.st_ino == output.st_ino) {
        fail("the output %s would overwrite the input", path);
    }
}

static bool write_and_close(FILE *file, const void *data, size_t size)
{
    if (!file)
        return false;
    bool written = fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

/* Signals wait meanwhile, so that an interrupt leaves no temporary file behind. */
static void replace_file(const char *path, mode_t mode, const void *data, size_t size)
{
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    char *temporary = format("%s/.heddle-XXXXXX", directory_of(target));
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        fail_to_write(path, errno);
    fchmod(descriptor, mode); /* Some file systems have no modes. */
    if (!write_and_close(fdopen(descriptor, "w"), data, size) || rename(temporary, target) != 0) {
        int error = errno;
        unlink(temporary);
        fail_to_write(path, error);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void write_file(const char *path, const void *data, size_t size)
{
    struct stat status;
    if (!strcmp(path, "-")) {
        fwrite(data, 1, size, stdout);
    } else if (stat(path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        replace_file(path, 0666 & ~mask, data, size);
    } else if (S_ISREG(status.st_mode)) {
        replace_file(path, status.st_mode & 0777, data, size);
    } else if (!write_and_close(fopen(path, "w"), data, size)) { /* a pipe or a device */
        fail_to_write(path, errno);
    }
}

FILE *text_stream_open(struct text_stream *stream)
{
    stream->out = open_memstream(&stream->text.data, &stream->text.size);
    if (!stream->out)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    return stream->out;
}

void text_stream_save(struct text_stream *stream, const char *path)
{
    if (fclose(stream->out) != 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "out of memory");
    write_file(path, stream->text.data, stream->text.size);
    free(stream->text.data);
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

bool names_another_format(const char *path)
{
    static const char *const extensions[] = { ".csv", ".tsv", ".txt",  ".json", ".xlsx",
                                              ".npz", ".jpg", ".jpeg", ".bmp",  ".ppm" };
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (has_extension(path, extensions[i]))
            return true;
    return false;
}

const char *directory_of(const char *path)
{
    return dirname(duplicate(path, strlen(path)));
}

const char *stem_of(const char *path)
{
    const char *name = basename(duplicate(path, strlen(path))), *dot = strrchr(name, '.');
    return dot && dot != name ? duplicate(name, (size_t)(dot - name)) : name;
}

const char *path_beside(const char *file, const char *path)
{
    return path[0] == '/' || !strchr(file, '/') ? path : format("%s/%s", directory_of(file), path);
}

const char *own_file(const char *in_build, const char *in_prefix)
{
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot find the command's own directory");
    const char *built = path_beside(command, in_build);
    const char *installed = path_beside(command, format("../%s", in_prefix));
    if (access(built, R_OK) == 0)
        return built;
    if (access(installed, R_OK) != 0)
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot find %s: build all of Heddle", built);
    return installed;
}

const char *own_data(const char *name)
{
    return adopt_text(rtl_data_path(name));
}
