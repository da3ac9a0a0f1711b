/* describe.h: a command's flags as data. They are read from the very tables that parse them and
 * print --help, so the man page and shell completion cannot fall behind. */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include <argp.h>

#include "cli/support/failure.h"
#include "cli/support/memory.h"

struct subcommand {
    const char *name, *summary;
    enum status (*run)(int argc, char **argv); /* must call parse_flags before it does any work */
};

typedef LIST(const struct subcommand) subcommand_list;

struct flag_section {
    const struct argp_option *heading; /* NULL if it has none; commands may share one */
    LIST(const struct argp_option *) flags;
};

struct description {
    const char *operands;     /* a line for each form of the command; "" if it takes none */
    const char *introduction; /* the text of --help before the flags */
    const char *closing;      /* and after them */
    LIST(struct flag_section) sections;
};

const struct description *describe_command(const struct subcommand *command);
/* For parse_flags. Under describe_command, it does not return. */
void offer_description(const struct argp *parser);

/* The flag's one-letter name, or 0. */
char flag_letter(const struct argp_option *flag);

/* As roff. */
void print_man_page(subcommand_list commands);

/* Prints a line, "WORD<tab>MEANING", for each way to finish the last of the words that follow
 * `heddle`. False if the shell should offer file names instead. */
bool print_completions(subcommand_list commands, string_list words);

#endif
