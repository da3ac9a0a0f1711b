/* command.h: runs a parser of the `heddle` command, which refuses input by ending the process. */
#pragma once

#include "cli/support/file.h"
#include "tests/fuzz/target.h"

/* Sets `accepted`, and frees all that the parser allocated. */
void try_parser(void (*parse)(struct bytes), const uint8_t *data, size_t size);
