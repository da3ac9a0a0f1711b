/* Configs by name or from INI files, and their keys. */
#ifndef HEDDLE_CONFIG_FILE_H
#define HEDDLE_CONFIG_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "heddle/config.h"

/* `source` is a built-in config's name or a file's path; NULL or "" means "default". Keys that a
 * file leaves out keep the values of "default". The overrides, each "KEY=VALUE", apply in order.
 * On failure `error` holds one line that names the file and line, the key and the rule. */
bool heddle_config_load(struct heddle_config *config, const char *source,
                        const char *const *overrides, size_t override_count, char *error,
                        size_t error_size);

/* The same, but keys that are left out keep the values that `config` has. */
bool heddle_config_change(struct heddle_config *config, const char *source,
                          const char *const *overrides, size_t override_count, char *error,
                          size_t error_size);

/* Applies $HEDDLE_SET, a list of overrides with commas or spaces between them, and then the given
 * ones. Rules between keys are left for heddle_config_validate. */
bool heddle_config_override(struct heddle_config *config, const char *const *overrides,
                            size_t override_count, char *error, size_t error_size);

/* heddle_config_load, with the list in $HEDDLE_SET applied before the overrides. */
bool heddle_config_choose(struct heddle_config *config, const char *source,
                          const char *const *overrides, size_t override_count, char *error,
                          size_t error_size);

/* Applies the same rules to a config that was filled in some other way. */
bool heddle_config_validate(const struct heddle_config *config, char *error, size_t error_size);

/* The largest workgroup that the driver offers. */
uint32_t heddle_config_max_invocations(const struct heddle_config *config);

/* The built-in configs' names; NULL past the last. */
const char *heddle_config_name(size_t index);

#define HEDDLE_MAX_CONFIG_KEYS 64

struct heddle_config_key {
    const char *name;
    size_t offset; /* in struct heddle_config */
    uint32_t minimum, maximum;
    bool power_of_two;
    bool shapes_core;         /* the RTL depends on it */
    bool tunes_compiler;      /* only the compiler reads it */
    bool has_auto;            /* it may also be "auto", which is stored as 0 */
    uint32_t off_bit;         /* for a pass, its bit of passes_off */
    const char *const *names; /* of the values from 0 to `maximum`; NULL if they are numbers */
    const char *meaning;
};

/* NULL past the last. */
const struct heddle_config_key *heddle_config_key(size_t index);
uint32_t heddle_config_value(const struct heddle_config *config,
                             const struct heddle_config_key *key);
/* The word that users write for a value, or NULL if they write the number. */
const char *heddle_config_value_name(const struct heddle_config_key *key, uint32_t value);

/* What a key may be, such as "a power of two from 1 to 16". */
struct heddle_config_range {
    char text[96];
};
struct heddle_config_range heddle_config_range(const struct heddle_config_key *key);

#endif
