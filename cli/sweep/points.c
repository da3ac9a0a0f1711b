/* points.c: from --set and --point to configs. */
#include <string.h>

#include "cli/support/report.h"
#include "cli/sweep/sweep.h"
#include "heddle/config_file.h"

static const char *trimmed(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && strchr(" \t", text[length - 1]))
        length--;
    return duplicate(text, length);
}

static string_list split_at_commas(const char *text, const char *flag)
{
    string_list items = { 0 };
    for (char *rest = format("%s", text), *item; (item = strsep(&rest, ","));) {
        APPEND(items, trimmed(item));
        if (!*items.items[items.count - 1])
            fail("%s has an empty item in '%s'", flag, text);
        if (items.count > MAX_POINTS)
            fail("%s lists more than the limit of %s values", flag, with_commas(MAX_POINTS));
    }
    return items;
}

static bool contains(string_list list, const char *text)
{
    FOR_EACH (item, list)
        if (!strcmp(*item, text))
            return true;
    return false;
}

static struct setting parse_setting(const char *text, const char *flag)
{
    const char *key, *value = split_assignment(text, flag, &key);
    return (struct setting){ trimmed(key), trimmed(value) };
}

static choice_list parse_values(struct setting list)
{
    choice_list values = { 0 };
    string_list seen = { 0 }, items = split_at_commas(list.value, format("--set %s", list.key));
    FOR_EACH (value, items) {
        if (strchr(*value, '='))
            fail("--set takes values for one key, so '%s' needs a --set of its own, or --point",
                 *value);
        if (contains(seen, *value))
            fail("--set %s lists %s twice", list.key, *value);
        APPEND(seen, *value);
        setting_list one = { 0 };
        APPEND(one, (struct setting){ list.key, *value });
        APPEND(values, one);
    }
    return values;
}

/* Comes after the other axes, so that an alternative overrides a --set with one value. */
static choice_list parse_alternatives(struct space *space, string_list texts)
{
    choice_list alternatives = { 0 };
    string_list listed = space->varied_keys;
    FOR_EACH (text, texts) {
        setting_list settings = { 0 };
        string_list seen = { 0 }, items = split_at_commas(*text, "--point");
        FOR_EACH (item, items) {
            struct setting setting = parse_setting(*item, "--point");
            if (contains(listed, setting.key))
                fail("both --set and --point vary %s", setting.key);
            if (contains(seen, setting.key))
                fail("--point %s sets %s twice", *text, setting.key);
            APPEND(seen, setting.key);
            if (!contains(space->varied_keys, setting.key))
                APPEND(space->varied_keys, setting.key);
            APPEND(settings, setting);
        }
        APPEND(alternatives, settings);
    }
    return alternatives;
}

static void add_axis(struct space *space, choice_list choices)
{
    APPEND(space->axes, choices);
    space->point_count *= choices.count;
    if (space->point_count > MAX_POINTS)
        fail("these values make more than the limit of %s points", with_commas(MAX_POINTS));
}

struct space space_create(const struct sweep_flags *flags)
{
    struct space space = { .point_count = 1 };
    string_list keys = { 0 };
    FOR_EACH (text, flags->shared.device.overrides) {
        struct setting list = parse_setting(*text, "--set");
        if (contains(keys, list.key))
            fail("--set names %s twice: list its values once, with commas between them", list.key);
        APPEND(keys, list.key);
        choice_list values = parse_values(list);
        if (values.count > 1)
            APPEND(space.varied_keys, list.key);
        add_axis(&space, values);
    }
    if (flags->alternatives.count)
        add_axis(&space, parse_alternatives(&space, flags->alternatives));
    return space;
}

static void choose(setting_list *chosen, struct setting setting)
{
    FOR_EACH (earlier, *chosen)
        if (!strcmp(earlier->key, setting.key)) {
            *earlier = setting;
            return;
        }
    APPEND(*chosen, setting);
}

/* The last axis changes fastest. */
struct point space_point(const struct space *space, size_t index, const struct sweep_flags *flags)
{
    setting_list chosen = { 0 };
    size_t stride = space->point_count;
    FOR_EACH (choices, space->axes) {
        stride /= choices->count;
        FOR_EACH (setting, choices->items[index / stride % choices->count])
            choose(&chosen, *setting);
    }

    struct point point = { .device = flags->shared.device };
    string_list overrides = { 0 };
    FOR_EACH (setting, chosen) {
        const char *text = format("%s=%s", setting->key, setting->value);
        APPEND(overrides, text);
        if (contains(space->varied_keys, setting->key)) {
            APPEND(point.varied, *setting);
            point.label = point.label ? format("%s %s", point.label, text) : text;
        }
    }
    point.device.overrides = overrides;
    if (!point.label)
        point.label = point.device.config ? point.device.config : "default";
    char error[2048];
    if (!heddle_config_load(&point.config, point.device.config, overrides.items, overrides.count,
                            error, sizeof error))
        point.refusal = format("%s", error);
    return point;
}

static string_list core_settings(const struct heddle_config *config)
{
    string_list settings = { 0 };
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++)
        if (key->shapes_core) {
            uint32_t value = heddle_config_value(config, key);
            const char *word = heddle_config_value_name(key, value);
            APPEND(settings, format("%s=%s", key->name, word ? word : format("%u", value)));
        }
    return settings;
}

uint64_t config_digest(const struct heddle_config *config, bool core_only)
{
    struct heddle_config explicit = *config;
    explicit.shared_banks = heddle_shared_banks(config);
    uint64_t digest = 0;
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        uint32_t value = heddle_config_value(&explicit, key);
        if (key->shapes_core || !core_only)
            digest_add(&digest, &value, sizeof value);
    }
    return digest;
}

const struct heddle_board *point_board(const struct point *point, const struct sweep_flags *flags)
{
    string_list overrides = core_settings(&point->config);
    FOR_EACH (override, flags->board_overrides)
        APPEND(overrides, *override);
    struct heddle_board *board = NEW(struct heddle_board);
    char error[2048];
    if (!heddle_board_load(board, flags->board, NULL, overrides.items, overrides.count, error,
                           sizeof error))
        fail("%s", error);
    if (config_digest(&board->config, true) != config_digest(&point->config, true))
        fail("--board-set takes the board's keys; --set changes the core");
    return board;
}
