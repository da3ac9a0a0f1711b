/* scalar.h: single numbers of any width, in memory and as text. */
#ifndef CLI_SCALAR_H
#define CLI_SCALAR_H

#include "cli/support/failure.h"
#include "heddle/reflection.h"

/* Holds every 64-bit integer and every double exactly. */
typedef long double number;

/* Sizes are 1, 2, 4 or 8 bytes. */
const struct heddle_type *scalar_type(enum heddle_type_kind kind, uint32_t size);
bool is_scalar(const struct heddle_type *type);
/* As AmberScript spells it: "uint32", "float". */
const char *scalar_name(const struct heddle_type *type);
/* NULL if there is none of that name. */
const struct heddle_type *scalar_named(const char *name);

number scalar_load(const struct heddle_type *type, const void *from);
/* Floats are rounded. Fails on a value that the type cannot hold. */
void scalar_store(const struct heddle_type *type, void *to, number value, struct place place);
/* Drops the low bits of the nearest float. Leaves a value that is too large for a half. */
number truncate_to_half(number value);
/* Reads a negative integer as unsigned, or a large one as signed, if the type needs that. */
number scalar_wrap(const struct heddle_type *type, number value);
/* The shortest text that reads back as the same value. */
const char *scalar_text(const struct heddle_type *type, number value);
json_t *scalar_json(const struct heddle_type *type, number value);

/* Decimal, hexadecimal, inf, nan, true or false; the whole text must be the number. */
bool parse_number(const char *text, number *value);
number expect_number(const char *text, struct place place);
/* Fails, naming what the number is for, unless the text is a whole number within the limits. */
uint64_t parse_count(const char *text, uint64_t least, uint64_t most, const char *what,
                     struct place place);

/* Up to so many numbers from 1, between commas or as in 640x480. The rest are 1. Gives their count.
 */
size_t parse_sizes(const char *text, uint32_t *sizes, size_t most, const char *what,
                   struct place place);

/* Gives the VALUE of a flag's NAME=VALUE. */
const char *split_assignment(const char *text, const char *flag, const char **name);

#endif
