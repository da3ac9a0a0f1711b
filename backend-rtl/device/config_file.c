/* config_file.c: reading a config from a file and from overrides. */
#include "heddle/config_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend-rtl/device/config_keys.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MAX_FILE_BYTES 65536
#define MAX_QUOTED 40
#define PASS_PREFIX "pass."

static const struct {
    const char *name, *text;
} named_configs[] = {
#include "backend-rtl/device/named_configs.inc"
};

struct loader {
    struct heddle_config *config;
    const char *unread; /* of the INI text */
    int line;
    bool seen[HEDDLE_MAX_CONFIG_KEYS];
    char complaint[448]; /* the first, or empty */
};

const char *heddle_config_name(size_t index)
{
    return index < LENGTH(named_configs) ? named_configs[index].name : NULL;
}

/* Adds to the complaint, and returns false. */
__attribute__((format(printf, 2, 3))) static bool complain(struct loader *loader,
                                                           const char *format, ...)
{
    size_t used = strlen(loader->complaint);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(loader->complaint + used, sizeof loader->complaint - used, format, arguments);
    va_end(arguments);
    return false;
}

/* The fewest letters to add, drop or change, whatever their case. */
static size_t edit_distance(const char *typed, const char *name)
{
    size_t row[MAX_QUOTED + 1], length = strlen(typed);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (tolower((unsigned char)typed[i - 1]) != *name);
            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* The only key that holds what was typed, or else one that is a slip of the fingers away. */
static const char *nearest_key(const char *typed)
{
    const char *nearest = NULL, *holder = NULL;
    size_t least = MIN(strlen(typed) / 4 + 2, 4), holders = 0;
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        size_t distance = edit_distance(typed, key->name);
        if (distance < least) {
            least = distance;
            nearest = key->name;
        }
        if (strcasestr(key->name, typed)) {
            holders++;
            holder = key->name;
        }
    }
    return holders == 1 ? holder : nearest;
}

static bool is_pass(const char *name)
{
    static const char *const passes[] = {
#define IR_PASS(name) PASS_PREFIX #name,
#include "ir/passes.def"
#undef IR_PASS
    };
    for (size_t i = 0; i < LENGTH(passes); i++) {
        if (!strcmp(passes[i], name))
            return true;
    }
    return false;
}

static void refuse_key(struct loader *loader, const char *typed)
{
    bool means_pass = !strncmp(typed, PASS_PREFIX, strlen(PASS_PREFIX));
    const char *nearest = nearest_key(typed), *separator = " ";
    if (is_pass(typed)) {
        complain(loader, "%s cannot be switched off", typed);
    } else if (nearest) {
        complain(loader, "unknown key '%s'; did you mean %s?", typed, nearest);
        return;
    } else {
        complain(loader, "unknown key '%s'", typed);
    }
    complain(loader, means_pass ? "; the optional passes are" : "; the keys are");
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        if (means_pass == (key->off_bit != 0)) {
            complain(loader, "%s%s", separator, key->name + means_pass * strlen(PASS_PREFIX));
            separator = ", ";
        }
    }
    if (!means_pass)
        complain(loader, ", " PASS_PREFIX "NAME");
}

static const struct heddle_config_key *find_key(struct loader *loader, const char *name,
                                                size_t length)
{
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        if (strlen(key->name) == length && !memcmp(key->name, name, length))
            return key;
    }
    char typed[MAX_QUOTED + 1];
    snprintf(typed, sizeof typed, "%.*s", (int)MIN(length, MAX_QUOTED), name);
    refuse_key(loader, typed);
    return NULL;
}

static bool *seen(struct loader *loader, const struct heddle_config_key *key)
{
    return &loader->seen[key - heddle_config_key(0)];
}

static bool parse_value(const struct heddle_config_key *key, const char *text, uint32_t *value)
{
    size_t length = strcspn(text, " \t#");
    char after = text[length + strspn(text + length, " \t")], *end;
    if (after && after != '#')
        return false;
    const char *name;
    for (*value = 0; (name = heddle_config_value_name(key, *value)); ++*value) {
        if (strlen(name) == length && !strncasecmp(name, text, length))
            return true;
    }
    uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    *value = number;
    return !key->names && isdigit((unsigned char)*text) && end == text + length &&
           number >= key->minimum && config_is_in_range(key, number);
}

static bool set_value(struct loader *loader, const struct heddle_config_key *key, const char *text)
{
    uint32_t value;
    if (!parse_value(key, text, &value))
        return complain(loader, "%s must be %s, not '%.*s'", key->name,
                        heddle_config_range(key).text, MAX_QUOTED, text);
    config_store(loader->config, key, value);
    *seen(loader, key) = true;
    return true;
}

static bool has_set(struct loader *loader, const char *name)
{
    return *seen(loader, find_key(loader, name, strlen(name)));
}

/* Each unit needs those before it. A change to one takes along the others that were not set. */
static void match_units(struct loader *loader)
{
    struct heddle_config *config = loader->config;
    uint32_t *units[] = { &config->descriptor_unit, &config->texture, &config->graphics };
    bool set[] = { has_set(loader, "descriptor_unit"), has_set(loader, "texture"),
                   has_set(loader, "graphics") };
    for (size_t changed = 0; changed < LENGTH(units); changed++) {
        for (size_t other = 0; set[changed] && other < LENGTH(units); other++) {
            if (!set[other] && (other < changed) == *units[changed])
                *units[other] = *units[changed];
        }
    }
}

static int handle_pair(void *user, const char *section, const char *name, const char *value)
{
    struct loader *loader = user;
    if (*section)
        return complain(loader, "a config has no sections, so remove [%s]", section);
    const struct heddle_config_key *key = find_key(loader, name, strlen(name));
    if (!key)
        return false;
    if (*seen(loader, key))
        return complain(loader, "%s is set twice", name);
    return set_value(loader, key, value);
}

/* Drops indentation, which inih would take for the rest of the previous value, and the tail of a
 * long comment, which it would take for a new line. Stops after the first complaint. */
static char *read_line(char *line, int size, void *user)
{
    struct loader *loader = user;
    if (!*loader->unread || *loader->complaint)
        return NULL;
    const char *start = loader->unread + strspn(loader->unread, " \t");
    int length = (int)strcspn(start, "\r\n");
    const char *end = start + length;
    end += *end == '\r';
    loader->unread = end + (*end == '\n');
    loader->line++;
    snprintf(line, size, "%.*s", length, start);
    if (length >= size && !strpbrk(line, "#;"))
        complain(loader, "the line is too long");
    return *loader->complaint ? NULL : line;
}

static bool parse(struct heddle_config *config, const char *source, const char *text, char *error,
                  size_t error_size)
{
    struct loader loader = { .config = config, .unread = text };
    int bad_line = ini_parse_stream(read_line, &loader, handle_pair, &loader);
    if (*loader.complaint && (!bad_line || bad_line == loader.line))
        snprintf(error, error_size, "%s:%d: %s", source, loader.line, loader.complaint);
    else if (bad_line)
        snprintf(error, error_size, "%s:%d: expected KEY = VALUE", source, bad_line);
    match_units(&loader);
    return !bad_line && !*loader.complaint;
}

static const char *named_text(const char *name)
{
    for (size_t i = 0; i < LENGTH(named_configs); i++) {
        if (!strcmp(named_configs[i].name, name))
            return named_configs[i].text;
    }
    return NULL;
}

static bool read_file(struct loader *loader, const char *path, char text[MAX_FILE_BYTES + 1])
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        complain(loader, "%s; the built-in configs are", strerror(errno));
        for (size_t i = 0; i < LENGTH(named_configs); i++)
            complain(loader, "%s %s", i ? "," : "", named_configs[i].name);
        return false;
    }
    size_t size = fread(text, 1, MAX_FILE_BYTES + 1, file);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return complain(loader, "%s", strerror(failure));
    if (size > MAX_FILE_BYTES)
        return complain(loader, "a config file can have at most %d bytes", MAX_FILE_BYTES);
    if (memchr(text, 0, size))
        return complain(loader, "not UTF-8 text");
    text[size] = 0;
    return true;
}

static bool parse_source(struct heddle_config *config, const char *source, char *error,
                         size_t error_size)
{
    const char *named = named_text(source);
    char text[MAX_FILE_BYTES + 1];
    struct loader loader = { 0 };
    if (named || read_file(&loader, source, text))
        return parse(config, source, named ? named : text, error, error_size);
    snprintf(error, error_size, "config %s: %s", source, loader.complaint);
    return false;
}

static bool apply_override(struct loader *loader, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return complain(loader, "expected KEY=VALUE, not '%.*s'", MAX_QUOTED, text);
    const struct heddle_config_key *key = find_key(loader, text, strcspn(text, " ="));
    return key && set_value(loader, key, equals + 1 + strspn(equals + 1, " "));
}

static bool load_unchecked(struct heddle_config *config, const char *source, char *error,
                           size_t error_size)
{
    *config = (struct heddle_config){ 0 };
    return parse_source(config, "default", error, error_size) &&
           (!source || !*source || parse_source(config, source, error, error_size));
}

bool heddle_config_load(struct heddle_config *config, const char *source,
                        const char *const *overrides, size_t override_count, char *error,
                        size_t error_size)
{
    return load_unchecked(config, source, error, error_size) &&
           heddle_config_change(config, NULL, overrides, override_count, error, error_size);
}

static bool apply_overrides(struct heddle_config *config, const char *const *overrides,
                            size_t override_count, char *error, size_t error_size)
{
    struct loader loader = { .config = config };
    for (size_t i = 0; i < override_count; i++) {
        if (!apply_override(&loader, overrides[i])) {
            snprintf(error, error_size, "config: %s", loader.complaint);
            return false;
        }
    }
    match_units(&loader);
    return true;
}

bool heddle_config_change(struct heddle_config *config, const char *source,
                          const char *const *overrides, size_t override_count, char *error,
                          size_t error_size)
{
    return (!source || !*source || parse_source(config, source, error, error_size)) &&
           apply_overrides(config, overrides, override_count, error, error_size) &&
           heddle_config_validate(config, error, error_size);
}

static bool apply_environment(struct heddle_config *config, char *error, size_t error_size)
{
    static const char separators[] = ", \t\r\n";
    const char *list = getenv("HEDDLE_SET");
    struct loader loader = { .config = config };
    while (list && *(list += strspn(list, separators))) {
        char item[128];
        int length = (int)strcspn(list, separators);
        snprintf(item, sizeof item, "%.*s", length, list);
        if (length >= (int)sizeof item)
            complain(&loader, "'%.*s...' is too long", MAX_QUOTED, item);
        if (*loader.complaint || !apply_override(&loader, item)) {
            snprintf(error, error_size, "HEDDLE_SET: %s", loader.complaint);
            return false;
        }
        list += length;
    }
    match_units(&loader);
    return true;
}

bool heddle_config_override(struct heddle_config *config, const char *const *overrides,
                            size_t override_count, char *error, size_t error_size)
{
    return apply_environment(config, error, error_size) &&
           apply_overrides(config, overrides, override_count, error, error_size);
}

bool heddle_config_choose(struct heddle_config *config, const char *source,
                          const char *const *overrides, size_t override_count, char *error,
                          size_t error_size)
{
    return load_unchecked(config, source, error, error_size) &&
           heddle_config_override(config, overrides, override_count, error, error_size) &&
           heddle_config_validate(config, error, error_size);
}
