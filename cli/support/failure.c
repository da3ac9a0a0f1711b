#include "cli/support/failure.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

static bool use_json;
static json_t *more_members;

const char *place_prefix(struct place place)
{
    return format("%s%s: %s", place.file ? place.file : "heddle",
                  place.line ? format(":%u", place.line) : "",
                  place.has_offset ? format("SPIR-V offset 0x%zx: ", place.spirv_offset) : "");
}

json_t *message_json(struct place place, const char *text)
{
    return json_pack("{s:o*, s:o*, s:o*, s:o}", "file", place.file ? json_text(place.file) : NULL,
                     "line", place.line ? json_integer(place.line) : NULL, "spirv_offset",
                     place.has_offset ? json_integer((json_int_t)place.spirv_offset) : NULL,
                     "message", json_text(text));
}

void failure_use_json(void)
{
    use_json = true;
}

void failure_also_print(json_t *members)
{
    more_members = members;
}

static const char *print_message(struct place place, const char *level, const char *pattern,
                                 va_list arguments)
{
    const char *text = format_list(pattern, arguments);
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s%s: %s\n", place_prefix(place), level, text);
    return text;
}

void fail_with(enum status status, struct place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = print_message(place, "error", pattern, arguments);
    va_end(arguments);
    if (use_json) {
        json_t *report = json_pack("{s:b, s:o}", "ok", false, "error", message_json(place, text));
        json_object_update(report, more_members);
        print_json(report);
    }
    fflush(stdout);
    _exit(status); /* Not exit: a driver's threads may still be running a shader. */
}

void warn_at(struct place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    print_message(place, "warning", pattern, arguments);
    va_end(arguments);
}
