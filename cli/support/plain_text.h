/* plain_text.h: names and source lines, made safe to print. */
#ifndef CLI_PLAIN_TEXT_H
#define CLI_PLAIN_TEXT_H

#include <stddef.h>

/* Text that cannot drive a terminal, cut between characters if it is too long. */
const char *plain_text(const char *text, size_t most_bytes);

#endif
