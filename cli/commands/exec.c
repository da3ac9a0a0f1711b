/* exec.c: `heddle exec`. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/vulkan/environment.h"

enum status command_exec(int argc, char **argv)
{
    static const char help[] =
        "Runs any Vulkan program with Heddle as its only GPU. No other program is affected. The "
        "config is checked, and its model built, before the program starts.\v"
        "Examples:\n"
        "  heddle exec -- vulkaninfo --summary\n"
        "  heddle exec --device emu -- vkcube\n"
        "  heddle exec --set lanes=4 -- ./app --frames 2\n"
        "\n"
        "Once COMMAND starts, the exit status is its own.";
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    struct shared_flags flags = { 0 };
    parse_flags(own, argv, (struct argp){ .args_doc = "-- COMMAND...", .doc = help },
                FLAGS_DEVICE | FLAGS_CONFIG, &flags);
    if (flags.files.count || own + 1 >= argc)
        fail("name the program after --, as in: heddle exec -- vkcube");
    string_list environment = driver_environment(&flags.device);
    APPEND(environment, NULL);
    char **command = argv + own + 1;
    execvpe(*command, command, (char *const *)environment.items);
    fail("cannot run %s: %s", *command, strerror(errno));
}
