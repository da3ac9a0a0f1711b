#include "tests/fuzz/command.h"

#include <setjmp.h>

bool accepted;

static jmp_buf refusal;

/* These take the place of cli/support/failure.c. */

void fail_with(enum status status, struct place place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(pattern, arguments);
    va_end(arguments);
    REQUIRE(status != STATUS_OK && *text, place_prefix(place));
    longjmp(refusal, 1);
}

void warn_at(struct place place, const char *pattern, ...)
{
    REQUIRE(*pattern, place_prefix(place));
}

const char *place_prefix(struct place place)
{
    return format("%s:%u: ", place.file ? place.file : "", place.line);
}

void try_parser(void (*parse)(struct bytes), const uint8_t *data, size_t size)
{
    accepted = false;
    if (!setjmp(refusal)) {
        parse((struct bytes){ duplicate(data, size), size });
        accepted = true;
    }
    release_all();
}
