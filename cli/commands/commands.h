/* commands.h: the subcommands, and the groups of flags that several of them take. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <argp.h>

#include "cli/vulkan/execute.h"

enum status command_run(int argc, char **argv);
enum status command_exec(int argc, char **argv);
enum status command_profile(int argc, char **argv);
enum status command_compile(int argc, char **argv);
enum status command_asm(int argc, char **argv);
enum status command_disasm(int argc, char **argv);
enum status command_info(int argc, char **argv);
enum status command_synth(int argc, char **argv);
enum status command_flash(int argc, char **argv);
enum status command_package(int argc, char **argv);
enum status command_sweep(int argc, char **argv);
enum status command_bench(int argc, char **argv);
enum status command_boards(int argc, char **argv);
enum status command_self_test(int argc, char **argv);
enum status command_virtual_board(int argc, char **argv);

/* What the shared groups of flags set. A command's own flags follow it in a larger struct. */
struct shared_flags {
    string_list files;
    bool json;
    struct device_options device;
    struct source_options source;
    const char *entry_point;
    string_list constants;
};

enum flag_group {
    FLAGS_DEVICE = 1,
    FLAGS_CONFIG = 2,
    FLAGS_SOURCE = 4,
    FLAGS_COMPILER = 8,
};

/* The first key that is free for a command's own long flags. */
enum { FIRST_OWN_KEY = 0x200 };

/* Exits after --help. The command's parser, if it has one, gets the flags as its input. */
void parse_flags(int argc, char **argv, struct argp command, enum flag_group groups,
                 struct shared_flags *flags);
/* Fails unless exactly one file was named. */
const char *only_file(const struct shared_flags *flags);

/* The config that the flags and the environment choose, as the driver reads it. */
struct heddle_device_info chosen_config(struct device_options options);
/* Every key with its value. */
json_t *config_json(const struct heddle_config *config);
/* The values that a key may have; null where there are too many to list. */
struct heddle_config_key;
json_t *config_values_json(const struct heddle_config_key *key);

/* The core's counters, as a JSON object, or as indented lines with each one's share of the cycles.
 */
json_t *counters_json(const struct outcome *outcome);
void print_counters(const struct outcome *outcome, const struct gpu *gpu);

#endif
