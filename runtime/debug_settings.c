#include "runtime/debug_settings.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boards/serial/serial.h"

#define BLANKS " \t\r\n"
#define EVERYTHING ((struct sim_span){ 0, UINT64_MAX })

enum { MIN_PRINTF_BYTES = 64, MAX_PRINTF_BYTES = 1 << 30 };

struct reading {
    struct debug_settings *settings;
    char *error;
    size_t error_size;
};

__attribute__((format(printf, 2, 3))) static bool refuse(const struct reading *r,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(r->error, r->error_size, format, arguments);
    va_end(arguments);
    return false;
}

static const char *option_or(const char *option, const char *variable)
{
    const char *value = option ? option : getenv(variable);
    return value ? value : "";
}

/* Leaves the value alone if no number is there. */
static bool take_number(const char **text, uint64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    uint64_t number = strtoull(*text, &end, 10);
    if (errno || number > INT64_MAX)
        return false;
    *text = end;
    *value = number;
    return true;
}

/* N, FIRST:LAST, FIRST: or :LAST. */
static bool take_span(const char **text, struct sim_span *span)
{
    *span = EVERYTHING;
    bool has_first = take_number(text, &span->first);
    if (**text != ':') {
        span->last = span->first;
        return has_first;
    }
    ++*text;
    take_number(text, &span->last);
    return span->first <= span->last;
}

static bool read_count(const struct reading *r, const char *variable, uint64_t least, uint64_t most,
                       uint64_t *value)
{
    const char *text = option_or(NULL, variable), *rest = text;
    if (*value || !*text)
        return true;
    return (take_number(&rest, value) && !*rest && *value >= least && *value <= most) ||
           refuse(r, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                  variable, least, most, text);
}

static bool read_filter(const struct reading *r, const char *text, size_t length)
{
    static const char *const keys[FILTER_COUNT] = {
        [FILTER_CORE] = "core=", [FILTER_WARP] = "warp=",         [FILTER_SUBGROUP] = "subgroup=",
        [FILTER_PC] = "pc=",     [FILTER_GROUP_X] = "workgroup=", [FILTER_LINE] = "line=",
        [FILTER_LANE] = "lane=",
    };
    struct debug_settings *settings = r->settings;
    size_t key_length = strcspn(text, "=" BLANKS) + 1;
    if (!strncmp(text, "shader=", key_length) && length > key_length) {
        snprintf(settings->traced_shader, sizeof settings->traced_shader, "%.*s",
                 (int)(length - key_length), text + key_length);
        return true;
    }
    for (enum trace_filter key = 0; key < FILTER_COUNT; key++) {
        if (!keys[key] || strncmp(text, keys[key], key_length) != 0)
            continue;
        const char *rest = text + key_length;
        bool good = take_span(&rest, &settings->filters[key]);
        while (good && *rest == ',' && key >= FILTER_GROUP_X && key < FILTER_GROUP_Z) {
            rest++;
            good = take_span(&rest, &settings->filters[++key]);
        }
        return (good && rest == text + length) ||
               refuse(r, "in the trace's filter '%.*s', give a number or FIRST:LAST", (int)length,
                      text);
    }
    return refuse(
        r,
        "'%.*s' is not a filter for a trace: give KEY=VALUE, where the key is core, warp, "
        "workgroup, subgroup, lane, pc, line or shader",
        (int)length, text);
}

static bool read_filters(const struct reading *r, const char *text)
{
    for (enum trace_filter key = 0; key < FILTER_COUNT; key++)
        r->settings->filters[key] = EVERYTHING;
    for (size_t length; *(text += strspn(text, BLANKS)); text += length) {
        length = strcspn(text, BLANKS);
        if (!read_filter(r, text, length))
            return false;
    }
    return true;
}

static bool read_files(const struct reading *r, const struct heddle_debugging *given)
{
    struct debug_settings *settings = r->settings;
    const char *wave = option_or(given->wave, "HEDDLE_WAVE");
    const char *trace = option_or(given->trace, "HEDDLE_TRACE");
    if (strlen(wave) >= PATH_MAX || strlen(trace) >= PATH_MAX)
        return refuse(r, "the name of the waveform or the trace is too long");
    if (!strcmp(wave, "-") || (*wave && !strcmp(wave, trace)))
        return refuse(r, "a waveform needs a file of its own");
    stpcpy(settings->wave, wave);
    stpcpy(settings->trace, trace);
    const char *extension = strrchr(trace, '.');
    settings->trace_as_json =
        given->trace_as_json ||
        (extension && (!strcmp(extension, ".json") || !strcmp(extension, ".jsonl")));

    const char *cycles = option_or(given->cycles, "HEDDLE_CYCLES"), *rest = cycles;
    settings->cycles = EVERYTHING;
    if (*cycles && (!take_span(&rest, &settings->cycles) || *rest || !strchr(cycles, ':')))
        return refuse(r, "the cycles must be FIRST:LAST, FIRST: or :LAST, in order, not '%s'",
                      cycles);
    return read_filters(r, option_or(given->trace_only, "HEDDLE_TRACE_ONLY"));
}

static bool check_device(const struct reading *r, const char *device)
{
    const struct debug_settings *settings = r->settings;
    enum sim_kind kind;
    bool is_board = serial_port_of(device);
    if (is_board && (settings->lint || *settings->trace))
        return refuse(r, "a board cannot %s: use the device rtl, emu or check",
                      settings->lint ? "lint" : "trace");
    if (*settings->wave && (is_board || (sim_kind_from_name(device, &kind) && kind == SIM_EMU)))
        return refuse(r, "%s has no waveforms: use the device rtl or check",
                      is_board ? "a board" : "the emulator");
    return true;
}

bool read_debug_settings(struct debug_settings *settings, const struct heddle_options *options,
                         const char *device, char *error, size_t error_size)
{
    struct reading r = { settings, error, error_size };
    uint64_t lint = options->lint, printf_bytes = options->debugging.printf_bytes;
    settings->cycle_limit = options->cycle_limit < INT64_MAX ? options->cycle_limit : INT64_MAX;
    if (!read_count(&r, "HEDDLE_LINT", 0, 1, &lint) ||
        !read_count(&r, "HEDDLE_MAX_CYCLES", 0, INT64_MAX, &settings->cycle_limit) ||
        !read_count(&r, "HEDDLE_PRINTF_BYTES", MIN_PRINTF_BYTES, MAX_PRINTF_BYTES, &printf_bytes))
        return false;
    if (printf_bytes && (printf_bytes < MIN_PRINTF_BYTES || printf_bytes > MAX_PRINTF_BYTES))
        return refuse(&r, "the buffer for printf takes from %d to %d bytes", MIN_PRINTF_BYTES,
                      MAX_PRINTF_BYTES);
    settings->lint = lint;
    settings->printf_bytes = printf_bytes;
    return read_files(&r, &options->debugging) && check_device(&r, device);
}

FILE *open_debug_file(const char *path, const char *mode)
{
    if (strcmp(path, "-") != 0)
        return fopen(path, mode);
    int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? NULL : fdopen(copy, "w");
}
