/* config_keys.c: the table of config keys, their values as text, and the rules that they obey. */
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "backend-rtl/device/config_keys.h"
#include "heddle/passes.h"

#define MIN_WORKGROUP_LIMIT 128
#define MIN_VECTOR_REGISTERS 16 /* for each warp of the largest workgroup */

#define KEY(name) #name, offsetof(struct heddle_config, name)
#define TUNING(name) #name, offsetof(struct heddle_config, tuning.name), .tunes_compiler = true
#define WHOLE(from, to) .minimum = (from), .maximum = (to)
#define POWERS(from, to) WHOLE(from, to), .power_of_two = true
#define NAMED(list) WHOLE(0, sizeof(list) / sizeof *(list)-1), .names = (list)
#define CORE .shapes_core = true
#define PASS(name, text)                                                                           \
    { "pass." #name,                                                                               \
      offsetof(struct heddle_config, tuning.passes_off),                                           \
      WHOLE(0, 1),                                                                                 \
      .off_bit = 1U << HEDDLE_PASS_##name,                                                         \
      .tunes_compiler = true,                                                                      \
      .meaning = (text) },

static const char *const schedulers[] = { "mixed", "round_robin", "oldest" };

static const struct heddle_config_key keys[] = {
    { KEY(lanes), POWERS(1, 16), CORE, .meaning = "Physical lanes of a core" },
    { KEY(warps), POWERS(4, 32), CORE, .meaning = "Resident warps of a core" },
    { KEY(registers), POWERS(64, 1024), CORE, .meaning = "Vector registers, for all warps" },
    { KEY(subgroup_size), POWERS(HEDDLE_MIN_SUBGROUP_SIZE, HEDDLE_MAX_SUBGROUP_SIZE), CORE,
      .meaning = "Invocations in a warp" },
    { KEY(cores), WHOLE(1, HEDDLE_MAX_CORES), CORE, .meaning = "Cores behind the memory port" },
    { KEY(scheduler), NAMED(schedulers), CORE, .meaning = "Which ready warp issues" },
    { KEY(shared_bytes), POWERS(4096, 65536), CORE, .meaning = "Workgroup memory of a core" },
    { KEY(shared_banks), POWERS(4, 16), CORE, .has_auto = true,
      .meaning = "Banks of shared memory, and words in a cache line" },
    { KEY(cache_bytes), POWERS(2048, 65536), CORE, .meaning = "The data cache's size" },
    { KEY(cache_ways), POWERS(1, 8), CORE, .meaning = "The data cache's ways" },
    { KEY(instruction_cache), POWERS(128, 4096), CORE, .meaning = "Instructions cached" },
    { KEY(descriptor_cache), POWERS(4, 128), CORE, .meaning = "Descriptors cached" },
    { KEY(descriptor_unit), WHOLE(0, 1), CORE, .meaning = "Descriptor lookup in hardware" },
    { KEY(texture), WHOLE(0, 1), CORE, .meaning = "The texture unit" },
    { KEY(graphics), WHOLE(0, 1), CORE, .meaning = "The rasterizer" },
    { KEY(memory_bytes), POWERS(1U << 14, 1U << 31), .meaning = "Device memory" },
    { KEY(memory_latency), WHOLE(1, 1000), .meaning = "Cycles from a read to its data" },
    { KEY(memory_width_bytes), POWERS(1, 16), .meaning = "Bytes that memory moves in a cycle" },
    { TUNING(unroll_trips), WHOLE(1, 1024), .has_auto = true,
      .meaning = "The most iterations that are unrolled fully" },
    { TUNING(unroll_size), WHOLE(1, 8192), .has_auto = true,
      .meaning = "The most operations in an unrolled loop" },
    { TUNING(unroll_factor), POWERS(1, 32), .has_auto = true,
      .meaning = "The most copies of the body of a loop that stays" },
    HEDDLE_OPTIONAL_PASSES(PASS)
};

static_assert(sizeof keys / sizeof *keys <= HEDDLE_MAX_CONFIG_KEYS, "raise the limit");
static_assert(HEDDLE_PASS_COUNT <= 32, "passes_off has a bit for each");

const struct heddle_config_key *heddle_config_key(size_t index)
{
    return index < sizeof keys / sizeof *keys ? &keys[index] : NULL;
}

uint32_t heddle_config_value(const struct heddle_config *config,
                             const struct heddle_config_key *key)
{
    uint32_t word = *(const uint32_t *)((const char *)config + key->offset);
    return key->off_bit ? !(word & key->off_bit) : word;
}

void config_store(struct heddle_config *config, const struct heddle_config_key *key, uint32_t value)
{
    uint32_t *word = (uint32_t *)((char *)config + key->offset);
    *word = !key->off_bit ? value : value ? *word & ~key->off_bit : *word | key->off_bit;
}

const char *heddle_config_value_name(const struct heddle_config_key *key, uint32_t value)
{
    if (key->names && value <= key->maximum)
        return key->names[value];
    return key->has_auto && !value ? "auto" : NULL;
}

bool config_is_in_range(const struct heddle_config_key *key, uint64_t value)
{
    if (key->has_auto && !value)
        return true;
    return value >= key->minimum && value <= key->maximum &&
           !(key->power_of_two && value & (value - 1));
}

struct heddle_config_range heddle_config_range(const struct heddle_config_key *key)
{
    struct heddle_config_range range = { "" };
    for (uint32_t i = 0; key->names && i <= key->maximum; i++) {
        size_t used = strlen(range.text);
        const char *separator = i == key->maximum ? " or " : ", ";
        snprintf(range.text + used, sizeof range.text - used, "%s%s", i ? separator : "",
                 key->names[i]);
    }
    if (!key->names && key->minimum + 1 == key->maximum)
        snprintf(range.text, sizeof range.text, "%u or %u", key->minimum, key->maximum);
    else if (!key->names)
        snprintf(
            range.text, sizeof range.text, "%s%s from %u to %u", key->has_auto ? "auto or " : "",
            key->power_of_two ? "a power of two" : "a whole number", key->minimum, key->maximum);
    return range;
}

uint32_t heddle_config_max_invocations(const struct heddle_config *config)
{
    return MIN(config->warps, config->registers / MIN_VECTOR_REGISTERS) * config->subgroup_size;
}

#define BROKEN(...) (snprintf(error, error_size, "config: " __VA_ARGS__), false)

bool heddle_config_validate(const struct heddle_config *config, char *error, size_t error_size)
{
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        uint32_t value = heddle_config_value(config, key);
        if (!config_is_in_range(key, value))
            return BROKEN("%s must be %s, not %u", key->name, heddle_config_range(key).text, value);
    }
    if (config->graphics && !config->texture)
        return BROKEN("graphics = 1 needs texture = 1");
    if (config->texture && !config->descriptor_unit)
        return BROKEN("texture = 1 needs descriptor_unit = 1");
    if (config->subgroup_size < 2 * config->lanes)
        return BROKEN("subgroup_size must be at least twice lanes, so subgroup_size = %u needs "
                      "lanes = %u or fewer, not %u",
                      config->subgroup_size, config->subgroup_size / 2, config->lanes);
    uint32_t warps = MIN_WORKGROUP_LIMIT / config->subgroup_size;
    if (heddle_config_max_invocations(config) < MIN_WORKGROUP_LIMIT)
        return BROKEN("a workgroup of %d invocations must fit, so subgroup_size = %u needs at "
                      "least warps = %u and registers = %u",
                      MIN_WORKGROUP_LIMIT, config->subgroup_size, warps,
                      warps * MIN_VECTOR_REGISTERS);
    return true;
}
