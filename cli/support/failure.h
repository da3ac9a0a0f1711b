/* failure.h: how the command ends when it cannot go on: one message, and a status. */
#ifndef CLI_FAILURE_H
#define CLI_FAILURE_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

enum status {
    STATUS_OK,
    STATUS_WRONG_RESULT, /* it ran, and a check on the result failed */
    STATUS_BAD_INPUT,
    STATUS_CANNOT_RUN, /* the input may be fine, but the device or a tool lacks something or failed
                        */
};

/* Every part is optional. */
struct place {
    const char *file;
    unsigned line;
    bool has_offset;
    size_t spirv_offset;
};

#define NOWHERE ((struct place){ 0 })
#define IN_FILE(path) ((struct place){ .file = (path) })

/* "file:line: " and the like, ready to go before a message. */
const char *place_prefix(struct place place);
json_t *message_json(struct place place, const char *text);

/* From now on a failure also prints {"ok": false, "error": ...} on standard output. */
void failure_use_json(void);
/* Those will then be followed by whatever members this object has by then. */
void failure_also_print(json_t *members);

_Noreturn void fail_with(enum status status, struct place place, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
#define fail_at(place, ...) fail_with(STATUS_BAD_INPUT, place, __VA_ARGS__)
#define fail(...) fail_at(NOWHERE, __VA_ARGS__)

void warn_at(struct place place, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

#endif
