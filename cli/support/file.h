/* file.h: reading whole files, and writing them whole or not at all. */
#ifndef CLI_FILE_H
#define CLI_FILE_H

#include "cli/support/failure.h"
#include "cli/support/memory.h"

/* The largest file, and the largest buffer. */
#define MAX_DATA_SIZE ((size_t)1 << 30)

/* Aligned for any type, and followed by a zero byte that the size does not count. */
struct bytes {
    char *data;
    size_t size;
};

/* A failure is reported at the place that named the file. */
struct bytes read_file(const char *path, struct place named_at);
/* For a script or a shader, which has a lower limit. */
struct bytes read_source_file(const char *path);
/* Also drops a byte order mark, and turns CRLF into LF. */
struct bytes read_text_file(const char *path, struct place named_at);
struct bytes as_text(struct bytes bytes, const char *path);
/* Every path that read_file has been given, in order. */
string_list files_read(void);
/* Reads to the end. The data is NULL, and errno is set, on failure. */
struct bytes read_descriptor(int descriptor);

/* Fails now if the path cannot be written, or is the input itself, rather than after the work. */
void check_output_path(const char *path, const char *input_path);
/* The path "-" is standard output. */
void write_file(const char *path, const void *data, size_t size);

/* Text that is printed bit by bit, and then written as a whole. */
struct text_stream {
    FILE *out;
    struct bytes text;
};

FILE *text_stream_open(struct text_stream *stream);
void text_stream_save(struct text_stream *stream, const char *path);

bool has_extension(const char *path, const char *extension);

/* Whether the extension promises a format that a buffer's raw bytes would be mistaken for. */
bool names_another_format(const char *path);

const char *directory_of(const char *path);
/* Without directory or extension. */
const char *stem_of(const char *path);
/* Resolves a path that is relative to the directory of another file. */
const char *path_beside(const char *file, const char *path);
/* A file that comes with the command: in the build directory, or else where it is installed. */
const char *own_file(const char *in_build, const char *in_prefix);
/* A file by its name in the project: in the checkout, or else in the prefix's share/heddle. */
const char *own_data(const char *name);

#endif
