/* flags.c: the flags that several commands share. */
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/help/describe.h"

enum {
    KEY_JSON = 0x100,
    KEY_DEVICE,
    KEY_CONFIG,
    KEY_SET,
    KEY_ENTRY,
    KEY_SPEC,
    KEY_TARGET_ENV,
    KEY_NO_VALIDATE,
    KEY_NO_OPTIMIZE,
    KEY_VALIDATE_IR,
    KEY_PRINT_AFTER,
};

static const struct argp_option every_command[] = {
    { "json", KEY_JSON, NULL, 0, "Print the report as JSON", -1 },
    { NULL, 'h', NULL, OPTION_HIDDEN, "The same as --help" },
    { 0 },
};

/* In the order of enum flag_group. */
static const struct argp_option *const groups[] = {
    (const struct argp_option[]){
        { .doc = "Device:", .group = 10 },
        { "device", KEY_DEVICE, "NAME", 0,
          "rtl (the default), emu, check (both in lock step), serial:PORT for a board, or "
          "vulkan:NAME for another driver; also $HEDDLE_DEVICE" },
        { 0 },
    },
    (const struct argp_option[]){
        { .doc = "Core:", .group = 11 },
        { "config", KEY_CONFIG, "NAME|FILE", 0, "The core's config; also $HEDDLE_CONFIG" },
        { "set", KEY_SET, "KEY=VALUE", 0,
          "Change one key of the config, such as lanes=4 or pass.unroll_loops=0; heddle info "
          "lists them. Also $HEDDLE_SET" },
        { 0 },
    },
    (const struct argp_option[]){
        { .doc = "Source:", .group = 12 },
        { NULL, 'I', "DIRECTORY", 0, "Look for #include files here too" },
        { NULL, 'D', "NAME[=VALUE]", 0, "Define a macro" },
        { NULL, 'g', NULL, 0, "Keep source lines, which assembly shows as @LINE" },
        { "entry", KEY_ENTRY, "NAME", 0, "The entry point" },
        { "spec", KEY_SPEC, "NAME=VALUE", 0, "Set a specialization constant, by name or id" },
        { "target-env", KEY_TARGET_ENV, "VERSION", 0,
          "The SPIR-V version to make from text, such as spv1.4 or vulkan1.2" },
        { "no-validate", KEY_NO_VALIDATE, NULL, 0, "Do not run the SPIR-V validator" },
        { 0 },
    },
    (const struct argp_option[]){
        { .doc = "Compiler:", .group = 13 },
        { "no-optimize", KEY_NO_OPTIMIZE, NULL, 0, "Run only the passes that correctness needs" },
        { "validate-ir", KEY_VALIDATE_IR, NULL, 0, "Check the IR after every pass" },
        { "print-after", KEY_PRINT_AFTER, "PASS", 0,
          "Print the IR on standard error after a pass, 'input' or 'all'" },
        { 0 },
    },
};

static error_t parse_shared(int key, char *argument, struct argp_state *state)
{
    struct shared_flags *flags = state->input;
    switch (key) {
    case ARGP_KEY_ARG: APPEND(flags->files, argument); break;
    case 'h': argp_state_help(state, stdout, ARGP_HELP_STD_HELP); break;
    case KEY_JSON: flags->json = true; break;
    case KEY_DEVICE: flags->device.device = argument; break;
    case KEY_CONFIG: flags->device.config = argument; break;
    case KEY_SET: APPEND(flags->device.overrides, argument); break;
    case 'I': APPEND(flags->source.include_directories, argument); break;
    case 'D': APPEND(flags->source.defines, argument); break;
    case 'g': flags->source.keep_lines = true; break;
    case KEY_ENTRY: flags->entry_point = argument; break;
    case KEY_SPEC: APPEND(flags->constants, argument); break;
    case KEY_TARGET_ENV:
        flags->source.spirv_version = parse_target_environment(argument, NOWHERE);
        break;
    case KEY_NO_VALIDATE: flags->source.skip_validation = true; break;
    case KEY_NO_OPTIMIZE: flags->device.debug.no_optimize = true; break;
    case KEY_VALIDATE_IR: flags->device.debug.validate = true; break;
    case KEY_PRINT_AFTER: flags->device.debug.print_after = argument; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static error_t share_input(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    const struct argp *root = state->root_argp->children[0].argp;
    for (size_t i = 0; root->children[i].argp; i++)
        state->child_inputs[i] = state->input;
    return 0;
}

void parse_flags(int argc, char **argv, struct argp command, enum flag_group wanted,
                 struct shared_flags *flags)
{
    /* Ahead of the rest, so that a bad value in an earlier flag is reported as JSON too. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (!strcmp(argv[i], "--json"))
            failure_use_json();

    struct argp parts[COUNT_OF(groups) + 2] = { { command.options, command.parser,
                                                  .children = command.children },
                                                { every_command, parse_shared } };
    struct argp_child children[COUNT_OF(parts) + 1] = { { &parts[0] }, { &parts[1] } };
    for (size_t group = 0, count = 2; group < COUNT_OF(groups); group++)
        if (wanted >> group & 1) {
            parts[count] = (struct argp){ groups[group], parse_shared };
            children[count].argp = &parts[count];
            count++;
        }
    struct argp root = { NULL, share_input, command.args_doc, command.doc, children };
    offer_description(&root);
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_parse(&root, argc, argv, 0, NULL, flags);
    if (!command.args_doc && flags->files.count)
        fail("%s takes no file, but was given '%s'", argv[0], flags->files.items[0]);
}

const char *only_file(const struct shared_flags *flags)
{
    if (flags->files.count == 0)
        fail("name a file (--help shows examples)");
    if (flags->files.count > 1)
        fail("expected one file, but '%s' follows '%s'", flags->files.items[1],
             flags->files.items[0]);
    return flags->files.items[0];
}
