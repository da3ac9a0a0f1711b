/* complete.c: shell completion. The scripts beside this file only hand over the words typed so far.
 */
#include <glob.h>
#include <string.h>

#include "cli/bench/bench.h"
#include "cli/commands/commands.h"
#include "cli/help/describe.h"
#include "heddle/board.h"
#include "heddle/config_file.h"

struct completion {
    const char *word; /* the one to finish */
    const char *part; /* the end of it that is being matched, such as what follows an = */
    bool is_about_boards;
    size_t offers;
};

static void offer(struct completion *completion, const char *text, const char *meaning)
{
    if (strncmp(text, completion->part, strlen(completion->part)) != 0)
        return;
    printf("%.*s%s\t%s\n", (int)(completion->part - completion->word), completion->word, text,
           meaning);
    completion->offers++;
}

static void skip_past_last(struct completion *completion, char separator)
{
    const char *last = strrchr(completion->part, separator);
    completion->part = last ? last + 1 : completion->part;
}

static void offer_devices(struct completion *completion)
{
    offer(completion, "rtl", "The core under Verilator");
    offer(completion, "emu", "The emulator");
    offer(completion, "check", "Both, in lock step");
    offer(completion, other_driver(REFERENCE_DRIVER), "Mesa's lavapipe");
    glob_t ports;
    if (glob("/dev/tty{USB,ACM}*", GLOB_BRACE, NULL, &ports) != 0)
        offer(completion, "serial:", "A board, by its port");
    for (size_t i = 0; i < ports.gl_pathc; i++)
        offer(completion, format("serial:%s", ports.gl_pathv[i]), "A board");
    globfree(&ports);
}

static void offer_configs(struct completion *completion)
{
    for (size_t i = 0; heddle_config_name(i); i++)
        offer(completion, heddle_config_name(i), "");
}

static void offer_boards(struct completion *completion)
{
    for (size_t i = 0; heddle_board_name(i); i++)
        offer(completion, heddle_board_name(i), "");
}

static void offer_board_keys(struct completion *completion)
{
    for (size_t i = 0; heddle_board_setting(i); i++)
        offer(completion, format("%s=", heddle_board_setting(i)), "Of the board");
}

static void offer_values(struct completion *completion, const struct heddle_config_key *key)
{
    skip_past_last(completion, '=');
    skip_past_last(completion, ','); /* a sweep takes several */
    json_t *values = config_values_json(key), *value;
    for (size_t i = 0; (value = json_array_get(values, i)); i++)
        offer(completion,
              json_is_string(value) ? json_string_value(value)
                                    : format("%" JSON_INTEGER_FORMAT, json_integer_value(value)),
              "");
    json_decref(values);
}

static void offer_settings(struct completion *completion)
{
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++) {
        const char *start = format("%s=", key->name);
        if (!strncmp(completion->part, start, strlen(start))) {
            offer_values(completion, key);
            return;
        }
        offer(completion, start, key->meaning);
    }
    if (completion->is_about_boards)
        offer_board_keys(completion);
}

static void offer_point(struct completion *completion)
{
    skip_past_last(completion, ',');
    offer_settings(completion);
}

static void offer_kernels(struct completion *completion)
{
    json_t *rows = json_load_file(own_data(BUILT_IN_TARGETS), 0, NULL);
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at))
        offer(completion, json_object_iter_key(at), "");
    json_decref(rows);
}

static const struct {
    const char *flag;
    void (*offer)(struct completion *);
} value_lists[] = {
    { "device", offer_devices }, { "config", offer_configs },       { "set", offer_settings },
    { "point", offer_point },    { "board-set", offer_board_keys }, { "board", offer_boards },
    { "route", offer_boards },
};

/* These return whether the word may be a path, going by what --help calls it. */
static bool offer_flag_values(struct completion *completion, const struct argp_option *flag)
{
    for (size_t i = 0; flag->name && i < COUNT_OF(value_lists); i++)
        if (!strcmp(flag->name, value_lists[i].flag))
            value_lists[i].offer(completion);
    static const char *const paths[] = { "FILE", "FOLDER", "DIRECTORY", "SOURCE", "BOARD" };
    bool may_be_path = false;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        may_be_path |= strstr(flag->arg, paths[i]) != NULL;
    return may_be_path;
}

static bool names_boards(const char *operands)
{
    return strstr(operands, "NAME|FOLDER");
}

static bool offer_operands(struct completion *completion, const char *operands)
{
    if (names_boards(operands))
        offer_boards(completion);
    if (strstr(operands, "KERNEL"))
        offer_kernels(completion);
    return *operands;
}

static void offer_flags(struct completion *completion, const struct description *description)
{
    FOR_EACH (section, description->sections)
        FOR_EACH (flag, section->flags)
            offer(completion,
                  (*flag)->name ? format("--%s", (*flag)->name) : format("-%c", (*flag)->key),
                  (*flag)->doc);
    offer(completion, "--help", "Show the flags, with examples");
}

/* The flag that takes a value and is spelled so, as in "--board" or "-o"; or NULL. */
static const struct argp_option *flag_with_value(const struct description *description,
                                                 const char *spelling)
{
    FOR_EACH (section, description->sections)
        FOR_EACH (at, section->flags) {
            const struct argp_option *flag = *at;
            if (flag->arg && ((flag->name && !strcmp(spelling, format("--%s", flag->name))) ||
                              (flag_letter(flag) && !strcmp(spelling, format("-%c", flag->key)))))
                return flag;
        }
    return NULL;
}

static bool offer_arguments(struct completion *completion, const struct description *description,
                            const char *previous)
{
    const char *word = completion->word, *equals = strchr(word, '=');
    completion->is_about_boards =
        flag_with_value(description, "--board") || names_boards(description->operands);
    const struct argp_option *flag = flag_with_value(description, previous);
    if (flag && !(flag->flags & OPTION_ARG_OPTIONAL))
        return offer_flag_values(completion, flag);
    if (*word != '-')
        return offer_operands(completion, description->operands);
    if (equals && (flag = flag_with_value(description, duplicate(word, equals - word)))) {
        completion->part = equals + 1;
        return offer_flag_values(completion, flag);
    }
    offer_flags(completion, description);
    return false;
}

bool print_completions(subcommand_list commands, string_list words)
{
    const char *word = words.count ? words.items[words.count - 1] : "";
    struct completion completion = { word, word };
    if (words.count < 2 || !strcmp(words.items[0], "help")) {
        FOR_EACH (command, commands)
            offer(&completion, command->name, command->summary);
        if (*word == '-') {
            offer(&completion, "--help", "List the commands");
            offer(&completion, "--version", "Print the version");
        }
        return true;
    }
    for (size_t i = 1; i + 1 < words.count; i++)
        if (!strcmp(words.items[i], "--"))
            return false; /* the rest is another program's */
    FOR_EACH (command, commands)
        if (!strcmp(command->name, words.items[0])) {
            const char *previous = words.items[words.count - 2];
            bool may_be_path = offer_arguments(&completion, describe_command(command), previous);
            return completion.offers || !may_be_path;
        }
    return true;
}
