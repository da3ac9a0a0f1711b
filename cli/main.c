/* main.c: the heddle command. */
#include <errno.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/help/describe.h"
#include "cli/support/file.h"

static const struct subcommand commands[] = {
    { "run", "Run an AmberScript file or a bare shader", command_run },
    { "exec", "Run any Vulkan program on Heddle", command_exec },
    { "profile", "Show where the cycles of a shader or a Vulkan program go", command_profile },
    { "compile", "Compile a shader to assembly, a binary, IR or reflection", command_compile },
    { "asm", "Assemble text into a binary", command_asm },
    { "disasm", "Print a binary as text", command_disasm },
    { "info", "Show the device and its config", command_info },
    { "synth", "Show a core's area, build a board's bitstream, or export Verilog", command_synth },
    { "flash", "Build a board's bitstream, load it and test it", command_flash },
    { "package", "Build every board's bitstream, for a release", command_package },
    { "boards", "List the FPGA boards", command_boards },
    { "virtual-board", "Simulate a board, on a serial port of its own", command_virtual_board },
    { "self-test", "Test the link, memory and core of a flashed board", command_self_test },
    { "sweep", "Measure cycles and area over many configs", command_sweep },
    { "bench", "Run the benchmarks", command_bench },
};

static void print_usage(FILE *to)
{
    fputs("Usage: heddle COMMAND [OPTION...]\n"
          "Compiles shaders for the Heddle GPU, and runs them on its RTL.\n\n",
          to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-14s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  heddle run examples/mandelbrot.amber\n"
          "  heddle compile examples/saxpy.comp\n"
          "  heddle exec --device emu -- vkcube\n"
          "  heddle run --help\n",
          to);
    const char *root = directory_of(own_data("README.md"));
    fprintf(to,
            "\nThe examples' files are in %s/examples,\nand the manual starts at %s/README.md.\n",
            root, root);
}

static enum status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    const char *name = argv[1], *known = "";
    if (!strcmp(name, "help") && argc > 2)
        return dispatch(3, (char *[]){ argv[0], argv[2], "--help", NULL });
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_usage(stdout);
        return STATUS_OK;
    }
    if (!strcmp(name, "--version")) {
        puts("heddle " HEDDLE_VERSION);
        return STATUS_OK;
    }
    /* These two are for the build and for the shells' completion scripts. */
    const subcommand_list all = { commands, COUNT_OF(commands) };
    if (!strcmp(name, "--man-page")) {
        print_man_page(all);
        return STATUS_OK;
    }
    if (!strcmp(name, "--complete"))
        return print_completions(all, (string_list){ (const char **)argv + 2, (size_t)argc - 2 })
                   ? STATUS_OK
                   : STATUS_CANNOT_RUN;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i].name)) {
            argv[1] = format("heddle %s", name);
            return commands[i].run(argc - 1, argv + 1);
        }
        known = join(known, commands[i].name);
    }
    fail("'%s' is not a command (there are: %s)", name, known);
}

int main(int argc, char **argv)
{
    enum status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_with(STATUS_CANNOT_RUN, NOWHERE, "cannot write the output: %s", strerror(errno));
    return (int)status;
}
