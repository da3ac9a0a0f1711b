#include "cli/support/plain_text.h"

#include <string.h>

#include "cli/support/memory.h"

const char *plain_text(const char *text, size_t most_bytes)
{
    char *copy = duplicate(text, strlen(text));
    for (unsigned char *c = (unsigned char *)copy; *c; c++) {
        if (*c == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            c[0] = c[1] = ' ';
        if (*c < ' ' || *c == 0x7f)
            *c = ' ';
    }
    if (strlen(copy) <= most_bytes)
        return copy;
    int length = (int)most_bytes - 3;
    while (length && (copy[length] & 0xc0) == 0x80)
        length--;
    return format("%.*s...", length, copy);
}
