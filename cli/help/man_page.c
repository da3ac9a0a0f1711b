/* man_page.c: heddle(1), from the commands' own help and the table of config keys. */
#include <string.h>

#include "cli/help/describe.h"
#include "heddle/board.h"
#include "heddle/config_file.h"

struct entry {
    const char *term, *meaning;
};

static const char introduction[] =
    "Heddle is a Vulkan GPU: a SPIR-V compiler, a SIMT core in SystemVerilog, and the driver "
    "between them. This command runs shaders on the core, in simulation or on an FPGA board, and "
    "measures their cycles and the core's area.\n"
    "\n"
    "To try the examples below, copy the folder of examples that `heddle --help` names.";

static const struct entry variables[] = {
    { "HEDDLE_DEVICE", "The default of --device, and the device that other Vulkan programs get." },
    { "HEDDLE_CONFIG", "The same for --config." },
    { "HEDDLE_SET", "Changes to the config, such as lanes=4,warps=8. They apply before --set." },
    { "HEDDLE_CACHE", "Where models, bitstreams, figures and synthesis tools are kept. The default "
                      "is $XDG_CACHE_HOME/heddle, or else ~/.cache/heddle." },
    { 0 },
};

static const struct entry files[] = {
    { "lib/heddle/heddle_icd.json",
      "The driver's manifest, under the prefix. The Vulkan loader uses it only for programs that "
      "`heddle exec` starts, or whose VK_DRIVER_FILES names it." },
    { "share/heddle", "The RTL, the boards, the benchmarks and the examples." },
    { "share/heddle/README.md", "The start of the full manual." },
    { 0 },
};

static const struct entry statuses[] = {
    { "0", "All is well." },
    { "1", "The job ran, and a check on its result failed." },
    { "2", "Bad input." },
    { "3", "The device or a tool lacks what the job needs, or failed." },
    { 0 },
};

/* What roff would take for markup, or would turn into typographer's signs that no shell knows. */
static void print_escaped(const char *text)
{
    for (; *text; text++)
        switch (*text) {
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '`': fputs("\\(ga", stdout); break;
        case '~': fputs("\\(ti", stdout); break;
        default: putchar(*text);
        }
}

static void print_line(const char *text)
{
    fputs("\\&", stdout); /* so that a leading full stop is no request */
    print_escaped(text);
    putchar('\n');
}

/* Blank lines part paragraphs, and indented lines are kept as they are. */
static void print_prose(const char *text)
{
    bool verbatim = false;
    puts(".PP");
    for (char *rest = format("%s", text), *line; (line = strsep(&rest, "\n"));) {
        if (verbatim != (*line == ' '))
            puts((verbatim = !verbatim) ? ".EX" : ".EE");
        if (*line)
            print_line(line);
        else
            puts(".PP");
    }
    if (verbatim)
        puts(".EE");
}

static void print_entry(const char *term, const char *meaning)
{
    puts(".TP\n.B");
    print_line(term);
    print_line(meaning);
}

static void print_entries(const char *heading, const struct entry *entry)
{
    printf(".SH %s\n", heading);
    for (; entry->term; entry++)
        print_entry(entry->term, entry->meaning);
}

static const char *flag_usage(const struct argp_option *flag)
{
    const char *names = flag_letter(flag) ? format("-%c", flag->key) : "";
    if (flag->name)
        names = join(names, format("--%s", flag->name));
    if (!flag->arg)
        return names;
    return flag->flags & OPTION_ARG_OPTIONAL ? format("%s[=%s]", names, flag->arg)
                                             : format("%s %s", names, flag->arg);
}

/* A section that several commands share is printed under the first of them. */
struct printed_section {
    const struct argp_option *heading;
    const char *command;
};
typedef LIST(struct printed_section) printed_list;

static void print_section(const struct flag_section *section, const char *command,
                          printed_list *printed)
{
    const struct printed_section *earlier = NULL;
    FOR_EACH (other, *printed)
        earlier = other->heading == section->heading ? other : earlier;
    if (section->heading) {
        puts(".PP\n.I");
        print_line(section->heading->doc);
    }
    if (earlier) {
        print_line(format("as for heddle %s.", earlier->command));
        return;
    }
    if (section->heading)
        APPEND(*printed, (struct printed_section){ section->heading, command });
    FOR_EACH (flag, section->flags)
        print_entry(flag_usage(*flag), (*flag)->doc);
}

static void print_command(const struct subcommand *command, printed_list *printed)
{
    const struct description *description = describe_command(command);
    fputs(".SS ", stdout);
    print_line(format("heddle %s", command->name));
    for (char *rest = format("%s", description->operands), *form; (form = strsep(&rest, "\n"));) {
        print_line(format("heddle %s [OPTION...] %s", command->name, form));
        if (rest)
            puts(".br");
    }
    print_prose(description->introduction);
    FOR_EACH (section, description->sections)
        if (!section->heading)
            print_section(section, command->name, printed);
    FOR_EACH (section, description->sections)
        if (section->heading)
            print_section(section, command->name, printed);
    print_prose(description->closing);
}

static void print_config_keys(void)
{
    puts(".SH CONFIG KEYS");
    print_line("These are for --set and for config files. `heddle info` shows their values.");
    const struct heddle_config_key *key;
    for (size_t i = 0; (key = heddle_config_key(i)); i++)
        print_entry(key->name, format("%s (%s)", key->meaning, heddle_config_range(key).text));
}

static void print_boards(void)
{
    const char *names = "";
    for (size_t i = 0; heddle_board_name(i); i++)
        names = join(names, heddle_board_name(i));
    puts(".SH BOARDS");
    print_line(format("%s. Each is also the name of a config: that board's core.", names));
}

void print_man_page(subcommand_list commands)
{
    /* Flags and paths must be neither stretched nor hyphenated. */
    puts(".TH HEDDLE 1 \"\" \"Heddle " HEDDLE_VERSION "\"\n.ad l\n.nh\n.nr HY 0\n"
         ".SH NAME\nheddle \\- run shaders on the Heddle GPU, measure it, and put it on an FPGA\n"
         ".SH SYNOPSIS\n.B heddle\nCOMMAND [OPTION...]\n.SH DESCRIPTION");
    print_prose(introduction);
    FOR_EACH (command, commands)
        print_entry(command->name, command->summary);
    puts(".SH COMMANDS");
    printed_list printed = { 0 };
    FOR_EACH (command, commands)
        print_command(command, &printed);
    print_config_keys();
    print_boards();
    print_entries("ENVIRONMENT", variables);
    print_entries("FILES", files);
    print_entries("EXIT STATUS", statuses);
}
