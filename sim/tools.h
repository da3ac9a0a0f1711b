/* tools.h: running outside programs, and caching what they make. Unless a function says otherwise,
 * it fails by returning false, NULL or -1 with errno set. */
#ifndef HEDDLE_SIM_TOOLS_H
#define HEDDLE_SIM_TOOLS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

__attribute__((format(printf, 2, 3))) bool path_format(char path[PATH_MAX], const char *format,
                                                       ...);
/* A name for a copy of the file, to free(), that any tool's script takes as one plain word. */
char *plain_name(const char *path);
/* The contents and a final NUL, to free(). `size` may be NULL. */
char *file_read(const char *path, size_t *size);
bool file_write(const char *path, const void *bytes, size_t size);
/* Moves a finished file into place, so that nobody ever sees a part of it. */
bool file_publish(const char *from, const char *to);
void folder_remove(const char *path);

/* Makes a folder in $HEDDLE_CACHE, or else in ${XDG_CACHE_HOME:-~/.cache}/heddle, and gives its
 * absolute path. On failure `path` is the folder that could not be made. */
bool cache_folder(const char *name, char path[PATH_MAX]);
/* Waits for the file's lock. Closing the result, or dying, releases it. */
int cache_lock(const char *path);
/* Fails at once if the file is locked or missing. */
int cache_try_lock(const char *path);

/* These fold more into a key, which starts as 0. */
void cache_key_add(uint64_t *key, const void *bytes, size_t size);
void cache_key_add_text(uint64_t *key, const char *text);
/* Stands in for the program's version, without running it. False if it is not on PATH. */
bool cache_key_add_tool(uint64_t *key, const char *name);

/* Starts a program from PATH, without a shell, in the folder. Its output and its errors are added
 * to `log`, which is named from that folder. It is killed if the calling thread ends first. */
pid_t tool_start(const char *const *arguments, const char *folder, const char *log);
/* Waits, and tells whether the program succeeded. Takes tool_start's -1 as a failure. */
bool tool_finish(pid_t child);

#endif
