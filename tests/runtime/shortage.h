/* Makes one allocation fail, in a copy of the driver that is linked with shortage.c. */
#ifndef HEDDLE_TESTS_RUNTIME_SHORTAGE_H
#define HEDDLE_TESTS_RUNTIME_SHORTAGE_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>

enum source { FROM_NOWHERE, FROM_CALLBACKS, FROM_C_LIBRARY, FROM_DEVICE };

struct shortage {
    _Atomic enum source source;
    atomic_int countdown; /* the source's allocation that brings it to 0 fails */
    atomic_long mapped_bytes;
};

static inline bool runs_out(struct shortage *shortage, enum source source)
{
    if (source != shortage->source || --shortage->countdown)
        return false;
    errno = ENOMEM;
    return true;
}

#endif
