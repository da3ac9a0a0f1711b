/* target.h: what libFuzzer, or replay.c, calls in each of the other files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether the parser took the last input. */
extern bool accepted;

#define REQUIRE(condition, why)                                                                    \
    ((condition) ? (void)0 : (fprintf(stderr, "%s is false: %s\n", #condition, why), abort()))
