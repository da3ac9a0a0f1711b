#include "cli/help/describe.h"

#include <ctype.h>
#include <setjmp.h>
#include <string.h>

/* A command puts its parser together as it starts, so it is run that far and then abandoned. */
static jmp_buf abandon;
static struct description *wanted;

static void add_flags(struct description *description, const struct argp *parser)
{
    for (const struct argp_option *option = parser->options; option && option->doc; option++) {
        bool is_heading = !option->name && !option->key;
        if (is_heading || option == parser->options)
            APPEND(description->sections, (struct flag_section){ is_heading ? option : NULL });
        struct flag_section *section =
            &description->sections.items[description->sections.count - 1];
        if (!is_heading && !(option->flags & OPTION_HIDDEN))
            APPEND(section->flags, option);
    }
    for (const struct argp_child *child = parser->children; child && child->argp; child++)
        add_flags(description, child->argp);
}

void offer_description(const struct argp *parser)
{
    if (!wanted)
        return;
    char *text = format("%s", parser->doc);
    wanted->operands = parser->args_doc ? parser->args_doc : "";
    wanted->introduction = strsep(&text, "\v");
    wanted->closing = text ? text : "";
    add_flags(wanted, parser);
    longjmp(abandon, 1);
}

const struct description *describe_command(const struct subcommand *command)
{
    wanted = NEW(struct description);
    if (!setjmp(abandon))
        command->run(1, (char *[]){ format("heddle %s", command->name), NULL });
    const struct description *description = wanted;
    wanted = NULL;
    return description;
}

char flag_letter(const struct argp_option *flag)
{
    return (char)(isascii(flag->key) && isgraph(flag->key) ? flag->key : 0);
}
